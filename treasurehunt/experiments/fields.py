"""Seeded random fields of any size, with the density and benefits of the bundled `field-98`."""

import math

import numpy as np
import shapely
from shapely import Geometry, affinity

from treasurehunt.arrays import Floats
from treasurehunt.geometry.world import Robot, World
from treasurehunt.planar.scenario import Scenario

AREA_PER_TARGET = 48 * 32 / 98  # square metres
OBSTACLE_SIDES, TARGET_SIDES = (1.2, 3.8), (0.25, 0.7)
ROVER = Robot(
    shapely.box(-0.6, -0.4, 0.6, 0.4), shapely.Polygon([(0.6, 0), (2.2, -0.7), (2.2, 0.7)])
)


def random_field(
    targets: int, seed: int, robot: Robot = ROVER, area: float | None = None, cover: float = 0.1
) -> Scenario:
    """A field half as wide again as it is deep, crossed from one corner to the next.

    Obstacles cover about the share `cover` of the ground, or as much as fits with gaps between.
    """
    rng = np.random.default_rng(seed)
    area = area or targets * AREA_PER_TARGET
    size = math.sqrt(area / 1.5) * np.array([1.5, 1.0])
    start, goal = (1.5, size[1] - 1.5, 0.0), (1.5, 1.5, 180.0)
    ends = [shapely.Point(pose[:2]).buffer(robot.radius + 0.3) for pose in (start, goal)]
    count = round(cover * area / np.mean(OBSTACLE_SIDES) ** 2)
    obstacles = scatter(rng, size, count, OBSTACLE_SIDES, 1.0, ends)
    shapes = scatter(rng, size, targets, TARGET_SIDES, 0.4, ends + obstacles)
    named = {f"T{number}": shape for number, shape in enumerate(shapes, 1)}
    world = World(shapely.box(0, 0, *size), obstacles, dict(named.items()), robot)
    return Scenario(world, {name: float(rng.beta(2, 5)) for name in named}, start, goal)


def scatter(
    rng: np.random.Generator,
    size: Floats,
    count: int,
    sides: tuple[float, float],
    gap: float,
    taken: list[Geometry],
) -> list[Geometry]:
    """Up to `count` rectangles, at least `gap` from each other and from what is taken."""
    tries = 4 * count + 50
    halves, centres = rng.uniform(*sides, (tries, 2)) / 2, rng.uniform(0.5, size - 0.5, (tries, 2))
    boxes = shapely.box(*(centres - halves).T, *(centres + halves).T)
    shapes = np.array(list(map(affinity.rotate, boxes, rng.uniform(0, 180, tries))))
    free = np.ones(tries, bool)
    free[shapely.STRtree(taken).query(shapes, "dwithin", gap)[0]] = False
    for later, earlier in shapely.STRtree(shapes).query(shapes, "dwithin", gap).T:
        free[later] &= not (earlier < later and free[earlier])
    return list(shapes[free][:count])
