"""What holds for every pose in a box of poses (Cai 2008, Appendix B, Property 1).

No headings are sampled. Each test is made at the box's centre, with room for the most that a
point of the robot can move within the box. Boxes are rows of a centre and three half-widths.
"""

import math

from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.boxtree import next_leaf
from treasurehunt.geometry.collision import body_room, in_solid, point_room
from treasurehunt.geometry.layout import Sights, Solids
from treasurehunt.geometry.segments import Point, ends, norm, side, signed_gap, to_robot, to_world
from treasurehunt.geometry.sight import view_gap
from treasurehunt.geometry.steering import pose_at
from treasurehunt.geometry.world import Pose
from treasurehunt.jit import helper, inline, kernel

# A box is free or blocked throughout, or mixed: with a free centre, or with a doubtful one.
FREE, MIXED, DOUBTFUL, BLOCKED = range(4)
# A target is seen from perhaps some of a box's poses, from its centre, or from all.
PERHAPS, FROM_CENTRE, FROM_ALL = range(3)


@inline
def _straddles(p: Point, q: Point, p_sway: float, q_sway: float, a: Point, b: Point) -> bool:
    """Whether `p` and `q` stay on opposite sides of the line a-b, however they sway."""
    p_side, q_side, length = side(p, a, b), side(q, a, b), norm(b[0] - a[0], b[1] - a[1])
    return p_side * q_side < 0 and abs(p_side) > p_sway * length and abs(q_side) > q_sway * length


@helper
def _pierced(s: Solids, pose: Pose, shift: float, swing: float) -> bool:
    """Whether a solid has a vertex in the body, or an edge across one of its, throughout."""
    x, y, cos, sin, leaf = pose[0], pose[1], math.cos(pose[2]), math.sin(pose[2]), 0
    while True:
        leaf = next_leaf(s.tree, leaf, x, y, x, y, s.radius)
        if not leaf:
            return False
        for row in range(s.tree.begin[leaf], s.tree.begin[leaf + 1]):
            p, q = ends(s.edges, row)
            p, q = to_robot(p, x, y, cos, sin), to_robot(q, x, y, cos, sin)
            p_sway, q_sway = shift + swing * norm(p[0], p[1]), shift + swing * norm(q[0], q[1])
            if signed_gap(s.body, p) + p_sway < s.clearance:
                return True
            for corner in range(len(s.body)):
                c, d = ends(s.body, corner)
                c_sway, d_sway = shift + swing * norm(c[0], c[1]), shift + swing * norm(d[0], d[1])
                if _straddles(c, d, c_sway, d_sway, p, q) and _straddles(
                    p, q, p_sway, q_sway, c, d
                ):
                    return True


@helper
def _state(s: Solids, discs: Floats, pose: Pose, shift: float, swing: float) -> int:
    need, sway = s.clearance + s.standoff, shift + s.radius * swing
    room = body_room(s, pose, need + sway)
    any_heading = need + shift + s.radius
    if room >= need + sway or (room > 0 and point_room(s, pose[:2], any_heading) >= any_heading):
        return FREE
    if room >= need:
        return MIXED
    if room + sway < s.clearance or _pierced(s, pose, shift, swing):
        return BLOCKED
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for row in range(len(discs)):
        p = to_world((discs[row, 0], discs[row, 1]), pose[0], pose[1], cos, sin)
        # The disc is too close to a solid throughout if its centre's signed distance is below this.
        spare = discs[row, 2] + s.clearance - shift - swing * norm(discs[row, 0], discs[row, 1])
        near_edge = point_room(s, p, abs(spare) + s.standoff) < abs(spare)
        if (near_edge or in_solid(s, p)) if spare > 0 else (not near_edge and in_solid(s, p)):
            return BLOCKED
    return DOUBTFUL


@kernel
def classify(s: Solids, discs: Floats, boxes: Floats, states: Ints) -> None:
    """Fill in each box's state. `discs` lie inside the body."""
    for row in range(len(boxes)):
        shift, swing = norm(boxes[row, 3], boxes[row, 4]), min(boxes[row, 5], 2.0)
        states[row] = _state(s, discs, pose_at(boxes, row), shift, swing)


@helper
def _always_seen(
    v: Sights, discs: Floats, pose: Pose, target: int, shift: float, swing: float
) -> bool:
    outline = v.edges[v.begin[target] : v.begin[target + 1]]
    x, y, cos, sin = pose[0], pose[1], math.cos(pose[2]), math.sin(pose[2])
    for row in range(len(outline)):
        p = to_robot(ends(outline, row)[0], x, y, cos, sin)
        if signed_gap(v.outline, p) + shift + swing * norm(p[0], p[1]) < 0:
            return True
    for row in range(len(discs)):
        p = (discs[row, 0], discs[row, 1])
        gap = signed_gap(outline, to_world(p, x, y, cos, sin))
        if gap + shift + swing * norm(p[0], p[1]) < discs[row, 2]:
            return True
    return False


@kernel
def list_views(v: Sights, discs: Floats, boxes: Floats, only: int, rows: Ints) -> int:
    """Rows of (box, target, how surely seen), for one target or, with -1, all.

    `discs` lie inside the field of view.
    """
    count = 0
    for box in range(len(boxes)):
        pose, leaf = pose_at(boxes, box), 0
        shift, swing = norm(boxes[box, 3], boxes[box, 4]), min(boxes[box, 5], 2.0)
        while True:
            leaf = next_leaf(v.tree, leaf, pose[0], pose[1], pose[0], pose[1], v.reach + shift)
            if not leaf:
                break
            for index in range(v.tree.begin[leaf], v.tree.begin[leaf + 1]):
                target = v.tree.items[index]
                gap = view_gap(v, pose, target) if only < 0 or only == target else math.inf
                if gap > shift + swing * v.reach:
                    continue
                surely = PERHAPS if gap > 0 else FROM_CENTRE
                if gap == 0 and _always_seen(v, discs, pose, target, shift, swing):
                    surely = FROM_ALL
                if count < len(rows):
                    rows[count, 0], rows[count, 1], rows[count, 2] = box, target, surely
                count += 1
    return count
