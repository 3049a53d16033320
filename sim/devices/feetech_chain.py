"""Emulates a chain of Feetech servos on one wire: bytes in, bytes out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sim.devices.sts3215 import BAUD, ID, REPLY_LEVEL, Quirks, Sts3215

_EVERYONE = 254
_PING, _READ, _WRITE, _DEFER, _ACT, _SYNC_READ, _SYNC_WRITE = 1, 2, 3, 4, 5, 0x82, 0x83
_BAUD_RATES = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400)
_STALE_S = 0.01
"""A servo gives up on a frame whose next byte is this late."""


class FeetechChain:
    """The `Emulator` for a servo bus. It passes each frame to the servos that it is for."""

    def __init__(self, servos: Sequence[Sts3215], quirks: Quirks, rng: np.random.Generator) -> None:
        self.servos = servos
        self.powered = True
        self.baud = _BAUD_RATES[0]
        self._quirks = quirks
        self._rng = rng
        self._heard = self._answer = b""
        self._heard_s = 0.0
        self._deferred: dict[int, bytes] = {}

    def port_opened(self, time_s: float) -> None:
        """Does nothing, since the servos cannot tell."""

    def receive(self, data: bytes, time_s: float) -> None:
        if time_s - self._heard_s > _STALE_S:
            self._heard = b""
        self._heard, self._heard_s = self._heard + data, time_s
        self._answer += data if self._quirks.adapter_echoes else b""
        while (frame := self._next_frame()) is not None:
            self._answer += self._obey(frame)

    def transmit(self, time_s: float) -> bytes:
        answer, self._answer = self._answer, b""
        return answer

    def _next_frame(self) -> bytes | None:
        """Takes the next whole frame, from its id to its checksum, or gives None."""
        while len(self._heard) >= 4:
            first, second, servo_id, length = self._heard[:4]
            if first != 255 or second != 255 or servo_id == 255 or length < 2:
                self._heard = self._heard[1:]
            elif len(self._heard) < length + 4:
                return None
            else:
                frame, self._heard = self._heard[2 : length + 4], self._heard[length + 4 :]
                return frame
        return None

    def _obey(self, frame: bytes) -> bytes:
        servo_id, instruction, parameters = frame[0], frame[2], frame[3:-1]
        listening = self._who_is_listening()
        if sum(frame) % 256 != 255:
            answering = listening[servo_id] if self._quirks.bad_checksum_answered else []
            return self._together([_status(servo) for servo in answering if servo_id != _EVERYONE])
        if servo_id == _EVERYONE and instruction == _SYNC_READ and len(parameters) > 2:
            return self._sync_read(
                parameters[0], min(parameters[1], 250), [listening[i] for i in parameters[2:]]
            )
        if servo_id == _EVERYONE and instruction == _SYNC_WRITE and len(parameters) > 2:
            address, size = parameters[:2]
            for start in range(2, len(parameters) - size, size + 1):
                for servo in listening[parameters[start]]:
                    servo.write(address, parameters[start + 1 : start + 1 + size], synced=True)
            return b""
        replies = [self._serve(s, instruction, parameters) for s in listening[servo_id]]
        return self._together(replies) if servo_id != _EVERYONE or instruction == _PING else b""

    def _serve(self, servo: Sts3215, instruction: int, parameters: bytes) -> bytes:
        if instruction == _PING:
            return _status(servo)
        if instruction == _READ and len(parameters) == 2:
            return _status(servo, servo.read(parameters[0], min(parameters[1], 250)))
        if instruction == _DEFER and parameters:
            self._deferred[id(servo)] = parameters
        elif instruction == _WRITE and parameters:
            servo.write(parameters[0], parameters[1:])
        elif instruction == _ACT and (deferred := self._deferred.pop(id(servo), None)):
            servo.write(deferred[0], deferred[1:])
        return _status(servo) if servo.table[REPLY_LEVEL] else b""

    def _sync_read(self, address: int, count: int, asked: list[list[Sts3215]]) -> bytes:
        answer = b""
        for servos in asked:
            if not servos and self._quirks.silent_servo_ends_sync_read:
                break
            answer += self._together(
                [_status(servo, servo.read(address, count)) for servo in servos]
            )
        return answer

    def _who_is_listening(self) -> defaultdict[int, list[Sts3215]]:
        """Gives the servos that will take a frame for each id."""
        by_id = defaultdict(list)
        for servo in self.servos if self.powered else ():
            if servo.connected and _BAUD_RATES[servo.table[BAUD] % 8] == self.baud:
                by_id[_EVERYONE].append(servo)
                by_id[servo.table[ID]].append(servo)
        return by_id

    def _together(self, replies: list[bytes]) -> bytes:
        """Gives what is heard when servos that share an id answer at once.

        An owner saw four replies in ten go wrong.
        """
        if len(replies) > 1 and self._rng.random() < 0.4:
            return self._rng.bytes(len(replies[0]))
        return replies[0] if replies else b""


def _status(servo: Sts3215, data: bytes = b"") -> bytes:
    body = bytes([servo.table[ID], len(data) + 2, servo.fault_bits, *data])
    return bytes([255, 255, *body, 255 - sum(body) % 256])
