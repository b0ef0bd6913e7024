"""The local search's state: each robot's stops in a linked list, with edits that can be undone.

A node is a stop, or one of the two ends of a robot's route; ends are numbered after the stops.
"""

import math
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import inline
from treasurehunt.planning.distances import Rows, distance

MAX_EDITS = 512

# The fields of `Tours.state`. The first four say how good routes really are.
PRIZE = 0  # collected so far
TRUE_PRICE = 1  # of distance
BUDGET = 2
BEST = 3  # the score of the best routes within the budget
# The others steer the search, and change as it cools.
PRICE = 4
AIM = 5  # the length that routes should hover around
TOLL = 6  # the mean of the robots' tolls
SOFTNESS = 7  # the distance over which the toll grows e-fold
CAP = 8  # that no route may exceed, even for a while
WIDEST_GAP = 9  # that a ruin may leave; wide ones need distances that are dear in a large graph
FIELDS = 10


class Prizes(NamedTuple):
    """Who sees what, both ways, and each target's nearest others (-1 where there are no more)."""

    value: Floats
    most: Floats  # per stop: the value of all that it sees
    sees_begin: Ints
    sees: Ints
    views_begin: Ints
    views: Ints
    near: Ints


class Tours(NamedTuple):
    cell: Ints  # per node
    after: Ints
    before: Ints
    robot: Ints  # -1 for a stop that is on no route
    leg: Floats  # the distance to the node after
    first: Ints  # per robot: its two ends
    last: Ints
    length: Floats
    toll: Floats  # a further price of distance at the aim, adjusted so that the route hovers there
    cover: Ints  # per target: the number of stops on routes that see it
    holder: Ints  # and one of them, or -1
    state: Floats
    edits: Ints  # rows of (stop, the node before it); row 0 has their number
    old_legs: Floats  # of those two


def empty_tours(stops: int, targets: int, robots: int, goal: int, direct: float) -> Tours:
    """Routes straight from the start, cell 0, to the goal. Only the first robot sets out."""
    nodes = stops + 2 * robots
    first = stops + np.arange(robots)
    last = first + robots
    cell = np.r_[np.arange(stops), np.zeros(robots, np.int64), np.full(robots, goal)]
    after, before, robot = (np.full(nodes, -1) for _ in range(3))
    after[first], before[last] = last, first
    robot[first] = robot[last] = np.arange(robots)
    leg, length = np.zeros(nodes), np.zeros(robots)
    leg[first[0]] = length[0] = direct
    cover, holder = np.zeros(targets, np.int64), np.full(targets, -1)
    journal = np.zeros((MAX_EDITS, 2), np.int64), np.zeros((MAX_EDITS, 2))
    return Tours(
        cell, after, before, robot, leg, first, last, length, np.zeros(robots), cover, holder,
        np.zeros(FIELDS), *journal,
    )  # fmt: skip


@inline
def link(t: Tours, rows: Rows, a: int, b: int, limit: float) -> float:
    """The distance from node to node, as `distance` gives it. An idle robot stays at home."""
    if a > rows.stops and b >= rows.stops and t.robot[a] > 0:
        return 0.0
    return distance(rows, t.cell[a], t.cell[b], limit)


@inline
def cost(t: Tours, robot: int, length: float) -> float:
    """What a route of this length costs, toll included."""
    s = t.state
    if length > s[CAP]:
        return np.inf
    if s[TOLL] == 0:
        return float(s[PRICE] * length)
    return float(
        s[PRICE] * length + t.toll[robot] * s[SOFTNESS] * math.exp((length - s[AIM]) / s[SOFTNESS])
    )


@inline
def price(t: Tours, robot: int) -> float:
    """What one more unit of distance costs this robot."""
    s = t.state
    if s[TOLL] == 0:
        return float(s[PRICE])
    return float(s[PRICE] + t.toll[robot] * math.exp((t.length[robot] - s[AIM]) / s[SOFTNESS]))


@inline
def score(t: Tours) -> float:
    total = float(t.state[PRIZE])
    for robot in range(len(t.length)):
        total -= cost(t, robot, t.length[robot])
    return total


@inline
def prize_of(t: Tours, p: Prizes, stop: int, cover: int) -> float:
    """The value of the stop's targets that exactly `cover` stops on routes see."""
    total = 0.0
    for index in range(p.sees_begin[stop], p.sees_begin[stop + 1]):
        if t.cover[p.sees[index]] == cover:
            total += p.value[p.sees[index]]
    return total


@inline
def set_leg(t: Tours, node: int, leg: float) -> None:
    t.length[t.robot[node]] += leg - t.leg[node]
    t.leg[node] = leg


@inline
def _toggle(t: Tours, p: Prizes, stop: int, a: int, leg_in: float, leg_out: float) -> None:
    """Put a stop on the route after `a` or, if it is there, take it off."""
    joining = t.robot[stop] < 0
    if joining:
        b = t.after[a]
        t.after[a], t.before[stop], t.after[stop], t.before[b] = stop, a, b, stop
        t.robot[stop], t.leg[stop] = t.robot[a], 0.0
        set_leg(t, stop, leg_out)
    else:
        t.after[a], t.before[t.after[stop]] = t.after[stop], a
        set_leg(t, stop, 0.0)
        t.robot[stop] = -1
    set_leg(t, a, leg_in)
    for index in range(p.sees_begin[stop], p.sees_begin[stop + 1]):
        target = p.sees[index]
        t.cover[target] += 1 if joining else -1
        if joining:
            t.holder[target] = stop
            if t.cover[target] == 1:
                t.state[PRIZE] += p.value[target]
        elif t.cover[target] == 0:
            t.holder[target] = -1
            t.state[PRIZE] -= p.value[target]
        elif t.holder[target] == stop:
            for view in range(p.views_begin[target], p.views_begin[target + 1]):
                if t.robot[p.views[view]] >= 0:
                    t.holder[target] = p.views[view]
                    break


@inline
def edit(t: Tours, p: Prizes, stop: int, a: int, leg_in: float, leg_out: float) -> None:
    """Insert or remove the stop after `a`, leaving `a` with `leg_in`, and note it for `undo`."""
    t.edits[0, 0] += 1
    row = t.edits[0, 0]
    t.edits[row, 0], t.edits[row, 1] = stop, a
    t.old_legs[row, 0], t.old_legs[row, 1] = t.leg[a], t.leg[stop]
    _toggle(t, p, stop, a, leg_in, leg_out)


@inline
def commit(t: Tours) -> None:
    t.edits[0, 0] = 0


@inline
def undo(t: Tours, p: Prizes) -> None:
    """Take back every edit since the last `commit`."""
    for row in range(t.edits[0, 0], 0, -1):
        _toggle(t, p, t.edits[row, 0], t.edits[row, 1], t.old_legs[row, 0], t.old_legs[row, 1])
    commit(t)
