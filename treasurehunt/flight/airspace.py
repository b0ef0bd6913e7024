"""No-fly zones, and the shortest ways round them."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from shapely import Geometry

from treasurehunt.arrays import Bools, Floats
from treasurehunt.errors import InputError
from treasurehunt.geometry.shapes import edges_of, parts
from treasurehunt.jit import inline, kernel

MAX_CORNERS = 1_500


class Fences(NamedTuple):
    """Rows of the two ends of each edge that must not be crossed, and corners to fly round."""

    edges: Floats
    corners: Floats


class Airspace:
    """All but some zones and a margin round them. The margin shrinks to leave the origin free."""

    def __init__(self, zones: Geometry, margin: float) -> None:
        away = shapely.distance(zones, shapely.Point(0, 0))
        if away < 0.5:
            raise InputError("the launch point is in a no-fly zone")
        self.zones, margin = zones, float(np.fmin(margin, away / 3))
        style = {"join_style": "mitre", "mitre_limit": 1.5, "cap_style": "square"}
        self.closed = zones.buffer(1.3 * margin, **style).simplify(0.3 * margin)
        shapely.prepare(self.closed)
        rings = shapely.get_rings(parts([self.closed.buffer(0.02 * margin, **style)])[0])
        corners = np.unique(shapely.get_coordinates(rings), axis=0)
        if len(corners) > MAX_CORNERS:
            raise InputError(f"the no-fly zones in range have more than {MAX_CORNERS:,} corners")
        edges = (
            np.ascontiguousarray(edges_of([self.closed])[0][:, :4])
            if len(corners)
            else np.zeros((0, 4))
        )
        self.fences = Fences(edges, np.r_[[[0.0, 0.0]], corners])  # The origin is the first corner.
        self._between, self._before = dijkstra(
            self.straight(self.fences.corners), return_predecessors=True
        )

    def open_at(self, points: Floats) -> Bools:
        return np.asarray(~shapely.intersects_xy(self.closed, points[:, 0], points[:, 1]))

    def straight(self, points: Floats) -> Floats:
        """Points by corners: the distance, or infinity where a zone is in the way."""
        lengths: Floats = cdist(points, self.fences.corners)
        _block(self.fences, np.ascontiguousarray(points), lengths)
        return lengths

    def roundabout(self, straight: Floats) -> Floats:
        """Points by corners: the shortest way, given the straight ones."""
        lengths = np.full_like(straight, np.inf)
        _relax(straight, self._between, lengths)
        return lengths

    def route(self, points: Floats) -> Floats:
        """Through the points that can be reached, going round the zones."""
        straight = self.straight(points)
        reached = self.open_at(points) & ((straight + self._between[0]).min(axis=1) < np.inf)
        points, straight = points[reached], straight[reached]
        legs, line = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)), [points[:1]]
        for leg, blocked in enumerate(shapely.intersects(self.closed, legs)):
            if blocked:
                ways = straight[leg, :, None] + self._between + straight[leg + 1]
                first, last = np.unravel_index(ways.argmin(), ways.shape)
                way = [first]
                while way[-1] != last:
                    way.append(self._before[last, way[-1]])
                line.append(self.fences.corners[way])
            line.append(points[leg + 1, None])
        return np.concatenate(line)

    def way_home(self, points: Floats) -> Floats:
        """The length of the shortest way from each point to the origin."""
        return np.asarray((self.straight(points) + self._between[0]).min(axis=1))


@inline
def crosses(edges: Floats, x0: float, y0: float, x1: float, y1: float) -> bool:
    for row in range(len(edges)):
        a, b, c, d = edges[row, 0], edges[row, 1], edges[row, 2], edges[row, 3]
        if ((x1 - x0) * (b - y0) - (y1 - y0) * (a - x0)) * (
            (x1 - x0) * (d - y0) - (y1 - y0) * (c - x0)
        ) <= 0:
            sides = ((c - a) * (y0 - b) - (d - b) * (x0 - a)) * (
                (c - a) * (y1 - b) - (d - b) * (x1 - a)
            )
            if sides < 0:
                return True
    return False


@kernel
def _block(fences: Fences, points: Floats, lengths: Floats) -> None:
    for point in range(len(points)):
        for corner in range(len(fences.corners)):
            x, y = fences.corners[corner, 0], fences.corners[corner, 1]
            if crosses(fences.edges, points[point, 0], points[point, 1], x, y):
                lengths[point, corner] = np.inf


@kernel
def _relax(straight: Floats, between: Floats, lengths: Floats) -> None:
    for point in range(len(straight)):
        for first in range(len(between)):
            for last in range(len(between) if straight[point, first] < np.inf else 0):
                lengths[point, last] = min(
                    lengths[point, last], straight[point, first] + between[first, last]
                )
