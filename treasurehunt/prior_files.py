"""Priors for a search over real ground, and the zones and tracks that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage, special
from shapely import Geometry

from treasurehunt.arrays import Floats, Shapes
from treasurehunt.documents import plain
from treasurehunt.errors import InputError
from treasurehunt.files import blaming
from treasurehunt.flight.belief import Belief
from treasurehunt.flight.coverage import coverage
from treasurehunt.geometry.shapes import filled, parts, repaired
from treasurehunt.maps import numbers
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.maps.rasters import Raster, read_raster
from treasurehunt.maps.sources import Source

CELLS = 300  # along the longer side of a raster that we make
FAR = 500_000  # metres; anything further from the launch point is of some other place
WEIGHT_COLUMNS = ("probability", "poc", "poa", "weight")


@dataclass(frozen=True, eq=False)
class Prior:
    """A belief in metres from the launch point, the raster that it lies on, and what to tell."""

    belief: Belief
    raster: Raster
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, raster: Raster, frame: LocalFrame, *notes: str) -> "Prior":
        rows, columns = np.indices(raster.values.shape) + 0.5
        centres = raster.places(rows, columns, frame.definition)
        row, column = np.array(raster.values.shape) / 2
        middle, *beside = raster.places(
            row + np.array([0, 1, 0]), column + np.array([0, 0, 1]), frame.definition
        )
        belief = Belief(raster.values, centres, np.array(beside) - middle)
        if not np.isfinite(centres).all() or np.hypot(*belief.places(belief.live).T).min() > FAR:
            raise InputError(
                "the prior is far from the launch point; are latitude and longitude in that order?"
            )
        return cls(
            replace(belief, mass=belief.mass / belief.mass.sum() * (1 - raster.off_map)),
            raster,
            notes,
        )

    def after_tracks(self, lines: Sequence[Floats], sweep_width: float, pod: float) -> "Prior":
        swept = coverage(self.belief, lines, sweep_width, pod)
        note = (
            f"The tracks already searched had a {swept.detection:.1%} chance; "
            "the figures are for what is left."
        )
        return Prior(self.belief.given_not_found(swept.left), self.raster, (*self.notes, note))


def load_prior(
    name: str,
    frame: LocalFrame,
    seconds: float,
    start: datetime | None = None,
    crs: str | None = None,
) -> Prior:
    """From a GeoTIFF, polygons, or OpenDrift's particles for a search of so many seconds."""
    source = Source.named(name)
    if source.path.suffix.lower() not in (".tif", ".tiff", ".nc", ".nc4"):
        return _from_polygons(source, frame, crs)
    with blaming(name):
        if source.path.suffix.lower().startswith(".nc"):
            return _from_particles(source.path, frame, seconds, start)
        raster = read_raster(source.path, crs)
        total = float(raster.values.sum())
        note = f"The raster's cells add up to {total:.3g}; the figures are shares of that."
        return Prior.of(raster, frame, *[note] * (abs(total + raster.off_map - 1) > 0.01))


def around(position: tuple[float, float], spread: float, frame: LocalFrame) -> Prior:
    """A normal distribution round a longitude and latitude, with `spread` metres each way."""
    if not 0 < spread <= FAR / 10:
        raise InputError(f"the spread must be above 0 and at most {FAR // 10:,} m, not {spread:g}")
    x, y = frame.to_metres(shapely.Point(position)).coords[0]
    shares = np.diff(special.ndtr(np.linspace(-4, 4, CELLS + 1)))
    corner, off_map = (x - 4 * spread, y + 4 * spread), 1 - shares.sum() ** 2
    return Prior.of(
        Raster.square(
            np.outer(shares, shares), *corner, 8 * spread / CELLS, frame.definition, off_map
        ),
        frame,
    )


def load_zones(names: Sequence[str], frame: LocalFrame, crs: str | None = None) -> Geometry:
    """A line that nearly closes stands for the area inside it."""
    shapes = (repaired(shape) for name in names for shape in _read(name, frame, crs))
    return shapely.union_all([filled(shape, bool) for shape in shapes])


def load_tracks(name: str, frame: LocalFrame, crs: str | None = None) -> list[Floats]:
    """Each segment by itself, since the ground between two was not searched."""
    lines = [
        shapely.get_coordinates(s) for s in _read(name, frame, crs) if s.geom_type == "LineString"
    ]
    if not lines:
        raise InputError(f"{name}: there is no track in this file")
    return lines


def _read(name: str, frame: LocalFrame, crs: str | None) -> Shapes:
    features = Source.named(name).read("", (), crs, merge=True)
    shapes, _ = parts(frame.to_metres(np.array([feature.shape for feature in features], object)))
    if not len(shapes) or not shapely.distance(shapes, shapely.Point(0, 0)).min() <= FAR:
        raise InputError(
            f"{name}: nothing in this file lies within {FAR // 1000} km of the launch point"
        )
    return shapes


