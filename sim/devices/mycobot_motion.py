"""Models a myCobot 280's chain of links, and the paths that its firmware plans along it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from sim.scene import Pose
from sim.transforms import Array

LINKS = np.array(
    [
        (131.22, 0, 90, 0),
        (0, -110.4, 0, -90),
        (0, -96, 0, 0),
        (63.4, 0, 90, -90),
        (75.05, 0, -90, 90),
        (45.6, 0, 0, 0),
    ]
)
"""The maker's Denavit-Hartenberg table: d and a in millimetres, alpha and the offset in degrees."""
LOWEST_DEG = np.array([-168, -140, -150, -150, -155, -180.0])
HIGHEST_DEG = np.array([168, 140, 150, 150, 160, 180.0])
NO_SOLUTION, NO_NEARBY_SOLUTION = 32, 33

_WAYPOINT_MM = 8.0
_MM_PER_DEG = 1.5
"""What a degree of turn counts for in the length of a path."""


class RefusedMoveError(Exception):
    """Reports a move that the firmware will not make, with the error code that it stores."""

    def __init__(self, code: int) -> None:
        self.code = code


def frames(angles_deg: Array, links: Array = LINKS) -> list[Pose]:
    """Gives the base's frame, and then each link's. The last is the flange's."""
    chain = [np.eye(4)]
    for deg, (d, a, alpha, offset) in zip(angles_deg.tolist(), links.tolist(), strict=True):
        c, s = math.cos(math.radians(deg + offset)), math.sin(math.radians(deg + offset))
        ca, sa = math.cos(math.radians(alpha)), math.sin(math.radians(alpha))
        rows = (
            (c, -s * ca, s * sa, a * c),
            (s, c * ca, -c * sa, a * s),
            (0, sa, ca, d),
            (0, 0, 0, 1),
        )
        chain.append(chain[-1].dot(rows))
    return chain


def pose_of(angles_deg: Array) -> list[float]:
    """Gives the flange's x, y and z, then the turns about the fixed x, y and z axes."""
    (xx, _, _, x), (yx, _, _, y), (zx, zy, zz, z), _ = frames(angles_deg)[-1].tolist()
    turns = math.atan2(zy, zz), math.atan2(-zx, math.hypot(xx, yx)), math.atan2(yx, xx)
    return [x, y, z, *map(math.degrees, turns)]


@dataclass
class Path:
    """Runs through evenly spaced waypoints, with a ramp at each end."""

    waypoints_deg: Array
    length: float
    top_speed: float
    ramp: float
    gone: float = 0.0
    speed: float = 0.0

    @property
    def is_done(self) -> bool:
        return self.gone >= self.length

    def advance(self, duration_s: float) -> Array:
        braking = math.sqrt(2 * self.ramp * (self.length - self.gone))
        self.speed = min(self.speed + self.ramp * duration_s, self.top_speed, braking)
        self.gone = min(self.gone + self.speed * duration_s, self.length)
        last = len(self.waypoints_deg) - 1
        place = last * self.gone / self.length if self.length else last
        index = min(int(place), last - 1)
        before_deg, after_deg = self.waypoints_deg[index : index + 2]
        return np.asarray(before_deg + (place - index) * (after_deg - before_deg))


def joint_path(start_deg: Array, end_deg: Array, speed_deg_s: float) -> Path:
    _check_limits(end_deg)
    return Path(
        np.array([start_deg, end_deg]), float(abs(end_deg - start_deg).max()), speed_deg_s, 200
    )


def straight_path(start_deg: Array, pose: Sequence[float], speed_mm_s: float) -> Path:
    """Plans a linear move of the flange to that pose, or raises `RefusedMoveError`."""
    start = frames(start_deg)[-1]
    by_mm, facing = np.subtract(pose[:3], start[:3, 3]), Rotation.from_matrix(start[:3, :3])
    turn = (Rotation.from_euler("xyz", pose[3:], degrees=True) * facing.inv()).as_rotvec()
    length_mm = max(math.hypot(*by_mm), _MM_PER_DEG * math.degrees(math.hypot(*turn)))
    if math.hypot(*pose[:2], pose[2] - LINKS[0, 0]) > abs(LINKS[1:, :2]).sum():
        raise RefusedMoveError(NO_SOLUTION)
    shares = np.linspace(0, 1, math.ceil(length_mm / _WAYPOINT_MM) + 2)[1:]
    rotations = (Rotation.from_rotvec(np.outer(shares, turn)) * facing).as_matrix()
    waypoints_deg = [start_deg]
    for share, rotation in zip(shares, rotations, strict=True):
        waypoints_deg.append(_solve(waypoints_deg[-1], start[:3, 3] + share * by_mm, rotation))
    return Path(np.array(waypoints_deg), length_mm, speed_mm_s, 500)


def _solve(near_deg: Array, point_mm: Array, rotation: Array) -> Array:
    """Finds the angles by Newton's method, and so only those that are near the present ones."""
    angles_deg = near_deg
    for _ in range(12):
        chain = np.array(frames(angles_deg))
        flange, axes = chain[-1], chain[:-1, :3, 2]
        turn = rotation @ flange[:3, :3].T
        twist = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] / 2
        error = np.concatenate([point_mm - flange[:3, 3], 100 * twist])
        if abs(error).max() < 0.02:
            _check_limits(angles_deg)
            return angles_deg
        slopes = np.vstack([np.cross(axes, flange[:3, 3] - chain[:-1, :3, 3]).T, 100 * axes.T])
        step_rad = np.linalg.solve(slopes.T @ slopes + np.eye(6), slopes.T @ error)
        angles_deg = angles_deg + np.degrees(step_rad).clip(-10, 10)
    raise RefusedMoveError(NO_NEARBY_SOLUTION)


def _check_limits(angles_deg: Array) -> None:
    if (beyond := (angles_deg < LOWEST_DEG) | (angles_deg > HIGHEST_DEG)).any():
        raise RefusedMoveError(int(beyond.argmax()) + 1)
