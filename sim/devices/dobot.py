"""Emulates the controller of a Dobot Magician or Magician Lite: frames, a queue and alarms.

It speaks only when asked, and opening its port does not restart it.
"""

import math
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Protocol

from sim.devices.dobot_motion import Four, Model, Paths, Refused, Stroke

SUCTION, GRIPPER = 62, 63

_VERSION, _NAME, _POSE, _ALARMS, _HOME_PLACE, _HOME = 2, 7, 10, 20, 30, 31
_JOINT_RATES, _LINE_RATES, _JUMP, _PERCENTS, _MOVE, _WAIT = 80, 81, 82, 83, 84, 110
_START, _STOP, _FORCE_STOP, _CLEAR_QUEUE, _PROGRESS, _ROOM_LEFT = 240, 241, 242, 245, 246, 247
_READ, _WRITE_NOW, _WRITE_QUEUED = 0, 1, 3
_RESTART_ALARM = 0x00
_PARAMETER_SIZES = {
    _HOME_PLACE: 16,
    SUCTION: 2,
    GRIPPER: 2,
    _JOINT_RATES: 32,
    _LINE_RATES: 16,
    _JUMP: 8,
    _PERCENTS: 8,
    _MOVE: 17,
    _WAIT: 4,
}
_BOOT_S = 3.0
_HOMING_DEG_S, _HOMING_DEG_S2 = 40.0, 100.0


class Motors(Protocol):
    """The motors and angle sensors that the controller is wired to."""

    def turn_by(self, by_deg: Sequence[float]) -> None: ...

    def sensed_deg(self, *, exactly: bool) -> Four:
        """Gives the joints' angles, roughly by the sensors or exactly as homing finds them."""


