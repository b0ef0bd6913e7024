"""Saved games: the setup, the seed and the actions, from which all else is replayed."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal

import pydantic

from clue_game import events as e
from clue_game.editions import EditionKeys
from clue_game.game import Game
from clue_game.rules import Setup, rule_set
from treasurehunt.documents import Section, json_bytes, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming, write_files

MAX_ACTIONS = 50_000
ACTIONS: dict[str, Any] = {
    "roll": e.Roll,
    "passage": e.TakePassage,
    "move": e.Move,
    "suggest": e.Suggest,
    "show": e.Show,
    "accuse": e.Accuse,
    "end": e.EndTurn,
}


class Saved(Section):
    """`players` says who plays each seat, and `marks` is what a person has put in the notepad."""

    format: Literal[1]
    seed: int
    pawns: tuple[str, ...]
    rules: str
    face_up: int
    edition: EditionKeys
    players: tuple[str, ...] = ()
    marks: tuple[tuple[str, int, int], ...] = ()
    actions: list[list[str | tuple[int, int]]] = pydantic.Field(max_length=MAX_ACTIONS)

    def game(self) -> Game:
        setup = Setup(self.pawns, rule_set(self.rules), self.edition.edition(), self.face_up)
        game = Game(setup, self.seed)
        for index, words in enumerate(self.actions):
            with blaming(f"actions[{index}]"):
                try:
                    action = ACTIONS[str(words[0])](*words[1:])
                except (IndexError, KeyError, TypeError):
                    raise InputError(f"{words} is no action") from None
                game.act(action)
        return game


def save_game(
    game: Game,
    path: str | Path,
    players: Sequence[str] = (),
    marks: Sequence[tuple[str, int, int]] = (),
) -> None:
    """Write a game whole or not at all."""
    setup, names = game.setup, {kind: name for name, kind in ACTIONS.items()}
    document = {
        "format": 1,
        "seed": game.seed,
        "pawns": setup.pawns,
        "rules": setup.rules.name,
        "face_up": setup.face_up,
        "edition": setup.edition.document(),
        "players": tuple(players),
        "marks": tuple(marks),
        "actions": [[names[type(action)], *astuple(action)] for action in game.actions],
    }
    write_files({Path(path): json_bytes(document)})


def load_game(path: str | Path) -> Game:
    """Replay a saved game, checking each action against the rules."""
    with blaming(path):
        return read_document(Path(path), Saved).game()
