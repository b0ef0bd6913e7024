"""Pruning rules that never lose the best plan."""

import math

import numpy as np

from treasurehunt.arrays import Bools, Floats
from treasurehunt.planning.bounds import detour_bound, detours_from_every_cell, entry_shares
from treasurehunt.planning.labels import MAX_TARGETS, Growth, Labels
from treasurehunt.planning.worth import Worth

BATCH = 20_000  # labels bounded at a time, since each takes a row per target


def no_idle_loops(tips: Labels, tree: Growth) -> Bools:
    """Drop a branch that is back in a cell with nothing new. Without this no search would end."""
    keep, stored = np.ones(len(tips.cell), bool), tree.stored
    tip = np.flatnonzero(tips.parent >= 0)
    ancestor = tips.parent[tip]
    while len(tip):
        idle = stored.seen[ancestor] == tips.seen[tip]
        keep[tip[idle & (stored.cell[ancestor] == tips.cell[tip])]] = False
        idle &= keep[tip] & (stored.parent[ancestor] >= 0)
        tip, ancestor = tip[idle], stored.parent[ancestor[idle]]
    return keep


class Equivalence:
    """Keep the shortest branch to each cell with each set of targets seen."""

    def __init__(self) -> None:
        self._keys = np.array([np.iinfo(np.int64).max])  # The last key ends every search.
        self._shortest = np.array([np.inf])

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        keys = tips.cell << MAX_TARGETS | tips.seen
        order = np.argsort(keys, kind="stable")
        keys, distance = keys[order], tips.distance[order]
        first = np.flatnonzero(np.diff(keys, prepend=-1))
        shortest = np.minimum.reduceat(distance, first)
        ties = distance == np.repeat(shortest, np.diff(first, append=len(keys)))
        best = np.minimum.reduceat(np.where(ties, order, len(order)), first)

        place = np.searchsorted(self._keys, keys[first])
        new = self._keys[place] != keys[first]
        shorter = ~new & (shortest < self._shortest[place] * (1 - 1e-14))
        self._shortest[place[shorter]] = shortest[shorter]
        self._keys = np.insert(self._keys, place[new], keys[first[new]])
        self._shortest = np.insert(self._shortest, place[new], shortest[new])
        keep = np.zeros(len(keys), bool)
        keep[best[new | shorter]] = True
        return keep


class ProfitBound:
    """Keep branches that might match a known plan, whose score is `floor`. For one robot."""

    def __init__(self, worth: Worth, floor: float, deadline: float = math.inf) -> None:
        from treasurehunt.planning.relaxation import relax  # Tiny hunts need no numba.

        self._worth, self._floor, self._price = worth, floor, worth.hunt.weights.distance
        hunt, targets = worth.hunt, worth.wanted
        if not worth.additive:
            self._ceiling = worth.ceiling()
            return
        self._prizes = worth.prizes[targets]
        self._gains = np.maximum(self._prizes - self._price * entry_shares(hunt)[targets], 0.0)
        detours = detours_from_every_cell(hunt, worth.reach, targets)
        self._order = np.argsort(detours, axis=1)
        self._detours = np.take_along_axis(detours, self._order, axis=1)
        self.relaxation = relax(worth, floor, deadline)

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        batches = (tips.take(slice(at, at + BATCH)) for at in range(0, len(tips.cell), BATCH))
        best = np.concatenate([self._at_best(batch) for batch in batches])
        return best >= self._floor - 1e-9 * (1 + abs(self._floor))

    def _at_best(self, tips: Labels) -> Floats:
        reach = self._worth.reach
        direct, spent = reach.to_goal[tips.cell], self._price * tips.distance
        if not self._worth.additive:
            return self._ceiling - spent - self._price * direct
        order, detours = self._order[tips.cell], self._detours[tips.cell]
        seen, prizes = (tips.seen[:, None] >> order & 1).astype(bool), self._prizes[order]
        earned: Floats = (prizes * seen).sum(axis=1) - spent
        # Any label can go straight to the goal, which is a plan too.
        self._floor = (earned - self._price * direct).max(initial=self._floor)
        whole = tips.distance[:, None] + detours
        left = ~seen & (whole <= reach.limit) & (whole < np.inf)
        to_come = np.minimum(
            detour_bound(prizes * left, detours, direct, self._price),
            (self._gains[order] * left).sum(axis=1),
        )
        if self.relaxation:
            to_come = np.minimum(to_come, self.relaxation.to_come(tips))
        return np.asarray(earned + to_come)
