"""Turns encoder counts into angles by LeRobot's calibration, which is held in the servos."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from calibration.geometry import Vector
from calibration.so101.kinematics import (
    ELBOW,
    JAW,
    JOINT_NAMES,
    LIFT,
    MAKER_LIMITS_DEG,
    ROLL,
    WRIST,
)

DEG_PER_TICK = 360 / 4096

_JAW_CLOSED_DEG = -11.0
_STOP_MARGIN_DEG = 1.0
_LEAST_SHARE_OF_TRAVEL = 0.75
_LARGEST_SHORTFALL_DEG = 20.0


@dataclass(frozen=True)
class Stops:
    """Where one model's joints meet their stops, by the maker's URDF."""

    travel_deg: Vector
    middle_deg: Vector
    """Each joint's true angle when it is midway between its stops, and so reads zero."""

    def least_span_deg(self, joint: int) -> float:
        """Gives the narrowest recorded range with which the arm can play.

        A joint's zero is out by half of any shortfall. That matters most where the arm bends,
        since the zeros of the others are taught with the pegs.
        """
        travel_deg = float(self.travel_deg[joint])
        if joint in (LIFT, ELBOW, WRIST):
            return travel_deg - _LARGEST_SHORTFALL_DEG
        return _LEAST_SHARE_OF_TRAVEL * travel_deg


STOPS = {
    "so101": Stops(np.ptp(MAKER_LIMITS_DEG, axis=1), np.zeros(6)),
    "so100": Stops(
        np.array([229.2, 200.5, 180.0, 212.0, 360.0, 126.1]), np.array([0, -2.86, 0, -4.54, 0, 0])
    ),
}


class ServoScale:
    """Converts between the servos' counts and degrees.

    A joint's zero is the middle of its range. The jaw's range starts where it is closed.
    """

    def __init__(self, calibration: Sequence[Sequence[int]]) -> None:
        """Takes each servo's homing offset, lowest count and highest. The servo applies the offset."""
        self._ranges_ticks = np.array(calibration, dtype=float)[:, 1:].T
        self._zeros_ticks = self._ranges_ticks.mean(axis=0)
        self._zeros_ticks[JAW] = self._ranges_ticks[0, JAW] - _JAW_CLOSED_DEG / DEG_PER_TICK
        margins_deg = (_STOP_MARGIN_DEG, -_STOP_MARGIN_DEG)
        self.limits_deg: Vector = self.to_deg(self._ranges_ticks).T + margins_deg

    def to_deg(self, ticks: Vector | Sequence[int]) -> Vector:
        return np.asarray((np.asarray(ticks) - self._zeros_ticks) * DEG_PER_TICK)

    def to_ticks(self, joints_deg: Vector) -> list[int]:
        """Turns angles into counts inside each servo's range. Not every firmware clamps a goal."""
        low_ticks, high_ticks = self._ranges_ticks
        ticks = np.minimum(
            np.maximum(joints_deg / DEG_PER_TICK + self._zeros_ticks, low_ticks), high_ticks
        )
        return [round(count) for count in ticks.tolist()]


Calibration: TypeAlias = list[list[int]]
"""Each servo's homing offset, lowest count and highest."""

_TURN_TICKS = 4096
_MIDDLE_TICKS = 2047
WHOLE_TURN = [0, _TURN_TICKS - 1]
"""The range of a new servo. Its homing offset may be anything."""
SWEPT = [joint for joint in range(len(JOINT_NAMES)) if joint != ROLL]
_SEAM_MARGIN_TICKS = 100


@dataclass
class Travel:
    """Records how far each joint has been from the middle pose, even where its count wraps round."""

    middle_ticks: Sequence[int]
    stops: Stops = STOPS["so101"]
    low_ticks: list[int] = field(default_factory=lambda: [0] * len(JOINT_NAMES))
    high_ticks: list[int] = field(default_factory=lambda: [0] * len(JOINT_NAMES))
    _last_ticks: list[int] = field(default_factory=lambda: [0] * len(JOINT_NAMES))

    def note(self, joint: int, encoder_ticks: int) -> None:
        """Takes one reading of an encoder, and widens that joint's range if need be."""
        last_ticks = self._last_ticks[joint]
        step_ticks = _the_short_way(encoder_ticks - self.middle_ticks[joint] - last_ticks)
        self._last_ticks[joint] = now_ticks = last_ticks + step_ticks
        # It takes two readings to widen the range: one alone may be noise that passed the checksum.
        self.low_ticks[joint] = min(self.low_ticks[joint], max(now_ticks, last_ticks))
        self.high_ticks[joint] = max(self.high_ticks[joint], min(now_ticks, last_ticks))

    def span_deg(self, joint: int) -> float:
        return (self.high_ticks[joint] - self.low_ticks[joint]) * DEG_PER_TICK

    def shortfall_deg(self, joint: int) -> float:
        """Gives how much less the joint has moved than its stops allow."""
        return float(self.stops.travel_deg[joint]) - self.span_deg(joint)

    def describe(self) -> str:
        return "  ".join(
            f"{JOINT_NAMES[joint].removeprefix('shoulder_').removesuffix('_flex')} "
            f"{self.span_deg(joint):.0f}/{self.stops.travel_deg[joint]:.0f}°"
            for joint in SWEPT
        )

    def calibration(self) -> Calibration:
        return [self._calibration(joint) for joint in range(len(JOINT_NAMES))]

    def _calibration(self, joint: int) -> list[int]:
        low, high = self.low_ticks[joint], self.high_ticks[joint]
        # A middle pose that was far out would put the encoder's seam inside the range.
        lopsided = joint != ROLL and max(-low, high) > _MIDDLE_TICKS - _SEAM_MARGIN_TICKS
        centre = (low + high) // 2 if lopsided else 0
        offset = (self.middle_ticks[joint] + centre) % _TURN_TICKS - _MIDDLE_TICKS
        offset = min(offset, _MIDDLE_TICKS)  # The register holds no more.
        if joint == ROLL:
            return [offset, *WHOLE_TURN]
        return [offset, _MIDDLE_TICKS + low - centre, _MIDDLE_TICKS + high - centre]


def _the_short_way(ticks: int) -> int:
    return (ticks + _TURN_TICKS // 2) % _TURN_TICKS - _TURN_TICKS // 2
