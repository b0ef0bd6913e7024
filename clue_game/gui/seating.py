"""The companion's first screen: who is at the table, and which cards I hold."""

import functools
from collections.abc import Callable
from dataclasses import replace

from clue_game.cards import Deck
from clue_game.events import Suggestion
from clue_game.gui import style as s
from clue_game.gui.ui import Ui
from clue_game.gui.window import Scene, Window
from clue_game.notes import Clue, Notes
from clue_game.records import check_table
from clue_game.rules import hand_sizes
from treasurehunt.errors import InputError

MAX_SEATS = 8
TABS = ("My hand", "Face up", "Rename cards")


class Seating(Scene):
    """Edits the table of some notes, whose events stay, and hands the result to `done`."""

    def __init__(self, window: Window, notes: Notes, done: Callable[[Notes], object]) -> None:
        self._window, self._notes, self._done = window, notes, done
        self._players, self._sizes, self._me = list(notes.players), list(notes.sizes), notes.me
        self._cards, self._tab = list(notes.deck.cards), TABS[0]
        self._where = {notes.deck.number[card]: TABS[0] for card in notes.hand}
        self._where |= {notes.deck.number[card]: TABS[1] for card in notes.face_up}

    def draw(self, ui: Ui) -> None:
        ui.text("Set up the table", (40, 48), 30, s.GOLD, "title")
        self._draw_players(ui)
        ui.panel((600, 90, 640, 530))
        for number, tab in enumerate(TABS):
            count = list(self._where.values()).count(tab)
            label, choose = (
                f"{tab} ({count})" if count else tab,
                functools.partial(setattr, self, "_tab", tab),
            )
            ui.button(
                label, (620 + 202 * number, 106, 196, 34), choose, name=tab, lit=tab == self._tab
            )
        deck = self._notes.deck
        step = min(48.0, 430 / max(map(len, deck.kinds)))
        for kind, (title, cards) in enumerate(
            zip(("Suspects", "Weapons", "Rooms"), deck.kinds, strict=True)
        ):
            ui.text(title, (624 + 202 * kind, 164), 13, s.FAINT, "bold")
            for row, number in enumerate(map(deck.number.__getitem__, cards)):
                box, name = (620 + 202 * kind, 180 + step * row, 196, step - 8), ("card", number)
                if self._tab == TABS[2]:
                    ui.field(
                        name,
                        self._cards[number],
                        box,
                        functools.partial(self._cards.__setitem__, number),
                    )
                    continue
                here, elsewhere = (
                    self._where.get(number) == self._tab,
                    self._where.get(number, self._tab) != self._tab,
                )
                toggle = functools.partial(self._toggle, number)
                ui.button(
                    "✔ " * here + self._cards[number],
                    box,
                    toggle,
                    name=name,
                    lit=here,
                    dim=elsewhere,
                )
        ui.button("Done", (1040, 640, 200, 50), self._finish, lit=True, size=18)
        ui.prefer("Done")

    def _draw_players(self, ui: Ui) -> None:
        ui.panel((40, 90, 540, 530))
        ui.text("Players, in the order of play", (60, 122), 15, face="bold")
        ui.text("Cards", (474, 122), 13, s.FAINT, "bold", "center")
        step = min(50, 400 // len(self._players))
        for seat, name in enumerate(self._players):
            y, mine = 148 + step * seat, seat == self._me
            ui.field(
                ("name", seat),
                name,
                (60, y, 230, step - 10),
                functools.partial(self._players.__setitem__, seat),
            )
            choose = functools.partial(setattr, self, "_me", seat)
            ui.button(
                "✔ Me" if mine else "Me",
                (300, y, 90, step - 10),
                choose,
                name=("me", seat),
                lit=mine,
            )
            ui.text(str(self._sizes[seat]), (474, y + step / 2 - 5), 16, anchor="center")
            for label, x, change in (("-", 416, -1), ("+", 496, 1)):
                resize = functools.partial(
                    self._sizes.__setitem__, seat, max(0, self._sizes[seat] + change)
                )
                ui.button(label, (x, y, 36, step - 10), resize, name=(label, seat), size=18)
        ui.button("Add a player", (60, 566, 160, 38), lambda: self._seats(1))
        ui.button("Remove the last", (230, 566, 160, 38), lambda: self._seats(-1))

    def _seats(self, change: int) -> None:
        count = len(self._players) + change
        if self._notes.events:
            self._window.tell("The number of players cannot change once there are entries.")
        elif 2 <= count <= MAX_SEATS:
            self._players, self._me = (
                [*self._players, f"Player {count}"][:count],
                min(self._me, count - 1),
            )
            self._deal()

    def _toggle(self, number: int) -> None:
        before = self._where.pop(number, None)
        if before != self._tab:
            self._where[number] = self._tab
        if TABS[1] in (before, self._tab):
            self._deal()

    def _deal(self) -> None:
        dealt = len(self._cards) - 3 - list(self._where.values()).count(TABS[1])
        self._sizes = list(hand_sizes(dealt, len(self._players)))

    def _finish(self) -> None:
        old = self._notes
        renamed = dict(zip(old.deck.cards, map(str.strip, self._cards), strict=True))

        def carried(event: Clue) -> Clue:
            suspect, weapon, room = map(renamed.__getitem__, event.cards)
            event = replace(event, cards=(suspect, weapon, room))
            return (
                replace(event, shown=renamed.get(event.shown or ""))
                if isinstance(event, Suggestion)
                else event
            )

        try:
            deck = Deck(*(tuple(map(renamed.__getitem__, kind)) for kind in old.deck.kinds))
            hand, face_up = (
                tuple(deck.cards[n] for n in sorted(self._where) if self._where[n] == tab)
                for tab in TABS[:2]
            )
            players, events = tuple(map(str.strip, self._players)), tuple(map(carried, old.events))
            notes = Notes(deck, players, tuple(self._sizes), self._me, hand, events, face_up)
            check_table(notes)
        except InputError as error:
            self._window.tell(f"Not yet: {error}.")
        else:
            self._done(notes)
