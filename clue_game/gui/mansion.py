"""The picture of the board. Units are squares, with x across and y down."""

import functools

import pygame

from clue_game.editions import Edition, load_edition
from clue_game.gui import furniture
from clue_game.gui import style as s
from clue_game.gui.pen import Pen
from clue_game.gui.style import Box, Point
from clue_game.marks import ARROWS, Square, is_corridor, marks_of

WALL, CORRIDOR, GROUT, SILL = "#2b211b", "#e4d3a8", "#bfa978", "#fff6d8"
MARGIN = 0.2


@functools.cache
def floor_of(edition: Edition, room: str) -> list[Square]:
    letter = edition.letters[edition.deck.rooms.index(room)]
    return [square for square, mark in marks_of(edition.grid).items() if mark == letter]


def bounds(squares: list[Square]) -> Box:
    rows, columns = zip(*squares, strict=True)
    return min(columns), min(rows), max(columns) + 1 - min(columns), max(rows) + 1 - min(rows)


def extent(edition: Edition) -> Box:
    _, _, wide, tall = bounds(list(marks_of(edition.grid)))
    return -MARGIN, -MARGIN, wide + 2 * MARGIN, tall + 2 * MARGIN


def label_spot(edition: Edition, room: str) -> Point:
    x, y, wide, tall = bounds(floor_of(edition, room))
    return x + wide / 2, y + {4: 0.5, 5: 1.3}.get(int(tall), max(0.5, tall / 2 - 1.6))


@functools.cache
def slots(edition: Edition, room: str) -> list[Point]:
    """Places for pawns and weapons, below the label first, none of which covers another."""
    x, y = label_spot(edition, room)
    floor = set(floor_of(edition, room))
    spots = [
        (x + 1.08 * across, y + 1.05 * down)
        for across in range(-4, 5)
        for down in range(-3, 6)
        if down
    ]

    def rank(spot: Point) -> tuple[bool, float]:
        inside = all(
            (int(spot[1] + b), int(spot[0] + a)) in floor for a in (-0.4, 0.4) for b in (-0.4, 0.4)
        )
        return not inside or min(spot) < 0.4, abs(complex(spot[0] - x, 1.6 * (spot[1] - y - 1.3)))

    return sorted(spots, key=rank)


def draw_room(pen: Pen, edition: Edition, room: str) -> None:
    letter = edition.letters[edition.deck.rooms.index(room)]
    colour, pattern, pieces = furniture.ROOMS.get(letter, ("#b98a5c", "boards", []))
    for row, column in floor_of(edition, room):
        if pattern == "tiles":
            pen.box(s.mix(colour, s.INK, 0.1 * ((row + column) % 2)), (column, row, 1, 1))
        for strip in range(3 if pattern == "boards" else 0):
            grain = (7 * (3 * row + strip) + 3 * ((column + strip) // 3)) % 5
            pen.box(s.mix(colour, s.INK, 0.035 * grain), (column, row + strip / 3, 1, 1 / 3))
    for piece in pieces if edition.grid == load_edition().grid else ():
        furniture.draw_piece(pen, *piece)


@functools.lru_cache(maxsize=2)
def board_picture(edition: Edition, width: int) -> pygame.Surface:
    pen, marks = Pen(extent(edition), width, 0.035), marks_of(edition.grid)
    pen.box(s.BACK, extent(edition))
    for (row, column), mark in marks.items():
        if is_corridor(mark):
            pen.box(GROUT, (column, row, 1, 1))
            shade = s.mix(CORRIDOR, "#ffffff", 0.18 * ((row + column) % 2))
            if mark.isdigit():
                shade = s.mix(shade, s.pawn_colour(int(mark) - 1), 0.45)
            pen.box(shade, (column + 0.03, row + 0.03, 0.94, 0.94), 0.06)
    for room in edition.deck.rooms:
        draw_room(pen, edition, room)
    if stairs := [square for square, mark in marks.items() if mark == "="]:
        _draw_stairs(pen, bounds(stairs))
    _draw_walls(pen, marks)
    for pair in edition.passages:
        ends = [edition.deck.rooms[edition.letters.index(letter)] for letter in pair]
        for room, other in (ends, ends[::-1]):
            _draw_passage(pen, edition, room, other)
    for room in edition.deck.rooms:
        x, y = label_spot(edition, room)
        wide = min(0.29 * len(room) + 0.6, bounds(floor_of(edition, room))[2] - 0.6)
        pen.box(WALL, (x - wide / 2, y - 0.36, wide, 0.72), 0.2)
        pen.write(room, (x, y), 0.47, s.PAPER, "title", wide - 0.25)
    picture = pen.picture()
    opaque = pygame.Surface(picture.get_size(), depth=32)  # Quicker to draw.
    opaque.blit(picture)
    return opaque


def _draw_walls(pen: Pen, marks: dict[Square, str]) -> None:
    doors = []
    for (row, column), mark in marks.items():
        for arrow, (down, across) in ARROWS.items():
            other = marks.get((row + down, column + across), "#")
            middle = complex(column + 0.5 + across / 2, row + 0.5 + down / 2)
            if mark == arrow:
                doors.append((middle, complex(across, down)))
            elif mark not in (other, "#") and not (is_corridor(mark) and is_corridor(other)):
                ends = (middle + side * complex(down, across) for side in (-0.5, 0.5))
                pen.line(WALL, [(z.real, z.imag) for z in ends], 0.2)
    for middle, way in doors:
        for colour, corners in (
            (SILL, (-0.12 - 0.4j, 0.2 - 0.4j, 0.2 + 0.4j, -0.12 + 0.4j)),
            ("#a8641c", (0.08, -0.3 + 0.26j, -0.3 - 0.26j)),
        ):
            pen.shape(colour, [(z.real, z.imag) for z in (middle + way * c for c in corners)])


def _draw_stairs(pen: Pen, box: Box) -> None:
    x, y, wide, tall = box
    for step in range(int(2 * tall)):
        pen.box(s.mix("#6a5644", WALL, step / (2 * tall)), (x, y + step / 2, wide, 0.5))
        pen.box(WALL, (x, y + step / 2 + 0.44, wide, 0.06))
    left, top, right, bottom = (
        x + 0.16 * wide,
        y + tall / 2 - 1.1,
        x + 0.84 * wide,
        y + tall / 2 + 1.1,
    )
    pen.box("#e8cf98", (left, top, right - left, bottom - top), 0.1, True)
    pen.line(
        "#a98a4e",
        [(left + 0.05, top + 0.05), (x + wide / 2, top + 1.25), (right - 0.05, top + 0.05)],
        0.06,
    )
    pen.disc("#a32a32", (x + wide / 2, top + 1.25), 0.45)
    pen.write("?", (x + wide / 2, top + 1.25), 0.6, s.PAPER, "title", 1)


def _draw_passage(pen: Pen, edition: Edition, room: str, other: str) -> None:
    """A trapdoor in the corner furthest from where it leads."""
    far = floor_of(edition, other)[0]
    row, column = max(
        floor_of(edition, room), key=lambda at: abs(at[0] - far[0]) + abs(at[1] - far[1])
    )
    pen.box(WALL, (column + 0.08, row + 0.08, 0.84, 0.84), 0.1)
    arrow = {(True, True): "↘", (True, False): "↙", (False, True): "↗", (False, False): "↖"}
    pen.write(
        arrow[far[0] > row, far[1] > column], (column + 0.5, row + 0.48), 0.75, s.GOLD, "bold", 1
    )
