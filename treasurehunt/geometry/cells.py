"""The paper's decomposition into void and observation cells, and their graph (Cai 2008, 4.1)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.geometry.boxes import Boxes
from treasurehunt.geometry.channels import WORK_FOR_GOAL, refine_channel
from treasurehunt.geometry.classify import DOUBTFUL, FREE, FROM_ALL, PERHAPS
from treasurehunt.geometry.collision import free_poses, leg_lengths
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.sight import as_matrix
from treasurehunt.geometry.steering import linear_path
from treasurehunt.geometry.world import Pose, World, to_degrees, to_radians

if TYPE_CHECKING:
    import networkx as nx

MAX_CELLS = 3_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Boxes of poses, each free throughout, and seeing its targets from every pose.

    Attributes
    ----------
    low, high
        Each cell's least and greatest x, y and heading in degrees.
    sees
        Cells by targets, in the world's order. A void cell sees none.
    pairs, doors
        The cells that share a face, and the pose in the middle of that face.
    """

    world: World
    low: Floats
    high: Floats
    sees: sparse.csr_array
    pairs: Ints
    doors: Floats

    def __len__(self) -> int:
        return len(self.low)

    @property
    def centres(self) -> Floats:
        return (self.low + self.high) / 2

    def at(self, pose: Pose) -> int:
        """The cell that holds a pose."""
        point = np.array([pose[0], pose[1], pose[2] % 360])
        holding = np.flatnonzero(((self.low <= point + 1e-9) & (point <= self.high + 1e-9)).all(1))
        if not len(holding):
            raise NoRouteError(f"no free cell holds {tuple(pose)} at this resolution", proven=False)
        return int(holding[0])

    def graph(self) -> "nx.Graph":
        """The connectivity graph with observations (Definition 4.1.7).

        Nodes are cell numbers, with a "pose" and what they "sees". An edge has the "distance"
        that the robot's own drive needs between the two centres, "via" their door if need be.
        It is directed for a robot that cannot reverse.
        """
        solids, _, drive = layout_of(self.world)
        pairs, doors = self.pairs, len(self) + np.arange(len(self.pairs))
        if not drive.reversible:
            pairs, doors = np.r_[pairs, pairs[:, ::-1]], np.r_[doors, doors]
        poses = np.r_[self.centres, self.doors]
        radians = to_radians(poses)
        lengths = leg_lengths(solids, drive, radians, pairs)
        bent = np.flatnonzero(lengths == np.inf)
        halves = np.c_[pairs[bent, 0], doors[bent]], np.c_[doors[bent], pairs[bent, 1]]
        lengths[bent] = sum(leg_lengths(solids, drive, radians, half) for half in halves)
        drivable = lengths < np.inf
        graph = pose_graph(self.world, self.centres, self.sees, pairs[drivable], lengths[drivable])
        for edge in bent[drivable[bent]]:
            graph.edges[tuple(pairs[edge].tolist())]["via"] = tuple(poses[doors[edge]].tolist())
        return graph


def decompose(
    world: World,
    resolution: float | None = None,
    headings: int = 16,
    start: Pose | None = None,
    goal: Pose | None = None,
) -> Cells:
    """Split the configuration space into cells, finely only near solids and targets.

    Splitting stops at a width of `resolution`, by default the body's radius, and at a full turn
    divided by `headings`. It goes further only where a target has no cell yet and, given a start,
    along a channel from there to the goal and to each target.
    """
    resolution = world.robot.radius if resolution is None else resolution
    if not (resolution > 0 and headings >= 1):
        raise InputError("the resolution and the number of headings must be above zero")
    finest = np.array([resolution, resolution, world.robot.radius * 2 * np.pi / headings])
    boxes = Boxes(world, to_radians([] if start is None else [start, goal or start]), resolution)
    _split_down_to(boxes, finest)
    _find_views(boxes)
    if start is not None:
        refine_channel(boxes, 1, -1, FROM_ALL, WORK_FOR_GOAL)
        hopeless, served = set[int](), _served(boxes)
        for target in range(len(world.targets)):
            if target not in served | hopeless:
                hopeless.update(refine_channel(boxes, 1, target, FROM_ALL, WORK_FOR_GOAL).cut_off)
                served = _served(boxes)
    boxes.keep(boxes.state == FREE)
    extents, views = boxes.extents(), boxes.views(np.arange(len(boxes)))
    return Cells(
        world,
        to_degrees(extents[:, :3] - extents[:, 3:]),
        to_degrees(extents[:, :3] + extents[:, 3:]),
        as_matrix(views[views[:, 2] == FROM_ALL], (len(boxes), len(world.targets))),
        boxes.pairs,
        to_degrees(boxes.doors(boxes.pairs)),
    )


