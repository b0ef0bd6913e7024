"""Branch and bound on a grid: one agent's look at a time, depth first."""

from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import helper, inline, kernel
from treasurehunt.search.tables import Tables, best_onward, carried, in_sight

MAX_ENTRIES = 30_000_000


class _Stack(NamedTuple):
    """Per depth, which counts looks by agents. `where` has the starts before depth 0."""

    where: Ints
    options: Ints
    bounds: Floats  # of the options; minus infinity once tried
    value: Floats
    beliefs: Floats  # [depth, look, cell]: what is unfound, kept up within the agents' reach only
    depth: Ints


class _Reach(NamedTuple):
    """The cells around any cell, nearest first, and how many lie within each number of moves."""

    down: Ints
    across: Ints
    within: Ints
    number: Ints  # by row and column, with a margin; -1 where there is no cell in play
    sight: int


class Exact:
    """A search that can be taken up again."""

    def __init__(self, t: Tables, weights: Floats, diagonal: bool, sight: int) -> None:
        (looks, cells), agents = t.free.shape, len(t.starts)
        self._weights = np.outer(weights[:-1], np.ones(cells))
        self._scratch = np.empty((2, cells))
        margin, depths = looks + sight, looks * agents
        down, across = (np.indices([2 * margin + 1] * 2) - margin).reshape(2, -1)
        moves = np.maximum(abs(down), abs(across)) if diagonal else abs(down) + abs(across)
        order, number = (
            np.argsort(moves, kind="stable"),
            np.full((np.ptp(t.row) + 2 * margin + 1, np.ptp(t.column) + 2 * margin + 1), -1),
        )
        self._t = t._replace(
            row=t.row - t.row.min() + margin, column=t.column - t.column.min() + margin
        )
        number[self._t.row, self._t.column] = np.arange(cells)
        within = np.searchsorted(moves[order], np.arange(margin + 1), "right")
        self._reach = _Reach(down[order], across[order], within, number, sight)
        self._stack = _Stack(
            np.r_[t.starts, np.zeros(depths, np.int64)], np.zeros((depths, 9), np.int64),
            np.full((depths, 9), -np.inf), np.zeros(depths + 1),
            np.empty((depths + 1, looks, cells)), np.full(1, -2),
        )  # fmt: skip
        self._stack.beliefs[0] = t.free

    @staticmethod
    def fits(t: Tables) -> bool:
        return bool(t.free.size * len(t.free) * len(t.starts) <= MAX_ENTRIES)

    @property
    def finished(self) -> bool:
        return bool(self._stack.depth[0] == -1)

    @property
    def ceiling(self) -> float:
        """No plan that is still to be met scores more than this."""
        depth = self._stack.depth[0]
        return (
            np.inf if depth == -2 else float(self._stack.bounds[: depth + 1].max(initial=-np.inf))
        )

    def next_above(self, floor: float, work: int) -> Ints | None:
        """Go on for about this many table entries, or until paths may score more than `floor`."""
        tables = self._t, self._reach, self._stack, self._weights, self._scratch
        if not _descend(*tables, floor * (1 + 1e-12) + 1e-300, work):
            return None
        agents = len(self._t.starts)
        return self._stack.where[agents:].reshape(-1, agents).T.copy()


@inline
def _near(t: Tables, r: _Reach, cell: int, rank: int) -> int:
    row, column = t.row[cell] + r.down[np.uint64(rank)], t.column[cell] + r.across[np.uint64(rank)]
    return int(r.number[np.uint64(row), np.uint64(column)])


@helper
def _prospects(
    t: Tables, r: _Reach, belief: Floats, weights: Floats, cell: int, first: int, scratch: Floats
) -> None:
    """Leave in `scratch[first % 2]` the most to gain by each step, from look `first` on."""
    for look in range(len(belief) - 1, first - 1, -1):
        onward, here = scratch[1 - look % 2], scratch[look % 2]
        for rank in range(r.within[look - first + 1]):
            other = _near(t, r, cell, rank)
            if other >= 0:
                last = look == len(belief) - 1
                rest = (
                    t.pull[other]
                    if last
                    else best_onward(t, belief[look], weights[look + 1], onward, look, other)
                )
                here[other] = rest + in_sight(t, belief[look], weights[look], other)


@helper
def _take(t: Tables, r: _Reach, s: _Stack, depth: int) -> int:
    """Make the next depth's beliefs, after this depth's look. Returns the entries worked out."""
    agents, work = len(t.starts), 0
    old, new, now, cell = (
        s.beliefs[depth],
        s.beliefs[depth + 1],
        depth // agents,
        s.where[agents + depth],
    )
    for latest in range(depth + 1, depth + 1 + agents):
        for look in range(latest // agents, len(old)):
            count = r.within[look - latest // agents + 1 + r.sight]
            work += count
            for rank in range(count):
                other = _near(t, r, s.where[latest], rank)
                if other >= 0:
                    new[look, other] = old[look, other]
            for at in range(t.sights.begin[cell], t.sights.begin[cell + 1]):
                seen = t.sights.cells[at]
                found = old[now, seen] * t.sights.values[at]
                for rank in range(count if found > 0 else 0):
                    other = _near(t, r, s.where[latest], rank)
                    if other >= 0:
                        new[look, other] -= found * carried(t, now, look, seen, other)
    return work


@kernel
def _descend(
    t: Tables, r: _Reach, s: _Stack, weights: Floats, scratch: Floats, floor: float,
    work: int,
) -> bool:  # fmt: skip
    agents, depth = len(t.starts), s.depth[0]
    while depth != -1 and work > 0:
        if depth >= 0:
            option = 0
            for other in range(9):
                option = other if s.bounds[depth, other] > s.bounds[depth, option] else option
            if s.bounds[depth, option] <= floor:
                depth -= 1
                continue
            look, cell = depth // agents, s.options[depth, option]
            s.where[agents + depth], s.bounds[depth, option] = cell, -np.inf
            s.value[depth + 1] = s.value[depth] + in_sight(
                t, s.beliefs[depth, look], weights[look], cell
            )
            if depth == len(s.options) - 1:
                s.depth[0] = depth
                return True
            work -= 20 + _take(t, r, s, depth)
        depth = max(depth + 1, 0)

        # Each agent is bounded by itself. The one that moves now comes last, for its options.
        rest = s.value[depth]
        for latest in range(depth + agents - 1, depth - 1, -1):
            first, cell = latest // agents, s.where[latest]
            if first == len(weights):
                rest += t.pull[cell]
                continue
            _prospects(t, r, s.beliefs[depth], weights, cell, first, scratch)
            best = -np.inf
            for option in range(9):
                at, bound = t.steps.begin[cell] + option, -np.inf
                if at < t.steps.begin[cell + 1]:
                    s.options[depth, option], bound = (
                        t.steps.cells[at],
                        scratch[first % 2, t.steps.cells[at]],
                    )
                s.bounds[depth, option], best = rest + bound, max(best, bound)
            rest += best
    s.depth[0] = depth
    return False
