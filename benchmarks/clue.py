"""CLUE: the time for an exact update, and for the detective's slowest decision."""

import time
from statistics import median

import numpy as np
import typer

import clue_game as clue
from benchmarks.tables import print_header, print_row
from clue_game.match import warm_up


def update_seconds(players: int, seed: int) -> float:
    """Every card's probability for every holder, three suggestions into a game."""
    rng, game = np.random.default_rng(seed), clue.Game(clue.Setup.of(players), seed)
    seats = [clue.player_class("logician")(rng) for _ in range(players)]
    while len(game.view(0).notes.suggestions) < 3 and game.phase != "over":
        game.act(seats[game.actor].act(game.view(game.actor)))
    notes, began = game.view(seed % players).notes, time.perf_counter()
    clue.Belief(notes).probabilities  # noqa: B018
    return time.perf_counter() - began


def slowest_decision(players: int, seed: int) -> float:
    rng, game = np.random.default_rng(seed), clue.Game(clue.Setup.of(players), seed)
    seats, slowest = [clue.player_class("detective")(rng) for _ in range(players)], 0.0
    while game.phase != "over":
        view, began = game.view(game.actor), time.perf_counter()
        action = seats[game.actor].act(view)
        slowest = max(slowest, time.perf_counter() - began)
        game.act(action)
    return slowest


def main(positions: int = 200, games: int = 30) -> None:
    warm_up()
    print_header("Players", "Median update, ms", "Slowest update, ms", "Slowest decision, ms")
    for players in range(3, 7):
        updates = [update_seconds(players, seed) for seed in range(positions)]
        decision = max(slowest_decision(players, seed) for seed in range(games))
        figures = median(updates), max(updates), decision
        print_row(players, *(f"{1000 * seconds:.1f}" for seconds in figures))


if __name__ == "__main__":
    typer.run(main)
