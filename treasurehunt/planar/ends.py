"""The start and the goal, which may touch what the rest of a route keeps a standoff from."""

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import NoRouteError
from treasurehunt.geometry.collision import free_poses
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.verify import PathError, pose_fault, verify_path
from treasurehunt.geometry.world import World


def clear_of_contact(world: World, pose: Floats, role: str) -> Floats:
    """The start or the goal itself if it is well clear, or the nearest pose that is."""
    if fault := pose_fault(world, pose):
        raise NoRouteError(f"the {role} is blocked: {fault}")
    solids = layout_of(world).solids
    angles = pose[2] + np.arange(16) * np.pi / 8
    angles = angles if world.robot.drive == "holonomic" else angles[::8]
    moves = np.c_[np.cos(angles), np.sin(angles), 0 * angles]
    distances = np.r_[0, solids.standoff * 2.0 ** np.arange(1, 15)]
    near = (pose + distances[:, None, None] * moves).reshape(-1, 3)
    for other in near[free_poses(solids, near)]:
        if (other == pose).all():
            return pose
        try:
            verify_path(world, np.array([pose, other] if role == "start" else [other, pose]))
        except PathError:
            continue
        return np.asarray(other)
    raise NoRouteError(f"at the {role} the robot touches something and cannot move", proven=False)
