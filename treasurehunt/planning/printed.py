"""The pruning rules of Cai 2008, Appendix C, as printed. Each can lose the best plan."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Bools
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.labels import Growth, Labels
from treasurehunt.planning.reach import shortest_walk
from treasurehunt.planning.rules import Equivalence


def no_step_back(tips: Labels, tree: Growth) -> Bools:
    """A branch may not return to the cell that it has just left, and so never leaves a dead end."""
    if tree.time < 2:
        return np.ones(len(tips.cell), bool)
    keep: Bools = tree.stored.cell[tree.stored.parent[tips.parent]] != tips.cell
    return keep


def end_at_goal(tips: Labels, tree: Growth) -> Bools:
    """A branch that has come to the goal does not go on."""
    if tree.time < 2:
        return np.ones(len(tips.cell), bool)
    keep: Bools = tree.stored.cell[tips.parent] != tree.hunt.goal
    return keep


class OneLabelPerVoidCell(Equivalence):
    """Equivalence, but only the shortest branch to a void cell is kept, whatever it has seen."""

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        observes = np.diff(tree.hunt.sees.indptr)[tips.cell] > 0
        return super().__call__(tips._replace(seen=tips.seen * observes), tree)


class OneLabelPerSetOfCells:
    """Keep the shortest branch to a void cell, and for each set of observation cells visited.

    Sets of cells far outnumber sets of targets, where a target is seen from many cells.
    """

    def __init__(self, hunt: Hunt) -> None:
        self._observes = np.diff(hunt.sees.indptr) > 0
        self._visited = [0]  # per stored label, after a blank: its observation cells, as bits
        self._shortest: dict[int, float] = {}  # by that set or, for a void cell, by ~cell

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        fresh = tree.stored.take(slice(len(self._visited) - 1, None))
        self._visited += map(self._with, fresh.parent.tolist(), fresh.cell.tolist())
        keep = np.zeros(len(tips.cell), bool)
        for tip in np.argsort(tips.distance, kind="stable"):
            cell, distance = int(tips.cell[tip]), float(tips.distance[tip])
            key = self._with(tips.parent[tip], cell) if self._observes[cell] else ~cell
            if distance < self._shortest.get(key, math.inf):
                self._shortest[key], keep[tip] = distance, True
        return keep

    def _with(self, parent: int, cell: int) -> int:
        return self._visited[parent + 1] | (1 << cell if self._observes[cell] else 0)


class DistanceLimit:
    """d_M: stay within a distance of the tip of the shortest branch that observes nothing.

    That branch is the shortest way to the goal through the fewest observation cells, and its tip
    waits at the goal once it is there.
    """

    def __init__(self, hunt: Hunt, limit: float) -> None:
        arcs = hunt.arcs.copy()
        arcs.data += (1 + arcs.data.sum()) * (np.diff(hunt.sees.indptr) > 0)[arcs.indices]
        self._walk, self._limit = shortest_walk(replace(hunt, arcs=arcs)), limit

    def __call__(self, tips: Labels, tree: Growth) -> Bools:
        centre = self._walk[min(tree.time, len(self._walk) - 1)]
        near: Bools = dijkstra(tree.hunt.arcs, indices=centre, limit=self._limit) < np.inf
        return near[tips.cell]
