"""What players do, and what is seen to happen. Players are numbered by seat, from 0."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from clue_game.cards import Triple

if TYPE_CHECKING:
    from clue_game.board import Place


@dataclass(frozen=True, slots=True)
class Roll:
    pass


@dataclass(frozen=True, slots=True)
class TakePassage:
    pass


@dataclass(frozen=True, slots=True)
class Move:
    to: "Place"


@dataclass(frozen=True, slots=True)
class Suggest:
    """The room is the one that the pawn is in."""

    suspect: str
    weapon: str


@dataclass(frozen=True, slots=True)
class Show:
    card: str


@dataclass(frozen=True, slots=True)
class Accuse:
    suspect: str
    weapon: str
    room: str


@dataclass(frozen=True, slots=True)
class EndTurn:
    pass


Action = Roll | TakePassage | Move | Suggest | Show | Accuse | EndTurn


@dataclass(frozen=True, slots=True)
class Dice:
    by: int
    faces: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Walk:
    """From the first place to the last. From room to room, it is by a secret passage."""

    by: int
    path: tuple["Place", ...]


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Everyone between `by` and `refuter` passed. `shown` is there for those who saw the card."""

    by: int
    cards: Triple
    refuter: int | None
    shown: str | None = None

    def passers(self, players: int) -> list[int]:
        count = ((self.by if self.refuter is None else self.refuter) - self.by - 1) % players
        return [(self.by + 1 + step) % players for step in range(count)]


@dataclass(frozen=True, slots=True)
class Accusation:
    by: int
    cards: Triple
    correct: bool


Event = Dice | Walk | Suggestion | Accusation
