"""Boxes of poses that tile the configuration space, split wherever a caller needs more detail."""

import functools

import numpy as np
from shapely import Polygon

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.geometry.classify import BLOCKED, classify, list_views
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.shapes import inner_discs
from treasurehunt.geometry.sight import listed
from treasurehunt.geometry.world import World

SPAN = 2**40  # Corners are whole numbers, so that neighbours meet exactly.


@functools.lru_cache(maxsize=8)
def _discs(polygon: Polygon) -> Floats:
    return inner_discs(polygon)


class Boxes:
    """The boxes that are not blocked, and which of them share a face.

    Headings run once round the circle and join up. `holder` follows the box in which each of
    `poses` lies, and is -1 once that is found to be blocked.
    """

    def __init__(self, world: World, poses: Floats, grid: float | None = None) -> None:
        """With `grid`, halving leads to boxes of just that width."""
        self.world, self._layout = world, layout_of(world)
        bounds = np.reshape(world.workspace.bounds, (2, 2))
        side = np.ptp(bounds, axis=0).max() + 2 * world.robot.radius
        side = side if grid is None else grid * 2 ** max(0, np.ceil(np.log2(side / grid)))
        self._origin = np.r_[bounds[0] - world.robot.radius, 0.0]
        self._unit = np.array([side, side, 2 * np.pi]) / SPAN
        self.low, self.high = np.zeros((1, 3), np.int64), np.full((1, 3), SPAN)
        self.pairs = np.zeros((0, 2), np.int64)
        self.state = self._classify(self.extents())
        self._points = self._on_grid(poses)
        self.holder = np.zeros(len(poses), np.int64)

    def __len__(self) -> int:
        return len(self.low)

    def extents(self, which: Ints | slice = slice(None)) -> Floats:
        """Rows of a box's centre and its three half-widths."""
        low, high = self.low[which], self.high[which]
        return np.hstack(
            [self._origin + self._unit * (low + high) / 2, self._unit * (high - low) / 2]
        )

    def widths(self) -> Floats:
        """How far a point of the body can move along each axis of each box."""
        widths: Floats = (self.high - self.low) * (self._unit * [1, 1, self.world.robot.radius])
        return widths

    def views(self, which: Ints, target: int = -1) -> Ints:
        """Rows of (box, target, how surely seen) for some boxes, and one target or all."""
        extents, discs = self.extents(which), _discs(self.world.robot.field_of_view)
        sights = self._layout.sights
        rows = listed(lambda out: list_views(sights, discs, extents, target, out), len(which), 3)
        rows[:, 0] = which[rows[:, 0]]
        return rows

    def doors(self, pairs: Ints) -> Floats:
        """The pose in the middle of the face that each pair of boxes shares."""
        low, high = self.low[pairs].max(axis=1), self.high[pairs].min(axis=1)
        middle = np.where(low <= high, (low + high) / 2, 0)  # The other case is the seam at 0.
        poses: Floats = self._origin + self._unit * middle
        return poses

    def split(self, chosen: Bools, axis: Ints) -> Ints:
        """Halve each chosen box along its axis. Returns the old box that each box comes from."""
        lower = np.flatnonzero(chosen)
        upper, axis = len(self) + np.arange(len(lower)), axis[lower]
        parent = np.r_[np.arange(len(self)), lower]
        twin = np.full(len(self), -1)
        twin[lower] = upper
        self.low, self.high, self.state = self.low[parent], self.high[parent], self.state[parent]
        middle = (self.low[lower, axis] + self.high[lower, axis]) // 2
        self.high[lower, axis] = self.low[upper, axis] = middle
        halves = np.r_[lower, upper]
        self.state[halves] = self._classify(self.extents(halves))

        moved = (self.holder >= 0) & (self._points >= self.high[self.holder]).any(axis=1)
        self.holder[moved] = twin[self.holder[moved]]
        affected = chosen[self.pairs[:, 0]] | chosen[self.pairs[:, 1]]
        a, b = self.pairs[affected].T
        maybe = np.c_[np.r_[a, twin[a], a, twin[a], lower], np.r_[b, b, twin[b], twin[b], upper]]
        maybe = maybe[(maybe[:, 0] >= 0) & (maybe[:, 1] >= 0)]
        self.pairs = np.r_[self.pairs[~affected], maybe[self._share_a_face(*maybe.T)]]
        return np.asarray(parent[self.keep(self.state != BLOCKED)])

    def keep(self, kept: Bools) -> Bools:
        """Forget all other boxes."""
        number = np.r_[np.where(kept, np.cumsum(kept) - 1, -1), -1]
        self.low, self.high, self.state = self.low[kept], self.high[kept], self.state[kept]
        self.pairs = number[self.pairs[kept[self.pairs[:, 0]] & kept[self.pairs[:, 1]]]]
        self.holder = number[self.holder]
        return kept

    def _on_grid(self, poses: Floats) -> Ints:
        points: Ints = ((poses - self._origin) // self._unit).astype(np.int64)
        points[:, 2] %= SPAN
        return points

    def _classify(self, extents: Floats) -> Ints:
        states = np.empty(len(extents), np.int64)
        classify(self._layout.solids, _discs(self.world.robot.body), extents, states)
        return states

    def _share_a_face(self, a: Ints, b: Ints) -> Bools:
        low_a, low_b, high_a, high_b = self.low[a], self.low[b], self.high[a], self.high[b]
        x, y, heading = (np.minimum(high_a, high_b) - np.maximum(low_a, low_b)).T
        at_seam = (high_a[:, 2] - low_b[:, 2] == SPAN) | (high_b[:, 2] - low_a[:, 2] == SPAN)
        heading = np.where(at_seam, np.maximum(heading, 0), heading)
        share: Bools = (np.sign(x) + np.sign(y) + np.sign(heading)) == 2
        return share
