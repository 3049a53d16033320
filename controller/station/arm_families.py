"""One object for each family of arm, which lays out, checks and connects it.

A command looks its rig's family up with `family_of`, and gets the arm from `ArmFamily.driving`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Generic, TypeVar

from calibration.cartesian.layout import CartesianLayout, cartesian_layout_from_rig
from calibration.cartesian.reach import check_cartesian_layout
from calibration.errors import RigError
from calibration.messages import Message
from calibration.rig.models import Family
from calibration.rig.schema import Rig, is_taught, required
from calibration.so101.layout import Layout
from calibration.so101.layout_from_rig import survey
from calibration.so101.reach import check_layout
from controller.arms.cartesian_arm import CartesianArm, CartesianDriver
from controller.arms.drivers import CARTESIAN_DRIVERS
from controller.arms.so101 import maintenance
from controller.control.cartesian_loop import CartesianLoop
from controller.control.cartesian_mover import CartesianMover
from controller.control.joint_loop import JointLoop
from controller.control.joint_mover import JointMover
from controller.control.loop import ControlLoop
from controller.control.mover import Mover
from controller.control.safe_exit import holding_on_trouble
from controller.motion.cartesian_planner import CartesianPlanner
from controller.motion.joint_planner import JointPlanner
from controller.motion.pace import Pace
from controller.station.station import Station
from firmware_protocol import feetech

_Loop = TypeVar("_Loop", bound=ControlLoop)
_Layout = TypeVar("_Layout", Layout, CartesianLayout)

_RELEASE_WARNING_S = 3


class ArmFamily(ABC, Generic[_Loop, _Layout]):
    """Does what differs from one family of arms to another, so that no command need ask."""

    measures_by_markers = False
    """Whether such an arm can find the board again by its markers, after a bump."""

    @abstractmethod
    def baud(self, rig: Rig) -> int: ...

    @abstractmethod
    def layout(self, rig: Rig) -> _Layout:
        """Works out where the pegs are for this arm. They need not have been taught."""

    @abstractmethod
    def check_reach(self, layout: _Layout, disks: int) -> None:
        """Raises `RigError` unless the arm can play that many disks on every peg."""

    @abstractmethod
    def connect(self, station: Station, *, taught: bool = False) -> _Loop:
        """Opens the port and checks the arm over. Nothing moves, so this works while stopped.

        With `taught`, it must be the very arm on which the rig's pegs were taught.
        """

    @abstractmethod
    def mover(self, loop: _Loop, rig: Rig, pace: Pace = Pace.GENTLE) -> Mover:
        """Gives what carries out whole moves, and parks, with this loop."""

    @abstractmethod
    def release(self, station: Station, say: Callable[[str], None]) -> str:
        """Warns, drops any disk and goes limp, even while stopped. Gives a closing line for the user."""

    @contextmanager
    def driving(self, station: Station, *, taught: bool = False) -> Iterator[_Loop]:
        """Gives the arm to a command that will move it, and holds it on any error.

        The stop and the door are checked before the port is opened, since that resets some arms.
        """
        station.interlock.check_may_move()
        loop = self.connect(station, taught=taught)
        with loop.interlock.slow_unless_watched(), holding_on_trouble(loop):
            yield loop


class JointFamily(ArmFamily[JointLoop, Layout]):
    """Arms that report their joints, and are sent a target for each in every tick."""

    measures_by_markers = True

    def baud(self, rig: Rig) -> int:
        return feetech.BAUD

    def layout(self, rig: Rig) -> Layout:
        return survey(rig)

    def check_reach(self, layout: Layout, disks: int) -> None:
        check_layout(layout, disks)

    def connect(self, station: Station, *, taught: bool = False) -> JointLoop:
        teaching = required(station.rig_file.rig.teaching, "teaching") if taught else None
        loop = station.connect_arm()
        if teaching and loop.arm.calibration != teaching.servo_calibration:
            raise _needing(
                "pegs",
                Message(
                    "The pegs were taught on another arm, or before this one's servos were last "
                    "calibrated."
                ),
            )
        return loop

    def mover(self, loop: JointLoop, rig: Rig, pace: Pace = Pace.GENTLE) -> JointMover:
        return JointMover(loop, JointPlanner(self.layout(rig), pace))

    def release(self, station: Station, say: Callable[[str], None]) -> str:
        def warn() -> None:
            say(f"The arm goes limp in {_RELEASE_WARNING_S} seconds, and will sink. Support it.")
            station.clock.sleep(_RELEASE_WARNING_S)

        with closing(station.open_link()) as link:
            maintenance.release(link, station.clock, warn)
        return "Released."


class CartesianFamily(ArmFamily[CartesianLoop, CartesianLayout]):
    """Arms that are sent whole straight moves, and feel nothing."""

    def baud(self, rig: Rig) -> int:
        return self._driver(rig).baud(rig)

    def layout(self, rig: Rig) -> CartesianLayout:
        return cartesian_layout_from_rig(rig, self._driver(rig).workspace(rig))

    def check_reach(self, layout: CartesianLayout, disks: int) -> None:
        check_cartesian_layout(layout, disks)

    def connect(self, station: Station, *, taught: bool = False) -> CartesianLoop:
        rig, clock = station.rig_file.rig, station.clock
        driver, tool = self._driver(rig), required(rig.tool, "tool")

        def connect() -> CartesianArm:
            return station.connect_driver(lambda link: driver.connect(link, clock, rig))

        return CartesianLoop(connect, driver.workspace(rig), tool.size_mm, clock, station.interlock)

    def mover(self, loop: CartesianLoop, rig: Rig, pace: Pace = Pace.GENTLE) -> CartesianMover:
        planner = CartesianPlanner(self.layout(rig), pace)
        return CartesianMover(loop, planner, loses_steps=rig.model.has_steppers)

    def release(self, station: Station, say: Callable[[str], None]) -> str:
        # The warning comes before the port is opened, since that alone resets most boards.
        falling = ", and the arm may fall" if station.rig_file.rig.servos else ""
        say(f"In {_RELEASE_WARNING_S} seconds the tool lets go of any disk{falling}. Catch it.")
        station.clock.sleep(_RELEASE_WARNING_S)
        loop = self.connect(station)
        loop.open_jaws()
        loop.go_limp()
        return "Released. To move the arm by hand, switch its motors' power off."

    def _driver(self, rig: Rig) -> CartesianDriver:
        return CARTESIAN_DRIVERS[required(rig.arm, "arm").model]


JOINT, CARTESIAN = JointFamily(), CartesianFamily()
_FAMILIES: dict[Family, ArmFamily[Any, Any]] = {Family.JOINT: JOINT, Family.CARTESIAN: CARTESIAN}


def family_of(rig: Rig) -> ArmFamily[Any, Any]:
    return _FAMILIES[rig.model.family]


def reachable_layout(rig: Rig, disks: int) -> Layout | CartesianLayout:
    """Gives the layout, or raises if the arm cannot play on it. The pegs need not be taught."""
    family = family_of(rig)
    layout: Layout | CartesianLayout = family.layout(rig)
    family.check_reach(layout, disks)
    return layout


def check_rig(rig: Rig) -> Layout | CartesianLayout:
    """Raises unless the arm is taught, and can play with the disks that the camera knows."""
    layout = reachable_layout(rig, rig.vision.disks if rig.vision else 1)
    if not is_taught(rig):
        raise _needing("pegs", Message("The arm has not been taught the pegs."))
    if rig.vision and (clicked := len(rig.vision.pegs_px)) != len(layout.pegs):
        raise _needing(
            "vision",
            Message(
                "The arm knows {taught} pegs and the camera {clicked}.",
                taught=len(layout.pegs),
                clicked=clicked,
            ),
        )
    return layout


def connect_mover(station: Station, pace: Pace = Pace.GENTLE) -> tuple[ControlLoop, Mover]:
    """Checks the rig, and connects the arm that was taught. Nothing moves."""
    rig = station.rig_file.rig
    check_rig(rig)
    loop = family_of(rig).connect(station, taught=True)
    return loop, family_of(rig).mover(loop, rig, pace)


def _needing(step: str, message: str) -> RigError:
    """Makes an error whose command goes in a note, which a terminal shows and the page does not."""
    error = RigError(message)
    error.add_note(f"Run `hanoi calibrate {step}`.")
    return error
