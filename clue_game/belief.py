"""Exact beliefs: every deal that fits a player's notes, counted."""

import bisect
import contextlib
import functools
import math
import operator
import threading
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from clue_game import dealing
from clue_game.cards import MAX_CARDS, Triple
from clue_game.dealing import Layer
from clue_game.notes import Notes, tell
from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError
from treasurehunt.information.entropy import entropy

Likelihood = Callable[[int, Ints], Floats]
"""A weight above zero for each of a holder's hands, given as masks of the deck."""

NOTHING = Layer(np.zeros(1, np.int64), np.ones(1))
_own = threading.local()


class ImpossibleNotes(InputError):
    """No deal fits. `event` is the index of the first event that makes it so."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    @cached_property
    def event(self) -> int:
        def impossible(count: int) -> bool:
            try:
                return not Belief(self._notes.after(count))
            except ImpossibleNotes:
                return True

        return bisect.bisect_left(range(len(self._notes.events) + 1), True, key=impossible) - 1

    def __str__(self) -> str:
        if self.event < 0:
            return "no deal fits these hands"
        story = tell(self._notes.events[self.event], self._notes.players)
        return (
            f"event {self.event + 1} cannot be true, given the hand and the events before: {story}"
        )


class Hands:
    """The hands that one holder may have: `masks` of the deck, and a layer of the open cards."""

    def __init__(self, masks: Ints, layer: Layer, open_cards: int) -> None:
        self.masks, self.layer, self._open = masks, layer, open_cards
        self.without = np.zeros((open_cards + 1, len(masks) // 64 + 1), np.int64)
        dealing.index_hands(layer.sets, self.without)

    def weighted(self, factors: Floats) -> "Hands":
        kept = factors > 0
        layer = Layer(self.layer.sets[kept], (self.layer.ways * factors)[kept])
        return Hands(self.masks[kept], layer, self._open)

    def after(self, layer: Layer) -> Layer:
        """The layer that dealing this hand leads to."""
        size = sum(int(sets[0]).bit_count() for sets in (layer.sets, self.layer.sets) if len(sets))
        room = min(math.comb(self._open, size), len(layer.sets) * len(self.masks)) + 1
        out = Layer(np.empty(room, np.int64), np.empty(room))
        count = dealing.deal(layer, self.layer, self.without, _scratch(), out)
        return Layer(out.sets[:count], out.ways[:count])

    def meet(self, layer: Layer, later: Layer) -> tuple[Floats, Floats]:
        """Given the ways to finish from `later` subsets: those from the layer's, and by hand."""
        onward, totals = np.empty(len(layer.sets)), np.zeros(len(self.masks))
        with _spread(later) as scratch:
            dealing.gather(layer, self.layer, self.without, scratch, onward, totals)
        return onward, totals * self.layer.ways


