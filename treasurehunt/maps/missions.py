"""Routes as GPX, KML, and missions for QGroundControl and for MAVLink autopilots."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from treasurehunt.arrays import Floats

MAX_ITEMS = 700  # about what an autopilot holds
WAYPOINT, LOITER, LAND, TAKEOFF, CHANGE_SPEED = 16, 17, 21, 22, 178  # MAV_CMD
ABOVE_SEA, NO_PLACE, ABOVE_LAUNCH = 0, 2, 3  # MAV_FRAME

Routes = Mapping[str, Floats]
"""Rows of longitude and latitude, by name."""


class Item(NamedTuple):
    command: int
    longitude: float = 0.0
    latitude: float = 0.0
    altitude: float = 0.0
    parameters: tuple[float, float, float] = (0, 0, 0)

    @property
    def frame(self) -> int:
        return NO_PLACE if self.command == CHANGE_SPEED else ABOVE_LAUNCH


def flight_items(line: Floats, altitude: float, speed: float, land: bool) -> list[Item]:
    """Take off, fly every leg, then land or wait. An autopilot's own return could cut corners."""
    first, *rest = line.tolist()
    return [
        Item(TAKEOFF, first[0], first[1], altitude),
        Item(CHANGE_SPEED, parameters=(1, speed, -1)),  # over the ground, at any throttle
        *(Item(WAYPOINT, longitude, latitude, altitude) for longitude, latitude in rest),
        Item(LAND if land else LOITER, rest[-1][0], rest[-1][1], 0.0 if land else altitude),
    ]


def waypoint_file(items: Sequence[Item]) -> bytes:
    """Its first row is home, which an autopilot overwrites with its own."""
    home, lines = Item(WAYPOINT, items[0].longitude, items[0].latitude), ["QGC WPL 110"]
    for number, item in enumerate([home, *items]):
        place = f"{item.latitude:.8f}", f"{item.longitude:.8f}", f"{item.altitude:.2f}"
        frame = item.frame if number else ABOVE_SEA
        row = number, int(number == 0), frame, item.command, *item.parameters, 0, *place, 1
        lines.append("\t".join(map(str, row)))
    return "\n".join([*lines, ""]).encode()


def ground_control_plan(items: Sequence[Item], speed: float, keep_out: Sequence[Floats]) -> bytes:
    """For a multirotor. `keep_out` are closed rings of longitude and latitude."""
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
    mission = {"version": 2, "firmwareType": 0, "vehicleType": 2, "globalPlanAltitudeMode": 1}
    home = [items[0].latitude, items[0].longitude, 0]
    zones = [
        {"inclusion": False, "polygon": ring[:-1, ::-1].tolist(), "version": 1} for ring in keep_out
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


def gpx(routes: Routes) -> bytes:
    root = ElementTree.Element(
        "gpx", version="1.1", creator="treasurehunt", xmlns="http://www.topografix.com/GPX/1/1"
    )
    for name, line in routes.items():
        route = ElementTree.SubElement(root, "rte")
        ElementTree.SubElement(route, "name").text = name
        for longitude, latitude in line:
            ElementTree.SubElement(route, "rtept", lat=f"{latitude:.8f}", lon=f"{longitude:.8f}")
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def kml(routes: Routes) -> bytes:
    root = ElementTree.Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = ElementTree.SubElement(root, "Document")
    for name, line in routes.items():
        mark = ElementTree.SubElement(document, "Placemark")
        ElementTree.SubElement(mark, "name").text = name
        shape = ElementTree.SubElement(mark, "LineString")
        ElementTree.SubElement(shape, "tessellate").text = "1"
        ElementTree.SubElement(shape, "coordinates").text = " ".join(
            f"{x:.8f},{y:.8f}" for x, y in line
        )
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
