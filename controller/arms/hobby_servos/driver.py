"""The driver for arms of hobby servos on our Arduino firmware.

The servos report nothing. The position given here is what the pulses ask for, and only the camera
can tell whether the arm is there.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from calibration.cartesian.hobby_servo_kinematics import servo_kinematics
from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.schema import Rig, required
from controller.arms.cartesian_arm import CartesianState
from controller.arms.hobby_servos import segments
from controller.arms.hobby_servos.board import Segment, ServoBoard
from controller.arms.hobby_servos.segments import Timed
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link
from firmware_protocol.register_map import State

_SETTLING_MS = 160
_JAW_SETTLING_MS = 200
_PUMP_OR_MAGNET_MS = 400
_IDLE_POLL_S = 0.1
_JAW_SLACK_SHARE = 0.04
"""Play and the fingers' swing leave the jaws wider than they are told, by this share of the stroke."""


class ServoArm:
    """Drives an arm of hobby servos as a `CartesianArm`."""

    start_up_effect = Message(
        "The servos will jump to the rest pose at full speed, from wherever they lie, and the "
        "tool will let go. Lay the arm near that pose first."
    )

    def __init__(self, link: Link, clock: Clock, rig: Rig) -> None:
        self._kinematics = servo_kinematics(rig)
        self._servos = self._kinematics.servos
        self._play_mm = required(rig.arm, "arm").play_mm
        self._open_mm = required(rig.tool, "tool").size_mm
        self._clock = clock
        self._board = ServoBoard(link, clock, self._servos)
        self._polled_s = clock.now_s()
        self._unfinished: Callable[[], None] | None = None
        """Gives the command under way again, from wherever the arm has got to."""
        self._goal_mm: Vector | None = None
        """Exactly where the last move was to end, unless it was cut short."""

    @property
    def warnings(self) -> list[str]:
        if not self._board.resets:
            return []
        return [
            Message(
                "The Arduino has reset by itself. The usual cause is servos that draw on its "
                "supply: give them one of their own."
            )
        ]

    @property
    def bad_exchanges(self) -> int:
        return self._board.bad_exchanges

    def poll(self) -> CartesianState:
        board, now_s = self._board, self._clock.now_s()
        if board.busy or now_s - self._polled_s >= _IDLE_POLL_S:
            self._polled_s = now_s
            board.poll()
        if not board.busy and self._unfinished:
            self._finish(self._unfinished)
        if not board.powered:
            self._goal_mm = None
            return CartesianState(None, board.busy, board.stopped)
        return CartesianState(self._point_mm, board.busy, board.stopped)

    def start_up(self) -> None:
        posture = {**self._kinematics.posture(self._kinematics.rest_mm), "jaws": self._open_mm}
        self._unfinished = None
        self._board.start({n: s.pulse_us(posture[n]) for n, s in self._servos.fitted.items()})

    def go(self, point_mm: Vector, speed_mm_s: float) -> None:
        status = self._board.status
        if not self._board.powered:
            return  # A reset has just cost it its position, which the next poll reports.
        timed = segments.move(
            self._kinematics,
            status.pulses_us,
            (self._point_mm, point_mm),
            speed_mm_s,
            self._play_mm,
        )
        self._begin(timed, _SETTLING_MS, status.tool_on, partial(self.go, point_mm, speed_mm_s))
        self._goal_mm = point_mm.copy()

    def grip(self, gap_mm: float) -> None:
        self._work_tool(gap_mm - _JAW_SLACK_SHARE * self._open_mm, on=True)

    def release(self, gap_mm: float) -> None:
        self._work_tool(gap_mm, on=False)

    def hold(self) -> None:
        self._unfinished = self._goal_mm = None
        self._board.hold()

    def relax(self) -> None:
        """Does nothing, since a hobby servo gives way without its pulses and the arm would fall."""

    def close(self) -> None:
        if self._board.busy:
            with suppress(LinkError, DeviceError):
                self.hold()

    @property
    def _point_mm(self) -> Vector:
        if self._goal_mm is not None and not self._unfinished:
            return self._goal_mm
        pulses_us = self._board.status.pulses_us
        return self._kinematics.point_mm(
            {name: servo.position(pulses_us[name]) for name, servo in self._servos.fitted.items()}
        )

    def _work_tool(self, gap_mm: float, *, on: bool) -> None:
        if not self._board.powered:
            return  # Nothing is gripped.
        pulses_us, again = self._board.status.pulses_us, partial(self._work_tool, gap_mm, on=on)
        if jaws := self._servos.jaws:
            timed = segments.sweep(pulses_us, {**pulses_us, "jaws": jaws.pulse_us(gap_mm)})
            self._begin(timed, _JAW_SETTLING_MS, False, again)
        else:
            self._begin([(1, pulses_us)], _PUMP_OR_MAGNET_MS, on, again)

    def _begin(self, timed: Timed, wait_ms: int, tool_on: bool, again: Callable[[], None]) -> None:
        self._unfinished = again
        self._board.move(Segment(*part, tool_on) for part in [*timed, (wait_ms, timed[-1][1])])

    def _finish(self, again: Callable[[], None]) -> None:
        self._unfinished = None
        if self._board.status.state is State.READY:
            return
        self._goal_mm = None
        if not self._board.stopped:
            again()  # The board held because this program stalled.
