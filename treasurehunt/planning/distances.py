"""Shortest distances between stops, computed only as far out as the search asks.

Each stop has a row: a hash table of the stops within some radius. A question that the row cannot
answer widens it. Stops are the first cells of the graph. On a directed graph, row
`stop + backward` holds the distances *to* the stop.

Where targets have many views each, wide rows for all would take most of the time. So only hubs
get them, one for each target. Other stops answer for distant ones through their nearest hubs.
That is the length of a real walk, though not always of the shortest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from treasurehunt.arrays import Bools, Floats, Records
from treasurehunt.jit import helper, inline, signed
from treasurehunt.planning.dijkstra import HEAP, SETTLED, Dijkstra, explore, forget

MAX_ENTRIES = 205_000_000  # 12 bytes each; all rows are forgotten when these are used up
FEW_STOPS = 1_200  # up to which every stop is a hub, with a plain array for a row
CLOSE_STOPS = 200  # The row of any other stop is wide enough once it has these.
HUBS = 3  # per stop

# Records rather than an array per field, since kernels pay for each array that they pass on.
ROW = np.dtype(
    [
        ("offset", np.int64),
        ("slots", np.int64),  # of the hash table; -1 for a row with a place for every stop
        ("radius", np.float64),  # -1 before the first question
        ("is_hub", np.bool_),
        ("enough", np.bool_),  # Further questions go to the hubs.
        ("hub", np.int32, HUBS),  # their rows, nearest first
        ("to_hub", np.float64, HUBS),
    ],
    align=True,
)


class Rows(NamedTuple):
    row: Records  # The offset of one more row is where the free entries begin.
    key: NDArray[np.int32]
    value: Floats
    stops: int
    backward: int
    first_radius: float
    graph: Dijkstra


def make_rows(arcs: sparse.csr_array, is_hub: Bools) -> Rows:
    """Empty rows for the stops, each of which `is_hub` or not."""
    stops, reverse = len(is_hub), arcs.T.tocsr()
    arcs = reverse.T.tocsr()  # Both now have their entries in order.
    symmetric = all(
        np.array_equal(getattr(arcs, part), getattr(reverse, part))
        for part in ("indptr", "indices", "data")
    )
    backward = 0 if symmetric else arcs.shape[0]
    graph = Dijkstra.over(arcs if symmetric else sparse.vstack([arcs, reverse], format="csr"))
    row = np.zeros(backward + stops + 1, ROW)
    row["radius"], row["offset"][-1] = -1.0, 1  # Entry 0 is for rows that have nothing yet.
    row["is_hub"][:stops] = row["is_hub"][backward:-1] = is_hub | (stops <= FEW_STOPS)
    entries = min(MAX_ENTRIES, 8 * stops * stops + 64)
    radius = np.inf if stops * arcs.nnz < 5e6 else graph.short_way()
    return Rows(row, np.zeros(entries, np.int32), np.zeros(entries), stops, backward, radius, graph)


@inline
def _slot(stop: int, slots: int) -> int:
    return (stop * 0x9E3779B1 & 0xFFFFFFFF) * slots >> 32


@helper
def widen(rows: Rows, number: int) -> None:
    """Let a row reach further."""
    g, row, free = rows.graph, rows.row[number], rows.row[len(rows.row) - 1]
    radius = max(rows.first_radius, 1.4 * row.radius)
    side = rows.backward if number >= rows.backward else 0
    g.lists[HEAP, 0] = number - side
    count, everything = explore(g, 1, side, radius)
    found, hubs = 0, 0
    for index in range(count):
        stop = g.lists[SETTLED, index]
        found += stop < rows.stops
        if hubs < HUBS and stop < rows.stops and rows.row[stop].is_hub:
            row.hub[hubs], row.to_hub[hubs] = stop + side, g.reached[stop]
            hubs += 1
    size = 3 * found // 2 + 2
    slots = -1 if 2 * size >= rows.stops or rows.stops <= FEW_STOPS else size
    size = rows.stops if slots < 0 else size
    if slots != row.slots:
        if free.offset + size > len(rows.value):
            for index in range(len(rows.row)):
                other = rows.row[index]
                other.offset, other.slots, other.radius, other.enough = 0, 0, -1.0, False
            free.offset = 1
        row.offset = free.offset
        free.offset += size
    offset = row.offset
    for entry in range(offset, offset + size):
        rows.value[entry] = np.inf
        if slots >= 0:
            rows.key[entry] = 0
    for index in range(count):
        slot = stop = signed(g.lists[SETTLED, index])
        if stop < rows.stops:
            if slots >= 0:
                slot = _slot(stop, slots)
                while rows.key[offset + slot]:
                    slot = slot + 1 if slot + 1 < slots else 0
                rows.key[offset + slot] = stop + 1
            rows.value[offset + slot] = g.reached[stop]
    row.slots, row.radius = slots, np.inf if everything else radius
    row.enough = not row.is_hub and hubs == HUBS and found >= CLOSE_STOPS
    forget(g, count)


@inline
def peek(rows: Rows, number: int, stop: int) -> float:
    """The distance if the row has it, or infinity."""
    row = rows.row[np.uint64(number)]  # An unsigned index needs no check for counting from the end.
    offset, slots = row.offset, row.slots
    if slots < 0:
        return float(rows.value[np.uint64(offset + stop)])
    slot = _slot(stop, slots)
    while rows.key[np.uint64(offset + slot)]:
        if rows.key[np.uint64(offset + slot)] == stop + 1:
            return float(rows.value[np.uint64(offset + slot)])
        slot = slot + 1 if slot + 1 < slots else 0
    return np.inf


@inline
def _by_hubs(rows: Rows, number: int, stop: int) -> tuple[float, int, float]:
    row, best = rows.row[number], (np.inf, number, 0.0)
    for index in range(HUBS if row.enough else 0):
        found = row.to_hub[index] + peek(rows, row.hub[index], stop)
        if found < best[0]:
            best = found, signed(row.hub[index]), row.to_hub[index]
    return best


@helper
def _look_further(rows: Rows, number: int, stop: int, limit: float) -> tuple[float, int, float]:
    row = rows.row[number]
    while True:
        found = peek(rows, number, stop)
        if found < np.inf or row.radius >= limit:
            return found, number, 0.0
        best = _by_hubs(rows, number, stop)
        if best[0] < np.inf:
            return best
        # The other end may know the way already.
        side = rows.backward if number >= rows.backward else 0
        other = stop + rows.backward - side
        found = min(peek(rows, other, number - side), _by_hubs(rows, other, number - side)[0])
        hub, lead = (signed(row.hub[0]), row.to_hub[0]) if row.enough else (number, 0.0)
        if (row.enough and found < np.inf) or rows.row[hub].radius >= limit - lead:
            return found, number, 0.0
        widen(rows, hub)


@inline
def way(rows: Rows, number: int, stop: int, limit: float) -> tuple[float, int, float]:
    """The distance, which may be infinity instead where it is above `limit`.

    Also the row that gave it, and the distance to that row's stop.
    """
    found = peek(rows, number, stop)
    if found < np.inf or rows.row[number].radius >= limit:
        return found, number, 0.0
    return _look_further(rows, number, stop, limit)


@inline
def distance(rows: Rows, number: int, stop: int, limit: float) -> float:
    return way(rows, number, stop, limit)[0]
