"""Fixed-wing searchers over a belief on a grid (Lanillos 2013, 5.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.continuous import kinematics
from treasurehunt.errors import InputError, non_negative
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.motion import Motion

MAX_TABLE = 30_000_000  # cells times looks
FAINT = 1e-6  # of the peak; a look is taken to find nothing where it is fainter


@dataclass(frozen=True)
class Aircraft:
    """Lengths are in cells: x is the column and y the row. Angles are in degrees from x to y.

    Attributes
    ----------
    speed, turn_rate
        Per step, and the most per step. There is a look after each.
    peak, reach, decay
        A look finds a target at distance d with the chance peak exp(-decay (d / reach)²).
    """

    x: float
    y: float
    heading: float = 0.0
    speed: float = 1.0
    turn_rate: float = 60.0
    peak: float = 0.8
    reach: float = 1.0
    decay: float = 0.7

    def __post_init__(self) -> None:
        if not all(abs(value) < 1e7 for value in (self.x, self.y, self.heading)):
            raise InputError("an aircraft's place and heading must be finite")
        for name in ("speed", "turn_rate", "peak", "reach", "decay"):
            if not non_negative(getattr(self, name), f"an aircraft's {name}"):
                raise InputError(f"an aircraft's {name} must be above zero")
        if self.peak > 1 or self.turn_rate > 180:
            raise InputError("an aircraft's peak is at most 1, and its turn rate at most 180")

    @property
    def row(self) -> tuple[float, ...]:
        """As the kernels take it."""
        place = self.x, self.y, math.radians(self.heading)
        fade = self.decay / self.reach**2
        return *place, self.speed, math.radians(self.turn_rate), self.peak, fade


@dataclass(frozen=True, eq=False)
class FlightSearch:
    """`prior`, `motion` and `phase` are as in a `GridSearch`. Aircraft may leave the grid.

    A plan is an array of aircraft by steps of turns, in radians.
    """

    prior: Floats
    aircraft: Sequence[Aircraft]
    horizon: int
    motion: Motion | None = None
    phase: int = 0
    moved: Ints = field(init=False, repr=False)

    def __post_init__(self) -> None:
        places = [(0, 0)] * len(self.aircraft)
        grid = GridSearch(self.prior, places, self.horizon, motion=self.motion, phase=self.phase)
        object.__setattr__(self, "prior", grid.prior)
        object.__setattr__(self, "moved", grid.moved)

    @cached_property
    def table(self) -> Floats:
        return np.array([craft.row for craft in self.aircraft], float)

    def states(self, turns: Floats) -> Floats:
        """Aircraft by steps + 1 by x, y and the heading in radians."""
        states = np.empty((len(self.aircraft), turns.shape[1] + 1, 3))
        kinematics.fly(self.table, np.ascontiguousarray(turns, float), states)
        return states

    def first(self, looks: int) -> "FlightSearch":
        return replace(self, horizon=min(looks, self.horizon))

    def rest(self, turns: Floats) -> "FlightSearch":
        """The search that is left when these steps have found nothing."""
        from treasurehunt.continuous.value import Valuer  # It needs this module.

        left, looks = Valuer(self.first(turns.shape[1])).unfound(turns), turns.shape[1]
        aircraft = [
            replace(craft, x=x, y=y, heading=math.degrees(heading) % 360)
            for craft, (x, y, heading) in zip(
                self.aircraft, self.states(turns)[:, -1].tolist(), strict=True
            )
        ]
        phase = (self.phase + looks) % self.motion.every if self.motion else 0
        prior = left.reshape(self.prior.shape) if left.any() else self.prior
        return FlightSearch(prior, aircraft, self.horizon - looks, self.motion, phase)
