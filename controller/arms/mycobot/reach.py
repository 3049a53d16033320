"""A myCobot 280's settings, and where it can put a tool that points straight down."""

import math
from typing import Annotated

from pydantic import Field

from calibration.cartesian.workspace import JointedWorkspace
from calibration.errors import UnreachableError
from calibration.geometry import Vector, elbow_up_deg
from calibration.messages import Message
from calibration.rig.schema import Rig, required
from calibration.rig.section import Coordinates, Size, Table
from controller.arms.driver_settings import driver_settings
from firmware_protocol.mycobot import BAUD

# From the maker's table of Denavit-Hartenberg parameters.
_SHOULDER_UP_MM, _UPPER_ARM_MM, _FOREARM_MM = 131.22, 110.4, 96.0
_WRIST_ASIDE_MM, _WRIST_OUT_MM, _FLANGE_DOWN_MM = 63.4, 75.05, 45.6
_LIMITS_DEG = (168, 140, 150, 150, 155, 180)
_LEAST_BEND_DEG = 15.0
"""With the elbow any straighter, the firmware may find no straight path."""

_Pin = Annotated[int, Field(ge=0, le=255)]


class MyCobotSettings(Table):
    """The [driver] section of a myCobot's rig file."""

    baud: Annotated[int, Field(ge=9600, le=2_000_000)] = BAUD
    rest_mm: Coordinates
    flange_to_tool_mm: Size
    turn_deg: Annotated[float, Field(ge=-135, le=135)] = 0.0
    """Turns the tool on its own axis, so that jaws close across the line to the base."""
    pump_pins: Annotated[list[_Pin], Field(min_length=1, max_length=2)] = Field(default=[5])
    vent_pins: Annotated[list[_Pin], Field(max_length=1)] = Field(default=[2])
    """Each of these pins acts while it is low."""
    tool_wait_s: Annotated[float, Field(ge=0, le=10)] = 0.6


class MyCobotReach(JointedWorkspace):
    """The workspace of a myCobot 280 whose tool points straight down."""

    def __init__(self, settings: MyCobotSettings) -> None:
        super().__init__(settings.rest_mm)
        self.settings, self.baud = settings, settings.baud

    def heading_deg(self, point_mm: Vector) -> float:
        """Gives the flange's rz for a tool that swings with the arm, not yet wrapped to a turn."""
        return math.degrees(math.atan2(point_mm[1], point_mm[0])) - 90 + self.settings.turn_deg

    def posture(self, point_mm: Vector) -> list[float]:
        """Gives the angles, with the elbow up, that put the tool there."""
        x_mm, y_mm, z_mm = point_mm.tolist()
        if (radius_mm := math.hypot(x_mm, y_mm)) < math.hypot(_WRIST_ASIDE_MM, _WRIST_OUT_MM):
            raise UnreachableError(Message("it is too near the arm"))
        aside = math.asin(_WRIST_ASIDE_MM / radius_mm)
        out_mm = radius_mm * math.cos(aside) - _WRIST_OUT_MM
        up_mm = z_mm + self.settings.flange_to_tool_mm + _FLANGE_DOWN_MM - _SHOULDER_UP_MM
        slope, bend = elbow_up_deg(complex(out_mm, up_mm), _UPPER_ARM_MM, _FOREARM_MM)
        if bend < _LEAST_BEND_DEG:
            raise UnreachableError(Message("it is too far from the arm"))
        base, lean, aside = math.degrees(math.atan2(y_mm, x_mm)), 90 - slope, math.degrees(aside)
        angles_deg = [
            base + aside,
            -lean,
            -bend,
            lean + bend - 90,
            0,
            aside - self.settings.turn_deg,
        ]
        for joint, (deg, limit) in enumerate(zip(angles_deg, _LIMITS_DEG, strict=True), 1):
            if abs(deg) > limit:
                raise UnreachableError(
                    Message(
                        "joint {joint} would be at {deg:.0f}°, past its limit of {limit}°",
                        joint=joint,
                        deg=deg,
                        limit=limit,
                    )
                )
        return angles_deg


def mycobot_reach(rig: Rig) -> MyCobotReach:
    """Gives a rig's workspace. Raises if its settings are wrong, or its rest point is out of reach."""
    required(rig.tool, "tool")
    reach = MyCobotReach(driver_settings(rig, MyCobotSettings))
    reach.check_rest()
    return reach
