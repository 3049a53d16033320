"""Sees the show through whatever cuts a move short: a stop, a hand, a lost device, a blocked arm.

The show is written as plain steps that assume all goes well. When something does not, a tick of the
control loop holds the arm and raises an error. `Recovery.run_with_recovery` catches the error, waits
until its cause has gone, and then takes the step again from the start. A step always begins by
looking at the board, so nothing resumes in the middle, and a restart of the program is the same
path as any other recovery.

A recovery waits in ticks too, so it can be cut short in its turn: the camera may fail while the arm
holds for a hand. The errors are therefore kept on a stack, and the newest is dealt with first.

No recovery moves the arm itself. Each one marks the play area as disturbed, which makes the next
attempt to move raise `HandError`. That one recovery waits until the area is seen clear, asks for the
operator's button if the rig says so, and counts down. So every wait ends through the same gate, and
so does the start of the program.
"""

import math
from collections.abc import Callable

from calibration.messages import Message, sentences
from controller.control.interlock import (
    CameraLostError,
    DoorOpenError,
    HandError,
    StoppedError,
    TooDarkError,
)
from controller.control.loop import (
    COOL_AGAIN_C,
    BlockedError,
    ControlLoop,
    PositionLostError,
    TooHotError,
)
from controller.control.mover import Mover
from controller.errors import DeviceError, PersonNeededError
from controller.motion.paths import NoSafeWayError
from controller.show.command_queue import CommandQueue
from controller.show.commands import OperatorButton, VisitorButton
from controller.show.events import EventName
from controller.show.play_monitor import JoltError, PlayMonitor
from controller.show.publisher import Publisher
from controller.show.reconnecting import await_arm, await_camera
from controller.show.status import Phase
from controller.vision.reading import Image
from firmware_protocol.errors import LinkError

_DEVICE_PATIENCE_S = 30.0
_LONG_PATIENCE_S = 120.0
"""How long a show that may not wait for a person gives a hand, a door or bad light."""
TOO_HOT_TO_PLAY_C = 55

_COUNTDOWN_S = 3
_SETTLING_S = 0.5
_DOUBLE_PRESS_S = 2.0
_MOST_MISHAPS = 5
"""Blocks and device failures since the last verified move. More, and retrying will not help."""


class PauseDueError(PersonNeededError):
    """Ends a step at a safe point, because the show is to pause or to close."""


_ALWAYS_RECOVERED = (
    *(StoppedError, DoorOpenError, HandError, CameraLostError),
    *(JoltError, TooDarkError, TooHotError, PauseDueError),
)


