"""Write the bundled minefield: python scripts/make_minefield.py FOLDER

It is invented, and lies in the middle of the Atlantic so that nobody takes it for a real one.
"""

import sys
from pathlib import Path

import numpy as np
import shapely
from shapely import affinity

from demining.nodes import GPR_READINGS
from demining.site import read_site
from demining.survey import Orders, plan_survey
from treasurehunt.documents import json_bytes
from treasurehunt.files import csv_bytes, write_files
from treasurehunt.maps.frame import LocalFrame

FRAME = LocalFrame(-40.0, 30.0)
BUDGET = 200
START = (4.0, 5.0)
BOUNDARY = shapely.Polygon([(0, 1), (30, 0), (61, 3), (64, 22), (56, 37), (27, 35), (2, 38)])
HOUSE = shapely.box(12, 22, 21, 27) | shapely.box(12, 22, 16, 31)
POND = shapely.MultiPoint([(44, 11), (47, 13), (50, 12)]).convex_hull.buffer(2.8, quad_segs=4)
LANES = {"access lane": shapely.LineString([(-9, 5), (8, 5)]).buffer(2, cap_style="flat")}
LANE_START = (-40.00007, 30.000045)  # longitude and latitude
OBSTACLES = {
    "farmhouse": affinity.rotate(HOUSE, 8),
    "shed": affinity.rotate(shapely.box(47, 27, 52, 30), -20),
    "pond": POND,
    "wall": shapely.LineString([(26, 6), (27, 15), (34, 17)]).buffer(0.3, cap_style="flat"),
    "oak": shapely.Point(13, 12).buffer(1.3, quad_segs=3),
    "ash": shapely.Point(36, 27).buffer(1.1, quad_segs=3),
}


def geojson(shapes: dict[str, shapely.Geometry]) -> bytes:
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": shapely.geometry.mapping(shapely.transform(shape, FRAME.to_degrees)),
        }
        for name, shape in shapes.items()
    ]
    return json_bytes({"type": "FeatureCollection", "features": features})


def targets() -> list[list[object]]:
    rng = np.random.default_rng(7)
    taken = shapely.union_all([*OBSTACLES.values(), shapely.Point(START).buffer(2)]).buffer(1)
    room = BOUNDARY.buffer(-1.5) - taken
    rows: list[list[object]] = [
        ["id", "lat", "lon", "size_cm", "shape", "soil_moisture", "soil_composition", "vegetation"]
    ]
    while len(rows) <= 40:
        spot = shapely.Point(rng.uniform((0, 0), (64, 38)))
        if room.contains(spot):
            room -= spot.buffer(2.2)
            longitude, latitude = FRAME.to_degrees(np.array(spot.coords))[0].round(8)
            rows.append([
                f"A{len(rows):02}", latitude, longitude, rng.choice([7, 9, 12, 18, 22, 30, 33, 45]),
                rng.choice(["cylinder", "cylinder", "box", "sphere", "long-slender", "irregular"]),
                ("saturated", "wet", "dry")[np.searchsorted([5, 14], spot.distance(POND))],
                "sandy" if spot.x < 24 else "silt" if spot.x < 38 else "clay",
                "dense" if spot.y > 28 else "sparse" if spot.y > 14 else "no-vegetation",
            ])  # fmt: skip
    return rows


def readings(folder: Path) -> list[list[object]]:
    """For a first sortie within `BUDGET`, drawn from the bundled network."""
    names = "boundary.geojson", "targets.csv", "obstacles.geojson", "lanes.geojson"
    boundary, anomalies, obstacles, lanes = (folder / name for name in names)
    site, rng = read_site(boundary, anomalies, [obstacles], None, [lanes]), np.random.default_rng(3)
    survey, rows = plan_survey(site, Orders(LANE_START, budget=BUDGET)), []
    for anomaly, evidence in zip(site.anomalies, site.evidence, strict=True):
        if anomaly.name not in survey.reasons:
            mode = survey.looks[anomaly.name].mode
            joint = site.model.network.joint(list(GPR_READINGS), [evidence | {"gpr_mode": mode}])[0]
            drawn = np.unravel_index(
                rng.choice(joint.size, p=joint.ravel() / joint.sum()), joint.shape
            )
            read = (
                states[state] for states, state in zip(GPR_READINGS.values(), drawn, strict=True)
            )
            rows.append([anomaly.name, mode, *read])
    return [["id", "gpr_mode", *GPR_READINGS], *rows]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    longitude, latitude = FRAME.to_degrees(np.array([START]))[0]
    write_files({
        folder / "boundary.geojson": geojson({"field": BOUNDARY}),
        folder / "obstacles.geojson": geojson(OBSTACLES),
        folder / "lanes.geojson": geojson(LANES),
        folder / "targets.csv": csv_bytes(targets()),
        folder / "start.txt": f"{latitude:.7f},{longitude:.7f}\n".encode(),
    })  # fmt: skip
    write_files({folder / "readings.csv": csv_bytes(readings(folder))})
