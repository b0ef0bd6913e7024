"""Local metres around a site: x east and y north."""

from typing import Any

import numpy as np
import pyproj
import shapely

from treasurehunt.arrays import Floats, Shapes

DECIMALS = 9  # of a degree: a tenth of a millimetre


class LocalFrame:
    """An azimuthal equidistant projection, which has no zones and no trouble at the date line."""

    def __init__(self, longitude: float, latitude: float) -> None:
        self.origin = longitude, latitude
        self.definition = f"+proj=aeqd +lat_0={latitude} +lon_0={longitude} +datum=WGS84 +units=m"
        self._project = pyproj.Proj(self.definition)

    @classmethod
    def around(cls, shapes: Shapes) -> "LocalFrame":
        """Centred on shapes in longitude and latitude."""
        longitude, latitude = shapely.get_coordinates(shapes).T
        middle = np.angle(np.exp(1j * np.radians(longitude)).mean(), deg=True)
        return cls(round(float(middle), 4), round(float(latitude.mean()), 4))

    def to_metres(self, shapes: Any) -> Any:
        """A shape, or an array of them. A tenth of a millimetre hides how a file was rounded."""
        return shapely.transform(shapes, lambda p: np.stack(self._project(*p.T), axis=1).round(4))

    def to_degrees(self, points: Floats) -> Floats:
        """Rows of longitude and latitude."""
        return np.stack(self._project(points[:, 0], points[:, 1], inverse=True), axis=1).round(
            DECIMALS
        )

    def line_feature(self, points: Floats, **properties: object) -> dict[str, Any]:
        """A GeoJSON LineString through points in metres."""
        line = self.to_degrees(points)
        line = line[np.r_[True, np.diff(line, axis=0).any(axis=1)]]
        corners = (line if len(line) > 1 else np.r_[line, line]).tolist()
        geometry = {"type": "LineString", "coordinates": corners}
        return {"type": "Feature", "properties": properties, "geometry": geometry}


def compass(heading: float) -> float:
    """Degrees clockwise from north, from degrees anticlockwise from east, or the other way."""
    return (90 - heading) % 360
