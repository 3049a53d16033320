"""Emulates a myCobot 280 M5's firmware, from the maker's SDK and documents and owners' reports.

The firmware's source is not public. Where the SDK leaves its behaviour open, `Quirks` chooses.
"""

import struct
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sim.devices import mycobot_motion as motion
from sim.devices.mycobot_motion import Path, RefusedMoveError
from sim.transforms import Array

_START_UP_S, _BASE_RESTART_S = 3.0, 1.5
_RELAY_S = 0.012
_STALE_S = 0.02
_TOP_SPEED_DEG_S = 150.0
_ABSURD_Z_MM = -1867.0
_DATA_SIZES = {0x16: 1, 0x22: 13, 0x24: 4, 0x25: 14, 0x2A: 13, 0x66: 2, 0x67: 2, 0x85: 1, 0x89: 1}
_DATA_SIZES[0xA0] = 2
_POSE_SCALES = np.array([10, 10, 10, 100, 100, 100])


@dataclass(frozen=True)
class Quirks:
    """The behaviour that the SDK leaves open, or that differs from one arm to the next."""

    acknowledges_commands: bool = True
    base_restarts_on_open: bool = False
    top_speed_mm_s: float = 160.0
    missed_reads: float = 0.01
    absurd_reads: float = 0.005
    """Each of these two is a share of all the readings of the pose."""


