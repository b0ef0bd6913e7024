"""The marks in a board's grid. Apart from `board`, so that drawing them needs no numba."""

from collections.abc import Sequence

Square = tuple[int, int]

ARROWS = {"^": (-1, 0), "v": (1, 0), "<": (0, -1), ">": (0, 1)}


def marks_of(grid: Sequence[str]) -> dict[Square, str]:
    return {(r, c): mark for r, row in enumerate(grid) for c, mark in enumerate(row)}


def is_corridor(mark: str) -> bool:
    return mark in ".123456789" or mark in ARROWS
