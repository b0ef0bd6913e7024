"""Joining up a roadmap where a passage or a view is too tight for its first poses."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.errors import NoRouteError
from treasurehunt.geometry.channels import WORK_FOR_GOAL, WORK_FOR_TARGET, Channel, find_channel
from treasurehunt.geometry.collision import free_poses
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.roadmap import Roadmap, nearest_pairs
from treasurehunt.geometry.world import World

MANY = 8  # targets in a room, beyond which they do not each get a search after one has failed
ANCHORS = 200  # poses of the roadmap that a channel may start from


def connect(roadmap: Roadmap) -> tuple[Roadmap, set[int]]:
    """A roadmap in which pose 0 leads to pose 1 and, where a channel is found, to each target.

    Also gives the targets that are proven to be out of reach. Raises `NoRouteError` for the goal.
    """
    world, circles = roadmap.world, layout_of(roadmap.world).sights.circles
    part = _parts(roadmap)
    if part[1] != part[0]:
        anchors = _anchors(roadmap, part == part[0], roadmap.poses[1])
        channel = find_channel(world, roadmap.poses[anchors], roadmap.poses[1], WORK_FOR_GOAL)
        if channel.blocked:
            raise NoRouteError(
                "the way to the goal is blocked: no gap is wide enough for the robot"
            )
        roadmap = _with_channels(roadmap, [channel])
        part = _parts(roadmap)
        if part[1] != part[0]:
            raise NoRouteError(
                "found no route to the goal at this resolution: any gap that is left is barely "
                "wide enough for the robot, or too tight for its drive",
                proven=False,
            )

    tried: set[int] = set()
    blocked: set[int] = set()
    while True:
        joined, views = part == part[0], roadmap.sees.T.tocsr()
        rooms = {
            target: set(part[views[[target]].indices].tolist())
            for target in np.flatnonzero(views @ joined == 0).tolist()
        }
        channels, opened = [], set[int]()
        for target, own in rooms.items():
            # One channel into a room is likely to serve all its targets, so see to that first.
            if target in tried or own & opened:
                continue
            fellows = [other for other, theirs in rooms.items() if theirs and theirs <= own]
            work = min(WORK_FOR_GOAL, WORK_FOR_TARGET * max(1, len(fellows)))
            anchors = _anchors(roadmap, joined, circles[target])
            channel = find_channel(world, roadmap.poses[anchors], target, work)
            tried.update([target, *channel.cut_off])
            if channel.blocked:
                blocked.update([target, *channel.cut_off])
            elif len(channel.poses):
                channels.append(channel)
                opened |= own
            elif len(fellows) > MANY:
                tried.update(fellows)
        if not channels:
            return roadmap, blocked
        roadmap = _with_channels(roadmap, channels)
        part = _parts(roadmap)


def _parts(roadmap: Roadmap) -> Ints:
    """A number per pose, shared by those that lead to each other, once the goal leads back."""
    arcs = roadmap.arcs
    one_way = not layout_of(roadmap.world).drive.reversible
    if one_way and 1 in breadth_first_order(arcs, 0, return_predecessors=False):
        arcs = roadmap.joined(np.array([[1, 0]]), np.ones(1)).arcs
    parts: Ints = connected_components(arcs, connection="strong")[1]
    return parts


def _anchors(roadmap: Roadmap, joined: Bools, place: Floats) -> Ints:
    """The poses joined to the start that are nearest to a place."""
    nodes = np.flatnonzero(joined)
    away = np.hypot(*(roadmap.poses[nodes, :2] - place[:2]).T)
    return nodes[np.argpartition(away, min(ANCHORS, len(nodes)) - 1)[:ANCHORS]]


def _with_channels(roadmap: Roadmap, channels: list[Channel]) -> Roadmap:
    poses, pairs = [], []
    count = len(roadmap.poses)
    for channel in channels:
        more, links = _along(roadmap.world, channel.poses)
        poses.append(more)
        pairs.append(links + count)
        count += len(more)
    new, old = np.concatenate(poses), len(roadmap.poses)
    if not len(new):
        return roadmap
    # Fine channels crowd the old poses out of their neighbours, so pair with those separately.
    bridges = nearest_pairs(new, roadmap.poses, 24) + np.array([old, 0])
    return roadmap.extended(new, np.concatenate([*pairs, bridges]), neighbours=24)


def _along(world: World, channel: Floats) -> tuple[Floats, Ints]:
    """Free poses through a channel, and pairs of them that are likely to have a leg."""
    steps = np.arange(len(channel))
    pairs = np.concatenate([np.c_[steps[:-k], steps[k:]] for k in (1, 2, 3, 4, 6, 9, 14, 20, 30)])
    poses = channel
    if world.robot.drive == "differential":
        # It cannot slide sideways, so it needs places straight ahead and behind to shunt between.
        ahead = np.c_[np.cos(channel[:, 2]), np.sin(channel[:, 2]), 0 * steps] * world.robot.radius
        along = pairs
        for shunt in (-2.0, -1.0, -0.3, 0.3, 1.0, 2.0):
            pairs = np.r_[
                pairs, np.c_[steps, steps + len(poses)], along + np.array([0, len(poses)])
            ]
            poses = np.r_[poses, channel + shunt * ahead]
    free = free_poses(layout_of(world).solids, poses)
    return poses[free], (np.cumsum(free) - 1)[pairs[free[pairs].all(axis=1)]]
