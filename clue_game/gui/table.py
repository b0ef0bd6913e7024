"""The game's own screen."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import pygame

from clue_game import events as e
from clue_game.belief import Belief
from clue_game.gui import notepad, panels
from clue_game.gui import style as s
from clue_game.gui.boardview import BoardView
from clue_game.gui.dialogs import Chooser, Message
from clue_game.gui.pace import Pace
from clue_game.gui.panels import LEFT, WIDE
from clue_game.gui.review import Review
from clue_game.gui.ui import Ui
from clue_game.gui.window import Scene, Window
from clue_game.match import Match
from clue_game.notes import Notes
from clue_game.storage import set_aside

if TYPE_CHECKING:
    from clue_game.gui.start import Start

HELP = (
    "One suspect, one weapon and one room are hidden in the envelope. The other cards are dealt.\n\n"
    "Walk into a room and suggest a suspect and a weapon. The next player who holds one of the "
    "three shows it to you alone, and your notepad crosses it off. Accuse when you know all "
    "three: you get one try.\n\n"
    "Keys: R roll, P passage, S suggest, A accuse, E end turn, H hint, N notepad, F speed, K skip. "
    "Tab and the arrows choose, and Enter presses."
)
LOG = (LEFT, 318, WIDE, 222)


class Table(Scene):
    def __init__(self, window: Window, match: Match, start: "Start") -> None:
        self._window, self.match, self._start = window, match, start
        self._edition = match.game.setup.edition
        self.pace, self._board = Pace(window, match, self._acted), BoardView(self._edition)
        self.dialog: Message | Chooser | None = None
        self._mode, self._scroll = notepad.MODES[0], 0
        self._inferred: tuple[Notes | None, dict[str, notepad.Cells]] = None, {}
        self._advice: e.Action | None = None
        self._prompted = -1  # the number of actions after which a dialog last opened by itself

    def update(self, now: float) -> bool:
        if self.dialog:
            return False
        changed, view, actions = self.pace.update(), self.pace.view, len(self.match.game.actions)
        if self.dialog or self.pace.showing is not None:
            return changed
        if view.phase == "over":
            self._finish()
        elif self.pace.my_move and view.phase == "refute":
            asker, cards = panels.names(view)[view.turn], view.pending.cards if view.pending else ()
            text = f"{asker} suggests {cards[0]} with the {cards[1]} in the {cards[2]}. Click the card to show; only {asker} will see it."
            self.dialog = Message("Show a card", text, (), view.showable, lambda card: self._try(e.Show(card)))
        elif self.pace.my_move and view.phase == "suggest" and self._prompted != actions:
            self._prompted = actions
            self._ask_suggestion()
        else:
            return changed
        return True

    def draw(self, ui: Ui) -> None:
        view, showing = self.pace.view, self.pace.showing
        self._board.draw(ui)
        panels.draw_turn(ui, self.pace)
        self._draw_actions(ui)
        if self.pace.my_move:
            advised = self._advice.to if isinstance(self._advice, e.Move) else None
            self._board.offer(ui, view, lambda place: self._try(e.Move(place)), advised)
            if view.destinations:
                ui.prefer(("place", advised or view.destinations[0]))
        walk = (showing.path, showing.by, self.pace.progress) if isinstance(showing, e.Walk) else ()
        self._board.draw_pieces(ui, view, *walk)
        panels.draw_hand(ui, view)
        if self.dialog:
            self.dialog.draw(ui, self._edition)
        self._draw_helps(ui)

    def leave(self) -> None:
        try:
            self.match.save(self._start.save)
        except OSError as error:
            self._window.tell(f"The game could not be saved: {error}")

    def _draw_actions(self, ui: Ui) -> None:
        view, mine = self.pace.view, self.pace.my_move
        natural = {"begin": e.Roll, "suggest": e.Suggest, "end": e.EndTurn}.get(view.phase)
        natural = type(self._advice) if self._advice else natural
        buttons: list[tuple[str, type, int, Callable[[], object]]] = [
            ("Roll", e.Roll, pygame.K_r, lambda: self._try(e.Roll())),
            ("Passage", e.TakePassage, pygame.K_p, lambda: self._try(e.TakePassage())),
            ("Suggest", e.Suggest, pygame.K_s, self._ask_suggestion),
            ("Accuse", e.Accuse, pygame.K_a, self._ask_accusation),
            ("End turn", e.EndTurn, pygame.K_e, lambda: self._try(e.EndTurn())),
        ]
        for number, (label, kind, key, action) in enumerate(buttons):
            box = LEFT + 146 * (number % 2), 196 + 39 * (number // 2), 140 if number < 4 else WIDE, 34
            allowed = mine and view.may(kind)
            refuse = functools.partial(self._window.tell, view.refusals.get(kind, "One moment…"))
            lit = allowed and kind is natural and not self.dialog
            ui.button(label, box, action if allowed else refuse, key=key, lit=lit, dim=not allowed)
            if lit:
                ui.prefer(label)

    def _draw_helps(self, ui: Ui) -> None:
        """These work while a dialog is open, too."""
        view, pace = self.pace.view, self.pace
        panels.draw_log(ui, view, LOG, self._scroll)
        ui.scrolls(LOG, self._scroll_by)
        for number, (label, lines) in enumerate((("▲", 3), ("▼", -3))):
            scroll = functools.partial(self._scroll_by, lines)
            if len(view.notes.events) > 3:
                ui.button(label, (LEFT + WIDE - 60 + 28 * number, LOG[1] + 6, 24, 22), scroll, size=10)
        buttons = [
            ("Hint", pygame.K_h, self._hint, not pace.my_move),
            (f"Speed {pace.speed}", pygame.K_f, pace.faster, False),
            ("Skip", pygame.K_k, self._skip, pace.my_move),
            ("Menu", pygame.K_ESCAPE, self._menu, False),
        ]
        for number, (label, key, action, dim) in enumerate(buttons):
            ui.button(label, (LEFT + 72.5 * number, 548, 68.5, 30), action, key=key, dim=dim, size=13)
        following = notepad.MODES[(notepad.MODES.index(self._mode) + 1) % 3]
        for number, mode in enumerate(notepad.MODES):
            choose, key = functools.partial(setattr, self, "_mode", mode), pygame.K_n if mode == following else None
            ui.button(mode, (978 + 99 * number, 10, 96, 26), choose, key=key, lit=mode == self._mode, size=13)
        heads = [(s.surname(pawn), s.pawn_colour(view.deck.number[pawn])) for pawn in view.setup.pawns]
        notepad.draw_notepad(ui, (978, 42, 294, 536), view.notes, heads, self._cells(self._mode), self.match.marks, self._mark)

    def _cells(self, mode: str) -> notepad.Cells:
        notes = self.pace.view.notes
        if self._inferred[0] != notes:
            self._inferred = notes, {notepad.MODES[0]: notepad.seen_cells(notes)}
        known = self._inferred[1]
        if mode not in known:
            known[mode] = known[notepad.MODES[0]]
            odds = mode == notepad.MODES[2]
            self._window.later(lambda: {mode: notepad.inferred_cells(Belief(notes), odds)}, known.update)
        return known[mode]

    def _badges(self) -> dict[str, str]:
        """For each card, what the notepad says of it."""
        view, cells = self.pace.view, self._cells(self._mode)
        holders, badges = [*panels.names(view), "Envelope"], {}
        for card in view.deck.cards:
            row = [cells.get((card, holder), "") for holder in range(len(holders))]
            if notepad.YES in row:
                badges[card] = holders[row.index(notepad.YES)].replace("You", "Yours")
            elif row[-1]:
                badges[card] = "Ruled out" if row[-1] == notepad.NO else f"{row[-1]}%"
        return badges

    def _mark(self, card: str, holder: int) -> None:
        self.match.marks[card, holder] = (self.match.marks.get((card, holder), 0) + 1) % 4

    def _scroll_by(self, lines: int) -> None:
        self._scroll = max(0, min(self._scroll - lines, len(self.pace.view.notes.events) - 2))

    def _skip(self) -> None:
        self.pace.skipping = not self.pace.my_move

    def _close(self) -> None:
        self.dialog = None

    def _try(self, action: e.Action) -> None:
        if rule := self.match.game.why_not(action):
            self._window.tell(rule)
        else:
            self.dialog = None
            self.pace.act(action)

    def _acted(self, action: e.Action) -> None:
        view, event, self._advice = self.pace.view, self.pace.showing, None
        if not isinstance(action, e.Move):
            self.leave()
        if isinstance(event, e.Suggestion) and not view.pending:
            self._scroll = 0
            if event.by == view.me:
                title = "No answer" if event.refuter is None else f"{panels.names(view)[event.refuter]} shows you"
                sure = "Each of these cards that is not in your own hand is in the envelope."
                text = f"{panels.outcome(view, event)} {'It is not in the envelope.' if event.shown else sure}"
                self.dialog = Message(title, text, [("OK", self._close)], [event.shown] if event.shown else event.cards)
        elif isinstance(event, e.Accusation):
            self._announce(event)

    def _announce(self, event: e.Accusation) -> None:
        view = self.pace.view
        name, mine = panels.names(view)[event.by], event.by == view.me
        if event.correct:
            title = "You solved it!" if mine else f"{name} wins"
            self.dialog = Message(title, "These are the cards in the envelope.", [("See the game", self._close)], event.cards)
        elif mine and view.phase != "over":
            text = "At least one of these is not in the envelope. You take no more turns, and your cards are shown for you."
            choices = [("Watch the rest", self._close), ("Skip to the end", lambda: (self._close(), self._skip())), ("Leave", self._leave)]
            self.dialog = Message("Wrong", text, choices, event.cards, escape=False)
        else:
            text = f"{name} accused these, and at least one is not in the envelope. That is the end of their turns."
            self.dialog = Message("A wrong accusation", text, [("OK", self._close)], event.cards)

    def _ask_suggestion(self, chosen: tuple[str, ...] = ()) -> None:
        cards: list[str | None] = [*chosen] or [None, None]
        if isinstance(self._advice, e.Suggest):
            cards = [self._advice.suspect, self._advice.weapon]

        def submit() -> None:
            if cards[0] and cards[1]:
                self._try(e.Suggest(cards[0], cards[1]))
            else:
                self._window.tell("Choose a suspect and a weapon first.")

        choices = [("Suggest", submit), ("Cancel", self._close)]
        self.dialog = Chooser(f"In the {self.pace.view.place}: who, and with what?", cards, self._badges(), choices)

    def _ask_accusation(self, chosen: tuple[str, ...] = ()) -> None:
        view = self.pace.view
        mine = [event.cards for event in view.notes.suggestions if event.by == view.me]
        if isinstance(self._advice, e.Accuse):
            mine.append((self._advice.suspect, self._advice.weapon, self._advice.room))
        cards: list[str | None] = [*(chosen or (mine[-1] if mine else [None] * 3))]

        def confirm() -> None:
            named = tuple(filter(None, cards))
            if len(named) < 3:
                self._window.tell("Choose a suspect, a weapon and a room first.")
                return
            seen = [card for card in named if self._cells(notepad.MODES[0]).get((card, len(view.setup.pawns))) == notepad.NO]
            warning = f" You have seen {' and '.join(seen)}, so this cannot be right." if seen else ""
            choices = [("Go back", lambda: self._ask_accusation(named)), ("Yes, accuse", lambda: self._try(e.Accuse(*named))), ("Cancel", self._close)]
            self.dialog = Message("Are you sure?", f"If any of the three is wrong, you are out.{warning}", choices, named)

        choices = [("Accuse", confirm), ("Cancel", self._close)]
        self.dialog = Chooser("Accuse: what is in the envelope?", cards, self._badges(), choices)

    def _hint(self) -> None:
        view = self.pace.view
        if not self.pace.my_move:
            self._window.tell("Hints are for when it is your move.")
            return

        def advise(hint: tuple[e.Action, str]) -> None:
            if view is not self.pace.view:
                return
            self._advice, reason = hint
            self._window.tell(f"{_worded(self._advice)} {reason}")
            if isinstance(self._advice, e.Suggest):
                self._ask_suggestion()

        self._window.later(lambda: self.match.hint(view), advise)

    def _menu(self) -> None:
        before = self.dialog
        choices = [("Save and leave", self._leave), ("Back to the game", lambda: setattr(self, "dialog", before))]
        self.dialog = Message("How to play", HELP, choices)

    def _leave(self) -> None:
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
            return f"Accuse {suspect} with the {weapon} in the {room}."
        case e.Show(card):
            return f"Show {card}."
    return {e.Roll: "Roll.", e.TakePassage: "Take the passage.", e.EndTurn: "End your turn."}[type(action)]
