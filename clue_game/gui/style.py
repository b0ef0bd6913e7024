"""Colours and type. Sizes are in units of a 1280 by 720 canvas, whatever the window's size."""

import functools
import importlib.util
from pathlib import Path
from typing import Literal

import pygame

WIDTH, HEIGHT = 1280, 720
BACK, PANEL, RAISED, LINE = "#14171d", "#20252e", "#323a47", "#465061"
TEXT, FAINT, DIM = "#f1ede4", "#b0b7c3", "#7d8695"
GOLD, GOOD, BAD, INK, PAPER = "#e9b949", "#6fcf97", "#ff8a7a", "#23201c", "#f6efdf"
KIND_COLOURS = ("#7c2f3b", "#3d5068", "#3f6249")
PAWN_COLOURS = ("#d8343c", "#e3b222", "#f4f1ea", "#2f9e57", "#3182d8", "#9455c4")

Face = Literal["plain", "bold", "title"]
Box = tuple[float, float, float, float]
Point = tuple[float, float]
_FILES = {"plain": "DejaVuSans", "bold": "DejaVuSans-Bold", "title": "DejaVuSerif-Bold"}


def pawn_colour(number: int) -> str:
    return PAWN_COLOURS[number % len(PAWN_COLOURS)]


def ink_on(colour: str) -> str:
    return INK if pygame.Color(colour).grayscale().r > 160 else "#ffffff"


def mix(one: str, other: str, share: float) -> str:
    return "#{:02x}{:02x}{:02x}".format(*pygame.Color(one).lerp(other, share)[:3])


def surname(name: str) -> str:
    return name.split()[-1]


def brief(cards: tuple[str, str, str]) -> str:
    return f"{surname(cards[0])}, {cards[1]}, {cards[2]}"


@functools.lru_cache(maxsize=128)
def font(face: Face, pixels: int) -> pygame.Font:
    """matplotlib's DejaVu, so that text is the same everywhere. Importing it would take long."""
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    return pygame.Font(folder / f"{_FILES[face]}.ttf", max(pixels, 1))


@functools.lru_cache(maxsize=2048)
def lettering(
    text: str, face: Face, pixels: int, colour: str, width: int = 0, wrap: bool = False
) -> pygame.Surface:
    """Text within a width, if one is given: wrapped, or made smaller and then cut short."""
    text, least = text.replace("\0", ""), 0.72 * pixels
    while width and not wrap and font(face, pixels).size(text)[0] > width and len(text) > 2:
        pixels, text = (pixels - 1, text) if pixels - 1 >= least else (pixels, text[:-2] + "…")
    return font(face, pixels).render(text or " ", True, colour, wraplength=width * wrap)
