"""Driving the game's window through real mouse and key events."""

import time

import pygame

from clue_game.gui.review import Review
from clue_game.gui.table import Table


class User:
    """Presses widgets with the mouse alone, or with the keyboard alone."""

    def __init__(self, window, keyboard=False):
        self.window, self.keyboard = window, keyboard
        self.wait()

    @property
    def scene(self):
        return self.window.scene

    def send(self, kind, **details):
        pygame.event.post(pygame.Event(kind, details))
        self.window.step()

    def key(self, key):
        self.send(pygame.KEYDOWN, key=key, mod=0)

    def type(self, text):
        for _ in range(24):
            self.key(pygame.K_BACKSPACE)
        self.send(pygame.TEXTINPUT, text=text)

    def press(self, name):
        ui = self.window.ui
        if not self.keyboard:
            self.send(pygame.MOUSEBUTTONDOWN, button=1, pos=ui.rect(ui.widgets[name].box).center)
            return
        for _ in range(len(ui.widgets) + 1):
            if ui.focus == name:
                self.key(pygame.K_RETURN)
                return
            self.key(pygame.K_TAB)
        raise AssertionError(f"Tab does not lead to {name}")

    def wait(self, until=lambda: True):
        deadline = time.monotonic() + 150
        self.window.step()
        while self.window.busy or not until():
            assert time.monotonic() < deadline
            time.sleep(0.001)
            self.window.step()

    def next_decision(self):
        """Skip ahead until there is a dialog, a move to make, or the review."""

        def ready():
            table = self.scene
            if isinstance(table, Table) and not (table.prompts.dialog or table.pace.my_move):
                self.key(pygame.K_k)
                return False
            return True

        self.wait(ready)
        self.wait()

    def follow_hint(self):
        """Take one step of the game as the hint advises."""
        self.next_decision()
        widgets = self.window.ui.widgets
        if isinstance(self.scene, Review):
            return
        for label in ("OK", "See the game", "Skip to the end"):
            if ("dialog", label) in widgets:
                return self.press(("dialog", label))
        self.press("Hint")
        self.wait()
        advice, *_ = self.window.notice.split(" ")
        if advice == "Accuse":
            for name in ("Accuse", ("dialog", "Accuse"), ("dialog", "Yes, accuse")):
                self.press(name)
        elif advice == "Show":
            self.press(next(n for n in widgets if n[0] == "card" and n[1] in self.window.notice))
        else:
            self.press(self.window.ui.focus)

    def play_out(self, until=lambda: False):
        for _ in range(2000):
            if isinstance(self.scene, Review) or until():
                return self.wait()
            self.follow_hint()
        raise AssertionError("the game does not end")
