"""All that a plug-in's driver may import. docs/arms/plugins.md has a complete example."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from calibration.geometry import Vector
from controller.arms.cartesian_arm import CartesianArm, CartesianState
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.link import Link

__all__ = ["CartesianArm", "CartesianState", "Clock", "DeviceError", "Link", "Plugin"]

Settings: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """Describes an arm that takes straight moves, for an entry point in the group `hanoi_arm.arms`.

    Points are millimetres, with x towards the audience, y to the arm's left and z up. `settings`
    is the [driver] section of the rig file, which has `baud`, `rest_mm` and any keys of your own.
    """

    preset: str
    """The text of the rig file from which a new rig starts."""
    connect: Callable[[Link, Clock, Settings], CartesianArm]
    """Shakes hands and checks the arm over, and moves nothing."""
    problem_at: Callable[[Vector, Settings], str | None]
    """Says why the tool cannot be at a point, as in "the arm would be too short", or gives None."""
    swings: bool = False
    """Whether the tool turns with the arm about the z axis."""
