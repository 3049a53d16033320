"""Frames for the Dobot Magician and Magician Lite. Bytes in, values out; no I/O.

A frame is `AA AA length id control parameters... checksum`. Nothing is escaped, so frames are found
by their length. A reply repeats the id. Its control byte is ignored, as the maker's hosts ignore it.
"""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum

from firmware_protocol.framing import frames

BAUD = 115200
RESTARTED = 0x00
"""The alarm that is set at power-on."""
LIMITS = frozenset(range(0x40, 0x50))
"""The alarms of a joint, or of the linkage, at the end of its travel."""
FILLER = bytes(250)
"""Ends any frame that a spoilt length byte has left the arm waiting for."""

_HEADER = b"\xaa\xaa"
_STRAIGHT = 2


class Control(IntEnum):
    """Whether a request reads a value, acts at once, or joins the arm's queue."""

    READ = 0
    NOW = 1
    QUEUED = 3


@dataclass(frozen=True)
class Request:
    """One frame to the arm. `bytes(request)` encodes it."""

    id: int
    control: Control
    parameters: bytes = b""
    read_size: int = 0

    @property
    def reply_size(self) -> int:
        """Gives the size of the reply's parameters.

        A queued command is answered with its index, which means only that it is stored.
        """
        return 8 if self.control is Control.QUEUED else self.read_size

    def __bytes__(self) -> bytes:
        body = bytes([self.id, self.control]) + self.parameters
        return _HEADER + bytes([len(body)]) + body + bytes([-sum(body) & 0xFF])

    def find_reply(self, received: bytes) -> bytes | None:
        """Gives the parameters of the last sound reply to this request, among all that has come.

        Knowing its first four bytes means that a corrupt length cannot swallow the frames behind it.
        """
        head = _HEADER + bytes([self.reply_size + 2, self.id])
        sound = [f for f in frames(received, head, self.reply_size + 6) if not sum(f[3:]) & 0xFF]
        return sound[-1][5:-1] if sound else None


POSE = Request(10, Control.READ, read_size=32)
ALARMS = Request(20, Control.READ, read_size=16)
CLEAR_ALARMS = Request(20, Control.NOW)
HOME = Request(31, Control.QUEUED, bytes(4))
RUN_QUEUE = Request(240, Control.NOW)
FORCE_STOP = Request(242, Control.NOW)
EMPTY_QUEUE = Request(245, Control.NOW)
PROGRESS = Request(246, Control.READ, read_size=8)


def home_point(x_mm: float, y_mm: float, z_mm: float, turn_deg: float) -> Request:
    """Makes the request that sets where homing ends."""
    return Request(30, Control.QUEUED, _floats(x_mm, y_mm, z_mm, turn_deg))


def tool(*, jaws: bool, pump: bool, hold: bool, control: Control = Control.QUEUED) -> Request:
    """Makes the request that switches the air pump, and works the jaws or the cup."""
    return Request(63 if jaws else 62, control, bytes([pump, hold]))


def speeds(speed_mm_s: float, ramp_mm_s2: float) -> Request:
    """Makes the request that sets the speed and the ramp.

    The wrist gets the same numbers, in degrees.
    """
    return Request(81, Control.QUEUED, _floats(speed_mm_s, speed_mm_s, ramp_mm_s2, ramp_mm_s2))


def speed_ratios(speed_percent: float, ramp_percent: float) -> Request:
    return Request(83, Control.QUEUED, _floats(speed_percent, ramp_percent))


def straight_to(x_mm: float, y_mm: float, z_mm: float, turn_deg: float) -> Request:
    return Request(84, Control.QUEUED, bytes([_STRAIGHT]) + _floats(x_mm, y_mm, z_mm, turn_deg))


def _floats(*values: float) -> bytes:
    if not all(map(math.isfinite, values)):
        raise ValueError(f"{values} are not all finite")
    return struct.pack(f"<{len(values)}f", *values)


@dataclass(frozen=True)
class Pose:
    """Where the arm says that its tool is, and its joints' angles."""

    point_mm: tuple[float, float, float]
    turn_deg: float
    joints_deg: tuple[float, ...]


def pose_from(data: bytes) -> Pose:
    x, y, z, turn, *joints = struct.unpack("<8f", data)
    return Pose((x, y, z), turn, tuple(joints))


def alarms_from(data: bytes) -> set[int]:
    bits = int.from_bytes(data, "little")
    return {number for number in range(bits.bit_length()) if bits >> number & 1}


def index_from(data: bytes) -> int | None:
    """Reads a queue index.

    It gives None for the value of almost 2^64 that progress can have before and during a move.
    """
    index = int.from_bytes(data, "little", signed=True)
    return index if index >= 0 else None
