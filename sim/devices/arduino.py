"""Emulates an Arduino Uno with our sketch on it: the bootloader, the resets and the pins."""

from typing import Protocol

from firmware_protocol.register_map import BAUD, PCA9685_FIRST_PIN
from sim.devices.device import Emulator
from sim.devices.modbus_server import ModbusServer
from sim.devices.pca9685 import Pca9685
from sim.devices.servo_sketch import ServoSketch

_BOOTLOADER_S = 1.07
"""How long the bootloader waits for an upload. It swallows any bytes that come meanwhile."""
_POWER_ON_S = 0.07
_BYTE_S = 10 / BAUD


class ServoDriver(Emulator, Protocol):
    """Drives an arm's servos, as this emulator and the compiled sketch on a simulated chip both do."""

    def attach(self, pca9685: Pca9685) -> None:
        """Wires that chip to the board, and feeds it from the board's 5 V."""

    def run_until(self, time_s: float) -> None: ...

    def set_power(self, on: bool, time_s: float) -> None: ...

    def pulses_us(self) -> dict[int, float]:
        """Gives the pulse width of each pin that is sending any."""

    def duty(self, pin: int) -> float:
        """Gives the share of the time that an output is high."""


class Arduino:
    """The `ServoDriver` that runs our sketch's emulation in Python."""

    baud = BAUD

    def __init__(self, *, resets_on_open: bool = True) -> None:
        """Switches the board on.

        A capacitor from RESET to ground keeps a real one from resetting as its port opens.
        """
        self._resets_on_open = resets_on_open
        self._grounded: set[int] = set()
        self._boots = 0
        self._powered = True
        self._replies = b""
        self.pca9685: Pca9685 | None = None
        self._reset(0.0)

    def attach(self, pca9685: Pca9685) -> None:
        self.pca9685 = self._sketch.pca9685 = pca9685

    def port_opened(self, time_s: float) -> None:
        if self._resets_on_open and self._powered:
            self._reset(time_s + _BOOTLOADER_S)

    def receive(self, data: bytes, time_s: float) -> None:
        if self._powered and time_s >= self._running_from_s:
            self.run_until(time_s)
            self._replies += self._server.receive(data, time_s - len(data) * _BYTE_S, time_s)

    def transmit(self, time_s: float) -> bytes:
        replies, self._replies = self._replies, b""
        return replies

    def run_until(self, time_s: float) -> None:
        self._sketch.run_until(time_s)

    def set_power(self, on: bool, time_s: float) -> None:
        if on != self._powered:
            self._powered = on
            if self.pca9685:
                self.pca9685.reset()
            self._reset(time_s + _POWER_ON_S)

    def pulses_us(self) -> dict[int, float]:
        outputs_us = self.pca9685.pulses_us() if self.pca9685 else {}
        return self._sketch.pulses_us() | {
            PCA9685_FIRST_PIN + n: us for n, us in outputs_us.items()
        }

    def duty(self, pin: int) -> float:
        return self._sketch.duty(pin)

    def ground(self, pin: int, closed: bool) -> None:
        """Works a switch between that pin and ground."""
        (self._grounded.add if closed else self._grounded.discard)(pin)

    def _reset(self, running_from_s: float) -> None:
        self._boots = (self._boots + self._powered) % 0x10000
        self._running_from_s = running_from_s
        self._sketch = ServoSketch(self._boots, self._grounded, self.pca9685)
        self._server = ModbusServer(self._sketch)
        self._replies = b""
