"""Shortening paths in the continuous space of poses, counting whatever is seen on the way."""

import math
from collections.abc import Sequence

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.geometry.landmarks import aim_points
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.paths import Paths, first_sights
from treasurehunt.geometry.sight import seen_from
from treasurehunt.geometry.steering import linear_path
from treasurehunt.geometry.tweaks import tweak
from treasurehunt.geometry.verify import verify_path
from treasurehunt.geometry.world import World, to_degrees, to_radians
from treasurehunt.progress import paced

TRIES = 8  # at each waypoint in a sweep
HOT, COLD = 0.15, 0.002  # of the body's radius


def polish(
    world: World,
    paths: list[Floats],
    worth: Floats,
    rng: np.random.Generator,
    sweeps: float,
    budget: float = math.inf,
    deadline: float = math.inf,
) -> list[Floats]:
    """Anneal free paths in radians. The result has a pose for each target that it sees.

    `worth` is the distance that each target is worth going. A path that is within the budget, or
    comes to be, stays within it.
    """
    layout, aims = layout_of(world), aim_points(world.robot)
    state = Paths.through(layout, [np.r_[p, p] if len(p) == 1 else p for p in paths], worth)
    state.cap[:] = np.maximum(budget, state.length + world.robot.radius)
    for done in paced(sweeps, 1, deadline):
        state.cap[state.length <= budget] = budget
        heat = world.robot.radius * HOT * (COLD / HOT) ** done if done < 0.95 else 0.0
        tweak(layout, state, aims, TRIES, heat, int(rng.integers(2**32)))
    places, polished = np.full(len(worth), -1.0), []
    for robot in range(len(paths)):
        nodes, earlier = state.waypoints(robot), places >= 0
        first_sights(layout, state, nodes, places)
        polished.append(
            linear_path(layout.drive, state.pose[nodes], places[(places >= 0) & ~earlier])
        )
    return polished


def shorten(world: World, poses: Sequence[Sequence[float]] | Floats, seed: int = 0) -> Floats:
    """A shorter path with the same ends, whose poses see every target that these poses see.

    Poses are in degrees, and both paths are verified.
    """
    path = to_radians(poses)
    verify_path(world, path)
    sights = layout_of(world).sights
    seen = seen_from(sights, path).sum(axis=0) > 0
    worth, rng = np.where(seen, math.inf, 0.0), np.random.default_rng(seed)
    shorter = polish(world, [path], worth, rng, sweeps=500)[0]
    kept = seen_from(sights, shorter).sum(axis=0)[seen].all()
    if kept and world.robot.distance(shorter) < world.robot.distance(path):
        verify_path(world, shorter)
        path = shorter
    return to_degrees(path)
