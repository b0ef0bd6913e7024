"""Planning in the plane: solve on a roadmap, shorten, put the result into the roadmap, repeat."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import NoRouteError, non_negative
from treasurehunt.geometry.connect import connect
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.roadmap import Roadmap
from treasurehunt.geometry.shorten import polish
from treasurehunt.geometry.sight import seen_from
from treasurehunt.geometry.steering import linear_path
from treasurehunt.geometry.verify import verify_path, verify_views
from treasurehunt.geometry.world import to_degrees, to_radians
from treasurehunt.planar.ends import clear_of_contact
from treasurehunt.planar.scenario import PlanarPlan, PlanarRoute, Scenario
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.plan import Measurement, Plan, Skipped
from treasurehunt.planning.reach import Reach, shortest_walk
from treasurehunt.planning.solve import plan_along, solve
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import Progress, deadline_after, silent, time_left

import os, time
E = lambda k, d: type(d)(os.environ.get(k, d))
FEW_TARGETS = 8  # up to which the final graph is searched for a proof


def plan(
    scenario: Scenario,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float = 1.0,
    progress: Progress = silent,
) -> PlanarPlan:
    """The most profitable routes found, verified against the scenario's shapes.

    Raises `NoRouteError` where the start is blocked or the goal is out of reach.

    Parameters
    ----------
    seed
        Without a time limit, the same seed gives the same plan.
    time_limit
        The most seconds to spend on improving routes, once the roadmap is built.
    effort
        Scales the search. Twice the effort takes about twice the time.
    """
    non_negative(effort, "the effort")
    if time_limit is not None:
        non_negative(time_limit, "the time limit")
    planner = _Planner(scenario, seed, progress)
    deadline = deadline_after(time_limit)
    # Small hunts are cheap, and in them one poor choice is a large share of the whole.
    effort *= max(1.0, math.sqrt(200 / max(len(scenario.world.targets), 3)))
    rounds = E("ROUNDS", 2) if scenario.budget is None else E("BROUNDS", 4)
    for done in range(rounds):
        progress(f"Ordering the targets ({done + 1} of {rounds})")
        share = time_left(deadline, 0.4 / (rounds - done))
        planner.order(effort * (E("E1", 0.7) if done == 0 else E("E2", 0.15)), share)
        progress(f"Shortening the route ({done + 1} of {rounds})")
        share = time_left(deadline, 1 / (rounds - done))
        sweeps = effort * E("SWEEPS", 300) / rounds
        planner.shorten(int(sweeps), done == rounds - 1, deadline_after(share))
    progress("Verifying")
    return planner.result()


def roadmap(scenario: Scenario, seed: int = 0) -> Roadmap:
    """The graph of poses that `plan` starts from. Node 0 is the start and node 1 the goal."""
    return _Planner(scenario, seed, silent).roadmap


def _walks(found: Plan) -> list[list[int]]:
    return [cast(list[int], list(route.cells)) for route in found.routes]


class _Planner:
    def __init__(self, scenario: Scenario, seed: int, progress: Progress) -> None:
        self.scenario, self.world = scenario, scenario.world
        self._rng = np.random.default_rng(seed)
        self._start, self._goal = to_radians(scenario.ends)
        ends = np.array([
            clear_of_contact(self.world, self._start, "start"),
            clear_of_contact(self.world, self._goal, "goal"),
        ])  # fmt: skip
        self._lead = float(np.hypot(*(ends - [self._start, self._goal])[:, :2].T).sum())
        self._budget = math.inf if scenario.budget is None else scenario.budget - self._lead

        progress("Building the roadmap")
        targets = np.arange(len(self.world.targets))
        self.roadmap = Roadmap.around(self.world, ends, targets, self._rng)
        progress("Searching tight spots")
        self.roadmap, self._blocked = connect(self.roadmap, targets)
        self._walks: list[list[int]] = []
        self._best: Plan | None = None
        self._fit_budget()

    def order(self, effort: float, time_limit: float | None) -> None:
        """Choose the views and their order on the roadmap."""
        seed = int(self._rng.integers(2**32))
        hunt = self._hunt()
        if not self._walks:
            # Choose as if the legs were shortened already. A route that stays over budget is cut
            # back in the next round.
            hunt = replace(hunt, arcs=hunt.arcs * E("SHRINK", 0.92))
        found = solve(
            hunt, seed=seed, effort=effort, initial=self._walks, prove=False, time_limit=time_limit
        )
        self._walks = _walks(found)

    def shorten(self, sweeps: int, last: bool, deadline: float) -> None:
        """Improve the routes off the roadmap, and add them to it."""
        hunt = self._hunt()
        prizes = Worth(hunt, Reach.of(hunt)).prizes
        now = plan_along(hunt, self._walks)
        self._consider(now)
        price = self.scenario.weights.distance or 1e-9 * prizes.max(initial=1.0)
        appetite = (1.0, 1.0)
        if now.distance > 0.7 * self._budget:
            # What shortening saves of a budget is for the best targets, not the first that fit.
            rate = sum(prizes[self._measured(now)]) / max(now.distance, 1e-9)
            thrift = min(1.0, price / max(rate, price))
            appetite = (thrift, min(1.0, 30 * thrift) if last else thrift)
        paths = [self.roadmap.poses[walk] for walk in self._walks]
        paths = polish(
            self.world, paths, prizes / price, self._budget * (1 - 1e-9), self._rng, sweeps,
            E("PHOT", 0.15), appetite, deadline,
        )  # fmt: skip
        self._walks = self._adopt(paths)
        self._consider(plan_along(self._hunt(), self._walks))

    def result(self) -> PlanarPlan:
        hunt = self._hunt()
        assert self._best is not None
        self._walks = _walks(self._best)
        if len(hunt.targets) <= FEW_TARGETS:
            best = solve(hunt, effort=0, initial=self._walks)
        else:
            best = plan_along(hunt, self._walks)
        routes = tuple(self._route(list(route.cells), route.measurements) for route in best.routes)  # type: ignore[arg-type]
        distance = sum(route.distance for route in routes)
        lead = self.scenario.weights.distance * (distance - best.distance)
        skipped = dict(best.skipped)
        for target, name in enumerate(hunt.targets):
            if skipped.get(name) == Skipped.UNREACHABLE and target not in self._blocked:
                skipped[name] = Skipped.UNRESOLVED
        profit, bound = best.profit - lead, best.bound - lead
        return PlanarPlan(routes, distance, best.benefit, profit, bound, best.optimal, skipped)

    def _hunt(self) -> Hunt:
        s, graph = self.scenario, self.roadmap
        budget = None if s.budget is None else max(self._budget, 0.0)
        cells, names = range(len(graph.poses)), list(self.world.targets)
        return Hunt(
            cells, names, graph.arcs, graph.sees, s.benefit, 0, 1, s.weights, budget, s.robots,
            s.measure_all,
        )  # fmt: skip

    def _measured(self, found: Plan) -> list[int]:
        return [i for i, name in enumerate(self.world.targets) if name not in found.skipped]

    def _consider(self, found: Plan) -> None:
        def merit(plan: Plan) -> tuple[int, float, float]:
            return -len(plan.skipped) * self.scenario.measure_all, plan.profit, -plan.distance

        if os.environ.get("V"): print(round(time.perf_counter()%1000,2), len(self.roadmap.poses), self.roadmap.arcs.nnz, found.profit, found.distance, len(found.skipped), len(found.routes[0].cells))
        within = all(route.distance <= self._budget + 1e-9 for route in found.routes)
        if within and (self._best is None or merit(found) > merit(self._best)):
            self._best = found

    def _adopt(self, paths: list[Floats]) -> list[list[int]]:
        """Make linear paths from the start to the goal part of the roadmap."""
        first, walks = len(self.roadmap.poses), []
        for path in paths:
            walks.append([0, *range(first, first + len(path[1:-1])), 1])
            first += len(path[1:-1])
        inner = np.concatenate([path[1:-1] for path in paths])
        self.roadmap = self.roadmap.extended(inner, np.zeros((0, 2), np.int64), E("NB", 30))
        for walk, path in zip(walks, paths, strict=True):
            legs = np.diff(path, axis=0) if len(path) > 1 else np.zeros((1, 3))
            lengths = np.hypot(*legs[:, :2].T) + self.world.robot.radius * np.abs(legs[:, 2])
            self.roadmap = self.roadmap.joined(np.c_[walk[:-1], walk[1:]], lengths)
        return walks

    def _fit_budget(self) -> None:
        """A tight budget may allow the shortened way to the goal, though not the roadmap's."""
        if self.scenario.budget is None:
            return
        hunt = replace(self._hunt(), budget=None)
        if Reach.of(hunt).to_goal[0] <= self._budget:
            return
        path = self.roadmap.poses[shortest_walk(hunt)]
        nothing = np.zeros(len(hunt.targets))
        path = polish(self.world, [path], nothing, math.inf, self._rng, 1000, 0.05)[0]
        length = self.world.robot.distance(path)
        if length > self._budget:
            raise NoRouteError(
                f"the budget is {self.scenario.budget:g} m, but the shortest way found to the "
                f"goal is {length + self._lead:.2f} m, turns included",
                proven=math.dist(self._start[:2], self._goal[:2]) > self.scenario.budget,
            )
        self._adopt([path])

    def _route(self, walk: list[int], measurements: tuple[Measurement, ...]) -> PlanarRoute:
        layout = layout_of(self.world)
        path = linear_path(layout.drive, self.roadmap.poses[walk])
        if self._lead:
            goal = np.r_[self._goal[:2], path[-1, 2]]
            path = np.r_[[self._start], path, [goal]]
        # Each measurement's pose is found again, since steering has put more poses in between.
        number = {name: target for target, name in enumerate(self.world.targets)}
        targets = np.array([number[m.target] for m in measurements], np.int64)
        sees = seen_from(layout.sights, path).T.tocsr()
        steps = sees.indices[sees.indptr[targets]]
        verify_path(self.world, path)
        verify_views(self.world, path[steps], targets)
        taken = [replace(m, step=int(step)) for m, step in zip(measurements, steps, strict=True)]
        taken.sort(key=lambda measurement: measurement.step)
        poses = to_degrees(path)
        poses[0], poses.flags.writeable = self.scenario.start, False
        return PlanarRoute(poses, tuple(taken), self.world.robot.distance(path))
