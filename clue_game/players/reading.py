"""What the other players' choices say about the cards. No hand is ever ruled out."""

import numpy as np

from clue_game.events import Suggestion
from clue_game.notes import Notes
from treasurehunt.arrays import Floats, Ints

# Ways to play: each one's prior, and how often it names its own card of a kind not yet solved.
STYLES = ((0.8, 0.01), (0.2, 0.45))
SOLVING = 0.06  # the growth, per question, in the chance of having just solved a kind
OWN_ROOM = 0.5  # how much less likely a player is to go to a room that they hold
ASKED_AGAIN = (0.15, 0.15, 0.4)  # per kind: and to ask about a card that they were shown
POPULAR = 1.15  # how much likelier a card is to be named if it is in the envelope


def likelihood(notes: Notes, holder: int, hands: Ints) -> Floats:
    """For each hand that a holder may have, how well it explains what was asked and shown."""
    others = [event for event in notes.suggestions if event.by != notes.me]
    if holder == len(notes.players):
        asked = {(event.by, card) for event in others for card in event.cards[:2]}
        return np.asarray(POPULAR ** sum((_holds(notes, hands, c) for _, c in asked), 0.0 * hands))
    weights = _asking(notes, [event for event in others if event.by == holder], hands)
    for index, event in enumerate(notes.suggestions):
        if event.refuter == holder:
            weights *= _showing(notes, event, notes.suggestions[index + 1 :], hands)
    return np.asarray(np.maximum(weights / weights.max(), 1e-9))


def _holds(notes: Notes, hands: Ints, card: str) -> Ints:
    return hands >> notes.deck.number[card] & 1


def _asking(notes: Notes, questions: list[Suggestion], hands: Ints) -> Floats:
    """Players ask about cards they lack until a kind is solved, and then hide behind their own."""
    priors, bluffs = np.array(STYLES).T
    weights = np.outer(priors, np.ones(len(hands)))
    for kind in (0, 1):
        own = np.bitwise_count(hands & notes.deck.kind_masks[kind]).astype(float)
        lacking, bluff = len(notes.deck.kinds[kind]) - own, np.outer(bluffs, own > 0)
        searching, solved = np.ones_like(weights), np.zeros_like(weights)
        for number, event in enumerate(questions[-30:]):
            holds, chance = _holds(notes, hands, event.cards[kind]), min(0.4, SOLVING * number)
            left = np.maximum(lacking - 0.3 * number, np.minimum(lacking, 2.0))
            mine, theirs = holds / np.maximum(own, 1), (1 - holds) / np.maximum(left, 1)
            solved = (solved + chance * searching) * np.where(own > 0, 0.9 * mine + 0.1 * theirs, theirs)
            searching *= (1 - chance) * (bluff * mine + (1 - bluff) * theirs)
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
