"""Ruin and recreate: take out strings of stops around a target, and put in the best views."""

from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import below, inline, uniform
from treasurehunt.planning.distances import Rows, distance, peek, way, widen
from treasurehunt.planning.tours import (
    CAP,
    WIDEST_GAP,
    Prizes,
    Tours,
    edit,
    link,
    price,
    prize_of,
    set_leg,
)

MAX_STRING = 6
MAX_REMOVED = 14
MAX_NEWCOMERS = 8
MAX_PENDING = 64
NEAR_STOPS = 5  # around which a target's places are tried
SHORTLIST = 3  # of those places, at which all its views are
BLINK = 0.02  # the chance of overlooking a place, so that rebuilding does not always repeat itself


class Scratch(NamedTuple):
    pending: Ints  # targets to put in
    places: Ints  # nodes after which a stop is tried
    tried: Ints  # per node: the visit in which it was last a place
    visit: Ints
    costs: Floats  # of the best places

    @classmethod
    def for_tours(cls, t: Tours) -> "Scratch":
        places = 4 * NEAR_STOPS + 2 * len(t.first) + MAX_REMOVED + 8
        sizes = MAX_PENDING, places, len(t.cell), 1
        return cls._make([*(np.zeros(size, np.int64) for size in sizes), np.zeros(places)])


@inline
def _offer(s: Scratch, count: int, node: int) -> int:
    if s.tried[node] == s.visit[0]:
        return count
    s.tried[node], s.places[count] = s.visit[0], node
    return count + 1


@inline
def _nearest_node(t: Tours, rows: Rows, stop: int) -> int:
    """The node on any route that is nearest to a hub far from them all."""
    while True:
        best, least = t.first[0], np.inf
        for robot in range(len(t.first)):
            node = t.first[robot]
            while node != t.last[robot]:
                away = peek(rows, stop + rows.backward, t.cell[node])
                if away < least:
                    best, least = node, away
                node = t.after[node]
        if least < np.inf or rows.row[stop + rows.backward].radius == np.inf:
            return int(best)
        widen(rows, stop + rows.backward)


@inline
def _places(t: Tours, p: Prizes, rows: Rows, s: Scratch, target: int, gaps: int) -> tuple[int, int]:
    """List where the target might fit: how many places are near it, and how many in all."""
    s.visit[0] += 1
    count = 0
    for rank in range(p.near.shape[1]):
        other = p.near[target, rank]
        if other < 0 or count >= 2 * NEAR_STOPS - 1:
            break
        if t.holder[other] >= 0:
            count = _offer(s, count, t.holder[other])
            count = _offer(s, count, t.before[t.holder[other]])
    if count == 0:
        view = p.views_begin[target]
        while not rows.row[p.views[view]].is_hub:
            view += 1
        node = _nearest_node(t, rows, p.views[view])
        count = _offer(s, count, node)
        if node < rows.stops:
            count = _offer(s, count, t.before[node])
    near = count
    # Long legs can pass close by with both ends far off: gaps, the ways out and home, and others.
    for row in range(1, gaps + 1):
        if t.robot[t.edits[row, 1]] >= 0:
            count = _offer(s, count, t.edits[row, 1])
    for robot in range(len(t.first)):
        count = _offer(s, count, t.first[robot])
        count = _offer(s, count, t.before[t.last[robot]])
    anywhere = t.holder[below(len(t.holder))]
    if anywhere >= 0:
        count = _offer(s, count, anywhere)
    return near, count


@inline
def _detour(t: Tours, rows: Rows, a: int, stop: int, limit: float, sure: bool) -> float:
    """What visiting a stop after `a` adds. Unless `sure`, only distances at hand are used."""
    limit += t.leg[a]
    there = distance(rows, t.cell[a], stop, limit if sure else -1.0)
    if there > limit or there == np.inf:
        return np.inf
    back = distance(rows, t.cell[t.after[a]] + rows.backward, stop, limit - there)
    return float(there + back - t.leg[a])


