"""The connectivity graph that plans are made on: free poses, joined by legs the robot can drive.

It has poses only where they matter, so that its size follows the number of targets and corners
and not the area.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay, KDTree

from treasurehunt.arrays import Floats, Ints, offsets, spans
from treasurehunt.geometry.cells import pose_graph
from treasurehunt.geometry.collision import leg_lengths
from treasurehunt.geometry.landmarks import viewpoints, ways_round
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.sight import seen_from
from treasurehunt.geometry.steering import cheapest_legs
from treasurehunt.geometry.world import World, to_degrees

if TYPE_CHECKING:
    import networkx as nx

PATCH = 3.5  # body radii: the side of a patch of ground


@dataclass(frozen=True, eq=False)
class Roadmap:
    """Poses in radians, the lengths of the free legs between them, and what each sees."""

    world: World
    poses: Floats
    arcs: sparse.csr_array
    sees: sparse.csr_array

    @classmethod
    def around(cls, world: World, ends: Floats, rng: np.random.Generator) -> "Roadmap":
        """A roadmap whose first poses are `ends`, with views of all targets."""
        views, viewed = viewpoints(world, rng)
        ways, along = ways_round(world)
        # Poses that are close on the ground are put close in memory, which makes searches faster.
        order = _nearby_together(layout_of(world).sights.circles[viewed])
        views, viewed = views[order], viewed[order]
        order = _nearby_together(ways)
        ways, along = ways[order], np.argsort(order)[along]
        poses = np.r_[ends, views, ways]
        along = along + len(ends) + len(views)

        # Legs from each pose into the patches of ground around it, and on to the next targets.
        side = PATCH * world.robot.radius
        patch = np.unique(np.floor(poses[:, :2] / side) @ np.array([1, 1j]), return_inverse=True)[1]
        site = np.unique(np.r_[-1 - np.arange(len(ends)), viewed], return_inverse=True)[1]
        pairs = np.r_[
            along,
            _between_groups(world, poses, patch, within=7, across=3, nearest=0),
            _between_groups(world, poses, site, within=3, across=4, nearest=4),
            nearest_pairs(ends, poses, 200),
        ]
        nothing = sparse.csr_array((0, 0)), sparse.csr_array((0, len(world.targets)), dtype=bool)
        return cls(world, np.zeros((0, 3)), *nothing).extended(poses, pairs)

    def extended(self, poses: Floats, pairs: Ints, neighbours: int = 0) -> "Roadmap":
        """With more free poses, and the free legs among `pairs` and to each one's neighbours."""
        solids, sights, drive = layout_of(self.world)
        every = np.r_[self.poses, poses]
        if neighbours:
            near = nearest_pairs(poses, every, neighbours) + np.array([len(self.poses), 0])
            pairs = np.r_[pairs, near]
        keys = np.sort(pairs.min(axis=1) * len(every) + pairs.max(axis=1))
        pairs = np.stack(np.divmod(keys[np.diff(keys, prepend=-1) != 0], len(every)), axis=1)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        if not drive.reversible:
            pairs = np.r_[pairs, pairs[:, ::-1]]
        lengths = leg_lengths(solids, drive, every, pairs)
        sees = sparse.vstack([self.sees, seen_from(sights, poses)], format="csr")
        grown = replace(self, poses=every, sees=sees)
        return grown.joined(pairs[lengths < np.inf], lengths[lengths < np.inf])

    def with_paths(self, paths: list[Floats]) -> tuple["Roadmap", list[list[int]]]:
        """With free, linear paths from pose 0 to pose 1, and the poses' numbers along each."""
        first, walks, lengths = len(self.poses), [], []
        for path in paths:
            walks.append([0, *range(first, first + len(path[1:-1])), 1])
            first += len(path[1:-1])
            lengths.append(self.world.robot.legs(path) if len(path) > 1 else np.zeros(1))
        inner = np.concatenate([path[1:-1] for path in paths])
        pairs = np.concatenate([np.c_[walk[:-1], walk[1:]] for walk in walks])
        pairs, once = np.unique(pairs, axis=0, return_index=True)
        grown = self.extended(inner, pairs[:0], neighbours=30)
        return grown.joined(pairs, np.concatenate(lengths)[once]), walks

    def joined(self, pairs: Ints, lengths: Floats) -> "Roadmap":
        """With more legs, known to be free."""
        if layout_of(self.world).drive.reversible:
            pairs, lengths = np.r_[pairs, pairs[:, ::-1]], np.r_[lengths, lengths]
        shape = (len(self.poses), len(self.poses))
        old = self.arcs.copy()
        old.resize(shape)
        # Sparse arithmetic would drop a leg of no length.
        new = sparse.csr_array((np.maximum(lengths, 1e-200), (pairs[:, 0], pairs[:, 1])), shape)
        return replace(self, arcs=old.maximum(new))

    def graph(self) -> "nx.Graph":
        """As a networkx graph, with each node's "pose" and "sees" and each edge's "distance"."""
        arcs = self.arcs.tocoo()
        poses = to_degrees(self.poses)
        return pose_graph(self.world, poses, self.sees, np.c_[arcs.row, arcs.col], arcs.data)


def nearest_pairs(some: Floats, others: Floats, count: int) -> Ints:
    """Pairs of the index of each of some positions with those of the closest others."""
    count = min(count, len(others))
    _, near = KDTree(others[:, :2], balanced_tree=False).query(some[:, :2], count)
    return np.column_stack([np.repeat(np.arange(len(some)), count), near.ravel()])


def _nearby_together(places: Floats) -> Ints:
    order: Ints = KDTree(places[:, :2], balanced_tree=False).indices
    return order


def _between_groups(
    world: World, poses: Floats, group: Ints, within: int, across: int, nearest: int
) -> Ints:
    """Pairs of each pose with those it reaches soonest, in its group and in each next to it."""
    members = np.argsort(group, kind="stable")
    begin = offsets(group[members], group.max() + 1)
    middles = np.add.reduceat(poses[members, :2], begin[:-1]) / np.diff(begin)[:, None]
    own = np.arange(len(middles))
    pairs = []
    for (one, other), count in ((own, own), within), (_neighbours(middles, nearest), across):
        which, index = spans(begin[one], begin[one + 1])
        tails, best = members[index], np.empty((len(index), count), np.int64)
        first, last = begin[other[which]], begin[other[which] + 1]
        cheapest_legs(layout_of(world).drive, poses, tails, first, last, members, best)
        pairs.append(np.c_[np.repeat(tails, count), best.ravel()])
    return np.concatenate(pairs)


def _neighbours(points: Floats, nearest: int) -> tuple[Ints, Ints]:
    """Each point with those that share a Delaunay triangle with it, and its nearest few."""
    points = points - points.mean(axis=0)
    # Far corners keep the triangulation from being flat.
    frame = 100 * (np.abs(points).max() + 1) * np.array([[-1, -1], [1, -1], [0, 1]])
    begin, other = Delaunay(np.r_[points, frame], qhull_options="QJ").vertex_neighbor_vertices
    pairs = np.c_[np.repeat(np.arange(len(begin) - 1), np.diff(begin)), other]
    if nearest:
        pairs = np.r_[pairs, nearest_pairs(points, points, nearest + 1)]
    pairs = np.unique(
        pairs[(pairs.max(axis=1) < len(points)) & (np.ptp(pairs, axis=1) > 0)], axis=0
    )
    return pairs[:, 0], pairs[:, 1]
