"""The doctor's checks that need neither the arm nor the camera."""

import shutil
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from calibration.messages import Message, counted
from calibration.rig.opening_hours import parse_hours
from calibration.rig.schema import Rig, required
from controller.control.interlock import Stop
from controller.doctor.checks import Check, CheckResult
from controller.errors import InputError
from controller.journal.reader import reading
from controller.journal.store import LEAST_FREE_BYTES

SET_UP_AGAIN = Message("Set the station up again.")
_COMFORTABLE_FREE_BYTES = 500_000_000


def rig_passes(rig: Rig) -> Check:
    """Makes the passing check for a rig that is ready to play."""
    vision = required(rig.vision, "vision")
    message = counted(
        "The station is set up for {pegs} pegs and {count} disk.",
        "The station is set up for {pegs} pegs and {count} disks.",
        vision.disks,
        pegs=len(vision.pegs_px),
    )
    return Check.passed("rig", message)


def check_stop(stop: Stop) -> Check:
    if not stop.pressed:
        return Check.passed("stop", Message("The stop is not pressed."))
    fix = Message("When the arm is safe to move, clear the stop.")
    message = Message("The stop is pressed, so the arm will not move.")
    return Check("stop", CheckResult.FAIL, message, fix, command="hanoi stop --clear")


def check_door(is_open: Callable[[], bool] | None) -> list[Check]:
    if is_open is None:
        return []
    if not is_open():
        return [Check.passed("door", Message("The door is closed."))]
    message = Message("The door is open, or its switch is unplugged.")
    fix = Message("Close it. If it is closed, check the switch's cable.")
    return [Check("door", CheckResult.FAIL, message, fix)]


def check_hours(rig: Rig, now: datetime) -> list[Check]:
    """Checks the opening hours, and tells the time, which a computer with no network may have wrong."""
    if not rig.exhibit.opening_hours:
        return []
    hours = parse_hours(rig.exhibit.opening_hours)
    told = Message("It is {now:%Y-%m-%d %H:%M} here", now=now)
    if hours.is_open(now):
        return [Check.passed("hours", Message("{told}, and the exhibit is open.", told=told))]
    if opening := hours.next_opening(now):
        message = Message(
            "{told}. The exhibit opens on {at:%Y-%m-%d %H:%M}.", told=told, at=opening
        )
        return [Check.passed("hours", message)]
    message = Message("{told}, and the exhibit never opens.", told=told)
    return [Check("hours", CheckResult.WARN, message, Message("Have the opening hours corrected."))]


def check_disk(folder: Path) -> Check:
    """Checks that the folder can be written, and that its disk has room."""
    existing = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    fix = Message("Make room there: a full computer can save neither the day's record nor a stop.")
    try:
        with tempfile.TemporaryFile(dir=existing):
            free_bytes = shutil.disk_usage(existing).free
    except OSError as error:
        message = Message(
            "Nothing can be saved in {folder}: {reason}.", folder=folder, reason=error.strerror
        )
        return Check("disk", CheckResult.FAIL, message, fix)
    free = f"{free_bytes / 1e9:,.1f} GB" if free_bytes >= 1e9 else f"{free_bytes / 1e6:.0f} MB"
    if free_bytes >= _COMFORTABLE_FREE_BYTES:
        return Check.passed("disk", Message("The computer has {free} of room left.", free=free))
    verdict = CheckResult.WARN if free_bytes > LEAST_FREE_BYTES else CheckResult.FAIL
    message = Message("Only {free} is free for {folder}.", free=free, folder=folder)
    return Check("disk", verdict, message, fix)


def check_journal(path: Path) -> Check:
    """Checks the journal. It is never a failure, since the show goes on without one."""
    if not path.exists() or not path.stat().st_size:
        return Check.passed(
            "journal", Message("There is no record yet. The first show will begin one.")
        )
    try:
        with reading(path) as reader:
            covered = reader.whole_period() or Message("nothing yet")
    except InputError as error:
        return Check.warning("journal", str(error))
    return Check.passed(
        "journal", Message("The record is undamaged, and covers {period}.", period=covered)
    )
