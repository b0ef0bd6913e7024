"""Turning the robots' walks into a plan: the looks, the profit, a bound, and what is left out."""

from collections.abc import Sequence

import numpy as np

from treasurehunt.planning.benefit import Look
from treasurehunt.planning.bounds import upper_bound
from treasurehunt.planning.plan import Measurement, Plan, Route, Skipped, StoppedBy
from treasurehunt.planning.worth import Worth

Walks = Sequence[Sequence[int]]
"""Each robot's cells, as indices into the hunt's."""


def score_of(worth: Worth, walks: Walks) -> float:
    """What the searches maximise: the profit, and the bonus for each target under `measure_all`."""
    looks, routes = _routes(worth, walks)
    return worth.score(looks.values()) - worth.hunt.weights.distance * sum(
        r.distance for r in routes
    )


def evaluate(
    worth: Worth,
    walks: Walks,
    stopped_by: StoppedBy = "converged",
    ceiling: float = np.inf,
    may_prove: bool = True,
) -> Plan:
    """The plan that takes the best looks along these walks. No score is above `ceiling`."""
    hunt, (looks, routes) = worth.hunt, _routes(worth, walks)
    distance = sum(route.distance for route in routes)
    benefit = hunt.benefit.value(frozenset(looks.values()))
    profit = hunt.weights.profit(benefit, sum(look.cost for look in looks.values()), distance)
    bound = profit
    if stopped_by != "proof":
        bound = max(profit, float(min(ceiling, upper_bound(worth)) - worth.bonus * len(looks)))
    optimal = may_prove and bound - profit <= 1e-9 * (1 + abs(profit))
    spare = worth.reach.limit * hunt.robots - distance
    skipped = {
        name: _reason(worth, target, spare)
        for target, name in enumerate(hunt.targets)
        if target not in looks
    }
    stopped_by = "proof" if optimal else stopped_by
    return Plan(tuple(routes), distance, benefit, profit, bound, optimal, skipped, stopped_by)


def _routes(worth: Worth, walks: Walks) -> tuple[dict[int, Look], list[Route]]:
    hunt = worth.hunt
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
        Route(tuple(hunt.cells[cell] for cell in walk), tuple(own), float(hunt.legs(walk).sum()))
        for walk, own in zip(walks, taken, strict=True)
    ]
    return looks, [r for r in routes if r.measurements] or [min(routes, key=lambda r: r.distance)]


def _reason(worth: Worth, target: int, spare: float) -> Skipped:
    reach = worth.reach
    if reach.detour[target] == np.inf:
        return Skipped.UNREACHABLE
    if reach.detour[target] > (spare if worth.prizes[target] > 0 else reach.limit):
        return Skipped.OVER_BUDGET
    if worth.bonus:  # One-way arcs can put targets on branches that exclude each other.
        return Skipped.UNREACHABLE if reach.limit == np.inf else Skipped.OVER_BUDGET
    return Skipped.NOT_WORTH_IT
