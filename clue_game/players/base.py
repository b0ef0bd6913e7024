"""What a player has to decide, and the loop that lets players play."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from clue_game import events as e
from clue_game.cards import Triple
from clue_game.game import Game
from clue_game.travel import nearness, travel_on
from clue_game.view import View
from treasurehunt.arrays import Floats

MAX_ROUNDS = 300
Option = TypeVar("Option")


class Player:
    """Override any of `rooms`, `suggest`, `show` and `accuse`; or `values` or `act` for more.

    Draw random numbers from `rng` only, so that games repeat.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def rooms(self, view: View) -> list[str]:
        """Where I want to go. The pawn heads for the nearest of these."""
        return list(view.deck.rooms)

    def suggest(self, view: View) -> tuple[str, str]:
        """A suspect and a weapon, for the room that I am in."""
        return self.pick(view.deck.suspects), self.pick(view.deck.weapons)

    def show(self, view: View) -> str:
        """The card with which I refute."""
        return self.pick(view.showable)

    def accuse(self, view: View) -> Triple | None:
        """Asked as my turn begins and before it ends."""
        return None

    def values(self, view: View) -> Floats:
        """For each of the board's places, how good it is to be there after this turn's move."""
        return nearness(view, self.rooms(view))

    def act(self, view: View) -> e.Action:
        """My next action."""
        if view.phase == "refute":
            return e.Show(self.show(view))
        if view.phase == "suggest":
            return e.Suggest(*self.suggest(view))
        if view.phase != "move" and (cards := self.accuse(view)):
            return e.Accuse(*cards)
        if view.phase == "end":
            return e.EndTurn()
        if view.phase == "begin" and not (view.may(e.Suggest) or view.may(e.TakePassage)):
            return e.Roll()
        values, number = self.values(view), view.board.number
        if view.phase == "move":
            worth = values[[number[place] for place in view.destinations]]
            return e.Move(
                view.destinations[self.pick(np.flatnonzero(worth == worth.max()).tolist())]
            )
        options: dict[type, float] = {}
        if view.may(e.Suggest):
            options[e.Suggest] = values[number[view.place]]
        if view.may(e.TakePassage):
            options[e.TakePassage] = values[number[view.board.passages[str(view.place)]]]
        options[e.Roll] = travel_on(view.board, view.setup.rules).of_rolling(view, values) - 1e-9
        kind = max(options, key=options.__getitem__)
        return e.Suggest(*self.suggest(view)) if kind is e.Suggest else kind()

    def pick(self, options: Sequence[Option]) -> Option:
        """One at random."""
        return options[int(self.rng.integers(len(options)))]


def play(game: Game, players: Sequence[Player]) -> Game:
    """Play a game to its end, or until `MAX_ROUNDS` have gone by without one."""
    while game.phase != "over" and game.round <= MAX_ROUNDS:
        game.act(players[game.actor].act(game.view(game.actor)))
    return game
