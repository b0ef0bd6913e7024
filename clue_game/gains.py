"""What each suggestion is expected to tell about the envelope, exactly."""

import itertools

import numpy as np

from clue_game.belief import NOTHING, Belief
from clue_game.cards import Triple
from clue_game.dealing import Layer
from treasurehunt.arrays import Floats
from treasurehunt.information.entropy import expected_entropy_reduction


def suggestion_gains(belief: Belief) -> dict[Triple, float]:
    """The expected entropy reduction, in bits, of each suggestion of mine, best first.

    A refuter with several of the cards is taken to show any of them with equal chance. The
    belief must have no likelihood.
    """
    notes, deck, answers = belief.notes, belief.deck, _Answers(belief)
    # Cards that no fact tells apart give the same answers, so one stands for them all.
    facts = notes.facts
    masks = [
        *deck.kind_masks,
        *facts.has,
        *facts.lacks,
        *itertools.chain(*facts.some),
        *facts.wrong,
    ]
    first: dict[tuple[int, ...], str] = {}
    like = {
        card: first.setdefault(tuple(mask >> number & 1 for mask in masks), card)
        for number, card in enumerate(deck.cards)
    }
    bits: dict[int, float] = {}
    gains = {}
    for cards in itertools.product(deck.suspects, deck.weapons, deck.rooms):
        named = deck.mask(like[card] for card in cards if card not in notes.hand + notes.face_up)
        if named not in bits:
            bits[named] = float(expected_entropy_reduction(answers.joint(named)))
        gains[cards] = bits[named]
    return dict(sorted(gains.items(), key=lambda entry: -round(entry[1], 10)))


def best_by_room(gains: dict[Triple, float]) -> dict[str, tuple[Triple, float]]:
    """The best suggestion in each room, the best room first."""
    best: dict[str, tuple[Triple, float]] = {}
    for cards, bits in gains.items():
        best.setdefault(cards[2], (cards, bits))
    return best


class _Answers:
    def __init__(self, belief: Belief) -> None:
        me, players = belief.notes.me, len(belief.notes.players)
        self._belief = belief
        self._asked = [belief.hands[(me + step) % players] for step in range(1, players)]
        # After each player is asked: the ways for the others to take up all but some subset.
        layers = [NOTHING]
        for hands in self._asked[:0:-1]:
            layers.append(hands.after(layers[-1]))
        self._rest = [Layer(belief.all_open ^ layer.sets, layer.ways) for layer in layers[::-1]]

    def joint(self, named: int) -> Floats:
        """Answers by envelopes: who shows which of the named cards, or that nobody does."""
        envelope, passed, rows = self._belief.hands[-1], NOTHING, []
        cards = [1 << number for number in range(named.bit_length()) if named >> number & 1]
        for hands, rest in zip(self._asked, self._rest, strict=True):
            held = np.bitwise_count(hands.masks & named)
            for card in cards:
                showing = hands.weighted((hands.masks & card > 0) / np.maximum(held, 1.0))
                if len(showing.masks) and len(passed.sets):
                    rows.append(envelope.meet(showing.after(passed), rest)[1])
            passed = hands.weighted(1.0 * (held == 0)).after(passed)
        rows.append(envelope.meet(passed, self._rest[-1])[1])
        return np.array(rows) / self._belief.total
