"""All that one player may know of a game."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from clue_game.cards import Deck
from clue_game.events import Accusation, Event, Suggestion
from clue_game.notes import Notes
from clue_game.rules import Setup

if TYPE_CHECKING:
    from clue_game.board import Board, Place

Phase = Literal["begin", "move", "suggest", "refute", "end", "over"]


@dataclass(frozen=True)
class View:
    """One seat's view.

    Attributes
    ----------
    places
        Where each suspect's pawn and each weapon stands.
    turn, actor
        Whose turn it is, and who must act now: the same seat, but for a refuter.
    pending
        The suggestion that is being refuted.
    destinations
        Where the roll lets the pawn go.
    refusals
        For each kind of action that this seat may not take now, the rule that says so.
    envelope, hands
        Empty until the game is over.
    """

    setup: Setup
    me: int
    hand: tuple[str, ...]
    face_up: tuple[str, ...]
    events: tuple[Event, ...]
    places: Mapping[str, "Place"]
    round: int
    turn: int
    actor: int
    phase: Phase
    out: frozenset[int]
    winner: int | None
    pending: Suggestion | None
    destinations: tuple["Place", ...]
    refusals: Mapping[type, str]
    envelope: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]

    @property
    def deck(self) -> Deck:
        return self.setup.edition.deck

    @property
    def board(self) -> "Board":
        return self.setup.edition.board

    @property
    def place(self) -> "Place":
        """Of my pawn."""
        return self.places[self.setup.pawns[self.me]]

    @property
    def showable(self) -> tuple[str, ...]:
        """My cards that refute the pending suggestion."""
        return tuple(card for card in self.hand if self.pending and card in self.pending.cards)

    @cached_property
    def notes(self) -> Notes:
        """What bears on who holds which card."""
        setup = self.setup
        clues = tuple(event for event in self.events if isinstance(event, Suggestion | Accusation))
        table = self.deck, setup.pawns, setup.hand_sizes
        return Notes(*table, self.me, self.hand, clues, self.face_up, setup.rules.shapes)

    def may(self, kind: type) -> bool:
        """Whether I may take an action of this kind now."""
        return kind not in self.refusals
