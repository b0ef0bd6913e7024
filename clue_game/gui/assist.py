"""The companion for a game at a real table: enter what happens, and see what follows."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pygame

from clue_game.cards import Deck, Triple
from clue_game.events import Accusation, Suggestion
from clue_game.gui import notepad
from clue_game.gui import style as s
from clue_game.gui.seating import Seating
from clue_game.gui.ui import Ui, Widget
from clue_game.gui.window import Scene, Window
from clue_game.notes import Clue, Notes
from clue_game.records import MAX_EVENTS, record_document
from clue_game.rules import hand_sizes
from clue_game.storage import set_aside
from treasurehunt.documents import json_bytes
from treasurehunt.files import write_files

NOBODY, WRONG = -1, -2  # answers beside the seats
ENTRIES = (624, 124, 316, 542)
ROWS = 11


@dataclass
class _Form:
    by: int
    cards: list[str | None] = field(default_factory=lambda: [None] * 3)
    answer: int | None = None
    shown: str | None = None
    editing: int | None = None


@dataclass(frozen=True)
class Findings:
    """`impossible` is the first entry that cannot be true; the rest holds for those before it."""

    cells: notepad.Cells
    verdict: str
    solved: bool
    best: list[tuple[Triple, float]]
    impossible: int | None


def findings(notes: Notes) -> Findings:
    from clue_game.advice import verdict  # These need numba, which is slow to import.
    from clue_game.belief import Belief, ImpossibleNotes
    from clue_game.gains import best_by_room, suggestion_gains

    try:
        belief = Belief(notes)
    except ImpossibleNotes as error:
        text = (
            f"Entry {error.event + 1} cannot be true, given your hand and the entries before it. "
            "Click an entry to correct it."
        )
        return replace(
            findings(notes.after(error.event)), verdict=text, solved=False, impossible=error.event
        )
    best = list(best_by_room(suggestion_gains(belief)).values())
    return Findings(
        notepad.inferred_cells(belief, True), verdict(belief), belief.solved, best, None
    )


def blank_table(deck: Deck) -> Notes:
    return Notes(deck, ("Me", "Player 2", "Player 3"), hand_sizes(len(deck.cards) - 3, 3), 0, ())


class Assist(Scene):
    """Every change is saved to `path` at once."""

    def __init__(self, window: Window, notes: Notes, path: Path) -> None:
        self._window, self._path, self.notes = window, path, notes
        self._form, self._scroll = _Form(0), 0
        self.found: Findings | None = None

    def open(self) -> None:
        """Show this screen or, if there is no hand yet, the one that sets up the table."""
        if len(self.notes.hand) == self.notes.sizes[self.notes.me]:
            self._use(self.notes)
        else:
            self._seat(self.notes)

    def draw(self, ui: Ui) -> None:
        notes, found = self.notes, self.found
        self._draw_form(ui)
        self._draw_entries(ui)
        bad = bool(found and found.impossible is not None)
        ui.panel((624, 10, 316, 106), edge=s.BAD if bad else s.GOLD * bool(found and found.solved))
        ui.paragraph(
            found.verdict if found else "Working it out…",
            (638, 22),
            290,
            14.5,
            s.BAD if bad else s.TEXT,
        )
        ui.panel((8, 512, 608, 198))
        ui.text(
            "Best suggestion in each room, and the bits it should tell",
            (22, 529),
            13,
            s.FAINT,
            "bold",
        )
        for row, ((suspect, weapon, room), bits) in enumerate(
            found.best[:9] if found and not found.solved else []
        ):
            y = 551 + 18 * row
            ui.text(room, (22, y), 13, face="bold", width=140)
            ui.text(f"{suspect}, {weapon}", (170, y), 13, width=270)
            ui.panel((490, y - 5, min(114, 50 * bits), 10), s.GOOD, 0)
            ui.text(f"{bits:.2f}", (482, y), 12, s.FAINT, anchor="midright")
        cells = found.cells if found else notepad.seen_cells(notes)
        notepad.draw_notepad(ui, (948, 10, 324, 700), notes, self._heads(), cells)
        ui.button("Edit the table", (624, 674, 154, 36), lambda: self._seat(notes))
        ui.button("New game", (786, 674, 154, 36), self._new)

    def _heads(self) -> list[tuple[str, str]]:
        """Two letters and a colour for each player; a seat's number tells like names apart."""
        starts = [name[:2] for name in self.notes.players]
        return [
            (start if starts.count(start) == 1 else f"{start[0]}{seat + 1}", s.pawn_colour(seat))
            for seat, start in enumerate(starts)
        ]

    def _chips(
        self, ui: Ui, title: str, y: float, key: str, options: Sequence[tuple[str, Any]]
    ) -> None:
        ui.text(title, (22, y), 13, s.FAINT, "bold")
        step = min(146.0, 584 / max(len(options), 1))
        for number, (label, value) in enumerate(options):
            lit, choose = (
                getattr(self._form, key) == value,
                functools.partial(setattr, self._form, key, value),
            )
            ui.button(
                label,
                (22 + step * number, y + 13, step - 5, 30),
                choose,
                name=(key, value),
                lit=lit,
                size=13,
            )

    def _draw_form(self, ui: Ui) -> None:
        notes, form = self.notes, self._form
        ui.panel((8, 10, 608, 494), edge=s.GOLD * (form.editing is not None))
        seats = [(name, seat) for seat, name in enumerate(notes.players)]
        self._chips(
            ui,
            "Who asked?" if form.editing is None else f"Entry {form.editing + 1}: who asked?",
            28,
            "by",
            seats,
        )
        step = min(27.0, 243 / max(map(len, notes.deck.kinds)))
        for kind, cards in enumerate(notes.deck.kinds):
            for row, card in enumerate(cards):
                box, lit = (
                    (22 + 195 * kind, 84 + step * row, 190, step - 3),
                    form.cards[kind] == card,
                )
                choose = functools.partial(form.cards.__setitem__, kind, card)
                ui.button(card, box, choose, name=("card", card), lit=lit, size=13)
        asked = seats[form.by + 1 :] + seats[: form.by]
        self._chips(ui, "Who showed a card?", 340, "answer", [*asked, ("Nobody", NOBODY)])
        wrong = functools.partial(setattr, form, "answer", WRONG)
        ui.button(
            "It was a wrong accusation",
            (22, 294, 385, 30),
            wrong,
            lit=form.answer == WRONG,
            size=13,
        )
        if form.answer is not None and form.answer >= 0 and all(form.cards):
            options = [(str(card), card) for card in form.cards]
            self._chips(
                ui, "Which card, if you saw it?", 400, "shown", [*options, ("Not seen", None)]
            )
        buttons: list[tuple[str, Callable[[], object]]] = [
            ("Add", self._store),
            ("Clear", self._clear),
        ]
        if form.editing is not None:
            insert = functools.partial(self._store, insert=True)
            buttons = [
                ("Save", self._store),
                ("Insert before", insert),
                ("Remove", self._remove),
                ("Cancel", self._clear),
            ]
        for number, (label, action) in enumerate(buttons):
            key = pygame.K_ESCAPE if action == self._clear else None
            ui.button(label, (22 + 146 * number, 456, 141, 38), action, key=key, lit=number == 0)
        ui.prefer(buttons[0][0] if all(form.cards) and form.answer is not None else ("by", form.by))

    def _draw_entries(self, ui: Ui) -> None:
        (left, top, wide, _), notes = ENTRIES, self.notes
        ui.panel(ENTRIES)
        ui.text("Entries; click one to change it", (left + 12, top + 18), 13, s.FAINT, "bold")
        if len(notes.events) > ROWS:
            ui.scroller(ENTRIES, self._scroll_by)
        for row, (index, event) in enumerate(
            list(enumerate(notes.events))[::-1][self._scroll :][:ROWS]
        ):
            box, name = (left + 6, top + 36 + 45.5 * row, wide - 12, 42), ("entry", index)
            bad = self.found is not None and self.found.impossible == index
            edge = s.GOLD if index == self._form.editing else s.BAD if bad else ""
            ui.panel(box, s.LINE if ui.hover == name else s.RAISED, 6, edge)
            ui.text(
                f"{'⚠' * bad}{index + 1}",
                (box[0] + 19, box[1] + 21),
                13,
                s.BAD if bad else s.FAINT,
                "bold",
                "center",
                34,
            )
            named = f"{notes.players[event.by]}: {s.brief(event.cards)}"
            if isinstance(event, Accusation):
                answer = "Accused rightly" if event.correct else "Accused wrongly"
            else:
                refuter = "Nobody" if event.refuter is None else notes.players[event.refuter]
                answer = f"{refuter} showed {event.shown or 'a card'}"
            ui.text(named, (box[0] + 40, box[1] + 13), 12.5, width=wide - 58)
            ui.text(answer, (box[0] + 40, box[1] + 30), 11.5, s.FAINT, width=wide - 58)
            ui.add(Widget(name, box, functools.partial(self._edit, index)))

    def _scroll_by(self, lines: int) -> None:
        self._scroll = max(0, min(self._scroll - lines, len(self.notes.events) - ROWS))

    def _clear(self) -> None:
        events = self.notes.events
        self._form = _Form((events[-1].by + 1) % len(self.notes.players) if events else 0)

    def _edit(self, index: int) -> None:
        event = self.notes.events[index]
        self._form = _Form(event.by, list(event.cards), WRONG, None, index)
        if isinstance(event, Suggestion):
            self._form.answer = NOBODY if event.refuter is None else event.refuter
            self._form.shown = event.shown

    def _store(self, insert: bool = False) -> None:
        form, events = self._form, list(self.notes.events)
        (suspect, weapon, room), answer = form.cards, form.answer
        if not (suspect and weapon and room) or answer is None or answer == form.by:
            self._window.tell("Choose a suspect, a weapon, a room, and who showed a card.")
            return
        if len(events) >= MAX_EVENTS and (insert or form.editing is None):
            self._window.tell(f"A record holds up to {MAX_EVENTS} entries.")
            return
        event: Clue = Accusation(form.by, (suspect, weapon, room), False)
        if answer != WRONG:
            shown = form.shown if answer != NOBODY and form.shown in form.cards else None
            event = Suggestion(form.by, event.cards, None if answer == NOBODY else answer, shown)
        at = len(events) if form.editing is None else form.editing
        events[at : at + (not insert)] = [event]
        self._change(replace(self.notes, events=tuple(events)))

    def _remove(self) -> None:
        events = (event for at, event in enumerate(self.notes.events) if at != self._form.editing)
        self._change(replace(self.notes, events=tuple(events)))

    def _seat(self, notes: Notes) -> None:
        self._window.show(Seating(self._window, notes, self._change))

    def _new(self) -> None:
        if self._path.is_file():
            self._window.tell(f"The last game is kept as {set_aside(self._path, 'earlier')}")
        self._seat(
            replace(
                self.notes,
                hand=(),
                face_up=(),
                events=(),
                sizes=hand_sizes(len(self.notes.deck.cards) - 3, len(self.notes.players)),
            )
        )

    def _change(self, notes: Notes) -> None:
        try:
            write_files({self._path: json_bytes(record_document(notes))})
        except OSError as error:
            self._window.tell(f"The record could not be saved: {error}")
        self._use(notes)

    def _use(self, notes: Notes) -> None:
        def answered(found: Findings) -> None:
            if self.notes is notes:
                self.found = found
                if found.impossible is not None:
                    self._scroll_by(self._scroll - (len(notes.events) - 1 - found.impossible) + 3)

        self.notes, self.found, self._scroll = notes, None, 0
        self._clear()
        self._window.later(lambda: findings(notes), answered)
        self._window.show(self)
