"""Defines the interface of a simulated machine: bytes on one side, a tool over the table on the other.

A machine knows nothing of disks, pegs, the cable or faults. Lengths are millimetres in the
world's frame: the table is z = 0, and the machine stands at the origin and faces +x. Every
`time_s` is the world's, and never runs backwards.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from sim.scene import Block, Pose
from sim.transforms import Array


class Emulator(Protocol):
    """The device at the far end of the cable. Delay, noise and unplugging are left to the `Wire`."""

    @property
    def baud(self) -> int:
        """The device's rate. A host at any other rate is not understood."""

    def port_opened(self, time_s: float) -> None:
        """Tells the device that the host has raised DTR, which resets some boards."""

    def receive(self, data: bytes, time_s: float) -> None:
        """Takes bytes from the host, cut anywhere. The last of them arrived at `time_s`."""

    def transmit(self, time_s: float) -> bytes:
        """Gives what it has sent since it was last asked: replies now due, and anything unasked."""


@dataclass(frozen=True)
class Jaws:
    """Two fingers that close evenly on the tool's origin, along its x axis."""

    stroke_mm: float
    """The widest gap."""
    finger_length_mm: float
    """The length from the palm to the tips."""
    pad_length_mm: float = 16.0
    """The tool's origin is midway along the pads, so half of this short of the tips."""
    pad_width_mm: float = 10.0
    finger_thickness_mm: float = 5.0
    palm_mm: tuple[float, float, float] = (60.0, 30.0, 30.0)


@dataclass(frozen=True)
class Cup:
    """A suction cup on a stem. The tool's origin is the middle of its lip, when not squashed."""

    diameter_mm: float
    length_mm: float
    """The length from the lip to whatever carries it."""
    squash_mm: float = 4.0


@dataclass(frozen=True)
class Magnet:
    """An electromagnet, for disks faced with steel. The tool's origin is the middle of its face."""

    diameter_mm: float
    length_mm: float
    squash_mm: float = 3.0
    """The travel of its sprung mount."""


Tool: TypeAlias = Jaws | Cup | Magnet


@dataclass(frozen=True)
class Stance:
    """Where a machine really is, if it touches nothing. Never altered once handed out."""

    joints: Array
    """True degrees, or millimetres for a slide, from the base outwards."""
    tool: Pose
    """Its -z runs out along the fingers or the stem, so it is upright when it points down."""
    gap_mm: float = 0.0
    """The gap between jaws with nothing in them. They squeeze a disk that is wider than this."""
    pulling: bool = False
    """Whether there is vacuum at the cup, or current in the magnet."""


class Machine(Protocol):
    """A simulated machine: its firmware, its motors and its links."""

    @property
    def emulator(self) -> Emulator: ...

    @property
    def tool(self) -> Tool:
        """The tool that it carries. The world draws it, and works out what it touches."""

    @property
    def give_mm(self) -> float:
        """How far play and spring let the tool be pushed aside before a touch is a blow."""

    @property
    def stance(self) -> Stance: ...

    def step(self, time_s: float, duration_s: float) -> None:
        """Runs the firmware and the motors up to `time_s`. It is called 50 times a second."""

    def obstruct(self, by_mm: Array) -> None:
        """Tells it, after a step, that something holds the tool this far off, beyond `give_mm`."""

    def carry_to_rest(self) -> None:
        """Has a person lift it clear, to where it rests. Motors that are on do not give."""

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        """Gives the shapes that draw all but the tool. It changes nothing, so any thread may call it."""

    def set_supply(self, on: bool, time_s: float) -> None:
        """Switches the motors' supply. A power dip takes it away for a moment."""

    def set_usb(self, plugged: bool, time_s: float) -> None:
        """Plugs in the USB cable, or pulls it out. A board that is fed by the cable loses power."""

    def set_overheated(self, hot: bool) -> None:
        """Starts or stops something that heats the motors."""


Builder: TypeAlias = Callable[[np.random.Generator, np.random.Generator], Machine]
"""The first generator draws which machine this is; the second, how it behaves today."""