class Recovery:
    """Runs the show's steps, and waits out whatever interrupts them."""

    def __init__(
        self,
        mover: Mover,
        loop: ControlLoop,
        monitor: PlayMonitor,
        commands: CommandQueue,
        publisher: Publisher,
    ) -> None:
        self.waits_for_help = True
        self.waits_for_go_ahead = True
        self.somebody_confirms: Callable[[], bool] = lambda: False
        self.on_interruption: Callable[[], None] = lambda: None
        self.is_pause_due: Callable[[], bool] = lambda: False
        self.interruptions = 0
        """Counts the waits in which somebody else could have moved a disk unseen."""
        self._mover = mover
        self._loop = loop
        self._interlock = loop.interlock
        self._monitor = monitor
        self._commands = commands
        self._publisher = publisher
        self._mishaps = 0
        self._was_blocked = False
        self._may_start_up = False
        self._button_given = False
        self._is_starting = True

    def run_with_recovery(self, step: Callable[[], bool]) -> None:
        """Takes steps until one says that it was the last, and recovers from what it can."""
        troubles: list[Exception] = []
        while True:
            try:
                while troubles:
                    self._recover(troubles[-1])
                    troubles.pop()
                if step():
                    return
            except (PersonNeededError, DeviceError, LinkError) as trouble:
                if trouble in troubles or not self._can_recover(trouble):
                    raise
                self.interruptions += 1
                self.on_interruption()
                troubles = [*(t for t in troubles if type(t) is not type(trouble)), trouble]

    def all_is_well(self) -> None:
        """Resets the count of mishaps, after a verified move or a person's help."""
        self._mishaps, self._was_blocked = 0, False

    def enter_playing(self) -> None:
        """Enters the playing phase, or raises if the arm may not move. Call it before any motion."""
        self._interlock.check_stop()
        self._monitor.check_undisturbed()
        self._publisher.enter(Phase.PLAYING)
        self._loop.check_may_move()
        self._mover.set_pace(self._publisher.status.pace)
        if self._may_start_up:
            self._may_start_up = False
            self._loop.start_up()

    def pause_if_due(self) -> None:
        """Marks a safe point, at which the step ends if the show is to pause or to close."""
        if self.is_pause_due():
            raise PauseDueError

    def forget_go_ahead(self) -> None:
        """Forgets the permission to home, since the way may not be clear after a long wait."""
        self._may_start_up = False

    def rest(self) -> None:
        """Parks, and goes limp unless that would drop a disk."""
        self.enter_playing()
        self._mover.park()
        if not self._mover.holds_disk:
            self._loop.go_limp()

    def cool_down(self) -> None:
        """Parks, unless the arm is limp already, and rests until the servos have cooled."""
        if self._loop.energized:
            with self._loop.parking_while_hot():
                self.rest()
        self._loop.rest_servos()
        self._rest_until_cool()

    def require_countdown(self) -> None:
        """Makes the next motion wait as it would after a hand, since one may have come unseen."""
        self._monitor.disturbed = True

    def count_down_first(self) -> None:
        """Notes a person's go-ahead. The arm still waits for a clear board, and counts down."""
        self._monitor.disturbed = self._button_given = True

    def forget_button(self) -> None:
        """Forgets an earlier button, so that it does not count for a hand that has come since."""
        self._button_given = False

    def await_light(
        self, trouble: Exception, is_lit: Callable[[], bool], frame: Image | None = None
    ) -> None:
        """Ticks until `is_lit`. A show that may not wait for a person raises `trouble` in the end."""
        self.forget_go_ahead()
        if self._publisher.enter(Phase.RESTING, "light"):
            self._publisher.tell(EventName.RESTING, str(trouble), frame, cause="light")
        if not self._loop.wait_until(is_lit, self._patience_s(_LONG_PATIENCE_S)):
            raise trouble
        self.require_countdown()
        self._publisher.tell(EventName.RESUMED, Message("The light is good again. Carrying on."))

    def _patience_s(self, if_alone_s: float) -> float:
        return math.inf if self.waits_for_help else if_alone_s

    def _can_recover(self, trouble: Exception) -> bool:
        if isinstance(trouble, _ALWAYS_RECOVERED):
            return True
        if isinstance(trouble, PositionLostError | NoSafeWayError):
            return self.waits_for_go_ahead
        if isinstance(trouble, BlockedError):
            return self.waits_for_help or not self._was_blocked
        if isinstance(trouble, DeviceError | LinkError):
            return self.waits_for_help or self._mishaps < _MOST_MISHAPS
        return False

    def _recover(self, trouble: Exception) -> None:
        match trouble:
            case PauseDueError():
                pass
            case StoppedError():
                self._hold_until_cleared(trouble)
            case HandError() | DoorOpenError():
                self._hold_for_hand()
            case JoltError():
                self._loop.wait(_SETTLING_S)
            case TooDarkError():
                self.await_light(trouble, lambda: not self._interlock.is_too_dark)
            case TooHotError():
                self.cool_down()
            case CameraLostError():
                self._await_camera(trouble)
            case PositionLostError():
                self._await_go_ahead("lost", str(trouble))
                self._may_start_up = True
            case BlockedError() if not self._was_blocked:
                self._was_blocked = True
                message = Message("The arm met something. Lifting clear to look.")
                self._publisher.tell(EventName.WARNING, message, cause="blocked")
            case BlockedError():
                self._await_go_ahead("blocked", str(trouble))
            case NoSafeWayError():
                self._have_it_folded()
            case _:
                self._await_arm(trouble)

    def _rest_until_cool(self) -> None:
        loop, health = self._loop, self._loop.health
        self._publisher.enter(Phase.RESTING, "heat")
        self._publisher.tell(
            EventName.RESTING,
            Message(
                "A servo is at {temperature_c:.0f} °C. Resting until it has cooled.",
                temperature_c=health.hottest_c,
            ),
            cause="heat",
            temperature_c=health.hottest_c,
            temperatures_c=health.temperatures_c,
        )
        # In a hot hall it may never get that cool, so the operator can cut the rest short.
        loop.wait_until(
            lambda: (
                loop.health.hottest_c <= COOL_AGAIN_C
                or self._commands.pressed(OperatorButton.START)
            )
        )
        self.require_countdown()

    def _hold_until_cleared(self, trouble: StoppedError) -> None:
        loop, publisher, stop = self._loop, self._publisher, self._interlock.stop
        by_door = self._interlock.door_is_open()
        cause = "door" if by_door else "button"
        self.forget_go_ahead()
        publisher.enter(Phase.STOPPED, cause)
        message = Message("The door is open. Close it.") if by_door else Message("Stopped.")
        publisher.tell(EventName.STOPPED, message, cause=cause)
        if stop.latch.will_be_forgotten:
            message = Message(
                "The stop could not be saved, so it holds only until this program ends."
            )
            publisher.tell(EventName.WARNING, message, cause="unsaved-stop")
        is_alone = by_door and not self.waits_for_go_ahead
        give_up_s = loop.clock.now_s() + (_LONG_PATIENCE_S if is_alone else math.inf)
        while stop.pressed:
            if loop.clock.now_s() > give_up_s:
                raise trouble
            loop.tick_while_stopped()
            self._monitor.observe()
            if self._commands.pressed(VisitorButton.OPEN_JAWS):
                loop.open_jaws()
            if by_door and self.somebody_confirms():
                stop.clear()
        self.count_down_first()
        publisher.tell(EventName.RESUMED, Message("The stop is cleared."))

    def _hold_for_hand(self) -> None:
        loop, publisher = self._loop, self._publisher
        has_button, self._button_given = self._button_given, False
        if self._interlock.has_just_seen_somebody:
            if publisher.enter(Phase.HOLDING, "hand") and not has_button:
                message = Message("Something is in the play area. Holding until it has gone.")
                publisher.tell(EventName.HAND, message)
            if not loop.wait_until(self._is_clear, self._patience_s(_LONG_PATIENCE_S)):
                raise PersonNeededError(str(HandError()))
        elif self._is_starting and self._interlock.somebody_there_s == -math.inf:
            has_button = True
        if self._commands.is_pause_due and not self._commands.closing:
            return  # Whichever button ends the pause will bring the countdown.
        if not (has_button or publisher.status.resumes_by_itself):
            self._await_button()
        self._monitor.disturbed = self._is_starting = False
        publisher.enter(Phase.COUNTDOWN, countdown_s=_COUNTDOWN_S)
        for left_s in range(_COUNTDOWN_S, 0, -1):
            publisher.update(countdown_s=left_s)
            loop.wait(1)

    def _is_clear(self) -> bool:
        if self._commands.pressed(OperatorButton.GO_AHEAD):
            self._interlock.accept_as_scenery()
        return self._interlock.sees_clear

    def _await_button(self) -> None:
        message = Message("The play area is clear again. The arm waits to be told to carry on.")
        self._publisher.enter(Phase.HOLDING, "button")
        if not self.waits_for_go_ahead:
            raise PersonNeededError(
                "The rig says `resumes_by_itself = false`, and nobody is here to let the arm carry "
                "on. Start again, at a terminal or with `hanoi show`."
            )
        self._publisher.tell(EventName.GO_AHEAD, message, cause="hand")
        buttons = (OperatorButton.START, OperatorButton.GO_AHEAD, OperatorButton.PARK)
        self._loop.wait_until(
            lambda: (
                self._commands.pressed(*buttons) or self._button_given or self.somebody_confirms()
            )
        )

    def _await_camera(self, trouble: CameraLostError) -> None:
        self.forget_go_ahead()
        await_camera(trouble, self._loop, self._publisher, self._patience_s(_DEVICE_PATIENCE_S))
        self.require_countdown()

    def _await_arm(self, trouble: Exception) -> None:
        self.forget_go_ahead()
        patience_s = self._patience_s(_DEVICE_PATIENCE_S)
        await_arm(trouble, self._loop, self._commands, self._publisher, patience_s)
        self.require_countdown()
        self._mishaps += 1
        if self._mishaps > _MOST_MISHAPS:
            message = Message("The arm keeps failing. {trouble}", trouble=trouble)
            self._await_go_ahead("failing", message)

    def _have_it_folded(self) -> None:
        if self._loop.energized:
            why = Message("The arm knows no safe way out of its pose.")
            self._await_go_ahead("blocked", sentences(why, Message("Hold it up: it will go limp.")))
            self._loop.go_limp()
            self._loop.wait(_DOUBLE_PRESS_S)
            self._commands.pressed()  # A second press must not answer the next request too.
        message = Message("Fold the limp arm beside the board, and let go of it.")
        self._await_go_ahead("blocked", message)

    def _await_go_ahead(self, cause: str, message: str) -> None:
        publisher = self._publisher
        publisher.enter(Phase.NEEDS_GO_AHEAD, cause, notice=message)
        publisher.update(notice=message)  # One go-ahead may follow another.
        publisher.tell(EventName.GO_AHEAD, message, cause=cause)
        self._loop.wait_until(
            lambda: self._commands.pressed(OperatorButton.GO_AHEAD) or self.somebody_confirms()
        )
        self.all_is_well()
        self.count_down_first()
        publisher.tell(EventName.RESUMED, Message("The way is clear. Carrying on."))
