"""C-obstacles and C-targets at one heading, as Minkowski sums (Cai 2008, 4.1)."""

from collections.abc import Hashable

import numpy as np
import shapely
from shapely import Geometry, Polygon

from treasurehunt.geometry.shapes import POLYGON, edges_of, outlines, parts
from treasurehunt.geometry.world import World, to_radians


def minkowski_sum(shape: Geometry, polygon: Polygon) -> Geometry:
    """Every point of a shape plus every point of a polygon. Both may be concave or have holes."""
    # The shape's outline swept by each triangle of the polygon, and its inside moved along.
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(polygon))
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    ends = edges_of([shape])[0][:, :4].reshape(-1, 1, 2, 1, 2)
    sums = (ends + corners[None, :, None]).reshape(-1, 6, 2)
    pieces, _ = parts([shape])
    inside = pieces[shapely.get_type_id(pieces) == POLYGON]
    moved = shapely.transform(inside, lambda points: points + corners[0, 0])
    return shapely.union_all(np.r_[shapely.convex_hull(shapely.multipoints(sums)), moved])


def _mirrored(polygon: Polygon, heading: float) -> Polygon:
    return outlines(polygon, to_radians([(0, 0, heading + 180)]))[0]


def c_obstacles(world: World, heading: float) -> list[Geometry]:
    """For each solid, the positions at which the body, at this heading, is too close to it."""
    body = _mirrored(world.robot.body, heading)
    return [minkowski_sum(solid, body).buffer(world.robot.clearance) for solid in world.solids]


def c_targets(world: World, heading: float) -> dict[Hashable, Geometry]:
    """For each target, the positions from which the sensor, at this heading, sees it."""
    view = _mirrored(world.robot.field_of_view, heading)
    return {name: minkowski_sum(shape, view) for name, shape in world.targets.items()}


def c_free(world: World, heading: float) -> Geometry:
    """The positions at which the body fits at this heading."""
    body = _mirrored(world.robot.body, heading)
    # With one corner inside and the boundary untouched, the whole body is inside.
    corner = shapely.get_coordinates(body)[0]
    inside = shapely.transform(world.workspace, lambda points: points + corner)
    boundary = minkowski_sum(world.workspace.boundary, body).buffer(world.robot.clearance)
    return inside - shapely.union_all([boundary, *c_obstacles(world, heading)])
