"""Poses worth having in a roadmap: views of each target, and ways round and between solids."""

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.arrays import Floats, Ints, offsets
from treasurehunt.geometry.collision import free_poses
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.shapes import area_of, edges_of, parts, placed
from treasurehunt.geometry.world import Robot, World

HEADINGS = 12
FEW_VIEWS = 6  # A target with no more than these gets a closer search.


def aim_points(robot: Robot) -> Floats:
    """Where in the view to have a target: its far corners, just inside, and deep within it."""
    view = robot.useful_view if not robot.useful_view.is_empty else robot.field_of_view
    centre, rim = np.array(shapely.maximum_inscribed_circle(view).coords)
    depth = np.hypot(*(rim - centre))
    inner = view.buffer(-depth / 8, join_style="mitre")
    corners = shapely.get_coordinates(inner.convex_hull)[:-1]
    room = shapely.distance(shapely.points(corners), robot.body) - robot.clearance
    corners = corners[(room >= room.max() / 4) | robot.overpass]
    aims = [centre]
    for _ in range(min(3, len(corners))):
        spread = np.linalg.norm(corners[:, None] - aims, axis=-1).min(axis=1)
        aims.append(corners[np.argmax(spread)])
    return np.array(aims)


def viewpoints(world: World, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Free poses that see the targets, and the target that each is for."""
    solids, sights, _ = layout_of(world)
    aims, targets = aim_points(world.robot), np.arange(len(world.targets))
    headings = np.arange(HEADINGS) * 2 * np.pi / HEADINGS
    # The aim points of each heading, and the direction in which each sticks out of the view.
    arms = placed(aims, np.c_[0 * headings, 0 * headings, headings])
    middle = np.asarray(world.robot.field_of_view.centroid.coords)
    out = arms - placed(middle, np.c_[0 * headings, 0 * headings, headings])
    out[:, 0] = arms[:, 0]
    arms, out = arms.reshape(-1, 2), out.reshape(-1, 2)

    # Each aim point meets the target's corner that is nearest in that direction.
    corners, first = sights.edges[:, :2], sights.begin[:-1]
    owner = np.repeat(targets, np.diff(sights.begin))
    poses = np.empty((len(targets), len(arms), 3))
    for k, (arm, direction) in enumerate(zip(arms, out, strict=True)):
        nearest = np.lexsort((corners @ direction, owner))[first]
        poses[:, k, :2], poses[:, k, 2] = corners[nearest] - arm, headings[k // len(aims)]
    free = free_poses(solids, poses.reshape(-1, 3)).reshape(poses.shape[:2])
    hard = targets[free.sum(axis=1) <= FEW_VIEWS]
    extra, extra_for = _random_views(world, hard, rng)
    return np.r_[poses[free], extra], np.r_[np.repeat(targets, free.sum(axis=1)), extra_for]


def _random_views(world: World, targets: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    solids, sights, _ = layout_of(world)
    view = world.robot.useful_view
    if view.is_empty or not len(targets):
        return np.zeros((0, 3)), np.zeros(0, np.int64)
    tries = 400
    rim = view.buffer(-view.area / view.length / 20).boundary
    aims = shapely.get_coordinates(
        shapely.line_interpolate_point(rim, rng.random(tries), normalized=True)
    )
    headings = rng.uniform(0, 2 * np.pi, tries)
    arms = (aims[:, 0] + 1j * aims[:, 1]) * np.exp(1j * headings)
    begin, end = sights.begin[targets, None], sights.begin[targets + 1, None]
    edges = sights.edges[rng.integers(begin, end, (len(targets), tries))]
    spots = edges[..., :2] + rng.random((tries, 1)) * (edges[..., 2:4] - edges[..., :2])
    poses = np.dstack([spots - np.c_[arms.real, arms.imag], np.tile(headings, (len(targets), 1))])
    free = free_poses(solids, poses.reshape(-1, 3)).reshape(poses.shape[:2])
    free &= np.cumsum(free, axis=1) <= 2 * FEW_VIEWS
    return poses[free], np.repeat(targets, free.sum(axis=1))


def ways_round(world: World) -> tuple[Floats, Ints]:
    """Free poses at the corners of the solids, and pairs of them that follow a wall.

    The robot passes a corner, or through a gap, with its narrowest side to it. It can turn as it
    likes a body's radius further out.
    """
    robot = world.robot
    along, half_width, half_length, middle = _narrowest(robot)
    small = shapely.minimum_bounding_radius(world.solids) < robot.radius
    posts = shapely.oriented_envelope(world.solids[small])
    walls = shapely.simplify(world.solids[~small], half_width / 50)

    # Along the walls, and straight on past each end, so as to have room to turn into a gap.
    tight = robot.clearance + 1.04 * half_width
    edges, following = _outline(_room(world, walls, tight), half_width / 50)
    step = edges[:, 2:4] - edges[:, :2]
    direction = np.arctan2(step[:, 1], step[:, 0])
    beyond = 1.1 * (half_length + robot.clearance) * np.c_[np.cos(direction), np.sin(direction)]
    spots = np.stack(
        [edges[:, :2] - beyond, edges[:, :2], edges[:, 2:4], edges[:, 2:4] + beyond], 1
    )
    number = np.arange(4 * len(edges)).reshape(-1, 4)
    pairs = np.r_[
        np.c_[number[:, :3].ravel(), number[:, 1:].ravel()],
        np.c_[number[:, 2], number[following, 1]],
    ]
    sliding = np.c_[spots.reshape(-1, 2), np.repeat(direction, 4)]

    # Past small things, side on at each corner.
    edges, post = edges_of(shapely.buffer(posts, tight, join_style="mitre", cap_style="square"))
    outward = edges[:, :2] - shapely.get_coordinates(shapely.centroid(posts))[post]
    passing = np.c_[edges[:, :2], np.arctan2(outward[:, 1], outward[:, 0]) + np.pi / 2]

    poses = np.r_[sliding, passing] - [0, 0, along]
    poses, pairs = np.r_[poses, poses + np.array([0, 0, np.pi])], np.r_[pairs, pairs + len(poses)]
    poses[:, :2] = placed(-middle[None], poses)[:, 0]

    wide = robot.clearance + 1.04 * robot.radius
    edges, following = _outline(_room(world, walls, wide), robot.radius / 50)
    headings = np.arange(4) * np.pi / 2
    number = len(poses) + np.arange(4 * len(edges)).reshape(-1, 4)
    pairs = np.r_[pairs, np.c_[number.ravel(), number[following].ravel()]]
    pairs = np.r_[pairs, np.c_[number.ravel(), np.roll(number, 1, axis=1).ravel()]]
    poses = np.r_[poses, np.c_[np.repeat(edges[:, :2], 4, axis=0), np.tile(headings, len(edges))]]

    free = free_poses(layout_of(world).solids, poses)
    return poses[free], (np.cumsum(free) - 1)[pairs[free[pairs].all(axis=1)]]


def _narrowest(robot: Robot) -> tuple[float, float, float, Floats]:
    """The direction in which the body fits the narrowest gap, its half extents and its middle."""
    corners = shapely.get_coordinates(robot.body.convex_hull) @ np.array([1, 1j])
    angles = np.angle(np.diff(corners)) if robot.drive == "holonomic" else np.zeros(1)
    turned = corners * np.exp(-1j * angles[:, None])
    best = np.argmin(np.ptp(turned.imag, axis=1))
    x, y = turned[best].real, turned[best].imag
    middle = complex(x.max() + x.min(), y.max() + y.min()) / 2 * np.exp(1j * angles[best])
    return angles[best], np.ptp(y) / 2, np.ptp(x) / 2, np.array([middle.real, middle.imag])


def _room(world: World, walls: Geometry, distance: float) -> Geometry:
    """The ground that is at least this far from the walls and the boundary."""
    style = {"join_style": "mitre", "mitre_limit": 1.5, "cap_style": "square"}
    taken = shapely.union_all(shapely.buffer(walls, distance, **style))
    return area_of(world.workspace.buffer(-distance, **style) - taken)


def _outline(area: Geometry, tolerance: float) -> tuple[Floats, Ints]:
    """The edges round an area, and the edge that follows each."""
    rings = shapely.get_rings(parts([area])[0])
    edges, ring = edges_of(shapely.simplify(shapely.polygons(rings), tolerance))
    following = np.arange(len(edges)) + 1
    begin = offsets(ring, len(rings))
    following[begin[1:] - 1] = begin[:-1]
    return edges, following
