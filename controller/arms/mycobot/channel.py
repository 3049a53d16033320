"""Questions and answers on a myCobot's port. With no checksum, no single answer is believed."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message
from controller.arms.tasks import Channel, Task, Timer
from controller.errors import DeviceError
from firmware_protocol import mycobot
from firmware_protocol.link import Link
from firmware_protocol.mycobot import Request

_REPLY_WAIT_S = 0.1
_COMMAND_GAP_S = 0.03
"""The base passes one frame at a time to the controller in the wrist."""
_MOST_UNANSWERED = 60
"""Enough for the base to start, as it may when its port is opened."""
_MOST_DOUBTFUL = 40
_FURTHEST_MM, _HEIGHTS_MM = 300.0, (-100.0, 430.0)


@dataclass(frozen=True)
class Pose:
    """One reading of the arm's pose, with the tool's point and tilt worked out from it."""

    flange: list[float]
    """As it was read: x, y and z, then rx, ry and rz."""
    tool_mm: Vector
    tilt_deg: float
    """The tool's angle from straight down."""


class MyCobotChannel(Channel):
    """Talks to a myCobot, and asks again when an answer is missing or implausible."""

    def __init__(self, link: Link, timer: Timer, flange_to_tool_mm: float) -> None:
        super().__init__(link, timer)
        self._flange_to_tool_mm = flange_to_tool_mm

    def tell(self, *requests: Request) -> Task[None]:
        """Sends commands. Some firmware acknowledges them and some does not, so none is awaited."""
        for request in requests:
            self._link.write(bytes(request))
            yield from self._timer.pause(_COMMAND_GAP_S)

    def stop_at_once(self) -> None:
        self._link.write(bytes(mycobot.STOP))

    def read_number(self, request: Request) -> Task[int]:
        """Gives a one-byte answer, once it has come twice running."""
        before = None
        for _ in range(_MOST_DOUBTFUL):
            if (number := (yield from self._ask(request))[0]) == before:
                return number
            before = number
        raise _garbled()

    def read_pose(self) -> Task[Pose]:
        """Gives a pose that the arm could have, though it may still hold a wrong digit."""
        for _ in range(_MOST_DOUBTFUL):
            x, y, z, *turns_deg = flange = mycobot.pose_from(
                (yield from self._ask(mycobot.READ_POSE))
            )
            low_mm, high_mm = _HEIGHTS_MM
            in_reach = math.hypot(x, y) < _FURTHEST_MM and low_mm < z < high_mm
            if in_reach and max(map(abs, turns_deg)) <= 180:
                along = _flange_axis(*map(math.radians, turns_deg))
                tool_mm = np.array([x, y, z]) + self._flange_to_tool_mm * along
                return Pose(flange, tool_mm, math.degrees(math.acos(np.clip(-along[2], -1, 1))))
            self.bad_exchanges += 1
        raise _garbled()

    def _ask(self, request: Request) -> Task[bytes]:
        while self.unanswered < _MOST_UNANSWERED:
            data = yield from self._exchange(bytes(request), request.find_reply, _REPLY_WAIT_S)
            if data is not None:
                return data
        raise DeviceError(
            Message(
                "The myCobot does not answer. Switch it on, and on the screen in its base choose "
                "Transponder, then USB UART. If it is still silent, check `baud` in [driver]."
            )
        )


def _flange_axis(rx: float, ry: float, rz: float) -> Vector:
    """Gives the unit vector that points out of the flange."""
    level = complex(math.cos(rx) * math.sin(ry), -math.sin(rx)) * complex(
        math.cos(rz), math.sin(rz)
    )
    return np.array([level.real, level.imag, math.cos(rx) * math.cos(ry)])


def _garbled() -> DeviceError:
    return DeviceError(
        Message("The myCobot's answers make no sense. Check its cable, and switch it off and on.")
    )
