"""Shapely shapes, made valid and taken apart."""

from collections.abc import Callable

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.arrays import Floats, Ints, Shapes
from treasurehunt.errors import InputError

POLYGON = shapely.GeometryType.POLYGON
NEARLY_CLOSED = 0.1  # of a line's length: a smaller gap between its ends makes it an outline
MAX_COORDINATE = 1e8  # metres; more than any map projection gives


def checked(shape: object, what: str) -> Geometry:
    """A valid, flat shape that covers all that the given one does."""
    if not isinstance(shape, Geometry):
        raise InputError(f"{what} must be a shapely shape, not {shape!r}")
    if not (np.abs(shapely.get_coordinates(shape)) < MAX_COORDINATE).all():
        raise InputError(f"{what} has a coordinate that is not a number, or is too large")
    return repaired(shapely.force_2d(shape))


def repaired(shape: Geometry) -> Geometry:
    """Ground that either reading of a self-crossing outline encloses stays inside."""
    if shape.is_valid:
        return shape
    readings = [shapely.make_valid(shape, method=way) for way in ("linework", "structure")]
    return shapely.union_all(readings)


def is_outline(line: shapely.LineString) -> bool:
    ends = shapely.points([line.coords[0], line.coords[-1]])
    return bool(len(line.coords) > 3 and ends[0].distance(ends[1]) <= NEARLY_CLOSED * line.length)


def filled(shape: Geometry, wanted: Callable[[Geometry], bool]) -> Geometry:
    """A walk round a pond stands for the pond: with the `wanted` areas that its lines go round."""
    if shape.geom_type in ("Point", "Polygon", "MultiPolygon"):
        return shape
    lines = [p for p in parts([shape])[0] if p.geom_type == "LineString" and is_outline(p)]
    areas = list(filter(wanted, (repaired(shapely.Polygon(line.coords)) for line in lines)))
    return shapely.union_all([shape, *areas]) if areas else shape


def area_of(shape: Geometry) -> Geometry:
    """The polygons of a shape, without its lines and points."""
    pieces, _ = parts([shape])
    return shapely.union_all(pieces[shapely.get_type_id(pieces) == POLYGON])


def parts(shapes: Shapes | list[Geometry]) -> tuple[Shapes, Ints]:
    """The single, non-empty points, lines and polygons, and the shape that each belongs to."""
    pieces, owner = shapely.get_parts(np.array(shapes, object), return_index=True)
    while (shapely.get_type_id(pieces) > POLYGON).any():
        pieces, inner = shapely.get_parts(pieces, return_index=True)
        owner = owner[inner]
    real = ~shapely.is_empty(pieces)
    return pieces[real], owner[real]


def edges_of(shapes: Shapes | list[Geometry]) -> tuple[Floats, Ints]:
    """Rows of (x0, y0, x1, y1, bounds an area), by shape, and the shape that each belongs to.

    An area lies to the left of its edges. Every vertex begins some edge, so a point and the end
    of a line are edges of no length.
    """
    pieces, owner = parts(shapes)
    is_area = shapely.get_type_id(pieces) == POLYGON
    rings, ring_of = shapely.get_rings(shapely.orient_polygons(pieces[is_area]), return_index=True)
    points, chain = shapely.get_coordinates(np.r_[rings, pieces[~is_area]], return_index=True)
    closed, last = chain < len(rings), np.diff(chain, append=-1) != 0
    ends = np.where(last[:, None], points, np.roll(points, -1, axis=0))
    keep = ~(closed & last)
    owners = np.r_[owner[is_area][ring_of], owner[~is_area]][chain][keep]
    order = np.argsort(owners, kind="stable")
    return np.c_[points, ends, closed][keep][order], owners[order]


def placed(points: Floats, poses: Floats) -> Floats:
    """Points of the robot's frame at poses in radians: poses by points by (x, y)."""
    turned = (points[:, 0] + 1j * points[:, 1]) * np.exp(1j * poses[:, 2:3])
    return np.stack([turned.real + poses[:, 0:1], turned.imag + poses[:, 1:2]], axis=-1)


def outlines(polygon: Geometry, poses: Floats) -> Shapes:
    """A polygon of the robot's frame at each pose in radians."""
    points = placed(shapely.get_coordinates(polygon), poses).reshape(-1, 2)
    copies: Shapes = shapely.set_coordinates(np.full(len(poses), polygon, object), points)
    return copies


def inner_discs(polygon: Geometry, count: int = 10) -> Floats:
    """Rows of (x, y, radius): discs inside a polygon that fill it well, and its hull's corners."""
    low_x, low_y, high_x, high_y = polygon.bounds
    grid = np.meshgrid(np.linspace(low_x, high_x, 25), np.linspace(low_y, high_y, 25))
    widest = shapely.maximum_inscribed_circle(polygon).coords[0]
    points = np.r_[[widest], np.stack(grid, -1).reshape(-1, 2)]
    points = points[shapely.intersects_xy(polygon, *points.T)]
    radii = shapely.distance(shapely.points(points), polygon.boundary)
    covers = np.linalg.norm(points[:, None] - points, axis=-1) <= radii[:, None]
    chosen = [0]
    while len(chosen) < count:
        chosen.append(int(np.argmax((covers & ~covers[chosen].any(axis=0)).sum(axis=1) * radii)))
    corners = shapely.get_coordinates(polygon.convex_hull.simplify(radii[0] / 4))[:-1]
    discs: Floats = np.r_[
        np.c_[points, radii][sorted(set(chosen))], np.c_[corners, 0 * corners[:, 0]]
    ]
    return discs
