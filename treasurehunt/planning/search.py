"""Local search for large hunts: simulated annealing over which views to stop at, in what order."""

import functools
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning import annealing, tours
from treasurehunt.planning.benefit import AdditiveBenefit
from treasurehunt.planning.distances import make_rows, trace
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach
from treasurehunt.planning.rebuild import Scratch
from treasurehunt.planning.tours import AIM, BEST, BUDGET, CAP, PRICE, PRIZE, SOFTNESS, TOLL, TRUE_PRICE, Prizes
from treasurehunt.progress import deadline_after, paced, time_left

import os
E = lambda k, d: type(d)(os.environ.get(k, d))
NEIGHBOURS = E("NEI", 24)
STEPS_PER_TARGET = E("SPT", 200.0)
QUICK_STEPS = E("QS", 12.0)  # per target, in the first of several runs
MAX_RUNS = E("MR", 40)
HOT, WARM, COLD = E("HOT", 1.0), E("WARM", 0.5), E("COLD", 0.03)  # in typical legs
SOFT = E("SOFT", 8.0)
NO_TARGETS = np.zeros(0, np.int64)


class Found(NamedTuple):
    """Routes within the budget: their nodes end to end, and the leg after each."""

    score: float
    nodes: Ints
    legs: Floats
    toll: float


