"""Checks everything that the show needs, each thing as far as the state of the others allows."""

from collections.abc import Iterator
from datetime import datetime

from calibration.errors import RigError
from calibration.files import home_folder, stop_latch_path
from calibration.messages import Message
from controller.control.interlock import Stop
from controller.doctor import station_checks, view_checks
from controller.doctor.arm_checks import Permissions, check_arm
from controller.doctor.checks import Check
from controller.errors import DeviceError, InputError, PersonNeededError
from controller.station.arm_families import check_rig
from controller.station.build_show import learned_board
from controller.station.journalling import default_journal_path
from controller.station.station import Station


def examine(station: Station, allowed: Permissions) -> Iterator[Check]:
    """Checks a station that nothing else is driving."""
    rig, board, feet_mm = station.rig_file.rig, None, None
    problem: Exception | None = None
    try:
        feet_mm = [axis.foot_mm for axis in check_rig(rig).pegs]
    except (RigError, InputError) as error:
        problem = error
    try:
        board = learned_board(station.rig_file)
    except (RigError, InputError, PersonNeededError) as error:
        problem = problem or error
    if problem:
        yield Check.failed("rig", problem, station_checks.SET_UP_AGAIN, "hanoi calibrate")
    elif board and board.warnings:
        yield from (Check.warning("rig", warning) for warning in board.warnings)
    else:
        yield station_checks.rig_passes(rig)
    yield station_checks.check_stop(station.stop)
    try:
        # The camera is opened first, so that it watches for hands if the arm is to move.
        camera = station.connect_camera(watches=board is not None)
        view = view_checks.check_view(station, camera, board, feet_mm)
    except (DeviceError, RigError, InputError) as error:
        view = iter(view_checks.without_camera(error))
    yield from check_arm(station, allowed, is_taught=feet_mm is not None)
    yield from view
    yield from station_checks.check_door(station.door_open)
    yield from station_checks.check_hours(rig, datetime.now())
    yield station_checks.check_disk(home_folder())
    if not station.stand_ins:
        yield station_checks.check_journal(default_journal_path())


def examine_without_rig(error: RigError) -> Iterator[Check]:
    """Reports a rig that cannot be read, and makes the checks that need none."""
    fix = Message("Correct the rig file, or go back to an earlier one.")
    yield Check.failed("rig", error, fix, "hanoi rig restore")
    yield station_checks.check_stop(Stop(stop_latch_path()))
    for name in ("port", "arm", "camera", "light", "board"):
        yield Check.skipped(name, Message("This cannot be checked until the station is set up."))
    yield station_checks.check_disk(home_folder())
    yield station_checks.check_journal(default_journal_path())
