"""What the drivers of GRBL, Marlin, the Dobot and the myCobot share.

Each command is a task: a generator that yields whenever it must wait. `TaskArm.poll` resumes it
once in every control period, so a driver reads as a plain sequence of steps and never blocks.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import TypeAlias, TypeVar

from calibration.cartesian.workspace import Workspace
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from controller.arms.cartesian_arm import CartesianState
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

_Result = TypeVar("_Result")
Task: TypeAlias = Generator[None, None, _Result]

_PERIOD_S = 0.02


class Timer:
    """Lets a task wait without blocking."""

    def __init__(self, clock: Clock) -> None:
        self.now_s = clock.now_s

    def until(self, done: Callable[[], object], longest_s: float) -> Task[bool]:
        """Waits until `done` gives a true value, and says whether that happened in time."""
        deadline_s = self.now_s() + longest_s
        while not done():
            if self.now_s() >= deadline_s:
                return False
            yield
        return True

    def pause(self, duration_s: float) -> Task[None]:
        yield from self.until(lambda: False, duration_s)


class Channel:
    """Holds one conversation with a machine, and counts the replies that go astray."""

    def __init__(self, link: Link, timer: Timer) -> None:
        self.bad_exchanges = 0
        self.unanswered = 0
        """Requests since the machine last said anything."""
        self._link, self._timer = link, timer

    def _exchange(
        self, frame: bytes, find_reply: Callable[[bytes], bytes | None], longest_s: float
    ) -> Task[bytes | None]:
        """Sends a frame, and waits until `find_reply` finds its reply in all that has come."""
        self._link.discard_input()
        self._link.write(frame)
        self.unanswered += 1
        received, deadline_s = b"", self._timer.now_s() + longest_s
        while True:
            yield
            received += self._link.read(4096)
            if (reply := find_reply(received)) is not None:
                self.unanswered = 0
                return reply
            if self._timer.now_s() > deadline_s:
                self.bad_exchanges += 1
                return None


def move_s(length_mm: float, speed_mm_s: float, ramp_mm_s2: float) -> float:
    """Gives the time that a straight move takes, from rest to rest."""
    peak_mm_s = min(speed_mm_s, math.sqrt(length_mm * ramp_mm_s2))
    return length_mm / peak_mm_s + peak_mm_s / ramp_mm_s2


def along(by_mm: Vector, axis_limits: list[float]) -> float:
    """Gives the highest speed or acceleration along a move that keeps each axis within its limit."""
    length_mm = math.hypot(*by_mm)
    return min(
        limit * length_mm / abs(mm)
        for mm, limit in zip(map(float, by_mm), axis_limits, strict=True)
        if mm
    )


class TaskArm(ABC):
    """Implements `CartesianArm` by running one task at a time.

    The position is lost from the start, since nothing tells whether the machine was homed.
    """

    _channel: Channel
    _homing_effect: str
    """What homing does, in a sentence for whoever must clear the way."""

    def __init__(self, clock: Clock, workspace: Workspace) -> None:
        self.warnings: list[str] = []
        self._clock, self._timer, self._workspace = clock, Timer(clock), workspace
        self._task: Iterator[None] | None = None
        self._watching: Iterator[None] | None = None
        self._doing = ""
        self._point_mm: Vector | None = None
        self._stop_input = False
        self._why_lost = ""

    @property
    def bad_exchanges(self) -> int:
        return self._channel.bad_exchanges

    @property
    def start_up_effect(self) -> str:
        return sentences(self._why_lost, self._homing_effect)

    def poll(self) -> CartesianState:
        self._listen()
        self._watching = None if self._task else self._watching or self._keep_watch()
        if self._watching:
            next(self._watching, None)
        self._advance()
        return CartesianState(self._point_mm, self._task is not None, self._stop_input)

    def start_up(self) -> None:
        self._point_mm = None
        self._begin("homing", self._home())

    def go(self, point_mm: Vector, speed_mm_s: float) -> None:
        if problem := self._workspace.problem_at(point_mm):
            raise DeviceError(
                Message(
                    "The arm cannot make this move, since {problem}. Teach the pegs again "
                    "(`hanoi calibrate pegs`).",
                    problem=problem,
                )
            )
        if self._point_mm is not None:
            self._begin("moving", self._move_straight(self._point_mm, point_mm, speed_mm_s))

    def grip(self, gap_mm: float) -> None:
        self._begin("tool", self._work_tool(gap_mm, gripping=True))

    def release(self, gap_mm: float) -> None:
        self._begin("tool", self._work_tool(gap_mm, gripping=False))

    def hold(self) -> None:
        if self._doing == "moving":
            self._begin("stopping", self._brake())
        elif self._doing == "homing":
            self._point_mm = None
            self._begin("stopping", self._abort_homing())

    def relax(self) -> None:  # noqa: B027
        """Does nothing, since a motor that is let go loses its position."""

    def close(self) -> None:
        with suppress(LinkError):
            self.hold()

    def _listen(self) -> None:  # noqa: B027
        """Takes in whatever the machine has said unasked."""

    @abstractmethod
    def _keep_watch(self) -> Iterator[None]:
        """Keeps in touch with a machine that has nothing to do. A command ends it."""

    @abstractmethod
    def _home(self) -> Task[None]: ...

    @abstractmethod
    def _move_straight(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[None]: ...

    @abstractmethod
    def _work_tool(self, gap_mm: float, *, gripping: bool) -> Task[None]: ...

    @abstractmethod
    def _stop(self) -> Task[Vector]:
        """Cuts a move short, and gives the point where the tool came to rest."""

    @abstractmethod
    def _abort_homing(self) -> Task[None]: ...

    def _brake(self) -> Task[None]:
        stopped_mm = yield from self._stop()
        if self._point_mm is not None:
            self._point_mm = stopped_mm

    def _begin(self, doing: str, task: Iterator[None]) -> None:
        self._doing, self._task = doing, task
        self._advance()

    def _drop_task(self) -> None:
        self._doing, self._task = "", None

    def _lose(self, why: str) -> None:
        """Marks the position as lost. `why` is a sentence, and the first cause is the one kept."""
        self._point_mm, self._why_lost = None, self._why_lost or why
        self._drop_task()

    def _found(self, point_mm: Vector) -> None:
        self._point_mm, self._why_lost = point_mm, ""

    def _advance(self) -> None:
        try:
            if self._task is not None:
                next(self._task)
        except StopIteration:
            self._drop_task()

    def _finish(self, task: Iterator[None], listen: Callable[[], object] = lambda: None) -> None:
        """Runs a task to its end. Only connecting may block like this."""
        for _ in task:
            self._clock.sleep(_PERIOD_S)
            listen()
