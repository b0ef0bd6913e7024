"""The local search's compiled loops."""

import math

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import below, helper, inline, kernel, reseed, uniform
from treasurehunt.planning import tours
from treasurehunt.planning.dijkstra import HEAP, SETTLED, Dijkstra, explore, forget
from treasurehunt.planning.distances import Rows
from treasurehunt.planning.rebuild import Scratch, drop_if_poor, insert, rebuild
from treasurehunt.planning.reorder import reorder
from treasurehunt.planning.tours import (
    AIM,
    BEST,
    BUDGET,
    PRICE,
    PRIZE,
    TOLL,
    TRUE_PRICE,
    Prizes,
    Tours,
)

REORDERS = 6  # per rebuild, each far cheaper


@kernel
def find_near(g: Dijkstra, p: Prizes, radius: float, listed: Ints) -> None:
    """Fill `p.near`: for each target, the others whose views are closest to its own."""
    for target in range(len(p.value)):
        begin, views = p.views_begin[target], p.views_begin[target + 1] - p.views_begin[target]
        found, out_to, everything = 0, radius, False
        listed[target] = target
        while found < p.near.shape[1] and not everything:
            for index in range(views):
                g.lists[HEAP, index] = p.views[begin + index]
            count, everything = explore(g, views, 0, out_to)
            for index in range(count):
                cell = g.lists[SETTLED, index]
                if cell < len(p.sees_begin) - 1:
                    for entry in range(p.sees_begin[cell], p.sees_begin[cell + 1]):
                        if listed[p.sees[entry]] != target and found < p.near.shape[1]:
                            listed[p.sees[entry]], p.near[target, found] = target, p.sees[entry]
                            found += 1
            forget(g, count)
            out_to *= 1.5


@kernel
def load(t: Tours, p: Prizes, robot: int, stops: Ints, legs: Floats) -> None:
    """Give an idle robot these stops, but for those that add nothing. `legs` has one more."""
    a, leg = t.first[robot], legs[0]
    for index, stop in enumerate(stops):
        if tours.prize_of(t, p, stop, 0) > 0:
            tours.edit(t, p, stop, a, leg, 0.0)
            tours.commit(t)
            a, leg = stop, 0.0
        leg += legs[index + 1]
    if a != t.first[robot]:
        tours.set_leg(t, a, leg)


@helper
def _record(t: Tours, best: Ints, best_legs: Floats, keep: bool) -> bool:
    """Whether these are the best routes yet within the budget; if so and `keep`, copy them."""
    total = t.state[PRIZE]
    for robot in range(len(t.length)):
        total -= t.state[TRUE_PRICE] * t.length[robot]
        if t.length[robot] > t.state[BUDGET]:
            return False
    if total <= t.state[BEST] + 1e-15 * abs(total):
        return False
    if keep:
        t.state[BEST], count = total, 0
        for robot in range(len(t.first)):
            node = t.first[robot]
            while node >= 0:
                best[count], best_legs[count] = node, t.leg[node]
                count, node = count + 1, t.after[node]
    return True


@inline
def _adjust_tolls(t: Tours, step: float) -> None:
    total = 0.0
    for robot in range(len(t.toll)):
        toll = t.toll[robot] * (1 + step if t.length[robot] > t.state[AIM] else 1 - step)
        t.toll[robot] = max(toll, 1e-3 * t.state[PRICE], 0.2 * t.state[TOLL])
        total += t.toll[robot]
    t.state[TOLL] = total / len(t.toll)


@kernel
def anneal(
    t: Tours,
    p: Prizes,
    rows: Rows,
    s: Scratch,
    best: Ints,
    best_legs: Floats,
    first_choice: Ints,
    steps: int,
    heat: float,
    toll_step: float,
    seed: int,
) -> None:
    """Put in the targets of `first_choice`, then take `steps` steps at one temperature.

    `heat` is a distance. The best routes within the budget are kept in `best`, end to end.
    """
    reseed(seed)
    for target in first_choice:
        if t.cover[target] == 0:
            insert(t, p, rows, s, target, 0.25, 0)
            tours.commit(t)
    targets = len(p.value)
    pause, wait = targets // 200, 0  # Copying long routes at every gain would take all the time.
    for _ in range(steps):
        # Work mostly on and beside the routes, however many targets lie far from them.
        centre = below(targets)
        for _ in range(20):
            if t.cover[centre] or uniform() < 0.15:
                break
            centre = below(targets)
        temperature = heat * (t.state[PRICE] + t.state[TOLL])
        before = tours.score(t)
        rebuild(t, p, rows, s, centre)
        if tours.score(t) >= before + temperature * math.log(1 - uniform()):
            tours.commit(t)
        else:
            tours.undo(t, p)
        for _ in range(REORDERS):
            stop = t.holder[below(targets)]
            if stop >= 0:
                drop_if_poor(t, p, rows, stop)
                tours.commit(t)
                if t.robot[stop] >= 0:
                    reorder(t, p, rows, stop, -temperature * math.log(1 - uniform()))

        wait -= 1
        if _record(t, best, best_legs, wait <= 0) and wait <= 0:
            wait = pause
        if t.state[TOLL] > 0:
            _adjust_tolls(t, toll_step)
    _record(t, best, best_legs, True)
