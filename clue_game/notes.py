"""What one player has seen of the cards, and the plain facts that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from clue_game.cards import Deck, phrase
from clue_game.events import Accusation, Suggestion

Clue = Suggestion | Accusation


class Facts(NamedTuple):
    """Masks for each holder: the seats, and last the envelope."""

    has: list[int]
    lacks: list[int]
    some: list[list[int]]  # It holds at least one card of each of these.
    wrong: list[int]  # envelopes that were accused in vain


@dataclass(frozen=True)
class Notes:
    """`players` and `sizes` are in seating order. `shapes` is as in `Rules`."""

    deck: Deck
    players: tuple[str, ...]
    sizes: tuple[int, ...]
    me: int
    hand: tuple[str, ...]
    events: tuple[Clue, ...] = ()
    face_up: tuple[str, ...] = ()
    shapes: tuple[tuple[int, int, int], ...] = ()

    def after(self, count: int) -> "Notes":
        """With the first few events only."""
        return replace(self, events=self.events[:count])

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        return [event for event in self.events if isinstance(event, Suggestion)]

    @cached_property
    def facts(self) -> Facts:
        holders, mask = len(self.players) + 1, self.deck.mask
        facts = Facts(
            [0] * holders, [mask(self.face_up)] * holders, [[] for _ in range(holders)], []
        )
        facts.has[self.me] = mask(self.hand)
        facts.lacks[self.me] |= mask(self.deck.cards) & ~mask(self.hand)
        for event in self.events:
            cards = mask(event.cards)
            if isinstance(event, Accusation):
                if event.correct:
                    facts.has[-1] |= cards
                else:
                    facts.wrong.append(cards)
                continue
            for seat in event.passers(len(self.players)):
                facts.lacks[seat] |= cards
            if event.refuter is not None:
                facts.some[event.refuter].append(cards)
                facts.has[event.refuter] |= mask([event.shown] if event.shown else [])
        return facts


def tell(event: Clue, players: Sequence[str]) -> str:
    """An event in a sentence or two."""
    named = phrase(event.cards)
    if isinstance(event, Accusation):
        return f"{players[event.by]} accused {named}, {'rightly' if event.correct else 'wrongly'}."
    refuter = "Nobody" if event.refuter is None else players[event.refuter]
    return f"{players[event.by]} suggested {named}. {refuter} showed {event.shown or 'a card'}."
