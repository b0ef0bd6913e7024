"""Beam search for one agent's path, given what the other agents leave for it."""

from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import inline, kernel
from treasurehunt.search.tables import Tables, carried, fill_guide


class _Beam(NamedTuple):
    """Two generations of paths. Each has a list of finds: a look, a cell and a probability."""

    paths: Ints
    values: Floats
    counts: Ints
    looks: Ints
    cells: Ints
    finds: Floats


def best_paths(
    t: Tables, start: int, free: Floats, weights: Floats, width: int, trust: float
) -> Ints:
    """Up to `width` good paths, the best first. `weights` are by look and cell.

    The guide to what is to come is a bound, and too hopeful; `trust` scales it down.
    """
    looks, guide = len(free), np.empty_like(free)
    fill_guide(t, free, weights, guide, np.empty(free.shape[1]))
    shape = 2, width, looks * max(1, int(np.diff(t.sights.begin).max()))
    lists = np.empty(shape, np.int64), np.empty(shape, np.int64), np.empty(shape)
    beam = _Beam(
        np.empty((2, width, looks), np.int64),
        np.zeros((2, width)),
        np.zeros((2, width), np.int64),
        *lists,
    )
    offers, ranks, crowd = (
        np.empty((9 * width, 2), np.int64),
        np.empty(9 * width),
        np.empty((3, free.shape[1])),
    )
    count = _search(t, start, free, weights, trust * guide, beam, offers, ranks, crowd)
    return beam.paths[looks % 2, :count]


@inline
def _look(
    t: Tables,
    b: _Beam,
    free: Floats,
    weights: Floats,
    side: int,
    path: int,
    look: int,
    cell: int,
    keep: bool,
) -> float:
    """What a look adds to a path. With `keep`, its finds join the path's."""
    gain, count = 0.0, b.counts[side, path]
    for at in range(t.sights.begin[cell], t.sights.begin[cell + 1]):
        seen = t.sights.cells[at]
        mass = free[look, seen]
        for find in range(count if mass > 0 else 0):
            mass -= b.finds[side, path, find] * carried(
                t, b.looks[side, path, find], look, b.cells[side, path, find], seen
            )
        if mass > 0:
            gain += mass * t.sights.values[at] * weights[look, seen]
            if keep:
                new = b.counts[side, path]
                b.looks[side, path, new], b.cells[side, path, new] = look, seen
                b.finds[side, path, new], b.counts[side, path] = mass * t.sights.values[at], new + 1
    return gain


@inline
def _sift_down(ranks: Floats, offers: Ints, at: int, count: int) -> None:
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and ranks[child + 1] > ranks[child]
        if ranks[child] <= ranks[at]:
            return
        ranks[at], ranks[child] = ranks[child], ranks[at]
        for part in range(2):
            offers[at, part], offers[child, part] = offers[child, part], offers[at, part]
        at = child


@kernel
def _search(
    t: Tables, start: int, free: Floats, weights: Floats, guide: Floats, b: _Beam, offers: Ints,
    ranks: Floats, crowd: Floats,
) -> int:  # fmt: skip
    size, width = 1, b.paths.shape[1]
    for look in range(len(free)):
        old, new, count = look % 2, 1 - look % 2, 0
        for path in range(size):
            here = b.paths[old, path, look - 1] if look else start
            for at in range(t.steps.begin[here], t.steps.begin[here + 1]):
                cell = t.steps.cells[at]
                gain = _look(t, b, free, weights, old, path, look, cell, False)
                offers[count, 0], offers[count, 1] = path, cell
                ranks[count], count = b.values[old, path] + gain + guide[look, cell], count + 1
                crowd[0, cell], crowd[1, cell] = 0, -1.0
        for at in range(count // 2, -1, -1):
            _sift_down(ranks, offers, at, count)
        size = 0
        while count and size < width:
            rank, path, cell, count = ranks[0], offers[0, 0], offers[0, 1], count - 1
            ranks[0], offers[0, 0], offers[0, 1] = ranks[count], offers[count, 0], offers[count, 1]
            _sift_down(ranks, offers, 0, count)
            # Paths that are as good as the same, or all in one cell, would crowd out the rest.
            if (
                rank == -np.inf
                or crowd[0, cell] > width / 6
                or abs(rank - crowd[1, cell]) <= 1e-13 * rank
            ):
                continue
            crowd[0, cell], crowd[1, cell] = crowd[0, cell] + 1, rank
            for earlier in range(look):
                b.paths[new, size, earlier] = b.paths[old, path, earlier]
            b.paths[new, size, look], b.counts[new, size] = cell, b.counts[old, path]
            for find in range(b.counts[old, path]):
                b.looks[new, size, find], b.cells[new, size, find] = (
                    b.looks[old, path, find],
                    b.cells[old, path, find],
                )
                b.finds[new, size, find] = b.finds[old, path, find]
            b.values[new, size] = b.values[old, path] + _look(
                t, b, free, weights, new, size, look, cell, True
            )
            size += 1
    return size


@kernel
def leave_room(t: Tables, others: Ints, free: Floats, weights: Floats) -> None:
    """Take others' finds out of `free`, and what they would find anyway out of `weights`."""
    for look in range(others.shape[1]):
        for cell in others[:, look]:
            for at in range(t.sights.begin[cell], t.sights.begin[cell + 1]):
                seen = t.sights.cells[at]
                found = free[look, seen] * t.sights.values[at]
                for later in range(look, len(free) if found > 0 else 0):
                    moves = t.moved[later] - t.moved[look]
                    for sink in range(free.shape[1] if moves else 0):
                        free[later, sink] -= found * t.carried[moves, seen, sink]
                    free[later, seen] -= 0.0 if moves else found
    for look in range(others.shape[1] - 1, 0, -1):
        for cell in others[:, look]:
            for at in range(t.sights.begin[cell], t.sights.begin[cell + 1]):
                seen = t.sights.cells[at]
                worth = weights[look, seen] * t.sights.values[at]
                for earlier in range(look):
                    moves = t.moved[look] - t.moved[earlier]
                    for source in range(free.shape[1] if moves else 0):
                        weights[earlier, source] -= worth * t.carried[moves, source, seen]
                    weights[earlier, seen] -= 0.0 if moves else worth
