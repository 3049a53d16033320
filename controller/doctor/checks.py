"""One line of the doctor's list.

Each line is worded for a volunteer at the page. What only a terminal can do goes in `command`.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from calibration.messages import Message, sentences
from controller.errors import PersonNeededError
from controller.translation import in_every_language

_NOTHING_TO_DO = Message("Nothing need be done to play.")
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
    """How a check came out. Scripts rely on these values."""

    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Check:
    """One check's result, with what was found and how to fix it."""

    name: str
    verdict: CheckResult
    message: str
    fix: str | None = None
    kind: type[Exception] = PersonNeededError
    """The kind of failure, which decides the exit status."""
    command: str | None = None
    """The command that makes the fix in a terminal."""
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
