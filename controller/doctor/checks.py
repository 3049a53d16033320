"""One line of the doctor's list, and the checks that need no device.

Each line is worded for a volunteer at the page. What only a terminal can do goes in `command`.
"""

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from calibration.messages import Message, counted, sentences
from calibration.rig.opening_hours import parse_hours
from calibration.rig.schema import Rig, required
from controller.control.interlock import Stop
from controller.errors import InputError, PersonNeededError
from controller.journal.reader import reading
from controller.journal.store import LEAST_FREE_BYTES
from controller.translation import in_every_language

SET_UP_AGAIN = Message("Set the station up again.")

_NOTHING_TO_DO = Message("Nothing need be done to play.")
_COMFORTABLE_FREE_BYTES = 500_000_000
_TITLES = {
    "rig": Message("Set-up"),
    "stop": Message("Stop button"),
    "door": Message("Door"),
    "arm": Message("Arm"),
    "servo": Message("Motor"),
    "camera": Message("Camera"),
    "light": Message("Light"),
    "board": Message("Board"),
    "hours": Message("Opening hours"),
    "disk": Message("Computer"),
    "journal": Message("Record"),
}


class CheckResult(StrEnum):
    """Scripts rely on these codes."""

    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Check:
    name: str
    verdict: CheckResult
    message: str
    fix: str | None = None
    kind: type[Exception] = PersonNeededError
    """The kind of failure, which decides the exit status."""
    command: str | None = None
    """Does the fix in a terminal."""
    whole: str | None = None
    """The one text from which `message` and `fix` were cut. Only it can be translated."""
    made_at: datetime = field(default_factory=datetime.now, compare=False)

    @classmethod
    def passed(cls, name: str, message: str) -> Self:
        return cls(name, CheckResult.PASS, message)

    @classmethod
    def skipped(cls, name: str, message: str, fix: str | None = None) -> Self:
        return cls(name, CheckResult.SKIPPED, message, fix)

    @classmethod
    def warning(cls, name: str, text: str) -> Self:
        """Makes a warning, whose text may name a next step of its own."""
        if parts := _cause_and_step(text):
            return cls(name, CheckResult.WARN, parts[0], parts[1], whole=text)
        return cls(name, CheckResult.WARN, text, _NOTHING_TO_DO)

    @classmethod
    def failed(cls, name: str, error: Exception, fix: str, command: str | None = None) -> Self:
        """Makes a failure. `fix` and `command` are for an error that names no next step itself."""
        text = Message("{error}", error=error)
        if parts := _cause_and_step(sentences(text, *getattr(error, "__notes__", ()))):
            return cls(name, CheckResult.FAIL, parts[0], parts[1], type(error), whole=text)
        return cls(name, CheckResult.FAIL, text, fix, type(error), command)

    @property
    def fix_in_terminal(self) -> str | None:
        return f"{self.fix} In a terminal: `{self.command}`" if self.command else self.fix

    def as_json(self) -> dict[str, str | None]:
        return {
            "check": self.name,
            "verdict": self.verdict,
            "message": self.message,
            "fix": self.fix_in_terminal,
        }

    def for_page(self) -> dict[str, Any]:
        return {
            "check": self.name,
            "title": in_every_language(_TITLES.get(self.name.split("-")[0], self.name)),
            "verdict": self.verdict,
            "message": in_every_language(self.whole or self.message),
            "fix": in_every_language(self.fix) if self.fix and not self.whole else None,
            "time": f"{self.made_at:%H:%M:%S}",
        }


def _cause_and_step(text: str) -> list[str] | None:
    """Cuts a message after its first sentence, which gives the cause. A list of mistakes stays whole."""
    parts = [text] if "\n" in text else re.split(r"(?<=\.) (?=[A-Z`])", text, maxsplit=1)
    return parts if len(parts) == 2 else None


def rig_passes(rig: Rig) -> Check:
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
        return Check.passed("journal", Message("The first show will begin one."))
    try:
        with reading(path) as reader:
            covered = reader.whole_period() or Message("nothing yet")
    except InputError as error:
        return Check.warning("journal", str(error))
    return Check.passed("journal", Message("It is whole, and covers {period}.", period=covered))
