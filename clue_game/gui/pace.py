"""Letting a match run at a pace that can be followed: one action, then time to take it in."""

import time
from collections.abc import Callable

from clue_game import events as e
from clue_game.gui.window import Window
from clue_game.match import Match

SPEEDS = (1, 2, 4)


class Pace:
    """`view` is the person's. `showing` is the event on display, if its time is not yet up."""

    def __init__(self, window: Window, match: Match, acted: Callable[[e.Action], object]) -> None:
        self._window, self._match, self._acted = window, match, acted
        self.view = match.game.view(match.me)
        self.speed, self.skipping = SPEEDS[0], False
        self.showing: e.Event | None = None
        self._began = self._seconds = 0.0
        self._thinking = False
        self._decided: e.Action | None = None

    @property
    def progress(self) -> float:
        """How much of its time the event on display has had."""
        elapsed = (time.monotonic() - self._began) * self.speed
        return 1.0 if self.skipping or elapsed >= self._seconds else elapsed / self._seconds

    @property
    def my_move(self) -> bool:
        return self._match.waits_for_person and self.showing is None

    def faster(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def act(self, action: e.Action) -> None:
        match, seen = self._match, len(self.view.events)
        mine = match.game.turn == match.me
        match.game.act(action)
        self.view = match.game.view(match.me)
        self.showing = self.view.pending or next(iter(self.view.events[seen:]), None)
        self._began, self._seconds = (
            time.monotonic(),
            _seconds(self.showing, mine, self.view.pending),
        )
        self._acted(action)

    def update(self) -> bool:
        """Let the computer's players go on. Returns whether there is something new to draw."""
        game = self._match.game
        if not (self._match.waits_for_person or self._thinking or game.phase == "over"):
            self._thinking, view = True, game.view(game.actor)
            self._window.later(lambda: self._match.decide(view), self._hold)
        if self.showing is not None:
            moving = isinstance(self.showing, e.Dice | e.Walk)
            if self.progress < 1:
                return moving
            self.showing = None
            return True
        if self._decided is not None:
            action, self._decided, self._thinking = self._decided, None, False
            self.act(action)
            return True
        self.skipping &= not self._match.waits_for_person
        return False

    def _hold(self, action: e.Action) -> None:
        self._decided = action


def _seconds(event: e.Event | None, mine: bool, pending: e.Suggestion | None) -> float:
    match event:
        case e.Dice():
            return 0.5 if mine else 0.9
        case e.Walk(_, path):
            return 0.35 + 0.09 * len(path)
        case e.Suggestion() if mine:
            return 0.6 if pending else 0.0
        case e.Suggestion():
            return 1.7 if pending else 2.2
    return 0.0
