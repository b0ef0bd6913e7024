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

import os
TRIES = 8  # at each waypoint in a sweep
COLD = float(os.environ.get("PCOLD", 0.002))  # of the body's radius


def polish(
    world: World,
    paths: list[Floats],
    worth: Floats,
    budget: float,
    rng: np.random.Generator,
    sweeps: int,
    hot: float,
    appetite: tuple[float, float] = (1.0, 1.0),
    deadline: float = math.inf,
) -> list[Floats]:
    """Anneal free paths in radians. The result has a pose for each target that it sees.

    Parameters
    ----------
    worth
        Per target, the distance that it is worth going to see it.
    hot
        The first temperature, as a share of the body's radius.
    appetite
        The share of that worth that is spent on targets not seen yet, at first and at last.
    """
    layout, aims = layout_of(world), aim_points(world.robot)
    paths = [path if len(path) > 1 else np.r_[path, path] for path in paths]
    state = Paths.through(layout, paths, worth, budget)
    for done in paced(sweeps, 1, deadline):
        heat = world.robot.radius * hot * (COLD / hot) ** done if done < 0.95 else 0.0
        hunger = appetite[0] * (appetite[1] / appetite[0]) ** done
        tweak(layout, state, aims, TRIES, heat, hunger, int(rng.integers(2**32)))
    places, polished = np.full(len(worth), -1.0), []
    for robot in range(len(paths)):
        nodes, earlier = state.waypoints(robot), places >= 0
        first_sights(layout, state, nodes, places)
        polished.append(linear_path(layout.drive, state.pose[nodes], places[(places >= 0) & ~earlier]))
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
    shorter = polish(world, [path], worth, math.inf, rng, sweeps=500, hot=0.1)[0]
    kept = seen_from(sights, shorter).sum(axis=0)[seen].all()
    if kept and world.robot.distance(shorter) < world.robot.distance(path):
        verify_path(world, shorter)
        path = shorter
    return to_degrees(path)
