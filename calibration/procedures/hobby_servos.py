"""Measures each hobby servo's zero, scale and limits, with a person, a level and a ruler.

Horns go on a spline at a time, and microseconds per degree differ from servo to servo, so an arm
that goes by the published figures is centimetres out.
"""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias, TypeVar

import numpy as np

from calibration.cartesian.hobby_servo_kinematics import Posture, ServoKinematics
from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.procedures.placement_drawings import hobby_arm_at_rest
from calibration.procedures.puzzle_sizes import as_plain_text
from calibration.procedures.questions import Choose, Confirm, Heading, Question, Say, Write
from calibration.rig.hobby_servos import ANY_PULSE_US, Servo, Servos

_STEP_US = 40
_RAISED = 0.25
_TAKE_UP_US = 80
_CLEARANCE_MM = 40.0
_DOUBT = 0.16
"""How much lower than calculated the arm may be, as a share of its reach, through sag or overshoot."""
_BASE_RADIUS_MM = 100.0
_LIKELY_SCALES = (0.75, 1.33)
_IN_PLANE = ("shoulder", "elbow", "wrist")
_SLOPE = Message(
    "What is its slope in degrees? Count up from level, and negative if it slopes down."
)
_MEASURED = {
    "shoulder": sentences(Message("Lay a level on the upper arm."), _SLOPE),
    "elbow": sentences(Message("Lay a level on the forearm."), _SLOPE),
    "wrist": sentences(Message("Lay a level along the gripper."), _SLOPE),
    "roll": Message(
        "Lay a level across the jaws. Their tilt in degrees, negative if their right is higher"
    ),
    "jaws": Message("The gap between the jaws, in millimetres"),
    "base": Message("How many degrees the arm points to its own left, negative if to its right"),
}


@dataclass(frozen=True)
class PowerUp:
    """Asks for the servos to be switched on at these pulses."""

    pulses_us: Mapping[str, int]


@dataclass(frozen=True)
class Turn:
    """Asks for the servos to be turned slowly to these pulses."""

    pulses_us: Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class Measure(Write):
    """Asks the person to measure what this servo sets: a link's slope, a bearing, a tilt or a gap."""

    servo: str


@dataclass(frozen=True, kw_only=True)
class Listen(Choose):
    """Asks the person whether this servo "strains" or is "free"."""

    servo: str


_Result = TypeVar("_Result")
Setup: TypeAlias = Generator[PowerUp | Turn | Question, Any, _Result]


def measure_servos(servos: Servos, floor_mm: float) -> Setup[Servos]:
    """Measures every servo. `floor_mm` is the table's height in the arm's frame."""
    kinematics = ServoKinematics(servos)
    rest = {**_marks(servos), **kinematics.posture(kinematics.rest_mm)}
    for name, servo in servos.fitted.items():
        if not _is_clear(servos, _marks(servos), {name: servo.marks[1]}, floor_mm):
            raise RigError(
                Message(
                    "At the angles_deg of [servos.{name}], with the others at their first, "
                    "the arm would bind or be too near the table. Give pulses and angles that "
                    "hold it higher.",
                    name=name,
                )
            )
    yield Confirm(
        Message(
            "Take the board away, and clear everything within the arm's reach, behind it too. "
            "The servos will jump to the rest pose at full speed, so lay the arm near that "
            "pose. Keep a hand on their supply's switch, in case one turns the wrong way."
        ),
        drawing=hobby_arm_at_rest(kinematics, floor_mm),
    )
    # By unmeasured figures the rest pose could be in the table, so begin a little above it.
    raised = {
        n: at + _RAISED * (_marks(servos)[n] - at) for n, at in rest.items() if n in _IN_PLANE
    }
    yield PowerUp(_pulses(servos, {**rest, **raised}))

    yield Heading(Message("Each servo's zero and scale"))
    yield Say(
        Message("A phone's level will do for the slopes. Hold it lightly, or the arm will sag.")
    )
    measured = yield from _scales(servos)
    yield Heading(Message("Each servo's limits"))
    for name in servos.fitted:
        limits_us = yield from _limits(measured, name, floor_mm)
        measured = _with(measured, name, limits_us=limits_us)
    yield Turn(_pulses(measured, rest))
    return measured


def _scales(servos: Servos) -> Setup[Servos]:
    """Measures each servo at two pulses, which gives its zero and its scale."""
    bench_us = {name: servo.pulses_us[0] for name, servo in servos.fitted.items()}
    measured, carrier_deg = servos, 0.0
    for name, servo in servos.fitted.items():
        first, second = yield from _two_readings(bench_us, name, servo)
        # A bend is the difference of two slopes.
        under_deg = carrier_deg if servos.wrist and name in _IN_PLANE else 0.0
        marks = [round(first - under_deg, 1), round(second - under_deg, 1)]
        carrier_deg = first
        if name == "jaws":
            measured = _with(measured, name, gaps_mm=marks)
            continue
        # The limits were angles, whatever pulses those now turn out to need.
        free = servo.model_copy(update={"angles_deg": marks, "limits_us": ANY_PULSE_US})
        limits_us = sorted(map(free.pulse_us, servo.limits))
        measured = _with(measured, name, angles_deg=marks, limits_us=limits_us)
    return measured


