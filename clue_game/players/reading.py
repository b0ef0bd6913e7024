"""What the other players' choices say about the cards. No hand is ever ruled out."""

from collections import Counter

import numpy as np

from clue_game.events import Suggestion
from clue_game.notes import Notes
from treasurehunt.arrays import Floats, Ints

# Ways to play. Each has a prior, and the chances of naming one's own card while a kind is unsolved
# and once it is solved, and of sticking to the same card. The figures are rounded from a fit to
# games of all the built-in players.
STYLES = ((0.4, 0.01, 0.9, 0.05), (0.45, 0.01, 0.03, 0.2), (0.15, 0.45, 0.8, 0.1))
SOLVING = 0.03  # the growth, per question, in the chance of having just solved a kind
OWN_ROOM = 0.35  # how much less likely a player is to go to a room that they hold
ASKED_AGAIN = (0.08, 0.08, 0.3)  # per kind: and to ask about a card that they were shown
# Per kind: how much likelier a card in the envelope is to be named, and to be named again.
NAMED, REPEATED = (1.3, 1.3, 1.2), (1.1, 1.1, 1.1)


def likelihood(notes: Notes, holder: int, hands: Ints) -> Floats:
    """For each hand that a holder may have, how well it explains what was asked and shown."""
    others = [event for event in notes.suggestions if event.by != notes.me]
    if holder == len(notes.players):
        weights = np.ones(len(hands))
        for (_, card), times in Counter((e.by, card) for e in others for card in e.cards).items():
            kind = notes.deck.kind_of(card)
            factor = NAMED[kind] * REPEATED[kind] ** min(times - 1, 3)
            weights *= factor ** _holds(notes, hands, card)
        return weights
    weights = _asking(notes, [event for event in others if event.by == holder], hands)
    for index, event in enumerate(notes.suggestions):
        if event.refuter == holder:
            weights *= _showing(notes, event, notes.suggestions[index + 1 :], hands)
    return np.asarray(np.maximum(weights / weights.max(), 1e-9))


def _holds(notes: Notes, hands: Ints, card: str) -> Ints:
    return hands >> notes.deck.number[card] & 1


def _asking(notes: Notes, questions: list[Suggestion], hands: Ints) -> Floats:
    """Players ask about cards they lack until a kind is solved; then some hide behind their own."""
    priors, bluffs, hiding, sticking = np.array(STYLES).T[..., None]
    weights = priors * np.ones(len(hands))
    for kind in (0, 1):
        own = np.bitwise_count(hands & notes.deck.kind_masks[kind]).astype(float)
        lacking, bluff, hide = (
            len(notes.deck.kinds[kind]) - own,
            bluffs * (own > 0),
            hiding * (own > 0),
        )
        searching, solved, last = np.ones_like(weights), np.zeros_like(weights), ""
        for number, event in enumerate(questions[:30]):
            card, chance = event.cards[kind], min(0.4, SOLVING * number)
            holds, left = _holds(notes, hands, card), np.maximum(lacking - 0.3 * number, 2.0)
            mine, same, last = holds / np.maximum(own, 1), card == last, card
            fresh = (1 - holds) * (sticking * same + (1 - sticking) / left)
            answer = (1 - holds) * (0.75 * same + 0.25 / left)
            solved = (solved + chance * searching) * (hide * mine + (1 - hide) * answer)
            searching *= (1 - chance) * (bluff * mine + (1 - bluff) * fresh)
        weights *= searching + solved
    rooms = notes.deck.mask(event.cards[2] for event in questions)
    return np.asarray(weights.sum(axis=0) * OWN_ROOM ** np.bitwise_count(hands & rooms))


def _showing(notes: Notes, event: Suggestion, later: list[Suggestion], hands: Ints) -> Floats:
    holds = np.array([_holds(notes, hands, card) for card in event.cards])
    if event.shown:
        return np.asarray(1 / holds.sum(axis=0))
    again = {card for other in later if other.by == event.by for card in other.cards}
    fits = [ASKED_AGAIN[kind] if card in again else 1.0 for kind, card in enumerate(event.cards)]
    return np.asarray(fits @ holds / holds.sum(axis=0))
