"""Shortest distances between stops, computed only as far out as the search asks.

Each stop has a row: a hash table of the stops within some radius. A question that the row cannot
answer widens it. Stops are the first cells of the graph. On a directed graph, row
`stop + backward` holds the distances *to* the stop.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import helper, inline, kernel

MAX_ENTRIES = 120_000_000  # 12 bytes each; all rows are forgotten when these are used up


class Dijkstra(NamedTuple):
    """The arcs, each cell's shortest first, and scratch space for searching them."""

    begin: Ints
    head: NDArray[np.int32]
    length: Floats
    reached: Floats
    parent: Ints
    settled: Ints
    heap: Ints
    place: Ints  # of each cell in the heap

    @classmethod
    def over(cls, arcs: sparse.csr_array) -> "Dijkstra":
        cells = arcs.shape[1]
        tails = np.repeat(np.arange(arcs.shape[0]), np.diff(arcs.indptr))
        order = np.argsort(tails + arcs.data / (2 * arcs.data.max(initial=1e-300)))
        scratch = (np.zeros(cells, np.int64) for _ in range(4))
        begin, head = arcs.indptr.astype(np.int64), arcs.indices[order].astype(np.int32)
        return cls(begin, head, arcs.data[order], np.full(cells, np.inf), *scratch)


class Rows(NamedTuple):
    offset: Ints
    mask: Ints  # of the hash table; -1 for a row with a place for every stop
    radius: Floats  # -1 before the first question
    key: NDArray[np.int32]
    value: Floats
    used: Ints
    stops: int
    backward: int
    first_radius: float
    graph: Dijkstra


def make_rows(arcs: sparse.csr_array, stops: int) -> Rows:
    """Empty rows for the first `stops` cells of a graph."""
    reverse = arcs.T.tocsr()
    arcs = reverse.T.tocsr()  # Both now have their entries in order.
    symmetric = all(
        np.array_equal(getattr(arcs, part), getattr(reverse, part))
        for part in ("indptr", "indices", "data")
    )
    both = arcs if symmetric else sparse.vstack([arcs, reverse], format="csr")
    graph, rows = Dijkstra.over(both), both.shape[0]
    entries = min(MAX_ENTRIES, 8 * stops * stops + 64)
    return Rows(
        offset=np.zeros(rows, np.int64),
        mask=np.zeros(rows, np.int64),
        radius=np.full(rows, -1.0),
        key=np.zeros(entries, np.int32),
        value=np.zeros(entries),
        used=np.ones(1, np.int64),  # Entry 0 stays empty, for rows that have nothing yet.
        stops=stops,
        backward=0 if symmetric else arcs.shape[0],
        first_radius=np.inf if stops * arcs.nnz < 5e6 else _short_way(graph),
        graph=graph,
    )


def _short_way(graph: Dijkstra) -> float:
    """A few times the length of a typical short arc."""
    first, last = graph.begin[:-1], graph.begin[1:] - 1
    lengths = graph.length[np.minimum(first + 4, last)[last >= first]]
    return 4 * float(np.median(lengths[lengths > 0])) if lengths.any() else np.inf


@inline
def _rise(g: Dijkstra, cell: int, at: int) -> None:
    while at > 0 and g.reached[g.heap[(at - 1) >> 1]] > g.reached[cell]:
        g.heap[at] = g.heap[(at - 1) >> 1]
        g.place[g.heap[at]] = at
        at = (at - 1) >> 1
    g.heap[at], g.place[cell] = cell, at


