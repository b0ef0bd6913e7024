"""Upper bounds on what a route can still earn."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach, least_per_target
from treasurehunt.planning.worth import Worth


def detour_bound(prizes: Floats, detours: Floats, direct: Floats, price: float) -> Floats:
    """A route is at least as long as the longest of the detours to its targets.

    Each row has its targets in order of `detours`, and a zero prize for those out of range.
    """
    cost = price * np.where(prizes > 0, detours, 0.0)
    gains = np.where(prizes > 0, np.cumsum(prizes, axis=1) - cost, -np.inf)
    best: Floats = np.maximum(gains.max(axis=1, initial=-np.inf), -price * direct)
    return best


def entry_shares(hunt: Hunt) -> Floats:
    """Per target, a distance that seeing it must cost, with no arc charged twice.

    Every cell of a route but the start is entered by an arc of its own. The shortest arc into
    a cell is shared among the targets that it sees.
    """
    entry = np.full(len(hunt.cells), np.inf)
    np.minimum.at(entry, hunt.arcs.indices, hunt.arcs.data)
    entry[hunt.start] = 0.0
    return least_per_target(hunt.sees, entry / np.maximum(np.diff(hunt.sees.indptr), 1))


def detours_from_every_cell(hunt: Hunt, reach: Reach, targets: Ints) -> Floats:
    """Cells by targets: the shortest way from the cell, past a view of the target, to the goal."""
    # In the reversed graph, one extra node per target leads to its views, at their distance home.
    views = hunt.sees[:, targets].T.tocsr().astype(float)
    views.data = reach.to_goal[views.indices]
    graph = sparse.vstack([hunt.arcs.T.tocsr(), views], format="csr")
    graph.resize(graph.shape[0], graph.shape[0])
    cells = len(hunt.cells)
    detours: Floats = dijkstra(graph, indices=cells + np.arange(len(targets)))[:, :cells].T
    return detours


def upper_bound(worth: Worth) -> float:
    """No plan scores more than this."""
    hunt, reach, prizes = worth.hunt, worth.reach, worth.prizes
    if not worth.additive:
        return worth.ceiling() - hunt.weights.distance * float(reach.to_goal[hunt.start])
    price, wanted = hunt.weights.distance, np.flatnonzero(prizes)
    wanted = wanted[np.argsort(reach.detour[wanted])]
    direct = reach.to_goal[[hunt.start]]
    by_detour = detour_bound(prizes[None, wanted], reach.detour[None, wanted], direct, price)[0]

    # A knapsack of entry shares, in which targets may be taken in part.
    shares = entry_shares(hunt)[wanted]
    gains = np.maximum(prizes[wanted] - price * shares, 0.0)
    shares = np.maximum(shares, 1e-100)
    order = np.argsort(-gains / shares)
    room = hunt.robots * reach.limit - (np.cumsum(shares[order]) - shares[order])
    by_entry = gains[order] @ np.clip(room / shares[order], 0.0, 1.0)
    if hunt.budget == 0:
        by_entry = gains.sum()
    return float(min(by_detour, by_entry))
