"""Where the pegs are as this arm knows them, and the pose of its gripper at each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from calibration.geometry import CARRY_MARGIN_MM, GRIP_HEIGHT_MM, PegAxis, Vector
from calibration.rig.schema import Puzzle
from calibration.so101 import gripper
from calibration.so101.kinematics import PAN_AXIS_X_MM, ArmModel, GripperPose

JOINT_PLAY_DEG = 1.0
"""The backlash of each joint, as owners have measured it."""
_TEACHING_ERROR_MM = 2.0
_JAW_MARGIN_MM = 7.0
"""With less, the root of the open jaw would meet the peg's tip."""


@dataclass(frozen=True)
class Layout:
    """An SO-101's model, pegs, grip and rest pose, which is all that is needed to plan a move."""

    model: ArmModel
    puzzle: Puzzle
    pegs: Sequence[PegAxis]
    pitch_deg: float
    roll_deg: float
    rest_deg: Vector

    @property
    def carry_height_mm(self) -> float:
        """Gives the fingertips' height above the board on the way from peg to peg."""
        return self.puzzle.peg_length_mm + CARRY_MARGIN_MM + GRIP_HEIGHT_MM

    @property
    def finger_room_mm(self) -> float:
        """Gives the gap to leave between the fixed finger and a centred disk on the way down."""
        return self.puzzle.clearance_mm + self.sideways_doubt_mm

    @cached_property
    def sideways_doubt_mm(self) -> float:
        """Gives how far to one side the gripper may be, if the pan's play is not taken up."""
        reach_mm = max(
            math.hypot(axis.foot_mm[0] - PAN_AXIS_X_MM, axis.foot_mm[1]) for axis in self.pegs
        )
        return reach_mm * math.radians(JOINT_PLAY_DEG) + _TEACHING_ERROR_MM

    @property
    def jaw_room_mm(self) -> float:
        """Gives the gap to leave between the open jaw and a centred disk."""
        return self.puzzle.clearance_mm + _JAW_MARGIN_MM

    def describe_grip(self) -> str:
        return f"its fingers {self.pitch_deg:.0f}° below level"

    def grip_height_mm(self, level: int) -> float:
        """Gives the fingertips' height above the board, for a disk with `level` disks under it."""
        return level * self.puzzle.disk_thickness_mm + GRIP_HEIGHT_MM

    def gripper_at(
        self,
        peg: int,
        height_mm: float,
        diameter_mm: float,
        finger_room_mm: float = 0.0,
        jaw_room_mm: float = 0.0,
    ) -> GripperPose:
        """Gives the gripper's pose round a disk on this peg, with its lowest corner at `height_mm`."""
        axis = self.pegs[peg]
        share = height_mm / self.puzzle.peg_length_mm
        point_mm = axis.foot_mm + share * (axis.tip_mm - axis.foot_mm)
        point_mm[2] += gripper.overhang_mm(diameter_mm, self.pitch_deg)
        return GripperPose(
            point_mm,
            radius_mm=diameter_mm / 2 + finger_room_mm,
            pitch_deg=self.pitch_deg,
            roll_deg=self.roll_deg,
            jaw_deg=gripper.jaw_deg(diameter_mm + finger_room_mm + jaw_room_mm),
        )

    def with_peg(self, peg: int, axis: PegAxis) -> "Layout":
        return replace(self, pegs=[*self.pegs[:peg], axis, *self.pegs[peg + 1 :]])
