"""Looking ahead over sampled deals: what a question will tell, and how near the rivals are."""

from dataclasses import replace

import numpy as np

from clue_game.belief import Belief
from clue_game.events import Suggestion
from clue_game.notes import Clue, Notes
from clue_game.view import View
from treasurehunt.arrays import Floats, Ints
from treasurehunt.information.entropy import expected_entropy_reduction
from treasurehunt.jit import kernel

NOBODY = 99
READY = (0.8, 0.75)  # by the number of dice: the chance that a rival who could know does win
FINISHING = 0.9  # A rival's chance of winning in a turn falls by e to this for each bit it lacks.


def question_values(belief: Belief, deals: Ints) -> tuple[Floats, Floats]:
    """Kinds by suspects by weapons by rooms: the bits that a suggestion tells of each kind.

    First for me, who sees the card; then for those who only see who shows it.
    """
    notes, sizes = belief.notes, np.array([len(kind) for kind in belief.deck.kinds])
    players, first = len(notes.players), np.r_[0, np.cumsum(sizes)]
    deals, counts = np.unique(deals, axis=0, return_counts=True)
    asked = np.full((len(deals), first[-1]), NOBODY)  # how many pass before the card's holder
    for passes in range(players - 1):
        hands = deals[:, (notes.me + 1 + passes) % players, None]
        asked[hands >> np.arange(first[-1]) & 1 > 0] = passes
    envelopes = np.column_stack(belief.in_kinds(deals[:, -1])) + first[:3]
    known = sum(notes.facts.has) >> np.arange(first[-1]) & 1
    joint = np.zeros((*sizes, players, 3, first[-1]))
    _tally(asked, known, envelopes, counts / counts.sum(), joint)
    answers = joint.reshape(*sizes, 3 * players, -1), joint.sum(axis=-2)
    mine, theirs = (
        np.array([expected_entropy_reduction(part) for part in np.split(table, first[1:3], -1)])
        for table in answers
    )
    return mine, theirs


@kernel
def _tally(asked: Ints, known: Ints, envelopes: Ints, weights: Floats, joint: Floats) -> None:
    """Add up who shows which card. A refuter who can shows one that I know of already."""
    suspects, weapons, rooms, players = joint.shape[:4]
    for suspect in range(suspects):
        for weapon in range(weapons):
            for room in range(rooms):
                cards = suspect, suspects + weapon, suspects + weapons + room
                for deal in range(len(asked)):
                    least, ties = 2 * NOBODY + 2, 0
                    for card in cards:
                        rank = 2 * asked[deal, card] + 1 - known[card]
                        ties = 1 if rank < least else ties + (rank == least)
                        least = min(least, rank)
                    for kind in range(3):
                        if 2 * asked[deal, cards[kind]] + 1 - known[cards[kind]] == least:
                            passes = min(least >> 1, players - 1)
                            shown = kind if passes < players - 1 else 0
                            for part in range(3):
                                place = suspect, weapon, room, passes, shown, envelopes[deal, part]
                                joint[place] += weights[deal] / ties


def danger(view: View, rivals: list[int], deals: Ints, rng: np.random.Generator) -> float:
    """The chance that a rival wins before my next turn, by what each would know in these deals."""
    notes, safe, ready = view.notes, np.ones(len(deals)), READY[view.setup.rules.dice - 1]
    for index, deal in enumerate(deals.tolist()):
        for seat in rivals:
            events = tuple(_as_seen(notes, event, seat, deal, rng) for event in notes.events)
            theirs = replace(notes, me=seat, hand=notes.deck.names(deal[seat]), events=events)
            safe[index] *= 1 - ready * np.exp(-FINISHING * Belief(theirs).bits)
    return 1 - float(safe.mean())


def _as_seen(
    notes: Notes, event: Clue, seat: int, deal: list[int], rng: np.random.Generator
) -> Clue:
    if not isinstance(event, Suggestion) or event.refuter is None:
        return event
    if event.by != seat:
        return replace(event, shown=None)
    cards = notes.deck.names(deal[event.refuter] & notes.deck.mask(event.cards))
    return replace(event, shown=event.shown or cards[rng.integers(len(cards))])
