"""A search on a grid for a lost target, and the Bayesian filter over it (Lanillos 2013, 4.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from treasurehunt.arrays import Bools, Floats, Ints, offsets
from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.search.motion import Motion

MAX_CELLS = 1_000_000
MAX_HORIZON = 2_000
MAX_AGENTS = 50
MAX_SENSOR_CELLS = 441
Cell = tuple[int, int]


class Lists(NamedTuple):
    """For each cell, other cells and a number for each."""

    begin: Ints
    cells: Ints
    values: Floats


def ranged_sensor(peak: float, reach: float, decay: float = 1.0) -> Floats:
    """A glimpse of `peak` times exp(-decay (distance / reach)²), out to `reach` cells."""
    down, across = np.indices([2 * int(reach) + 1] * 2) - int(reach)
    share = (down**2 + across**2) / reach**2
    return np.where(share <= 1, peak * np.exp(-decay * share), 0.0)


@dataclass(frozen=True, eq=False)
class GridSearch:
    """Before each of `horizon` looks, each agent moves to a neighbouring cell.

    Attributes
    ----------
    prior
        Rows by columns: the belief at the first look. It is normalised.
    agents
        The cells that they leave from.
    moves, stay
        4 or 8 neighbours, and whether an agent may stay where it is.
    glimpse
        The chance that a look finds a target in its cell; or a window of such chances, with odd
        sides, around the agent.
    blocked
        Cells that agents may not enter. The target may be in them.
    phase
        How many looks have been made since the target last moved.
    """

    prior: Floats
    agents: Sequence[Cell]
    horizon: int
    moves: int = 8
    stay: bool = False
    glimpse: ArrayLike = 1.0
    motion: Motion | None = None
    blocked: Sequence[Cell] = ()
    phase: int = 0

    def __post_init__(self) -> None:
        prior = np.array(self.prior, float)
        if prior.ndim != 2 or not 0 < prior.size <= MAX_CELLS:
            raise InputError(f"the prior must be a grid of 1 to {MAX_CELLS:,} cells")
        for row, column in np.argwhere(~(np.isfinite(prior) & (prior >= 0))):
            raise InputError(
                f"the prior is {prior[row, column]} at [{row}, {column}], not 0 or more"
            )
        if not prior.any():
            raise InputError("the prior has no mass: every cell is 0")
        object.__setattr__(self, "prior", prior / prior.sum())
        if not (1 <= len(self.agents) <= MAX_AGENTS and 1 <= self.horizon <= MAX_HORIZON):
            raise InputError(
                f"a search has 1 to {MAX_AGENTS} agents and 1 to {MAX_HORIZON:,} looks"
            )
        if self.moves not in (4, 8):
            raise InputError(f"moves must be 4 or 8, not {self.moves}")
        for role, cells in (("an agent", self.agents), ("a blocked cell", self.blocked)):
            for row, column in cells:
                if not (0 <= row < prior.shape[0] and 0 <= column < prior.shape[1]):
                    raise InputError(f"{role} is at [{row}, {column}], off the grid")
        window = self.window
        if window.ndim != 2 or window.size % 2 == 0 or window.size > MAX_SENSOR_CELLS:
            raise InputError(f"a sensor's window has odd sides and up to {MAX_SENSOR_CELLS} cells")
        if not ((window >= 0) & (window <= 1)).all():
            raise InputError("the glimpse is a probability, from 0 to 1")
        if self.motion and self.motion.transitions.shape != (prior.size, prior.size):
            raise InputError("the motion is for a grid of another size")

    @property
    def window(self) -> Floats:
        return np.atleast_2d(np.asarray(self.glimpse, float))

    @property
    def starts(self) -> Ints:
        return self.numbers(self.agents)

    def numbers(self, cells: ArrayLike) -> Ints:
        """Cells' numbers, row by row, from their rows and columns along the last axis."""
        return np.asarray(np.asarray(cells, np.int64) @ np.array([self.prior.shape[1], 1]))

    @property
    def reach(self) -> int:
        """How many moves away the furthest corner of an agent's window is."""
        down, across = (side // 2 for side in self.window.shape)
        return int(max(down, across) if self.moves == 8 else down + across)

    def ends(self, paths: Ints) -> list[Cell]:
        return [(row, column) for row, column in self.places(paths[:, -1]).tolist()]

    def places(self, numbers: Ints) -> Ints:
        return np.stack(np.divmod(numbers, self.prior.shape[1]), axis=-1)

    @cached_property
    def steps(self) -> Lists:
        """Where an agent may go from each cell. Raises `NoRouteError` if one cannot move at all."""
        window = np.array([[self.moves == 8, 1, self.moves == 8], [1, self.stay, 1]])[[0, 1, 0]]
        free = np.ones(self.prior.size, bool)
        free[self.numbers(np.reshape(self.blocked, (-1, 2)))] = False
        steps = self._around(window.astype(float), free)
        for cell in self.starts:
            first = steps.cells[steps.begin[cell] : steps.begin[cell + 1]]
            if not len(first) or (self.horizon > 1 and not np.diff(steps.begin)[first].any()):
                raise NoRouteError(f"the agent at {self.places(cell).tolist()} cannot keep moving")
        # From a blocked start, a first step could lead where there is no second.
        return (
            steps
            if free[self.starts].all() or self.horizon == 1
            else self._around(window.astype(float), free & (np.diff(steps.begin) > 0))
        )

    @cached_property
    def sights(self) -> Lists:
        """What a look from each cell takes in, and how surely."""
        return self._around(self.window, np.ones(self.prior.size, bool))

    @cached_property
    def moved(self) -> Ints:
        """For each look and one more, how often the target has moved before it."""
        looks = np.arange(self.horizon + 1)
        return (looks + self.phase) // self.motion.every if self.motion else 0 * looks

    def unfound(self, paths: Ints) -> Iterator[tuple[Floats, float]]:
        """The recursive filter, not normalised, along agents by looks of cell numbers.

        For each look: where the target may be, unfound, for the next; and the chance that this
        look finds it. The array is used again for the next look.
        """
        belief, (begin, cells, chances) = self.prior.ravel().copy(), self.sights
        for look, here in enumerate(np.asarray(paths).T):
            found = 0.0
            for cell in here:
                seen = slice(begin[cell], begin[cell + 1])
                hits = belief[cells[seen]] * chances[seen]
                belief[cells[seen]] -= hits
                found += hits.sum()
            if self.motion and self.moved[look + 1] > self.moved[look]:
                belief = self._onward @ belief
            yield belief, found

    def curve(self, paths: Ints) -> Floats:
        """The chance of having found the target by each look."""
        return np.cumsum([found for _, found in self.unfound(paths)])

    def after(self, paths: Ints) -> "GridSearch | None":
        """The search that is left when these looks have found nothing; None if there is none."""
        *_, (belief, _) = self.unfound(paths)
        looks = paths.shape[1]
        if looks >= self.horizon or not belief.any():
            return None
        phase = (self.phase + looks) % self.motion.every if self.motion else 0
        return self.changed(belief, self.ends(paths), self.horizon - looks, phase)

    def first(self, looks: int) -> "GridSearch":
        return self.changed(self.prior, self.agents, min(looks, self.horizon), self.phase)

    def rest(self, paths: Ints) -> "GridSearch":
        """As `after`; but with nothing left to find, any way of going on will do."""
        looks = self.horizon - paths.shape[1]
        return self.after(paths) or self.changed(self.prior, self.ends(paths), looks, 0)

    def changed(
        self, prior: Floats, agents: Sequence[Cell], horizon: int, phase: int
    ) -> "GridSearch":
        """On the same ground, whose lists need not be made again."""
        other = replace(
            self, prior=prior.reshape(self.prior.shape), agents=agents, horizon=horizon, phase=phase
        )
        other.__dict__.update({name: getattr(self, name) for name in ("steps", "sights")})
        return other

    @cached_property
    def _onward(self) -> sparse.csr_array:
        assert self.motion
        return self.motion.transitions.T.tocsr()

    def _around(self, window: Floats, allowed: Bools) -> Lists:
        (rows, columns), (down, across) = self.prior.shape, np.nonzero(window)
        row, column = np.divmod(np.arange(self.prior.size), columns)
        row, column = (
            row[:, None] + down - len(window) // 2,
            column[:, None] + across - window.shape[1] // 2,
        )
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        cells = row * columns + column
        owner, which = np.nonzero(inside & allowed[cells * inside])
        return Lists(
            offsets(owner, self.prior.size), cells[owner, which], window[down, across][which]
        )