@helper
def explore(g: Dijkstra, sources: int, side: int, radius: float) -> tuple[int, bool]:
    """Settle the cells within `radius` of the first `sources` cells in `g.heap`.

    Returns their number, and whether nothing lies beyond. Call `forget` afterwards.
    """
    for at in range(sources):
        g.reached[g.heap[at]], g.parent[g.heap[at]], g.place[g.heap[at]] = 0.0, -1, at
    size, count, everything = sources, 0, True
    while size:
        cell = g.heap[0]
        g.settled[count] = cell
        count += 1
        size -= 1
        last, at = g.heap[size], 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            if child + 1 < size and g.reached[g.heap[child + 1]] < g.reached[g.heap[child]]:
                child += 1
            if g.reached[g.heap[child]] >= g.reached[last]:
                break
            g.heap[at] = g.heap[child]
            g.place[g.heap[at]] = at
            at = child
        g.heap[at], g.place[last] = last, at
        here = g.reached[cell]
        for arc in range(g.begin[side + cell], g.begin[side + cell + 1]):
            index = np.uint64(arc)  # An unsigned index needs no check for counting from the end.
            head, there = np.uint32(g.head[index]), here + g.length[index]
            if there > radius:
                everything = False
                break
            if there < g.reached[head]:
                if g.reached[head] == np.inf:
                    g.place[head] = size
                    size += 1
                g.reached[head], g.parent[head] = there, cell
                _rise(g, int(head), g.place[head])
    return count, everything


@inline
def forget(g: Dijkstra, count: int) -> None:
    for index in range(count):
        g.reached[g.settled[index]] = np.inf


@inline
def _slot(stop: int, mask: int) -> int:
    return (stop * 0x9E3779B1 >> 12) & mask


@helper
def widen(rows: Rows, row: int) -> None:
    """Let a row reach further."""
    g, radius = rows.graph, max(rows.first_radius, 1.5 * rows.radius[row])
    side = rows.backward if row >= rows.backward else 0
    g.heap[0] = row - side
    count, everything = explore(g, 1, side, radius)
    found, size = 0, 4
    for index in range(count):
        found += g.settled[index] < rows.stops
    while 2 * size < 3 * found:
        size *= 2
    mask = -1 if 2 * size >= rows.stops or rows.stops < 1200 else size - 1
    size = rows.stops if mask < 0 else size
    if mask >= 0 or rows.mask[row] >= 0:
        if rows.used[0] + size > len(rows.value):
            for other in range(len(rows.radius)):
                rows.offset[other], rows.mask[other], rows.radius[other] = 0, 0, -1.0
            rows.used[0] = 1
        rows.offset[row] = rows.used[0]
        rows.used[0] += size
    offset = rows.offset[row]
    for entry in range(offset, offset + size):
        rows.value[entry] = np.inf
        if mask >= 0:
            rows.key[entry] = 0
    for index in range(count):
        slot = stop = g.settled[index]
        if stop < rows.stops:
            if mask >= 0:
                slot = _slot(stop, mask)
                while rows.key[offset + slot]:
                    slot = (slot + 1) & mask
                rows.key[offset + slot] = stop + 1
            rows.value[offset + slot] = g.reached[stop]
    rows.mask[row], rows.radius[row] = mask, np.inf if everything else radius
    forget(g, count)


@inline
def peek(rows: Rows, row: int, stop: int) -> float:
    """The distance if the row has it, or infinity."""
    offset, mask = rows.offset[np.uint64(row)], rows.mask[np.uint64(row)]
    if mask < 0:
        return float(rows.value[np.uint64(offset + stop)])
    slot = _slot(stop, mask)
    while rows.key[np.uint64(offset + slot)]:
        if rows.key[np.uint64(offset + slot)] == stop + 1:
            return float(rows.value[np.uint64(offset + slot)])
        slot = (slot + 1) & mask
    return np.inf


@inline
def distance(rows: Rows, row: int, stop: int, limit: float) -> float:
    """The distance; may be infinity instead where it is above `limit`."""
    found = peek(rows, row, stop)
    while found == np.inf and rows.radius[row] < limit:
        widen(rows, row)
        found = peek(rows, row, stop)
    return found


@kernel
def trace(g: Dijkstra, tail: int, head: int, length: float, path: Ints) -> int:
    """Write the cells after `tail` on a shortest path, last first; returns their number."""
    g.heap[0] = tail
    count, _ = explore(g, 1, 0, length * (1 + 1e-9))
    steps = 0
    while head != tail:
        path[steps] = head
        head = g.parent[head]
        steps += 1
    forget(g, count)
    return steps
