"""A sortie as missions for the drones' autopilots."""

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.flight.planner import MARGIN, Sortie
from treasurehunt.geometry.lines import along
from treasurehunt.maps import missions
from treasurehunt.maps.fences import fences_for
from treasurehunt.maps.frame import LocalFrame

PATTERN = r"drone-\d+\.(plan|waypoints)"
SEPARATION = 10.0  # metres of height between drones
CEILING = 120  # metres
APART = 60  # seconds between any two drones' take-offs and landings


def mission_files(
    sortie: Sortie, zones: Geometry, frame: LocalFrame, altitude: float
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and what to tell of them."""
    fleet, lines = sortie.fleet, shapely.multilinestrings([*map(shapely.LineString, sortie.lines)])
    near = zones & lines.envelope.buffer(25 * MARGIN)
    (fences, notes), files = fences_for(lines, np.array([near]), MARGIN / 5, frame), {}
    vehicle = missions.AEROPLANE if fleet.turn_radius else missions.MULTIROTOR
    for n, line in enumerate(sortie.lines, 1):
        route, height = frame.to_degrees(line), altitude + SEPARATION * (n - 1)
        items = missions.flight_items(
            route, height, fleet.speed, not fleet.one_way, fleet.turn_radius
        )
        if zones.dwithin(shapely.Point(line[-1]), fleet.turn_radius):
            notes.append(
                f"Drone {n} has no mission: it would end by circling into a no-fly zone. "
                "Launch more than a turn radius from the zones."
            )
        elif reason := missions.too_long(items):
            notes.append(f"Drone {n} has no mission: {reason}. Plan a shorter range.")
        else:
            plan = missions.ground_control_plan(items, route[0], fleet.speed, fences, vehicle)
            files[f"drone-{n}.plan"] = plan
            files[f"drone-{n}.waypoints"] = missions.waypoint_file(items, route[0])
    return files, [*(_instructions(sortie, altitude) if files else ()), *notes]


def launch_times(sortie: Sortie) -> list[int]:
    """Seconds after the first, such that the drones are at the launch point one at a time."""
    times: list[int] = []
    taken: list[float] = []
    for line in sortie.lines:
        there = np.array([0.0, along(line)[-1] / sortie.fleet.speed][: 2 - sortie.fleet.one_way])
        time = times[-1] if times else 0
        while any(np.abs(time + there - other).min() < APART for other in taken):
            time += APART // 2
        times, taken = [*times, time], [*taken, *(time + there)]
    return times


def _instructions(sortie: Sortie, altitude: float) -> list[str]:
    fleet, top = sortie.fleet, altitude + SEPARATION * (len(sortie.lines) - 1)
    heights = f"{altitude:g} m" if top == altitude else f"{altitude:g} to {top:g} m"
    notes = [f"The missions fly {heights} above the launch point, and do not follow the terrain."]
    if top > altitude:
        times = ", ".join(f"{time // 60}:{time % 60:02}" for time in launch_times(sortie))
        notes.append(
            f"Each drone flies {SEPARATION:g} m above the one before. Launch them at {times} "
            "on a stopwatch, so that they take off and land one at a time."
        )
    if top > CEILING:
        notes.append(f"That is above {CEILING} m, the limit for drones in many countries.")
    if fleet.turn_radius or fleet.one_way:
        waiting = "circling" if fleet.turn_radius else "hovering at"
        notes.append(f"Each mission ends by {waiting} its last waypoint; the pilot must land it.")
    return notes
