"""The robot and the ground that it moves over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import shapely
from shapely import Geometry, Polygon

from treasurehunt.arrays import Floats, Shapes
from treasurehunt.errors import InputError, non_negative
from treasurehunt.geometry.shapes import area_of, checked, parts
from treasurehunt.planning.hunt import check_targets

MAX_VERTICES = 2_000_000
MAX_ROBOT_VERTICES = 300
DEGREE: Floats = np.array([1, 1, np.pi / 180])

Pose = tuple[float, float, float]
"""x and y in metres, and the heading in degrees, anticlockwise from the x axis."""


def to_radians(poses: Sequence[Sequence[float]] | Floats) -> Floats:
    """Poses as the geometry code uses them."""
    return np.asarray(np.reshape(poses, (-1, 3)) * DEGREE)


def to_degrees(poses: Floats) -> Floats:
    """Poses as callers see them."""
    return poses / DEGREE


@dataclass(frozen=True)
class Robot:
    """A platform with a fixed sensor. Both polygons are in its own frame, x forward.

    Attributes
    ----------
    overpass
        Whether the body may pass over targets.
    clearance
        Metres that the body keeps from obstacles, the boundary and, without `overpass`, targets.
    drive
        A differential robot either turns on the spot or drives straight.
    reverse
        Whether a differential robot may drive backwards.
    """

    body: Polygon
    field_of_view: Polygon
    overpass: bool = False
    clearance: float = 0.0
    drive: Literal["holonomic", "differential"] = "holonomic"
    reverse: bool = True

    def __post_init__(self) -> None:
        for name in ("body", "field_of_view"):
            what = f"the robot's {name.replace('_', ' ')}"
            shape = area_of(checked(getattr(self, name), what))
            if not isinstance(shape, Polygon) or shape.is_empty:
                raise InputError(f"{what} must be one polygon that does not cross itself")
            if shapely.get_num_coordinates(shape) > MAX_ROBOT_VERTICES:
                raise InputError(f"{what} has more than {MAX_ROBOT_VERTICES} corners")
            object.__setattr__(self, name, Polygon(shape.exterior) if name == "body" else shape)
        non_negative(self.clearance, "the robot's clearance")
        if self.drive not in ("holonomic", "differential"):
            raise InputError(f"the drive must be holonomic or differential, not {self.drive!r}")

    @cached_property
    def radius(self) -> float:
        """From the origin to the body's furthest corner. A radian's turn costs this distance."""
        return float(np.hypot(*shapely.get_coordinates(self.body).T).max())

    @cached_property
    def reach(self) -> float:
        """From the origin to the furthest point in view."""
        return float(np.hypot(*shapely.get_coordinates(self.field_of_view).T).max())

    @cached_property
    def useful_view(self) -> Geometry:
        """The part of the view in which a target can lie while the body keeps off it."""
        if self.overpass:
            return self.field_of_view
        return area_of(self.field_of_view - self.body.buffer(self.clearance))

    def legs(self, poses: Floats) -> Floats:
        """The length of each leg of a linear path of poses in radians."""
        x, y, turn = np.diff(poses, axis=0).T
        lengths: Floats = np.hypot(x, y) + self.radius * np.abs(turn)
        return lengths

    def distance(self, poses: Floats) -> float:
        return float(self.legs(poses).sum())


@dataclass(frozen=True, eq=False)
class World:
    """A workspace with obstacles and named targets, in metres, and the robot that moves in it.

    Invalid shapes are repaired. Obstacles and targets may be points and lines too.
    `obstacle_names` are for messages, which otherwise count the obstacles from 1.
    """

    workspace: Geometry
    obstacles: Sequence[Geometry]
    targets: Mapping[Any, Geometry]
    robot: Robot
    obstacle_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_targets(len(self.targets))
        workspace = area_of(shapely.make_valid(_workspace(self.workspace)))
        if workspace.is_empty:
            raise InputError("the workspace encloses no area")
        names = self.obstacle_names or [f"obstacle {i + 1}" for i in range(len(self.obstacles))]
        obstacles = [checked(*named) for named in zip(self.obstacles, names, strict=True)]
        targets = {name: checked(shape, f"target {name}") for name, shape in self.targets.items()}
        for name, shape in targets.items():
            if shape.is_empty:
                raise InputError(f"target {name} has an empty shape")
        vertices = shapely.get_num_coordinates([workspace, *obstacles, *targets.values()]).sum()
        if vertices > MAX_VERTICES:
            raise InputError(f"{vertices:,} vertices are over the limit of {MAX_VERTICES:,}")
        object.__setattr__(self, "workspace", workspace)
        object.__setattr__(self, "obstacles", tuple(obstacles))
        object.__setattr__(self, "obstacle_names", tuple(names))
        object.__setattr__(self, "targets", targets)

    @cached_property
    def target_shapes(self) -> Shapes:
        return np.array(list(self.targets.values()), object)

    @cached_property
    def solids(self) -> Shapes:
        """The single shapes that the body must keep off, but for those it cannot come near."""
        targets = [] if self.robot.overpass else self.targets.values()
        pieces, _ = parts([*self.obstacles, *targets])
        near = shapely.STRtree(pieces).query(self.workspace, "dwithin", self.robot.radius / 100)
        return np.asarray(pieces[np.sort(near)])


def _workspace(shape: object) -> Geometry:
    """Unlike an obstacle, a doubtful workspace is not repaired by making it larger."""
    checked(shape, "the workspace")
    return shapely.force_2d(shape)
