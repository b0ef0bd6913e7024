"""Things on a map, however they were stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyproj
import shapely
from shapely import Geometry

from treasurehunt.arrays import Floats, Shapes
from treasurehunt.errors import InputError

MAX_FEATURES = 500_000


class Record(NamedTuple):
    """A row of a table: where it is in its file, and its cells by column."""

    place: str
    values: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Feature:
    """A shape in longitude and latitude, which may be empty, and its attributes as text.

    `place` says where in its file it is, such as "row 7".
    """

    place: str
    shape: Geometry
    values: Mapping[str, str]


def check_count(features: int) -> None:
    if features > MAX_FEATURES:
        raise InputError(f"there are more rows or features than the limit of {MAX_FEATURES:,}")


def coordinate_system(name: str) -> pyproj.CRS:
    """From a name such as EPSG:32635, or from WKT."""
    try:
        system = pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        raise InputError(f'"{name:.60}" is not a known coordinate system') from None
    if not (system.is_geographic or system.is_projected):
        raise InputError(f'the coordinate system "{system.name}" is not tied to the Earth')
    return system


def to_degrees(shapes: Shapes, system: pyproj.CRS, places: list[str]) -> Shapes:
    """Shapes in longitude and latitude (WGS 84). Refuses coordinates that cannot be right."""
    transformer = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True)
    given, owner = shapely.get_coordinates(shapes, return_index=True)
    points: Floats = np.stack(transformer.transform(*given.T), axis=1)
    for index in np.flatnonzero(~(np.abs(points) <= [360, 90]).all(axis=1)):
        x, y = given[index]
        hint = "is the coordinate system right?"
        if system.is_geographic:
            swapped = abs(x) <= 90 and abs(y) <= 360
            hint = "are they swapped?" if swapped else "for metres, declare the coordinate system"
        kind = "longitude and latitude" if system.is_geographic else f"place in {system.name}"
        raise InputError(f"{places[owner[index]]}: {x:.10g}, {y:.10g} is no {kind}; {hint}")
    moved: Shapes = shapely.set_coordinates(shapely.force_2d(shapes), points)
    return moved
