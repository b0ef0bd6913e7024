"""A grid search as tables over the cells in play, from which any look's worth follows quickly.

A look finds what would be in its cell had nobody looked, less what each earlier look found and the
target's motion would have carried there.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints, offsets, spans
from treasurehunt.jit import inline, kernel, signed
from treasurehunt.search.grid import GridSearch, Lists
from treasurehunt.search.objectives import Objective

MAX_CARRIED = 40_000_000  # entries
MAX_LOOKS_BY_CELLS = 2_000_000


class Tables(NamedTuple):
    """Cells are renumbered; `cells` has their numbers in the grid."""

    cells: Ints
    row: Ints
    column: Ints
    starts: Ints
    steps: Lists
    sights: Lists
    own: float  # the glimpse in an agent's own cell
    moved: Ints
    carried: Floats  # [moves, from, to]; empty for a target that stays put
    free: Floats  # [look, cell]: the belief had nobody looked
    pull: Floats  # per cell: the most that the heuristic can add for an agent that ends there


@inline
def carried(t: Tables, earlier: int, later: int, source: int, sink: int) -> float:
    """The chance that a target in one cell at one look is in another at a later one."""
    moves = t.moved[later] - t.moved[earlier]
    return float(t.carried[moves, source, sink]) if moves else 1.0 * (source == sink)


def in_play(search: GridSearch, horizon: int) -> Ints:
    """The cells that an agent might see, were none blocked."""
    row, column = np.indices(search.prior.shape)
    near = np.zeros(search.prior.shape, bool)
    for start in set(map(tuple, search.agents)):
        down, across = (np.abs(a - b) for a, b in zip((row, column), start, strict=True))
        away = down + across if search.moves == 4 else np.maximum(down, across)
        near |= away <= horizon + search.reach
    return np.flatnonzero(near)


def fits(search: GridSearch, horizon: int) -> bool:
    cells = len(in_play(search, horizon))
    small = (
        horizon * cells <= MAX_LOOKS_BY_CELLS and horizon * np.count_nonzero(search.window) <= 300
    )
    return bool(small and search.moved[horizon - 1] * cells**2 <= MAX_CARRIED)


def make_tables(search: GridSearch, objective: Objective) -> Tables:
    cells, moves = in_play(search, search.horizon), int(search.moved[-2])
    number = np.full(search.prior.size, -1)
    number[cells] = np.arange(len(cells))

    def within(lists: Lists) -> Lists:
        owner, at = spans(lists.begin[cells], lists.begin[cells + 1])
        kept = number[lists.cells[at]] >= 0
        return Lists(
            offsets(owner[kept], len(cells)), number[lists.cells[at[kept]]], lists.values[at[kept]]
        )

    beliefs, table = [search.prior.ravel()], np.zeros((moves + 1, *[len(cells) * bool(moves)] * 2))
    if search.motion and moves:
        matrix, spread = (
            search.motion.transitions,
            sparse.eye_array(search.prior.size, format="csr")[cells],
        )
        for move in range(1, moves + 1):
            beliefs.append(beliefs[-1] @ matrix)
            spread = spread @ matrix
            _scatter(
                spread.indptr.astype(np.int64), number[spread.indices], spread.data, table[move]
            )
    free = np.array([belief[cells] for belief in beliefs])[search.moved[:-1]]
    pull = np.zeros(len(cells))
    if objective.heuristic:
        from scipy import signal  # Slow to import.

        sight = objective.far_sight(search.prior.shape)
        sight = np.pad(sight, [(side - 1, 0) for side in sight.shape], "reflect")
        seen = signal.fftconvolve(beliefs[-1].reshape(search.prior.shape), sight, "same")
        pull = objective.weights(search.horizon)[-1] * np.maximum(seen.ravel()[cells], 0)
    own, (row, column) = (
        search.window.ravel()[search.window.size // 2],
        search.places(cells).T.copy(),
    )
    lists = within(search.steps), within(search.sights)
    return Tables(
        cells, row, column, number[search.starts], *lists, own, search.moved, table, free, pull
    )


@kernel
def _scatter(begin: Ints, columns: Ints, values: Floats, table: Floats) -> None:
    for row in range(len(table)):
        for at in range(begin[row], begin[row + 1]):
            if columns[at] >= 0:
                table[row, columns[at]] = values[at]


@inline
def best_onward(
    t: Tables, worth: Floats, weights: Floats, onward: Floats, look: int, cell: int
) -> float:
    """The most that an agent can gain after a look, heeding that look alone (Lau's DMEAN bound).

    `worth` is the belief at this look, and `onward` has the next look's gains and all after them.
    """
    best, taken = -np.inf, t.own * t.own * worth[cell]
    for at in range(np.uint64(t.steps.begin[cell]), np.uint64(t.steps.begin[cell + 1])):
        other = np.uint64(t.steps.cells[at])
        if onward[other] > best:
            again = taken * carried(t, look, look + 1, cell, signed(other))
            best = max(best, onward[other] - weights[other] * again)
    return best


@inline
def in_sight(t: Tables, belief: Floats, weights: Floats, cell: int) -> float:
    total = 0.0
    for at in range(t.sights.begin[cell], t.sights.begin[cell + 1]):
        total += t.sights.values[at] * belief[t.sights.cells[at]] * weights[t.sights.cells[at]]
    return total


@kernel
def fill_guide(t: Tables, free: Floats, weights: Floats, guide: Floats, onward: Floats) -> None:
    """[look, cell]: the most that an agent can gain after that look."""
    for look in range(len(free) - 1, -1, -1):
        for cell in range(len(t.cells)):
            last = look == len(free) - 1
            guide[look, cell] = (
                t.pull[cell]
                if last
                else best_onward(t, free[look], weights[look + 1], onward, look, cell)
            )
        for cell in range(len(t.cells)):
            onward[cell] = guide[look, cell] + in_sight(t, free[look], weights[look], cell)
