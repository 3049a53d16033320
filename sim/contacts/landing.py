"""Works out where a disk ends up, given where it came down."""

import math

import numpy as np

from sim.boards import Board
from sim.scene import Pose
from sim.transforms import Array, placed

_LODGED_TILT_DEG = (12.0, 25.0)
_LODGING_SHARE = 0.1
_TILT_IN_TRIALS_RAD = math.radians(1.2)
"""No disk is held quite level, so the measured tolerance already allows for this much."""


def tolerance_mm(board: Board, tilt_rad: float = 0.0) -> float:
    """Gives the largest sideways error that seated in every trial. A larger one never seats by luck."""
    design = board.design
    level_mm = design.hole_mm / 2 - 1.0 if design.taper_mm else design.clearance_mm - 0.2
    tilt_rad = max(tilt_rad - _TILT_IN_TRIALS_RAD, 0)
    # The mouth of a tilted hole is both narrower and to one side of the disk's centre.
    hidden_mm = design.hole_mm * (1 - math.cos(tilt_rad)) + design.disk_thickness_mm * math.sin(
        tilt_rad
    )
    return level_mm - hidden_mm / 2


def peg_through(board: Board, pose: Pose) -> int | None:
    """Gives the peg that runs right through a disk's hole, if one does."""
    peg, off_axis_mm = board.nearest_peg(pose[:3, 3])
    threaded = off_axis_mm <= board.design.clearance_mm + 1 and pose[2, 3] < board.tip_mm
    return peg if threaded and abs(pose[2, 2]) > math.cos(math.radians(10)) else None


def hangs_on_tip(board: Board, pose: Pose) -> bool:
    """Says whether a disk is askew on a peg's tip, as `lodged` leaves it."""
    design = board.design
    at_tip = 0 < pose[2, 3] - board.tip_mm < design.disk_thickness_mm / 2
    return bool(at_tip and board.nearest_peg(pose[:3, 3])[1] < design.hole_mm and pose[2, 2] < 0.99)


def push_from_peg_mm(board: Board, peg: int, centre_mm: Array, depth_mm: float = math.inf) -> Array:
    """Gives how far the peg pushes back a disk whose underside is `depth_mm` below the tip."""
    design = board.design
    if design.is_mat:
        return np.zeros(2)
    taper_left = max(1 - depth_mm / design.taper_mm, 0.0) if design.taper_mm else 0.0
    room_mm = design.clearance_mm + taper_left * (tolerance_mm(board) - design.clearance_mm)
    offset_mm = centre_mm[:2] - board.axes_mm[peg]
    distance_mm = math.hypot(*offset_mm)
    return offset_mm * (room_mm / distance_mm - 1) if distance_mm > room_mm else np.zeros(2)


def lodges(board: Board, centre_mm: Array, diameter_mm: float, rng: np.random.Generator) -> bool:
    """Says whether a disk that missed stays on the tip, as it now and then does on one well under it."""
    off_axis_mm = board.nearest_peg(centre_mm)[1]
    on_tip = centre_mm[2] > board.tip_mm - board.design.hole_mm and off_axis_mm < 0.35 * diameter_mm
    return bool(on_tip and rng.random() < _LODGING_SHARE)


def lodged(board: Board, peg: int, towards_mm: Array, rng: np.random.Generator) -> Pose:
    """Gives the pose of a disk that hangs askew on a peg's tip, by the edge of its hole."""
    design = board.design
    x_mm, y_mm = towards_mm[:2] - board.axes_mm[peg]
    heading_rad = math.atan2(y_mm, x_mm)
    offset_mm = design.hole_mm / 2 * np.array([math.cos(heading_rad), math.sin(heading_rad)])
    centre_mm = (*(board.axes_mm[peg] + offset_mm), board.tip_mm + design.disk_thickness_mm / 4)
    return placed(centre_mm, 0, math.radians(rng.uniform(*_LODGED_TILT_DEG)), heading_rad)
