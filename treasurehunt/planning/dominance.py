"""The pruning rule of dominance, which never loses the best plan."""

from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.jit import kernel
from treasurehunt.planning.labels import Growth, Labels


class _Front(NamedTuple):
    """The labels that nothing dominates, a cell after another."""

    begin: Ints
    seen: Ints
    distance: Floats


class Dominance:
    """Drop a branch if another has reached its cell no later, having seen all that it has."""

    def __init__(self, cells: int) -> None:
        self._front = _Front(np.zeros(cells + 1, np.int64), np.zeros(0, np.int64), np.zeros(0))

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        order = np.lexsort((-np.bitwise_count(tips.seen).astype(int), tips.distance, tips.cell))
        old, keep = self._front, np.zeros(len(order), bool)
        room = old.begin[-1] + len(order)
        self._front = _Front(old.begin.copy(), np.empty(room, np.int64), np.empty(room))
        _sift(tips.cell, tips.seen, tips.distance, order, old, self._front, keep)
        return keep


@kernel
def _sift(
    cell: Ints, seen: Ints, distance: Floats, order: Ints, old: _Front, new: _Front, keep: Bools
) -> None:
    end, rank = 0, 0
    for here in range(len(old.begin) - 1):
        first = end
        for index in range(old.begin[here], old.begin[here + 1]):
            new.seen[end], new.distance[end], end = old.seen[index], old.distance[index], end + 1
        while rank < len(order) and cell[order[rank]] == here:
            tip, rank = order[rank], rank + 1
            mine, way, beaten, beats = seen[tip], distance[tip], 0, 0
            # With no way out of this loop, it runs many comparisons at once.
            for index in range(np.uint64(first), np.uint64(end)):
                theirs, length = new.seen[index], new.distance[index]
                beaten += (theirs & mine == mine) & (length <= way * (1 + 1e-14))
                beats += (theirs & mine == theirs) & (length >= way)
            if beaten:
                continue
            if beats:
                last, end = end, first
                for index in range(first, last):
                    theirs, length = new.seen[index], new.distance[index]
                    new.seen[end], new.distance[end] = theirs, length
                    end += (theirs & mine != theirs) | (length < way)
            new.seen[end], new.distance[end], keep[tip], end = mine, way, True, end + 1
        new.begin[here + 1] = end