class Belief:
    """Holders are the seats and, last, the envelope. Raises `ImpossibleNotes`.

    Without a `likelihood`, all deals that fit are equally likely.
    """

    def __init__(self, notes: Notes, likelihood: Likelihood | None = None) -> None:
        self.notes, self.deck = notes, notes.deck
        self.hands, self.all_open = _possible_hands(notes, likelihood)
        # The fewest choices first keeps the layers small.
        self._order = sorted(range(len(notes.players)), key=lambda s: len(self.hands[s].masks))
        self._layers = [NOTHING]
        for seat in self._order:
            self._layers.append(self.hands[seat].after(self._layers[-1]))
        self._order.append(len(notes.players))
        envelopes = self.hands[-1].layer
        with _spread(self._layers[-1]) as scratch:
            self._ways = scratch[self.all_open ^ envelopes.sets] * envelopes.ways
        self.total = float(self._ways.sum())
        if not self.total:
            raise ImpossibleNotes(notes)

    @property
    def deals(self) -> int:
        """How many deals fit."""
        return round(self.total)

    @cached_property
    def envelopes(self) -> Floats:
        """Suspects by weapons by rooms: the chance that the envelope holds the three."""
        joint = np.zeros([len(kind) for kind in self.deck.kinds])
        joint[self.in_kinds(self.hands[-1].masks)] = self._ways / self.total
        return joint

    @cached_property
    def bits(self) -> float:
        """The entropy of the envelope."""
        return abs(float(entropy(self._ways / self.total)))

    @cached_property
    def best_guess(self) -> tuple[Triple, float]:
        """The likeliest envelope, and its chance."""
        suspect, weapon, room = self.deck.names(int(self.hands[-1].masks[self._ways.argmax()]))
        return (suspect, weapon, room), float(self._ways.max()) / self.total

    @property
    def solved(self) -> bool:
        return bool(np.count_nonzero(self._ways) == 1)

    @cached_property
    def in_envelope(self) -> dict[str, float]:
        chances = self._by_card(-1, self._ways).tolist()
        return dict(zip(self.deck.cards, chances, strict=True))

    def candidates(self, kind: int) -> list[str]:
        """The suspects (0), weapons (1) or rooms (2) that may be in the envelope."""
        return [card for card in self.deck.kinds[kind] if self.in_envelope[card] > 0]

    @cached_property
    def probabilities(self) -> Floats:
        """Cards by holders."""
        table = np.empty((len(self.deck.cards), len(self.hands)))
        later = Layer(np.array([self.all_open]), np.ones(1))
        for holder, layer in zip(self._order[::-1], self._layers[::-1], strict=True):
            onward, totals = self.hands[holder].meet(layer, later)
            table[:, holder], later = self._by_card(holder, totals), Layer(layer.sets, onward)
        return table

    def sample(self, count: int, rng: np.random.Generator) -> Ints:
        """Deals by holders: masks of the deck, drawn exactly."""
        deals = np.empty((count, len(self.hands)), np.int64)
        left, ways = np.full(count, self.all_open), np.full(count, self.total)
        chosen = np.zeros(count, np.int64)
        for holder, layer in zip(self._order[::-1], self._layers[::-1], strict=True):
            hands = self.hands[holder]
            with _spread(layer) as scratch:
                dealing.draw(left, ways, hands.layer, scratch, int(rng.integers(2**32)), chosen)
            deals[:, holder] = hands.masks[chosen]
        return deals

    def in_kinds(self, envelopes: Ints) -> tuple[Ints, ...]:
        """Each envelope's suspect, weapon and room, numbered within its kind."""
        return tuple(
            np.bitwise_count(((envelopes & kind) - 1) & kind).astype(np.int64)
            for kind in self.deck.kind_masks
        )

    def _by_card(self, holder: int, ways: Floats) -> Floats:
        holds = self.hands[holder].masks >> np.arange(len(self.deck.cards))[:, None] & 1
        return np.asarray(holds @ ways / self.total)


def _possible_hands(notes: Notes, likelihood: Likelihood | None) -> tuple[list[Hands], int]:
    deck, facts = notes.deck, notes.facts
    known = functools.reduce(operator.or_, facts.has, deck.mask(notes.face_up))
    open_cards = np.array([1 << n for n in range(len(deck.cards)) if not known >> n & 1], np.int64)
    slots, hands = 1 << np.arange(len(open_cards)), []
    twice = sum(facts.has) != known - deck.mask(notes.face_up)
    for holder, size in enumerate([*notes.sizes, 3]):
        has, lacks, is_envelope = facts.has[holder], facts.lacks[holder], holder == len(notes.sizes)
        shape = (1, 1, 1) if is_envelope else notes.shapes[holder] if notes.shapes else ()
        kinds = np.array(list(zip(deck.kind_masks, shape, strict=False)), np.int64).reshape(-1, 2)
        allowed, more, count = open_cards & lacks == 0, size - has.bit_count(), 0
        out = np.empty((2, math.comb(np.count_nonzero(allowed), max(more, 0)) + 1), np.int64)
        if more >= 0 and not (has & lacks or twice):
            some = np.array(facts.some[holder], np.int64)
            count = dealing.list_hands(
                open_cards[allowed], slots[allowed], more, has, some, kinds, out
            )
        masks, sets = out[:, :count]
        if is_envelope and facts.wrong:
            masks, sets = (column[~np.isin(masks, facts.wrong)] for column in (masks, sets))
        weights = (
            likelihood(holder, masks) if likelihood and len(masks) > 1 else np.ones(len(masks))
        )
        hands.append(Hands(masks, Layer(sets, weights), len(open_cards)))
    return hands, (1 << len(open_cards)) - 1


def _scratch() -> Floats:
    """One for each thread. Only the pages that are used take up memory."""
    if not hasattr(_own, "scratch"):
        _own.scratch = np.zeros(2**MAX_CARDS)
    scratch: Floats = _own.scratch
    return scratch


@contextlib.contextmanager
def _spread(layer: Layer) -> Iterator[Floats]:
    scratch = _scratch()
    try:
        scratch[layer.sets] = layer.ways
        yield scratch
    finally:
        scratch[layer.sets] = 0.0
