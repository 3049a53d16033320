"""Lines to and from GRBL 1.1 and FluidNC. Bytes in, values out; no I/O.

Nothing has a checksum, so a message is taken only if it has exactly the form that GRBL prints, and
even then a digit may be wrong.
"""

import re
from dataclasses import dataclass
from typing import TypeAlias

ASK_STATUS, HOLD, RESUME, RESET, CANCEL_JOG = b"?", b"!", b"~", b"\x18", b"\x85"

UNHOMED = 14
"""The alarm with which FluidNC follows its greeting."""
ASK_IDLE_DELAY = "$/stepping/idle_ms"
"""FluidNC has this in place of $1, and its reply is given as that setting."""

_MOST_LETTERS = 79
_DECIMAL = r"(-?\d{1,5}\.\d{3,4})"
_POINT = re.compile(",".join([_DECIMAL] * 3) + r"(?:,-?\d+\.\d+)*")
_STATE = re.compile(r"Idle|Run|Hold:[01]|Jog|Home|Alarm|Check|Door:[0-3]|Sleep")

Point: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Answer:
    """The `ok` or `error` that answers a line. `ok` means only that it was planned, even after an alarm."""

    error: int | None = None


@dataclass(frozen=True)
class Alarm:
    """An `ALARM:` line, with its code."""

    code: int

    @property
    def deafens(self) -> bool:
        """Says whether GRBL answers nothing until it is reset."""
        return self.code in (1, 2, 13)

    @property
    def is_by_button(self) -> bool:
        """Says whether a reset or the door cut a move or homing short."""
        return self.code in (3, 6, 7)


@dataclass(frozen=True)
class Banner:
    """The greeting that follows a reset."""

    version: tuple[int, int]


@dataclass(frozen=True)
class Setting:
    """One line of the answer to `$$`."""

    number: int
    value: float


@dataclass(frozen=True)
class Modes:
    """The answer to `$G`, which lists the modal G-code words in force."""

    words: frozenset[str]


@dataclass(frozen=True)
class Status:
    """The answer to `?`: the machine's state, its position and its active input pins."""

    state: str
    position: Point
    """In inches if $13 is set, as the offset is."""
    is_work_position: bool = False
    work_offset: Point | None = None
    """Comes only in every 10th to 30th report, and in the first after it has changed."""
    pins: str = ""


Message: TypeAlias = Answer | Alarm | Banner | Setting | Modes | Status


def line(command: str) -> bytes:
    """Encodes a command. It ends with LF alone, since CR LF would earn two answers."""
    if not (command.isascii() and command.isprintable()) or set(command) & set("?!~"):
        raise ValueError(f"GRBL would act on part of {command!r} at once")
    packed = command.replace(" ", "")
    if len(packed) > _MOST_LETTERS:
        raise ValueError(f"{command!r} is longer than {_MOST_LETTERS} characters")
    return packed.encode() + b"\n"


def read_message(text: str) -> Message | None:
    """Reads one line from the board. Gives None for a line that is damaged or of no use."""
    if text == "ok":
        return Answer()
    if found := re.fullmatch(r"error:(\d{1,3})", text):
        return Answer(int(found[1]))
    if found := re.fullmatch(r"ALARM:(\d{1,3})", text):
        return Alarm(int(found[1]))
    if found := re.fullmatch(r"Grbl\w* (\d+)\.(\d+)\w* \[.*\]", text):
        return Banner((int(found[1]), int(found[2])))
    if found := re.fullmatch(r"\$(\d{1,3})=(-?\d+(?:\.\d+)?)", text):
        return Setting(int(found[1]), float(found[2]))
    if found := re.fullmatch(re.escape(ASK_IDLE_DELAY) + r"=(\d{1,8})", text):
        return Setting(1, float(found[1]))
    if found := re.fullmatch(r"\[GC:([A-Z0-9. ]+)\]", text):
        return Modes(frozenset(found[1].split()))
    if found := re.fullmatch(r"<([^<>]+)>", text):
        return _status(*found[1].split("|"))
    return None


def _status(state: str, *rest: str) -> Status | None:
    fields = {name: value for name, _, value in (field.partition(":") for field in rest)}
    position = _point(fields.get("MPos") or fields.get("WPos", ""))
    offset = _point(fields.get("WCO", ""))
    if not (_STATE.fullmatch(state) and position) or ("WCO" in fields and not offset):
        return None
    return Status(state, position, "MPos" not in fields, offset, fields.get("Pn", ""))


def _point(text: str) -> Point | None:
    found = _POINT.fullmatch(text)
    if not found or len({len(number.partition(".")[2]) for number in found.groups()}) > 1:
        return None
    return float(found[1]), float(found[2]), float(found[3])
