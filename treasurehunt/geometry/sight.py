"""What the sensor sees, from a pose and along a leg."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.boxtree import next_leaf
from treasurehunt.geometry.layout import Sights
from treasurehunt.geometry.segments import edge_gap2, ends, norm, signed_gap, to_robot, to_world
from treasurehunt.geometry.steering import Drive, between, corners, pose_at
from treasurehunt.geometry.world import Pose
from treasurehunt.jit import helper, kernel

MIN_STEP = 0.015  # of the sensor's reach; a glimpse shorter than this may be overlooked


@helper
def view_gap(v: Sights, pose: Pose, target: int) -> float:
    """Zero if the target is in view; otherwise more, and at most their distance."""
    x, y, cos, sin = pose[0], pose[1], math.cos(pose[2]), math.sin(pose[2])
    middle, radius = (v.circles[target, 0], v.circles[target, 1]), v.circles[target, 2]
    gap = signed_gap(v.outline, to_robot(middle, x, y, cos, sin)) - radius
    if gap > radius / 2 or radius == 0:
        return max(gap, 0.0)
    outline, least = v.edges[v.begin[target] : v.begin[target + 1]], math.inf
    for row in range(len(outline)):
        a, b = ends(outline, row)
        a, b = to_robot(a, x, y, cos, sin), to_robot(b, x, y, cos, sin)
        least = min(least, edge_gap2(v.outline, a, b))
        if least == 0:
            return 0.0
    corner = to_world(ends(v.outline, 0)[0], x, y, cos, sin)
    may_hold_view = norm(corner[0] - middle[0], corner[1] - middle[1]) + math.sqrt(least) <= radius
    return 0.0 if may_hold_view and signed_gap(outline, corner) <= 0 else math.sqrt(least)


@helper
def first_sight(v: Sights, drive: Drive, a: Pose, b: Pose, target: int) -> float:
    """Where on a leg a target is first seen: the piece, 0 to 2, plus the share of it; or -1."""
    points = corners(drive, a, b)
    for piece in range(3):
        p, q = points[piece], points[piece + 1]
        speed = norm(q[0] - p[0], q[1] - p[1]) + v.reach * abs(q[2] - p[2])
        if speed == 0 and piece != 1:
            continue
        share = 0.0
        while True:
            gap = view_gap(v, between(p, q, share), target)
            if gap == 0:
                return piece + share
            if share == 1 or gap > speed * (1 - share):
                break
            share = min(1.0, share + (gap + MIN_STEP * v.reach) / speed)
    return -1.0


@kernel
def _list_seen(v: Sights, poses: Floats, pairs: Ints) -> int:
    count = 0
    for row in range(len(poses)):
        pose, leaf = pose_at(poses, row), 0
        while True:
            leaf = next_leaf(v.tree, leaf, pose[0], pose[1], pose[0], pose[1], v.reach)
            if not leaf:
                break
            for index in range(v.tree.begin[leaf], v.tree.begin[leaf + 1]):
                if view_gap(v, pose, v.tree.items[index]) == 0:
                    if count < len(pairs):
                        pairs[count, 0], pairs[count, 1] = row, v.tree.items[index]
                    count += 1
    return count


def listed(fill: Callable[[Ints], int], guess: int, columns: int) -> Ints:
    """The rows of a kernel that writes as many as fit and returns how many there are."""
    rows = np.empty((guess, columns), np.int64)
    count = fill(rows)
    return rows[:count] if count <= guess else listed(fill, count, columns)


def as_matrix(pairs: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), shape)


def seen_from(v: Sights, poses: Floats) -> sparse.csr_array:
    """Poses by targets."""
    poses = np.ascontiguousarray(poses)
    pairs = listed(lambda rows: _list_seen(v, poses, rows), 3 * len(poses), 2)
    return as_matrix(pairs, (len(poses), len(v.circles)))
