"""Lines to and from Marlin 2. Bytes in, values out; no I/O.

What goes to it is numbered and summed. What comes back is neither, so a digit may be wrong.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from operator import xor
from typing import TypeAlias

HALT = b"\nM410\nM112\n"
"""The emergency stop. It has no line number, so that it acts at once. Only a reset undoes it.

M410 stops the steppers, which M112 alone would leave running for another 600 ms.
"""

_LONGEST_BYTES = 95
_DECIMAL = r"(-?\d{1,5}\.\d{2,4})"


class Notice(Enum):
    """The messages from Marlin that carry no value."""

    OK = auto()
    """There is room for another line. One follows a rejection too."""
    BUSY = auto()
    STARTED = auto()
    HALTED = auto()
    STOPPED = auto()
    """It answers, but skips every move."""
    UNHOMED = auto()


@dataclass(frozen=True)
class Resend:
    """Marlin's request to send again from this line number."""

    number: int


@dataclass(frozen=True)
class Position:
    """Holds the end of the last move planned, which the head may not have reached."""

    point_mm: tuple[float, float, float]


@dataclass(frozen=True)
class Mark:
    """The echo of a command made by `mark`."""

    number: int


@dataclass(frozen=True)
class Unknown:
    """Marlin's complaint that it does not know a command."""

    command: str


@dataclass(frozen=True)
class Limits:
    """Holds a line of `M503`.

    M201 has each axis's acceleration, M203 its speed, and M204 T the acceleration of travel.
    """

    code: int
    values: dict[str, float]


Message: TypeAlias = Notice | Resend | Position | Mark | Unknown | Limits

_NOTICES = {
    re.compile(r"ok(?: .*)?"): Notice.OK,
    re.compile(r"(?:echo:)?busy: .*"): Notice.BUSY,
    re.compile(r"start"): Notice.STARTED,
    re.compile(r"Error:Printer halted.*"): Notice.HALTED,
    re.compile(r"(?:Error:)?Printer stopped.*"): Notice.STOPPED,
    re.compile(r"echo:Home [XYZ]+ [Ff]irst"): Notice.UNHOMED,
}


def line(number: int, command: str) -> bytes:
    """Encodes a command with its line number and its checksum."""
    if not (command.isascii() and command.isprintable()) or set(command) & set("*;\\"):
        raise ValueError(f"Marlin would misread {command!r}")
    body = f"N{number} {command}".encode()
    framed = b"%s*%d\n" % (body, reduce(xor, body))
    if len(framed) > _LONGEST_BYTES:
        raise ValueError(f"{command!r} does not fit a line of {_LONGEST_BYTES} bytes")
    return framed


def mark(number: int) -> str:
    """Makes a command that `Mark(number)` answers, once every line before it is dealt with."""
    return f"M118 hanoi {number} {number}"  # Twice, so that a wrong digit shows.


def read_message(text: str) -> Message | None:
    """Reads one line from the board. Gives None for a line that is damaged or of no use."""
    for pattern, notice in _NOTICES.items():
        if pattern.fullmatch(text):
            return notice
    if found := re.fullmatch(r"Resend: ?(\d{1,10})", text):
        return Resend(int(found[1]))
    if found := re.match(rf"X:{_DECIMAL} ?Y:{_DECIMAL} ?Z:{_DECIMAL}(?: |$)", text):
        return Position((float(found[1]), float(found[2]), float(found[3])))
    if found := re.fullmatch(r"hanoi (\d{1,10}) \1 ?", text):
        return Mark(int(found[1]))
    if found := re.fullmatch(r'(?:echo:)?Unknown command: "(.*)"', text):
        return Unknown(found[1])
    if found := re.fullmatch(r"(?:echo:)? *M(20[134])((?: [A-Z]\d+(?:\.\d+)?)+) ?", text):
        return Limits(int(found[1]), {word[0]: float(word[1:]) for word in found[2].split()})
    return None
