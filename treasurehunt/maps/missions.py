"""Missions for QGroundControl and for MAVLink autopilots."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from treasurehunt.arrays import Floats

MAX_ITEMS = 700  # about what an autopilot holds
WAYPOINT, LOITER, LAND, TAKEOFF, DELAY = 16, 17, 21, 22, 93  # MAV_CMD
CHANGE_SPEED, REVERSE, TURN, SCRIPT_MESSAGE, KEEP_IN, KEEP_OUT = 178, 194, 213, 217, 5001, 5002
ABOVE_SEA, NO_PLACE, ABOVE_LAUNCH = 0, 2, 3  # MAV_FRAME
MULTIROTOR, AEROPLANE, ROVER = (0, 2), (0, 1), (3, 10)  # MAV_AUTOPILOT and MAV_TYPE


class Item(NamedTuple):
    command: int
    longitude: float = 0.0
    latitude: float = 0.0
    altitude: float = 0.0
    parameters: tuple[float, float, float] = (0, 0, 0)

    @property
    def frame(self) -> int:
        if self.command in (KEEP_IN, KEEP_OUT):
            return ABOVE_SEA
        return ABOVE_LAUNCH if self.command in (WAYPOINT, LOITER, LAND, TAKEOFF) else NO_PLACE


class Fence(NamedTuple):
    """A closed ring of longitude and latitude, to keep inside or outside."""

    ring: Floats
    inside: bool = False


def flight_items(
    line: Floats, altitude: float, speed: float, land: bool, turn_radius: float = 0.0
) -> list[Item]:
    """Take off, fly every leg, then land or wait. An autopilot's own return could cut corners.

    A fixed wing waits in a circle, since its landing needs an approach that we know nothing of.
    """
    first, *rest = line.tolist()
    (x, y), wings = rest[-1], turn_radius > 0
    return [
        Item(TAKEOFF, first[0], first[1], altitude, (15 * wings, 0, 0)),  # degrees of pitch
        Item(
            CHANGE_SPEED, parameters=(int(not wings), speed, -1)
        ),  # in the air, or over the ground
        *(Item(WAYPOINT, longitude, latitude, altitude) for longitude, latitude in rest),
        Item(LAND, x, y)
        if land and not wings
        else Item(LOITER, x, y, altitude, (0, 0, turn_radius)),
    ]


def too_long(items: Sequence[Item]) -> str | None:
    """Why these cannot be a mission, if they cannot."""
    reason = f"its {len(items):,} items are more than an autopilot holds ({MAX_ITEMS})"
    return reason if len(items) >= MAX_ITEMS else None


def fence_items(fences: Sequence[Fence]) -> list[Item]:
    return [
        Item(KEEP_IN if inside else KEEP_OUT, *corner, parameters=(len(ring) - 1, 0, 0))  # type: ignore[misc]
        for ring, inside in fences
        for corner in ring[:-1].tolist()
    ]


def waypoint_file(items: Sequence[Item], start: Floats) -> bytes:
    """Its first row is home, which an autopilot overwrites with its own."""
    home, lines = Item(WAYPOINT, start[0], start[1]), ["QGC WPL 110"]
    for number, item in enumerate([home, *items]):
        place = f"{item.latitude:.8f}", f"{item.longitude:.8f}", f"{item.altitude:.2f}"
        frame = item.frame if number else ABOVE_SEA
        row = number, int(number == 0), frame, item.command, *item.parameters, 0, *place, 1
        lines.append("\t".join(map(str, row)))
    return "\n".join([*lines, ""]).encode()


def ground_control_plan(
    items: Sequence[Item], start: Floats, speed: float, fences: Sequence[Fence],
    vehicle: tuple[int, int],
) -> bytes:  # fmt: skip
    steps = [
        {
            "type": "SimpleItem",
            "autoContinue": True,
            "command": item.command,
            "doJumpId": number,
            "frame": item.frame,
            "params": [
                *item.parameters,
                0 if item.frame == NO_PLACE else None,
                item.latitude,
                item.longitude,
                item.altitude,
            ],
        }
        | (
            {}
            if item.frame == NO_PLACE
            else {"Altitude": item.altitude, "AltitudeMode": 1, "AMSLAltAboveTerrain": None}
        )
        for number, item in enumerate(items, 1)
    ]
    mission = {"version": 2, "firmwareType": vehicle[0], "vehicleType": vehicle[1]}
    mission["globalPlanAltitudeMode"] = 1
    home = [start[1], start[0], 0]
    zones = [
        {"inclusion": inside, "polygon": ring[:-1, ::-1].tolist(), "version": 1}
        for ring, inside in fences
    ]
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "QGroundControl",
        "mission": mission
        | {"cruiseSpeed": speed, "hoverSpeed": speed, "plannedHomePosition": home, "items": steps},
        "geoFence": {"version": 2, "circles": [], "polygons": zones},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=1).encode()
