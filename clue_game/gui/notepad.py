"""The notepad: a row for each card, and a column for each player and the envelope."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from clue_game.gui import pieces
from clue_game.gui import style as s
from clue_game.gui.style import Box
from clue_game.gui.ui import Ui, Widget
from clue_game.notes import Notes

if TYPE_CHECKING:
    from clue_game.belief import Belief

YES, NO = "✔", "✘"
MARKS = ("", YES, NO, "?")
MODES = ("Seen", "Deduced", "Odds")
Cells = Mapping[tuple[str, int], str]
"""What is known of a card and a holder: `YES`, `NO` or a percentage."""


def seen_cells(notes: Notes) -> Cells:
    """Only the cards that I have seen."""
    holders, cells = range(len(notes.players) + 1), {}
    held = {
        card: holder for holder in holders for card in notes.deck.names(notes.facts.has[holder])
    }
    for card in notes.deck.cards:
        cells[card, notes.me] = NO
        if card in held or card in notes.face_up:
            cells |= {(card, holder): YES if holder == held.get(card) else NO for holder in holders}
    return cells


def inferred_cells(belief: "Belief", odds: bool) -> Cells:
    cells = {}
    for card, row in zip(belief.deck.cards, belief.probabilities.tolist(), strict=True):
        for holder, chance in enumerate(row):
            if chance == 0 or row.count(0) == len(row) - 1:
                cells[card, holder] = YES if chance else NO
            elif odds:
                cells[card, holder] = str(min(max(round(100 * chance), 1), 99))
    return cells


def draw_notepad(
    ui: Ui,
    box: Box,
    notes: Notes,
    heads: Sequence[tuple[str, str]],
    cells: Cells,
    marks: Mapping[tuple[str, int], int] | None = None,
    mark: Callable[[str, int], object] | None = None,
) -> None:
    """`heads` are the players' letters and colours. Cells that are not certain take `marks`."""
    (left, top, wide, tall), deck, holders = box, notes.deck, len(notes.players) + 1
    ui.panel(box, s.PAPER)
    column = min(40.0, (wide - 118) / holders)
    first, row = left + wide - 6 - holders * column, (tall - 52) / len(deck.cards)
    for holder, (letters, colour) in enumerate(heads):
        token = pieces.token(letters, colour, ui.px(min(26, column)), s.GOLD * (holder == notes.me))
        ui.picture(token, (first + (holder + 0.5) * column, top + 19))
    ui.text("✉", (first + (holders - 0.5) * column, top + 18), 26, s.INK, anchor="center")
    if any(text.isdigit() for text in cells.values()):
        ui.text("Chance in %", (left + 10, top + 19), 11, "#6b6455")
    for number, card in enumerate(deck.cards):
        kind = deck.kind_of(card)
        y = top + 36 + number * row + 5 * kind
        hidden = cells.get((card, holders - 1))
        if hidden == YES or number % 2 == 0:
            ui.panel((left + 4, y, wide - 8, row), "#f3d27a" if hidden == YES else "#ebe2cc", 0)
        ui.panel((left + 4, y, 3, row), s.KIND_COLOURS[kind], 0)
        ink, face = "#8a8270" if hidden == NO else s.INK, "bold" if hidden == YES else "plain"
        ui.text(card, (left + 11, y + row / 2), 12, ink, face, width=first - left - 12)  # type: ignore[arg-type]
        for holder in range(holders):
            cell, text = (first + holder * column, y, column, row), cells.get((card, holder), "")
            name, own = ("cell", card, holder), MARKS[(marks or {}).get((card, holder), 0) % 4]
            colour = {YES: "#17703c", NO: "#b3a98f"}.get(text, s.INK)
            if mark and not text:
                ui.add(
                    Widget(
                        name, cell, functools.partial(mark, card, holder), tab=not _has_cells(ui)
                    )
                )
                text, colour = own or "·", "#1c56b8" if own else "#8a8270"
                if ui.hover == name:
                    ui.panel(cell, "#ffffff", 0)
            elif text.isdigit():
                ui.panel(
                    (cell[0] + 1, y + 1, column - 2, row - 2),
                    s.mix(s.PAPER, "#5fae7e", int(text) / 100),
                    0,
                )
            size = 11 if text.isdigit() or (text == NO and colour != "#1c56b8") else 14
            ui.text(text, (cell[0] + column / 2, y + row / 2), size, colour, anchor="center")


def _has_cells(ui: Ui) -> bool:
    """Tab stops at the first cell only; the arrows reach the others."""
    last = next(reversed(ui.widgets), None)
    return isinstance(last, tuple) and last[0] == "cell"
