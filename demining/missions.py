"""A survey as missions for ArduPilot Rover, with the fence and the settings that it assumes."""

import math

import numpy as np
import shapely

from demining.survey import Survey
from treasurehunt import PlanarRoute
from treasurehunt.geometry.shapes import parts
from treasurehunt.maps import missions
from treasurehunt.maps.fences import fences_for
from treasurehunt.maps.frame import compass
from treasurehunt.maps.missions import Fence, Item

PATTERN = r"robot-\d+\.(plan|waypoints)|fence\.waypoints|rover\.param"
SPEED = 0.5  # metres a second
PAUSE, DWELL = 1, 5  # seconds: at a corner, since ArduPilot otherwise cuts it; and to measure
WIDEST_TURN = 150.0  # degrees; the autopilot turns the shorter way, which must be the verified one
TRUE_LEG = 2.0  # metres; after a shorter leg, the heading on arrival cannot be relied on
SLACK = 0.15  # metres by which a fence may be wider than its obstacle
NEAR = 5.0  # metres from a route; obstacles further off are not fenced


def mission_files(survey: Survey) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and what to tell of them."""
    if survey.orders.rover.drive != "differential":
        return {}, ["No missions: waypoints cannot express a route that drives sideways."]
    routes = [route for route in survey.plan.routes if route.distance]
    if not routes:
        return {}, []
    frame, files = survey.site.frame, {}
    fences, notes = _fences(survey)
    start = frame.to_degrees(routes[0].poses)[0]
    for robot, route in enumerate(routes, 1):
        items = _items(survey, route)
        if reason := missions.too_long(items):
            notes.append(f"Robot {robot} has no mission: {reason}. Give it a smaller --budget.")
            continue
        files[f"robot-{robot}.waypoints"] = missions.waypoint_file(items, start)
        files[f"robot-{robot}.plan"] = missions.ground_control_plan(
            items, start, SPEED, fences, missions.ROVER
        )
    if not files:
        return {}, notes[-len(routes) :]
    files["fence.waypoints"] = missions.waypoint_file(missions.fence_items(fences), start)
    files["rover.param"] = _settings(survey)
    return files, [
        *notes,
        "The missions keep their clearance only with the settings in rover.param.",
    ]


def _waypoint_radius(survey: Survey) -> float:
    return round(0.4 * survey.orders.rover.position_error, 2)


def _items(survey: Survey, route: PlanarRoute) -> list[Item]:
    """A waypoint for each drive. The autopilot pivots to face it; other turns are commanded."""
    poses, places = route.poses, survey.site.frame.to_degrees(route.poses).tolist()
    rows = {anomaly.name: row for row, anomaly in enumerate(survey.site.anomalies, 1)}
    stops: dict[int, list[Item]] = {}
    for taken in route.measurements:
        message = 1, survey.site.model.modes.index(taken.mode) + 1, rows[str(taken.target)]
        stops.setdefault(taken.step, []).append(Item(missions.SCRIPT_MESSAGE, parameters=message))
    items: list[Item] = []
    here, heading, reversing, aligned = poses[0, :2], poses[0, 2], None, True

    def turn(to: float, all_the_way: bool) -> None:
        nonlocal heading
        count = math.ceil(abs(to - heading) / WIDEST_TURN) or 1
        for step in np.linspace(heading, to, count + 1)[1 : count + all_the_way]:
            items.append(Item(missions.TURN, parameters=(round(compass(step), 1) % 360, 0, 0)))
        heading = to

    for step, pose in enumerate(poses):
        move = (pose[:2] - here) @ [1, 1j] * np.exp(-1j * np.radians(pose[2]))
        # The bearing of a waypoint that is as good as reached would be anything.
        if abs(move) > max(_waypoint_radius(survey) / 2, 0.01):
            turn(pose[2], all_the_way=False)
            if reversing != (move.real < 0):
                reversing = bool(move.real < 0)
                items.append(Item(missions.REVERSE, parameters=(int(reversing), 0, 0)))
            items.append(Item(missions.WAYPOINT, *places[step], parameters=(PAUSE, 0, 0)))  # type: ignore[misc]
            here, aligned = pose[:2], abs(move) >= TRUE_LEG
        for message_item in stops.get(step, ()):
            if abs(pose[2] - heading) > 0.1 or not aligned:
                turn(pose[2], all_the_way=True)
                aligned = True
            items += [message_item, Item(missions.DELAY, parameters=(DWELL, -1, -1))]
    return items


def _fences(survey: Survey) -> tuple[list[Fence], list[str]]:
    paths = [route.poses[:, :2] for route in survey.plan.routes if route.distance]
    routes = shapely.multilinestrings([*map(shapely.LineString, paths)])
    ground = min(parts([survey.scenario.world.workspace])[0], key=routes.distance)
    solids = np.array(
        [*map(shapely.Polygon, ground.interiors), *survey.site.obstacles.values()], object
    )
    near = solids[shapely.dwithin(solids, routes, NEAR)]
    return fences_for(routes, near, SLACK, survey.site.frame, ground)


def _settings(survey: Survey) -> bytes:
    settings: dict[str, dict[str, float]] = {
        "Stop this near each waypoint, and turn on the spot": {
            "WP_RADIUS": _waypoint_radius(survey),
            "WP_SPEED": SPEED,
            "WP_PIVOT_ANGLE": 6,
            "WP_PIVOT_RATE": 30,
        },
        "Never leave the route to avoid something": {"OA_TYPE": 0, "AVOID_ENABLE": 0},
        "Hold on every failsafe and at the end, since a straight return is not verified": {
            "FS_ACTION": 2,
            "FS_THR_ENABLE": 1,
            "FS_EKF_ACTION": 1,
            "FS_CRASH_CHECK": 1,
            "BATT_FS_LOW_ACT": 2,
            "BATT_FS_CRT_ACT": 2,
            "MIS_DONE_BEHAVE": 0,
        },
        "Hold at the fence": {"FENCE_ENABLE": 1, "FENCE_TYPE": 4, "FENCE_ACTION": 2},
    }
    modes = (f"{n} is {mode!r}" for n, mode in enumerate(survey.site.model.modes, 1) if mode)
    lines = ["# For ArduPilot Rover with skid steering.", f"# GPR modes: {', '.join(modes) or 1}."]
    for purpose, values in settings.items():
        lines += [f"# {purpose}.", *(f"{name},{value}" for name, value in values.items())]
    return "\n".join([*lines, ""]).encode()
