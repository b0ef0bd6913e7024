"""Planning in the plane: solve on a roadmap, shorten, put the result into the roadmap, repeat."""

import math
from dataclasses import replace
from typing import Literal, cast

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
from treasurehunt.planning.evaluate import evaluate
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.plan import Plan, Route, Skipped
from treasurehunt.planning.reach import Reach, shortest_walk
from treasurehunt.planning.solve import solve
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import Progress, deadline_after, silent, time_left

SAVING = 0.06  # about the share by which shortening cuts a route on the first roadmap
SWEEPS = 100  # of shortening, per round
FEW_TARGETS = 8  # up to which the final graph is searched for a proof

Round = Literal["hopeful", "fresh", "refine"]
"""Solve afresh as if the roadmap's legs were shortened already; afresh; or from the best plan."""

EFFORT: dict[Round, float] = {"hopeful": 0.35, "fresh": 0.35, "refine": 0.07}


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
        Scales how long the search runs.
    """
    non_negative(effort, "the effort")
    if time_limit is not None:
        non_negative(time_limit, "the time limit")
    planner = _Planner(scenario, seed, progress)
    deadline, rounds = deadline_after(time_limit), _rounds(scenario)
    # Small hunts are cheap, and in them one poor choice is a large share of the whole.
    effort *= max(1.0, math.sqrt(800 / max(len(scenario.world.targets), 3)))
    effort *= min(1.0, math.sqrt(4 / len(rounds)))  # Many rounds can each be lighter.
    for done, kind in enumerate(rounds):
        left, count = len(rounds) - done, f"({done + 1} of {len(rounds)})"
        progress(f"Ordering the targets {count}")
        planner.order(kind, effort * EFFORT[kind], time_left(deadline, 0.7 / left))
        progress(f"Shortening the route {count}")
        planner.shorten(effort * SWEEPS, deadline_after(time_left(deadline, 1 / left)))
    progress("Verifying")
    return planner.result()


def roadmap(scenario: Scenario, seed: int = 0) -> Roadmap:
    """The graph of poses that `plan` starts from. Node 0 is the start and node 1 the goal."""
    return _Planner(scenario, seed, silent).roadmap


def _rounds(scenario: Scenario) -> list[Round]:
    """Each round leaves shortened stretches in the roadmap for later ones to combine."""
    targets = len(scenario.world.targets)
    # Under a budget, a metre decides which places are in range at all, so more tries pay.
    tries = 0 if scenario.budget is None else min(scenario.robots, 3, 400 // max(targets, 1))
    first: list[Round] = ["hopeful"] * max(tries, 3 if targets <= 30 else 1)
    pair: list[Round] = ["hopeful", "fresh"]
    last: list[Round] = ["refine"] * (2 if scenario.budget is not None and not tries else 1)
    return first + pair * tries + last


def _walks(found: Plan) -> list[list[int]]:
    return [cast(list[int], list(route.cells)) for route in found.routes]


class _Planner:
    def __init__(self, scenario: Scenario, seed: int, progress: Progress) -> None:
        self.scenario, self.world = scenario, scenario.world
        self._rng = np.random.default_rng(seed)
        self._ends = to_radians(scenario.ends)
        ends = np.array([
            clear_of_contact(self.world, self._ends[0], "start"),
            clear_of_contact(self.world, self._ends[1], "goal"),
        ])  # fmt: skip
        self._lead = float(np.hypot(*(ends - self._ends)[:, :2].T).sum())
        self._budget = math.inf if scenario.budget is None else scenario.budget - self._lead

        progress("Building the roadmap")
        self.roadmap = Roadmap.around(self.world, ends, self._rng)
        progress("Searching tight spots")
        self.roadmap, self._blocked = connect(self.roadmap)
        self._savings = SAVING * self.roadmap.arcs
        self._walks: list[list[int]] = []
        self._best: Plan | None = None
        self._fit_budget()

    def order(self, kind: Round, effort: float, time_limit: float | None) -> None:
        """Choose the views and their order on the roadmap."""
        hunt, initial = self._hunt(), []
        if kind == "hopeful":
            self._savings.resize(hunt.arcs.shape)
            hunt = replace(hunt, arcs=hunt.arcs - self._savings)
        elif kind == "refine":  # With no plan within the budget yet, this cuts the last one back.
            initial = _walks(self._best) if self._best else self._walks
        seed = int(self._rng.integers(2**32))
        self._walks = _walks(
            solve(
                hunt, seed=seed, effort=effort, initial=initial, prove=False, time_limit=time_limit
            )
        )
        if kind != "hopeful":
            self._consider(evaluate(Worth(hunt), self._walks))

    def shorten(self, sweeps: float, deadline: float) -> None:
        """Improve the routes off the roadmap, and add them to it."""
        hunt = self._hunt()
        prizes = Worth(hunt).prizes
        worth = prizes / (self.scenario.weights.distance or 1e-9 * prizes.max(initial=1.0))
        paths, budget = (
            [self.roadmap.poses[walk] for walk in self._walks],
            self._budget * (1 - 1e-9),
        )
        self._walks = self._adopt(
            polish(self.world, paths, worth, self._rng, sweeps, budget, deadline)
        )
        self._consider(evaluate(Worth(self._hunt()), self._walks))

    def result(self) -> PlanarPlan:
        assert self._best is not None
        hunt, walks = self._hunt(), _walks(self._best)
        if len(hunt.targets) <= FEW_TARGETS and hunt.robots == 1:
            best = solve(hunt, effort=0, initial=walks)
        else:
            best = evaluate(Worth(hunt), walks)
        routes = tuple(map(self._route, best.routes))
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

    def _consider(self, found: Plan) -> None:
        def merit(plan: Plan) -> tuple[int, float, float]:
            return -len(plan.skipped) * self.scenario.measure_all, plan.profit, -plan.distance

        within = all(route.distance <= self._budget * (1 + 1e-10) + 1e-12 for route in found.routes)
        if within and (self._best is None or merit(found) > merit(self._best)):
            self._best = found

    def _adopt(self, paths: list[Floats]) -> list[list[int]]:
        self.roadmap, walks = self.roadmap.with_paths(paths)
        return walks

    def _fit_budget(self) -> None:
        """A tight budget may allow the shortened way to the goal, though not the roadmap's."""
        if self.scenario.budget is None:
            return
        hunt = replace(self._hunt(), budget=None)
        if Reach.of(hunt).to_goal[0] <= self._budget + 1e-100:
            return
        path = self.roadmap.poses[shortest_walk(hunt)]
        path = polish(self.world, [path], np.zeros(len(hunt.targets)), self._rng, 1000)[0]
        length = self.world.robot.distance(path)
        if length > self._budget:
            raise NoRouteError(
                f"the budget is {self.scenario.budget:g} m, but the shortest way found to the "
                f"goal is {length + self._lead:.2f} m, turns included",
                proven=math.dist(*self._ends[:, :2]) > self.scenario.budget,
            )
        self._adopt([path])

    def _route(self, route: Route) -> PlanarRoute:
        layout = layout_of(self.world)
        path = linear_path(layout.drive, self.roadmap.poses[np.array(route.cells)])
        if self._lead:
            path = np.r_[self._ends[:1], path, [[*self._ends[1, :2], path[-1, 2]]]]
        # Each measurement's pose is found again, since steering has put more poses in between.
        number = {name: target for target, name in enumerate(self.world.targets)}
        targets = np.array([number[taken.target] for taken in route.measurements], np.int64)
        sees = seen_from(layout.sights, path).T.tocsr()
        steps = sees.indices[sees.indptr[targets]]
        verify_path(self.world, path)
        verify_views(self.world, path[steps], targets)
        taken = [replace(m, step=int(s)) for m, s in zip(route.measurements, steps, strict=True)]
        taken.sort(key=lambda measurement: measurement.step)
        poses = to_degrees(path)
        poses[0], poses.flags.writeable = self.scenario.start, False
        return PlanarRoute(poses, tuple(taken), self.world.robot.distance(path))
