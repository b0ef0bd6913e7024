"""What `clue-game solve` says of a record."""

from typing import Any

from clue_game.belief import Belief
from clue_game.cards import phrase
from clue_game.gains import best_by_room, suggestion_gains


def percent(chance: float) -> str:
    """Only what is certain reads as 0% or 100%."""
    if chance == 0 or chance > 1 - 1e-13:
        return f"{chance:.0%}"
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def verdict(belief: Belief) -> str:
    cards, chance = belief.best_guess
    named = phrase(cards)
    if belief.solved:
        return f"Accuse now: it is {named}."
    return f"Not certain yet. The best guess is {named}, at {percent(chance)}."


def advice_document(belief: Belief) -> dict[str, Any]:
    holders, (guess, chance) = [*belief.notes.players, "envelope"], belief.best_guess
    rows = zip(belief.deck.cards, belief.probabilities.tolist(), strict=True)
    best = best_by_room(suggestion_gains(belief)).values()
    return {
        "deals": belief.deals,
        "probabilities": {card: dict(zip(holders, row, strict=True)) for card, row in rows},
        "envelope_bits": belief.bits,
        "best_guess": {"accuse": guess, "probability": chance},
        "suggestions": [{"suggest": cards, "bits": bits} for cards, bits in best],
    }


def advice_text(belief: Belief) -> str:
    deck, holders = belief.deck, [*belief.notes.players, "Envelope"]
    width = max(map(len, deck.cards))

    def row(first: str, cells: list[str]) -> str:
        aligned = (cell.rjust(max(len(name), 4)) for cell, name in zip(cells, holders, strict=True))
        return "  ".join([first.ljust(width), *aligned])

    lines = [row("", holders)]
    for kind in deck.kinds:
        for card in kind:
            chances = belief.probabilities[deck.number[card]]
            lines.append(row(card, [percent(chance) if chance else "-" for chance in chances]))
        lines.append("")
    lines += [
        f"Deals that fit: {belief.deals:,}. Left to learn: {belief.bits:.1f} bits.",
        verdict(belief),
    ]
    if not belief.solved:
        lines += ["", "The best suggestion in each room, and the bits that it should tell:"]
        for (suspect, weapon, room), bits in best_by_room(suggestion_gains(belief)).values():
            lines.append(f"  {bits:.2f}  {room}: {suspect}, {weapon}")
    return "\n".join(lines)
