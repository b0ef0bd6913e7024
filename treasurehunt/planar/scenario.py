"""A hunt in the plane, and the plan that answers it."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.geometry.world import Pose, World
from treasurehunt.planning.benefit import AdditiveBenefit, Benefit
from treasurehunt.planning.hunt import Weights, check_team
from treasurehunt.planning.plan import Measurement, Skipped


@dataclass(frozen=True, eq=False)
class Scenario:
    """A world, what its targets are worth, and where the robots start and end.

    Attributes
    ----------
    benefits
        `{target: benefit}`, `{target: {mode: benefit}}` or a `Benefit`, for every target.
    goal
        The start, unless given.
    budget
        The most that each robot may travel, turns included.
    measure_all
        Measure as many targets as possible, and only then care for profit.
    """

    world: World
    benefits: Mapping[Any, Any] | Benefit
    start: Pose
    goal: Pose | None = None
    weights: Weights = field(default_factory=Weights)
    budget: float | None = None
    robots: int = 1
    measure_all: bool = False
    benefit: Benefit = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_team(self.budget, self.robots)
        for role, pose in zip(("start", "goal"), self.ends, strict=True):
            if len(pose) != 3 or not all(map(math.isfinite, pose)):
                raise InputError(f"the {role} must be three numbers, x, y and degrees, not {pose}")
        given = self.benefits
        benefit = given if isinstance(given, Benefit) else AdditiveBenefit.by_target(given)
        object.__setattr__(self, "benefit", benefit)
        valued = {look.target for look in benefit.looks}
        for name in self.world.targets.keys() ^ valued:
            lack = "a benefit but no shape" if name in valued else "no benefit"
            raise InputError(f"target {name} has {lack}")

    @property
    def ends(self) -> tuple[Pose, Pose]:
        return self.start, self.start if self.goal is None else self.goal

    @cached_property
    def best_looks(self) -> dict[Hashable, tuple[Hashable, float]]:
        """For each target taken alone, the mode with the highest benefit, and that benefit."""
        best: dict[Hashable, tuple[Hashable, float]] = {}
        for look in self.benefit.looks:
            value = self.benefit.value(frozenset([look]))
            if look.target not in best or value > best[look.target][1]:
                best[look.target] = look.mode, value
        return best


@dataclass(frozen=True, slots=True, eq=False)
class PlanarRoute:
    """Rows of x, y and degrees, between which all three change linearly, and what is measured."""

    poses: Floats
    measurements: tuple[Measurement, ...]
    distance: float


@dataclass(frozen=True, slots=True, eq=False)
class PlanarPlan:
    """Verified routes for the robots that are needed.

    `graph_bound` and `graph_optimal` hold for the graph of poses that the plan was made on.
    Other poses may do better.
    """

    routes: tuple[PlanarRoute, ...]
    distance: float
    benefit: float
    profit: float
    graph_bound: float
    graph_optimal: bool
    skipped: Mapping[Hashable, Skipped]
