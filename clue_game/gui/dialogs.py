"""Dialogs. They cover the board only, so that the notepad stays in view."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pygame

from clue_game.editions import Edition
from clue_game.gui import pieces
from clue_game.gui import style as s
from clue_game.gui.boardview import AREA
from clue_game.gui.ui import Ui, Widget

MIDDLE = 342
Choice = tuple[str, Callable[[], object]]


def _frame(ui: Ui, title: str, wide: float, tall: float) -> tuple[float, float]:
    left, top = MIDDLE - wide / 2, 360 - tall / 2
    ui.modal()
    ui.surface.fill("#707070", ui.rect(AREA), pygame.BLEND_RGB_MULT)
    ui.panel((left - 5, top - 5, wide + 10, tall + 10), s.BACK, 15)
    ui.panel((left, top, wide, tall), s.PANEL, 11, s.GOLD)
    ui.text(title, (MIDDLE, top + 32), 22, s.GOLD, "title", "center", wide - 30)
    return left, top


def _buttons(ui: Ui, choices: Sequence[Choice], y: float, escape: int = -1) -> None:
    """The first is the natural one. Escape presses the one at index `escape`."""
    for number, (label, action) in enumerate(choices):
        box = MIDDLE + 170 * (number - len(choices) / 2) + 5, y, 160, 38
        key = pygame.K_ESCAPE if number == escape % len(choices) else None
        ui.button(label, box, action, name=("dialog", label), key=key, lit=number == 0)
    if choices:
        ui.prefer(("dialog", choices[0][0]))


@dataclass
class Message:
    """Some text, some cards, and buttons. With `pick`, the cards can be clicked."""

    title: str
    text: str
    choices: Sequence[Choice]
    cards: Sequence[str] = ()
    pick: Callable[[str], object] | None = None
    escape: int = -1

    def draw(self, ui: Ui, edition: Edition) -> None:
        words = s.lettering(self.text, "plain", ui.px(15), s.TEXT, ui.px(490), True)
        below = 76 + words.get_height() / ui.scale
        tall = below + 186 * bool(self.cards) + 58 * bool(self.choices)
        _, top = _frame(ui, self.title, 550, tall)
        ui.picture(words, (MIDDLE, top + 60), "midtop")
        for number, card in enumerate(self.cards):
            x, y = MIDDLE + 142 * (number - (len(self.cards) - 1) / 2), top + below
            if self.pick:
                ui.add(
                    Widget(
                        ("card", card), (x - 63, y, 126, 166), functools.partial(self.pick, card)
                    )
                )
                if ui.hover == ("card", card):
                    ui.panel((x - 67, y - 4, 134, 174), s.GOLD, 12)
            ui.picture(pieces.card_face(edition, card, ui.px(126)), (x, y), "midtop")
        _buttons(ui, self.choices, top + tall - 56, self.escape)
        if self.pick:
            ui.prefer(("card", self.cards[0]))


@dataclass
class Chooser:
    """One card from each of the first few kinds. `badges` say what is known of a card."""

    title: str
    chosen: list[str | None]
    badges: Callable[[], dict[str, str]]
    choices: Sequence[Choice]

    def draw(self, ui: Ui, edition: Edition) -> None:
        kinds = edition.deck.kinds[: len(self.chosen)]
        widths = [min(88.0, 616 / len(kind) - 8) for kind in kinds]
        tall = 122 + sum(pieces.CARD_SHAPE * width + 36 for width in widths)
        _, y = _frame(ui, self.title, 644, tall)
        y, badges = y + 66, self.badges()
        for number, (kind, width) in enumerate(zip(kinds, widths, strict=True)):
            for place, card in enumerate(kind):
                x = MIDDLE + (width + 8) * (place - len(kind) / 2) + 4
                box, picked = (x, y, width, pieces.CARD_SHAPE * width), card == self.chosen[number]
                if picked or ui.hover == ("card", card):
                    ui.panel(
                        (x - 4, y - 4, width + 8, box[3] + 8), s.GOLD if picked else s.FAINT, 9
                    )
                ui.picture(pieces.card_face(edition, card, ui.px(width)), (x, y), "topleft")
                note, colour = badges.get(card, ""), s.GOLD if picked else s.FAINT
                text = f"✔ {note}".strip() if picked else note
                ui.text(
                    text,
                    (x + width / 2, y + box[3] + 14),
                    12,
                    colour,
                    anchor="center",
                    width=width + 6,
                )
                ui.add(
                    Widget(
                        ("card", card),
                        box,
                        functools.partial(self.chosen.__setitem__, number, card),
                    )
                )
            y += pieces.CARD_SHAPE * width + 36
        _buttons(ui, self.choices, y)
        if None in self.chosen:
            ui.prefer(("card", kinds[self.chosen.index(None)][0]))
