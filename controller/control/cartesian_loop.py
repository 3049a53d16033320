"""Drives an arm that is sent straight moves: one command at a time, ticking until it is done."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from calibration.cartesian.commands import Command, Grip, LinearMove, Release
from calibration.cartesian.reach import problem_on_move
from calibration.cartesian.workspace import Workspace
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from controller.arms.cartesian_arm import CartesianArm
from controller.control.interlock import Interlock
from controller.control.loop import BlockedError, ControlLoop, Health, PositionLostError
from controller.errors import DeviceError
from controller.vision.hand_watch.arm_zone import ArmPose
from firmware_protocol.clock import Clock

TEACHING_SPEED_MM_S = 100.0
"""The fastest that the tool moves while a person may be reaching in."""

_ARRIVED_MM = 1.5
_LONGEST_PAUSE_S = 10.0
_SLOWEST_MM_S = 2.0
"""A printer's Z axis is hardly faster."""
_LONGEST_START_UP_S = 300.0


class CartesianLoop(ControlLoop):
    """Sends one linear move or tool command at a time, and refuses any that is out of reach."""

    def __init__(
        self,
        connect: Callable[[], CartesianArm],
        workspace: Workspace,
        widest_gap_mm: float,
        clock: Clock,
        interlock: Interlock,
    ) -> None:
        super().__init__(clock, interlock)
        self._connect = connect
        self._workspace = workspace
        self.arm = connect()
        self.state = self.arm.poll()
        self.gripping = False
        """True from when a grip is sent until a release has ended, or the arm is lost."""
        self._open_gap_mm = widest_gap_mm
        self._button_was_down = False
        self._suspicion: str | None = None
        self._target_mm: Vector | None = None
        self._is_braking = self._is_homing = False
        self._earlier_bad_exchanges = 0

    @property
    def health(self) -> Health:
        return Health(bad_exchanges=self._earlier_bad_exchanges + self.arm.bad_exchanges)

    @property
    def warnings(self) -> list[str]:
        return self.arm.warnings

    @property
    def is_moving(self) -> bool:
        return self.state.busy and not self._is_braking

    def pose(self) -> ArmPose:
        busy = self.state.busy
        target_mm = self._target_mm if busy else None
        return ArmPose(
            self.state.point_mm,
            self.energized and not busy,
            target_mm,
            is_homing=busy and self._is_homing,
        )

    @property
    def point_mm(self) -> Vector:
        """Gives the tool's point, or raises `PositionLostError`."""
        if self.state.point_mm is None:
            raise self._lost()
        return self.state.point_mm

    def distrust(self, suspicion: str) -> None:
        """Counts the position as lost, though the arm believes that it knows it."""
        self._suspicion = suspicion
        self._exchange()

    def energize(self) -> None:
        """Gets ready to move, and ends at a standstill so that `point_mm` is exact."""
        self.check_may_move()
        self.tick()
        self._finish(_LONGEST_PAUSE_S)
        if self.state.point_mm is None:
            raise self._lost()
        self.energized = True

    def start_up(self) -> None:
        self.energized = False
        self.tick()
        self._finish(_LONGEST_PAUSE_S)
        if self.state.point_mm is None:
            # Homing and powering up cannot be slowed down, so nobody may be reaching in.
            with self.interlock.teaching(False):
                self._find_position()
        self.energize()

    def _find_position(self) -> None:
        self.check_may_move()
        # A disk that is still held may be on a peg, and would drag the board along.
        self._send(Release(self._open_gap_mm))
        self._finish(_LONGEST_PAUSE_S)
        try:
            self._begin(self.arm.start_up, is_homing=True)
            self._finish(_LONGEST_START_UP_S)
        except KeyboardInterrupt:
            self.hold()
            raise
        self._suspicion = None

    def go_limp(self) -> None:
        self.energized = False
        if not (self.gripping or self.state.busy):
            self.arm.relax()

    def hold(self) -> None:
        if self.state.busy:
            self._is_braking = True
            self.arm.hold()

    def open_jaws(self) -> None:
        self._finish_while_stopped()
        self._send(Release(self._open_gap_mm))
        self._finish_while_stopped()
        self.gripping = False

    def reconnect(self) -> None:
        self.energized = False
        arm = self._connect()
        self.arm, self._earlier_bad_exchanges = arm, self.health.bad_exchanges
        self._exchange()

    def carry_out(self, command: Command) -> None:
        """Carries out one command to its end. The arm must be energized."""
        self.check_may_move()
        start_mm, longest_s = self.point_mm, _LONGEST_PAUSE_S
        if isinstance(command, LinearMove):
            if problem := problem_on_move(self._workspace, start_mm, command.point_mm):
                raise BlockedError(
                    Message(
                        "The arm cannot go on from where it is: {problem}. Switch it off, move it "
                        "clear of the board by hand, and switch it on again.",
                        problem=problem,
                    )
                )
            longest_s += float(np.linalg.norm(command.point_mm - start_mm)) / _SLOWEST_MM_S
        self._send(command)
        self._finish(longest_s)
        end_mm = self.point_mm
        if isinstance(command, Release):
            self.gripping = False
        if isinstance(command, LinearMove):
            short_mm = float(np.linalg.norm(command.point_mm - end_mm))
            if short_mm > _ARRIVED_MM:
                raise BlockedError(
                    Message(
                        "The arm stopped {short_mm:.0f} mm short of where it was sent. Check that "
                        "its limits in the rig file are the machine's own.",
                        short_mm=short_mm,
                    )
                )

    def _send(self, command: Command) -> None:
        match command:
            case LinearMove(point_mm, speed_mm_s):
                if self.interlock.is_slowed:
                    speed_mm_s = min(speed_mm_s, TEACHING_SPEED_MM_S)
                self._begin(lambda: self.arm.go(point_mm, speed_mm_s), point_mm)
            case Grip(gap_mm):
                self.gripping = True
                self._begin(lambda: self.arm.grip(gap_mm))
            case Release(gap_mm):
                self._open_gap_mm = gap_mm
                self._begin(lambda: self.arm.release(gap_mm))

    def _begin(
        self,
        command: Callable[[], None],
        target_mm: Vector | None = None,
        *,
        is_homing: bool = False,
    ) -> None:
        self._target_mm, self._is_homing, self._is_braking = target_mm, is_homing, False
        self.state = replace(self.state, busy=True)  # From here on, Ctrl-C must hold the arm.
        command()
        self._button_was_down = False  # If it is still down, that is a new stop.
        self._exchange()

    def _finish(self, longest_s: float) -> None:
        if not self.wait_until(lambda: not self.state.busy, longest_s):
            self.hold()
            raise DeviceError(
                Message(
                    "The arm is still busy after {seconds:.0f} s. Switch it off and on again.",
                    seconds=longest_s,
                )
            )
        self.check_may_move()  # The device's own button also ends a command.

    def _finish_while_stopped(self) -> None:
        deadline_s = self.clock.now_s() + _LONGEST_PAUSE_S
        while self.state.busy and self.clock.now_s() < deadline_s:
            self.tick_while_stopped()

    def _exchange(self) -> None:
        self.state = self.arm.poll()
        if self._suspicion:
            self.state = replace(self.state, point_mm=None)
        if self.state.stop_input and not self._button_was_down:
            self.stop.press()
        self._button_was_down = self.state.stop_input
        if self.state.point_mm is None:
            self.gripping = False

    def _check_progress(self) -> None:
        if self.energized and self.state.point_mm is None:
            raise self._lost()

    def _lost(self) -> PositionLostError:
        self.energized = False
        return PositionLostError(sentences(self._suspicion or "", self.arm.start_up_effect))
