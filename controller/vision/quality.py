"""Judges whether a picture is too dark, too bright or too blurred, compared with the taught one."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from calibration.messages import Message
from controller.vision.reading import Image, Reading, Reason

_TOO_DARK = Reading(
    Reason.TOO_DARK, Message("The picture is too dark. Add light, or uncover the lens.")
)
_BLOWN_OUT = Reading(
    Reason.BLOWN_OUT,
    Message("The picture is blown out. Shade the board, or lower the camera's exposure."),
)
_BLURRED = Reading(
    Reason.BLURRED,
    Message("The picture is blurred. Steady the camera, focus it, and wipe the lens."),
)
_GLARE = 1.4
"""White paper clips in a little more light, which does no harm until dark things grow pale too."""


@dataclass(frozen=True)
class Quality:
    """How well exposed and how sharp one picture is."""

    shadows: float
    """The grey level that only the darkest twentieth of the picture is below."""
    highlights: float
    """The grey level that only the brightest twentieth of the picture exceeds."""
    clipped: float
    """The share of the picture in which a channel is at its limit."""
    sharpness: float
    """Fine contrast over coarse contrast, in the direction that has least."""

    @classmethod
    def of(cls, image: Image) -> Self:
        """Measures a picture."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
        fine, coarse = cv2.blur(grey, (3, 3)), cv2.blur(grey, (9, 9))
        ratios = [
            _steepest(fine, axis) / (_steepest(coarse, axis) + 0.05) for axis in range(grey.ndim)
        ]
        return cls(*_exposure(image), min(ratios))

    @staticmethod
    def hopeless(image: Image, taught: "Quality") -> Reading | None:
        """Returns the refusal for a picture that should not even be tried."""
        shadows, highlights, clipped = _exposure(image)
        if highlights < max(18, 0.15 * taught.highlights):
            return _TOO_DARK
        is_white = clipped > max(0.85, (1 + taught.clipped) / 2)
        return _BLOWN_OUT if is_white and shadows > _GLARE * taught.shadows else None

    def excuse(self, taught: "Quality") -> Reading | None:
        """Returns the likely cause, if a picture was tried and could not be read."""
        if self.highlights < 0.3 * taught.highlights:
            return _TOO_DARK
        if self.clipped > taught.clipped + 0.3 and self.shadows > _GLARE * taught.shadows:
            return _BLOWN_OUT
        return _BLURRED if self.sharpness - 1 < 0.45 * (taught.sharpness - 1) else None


def _exposure(image: Image) -> tuple[float, float, float]:
    sample = image[::5, ::5].copy()
    grey = np.sort(cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY), None)
    shadows, highlights = float(grey[len(grey) // 20]), float(grey[int(0.95 * len(grey))])
    return shadows, highlights, float(1 - cv2.inRange(sample, (0,) * 3, (249,) * 3).mean() / 255)


def _steepest(grey: np.ndarray, axis: int) -> float:
    slopes = np.diff(grey, axis=axis)
    return float(np.mean(np.square(np.square(slopes))) ** 0.25)
