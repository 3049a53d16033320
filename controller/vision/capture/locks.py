"""Holds a webcam's exposure and white balance still, where it allows that.

Any setting may be missing, ignored, or accepted and then give a black picture. So each is read
back, judged by the picture, and undone if it did harm.

On Linux a lock outlasts the program, and looks just like a setting of the owner's. So each lock is
noted in a file before it is taken, and a run that finds such a note undoes the lock first.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.files import home_folder

_HARMLESS_CHANGE = 0.2
_HARMLESS_LEVELS = 3


@dataclass(frozen=True)
class Control:
    """One automatic setting of a webcam, by OpenCV's properties for its switch and its level."""

    name: str
    switch: int
    automatic: float
    manual: float
    level: int


_WHITE = Control("white balance", cv2.CAP_PROP_AUTO_WB, 1, 0, cv2.CAP_PROP_WB_TEMPERATURE)
_V4L2_EXPOSURE = Control("exposure", cv2.CAP_PROP_AUTO_EXPOSURE, 3, 1, cv2.CAP_PROP_EXPOSURE)
_WINDOWS_EXPOSURE = Control("exposure", cv2.CAP_PROP_AUTO_EXPOSURE, 1, 0, cv2.CAP_PROP_EXPOSURE)
_CONTROLS = {
    cv2.CAP_V4L2: (_V4L2_EXPOSURE, _WHITE),
    cv2.CAP_DSHOW: (_WINDOWS_EXPOSURE, replace(_WHITE, level=cv2.CAP_PROP_WHITE_BALANCE_BLUE_U)),
    cv2.CAP_MSMF: (_WINDOWS_EXPOSURE, _WHITE),
}
_UNREADABLE = -1


class Locks:
    """Locks one webcam's exposure and white balance, and undoes that afterwards."""

    def __init__(self, capture: cv2.VideoCapture, backend: int, identity: str) -> None:
        self.held: list[str] = []
        self._capture = capture
        self._backend = backend
        self._changed: list[Control] = []
        self._note_name = hashlib.sha256(identity.encode()).hexdigest()[:12]
        self._notes = home_folder() / "camera-locks"

    def undo_leftovers(self) -> None:
        """Undoes the locks of a run that was killed."""
        for control in _CONTROLS.get(self._backend, ()):
            with suppress(OSError):
                if self._note(control).exists():
                    self._unlock(control)

    def take(self, settled_colour: Callable[[], NDArray[np.float64]]) -> None:
        """Locks what it can. `settled_colour` waits for a change to show, and gives the mean colour."""
        for control in _CONTROLS.get(self._backend, ()):
            if self._set_by_owner(control):
                self.held.append(control.name)
                continue
            before = settled_colour()
            if self._lock(control) and np.allclose(
                settled_colour(), before, rtol=_HARMLESS_CHANGE, atol=_HARMLESS_LEVELS
            ):
                self.held.append(control.name)
            else:
                self._unlock(control)
                self._changed.remove(control)

    def release(self) -> None:
        """Undoes our locks, which would otherwise spoil the next video call."""
        while self._changed:
            self._unlock(self._changed.pop())

    def _note(self, control: Control) -> Path:
        return self._notes / f"{self._note_name} {control.name}"

    def _unlock(self, control: Control) -> None:
        self._capture.set(control.switch, control.automatic)
        with suppress(OSError):
            self._note(control).unlink()

    def _set_by_owner(self, control: Control) -> bool:
        # Only V4L2 reads back reliably, and even there a missing control may read as 0.
        return (
            self._backend == cv2.CAP_V4L2
            and self._capture.get(control.switch) == control.manual
            and self._capture.set(control.switch, control.manual)
        )

    def _lock(self, control: Control) -> bool:
        capture = self._capture
        level = capture.get(control.level)
        self._changed.append(control)
        with suppress(OSError):
            self._notes.mkdir(parents=True, exist_ok=True)
            self._note(control).touch()
        switched = capture.set(control.switch, control.manual)
        levelled = capture.set(control.level, level) and capture.get(control.level) == level
        if self._backend == cv2.CAP_DSHOW and capture.get(control.switch) == _UNREADABLE:
            return levelled  # There, setting the level is what turns the automatic off.
        return switched and capture.get(control.switch) == control.manual
