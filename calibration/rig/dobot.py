"""The [dobot] section of a rig file, and what a Magician or a Magician Lite can reach."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from calibration.errors import UnreachableError
from calibration.geometry import Vector, elbow_up_deg
from calibration.messages import Message
from calibration.rig.section import Coordinates, Table, tidy

_JOINT_NAMES = (
    Message("the base"),
    Message("the rear arm"),
    Message("the forearm"),
    Message("the linkage"),
)


@dataclass(frozen=True)
class Linkage:
    """The lengths and the joint limits of one variant of the arm."""

    rear_arm_mm: float
    forearm_mm: float
    offset_mm: float
    """From the wrist out to the tool, with the maker's cup or gripper."""
    rise_mm: float
    limits_deg: tuple[tuple[float, float], ...]
    """The limits of J1, J2, J3 and the angle between the arms: the narrower, where sources differ."""

    def wrist_mm(self, rear_deg: float, fore_deg: float) -> tuple[float, float]:
        """Gives how far out and how far up the wrist is."""
        rear, fore = math.radians(rear_deg), math.radians(fore_deg)
        return (
            self.rear_arm_mm * math.sin(rear) + self.forearm_mm * math.cos(fore),
            self.rear_arm_mm * math.cos(rear) - self.forearm_mm * math.sin(fore),
        )


LINKAGES = {
    "magician": Linkage(135, 147, 60, 0, ((-90, 90), (0, 85), (-10, 60), (20, 145))),
    "lite": Linkage(150, 150, 90, -5, ((-135, 135), (-8, 80), (-6.8, 85), (20, 145))),
}


class DobotSettings(Table):
    """The [dobot] section of a rig file."""

    variant: Annotated[Literal["magician", "lite"], BeforeValidator(tidy)] = "magician"
    rest_mm: Coordinates
    tool_offset_mm: Annotated[float, Field(ge=0, le=200)] | None = None
    """From the wrist out to the tool, if the arm has been set to some other than the usual."""
    tool_wait_s: Annotated[float, Field(ge=0, le=10)] = 0.4

    @model_validator(mode="after")
    def _can_rest(self) -> Self:
        if problem := Reach(self).problem_at(np.array(self.rest_mm)):
            raise ValueError(Message("at rest_mm {problem}", problem=problem))
        return self

    @property
    def linkage(self) -> Linkage:
        return LINKAGES[self.variant]

    @property
    def offset_mm(self) -> float:
        return self.linkage.offset_mm if self.tool_offset_mm is None else self.tool_offset_mm


@dataclass(frozen=True)
class Reach:
    """A Dobot's workspace, in its own coordinates, whose z = 0 is at the shoulder and not the table."""

    settings: DobotSettings
    swings = True
    arcs = False
    forward = np.array([1.0, 0.0, 0.0])

    @property
    def rest_mm(self) -> Vector:
        return np.array(self.settings.rest_mm)

    def problem_at(self, point_mm: Vector) -> str | None:
        x, y, z = point_mm.tolist()
        linkage = self.settings.linkage
        wrist_mm = complex(math.hypot(x, y) - self.settings.offset_mm, z - linkage.rise_mm)
        try:
            slope_deg, bend_deg = elbow_up_deg(wrist_mm, linkage.rear_arm_mm, linkage.forearm_mm)
        except UnreachableError as error:
            return str(error)
        base_deg = math.degrees(math.atan2(y, x))
        joints_deg = (base_deg, 90 - slope_deg, bend_deg - slope_deg, 180 - bend_deg)
        for name, deg, (low, high) in zip(
            _JOINT_NAMES, joints_deg, linkage.limits_deg, strict=True
        ):
            if not low <= deg <= high:
                return Message(
                    "{joint} would be at {deg:.0f}°, outside its limits of {low:g}° to {high:g}°",
                    joint=name,
                    deg=deg,
                    low=low,
                    high=high,
                )
        return None
