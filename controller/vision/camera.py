"""Defines what the show needs from a camera, real or simulated."""

from typing import Protocol

import cv2
import numpy as np

from controller.vision.reading import Image

THUMBNAIL_WIDTH_PX = 160


class Camera(Protocol):
    """A source of frames that never makes its caller wait."""

    def frame_after(self, after_s: float) -> Image | None:
        """Returns the newest frame, if it arrived later than `after_s` on the station's clock.

        Never waits. A frame shows the world as it was a little before it arrived, so callers add
        the camera's latency to `after_s`. A camera that is frozen or unplugged gives None.
        """

    def thumbnail_after(self, after_s: float) -> Image | None:
        """Returns the same frame, `THUMBNAIL_WIDTH_PX` wide."""

    def close(self) -> None: ...


def thumbnail_of(frame: Image | None) -> Image | None:
    """Returns the frame shrunk to `THUMBNAIL_WIDTH_PX` wide, or None if there is no frame."""
    if frame is None:
        return None
    height_px = max(round(frame.shape[0] * THUMBNAIL_WIDTH_PX / frame.shape[1]), 1)
    size = THUMBNAIL_WIDTH_PX, height_px
    return np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), np.uint8)
