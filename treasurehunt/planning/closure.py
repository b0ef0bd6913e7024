"""A hunt reduced to the cells worth stopping at, each joined to each by a shortest path."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.planning.worth import Worth


@dataclass(frozen=True)
class Closure:
    """Node 0 is the start, node `goal` (0 or 1) the goal, and the others are stops.

    Attributes
    ----------
    views
        Targets by nodes: where each target that is still to be had can first come into view.
    certain
        The value of the targets that the start or the goal sees.
    linked
        Nodes by nodes: whether a best route could go straight from one to the other. Unless
        `directed`, only the upper triangle is used.
    """

    cells: Ints
    goal: int
    distance: Floats
    parents: NDArray[np.int32]  # nodes by all cells, on the shortest paths
    views: sparse.csr_array
    prizes: Floats
    certain: float
    linked: Bools
    directed: bool

    @classmethod
    def of(cls, worth: Worth) -> "Closure":
        hunt, reach = worth.hunt, worth.reach
        ends = list(dict.fromkeys([hunt.start, hunt.goal]))
        left = ~np.isin(worth.wanted, hunt.sees[ends].indices)
        entries = worth.entries[:, np.flatnonzero(left)]
        cells = np.r_[ends, np.flatnonzero(np.diff(entries.indptr))]
        to_all, parents = dijkstra(hunt.arcs, indices=cells, return_predecessors=True)
        distance, entries, goal = to_all[:, cells], entries[cells].astype(float), len(ends) - 1

        through = reach.from_start[cells, None] + distance + reach.to_goal[cells]
        linked = (through <= reach.limit * (1 + 1e-12)) & (through < np.inf)
        # A stop is worth going on to only if it adds a target.
        known = (hunt.sees[cells][:, worth.wanted[left]] @ entries.T).toarray()
        linked &= known < np.diff(entries.indptr)
        linked[goal + 1 :, goal] = True
        linked[1 : goal + 1] = False
        directed = hunt.robots > 1 or not np.allclose(distance, distance.T, rtol=1e-12, atol=0)
        linked = linked if directed else np.triu(linked | linked.T, 1)
        prizes, certain = worth.prizes[worth.wanted[left]], worth.prizes[worth.wanted[~left]].sum()
        return cls(
            cells, goal, distance, parents, entries.T.tocsr(), prizes, certain, linked, directed
        )

    def walk(self, nodes: list[int]) -> list[int]:
        """The hunt's cells along a route through these nodes."""
        walk = [int(self.cells[nodes[-1]])]
        for _, node in pairwise(reversed(nodes)):
            while walk[-1] != self.cells[node]:
                walk.append(int(self.parents[node, walk[-1]]))
        return walk[::-1]
