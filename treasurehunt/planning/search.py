"""Local search for large hunts: simulated annealing over which views to stop at, in what order."""

import functools
import math
import time
from collections.abc import Sequence
from threading import Event
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning import annealing, tours
from treasurehunt.planning.benefit import AdditiveBenefit
from treasurehunt.planning.dijkstra import trace
from treasurehunt.planning.distances import FEW_STOPS, make_rows
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import least_per_target
from treasurehunt.planning.rebuild import Scratch
from treasurehunt.planning.tours import (
    AIM,
    BEST,
    BUDGET,
    CAP,
    PRICE,
    PRIZE,
    SOFTNESS,
    TOLL,
    TRUE_PRICE,
    WIDEST_GAP,
    Prizes,
)
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import deadline_after, paced, time_left

NEIGHBOURS = 24  # per target
STEPS_PER_TARGET = 200
QUICK_STEPS = 12  # per target, in the first of several runs
MAX_RUNS = 40
MANY_STOPS = 10_000  # beyond which a fresh start needs too many new distances to pay
# Temperatures, as distances in typical legs: for a fresh start, for one from an earlier run, for
# the caller's routes, and at the end.
HOT, WARM, MILD, COLD = 1.5, 0.8, 0.3, 0.05
NO_TARGETS = np.zeros(0, np.int64)


Routes = list[tuple[Ints, Floats]]  # per robot: its stops, and the legs before and after them


class Found(NamedTuple):
    score: float
    routes: Routes
    toll: float = 0.0


