"""Does the simulator's own geometry, with plain 4 x 4 transforms."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.scene import Pose

Array: TypeAlias = NDArray[np.float64]


def placed(
    xyz_mm: ArrayLike, roll_rad: float = 0, pitch_rad: float = 0, yaw_rad: float = 0
) -> Pose:
    """Gives the pose that translates, then turns about z, y and x, as a URDF does."""
    pose = np.eye(4)
    for axis, angle_rad in ((2, yaw_rad), (1, pitch_rad), (0, roll_rad)):
        if angle_rad:
            pose = pose.dot(turned(axis, angle_rad))
    pose[:3, 3] = xyz_mm
    return pose


def turned(axis: int, angle_rad: float) -> Pose:
    """Gives the pose that turns about one axis, where 0 is x, 1 is y and 2 is z."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    pose = np.eye(4)
    pose[first, first] = pose[second, second] = math.cos(angle_rad)
    pose[second, first] = math.sin(angle_rad)
    pose[first, second] = -pose[second, first]
    return pose


def inverse(pose: Pose) -> Pose:
    back = np.eye(4)
    back[:3, :3] = pose[:3, :3].T
    back[:3, 3] = -back[:3, :3] @ pose[:3, 3]
    return back


def applied(pose: Pose, points_mm: Array) -> Array:
    """Gives points of the pose's own frame in its parent's frame."""
    return points_mm @ pose[:3, :3].T + pose[:3, 3]


def within_ball(rng: np.random.Generator, radius: float, dimensions: int = 3) -> Array:
    """Draws a point evenly from inside a ball, or a circle."""
    direction = rng.normal(size=dimensions)
    return np.asarray(
        direction * radius * rng.random() ** (1 / dimensions) / math.hypot(*direction)
    )
