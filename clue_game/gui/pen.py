"""Smooth drawing for the artwork: shapes are drawn large, and the picture is scaled down."""

import math
from collections.abc import Sequence
from itertools import pairwise

import pygame

from clue_game.gui import style
from clue_game.gui.style import Box, Point


class Pen:
    """Draws the part `view` of some plane into a picture of a width in pixels."""

    def __init__(self, view: Box, width: int, outline: float = 0.0) -> None:
        self._size = max(width, 1), max(round(width * view[3] / view[2]), 1)
        zoom = 4 if width < 300 else 2
        self._surface = pygame.Surface(
            (zoom * self._size[0], zoom * self._size[1]), pygame.SRCALPHA
        )
        self._surface.fill((35, 32, 28, 0))
        self._corner, self._scale, self._outline = view[:2], zoom * width / view[2], outline

    def picture(self) -> pygame.Surface:
        return pygame.transform.smoothscale(self._surface, self._size)

    def box(self, colour: str, box: Box, radius: float = 0.0, edged: bool = False) -> None:
        x, y, width, height = box
        if edged:
            grow = self._outline
            self.box(
                style.INK, (x - grow, y - grow, width + 2 * grow, height + 2 * grow), radius + grow
            )
        (left, top), (right, bottom) = self._at((x, y)), self._at((x + width, y + height))
        rect = left, top, right - left, bottom - top
        pygame.draw.rect(self._surface, colour, rect, 0, round(radius * self._scale))

    def disc(self, colour: str, at: Point, radius: float, edged: bool = False) -> None:
        if edged:
            self.disc(style.INK, at, radius + self._outline)
        pygame.draw.circle(self._surface, colour, self._at(at), radius * self._scale)

    def shape(self, colour: str, points: Sequence[Point], edged: bool = False) -> None:
        if edged:
            self.line(style.INK, [*points, points[0]], 2 * self._outline)
        pygame.draw.polygon(self._surface, colour, [self._at(point) for point in points])

    def oval(self, colour: str, at: Point, wide: float, tall: float, edged: bool = False) -> None:
        self.shape(colour, arc(at, wide, tall), edged)

    def line(self, colour: str, points: Sequence[Point], width: float, edged: bool = False) -> None:
        """With round ends and joints."""
        if edged:
            self.line(style.INK, points, width + 2 * self._outline)
        for a, b in pairwise(complex(*point) for point in points):
            side = (b - a) / (abs(b - a) or 1) * 0.5j * width
            self.shape(colour, [(z.real, z.imag) for z in (a + side, b + side, b - side, a - side)])
        for point in points:
            self.disc(colour, point, width / 2)

    def write(
        self, text: str, at: Point, size: float, colour: str, face: style.Face, width: float
    ) -> None:
        pixels, room = round(size * self._scale), round(width * self._scale)
        letters = style.lettering(text, face, pixels, colour, room)
        self._surface.blit(letters, letters.get_rect(center=self._at(at)))

    def _at(self, point: Point) -> tuple[int, int]:
        x, y = point[0] - self._corner[0], point[1] - self._corner[1]
        return round(x * self._scale), round(y * self._scale)


def arc(at: Point, wide: float, tall: float, start: float = 0, end: float = 360) -> list[Point]:
    """Points on an ellipse with these half-axes, clockwise from the right, in degrees."""
    angles = (math.radians(start + (end - start) * step / 36) for step in range(37))
    return [(at[0] + wide * math.cos(angle), at[1] + tall * math.sin(angle)) for angle in angles]