def _split_down_to(boxes: Boxes, finest: Floats) -> None:
    fresh = np.arange(len(boxes))
    while len(fresh):
        if len(boxes) > MAX_CELLS:
            raise InputError(f"this resolution needs more than {MAX_CELLS:,} cells")
        widths = boxes.widths()
        widths[widths <= finest * (1 + 1e-9)] = 0
        chosen = boxes.state != FREE
        views = boxes.views(fresh)
        chosen[views[views[:, 2] != FROM_ALL, 0]] = True
        chosen &= widths.any(axis=1)
        fresh = np.flatnonzero(chosen[boxes.split(chosen, widths.argmax(axis=1))])


def _find_views(boxes: Boxes) -> None:
    """Split the boxes whose centre sees a target that no free box sees throughout."""
    lacking, fresh = np.ones(len(boxes.world.targets), bool), np.arange(len(boxes))
    for _ in range(9):
        box, target, surely = boxes.views(fresh).T
        lacking[target[(surely == FROM_ALL) & (boxes.state[box] == FREE)]] = False
        promising = lacking[target] & (surely != PERHAPS) & (boxes.state[box] != DOUBTFUL)
        chosen = np.isin(np.arange(len(boxes)), box[promising])
        fresh = np.flatnonzero(chosen[boxes.split(chosen, boxes.widths().argmax(axis=1))])


def _served(boxes: Boxes) -> set[int]:
    """The targets seen throughout a box that free boxes join to the first pose's."""
    free = boxes.pairs[(boxes.state[boxes.pairs] == FREE).all(axis=1)]
    part = connected_components(as_matrix(free, (len(boxes), len(boxes))), directed=False)[1]
    views = boxes.views(np.flatnonzero(np.isin(part, part[boxes.holder[:1]])))
    return set(views[views[:, 2] == FROM_ALL, 1].tolist())


def pose_graph(
    world: World, poses: Floats, sees: sparse.csr_array, pairs: Ints, lengths: Floats
) -> "nx.Graph":
    """A networkx graph of poses in degrees, as `Hunt.from_networkx` takes it."""
    import networkx as nx  # Planning does without it, and it is slow to import.

    graph = nx.Graph() if layout_of(world).drive.reversible else nx.DiGraph()
    names, seen = list(world.targets), sees.indices.tolist()
    for node, (pose, span) in enumerate(zip(poses.tolist(), pairwise(sees.indptr), strict=True)):
        graph.add_node(node, pose=tuple(pose), sees=frozenset(names[i] for i in seen[slice(*span)]))
    graph.add_weighted_edges_from(zip(*pairs.T.tolist(), lengths.tolist(), strict=True), "distance")
    return graph


def channel_poses(
    world: World,
    graph: "nx.Graph",
    channel: Sequence[Hashable],
    start: Pose | None = None,
    goal: Pose | None = None,
) -> Floats:
    """The poses, in degrees, that follow a route's cells. Between two, the motion is linear."""
    poses = [graph.nodes[channel[0]]["pose"]]
    for tail, head in pairwise(channel):
        poses += filter(None, [graph.edges[tail, head].get("via"), graph.nodes[head]["pose"]])
    path = to_radians([pose for pose in (start, *poses, goal) if pose is not None])
    solids, _, drive = layout_of(world)
    legs = np.c_[np.arange(len(path) - 1), np.arange(1, len(path))]
    if not free_poses(solids, path).all() or np.inf in leg_lengths(solids, drive, path, legs):
        raise NoRouteError("the start or the goal has no free leg to its cell", proven=False)
    return to_degrees(linear_path(drive, path))
