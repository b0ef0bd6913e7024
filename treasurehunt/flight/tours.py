"""Annealing the drones' routes over spots on the ground, for a reward that falls with distance.

A spot that is reached after d metres pays its value times `early - d / limit`. With running totals
along each route, any way of cutting routes up and joining the pieces is priced at once.
"""

import math
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.flight.airspace import crosses
from treasurehunt.jit import below, helper, inline, kernel, reseed, uniform

LAYER_CHANGE = 1.6  # steps: going over ground again at once, from a spot beside it, gains little
X, Y, VALUE, HOME, ROOM, LAYER, LANE = range(7)  # the columns of `Spots.table`
METRES, VALUES, MOMENTS, WASTE = range(4)  # running totals; a moment is a value times its metres


class Spots(NamedTuple):
    """Spot 0 is the launch point. `HOME` is the way back, or 0; `ROOM` the distance to any zone."""

    table: Floats
    near: Ints
    edges: Floats
    straight: Floats  # spots by corners
    roundabout: Floats
    step: float
    limit: float
    early: float
    turning: float  # the share of a spot's value, up to the typical, that a change of lane loses
    typical: float


class Tours(NamedTuple):
    """The last row of each is a route of one, for a spot that is on no route."""

    spots: Ints  # drones by places; each route begins with the launch
    sizes: Ints
    totals: Floats  # drones by places by 4
    worth: Floats
    drone: Ints  # per spot, or -1
    place: Ints
    pieces: (
        Ints  # for two drafts: rows of drone, first place and last place, which may run backwards
    )
    copies: Ints

    @classmethod
    def of(cls, spots: Spots, routes: list[Ints], room: int) -> "Tours":
        """With these spots after the launch, and room for so many on a route."""
        rows, count = len(routes) + 1, len(spots.table)
        t = cls(
            np.zeros((rows, room), np.int64), np.array([*map(len, routes), 0]) + 1,
            np.zeros((rows, room, 4)), np.zeros(rows), np.full(count, -1),
            np.zeros(count, np.int64),
            np.zeros((2, 6, 3), np.int64), np.zeros((2, 2 * room + 1), np.int64),
        )  # fmt: skip
        for drone, route in enumerate(routes):
            t.spots[drone, 1 : 1 + len(route)] = route
        return t


@helper
def _detour(s: Spots, a: int, b: int, direct: float) -> float:
    if not crosses(s.edges, s.table[a, X], s.table[a, Y], s.table[b, X], s.table[b, Y]):
        return direct
    best = math.inf
    for corner in range(s.straight.shape[1]):
        best = min(best, s.straight[a, corner] + s.roundabout[b, corner])
    return best


@inline
def _leg(s: Spots, a: int, b: int) -> float:
    length = math.sqrt((s.table[a, X] - s.table[b, X]) ** 2 + (s.table[a, Y] - s.table[b, Y]) ** 2)
    if length >= s.table[a, ROOM] + s.table[b, ROOM]:
        length = _detour(s, a, b, length)
    if abs(s.table[a, LANE] - s.table[b, LANE]) <= 2 and s.table[a, LAYER] == s.table[b, LAYER]:
        return length
    # No leg can sweep a spot's ground in less than a step.
    return max(length, s.step * (1 if s.table[a, LAYER] == s.table[b, LAYER] else LAYER_CHANGE))


@inline
def _waste(s: Spots, a: int, b: int) -> float:
    """Sweeps overlap inside a turn."""
    same = abs(s.table[a, LANE] - s.table[b, LANE]) <= 2
    return 0.0 if same else float(s.turning * min(s.table[a, VALUE], s.table[b, VALUE], s.typical))


@inline
def _worth(s: Spots, value: float, moment: float, length: float, toll: float) -> float:
    over = max(length - s.limit, 0.0) / s.step
    return s.early * value - moment / s.limit - toll * over * (1 + 0.1 * over)


@inline
def _price(s: Spots, t: Tours, draft: int, count: int, toll: float) -> float:
    metres, value, moment, waste, end = 0.0, 0.0, 0.0, 0.0, -1
    for piece in range(count):
        drone, first, last = (
            t.pieces[draft, piece, 0],
            t.pieces[draft, piece, 1],
            t.pieces[draft, piece, 2],
        )
        low, high = min(first, last), max(first, last)
        if piece:
            metres += _leg(s, end, t.spots[drone, first])
            waste += _waste(s, end, t.spots[drone, first])
        waste += t.totals[drone, high, WASTE] - t.totals[drone, low, WASTE]
        own = s.table[t.spots[drone, low], VALUE]
        values = t.totals[drone, high, VALUES] - t.totals[drone, low, VALUES] + own
        moments = (
            t.totals[drone, high, MOMENTS]
            - t.totals[drone, low, MOMENTS]
            + own * t.totals[drone, low, METRES]
        )
        moment += metres * values + abs(moments - t.totals[drone, first, METRES] * values)
        metres += t.totals[drone, high, METRES] - t.totals[drone, low, METRES]
        value, end = value + values, t.spots[drone, last]
    return _worth(s, value - waste, moment, metres + s.table[end, HOME], toll)


@helper
def _total_up(s: Spots, t: Tours, drone: int, since: int, toll: float) -> None:
    totals, spot = t.totals[drone], t.spots[drone, t.sizes[drone] - 1]
    for place in range(max(since, 1), t.sizes[drone]):
        spot = t.spots[drone, place]
        metres = totals[place - 1, METRES] + _leg(s, t.spots[drone, place - 1], spot)
        totals[place, METRES] = metres
        totals[place, VALUES] = totals[place - 1, VALUES] + s.table[spot, VALUE]
        totals[place, MOMENTS] = totals[place - 1, MOMENTS] + s.table[spot, VALUE] * metres
        totals[place, WASTE] = totals[place - 1, WASTE] + _waste(s, t.spots[drone, place - 1], spot)
        t.drone[spot], t.place[spot] = drone, place
    end = totals[t.sizes[drone] - 1]
    t.worth[drone] = _worth(
        s, end[VALUES] - end[WASTE], end[MOMENTS], end[METRES] + s.table[spot, HOME], toll
    )


