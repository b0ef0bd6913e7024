"""Tournaments: each deal is replayed with the seats rotated."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clue_game.editions import Edition
from clue_game.game import Game, IllegalAction
from clue_game.players import THESIS_ONLY, player_class
from clue_game.players.base import play
from clue_game.rules import Setup
from treasurehunt.errors import InputError
from treasurehunt.experiments.runner import Row, Study, digest, run_study
from treasurehunt.experiments.statistics import proportion
from treasurehunt.files import write_files
from treasurehunt.progress import Progress, silent

TABLES = (
    ("detective", "logician", "logician"),
    ("detective", "csp", "csp"),
    ("detective", "icp", "icp"),
    ("detective", *["logician"] * 5),
    ("detective", "bluffer", "bluffer"),
    ("logician", "bluffer", "bluffer"),
)
# The paper's Tables 5.3 and 5.4, with the logician for its people and a random third player.
PAPER_TABLES = (
    ("icp", "logician", "csp"),
    ("bayes", "logician", "csp"),
    ("neural", "csp", "random"),
    ("neural", "bayes", "random"),
)


@dataclass(frozen=True)
class _Trial:
    names: tuple[str, ...]
    setup: Setup
    folder: str  # where a user's own modules are

    def __call__(self, trial: Row, seed: int) -> Row:
        _look_in(self.folder)
        order = np.roll(np.arange(len(self.names)), trial["rotation"]).tolist()
        rngs = np.random.default_rng([seed, trial["rotation"]]).spawn(len(order))
        players = [player_class(self.names[i])(rng) for i, rng in zip(order, rngs, strict=True)]
        game, began = Game(self.setup, seed), time.process_time()
        try:
            play(game, players)
        except IllegalAction as rule:
            raise IllegalAction(f"{self.names[order[game.actor]]} broke a rule: {rule}") from None
        return {
            "winner": None if game.winner is None else order[game.winner],
            "rounds": game.round,
            "wrong": " ".join(str(order[seat]) for seat in sorted(game.out)),
            "seconds": round(time.process_time() - began, 4),
        }


def run_tournament(
    names: Sequence[str],
    games: int,
    out: Path,
    *,
    seed: int = 0,
    rules: str | None = None,
    edition: Edition | None = None,
    face_up: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Play, and sum up. Without `rules`, they are classic unless a player needs the thesis's."""
    _look_in(str(Path.cwd()))
    paper = set(THESIS_ONLY).intersection(names)
    setup = Setup.of(len(names), rules or ("thesis" if paper else "classic"), edition, face_up)
    if paper and not setup.rules.shapes:
        raise InputError(f"{min(paper)} assumes the paper's deal, so it plays thesis rules only")
    for name in names:
        player_class(name)
    setup.edition.board  # noqa: B018  A faulty board is refused here, not in every game.
    trials = [{"replicate": n // len(names), "rotation": n % len(names)} for n in range(games)]
    settings = {"players": list(names), "rules": setup.rules.name, "face_up": face_up}
    settings["edition"] = digest(setup.edition.document())
    study = Study("clue", _Trial(tuple(names), setup, str(Path.cwd())), trials, seed, settings)
    rows = run_study(study, out, jobs, scheduler, progress)
    if failed := [row["error"] for row in rows if row["status"] != "ok"]:
        raise InputError(f"{len(failed)} of {games} games failed, the first with {failed[0]}")
    players = []
    for index, name in enumerate(names):
        wins = sum(row["winner"] == index for row in rows)
        wrong = sum(str(index) in row["wrong"].split() for row in rows)
        interval = [round(float(end), 1) for end in proportion(wins, games)[1:]]
        players.append({"name": name, "wins": wins, "interval": interval, "wrong": wrong})
    rounds = round(sum(row["rounds"] for row in rows) / games, 2)
    summary = {"games": games, "players": players, "mean_rounds": rounds, "rules": setup.rules.name}
    write_files({out / "report.md": report(summary).encode()})
    return summary


def report(summary: dict[str, Any]) -> str:
    """A tournament's summary as a Markdown table."""
    games, width = summary["games"], max(6, *(len(player["name"]) for player in summary["players"]))
    lines = [
        f"{games:,} games by {summary['rules']} rules, {summary['mean_rounds']:.1f} rounds each",
        "",
        f"| {'Player':{width}} |   Wins |  Share | 95% interval | Wrong accusations |",
        f"|-{'-' * width}-|-------:|-------:|-------------:|------------------:|",
    ]
    for player in summary["players"]:
        low, high = player["interval"]
        lines.append(
            f"| {player['name']:{width}} | {player['wins']:6,} | {player['wins'] / games:6.1%} "
            f"| {f'{low:.1f} to {high:.1f}':>12} | {player['wrong']:17,} |"
        )
    return "\n".join([*lines, ""])


def _look_in(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)
