"""Does the arithmetic of a Dobot's controller: its linkage, its limits and its point-to-point paths."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Four: TypeAlias = tuple[float, ...]
"""Joint angles, or x, y, z and the tool's turn."""


class Refused(Exception):  # noqa: N818
    """Reports a move that the controller will not make, with the alarm that it raises."""

    def __init__(self, alarm: int) -> None:
        self.alarm = alarm


@dataclass(frozen=True)
class Model:
    """The sizes, limits and firmware habits of one model of Dobot."""

    name: bytes
    rear_arm_mm: float
    forearm_mm: float
    out_mm: float
    up_mm: float
    limits_deg: tuple[tuple[float, float], ...]
    halts_on_alarm: bool
    """Whether an alarm halts the queue. If not, a move that is refused counts as finished."""
    index_wraps: bool
    """Whether progress reads as almost 2^64 during a move."""
    depth: int

    def pose(self, joints_deg: Sequence[float]) -> Four:
        base, rear, fore = (math.radians(deg) for deg in joints_deg[:3])
        elbow = self.rear_arm_mm * complex(math.sin(rear), math.cos(rear))
        tool = elbow + self.forearm_mm * complex(math.cos(fore), -math.sin(fore))
        tool += complex(self.out_mm, self.up_mm)
        turn_deg = joints_deg[0] + joints_deg[3]
        return tool.real * math.cos(base), tool.real * math.sin(base), tool.imag, turn_deg

    def joints(self, pose: Sequence[float]) -> Four:
        """Gives the angles for a pose, by putting the elbow where two circles cross."""
        x, y, z, turn_deg = pose
        wrist = complex(math.hypot(x, y) - self.out_mm, z - self.up_mm)
        if abs(wrist) < 1:
            raise Refused(0x10)
        along = (self.rear_arm_mm**2 - self.forearm_mm**2 + abs(wrist) ** 2) / (2 * abs(wrist))
        if not abs(along) <= self.rear_arm_mm:
            raise Refused(0x11)
        elbow = complex(along, math.sqrt(self.rear_arm_mm**2 - along**2)) * wrist / abs(wrist)
        forearm, base_deg = wrist - elbow, math.degrees(math.atan2(y, x))
        rear_deg = math.degrees(math.atan2(elbow.real, elbow.imag))
        fore_deg = math.degrees(math.atan2(-forearm.imag, forearm.real))
        return self.checked((base_deg, rear_deg, fore_deg, turn_deg - base_deg))

    def checked(self, joints_deg: Four) -> Four:
        """Gives the angles back, or raises `Refused` if they are beyond the limits."""
        if self.limit_alarms(joints_deg) or not all(map(math.isfinite, joints_deg)):
            raise Refused(0x12)
        return joints_deg

    def limit_alarms(self, joints_deg: Sequence[float]) -> set[int]:
        """Gives the alarm for each joint that is beyond a limit."""
        angles_deg = (*joints_deg, 90 + joints_deg[1] - joints_deg[2])
        return {
            0x40 + 2 * joint + (deg < low)
            for joint, (deg, (low, high)) in enumerate(
                zip(angles_deg, self.limits_deg, strict=True)
            )
            if deg < low - 1e-6 or deg > high + 1e-6
        }


MAGICIAN = Model(
    b"Magician",
    *(135, 147, 59.7, 0),
    limits_deg=((-125, 125), (-5, 90), (-15, 90), (-150, 150), (20, 160)),
    halts_on_alarm=True,
    index_wraps=False,
    depth=32,
)
LITE = Model(
    b"MagicianLite",
    *(150, 150, 90, -5),
    limits_deg=((-135, 135), (-8, 80), (-6.8, 85), (-145, 145), (20, 145)),
    halts_on_alarm=False,
    index_wraps=True,
    depth=500,
)


@dataclass(frozen=True)
class Stroke:
    """Goes from rest to rest, along a line in millimetres or in degrees."""

    start: Four
    end: Four
    speed: float
    ramp: float
    to_joints: Callable[[Four], Four]

    @property
    def duration_s(self) -> float:
        return self._length / self._peak + self._peak / self.ramp

    def joints_at(self, time_s: float) -> Four:
        peak, left_s = self._peak, max(self.duration_s - time_s, 0.0)
        if left_s < peak / self.ramp:
            gone = self._length - self.ramp * left_s**2 / 2
        elif time_s < peak / self.ramp:
            gone = self.ramp * time_s**2 / 2
        else:
            gone = peak * time_s - peak**2 / (2 * self.ramp)
        share = gone / self._length
        return self.to_joints(
            tuple(a + share * (b - a) for a, b in zip(self.start, self.end, strict=True))
        )

    @property
    def _length(self) -> float:
        return max(math.dist(self.start[:3], self.end[:3]), abs(self.end[3] - self.start[3]), 1e-6)

    @property
    def _peak(self) -> float:
        return min(self.speed, math.sqrt(self._length * self.ramp))


class Paths:
    """Holds the settings that a restart forgets, and makes the strokes for each mode of move."""

    def __init__(self, model: Model) -> None:
        self.joint_rates, self.line_rates = (200.0, 200.0), (200.0, 200.0)
        self.percents, self.jump_mm = (50.0, 50.0), (20.0, 100.0)
        """Speed and acceleration; and a jump's lift and ceiling."""
        self._model = model

    def swing(self, start_deg: Four, end_deg: Four) -> Stroke:
        return Stroke(start_deg, end_deg, *self._scaled(self.joint_rates), tuple)

    def strokes(self, mode: int, target: Four, now_deg: Four) -> list[Stroke]:
        """Gives the strokes of a point-to-point move in that mode, or raises `Refused`."""
        model = self._model
        start = model.pose(now_deg)
        if mode > 9 or not all(map(math.isfinite, target)):
            raise Refused(0x11)
        if mode in (6, 7, 8):
            target = tuple(
                a + b for a, b in zip(now_deg if mode == 6 else start, target, strict=True)
            )
        end_deg = model.checked(target) if mode in (3, 4, 5, 6) else model.joints(target)
        end = model.pose(end_deg)
        if mode in (1, 4, 6, 8):
            return [self.swing(now_deg, end_deg)]
        if mode in (2, 5, 7):
            if math.dist(start, end) < 1e-3:
                raise Refused(0x13)
            return [self._line(start, end)]
        (lift_mm, ceiling_mm), higher_mm = self.jump_mm, max(start[2], end[2])
        if not higher_mm <= ceiling_mm:
            raise Refused(0x15)
        up, over = ((x, y, min(ceiling_mm, higher_mm + lift_mm), r) for x, y, _, r in (start, end))
        across = (
            self._line(up, over) if mode == 9 else self.swing(model.joints(up), model.joints(over))
        )
        return [self._line(start, up), across, self._line(over, end)]

    def _line(self, start: Four, end: Four) -> Stroke:
        return Stroke(start, end, *self._scaled(self.line_rates), self._on_the_way)

    def _on_the_way(self, pose: Four) -> Four:
        try:
            return self._model.joints(pose)
        except Refused as refused:
            raise Refused(refused.alarm + 0x10) from None

    def _scaled(self, rates: tuple[float, float]) -> tuple[float, float]:
        speed, ramp = (
            min(1000.0, max(1.0, rate * percent / 100))
            for rate, percent in zip(rates, self.percents, strict=True)
        )
        return speed, ramp
