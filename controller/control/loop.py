"""The 50 Hz loop that owns an arm.

One thread drives the arm, and it never blocks on it. Whoever wants a motion gives the loop a target
or a command and then calls `tick` until it is done. Whoever wants to wait, for a camera frame or
for a person, calls `tick` too. Each tick sleeps until the next period, exchanges one round of
traffic with the arm, and checks that the arm is doing as it was told.

Because all time passes in ticks, a tick is the one place where safety is checked. Every tick reads
the door, feeds the hand watch, watches the servos' heat, and refuses to go on while the stop is
pressed. A tick that would move the arm also needs the interlock's permission. An arm that is only
waiting does not, so people may open the door and reach in while it waits.

When a check fails, the loop first tells the arm to hold and then raises an error, which unwinds
whatever motion was under way. Nothing resumes in the middle: a command ends, and the show looks at
the board again (see `controller.show.recovery`).

`JointLoop` streams joint targets, and `CartesianLoop` sends whole straight moves.
"""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from calibration.messages import Message, sentences
from controller.control.interlock import Interlock, Stop
from controller.errors import PersonNeededError
from controller.motion.trajectory import PERIOD_S
from controller.vision.hand_watch.arm_zone import ArmPose
from firmware_protocol.clock import Clock

TOO_HOT_TO_HOLD_C = 62
"""The servos cut out at 70 °C, and would drop the arm with no warning."""
HEAT_WARNING_S = 10.0
COOL_AGAIN_C = 45


class BlockedError(PersonNeededError):
    """The arm has not gone where it was sent, and has stopped pushing."""


class PositionLostError(PersonNeededError):
    """The arm does not know where it is, and finding out would move it blindly."""

    def __init__(self, what_will_happen: str) -> None:
        super().__init__(sentences(Message("The arm does not know where it is."), what_will_happen))


class TooHotError(PersonNeededError):
    """A servo is too hot for the arm to move."""

    def __init__(self, temperature_c: float) -> None:
        super().__init__(
            Message(
                "A servo is at {temperature_c:.0f} °C, which is too hot to move. Let it cool, and "
                "start again.",
                temperature_c=temperature_c,
            )
        )


@dataclass(frozen=True)
class Health:
    """What the arm reports of its heat and its serial line."""

    temperatures_c: tuple[float, ...] = ()
    """The temperature of each servo, where they report it."""
    bad_exchanges: int = 0
    """How many replies have been lost or spoilt since the loop was made."""

    @property
    def hottest_c(self) -> float:
        return max(self.temperatures_c, default=0.0)