class Search:
    """An anytime search that keeps the best routes it has met."""

    def __init__(
        self, hunt: Hunt, reach: Reach, prizes: Floats, seed: int, initial: Sequence[Sequence[int]]
    ) -> None:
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
        self._rows = make_rows(hunt.arcs[self._cells][:, self._cells], len(stops))
        self._prizes = self._index(prizes[wanted], sees[stops])

        # Distance needs some price even when it is free, or routes would wander.
        self._rate = prizes[wanted].sum() / max(reach.detour[wanted].sum(), 1e-300)
        least = prizes[wanted].min(initial=1.0) / max(reach.detour[wanted].max(initial=0), 1e-9)
        self._price = hunt.weights.distance or max(1e-4 * least, 1e-9 * self._rate, 1e-300)
        self._nodes, self._legs = (np.zeros(len(stops) + 2 * hunt.robots, t) for t in (int, float))
        number = np.full(len(hunt.cells), len(stops))
        number[stops] = np.arange(len(stops))
        self._load([route[route < len(stops)] for route in (number[list(w)] for w in initial)])
        self._best, self._given = self._found(), bool(initial)

    def run(self, effort: float, deadline: float = math.inf) -> None:
        """Search for a time that grows in step with the targets, or until the deadline if sooner.

        Which parts of the map to visit is settled early in a cooling, and by luck. So there are
        many quick coolings, of which ever fewer are warmed up again and cooled more slowly.
        """
        targets = len(self._prizes.value)
        steps, quick = effort * STEPS_PER_TARGET * targets, QUICK_STEPS * targets
        if not steps > 0:
            return
        if self._given:
            self._given = False
            self._cool(steps, self._best, deadline, E("GIVEN", 0.3))
            return
        began = time.perf_counter()
        field = [self._cool(min(quick, steps), None, deadline_after(time_left(deadline, 0.5)), HOT)]
        now = time.perf_counter()
        steps = min(steps - quick, quick * (deadline - now) / (now - began))
        runs = min(MAX_RUNS, steps / quick / 3, E("RT", 5000.0) / targets)
        stages = max(1, math.ceil(math.log(max(runs, 1), 3)) + 1)
        for stage in range(stages):
            count = max(1, round(runs ** (1 - stage / (stages - 1)))) if stages > 1 else 1
            starts = [None] * count if stage == 0 and stages > 1 else field[:count]
            ends = deadline_after(time_left(deadline, 1 / (stages - stage)))
            field = field[:1] if stage == 0 else []
            for index, start in enumerate(starts):
                # With a deadline, the clock sets the pace rather than the estimate of steps.
                share = deadline_after(time_left(ends, 1 / (count - index)))
                each = math.inf if effort == math.inf else steps / stages / count
                field.append(self._cool(each, start, share, WARM if start and stages > 1 else HOT))
            field.sort(key=lambda found: -found.score)

    def walks(self) -> list[list[int]]:
        """Each robot's cells in the best routes."""
        walks, path = [], np.zeros(len(self._cells), np.int64)
        for robot, (nodes, legs) in enumerate(self._routes(self._best)):
            if len(nodes) > 2 or robot == 0:
                cells, walk = self._tours.cell[nodes], [0]
                for tail, head, leg in zip(cells, cells[1:], legs, strict=False):
                    walk += path[: trace(self._rows.graph, tail, head, leg, path)][::-1].tolist()
                walks.append(self._cells[walk].tolist())
        return walks

    def _index(self, values: Floats, sees: sparse.csr_array) -> Prizes:
        views = sees.T.tocsr()
        lists = (part.astype(np.int64) for m in (sees, views) for part in (m.indptr, m.indices))
        near = np.full((len(values), max(1, min(NEIGHBOURS, len(values) - 1))), -1)
        prizes = Prizes(values, sees @ values, *lists, near)
        listed = np.full(len(values), -1)
        annealing.find_near(self._rows.graph, prizes, self._rows.first_radius, listed)
        return prizes

    def _routes(self, found: Found) -> list[tuple[Ints, Floats]]:
        ends = np.flatnonzero(found.nodes >= self._rows.stops)[: 2 * self._hunt.robots]
        return [(found.nodes[a : b + 1], found.legs[a:b]) for a, b in ends.reshape(-1, 2)]

    def _found(self, toll: float = 0.0) -> Found:
        return Found(self._tours.state[BEST], self._nodes.copy(), self._legs.copy(), toll)

    def _load(self, routes: list[Ints]) -> None:
        """Go on from these stops, held strictly to the budget."""
        shape = self._rows.stops, len(self._prizes.value), self._hunt.robots
        self._tours = t = tours.empty_tours(*shape, self._goal, self._direct)
        t.state[[TRUE_PRICE, PRICE]], t.state[BEST] = self._price, -np.inf
        t.state[[BUDGET, AIM, CAP]] = self._limit
        t.state[9:15] = E("SL", 3), E("REM", 16), E("STR", 8), E("REO", 6), E("NEW", 12), E("NS", 5)
        self._scratch = Scratch.for_tours(t)
        self._steps(0, 0.0)
        for robot, stops in enumerate(routes):
            annealing.load(t, self._prizes, self._rows, robot, stops)
        self._steps(0, 0.0)

    def _resume(self, found: Found) -> None:
        self._load([nodes[1:-1] for nodes, _ in self._routes(found)])

    def _steps(self, steps: int, heat: float, toll_step: float = 0.0, add: Ints = NO_TARGETS) -> None:
        state = self._tours, self._prizes, self._rows, self._scratch, self._nodes, self._legs
        annealing.anneal(*state, add, steps, heat, toll_step, int(self._rng.integers(2**32)))

    def _typical_leg(self) -> float:
        t = self._tours
        legs = t.leg[(t.robot >= 0) & (t.leg > 0)]
        if not len(legs):
            return 1.0
        median = np.partition(legs, len(legs) // 2)[len(legs) // 2]
        return float(np.minimum(legs, 3 * median).sum()) / len(legs)

    def _cool(self, steps: float, start: Found | None, deadline: float, hot: float) -> Found:
        """Anneal from a start or afresh."""
        targets, limited = len(self._prizes.value), self._limit < np.inf
        # It is easier to give up part of a long route than to grow a new loop. So a fresh start
        # has cheap distance and a wide budget, which tighten as it cools.
        ease = 1.0 if start else E("EASE", 4.0) ** self._rng.random()
        stretch = ease ** E("STRETCH", 0.4)
        if start:
            self._resume(start)
        else:
            self._load([])
        state = self._tours.state
        state[PRICE], state[CAP] = self._price / ease, self._limit * stretch
        if not start:
            for some in np.array_split(self._rng.permutation(targets), 1 + targets // 200):
                self._steps(0, 0.0, add=some)
        if limited:
            rate = state[PRIZE] / max(self._tours.length.sum(), 1e-9)
            state[TOLL] = start.toll if start and start.toll else max(0.5 * rate, self._price)
        batch = int(min(max(steps / 30, 1), max(100, targets)))
        toll_step = min(0.05, E("TS", 1.0) * max(200 / steps, 0.3 / targets))
        for done in paced(steps, batch, deadline_after(time_left(deadline, 0.97))):
            leg, eased = self._typical_leg(), max(0.0, 1 - done / E("EE", 0.5))
            state[PRICE], state[AIM] = self._price / ease**eased, self._limit * stretch**eased
            if limited:
                excess = self._tours.length.max() - state[AIM]
                state[SOFTNESS] = max(SOFT * leg * E("SE", 0.25)**done, excess / 3)
                state[CAP] = state[AIM] + 4 * state[SOFTNESS]
            self._steps(batch, leg * hot * (COLD / hot) ** done, toll_step)
        found = self._found(state[TOLL])
        if limited:  # Spend what is left of the budget.
            self._resume(found)
            for _ in paced(steps / 30, batch, deadline):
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
    Search(hunt, Reach.of(hunt), np.array([9.0]), 0, [[0, 1, 0]]).walks()
