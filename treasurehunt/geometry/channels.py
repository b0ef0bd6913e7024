"""Finding a channel of free cells by splitting mixed ones along the likeliest channels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.geometry.boxes import Boxes
from treasurehunt.geometry.classify import DOUBTFUL, FREE, FROM_CENTRE
from treasurehunt.geometry.world import World

WORK_FOR_GOAL = 20_000_000
WORK_FOR_TARGET = 1_500_000
FINEST = 1 / 64  # of the body's radius: no box is split below this width
TOLLS = np.array([0.02, 1.0, 4.0])  # per metre through a free, a mixed and a doubtful box
UNDECIDED = 1e9  # the toll for a doubtful box that is too small to split
SLACK = 3.0  # Channels with up to this times the least toll are refined together.
NO_VIEW = -1


@dataclass(frozen=True)
class Channel:
    """The outcome of a search.

    `poses` lead through the channel's cells and their doors, and are empty if none was found.
    In that case `blocked` says whether it is proven that none exists, and `cut_off` lists other
    targets of which the same holds.
    """

    poses: Floats
    blocked: bool = False
    cut_off: tuple[int, ...] = ()


def find_channel(world: World, known: Floats, end: Floats | int, max_work: int) -> Channel:
    """A channel from any of the `known` poses to a pose, or to a view of a target by number."""
    poses, target = (known, end) if isinstance(end, int) else (np.r_[known, [end]], -1)
    return refine_channel(Boxes(world, poses), len(known), target, FROM_CENTRE, max_work)


def refine_channel(boxes: Boxes, known: int, target: int, surely: int, max_work: int) -> Channel:
    """Split boxes until a channel is found, from one of the first `known` poses that they follow.

    It leads to a box that sees the target this `surely` or, with -1, to the last pose.
    `max_work` limits the number of boxes searched, summed over the rounds of splitting.
    """
    world, work = boxes.world, 0
    view, changed = np.full(len(boxes), NO_VIEW), np.arange(len(boxes))
    while True:
        if target >= 0:
            rows = boxes.views(changed, target)
            view[changed] = NO_VIEW
            view[rows[:, 0]] = rows[:, 2]
        widths = boxes.widths()
        size = widths.max(axis=1)
        coarse = size > FINEST * world.robot.radius
        holds_pose = np.isin(np.arange(len(boxes)), boxes.holder)
        undecided = ~coarse & (boxes.state == DOUBTFUL) & ~holds_pose
        toll = size * TOLLS[boxes.state] + UNDECIDED * undecided
        sources = boxes.holder[:known]
        ends = boxes.holder[-1:] if target < 0 else np.flatnonzero(view != NO_VIEW)
        ends = ends[ends >= 0]
        unseen = (view != NO_VIEW) & (view < surely)
        entry = toll + unseen * np.where(coarse, size, UNDECIDED)

        graph = _graph(boxes.pairs, toll)
        outward, parent = _spread(graph, sources, toll)
        total = outward[ends] - toll[ends] + entry[ends]
        best = total.min(initial=np.inf)
        if best >= UNDECIDED:
            cut_off = _cut_off(boxes, outward < (np.inf if best == np.inf else UNDECIDED))
            return Channel(np.zeros((0, 3)), bool(best == np.inf), cut_off)
        channel = [ends[np.argmin(total)]]
        while parent[channel[-1]] < len(boxes):
            channel.append(parent[channel[-1]])
        unsure = coarse & (boxes.state != FREE)
        if not unsure[channel].any() and not unseen[channel[0]]:
            return Channel(_poses(boxes, np.array(channel[::-1])))
        work += len(boxes) + 500
        if work > max_work:
            return Channel(np.zeros((0, 3)))

        inward, child = _spread(graph, ends, entry)
        likely = outward + inward - toll <= SLACK * best
        # Only boxes on a way through count, not those that are a step aside from one and back.
        own = np.arange(len(boxes))
        likely &= (parent[child.clip(0)[:-1]] == own) | (child[parent.clip(0)[:-1]] == own)
        likely[channel] = True
        chosen = likely & unsure
        worth_a_look = ends[(total <= SLACK * best) & coarse[ends] & unseen[ends]]
        chosen[worth_a_look] = True
        # The largest box is the likeliest to hide a wall, which would make the rest moot.
        chosen &= size > 0.7 * size[channel][chosen[channel]].max()
        origin = boxes.split(chosen, widths.argmax(axis=1))
        view = view[origin]
        changed = np.flatnonzero(chosen[origin] & (view != NO_VIEW))


def _graph(pairs: Ints, toll: Floats) -> sparse.csr_array:
    tails, heads = np.r_[pairs, pairs[:, ::-1]].T
    return sparse.csr_array((toll[heads], (tails, heads)), (len(toll), len(toll) + 1))


def _spread(graph: sparse.csr_array, sources: Ints, entry: Floats) -> tuple[Floats, Ints]:
    """The least toll to each box from any source, and the box before it."""
    count, sources = graph.shape[0], np.unique(sources[sources >= 0])
    lists = (
        np.r_[graph.data, entry[sources]],
        np.r_[graph.indices, sources].astype(np.int32),
        np.r_[graph.indptr, graph.nnz + len(sources)].astype(np.int32),
    )
    whole = sparse.csr_array(lists, (count + 1, count + 1))
    tolls, parent = dijkstra(whole, indices=count, return_predecessors=True)
    return tolls[:count], parent


def _cut_off(boxes: Boxes, reached: Bools) -> tuple[int, ...]:
    in_sight = boxes.views(np.flatnonzero(reached))[:, 1]
    return tuple(np.setdiff1d(np.arange(len(boxes.world.targets)), in_sight).tolist())


def _poses(boxes: Boxes, channel: Ints) -> Floats:
    poses = np.empty((2 * len(channel) - 1, 3))
    poses[::2] = boxes.extents(channel)[:, :3]
    poses[1::2] = boxes.doors(np.c_[channel[:-1], channel[1:]])
    return poses
