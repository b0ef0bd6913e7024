"""Editions of the game: the cards' names and the board, as a file gives them."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clue_game.cards import Deck
from treasurehunt.documents import Section, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import asset, blaming

if TYPE_CHECKING:
    from clue_game.board import Board


class EditionKeys(Section):
    """What is left out is as in the classic edition. `letters` mark the rooms in the grid."""

    suspects: tuple[str, ...] | None = None
    weapons: tuple[str, ...] | None = None
    rooms: tuple[str, ...] | None = None
    letters: str | None = None
    passages: tuple[str, ...] | None = None
    grid: tuple[str, ...] | None = None

    def edition(self) -> "Edition":
        keys = dict(_classic()) | self.model_dump(exclude_none=True)
        kinds = (tuple(map(str.strip, keys[kind])) for kind in ("suspects", "weapons", "rooms"))
        return Edition(Deck(*kinds), keys["letters"], keys["passages"], keys["grid"])


@dataclass(frozen=True)
class Edition:
    deck: Deck
    letters: str
    passages: tuple[str, ...]
    grid: tuple[str, ...]

    @property
    def board(self) -> "Board":
        return _board(self)

    def document(self) -> dict[str, Any]:
        """As an edition file has it."""
        cards = dict(zip(("suspects", "weapons", "rooms"), self.deck.kinds, strict=True))
        return cards | {"letters": self.letters, "passages": self.passages, "grid": self.grid}


def load_edition(path: str | Path | None = None) -> Edition:
    """Read a JSON or TOML edition file; with none, the classic edition."""
    with blaming(path):
        return (EditionKeys() if path is None else read_document(Path(path), EditionKeys)).edition()


@functools.cache
def _classic() -> EditionKeys:
    return read_document(asset("clue/classic.json"), EditionKeys)


@functools.cache
def _board(edition: Edition) -> "Board":
    from clue_game.board import Board  # It needs numba, which is slow to import.

    if not edition.grid:
        raise InputError("the board's grid is empty")
    board = Board(edition.grid, edition.letters, edition.deck.rooms, edition.passages)
    if len(board.starts) < len(edition.deck.suspects):
        raise InputError(f"the board has starting squares for {len(board.starts)} suspects only")
    return board
