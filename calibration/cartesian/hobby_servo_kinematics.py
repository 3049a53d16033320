"""Where a hobby-servo arm's tool is for given joint angles, and the reverse.

The frame is the arm's: x forward from the base's axis, y to its left, z up from what it stands on.
In the arm's own plane a point is a complex number: out + up * i.
"""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from calibration.cartesian.workspace import JointedWorkspace
from calibration.errors import RigError, UnreachableError
from calibration.geometry import Vector, elbow_up_deg, toward
from calibration.messages import Message
from calibration.rig.hobby_servos import Servos
from calibration.rig.schema import Rig, required

Posture: TypeAlias = Mapping[str, float]
"""Degrees for each joint, by its servo's name."""


class ServoKinematics(JointedWorkspace):
    """Converts between joint angles and the tool's point, for the arm that [servos] describes."""

    arcs = True

    def __init__(self, servos: Servos) -> None:
        super().__init__(servos.rest_mm)
        self.servos = servos
        self._gripper_mm = complex(servos.hand_mm, -servos.hand_drop_mm)
        self._limits_deg = {name: servo.limits for name, servo in servos.fitted.items()}

    def slopes_deg(self, posture: Posture) -> tuple[float, float, float]:
        """Gives the slopes of the upper arm, the forearm and the gripper, above level."""
        if self.servos.wrist is None:
            return posture["shoulder"], posture["elbow"], 0.0
        forearm_deg = posture["shoulder"] + posture["elbow"]
        return posture["shoulder"], forearm_deg, forearm_deg + posture["wrist"]

    def outline_mm(self, posture: Posture) -> tuple[complex, complex, complex]:
        """Gives the elbow, the wrist and the tool's point."""
        upper_arm, forearm, gripper = map(toward, self.slopes_deg(posture))
        elbow = self.servos.shoulder_height_mm * 1j + self.servos.upper_arm_mm * upper_arm
        wrist = elbow + self.servos.forearm_mm * forearm
        return elbow, wrist, wrist + self._gripper_mm * gripper

    def point_mm(self, posture: Posture) -> Vector:
        tool = self.outline_mm(posture)[2]
        ground = tool.real * toward(posture["base"])
        return np.array([ground.real, ground.imag, tool.imag])

    def posture(self, point_mm: Vector) -> Posture:
        """Gives the angles, with the elbow up, that put the tool at a point.

        Raises if none are inside the limits.
        """
        servos = self.servos
        x_mm, y_mm, z_mm = point_mm.tolist()
        wrist = complex(math.hypot(x_mm, y_mm), z_mm - servos.shoulder_height_mm)
        wrist -= self._gripper_mm * toward(-servos.pitch_deg)
        upper_arm_deg, bend_deg = elbow_up_deg(wrist, servos.upper_arm_mm, servos.forearm_mm)

        posture = {"base": math.degrees(math.atan2(y_mm, x_mm)), "shoulder": upper_arm_deg}
        if servos.wrist is None:
            posture["elbow"] = upper_arm_deg - bend_deg
        else:
            posture |= {"elbow": -bend_deg, "wrist": bend_deg - servos.pitch_deg - upper_arm_deg}
        if servos.roll:
            posture["roll"] = 0.0
        if problem := self._past_limits(posture) or self.binding(posture):
            raise UnreachableError(problem)
        return posture

    def binding(self, posture: Posture) -> str | None:
        """Says why the parallel linkage would jam in this posture, or gives None if it would not.

        How far it lets the forearm slope depends on the upper arm's slope.
        """
        if self.servos.linkage_deg is None:
            return None
        first, second = self.servos.linkage_deg
        share = (posture["shoulder"] - first[0]) / (second[0] - first[0])
        _, low_deg, high_deg = (a + share * (b - a) for a, b in zip(first, second, strict=True))
        return (
            None if low_deg <= posture["elbow"] <= high_deg else Message("the linkage would bind")
        )

    def _past_limits(self, posture: Posture) -> str | None:
        for name, angle_deg in posture.items():
            low_deg, high_deg = self._limits_deg[name]
            if not low_deg - 1e-6 <= angle_deg <= high_deg + 1e-6:
                return Message(
                    "the {name} would be at {angle_deg:.0f}°, outside {low_deg:.0f}° to "
                    "{high_deg:.0f}°",
                    name=name,
                    angle_deg=angle_deg,
                    low_deg=low_deg,
                    high_deg=high_deg,
                )
        return None


def servo_kinematics(rig: Rig) -> ServoKinematics:
    """Builds the kinematics of a rig's hobby-servo arm.

    Raises unless the servos suit the tool, and can reach the place where they power up.
    """
    servos, tool = required(rig.servos, "servos"), required(rig.tool, "tool")
    if (tool.kind == "jaws") != (servos.jaws is not None):
        needed = "[servos.jaws]" if tool.kind == "jaws" else "servos.tool_pin"
        raise RigError(
            Message(
                'A tool of kind = "{kind}" needs {needed}. Correct the rig file.',
                kind=tool.kind,
                needed=needed,
            )
        )
    kinematics = ServoKinematics(servos)
    kinematics.check_rest()
    return kinematics
