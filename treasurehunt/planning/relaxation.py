"""A close upper bound on what a branch can still earn, for hunts with up to a few dozen targets.

The bound comes from an easier problem, in which a route forgets: it may collect a target again
once it has been to one that is not a neighbour of it (the ng-routes of Baldacci, Mingozzi and
Roberti). Part of each prize is paid up front instead, and those parts are adjusted by subgradient
steps until going back is hardly worth it. Any parts of zero or more give a valid bound. A budget
is priced in the same way.
"""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Floats, Ints, offsets
from treasurehunt.jit import kernel
from treasurehunt.planning.labels import Labels
from treasurehunt.planning.worth import Worth

NEIGHBOURS = 4  # that a route remembers at each target
ROUNDS = 24
MIN_TARGETS = 6  # With fewer, the whole tree is quicker to grow.
MAX_ENTRIES = 500
MAX_CELLS_BY_ENTRIES = 3_000_000


class _Problem(NamedTuple):
    """An entry is a cell in which a route can first see a target. They are sorted by target."""

    begin: Ints  # per target
    between: Floats  # entries by entries
    home: Floats  # per entry
    memory: Ints  # [target, memory there, next target]: the memory at that one, or -1 if barred


@dataclass(frozen=True)
class Relaxation:
    up_front: Floats  # per target
    toll: float  # on distance, for the budget
    budget: float
    near: Ints  # per target: the neighbours that its memory's bits stand for
    onward: Floats  # [cell, first target, memory there]: the most that a route can earn
    direct: Floats  # per cell: what going straight to the goal earns

    def to_come(self, tips: Labels) -> Floats:
        """The most that each branch can still earn."""
        targets = np.arange(len(self.near))
        seen = tips.seen[:, None] >> targets & 1
        memory = seen[:, self.near] @ (1 << np.arange(self.near.shape[1]))
        onward = np.where(seen, -np.inf, self.onward[tips.cell[:, None], targets, memory])
        best: Floats = np.maximum(onward.max(axis=1), self.direct[tips.cell])
        return best + (1 - seen) @ self.up_front + self.toll * (self.budget - tips.distance)


