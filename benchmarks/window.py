"""The CLUE window: time to the start screen, time to draw a frame, and CPU while waiting.

With SDL_VIDEODRIVER=dummy it needs no display.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from statistics import median

import numpy as np
import pygame
import typer

import clue_game as clue
from benchmarks.tables import print_header, print_row
from clue_game.gui.launch import open_game
from clue_game.gui.start import Start
from clue_game.gui.table import Table
from clue_game.gui.window import Window
from clue_game.match import PERSON, Match

FIRST_FRAME = """
import os, clue_game.cli, clue_game.gui.window as w
w.Window.run = lambda window: os._exit(0)
clue_game.cli.app([])
"""


def start_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_FRAME], check=True)
    return time.perf_counter() - began


def frame_seconds(window: Window, key: int) -> float:
    """The median, after pressing a key."""
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, mod=0))
    until = time.monotonic() + 1
    while window.busy or time.monotonic() < until:
        window.step()
        time.sleep(0.005)
    times = []
    for _ in range(200):
        began = time.perf_counter()
        window.draw()
        times.append(time.perf_counter() - began)
    return median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CLUE_GAME_DATA"] = folder
        print_header("Measure", "Result")
        print_row("Start screen", f"{median(start_seconds() for _ in range(5)):.2f} s")
        window = open_game(clue.load_edition(), size=(1920, 1080))
        game, player = clue.Game(clue.Setup.of(6), 1), clue.Player(np.random.default_rng(0))
        while game.round < 4 or game.turn:
            game.act(player.act(game.view(game.actor)))
        assert isinstance(window.scene, Start)
        window.show(Table(window, Match(game, [PERSON, *["logician"] * 5]), window.scene))
        for title, keys in (("odds and moves shown", "nnr"), ("accusing", "a")):
            seconds = [frame_seconds(window, ord(key)) for key in keys][-1]
            print_row(f"Frame at 1920 x 1080, six players, {title}", f"{1000 * seconds:.1f} ms")
        threading.Timer(5, window.close).start()
        began = time.process_time()
        window.run()
        print_row("CPU while waiting", f"{(time.process_time() - began) / 5:.1%} of a core")


if __name__ == "__main__":
    typer.run(main)
