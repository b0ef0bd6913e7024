"""Scenarios A to J of Lanillos 2013, 4.5, and those of 4.3.3 and 4.4.3.

The dissertation shows them in pictures only, so these are rebuilt from its descriptions.
"""

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.motion import Motion

SHAPE = (20, 20)
NAMES = "ABCDEFGHIJ"


def blob(shape: tuple[int, int], row: float, column: float, tall: float, wide: float = 0) -> Floats:
    """A normal distribution with these spreads, cut off at three of them."""
    rows, columns = np.indices(shape)
    squares = ((rows - row) / tall) ** 2 + ((columns - column) / (wide or tall)) ** 2
    mass = np.exp(-squares / 2) * (squares <= 9)
    return np.asarray(mass / mass.sum())


def scenario(name: str, horizon: int = 20) -> GridSearch:
    """One of A to J; or "still" or "wind", the two 8 by 8 worlds of 4.4.3."""
    down, across = np.indices(SHAPE) - 9.5

    def search(prior: Floats, *agents: tuple[int, int], motion: Motion | None = None) -> GridSearch:
        return GridSearch(prior, agents, horizon, motion=motion)

    def drift(rows: float | Floats, columns: float | Floats, spread: float) -> Motion:
        return Motion.from_drift(SHAPE, rows, columns, spread, closed=True)

    match name:
        case "A":
            return search(
                0.9 * blob(SHAPE, 6, 12, 0.8, 1.4) + 0.1 * blob(SHAPE, 5, 15, 0.1), (10, 10)
            )
        case "B":
            return search(_scattered(SHAPE, {(4, 15): 0.8, (15, 4): 0.2}, 4), (16, 7))
        case "C":
            return search(_scattered(SHAPE, {(10, 10): 1.0}, 12), (13, 6), (13, 6))
        case "D":
            prior = sum(blob(SHAPE, *at, 1.1) for at in ((4, 4), (4, 15), (15, 5), (14, 15)))
            return search(np.asarray(prior), (10, 10), (10, 10))
        case "E":
            return search(blob(SHAPE, 10, 10, 2.2), (15, 6), (15, 6))
        case "F":
            return search(blob(SHAPE, 10, 10, 0.1), (2, 3), (3, 2), motion=drift(-0.4, -0.4, 0.5))
        case "G":
            return search(
                blob(SHAPE, 10, 10, 0.1), (15, 5), (14, 5), motion=drift(-0.35, 0.35, 0.5)
            )
        case "H":
            prior = blob(SHAPE, 4, 10, 0.8) + blob(SHAPE, 15, 9, 0.8)
            return search(prior, (9, 9), (10, 10), motion=drift(across / 12, -down / 12, 0.4))
        case "I":
            wind = drift(*_wind(SHAPE), 0.3)
            return search(blob(SHAPE, 8, 7, 1.5), (15, 4), (16, 5), (3, 16), motion=wind)
        case "J":
            motion = Motion.from_kernel(SHAPE, np.full((3, 3), 1 / 9), closed=True)
            return search(blob(SHAPE, 10, 10, 0.1), (14, 6), (14, 6), motion=motion)
        case "still":
            return search(_scattered((8, 8), {(5, 1): 0.3, (1, 6): 0.7}, 3), (7, 0))
        case "wind":
            motion = Motion.from_drift((8, 8), *_wind((8, 8)), 0.4, closed=True)
            return search(blob((8, 8), 0, 5, 0.1), (7, 0), motion=motion)
    raise InputError(f"there is no scenario {name!r}")


def _scattered(shape: tuple[int, int], peaks: dict[tuple[int, int], float], times: int) -> Floats:
    """Peaks after some steps of a random transition matrix."""
    kernel = np.random.default_rng(0).dirichlet(np.ones(9), shape).reshape(*shape, 3, 3)
    matrix, belief = Motion.from_kernel(shape, kernel, closed=True).transitions, np.zeros(shape)
    for cell, mass in peaks.items():
        belief[cell] = mass
    for _ in range(times):
        belief = (belief.ravel() @ matrix).reshape(shape)
    return belief


def _wind(shape: tuple[int, int]) -> tuple[Floats, Floats]:
    """A made-up wind that veers across the map."""
    rows, columns = np.indices(shape) / shape[0]
    return 0.15 + 0.35 * np.sin(5 * columns), 0.45 * np.cos(4 * rows)
