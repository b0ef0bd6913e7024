"""What a planned survey gives the team: files, a map and a short summary."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import treasurehunt as th
from demining import missions, survey_file
from demining.survey import Survey
from treasurehunt.documents import json_bytes
from treasurehunt.files import csv_bytes, retire, write_files
from treasurehunt.maps.frame import compass
from treasurehunt.maps.routes import Stop, gpx, kml
from treasurehunt.terminal import counted, not_measured, team

FILES = (
    "scenario.json",
    "plan.json",
    "route.geojson",
    "route.gpx",
    "route.kml",
    "targets.csv",
    "plan.png",
)
RANKING = ("ranked.csv", "ranked.png")
OUTPUTS = (*FILES, *RANKING, survey_file.NAME, survey_file.MODEL, "fence.waypoints", "rover.param")


def caveat(survey: Survey) -> str:
    synthetic = "The sensor tables are synthetic. " if survey.site.synthetic else ""
    return f"{synthetic}This orders the work; it releases no land."


def write_survey(survey: Survey, others: Mapping[str, bytes], folder: Path) -> list[str]:
    """Write `FILES`, the missions and some others into a folder. Returns what to tell of them."""
    frame, routes = survey.site.frame, survey.plan.routes
    features = [
        frame.line_feature(
            route.poses, robot=robot, distance_m=round(route.distance, 2),
            targets=len(route.measurements),
        )
        for robot, route in enumerate(routes, 1)
    ]  # fmt: skip
    lines = {
        f"Robot {n}": np.array(f["geometry"]["coordinates"]) for n, f in enumerate(features, 1)
    }
    stops = [
        Stop(
            name,
            longitude,
            latitude,
            f"Robot {robot}, stop {order}: face {facing:.0f}°{_mode(survey, name)}",
        )
        for name, (robot, order, latitude, longitude, facing) in _stops(survey)
    ]
    rover = survey.orders.rover
    errors = {"position_m": rover.position_error, "heading_deg": rover.heading_error}
    context = {"crs": frame.definition, "errors_allowed_for": errors}
    contents = (
        json_bytes(th.scenario_document(survey.scenario) | context),
        json_bytes(th.plan_document(survey.plan)),
        json_bytes({"type": "FeatureCollection", "features": features}),
        gpx(lines, stops),
        kml(lines, stops),
        csv_bytes(_target_rows(survey)),
        _map(survey),
    )
    for_autopilots, notes = missions.mission_files(survey)
    files = {**dict(zip(FILES, contents, strict=True)), **for_autopilots, **others}
    write_files({folder / name: data for name, data in files.items()})
    notes += retire(folder, missions.PATTERN, files)
    return [*notes, f"In {folder}: {', '.join(files)}"]


def figures(survey: Survey) -> dict[str, Any]:
    """The plan, with counts and the reason for every target that is not measured."""
    total, (driven, unproven) = len(survey.site.anomalies), survey.driven
    skipped = [{"target": name, "reason": reason} for name, reason in survey.reasons.items()]
    counts = {"targets": total, "measured": total - len(skipped), "skipped": skipped}
    ground = {"driven_m": round(driven, 1), "unsensed_m": round(unproven, 1)}
    return th.plan_document(survey.plan) | counts | ground | {"synthetic": survey.site.synthetic}


def summary(survey: Survey) -> list[str]:
    """A few lines for the terminal."""
    plan, scenario = survey.plan, survey.scenario
    if not (scenario.world.targets or plan.distance):
        return ["No sortie is needed.", *not_measured(survey.reasons), caveat(survey)]
    lines = [_headline(survey), *team(plan.routes)]
    if len(plan.routes) < scenario.robots:
        advice = " Give each a --budget to share out the work." if scenario.budget is None else ""
        lines.append(f"Only {len(plan.routes)} of the {scenario.robots} robots set out.{advice}")
    lines += not_measured(survey.reasons)
    return [*lines, _exposure(survey), _margins(survey), caveat(survey)]


def draw_site(
    survey: Survey, benefits: Mapping[Any, Any], plan: th.PlanarPlan, **text: Any
) -> bytes:
    """A map with the ground and the sensor as they are, without the margins."""
    from treasurehunt.drawing.plans import draw_plan, picture_bytes  # Slow to import.

    site, world = survey.site, survey.scenario.world
    robot = replace(world.robot, field_of_view=survey.orders.rover.field_of_view)
    centres = {anomaly.name: anomaly.centre for anomaly in site.anomalies}
    shown = {name: centres.pop(name) for name in benefits}
    ground = th.World(site.ground, list(site.obstacles.values()), shown, robot)
    scenario = replace(survey.scenario, world=ground, benefits=benefits)
    return picture_bytes(
        draw_plan(scenario, plan, north=True, left_out=centres, lanes=site.lanes, **text)
    )


def _headline(survey: Survey) -> str:
    total = len(survey.site.anomalies)
    return (
        f"Measures {total - len(survey.reasons):,} of {counted(total, 'target')} in "
        f"{survey.plan.distance:,.0f} m ({survey.driven[0]:,.0f} m driven, the rest turning), "
        f"for an expected {survey.bits:,.1f} bits."
    )


def _exposure(survey: Survey) -> str:
    return (
        f"{max(survey.driven[1], survey.driven[1] > 0):,.0f} m are driven over ground that nothing "
        "has sensed: ground with no anomaly is not proven."
    )


def _margins(survey: Survey) -> str:
    robot, rover = survey.scenario.world.robot, survey.orders.rover
    return (
        f"Start facing {compass(survey.scenario.start[2]):.0f}° from north. Keeps a margin of "
        f"{robot.clearance:.2g} m{', but drives over targets' if robot.overpass else ''}; "
        f"allows for errors of {rover.position_error:g} m and {rover.heading_error:g}°."
    )


def _mode(survey: Survey, name: str) -> str:
    mode = survey.looks[name].mode
    return "" if mode is None else f", GPR mode {mode}"


def _stops(survey: Survey) -> Iterator[tuple[str, tuple[int, int, float, float, float]]]:
    """For each target that is measured: robot, order, latitude, longitude and heading."""
    for robot, route in enumerate(survey.plan.routes, 1):
        places = survey.site.frame.to_degrees(route.poses).tolist()
        for order, taken in enumerate(route.measurements, 1):
            facing, (x, y) = round(compass(route.poses[taken.step, 2]), 1) % 360, places[taken.step]
            yield str(taken.target), (robot, order, y, x, facing)


def _target_rows(survey: Survey) -> list[list[object]]:
    site, stops = survey.site, dict(_stops(survey))
    rows: list[list[object]] = [[
        "id", "lat", "lon", "measured", "reason", "benefit_bits", "gpr_mode",
        "robot", "order", "stop_lat", "stop_lon", "stop_heading",
    ]]  # fmt: skip
    for anomaly, (longitude, latitude) in zip(site.anomalies, site.places.tolist(), strict=True):
        name, look = anomaly.name, survey.looks[anomaly.name]
        status = ["yes" if name in stops else "no", survey.reasons.get(name, "")]
        stop = stops.get(name, [""] * 5)
        rows.append([name, latitude, longitude, *status, round(look.bits, 4), look.mode, *stop])
    return rows


def _map(survey: Survey) -> bytes:
    longitude, latitude = survey.orders.start
    measure = survey.orders.measure.name
    units = {"entropy": "Expected information (bits)", "cost": "Expected saving (false alarms)"}
    return draw_site(
        survey,
        {name: survey.looks[name].benefit for name in survey.scenario.world.targets},
        survey.plan,
        title="GPR survey route",
        subtitle=_headline(survey),
        note=f"Start at {latitude:.7f}, {longitude:.7f}. {_margins(survey)}\n"
        f"{_exposure(survey)}\n{caveat(survey)}",
        unit=units.get(measure, f"Expected gain ({measure})"),
    )
