"""Planning a GPR survey of a site."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Geometry

import treasurehunt as th
from demining.evidence import default_model
from demining.rover import Rover
from demining.site import Anomaly, Site
from treasurehunt.files import blaming
from treasurehunt.geometry.verify import pose_fault
from treasurehunt.geometry.world import Pose, to_radians
from treasurehunt.maps.frame import compass
from treasurehunt.progress import Progress, silent

# Where a size is not given in numbers: the upper end of its class or, unknown, a large mine's.
CLASS_SIZES_CM = {"small": 13, "medium": 24, "large": 40, "extra-large": 80, None: 40}
SHORTEST_ROUTE = th.Weights(benefit=0, measurement=0, distance=1)
MOST_INFORMATION = th.Weights(benefit=1, measurement=0, distance=1e-6)


@dataclass(frozen=True)
class Survey:
    """A planned survey.

    Attributes
    ----------
    scenario
        What was planned for, margins included.
    looks
        For every anomaly, the best GPR mode and the bits that it is expected to give.
    reasons
        For every anomaly that is not measured, why.
    """

    site: Site
    rover: Rover
    scenario: th.Scenario
    plan: th.PlanarPlan
    looks: dict[str, tuple[str, float]]
    reasons: dict[str, str]


def plan_survey(
    site: Site,
    start: tuple[float, float],
    goal: tuple[float, float] | None = None,
    *,
    heading: float | None = None,
    rover: Rover | None = None,
    budget: float | None = None,
    robots: int = 1,
    weights: th.Weights | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Survey:
    """Measure all that can be reached; with a budget, gain most; with weights, profit most.

    `start` and `goal` are (longitude, latitude), and `heading` is the rover's at the start, in
    degrees clockwise from north. The rest is as for `treasurehunt.plan`.
    """
    rover = rover or Rover()
    robot = rover.as_planned(min(map(_radius, site.anomalies)))
    gains = default_model().benefits({a.name: a.observed.evidence for a in site.anomalies})
    looks = {
        name: max(((str(mode), bits) for mode, bits in modes.items()), key=lambda look: look[1])
        for name, modes in gains.items()
    }
    reasons = _out_of_bounds(site)

    # The sensor aims at a target's centre, and the body keeps off all of it, measured or not.
    obstacles = dict(site.obstacles)
    if not rover.overpass:
        obstacles |= {f"target {anomaly.name}": _footprint(anomaly) for anomaly in site.anomalies}
    centres = {a.name: a.centre for a in site.anomalies if a.name not in reasons}
    world = th.World(site.boundary, list(obstacles.values()), centres, robot, list(obstacles))

    with blaming("the start"):
        first = site.locate(*start)
    with blaming("the goal"):
        last = first if goal is None else site.locate(*goal)
    inward = _bearing(first, site.boundary.point_on_surface())
    start_pose = (
        _pose(world, first, inward) if heading is None else (first.x, first.y, compass(heading))
    )
    goal_pose = start_pose if last == first else _pose(world, last, _bearing(first, last))
    scenario = th.Scenario(
        world,
        {name: dict([looks[name]]) for name in centres},
        start_pose,
        goal_pose,
        weights or (SHORTEST_ROUTE if budget is None else MOST_INFORMATION),
        budget,
        robots,
        measure_all=weights is None and budget is None,
    )
    plan = th.plan(scenario, seed=seed, time_limit=time_limit, effort=effort, progress=progress)
    reasons |= {str(name): str(reason) for name, reason in plan.skipped.items()}
    return Survey(site, rover, scenario, plan, looks, reasons)


def _out_of_bounds(site: Site) -> dict[str, str]:
    centres = np.array([anomaly.centre for anomaly in site.anomalies])
    obstacles = np.array(list(site.obstacles.values()), object)
    covered = shapely.STRtree(obstacles[shapely.area(obstacles) > 0]).query(centres, "within")[0]
    outside = np.flatnonzero(~shapely.intersects(site.boundary, centres))
    reasons = {site.anomalies[i].name: "unreachable, inside an obstacle" for i in covered}
    return reasons | {site.anomalies[i].name: "outside the boundary" for i in outside}


def _radius(anomaly: Anomaly) -> float:
    size = anomaly.observed.size_cm or CLASS_SIZES_CM[anomaly.observed.evidence.get("ir_size")]
    return size / 200


def _footprint(anomaly: Anomaly) -> Geometry:
    """An octagon round the target's disc, with its outline if it has one."""
    angles = (np.arange(8) + 0.5) * np.pi / 4
    radius = _radius(anomaly) / math.cos(np.pi / 8) + 1e-4
    corners = anomaly.centre.coords[0] + radius * np.c_[np.cos(angles), np.sin(angles)]
    octagon = shapely.Polygon(corners.round(4))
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
