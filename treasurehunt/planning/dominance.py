"""The pruning rule of dominance, which never loses the best plan."""

import numpy as np

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.jit import kernel
from treasurehunt.planning.labels import Growth, Labels


class Dominance:
    """Drop a branch if another has reached its cell no later, having seen all that it has."""

    def __init__(self, cells: int) -> None:
        # Each cell has a chain of the labels that nothing dominates: rows of (seen, next).
        self._first, self._used = np.full(cells, -1), 0
        self._links, self._distance = np.zeros((0, 2), np.int64), np.zeros(0)

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        room = self._used + len(tips.cell)
        if room > len(self._distance):
            self._links = np.resize(self._links, (2 * room, 2))
            self._distance = np.resize(self._distance, 2 * room)
        order = np.lexsort((-np.bitwise_count(tips.seen).astype(int), tips.distance))
        keep = np.zeros(len(order), bool)
        chains = self._first, self._links, self._distance, self._used
        self._used = _sift(tips.cell, tips.seen, tips.distance, order, *chains, keep)
        return keep


@kernel
def _sift(
    cell: Ints, seen: Ints, distance: Floats, order: Ints,
    first: Ints, links: Ints, distances: Floats, used: int, keep: Bools,
) -> int:  # fmt: skip
    for tip in order:
        before, link, mine = -1, first[cell[tip]], seen[tip]
        while link >= 0:
            theirs, following = links[link, 0], links[link, 1]
            if theirs & mine == mine and distances[link] <= distance[tip] * (1 + 1e-14):
                break
            if theirs & mine != theirs or distances[link] < distance[tip]:
                before = link
            elif before < 0:
                first[cell[tip]] = following
            else:
                links[before, 1] = following
            link = following
        if link < 0:
            links[used, 0], links[used, 1], distances[used] = mine, first[cell[tip]], distance[tip]
            first[cell[tip]], keep[tip], used = used, True, used + 1
    return used
