"""The game's own screen."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import pygame

from clue_game import events as e
from clue_game.belief import Belief
from clue_game.cards import phrase
from clue_game.gui import notepad, panels
from clue_game.gui import style as s
from clue_game.gui.boardview import BoardView
from clue_game.gui.pace import Pace
from clue_game.gui.panels import LEFT, WIDE
from clue_game.gui.prompts import Prompts
from clue_game.gui.review import Review
from clue_game.gui.ui import Ui
from clue_game.gui.window import Scene, Window
from clue_game.match import Match
from clue_game.notes import Notes
from clue_game.storage import set_aside

if TYPE_CHECKING:
    from clue_game.gui.start import Start

LOG, NOTEPAD = (LEFT, 318, WIDE, 222), (978, 42, 294, 536)


class Table(Scene):
    def __init__(self, window: Window, match: Match, start: "Start") -> None:
        self._window, self.match, self._start = window, match, start
        self._edition = match.game.setup.edition
        self.pace, self._board = Pace(window, match, self._acted), BoardView(self._edition)
        self.prompts = Prompts(self.pace, self._try, window.tell, self._to_start, self._cells)
        self._mode, self._scroll = notepad.MODES[0], 0
        self._inferred: tuple[Notes | None, dict[str, notepad.Cells]] = None, {}
        self._prompted = -1  # the number of actions after which a dialog last opened by itself

    def update(self, now: float) -> bool:
        if self.prompts.dialog:
            return False
        changed, view, actions = self.pace.update(), self.pace.view, len(self.match.game.actions)
        if self.prompts.dialog or self.pace.showing is not None:
            return changed
        if view.phase == "over":
            self._finish()
        elif self.pace.my_move and view.pending:
            self.prompts.ask_to_show(view.pending)
        elif self.pace.my_move and view.phase == "suggest" and self._prompted != actions:
            self._prompted = actions
            self.prompts.ask_suggestion()
        else:
            return changed
        return True

    def draw(self, ui: Ui) -> None:
        view, showing = self.pace.view, self.pace.showing
        self._board.draw(ui)
        panels.draw_turn(ui, self.pace)
        self._draw_actions(ui)
        if self.pace.my_move:
            advised = self.prompts.advice.to if isinstance(self.prompts.advice, e.Move) else None
            self._board.offer(ui, view, lambda place: self._try(e.Move(place)), advised)
            if view.destinations:
                ui.prefer(("place", advised or view.destinations[0]))
        walk = (showing.path, showing.by, self.pace.progress) if isinstance(showing, e.Walk) else ()
        self._board.draw_pieces(ui, view, *walk)
        panels.draw_hand(ui, view)
        if self.prompts.dialog:
            self.prompts.dialog.draw(ui, self._edition)
        self._draw_helps(ui)
        self._draw_notepad(ui)

    def leave(self) -> None:
        try:
            self.match.save(self._start.save)
        except OSError as error:
            self._window.tell(f"The game could not be saved: {error}")

    def _draw_actions(self, ui: Ui) -> None:
        view, mine = self.pace.view, self.pace.my_move
        natural = {"begin": e.Roll, "suggest": e.Suggest, "end": e.EndTurn}.get(view.phase)
        natural = type(self.prompts.advice) if self.prompts.advice else natural
        buttons: list[tuple[str, type, int, Callable[[], object]]] = [
            ("Roll", e.Roll, pygame.K_r, lambda: self._try(e.Roll())),
            ("Passage", e.TakePassage, pygame.K_p, lambda: self._try(e.TakePassage())),
            ("Suggest", e.Suggest, pygame.K_s, self.prompts.ask_suggestion),
            ("Accuse", e.Accuse, pygame.K_a, self.prompts.ask_accusation),
            ("End turn", e.EndTurn, pygame.K_e, lambda: self._try(e.EndTurn())),
        ]
        for number, (label, kind, key, action) in enumerate(buttons):
            box = (
                LEFT + 146 * (number % 2),
                196 + 39 * (number // 2),
                140 if number < 4 else WIDE,
                34,
            )
            allowed = mine and view.may(kind) and not self.prompts.dialog
            refuse = functools.partial(self._window.tell, view.refusals.get(kind, "One moment…"))
            lit = allowed and kind is natural
            ui.button(label, box, action if allowed else refuse, key=key, lit=lit, dim=not allowed)
            if lit:
                ui.prefer(label)

    def _draw_helps(self, ui: Ui) -> None:
        """These work while a dialog is open, too."""
        view, pace = self.pace.view, self.pace
        panels.draw_log(ui, view, LOG, self._scroll)
        if len(view.notes.events) > 3:
            ui.scroller(LOG, self._scroll_by)
        buttons = [
            ("Hint", pygame.K_h, self._hint, not pace.my_move),
            (f"Speed {pace.speed}", pygame.K_f, pace.faster, False),
            ("Skip", pygame.K_k, self._skip, pace.my_move),
            ("Menu", pygame.K_ESCAPE, self.prompts.menu, False),
        ]
        for number, (label, key, action, dim) in enumerate(buttons):
            box = LEFT + 72.5 * number, 548, 68.5, 30
            ui.button(label, box, action, name=label.split()[0], key=key, dim=dim, size=13)

    def _draw_notepad(self, ui: Ui) -> None:
        view, modes = self.pace.view, notepad.MODES
        for number, mode in enumerate(modes):
            choose = functools.partial(setattr, self, "_mode", mode)
            key = pygame.K_n if modes[number - 1] == self._mode else None
            box = 978 + 99 * number, 10, 96, 26
            ui.button(mode, box, choose, key=key, lit=mode == self._mode, size=13)
        pawns = view.setup.pawns
        heads = [(s.surname(pawn)[:2], s.pawn_colour(view.deck.number[pawn])) for pawn in pawns]
        marks = self.match.marks
        notepad.draw_notepad(ui, NOTEPAD, view.notes, heads, self._cells(), marks, self._mark)

    def _cells(self) -> notepad.Cells:
        """What I have seen stands in while the rest is worked out."""
        notes, mode, (seen, _, odds) = self.pace.view.notes, self._mode, notepad.MODES
        if self._inferred[0] != notes:
            self._inferred = notes, {seen: notepad.seen_cells(notes)}
        known = self._inferred[1]
        if mode not in known:
            known[mode] = known[seen]
            self._window.later(
                lambda: {mode: notepad.inferred_cells(Belief(notes), mode == odds)}, known.update
            )
        return known[mode]

    def _mark(self, card: str, holder: int) -> None:
        self.match.marks[card, holder] = (self.match.marks.get((card, holder), 0) + 1) % 4

    def _scroll_by(self, lines: int) -> None:
        self._scroll = max(0, min(self._scroll - lines, len(self.pace.view.notes.events) - 2))

    def _skip(self) -> None:
        self.pace.skipping = not self.pace.my_move

    def _try(self, action: e.Action) -> None:
        if rule := self.match.game.why_not(action):
            self._window.tell(rule)
        else:
            self.prompts.dialog = None
            self.pace.act(action)

    def _acted(self, action: e.Action) -> None:
        view, event, self.prompts.advice = self.pace.view, self.pace.showing, None
        if not isinstance(action, e.Move):
            self.leave()
        if isinstance(event, e.Suggestion) and not view.pending:
            self._scroll = 0
            if event.by == view.me:
                self.prompts.report_answer(event)
        elif isinstance(event, e.Accusation):
            self.prompts.report_accusation(event)

    def _hint(self) -> None:
        view = self.pace.view
        if not self.pace.my_move:
            self._window.tell("Hints are for when it is your move.")
            return

        def advise(hint: tuple[e.Action, str]) -> None:
            if view is not self.pace.view:
                return
            self.prompts.advice, reason = hint
            self._window.ui.focus = None  # It goes to what is advised.
            self._window.tell(f"{_worded(self.prompts.advice)} {reason}")
            if isinstance(self.prompts.advice, e.Suggest):
                self.prompts.ask_suggestion()

        self._window.later(lambda: self.match.hint(view), advise)

    def _to_start(self) -> None:
        self.leave()
        self._window.show(self._start)

    def _finish(self) -> None:
        self.leave()
        if self._start.save.is_file():
            set_aside(self._start.save, "finished")
        self._window.show(Review(self._window, self.match, self._start))


def _worded(action: e.Action) -> str:
    match action:
        case e.Move(to):
            return f"Enter the {to}." if isinstance(to, str) else "Walk to the starred square."
        case e.Suggest(suspect, weapon):
            return f"Suggest {suspect} with the {weapon}."
        case e.Accuse(suspect, weapon, room):
            return f"Accuse {phrase((suspect, weapon, room))}."
        case e.Show(card):
            return f"Show {card}."
    return {e.Roll: "Roll.", e.TakePassage: "Take the passage.", e.EndTurn: "End your turn."}[
        type(action)
    ]
