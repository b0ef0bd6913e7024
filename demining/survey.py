"""Planning a GPR survey of a site."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

import treasurehunt as th
from demining.nodes import MINE, MISS_COST
from demining.readings import Knowledge
from demining.rover import Rover
from demining.site import Anomaly, Site
from treasurehunt.arrays import Floats
from treasurehunt.files import blaming
from treasurehunt.geometry.lines import along, points_at
from treasurehunt.geometry.shapes import outlines
from treasurehunt.geometry.verify import pose_fault
from treasurehunt.geometry.world import Pose, to_radians
from treasurehunt.information.network import Evidence
from treasurehunt.maps.frame import compass
from treasurehunt.progress import Progress, silent

SHORTEST_ROUTE = th.Weights(benefit=0, measurement=0, distance=1)
MOST_INFORMATION = th.Weights(benefit=1, measurement=0, distance=1e-6)
WORTH_A_LOOK = 0.01  # in the measure's own unit
DOUBT = 0.05  # bits that another look would give
TIE_BREAK = 1e-3  # per bit, for looks that another measure does not tell apart
SETTLED = "another look is expected to change little"
STRIDE = 0.1  # metres between the places at which the ground under the body is checked


@dataclass(frozen=True)
class Orders:
    """With no `budget` or `weights`, measure all that can be reached.

    `start` and `goal` are (longitude, latitude), and `heading` is the rover's at the start, in
    degrees clockwise from north.
    """

    start: tuple[float, float]
    goal: tuple[float, float] | None = None
    heading: float | None = None
    rover: Rover = field(default_factory=Rover)
    budget: float | None = None
    robots: int = 1
    weights: th.Weights | None = None
    stay_on_lanes: bool = False
    measure: th.Measure = field(default_factory=lambda: th.Measure(costs={MINE: MISS_COST}))


class BestLook(NamedTuple):
    mode: Hashable
    benefit: float
    bits: float


@dataclass(frozen=True)
class Survey:
    """A planned survey.

    Attributes
    ----------
    scenario
        What was planned for, margins included.
    looks
        For every anomaly, the GPR mode that is expected to give most.
    reasons
        For every anomaly that is not measured, why.
    """

    site: Site
    orders: Orders
    scenario: th.Scenario
    plan: th.PlanarPlan
    looks: dict[str, BestLook]
    reasons: dict[str, str]

    @property
    def bits(self) -> float:
        return sum(look.bits for name, look in self.looks.items() if name not in self.reasons)

    @cached_property
    def driven(self) -> tuple[float, float]:
        """The metres driven, and those of them with any part of the body off the lanes."""
        total = unproven = 0.0
        lanes = self.site.lanes
        shapely.prepare(lanes)
        for route in self.plan.routes:
            poses, metres = _strides(to_radians(route.poses), STRIDE)
            total += metres.sum()
            on_lanes = lanes.covers(outlines(self.orders.rover.body, poses)) if lanes else False
            unproven += (metres * np.logical_not(on_lanes)).sum()
        return total, unproven


def measure_named(name: str, alpha: float, miss_cost: float) -> th.Measure:
    """`miss_cost` is the number of false alarms that a missed mine is as bad as."""
    return th.Measure(name.strip().lower(), alpha, {MINE: miss_cost})


def best_looks(
    model: th.SensorModel, cases: Sequence[Evidence], measure: th.Measure
) -> list[BestLook]:
    bits = gains = model.expected_entropy_reduction(cases)
    if measure.name != "entropy":
        gains = model.expected_gain(cases, measure) + TIE_BREAK * bits
    return [
        BestLook(model.modes[mode], float(gains[case, mode]), float(bits[case, mode]))
        for case, mode in enumerate(gains.argmax(axis=1))
    ]


def plan_survey(
    site: Site,
    orders: Orders,
    known: Knowledge | None = None,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Survey:
    """Given what is `known` from readings, plan for the targets that are still in doubt."""
    rover, names = orders.rover, [anomaly.name for anomaly in site.anomalies]
    if orders.stay_on_lanes and not site.lanes:
        raise th.InputError("to stay on the lanes, give them with --lanes")
    robot = rover.as_planned(min(anomaly.size_cm for anomaly in site.anomalies) / 200)
    cases = known.cases if known else site.evidence
    looks = dict(zip(names, best_looks(site.model, cases, orders.measure), strict=True))
    read = [name for name, count in zip(names, known.looks, strict=True) if count] if known else []
    doubted = {n for n in read if looks[n].benefit >= WORTH_A_LOOK or looks[n].bits >= DOUBT}
    reasons = {name: SETTLED for name in read if name not in doubted}
    reasons |= _out_of_bounds(site)

    # The sensor aims at a target's centre, and the body keeps off all of it, measured or not.
    obstacles = dict(site.obstacles)
    if not rover.overpass:
        obstacles |= {f"target {anomaly.name}": _footprint(anomaly) for anomaly in site.anomalies}
    centres = {a.name: a.centre for a in site.anomalies if a.name not in reasons}
    ground = site.lanes if orders.stay_on_lanes else site.ground
    world = th.World(ground, list(obstacles.values()), centres, robot, list(obstacles))

    with blaming("the start"):
        first = site.locate(*orders.start)
    with blaming("the goal"):
        last = first if orders.goal is None else site.locate(*orders.goal)
    if orders.heading is None:
        start = _pose(world, first, _bearing(first, site.boundary.point_on_surface()))
    else:
        start = first.x, first.y, compass(orders.heading)
    scenario = th.Scenario(
        world,
        {name: {looks[name].mode: looks[name].benefit} for name in centres},
        start,
        start if last == first else _pose(world, last, _bearing(first, last)),
        orders.weights or (SHORTEST_ROUTE if orders.budget is None else MOST_INFORMATION),
        orders.budget,
        orders.robots,
        measure_all=orders.weights is None and orders.budget is None,
    )
    plan = th.plan(scenario, seed=seed, time_limit=time_limit, effort=effort, progress=progress)
    where = " from the lanes" if orders.stay_on_lanes else ""
    for name, reason in plan.skipped.items():
        reasons[str(name)] = reason + where * (reason == th.Skipped.UNREACHABLE)
    return Survey(site, orders, scenario, plan, looks, reasons)


def footprint(centre: shapely.Point, size_cm: float) -> Geometry:
    """An octagon round a target's disc."""
    angles, radius = (np.arange(8) + 0.5) * np.pi / 4, size_cm / 200 / math.cos(np.pi / 8) + 1e-4
    corners = centre.coords[0] + radius * np.c_[np.cos(angles), np.sin(angles)]
    return shapely.Polygon(corners.round(4))


