"""Which cells a route can use at all, given the arcs' directions and the budget."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Bools, Floats
from treasurehunt.errors import NoRouteError
from treasurehunt.planning.hunt import Hunt


@dataclass(frozen=True)
class Reach:
    """Shortest distances from the start and to the goal, and what follows from them."""

    from_start: Floats
    to_goal: Floats
    limit: float  # the budget, with room for rounding
    usable: Bools  # per cell: on some route within the budget
    detour: Floats  # per target: the shortest route that sees it, whatever the budget

    @classmethod
    def of(cls, hunt: Hunt) -> "Reach":
        """Raises `NoRouteError` where the goal is out of reach."""
        from_start = dijkstra(hunt.arcs, indices=hunt.start)
        to_goal = dijkstra(hunt.arcs.T, indices=hunt.goal)
        shortest = from_start[hunt.goal]
        limit = np.inf if hunt.budget is None else hunt.budget * (1 + 1e-12)
        if shortest == np.inf:
            start, goal = hunt.cells[hunt.start], hunt.cells[hunt.goal]
            raise NoRouteError(f"no path leads from the start, {start!r}, to the goal, {goal!r}")
        if shortest > limit:
            raise NoRouteError(
                f"the budget is {hunt.budget:g}, but the way to the goal is {shortest:.6g} long"
            )
        through = from_start + to_goal
        usable = (through <= limit) & (through < np.inf)
        return cls(from_start, to_goal, limit, usable, least_per_target(hunt.sees, through))

    @property
    def in_range(self) -> Bools:
        """Per target: some route within the budget sees it."""
        return (self.detour <= self.limit) & (self.detour < np.inf)


def least_per_target(sees: sparse.csr_array, per_cell: Floats) -> Floats:
    """For each target, the least of `per_cell` over the cells that see it."""
    least = np.full(sees.shape[1], np.inf)
    np.minimum.at(least, sees.indices, np.repeat(per_cell, np.diff(sees.indptr)))
    return least


def shortest_walk(hunt: Hunt) -> list[int]:
    """The cells of a shortest way from the start to the goal, which must be in reach."""
    _, parent = dijkstra(hunt.arcs, indices=hunt.start, return_predecessors=True)
    walk = [hunt.goal]
    while walk[-1] != hunt.start:
        walk.append(int(parent[walk[-1]]))
    return walk[::-1]
