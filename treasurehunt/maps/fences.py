"""A fence round a mission, cut down to the few points that an autopilot holds."""

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.arrays import Shapes
from treasurehunt.geometry.shapes import POLYGON, parts
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.maps.missions import Fence

MAX_POINTS, MAX_OUTLINE = 70, 50  # in all, and round the ground


def fences_for(
    routes: Geometry,
    solids: Shapes,
    slack: float,
    frame: LocalFrame,
    ground: Geometry | None = None,
) -> tuple[list[Fence], list[str]]:
    """The ground's outline and then, nearest the routes first, as many solids as fit.

    A fence may lie about `slack` metres outside its solid. Also returns what to tell the user.
    """
    rings, notes, solids, left = [], [], parts(solids)[0], 0
    if ground is not None:
        loose = 0.0
        while len((outline := _outline(ground, loose)).coords) > MAX_OUTLINE:
            loose = max(2 * loose, slack / 3)
        rings.append(outline)
        if loose > slack:
            notes.append(f"To fit an autopilot, the fence is up to {2 * loose:g} m too wide.")
    for solid in solids[np.argsort(shapely.distance(solids, routes), kind="stable")]:
        simple = shapely.get_type_id(solid) == POLYGON and shapely.count_coordinates(solid) < 8
        ring = _outline(solid, 0.0 if simple else slack)
        points = sum(len(each.coords) - 1 for each in (*rings, ring))
        if points <= MAX_POINTS and not shapely.Polygon(ring).intersects(routes):
            rings.append(ring)
        else:
            left += 1
    if left:
        notes.append(
            f"The fence leaves out {left} of the {len(solids)} things that the route keeps off: an "
            f"autopilot holds {MAX_POINTS} points, and no holes."
        )
    degrees = (frame.to_degrees(np.array(ring.coords)) for ring in rings)
    return [Fence(ring, ground is not None and not n) for n, ring in enumerate(degrees)], notes


def _outline(shape: Geometry, slack: float) -> shapely.LinearRing:
    """A ring round a shape, with fewer corners the more slack it has."""
    grown = shape.buffer(slack, join_style="mitre", cap_style="square", mitre_limit=1.5)
    return shapely.Polygon(grown.exterior).simplify(slack).exterior
