"""What the show asks of an arm that moves in straight lines and feels nothing.

No call waits for motion, and no fault makes a command run twice. Any call may raise `LinkError`
or `DeviceError`; the port is then closed, and a new driver is made on a new one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from calibration.cartesian.workspace import Workspace
from calibration.geometry import Vector
from calibration.rig.schema import Rig
from firmware_protocol.clock import Clock
from firmware_protocol.link import Link


@dataclass(frozen=True)
class CartesianState:
    """What a Cartesian arm's driver reports in each control period."""

    point_mm: Vector | None
    """Where the tool is believed to be, which need only be exact while it is not busy.

    None while the position is lost: after a reset or an alarm, and until `start_up` has ended.
    """
    busy: bool = False
    """True from a command until it has been carried out, including braking and settling."""
    stop_input: bool = False
    """The device's own stop button has halted it. The next command frees it, if the button is up."""


class CartesianArm(Protocol):
    """Drives an arm that moves in straight lines.

    Making one greets the device and checks it over, but moves nothing and drops nothing.

    Commands are given one at a time, while the arm is not busy. Only `hold` may come at any time.
    """

    @property
    def warnings(self) -> list[str]:
        """Lists what is amiss with the device but does not stop it from playing."""

    @property
    def bad_exchanges(self) -> int:
        """Counts the replies that were lost or damaged."""

    @property
    def start_up_effect(self) -> str:
        """Says what `start_up` will do, in a sentence for whoever must clear the way."""

    def poll(self) -> CartesianState:
        """Exchanges one period's bytes with the device, and gives its state.

        It is called at 50 Hz, busy or not, but need not ask the device as often.
        """

    def start_up(self) -> None:
        """Begins to home, or to power the servos. Ends anywhere, with the position known."""

    def go(self, point_mm: Vector, speed_mm_s: float) -> None:
        """Begins a straight move, from rest to rest, no faster than this or the arm's own limits."""

    def grip(self, gap_mm: float) -> None:
        """Closes the jaws to this gap, or switches the tool on. Busy until it has taken hold."""

    def release(self, gap_mm: float) -> None:
        """Opens the jaws to this gap, or switches the tool off. Busy until a disk is free.

        Moves nothing else, and works where it can while the position is lost.
        """

    def hold(self) -> None:
        """Stops as soon as it can, and forgets the rest of the move or of the start-up.

        Sends at once. Keeps the grip and the position if the device allows; if the grip must go,
        so must the position be reported lost.
        """

    def relax(self) -> None:
        """Lets a parked arm rest, as far as it can without falling or losing its position."""

    def close(self) -> None:
        """Leaves the arm where it is, before the port is closed. It never raises."""


@dataclass(frozen=True)
class CartesianDriver:
    """Holds the functions for one kind of arm.

    Each raises `RigError` if the rig lacks what it needs.
    """

    workspace: Callable[[Rig], Workspace]
    baud: Callable[[Rig], int]
    connect: Callable[[Link, Clock, Rig], CartesianArm]
