"""Defines one connection to a live camera, and the frames that it gives."""

import io
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from controller.vision.camera import THUMBNAIL_WIDTH_PX, thumbnail_of
from controller.vision.capture.pictures import UnreadableError, decode_picture
from controller.vision.reading import Image

_BLANK_SPREAD = 2.0


class Frame:
    """Holds a picture, or a JPEG that is decoded only if somebody looks at it."""

    def __init__(self, content: Image | bytes) -> None:
        self._content = content

    @cached_property
    def image(self) -> Image | None:
        """Gives the picture, or None if the JPEG is damaged."""
        return self._decoded()

    def thumbnail(self) -> Image | None:
        """Gives a small copy within one control period, for which a whole decoding is too slow."""
        return thumbnail_of(self._decoded(THUMBNAIL_WIDTH_PX))

    @cached_property
    def is_blank(self) -> bool:
        """Says whether the picture is all one colour, as it is with the lens covered."""
        return self.image is not None and bool(cv2.meanStdDev(self.image)[1].max() < _BLANK_SPREAD)

    def repeats(self, other: "Frame") -> bool:
        """Says whether the two frames are identical, byte for byte."""
        if isinstance(self._content, bytes) and isinstance(other._content, bytes):
            return self._content == other._content
        return np.array_equal(self._content, other._content)

    def _decoded(self, enough_width_px: int | None = None) -> Image | None:
        if not isinstance(self._content, bytes):
            return self._content
        try:
            return decode_picture(io.BytesIO(self._content), enough_width_px)
        except UnreadableError:
            return None


class Feed(Protocol):
    """Gives the frames of one connection.

    One thread opens, reads and closes it. Opening and reading raise `DeviceError`.
    """

    summary: str
    """What was negotiated, for a person to read."""
    may_repeat_s: float
    """How long identical frames can come from a camera that is working."""

    def read(self) -> Frame:
        """Waits for the next frame, possibly for ever."""

    def close(self) -> None: ...
