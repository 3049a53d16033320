"""A live picture throughout the set-up, whose steps open the camera only for a moment.

A camera can be opened only once at a time, and fixes its exposure as it opens. So each step still
gets a fresh one, and the viewfinder has its own only in between.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from controller.errors import DeviceError, InputError
from controller.vision.camera import Camera
from controller.vision.capture.live import LiveCamera
from controller.vision.reading import Image
from firmware_protocol.clock import Clock

_OLDEST_PICTURE_S = 1.5
_RETRY_S = 5.0


class Viewfinder:
    """Keeps the camera open for the page between steps, and hands it to each step that needs it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._open: Callable[[], Camera] | None = None
        self._camera: Camera | None = None
        self._is_lent = False
        self._not_before_s = 0.0

    def lend(self, open_camera: Callable[[], Camera]) -> Camera:
        """Opens the camera for a step, which calls `take_back` once it has closed it."""
        with self._lock:
            self._let_go()
            self._open = None
            camera = open_camera()
            # Files that stand in for a camera can be read by only one thread.
            if isinstance(camera, LiveCamera):
                self._open, self._camera, self._is_lent = open_camera, camera, True
            return camera

    def take_back(self) -> None:
        with self._lock:
            if self._is_lent:
                self._camera, self._is_lent = None, False

    def look(self) -> Image | None:
        """Gives the live picture to any thread, or None while another is opening the camera."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            now_s = self._clock.now_s()
            if self._camera is None and self._open and now_s >= self._not_before_s:
                with suppress(DeviceError, InputError):
                    self._camera = self._open()
                self._not_before_s = 0 if self._camera else self._clock.now_s() + _RETRY_S
            return self._camera.frame_after(now_s - _OLDEST_PICTURE_S) if self._camera else None
        finally:
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._let_go()
            self._open = None

    def _let_go(self) -> None:
        if self._camera and not self._is_lent:
            self._camera.close()
        self._camera, self._is_lent = None, False
