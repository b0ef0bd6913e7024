"""Paths that are being shortened: waypoints in linked lists, and what each leg sees on the way."""

from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.boxtree import next_leaf
from treasurehunt.geometry.collision import leg_is_free
from treasurehunt.geometry.layout import Layout
from treasurehunt.geometry.segments import point_gap2
from treasurehunt.geometry.sight import first_sight
from treasurehunt.geometry.steering import leg_length, pose_at, put_pose
from treasurehunt.jit import helper, inline, kernel

MAX_DRAFT = 6


class Paths(NamedTuple):
    """Robot r's path begins at waypoint r. Unused waypoints and sightings are chained up too."""

    pose: Floats
    after: Ints
    before: Ints
    leg: Floats  # the distance to the waypoint after
    sighting: Ints  # the first of that leg's, or -1
    sightings: Ints  # rows of (target, next sighting)
    spare: Ints  # the first unused waypoint and sighting
    cover: Ints  # per target: the number of legs that see it
    worth: Floats  # per target, as a distance
    length: Floats  # per robot
    cap: Floats  # on its length
    draft: Floats  # poses to put in place of a stretch, its two ends included

    @classmethod
    def through(cls, layout: Layout, paths: list[Floats], worth: Floats) -> "Paths":
        robots, given = len(paths), sum(map(len, paths))
        size = 2 * given + 4 * len(worth) + 64
        pose, after, before = np.zeros((size, 3)), np.arange(1, size + 1), np.full(size, -1)
        after[-1], count = -1, robots
        for robot, path in enumerate(paths):
            nodes = np.r_[robot, count + np.arange(len(path) - 1)]
            pose[nodes], after[nodes], before[nodes[1:]] = path, np.r_[nodes[1:], -1], nodes[:-1]
            count += len(path) - 1
        room = 16 * size
        while True:
            sightings = np.c_[np.zeros(room, np.int64), np.arange(1, room + 1)]
            sightings[-1, 1] = -1
            made = cls(
                pose, after, before, np.zeros(size), np.full(size, -1), sightings,
                np.array([count, 0]), np.zeros(len(worth), np.int64), worth, np.zeros(robots),
                np.full(robots, np.inf), np.zeros((MAX_DRAFT, 3)),
            )  # fmt: skip
            _survey(layout, made)
            if made.spare[1] >= 0 and np.count_nonzero(sightings[:, 0]) < room / 2:
                return made
            room *= 4

    def waypoints(self, robot: int) -> Ints:
        nodes, after = [robot], self.after.tolist()
        while after[nodes[-1]] >= 0:
            nodes.append(after[nodes[-1]])
        return np.array(nodes)


@inline
def _note(p: Paths, node: int, target: int) -> None:
    row = p.spare[1]
    if row >= 0:
        p.spare[1] = p.sightings[row, 1]
        p.sightings[row, 0], p.sightings[row, 1], p.sighting[node] = target, p.sighting[node], row
        p.cover[target] += 1


@helper
def _open_leg(layout: Layout, p: Paths, node: int) -> float:
    """Measure the leg after a waypoint, and note all that it sees."""
    v, leaf = layout.sights, 0
    a, b = pose_at(p.pose, node), pose_at(p.pose, p.after[node])
    p.leg[node], p.sighting[node] = leg_length(layout.drive, a, b), -1
    while True:
        leaf = next_leaf(v.tree, leaf, a[0], a[1], b[0], b[1], v.reach)
        if not leaf:
            break
        for index in range(v.tree.begin[leaf], v.tree.begin[leaf + 1]):
            target = v.tree.items[index]
            middle, reach = (
                (v.circles[target, 0], v.circles[target, 1]),
                v.circles[target, 2] + v.reach,
            )
            near = p.worth[target] > 0 and point_gap2(middle, a[:2], b[:2]) <= reach * reach
            if near and first_sight(v, layout.drive, a, b, target) >= 0:
                _note(p, node, target)
    return float(p.leg[node])


