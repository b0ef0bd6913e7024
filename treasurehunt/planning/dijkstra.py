"""Dijkstra's search out to a radius, for use inside kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from treasurehunt.arrays import Floats, Ints, Records
from treasurehunt.jit import helper, inline, kernel, signed

ARC = np.dtype([("length", np.float64), ("head", np.uint32)])
# The rows of `Dijkstra.lists`.
BEGIN = 0  # per cell, into the arcs
PARENT = 1
SETTLED = 2  # cells, nearest first
HEAP = 3
PLACE = 4  # of each cell in the heap


class Dijkstra(NamedTuple):
    """The arcs, each cell's shortest first, and scratch space for searching them.

    The arcs of the reversed graph may follow, as those of further cells; `side` is then the
    number to add to a cell to search backwards.
    """

    arcs: Records
    lists: NDArray[np.uint32]
    reached: Floats

    @classmethod
    def over(cls, graph: sparse.csr_array) -> "Dijkstra":
        tails = np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))
        order = np.argsort(tails + graph.data / (2 * graph.data.max(initial=1e-300)))
        arcs, lists = np.empty(graph.nnz, ARC), np.zeros((5, len(graph.indptr)), np.uint32)
        arcs["length"], arcs["head"] = graph.data[order], graph.indices[order]
        lists[BEGIN] = graph.indptr
        return cls(arcs, lists, np.full(graph.shape[1], np.inf))

    def short_way(self) -> float:
        """A few times the length of a typical short arc."""
        begin = self.lists[BEGIN].astype(np.int64)
        first, last = begin[:-1], begin[1:] - 1
        lengths = self.arcs["length"][np.minimum(first + 4, last)[last >= first]]
        return 4 * float(np.median(lengths[lengths > 0])) if lengths.any() else np.inf


@helper
def explore(g: Dijkstra, sources: int, side: int, radius: float) -> tuple[int, bool]:
    """Settle the cells within `radius` of the first `sources` cells in the heap.

    Returns their number, and whether nothing lies beyond. Call `forget` afterwards.
    """
    heap, place, reached = g.lists[HEAP], g.lists[PLACE], g.reached
    for at in range(sources):
        reached[heap[at]], place[heap[at]] = 0.0, at
    size, count, everything = sources, 0, True
    while size:
        cell = heap[0]
        g.lists[SETTLED, count] = cell
        count, size = count + 1, size - 1
        last, at = heap[size], 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            child += reached[heap[np.uint64(child + 1)]] < reached[heap[np.uint64(child)]]
            moved = heap[np.uint64(child)]
            if reached[moved] >= reached[last]:
                break
            heap[np.uint64(at)], place[moved], at = moved, at, child
        heap[at], place[last] = last, at

        here = reached[cell]
        for index in range(g.lists[BEGIN, side + cell], g.lists[BEGIN, side + cell + 1]):
            head, there = g.arcs[index].head, here + g.arcs[index].length
            if there > radius:
                everything = False
                break
            if there < reached[head]:
                at = size if reached[head] == np.inf else signed(place[head])
                size += at == size
                reached[head], g.lists[PARENT, head] = there, cell
                while at > 0 and reached[heap[np.uint64((at - 1) >> 1)]] > there:
                    moved = heap[np.uint64((at - 1) >> 1)]
                    heap[np.uint64(at)], place[moved], at = moved, at, (at - 1) >> 1
                heap[np.uint64(at)], place[head] = head, at
    return count, everything


@inline
def forget(g: Dijkstra, count: int) -> None:
    for index in range(count):
        g.reached[g.lists[SETTLED, index]] = np.inf


@kernel
def trace(g: Dijkstra, tail: int, head: int, radius: float, path: Ints) -> int:
    """Write the cells after `tail` on a shortest path, last first; returns their number."""
    g.lists[HEAP, 0] = tail
    count, _ = explore(g, 1, 0, radius)
    steps, found = 0, g.reached[head] < np.inf
    while found and head != tail:
        path[steps], head, steps = head, signed(g.lists[PARENT, head]), steps + 1
    forget(g, count)
    return steps if found else -1