class MyCobot:
    """The `Emulator` for a myCobot 280."""

    baud = 115_200

    def __init__(
        self,
        read_encoders_deg: Callable[[], Array],
        read_opening: Callable[[], float],
        quirks: Quirks,
        rng: np.random.Generator,
    ) -> None:
        """Switches the arm on.

        `read_opening` gives the share of its stroke that a gripper is open by.
        """
        self._read_encoders_deg, self._read_opening = read_encoders_deg, read_opening
        self._quirks, self._rng = quirks, rng
        self._heard, self._heard_s = b"", 0.0
        self._replies: deque[tuple[float, bytes]] = deque()
        self.power(True, -_START_UP_S)

    def power(self, on: bool, time_s: float) -> None:
        self.goals_deg: Array | None = None
        """None while the servos are limp."""
        self.opening: float | None = None
        self.low_pins: set[int] = set()
        self.error = 0
        self._listens_from_s = time_s + _START_UP_S if on else float("inf")
        self._newest_wins = self._paused = False
        self._path: Path | None = None
        self._waiting: deque[tuple[int, bytes]] = deque()
        self._replies.clear()

    def port_opened(self, time_s: float) -> None:
        if self._quirks.base_restarts_on_open:  # The wrist's controller goes on holding the arm.
            self._listens_from_s = max(self._listens_from_s, time_s + _BASE_RESTART_S)
            self.low_pins.clear()

    def receive(self, data: bytes, time_s: float) -> None:
        if time_s < self._listens_from_s:
            return
        heard = (self._heard if time_s - self._heard_s < _STALE_S else b"") + data
        while len(heard) >= 3 and (heard[:2] != b"\xfe\xfe" or len(heard) >= heard[2] + 3):
            end = heard[2] + 3
            if heard[:2] != b"\xfe\xfe" or end < 5 or heard[end - 1] != 0xFA:
                heard = heard[1:]
                continue
            command, given, heard = heard[3], heard[4 : end - 1], heard[end:]
            if len(given) == _DATA_SIZES.get(command, 0) and (reply := self._serve(command, given)):
                frame = bytes([0xFE, 0xFE, len(reply) + 2, command, *reply, 0xFA])
                self._replies.append((time_s + _RELAY_S, frame))
        self._heard, self._heard_s = heard, time_s

    def transmit(self, time_s: float) -> bytes:
        said = b""
        while self._replies and self._replies[0][0] <= time_s:
            said += self._replies.popleft()[1]
        return said

    def advance(self, duration_s: float) -> None:
        """Moves the servos' goals along the present path, or begins the next move."""
        if self._path is None and self._waiting:
            self._plan(*self._waiting.popleft())
        if self._path and not self._paused:
            self.goals_deg = self._path.advance(duration_s)
            self._path = None if self._path.is_done else self._path

    def _serve(self, command: int, given: bytes) -> bytes:
        """Gives the data of the reply, or nothing if there is none."""
        if (answer := self._answer(command, given)) is not None:
            return answer
        is_known = self._obey(command, given)
        return b"\x01" if is_known and self._quirks.acknowledges_commands else b""

    def _answer(self, command: int, given: bytes) -> bytes | None:
        match command:
            case 0x07:
                return bytes([self.error])
            case 0x12 | 0x51:
                return bytes([self.goals_deg is not None])
            case 0x14:
                return b"\x01"
            case 0x20:
                return _packed(self._read_encoders_deg() * 100)
            case 0x23:
                pose, luck = motion.pose_of(self._read_encoders_deg()), self._rng.random()
                pose[2] = _ABSURD_Z_MM if luck < self._quirks.absurd_reads else pose[2]
                return (
                    b""
                    if 1 - luck < self._quirks.missed_reads
                    else _packed(np.multiply(pose, _POSE_SCALES))
                )
            case 0x2A:
                angles_deg, wanted = self._read_encoders_deg(), _unpacked(given)
                if given[12]:
                    off_mm = wanted[:3] / 10 - motion.pose_of(angles_deg)[:3]
                    return bytes([bool(abs(off_mm).max() < 10)])
                return bytes([bool(abs(wanted / 100 - angles_deg).max() < 2)])
            case 0x2B:
                return bytes([bool(self._path or self._waiting) and not self._paused])
            case 0x65:
                return bytes([round(100 * self._read_opening())])
            case 0x69:
                return bytes(
                    [self.opening is not None and abs(self.opening - self._read_opening()) > 0.01]
                )
        return None

    def _obey(self, command: int, given: bytes) -> bool:
        match command:
            case 0x08:
                self.error = 0
            case 0x10 if self.goals_deg is None:
                self.goals_deg = self._read_encoders_deg()
            case 0x11 | 0x13:
                self._stop()
                self.goals_deg = None
            case 0x16:
                self._newest_wins = given == b"\x01"
            case 0x22 | 0x24 | 0x25:
                if self._newest_wins:
                    self._stop()
                self._waiting.append((command, given))
            case 0x26 | 0x28:
                self._paused = command == 0x26
            case 0x29:
                self._stop()
            case 0x66:
                self.opening = float(given[0] == 0)
            case 0x67:
                self.opening = min(given[0] / 100, 1)
            case 0xA0:
                (self.low_pins.discard if given[1] else self.low_pins.add)(given[0])
            case _:
                return command in (0x10, 0x85, 0x89)
        return True

    def _stop(self) -> None:
        self._path, self._paused = None, False
        self._waiting.clear()

    def _plan(self, command: int, given: bytes) -> None:
        if (start_deg := self.goals_deg) is None:
            return
        share = min(max(given[3 if command == 0x24 else 12], 1), 100) / 100
        try:
            if command == 0x22:
                end_deg = _unpacked(given) / 100
            else:
                pose = (
                    _unpacked(given) / _POSE_SCALES if command == 0x25 else self._with_axis(given)
                )
                speed_mm_s = share * self._quirks.top_speed_mm_s
                path = motion.straight_path(start_deg, pose.tolist(), speed_mm_s)
                if command == 0x24 or given[13]:
                    self._path = path
                    return
                end_deg = path.waypoints_deg[-1]
            self._path = motion.joint_path(start_deg, end_deg, share * _TOP_SPEED_DEG_S)
        except RefusedMoveError as refusal:
            self.error = refusal.code

    def _with_axis(self, given: bytes) -> Array:
        pose, axis = np.array(motion.pose_of(self._read_encoders_deg())), (given[0] - 1) % 6
        pose[axis] = int.from_bytes(given[1:3], signed=True) / _POSE_SCALES[axis]
        return pose


def _packed(values: Array) -> bytes:
    return struct.pack(">6h", *map(int, values))


def _unpacked(data: bytes) -> Array:
    return np.array(struct.unpack(">6h", data[:12]), float)