@kernel
def _survey(layout: Layout, p: Paths) -> None:
    for robot in range(len(p.length)):
        node = robot
        while p.after[node] >= 0:
            p.length[robot] += _open_leg(layout, p, node)
            node = p.after[node]


@kernel
def first_sights(layout: Layout, p: Paths, nodes: Ints, places: Floats) -> None:
    """Fill in where on this path each target is first seen, if no place is known for it yet."""
    for index in range(len(nodes) - 1):
        a, b = pose_at(p.pose, nodes[index]), pose_at(p.pose, nodes[index + 1])
        row = p.sighting[nodes[index]]
        while row >= 0:
            target, row = p.sightings[row, 0], p.sightings[row, 1]
            if places[target] < 0:
                places[target] = 3 * index + first_sight(layout.sights, layout.drive, a, b, target)


@inline
def _draft_sees(layout: Layout, p: Paths, poses: int, target: int) -> bool:
    for index in range(poses - 1):
        a, b = pose_at(p.draft, index), pose_at(p.draft, index + 1)
        if first_sight(layout.sights, layout.drive, a, b, target) >= 0:
            return True
    return False


@inline
def _count(p: Paths, first: int, last: int, change: int) -> None:
    while first != last:
        row = p.sighting[first]
        while row >= 0:
            p.cover[p.sightings[row, 0]] += change
            row = p.sightings[row, 1]
        first = p.after[first]


@helper
def _loss(layout: Layout, p: Paths, first: int, last: int, poses: int, limit: float) -> float:
    """The worth of what only this stretch sees and the draft does not; stops above `limit`."""
    loss = 0.0
    _count(p, first, last, -1)
    while first != last:
        row = p.sighting[first]
        while row >= 0:
            target, row = p.sightings[row, 0], p.sightings[row, 1]
            if p.cover[target] == 0 and loss <= limit and not _draft_sees(layout, p, poses, target):
                loss += p.worth[target]
            p.cover[target] += 1
        first = p.after[first]
    return loss


@helper
def try_draft(
    layout: Layout, p: Paths, robot: int, first: int, last: int, poses: int, allowance: float,
    newcomer: int,
) -> None:  # fmt: skip
    """Replace the waypoints between `first` and `last` by the draft's, if that is good enough.

    `allowance` is the distance that it may cost. A `newcomer` is a target that it must add.
    """
    put_pose(p.draft, 0, pose_at(p.pose, first))
    put_pose(p.draft, poses - 1, pose_at(p.pose, last))
    change, node = 0.0, first
    while node != last:
        change, node = change - p.leg[node], p.after[node]
    for index in range(poses - 1):
        change += leg_length(layout.drive, pose_at(p.draft, index), pose_at(p.draft, index + 1))
    spare = allowance - change + (p.worth[newcomer] if newcomer >= 0 else 0.0)
    if not spare > 0 or (change > 0 and p.length[robot] + change > p.cap[robot]):
        return
    if newcomer >= 0 and not _draft_sees(layout, p, poses, newcomer):
        return
    if _loss(layout, p, first, last, poses, spare) > spare:
        return
    for index in range(poses - 1):
        a, b = pose_at(p.draft, index), pose_at(p.draft, index + 1)
        if not leg_is_free(layout.solids, layout.drive, a, b):
            return
    node, row = p.spare[0], p.spare[1]
    for _ in range(MAX_DRAFT):
        node = p.after[node] if node >= 0 else node
    if node < 0 or row < 0:
        return

    _count(p, first, last, -1)
    node = first
    while node != last:
        following = p.after[node]
        while p.sighting[node] >= 0:
            row = p.sighting[node]
            p.sighting[node], p.sightings[row, 1], p.spare[1] = p.sightings[row, 1], p.spare[1], row
        if node != first:
            p.after[node], p.spare[0] = p.spare[0], node
        node = following
    for index in range(1, poses):
        node = last
        if index < poses - 1:
            node, p.spare[0] = p.spare[0], p.after[p.spare[0]]
            put_pose(p.pose, node, pose_at(p.draft, index))
        p.after[first], p.before[node] = node, first
        _open_leg(layout, p, first)
        first = node
    p.length[robot] += change
