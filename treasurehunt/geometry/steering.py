"""How each drive gets from one pose to another. Headings are in radians.

A leg is a turn on the spot, a straight move and another turn on the spot. A holonomic robot
turns during the move only, and a differential one never then.
"""

import math
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.segments import norm
from treasurehunt.geometry.world import Pose, Robot
from treasurehunt.jit import helper, inline, kernel


class Drive(NamedTuple):
    radius: float
    holonomic: bool
    reversible: bool  # Every leg can be retraced.

    @classmethod
    def of(cls, robot: Robot) -> "Drive":
        holonomic = robot.drive == "holonomic"
        return cls(robot.radius, holonomic, bool(holonomic or robot.reverse))


@inline
def pose_at(poses: Floats, row: int) -> Pose:
    return poses[row, 0], poses[row, 1], poses[row, 2]


@inline
def put_pose(poses: Floats, row: int, pose: Pose) -> None:
    poses[row, 0], poses[row, 1], poses[row, 2] = pose


@inline
def between(a: Pose, b: Pose, share: float) -> Pose:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@inline
def wrap(angle: float) -> float:
    return float(angle - math.tau * np.rint(angle / math.tau))


@helper
def turns(drive: Drive, a: Pose, b: Pose) -> tuple[float, float, float]:
    """The turns before, during and after the move."""
    # Ties are broken from the same end both ways, so that the way back is the very same leg.
    flip = drive.reversible and (a[0] > b[0] or (a[0] == b[0] and a[1] > b[1]))
    if flip:
        a, b = b, a
    before, during, after = 0.0, 0.0, 0.0
    if drive.holonomic or (a[0] == b[0] and a[1] == b[1]):
        during = wrap(b[2] - a[2])
    else:
        bearing = math.atan2(b[1] - a[1], b[0] - a[0])
        before, after = wrap(bearing - a[2]), wrap(b[2] - bearing)
        if drive.reversible and abs(before) + abs(after) > math.pi:
            before, after = wrap(before + math.pi), wrap(after + math.pi)
    return (-after, -during, -before) if flip else (before, during, after)


@inline
def leg_length(drive: Drive, a: Pose, b: Pose) -> float:
    before, during, after = turns(drive, a, b)
    return norm(b[0] - a[0], b[1] - a[1]) + drive.radius * (abs(before) + abs(during) + abs(after))


@inline
def corners(drive: Drive, a: Pose, b: Pose) -> tuple[Pose, Pose, Pose, Pose]:
    """The poses between which a leg is linear."""
    before, during, after = turns(drive, a, b)
    leaving = a[2] + before
    arriving = leaving + during
    return a, (a[0], a[1], leaving), (b[0], b[1], arriving), (b[0], b[1], arriving + after)


@kernel
def cheapest_legs(
    drive: Drive, poses: Floats, tails: Ints, begin: Ints, end: Ints, heads: Ints, best: Ints
) -> None:
    """Fill each row of `best` with the poses among `heads[begin:end]` that its tail is nearest."""
    for row in range(len(tails)):
        a, floor = pose_at(poses, tails[row]), -1.0
        for rank in range(best.shape[1]):
            least, best[row, rank] = math.inf, tails[row]
            for index in range(begin[row], end[row]):
                b = pose_at(poses, heads[index])
                if (b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2 < least * least:
                    length = leg_length(drive, a, b) * (1 + 1e-12 * (index - begin[row]))
                    if floor < length < least and heads[index] != tails[row]:
                        least, best[row, rank] = length, heads[index]
            floor = least


@kernel
def _list_corners(drive: Drive, poses: Floats, path: Floats) -> None:
    for row in range(len(poses) - 1):
        points = corners(drive, pose_at(poses, row), pose_at(poses, row + 1))
        for piece in range(4):
            put_pose(path, 4 * row + piece, points[piece])


def linear_path(drive: Drive, poses: Floats, stops: Floats | None = None) -> Floats:
    """The path along the legs between poses, as poses between which everything is linear.

    `stops` are further places to have a pose at: 3 times the leg, plus the piece, plus a share.
    """
    if len(poses) < 2:
        return poses.copy()
    points = np.empty((len(poses) - 1, 4, 3))
    _list_corners(drive, np.ascontiguousarray(poses), points.reshape(-1, 3))
    # Whole turns are carried over, so that each heading continues from the one before.
    jumps = np.rint((points[:-1, 3, 2] - points[1:, 0, 2]) / math.tau)
    points[1:, :, 2] += math.tau * np.cumsum(jumps)[:, None]
    path = np.r_[points[:, :3].reshape(-1, 3), points[-1:, 3]]
    # A half turn gets a pose in its middle, since steering could take it either way round.
    halves = np.flatnonzero(np.abs(np.diff(path[:, 2])) > 3) + 0.5
    places = np.unique(np.r_[np.arange(len(path)), halves, [] if stops is None else stops])
    path = np.stack([np.interp(places, np.arange(len(path)), column) for column in path.T], axis=1)
    return np.asarray(path[np.r_[True, np.abs(np.diff(path, axis=0)).max(axis=1) > 1e-11]])
