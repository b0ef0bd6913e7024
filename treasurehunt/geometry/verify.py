"""Checking a path against the world's own shapes, with shapely and none of the planner's code."""

from collections.abc import Sequence

import numpy as np
import shapely

from treasurehunt.arrays import Floats, Ints, Shapes
from treasurehunt.geometry.shapes import edges_of, outlines
from treasurehunt.geometry.world import World, to_radians

TOLERANCE = 1e-6  # metres; contact is not overlap


class PathError(ValueError):
    """A path breaks the rules of its world."""


def verify(world: World, poses: Sequence[Sequence[float]] | Floats) -> None:
    """Raise `PathError` unless the robot can follow these poses, in degrees, and stay clear."""
    verify_path(world, to_radians(poses))


def verify_path(world: World, path: Floats) -> None:
    """`verify`, for poses in radians."""
    if not np.isfinite(path).all():
        raise PathError("the path has a pose that is not a number")
    if fault := pose_fault(world, path[0]):
        raise PathError(f"at the first pose, {fault}")
    if world.robot.drive == "differential":
        _verify_drive(world, path)
    _verify_sweep(world, path)


def pose_fault(world: World, pose: Floats) -> str | None:
    """What is wrong with a pose in radians, if anything."""
    clearance = world.robot.clearance
    body = outlines(world.robot.body, pose[None])[0]
    inner = body.buffer(-TOLERANCE, join_style="mitre")
    if not world.workspace.covers(inner):
        return "the robot is not wholly inside the boundary"
    obstacles = np.array(world.obstacles, object)
    kinds = [(np.array([world.workspace.boundary]), ["the boundary"])]
    kinds.append((obstacles, list(world.obstacle_names)))
    if not world.robot.overpass:
        kinds.insert(1, (world.target_shapes, [f"target {name}" for name in world.targets]))
    for shapes, names in kinds:
        gaps = shapely.distance(inner, shapes)
        for index in np.flatnonzero(gaps <= clearance):
            if gaps[index] == 0:
                return f"the robot overlaps {names[index]}"
            gap = f"{gaps[index]:.2f} m from {names[index]}"
            return f"the robot is {gap} but must keep {clearance:g} m"
    return None


def verify_views(world: World, poses: Floats, targets: Ints) -> None:
    """Raise `PathError` unless each pose, in radians, has its target in view."""
    views = outlines(world.robot.field_of_view, poses)
    for index in np.flatnonzero(~shapely.dwithin(views, world.target_shapes[targets], TOLERANCE)):
        raise PathError(f"target {list(world.targets)[targets[index]]} is not in view")


def _verify_drive(world: World, path: Floats) -> None:
    legs = np.diff(path, axis=0)
    move = (legs[:, 0] + 1j * legs[:, 1]) * np.exp(-1j * path[:-1, 2])
    slack = TOLERANCE * (1 + np.abs(move))
    wrong = (np.abs(move.imag) > slack) | ((np.abs(move) > slack) & (np.abs(legs[:, 2]) > 1e-5))
    for leg in np.flatnonzero(wrong):
        raise PathError(f"leg {leg} is neither a turn on the spot nor a straight drive")
    for leg in np.flatnonzero((move.real < -slack) & (not world.robot.reverse)):
        raise PathError(f"leg {leg} reverses")


def _verify_sweep(world: World, path: Floats) -> None:
    """From a free pose, the body can only collide by one of its edges meeting an outline.

    A piece of an edge, over a piece of a leg, stays within a known bulge of the hull of its four
    corners. Pieces whose hull comes too close are quartered until the doubt is settled.
    """
    robot = world.robot
    walls = shapely.STRtree(_walls(world))
    body = edges_of([robot.body.buffer(-TOLERANCE, join_style="mitre")])[0]
    leg, edge = np.divmod(np.arange((len(path) - 1) * len(body)), len(body))
    ends = (body[:, [0, 2]] + 1j * body[:, [1, 3]])[edge]
    poses = np.stack([path[leg], path[leg + 1]], axis=1)
    while len(leg):
        origins, turn = poses[..., 0] + 1j * poses[..., 1], np.abs(poses[:, 1, 2] - poses[:, 0, 2])
        points = origins[:, :, None] + np.exp(1j * poses[..., 2])[:, :, None] * ends[:, None]
        xy = np.stack([points.real, points.imag], axis=-1)
        hulls = shapely.convex_hull(shapely.linestrings(xy.reshape(-1, 4, 2)))
        bulge = robot.radius * turn**2 / 8
        close = np.unique(walls.query(hulls, "dwithin", robot.clearance + bulge)[0])
        leg, ends, poses, xy = leg[close], ends[close], poses[close], xy[close]
        # The edge itself being too close proves a fault, and so does a hull that is exact enough.
        touching = walls.query(shapely.linestrings(xy[:, 1]), "dwithin", robot.clearance)[0]
        error = bulge[close] + turn[close] * np.abs(ends[:, 1] - ends[:, 0])
        for fault in np.r_[touching, np.flatnonzero(error < TOLERANCE / 10)]:
            raise PathError(f"leg {leg[fault]} comes too close to an obstacle or the boundary")
        ends, poses = np.repeat(_halves(ends), 2, axis=0), _halves(np.repeat(poses, 2, axis=0))
        leg = np.repeat(leg, 4)


def _halves(spans: Floats) -> Floats:
    """Each pair of ends as two pairs, one after the other."""
    middle = spans.mean(axis=1)
    return np.stack([spans[:, 0], middle, middle, spans[:, 1]], 1).reshape(-1, *spans.shape[1:])


def _walls(world: World) -> Shapes:
    targets = [] if world.robot.overpass else world.targets.values()
    edges = edges_of([world.workspace, *world.obstacles, *targets])[0][:, :4].reshape(-1, 2, 2)
    is_point = (edges[:, 0] == edges[:, 1]).all(axis=1)
    return np.append(shapely.points(edges[is_point, 0]), shapely.linestrings(edges[~is_point]))
