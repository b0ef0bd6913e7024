"""The start screen. It is drawn before the heavy libraries are loaded, which happens behind it."""

import functools
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from clue_game.editions import Edition
from clue_game.gui import pieces
from clue_game.gui import style as s
from clue_game.gui.ui import Ui, Widget
from clue_game.gui.window import Scene, Window
from clue_game.rules import Setup, rule_set
from clue_game.storage import set_aside
from treasurehunt.errors import InputError

if TYPE_CHECKING:
    from clue_game.match import Match

LEVELS = {"Easy": "csp", "Normal": "logician", "Expert": "detective"}
RULES = {
    "classic": ("Classic", "Two dice, as in the box."),
    "one-die": ("One die", "Slower walks, as in some editions."),
    "thesis": ("Thesis", "Three players, one die, and you may stop short."),
}


def warm_up() -> None:
    from clue_game import match

    match.warm_up()


class Start(Scene):
    """`save` is the file of the game in progress."""

    def __init__(
        self, window: Window, edition: Edition, save: Path, seed: int | None = None
    ) -> None:
        self._window, self._edition, self.save, self._seed = window, edition, save, seed
        self._suspects = edition.deck.suspects[:6]
        self._me, self._rules = self._suspects[0], "classic"
        self._levels = dict(zip(self._suspects[1:], ("logician", "detective"), strict=False))
        self._starting = False

    def draw(self, ui: Ui) -> None:
        ui.text("CLUE", (640, 62), 66, s.GOLD, "title", "center")
        motto = "Who did it, with what, and where? Be the first to name all three."
        ui.text(motto, (640, 122), 16, s.FAINT, anchor="center")
        ui.text(
            "Click your character, and choose two to five opponents",
            (640, 166),
            15,
            face="bold",
            anchor="center",
        )
        for number, suspect in enumerate(self._suspects):
            self._draw_seat(ui, suspect, 640 + 180 * (number - len(self._suspects) / 2) + 6)
        for number, (rules, (label, _)) in enumerate(RULES.items()):
            choose = functools.partial(setattr, self, "_rules", rules)
            ui.button(label, (456 + 124 * number, 552, 120, 32), choose, lit=self._rules == rules)
        ui.text("Rules", (440, 568), 15, face="bold", anchor="midright")
        ui.text(RULES[self._rules][1], (840, 568), 13, s.FAINT)
        if self._starting:
            ui.modal()
            text = "Setting the table… The very first game takes a little while to prepare."
            ui.text(text, (640, 644), 16, s.GOLD, anchor="center")
            return
        saved = self.save.exists()
        ui.button(
            "New game", (650 if saved else 520, 616, 240, 54), self._new, lit=not saved, size=20
        )
        if saved:
            ui.button("Resume game", (390, 616, 240, 54), self.resume, lit=True, size=20)
        ui.prefer("Resume game" if saved else "New game")
        ui.button("Quit", (1180, 672, 84, 32), self._window.close, key=pygame.K_q)

    def resume(self, other: Path | None = None) -> None:
        """Go on with the game in progress, or with a copy of another."""

        def load() -> "Match | str":
            from clue_game.match import Match

            try:
                match = Match.load(other or self.save)
            except (InputError, OSError) as error:
                ours = other is None and self.save.is_file()
                kept = f" It is kept as {set_aside(self.save, 'damaged').name}." if ours else ""
                return f"The saved game cannot be opened: {error}.{kept}"
            if other and self.save.exists() and not self.save.samefile(other):
                set_aside(self.save, "unfinished")
            return match

        self._starting = True
        self._window.later(load, self._open)

    def _draw_seat(self, ui: Ui, suspect: str, x: float) -> None:
        mine, level = suspect == self._me, self._levels.get(suspect)
        edge = s.GOLD if mine else s.FAINT if ui.hover == suspect else ""
        ui.panel((x, 190, 168, 340), s.PANEL, 10, edge)
        face = pieces.card_face(self._edition, suspect, ui.px(140))
        if not (mine or level):
            face = pygame.transform.grayscale(face)
            face.set_alpha(110)
        ui.picture(face, (x + 84, 204), "midtop")
        ui.add(Widget(suspect, (x + 14, 204, 140, 185), functools.partial(self._become, suspect)))
        if mine:
            ui.text("You", (x + 84, 458), 28, s.GOLD, "title", "center")
            return
        for row, (label, player) in enumerate([*LEVELS.items(), ("Not playing", None)]):
            choose, chosen = functools.partial(self._seat, suspect, player), level == player
            box, text = (x + 14, 400 + 30 * row, 140, 26), f"✔ {label}" if chosen else label
            ui.button(
                text, box, choose, name=(suspect, label), lit=chosen and bool(player), size=13
            )

    def _become(self, suspect: str) -> None:
        if suspect in self._levels:
            self._levels[self._me] = self._levels.pop(suspect)
        self._me = suspect

    def _seat(self, suspect: str, player: str | None) -> None:
        self._levels = {
            name: level for name, level in (self._levels | {suspect: player or ""}).items() if level
        }

    def _new(self) -> None:
        pawns = tuple(name for name in self._suspects if name == self._me or name in self._levels)
        try:
            setup = Setup(pawns, rule_set(self._rules), self._edition)
            if self.save.exists():
                self._window.tell(
                    f"Your earlier game is kept as {set_aside(self.save, 'unfinished')}"
                )
        except (InputError, OSError) as error:
            self._window.tell(f"{str(error)[0].upper()}{str(error)[1:]}.")
            return
        seed, self._seed = secrets.randbits(48) if self._seed is None else self._seed, None
        levels, self._starting = dict(self._levels), True

        def deal() -> "Match":
            from clue_game.game import Game
            from clue_game.match import PERSON, Match

            return Match(Game(setup, seed), [levels.get(pawn, PERSON) for pawn in pawns])

        self._window.later(deal, self._open)

    def _open(self, match: "Match | str") -> None:
        from clue_game.gui.table import Table

        self._starting = False
        if isinstance(match, str):
            self._window.tell(match)
        else:
            self._window.show(Table(self._window, match, self))
