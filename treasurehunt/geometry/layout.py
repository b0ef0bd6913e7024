"""A world as the arrays that compiled code works on."""

import weakref
from typing import NamedTuple

import numpy as np
import shapely

from treasurehunt.arrays import Floats, Ints, offsets
from treasurehunt.geometry.boxtree import BoxTree
from treasurehunt.geometry.shapes import edges_of
from treasurehunt.geometry.steering import Drive
from treasurehunt.geometry.world import World

STANDOFF = 1e-3  # of the body's radius: kept on top of the clearance, to absorb rounding


class Solids(NamedTuple):
    """The body and what it must keep off. The ground outside the workspace is a solid too."""

    body: Floats
    radius: float
    clearance: float
    standoff: float
    edges: Floats
    tree: BoxTree


class Sights(NamedTuple):
    """The field of view and the targets."""

    outline: Floats  # of the field of view
    reach: float
    edges: Floats
    begin: Ints  # per target, into `edges`
    circles: Floats  # rows of (x, y, radius) around each target
    tree: BoxTree


class Layout(NamedTuple):
    solids: Solids
    sights: Sights
    drive: Drive


_layouts: weakref.WeakKeyDictionary[World, Layout] = weakref.WeakKeyDictionary()


def layout_of(world: World) -> Layout:
    """The world's arrays, made once."""
    if world not in _layouts:
        _layouts[world] = Layout(_solids(world), _sights(world), Drive.of(world.robot))
    return _layouts[world]


def _solids(world: World) -> Solids:
    robot = world.robot
    # Long edges are cut up, since their boxes would be hit by every search.
    shapes = np.array([world.workspace, *world.solids], object)
    edges, owner = edges_of(
        shapely.segmentize(shapes, np.maximum(8 * robot.radius, shapely.length(shapes) / 64))
    )
    edges[owner == 0] = edges[owner == 0][:, [2, 3, 0, 1, 4]]
    bounds = np.c_[np.minimum(edges[:, :2], edges[:, 2:4]), np.maximum(edges[:, :2], edges[:, 2:4])]
    tree = BoxTree.over(bounds)
    body, standoff = edges_of([robot.body])[0], STANDOFF * robot.radius
    # The edges are put in the tree's order, so that a leaf's are side by side.
    return Solids(body, robot.radius, float(robot.clearance), standoff, edges[tree.items], tree)


def _sights(world: World) -> Sights:
    # A touch that rests on the last digit would not survive being written to a file.
    view = world.robot.field_of_view
    view = view.buffer(-1e-5 * view.area / view.length, join_style="mitre")
    edges, owner = edges_of(world.target_shapes)
    begin = offsets(owner, len(world.targets))
    bounds = shapely.bounds(world.target_shapes).reshape(-1, 4)
    circles = np.zeros((len(bounds), 3))
    circles[:, :2] = (bounds[:, :2] + bounds[:, 2:]) / 2
    np.maximum.at(circles[:, 2], owner, np.hypot(*(edges[:, :2] - circles[owner, :2]).T))
    outline = edges_of([view])[0]
    return Sights(outline, world.robot.reach, edges, begin, circles, BoxTree.over(bounds))
