"""A small site that tests write out in every format. Positions are metres from its corner."""

import json

import numpy as np
import pyogrio.raw
import pyproj
import shapely

HOME = (11.5, 48.1)
BOUNDARY = shapely.box(0, 0, 30, 20)
SHED = shapely.box(12, 6, 16, 12)
TARGETS = {"A1": (8, 15), "A2": (22, 4), "Ü3": (25, 16)}
SIZES = (8, 30.5, 45)


def degrees(shape, home=HOME):
    """By geodesics, without the product's projection."""

    def move(points):
        x, y = points.T
        origin = np.tile(home, (len(x), 1)).T
        ends = pyproj.Geod(ellps="WGS84").fwd(*origin, np.degrees(np.arctan2(x, y)), np.hypot(x, y))
        return np.c_[ends[0], ends[1]]

    return shapely.transform(shape, move)


def lon_lat(x, y, home=HOME):
    return degrees(shapely.Point(x, y), home).coords[0]


def typed(x, y):
    return "{1:.8f},{0:.8f}".format(*lon_lat(x, y))


def write_geojson(path, shapes):
    geometries = [s if s is None or isinstance(s, dict) else s.__geo_interface__ for s in shapes]
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in geometries]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def write_layer(path, shapes, fields=None, crs="EPSG:4326", **options):
    project = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform
    shapes = shapely.transform(np.array(shapes), lambda points: np.c_[project(*points.T)])
    fields = fields or {"name": ["x"] * len(shapes)}
    columns = [np.array(v, object if isinstance(v[0], str) else float) for v in fields.values()]
    options |= {"geometry_type": shapes[0].geom_type, "crs": crs}
    options |= {"driver": "LIBKML"} if path.suffix == ".kml" else {}
    pyogrio.raw.write(str(path), shapely.to_wkb(shapes), columns, list(fields), **options)
    return path


def target_rows(home=HOME):
    rows = [["id", "lat", "lon", "size_cm", "soil_moisture"]]
    for (name, spot), size in zip(TARGETS.items(), SIZES, strict=True):
        lon, lat = lon_lat(*spot, home)
        rows.append([name, f"{lat:.9f}", f"{lon:.9f}", str(size), "wet"])
    return rows


def write_table(path, rows, separator=","):
    path.write_text("".join(separator.join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_site(folder, home=HOME):
    return {
        "boundary": write_geojson(folder / "boundary.geojson", [degrees(BOUNDARY, home)]),
        "obstacles": write_geojson(folder / "shed.geojson", [degrees(SHED, home)]),
        "targets": write_table(folder / "targets.csv", target_rows(home)),
    }