class ControlLoop(ABC):
    """Ticks at 50 Hz, and checks the interlock in every tick. A subclass talks to the arm."""

    def __init__(self, clock: Clock, interlock: Interlock) -> None:
        self.clock = clock
        self.interlock = interlock
        self.energized = False
        self.extra_check: Callable[[], None] = lambda: None
        """Called in every tick, on top of the interlock. If it raises, the arm holds first."""
        self.warn_of_going_limp: Callable[[str], None] = logging.getLogger(__name__).warning
        self._due_s = clock.now_s()
        self._limp_at_s = math.inf
        self._may_move_hot = False

    @property
    def stop(self) -> Stop:
        return self.interlock.stop

    @property
    @abstractmethod
    def health(self) -> Health: ...

    @property
    @abstractmethod
    def warnings(self) -> list[str]: ...

    @property
    @abstractmethod
    def is_moving(self) -> bool:
        """Says whether the next tick would start a motion, or let one go on."""

    @abstractmethod
    def pose(self) -> ArmPose:
        """Says where the arm is, so that the hand watch does not take it for a hand."""

    @abstractmethod
    def energize(self) -> None:
        """Gets ready to move, with no jump. Raises `PositionLostError` if `start_up` must come first."""

    @abstractmethod
    def start_up(self) -> None:
        """Homes or powers up an arm that is lost. Call it only once a person has cleared the way."""

    @abstractmethod
    def go_limp(self) -> None:
        """Lets a parked arm rest, as far as it can without falling or losing its position."""

    @abstractmethod
    def hold(self) -> None:
        """Stops where the arm is now, keeping hold of any disk. Sends at once, and does not wait."""

    @abstractmethod
    def open_jaws(self) -> None:
        """Lets go of anything, and moves nothing else. No part of the interlock forbids this."""

    @abstractmethod
    def reconnect(self) -> None:
        """Opens the port afresh after a `LinkError` or `DeviceError`, or raises one. Nothing moves."""

    @abstractmethod
    def _exchange(self) -> None:
        """Carries one period's traffic to and from the arm."""

    @abstractmethod
    def _check_progress(self) -> None:
        """Raises if the arm is not doing as it was told."""

    def rest_servos(self) -> None:
        """Goes limp so as to cool, but keeps hold of any disk if the jaw is not what is hot."""
        self.go_limp()

    def take_over(self) -> None:  # noqa: B027
        """Goes on holding an arm that an earlier program has left powered. Nothing moves."""

    def trim(self) -> None:  # noqa: B027
        """Uses an idle tick in free air to get closer to the target, if the arm can."""

    def tick(self) -> None:
        """Lets one period pass. Holds the arm and raises if it may not go on."""
        self._check(will_move=self.is_moving)
        self.tick_while_stopped()
        self._check_progress()

    def tick_while_stopped(self) -> None:
        """Lets one period pass for an arm that is holding, without raising for the stop."""
        # After a delay the trajectory is late, never hurried: no sample is skipped.
        self._due_s = max(self._due_s + PERIOD_S, self.clock.now_s())
        self.clock.sleep(self._due_s - self.clock.now_s())
        self._exchange()
        self.interlock.observe(self.pose)
        self._watch_heat()

    def wait(self, duration_s: float) -> None:
        """Ticks for that long."""
        self.wait_until(lambda: False, duration_s)

    def wait_until(self, done: Callable[[], bool], longest_s: float = math.inf) -> bool:
        """Ticks until `done` is true, and says whether that happened in time."""
        deadline_s = self.clock.now_s() + longest_s
        while not done():
            if self.clock.now_s() >= deadline_s:
                return False
            self.tick()
        return True

    def check_may_move(self) -> None:
        """Holds the arm and raises unless a motion may begin now."""
        self._check(will_move=True)

    @contextmanager
    def parking_while_hot(self) -> Iterator[None]:
        """Lets an arm that is too hot go to its rest pose, rather than go limp over the board."""
        self._may_move_hot = True
        try:
            yield
        finally:
            self._may_move_hot = False

    def _check(self, *, will_move: bool) -> None:
        interlock = self.interlock
        try:
            interlock.check_stop()
            if will_move or interlock.is_blind:
                interlock.observe(self.pose)  # The caller may have been busy since the last tick.
            self.extra_check()
            if will_move:
                while interlock.awaits_first_picture:
                    self.tick_while_stopped()
                interlock.check_may_move()
                if self.health.hottest_c >= TOO_HOT_TO_HOLD_C and not self._may_move_hot:
                    raise TooHotError(self.health.hottest_c)
        except Exception:
            self.hold()
            raise

    def _watch_heat(self) -> None:
        if not self.energized or self.health.hottest_c < TOO_HOT_TO_HOLD_C:
            self._limp_at_s = math.inf
        elif self._limp_at_s == math.inf:
            self._limp_at_s = self.clock.now_s() + HEAT_WARNING_S
            self.warn_of_going_limp(
                Message(
                    "A servo is too hot: the arm goes limp within {seconds:g} s. If it has stopped "
                    "over the board, support it.",
                    seconds=HEAT_WARNING_S,
                )
            )
        elif self.clock.now_s() >= self._limp_at_s and not self._may_move_hot:
            self.go_limp()
