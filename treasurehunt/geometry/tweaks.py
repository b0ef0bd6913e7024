"""Random changes to a path around one waypoint, tried at a temperature."""

import math

from treasurehunt.arrays import Floats
from treasurehunt.geometry.boxtree import next_leaf
from treasurehunt.geometry.layout import Layout
from treasurehunt.geometry.paths import Paths, try_draft
from treasurehunt.geometry.segments import to_world
from treasurehunt.geometry.steering import (
    Drive,
    between,
    corners,
    leg_length,
    pose_at,
    put_pose,
    turns,
    wrap,
)
from treasurehunt.geometry.world import Pose
from treasurehunt.jit import below, helper, inline, kernel, reseed, uniform

WAYPOINT_COST = 0.01  # of the body's radius, so that none is kept without a reason


@inline
def _jitter() -> float:
    return 2 * uniform() - 1


@helper
def _step(drive: Drive, heat: float) -> Pose:
    """A random shift, a turn or both, of any size that the temperature makes worth trying."""
    size = drive.radius * (min(0.5, 0.002 + heat / drive.radius) / 2) ** uniform()
    kind = uniform()
    turn = 0.0 if kind < 0.4 else size * _jitter() / drive.radius
    return (0.0, 0.0, turn) if kind > 0.85 else (size * _jitter(), size * _jitter(), turn)


@inline
def _plus(pose: Pose, step: Pose) -> Pose:
    return pose[0] + step[0], pose[1] + step[1], pose[2] + step[2]


@helper
def _on_leg(drive: Drive, a: Pose, b: Pose, share: float) -> Pose:
    points = corners(drive, a, b)
    return between(points[1], points[2], share)


@helper
def _share_nearest(a: Pose, b: Pose, x: float, y: float) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    return min(1.0, max(0.0, ((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy + 1e-300)))


@helper
def _unseen_near(layout: Layout, p: Paths, a: Pose, b: Pose) -> int:
    """A random wanted target near a leg that no leg sees, or -1."""
    v, leaf, found, chosen = layout.sights, 0, 0, -1
    while True:
        leaf = next_leaf(v.tree, leaf, a[0], a[1], b[0], b[1], 2 * v.reach)
        if not leaf:
            break
        for index in range(v.tree.begin[leaf], v.tree.begin[leaf + 1]):
            if p.cover[v.tree.items[index]] == 0 and p.worth[v.tree.items[index]] > 0:
                found += 1
                if below(found) == 0:
                    chosen = v.tree.items[index]
    return chosen


@helper
def _view_from_leg(layout: Layout, aims: Floats, a: Pose, b: Pose, target: int) -> Pose:
    """The cheapest to visit from a leg of a few random views of a target."""
    v, drive, least, best = layout.sights, layout.drive, math.inf, a
    for _ in range(6):
        edge = v.begin[target] + below(v.begin[target + 1] - v.begin[target])
        x, y, aim = v.edges[edge, 0], v.edges[edge, 1], below(len(aims))
        heading = _on_leg(drive, a, b, uniform())[2] + math.pi * _jitter() * uniform()
        arm = to_world((aims[aim, 0], aims[aim, 1]), 0.0, 0.0, math.cos(heading), math.sin(heading))
        view = x - arm[0], y - arm[1], heading
        length = leg_length(drive, a, view) + leg_length(drive, view, b)
        if length < least:
            least, best = length, view
    return best


@helper
def _draft(layout: Layout, p: Paths, aims: Floats, first: int, heat: float) -> tuple[int, int, int]:
    """Draft a change after a waypoint: where it ends, its poses, and a target that it is to add."""
    drive, node = layout.drive, p.after[first]
    a, here, last = pose_at(p.pose, first), pose_at(p.pose, node), p.after[node]
    kind = uniform()
    if kind < 0.06:  # Swing by a target that is not seen yet.
        target = _unseen_near(layout, p, a, here)
        if target >= 0:
            last = last if last >= 0 and uniform() < 0.3 else node
            put_pose(p.draft, 1, _view_from_leg(layout, aims, a, pose_at(p.pose, last), target))
            return last, 3, target
    if last < 0 or kind < 0.1:  # Bend the leg.
        put_pose(p.draft, 1, _plus(_on_leg(drive, a, here, uniform()), _step(drive, heat)))
        return node, 3, -1
    b = pose_at(p.pose, last)
    if kind < 0.16:  # Leave out a waypoint or two.
        return (p.after[last] if kind < 0.115 and p.after[last] >= 0 else last), 2, -1
    if kind < 0.22:  # Cut the corner.
        put_pose(p.draft, 1, _on_leg(drive, a, here, 1 - uniform() ** 2))
        put_pose(p.draft, 2, _on_leg(drive, here, b, uniform() ** 2))
        return last, 4, -1
    if kind < 0.28 and p.sighting[node] >= 0:  # See a target from somewhere else.
        row = p.sighting[node]
        while p.sightings[row, 1] >= 0 and uniform() < 0.5:
            row = p.sightings[row, 1]
        put_pose(p.draft, 1, _view_from_leg(layout, aims, a, b, p.sightings[row, 0]))
        return last, 3, -1
    if kind < 0.36 and p.after[last] >= 0:  # Make one waypoint of two.
        merged = between(here, (b[0], b[1], here[2] + wrap(b[2] - here[2])), uniform())
        put_pose(p.draft, 1, _plus(merged, _step(drive, heat)))
        return p.after[last], 3, -1
    if kind < 0.46:  # Pull towards the straight leg.
        straight = _on_leg(drive, a, b, _share_nearest(a, b, here[0], here[1]))
        turn = wrap(straight[2] - here[2]) if uniform() < 0.5 else 0.0
        pulled = between(here, (straight[0], straight[1], here[2] + turn), uniform() ** 3)
        put_pose(p.draft, 1, pulled)
        return last, 3, -1
    # Nudge the waypoint, and now and then the next few with it.
    step, poses = _step(drive, heat), 2
    while poses == 2 or (poses < 5 and p.after[node] >= 0 and uniform() < 0.3):
        put_pose(p.draft, poses - 1, _plus(pose_at(p.pose, node), step))
        node, poses = p.after[node], poses + 1
    return node, poses, -1


@inline
def _align(drive: Drive, p: Paths, first: int, last: int, poses: int) -> None:
    """Head the draft's waypoints the way the robot arrives or leaves, which costs no turn."""
    for index in range(1, poses - 1):
        here = pose_at(p.draft, index)
        a = pose_at(p.pose, first) if index == 1 else pose_at(p.draft, index - 1)
        b = pose_at(p.pose, last) if index == poses - 2 else pose_at(p.draft, index + 1)
        turn = -turns(drive, a, here)[2] if uniform() < 0.5 else turns(drive, here, b)[0]
        p.draft[index, 2] += turn


@kernel
def tweak(layout: Layout, p: Paths, aims: Floats, tries: int, heat: float, seed: int) -> None:
    """Try some changes at every waypoint. `heat` is a distance."""
    reseed(seed)
    for robot in range(len(p.length)):
        first = robot
        while p.after[first] >= 0:
            for _ in range(tries):
                last, poses, newcomer = _draft(layout, p, aims, first, heat)
                if not layout.drive.holonomic and uniform() < 0.4:
                    _align(layout.drive, p, first, last, poses)
                added, node = poses - 1, first
                while node != last:
                    added, node = added - 1, p.after[node]
                allowance = -heat * math.log(1 - uniform())
                allowance -= added * (WAYPOINT_COST * layout.drive.radius + heat)
                try_draft(layout, p, robot, first, last, poses, allowance, newcomer)
            first = p.after[first]
