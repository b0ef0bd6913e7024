"""Compiled distances between points, segments and outlines.

An outline is an array of edges, as `shapes.edges_of` gives them.
"""

import math

from treasurehunt.arrays import Floats
from treasurehunt.jit import helper, inline

Point = tuple[float, float]


@inline
def ends(edges: Floats, row: int) -> tuple[Point, Point]:
    return (edges[row, 0], edges[row, 1]), (edges[row, 2], edges[row, 3])


@inline
def to_world(p: Point, x: float, y: float, cos: float, sin: float) -> Point:
    return x + cos * p[0] - sin * p[1], y + sin * p[0] + cos * p[1]


@inline
def to_robot(p: Point, x: float, y: float, cos: float, sin: float) -> Point:
    return cos * (p[0] - x) + sin * (p[1] - y), cos * (p[1] - y) - sin * (p[0] - x)


@inline
def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inline
def side(p: Point, a: Point, b: Point) -> float:
    """How far `p` is to the left of the line a-b, times that line's length."""
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


@inline
def point_gap2(p: Point, a: Point, b: Point) -> float:
    """The squared distance from a point to a segment."""
    dx, dy, px, py = b[0] - a[0], b[1] - a[1], p[0] - a[0], p[1] - a[1]
    along = min(1.0, max(0.0, (px * dx + py * dy) / (dx * dx + dy * dy + 1e-300)))
    return (px - along * dx) ** 2 + (py - along * dy) ** 2


@inline
def segment_gap2(p: Point, q: Point, a: Point, b: Point) -> float:
    """The squared distance between two segments."""
    if (side(p, a, b) * side(q, a, b) < 0) & (side(a, p, q) * side(b, p, q) < 0):
        return 0.0
    return min(point_gap2(p, a, b), point_gap2(q, a, b), point_gap2(a, p, q), point_gap2(b, p, q))


@inline
def winding(edges: Floats, row: int, p: Point) -> int:
    """The edge's part in the number of areas that hold the point."""
    a, b = ends(edges, row)
    if edges[row, 4] == 0 or (a[1] <= p[1]) == (b[1] <= p[1]):
        return 0
    if a[1] <= p[1]:
        return 1 if side(p, a, b) > 0 else 0
    return -1 if side(p, a, b) < 0 else 0


@helper
def signed_gap(outline: Floats, p: Point) -> float:
    """The distance from a point to an outline; negative inside."""
    least, turns = math.inf, 0
    for row in range(len(outline)):
        a, b = ends(outline, row)
        least = min(least, point_gap2(p, a, b))
        turns += winding(outline, row, p)
    return -math.sqrt(least) if turns else math.sqrt(least)


@helper
def edge_gap2(outline: Floats, p: Point, q: Point) -> float:
    """The squared distance from a segment to the area inside an outline."""
    least, turns = math.inf, 0
    for row in range(len(outline)):
        a, b = ends(outline, row)
        least = min(least, segment_gap2(p, q, a, b))
        turns += winding(outline, row, p)
    return 0.0 if turns else least
