"""What a planned survey gives the team: files, a map and a short summary."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import treasurehunt as th
from demining.survey import Survey
from treasurehunt.documents import json_bytes
from treasurehunt.files import csv_bytes, write_files
from treasurehunt.maps.frame import compass
from treasurehunt.terminal import counted, not_measured, team

FILES = ("scenario.json", "plan.json", "route.geojson", "targets.csv", "plan.png")
CAVEAT = (
    "Benefits come from synthetic sensor tables. This plan orders the work; it releases no land."
)


def write_survey(survey: Survey, folder: Path) -> None:
    """Write `FILES` into a folder."""
    frame = survey.site.frame
    routes = [
        frame.line_feature(
            route.poses, robot=robot, distance_m=round(route.distance, 2),
            targets=len(route.measurements),
        )
        for robot, route in enumerate(survey.plan.routes, 1)
    ]  # fmt: skip
    errors = {"position_m": survey.rover.position_error, "heading_deg": survey.rover.heading_error}
    context = {"crs": frame.definition, "errors_allowed_for": errors}
    contents = (
        json_bytes(th.scenario_document(survey.scenario) | context),
        json_bytes(th.plan_document(survey.plan)),
        json_bytes({"type": "FeatureCollection", "features": routes}),
        csv_bytes(_target_rows(survey)),
        _map(survey),
    )
    write_files({folder / name: data for name, data in zip(FILES, contents, strict=True)})


def figures(survey: Survey) -> dict[str, Any]:
    """The plan, with counts and the reason for every target that is not measured."""
    total = len(survey.site.anomalies)
    skipped = [{"target": name, "reason": reason} for name, reason in survey.reasons.items()]
    counts = {"targets": total, "measured": total - len(skipped), "skipped": skipped}
    return th.plan_document(survey.plan) | counts | {"notes": survey.site.notes}


def summary(survey: Survey) -> list[str]:
    """A few lines for the terminal."""
    plan, scenario = survey.plan, survey.scenario
    lines = [_headline(survey), *team(plan.routes)]
    if len(plan.routes) < scenario.robots:
        advice = " Give each a --budget to share out the work." if scenario.budget is None else ""
        lines.append(f"Only {len(plan.routes)} of the {scenario.robots} robots set out.{advice}")
    lines += not_measured(survey.reasons)
    return [*lines, _margins(survey), *survey.site.notes, CAVEAT]


def _headline(survey: Survey) -> str:
    plan, total = survey.plan, len(survey.site.anomalies)
    driven = sum(np.hypot(*np.diff(route.poses[:, :2], axis=0).T).sum() for route in plan.routes)
    return (
        f"Measures {total - len(survey.reasons):,} of {counted(total, 'target')} in "
        f"{plan.distance:,.0f} m ({driven:,.0f} m driven, the rest turning), "
        f"for an expected {plan.benefit:,.1f} bits."
    )


def _margins(survey: Survey) -> str:
    robot, rover = survey.scenario.world.robot, survey.rover
    return (
        f"Start facing {compass(survey.scenario.start[2]):.0f}° from north. Keeps "
        f"{robot.clearance:.2g} m clear{', but drives over targets' if robot.overpass else ''}; "
        f"allows for errors of {rover.position_error:g} m and {rover.heading_error:g}°."
    )


def _target_rows(survey: Survey) -> list[list[object]]:
    site, stops = survey.site, {}
    for robot, route in enumerate(survey.plan.routes, 1):
        places = site.frame.to_degrees(route.poses).tolist()
        for order, taken in enumerate(route.measurements, 1):
            facing = round(compass(route.poses[taken.step, 2]), 1) % 360
            stops[taken.target] = [robot, order, *places[taken.step][::-1], facing]
    rows: list[list[object]] = [[
        "id", "lat", "lon", "measured", "reason", "benefit_bits", "gpr_mode",
        "robot", "order", "stop_lat", "stop_lon", "stop_heading",
    ]]  # fmt: skip
    centres = site.frame.to_degrees(np.array([a.centre.coords[0] for a in site.anomalies]))
    for anomaly, (longitude, latitude) in zip(
        site.anomalies, centres.round(8).tolist(), strict=True
    ):
        name, (mode, bits) = anomaly.name, survey.looks[anomaly.name]
        status = ["yes" if name in stops else "no", survey.reasons.get(name, "")]
        stop = stops.get(name, [""] * 5)
        rows.append([name, latitude, longitude, *status, round(bits, 4), mode, *stop])
    return rows


def _map(survey: Survey) -> bytes:
    from treasurehunt.drawing.plans import draw_plan, picture_bytes  # Slow to import.

    # Show the ground and the sensor as they are, without the margins.
    site, world = survey.site, survey.scenario.world
    robot = replace(world.robot, field_of_view=survey.rover.field_of_view)
    ground = th.World(site.boundary, list(site.obstacles.values()), world.targets, robot)
    longitude, latitude = site.frame.to_degrees(np.array([survey.scenario.start]))[0]
    figure = draw_plan(
        replace(survey.scenario, world=ground),
        survey.plan,
        title="GPR survey route",
        subtitle=_headline(survey),
        note=f"Start at {latitude:.7f}, {longitude:.7f}. {_margins(survey)}\n{CAVEAT}",
        unit="Expected information (bits)",
        north=True,
        left_out={a.name: a.centre for a in site.anomalies if a.name not in world.targets},
    )
    return picture_bytes(figure)
