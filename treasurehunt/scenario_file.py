"""Scenarios and plans as JSON."""

from collections.abc import Hashable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import shapely

from treasurehunt.documents import Amount, Section, Shape, Word, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming
from treasurehunt.geometry.world import Robot, World
from treasurehunt.information.sensor import SensorModel
from treasurehunt.model_file import load_model, load_network
from treasurehunt.planar.scenario import PlanarPlan, Scenario
from treasurehunt.planning.hunt import Weights


class _Robot(Section):
    body: Shape
    field_of_view: Shape
    overpass: bool = False
    clearance: Amount = 0.0
    drive: Word = "holonomic"
    reverse: bool = True


class _Target(Section):
    allow_other_keys = True
    id: str | int
    shape: Shape
    benefit: Amount | None = None
    mode: str | None = None
    evidence: dict[str, str | int | bool | None] | None = None


class _Sensor(Section):
    network: str
    hypothesis: str | None = None
    readings: list[str] | None = None
    mode: str | None = None


class _Weights(Section):
    benefit: Amount = Weights().benefit
    measurement: Amount = Weights().measurement
    distance: Amount = Weights().distance


class _Scenario(Section):
    allow_other_keys = True
    workspace: Shape
    obstacles: tuple[Shape, ...] = ()
    targets: list[_Target]
    robot: _Robot
    sensor: _Sensor | None = None
    start: tuple[float, float, float]
    goal: tuple[float, float, float] | None = None
    weights: _Weights = _Weights()
    budget: Amount | None = None
    robots: int = 1
    measure_all: bool = False


def load_scenario(path: str | Path) -> Scenario:
    """Read a scenario file. Raises `InputError`, naming the file, the place and the cause."""
    with blaming(path):
        given = read_document(Path(path), _Scenario)
        shapes: dict[Hashable, shapely.Geometry] = {}
        for index, target in enumerate(given.targets):
            if target.id in shapes:
                raise InputError(f"targets[{index}]: the id {target.id} is used twice")
            shapes[target.id] = target.shape
        names = [f"obstacles[{index}]" for index in range(len(given.obstacles))]
        world = World(given.workspace, given.obstacles, shapes, Robot(**dict(given.robot)), names)
        benefits, weights = _benefits(given, Path(path).parent), Weights(**dict(given.weights))
        limits = given.budget, given.robots, given.measure_all
        return Scenario(world, benefits, given.start, given.goal, weights, *limits)


def _benefits(given: _Scenario, folder: Path) -> dict[Hashable, Any]:
    benefits: dict[Hashable, Any] = {}
    evidence = {}
    for index, target in enumerate(given.targets):
        if target.benefit is not None:
            benefits[target.id] = {target.mode: target.benefit}
        elif given.sensor is None:
            raise InputError(f'targets[{index}]: give a "benefit", or give the scenario a "sensor"')
        else:
            evidence[target.id] = target.evidence or {}
    if given.sensor is None or not evidence:
        return benefits
    sensor, file = given.sensor, folder / given.sensor.network
    if sensor.hypothesis and sensor.readings:
        model = SensorModel(load_network(file), sensor.hypothesis, sensor.readings, sensor.mode)
    elif file.suffix.lower() == ".json" and not (sensor.hypothesis or sensor.readings):
        model = load_model(file)
    else:
        raise InputError('sensor: name the network\'s "hypothesis" and "readings"')
    return benefits | model.benefits(evidence)


def scenario_document(scenario: Scenario) -> dict[str, Any]:
    """A scenario as `load_scenario` reads it, each target with its best mode and that benefit."""
    world, (start, goal) = scenario.world, scenario.ends

    def text(shape: shapely.Geometry) -> str:
        return str(shapely.to_wkt(shape, rounding_precision=-1))

    robot = {key: getattr(world.robot, key) for key in _Robot.model_fields}
    best = scenario.best_looks
    return {
        "workspace": text(world.workspace),
        "obstacles": [text(obstacle) for obstacle in world.obstacles],
        "targets": [
            {"id": name, "shape": text(shape), "benefit": best[name][1]} | _mode(best[name][0])
            for name, shape in world.targets.items()
        ],
        "robot": robot | {key: text(robot[key]) for key in ("body", "field_of_view")},
        "start": start,
        "goal": goal,
        "weights": asdict(scenario.weights),
        "budget": scenario.budget,
        "robots": scenario.robots,
        "measure_all": scenario.measure_all,
    }


def plan_document(plan: PlanarPlan) -> dict[str, Any]:
    """A plan as `treasurehunt plan --json` prints it."""
    routes = [
        {
            "poses": route.poses.tolist(),
            "measurements": [
                {"target": m.target, "pose": m.step} | _mode(m.mode) for m in route.measurements
            ],
            "distance": route.distance,
        }
        for route in plan.routes
    ]
    figures = ("distance", "benefit", "profit", "graph_bound", "graph_optimal")
    skipped = [{"target": name, "reason": str(reason)} for name, reason in plan.skipped.items()]
    return {"routes": routes, **{key: getattr(plan, key) for key in figures}, "skipped": skipped}


def _mode(mode: Hashable) -> dict[str, Any]:
    return {} if mode is None else {"mode": mode}
