"""The types, heights and trigonometry that every kind of arm shares."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from calibration.errors import UnreachableError
from calibration.messages import Message

Vector: TypeAlias = NDArray[np.float64]

Image: TypeAlias = NDArray[np.uint8]

GRIP_HEIGHT_MM = 3.0
"""How far above a disk's underside the fingertips take it, so as to miss the disk below."""
CARRY_MARGIN_MM = 6.0
"""How far above the pegs' tips a carried disk crosses."""


@dataclass(frozen=True)
class PegAxis:
    """The line that the gripper follows along a peg. It may lean, where the arm's model is imperfect."""

    foot_mm: Vector
    tip_mm: Vector

    def shifted(self, by_mm: Vector) -> "PegAxis":
        return PegAxis(self.foot_mm + by_mm, self.tip_mm + by_mm)


def upright_axis(foot_mm: Sequence[float] | Vector, length_mm: float) -> PegAxis:
    foot = np.array(foot_mm, dtype=float)
    return PegAxis(foot, foot + np.array([0.0, 0.0, length_mm]))


def toward(angle_deg: float, length_mm: float = 1.0) -> complex:
    """Gives a step in that direction, in a plane whose points are complex numbers."""
    return cmath.rect(length_mm, math.radians(angle_deg))


def direction_deg(step: complex) -> float:
    return math.degrees(cmath.phase(step))


def elbow_up_deg(wrist_mm: complex, upper_arm_mm: float, forearm_mm: float) -> tuple[float, float]:
    """Gives the upper arm's slope, and how far the elbow bends down, to put the wrist there.

    The wrist's place is measured from the shoulder: out + up * i.
    """
    cos_bend = (abs(wrist_mm) ** 2 - upper_arm_mm**2 - forearm_mm**2) / (
        2 * upper_arm_mm * forearm_mm
    )
    if abs(cos_bend) > 1:
        far, near = Message("it is too far from the arm"), Message("it is too near the arm")
        raise UnreachableError(far if cos_bend > 0 else near)
    bend_deg = math.degrees(math.acos(cos_bend))
    folded_mm = upper_arm_mm + toward(-bend_deg, forearm_mm)
    return direction_deg(wrist_mm) - direction_deg(folded_mm), bend_deg
