"""Finding the inequalities that a fractional route breaks, and that every real route keeps."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from treasurehunt.arrays import Bools, Floats, Ints, offsets
from treasurehunt.jit import kernel

SLACK = 0.01  # An inequality that is broken by less is not worth a row.
TINY = 1e-7


def cut_off_sets(
    ends: Ints, used: Floats, views: sparse.csr_array, visited: Floats, seen: Floats, goal: int
) -> tuple[Ints, Bools]:
    """Targets, and for each a set of stops that the route enters less often than it claims.

    A route that sees a target either crosses twice the border of any set of stops, or stops at
    a view outside the set. `ends` are the links' two nodes, and `used` is how much each is used.
    """
    nodes, targets = len(visited), np.argsort(-seen, kind="stable")
    live = np.flatnonzero(used > TINY)
    # One more node per target drains its views. The start and the goal are one source.
    view = np.flatnonzero(visited[views.indices] > TINY)
    drain = nodes + np.searchsorted(views.indptr, view, "right") - 1
    pairs = np.r_[np.where(ends[live] <= goal, 0, ends[live]), np.c_[views.indices[view], drain]]
    width = np.r_[used[live], 2 * visited[views.indices[view]]]
    capacity = np.c_[width, width * (pairs[:, 1] < nodes)].ravel()
    tails, size = pairs.ravel(), nodes + len(seen)
    arcs = np.argsort(tails, kind="stable")
    sets, scratch = np.zeros((len(seen), nodes), bool), np.zeros((2, size), np.int64)
    network = offsets(tails[arcs], size), arcs, tails, capacity
    _least_cuts(*network, targets, 2 * seen - SLACK, capacity.copy(), scratch, sets)
    found = np.flatnonzero(sets.any(axis=1))
    return found, sets[found]


@kernel
def _least_cuts(
    begin: Ints, arcs: Ints, tails: Ints, capacity: Floats, targets: Ints, needs: Floats,
    room: Floats, scratch: Ints, sets: Bools,
) -> None:  # fmt: skip
    """Push flow to each target from node 0. Arc `a ^ 1` is the reverse of arc `a`."""
    queue, onward, nodes = scratch[0], scratch[1], sets.shape[1]
    for target in targets:
        need, sink = needs[target], nodes + target
        for arc in range(len(room) if need > 0 else 0):
            room[arc] = capacity[arc]
        while need > 0:
            for node in range(len(onward)):
                onward[node] = -1
            queue[0], onward[sink], first, last = sink, 0, 0, 1
            while first < last and onward[0] < 0:
                for index in range(begin[queue[first]], begin[queue[first] + 1]):
                    arc = arcs[index] ^ 1
                    if room[arc] > TINY and onward[tails[arc]] < 0 and tails[arc] < nodes:
                        queue[last], onward[tails[arc]], last = tails[arc], arc, last + 1
                first += 1
            if onward[0] < 0:
                for index in range(1, last):
                    sets[target, queue[index]] = True
                break
            flow, node = np.inf, 0
            while node != sink:
                flow, node = min(flow, room[onward[node]]), tails[onward[node] ^ 1]
            need, node = need - flow, 0
            while node != sink:
                room[onward[node]] -= flow
                room[onward[node] ^ 1] += flow
                node = tails[onward[node] ^ 1]


def odd_borders(ends: Ints, used: Floats, nodes: int, goal: int) -> Iterator[tuple[Ints, Ints]]:
    """The links across a border, and an odd number of them that would leave the route stuck.

    A route crosses any border between stops an even number of times (a blossom inequality).
    """
    live = np.flatnonzero(used > TINY)
    given = set()
    for margin in (TINY, 0.2, 0.4):
        inner = live[(abs(used[live] - 0.5) < 0.5 - margin) & (ends[live, 0] > goal)]
        inner = inner[ends[inner, 1] > goal]
        graph = sparse.csr_array((used[inner], tuple(ends[inner].T)), (nodes, nodes))
        part = connected_components(graph, directed=False)[1]
        for handle in np.flatnonzero(np.bincount(part) > 2):
            inside = part == handle
            across = live[inside[ends[live, 0]] != inside[ends[live, 1]]]
            single = across[ends[across].min(axis=1) > goal]  # Others may be used twice.
            if not len(single):
                continue
            teeth = used[single] > 0.5
            teeth[np.argmin(abs(used[single] - 0.5))] ^= teeth.sum() % 2 == 0
            total = used[across].sum() + (1 - 2 * used[single[teeth]]).sum()
            if total < 1 - SLACK and inside.tobytes() not in given:
                given.add(inside.tobytes())
                yield np.flatnonzero(inside[ends[:, 0]] != inside[ends[:, 1]]), single[teeth]
