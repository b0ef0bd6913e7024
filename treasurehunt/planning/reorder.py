"""Moves that keep the stops and change their order, on any scale.

Each move prices its new links first, and walks the route only for the few that look good.
`allowance` is how much more the routes may cost afterwards.
"""

import numpy as np

from treasurehunt.jit import below, inline, uniform
from treasurehunt.planning.distances import Rows
from treasurehunt.planning.tours import Prizes, Tours, cost, link, price

MAX_WALK = 3_000


@inline
def _join(t: Tours, a: int, b: int, leg: float) -> None:
    t.after[a], t.before[b], t.leg[a] = b, a, leg


@inline
def _rise(t: Tours, robot: int, change: float) -> float:
    return cost(t, robot, t.length[robot] + change) - cost(t, robot, t.length[robot])


@inline
def _near_node(t: Tours, p: Prizes, rows: Rows, node: int) -> int:
    """A random node close to this one, or -1."""
    if node >= rows.stops:
        return int(t.holder[below(len(t.holder))])
    target = p.sees[p.sees_begin[node]]
    other = p.near[target, int(p.near.shape[1] * uniform() ** 3)]
    return -1 if other < 0 else int(t.holder[other])


@inline
def _reverse(t: Tours, rows: Rows, a: int, c: int, allowance: float) -> None:
    """Turn round the stops after `a` up to `c`, or after `c` up to `a` (2-opt)."""
    robot = t.robot[a]
    limit = t.leg[a] + t.leg[c] + allowance / price(t, robot)
    first = link(t, rows, a, c, limit)
    if first > limit or first + link(t, rows, t.after[a], t.after[c], limit - first) > limit:
        return
    ahead, behind = a, c
    for _ in range(MAX_WALK):
        if ahead == c or behind == a or t.after[ahead] < 0 or t.after[behind] < 0:
            break
        ahead, behind = t.after[ahead], t.after[behind]
    else:
        return
    if ahead != c and (behind == a or t.after[ahead] < 0):
        a, c = c, a
    b, d = t.after[a], t.after[c]
    first, second = link(t, rows, a, c, limit), link(t, rows, b, d, limit)
    change, node = first + second - t.leg[a] - t.leg[c], b
    while rows.backward and node != c:
        change += link(t, rows, t.after[node], node, t.leg[node] + limit) - t.leg[node]
        node = t.after[node]
    if b == c or not _rise(t, robot, change) < allowance:
        return
    node, later, leg = b, d, second
    while node != d:
        following, old = t.after[node], t.leg[node]
        _join(t, node, later, leg)
        t.length[robot] += leg - old
        leg = link(t, rows, following, node, np.inf) if rows.backward and following != d else old
        node, later = following, node
    t.length[robot] += first - t.leg[a]
    _join(t, a, c, first)


@inline
def _shift(t: Tours, rows: Rows, a: int, e: int, c: int, allowance: float) -> None:
    """Move the stops after `a` up to `e`, unturned, to after `c` (or-opt of any length)."""
    robot, other = t.robot[a], t.robot[c]
    b, f, d = t.after[a], t.after[e], t.after[c]
    limit = t.leg[a] + t.leg[e] + t.leg[c] + allowance / price(t, robot)
    if c in (a, e):
        return
    closed, out = link(t, rows, a, f, limit), link(t, rows, e, d, limit)
    if closed + out > limit:
        return
    into = link(t, rows, c, b, limit - closed - out)
    if closed + out + into > limit:
        return
    node, inner = b, 0.0
    for _ in range(MAX_WALK):
        if node in (e, c) or node >= rows.stops:
            break
        inner += t.leg[node]
        node = t.after[node]
    if node != e:
        return
    saved, added = closed - t.leg[a] - t.leg[e] - inner, into + inner + out - t.leg[c]
    if robot == other:
        saved, added = saved + added, 0.0
    if not _rise(t, robot, saved) + _rise(t, other, added) < allowance:
        return
    _join(t, a, f, closed)
    _join(t, c, b, into)
    _join(t, e, d, out)
    t.length[robot] += saved
    t.length[other] += added
    while robot != other and b != d:
        t.robot[b], b = other, t.after[b]


@inline
def _swap_tails(t: Tours, rows: Rows, a: int, c: int, allowance: float) -> None:
    """Let two robots finish each other's routes after `a` and `c`."""
    one, two, b, d = t.robot[a], t.robot[c], t.after[a], t.after[c]
    limit = 2 * (t.leg[a] + t.leg[c]) + allowance / price(t, one)
    limit = np.inf if d >= rows.stops and c >= rows.stops else limit
    first, second = link(t, rows, a, d, limit), link(t, rows, c, b, limit)
    if first + second >= limit:
        return
    moved, node = 0.0, b
    while node != t.last[one]:
        moved, node = moved + t.leg[node], t.after[node]
    node = d
    while node != t.last[two]:
        moved, node = moved - t.leg[node], t.after[node]
    change_one, change_two = first - t.leg[a] - moved, second - t.leg[c] + moved
    if not _rise(t, one, change_one) + _rise(t, two, change_two) < allowance:
        return
    _join(t, a, d, first)
    _join(t, c, b, second)
    t.length[one] += change_one
    t.length[two] += change_two
    t.last[one], t.last[two] = t.last[two], t.last[one]
    while b >= 0:
        t.robot[b], b = two, t.after[b]
    while d >= 0:
        t.robot[d], d = one, t.after[d]


@inline
def reorder(t: Tours, p: Prizes, rows: Rows, stop: int, allowance: float) -> None:
    """Try one random move that makes a stop the neighbour of another nearby."""
    if len(t.first) > 1 and uniform() < 0.01:  # Hand the rest of the route to an idle robot.
        idle = t.first[below(len(t.first))]
        if t.after[idle] >= rows.stops and t.after[stop] < rows.stops:
            _swap_tails(t, rows, stop, idle, allowance)
        return
    near = _near_node(t, p, rows, stop)
    if near < 0 or near == stop:
        return
    if t.robot[near] != t.robot[stop]:
        if uniform() < 0.5:
            _swap_tails(t, rows, stop, t.before[near], allowance)
            return
        a = t.before[stop]
        for _ in range(below(6)):
            a = t.before[a] if a < rows.stops else a
        _shift(t, rows, a, stop, t.before[near], allowance)
    elif uniform() < 0.5:
        if uniform() < 0.5:
            stop, near = t.before[stop], t.before[near]
        _reverse(t, rows, stop, near, allowance)
    elif t.before[near] != stop and t.before[near] < rows.stops:
        third = _near_node(t, p, rows, t.before[near])
        if third >= 0:
            _shift(t, rows, stop, t.before[near], t.before[third], allowance)
