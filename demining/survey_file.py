"""`survey.json`: all that a later update needs of the site, the orders and the readings so far."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal

import shapely

from demining.evidence import default_model, named_model
from demining.nodes import MINE
from demining.readings import Log
from demining.rover import Rover
from demining.site import Anomaly, Site
from demining.survey import Orders
from treasurehunt import InputError, Measure, Weights
from treasurehunt.documents import Amount, Section, Shape, json_bytes, read_document
from treasurehunt.files import blaming
from treasurehunt.maps.features import Record
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.model_file import model_bytes

NAME, MODEL = "survey.json", "survey-model.json"
_AS_THEY_ARE = ("start", "goal", "heading", "budget", "robots", "stay_on_lanes")


class _Target(Section):
    name: str
    shape: Shape
    size_cm: float
    record: tuple[str, dict[str, str]]


class _Log(Section):
    file: str
    rows: list[tuple[str, dict[str, str]]]


class _Survey(Section):
    version: Literal[1]
    origin: tuple[float, float]
    boundary: Shape
    lanes: Shape
    obstacles: dict[str, Shape]
    own_model: bool
    start: tuple[float, float]
    goal: tuple[float, float] | None = None
    heading: float | None = None
    rover: Rover
    budget: float | None = None
    robots: int
    weights: tuple[float, float, float] | None = None
    stay_on_lanes: bool
    miss_cost: Amount
    targets: list[_Target]
    readings: list[_Log]


def survey_files(site: Site, orders: Orders, logs: Sequence[Log]) -> dict[str, bytes]:
    """Shapes are in metres from `origin`. A model of the user's own is kept beside it."""
    rover = {key: getattr(orders.rover, key) for key in Rover.model_fields}
    rover |= {key: value.wkt for key, value in rover.items() if isinstance(value, shapely.Geometry)}
    document: dict[str, Any] = {
        "version": 1,
        "origin": site.frame.origin,
        "boundary": site.boundary.wkt,
        "lanes": site.lanes.wkt,
        "obstacles": {name: shape.wkt for name, shape in site.obstacles.items()},
        "own_model": not site.synthetic,
        **{key: getattr(orders, key) for key in _AS_THEY_ARE},
        "rover": rover,
        "miss_cost": orders.measure.costs[MINE],
        "weights": orders.weights and astuple(orders.weights),
        "targets": [
            {"name": a.name, "shape": a.shape.wkt, "size_cm": a.size_cm, "record": a.record}
            for a in site.anomalies
        ],
        "readings": [log._asdict() for log in logs],
    }
    return {NAME: json_bytes(document)} | (
        {} if site.synthetic else {MODEL: model_bytes(site.model)}
    )


def load_survey(folder: Path) -> tuple[Site, Orders, list[Log]]:
    if not (folder / NAME).is_file():
        raise InputError(f"{folder} has no {NAME}; give a folder that `demining plan` wrote")
    with blaming(folder / NAME):
        saved = read_document(folder / NAME, _Survey)
        if not saved.targets:
            raise InputError("there is no target in this file")
        orders = Orders(
            rover=saved.rover,
            measure=Measure(costs={MINE: saved.miss_cost}),
            weights=saved.weights and Weights(*saved.weights),
            **{key: getattr(saved, key) for key in _AS_THEY_ARE},
        )
    anomalies = [Anomaly(t.name, t.shape, t.size_cm, Record(*t.record)) for t in saved.targets]
    model = named_model(folder / MODEL) if saved.own_model else default_model()
    frame = LocalFrame(*saved.origin)
    site = Site(frame, saved.boundary, saved.obstacles, anomalies, saved.lanes, model, [])
    return (
        site,
        orders,
        [Log(log.file, [Record(*row) for row in log.rows]) for log in saved.readings],
    )


def check_nothing_is_lost(folder: Path, logs: Sequence[Log]) -> None:
    """Refuse to write over a survey that holds readings which these do not."""
    if (folder / NAME).exists():
        kept = {_filled(row) for log in logs for row in log.rows}
        for log in load_survey(folder)[2]:
            if not kept.issuperset(map(_filled, log.rows)):
                raise InputError(
                    f"{folder} holds the readings of {log.file}, which this would lose. "
                    "To correct them, choose another --out; to add to them, update that folder"
                )


def _filled(row: Record) -> frozenset[tuple[str, str]]:
    return frozenset(cell for cell in row.values.items() if cell[1])
