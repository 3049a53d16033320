"""Frames to and from a myCobot 280. Bytes in, values out; no I/O.

A frame is FE FE, its length, a command, data and FA. There is no checksum and no escaping, so a
frame of the right shape can still hold a wrong number.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from firmware_protocol.framing import frames

BAUD = 115_200

_HEADER, _FOOTER = b"\xfe\xfe", 0xFA
_POSE_SCALES = (10, 10, 10, 100, 100, 100)
_STRAIGHT = 1


@dataclass(frozen=True)
class Request:
    """One frame to the arm. `bytes(request)` encodes it."""

    command: int
    data: bytes = b""
    reply_size: int = 0
    """The size of the data in its answer, or 0 if it has no answer."""

    def __bytes__(self) -> bytes:
        return _HEADER + bytes([len(self.data) + 2, self.command, *self.data, _FOOTER])

    def find_reply(self, received: bytes) -> bytes | None:
        """Gives the data of the last whole reply to this request, among all that has come."""
        head = _HEADER + bytes([self.reply_size + 2, self.command])
        whole = [f for f in frames(received, head, self.reply_size + 5) if f[-1] == _FOOTER]
        return whole[-1][4:-1] if whole else None


READ_ERROR = Request(0x07, reply_size=1)
CLEAR_ERROR = Request(0x08)
POWER_ON = Request(0x10)
IS_WRIST_CONNECTED = Request(0x14, reply_size=1)
NEWEST_MOVE_WINS = Request(0x16, b"\x01")
READ_POSE = Request(0x23, reply_size=12)
STOP = Request(0x29)
IS_MOVING = Request(0x2B, reply_size=1)
ARE_SERVOS_ON = Request(0x51, reply_size=1)
IS_GRIPPER_MOVING = Request(0x69, reply_size=1)
USE_BASE_FRAME = Request(0x85, b"\x00")
USE_FLANGE = Request(0x89, b"\x00")


def move_joints(angles_deg: Sequence[float], speed_percent: int) -> Request:
    return Request(0x22, _words(angles_deg, (100,) * 6) + bytes([speed_percent]))


def move_straight(pose: Sequence[float], speed_percent: int) -> Request:
    """Makes the request for a straight move.

    A pose is the flange's x, y and z in millimetres, then its rx, ry and rz in degrees.
    """
    return Request(0x25, _words(pose, _POSE_SCALES) + bytes([speed_percent, _STRAIGHT]))


def open_gripper_to(opening_percent: int, speed_percent: int) -> Request:
    return Request(0x67, bytes([opening_percent, speed_percent]))


def set_output(pin: int, *, high: bool) -> Request:
    return Request(0xA0, bytes([pin, high]))


def pose_from(data: bytes) -> list[float]:
    words = struct.unpack(">6h", data)
    return [word / scale for word, scale in zip(words, _POSE_SCALES, strict=True)]


def _words(values: Sequence[float], scales: Sequence[int]) -> bytes:
    """Packs scaled values as 16-bit words. It truncates them, as the maker's SDK does."""
    return struct.pack(">6h", *(int(v * scale) for v, scale in zip(values, scales, strict=True)))