def _strides(path: Floats, stride: float) -> tuple[Floats, Floats]:
    """Poses about a stride apart along a path's drives, and the metres that each stands for."""
    length = along(path)[-1]
    count = math.ceil(length / stride)
    marks = (np.arange(count) + 0.5) * length / max(count, 1)
    return points_at(path, marks), np.full(count, length / max(count, 1))


def _out_of_bounds(site: Site) -> dict[str, str]:
    centres = np.array([anomaly.centre for anomaly in site.anomalies])
    obstacles = np.array(list(site.obstacles.values()), object)
    covered = shapely.STRtree(obstacles[shapely.area(obstacles) > 0]).query(centres, "within")[0]
    outside = np.flatnonzero(~shapely.intersects(site.boundary, centres))
    reasons = {site.anomalies[i].name: "unreachable, inside an obstacle" for i in covered}
    return reasons | {site.anomalies[i].name: "outside the boundary" for i in outside}


def _footprint(anomaly: Anomaly) -> Geometry:
    """With its outline, if it has one."""
    octagon = footprint(anomaly.centre, anomaly.size_cm)
    return octagon if anomaly.shape.geom_type == "Point" else octagon | anomaly.shape


def _bearing(a: shapely.Point, b: shapely.Point) -> float:
    return math.degrees(math.atan2(b.y - a.y, b.x - a.x))


def _pose(world: th.World, point: shapely.Point, preferred: float) -> Pose:
    """The pose at a point whose heading is nearest the preferred one of those that fit."""
    turns = sorted(range(-180, 180, 3), key=abs)
    poses = [(point.x, point.y, float(round(preferred + turn))) for turn in turns]
    near = shapely.dwithin(world.solids, point, world.robot.radius + world.robot.clearance)
    nearby = th.World(world.workspace, list(world.solids[near]), {}, world.robot)
    return next((pose for pose in poses if not pose_fault(nearby, to_radians([pose])[0])), poses[0])
