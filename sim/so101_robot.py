"""Simulates the SO-101 on its servo bus, with either model of contact."""

from functools import partial

import numpy as np

from sim.bodies import so101_links
from sim.bodies.so101_arm import FOLDED_DEG, So101Arm
from sim.contacts.interface import Contacts
from sim.contacts.strikes import hand_points_mm
from sim.devices.feetech_chain import FeetechChain
from sim.robot import Figure
from sim.scene import Pose
from sim.transforms import Array

_SHOULDER = 1
_FEVER_C = 58.0
_HEATING_C_S, _COOLING_C_S = 4.0, 1.5
_LABOURING_C_S = 0.4
"""A servo that is kept at work goes on heating past that temperature, until it cuts out."""


class So101Robot:
    """The `Robot` for the SO-101. It overheats at the shoulder's servo."""

    def __init__(self, arm: So101Arm, chain: FeetechChain, contacts: Contacts) -> None:
        self.arm = arm
        self.emulator = chain
        self.contacts = contacts
        self._overheated = False
        self._cools_to_c: float | None = None

    @property
    def joints(self) -> Array:
        return self.arm.angles_deg

    @property
    def hand(self) -> Pose:
        return np.asarray(self.arm.frames[so101_links.HAND])

    def hand_points_mm(self) -> Array:
        return hand_points_mm(self.arm.frames)

    def figure(self) -> Figure:
        return partial(so101_links.blocks, self.arm.frames)

    def step(self, time_s: float, duration_s: float) -> frozenset[str]:
        if self._cools_to_c is not None:
            self._run_fever(duration_s, self._cools_to_c)
        drive = self.arm.drive(duration_s)
        outcome = self.contacts.step(duration_s, drive)
        self.arm.yield_to(drive, outcome)
        return outcome.strikes

    def carry_to_rest(self) -> None:
        if not any(servo.driven for servo in self.arm.servos):
            self.arm.place(FOLDED_DEG)

    def set_supply(self, on: bool, time_s: float) -> None:
        self.emulator.powered = on
        for servo in self.arm.servos:
            servo.power_up()

    def set_usb(self, plugged: bool, time_s: float) -> None:
        """Does nothing, since the servos have their own supply and go on holding."""

    def set_overheated(self, hot: bool) -> None:
        self._overheated = hot
        if hot and self._cools_to_c is None:
            self._cools_to_c = self.arm.servos[_SHOULDER].temperature_c

    def _run_fever(self, duration_s: float, cools_to_c: float) -> None:
        servo = self.arm.servos[_SHOULDER]
        if not self._overheated:
            servo.temperature_c -= _COOLING_C_S * duration_s
            self._cools_to_c = cools_to_c if servo.temperature_c > cools_to_c else None
        elif servo.temperature_c < _FEVER_C:
            servo.temperature_c += _HEATING_C_S * duration_s
        elif servo.driven:
            servo.temperature_c += _LABOURING_C_S * duration_s
