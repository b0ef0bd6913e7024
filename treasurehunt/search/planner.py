"""The default planner on a grid: ever wider beam searches, and branch and bound for a proof."""

import functools
import itertools
import math
import time
from dataclasses import dataclass, replace

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import non_negative
from treasurehunt.progress import deadline_after, time_left
from treasurehunt.search import tables
from treasurehunt.search.beam import best_paths, leave_room
from treasurehunt.search.exact import Exact
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.horizon import receding
from treasurehunt.search.motion import Motion
from treasurehunt.search.objectives import Detections, Objective, Utility

BEAM_WORK = 4e7  # width by looks by finds, summed over all beams, when there is no time limit
PROOF_WORK = 800_000_000
SLICE = 100_000  # of a proof's work, between looks at the clock
MAX_WIDTH = 1_024
STAGE = 7  # looks
TRUSTS = (0.5, 0.5, 1.0, 0.25, 0.7)


@dataclass(frozen=True, eq=False)
class GridPlan(Detections):
    """`paths` is agents by looks by row and column, and `curve` the detection by each look.

    No plan has a `value` of the objective above `bound`.
    """

    paths: Ints
    curve: Floats
    value: float
    bound: float = math.inf
    optimal: bool = False

    @classmethod
    def of(cls, search: GridSearch, objective: Objective, paths: Ints) -> "GridPlan":
        return cls(search.places(paths), search.curve(paths), Utility(search, objective).of(paths))


def plan_grid(
    search: GridSearch,
    objective: Objective = Objective(),  # noqa: B008
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float | None = None,
) -> GridPlan:
    """The best paths found. It stops at a proof, at the time limit, or once its effort is spent.

    The effort is 1 by default or, with a time limit, without end.
    """
    non_negative(effort or 0, "the effort")
    if time_limit is not None:
        non_negative(time_limit, "the time limit")
        compile_kernels()
    deadline, rng = deadline_after(time_limit), np.random.default_rng(seed)
    if effort is None:
        effort = 1.0 if time_limit is None else math.inf
    if not tables.fits(search, search.horizon):
        return _in_parts(search, objective, rng, effort, deadline)
    solver = _Solver(search, objective, rng)
    solver.improve(
        0.1 * effort * BEAM_WORK, deadline_after(time_left(deadline, 0.6)), until_widest=True
    )
    solver.prove(effort * PROOF_WORK, deadline_after(time_left(deadline, 0.7)))
    if solver.ceiling > solver.value:
        solver.improve(effort * BEAM_WORK, deadline)
    bound = max(solver.value, solver.ceiling)
    paths = solver.cells
    return GridPlan(
        search.places(paths), search.curve(paths), solver.value, bound, bound == solver.value
    )


