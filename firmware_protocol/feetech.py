"""Packets for Feetech STS bus servos. Bytes in, values out; no I/O.

A frame is `FF FF id length code parameters... checksum`, where `code` is the instruction in a
request and the fault bits in a reply. Nothing is escaped, so frames are found by their length.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, IntFlag

BAUD = 1_000_000
BROADCAST_ID = 0xFE
TICKS_PER_TURN = 4096
REPLY_OVERHEAD_BYTES = 6
_HEADER = b"\xff\xff"


class Instruction(IntEnum):
    """The codes of the requests that a servo understands."""

    PING = 0x01
    READ = 0x02
    WRITE = 0x03
    SYNC_READ = 0x82
    SYNC_WRITE = 0x83


class Fault(IntFlag):
    """The fault bits that come with each reply."""

    VOLTAGE = 1
    ENCODER = 2
    HEAT = 4
    CURRENT = 8
    OVERLOAD = 32


class Register(Enum):
    """A servo's registers, each with its address, its size in bytes and any sign bit."""

    FIRMWARE_MAJOR = (0, 1)
    FIRMWARE_MINOR = (1, 1)
    MODEL = (3, 2)
    ID = (5, 1)
    MIN_POSITION = (9, 2)
    MAX_POSITION = (11, 2)
    MAX_DECIVOLTS = (14, 1)
    MIN_DECIVOLTS = (15, 1)
    MAX_TORQUE_PERMILLE = (16, 2)
    PHASE = (18, 1)
    POSITION_GAIN = (21, 1)
    CURRENT_LIMIT = (28, 2)
    HOMING_OFFSET = (31, 2, 11)
    MODE = (33, 1)
    OVERLOAD_PERCENT = (36, 1)
    TORQUE_ON = (40, 1)
    ACCELERATION = (41, 1)
    GOAL = (42, 2, 15)
    SPEED_CAP = (46, 2, 15)
    TORQUE_LIMIT_PERMILLE = (48, 2)
    EEPROM_LOCKED = (55, 1)
    POSITION = (56, 2, 15)
    LOAD_PERMILLE = (60, 2, 10)
    DECIVOLTS = (62, 1)
    TEMPERATURE_C = (63, 1)
    MAX_ACCELERATION = (85, 1)

    def __init__(self, address: int, size: int, sign_bit: int | None = None) -> None:
        self.address = address
        self.size = size
        self.sign_bit = sign_bit

    def encode(self, value: int) -> bytes:
        raw = value if self.sign_bit is None else to_sign_magnitude(value, self.sign_bit)
        return raw.to_bytes(self.size, "little")

    def decode(self, block: bytes, block_address: int) -> int:
        """Takes this register's value out of the bytes that were read from `block_address` on."""
        start = self.address - block_address
        raw = int.from_bytes(block[start : start + self.size], "little")
        return raw if self.sign_bit is None else from_sign_magnitude(raw, self.sign_bit)


def to_sign_magnitude(value: int, sign_bit: int) -> int:
    if abs(value) >> sign_bit:
        raise ValueError(f"{value} does not fit below sign bit {sign_bit}")
    return abs(value) | (value < 0) << sign_bit


def from_sign_magnitude(raw: int, sign_bit: int) -> int:
    magnitude = raw & ((1 << sign_bit) - 1)
    return -magnitude if raw >> sign_bit & 1 else magnitude


def ping(servo_id: int) -> bytes:
    return _frame(servo_id, Instruction.PING, b"")


def read(servo_id: int, address: int, count: int) -> bytes:
    return _frame(servo_id, Instruction.READ, bytes([address, count]))


def write(servo_id: int, address: int, data: bytes) -> bytes:
    return _frame(servo_id, Instruction.WRITE, bytes([address]) + data)


def sync_read(servo_ids: Iterable[int], address: int, count: int) -> bytes:
    return _frame(BROADCAST_ID, Instruction.SYNC_READ, bytes([address, count, *servo_ids]))


def sync_write(address: int, data_by_id: Mapping[int, bytes]) -> bytes:
    (count,) = {len(data) for data in data_by_id.values()}
    entries = b"".join(bytes([servo_id]) + data for servo_id, data in data_by_id.items())
    return _frame(BROADCAST_ID, Instruction.SYNC_WRITE, bytes([address, count]) + entries)


def _frame(servo_id: int, instruction: Instruction, parameters: bytes) -> bytes:
    body = bytes([servo_id, len(parameters) + 2, instruction]) + parameters
    return _HEADER + body + bytes([_checksum(body)])


def _checksum(body: bytes | bytearray) -> int:
    return ~sum(body) & 0xFF


@dataclass(frozen=True)
class Reply:
    """One servo's answer to a request."""

    servo_id: int
    faults: Fault
    data: bytes


class ReplyParser:
    """Finds the replies that carry `data_size` bytes, however the stream is split or damaged.

    Knowing the size means that a corrupt length byte cannot swallow the good frames behind it.
    Some adapters echo each request, which can look just like a reply: pass it as `request`.
    """

    def __init__(self, data_size: int, request: bytes = b"") -> None:
        self._frame_size = data_size + REPLY_OVERHEAD_BYTES
        self._request = request
        self._pending = bytearray()

    def feed(self, data: bytes) -> list[Reply]:
        pending = self._pending
        pending += data
        replies = []
        while (start := pending.find(_HEADER)) >= 0 and len(pending) - start >= self._frame_size:
            frame = pending[start : start + self._frame_size]
            fits = frame[2] < BROADCAST_ID and frame[3] == self._frame_size - 4
            if fits and _checksum(frame[2:-1]) == frame[-1]:
                if frame != self._request:
                    replies.append(Reply(frame[2], Fault(frame[4]), bytes(frame[5:-1])))
                del pending[: start + self._frame_size]
            else:
                del pending[: start + 1]
        del pending[: -self._frame_size]
        return replies
