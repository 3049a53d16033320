"""Drives a Dobot Magician or Magician Lite, with its suction cup or its pneumatic gripper.

Only its straight moves are used. The arm's own JUMP ignores the pegs, and its CP rounds corners.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.rig.dobot import LINKAGES, Linkage, Reach
from calibration.rig.schema import Rig, required
from controller.arms.dobot.alarms import AlarmError
from controller.arms.dobot.channel import DobotChannel
from controller.arms.tasks import Task, TaskArm
from controller.errors import DeviceError
from firmware_protocol import dobot
from firmware_protocol.clock import Clock
from firmware_protocol.dobot import Control, Pose
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

_FASTEST_MM_S, _RAMP_MM_S2, _LIFT_MM_S = 200.0, 600.0, 40.0
_WATCH_S = 0.25
_NEAR_MM, _PUSHED_MM, _FITS_MM = 0.02, 1.0, 2.0
_REFUSALS = range(0x10, 0x30)


def dobot_reach(rig: Rig) -> Reach:
    """Gives the workspace of a rig's Dobot, or raises if the rig's tool does not suit it."""
    if required(rig.tool, "tool").kind == "magnet":
        raise RigError(Message('A Dobot has no magnet. Set kind = "cup" or "jaws" in [tool].'))
    return Reach(required(rig.dobot, "dobot"))


class DobotArm(TaskArm):
    """Drives a Dobot as a `CartesianArm`."""

    _channel: DobotChannel
    _homing_effect = Message("The arm will rise, swing right round to one side, and come back.")

    def __init__(self, link: Link, clock: Clock, rig: Rig) -> None:
        super().__init__(clock, dobot_reach(rig))
        self._settings = required(rig.dobot, "dobot")
        self._jaws = required(rig.tool, "tool").kind == "jaws"
        self._channel = DobotChannel(link, self._timer)
        self._speed_mm_s = 0.0
        self._blowing = False
        self._finish(self._greet())

    def close(self) -> None:
        with suppress(LinkError):
            if self._doing in ("moving", "homing", "stopping"):
                self._channel.tell(dobot.FORCE_STOP)
            if self._blowing:
                self._channel.tell(self._tool(pump=False, hold=False, control=Control.NOW))

    def _greet(self) -> Task[None]:
        self._check_geometry((yield from self._channel.read_pose()))
        yield from self._channel.restart_queue()

    def _check_geometry(self, pose: Pose) -> None:
        """Raises unless the arm and its tool are the ones in the rig.

        A pose holds both angles and coordinates, and together they show the links' lengths.
        """
        offset_mm = _offset_mm(self._settings.linkage, pose)
        if offset_mm is None:
            fitting = [
                name for name, each in LINKAGES.items() if _offset_mm(each, pose) is not None
            ]
            cause = Message(
                "This Dobot is not built like a {variant}.", variant=self._settings.variant
            )
            advice = Message("Check its model.")
            if fitting:
                advice = Message('Set variant = "{variant}" in [dobot].', variant=fitting[0])
            raise DeviceError(sentences(cause, advice))
        if abs(offset_mm - self._settings.offset_mm) > _FITS_MM:
            raise DeviceError(
                Message(
                    "The Dobot is set for a tool {offset_mm:.1f} mm out from its wrist. Set "
                    "tool_offset_mm = {offset_mm:.1f} in [dobot], and teach the pegs again.",
                    offset_mm=offset_mm,
                )
            )

    def _keep_watch(self) -> Iterator[None]:
        while True:
            yield from self._timer.pause(_WATCH_S)
            now_mm = (yield from self._channel.read_pose()).point_mm
            if self._point_mm is None:
                continue
            try:
                yield from self._channel.check_alarms()
                yield from self._channel.read_progress()
                if math.dist(now_mm, self._point_mm) > _PUSHED_MM:
                    self._lose(Message("The arm has been moved by hand."))
            except AlarmError as alarm:
                self._lose(Message("The Dobot says that {alarm}.", alarm=alarm))

    def _advance(self) -> None:
        try:
            super()._advance()
        except AlarmError as alarm:
            self._channel.tell(dobot.FORCE_STOP)
            homing = self._doing == "homing" and alarm.numbers != {dobot.RESTARTED}
            self._lose(Message("The Dobot says that {alarm}.", alarm=alarm))
            if homing:
                raise DeviceError(
                    Message(
                        "The Dobot cannot home: {alarm}. Hold its unlock button and move it to "
                        "the middle of its reach, or switch it off and on again.",
                        alarm=alarm,
                    )
                ) from alarm
            if alarm.numbers.issubset(_REFUSALS):
                raise DeviceError(
                    Message(
                        "The Dobot refuses a move: {alarm}. Move the board, and teach the pegs again.",
                        alarm=alarm,
                    )
                ) from alarm

    def _home(self) -> Task[None]:
        channel, rest_mm = self._channel, self._workspace.rest_mm
        yield from channel.start_afresh()
        yield from channel.carry_out(dobot.speed_ratios(100, 100))
        self._speed_mm_s = 0.0
        # Its angle sensors are good enough for getting out from among the pegs.
        x, y, z = (yield from channel.read_pose()).point_mm
        for height_mm in np.arange(rest_mm[2], z + 5, -10):
            ways_mm = np.linspace((x, y, z), (x, y, height_mm), 8)[1:]
            if not any(self._workspace.problem_at(point_mm) for point_mm in ways_mm):
                yield from self._move(ways_mm[-1], _LIFT_MM_S)
                break
        yield from channel.carry_out(dobot.home_point(*_with_turn(rest_mm)))
        yield from channel.home()
        self._found((yield from self._read_point_mm()))

    def _abort_homing(self) -> Task[None]:
        yield from self._channel.restart_queue()

    def _move_straight(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[None]:
        if math.dist(start_mm, end_mm) > _NEAR_MM:  # The same point twice raises an alarm.
            yield from self._move(end_mm, min(speed_mm_s, _FASTEST_MM_S))
            self._point_mm = yield from self._read_point_mm()

    def _move(self, end_mm: Vector, speed_mm_s: float) -> Task[None]:
        if speed_mm_s != self._speed_mm_s:
            self._speed_mm_s = 0.0
            yield from self._channel.carry_out(dobot.speeds(speed_mm_s, _RAMP_MM_S2))
            self._speed_mm_s = speed_mm_s
        for _ in self._channel.carry_out(dobot.straight_to(*_with_turn(end_mm))):
            if self._point_mm is not None and self._channel.pose:
                self._point_mm = np.array(self._channel.pose.point_mm)
            yield

    def _stop(self) -> Task[Vector]:
        yield from self._channel.restart_queue()
        yield from self._channel.check_alarms()
        while True:
            before_mm = yield from self._read_point_mm()
            self._point_mm = yield from self._read_point_mm()
            if math.dist(before_mm, self._point_mm) <= _NEAR_MM:
                return self._point_mm

    def _read_point_mm(self) -> Task[Vector]:
        return np.array((yield from self._channel.read_pose()).point_mm)

    def _work_tool(self, gap_mm: float, *, gripping: bool) -> Task[None]:
        """Works the cup or the jaws. It ignores `gap_mm`, since these jaws are only open or shut."""
        self._blowing = not gripping
        yield from self._switch(pump=True, hold=gripping)
        yield from self._timer.pause(self._settings.tool_wait_s)
        if not gripping:
            yield from self._switch(pump=False, hold=False)  # Or it would run all day.
            self._blowing = False

    def _switch(self, *, pump: bool, hold: bool) -> Task[None]:
        if self._point_mm is None:  # An alarm may have halted the queue.
            yield from self._channel.ask(self._tool(pump=pump, hold=hold, control=Control.NOW))
        else:
            yield from self._channel.carry_out(self._tool(pump=pump, hold=hold))

    def _tool(self, *, pump: bool, hold: bool, control: Control = Control.QUEUED) -> dobot.Request:
        return dobot.tool(jaws=self._jaws, pump=pump, hold=hold, control=control)


def _with_turn(point_mm: Vector) -> tuple[float, float, float, float]:
    """Adds to a point the turn that keeps J4 at zero, so that the tool swings with the arm."""
    x, y, z = point_mm.tolist()
    return x, y, z, math.degrees(math.atan2(y, x))


def _offset_mm(linkage: Linkage, pose: Pose) -> float | None:
    """Gives how far out from the wrist the tool is, or None if these links cannot have given the pose."""
    x, y, z = pose.point_mm
    if not all(map(math.isfinite, (*pose.point_mm, *pose.joints_deg))):
        return None
    out_mm, up_mm = linkage.wrist_mm(*pose.joints_deg[1:3])
    # The maker's model of a Lite has a rise, but owners' Lites go home to a height that shows none.
    fits = any(abs(z - up_mm - rise_mm) < _FITS_MM for rise_mm in (linkage.rise_mm, 0))
    return math.hypot(x, y) - out_mm if fits else None
