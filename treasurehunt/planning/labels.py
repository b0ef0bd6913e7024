"""The connectivity tree (Cai 2008, 4.2), grown a time step at a time and pruned by rules.

A label is the tip of a branch: a cell, the targets seen so far, and the distance travelled.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Bools, Floats, Ints, spans
from treasurehunt.planning.bounds import detour_bound, detours_from_every_cell, entry_shares
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach

MAX_TARGETS = 32  # A cell's number and the targets seen share one 64-bit key.


class Labels(NamedTuple):
    """Labels as parallel arrays. `seen` is a bit mask, and `parent` an index into the tree."""

    cell: Ints
    seen: Ints
    distance: Floats
    parent: Ints

    def take(self, which: Bools | Ints) -> "Labels":
        return Labels(self.cell[which], self.seen[which], self.distance[which], self.parent[which])


Rule = Callable[[Labels], Bools]
"""Says which of a time step's new labels to keep."""


@dataclass(frozen=True)
class WithinBudget:
    """Keeps labels that can still reach the goal."""

    reach: Reach

    def __call__(self, labels: Labels) -> Bools:
        whole = labels.distance + self.reach.to_goal[labels.cell]
        return (whole <= self.reach.limit) & (whole < np.inf)


class Equivalence:
    """Keeps the shortest branch to each cell with each set of targets seen."""

    def __init__(self) -> None:
        self._keys = np.array([np.iinfo(np.int64).max])  # The last key ends every search.
        self._shortest = np.array([np.inf])

    def __call__(self, labels: Labels) -> Bools:
        keys = labels.cell << MAX_TARGETS | labels.seen
        order = np.lexsort((labels.distance, keys))
        best = order[np.diff(keys[order], prepend=-1) != 0]
        keys, distance = keys[best], labels.distance[best]
        place = np.searchsorted(self._keys, keys)
        new = self._keys[place] != keys
        shorter = ~new & (distance < self._shortest[place] * (1 - 1e-14))
        self._shortest[place[shorter]] = distance[shorter]
        self._keys = np.insert(self._keys, place[new], keys[new])
        self._shortest = np.insert(self._shortest, place[new], distance[new])
        keep = np.zeros(len(labels.cell), bool)
        keep[best[new | shorter]] = True
        return keep


class ProfitBound:
    """Keeps labels that might beat the best plan so far. For one robot and prizes that add up."""

    def __init__(self, hunt: Hunt, reach: Reach, targets: Ints, prizes: Floats, floor: float):
        self._price, self._reach, self._floor = hunt.weights.distance, reach, floor
        self._prizes = prizes[targets]
        self._gains = np.maximum(self._prizes - self._price * entry_shares(hunt)[targets], 0.0)
        detours = detours_from_every_cell(hunt, reach, targets)
        self._order = np.argsort(detours, axis=1)
        self._detours = np.take_along_axis(detours, self._order, axis=1)

    def __call__(self, labels: Labels) -> Bools:
        order, detours = self._order[labels.cell], self._detours[labels.cell]
        seen = (labels.seen[:, None] >> order & 1).astype(bool)
        prizes, direct = self._prizes[order], self._reach.to_goal[labels.cell]
        earned = (prizes * seen).sum(axis=1) - self._price * labels.distance
        # Any label can go straight to the goal, which is a plan too.
        self._floor = (earned - self._price * direct).max(initial=self._floor)
        whole = labels.distance[:, None] + detours
        left = ~seen & (whole <= self._reach.limit) & (whole < np.inf)
        to_come = np.minimum(
            detour_bound(prizes * left, detours, direct, self._price),
            (self._gains[order] * left).sum(axis=1),
        )
        keep: Bools = earned + to_come >= self._floor - 1e-9 * (1 + abs(self._floor))
        return keep


def grow_tree(
    hunt: Hunt, targets: Ints, rules: Sequence[Rule], max_labels: int, deadline: float
) -> Labels | None:
    """All labels that the rules keep; None if more than `max_labels` come up or time runs out."""
    sees = hunt.sees[:, targets].astype(np.int64) @ (1 << np.arange(len(targets)))
    begins, heads = hunt.arcs.indptr.astype(np.int64), hunt.arcs.indices.astype(np.int64)
    tips = Labels(np.array([hunt.start]), sees[[hunt.start]], np.zeros(1), np.array([-1]))
    steps, stored, tried = [], 0, 0
    while len(tips.cell):
        for rule in rules:
            tips = tips.take(rule(tips))
        steps.append(tips)
        first, last = begins[tips.cell], begins[tips.cell + 1]
        tried += int((last - first).sum())
        if tried > max_labels or time.perf_counter() > deadline:
            return None
        parent, arc = spans(first, last)
        tips = Labels(
            heads[arc],
            tips.seen[parent] | sees[heads[arc]],
            tips.distance[parent] + hunt.arcs.data[arc],
            stored + parent,
        )
        stored += len(first)
    return Labels(*map(np.concatenate, zip(*steps, strict=True)))


def branch(tree: Labels, leaf: int) -> list[int]:
    """The cells from the root to a label."""
    cells = []
    while leaf >= 0:
        cells.append(int(tree.cell[leaf]))
        leaf = tree.parent[leaf]
    return cells[::-1]
