"""The SO-101's gripper: one fixed finger, and one jaw that swings.

The figures are computed from the maker's meshes. The *grip point* is where a held disk's axis
passes the fingers: half its diameter from the fixed finger, 6.3 mm short of that finger's tip.
"""

import math

FINGER_THICKNESS_MM = 7.0
WIDEST_DISK_MM = 55.0
"""Past this the jaw's tip has swung too high to meet a flat disk."""
GAUGE_RING_MM = 42.0
"""The width of the kit's gauge ring, which is the middle of what the jaws take."""
LONGEST_PEG_INSIDE_MM = 57.0
"""A longer peg, entering the gripper along the fingers, meets the root of the jaw."""
LEAST_TILT_PAST_PEG_DEG = 30.0
"""Tilted this far, the gripper lets a peg of any length out between the fingers."""

_TIP_PAST_GRIP_POINT_MM = 6.3
_FINGER_HALF_WIDTH_MM = 5.0
_PIVOT_FROM_FINGER_MM = 28.1
_PIVOT_ABOVE_TIP_MM = 81.0
_JAW_LENGTH_MM = math.hypot(82.0, 12.3)
_JAW_BEND_RAD = math.atan2(12.3, 82.0)


def gap_mm(jaw_deg: float) -> float:
    """Gives the opening between the fingertips."""
    return _PIVOT_FROM_FINGER_MM + _JAW_LENGTH_MM * math.sin(math.radians(jaw_deg) - _JAW_BEND_RAD)


def jaw_deg(opening_mm: float) -> float:
    """Gives the jaw angle that leaves this opening between the fingertips."""
    return math.degrees(_swing_rad(opening_mm) + _JAW_BEND_RAD)


def jaw_shortfall_mm(opening_mm: float) -> float:
    """Gives how far the jaw's tip has swung up from the fixed finger's. It may be negative."""
    return _PIVOT_ABOVE_TIP_MM - _JAW_LENGTH_MM * math.cos(_swing_rad(opening_mm))


def overhang_mm(opening_mm: float, pitch_deg: float) -> float:
    """Gives how far the lowest corner of either finger hangs below the grip point."""
    along_mm = _TIP_PAST_GRIP_POINT_MM + max(-jaw_shortfall_mm(opening_mm), 0.0)
    pitch_rad = math.radians(pitch_deg)
    return along_mm * math.sin(pitch_rad) + _FINGER_HALF_WIDTH_MM * abs(math.cos(pitch_rad))


def _swing_rad(opening_mm: float) -> float:
    return math.asin((opening_mm - _PIVOT_FROM_FINGER_MM) / _JAW_LENGTH_MM)
