"""Routes and their stops as GPX and KML."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from treasurehunt.arrays import Floats

Routes = Mapping[str, Floats]
"""Rows of longitude and latitude, by name."""


class Stop(NamedTuple):
    name: str
    longitude: float
    latitude: float
    description: str


def gpx(routes: Routes, stops: Sequence[Stop] = ()) -> bytes:
    root = Element(
        "gpx", version="1.1", creator="treasurehunt", xmlns="http://www.topografix.com/GPX/1/1"
    )
    for stop in stops:
        point = SubElement(root, "wpt", lat=f"{stop.latitude:.8f}", lon=f"{stop.longitude:.8f}")
        _add(point, "name", stop.name)
        _add(point, "desc", stop.description)
    for name, line in routes.items():
        route = SubElement(root, "rte")
        _add(route, "name", name)
        for longitude, latitude in line:
            SubElement(route, "rtept", lat=f"{latitude:.8f}", lon=f"{longitude:.8f}")
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def kml(routes: Routes, stops: Sequence[Stop] = ()) -> bytes:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    for name, line in routes.items():
        mark = SubElement(document, "Placemark")
        _add(mark, "name", name)
        shape = SubElement(mark, "LineString")
        _add(shape, "tessellate", "1")
        _add(shape, "coordinates", " ".join(f"{x:.8f},{y:.8f}" for x, y in line))
    for stop in stops:
        mark = SubElement(document, "Placemark")
        _add(mark, "name", stop.name)
        _add(mark, "description", html.escape(stop.description))  # Viewers show it as HTML.
        _add(SubElement(mark, "Point"), "coordinates", f"{stop.longitude:.8f},{stop.latitude:.8f}")
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _add(parent: Element, tag: str, text: str) -> None:
    """XML has no way to write control characters."""
    SubElement(parent, tag).text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
