"""Distances along lines whose rows begin with x and y."""

import numpy as np
import shapely

from treasurehunt.arrays import Floats


def along(line: Floats) -> Floats:
    """The distance to each of a line's corners."""
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(line[:, :2], axis=0).T))])


def points_at(line: Floats, distances: Floats) -> Floats:
    return np.column_stack([np.interp(distances, along(line), axis) for axis in line.T])


def straightened(line: Floats, tolerance: float) -> Floats:
    return np.asarray(shapely.get_coordinates(shapely.LineString(line).simplify(tolerance)))
