"""What flying some lines finds. Each pass within half the sweep width is a chance to detect."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from treasurehunt.arrays import Floats, Ints
from treasurehunt.flight.belief import Belief
from treasurehunt.geometry.lines import along, points_at


@dataclass(frozen=True, eq=False)
class Coverage:
    """Each chance of finding the target, after how many metres of flight; and the mass left."""

    metres: Floats
    chances: Floats
    left: Floats

    @property
    def detection(self) -> float:
        return float(self.chances.sum())

    def mean_distance(self, limit: float) -> float:
        """The metres that each drone flies until detection, counting `limit` if there is none."""
        return float(limit - self.chances @ np.maximum(limit - self.metres, 0))

    def by(self, metres: Floats) -> Floats:
        """The detection within each of these distances."""
        order = np.argsort(self.metres)
        totals = np.r_[0.0, np.cumsum(self.chances[order])]
        return np.asarray(totals[np.searchsorted(self.metres[order], metres, "right")])


def cells_near(belief: Belief, lines: Sequence[Floats], reach: float, seconds: float = 0.0) -> Ints:
    """The cells with mass that may come within reach of a line in so many seconds."""
    marks = [points_at(line, np.arange(0, along(line)[-1] + reach, reach)) for line in lines]
    drift = seconds * float(np.hypot(*belief.drift(belief.live).T).max())
    limit = 1.5 * reach + belief.cell_size + drift / 2
    away = KDTree(np.concatenate(marks)).query(
        belief.places(belief.live, seconds / 2), distance_upper_bound=limit
    )[0]
    return np.asarray(belief.live[away < np.inf])


def coverage(
    belief: Belief,
    lines: Sequence[Floats],
    sweep_width: float,
    pod: float,
    speed: float | None = None,
) -> Coverage:
    """For lines that all begin at once. Without a `speed`, the target does not drift."""
    step, pace = sweep_width / 8, 1 / speed if speed else 0.0
    longest = max(along(line)[-1] for line in lines)
    cells = cells_near(belief, lines, sweep_width / 2, longest * pace)
    points, masses, owner = belief.scatter(cells, sweep_width / 7, np.random.default_rng(0))
    drift = belief.drift(owner) * pace  # per metre flown
    fastest = float(np.hypot(*drift.T).max(initial=0))
    # The target is taken to stand still while it drifts less than a step.
    slices = np.linspace(0, longest + step, 2 + min(int(longest * fastest / step), 400))
    flown = [np.r_[np.arange(0, along(line)[-1], step), along(line)[-1]] for line in lines]
    marks = np.concatenate([points_at(*both) for both in zip(lines, flown, strict=True)])
    metres, hits = np.concatenate(flown), [np.zeros(0, np.int64)]
    radius = np.hypot(sweep_width / 2, step / 12**0.5)  # makes up for the gaps between marks
    for begin, end in pairwise(slices):
        now = np.flatnonzero((metres >= begin) & (metres < end))
        if len(now) and len(points):
            moved, tree = points + drift * (begin + end) / 2, KDTree(marks[now])
            close = np.arange(len(points))
            if fastest:
                close = np.flatnonzero(tree.query(moved, distance_upper_bound=radius)[0] < np.inf)
            others = KDTree(moved[close], balanced_tree=False, compact_nodes=False)
            pairs = tree.sparse_distance_matrix(others, radius, output_type="ndarray")
            hits.append(close[pairs["j"]] * len(marks) + now[pairs["i"]])
    point, mark = np.divmod(np.sort(np.concatenate(hits)), len(marks))
    # A new pass begins once the drone has flown a sweep width without seeing the point.
    first = (np.diff(point, prepend=-1) != 0) | (
        np.abs(np.diff(metres[mark], prepend=0)) > sweep_width
    )
    first |= np.diff(np.repeat(np.arange(len(lines)), list(map(len, flown)))[mark], prepend=-1) != 0
    point, when = point[first], metres[mark[first]]
    order = np.lexsort((when, point))
    point, when = point[order], when[order]
    chances = (
        masses[point] * pod * (1 - pod) ** (np.arange(len(point)) - np.searchsorted(point, point))
    )
    found = np.bincount(owner[point], chances, belief.mass.size).reshape(belief.mass.shape)
    left = belief.mass - found
    return Coverage(when, chances, np.where(left > 1e-12 * belief.mass, left, 0.0))
