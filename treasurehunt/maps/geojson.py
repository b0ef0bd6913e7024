"""Shapes from GeoJSON. GDAL is not used for this, since it drops a damaged shape in silence."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import shapely
from shapely import Geometry

from treasurehunt.errors import InputError
from treasurehunt.files import read_text
from treasurehunt.maps.features import Feature, check_count, coordinate_system, to_degrees
from treasurehunt.maps.numbers import as_text

SUFFIXES = (".geojson", ".json")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError)


def read_geojson(path: Path, system: pyproj.CRS | None) -> list[Feature]:
    """A collection, a feature or a bare shape. `system` is for a file that is not in degrees."""
    text = read_text(path)
    try:
        document = json.loads(text)
        entries = document["features"] if document["type"] == "FeatureCollection" else [document]
        declared = (document.get("crs") or {}).get("properties", {}).get("name")
        check_count(len(entries))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise InputError('this is not GeoJSON: it needs a "type", and "features"') from None

    places = [f"feature {index + 1}" for index in range(len(entries))]
    shapes, values = np.empty(len(entries), object), []
    for index, entry in enumerate(entries):
        try:
            shapes[index] = _shape(entry.get("geometry") if entry["type"] == "Feature" else entry)
            fields = {"id": entry["id"]} if isinstance(entry.get("id"), str) else {}
            fields |= entry.get("properties") or {}
        except _MALFORMED as error:
            raise InputError(f"{places[index]}: the shape is damaged: {error}") from None
        values.append({name: as_text(value) for name, value in fields.items()})
    if declared:
        system = coordinate_system(str(declared))
    elif system is None or np.abs(shapely.get_coordinates(shapes)).max(initial=0) <= 360:
        system = coordinate_system("EPSG:4326")
    return list(map(Feature, places, to_degrees(shapes, system, places), values))


def _shape(geometry: Any) -> Geometry:
    return shapely.Point() if geometry is None else shapely.geometry.shape(geometry)
