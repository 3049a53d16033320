"""Leaves the arm safe when a command ends, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from controller.control.interlock import DoorOpenError, HandError, StoppedError, TooDarkError
from controller.control.loop import (
    TOO_HOT_TO_HOLD_C,
    BlockedError,
    ControlLoop,
    PositionLostError,
    TooHotError,
)
from controller.control.mover import Mover
from controller.errors import HOLDING_ADVICE, DeviceError, InputError, PersonNeededError
from controller.motion.paths import NoSafeWayError
from firmware_protocol.errors import LinkError

MUST_NOT_MOVE = (
    StoppedError,
    DoorOpenError,
    HandError,
    TooDarkError,
    TooHotError,
    BlockedError,
    NoSafeWayError,
    PositionLostError,
)
MAY_PARK = (PersonNeededError, InputError, BrokenPipeError)
"""After any of these that is not one of the above, the arm is sound and its way is watched."""

_HOLD_PERIODS = 20


@contextmanager
def holding_on_trouble(loop: ControlLoop) -> Iterator[None]:
    """Makes the arm stop where it is, whatever goes wrong inside, rather than finish its step."""
    try:
        yield
    except BaseException as trouble:
        is_advised = HOLDING_ADVICE in getattr(trouble, "__notes__", ())
        if loop.energized and not is_advised and not isinstance(trouble, LinkError):
            with suppress(DeviceError, LinkError):
                loop.hold()
                # The driver moves a goal only so far at a time, and one packet can be lost.
                for _ in range(_HOLD_PERIODS):
                    loop.tick_while_stopped()
                # Nobody will be left to watch the heat, so stay until the loop has let go.
                while loop.energized and loop.health.hottest_c >= TOO_HOT_TO_HOLD_C:
                    loop.tick_while_stopped()
            if loop.energized:
                trouble.add_note(HOLDING_ADVICE)
        raise


@contextmanager
def parking_afterwards(loop: ControlLoop, mover: Mover) -> Iterator[None]:
    """Parks and releases on the way out, unless the arm is stopped or may be caught on something."""

    def park_and_release() -> None:
        mover.park()
        loop.go_limp()

    with holding_on_trouble(loop):
        try:
            yield
        except MUST_NOT_MOVE:
            raise
        except MAY_PARK:
            park_and_release()
            raise
        park_and_release()
