"""Solving a hunt: exactly where it is small, by local search where it is not."""

import math
import time
from collections.abc import Sequence
from typing import Literal

import numpy as np

from treasurehunt.errors import non_negative
from treasurehunt.planning import exact
from treasurehunt.planning.bounds import upper_bound
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.plan import Measurement, Plan, Route, Skipped
from treasurehunt.planning.reach import Reach
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import deadline_after, time_left

Walks = Sequence[Sequence[int]]


def solve(
    hunt: Hunt,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float | None = None,
    initial: Walks = (),
    prove: bool = True,
) -> Plan:
    """The most profitable plan found. Raises `NoRouteError` where the goal is out of reach.

    Parameters
    ----------
    seed
        Without a time limit, the same seed gives the same plan.
    time_limit
        Seconds to search for, unless the optimum is proven sooner. Compiling is not counted.
        Without one, the search stops by itself.
    effort
        Scales how long the search runs before it stops by itself: 1 by default or, with a time
        limit, without end.
    initial
        Routes to improve on, as indices into `hunt.cells`.
    prove
        Whether to look for a proof of optimality after the search.
    """
    if time_limit is not None:
        non_negative(time_limit, "the time limit")
    deadline = deadline_after(time_limit)
    use_all_time, effort = effort is None, 1.0 if effort is None else effort
    reach = Reach.of(hunt)
    worth = Worth(hunt, reach)
    bound = _bound(hunt, reach, worth)

    if exact.is_tiny(hunt, worth):
        best = exact.optimal_walks(hunt, reach, worth, -np.inf, np.inf)
        if best is not None:
            return _plan(hunt, reach, worth, best, None, "proof")

    loading = time.perf_counter()
    from treasurehunt.planning import search  # Tiny hunts need no numba.

    search.compile_kernels()
    deadline += time.perf_counter() - loading
    searcher = search.Search(hunt, reach, worth.prizes, seed, initial)
    if prove and exact.may_be_provable(hunt, worth):
        searcher.run(effort, deadline_after(time_left(deadline, 0.3)))
        plan = _plan(hunt, reach, worth, searcher.walks(), bound, "converged")
        floor = plan.profit + worth.bonus * (len(hunt.targets) - len(plan.skipped))
        until = deadline_after(time_left(deadline, 0.7))
        best = None if plan.optimal else exact.optimal_walks(hunt, reach, worth, floor, until)
        if best is not None:
            return _plan(hunt, reach, worth, best, None, "proof")
        if time_limit is None or plan.optimal:
            return plan
    searcher.run(effort if time_limit is None or not use_all_time else math.inf, deadline)
    late = time_limit is not None and (use_all_time or time.perf_counter() > deadline)
    return _plan(hunt, reach, worth, searcher.walks(), bound, "time limit" if late else "converged")


def plan_along(hunt: Hunt, walks: Walks) -> Plan:
    """The plan that follows these routes, given as indices into `hunt.cells`."""
    reach = Reach.of(hunt)
    worth = Worth(hunt, reach)
    return _plan(hunt, reach, worth, walks, _bound(hunt, reach, worth), "converged")


def _bound(hunt: Hunt, reach: Reach, worth: Worth) -> float:
    if worth.additive:
        return upper_bound(hunt, reach, worth.prizes)
    return worth.ceiling() - hunt.weights.distance * float(reach.to_goal[hunt.start])


def _plan(
    hunt: Hunt,
    reach: Reach,
    worth: Worth,
    walks: Walks,
    bound: float | None,
    stopped_by: Literal["proof", "converged", "time limit"],
) -> Plan:
    """The plan that takes the best looks along these walks. `bound` is None for a proven one."""
    first_sight: dict[int, tuple[int, int]] = {}
    for robot, walk in enumerate(walks):
        for step, target in zip(*hunt.sees[list(walk)].nonzero(), strict=True):
            first_sight.setdefault(int(target), (robot, int(step)))
    looks = worth.choose(list(first_sight))
    taken: list[list[Measurement]] = [[] for _ in walks]
    for target, (robot, step) in first_sight.items():
        if target in looks:
            taken[robot].append(Measurement(hunt.targets[target], looks[target].mode, step))
    routes = [
        Route(tuple(hunt.cells[cell] for cell in walk), tuple(measured), float(hunt.legs(walk).sum()))
        for walk, measured in zip(walks, taken, strict=True)
    ]
    routes = [r for r in routes if r.measurements] or [min(routes, key=lambda r: r.distance)]

    distance = sum(route.distance for route in routes)
    benefit = hunt.benefit.value(frozenset(looks.values()))
    profit = hunt.weights.profit(benefit, sum(look.cost for look in looks.values()), distance)
    bound = profit if bound is None else max(profit, float(bound - worth.bonus * len(looks)))
    optimal = bound - profit <= 1e-9 * (1 + abs(profit))
    spare = reach.limit * hunt.robots - distance
    skipped = {
        name: _reason(reach, worth, target, spare)
        for target, name in enumerate(hunt.targets)
        if target not in looks
    }
    stopped_by = "proof" if optimal else stopped_by
    return Plan(tuple(routes), distance, benefit, profit, bound, optimal, skipped, stopped_by)


def _reason(reach: Reach, worth: Worth, target: int, spare: float) -> Skipped:
    if reach.detour[target] == np.inf:
        return Skipped.UNREACHABLE
    wanted_but_far = worth.prizes[target] > 0 and reach.detour[target] > spare
    if wanted_but_far or not reach.in_range[target]:
        return Skipped.OVER_BUDGET
    if worth.bonus:  # One-way arcs can put targets on branches that exclude each other.
        return Skipped.UNREACHABLE if reach.limit == np.inf else Skipped.OVER_BUDGET
    return Skipped.NOT_WORTH_IT
