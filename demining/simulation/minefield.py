"""Seeded minefields, with all that the sensors would read in them."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import Geometry

import treasurehunt as th
from demining.evidence import CLASS_SIZES_CM
from demining.nodes import GPR_MODES, GPR_READINGS, GROUND, IR_READINGS, SKY, STATES
from demining.simulation import physics, population
from demining.simulation.population import Population
from demining.survey import footprint
from treasurehunt.arrays import Bools, Floats
from treasurehunt.experiments.fields import OBSTACLE_SIDES, scatter
from treasurehunt.geometry.world import Pose

OBJECTS, AREA = 170, 48 * 32  # IR sees about as many of these as the dissertation's 98.
PATCH_AREA = 130.0  # square metres of like ground

Case = dict[Any, Hashable]


@dataclass(frozen=True, eq=False)
class Minefield:
    """Objects are numbered. A planner may use `seen`, `case` and `read`, but never `truth`.

    Every look is drawn beforehand, so that two surveys that take it read the same.
    """

    workspace: Geometry
    obstacles: list[Geometry]
    patches: Floats
    ground: Population
    places: Floats
    truth: Population
    looks: dict[Hashable, Population]
    start: Pose
    goal: Pose

    @property
    def mines(self) -> Bools:
        return np.asarray(self.truth["class"] == 0)

    @property
    def seen(self) -> list[int]:
        """The targets: what the IR pass saw."""
        return list(np.flatnonzero(self.truth["ir_seen"] == 0).tolist())

    def case(self, number: int) -> Case:
        """What is known of an object before the radar comes."""
        infrared = IR_READINGS if self.truth["ir_seen"][number] == 0 else ["ir_seen"]
        return {n: STATES[n][self.truth[n][number]] for n in (*GROUND, *SKY, "ir_mode", *infrared)}

    def read(self, number: int, mode: Hashable) -> Case:
        return {(n, mode): STATES[n][self.looks[mode][n][number]] for n in GPR_READINGS}

    def signal(self, number: int, mode: Hashable) -> str:
        return STATES["gpr_signal"][int(self.looks[mode]["gpr_signal"][number])]

    def world(self, robot: th.Robot, targets: Iterable[int], found: Iterable[int] = ()) -> th.World:
        """A robot that cannot overpass keeps off all that IR saw, and what else has been found."""
        hazards = [] if robot.overpass else [*self.seen, *found]
        discs = [
            footprint(shapely.Point(self.places[n]), CLASS_SIZES_CM[self.case(n).get("ir_size")])  # type: ignore[index]
            for n in hazards
        ]
        points = {number: shapely.Point(self.places[number]) for number in targets}
        return th.World(self.workspace, [*self.obstacles, *discs], points, robot)

    def scenario(self, robot: th.Robot, benefits: Mapping[int, Any], **options: Any) -> th.Scenario:
        return th.Scenario(self.world(robot, benefits), benefits, self.start, self.goal, **options)


def random_minefield(
    seed: int, objects: int = OBJECTS, area: float = AREA, cover: float = 0.1
) -> Minefield:
    """Crossed from west to east. Obstacles cover about the share `cover` of the ground."""
    rng, size = np.random.default_rng(seed), math.sqrt(area / 1.5) * np.array([1.5, 1.0])
    start, goal = ((x, float(rng.uniform(2, size[1] - 2)), 0.0) for x in (2.0, float(size[0]) - 2))
    ends = [shapely.Point(pose[:2]).buffer(1.5) for pose in (start, goal)]
    count = round(cover * area / np.mean(OBSTACLE_SIDES) ** 2)
    obstacles = scatter(rng, size, count, OBSTACLE_SIDES, 1.0, ends)
    spots = scatter(rng, size, objects, (0.1, 0.1), 0.6, ends + obstacles)
    places = shapely.get_coordinates(shapely.centroid(spots))
    patches = rng.uniform(0, size, (math.ceil(area / PATCH_AREA), 2))
    ground, count = population.ground(len(patches), rng), len(places)
    truth = population.objects(count, rng) | population.some(population.sky(1, rng), [0] * count)
    truth |= population.some(ground, KDTree(patches).query(places)[1])
    truth |= physics.infrared(truth, rng)
    looks: dict[Hashable, Population] = {
        mode: physics.radar(truth, np.full(count, number), rng)
        for number, mode in enumerate(GPR_MODES)
    }
    workspace = shapely.box(0, 0, *size)
    return Minefield(workspace, obstacles, patches, ground, places, truth, looks, start, goal)
