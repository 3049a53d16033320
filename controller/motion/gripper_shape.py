"""The shape of the SO-101's gripper, for checking that it clears what stands on the table.

Its own frame starts at the tip of the fixed finger's face. The first axis points at the jaw, the
second across the pads, and the third up the fingers. Sizes are rounded up from the maker's meshes.
"""

import math
from functools import cache
from itertools import product

import numpy as np

from calibration.geometry import Vector
from calibration.so101.kinematics import PAN, ROLL_AT_SQUARE_DEG, ArmModel

TIP_PAST_GRIP_POINT_MM = 6.3

_SPACING_MM = 4.0
_JAW_PIVOT_MM = np.array([28.1, 0.0, 81.0])
# Each box is its two opposite corners. The jaw's are measured from its pivot, with the jaw at 0°.
_FIXED_BOXES_MM = (
    ((-7, -5, 0), (0, 5, 20)),
    ((-15, -8, 20), (-2, 8, 44)),
    ((-23, -13, 44), (-4, 13, 67)),
    ((-25, -22, 67), (40, 22, 75)),
)
_JAW_BOXES_MM = (((-12.3, -5, -82), (-5.3, 5, -62)), ((-9.5, -9, -62), (3, 9, -10)))


def axes(model: ArmModel, joints_deg: Vector) -> Vector:
    """Returns the gripper's three axes as rows, in the arm's frame."""
    pose = model.forward(joints_deg)
    bearing, pitch, roll = np.radians(
        [
            -joints_deg[PAN] - model.zeros_deg[PAN],
            pose.pitch_deg,
            pose.roll_deg - ROLL_AT_SQUARE_DEG,
        ]
    )
    out, up = np.array([math.cos(bearing), math.sin(bearing), 0]), np.array([0, 0, 1])
    along = math.sin(pitch) * up - math.cos(pitch) * out
    above = math.sin(pitch) * out + math.cos(pitch) * up
    to_jaw = math.cos(roll) * above + math.sin(roll) * np.cross(up, out)
    return np.array([to_jaw, np.cross(along, to_jaw), along])


def points_mm(jaw_deg: float) -> Vector:
    """Returns points all over the gripper, in its own frame."""
    cos, sin = math.cos(math.radians(jaw_deg)), math.sin(math.radians(jaw_deg))
    swing = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    return np.vstack([_skin_mm(_FIXED_BOXES_MM), _skin_mm(_JAW_BOXES_MM) @ swing + _JAW_PIVOT_MM])


@cache
def _skin_mm(boxes_mm: tuple[tuple[tuple[float, ...], tuple[float, ...]], ...]) -> Vector:
    """Gives points on the undersides and the long edges of boxes.

    Whatever stands on the table meets a box there first.
    """
    points = []
    for low_mm, high_mm in boxes_mm:
        xs, ys, zs = (
            np.linspace(low, high, math.ceil((high - low) / _SPACING_MM) + 1)
            for low, high in zip(low_mm, high_mm, strict=True)
        )
        points += [*product(xs, ys, zs[:1]), *product(xs[[0, -1]], (ys[0], 0, ys[-1]), zs[1::2])]
    return np.array(points)
