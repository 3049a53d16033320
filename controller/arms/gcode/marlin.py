"""Drives a machine that runs Marlin 2, such as a 3D printer.

Marlin has no feed hold, and its quick stop loses the position. So a move is fed to it in short
pieces, just ahead of the head, and it is stopped by being fed no more.
"""

import math

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.schema import Rig
from controller.arms.gcode import settings
from controller.arms.gcode.marlin_channel import MarlinChannel
from controller.arms.tasks import Task, TaskArm, along
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.framing import words
from firmware_protocol.link import Link
from firmware_protocol.marlin import Notice

_BOOT_S, _GREETING_S = 2.5, 10.0
_WATCH_S = 0.5
_MOST_UNANSWERED = 10
_PIECE_S, _LEAD_S = 0.05, 0.15
_NEAR_MM, _WORTH_SAYING_MM = 0.02, 0.05
_SLOW_Z_MM_S = 10
_ASSUMED_LIMITS = {
    201: {"X": 500.0, "Y": 500.0, "Z": 100.0},
    203: {"X": 100.0, "Y": 100.0, "Z": 5.0},
    204: {"T": 500.0},
}
"""The limits of a slow printer, assumed for a build that does not report its own."""
_SILENT = Message("Marlin has stopped answering. Check its power and its USB cable.")


