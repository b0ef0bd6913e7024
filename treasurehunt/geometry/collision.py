"""Whether the body is clear of the solids, at a pose and along the whole of a leg."""

import math

import numpy as np

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.geometry.boxtree import next_leaf
from treasurehunt.geometry.layout import Solids
from treasurehunt.geometry.segments import (
    Point,
    edge_gap2,
    ends,
    norm,
    point_gap2,
    segment_gap2,
    to_robot,
    to_world,
    winding,
)
from treasurehunt.geometry.steering import Drive, between, corners, leg_length, pose_at
from treasurehunt.geometry.world import Pose
from treasurehunt.jit import helper, kernel


@helper
def in_solid(s: Solids, p: Point) -> bool:
    far = max(p[0], s.tree.boxes[1, 0] + s.tree.boxes[1, 2])
    turns, leaf = 1, 0  # Everything is solid until the workspace's edges say otherwise.
    while True:
        leaf = next_leaf(s.tree, leaf, p[0], p[1], far, p[1], 0.0)
        if not leaf:
            break
        for row in range(s.tree.begin[leaf], s.tree.begin[leaf + 1]):
            turns += winding(s.edges, row, p)
    return turns > 0


@helper
def point_room(s: Solids, p: Point, enough: float) -> float:
    """The distance from a point to the nearest edge of a solid, or `enough` if that is less."""
    leaf = 0
    while True:
        leaf = next_leaf(s.tree, leaf, p[0], p[1], p[0], p[1], enough)
        if not leaf:
            break
        for row in range(s.tree.begin[leaf], s.tree.begin[leaf + 1]):
            a, b = ends(s.edges, row)
            enough = min(enough, math.sqrt(point_gap2(p, a, b)))
    return enough


@helper
def body_room(s: Solids, pose: Pose, enough: float) -> float:
    """The distance from the body to the nearest solid, or `enough` if that is less."""
    x, y, cos, sin, leaf = pose[0], pose[1], math.cos(pose[2]), math.sin(pose[2]), 0
    while True:
        leaf = next_leaf(s.tree, leaf, x, y, x, y, s.radius + enough)
        if not leaf:
            break
        for row in range(s.tree.begin[leaf], s.tree.begin[leaf + 1]):
            a, b = ends(s.edges, row)
            if point_gap2((x, y), a, b) < (s.radius + enough) ** 2:
                gap2 = edge_gap2(s.body, to_robot(a, x, y, cos, sin), to_robot(b, x, y, cos, sin))
                enough = min(enough, math.sqrt(gap2))
                if enough == 0:
                    return 0.0
    return 0.0 if in_solid(s, to_world(ends(s.body, 0)[0], x, y, cos, sin)) else enough


@helper
def _passes(s: Solids, a: Pose, b: Pose, p: Point, q: Point) -> bool:
    """Whether the body, clear of the edge p-q at `a`, stays so on its way to `b`.

    Polygons first meet where a vertex of one meets an edge of the other. So follow the body's
    corners, and `p` as the body sees it. Each track is replaced by chords, and the most that it
    can bulge from them is kept as well. Chords are halved until that settles the question.
    """
    need = s.clearance + s.standoff
    turn, move = abs(b[2] - a[2]), norm(b[0] - a[0], b[1] - a[1])
    follow_p = point_gap2(p, (a[0], a[1]), (b[0], b[1])) < (s.radius + need) ** 2
    done, step = 0.0, 1 / math.ceil(turn + 1e-9)
    x0, y0, cos0, sin0 = a[0], a[1], math.cos(a[2]), math.sin(a[2])
    while done < 1:
        step = min(step, 1 - done)
        x1, y1, heading = between(a, b, done + step)
        cos1, sin1 = math.cos(heading), math.sin(heading)
        p0, p1 = to_robot(p, x0, y0, cos0, sin0), to_robot(p, x1, y1, cos1, sin1)
        corner2, vertex2 = math.inf, math.inf
        for row in range(len(s.body)):
            c, d = ends(s.body, row)
            c0, c1 = to_world(c, x0, y0, cos0, sin0), to_world(c, x1, y1, cos1, sin1)
            corner2 = min(corner2, segment_gap2(c0, c1, p, q))
            if follow_p:
                vertex2 = min(vertex2, segment_gap2(p0, p1, c, d))
        bend = turn * step * step / 8
        corner_bulge = bend * turn * s.radius
        away = max(norm(p0[0], p0[1]), norm(p1[0], p1[1]))
        vertex_bulge = bend * (turn * away + 2 * move) if follow_p else 0.0
        corner_gap, vertex_gap = math.sqrt(corner2) - need, math.sqrt(vertex2) - need
        if min(corner_gap - corner_bulge, vertex_gap - vertex_bulge) >= -s.standoff / 2:
            done, step = done + step, 2 * step
            x0, y0, cos0, sin0 = x1, y1, cos1, sin1
        elif min(corner_gap + corner_bulge, vertex_gap + vertex_bulge) < -s.standoff / 4:
            return False
        elif step < 1 and edge_gap2(s.body, p1, to_robot(q, x1, y1, cos1, sin1)) == 0:
            return False  # A crossing shows here at once; by the chords it would take halvings.
        else:
            step /= 2
    return True


@helper
def leg_is_free(s: Solids, drive: Drive, a: Pose, b: Pose) -> bool:
    """Whether the leg from the free pose `a` to `b` keeps the clearance all the way."""
    reach = s.radius + s.clearance + s.standoff
    points, leaf = corners(drive, a, b), 0
    while True:
        leaf = next_leaf(s.tree, leaf, a[0], a[1], b[0], b[1], reach)
        if not leaf:
            break
        for row in range(s.tree.begin[leaf], s.tree.begin[leaf + 1]):
            p, q = ends(s.edges, row)
            for piece in range(3):
                u, v = points[piece], points[piece + 1]
                if u[2] == v[2] and piece != 1:
                    continue
                near = segment_gap2((u[0], u[1]), (v[0], v[1]), p, q) < reach * reach
                if near and not _passes(s, u, v, p, q):
                    return False
    return True


@kernel
def _measure_room(s: Solids, poses: Floats, enough: float, room: Floats) -> None:
    for row in range(len(poses)):
        room[row] = body_room(s, pose_at(poses, row), enough)


def free_poses(s: Solids, poses: Floats) -> Bools:
    """Which poses keep the clearance and the standoff."""
    room, need = np.empty(len(poses)), s.clearance + s.standoff
    _measure_room(s, np.ascontiguousarray(poses), need, room)
    return room >= need


@kernel
def _measure_legs(s: Solids, drive: Drive, poses: Floats, pairs: Ints, lengths: Floats) -> None:
    for row in range(len(pairs)):
        a, b = pose_at(poses, pairs[row, 0]), pose_at(poses, pairs[row, 1])
        lengths[row] = leg_length(drive, a, b) if leg_is_free(s, drive, a, b) else math.inf


def leg_lengths(s: Solids, drive: Drive, poses: Floats, pairs: Ints) -> Floats:
    """The length of the leg for each pair of free poses; infinite where it is blocked."""
    lengths = np.empty(len(pairs))
    _measure_legs(s, drive, np.ascontiguousarray(poses), np.ascontiguousarray(pairs), lengths)
    return lengths
