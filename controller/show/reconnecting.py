"""Waits for an arm or a camera that cannot be opened."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from calibration.messages import Message
from controller.control.interlock import CameraLostError, Stop
from controller.control.loop import ControlLoop
from controller.control.mover import Posture
from controller.errors import DeviceError
from controller.show.command_queue import CommandQueue
from controller.show.events import EventName
from controller.show.play_monitor import ClosingError
from controller.show.publisher import Publisher
from controller.show.status import Phase
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError

_RECONNECT_PERIOD_S = 2.0
_IDLE_PERIOD_S = 0.05

_Result = TypeVar("_Result")


def keep_trying(
    connect: Callable[[], _Result],
    clock: Clock,
    stop: Stop,
    commands: CommandQueue,
    publisher: Publisher,
    patience_s: float = math.inf,
) -> _Result:
    """Calls `connect` until the devices answer, or raises its error when the patience runs out.

    With no arm there are no ticks, so this sorts the commands itself.
    """
    give_up_s, period_s = clock.now_s() + patience_s, _IDLE_PERIOD_S
    told: dict[str, set[str]] = {}
    while True:
        try:
            return connect()
        except (DeviceError, LinkError) as error:
            if clock.now_s() >= give_up_s:
                raise
            cause = "camera" if isinstance(error, CameraLostError) else "arm"
            publisher.update(posture=Posture.UNKNOWN)
            if str(error) not in told.setdefault(cause, set()):
                # One pulled cable is one fault, however many ways it shows.
                name = EventName.WARNING if told[cause] else EventName.OFFLINE
                publisher.tell(name, Message("{error}", error=error), cause=cause)
                told[cause].add(str(error))
        for _ in range(round(period_s / _IDLE_PERIOD_S)):
            publisher.enter(
                *((Phase.STOPPED, "button") if stop.pressed else (Phase.OFFLINE, cause))
            )
            clock.sleep(_IDLE_PERIOD_S)
            commands.sort()
            if commands.closing:
                raise ClosingError
        # Soon at first, since an arm whose power has dipped is sinking.
        period_s = min(1.5 * period_s, _RECONNECT_PERIOD_S)


def await_arm(
    trouble: Exception,
    loop: ControlLoop,
    commands: CommandQueue,
    publisher: Publisher,
    patience_s: float,
) -> None:
    """Reports a lost arm and reconnects to it, or raises `trouble` when the patience runs out."""
    with suppress(DeviceError, LinkError):
        loop.hold()
    unreported = [trouble]

    def connect() -> None:
        if unreported:
            raise unreported.pop()
        loop.reconnect()

    try:
        keep_trying(connect, loop.clock, loop.stop, commands, publisher, patience_s)
    except (DeviceError, LinkError):
        raise trouble from None
    publisher.tell(EventName.RECONNECTED, Message("The arm is back."), cause="arm")


def await_camera(
    trouble: Exception, loop: ControlLoop, publisher: Publisher, patience_s: float
) -> None:
    """Reports a lost camera and waits for pictures, or raises `trouble` when the patience runs out."""
    interlock = loop.interlock
    first = interlock.camera_problem or Message("The camera has stopped sending pictures.")
    if publisher.enter(Phase.OFFLINE, "camera"):
        publisher.tell(EventName.OFFLINE, first, cause="camera")
    told = {first}

    def is_back() -> bool:
        # The arm holds before the camera is given up, so the cause often comes later.
        if (problem := interlock.camera_problem) and problem not in told:
            told.add(problem)
            publisher.tell(EventName.WARNING, problem, cause="camera")
        return not interlock.is_blind

    if not loop.wait_until(is_back, patience_s):
        raise trouble
    publisher.tell(EventName.RECONNECTED, Message("The camera is back."), cause="camera")