def relax(worth: Worth, floor: float, deadline: float) -> Relaxation | None:
    """The relaxation of a hunt in which a plan scores `floor`; None if it would not pay."""
    hunt, reach = worth.hunt, worth.reach
    if len(worth.wanted) < MIN_TARGETS:
        return None
    sees = hunt.sees[:, worth.wanted].toarray()
    target, cell = np.nonzero(worth.entries.T.toarray())
    if not 0 < len(cell) <= min(MAX_ENTRIES, MAX_CELLS_BY_ENTRIES // len(sees)):
        return None
    # Finite, so that a price of zero does not make an impossible way undefined.
    to_entry = np.minimum(dijkstra(hunt.arcs.T, indices=cell).T, 1e100)
    begin, between = offsets(target, sees.shape[1]), np.ascontiguousarray(to_entry[cell])
    near = _neighbours(between, target, sees.shape[1])
    problem = _Problem(begin, between, reach.to_goal[cell], _memories(near))

    prizes = np.where(sees[hunt.start], 0.0, worth.prizes[worth.wanted])
    floor -= worth.prizes[worth.wanted].sum() - prizes.sum()
    values = np.empty((len(prizes), 1 << NEIGHBOURS, len(cell)))
    up_front, toll = _best_multipliers(
        worth, problem, prizes, to_entry[hunt.start], floor, values, deadline
    )
    price = hunt.weights.distance + toll
    _fill(problem, prizes - up_front, price, values)
    onward = np.empty((len(sees), len(prizes), 1 << NEIGHBOURS))
    _first_steps(begin, values[-1], np.ascontiguousarray(price * to_entry), onward)
    direct = -price * np.minimum(reach.to_goal, 1e100)
    return Relaxation(up_front, toll, reach.limit if toll else 0.0, near, onward, direct)


def _neighbours(between: Floats, target: Ints, count: int) -> Ints:
    apart = np.full((count, count), 1e300)
    np.minimum.at(apart, (target[:, None], target), between + between.T)
    np.fill_diagonal(apart, np.inf)
    return np.argsort(apart, axis=1, kind="stable")[:, :NEIGHBOURS]


def _memories(near: Ints) -> Ints:
    targets, memories = np.arange(len(near)), np.arange(1 << NEIGHBOURS)
    bits = memories[:, None] >> np.arange(NEIGHBOURS) & 1
    remembered = ((1 << near) @ bits.T) | 1 << targets[:, None]  # as sets of targets
    following = (remembered[:, :, None, None] >> near & 1) @ (1 << np.arange(NEIGHBOURS))
    return np.where(remembered[:, :, None] >> targets & 1, -1, following)


def _best_multipliers(
    worth: Worth, problem: _Problem, prizes: Floats, out: Floats, floor: float, values: Floats,
    deadline: float,
) -> tuple[Floats, float]:  # fmt: skip
    """What to pay up front for each target, and the toll, that give the lowest bound met."""
    hunt, budget = worth.hunt, worth.reach.limit
    limited, direct = budget < math.inf, worth.reach.to_goal[hunt.start]
    toll = 0.3 * prizes.sum() / max(budget, 1e-9) if limited and not hunt.weights.distance else 0.0
    # At first, each target keeps about what it costs to get to from the next one.
    own = np.repeat(np.arange(len(prizes)), np.diff(problem.begin))
    gaps = np.full(len(prizes), 1e100)
    np.minimum.at(gaps, own, np.where(own[:, None] == own, 1e100, problem.between).min(axis=0))
    up_front = np.maximum(prizes - (hunt.weights.distance + toll) * gaps, 0.0)
    best, lowest, stride, stale = (up_front, toll), math.inf, 1.0, 0
    unit = max(budget, 1e-9) / len(prizes) ** 0.5 if limited else 1.0
    heading = np.zeros(len(prizes) + 1)
    for _ in range(ROUNDS):
        price, visits = hunt.weights.distance + toll, np.zeros(len(prizes))
        _fill(problem, prizes - up_front, price, values)
        length = _follow(problem, values, price, out, direct, visits)
        bound = visits @ (prizes - up_front) + up_front.sum() - price * length
        bound += toll * budget if toll else 0.0
        stale = 0 if bound < lowest else stale + 1
        if bound < lowest:
            best, lowest = (up_front, toll), bound
        if stale and stale % 4 == 0:
            stride *= 0.6
        excess = np.r_[visits - 1, (length - budget) / unit if limited else 0.0]
        excess[(np.r_[up_front, toll] == 0) & (excess < 0)] = 0.0
        if lowest <= floor + 1e-9 or not excess.any() or time.perf_counter() > deadline:
            break
        # Averaging in the last direction damps the zigzag between two routes.
        heading = 0.5 * heading + 0.5 * excess
        step = stride * (min(bound, 2 * lowest - floor) - floor) / max(heading @ heading, 1.0)
        up_front = np.clip(up_front + step * heading[:-1], 0.0, prizes)
        toll = max(0.0, toll + step * heading[-1] / unit)
    return best


@kernel
def _fill(p: _Problem, prizes: Floats, price: float, values: Floats) -> None:
    """[k, memory, entry]: the most that a route earns from that entry on, with k more targets."""
    memories = values.shape[1]
    for k in range(len(values)):
        for here in range(len(prizes)):
            for entry in range(p.begin[here], p.begin[here + 1]):
                ways = p.between[entry]
                for memory in range(memories):
                    values[k, memory, entry] = -price * p.home[entry]
                for there in range(len(prizes) if k else 0):
                    known, best = -1, 0.0
                    for memory in range(memories):
                        later = p.memory[here, memory, there]
                        if later < 0:
                            continue
                        if later != known:
                            known, best = later, -math.inf
                            for other in range(
                                np.uint64(p.begin[there]), np.uint64(p.begin[there + 1])
                            ):
                                best = max(best, values[k - 1, later, other] - price * ways[other])
                        values[k, memory, entry] = max(values[k, memory, entry], best)
                for memory in range(memories):
                    values[k, memory, entry] += prizes[here]


@kernel
def _follow(
    p: _Problem, values: Floats, price: float, out: Floats, direct: float, visits: Floats
) -> float:
    """Count the best forgetful route's visits to each target, and give its length."""
    here, memory, entry, length = -1, 0, -1, 0.0
    for k in range(len(values) - 1, -1, -1):
        best, target, chosen, way = -price * direct, -1, -1, direct
        for there in range(len(visits)):
            later = p.memory[here, memory, there] if here >= 0 else 0
            for other in range(p.begin[there], p.begin[there + 1] if later >= 0 else 0):
                leg = p.between[entry, other] if here >= 0 else out[other]
                if values[k, later, other] - price * leg > best:
                    best, target, chosen, way = (
                        values[k, later, other] - price * leg,
                        there,
                        other,
                        leg,
                    )
        if target < 0:
            break
        memory = p.memory[here, memory, target] if here >= 0 else 0
        here, entry, length, direct = target, chosen, length + way, p.home[chosen]
        visits[here] += 1
    return length + direct


@kernel
def _first_steps(begin: Ints, values: Floats, costs: Floats, onward: Floats) -> None:
    for cell in range(len(onward)):
        for target in range(onward.shape[1]):
            for memory in range(onward.shape[2]):
                best = -math.inf
                for entry in range(begin[target], begin[target + 1]):
                    best = max(best, values[memory, entry] - costs[cell, entry])
                onward[cell, target, memory] = best