def _grid(low: Floats, high: Floats, cells: int = CELLS) -> tuple[float, Floats, Floats]:
    """A cell's side, and the x of each column's edges and the y of each row's."""
    side = float((high - low).max()) / cells
    columns, rows = np.ceil((high - low) / side).clip(1)
    return side, low[0] + side * np.arange(columns + 1), high[1] - side * np.arange(rows + 1)


def _from_polygons(source: Source, frame: LocalFrame, crs: str | None) -> Prior:
    features = [f for f in source.read("areas", (), crs) if f.shape.area or not f.shape.is_valid]
    with blaming(source):
        names = {plain(name): name for feature in features for name in feature.values}
        column = next((names[name] for name in WEIGHT_COLUMNS if name in names), None)
        if not features or (column is None and len(features) > 1):
            raise InputError(
                f"this needs polygons, with a field named {' or '.join(WEIGHT_COLUMNS)}"
            )
        texts = [
            feature.values.get(column, "").rstrip(" %") if column else "1" for feature in features
        ]
        shapes = [repaired(frame.to_metres(feature.shape)) for feature in features]
        low, high = np.reshape(shapely.total_bounds(shapes), (2, 2))
        side, xs, ys = _grid(low, high, 2 * CELLS)
        (x, y), values = (
            np.meshgrid(xs[1:] - side / 2, ys[1:] + side / 2),
            np.zeros((len(ys) - 1, len(xs) - 1)),
        )
        mark = numbers.decimal_mark(texts)
        for feature, shape, text in zip(features, shapes, texts, strict=True):
            with blaming(f'{feature.place}, field "{column}"'):
                weight = numbers.number(text, mark)
                if weight < 0:
                    raise InputError(f"{text} is below zero")
            west, south, east, north = shape.bounds
            box = np.ix_(
                (y[:, 0] >= south - side) & (y[:, 0] <= north + side),
                (x[0] >= west - side) & (x[0] <= east + side),
            )
            shapely.prepare(shape)
            inside = shapely.intersects_xy(shape, x[box], y[box])
            if not inside.any():  # It is smaller than a cell.
                inside = shapely.dwithin(shape, shapely.points(x[box], y[box]), 0.75 * side)
            values[box] += weight * inside / inside.sum()
        total = float(values.sum())
        note = f"The areas' weights add up to {total:.3g}; the figures are shares of that."
        notes = [note] * (min(abs(total - 1), abs(total / 100 - 1)) > 0.01)
        return Prior.of(Raster.square(values, xs[0], ys[0], side, frame.definition), frame, *notes)


def _from_particles(path: Path, frame: LocalFrame, seconds: float, start: datetime | None) -> Prior:
    from treasurehunt.maps.particles import read_particles  # NetCDF is slow to import.

    particles = read_particles(path)
    first, last = (
        f"{datetime.fromtimestamp(t, UTC):%Y-%m-%dT%H:%M}Z" for t in particles.seconds[[0, -1]]
    )
    if start is None:
        raise InputError(f"say when the drones launch, with --start-time from {first} to {last}")
    begin = start.timestamp()
    if not particles.seconds[0] <= begin <= particles.seconds[-1]:
        raise InputError(
            f"the simulation runs from {first} to {last}, and the start time is outside that"
        )
    # Beyond the simulation's end, its last step's drift goes on.
    now, then = particles.at(begin), particles.at(begin + seconds)
    known = np.isfinite(now).all(axis=1)
    if not known.any():
        raise InputError("no particle is on the map at the start time")
    then = np.where(np.isfinite(then), then, now)
    now, then = (
        shapely.get_coordinates(frame.to_metres(shapely.points(p[known]))) for p in (now, then)
    )
    blur = max(0.7 * float(now.std(axis=0).mean()) * len(now) ** (-1 / 6), 10.0)
    both = np.r_[now, then]
    side, xs, ys = _grid(both.min(axis=0) - 4 * blur, both.max(axis=0) + 4 * blur)

    def smoothed(weights: Floats) -> Floats:
        counts = np.histogram2d(-now[:, 1], now[:, 0], [-ys, xs], weights=weights)[0]
        return np.asarray(ndimage.gaussian_filter(counts, blur / side, mode="constant", truncate=3))

    values = smoothed(np.ones(len(now)))
    note = "The target drifts with the particles while the drones search."
    prior = Prior.of(
        Raster.square(values, xs[0], ys[0], side, frame.definition, 1 - known.mean()), frame, note
    )
    moves = np.stack([smoothed(axis) for axis in (then - now).T], axis=-1)
    velocity = moves / np.maximum(values, 1e-300)[..., None] / seconds
    return replace(prior, belief=replace(prior.belief, velocity=velocity))
