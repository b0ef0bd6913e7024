"""A site as its files describe it, in local metres."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from shapely import Geometry

from demining.evidence import MAX_SIZE_CM, default_model, id_column, observe, sizes, target_columns
from treasurehunt import InputError, SensorModel
from treasurehunt.arrays import Floats, Shapes
from treasurehunt.documents import plain
from treasurehunt.files import blaming
from treasurehunt.geometry.shapes import area_of, filled, is_outline, parts, repaired
from treasurehunt.maps.features import Feature, Record
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.maps.sources import Source
from treasurehunt.planning.hunt import check_targets
from treasurehunt.terminal import counted

MAX_WIDTH = 50_000  # metres
FAR = 10_000  # metres; a file with nothing nearer than this is of some other place
ROLES = {"boundary", "obstacles", "targets", "lanes"}


@dataclass(frozen=True)
class Anomaly:
    """A target. `shape` is a point, unless the file gives its outline. `record` is its row."""

    name: str
    shape: Geometry
    size_cm: float
    record: Record

    @cached_property
    def centre(self) -> shapely.Point:
        centre = self.shape.centroid
        return centre if self.shape.intersects(centre) else self.shape.point_on_surface()


@dataclass(frozen=True)
class Site:
    """The ground, and the sensor model by which the targets' columns are understood.

    `obstacles` are named by their places in their files. `lanes` is ground that has been proven,
    and may be empty. `notes` tell how the files were read.
    """

    frame: LocalFrame
    boundary: Geometry
    obstacles: dict[str, Geometry]
    anomalies: list[Anomaly]
    lanes: Geometry
    model: SensorModel
    notes: list[str]

    @cached_property
    def evidence(self) -> list[dict[str, Hashable]]:
        """For each anomaly, what is known of it before any look."""
        records = [anomaly.record for anomaly in self.anomalies]
        return observe(records, target_columns(records, self.model), self.model)

    @cached_property
    def ground(self) -> Geometry:
        return self.boundary | self.lanes if self.lanes else self.boundary

    @property
    def places(self) -> Floats:
        """The anomalies' longitudes and latitudes."""
        centres = shapely.get_coordinates([anomaly.centre for anomaly in self.anomalies])
        return self.frame.to_degrees(centres).round(8)

    @property
    def synthetic(self) -> bool:
        return self.model is default_model()

    def locate(self, longitude: float, latitude: float) -> shapely.Point:
        """A typed position in metres."""
        point = shapely.Point(longitude, latitude)
        _check_place(np.array([point]), self.frame, self.ground, "it")
        return self.frame.to_metres(point)


def read_site(
    boundary: str | Path,
    targets: str | Path,
    obstacles: Sequence[str | Path] = (),
    crs: str | None = None,
    lanes: Sequence[str | Path] = (),
    model: SensorModel | None = None,
) -> Site:
    """Read a site's files. `crs` is the coordinate system of those that declare none."""

    def read(name: str | Path, role: str) -> list[Feature]:
        return Source.named(name).read(
            role, ROLES - {role}, crs, merge=role in ("obstacles", "lanes")
        )

    features = [feature for feature in read(boundary, "boundary") if not feature.shape.is_empty]
    with blaming(boundary):
        if not features:
            raise InputError("there is no shape in this file")
        frame = LocalFrame.around(_shapes(features))
        area = _enclosed(features, frame)
        count = np.count_nonzero(shapely.area(parts(_shapes(features))[0]))

    proven = []
    for name in lanes:
        features = read(name, "lanes")
        with blaming(name):
            _check_place(_shapes(features), frame, area, "every lane")
            proven += _lanes(features, frame)
    lane_area = shapely.union_all([shapely.Polygon(), *proven])
    ground = shapely.union_all([area, *proven])

    solids, notes = {}, []
    if count > 1:
        notes.append(f"The boundary is {count:,} polygons; the robot may cross where they touch.")
    if apart := sum(not (lane & area).length for lane in parts([lane_area])[0]):
        notes.append(
            f"{counted(apart, 'lane')} out of touch with the site: no robot can cross the gap."
        )
    for name in obstacles:
        features = read(name, "obstacles")
        with blaming(name):
            _check_place(_shapes(features), frame, area, "every obstacle")
        shapes = frame.to_metres(_shapes(features))
        for index in np.sort(shapely.STRtree(shapes).query(ground, "dwithin", 0.3 * area.length)):
            label = f"{Path(name).name}, {features[index].place}"
            # A fence round the site does not stand for the site.
            solids[label] = filled(
                repaired(shapes[index]), lambda inside: (inside & area).area < 0.9 * area.area
            )
        if empty := [feature.place for feature in features if feature.shape.is_empty]:
            notes.append(f"{Path(name).name} has no shape for {'; '.join(empty[:5])}.")

    features = read(targets, "targets")
    if Source.named(targets).path.suffix.lower() == ".gpx":  # It may hold the walk there too.
        features = [f for f in features if f.shape.geom_type == "Point"] or features
    with blaming(targets):
        _check_place(_shapes(features), frame, area, "every target")
        anomalies, model = _anomalies(features, frame), model or default_model()
        site = Site(frame, area, solids, anomalies, lane_area, model, notes)
        records = [anomaly.record for anomaly in anomalies]
        used = target_columns(records, model)
        site.evidence  # noqa: B018 A value that is not understood is this file's fault.
    columns = dict.fromkeys(column for record in records for column in record.values)
    unused = [name for name in columns if name not in used and name != id_column(columns)]
    notes.append(f"Evidence: {', '.join(used) or 'none'}.")
    if unused:
        notes[-1] += f" Columns not used: {', '.join(unused)}."
    return site


