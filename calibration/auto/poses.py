"""The poses in which the arm shows its marker: well spread, and all above the pegs' tips."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from calibration.auto.estimate import Estimate
from calibration.auto.linkage import carried
from calibration.errors import UnreachableError
from calibration.geometry import Vector
from calibration.so101 import gripper
from calibration.so101.kinematics import JAW, PAN_AXIS_X_MM, SIDEWAYS_ROLL_DEG, GripperPose
from calibration.so101.layout import Layout

CLEAR_OF_TIPS_MM = 16.0
"""This leaves room for a disk that has lodged on a tip."""
UNKNOWN_ZEROS_MM = 30.0
"""How much lower than intended the gripper may be before the joints' zeros are known."""

_JAW_DEG = 5.0
_PALM_HALF_WIDTH_MM, _PALM_BACK_MM = 38.0, 60.0
_INSIDE_LIMITS_DEG = 2.5
_INSIDE_PICTURE = 0.5
"""The margin between the marker and the picture's edge, as a share of the marker's size."""
_MOST_ASKEW_DEG = 55.0
_CANDIDATES = 400


def opening_poses(layout: Layout, count: int) -> list[Vector]:
    """Gives poses that a camera sees from anywhere: out past the pegs, with the marker low."""
    spread = _spread(layout, (-22, 22), (235, 285), (0, 3), (22, 45), (-20, 20))
    return _toured(list(islice(spread, count)))


def measuring_poses(
    layout: Layout, estimate: Estimate, size_px: tuple[int, int], count: int
) -> list[Vector]:
    """Gives poses in the camera's view. Half are like those of play, and half widely spread."""
    widest_deg = 8 + max(
        abs(math.degrees(math.atan2(y_mm, x_mm - PAN_AXIS_X_MM)))
        for x_mm, y_mm, _ in (axis.tip_mm for axis in layout.pegs)
    )
    pan_deg = (-widest_deg, widest_deg)
    groups = [
        _spread(layout, pan_deg, (160, 190), (0, 4), (78, 92), (-30, 30)),
        _spread(layout, pan_deg, (110, 270), (0, 40), (30, 95), (-50, 50)),
    ]
    like, unlike = (_in_sight(np.array(list(group)), estimate, size_px) for group in groups)
    like = like[: count // 2]
    return _toured(like + unlike[: count - len(like)])


def _spread(
    layout: Layout,
    pan_deg: tuple[float, float],
    reach_mm: tuple[float, float],
    rise_mm: tuple[float, float],
    pitch_deg: tuple[float, float],
    roll_deg: tuple[float, float],
) -> Iterator[Vector]:
    """Yields the readings for reachable poses within these ranges.

    However few are taken from the start, they cover the ranges evenly.
    """
    floor_mm = max(float(axis.tip_mm[2]) for axis in layout.pegs) + CLEAR_OF_TIPS_MM
    low_deg, high_deg = (layout.model.limits_deg + np.array([1, -1]) * _INSIDE_LIMITS_DEG).T
    least, most = np.transpose([pan_deg, reach_mm, rise_mm, pitch_deg, roll_deg])
    for pan, reach, rise, pitch, roll in (least + _even_shares() * (most - least)).tolist():
        point_mm = np.array(
            [
                PAN_AXIS_X_MM + reach * math.cos(math.radians(pan)),
                -reach * math.sin(math.radians(pan)),
                floor_mm + rise + _hanging_mm(pitch),
            ]
        )
        try:
            joints_deg = layout.model.inverse(
                GripperPose(point_mm, 0.0, pitch, SIDEWAYS_ROLL_DEG + roll, _JAW_DEG)
            )
        except UnreachableError:
            continue
        if ((low_deg < joints_deg) & (joints_deg < high_deg)).all():
            yield joints_deg


def _hanging_mm(pitch_deg: float) -> float:
    """Gives how far the fingertips or the palm hang below the grip point."""
    pitch_rad = math.radians(pitch_deg)
    palm_mm = _PALM_HALF_WIDTH_MM * math.cos(pitch_rad) - _PALM_BACK_MM * math.sin(pitch_rad)
    return max(gripper.overhang_mm(gripper.gap_mm(_JAW_DEG), pitch_deg), palm_mm)


def _even_shares() -> Vector:
    """Gives points in a five-dimensional unit cube, spread more evenly than random ones.

    They come from an additive recurrence.
    """
    steps = np.sqrt([2, 3, 5, 7, 11])
    return np.asarray((0.5 + np.outer(np.arange(_CANDIDATES), steps)) % 1)


def _in_sight(joints_deg: Vector, estimate: Estimate, size_px: tuple[int, int]) -> list[Vector]:
    """Keeps the poses in which the marker is well inside the picture and faces the camera."""
    if not len(joints_deg):
        return []
    corners_mm = estimate.hand_marker_mm(joints_deg)
    corners_px = estimate.project(corners_mm)
    margin_px = _INSIDE_PICTURE * np.ptp(corners_px, axis=1).max(axis=1)[:, None, None]
    framed = ((corners_px > margin_px) & (corners_px < size_px - margin_px)).all(axis=(1, 2))
    first, second, _, last = carried(estimate.to_camera, corners_mm).swapaxes(0, 1)
    inwards = np.cross(second - first, last - first)
    facing = (inwards * first).sum(1) / np.prod(np.linalg.norm([inwards, first], axis=-1), axis=0)
    return list(joints_deg[framed & (facing > math.cos(math.radians(_MOST_ASKEW_DEG)))])


def _toured(poses_deg: list[Vector]) -> list[Vector]:
    """Orders poses for a short path, always going on to the nearest.

    The first is the one with the most pan, which is towards the rest pose.
    """
    left = sorted(poses_deg, key=lambda joints_deg: joints_deg[0])
    tour = []
    while left:
        tour.append(left.pop())
        left.sort(key=lambda joints_deg: -np.abs(joints_deg - tour[-1])[:JAW].max())
    return tour
