"""Driving a survey through a simulated minefield, and planning again on what is read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import shapely

import treasurehunt as th
from demining.evidence import default_model
from demining.rover import Rover
from demining.simulation.minefield import Case, Minefield
from demining.survey import MOST_INFORMATION, WORTH_A_LOOK, best_looks
from treasurehunt.arrays import Floats
from treasurehunt.geometry.shapes import outlines
from treasurehunt.geometry.verify import pose_fault
from treasurehunt.geometry.world import to_radians
from treasurehunt.progress import Progress, silent

REPLAN_EFFORT = 0.15


class Taken(NamedTuple):
    """A look, from a pose of a robot's path. `found` is for an object that IR had not seen."""

    robot: int
    step: int
    target: int
    mode: Hashable
    found: bool = False


@dataclass
class Run:
    """The poses, in degrees, that each robot went through, and the looks in their order."""

    minefield: Minefield
    robot: th.Robot
    paths: list[Floats]
    looks: list[Taken]
    replans: int = 0
    stranded: int = 0

    @classmethod
    def of(cls, minefield: Minefield, robot: th.Robot, routes: Sequence[th.PlanarRoute]) -> "Run":
        """Routes followed just as they were planned."""
        looks = [
            Taken(number, taken.step, taken.target, taken.mode)  # type: ignore[arg-type]
            for number, route in enumerate(routes)
            for taken in route.measurements
        ]
        return cls(minefield, robot, [route.poses for route in routes], looks)

    @property
    def distance(self) -> float:
        return sum(self.robot.distance(to_radians(path)) for path in self.paths)

    def reading(self, look: Taken) -> Case:
        """A find was made because its echo was strong, which is evidence too."""
        echo = {("gpr_signal", look.mode): self.minefield.signal(look.target, look.mode)}
        return self.minefield.read(look.target, look.mode) | (echo if look.found else {})


def simulate(
    minefield: Minefield,
    rover: Rover,
    measure: th.Measure,
    *,
    budget: float | None = None,
    robots: int = 1,
    replan: bool = True,
    seed: int = 0,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Run:
    """Maximise the dissertation's profit or, with a budget, the benefit."""
    team = _Team(minefield, rover, measure, budget, seed, effort)
    scenario = minefield.scenario(
        team.planned, team.benefits, weights=team.weights, budget=budget, robots=robots
    )
    try:
        routes = th.plan(scenario, seed=seed, effort=effort, progress=progress).routes
    except th.NoRouteError:  # The far side is walled off or too far, so end where it began.
        team.minefield = replace(minefield, goal=minefield.start)
        routes = th.plan(replace(scenario, goal=None), seed=seed, effort=effort).routes
    if not replan:
        return Run.of(minefield, team.run.robot, routes)
    drivers = [_Driver(number, [route.poses[0]], route) for number, route in enumerate(routes)]
    while busy := [driver for driver in drivers if driver.route]:
        progress(f"Driving: {len(team.run.looks)} looks, {team.run.replans} new plans")
        team.advance(min(busy, key=team.distance), drivers)
    team.run.paths = [np.array(driver.path) for driver in drivers]
    return team.run


@dataclass
class _Driver:
    number: int
    path: list[Floats]
    route: th.PlanarRoute | None
    step: int = 0
    found: int = 0  # how many finds the route has been checked against
    looks: list[th.Measurement] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.follow(self.route)

    def follow(self, route: th.PlanarRoute | None) -> None:
        self.route, self.step, self.looks = route, 0, list(route.measurements if route else ())


class _Team:
    def __init__(
        self, minefield: Minefield, rover: Rover, measure: th.Measure, budget: float | None,
        seed: int, effort: float,
    ) -> None:  # fmt: skip
        self.minefield, self.measure, self.budget = minefield, measure, budget
        self.seed, self.effort, self.planned = seed, effort, rover.as_planned()
        self.run = Run(minefield, replace(self.planned, field_of_view=rover.field_of_view), [], [])
        self.cases = {number: minefield.case(number) for number in minefield.seen}
        self.found: list[int] = []
        looks = best_looks(default_model(), list(self.cases.values()), measure)
        # Whatever the measure, it is put on the scale of bits, which the weights are meant for.
        self.scale = sum(look.bits for look in looks) / (sum(look.benefit for look in looks) or 1)
        self.benefits = {
            number: {look.mode: self.scale * look.benefit}
            for number, look in zip(self.cases, looks, strict=True)
        }
        self.weights = th.Weights() if budget is None else MOST_INFORMATION

    def distance(self, driver: _Driver) -> float:
        return self.planned.distance(to_radians(np.array(driver.path)))

    def advance(self, driver: _Driver, drivers: list[_Driver]) -> None:
        """Drive to the next stop, or to the goal; but first see that the way is still free."""
        assert driver.route
        if driver.found < len(self.found) and not self.planned.overpass:
            driver.found, world = (
                len(self.found),
                self.minefield.world(self.planned, [], self.found),
            )
            try:
                th.verify(world, driver.route.poses[driver.step :])
            except th.PathError:
                return self._replan(driver, drivers, world)
        step = driver.looks[0].step if driver.looks else len(driver.route.poses) - 1
        driver.path += list(driver.route.poses[driver.step + 1 : step + 1])
        driver.step = step
        if not driver.looks:
            return driver.follow(None)
        taken = driver.looks.pop(0)
        look = Taken(driver.number, len(driver.path) - 1, taken.target, taken.mode)  # type: ignore[arg-type]
        del self.benefits[look.target]
        self._study(look)
        view = outlines(self.run.robot.field_of_view, to_radians(driver.path[-1]))[0]
        for other in np.flatnonzero(shapely.contains_xy(view, *self.minefield.places.T)).tolist():
            if other not in self.cases and self.minefield.signal(other, look.mode) != "poor":
                self.cases[other] = self.minefield.case(other)
                self.found.append(other)
                self._study(look._replace(target=other, found=True))

    def _study(self, look: Taken) -> None:
        """Take a look and, from the same spot, more in other modes for as long as they pay."""
        least = max(self.weights.measurement / self.weights.benefit, WORTH_A_LOOK)
        while True:
            self.run.looks.append(look)
            self.cases[look.target] |= self.run.reading(look)
            (best,) = best_looks(default_model(), [self.cases[look.target]], self.measure)
            if self.scale * best.benefit <= least:
                return
            look = look._replace(mode=best.mode, found=False)

    def _replan(self, driver: _Driver, drivers: list[_Driver], world: th.World) -> None:
        """A find is in the way. If it is too near, back off first along the way just come."""
        self.run.replans += 1
        for pose in driver.path[-2::-1] if self.planned.reverse else ():
            if not pose_fault(world, to_radians(driver.path[-1])[0]):
                break
            driver.path.append(pose)
        claimed = {taken.target for d in drivers if d is not driver for taken in d.looks}
        benefits = {n: benefit for n, benefit in self.benefits.items() if n not in claimed}
        left = self.budget and max(self.budget - self.distance(driver), 0.0)
        x, y, heading = driver.path[-1].tolist()
        # A detour may put the goal beyond the budget. It must be reached all the same.
        for wanted, budget in ((benefits, left), ({}, None)):
            world = self.minefield.world(self.planned, wanted, self.found)
            scenario = th.Scenario(
                world, wanted, (x, y, heading), self.minefield.goal, self.weights, budget
            )
            try:
                plan = th.plan(scenario, seed=self.seed, effort=REPLAN_EFFORT * self.effort)
            except th.NoRouteError:
                continue
            return driver.follow(plan.routes[0] if plan.routes else None)
        self.run.stranded += 1
        driver.follow(None)
