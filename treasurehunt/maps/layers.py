"""Shapes from GIS files, through GDAL: KML, KMZ, GeoPackage, shapefiles (zipped too) and GPX."""

import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyogrio
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from treasurehunt.errors import InputError
from treasurehunt.files import check_archive, check_file
from treasurehunt.maps.features import Feature, check_count, coordinate_system, to_degrees
from treasurehunt.maps.numbers import as_text

SUFFIXES = (".kml", ".kmz", ".gpkg", ".shp", ".zip", ".gpx")
# What GDAL adds to every KML feature.
_KML_FIELDS = {"id", "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon"}
# GDAL only warns when it cannot make sense of a shape, and then leaves it out.
_LOST = ("invalid", "error", "corrupt", "unsupported", "unhandled", "missing", "unexpected")


def read_layers(
    path: Path, choose: Callable[[list[str]], list[str]], system: pyproj.CRS | None
) -> list[Feature]:
    """The features of the layers that `choose` picks from those that have any.

    `system` is for a file that declares none.
    """
    check_file(path)
    try:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            layers = _layers(path)
            chosen = choose(list(layers))
            features = [
                feature
                for name in chosen
                for feature in _read(*layers[name], system, f"{name}, " if len(chosen) > 1 else "")
            ]
    except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
        cause = str(error).split("; It might help")[0].replace(str(path.resolve()), path.name)
        raise InputError(f"cannot be read as a {path.suffix} file: {cause}") from None
    for complaint in complaints:
        if any(word in str(complaint.message).lower() for word in _LOST):
            empty = " or ".join([f.place for f in features if f.shape.is_empty][:5])
            if empty or not features:
                raise InputError(f"{empty or 'a shape'} is damaged: {complaint.message}")
    return features


def _layers(path: Path) -> dict[str, tuple[str, int]]:
    """For each layer with features, its source and its number there."""
    sources = [str(path.resolve())]
    if inner := {".zip": ".shp", ".kmz": ".kml"}.get(path.suffix.lower()):
        # Opened as a whole, an archive can lose its folders' files or its attributes.
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        sources = [f"/vsizip/{{{sources[0]}}}/{m}" for m in members if m.lower().endswith(inner)]
        if not sources:
            raise InputError(f"the archive holds no {inner} file")
    layers: dict[str, tuple[str, int]] = {}
    for source in sources:
        for number, (name, kind) in enumerate(pyogrio.list_layers(source)):
            if kind is None or name in ("route_points", "track_points"):
                continue
            count = pyogrio.read_info(source, number, force_feature_count=True)["features"]
            check_count(count)
            if count:
                layers[name if name not in layers else f"{name} {len(layers) + 1}"] = source, number
    return layers


def _read(source: str, layer: int, system: pyproj.CRS | None, prefix: str) -> list[Feature]:
    meta, _, blobs, columns = pyogrio.raw.read(
        source, layer, force_2d=True, datetime_as_string=True
    )
    places = [f"{prefix}feature {index + 1}" for index in range(len(blobs))]
    try:
        shapes = shapely.from_wkb(blobs, on_invalid="fix")
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise InputError(f"{prefix}a shape is of a kind that cannot be used: {error}") from None
    for index in np.flatnonzero(shapely.is_missing(shapes)):
        if blobs[index] is not None:
            raise InputError(f"{places[index]}: the shape has too few points")
        shapes[index] = shapely.Point()

    declared = meta["crs"] if "ndefined" not in (meta["crs"] or "")[:50] else None
    system = coordinate_system(declared) if declared else system
    if system is None:
        raise InputError(
            "no coordinate system is declared; add the .prj file, "
            "or give one such as --crs EPSG:32635"
        )
    shapes = to_degrees(shapes, system, places)

    is_kml = source.lower().endswith(".kml")
    fields = {
        name: [as_text(value) for value in column.tolist()]
        for name, column in zip(meta["fields"], columns, strict=True)
        if not (is_kml and name in _KML_FIELDS)
    }
    fields = {name: texts for name, texts in fields.items() if any(texts)}
    return [
        Feature(place, shape, {name: texts[index] for name, texts in fields.items()})
        for index, (place, shape) in enumerate(zip(places, shapes, strict=True))
    ]