class MarlinArm(TaskArm):
    """Drives a Marlin machine as a `CartesianArm`."""

    _channel: MarlinChannel

    def __init__(self, link: Link, clock: Clock, rig: Rig) -> None:
        super().__init__(clock, settings.workspace(rig))
        self._rig, self._settings = rig, settings.settings(rig)
        self._channel = MarlinChannel(link, self._timer)
        self._homing_effect = Message(
            "The head will rise {lift_mm:.0f} mm, cross the bed to its homing switches, and go "
            "down to the bed there.",
            lift_mm=settings.homing_lift_mm(rig),
        )
        self._notices: list[Notice] = []
        self._finish(self._greet(), lambda: self._notices.extend(self._channel.listen()))
        if 203 not in self._channel.limits:
            self.warnings.append(Message("Marlin does not answer M503, so it is driven slowly."))
        elif (z_mm_s := self._limits(203)[2]) < _SLOW_Z_MM_S:
            self.warnings.append(
                Message(
                    "Z is limited to {speed_mm_s:g} mm/s, so play will be slow. If the machine can "
                    "go faster, raise it with M203 and save it with M500.",
                    speed_mm_s=z_mm_s,
                )
            )

    def _greet(self) -> Task[None]:
        # Opening the port restarts most boards, and their bootloader would take anything sent.
        yield from self._timer.until(lambda: Notice.STARTED in self._notices, _BOOT_S)
        if not (yield from self._channel.renumber(_GREETING_S)):
            raise DeviceError(
                Message(
                    "Marlin does not answer. Switch the machine off and on again, and check its port "
                    "and `baud` in [gcode]: most use 115200 or 250000. It must be Marlin 2 or later."
                )
            )
        for _ in range(3):
            if not self._channel.limits and "M503" not in self._channel.unknown:
                self._channel.send("M503")
                yield from self._timer.until(lambda: len(self._channel.limits) == 3, 1.0)

    def _limits(self, code: int) -> list[float]:
        told = self._channel.limits.get(code, {})
        return [told.get(letter) or assumed for letter, assumed in _ASSUMED_LIMITS[code].items()]

    def _listen(self) -> None:
        channel = self._channel
        for notice in channel.listen():
            if notice is Notice.HALTED:
                raise _halted()
            self._lose(
                Message("Marlin has restarted.")
                if notice is Notice.STARTED
                else Message("Marlin refuses to move.")
            )
        # A build that never says `busy` is silent for as long as it homes.
        if channel.unanswered > _MOST_UNANSWERED * (10 if self._doing == "homing" else 1):
            raise DeviceError(_SILENT)

    def _keep_watch(self) -> Task[None]:
        channel = self._channel
        while True:
            is_due = self._clock.now_s() - channel.written_s > _WATCH_S
            if is_due and channel.numbered and channel.caught_up:
                channel.send_mark()
            yield

    def _ready(self) -> Task[None]:
        if not (yield from self._channel.renumber(_GREETING_S / 2)):
            raise DeviceError(_SILENT)

    def _home(self) -> Task[None]:
        yield from self._ready()
        # M999 revives a printer that has stopped, and M113 has it say `busy` every second.
        self._channel.send("M999 S1", "M113 S1", *settings.set_up_lines(self._rig))
        yield from self._channel.round_trip()
        self._channel.send(settings.homing_line(self._rig))
        home_mm = yield from self._settled_mm()
        self._doing = "moving"  # From here on a stop needs no halt.
        # It has homed downwards, and anything but straight up could meet a peg.
        clear_mm = np.array([*home_mm[:2], max(home_mm[2], self._settings.rest_mm[2])])
        self._found((yield from self._feed(home_mm, clear_mm, math.inf)))

    def _abort_homing(self) -> Task[None]:
        """Halts the board and raises, since nothing gentler interrupts G28."""
        for _ in range(5):
            self._channel.halt()
            yield from self._timer.pause(0.1)
        raise _halted()

    def _move_straight(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[None]:
        self._point_mm = yield from self._feed(start_mm, end_mm, speed_mm_s)

    def _feed(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[Vector]:
        """Sends a move in short pieces, just ahead of the head, and gives where it ended.

        That is short of `end_mm` if a soft endstop clipped the move.
        """
        by_mm = end_mm - start_mm
        length_mm = math.hypot(*by_mm)
        if length_mm < _NEAR_MM:
            return start_mm
        speed_mm_s = min(speed_mm_s, along(by_mm, self._limits(203)))
        ramp_mm_s2 = min(along(by_mm, self._limits(201)), *self._limits(204))
        # It must be able to stop within what it has been fed, or it would never reach the speed.
        speed_mm_s = min(speed_mm_s, 2 * ramp_mm_s2 * (_LEAD_S - _PIECE_S))
        pieces = math.ceil(length_mm / (speed_mm_s * _PIECE_S))
        fed_until_s, told = -math.inf, dict(zip("XYZF", [*start_mm.tolist(), 0], strict=True))
        for piece in range(1, pieces + 1):
            while not self._channel.caught_up or fed_until_s - self._clock.now_s() > _LEAD_S:
                yield
            # The checksum misses two like bytes lost together, so only what has changed is risked.
            values = [*(start_mm + by_mm * piece / pieces).tolist(), math.ceil(speed_mm_s * 60)]
            least = _WORTH_SAYING_MM if piece < pieces else 0
            news = {w: v for w, v in zip(told, values, strict=True) if abs(v - told[w]) > least}
            told |= news
            self._channel.send(f"G1 {words(**news)}".strip())
            if fed_until_s < self._clock.now_s():  # From rest.
                fed_until_s = self._clock.now_s() + speed_mm_s / ramp_mm_s2 / 2
            fed_until_s += length_mm / pieces / speed_mm_s
            if self._point_mm is not None:
                self._point_mm = np.array([told[axis] for axis in "XYZ"])
        return (yield from self._settled_mm(end_mm))

    def _stop(self) -> Task[Vector]:
        return self._settled_mm(self._point_mm)

    def _settled_mm(self, expected_mm: Vector | None = None) -> Task[Vector]:
        """Waits until the head is at rest, and gives its position.

        An unexpected position is believed only when it is reported three times running.
        """
        channel, owed = self._channel, 1
        channel.send("M400")
        for _ in range(20):
            channel.position = None
            yield from channel.round_trip("M114")
            if channel.position:
                told_mm = np.array(channel.position.point_mm)
                if expected_mm is None or abs(told_mm - expected_mm).max() >= _NEAR_MM:
                    expected_mm, owed = told_mm, 2
                elif not (owed := owed - 1):
                    return expected_mm
        raise DeviceError(Message("Marlin does not say where it is (M114). Check its USB cable."))

    def _work_tool(self, gap_mm: float, *, gripping: bool) -> Task[None]:
        yield from self._ready()
        commands = settings.tool_commands(self._rig, gap_mm, gripping=gripping)
        self._channel.send(*commands)  # It is at rest: outputs do not wait for moves.
        yield from self._channel.round_trip()
        if lacking := self._channel.unknown.intersection(commands):
            raise DeviceError(
                Message(
                    "This build of Marlin does not know `{command}`. Change `grip` and `release` "
                    "in [gcode], or build it with that feature.",
                    command=min(lacking),
                )
            )
        yield from self._timer.pause(self._settings.tool_wait_s)


def _halted() -> DeviceError:
    return DeviceError(
        Message(
            "Marlin has halted, as it does when homing is stopped or fails. If connecting again does "
            "not restart it, switch it off and on."
        )
    )
