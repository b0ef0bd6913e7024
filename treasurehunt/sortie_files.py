"""What a planned sortie gives the team: routes, missions, pictures, and the belief that is left."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt import sortie_missions
from treasurehunt.documents import json_bytes
from treasurehunt.drawing.plans import picture_bytes
from treasurehunt.drawing.searches import draw_curve, draw_sortie
from treasurehunt.files import csv_bytes, retire, write_files
from treasurehunt.flight.planner import Sortie
from treasurehunt.geometry.lines import along
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.maps.rasters import Raster
from treasurehunt.maps.routes import gpx, kml
from treasurehunt.terminal import counted

FILES = (
    "routes.geojson",
    "routes.gpx",
    "routes.kml",
    "map.png",
    "curve.png",
    "curve.csv",
    "posterior.tif",
)


def figures(sortie: Sortie, zones: Geometry) -> dict[str, Any]:
    belief, fleet = sortie.belief, sortie.fleet
    places, masses = belief.places(belief.live), belief.mass.ravel()[belief.live]
    reach = fleet.reach + fleet.sweep_width / 2
    shapely.prepare(zones)
    return {
        "detection": sortie.coverage.detection,
        "mean_distance": sortie.coverage.mean_distance(fleet.range),
        "lengths": [round(float(along(line)[-1]), 1) for line in sortie.lines],
        "minutes": round(sortie.seconds / 60, 1),
        "pod": fleet.pod,
        "off_map": max(0.0, round(1 - float(masses.sum()), 6)),
        "out_of_range": float(masses @ (np.hypot(*places.T) > reach)),
        "in_no_fly_zones": float(masses @ shapely.intersects_xy(zones, *places.T)),
    }


def summary(found: dict[str, Any], drones: int) -> list[str]:
    lengths = found["lengths"]
    lines = [
        f"{found['detection']:.1%} chance of finding the target in {found['minutes']:.0f} min: "
        f"{counted(len(lengths), 'drone')}, up to {max(lengths) / 1000:.1f} km"
        f"{' each' * (len(lengths) > 1)}, "
        f"{found['pod']:.0%} detection per pass."
    ]
    if len(lengths) < drones:
        lines.append(f"Only {len(lengths)} of the {drones} drones are needed.")
    places = {
        "off_map": "off the map",
        "out_of_range": "out of range",
        "in_no_fly_zones": "in no-fly zones",
    }
    lines += [
        f"{found[key]:.1%} of the probability lies {where}."
        for key, where in places.items()
        if found[key] >= 5e-4
    ]
    return lines


def write_sortie(
    sortie: Sortie,
    found: dict[str, Any],
    raster: Raster,
    zones: Geometry,
    frame: LocalFrame,
    altitude: float | None,
    folder: Path,
) -> list[str]:
    """Write `FILES` and, given an altitude, the missions. Returns what to tell, the files last.

    `found` is the sortie's `figures`.
    """
    fleet = sortie.fleet
    routes = {f"Drone {n}": frame.to_degrees(line) for n, line in enumerate(sortie.lines, 1)}
    features = [
        frame.line_feature(line, drone=n, length_m=length)
        for n, (line, length) in enumerate(zip(sortie.lines, found["lengths"], strict=True), 1)
    ]
    metres = np.linspace(0, sortie.seconds * fleet.speed, 201)
    minutes, detection, left = (
        metres / fleet.speed / 60,
        sortie.coverage.by(metres + 1e-6),
        sortie.posterior,
    )
    contents = (
        json_bytes({"type": "FeatureCollection", "features": features}),
        gpx(routes),
        kml(routes),
        picture_bytes(draw_sortie(sortie, zones, summary(found, fleet.drones)[0])),
        picture_bytes(draw_curve(minutes, detection)),
        csv_bytes(
            [
                ("minutes", "metres", "detection"),
                *np.c_[minutes, metres, detection].round(5).tolist(),
            ]
        ),
        replace(raster, values=left, off_map=max(0.0, 1 - left.sum())).geotiff(),
    )
    files, notes = dict(zip(FILES, contents, strict=True)), []
    if altitude is None:
        notes.append("No mission files were written, since they need an --altitude.")
    else:
        flights, notes = sortie_missions.mission_files(sortie, zones, frame, altitude)
        files |= flights
    write_files({folder / name: data for name, data in files.items()})
    notes += retire(folder, sortie_missions.PATTERN, files)
    return [*notes, f"In {folder}: {', '.join(files)}"]
