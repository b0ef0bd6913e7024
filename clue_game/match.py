"""A game between one person and the computer, with the person's notepad."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from clue_game.belief import Belief
from clue_game.events import Action
from clue_game.game import Game, chance
from clue_game.players import BUILT_IN, THESIS_ONLY, player_class
from clue_game.players.base import play
from clue_game.players.detective import Detective
from clue_game.rules import Setup
from clue_game.saves import Saved, save_game
from clue_game.view import View
from treasurehunt.documents import read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming

PERSON = "person"


class Match:
    """`players` has a built-in player's name for each seat but one, which is `PERSON`."""

    def __init__(
        self, game: Game, players: Sequence[str], marks: Mapping[tuple[str, int], int] | None = None
    ) -> None:
        allowed = {PERSON, *BUILT_IN}.difference(() if game.setup.rules.shapes else THESIS_ONLY)
        # A saved game must not be able to name a module to import.
        if (
            len(players) != len(game.setup.pawns)
            or players.count(PERSON) != 1
            or set(players) - allowed
        ):
            raise InputError(
                f'players: one seat must be "{PERSON}", and each other a built-in player'
            )
        self.game, self.players, self.marks = game, tuple(players), dict(marks or {})
        self.me = self.players.index(PERSON)
        rngs = np.random.default_rng(chance(game.seed, len(game.actions))).spawn(len(players))
        self._adviser = Detective(rngs[self.me])
        self._seats = [
            self._adviser if name == PERSON else player_class(name)(rng)
            for name, rng in zip(players, rngs, strict=True)
        ]

    @classmethod
    def load(cls, path: Path) -> "Match":
        with blaming(path):
            saved = read_document(path, Saved)
            return cls(saved.game(), saved.players, {(card, at): n for card, at, n in saved.marks})

    def save(self, path: Path) -> None:
        marks = [(*cell, mark) for cell, mark in self.marks.items() if mark]
        save_game(self.game, path, self.players, marks)

    @property
    def waits_for_person(self) -> bool:
        """Once the person is out, their cards are shown for them."""
        return (
            self.game.phase != "over"
            and self.game.actor == self.me
            and self.me not in self.game.out
        )

    def decide(self, view: View) -> Action:
        return self._seats[view.me].act(view)

    def hint(self, view: View) -> tuple[Action, str]:
        """What the detective would do in the person's place, and why."""
        action = self._adviser.act(view)
        return action, self._adviser.explain(view, action)


def warm_up() -> None:
    """Compile or load every kernel, so that none stalls the window later."""
    rng = np.random.default_rng(0)
    game = play(Game(Setup.of(3), 0), [Detective(rng) for _ in range(3)])
    Belief(game.view(0).notes).probabilities  # noqa: B018
