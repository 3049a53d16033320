"""Cuts a move into the short timed segments that the board joins up. It does no I/O."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from calibration.cartesian.hobby_servo_kinematics import ServoKinematics
from calibration.geometry import Vector

Pulses: TypeAlias = Mapping[str, int]
Timed: TypeAlias = list[tuple[int, Pulses]]
"""Each segment's milliseconds, and the pulses at its end."""

_SEGMENT_MS = 80
_ACCELERATION_MM_S2 = 900.0
_FASTEST_US_S = 1500.0
"""About half of what a loaded servo can do, so that all of them keep up."""
_TAKE_UP_PLAYS = 1.5


def move(
    kinematics: ServoKinematics,
    pulses_us: Pulses,
    ends_mm: tuple[Vector, Vector],
    speed_mm_s: float,
    play_mm: float,
) -> Timed:
    """Cuts a move from those pulses into segments, evenly in radius, bearing and height.

    No weight holds the base to one side of its play. So a swing to the right goes too far and comes
    back, and every swing ends turning left.
    """
    start, end = map(_cylindrical, ends_mm)
    radius_mm = max(end[0], 1.0)
    _, left_rad, up_mm = end - start
    take_up_mm = _TAKE_UP_PLAYS * play_mm
    beyond = end - (0, take_up_mm / radius_mm, 0)
    # A short or a steep move may be at a peg, where there is no room to go too far.
    is_swing = -left_rad * radius_mm > max(2 * take_up_mm, abs(up_mm))
    if not (play_mm and is_swing) or kinematics.problem_at(_cartesian(beyond)):
        return _eased(kinematics, pulses_us, start, end, speed_mm_s)
    out = _eased(kinematics, pulses_us, start, beyond, speed_mm_s)
    return out + _eased(kinematics, out[-1][1], beyond, end, speed_mm_s)


def sweep(start_us: Pulses, end_us: Pulses, speed_us_s: float = _FASTEST_US_S) -> Timed:
    """Makes one segment, in which every servo turns evenly."""
    furthest_us = max(abs(end_us[name] - start_us[name]) for name in end_us)
    return [(max(math.ceil(1000 * furthest_us / speed_us_s), 1), end_us)]


def _eased(
    kinematics: ServoKinematics, pulses_us: Pulses, start: Vector, end: Vector, speed_mm_s: float
) -> Timed:
    """Cuts a move into segments that speed up and slow down along half a cosine.

    The limits on speed and acceleration set how long it takes.
    """
    out_mm, left_rad, up_mm = end - start
    length_mm = math.hypot(out_mm, left_rad * max(start[0], end[0]), up_mm)
    duration_s = math.pi * max(
        length_mm / (2 * speed_mm_s), math.sqrt(length_mm / (2 * _ACCELERATION_MM_S2))
    )
    count = max(math.ceil(1000 * duration_s / _SEGMENT_MS), 1)
    fitted = kinematics.servos.fitted
    timed: Timed = []
    for step in range(1, count + 1):
        share = (1 - math.cos(math.pi * step / count)) / 2
        posture = kinematics.posture(_cartesian(start + share * (end - start)))
        next_us = {**pulses_us, **{name: fitted[name].pulse_us(at) for name, at in posture.items()}}
        timed += sweep(pulses_us, next_us)
        pulses_us = next_us
    # If one servo needs longer for one segment, all are slowed alike.
    duration_ms = max(math.ceil(1000 * duration_s / count), *(ms for ms, _ in timed))
    return [(duration_ms, end_us) for _, end_us in timed]


def _cylindrical(point_mm: Vector) -> Vector:
    x_mm, y_mm, z_mm = point_mm
    return np.array([math.hypot(x_mm, y_mm), math.atan2(y_mm, x_mm), z_mm])


def _cartesian(place: Vector) -> Vector:
    radius_mm, bearing_rad, z_mm = place
    return np.array([radius_mm * math.cos(bearing_rad), radius_mm * math.sin(bearing_rad), z_mm])
