"""Looks at the board, using only frames that were taken after the arm had cleared it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from calibration.messages import Message
from controller.control.interlock import CameraLostError
from controller.control.loop import ControlLoop
from controller.puzzle import State
from controller.vision.board import Board
from controller.vision.bump_detection import BumpDetector
from controller.vision.camera import Camera
from controller.vision.capture.live import problem_with
from controller.vision.reading import Image, Reading, Reason

_LONGEST_BLINDNESS_S = 10.0
"""Long enough for a camera to reconnect."""
_MOST_LOOKS = 8

_Result = TypeVar("_Result")


class Worker(Protocol):
    """Runs a vision job off the control thread. The simulator runs it inline, at a fixed cost in time."""

    def __call__(self, job: Callable[[], _Result], /) -> Future[_Result]: ...


@dataclass(frozen=True)
class Sight:
    """One frame, and what was read in it."""

    frame: Image
    reading: Reading
    moved_mm: float = 0.0
    """How far the board seems to have been bumped, if far enough to matter."""


def _names_disks(reading: Reading) -> bool:
    return (reading.unless_hidden or reading).stacks is not None


def _doubted(reading: Reading) -> Reading:
    other = reading.unless_hidden
    return replace(reading, certain=False, unless_hidden=other and _doubted(other))


def next_frame(loop: ControlLoop, camera: Camera, latency_s: float, *, trimming: bool) -> Image:
    """Waits for the first frame that shows things as they are from this moment on."""
    after_s = loop.clock.now_s() + latency_s
    while (frame := camera.frame_after(after_s)) is None:
        if loop.clock.now_s() > after_s + _LONGEST_BLINDNESS_S:
            raise CameraLostError(problem_with(camera))
        if trimming:
            loop.trim()
        loop.tick()
    return frame


@dataclass
class BoardReader:
    """Takes frames and has them read, while the control loop goes on ticking."""

    loop: ControlLoop
    camera: Camera
    board: Board
    latency_s: float
    worker: Worker
    bump_detector: BumpDetector | None = None
    second_opinion: Callable[[Image], Reading | None] | None = None
    """Reads a doubtful frame again. It is set from a bump until the new view has been learned."""
    written_off: frozenset[int] = frozenset()
    """Disks that the operator has chosen to do without, until they are seen on a peg again."""
    keep_picture: Callable[[Image, State], None] | None = None
    """Saves a picture that the operator has taught."""
    sight: Sight | None = None
    """The latest frame that was read."""

    def glance(self) -> Sight:
        """Reads the board once, as it is from this moment on."""
        loop = self.loop
        frame = next_frame(loop, self.camera, self.latency_s, trimming=loop.energized)
        sight = self.worker(lambda: self.see(frame))
        loop.wait_until(sight.done)
        self.sight = replace(sight.result(), reading=self._doing_without(sight.result().reading))
        return self.sight

    def look(self) -> Sight:
        """Reads the board until two frames agree on what is on the pegs, or else says what is wrong."""
        sights: list[Sight] = []
        last_sure = None
        while len(sights) < _MOST_LOOKS:
            sights.append(sight := self.glance())
            named = sight.reading.unless_hidden or sight.reading
            if named.certain and (named.reason, named.stacks) == last_sure:
                return sight
            last_sure = (named.reason, named.stacks) if named.certain else last_sure
        if refused := [sight for sight in sights if sight.reading.state is None]:
            # A refusal that names the disks is the one a person can act on. The arm may not.
            sight = max(reversed(refused), key=lambda sight: _names_disks(sight.reading))
            reading = _doubted(sight.reading)
        else:
            reading = Reading(Reason.CANNOT_TELL, Message("The disks keep changing."))
        self.sight = replace(sight, reading=reading)
        return self.sight

    def learn_from(self, sight: Sight, state: State) -> None:
        """Learns from a frame on whose position the arm and the camera agree."""
        self.worker(lambda: self.board.remember(sight.frame, state))

    def teach(self, state: State) -> None:
        """Learns from a fresh frame, on a person's word that it shows `state`, and saves it.

        Raises `InputError` if the frame plainly shows something else, and `RigError` if it was
        learned but could not be saved.
        """
        loop = self.loop
        frame = next_frame(loop, self.camera, self.latency_s, trimming=loop.energized)

        def learn() -> None:
            self.board.teach(frame, state)
            # Until a bumped board has been learned again, its pictures do not suit the rig's.
            if self.keep_picture and not self.second_opinion:
                self.keep_picture(frame, state)

        job = self.worker(learn)
        loop.wait_until(job.done)
        job.result()

    def _doing_without(self, reading: Reading) -> Reading:
        """Gives the reading as it would be if the written-off disks were not part of the set."""
        if reading.unless_hidden and self.written_off >= set(reading.unless_hidden.loose_disks):
            reading = reading.unless_hidden
        if not (self.written_off and reading.certain and reading.stacks is not None):
            return reading
        self.written_off &= set(reading.loose_disks)
        loose_disks = tuple(disk for disk in reading.loose_disks if disk not in self.written_off)
        if loose_disks or reading.reason is not Reason.MISSING_DISK:
            return replace(reading, loose_disks=loose_disks)
        in_order = all(list(stack) == sorted(stack, reverse=True) for stack in reading.stacks)
        reason = Reason.SETTLED if in_order else Reason.ILLEGAL_STACK
        return replace(reading, reason=reason, loose_disks=())

    def _read(self, frame: Image) -> Reading:
        reading = self.board.read(frame)
        if self.second_opinion and not reading.certain:
            return self.second_opinion(frame) or reading
        return reading

    def see(self, frame: Image) -> Sight:
        """Reads a frame, and tells whether the board has been bumped. It is slow, so run it on the
        worker.
        """
        bump_detector = self.bump_detector
        if bump_detector is None:
            return Sight(frame, self.board.read(frame))
        if (moved_mm := bump_detector.moved_by_markers_mm(frame)) is not None:
            return Sight(frame, self._read(frame), moved_mm)
        seen = self.board.inspect(frame)
        return Sight(frame, seen.reading, bump_detector.moved_by_edges_mm(frame, seen.motion))