class Dobot:
    """The `Emulator` for a Dobot's controller."""

    baud = 115200

    def __init__(self, model: Model, motors: Motors) -> None:
        self.model = model
        self.executed: list[tuple[int, bytes]] = []
        """The id and parameters of the latest queued commands to have begun, oldest first."""
        self.keeps_restart_alarm = False
        self.recounts = False
        """Whether emptying the queue takes its indices back to zero."""
        self._motors = motors
        self._time_s = 0.0
        self.power(True, -_BOOT_S)

    def power(self, on: bool, time_s: float) -> None:
        self.joints_deg = self._motors.sensed_deg(exactly=False)
        """The joints' angles, as it believes them to be."""
        self.alarms = {_RESTART_ALARM}
        self.pumps = {SUCTION: (False, False), GRIPPER: (False, False)}
        """For each tool, whether the pump runs, and whether it pulls."""
        self._ready_s = time_s + _BOOT_S if on else math.inf
        self._paths = Paths(self.model)
        self._home: Four = (250.0, 0.0, 50.0, 0.0)
        self._queue: deque[tuple[int, int, bytes]] = deque()
        self._issued = self._finished = 0
        self._running = False
        self._doing: Iterator[None] | None = None
        self._heard = self._said = b""

    def port_opened(self, time_s: float) -> None:
        self._said = b""

    def receive(self, data: bytes, time_s: float) -> None:
        self.run_to(time_s)
        if time_s < self._ready_s:
            return
        self._heard += data
        # A wrong length makes it wait for that many bytes, however many frames they belong to.
        while len(self._heard) >= 3:
            size = self._heard[2] + 4
            if self._heard[:2] != b"\xaa\xaa" or not 6 <= size <= 254:
                self._heard = self._heard[1:]
            elif len(self._heard) < size:
                break
            else:
                body, self._heard = self._heard[3:size], self._heard[size:]
                if sum(body) % 256 == 0:
                    self._answer(body[0], body[1], body[2:-1])
        self.run_to(time_s)

    def transmit(self, time_s: float) -> bytes:
        said, self._said = self._said, b""
        return said

    def run_to(self, time_s: float) -> None:
        """Carries out the queued commands up to that time."""
        self._time_s = max(self._time_s, time_s)
        while self._doing or (self._queue and self._running and not self._halted()):
            self._doing = self._doing or self._run_next()
            try:
                next(self._doing)
                return
            except StopIteration:
                self._doing = None

    def _halted(self) -> bool:
        return self.model.halts_on_alarm and bool(self.alarms - {_RESTART_ALARM})

    def _answer(self, number: int, control: int, parameters: bytes) -> None:
        if control == _READ:
            reply = self._read(number)
        elif number != _HOME and len(parameters) != _PARAMETER_SIZES.get(number, len(parameters)):
            reply = None
        elif control == _WRITE_QUEUED and (number in _PARAMETER_SIZES or number == _HOME):
            reply = self._store(number, parameters)
        elif control == _WRITE_NOW and (self._act(number) or self._set(number, parameters)):
            reply = b""
        else:
            reply = None
        if reply is not None:
            body = bytes([number, control, *reply])
            self._said += bytes([0xAA, 0xAA, len(body), *body, (256 - sum(body)) % 256])

    def _store(self, number: int, parameters: bytes) -> bytes | None:
        if len(self._queue) >= self.model.depth:
            return None
        self._issued += 1
        self._queue.append((self._issued, number, parameters))
        return struct.pack("<Q", self._issued)

    def _read(self, number: int) -> bytes | None:
        if number == _VERSION:
            return bytes([3, 7, 0, 1])
        if number == _NAME:
            return self.model.name + b"\0"
        if number == _POSE:
            return struct.pack("<8f", *self.model.pose(self.joints_deg), *self.joints_deg)
        if number == _ALARMS:
            self.alarms |= self.model.limit_alarms(self.joints_deg)
            return sum(1 << alarm for alarm in self.alarms).to_bytes(16, "little")
        if number == _PROGRESS:
            wrapped = self.model.index_wraps and (self._doing or not self._finished)
            return struct.pack("<Q", 2**64 - 1 if wrapped else self._finished)
        if number == _ROOM_LEFT:
            return struct.pack("<I", self.model.depth - len(self._queue))
        return None

    def _act(self, number: int) -> bool:
        if number == _ALARMS:
            self.alarms = {_RESTART_ALARM} if self.keeps_restart_alarm else set()
        elif number in (_START, _STOP):
            self._running = number == _START
        elif number == _FORCE_STOP:
            self._running, self._doing = False, None
        elif number == _CLEAR_QUEUE:
            self._queue.clear()
            if self.recounts:
                self._issued = self._finished = 0
        else:
            return False
        return True

    def _set(self, number: int, parameters: bytes) -> bool:
        values = struct.unpack_from(f"<{len(parameters) // 4}f", parameters)
        if number in self.pumps:
            self.pumps[number] = bool(parameters[0]), bool(parameters[1])
        elif number == _HOME_PLACE:
            self._home = values
        elif number == _JOINT_RATES:
            self._paths.joint_rates = values[0], values[4]
        elif number == _LINE_RATES:
            self._paths.line_rates = values[0], values[2]
        elif number == _JUMP:
            self._paths.jump_mm = values[0], values[1]
        elif number == _PERCENTS:
            self._paths.percents = values[0], values[1]
        return number in _PARAMETER_SIZES and number not in (_MOVE, _WAIT)

    def _run_next(self) -> Iterator[None]:
        index, number, parameters = self._queue.popleft()
        self.executed.append((number, parameters))
        del self.executed[:-2000]
        try:
            if number == _MOVE:
                mode, *target = struct.unpack("<B4f", parameters)
                for stroke in self._paths.strokes(mode, tuple(target), self.joints_deg):
                    yield from self._follow(stroke)
            elif number == _HOME:
                yield from self._find_home()
            elif number == _WAIT:
                yield from self._pause(struct.unpack("<I", parameters)[0] / 1000)
            else:
                self._set(number, parameters)
        except Refused as refused:
            self.alarms.add(refused.alarm)
            if self.model.halts_on_alarm:
                return
        self._finished = index

    def _find_home(self) -> Iterator[None]:
        """Homes: the base swings to its switch at whatever height the arm is, and only then it folds."""
        _, rear_deg, fore_deg, _ = self.joints_deg
        switch_deg = self.model.limits_deg[0][1] - 5
        for end_deg in ((switch_deg, rear_deg, fore_deg, 0.0), (switch_deg, 15.0, 15.0, 0.0)):
            yield from self._follow(
                Stroke(self.joints_deg, end_deg, _HOMING_DEG_S, _HOMING_DEG_S2, tuple)
            )
        yield from self._pause(1.5)
        self.joints_deg = self._motors.sensed_deg(exactly=True)
        home_deg = self.model.joints(self._home)
        yield from self._follow(
            Stroke(self.joints_deg, home_deg, _HOMING_DEG_S, _HOMING_DEG_S2, tuple)
        )

    def _follow(self, stroke: Stroke) -> Iterator[None]:
        began_s, duration_s = self._time_s, stroke.duration_s
        while self._time_s - began_s < duration_s:
            yield
            now_deg = stroke.joints_at(self._time_s - began_s)
            self._motors.turn_by([b - a for a, b in zip(self.joints_deg, now_deg, strict=True)])
            self.joints_deg = now_deg

    def _pause(self, duration_s: float) -> Iterator[None]:
        end_s = self._time_s + duration_s
        while self._time_s < end_s:
            yield
