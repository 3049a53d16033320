"""Everything that can forbid the arm to move: the stop, the door and the hand watch.

No control loop can be made without an interlock, and the loop asks it before every motion. So a new
command is guarded without a line of its own. A step in which a person must work beside the moving
arm says so with `Interlock.teaching`, and is slowed down for it. So is a command whose
motion the hand watch cannot guard, because there is no camera or it has not been taught yet.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from calibration.geometry import Vector
from calibration.messages import Message
from controller.control.latch import Latch
from controller.errors import DeviceError, PersonNeededError
from controller.vision.camera import Camera
from controller.vision.capture.live import problem_with
from controller.vision.hand_watch.arm_zone import ArmPose
from controller.vision.hand_watch.watch import HandWatch
from controller.vision.reading import Image
from firmware_protocol.clock import Clock

_WATCH_PERIOD_S = 0.095
_BLIND_AFTER_S = 1.5
_CLEAR_AFTER_S = 1.0


class StoppedError(PersonNeededError):
    """The stop is pressed."""

    def __init__(self) -> None:
        super().__init__(
            Message(
                "The stop is latched. When the arm is safe to move, clear the stop (`hanoi "
                "stop --clear`)."
            )
        )


class DoorOpenError(PersonNeededError):
    """The door switch reads open."""

    def __init__(self) -> None:
        super().__init__(
            Message("The door is open, so the arm may not move. Close it, and start again.")
        )


class HandError(PersonNeededError):
    """Something is in the play area, or has been since the last countdown."""

    def __init__(self) -> None:
        super().__init__(Message("Something is in the play area. Take it away, and start again."))


class CameraLostError(DeviceError):
    """The camera sends no pictures, so nothing is watching for hands."""

    def __init__(self, message: str | None = None) -> None:
        super().__init__(
            message
            or Message(
                "The camera has stopped sending pictures. Check its cable, then start again."
            )
        )


class TooDarkError(PersonNeededError):
    """The picture is too dark for the hand watch."""

    def __init__(self) -> None:
        super().__init__(Message("It is too dark to see a hand near the arm. Switch a light on."))


class Stop:
    """Keeps the stop pressed, across restarts too, until somebody clears it."""

    def __init__(self, path: Path | None = None) -> None:
        """Keeps the stop in the file at `path`, which exists while it is pressed, or else in memory."""
        self.latch = Latch(path)

    @property
    def pressed(self) -> bool:
        return self.latch.is_set

    def press(self) -> None:
        self.latch.set()

    def clear(self) -> None:
        self.latch.clear()


class Interlock:
    """Watches the stop, the door and the camera, and says whether the arm may move."""

    def __init__(
        self, clock: Clock, stop: Stop, door_is_open: Callable[[], bool] | None = None
    ) -> None:
        """Starts with no camera. `door_is_open` is given where a door switch is fitted."""
        self.stop = stop
        self.door_is_open = door_is_open or (lambda: False)
        self.is_teaching = False
        self.somebody_there_s = -math.inf
        """When the door was last open, or a hand last in view."""
        self.thumbnail: Image | None = None
        """The latest picture that the hand watch has judged."""
        self.sees_hand = False
        self.is_too_dark = False
        self._slows_unless_watched = False
        self._clock = clock
        self._camera: Camera | None = None
        self._watch: Callable[[], HandWatch] | None = None
        self._watched_s = -math.inf

    def watch_through(self, camera: Camera, watch: Callable[[], HandWatch]) -> None:
        """Adds the hand watch. From here on, the arm moves only while this camera sees no hand."""
        self._camera, self._watch = camera, watch
        self._watched_s, self.thumbnail = self._clock.now_s(), None

    @contextmanager
    def teaching(self, is_on: bool = True) -> Iterator[None]:
        """Lets the arm move slowly with the door open and hands in view. The stop still holds it.

        `teaching(False)` restores the full guard inside such a block, for a motion that cannot be
        slowed down, such as homing.
        """
        was_on, self.is_teaching = self.is_teaching, is_on
        try:
            yield
        finally:
            self.is_teaching = was_on

    @contextmanager
    def slow_unless_watched(self) -> Iterator[None]:
        """Keeps the arm to the teaching speed for as long as the watch cannot tell it from a hand."""
        was_on, self._slows_unless_watched = self._slows_unless_watched, True
        try:
            yield
        finally:
            self._slows_unless_watched = was_on

    @property
    def is_slowed(self) -> bool:
        """Says whether the arm must keep to the teaching speed."""
        if self.is_teaching:
            return True
        return self._slows_unless_watched and not (self._watch and self._watch().knows_arm)

    @property
    def is_blind(self) -> bool:
        """Says whether the hand watch has a camera that has stopped sending pictures."""
        return self._camera is not None and self._clock.now_s() - self._watched_s > _BLIND_AFTER_S

    @property
    def awaits_first_picture(self) -> bool:
        """Says whether the camera has been opened, and has yet to send a picture."""
        return self._camera is not None and self.thumbnail is None and not self.is_blind

    @property
    def has_just_seen_somebody(self) -> bool:
        """Says whether the door was open, or a hand in view, within the last second of watching."""
        seen_s = self._watched_s if self._camera else self._clock.now_s()
        return seen_s - self.somebody_there_s <= _CLEAR_AFTER_S

    @property
    def sees_clear(self) -> bool:
        """Says whether the door has been shut, and the picture free of hands, for a second."""
        return not (self.is_blind or self.awaits_first_picture or self.has_just_seen_somebody)

    @property
    def camera_problem(self) -> str | None:
        """Gives the camera's own account of why it sends nothing, if it has one."""
        return problem_with(self._camera) if self._camera else None

    def observe(self, pose: Callable[[], ArmPose]) -> None:
        """Reads the door, and shows the hand watch a picture if one is due. Call it in every tick."""
        now_s = self._clock.now_s()
        is_due = self.thumbnail is None or now_s >= self._watched_s + _WATCH_PERIOD_S
        if self._camera and self._watch and is_due:
            thumbnail = self._camera.thumbnail_after(self._watched_s)
            if thumbnail is not None:
                self.thumbnail = thumbnail
                self.sees_hand = self._watch().sees_intruder(thumbnail, now_s, pose())
                self.is_too_dark = self._watch().is_too_dark
                self._watched_s = now_s = self._clock.now_s()
        if self.sees_hand or self.door_is_open():
            self.somebody_there_s = now_s

    def accept_as_scenery(self) -> None:
        """Takes a person's word that what the watch reports is no hand."""
        if self._watch and self.sees_hand:
            self._watch().accept()

    def relocate(self, frame: Image, pegs_mm: Vector, pegs_px: Vector) -> None:
        """Tells the hand watch where the pegs are after a bump, so that it can still find the arm."""
        if self._watch:
            self._watch().relocate(frame, pegs_mm, pegs_px)

    def check_stop(self) -> None:
        """Raises `StoppedError` if the stop is pressed."""
        if self.stop.pressed:
            raise StoppedError

    def check_may_move(self) -> None:
        """Raises the error that says why the arm may not move, if there is a reason."""
        self.check_stop()
        if self.is_teaching:
            return
        if self.door_is_open():
            raise DoorOpenError
        if self.is_blind:
            raise CameraLostError(self.camera_problem)
        if self.sees_hand:
            raise HandError
        if self.is_too_dark:
            raise TooDarkError