@inline
def _add(t: Tours, draft: int, count: int, drone: int, low: int, high: int, turned: bool) -> int:
    """Add the places from low to high, if there are any, to a draft."""
    t.pieces[draft, count, 0] = drone
    t.pieces[draft, count, 1], t.pieces[draft, count, 2] = (high, low) if turned else (low, high)
    return count + (low <= high)


@inline
def _write(t: Tours, draft: int, count: int) -> int:
    size = 0
    for piece in range(count):
        drone, first, last = (
            t.pieces[draft, piece, 0],
            t.pieces[draft, piece, 1],
            t.pieces[draft, piece, 2],
        )
        for offset in range(abs(last - first) + 1):
            t.copies[draft, size], size = (
                t.spots[drone, first + (offset if last > first else -offset)],
                size + 1,
            )
    return size


@inline
def _draft(s: Spots, t: Tours, one: int, i: int, spot: int) -> tuple[int, int, int]:
    """Draft a change that puts a spot after place i of a route.

    Returns the other route that changes, or -1, and the number of pieces in each draft.
    """
    two, j, kind, end = t.drone[spot], t.place[spot], uniform(), t.sizes[one] - 1
    count = _add(t, 0, 0, one, 0, i, False)
    if kind < 0.08 or spot == 0:  # Or leave out the next spot or two instead.
        return -1, _add(t, 0, count, one, i + 2 + below(2), end, False), 0
    if two < 0:
        spare = len(t.sizes) - 1
        t.spots[spare, 0], t.totals[spare, 0, VALUES] = spot, s.table[spot, VALUE]
        count = _add(t, 0, count, spare, 0, 0, False)
        skip = below(3) if kind < 0.5 else 0
        return -1, _add(t, 0, count, one, i + 1 + skip, end - (kind > 0.75), False), 0
    last = t.sizes[two] - 1
    if kind < 0.4 and two != one:
        count = _add(t, 0, count, two, j, last, False)
        return two, count, _add(t, 1, _add(t, 1, 0, two, 0, j - 1, False), one, i + 1, end, False)
    if kind < 0.4:  # Turn round the stretch between the two, on either side of them.
        low, high = min(i, j) + (kind < 0.28), max(i, j) - (kind >= 0.28)
        if low == 0:
            return -1, 0, 0
        count = _add(t, 0, _add(t, 0, 0, one, 0, low - 1, False), one, low, high, True)
        return -1, _add(t, 0, count, one, high + 1, end, False), 0

    # Move a stretch that begins at the spot and, if it can, ends beside the spot after place i.
    k = j
    if kind > 0.6:
        other = s.near[t.spots[one, min(i + 1, end)], below(8)]
        k = t.place[other] if t.drone[other] == two else j
    low, high = min(j, k), max(j, k)
    if two != one:
        count = _add(t, 0, _add(t, 0, count, two, low, high, k < j), one, i + 1, end, False)
        return (
            two,
            count,
            _add(t, 1, _add(t, 1, 0, two, 0, low - 1, False), two, high + 1, last, False),
        )
    if i < low:
        count = _add(t, 0, _add(t, 0, count, one, low, high, k < j), one, i + 1, low - 1, False)
        return -1, _add(t, 0, count, one, high + 1, end, False), 0
    if i <= high:
        return -1, 0, 0
    count = _add(t, 0, _add(t, 0, 0, one, 0, low - 1, False), one, high + 1, i, False)
    return -1, _add(t, 0, _add(t, 0, count, one, low, high, k < j), one, i + 1, end, False), 0


@kernel
def anneal(s: Spots, t: Tours, steps: int, heat: float, toll: float, seed: int) -> None:
    """`toll` is the cost of each step beyond the limit, at first."""
    reseed(seed)
    drones, room = len(t.sizes) - 1, t.spots.shape[1]
    for drone in range(drones):
        _total_up(s, t, drone, 1, toll)
    for _ in range(steps):
        one = below(drones)
        i = t.sizes[one] - 1 if uniform() < 0.02 else below(t.sizes[one])
        far = uniform() < 0.01
        spot = (
            below(len(s.near))
            if far
            else s.near[t.spots[one, i], int(s.near.shape[1] * uniform() ** 2)]
        )
        two, count, other = _draft(s, t, one, i, spot)
        if count == 0:
            continue
        gain = _price(s, t, 0, count, toll) - t.worth[one]
        if two >= 0:
            gain += _price(s, t, 1, other, toll) - t.worth[two]
        if not (gain > -12 * heat and gain > heat * math.log(1 - uniform())):
            continue
        sizes = _write(t, 0, count), _write(t, 1, other)
        if max(sizes) > room:
            continue
        for draft in range(1 + (two >= 0)):
            drone = two if draft else one
            for place in range(t.pieces[draft, 0, 2] + 1, t.sizes[drone]):
                if t.drone[t.spots[drone, place]] == drone:
                    t.drone[t.spots[drone, place]] = -1
            for place in range(t.pieces[draft, 0, 2] + 1, sizes[draft]):
                t.spots[drone, place] = t.copies[draft, place]
            t.sizes[drone] = sizes[draft]
            _total_up(s, t, drone, t.pieces[draft, 0, 2] + 1, toll)
