"""What the game's dialogs ask and announce."""

from collections.abc import Callable

from clue_game import events as e
from clue_game.cards import phrase
from clue_game.gui import notepad, panels
from clue_game.gui.dialogs import Choice, Chooser, Message
from clue_game.gui.pace import Pace

HELP = (
    "One suspect, one weapon and one room are hidden in the envelope. The other cards are dealt."
    "\n\nWalk into a room and suggest a suspect and a weapon. The next player who holds one of the "
    "three shows it to you alone, and your notepad crosses it off. Accuse when you know all "
    "three: you get one try."
    "\n\nKeys: R roll, P passage, S suggest, A accuse, E end turn, H hint, N notepad, F speed, "
    "K skip. Tab and the arrows choose, and Enter presses."
)


class Prompts:
    """`dialog` is the one that is open. `advice`, the latest hint, fills in the next."""

    def __init__(
        self,
        pace: Pace,
        act: Callable[[e.Action], object],
        tell: Callable[[str], object],
        leave: Callable[[], None],
        cells: Callable[[], notepad.Cells],
    ) -> None:
        self._pace, self._act, self._tell, self._leave, self._cells = pace, act, tell, leave, cells
        self.dialog: Message | Chooser | None = None
        self.advice: e.Action | None = None

    def close(self) -> None:
        self.dialog = None

    def menu(self) -> None:
        before = self.dialog
        back = "Back to the game", lambda: setattr(self, "dialog", before)
        self.dialog = Message(
            "How to play", HELP, [back, ("Save and leave", self._leave)], escape=0
        )

    def ask_to_show(self, asked: e.Suggestion) -> None:
        view = self._pace.view
        asker = panels.names(view)[asked.by]
        text = (
            f"{asker} suggests {phrase(asked.cards)}. "
            f"Click the card to show; only {asker} will see it."
        )
        self.dialog = Message(
            "Show a card", text, (), view.showable, lambda c: self._act(e.Show(c))
        )

    def ask_suggestion(self) -> None:
        cards: list[str | None] = [None, None]
        if isinstance(self.advice, e.Suggest):
            cards = [self.advice.suspect, self.advice.weapon]

        def submit() -> None:
            if cards[0] and cards[1]:
                self._act(e.Suggest(cards[0], cards[1]))
            else:
                self._tell("Choose a suspect and a weapon first.")

        title = f"In the {self._pace.view.place}: who, and with what?"
        choices = [("Suggest", submit), ("Cancel", self.close)]
        self.dialog = Chooser(title, cards, self._badges, choices)

    def ask_accusation(self, chosen: tuple[str, ...] = ()) -> None:
        view = self._pace.view
        mine = [event.cards for event in view.notes.suggestions if event.by == view.me]
        if isinstance(self.advice, e.Accuse):
            mine.append((self.advice.suspect, self.advice.weapon, self.advice.room))
        cards: list[str | None] = [*(chosen or (mine[-1] if mine else [None] * 3))]
        confirm = "Accuse", lambda: self._confirm(tuple(filter(None, cards)))
        title = "Accuse: what is in the envelope?"
        self.dialog = Chooser(title, cards, self._badges, [confirm, ("Cancel", self.close)])

    def report_answer(self, event: e.Suggestion) -> None:
        """To the person's own suggestion."""
        view, done = self._pace.view, [("OK", self.close)]
        text = panels.outcome(view, event)
        if event.refuter is None or event.shown is None:
            text += " Each of these cards that is not in your own hand is in the envelope."
            self.dialog = Message("No answer", text, done, event.cards)
        else:
            title = f"{panels.names(view)[event.refuter]} shows you"
            self.dialog = Message(title, f"{text} It is not in the envelope.", done, [event.shown])

    def report_accusation(self, event: e.Accusation) -> None:
        view = self._pace.view
        name, mine = panels.names(view)[event.by], event.by == view.me
        title = "A wrong accusation"
        choices: list[Choice] = [("OK", self.close)]
        text = f"{name} accused these, and at least one is not in the envelope."
        if event.correct:
            title = "You solved it!" if mine else f"{name} wins"
            text, choices = "These are the cards in the envelope.", [("See the game", self.close)]
        elif mine and view.phase != "over":
            text += " You take no more turns, and your cards are shown for you."
            choices = [("Watch the rest", self.close), ("Skip to the end", self._skip)]
            choices.append(("Leave", self._leave))
        self.dialog = Message(title, text, choices, event.cards, escape=0)

    def _skip(self) -> None:
        self.dialog, self._pace.skipping = None, True

    def _confirm(self, named: tuple[str, ...]) -> None:
        if len(named) < 3:
            self._tell("Choose a suspect, a weapon and a room first.")
            return
        notes, text = self._pace.view.notes, "If any of the three is wrong, you are out."
        cells = notepad.seen_cells(notes)
        if seen := [card for card in named if cells.get((card, len(notes.players))) == notepad.NO]:
            text += f" You have seen {' and '.join(seen)}, so this cannot be right."
        choices = [
            ("Go back", lambda: self.ask_accusation(named)),
            ("Yes, accuse", lambda: self._act(e.Accuse(*named))),
            ("Cancel", self.close),
        ]
        self.dialog = Message("Are you sure?", text, choices, named)

    def _badges(self) -> dict[str, str]:
        """For each card, what the notepad says of it."""
        view, cells, badges = self._pace.view, self._cells(), {}
        holders = [*(f"{name}'s" for name in panels.names(view)), "Envelope"]
        holders[view.me] = "Yours"
        for card in view.deck.cards:
            row = [cells.get((card, holder), "") for holder in range(len(holders))]
            if notepad.YES in row:
                badges[card] = holders[row.index(notepad.YES)]
            elif row[-1]:
                badges[card] = "Ruled out" if row[-1] == notepad.NO else f"{row[-1]}%"
        return badges