def _two_readings(bench_us: Mapping[str, int], name: str, servo: Servo) -> Setup[list[float]]:
    while True:
        readings = []
        for pulse_us in servo.pulses_us:
            if name == "base":  # As in play, where every swing ends turning left.
                short_us = pulse_us - round(math.copysign(_TAKE_UP_US, servo.us_per_unit))
                yield Turn({**bench_us, name: _within(short_us, servo.limits_us)})
            yield Turn({**bench_us, name: pulse_us})
            readings.append((yield from _number(name)))
        moved, expected = readings[1] - readings[0], servo.marks[1] - servo.marks[0]
        if _LIKELY_SCALES[0] < moved / expected < _LIKELY_SCALES[1]:
            return readings
        news = Message(
            "The {name} moved by {moved:g}, where {expected:g} was expected.",
            name=name,
            moved=moved,
            expected=expected,
        )
        if abs(moved) < 5:
            yield Say(
                Message(
                    "{news} Check its supply, and that it is on pin {pin}.",
                    news=news,
                    pin=servo.pin,
                ),
                warns=True,
            )
            continue
        options = {"again": Message("Measure it again"), "keep": Message("That is right")}
        if (yield Choose("odd-scale", news, options)) == "keep":
            return readings


def _number(name: str) -> Setup[float]:
    lowest, highest = (0, 500) if name == "jaws" else (-120, 120)
    while True:
        typed: str = yield Measure(f"measure-{name}", _MEASURED[name], servo=name)
        tidied = as_plain_text(typed).rstrip("°度").replace(",", ".")
        try:
            if lowest <= (number := float(tidied)) <= highest:
                return number
        except ValueError:
            pass
        yield Say(
            Message("Type a number from {lowest} to {highest}.", lowest=lowest, highest=highest),
            warns=True,
        )


def _limits(servos: Servos, name: str, floor_mm: float) -> Setup[list[int]]:
    """Tries both of a servo's limits, where there is room, and gives the pulses that it can reach."""
    servo, bench = servos.fitted[name], _marks(servos)
    limits_us = []
    for limit_us, outward_us in zip(servo.limits_us, (-_STEP_US, _STEP_US), strict=True):
        posture = _room_for(servos, name, servo.position(limit_us), floor_mm)
        if posture is None:
            yield Say(
                Message(
                    "The {name} has no room to try one of its limits, which stays as it is.",
                    name=name,
                )
            )
            limits_us.append(limit_us)
            continue
        limits_us.append((yield from _probe(_pulses(servos, posture), name, servo, outward_us)))
        yield Turn(_pulses(servos, bench))
    return limits_us


def _probe(pulses_us: Mapping[str, int], name: str, servo: Servo, outward_us: int) -> Setup[int]:
    """Finds the furthest pulse at which the servo is free, starting a step inside its limit."""

    def strains_at(pulse_us: int) -> Setup[bool]:
        yield Turn({**pulses_us, name: pulse_us})
        options = {
            "strains": Message("It buzzes, or has met something"),
            "free": Message("It is free"),
        }
        text = Message(
            "The servo of the {name} is near a limit, at {pulse_us} µs.",
            name=name,
            pulse_us=pulse_us,
        )
        return bool((yield Listen(f"limit-{name}", text, options, servo=name)) == "strains")

    pulse_us = pulses_us[name] - outward_us
    if not (yield from strains_at(pulse_us)):
        for _ in range(2):
            next_us = _within(pulse_us + outward_us, ANY_PULSE_US)
            if next_us == pulse_us or (yield from strains_at(next_us)):
                break
            pulse_us = next_us
        return pulse_us
    # It was seen to be free at the pulses it was measured at.
    measured_us = (max if outward_us > 0 else min)(servo.pulses_us)
    for inner_us in range(pulse_us - outward_us, measured_us, -outward_us):
        if not (yield from strains_at(inner_us)):
            return inner_us
    return measured_us


def _room_for(servos: Servos, name: str, position: float, floor_mm: float) -> Posture | None:
    """Finds the posture nearest the measuring one in which this servo can safely reach a position."""
    bench, fitted = _marks(servos), servos.fitted
    others = [other for other in _IN_PLANE if other in fitted and other != name]
    choices = [[bench[other], *np.linspace(*fitted[other].limits, 7).tolist()] for other in others]
    changes = [dict(zip(others, angles_deg, strict=True)) for angles_deg in product(*choices)]
    for change in sorted(changes, key=lambda c: sum(abs(c[j] - bench[j]) for j in others)):
        if _is_clear(servos, bench, {**change, name: position}, floor_mm):
            return {**bench, **change, name: position}
    return None


def _is_clear(servos: Servos, start: Posture, change: Posture, floor_mm: float) -> bool:
    """Says whether a change of posture keeps clear of the table and the base, without binding."""
    kinematics = ServoKinematics(servos)
    for share in np.linspace(1, 0, 6).tolist():
        posture = {name: at + share * (change.get(name, at) - at) for name, at in start.items()}
        _, *outer = points = kinematics.outline_mm(posture)
        too_low = any(
            point.imag - floor_mm < max(_CLEARANCE_MM, _DOUBT * abs(point.real)) for point in points
        )
        near_base = any(
            abs(point.real) < _BASE_RADIUS_MM
            and point.imag < servos.shoulder_height_mm + _CLEARANCE_MM
            for point in outer
        )
        if too_low or near_base or kinematics.binding(posture):
            return False
    return True


def _marks(servos: Servos) -> Posture:
    """Gives the measuring posture, in which each servo is at the first of its two known positions."""
    return {name: servo.marks[0] for name, servo in servos.fitted.items()}


def _pulses(servos: Servos, posture: Posture) -> dict[str, int]:
    return {name: servo.pulse_us(posture[name]) for name, servo in servos.fitted.items()}


def _with(servos: Servos, name: str, **changes: object) -> Servos:
    return servos.model_copy(update={name: servos.fitted[name].model_copy(update=changes)})


def _within(pulse_us: int, limits_us: list[int]) -> int:
    return min(max(pulse_us, limits_us[0]), limits_us[1])
