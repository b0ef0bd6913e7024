"""Where a lost target may be, on real ground."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError

MAX_POINTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Belief:
    """Probability in the cells of a raster, spread evenly within each. Lengths are in metres.

    Attributes
    ----------
    mass
        Rows by columns. What it lacks of 1 lies off the map.
    centres
        Rows by columns by x and y.
    sides
        A step of one row, and a step of one column.
    velocity
        Like `centres`, in metres a second, if the target drifts.
    """

    mass: Floats
    centres: Floats
    sides: Floats
    velocity: Floats | None = None

    def __post_init__(self) -> None:
        for row, column in np.argwhere(~(np.isfinite(self.mass) & (self.mass >= 0))):
            raise InputError(
                f"the prior is {self.mass[row, column]:g} in row {row + 1}, column {column + 1}, "
                "not 0 or more"
            )
        if not self.mass.any():
            raise InputError("the prior has no mass: every cell is 0 or has no data")

    @cached_property
    def live(self) -> Ints:
        """The cells with any mass, numbered row by row."""
        return np.flatnonzero(self.mass)

    @property
    def cell_size(self) -> float:
        return float(np.hypot(*self.sides.T).max())

    def places(self, cells: Ints, seconds: float = 0.0) -> Floats:
        """Where these cells' probability is after so long."""
        return np.asarray(self.centres.reshape(-1, 2)[cells] + seconds * self.drift(cells))

    def drift(self, cells: Ints) -> Floats:
        if self.velocity is None:
            return np.zeros((len(cells), 2))
        return np.asarray(self.velocity.reshape(-1, 2)[cells])

    def scatter(
        self, cells: Ints, spacing: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Ints]:
        """Jittered points about `spacing` apart in these cells: places, masses and their cells.

        They lie further apart where there would be more than about `MAX_POINTS`.
        """
        spacing = max(spacing, self.cell_size * (len(cells) / MAX_POINTS) ** 0.5)
        split = np.ceil(np.hypot(*self.sides.T) / spacing).astype(int)
        parts = np.indices(split).reshape(2, -1).T
        within = (parts + rng.random((len(cells), *parts.shape))) / split - 0.5
        owner = np.repeat(cells, len(parts))
        points = self.places(owner) + within.reshape(-1, 2) @ self.sides
        return points, self.mass.ravel()[owner] / len(parts), owner

    def drifted(self, mass: Floats, seconds: float) -> Floats:
        """Some mass in my cells, after drifting. What leaves the map is dropped."""
        if self.velocity is None:
            return mass
        shift = seconds * self.velocity @ np.linalg.inv(self.sides)
        place = np.indices(mass.shape) + np.moveaxis(shift, -1, 0)
        moved, edges = np.zeros_like(mass), [np.arange(side + 1) for side in mass.shape]
        for corner in np.ndindex(2, 2):
            cell = np.floor(place) + np.reshape(corner, (2, 1, 1))
            share = (1 - np.abs(place - cell)).prod(axis=0)
            cells = (cell + 0.5).reshape(2, -1).T
            moved += np.histogramdd(cells, edges, weights=(mass * share).ravel())[0]
        return moved

    def given_not_found(self, left: Floats) -> "Belief":
        """With only this mass left, scaled up again."""
        if not left.any():
            raise InputError("the tracks leave no probability anywhere on the map")
        return replace(self, mass=left / (1 - self.mass.sum() + left.sum()))
