"""Random fields of any size, like the bundled `field-98` but seeded."""

import math

import numpy as np
import shapely
from shapely import affinity

import treasurehunt as th

DENSITY = 98 / (48 * 32)  # targets per square metre
ROBOT = th.Robot(
    shapely.box(-0.6, -0.4, 0.6, 0.4), shapely.Polygon([(0.6, 0), (2.2, -0.7), (2.2, 0.7)])
)


def field(targets: int, seed: int = 0, area: float | None = None, all_: bool = False) -> th.Scenario:
    """A field half as wide again as deep, with an obstacle for every four targets.

    `all_` asks for every target by the shortest route.
    """
    rng = np.random.default_rng(seed)
    depth = math.sqrt((area or targets / DENSITY) / 1.5)
    size = np.array([1.5 * depth, depth])
    start, goal = (2.0, depth - 2, 0.0), (2.0, 2.0, 180.0)

    def scatter(count: int, low: float, high: float, gap: float, taken: list[shapely.Geometry]) -> list[shapely.Geometry]:
        shapes = np.array([
            affinity.translate(
                affinity.rotate(shapely.box(0, 0, *rng.uniform(low, high, 2)), rng.uniform(0, 180)),
                *rng.uniform(0, size - high),
            )
            for _ in range(3 * count + 20)
        ])  # fmt: skip
        later, earlier = shapely.STRtree(shapes).query(shapes, "dwithin", gap)
        free = np.ones(len(shapes), bool)
        free[shapely.STRtree(taken).query(shapes, "dwithin", gap)[0]] = False
        for a, b in zip(later, earlier, strict=True):
            free[a] &= not (b < a and free[b])
        return list(shapes[free][:count])

    ends = [shapely.Point(pose[:2]).buffer(1) for pose in (start, goal)]
    obstacles = scatter(targets // 4, 1.2, 3.8, 1.0, ends)
    shapes = {f"T{i + 1}": s for i, s in enumerate(scatter(targets, 0.25, 0.7, 0.4, ends + obstacles))}
    world = th.World(shapely.box(0, 0, *size), obstacles, shapes, ROBOT)
    benefits = {name: float(rng.beta(2, 5)) for name in shapes}
    return th.Scenario(world, benefits, start, goal, measure_all=all_)
