"""Models an arm of hobby servos on an Arduino, with the errors of one arm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sim.bodies.hobby_servo import Fitting, HobbyServo
from sim.devices.arduino import Arduino, ServoDriver
from sim.devices.device import Jaws, Stance, Tool
from sim.devices.pca9685 import Pca9685
from sim.scene import Block, Finish, Point, Pose, Rgb
from sim.transforms import Array, placed, turned

GROUND, TURRET, UPPER_ARM, FOREARM, HAND = range(5)
"""Each moving link's frame is at its joint, with x along it."""

_FINGERS_ALONG_HAND = np.array([[0, 0, -1, 0], [1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
_HOT_SAG = 1.3
_FALLING_S = 2.0
_OSCILLATORS_MHZ = (23.0, 27.0)


@dataclass(frozen=True)
class Part:
    """A box fixed to a link, between two corners in that link's frame."""

    link: int
    low_mm: Point
    high_mm: Point
    colour: Rgb
    finish: Finish = Finish.PLASTIC
    is_round: bool = False


@dataclass(frozen=True)
class Kit:
    """A model of arm, as its maker drew it."""

    shoulder_height_mm: float
    """The height of the shoulder's axis above the table."""
    lengths_mm: tuple[float, float, float]
    """The upper arm, the forearm, and the hand as far as the tool's origin."""
    masses_kg: tuple[float, float, float]
    fittings: Mapping[str, Fitting]
    """How the base, shoulder and elbow are fitted, and any wrist, roll and jaws. A shut jaw is at 0°."""
    play_deg: float
    rest_deg: Mapping[str, float]
    tool: Tool
    parts: tuple[Part, ...]
    linkage_deg: tuple[tuple[float, float], tuple[float, float]] | None = None
    """Gradient and intercept of the least and the most bend, against the upper arm's slope."""
    power_pin: int | None = None
    tool_pin: int | None = None
    fed_by_usb: bool = True
    has_pca9685: bool = False


class ServoMachine:
    """The `Machine` for an arm of hobby servos."""

    def __init__(
        self,
        kit: Kit,
        build_rng: np.random.Generator,
        day_rng: np.random.Generator,
        driver: ServoDriver | None = None,
    ) -> None:
        self.emulator = driver or Arduino()
        if kit.has_pca9685:
            self.emulator.attach(Pca9685(build_rng.uniform(*_OSCILLATORS_MHZ)))
        self.tool = kit.tool
        self.servos = {
            name: HobbyServo(fitting, kit.play_deg, build_rng)
            for name, fitting in kit.fittings.items()
        }
        self.give_mm = 2.0 + 200 * math.radians(kit.play_deg)
        self._kit = kit
        self._rng = day_rng
        self._lengths_mm = (np.array(kit.lengths_mm) + build_rng.uniform(-1.5, 1.5, 3)).tolist()
        upper_arm_mm, forearm_mm, hand_mm = self._lengths_mm
        offsets_mm = ((0, 0, 0), (0, 0, kit.shoulder_height_mm), (upper_arm_mm, 0, 0))
        self._mounts = [
            placed(offset_mm, *np.radians(build_rng.uniform(-0.5, 0.5, 3)))
            for offset_mm in (*offsets_mm, (forearm_mm, 0, 0), (hand_mm, 0, 0))
        ]
        self._supplied = self._plugged = True
        self._hot = self._propped = False
        self._pulses_us: dict[int, float] = {}
        self._angles_deg: list[float] = []
        self.stance = Stance(np.zeros(0), np.eye(4))
        self.carry_to_rest()

    def step(self, time_s: float, duration_s: float) -> None:
        self.emulator.run_until(time_s)
        pin = self._kit.power_pin
        power = self._supplied * (1.0 if pin is None else self.emulator.duty(pin))
        self._pulses_us = self.emulator.pulses_us() if power else {}
        self._run_servos(duration_s, power)

    def obstruct(self, by_mm: Array) -> None:
        self._propped = by_mm[2] > 0

    def carry_to_rest(self) -> None:
        if self._pulses_us:
            return
        for name, servo in self.servos.items():
            servo.place(self._kit.rest_deg[name] + self._rng.uniform(-2, 2))
        self._propped = False
        self._take_stance()
        for _ in range(round(_FALLING_S * 50)):
            self._run_servos(1 / 50, 0.0)

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        frames = self._frames(stance.joints.tolist())
        return tuple(
            Block(
                frames[part.link] @ placed(np.add(part.low_mm, part.high_mm) / 2),
                tuple(np.subtract(part.high_mm, part.low_mm).tolist()),
                part.colour,
                part.finish,
                part.is_round,
            )
            for part in self._kit.parts
        )

    def set_supply(self, on: bool, time_s: float) -> None:
        """Switches the servos' supply. A dip is taken at its worst, so the board browns out too."""
        self._supplied = on
        self._feed_board(time_s)

    def set_usb(self, plugged: bool, time_s: float) -> None:
        self._plugged = plugged
        self._feed_board(time_s)

    def set_overheated(self, hot: bool) -> None:
        self._hot = hot

    @property
    def slopes_deg(self) -> tuple[float, float, float]:
        """The slopes of the upper arm, the forearm and the gripper, above level."""
        upper_arm_deg, elbow_deg = self.servos["shoulder"].angle_deg, self.servos["elbow"].angle_deg
        if self._kit.linkage_deg:
            return upper_arm_deg, elbow_deg, 0.0
        forearm_deg = upper_arm_deg + elbow_deg
        return upper_arm_deg, forearm_deg, forearm_deg + self.servos["wrist"].angle_deg

    def _feed_board(self, time_s: float) -> None:
        on = self._supplied and (self._plugged or not self._kit.fed_by_usb)
        self.emulator.set_power(on, time_s)

    def _run_servos(self, duration_s: float, power: float) -> None:
        weights_nm = self._weights_nm()
        grounded = self._propped or self.stance.tool[2, 3] < 12
        if self._kit.linkage_deg:
            self._bind_linkage(*self._kit.linkage_deg)
        for name, servo in self.servos.items():
            weight_nm = weights_nm.get(name, 0.0)
            if pulse_us := self._pulses_us.get(servo.pin):
                self._propped = False
                sagging_nm = weight_nm * (_HOT_SAG if self._hot else 1.0)
                servo.drive(duration_s, pulse_us, power, sagging_nm, self._rng)
            else:
                servo.fall(duration_s, 0.0 if grounded else weight_nm)
        self._take_stance()

    def _bind_linkage(self, *bends: tuple[float, float]) -> None:
        slope_deg = self.servos["shoulder"].angle_deg
        low_deg, high_deg = (slope_deg * (1 + gradient) + at_0 for gradient, at_0 in bends)
        self.servos["elbow"].stops_deg = low_deg, high_deg

    def _weights_nm(self) -> dict[str, float]:
        """Gives gravity's torque on each joint, in the direction of its positive turn."""
        upper_arm_mm, forearm_mm, hand_mm = (
            length_mm * math.cos(math.radians(slope_deg))
            for length_mm, slope_deg in zip(self._lengths_mm, self.slopes_deg, strict=True)
        )
        upper_arm_kg, forearm_kg, hand_kg = self._kit.masses_kg
        hand = -9.81e-3 * hand_kg * 0.45 * hand_mm
        forearm = -9.81e-3 * (forearm_kg / 2 + hand_kg) * forearm_mm
        upper_arm = -9.81e-3 * (upper_arm_kg / 2 + forearm_kg + hand_kg) * upper_arm_mm
        if self._kit.linkage_deg:
            return {"shoulder": upper_arm, "elbow": forearm}  # The linkage bears the rest.
        return {"shoulder": upper_arm + forearm + hand, "elbow": forearm + hand, "wrist": hand}

    def _take_stance(self) -> None:
        upper_arm_deg, forearm_deg, hand_deg = self.slopes_deg
        roll, jaws = self.servos.get("roll"), self.servos.get("jaws")
        angles_deg = [
            self.servos["base"].angle_deg,
            upper_arm_deg,
            forearm_deg - upper_arm_deg,
            hand_deg - forearm_deg,
            roll.angle_deg if roll else 0.0,
            jaws.angle_deg if jaws else 0.0,
        ]
        pin = self._kit.tool_pin
        pulling = self._supplied and pin is not None and self.emulator.duty(pin) > 0.5
        if angles_deg == self._angles_deg and pulling == self.stance.pulling:
            return
        self._angles_deg = angles_deg
        tool = self._frames(angles_deg)[HAND] @ self._mounts[-1]
        tool = tool @ turned(0, math.radians(angles_deg[4]))
        gap_mm = 0.0
        if jaws and isinstance(self.tool, Jaws):
            # Each finger swings on a crank, so the gap is not in proportion to the angle.
            opening = math.sin(math.radians(angles_deg[5] * 60 / jaws.stops_deg[1]))
            gap_mm = self.tool.stroke_mm * min(max(opening / math.sin(math.radians(60)), 0), 1)
            tool = tool @ _FINGERS_ALONG_HAND
        elif not self._kit.linkage_deg:
            tool = tool @ _FINGERS_ALONG_HAND  # On a level hand, a cup hangs straight down.
        self.stance = Stance(np.array(angles_deg), tool, gap_mm, pulling)

    def _frames(self, angles_deg: list[float]) -> list[Pose]:
        frames = [np.eye(4)]
        for mount, axis, sign, angle_deg in zip(
            self._mounts, (2, 1, 1, 1), (1, -1, -1, -1), angles_deg, strict=False
        ):
            frames.append(frames[-1] @ mount @ turned(axis, sign * math.radians(angle_deg)))
        return frames
