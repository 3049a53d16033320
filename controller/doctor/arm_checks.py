"""The doctor's checks of the port and the arm, in words for a volunteer.

Only `_check_motion` makes the arm move.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace

from calibration.errors import RigError
from calibration.messages import Message
from calibration.rig.models import Family
from calibration.rig.schema import Rig
from controller.arms.ports import arm_port, device_name
from controller.control.loop import ControlLoop, PositionLostError
from controller.control.mover import Mover
from controller.control.safe_exit import holding_on_trouble
from controller.doctor import cartesian_checks, joint_checks
from controller.doctor.checks import Check, CheckResult
from controller.errors import DeviceError, PersonNeededError
from controller.station.arm_families import connect_mover, family_of
from controller.station.port_lock import ArmLock
from controller.station.station import Station
from firmware_protocol.errors import LinkError
from firmware_protocol.link import not_allowed, usb_ports

_FAMILY_CHECKS = {Family.JOINT: joint_checks, Family.CARTESIAN: cartesian_checks}
_RESETS = Message(
    "Connecting restarts this arm: it will let go of any disk, may sink, and must find its "
    "position again."
)
_REPLUG = Message("Check the arm's power and its USB cable.")


@dataclass(frozen=True)
class Permissions:
    """Says what the doctor may do besides looking."""

    to_reset: bool = False
    to_move: bool = False
    ask: Callable[[str], bool] = lambda what_will_happen: False
    stop_button: Callable[[], AbstractContextManager[object]] = nullcontext
    """Makes the keyboard a stop button. It is entered only while the arm moves, as it takes the keys."""


def check_arm(station: Station, allowed: Permissions, *, is_taught: bool) -> Iterator[Check]:
    """Checks the port, the motors and the driver in turn, and moves the arm if that is allowed."""
    rig, is_real = station.rig_file.rig, station.stand_ins is None
    try:
        port = arm_port(rig, usb_ports()) if is_real else Message("the simulated port")
        plugged = Check.passed(
            "port", Message("The arm's cable is plugged in, at {port}.", port=port)
        )
        if is_real and _would_reset(rig, port):
            _check_could_open(port)
            if not (allowed.to_reset or allowed.ask(_RESETS)):
                yield plugged
                fix = Message("To check it anyway, somebody must support it.")
                skipped = Check.skipped("arm", _RESETS, fix)
                yield replace(skipped, command="hanoi doctor --connect")
                return
        link = station.open_link()
    except (DeviceError, LinkError, RigError) as error:
        yield Check.failed("port", error, _REPLUG)
        yield Check.skipped("arm", Message("The arm cannot be checked until it is connected."))
        return
    yield plugged
    with closing(link), replace(station, open_link=lambda: link, opened=ExitStack()) as connected:
        try:
            servos = list(_FAMILY_CHECKS[rig.model.family].check_motors(link, station.clock))
            yield from servos
            if any(check.verdict is CheckResult.FAIL for check in servos):
                yield Check.skipped(
                    "arm", Message("The arm cannot be checked until its motors are in order.")
                )
            else:
                yield from _check_driver(connected, allowed, is_taught)
        except (DeviceError, LinkError, RigError, PersonNeededError) as error:
            yield Check.failed("arm", error, _REPLUG)


def _would_reset(rig: Rig, port: str) -> bool:
    """Says whether opening this port restarts the arm's board. A pty or a socket has no reset line."""
    if not rig.model.resets_on_open:
        return False
    return device_name(port) in {device_name(found.device) for found in usb_ports()}


def _check_could_open(port: str) -> None:
    lock = ArmLock()
    lock.claim(port)
    lock.release()
    if sys.platform != "win32" and not os.access(port, os.R_OK | os.W_OK):
        raise not_allowed(port)


def _check_driver(station: Station, allowed: Permissions, is_taught: bool) -> Iterator[Check]:
    rig, mover = station.rig_file.rig, None
    if is_taught:
        loop, mover = connect_mover(station)
    elif rig.arm is None:
        yield Check.skipped("arm", Message("The arm has not been set up yet."))
        return
    else:
        loop = family_of(rig).connect(station)
    check = _FAMILY_CHECKS[rig.model.family].check_connected(loop, is_taught=is_taught)
    is_sound = check.verdict is CheckResult.PASS
    warnings = [Check.warning("arm", warning) for warning in loop.warnings]
    yield from warnings if warnings and is_sound else [check]
    if allowed.to_move and is_sound:
        yield _check_motion(loop, mover, allowed)


def _check_motion(loop: ControlLoop, mover: Mover | None, allowed: Permissions) -> Check:
    if mover is None or loop.stop.pressed:
        return Check.skipped(
            "motion",
            Message("The arm can be moved only when it is set up, and the stop is cleared."),
        )
    try:
        try:
            loop.energize()
        except PositionLostError as lost:
            if not allowed.ask(str(lost)):
                return Check.skipped(
                    "motion",
                    str(lost),
                    Message("Run this in a terminal, and answer yes when it asks."),
                )
        with allowed.stop_button(), loop.interlock.slow_unless_watched(), holding_on_trouble(loop):
            if not loop.energized:
                loop.start_up()
            mover.park()
        loop.go_limp()
    except (DeviceError, LinkError, PersonNeededError) as error:
        return Check.failed("motion", error, Message("Free whatever blocks the arm."))
    return Check.passed("motion", Message("The arm moved, and is now parked."))