def _lanes(features: list[Feature], frame: LocalFrame) -> list[Geometry]:
    """Unlike an obstacle, proven ground is never repaired into more than was drawn."""
    if not features:
        raise InputError("there is no shape in this file")
    lanes = []
    for feature, shape in zip(features, frame.to_metres(_shapes(features)), strict=True):
        lanes.append(area_of(shapely.make_valid(shape)))
        if lanes[-1].is_empty:
            raise InputError(f"{feature.place}: a lane must be a polygon, so that it has a width")
    return lanes


def _shapes(features: list[Feature]) -> Shapes:
    return np.array([feature.shape for feature in features], object)


def _enclosed(features: list[Feature], frame: LocalFrame) -> Geometry:
    """The file's polygons or, failing those, what its lines or its points go round."""
    pieces, owner = parts(frame.to_metres(_shapes(features)))
    width = np.ptp(shapely.get_coordinates(pieces), axis=0).max()
    if width > MAX_WIDTH:
        raise InputError(
            f"the site is {width / 1000:,.0f} km wide; the limit is {MAX_WIDTH // 1000} km. "
            "If the file has other places too, save the site's polygon by itself"
        )
    dimension = shapely.get_dimensions(pieces)
    pieces, owner = pieces[dimension == dimension.max()], owner[dimension == dimension.max()]
    if dimension.max() == 1 and all(map(is_outline, pieces)):
        pieces = np.array([shapely.Polygon(line.coords) for line in pieces])
    elif dimension.max() < 2:
        if dimension.max() == 1:
            pieces = shapely.line_merge(shapely.multilinestrings(pieces))
        corners = shapely.get_coordinates(pieces)
        if len(corners) < 3 or not shapely.Polygon(corners).is_valid:
            raise InputError("there is no polygon, and the lines or points do not go round an area")
        return shapely.Polygon(corners)
    areas = np.array([area_of(shapely.make_valid(piece)) for piece in pieces])
    for outer, inner in shapely.STRtree(areas).query(areas, "contains_properly").T:
        raise InputError(
            f"{features[owner[inner]].place} lies inside {features[owner[outer]].place}; if it is "
            "to be kept out of, make it a hole or an obstacle, and otherwise remove it"
        )
    area = shapely.union_all(areas)
    if area.is_empty:
        raise InputError("the boundary encloses no area")
    return area


def _check_place(shapes: Shapes, frame: LocalFrame, area: Geometry, subject: str) -> None:
    """Refuse shapes that are all somewhere else, since their file would silently do nothing."""
    shapes = shapes[~shapely.is_empty(shapes)]
    if not len(shapes):
        return
    away = shapely.distance(frame.to_metres(shapes), area).min()
    if away <= FAR / 10:
        return
    swapped = shapely.transform(
        shapes, lambda points: np.clip(points[:, ::-1], [-360, -90], [360, 90])
    )
    if shapely.distance(frame.to_metres(swapped), area).min() <= FAR / 100:
        raise InputError("latitude and longitude seem to be swapped, here or in the boundary")
    if away > FAR:
        raise InputError(
            f"{subject} is {away / 1000:,.0f} km or more from the boundary; is this the right "
            "place, in the right coordinate system?"
        )


def _anomalies(features: list[Feature], frame: LocalFrame) -> list[Anomaly]:
    if not features:
        raise InputError("there is no target in this file")
    check_targets(len(features))
    records = [Record(feature.place, feature.values) for feature in features]
    column, anomalies = id_column(name for row in records for name in row.values) or "", []
    names = [feature.values.get(column, "") for feature in features]
    places: dict[str, str] = {}
    shapes = frame.to_metres(_shapes(features))
    for index, (record, size) in enumerate(zip(records, sizes(records), strict=True)):
        pieces = shapely.get_parts(shapes[index]) if shapes[index].geom_type == "MultiPoint" else []
        for part, shape in enumerate(pieces if len(pieces) > 1 else [shapes[index]]):
            name = (names[index] or f"#{index + 1}") + (f".{part + 1}" if len(pieces) > 1 else "")
            if shape.is_empty:
                raise InputError(f"{record.place}: the position is missing")
            if 2 * shapely.minimum_bounding_radius(shape) > MAX_SIZE_CM / 100:
                raise InputError(
                    f"{record.place}: a target must be a point, or a shape of at most "
                    f"{MAX_SIZE_CM // 100} m across"
                )
            if name in places and plain(column).endswith("id"):
                raise InputError(f'{record.place}: the id "{name}" is also that of {places[name]}')
            if name in places:  # Names, unlike ids, often repeat: "Untitled Placemark".
                name = f"{name} #{index + 1}"
            places[name] = record.place
            anomalies.append(Anomaly(name, repaired(shape), size, record))
    return anomalies
