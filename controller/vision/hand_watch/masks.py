"""Gives the few operations on sets of pixels that the hand watch needs."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]


def area(mask: Mask) -> int:
    """Returns the number of pixels in the mask."""
    return int(np.count_nonzero(mask))


def grown(mask: Mask, by_px: int) -> Mask:
    """Returns the mask, widened on every side."""
    return np.asarray(cv2.dilate(mask.view(np.uint8), square(2 * by_px + 1))).view(bool)


def without_specks(mask: Mask, side_px: int) -> Mask:
    """Returns the parts of the mask in which a square of this side fits."""
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square(side_px))).view(
        bool
    )


def rim(shape: tuple[int, ...], width_px: int) -> Mask:
    """Returns a frame of this width round a picture."""
    frame = np.ones(shape, bool)
    frame[width_px:-width_px, width_px:-width_px] = False
    return frame


def joined(mask: Mask, to: Mask) -> Mask:
    """Returns the connected parts of a mask that overlap another."""
    count, found = cv2.connectedComponents(mask.view(np.uint8))
    labels, kept = np.asarray(found, np.int32), np.zeros(count, bool)
    kept[labels[to & mask]] = True
    return kept[labels]


def outer_contour(mask: Mask) -> Mask:
    """Returns the line round a mask's outside, without those round its holes."""
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.asarray(cv2.polylines(np.zeros(mask.shape, np.uint8), contours, True, 1)).view(bool)


def square(side_px: int) -> NDArray[np.uint8]:
    """Returns a square kernel for OpenCV's morphology."""
    return np.ones((side_px, side_px), np.uint8)
