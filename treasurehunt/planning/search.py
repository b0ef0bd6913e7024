"""Local search for large hunts: simulated annealing over which views to stop at, in what order."""

import functools
import time
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning import annealing, tours
from treasurehunt.planning.benefit import AdditiveBenefit
from treasurehunt.planning.distances import make_rows, trace
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach
from treasurehunt.planning.rebuild import Scratch
from treasurehunt.planning.tours import BEST, BUDGET, CAP, PRICE, SOFTNESS, TOLL, Prizes
from treasurehunt.progress import paced

import os
NEIGHBOURS = 24
STEPS_PER_TARGET = float(os.environ.get("SPT", 200))
HOT, COLD = float(os.environ.get("HOT", 1.0)), float(os.environ.get("COLD", 0.03))  # in typical legs
WARM = float(os.environ.get("WARM", 0.3))  # for improving on routes that are good already
SOFT = float(os.environ.get("SOFT", 8))
TS = float(os.environ.get("TS", 1))
NO_TARGETS = np.zeros(0, np.int64)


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
        self._toll = 0.0
        nodes = len(stops) + 2 * hunt.robots
        self._best, self._best_legs, self._score = np.zeros(nodes, np.int64), np.zeros(nodes), -np.inf
        self._load([])
        self._scratch = Scratch.for_tours(self._tours)
        self._warm = bool(initial)
        if initial:
            number = np.full(len(hunt.cells), len(stops))
            number[stops] = np.arange(len(stops))
            routes = [number[list(walk)] for walk in initial]
            self._load([route[route < len(stops)] for route in routes])

    def anneal(self, effort: float, deadline: float) -> None:
        """One cooling, in a time that grows in step with the number of targets."""
        self._cool(int(effort * STEPS_PER_TARGET * len(self._prizes.value)), self._warm, deadline)

    def keep_going(self, deadline: float) -> None:
        """Cool again and again until the deadline, afresh and from the best routes by turns."""
        steps, warm = STEPS_PER_TARGET * len(self._prizes.value), False
        while time.perf_counter() < deadline and steps:
            self._cool(int(steps), warm, deadline)
            steps, warm = steps * 1.1, not warm

    def walks(self) -> list[list[int]]:
        """Each robot's cells in the best routes."""
        walks, path = [], np.zeros(len(self._cells), np.int64)
        for robot, (nodes, legs) in enumerate(self._best_routes()):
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
        prizes = Prizes(values, *lists, near)
        listed = np.full(len(values), -1)
        annealing.find_near(self._rows.graph, prizes, self._rows.first_radius, listed)
        return prizes

    def _best_routes(self) -> list[tuple[Ints, Floats]]:
        ends = np.flatnonzero(self._best >= self._rows.stops)[: 2 * self._hunt.robots]
        return [(self._best[a : b + 1], self._best_legs[a:b]) for a, b in ends.reshape(-1, 2)]

    def _load(self, routes: list[Ints]) -> None:
        """Go on from these routes, held strictly to the budget."""
        shape = self._rows.stops, len(self._prizes.value), self._hunt.robots
        self._tours = t = tours.empty_tours(*shape, self._goal, self._direct)
        t.state[[PRICE, BUDGET, CAP, BEST]] = self._price, self._limit, self._limit, self._score
        for robot, stops in enumerate(routes):
            annealing.load(t, self._prizes, self._rows, robot, stops)
        self._scratch = Scratch.for_tours(t)
        self._run(0, 0.0)

    def _load_best(self) -> None:
        self._load([nodes[1:-1] for nodes, _ in self._best_routes()])

    def _run(self, steps: int, heat: float, toll_step: float = 0.0, add: Ints = NO_TARGETS) -> None:
        state = self._tours, self._prizes, self._rows, self._scratch, self._best, self._best_legs
        annealing.anneal(*state, add, steps, heat, toll_step, int(self._rng.integers(2**32)))
        self._score = self._tours.state[BEST]

    def _typical_leg(self) -> float:
        t = self._tours
        legs = t.leg[(t.robot >= 0) & (t.leg > 0)]
        return float(np.minimum(legs, 3 * np.median(legs)).mean()) if len(legs) else 1.0

    def _cool(self, steps: int, warm: bool, deadline: float) -> None:
        targets = len(self._prizes.value)
        if not targets:
            return
        if warm:
            self._load_best()
        else:
            self._load([])
        for some in np.array_split(self._rng.permutation(targets), 1 + targets // 200):
            self._run(0, 0.0, add=some)
        state, hot = self._tours.state, WARM if warm else HOT
        if self._limit < np.inf:
            state[TOLL] = self._toll or state[tours.PRIZE] / max(self._tours.length.sum(), 1e-9)
        batch = min(max(steps // 100, 1), 1000)
        toll_step = min(0.05, TS * max(200 / max(steps, 1), 0.3 / targets))
        for done in paced(steps, batch, deadline - 0.03 * max(0, min(deadline - time.perf_counter(), 1e9))):
            leg = self._typical_leg()
            if state[TOLL]:
                state[SOFTNESS] = max(SOFT * leg * 0.25**done, (self._tours.length.max() - self._limit) / 3)
                state[CAP] = self._limit + 4 * state[SOFTNESS]
            self._run(batch, leg * hot * (COLD / hot) ** done, toll_step)
        if state[TOLL]:
            # Spend what is left of the budget.
            self._toll = state[TOLL]
            self._load_best()
            for _ in paced(steps // 20, batch, deadline):
                self._run(batch, 0.0)


@functools.cache
def compile_kernels() -> None:
    """Compile or load the kernels, so that a time limit is spent on searching."""
    arcs = sparse.csr_array(np.array([[0.0, 1.0], [1.0, 0.0]]))
    sees = sparse.csr_array(np.array([[False], [True]]))
    hunt = Hunt([0, 1], [0], arcs, sees, AdditiveBenefit.by_target({0: 1.0}), 0, 0)
    Search(hunt, Reach.of(hunt), np.array([9.0]), 0, [[0, 1, 0]]).walks()
