"""Where the SO-101's gripper is for given joint angles, and the reverse.

The frame is the arm's base: x forward, y to the arm's left, z up from the surface it stands on.
Joint angles are LeRobot's degrees. The SO-100 has the same links, but other zeros.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import Vector, direction_deg, elbow_up_deg, toward
from calibration.messages import Message

JOINT_NAMES = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
PAN, LIFT, ELBOW, WRIST, ROLL, JAW = range(6)
MAKER_LIMITS_DEG = np.array(
    [[-110, 110], [-100, 100], [-96.83, 96.83], [-95, 95], [-157.21, 162.79], [-10, 100]]
)
PAN_AXIS_X_MM = 38.835

SHOULDER_OUT_MM = 30.399
SHOULDER_UP_MM = 119.0
UPPER_ARM_MM = 116.0
FOREARM_MM = 135.0
HAND_MM = 159.227
"""From the wrist's axis to where the fixed finger meets a disk's rim."""
ROLL_AXIS_ASIDE_MM = -0.178
FINGER_OFF_AXIS_MM = (-7.9, -0.218)
"""The offset of that same point from the roll axis: towards the jaw, and across it."""
UPPER_ARM_AT_ZERO_DEG = 76.032
FOREARM_AT_ZERO_DEG = 2.207
ROLL_AT_SQUARE_DEG = 2.789

SIDEWAYS_ROLL_DEG = ROLL_AT_SQUARE_DEG - 90
"""The jaws close sideways, with the fixed finger on the arm's left."""


@dataclass(frozen=True)
class GripperPose:
    """Where the gripper is, how it is turned, and how far its jaw is open."""

    point_mm: Vector
    """The point that lies `radius_mm` from the fixed finger, towards the jaw."""
    radius_mm: float
    pitch_deg: float
    """Below the horizontal: 90 points straight down."""
    roll_deg: float
    jaw_deg: float


@dataclass(frozen=True)
class ArmModel:
    """The kinematics of one particular arm, with its own zeros and limits."""

    zeros_deg: Vector = field(default_factory=lambda: np.zeros(6))
    """What to add to each joint's reading to get its true angle."""
    limits_deg: Vector = field(default_factory=MAKER_LIMITS_DEG.copy)
    """The lowest and highest reading that each joint may be sent to."""
    drawn_zeros_deg: Vector = field(default_factory=lambda: np.zeros(6))
    """The zeros of the arm as its maker drew it, near which a fit expects to find them."""

    def forward(self, joints_deg: Vector, radius_mm: float = 0.0) -> GripperPose:
        """Gives the gripper's pose for these readings, at the point `radius_mm` from the fixed finger."""
        pan, lift, elbow, wrist, roll, jaw = (joints_deg + self.zeros_deg).tolist()
        pitch = lift + elbow + wrist
        above_mm, aside_mm = _off_roll_axis_mm(roll, radius_mm)
        # In the arm's own plane a point is a complex number: out + up * i.
        point = (
            complex(SHOULDER_OUT_MM, SHOULDER_UP_MM)
            + UPPER_ARM_MM * toward(UPPER_ARM_AT_ZERO_DEG - lift)
            + FOREARM_MM * toward(FOREARM_AT_ZERO_DEG - lift - elbow)
            + complex(HAND_MM, above_mm) * toward(-pitch)
        )
        ground = PAN_AXIS_X_MM + complex(point.real, aside_mm) * toward(-pan)
        return GripperPose(
            np.array([ground.real, ground.imag, point.imag]), radius_mm, pitch, roll, jaw
        )

    def inverse(self, pose: GripperPose) -> Vector:
        """Gives the readings for this pose, elbow up. Raises if none are inside the limits."""
        x_mm, y_mm, z_mm = pose.point_mm.tolist()
        above_mm, aside_mm = _off_roll_axis_mm(pose.roll_deg, pose.radius_mm)
        ground = complex(x_mm - PAN_AXIS_X_MM, y_mm)
        if abs(ground) <= abs(aside_mm):
            raise UnreachableError(Message("it is over the arm's own base"))
        out_mm = math.sqrt(abs(ground) ** 2 - aside_mm**2)
        pan = direction_deg(complex(out_mm, aside_mm) / ground)

        to_wrist = complex(out_mm - SHOULDER_OUT_MM, z_mm - SHOULDER_UP_MM) - complex(
            HAND_MM, above_mm
        ) * toward(-pose.pitch_deg)
        upper_arm, bend = elbow_up_deg(to_wrist, UPPER_ARM_MM, FOREARM_MM)
        lift = UPPER_ARM_AT_ZERO_DEG - upper_arm
        elbow = bend + FOREARM_AT_ZERO_DEG - UPPER_ARM_AT_ZERO_DEG

        angles = [pan, lift, elbow, pose.pitch_deg - lift - elbow, pose.roll_deg, pose.jaw_deg]
        joints_deg: Vector = np.array(angles) - self.zeros_deg
        self._check_limits(joints_deg)
        return joints_deg

    def clamp(self, joints_deg: Vector) -> Vector:
        return np.asarray(joints_deg.clip(*self.limits_deg.T))

    def _check_limits(self, joints_deg: Vector) -> None:
        limits = self.limits_deg.tolist()
        for name, angle, (low, high) in zip(JOINT_NAMES, joints_deg.tolist(), limits, strict=True):
            if not low - 1e-6 <= angle <= high + 1e-6:
                raise UnreachableError(
                    Message(
                        "{name} would be at {angle:.0f}°, outside {low:.0f}° to {high:.0f}°",
                        name=name,
                        angle=angle,
                        low=low,
                        high=high,
                    )
                )


def _off_roll_axis_mm(roll_deg: float, radius_mm: float) -> tuple[float, float]:
    """Gives how far the grip point lies above the roll axis, and to the arm's left of it."""
    offset = (complex(*FINGER_OFF_AXIS_MM) + radius_mm) * toward(roll_deg - ROLL_AT_SQUARE_DEG)
    return offset.real, offset.imag + ROLL_AXIS_ASIDE_MM
