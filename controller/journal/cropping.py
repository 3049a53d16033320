"""Leaves nothing in a picture but the board, so that no visitor is kept on disk.

The rest is painted over and not cut off: the rig knows the pegs by their pixels, and must still
find them. The paint fades in, because a hard edge would be a landmark that never moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from controller.vision.reading import Image

_MARGIN_SPACINGS = 0.8
"""Around the pegs. The reader looks this far, and with less it reads some boards differently."""
_FADE_SPACINGS = 0.1


@dataclass(frozen=True)
class Crop:
    """Paints over everything in a picture but the board."""

    pegs_px: Sequence[Sequence[float]]
    """Each peg's foot and tip, as the rig has them."""
    taught_size_px: tuple[int, int]

    def applied_to(self, frame: Image) -> Image:
        """Returns a copy of the frame in which only the board shows."""
        pegs_px = self._pegs_in(frame)
        spacing_px = float(np.linalg.norm(np.diff(pegs_px[:, 0], axis=0), axis=1).max())
        ends_px = pegs_px.reshape(-1, 2)
        kept_along = []
        for axis, size_px in enumerate(frame.shape[1::-1]):
            places_px = np.arange(size_px)
            out_px = np.maximum(
                ends_px[:, axis].min() - places_px, places_px - ends_px[:, axis].max()
            )
            faded = (out_px / max(spacing_px, 1) - _MARGIN_SPACINGS) / _FADE_SPACINGS
            kept_along.append(np.clip(1 - faded, 0, 1).astype(np.float32))
        kept = np.outer(kept_along[1], kept_along[0])
        # The board's own mean, so that the paint dims with the room as the scenery would.
        paint = np.full_like(
            frame, np.round(cv2.mean(frame, (kept == 1).view(np.uint8))[:3]).astype(np.uint8)
        )
        return np.asarray(cv2.blendLinear(frame, paint, kept, 1 - kept), np.uint8)

    def _pegs_in(self, frame: Image) -> np.ndarray:
        """Scales the pegs to a frame. A camera's other modes keep the middle, and mostly the height."""
        size, taught = np.array(frame.shape[1::-1]), np.array(self.taught_size_px)
        pegs_px = np.array(self.pegs_px, float).reshape(-1, 2, 2)
        return np.asarray((pegs_px - taught / 2) * size[1] / taught[1] + size / 2)


def as_png(image: Image) -> bytes:
    """Encodes a picture without loss, since JPEG could change a doubtful reading."""
    return cv2.imencode(".png", image, [cv2.IMWRITE_PNG_COMPRESSION, 3])[1].tobytes()


def thumbnail(png: bytes, width_px: int) -> bytes | None:
    """Returns a JPEG of the part that was kept, or None if the picture is damaged."""
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR) if png else None
    if image is None:
        return None
    left, top, width, height = cv2.boundingRect((image != image[0, 0]).any(axis=2).view(np.uint8))
    if width and height:
        image = image[top : top + height, left : left + width]
    if (zoom := width_px / image.shape[1]) < 1:
        size = width_px, max(round(image.shape[0] * zoom), 1)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
