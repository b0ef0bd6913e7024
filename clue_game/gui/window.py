"""The window: its event loop, and a second thread for whatever takes time."""

import os
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import pygame

from clue_game.gui import pieces
from clue_game.gui import style as s
from clue_game.gui.ui import Ui
from treasurehunt.errors import InputError

FRAME = 1 / 60
NOTICE_SECONDS = 5.0
Result = TypeVar("Result")


class Scene:
    def update(self, now: float) -> bool:
        """Let time pass. Returns whether there is something new to draw."""
        return False

    def draw(self, ui: Ui) -> None:
        raise NotImplementedError

    def leave(self) -> None:
        """Called before the window closes."""


class Window:
    def __init__(self, size: tuple[int, int] | None = None) -> None:
        os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
        try:
            pygame.display.init()
            unseen = pygame.display.get_driver() in ("dummy", "offscreen")
        except pygame.error:
            unseen = True
        if unseen and not (pygame.display.get_init() and os.environ.get("SDL_VIDEODRIVER")):
            raise InputError(
                "there is no display to open a window on; solve and tournament need none"
            )
        pygame.font.init()
        width, height = pygame.display.get_desktop_sizes()[0]
        zoom = max(1.0, 0.85 * min(width / s.WIDTH, height / s.HEIGHT))
        size = size or (round(zoom * s.WIDTH), round(zoom * s.HEIGHT))
        self.frame = pygame.Window("CLUE", size, resizable=True, allow_high_dpi=True)
        self.frame.minimum_size = (s.WIDTH // 2, s.HEIGHT // 2)
        self.frame.set_icon(pieces.token("?", s.pawn_colour(0), 64))
        pygame.key.set_repeat(400, 50)
        self.ui, self.scene, self.open = Ui(), Scene(), True
        self.busy = 0  # jobs that have not yet been answered
        self.notice, self._notice_ends = "", 0.0
        self._stale = True
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Callable[[Any], object]]] = (
            queue.SimpleQueue()
        )
        self._done: queue.SimpleQueue[tuple[Any, Callable[[Any], object]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def show(self, scene: Scene) -> None:
        self.scene, self._stale = scene, True

    def tell(self, notice: str) -> None:
        """Show a message for a while, such as why something is not allowed."""
        self.notice, self._stale = notice, True
        self._notice_ends = time.monotonic() + NOTICE_SECONDS + len(notice) / 40

    def later(self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Run a job in the background, and hand its result over between two frames."""
        self.busy += 1
        self._jobs.put((job, then))

    def close(self) -> None:
        self.open = False

    def run(self) -> None:
        try:
            while self.open:
                began = time.monotonic()
                self.step()
                time.sleep(max(0.001, began + FRAME - time.monotonic()))
        finally:
            self.scene.leave()
            self.frame.destroy()

    def step(self) -> None:
        """Take in events and finished jobs, and draw if anything has changed."""
        for event in pygame.event.get():
            if self._stale:  # What can be clicked is known from drawing.
                self.draw()
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.close()
            elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.KEYDOWN) and self.notice:
                self.notice, self._stale = "", True
            self._stale |= self.ui.handle(event, self.ui.surface.get_width() / self.frame.size[0])
        while not self._done.empty():
            result, then = self._done.get()
            self.busy, self._stale = self.busy - 1, True
            if isinstance(result, Exception):
                raise result
            then(result)
        if self.notice and time.monotonic() > self._notice_ends:
            self.notice, self._stale = "", True
        if self.scene.update(time.monotonic()) or self._stale:
            self.draw()
            self.frame.flip()

    def draw(self) -> None:
        ui, self._stale = self.ui, False
        ui.begin(self.frame.get_surface())
        self.scene.draw(ui)
        ui.end()
        if self.notice:
            text = s.lettering(self.notice, "plain", ui.px(15), s.INK, ui.px(590), True)
            wide, tall = (side / ui.scale for side in text.get_size())
            ui.panel((342 - wide / 2 - 16, 676 - tall, wide + 32, tall + 22), s.PAPER, 9, s.GOLD)
            ui.picture(text, (342, 687 - tall), "midtop")

    def _work(self) -> None:
        while True:
            job, then = self._jobs.get()
            try:
                self._done.put((job(), then))
            except Exception as error:  # It is raised again in the window's own thread.
                self._done.put((error, then))
