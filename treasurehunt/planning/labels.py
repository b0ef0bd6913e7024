"""Growing the connectivity tree a time step at a time, by label correcting (Cai 2008, 4.2).

A label is the tip of a branch: a cell, the targets seen so far, and the distance travelled.
"""

import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from treasurehunt.arrays import Bools, Floats, Ints, spans
from treasurehunt.planning.worth import Worth

MAX_TARGETS = 32  # A cell's number and the targets seen share one 64-bit key.
TRIED_PER_STORED = 16  # A search also stops when it has tried this many times its limit.

Ending = Literal["complete", "label limit", "time limit"]


class Labels(NamedTuple):
    """Labels as parallel arrays.

    `cell` is an index into the hunt's cells, `seen` has a bit for each of the tree's targets, and
    `parent` is an index into the labels stored so far, or -1 for the root.
    """

    cell: Ints
    seen: Ints
    distance: Floats
    parent: Ints

    def take(self, which: Bools | Ints | slice) -> "Labels":
        return Labels(self.cell[which], self.seen[which], self.distance[which], self.parent[which])


class Growth:
    """A tree as it grows: what a pruning rule may look at.

    Attributes
    ----------
    targets
        The targets that could pay, as indices into the hunt's. Bit i of a label is `targets[i]`.
    time
        The time step of the tips that are being judged.
    """

    def __init__(self, worth: Worth) -> None:
        self.worth, self.hunt, self.targets, self.time = worth, worth.hunt, worth.wanted, 0
        none = np.zeros(0, np.int64)
        self._room, self._count = Labels(none, none, np.zeros(0), none), 0

    @property
    def stored(self) -> Labels:
        return self._room.take(slice(self._count))

    def grow(self, rules: Sequence["Rule"], max_labels: int, deadline: float) -> Ending:
        """Store every label that can reach the goal within the budget, and that the rules keep."""
        hunt, reach = self.hunt, self.worth.reach
        sees = hunt.sees[:, self.targets].astype(np.int64) @ (1 << np.arange(len(self.targets)))
        begins, heads = hunt.arcs.indptr.astype(np.int64), hunt.arcs.indices.astype(np.int64)
        tips = Labels(np.array([hunt.start]), sees[[hunt.start]], np.zeros(1), np.array([-1]))
        tried = 0
        while len(tips.cell):
            for rule in rules:
                tips = tips.take(np.asarray(rule(tips, self), bool)) if len(tips.cell) else tips
            if self._count + len(tips.cell) > max_labels:
                return "label limit"
            offset = self._store(tips)
            first, last = begins[tips.cell], begins[tips.cell + 1]
            tried += int((last - first).sum())
            if tried > TRIED_PER_STORED * max_labels:
                return "label limit"
            if time.perf_counter() > deadline:
                return "time limit"
            parent, arc = spans(first, last)
            cell, distance = heads[arc], tips.distance[parent] + hunt.arcs.data[arc]
            tips = Labels(cell, tips.seen[parent] | sees[cell], distance, offset + parent)
            if reach.limit < np.inf or not reach.usable.all():
                tips = tips.take(
                    reach.usable[cell] & (distance + reach.to_goal[cell] <= reach.limit)
                )
            self.time += 1
        return "complete"

    def _store(self, tips: Labels) -> int:
        offset, self._count = self._count, self._count + len(tips.cell)
        if self._count > len(self._room.cell):
            self._room = Labels._make(np.resize(column, 2 * self._count) for column in self._room)
        for column, new in zip(self._room, tips, strict=True):
            column[offset : self._count] = new
        return offset


Rule = Callable[[Labels, Growth], Bools]
"""Says which of a time step's new labels to keep."""