class Search:
    """An anytime search that keeps the best routes it has met."""

    def __init__(self, worth: Worth, seed: int, initial: Sequence[Sequence[int]] = ()) -> None:
        hunt, reach, prizes = worth.hunt, worth.reach, worth.prizes
        self._hunt, self._limit, self._rng = hunt, reach.limit, np.random.default_rng(seed)
        self._direct = reach.to_goal[hunt.start]
        ends = list(dict.fromkeys([hunt.start, hunt.goal]))
        self._goal = len(ends) - 1
        wanted = prizes > 0
        wanted[hunt.sees[ends].indices] = False  # Every plan sees those.
        sees = hunt.sees[:, np.flatnonzero(wanted)]

        # Renumber the cells: start and goal, the cells worth stopping at, then the rest.
        useful = reach.usable & (np.diff(sees.indptr) > 0)
        stops = np.r_[ends, np.flatnonzero(useful)]
        self._cells = np.r_[stops, np.setdiff1d(np.flatnonzero(reach.usable), stops)]
        views, is_hub = sees[stops].T.tocsr(), np.arange(len(stops)) < len(ends)
        is_hub[views.indices[self._rng.integers(views.indptr[:-1], views.indptr[1:])]] = True
        self._rows = make_rows(hunt.arcs[self._cells][:, self._cells], is_hub)
        self._prizes = self._index(prizes[wanted], sees[stops])

        self._outward = np.argsort(least_per_target(sees, reach.from_start))

        # Distance needs some price even when it is free, or routes would wander.
        self._rate = prizes[wanted].sum() / max(reach.detour[wanted].sum(), 1e-300)
        least = prizes[wanted].min(initial=1.0) / max(reach.detour[wanted].max(initial=0), 1e-9)
        self._price = hunt.weights.distance or max(1e-4 * least, 1e-9 * self._rate, 1e-300)
        self._nodes, self._legs = (np.zeros(len(stops) + 2 * hunt.robots, t) for t in (int, float))
        number = np.full(len(hunt.cells), len(stops))
        number[stops] = np.arange(len(stops))
        routes = []
        for walk in initial:
            inner = np.flatnonzero(number[list(walk)] < len(stops))
            along = np.r_[0.0, np.cumsum(hunt.legs(walk))]
            routes.append((number[list(walk)][inner], np.diff(np.r_[0.0, along[inner], along[-1]])))
        self._load(routes)
        self._best, self._given = self._found(), routes

    def run(self, effort: float, deadline: float = math.inf, stop: Event | None = None) -> None:
        """Search for a time that grows in step with the targets, or until the deadline if sooner.

        Which parts of the map to visit is settled early in a cooling, and by luck. So there are
        many quick coolings, of which ever fewer are warmed up again and cooled more slowly.
        """
        targets, self._stop = len(self._prizes.value), stop or Event()
        steps, quick = effort * STEPS_PER_TARGET * targets, QUICK_STEPS * targets
        if not steps > 0:
            return
        if self._given:
            given, self._given = Found(-np.inf, self._given), []
            self._cool(steps, given, deadline, MILD)
            return
        began = time.perf_counter()
        field = [self._cool(min(quick, steps), None, deadline_after(time_left(deadline, 0.5)), HOT)]
        now = time.perf_counter()
        steps = min(steps - quick, quick * (deadline - now) / (now - began))
        runs = min(MAX_RUNS, steps / quick / 3) if self._rows.stops <= MANY_STOPS else 1
        stages = max(1, math.ceil(math.log(max(runs, 1), 3)) + 1)
        for stage in range(stages):
            count = max(1, round(runs ** (1 - stage / (stages - 1)))) if stages > 1 else 1
            starts = [None] * count if stage == 0 and stages > 1 else field[:count]
            ends = deadline_after(time_left(deadline, 1 / (stages - stage)))
            field = field[:1] if stage == 0 else []
            for index, start in enumerate(starts):
                if self._stop.is_set():
                    return
                # With a deadline, the clock sets the pace rather than the estimate of steps.
                share = deadline_after(time_left(ends, 1 / (count - index)))
                each = math.inf if effort == math.inf else steps / stages / count
                field.append(self._cool(each, start, share, WARM if start and stages > 1 else HOT))
            field.sort(key=lambda found: -found.score)

    def walks(self) -> list[list[int]]:
        """Each robot's cells in the best routes."""
        walks, path = [], np.zeros(len(self._cells), np.int64)
        for robot, (stops, legs) in enumerate(self._best.routes):
            if len(stops) or robot == 0:
                cells, walk = [0, *stops.tolist(), self._goal], [0]
                rounding = 1e-11 * legs.sum() + 1e-100
                for tail, head, leg in zip(cells, cells[1:], legs, strict=False):
                    steps = trace(self._rows.graph, tail, head, leg + rounding, path)
                    assert steps >= 0, "a leg is shorter than any path"
                    walk += path[:steps][::-1].tolist()
                walks.append(self._cells[walk].tolist())
        return walks

    def _index(self, values: Floats, sees: sparse.csr_array) -> Prizes:
        views = sees.T.tocsr()
        lists = (part.astype(np.int64) for m in (sees, views) for part in (m.indptr, m.indices))
        near = np.full((len(values), max(1, min(NEIGHBOURS, len(values) - 1))), -1)
        prizes = Prizes._make([values, sees @ values, *lists, near])
        listed = np.full(len(values), -1)
        annealing.find_near(self._rows.graph, prizes, self._rows.first_radius, listed)
        return prizes

    def _found(self, toll: float = 0.0) -> Found:
        """The best routes within the budget since the last `_load`."""
        ends = np.flatnonzero(self._nodes >= self._rows.stops)[: 2 * self._hunt.robots]
        routes = [
            (self._nodes[a + 1 : b].copy(), self._legs[a:b].copy()) for a, b in ends.reshape(-1, 2)
        ]
        return Found(self._tours.state[BEST], routes, toll)

    def _load(self, routes: Routes) -> None:
        """Go on from these stops and legs, held strictly to the budget."""
        shape = self._rows.stops, len(self._prizes.value), self._hunt.robots
        self._tours = t = tours.empty_tours(*shape, self._goal, self._direct)
        t.state[[TRUE_PRICE, PRICE]], t.state[BEST] = self._price, -np.inf
        t.state[[BUDGET, AIM, CAP]], t.state[WIDEST_GAP] = self._limit, np.inf
        self._scratch = Scratch.for_tours(t)
        self._steps(0, 0.0)
        for robot, route in enumerate(routes):
            annealing.load(t, self._prizes, robot, *route)
        self._steps(0, 0.0)

    def _steps(
        self, steps: int, heat: float, toll_step: float = 0.0, add: Ints = NO_TARGETS
    ) -> None:
        state = self._tours, self._prizes, self._rows, self._scratch, self._nodes, self._legs
        annealing.anneal(*state, add, steps, heat, toll_step, int(self._rng.integers(2**32)))

    def _typical_leg(self) -> float:
        t = self._tours
        legs = t.leg[(t.robot >= 0) & (t.leg > 0)]
        if not len(legs):
            return 1.0
        median = np.partition(legs, len(legs) // 2)[len(legs) // 2]
        return float(np.minimum(legs, 3 * median).sum()) / len(legs)

    def _building_order(self) -> Ints:
        """At random or, where long legs would need too many distances, outwards from the start."""
        if self._rows.stops <= MANY_STOPS:
            return self._rng.permutation(len(self._outward))
        return self._outward

    def _cool(self, steps: float, start: Found | None, deadline: float, hot: float) -> Found:
        """Anneal from a start or afresh."""
        targets, limited = len(self._prizes.value), self._limit < np.inf
        # It is easier to give up part of a long route than to grow a new loop. So a fresh start
        # has cheap distance and a wide budget, which tighten as it cools.
        ease = 1.0 if start else 3.0 ** self._rng.random()
        stretch = ease**0.4
        if start:
            self._load(start.routes)
        else:
            self._load([])
        state = self._tours.state
        state[PRICE], state[CAP] = self._price / ease, self._limit * stretch
        if not start:
            for some in np.array_split(self._building_order(), 1 + targets // 200):
                self._steps(0, 0.0, add=some)
        if limited:
            rate = state[PRIZE] / max(self._tours.length.sum(), 1e-9)
            state[TOLL] = start.toll if start and start.toll else max(0.5 * rate, self._price)
            self._tours.toll[:] = state[TOLL]
        batch = int(min(max(steps / 30, 1), max(100, targets)))
        toll_step = min(0.05, max(400 / max(steps, 1), 0.6 / targets))
        for done in paced(steps, batch, deadline_after(time_left(deadline, 0.97))):
            if self._stop.is_set():
                break
            leg, eased = self._typical_leg(), max(0.0, 1 - done / 0.5)
            state[PRICE], state[AIM] = self._price / ease**eased, self._limit * stretch**eased
            if self._rows.stops > FEW_STOPS:
                state[WIDEST_GAP] = 8.0 * leg
            if limited:
                excess = self._tours.length.max() - state[AIM]
                state[SOFTNESS] = max(
                    min(15 * leg, 0.08 * self._limit) * 0.25**done, excess / 3, 1e-9 * leg
                )
                state[CAP] = state[AIM] + 4 * state[SOFTNESS]
            self._steps(batch, leg * hot * (COLD / hot) ** done, toll_step)
        found = self._found(state[TOLL])
        if limited:  # Spend what is left of the budget.
            self._load(found.routes)
            for _ in paced(0 if self._stop.is_set() else steps / 30, batch, deadline):
                self._steps(batch, 0.0)
            found = self._found(found.toll)
        self._best = max(self._best, found, key=lambda routes: routes.score)
        return found


@functools.cache
def compile_kernels() -> None:
    """Compile or load the kernels, so that a time limit is spent on searching."""
    arcs = sparse.csr_array(np.array([[0.0, 1.0], [1.0, 0.0]]))
    sees = sparse.csr_array(np.array([[False], [True]]))
    hunt = Hunt([0, 1], [0], arcs, sees, AdditiveBenefit.by_target({0: 1.0}), 0, 0)
    Search(Worth(hunt), 0, [[0, 1, 0]]).walks()
