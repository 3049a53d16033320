"""Drives a myCobot 280, with its suction pump or its gripper pointing straight down.

Commands have no checksum either, so each move is watched. An arm that strays from its line is
stopped and sent again, which is safe because every target is absolute and the newest one wins.

The servos hang a few millimetres short of their goals. That error hardly changes from one place to
the next, so it is what shows whether a move has arrived, and teaching the pegs takes it up.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.schema import Rig, required
from controller.arms.mycobot.channel import MyCobotChannel, Pose
from controller.arms.mycobot.reach import mycobot_reach
from controller.arms.tasks import Task, TaskArm
from controller.errors import DeviceError
from firmware_protocol import mycobot
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

_MM_S_PER_PERCENT = 2.0
"""The maker gives no figure. If the arm is slower than this, play is only slower."""
_START_UP_PERCENT, _GRIPPER_PERCENT = 20, 60
_ATTEMPTS = 5
_STILL_MM, _STILL_S = 0.6, 0.16
_SAME_ERROR_MM, _LARGEST_ERROR_MM = 2.0, 10.0
_STRAYED_MM, _STRAYED_DEG = 8.0, 8.0
_WATCH_S = 0.25
_UNANSWERED_IN_A_RESTART = 12
_POWER_ON_S = 1.0


class MyCobotArm(TaskArm):
    """Drives a myCobot 280 as a `CartesianArm`."""

    _channel: MyCobotChannel
    _homing_effect = Message("The arm will switch its motors on, rise, and swing to its rest pose.")

    def __init__(self, link: Link, clock: Clock, rig: Rig) -> None:
        self._reach = mycobot_reach(rig)
        super().__init__(clock, self._reach)
        self._settings, self._tool = self._reach.settings, required(rig.tool, "tool")
        self._channel = MyCobotChannel(link, self._timer, self._settings.flange_to_tool_mm)
        self._error_mm = np.zeros(3)
        """From where the tool was last sent to where the arm then read."""
        self._finish(self._greet())

    def close(self) -> None:
        if self._doing in ("moving", "homing", "stopping"):
            with suppress(LinkError):
                self._channel.stop_at_once()

    def _greet(self) -> Task[None]:
        if (yield from self._channel.read_number(mycobot.IS_WRIST_CONNECTED)) != 1:
            raise DeviceError(
                Message(
                    "The myCobot's base answers, but the controller in its wrist does not. Switch "
                    "it off and on. If that does not help, reinstall AtomMain with myStudio."
                )
            )
        yield from self._channel.tell(mycobot.STOP)

    def _listen(self) -> None:
        if self._point_mm is not None and self._channel.unanswered > _UNANSWERED_IN_A_RESTART:
            self._channel.stop_at_once()
            self._lose(Message("The myCobot fell silent, as it does when it restarts."))

    def _keep_watch(self) -> Iterator[None]:
        strays = 0
        while True:
            yield from self._timer.pause(_WATCH_S)
            pose = yield from self._channel.read_pose()
            if self._point_mm is not None:
                strays = strays + 1 if self._is_astray(pose, self._point_mm, self._point_mm) else 0
                if strays > 2:
                    self._lose(Message("The arm has been pushed out of its place."))
                yield from self._check_servos()

    def _check_servos(self) -> Task[None]:
        if not (yield from self._channel.read_number(mycobot.ARE_SERVOS_ON)):
            self._point_mm = None
            self._why_lost = self._why_lost or Message("The myCobot's motors have let go.")

    def _home(self) -> Task[None]:
        channel, rest_mm = self._channel, self._reach.rest_mm
        for _ in range(_ATTEMPTS):
            # Another program may have left it with a tool frame, or with a queue of moves.
            yield from channel.tell(
                mycobot.STOP, mycobot.USE_BASE_FRAME, mycobot.USE_FLANGE, mycobot.NEWEST_MOVE_WINS
            )
            if not (yield from channel.read_number(mycobot.ARE_SERVOS_ON)):
                yield from channel.tell(mycobot.POWER_ON)
                yield from self._timer.pause(_POWER_ON_S)
            yield from channel.tell(mycobot.CLEAR_ERROR)
            if not (yield from self._rise_clear()):
                continue
            yield from channel.tell(
                mycobot.move_joints(self._reach.posture(rest_mm), _START_UP_PERCENT)
            )
            pose = yield from self._settled_pose()
            if (
                math.dist(pose.tool_mm, rest_mm) < _LARGEST_ERROR_MM
                and pose.tilt_deg < _STRAYED_DEG
            ):
                self._error_mm = pose.tool_mm - rest_mm
                self._found(rest_mm)
                return
        raise DeviceError(
            Message(
                "The myCobot does not get to its rest pose. Switch it off, stand it upright by "
                "hand, and switch it on again. If that does not help, calibrate its joints' zeros."
            )
        )

    def _rise_clear(self) -> Task[bool]:
        """Lifts the tool straight up, since it may be among the pegs. Says whether it is clear."""
        pose, clear_mm = (yield from self._settled_pose()), self._reach.rest_mm[2]
        if pose.tool_mm[2] < clear_mm - _LARGEST_ERROR_MM:
            x, y, z, *turns_deg = pose.flange
            raised = [x, y, z + clear_mm - pose.tool_mm[2], *turns_deg]
            yield from self._channel.tell(mycobot.move_straight(raised, _START_UP_PERCENT))
            pose = yield from self._settled_pose()
        return bool(pose.tool_mm[2] >= clear_mm - 2 * _LARGEST_ERROR_MM)

    def _abort_homing(self) -> Task[None]:
        yield from self._halt()

    def _move_straight(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[None]:
        x, y, z = end_mm.tolist()
        flange = [x, y, z + self._settings.flange_to_tool_mm, 180, 0]
        percent = min(max(round(speed_mm_s / _MM_S_PER_PERCENT), 1), 100)
        move = mycobot.move_straight([*flange, _wrapped(self._reach.heading_deg(end_mm))], percent)
        errors_mm, from_mm = [self._error_mm], start_mm
        # A short move that was lost looks much like one that arrived, so it is judged more finely.
        same_mm = min(_SAME_ERROR_MM, max(math.dist(start_mm, end_mm) / 2, _STILL_MM))
        is_watched = True
        for _ in range(_ATTEMPTS):
            yield from self._channel.tell(move)
            pose = yield from self._pose_at_end(from_mm, end_mm, is_watched=is_watched)
            error_mm = pose.tool_mm - end_mm
            is_usual = any(math.dist(error_mm, earlier) < same_mm for earlier in errors_mm)
            is_near = math.hypot(*error_mm) < _LARGEST_ERROR_MM
            if is_usual and is_near and not self._is_astray(pose, end_mm, end_mm):
                self._point_mm, self._error_mm = end_mm, error_mm
                return
            errors_mm.append(error_mm)
            from_mm = self._point_mm = pose.tool_mm - self._error_mm
            # An arm that was stopped at a slant must be allowed to come upright again.
            is_watched = not self._is_astray(pose, from_mm, end_mm)
            yield from self._check_for_error()
            if self._point_mm is None:
                return

    def _pose_at_end(self, start_mm: Vector, end_mm: Vector, *, is_watched: bool) -> Task[Pose]:
        strays = 0

        def has_strayed(pose: Pose) -> bool:
            nonlocal strays
            strays = strays + 1 if is_watched and self._is_astray(pose, start_mm, end_mm) else 0
            return strays > 1  # One reading alone may have a wrong digit.

        pose = yield from self._settled_pose(has_strayed)
        return (yield from self._halt()) if strays > 1 else pose

    def _check_for_error(self) -> Task[None]:
        code = yield from self._channel.read_number(mycobot.READ_ERROR)
        if code in range(16, 20):
            self._point_mm, self._why_lost = None, Message("The myCobot has struck something.")
        elif code:  # It refused the move, perhaps because a byte of it was spoilt.
            yield from self._channel.tell(mycobot.CLEAR_ERROR)
        yield from self._check_servos()

    def _stop(self) -> Task[Vector]:
        return (yield from self._halt()).tool_mm - self._error_mm

    def _halt(self) -> Task[Pose]:
        """Stops the arm and gives its pose. It repeats the stop until the arm is still, as one can
        be lost.
        """
        yield from self._channel.tell(mycobot.STOP, mycobot.STOP)
        while (yield from self._channel.read_number(mycobot.IS_MOVING)):
            yield from self._channel.tell(mycobot.STOP)
        return (yield from self._settled_pose())

    def _settled_pose(self, gives_up: Callable[[Pose], bool] = lambda pose: False) -> Task[Pose]:
        """Waits until the readings agree for a while, and the arm says that it is not moving."""
        channel = self._channel
        first, since_s = (yield from channel.read_pose()), self._clock.now_s()
        while not gives_up(pose := (yield from channel.read_pose())):
            turned_deg = abs(_wrapped(pose.flange[5] - first.flange[5]))
            if max(math.dist(pose.tool_mm, first.tool_mm), turned_deg) > _STILL_MM:
                first, since_s = pose, self._clock.now_s()
            elif self._clock.now_s() - since_s >= _STILL_S:
                if not (yield from channel.read_number(mycobot.IS_MOVING)):
                    break
                since_s = self._clock.now_s()
        return pose

    def _is_astray(self, pose: Pose, start_mm: Vector, end_mm: Vector) -> bool:
        """Says whether a reading is off the line between two points, or at the wrong angle for it."""
        by_mm, at_mm = end_mm - start_mm, pose.tool_mm - self._error_mm - start_mm
        share = np.clip(at_mm @ by_mm / (by_mm @ by_mm or 1), 0, 1)
        first_deg, last_deg = map(self._reach.heading_deg, (start_mm, end_mm))
        off_deg = abs(_wrapped(pose.flange[5] - (first_deg + last_deg) / 2))
        off_deg = max(off_deg - abs(last_deg - first_deg) / 2, pose.tilt_deg)
        return math.dist(at_mm, share * by_mm) > _STRAYED_MM or off_deg > _STRAYED_DEG

    def _work_tool(self, gap_mm: float, *, gripping: bool) -> Task[None]:
        """Works the gripper or the pump. Neither can be read back, so each command goes three times."""
        channel, settings = self._channel, self._settings
        if self._tool.kind == "jaws":
            percent = round(100 * min(gap_mm / self._tool.size_mm, 1))
            yield from channel.tell(*[mycobot.open_gripper_to(percent, _GRIPPER_PERCENT)] * 3)
            yield from self._timer.pause(settings.tool_wait_s)
            for _ in range(_ATTEMPTS):
                if (yield from channel.read_number(mycobot.IS_GRIPPER_MOVING)):
                    yield from self._timer.pause(_WATCH_S)
            return
        pump = [mycobot.set_output(pin, high=not gripping) for pin in settings.pump_pins]
        vent = [mycobot.set_output(pin, high=gripping) for pin in settings.vent_pins]
        yield from channel.tell(*(pump + vent) * 3)
        yield from self._timer.pause(settings.tool_wait_s)
        if not gripping:  # The valve's coil would overheat.
            yield from channel.tell(
                *[mycobot.set_output(p, high=True) for p in settings.vent_pins] * 3
            )


def _wrapped(angle_deg: float) -> float:
    return (angle_deg + 180) % 360 - 180