@inline
def insert(
    t: Tours, p: Prizes, rows: Rows, s: Scratch, target: int, discount: float, gaps: int
) -> None:
    """Add the view of a target that pays best, if one pays when distance is discounted.

    The first `gaps` edits are removals, whose gaps are tried too.
    """
    near, count = _places(t, p, rows, s, target, gaps)
    begin, end = p.views_begin[target], p.views_begin[target + 1]
    # Rank the places by one view, and try the others at the best few only.
    probe, least, kept = p.views[begin + below(end - begin)], np.inf, 0
    shortlist = 1 if end - begin == 1 else SHORTLIST
    robot, rate, room = -1, 0.0, 0.0
    for which in range(count):
        a = s.places[which]
        if t.robot[a] != robot:
            robot = t.robot[a]
            rate, room = price(t, robot), t.state[CAP] - t.length[robot]
        detour = _detour(t, rows, a, probe, least / rate, which < near)
        cost = rate * (detour if detour <= room else detour + 1e3 * (detour - room))
        if cost < np.inf and (kept < shortlist or cost < s.costs[kept - 1]) and uniform() > BLINK:
            at = min(kept, shortlist - 1)
            while at > 0 and s.costs[at - 1] > cost:
                s.costs[at], s.places[at] = s.costs[at - 1], s.places[at - 1]
                at -= 1
            s.costs[at], s.places[at], kept = cost, a, min(kept + 1, shortlist)
            least = s.costs[0]

    best, chosen, place, leg_in, leg_out = -np.inf, -1, -1, 0.0, 0.0
    for which in range(kept):
        a = s.places[which]
        out, home = t.cell[a], t.cell[t.after[a]] + rows.backward
        _, out_hub, out_lead = way(rows, out, probe, t.leg[a] + s.costs[which] / rate)
        _, home_hub, home_lead = way(rows, home, probe, t.leg[a] + s.costs[which] / rate)
        rate, room = price(t, t.robot[a]), t.state[CAP] - t.length[t.robot[a]]
        for index in range(begin, end):
            stop = p.views[index]
            there, back = peek(rows, out, stop), peek(rows, home, stop)
            if there == np.inf and out_hub != out:
                there = out_lead + peek(rows, out_hub, stop)
            if back == np.inf and home_hub != home:
                back = home_lead + peek(rows, home_hub, stop)
            detour = there + back - t.leg[a]
            if detour > room or p.most[stop] - rate * detour <= best:
                continue
            # What a stop sees besides counts only in part: others may well have seen it too.
            prize = p.value[target] + (prize_of(t, p, stop, 0) - p.value[target]) * discount
            if prize - rate * detour > best and prize > discount * rate * detour:
                best, chosen, place, leg_in, leg_out = prize - rate * detour, stop, a, there, back
    if chosen >= 0:
        edit(t, p, chosen, place, leg_in, leg_out)


@inline
def drop_if_poor(t: Tours, p: Prizes, rows: Rows, stop: int) -> None:
    """Remove a stop whose detour costs more than it earns."""
    if stop >= rows.stops or t.robot[stop] < 0:
        return
    a = t.before[stop]
    worth = prize_of(t, p, stop, 1) / price(t, t.robot[stop])
    limit = (t.leg[a] + t.leg[stop]) * (1 + 1e-12) - worth
    if limit >= 0:
        shortcut = link(t, rows, a, t.after[stop], limit)
        if shortcut <= limit:
            edit(t, p, stop, a, shortcut, 0.0)


@inline
def _want(t: Tours, s: Scratch, count: int, target: int) -> int:
    if t.cover[target] or count == MAX_PENDING:
        return count
    s.pending[count] = target
    return count + 1


@inline
def _ruin(t: Tours, p: Prizes, rows: Rows, s: Scratch, centre: int) -> int:
    """Remove strings of stops near a target; returns the number of targets now pending."""
    pending, quota = 0, 1 + below(1 + below(MAX_REMOVED))
    for rank in range(-1, p.near.shape[1]):
        target = centre if rank < 0 else p.near[centre, rank]
        if target < 0 or quota == 0:
            break
        if t.holder[target] < 0:
            continue
        size, a = 1 + below(min(quota, MAX_STRING)), t.before[t.holder[target]]
        for _ in range(below(size)):
            a = t.before[a] if a < rows.stops else a
        while size and t.after[a] < rows.stops:
            stop = t.after[a]
            if t.leg[a] + t.leg[stop] > t.state[WIDEST_GAP] and t.edits[0, 0]:
                break
            edit(t, p, stop, a, t.leg[a] + t.leg[stop], 0.0)
            for index in range(p.sees_begin[stop], p.sees_begin[stop + 1]):
                pending = _want(t, s, pending, p.sees[index])
            size, quota = size - 1, quota - 1
        set_leg(t, a, min(t.leg[a], link(t, rows, a, t.after[a], t.leg[a])))
    return pending


@inline
def rebuild(t: Tours, p: Prizes, rows: Rows, s: Scratch, centre: int) -> None:
    """Change the routes around a target. The caller commits or undoes the edits."""
    newcomers, wanted = 0, 1 + below(1 + below(MAX_NEWCOMERS))
    for rank in range(-1, p.near.shape[1]):
        target = centre if rank < 0 else p.near[centre, rank]
        if target >= 0 and newcomers < wanted and t.cover[target] == 0 and uniform() < 0.8:
            s.places[newcomers] = target
            newcomers += 1
    pending = _ruin(t, p, rows, s, centre)
    gaps = t.edits[0, 0]
    for index in range(newcomers):
        pending = _want(t, s, pending, s.places[index])

    # A group of targets can pay where none does alone, so be hopeful first and strict afterwards.
    discount = max(uniform(), 0.01) ** 2
    for left in range(pending, 0, -1):
        index = below(left)
        target, s.pending[index] = s.pending[index], s.pending[left - 1]
        if t.cover[target] == 0:
            insert(t, p, rows, s, target, discount, gaps)
    for row in range(t.edits[0, 0], gaps, -1):
        stop, a = t.edits[row, 0], t.edits[row, 1]
        b = t.after[stop]
        drop_if_poor(t, p, rows, stop)
        drop_if_poor(t, p, rows, a)
        drop_if_poor(t, p, rows, b)