class _Solver:
    def __init__(self, search: GridSearch, objective: Objective, rng: np.random.Generator) -> None:
        self._search, self._rng, self._utility = search, rng, Utility(search, objective)
        self._t = t = tables.make_tables(search, objective)
        self._trusts = itertools.cycle(TRUSTS)
        self._weights = np.outer(self._utility.weights[:-1], np.ones(len(t.cells)))
        self._width, self._paths = 16, np.zeros((len(t.starts), search.horizon), np.int64)
        self.value, self.ceiling = -math.inf, float(self._utility.weights[0])

    @property
    def cells(self) -> Ints:
        return np.asarray(self._t.cells[self._paths])

    def improve(self, work: float, deadline: float, until_widest: bool = False) -> None:
        """Take out some agents and plan them again, one by one, around the others."""
        agents, (looks, _) = len(self._paths), self._t.free.shape
        each = looks**2 * max(1, int(np.count_nonzero(self._search.window))) ** 2
        spent, rounds, took = 0.0, 0, 0.0
        while self.value == -math.inf or (
            spent < work and time.perf_counter() + 2 * took < deadline
        ):
            began, order, paths = (
                time.perf_counter(),
                self._rng.permutation(agents),
                self._paths.copy(),
            )
            fresh = self.value == -math.inf or self._rng.random() < 0.3
            placed = [] if fresh else order[2:].tolist()
            # The first agent takes what pays soonest, though another may be better placed for it.
            for turn, agent in enumerate(
                [*order[: agents - len(placed)], *order[: agents * (agents > 1)]]
            ):
                placed = [other for other in placed if other != agent]
                noise = 0.5 * (rounds > 0 and turn == 0 and agents > 1)
                value = self._replan(paths, agent, placed, noise)
                placed.append(agent)
                spent += self._width * each * min(1 + looks / 20, 4)
                if len(placed) == agents and value > self.value:
                    self._paths, self.value = paths.copy(), value
            rounds, took = rounds + 1, time.perf_counter() - began
            if rounds % (1 if agents == 1 else 5) == 0:
                if self._width >= min(MAX_WIDTH, 1e6 / looks / self._search.window.size) and (
                    agents == 1 or until_widest
                ):
                    return
                self._width = min(MAX_WIDTH, 2 * self._width)

    def prove(self, work: float, deadline: float) -> None:
        if not Exact.fits(self._t) or time.perf_counter() > deadline:
            return
        exact = Exact(self._t, self._utility.weights, self._search.moves == 8, self._search.reach)
        some = SLICE // 20
        while work > 0 and not exact.finished and time.perf_counter() < deadline:
            paths = exact.next_above(self.value, some)
            work, some = work - (some if paths is None else some / 20), min(SLICE, 2 * some)
            if paths is not None and (value := self._utility.of(self._t.cells[paths])) > self.value:
                self._paths, self.value = paths, value
        self.ceiling = min(self.ceiling, exact.ceiling)

    def _replan(self, paths: Ints, agent: int, others: list[int], noise: float) -> float:
        t, free, weights = self._t, self._t.free.copy(), self._weights.copy()
        leave_room(t, paths[others], free, weights)
        if noise:
            wave = self._rng.normal(0, 0.3, 2) @ [t.row, t.column] + self._rng.uniform(0, 2 * np.pi)
            weights *= 1 + noise * np.sin(wave)
        # The guide knows nothing of a path's own finds, so plan its rest again as it goes.
        best, done, looks = -math.inf, 0, len(free)
        for cut in range(0, max(looks - 6, 1), max(STAGE, looks // 12)):
            part = t._replace(moved=t.moved[done:])
            leave_room(part, paths[[agent], done:cut], free[done:], weights[done:])
            done, start = cut, paths[agent, cut - 1] if cut else t.starts[agent]
            part, trust = t._replace(moved=t.moved[cut:]), next(self._trusts)
            options = best_paths(part, start, free[cut:], weights[cut:], self._width, trust)
            plans = np.repeat(paths[None], min(len(options), 8 if t.pull.any() else 1), axis=0)
            plans[:, agent, cut:] = options[: len(plans)]
            values = self._utility(t.cells[plans[:, [*others, agent]]])
            if values.max() > best:
                best, paths[agent] = float(values.max()), plans[values.argmax(), agent]
        return best


def _in_parts(
    search: GridSearch,
    objective: Objective,
    rng: np.random.Generator,
    effort: float,
    deadline: float,
) -> GridPlan:
    """For a search too large for the tables: a part at a time, drawn on by what lies beyond."""
    looks = search.horizon
    while looks > 1 and not all(
        tables.fits(search.changed(search.prior, agents, looks, search.phase), looks)
        for agents in [search.agents, _spread_out(search)]
    ):
        looks = looks * 3 // 4
    fly = max(1, 2 * looks // 3)
    parts = math.ceil(search.horizon / fly)

    def planner(part: GridSearch, _: Objective) -> Ints:
        nonlocal parts
        solver = _Solver(part, Objective("dtr", 1 - 1 / (2 + search.horizon), 0.9, 0.1), rng)
        solver.improve(
            effort * BEAM_WORK / math.ceil(search.horizon / fly),
            deadline_after(time_left(deadline, 1 / max(parts, 1))),
        )
        parts -= 1
        return solver.cells

    plan = GridPlan.of(search, objective, receding(search, objective, planner, looks, fly))
    return replace(plan, bound=max(plan.value, float(objective.weights(search.horizon)[0])))


def _spread_out(search: GridSearch) -> list[tuple[int, int]]:
    """Places for the agents at which about the most cells are in play."""
    (rows, columns), count = search.prior.shape, len(search.agents)
    return [
        (rows * (2 * n + 1) // (2 * count), columns * (2 * (3 * n % count) + 1) // (2 * count))
        for n in range(count)
    ]


@functools.cache
def compile_kernels() -> None:
    """Compile or load the kernels, so that a time limit is spent on searching."""
    motion = Motion.from_kernel((2, 2), [[1.0]])
    plan_grid(GridSearch(np.ones((2, 2)), [(0, 0)], 2, motion=motion), effort=0.01)
