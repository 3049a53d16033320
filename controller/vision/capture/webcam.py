"""Reads a USB or built-in camera through OpenCV."""

import os
import platform
import time
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.messages import Message, sentences
from controller.errors import DeviceError
from controller.vision.capture.devices import Webcam, ways_into
from controller.vision.capture.feed import Frame
from controller.vision.capture.locks import Locks
from controller.vision.capture.quiet import stderr_discarded
from controller.vision.reading import Image

FIRST_FRAME_S, MISSING_FRAMES_S = 6.0, 1.5
WARM_UP_S = 1.0
SETTLE_S = 0.3
"""How long a new setting takes to reach the picture."""

_SETTLE_FRAMES = 6
"""The same wait in frames, for dim light, in which a webcam may send only five a second."""
_LONGEST_WARM_UP_S = 4.0
_STEADY_CHANGE, _STEADY_LEVELS = 0.03, 1
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_RETRY_S = 0.02
_ADVICE = {
    "Darwin": Message(
        "Allow your terminal under System Settings > Privacy & Security > Camera and "
        "restart it. A camera that was unplugged may also need this program restarted."
    ),
    "Windows": Message(
        "Close other programs that use it, and let desktop apps use it under "
        "Settings > Privacy & security > Camera."
    ),
}
_USUAL_ADVICE = Message("Close other programs that use it, or try another USB socket.")


def ask_permission(webcam: Webcam) -> None:
    """Has macOS ask for permission to use the camera, which it does only for the main thread."""
    if webcam.backend != cv2.CAP_AVFOUNDATION:
        return
    with stderr_discarded():
        capture = cv2.VideoCapture(webcam.index, webcam.backend)
        opened = capture.isOpened()
        capture.release()
    if not opened:
        raise _not_opened(webcam)


class WebcamFeed:
    """Opens a webcam by the first backend that works, locks its exposure, and reads it."""

    may_repeat_s = 0.0

    def __init__(self, webcam: Webcam, width_px: int, height_px: int) -> None:
        failure = DeviceError(
            Message("The camera {name} is unplugged. Plug it in again.", name=webcam.name)
        )
        for self._webcam in ways_into(webcam):
            self._capture = cv2.VideoCapture(self._webcam.index, self._webcam.backend)
            self._locks = Locks(self._capture, self._webcam.backend, webcam.identity)
            try:
                self.summary = self._start(width_px, height_px)
                return
            except DeviceError as error:
                failure = error
                self.close()
            except BaseException:
                self.close()
                raise
        raise failure

    def read(self) -> Frame:
        return self._read_within(MISSING_FRAMES_S)

    def close(self) -> None:
        try:
            self._locks.release()
        finally:
            self._capture.release()

    def _read_within(self, longest_s: float) -> Frame:
        deadline_s = time.monotonic() + longest_s
        while time.monotonic() < deadline_s:
            came, image = self._capture.read()
            if came and image is not None and image.size:
                return _frame(cast(Image, image))
            time.sleep(_RETRY_S)
        raise _unusable(
            self._webcam, Message("The camera {name} sends no pictures.", name=self._webcam.name)
        )

    def _start(self, width_px: int, height_px: int) -> str:
        if not self._capture.isOpened():
            raise _not_opened(self._webcam)
        self._locks.undo_leftovers()
        is_mjpg = self._choose_format(width_px, height_px)
        self._read_within(FIRST_FRAME_S)
        height_px, width_px = self._warmed_up_picture().shape[:2]
        self._locks.take(self._settled_colour)
        return (
            f"{self._webcam.name}, {width_px} x {height_px}, "
            f"{'MJPG' if is_mjpg else 'not MJPG'}, "
            f"{' and '.join(self._locks.held) or 'nothing'} locked"
        )

    def _choose_format(self, width_px: int, height_px: int) -> bool:
        """Asks for MJPG, which needs a sixteenth of the USB bandwidth, and says whether it got it."""
        capture = self._capture
        compression = {cv2.CAP_PROP_FOURCC: _MJPG}
        # A width or a height alone changes nothing, and DirectShow forgets MJPG with a new size.
        size = {cv2.CAP_PROP_FRAME_WIDTH: width_px, cv2.CAP_PROP_FRAME_HEIGHT: height_px}
        for settings in (compression, size, compression):
            # Each change can cost seconds on Windows.
            if any(capture.get(setting) != value for setting, value in settings.items()):
                for setting, value in settings.items():
                    capture.set(setting, value)
        is_mjpg = capture.get(cv2.CAP_PROP_FOURCC) == _MJPG
        if is_mjpg and self._webcam.backend == cv2.CAP_V4L2:
            # Hand over the JPEG itself: most are never looked at, and OpenCV's decoder would
            # print a warning for each slightly irregular one.
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        return is_mjpg

    def _warmed_up_picture(self) -> Image:
        """Returns a picture once the automatic exposure has settled, so that it is not locked early."""
        deadline_s = time.monotonic() + _LONGEST_WARM_UP_S
        picture = self._picture_after(WARM_UP_S)
        while time.monotonic() < deadline_s:
            before, picture = cv2.mean(picture), self._picture_after(SETTLE_S)
            if np.allclose(cv2.mean(picture), before, _STEADY_CHANGE, _STEADY_LEVELS):
                break
        return picture

    def _picture_after(self, wait_s: float) -> Image:
        ready_s = time.monotonic() + wait_s
        for _ in range(_SETTLE_FRAMES):
            frame = self.read()
        ready_s = max(ready_s, time.monotonic())
        while time.monotonic() < ready_s or frame.image is None:
            if time.monotonic() > ready_s + MISSING_FRAMES_S:
                name = self._webcam.name
                raise _unusable(
                    self._webcam,
                    Message("The camera {name} sends only damaged pictures.", name=name),
                )
            frame = self.read()
        return frame.image

    def _settled_colour(self) -> NDArray[np.float64]:
        return np.array(cv2.mean(self._picture_after(SETTLE_S)))


def _frame(delivered: Image) -> Frame:
    if delivered.ndim == 1 or delivered.shape[0] == 1:
        return Frame(delivered.tobytes())
    if delivered.ndim == 2:
        return Frame(cast(Image, cv2.cvtColor(delivered, cv2.COLOR_GRAY2BGR)))
    return Frame(delivered)


def _not_opened(webcam: Webcam) -> DeviceError:
    return _unusable(webcam, Message("The camera {name} would not open.", name=webcam.name))


def _unusable(webcam: Webcam, symptom: str) -> DeviceError:
    advice = _ADVICE.get(platform.system(), _USUAL_ADVICE)
    is_node = webcam.backend == cv2.CAP_V4L2 and Path(webcam.path).exists()
    if is_node and not os.access(webcam.path, os.R_OK | os.W_OK):
        advice = Message(
            "You lack permission. Whoever looks after this computer must run `sudo usermod -aG "
            "video $USER`, then log in again."
        )
    return DeviceError(sentences(symptom, advice))
