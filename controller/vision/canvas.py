"""Cuts out a part of the picture and brings it to a standard scale.

Tolerances elsewhere are in canvas pixels, so they mean the same for every camera and every set.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from controller.vision.geometry import Floats, Mask, homogeneous
from controller.vision.reading import Image

UNMOVED = np.eye(3)


@dataclass(frozen=True)
class Canvas:
    """A rectangle of the taught picture, at a scale of its own."""

    affine: Floats
    """2 x 3, from the taught picture's pixels to the canvas's."""
    size: tuple[int, int]
    smooth: bool = True

    @classmethod
    def around(cls, points_px: Floats, scale: float, margin: float) -> Self:
        """Returns the canvas that holds the points, with `margin` of its own pixels to spare."""
        low = points_px.min(axis=0) * scale - margin
        width, height = np.ceil(points_px.max(axis=0) * scale + margin - low)
        affine = np.array([[scale, 0, -low[0]], [0, scale, -low[1]]])
        return cls(affine, (int(width), int(height)))

    @property
    def scale(self) -> float:
        return float(self.affine[0, 0])

    @property
    def shape(self) -> tuple[int, int]:
        return self.size[1], self.size[0]

    def to_picture(self, motion: Floats = UNMOVED) -> Floats:
        """Returns the 2 x 3 map onto a picture in which the taught pixels have moved by `motion`."""
        return motion[:2] @ self._inverse

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(homogeneous(self.affine))

    def cut(self, image: Image, motion: Floats = UNMOVED) -> Image:
        """Returns the canvas's part of a picture in which the taught pixels have moved by `motion`."""
        back = self.to_picture(motion)
        # Sampling alone would alias, and keep all the noise that shrinking should average away.
        while self.smooth and abs(cv2.determinant(back[:, :2])) > 2.4**2:
            image = np.asarray(cv2.pyrDown(image), np.uint8)
            back = back / 2
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(image, back, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cut, np.uint8)

    def within(self, image: Image, motion: Floats = UNMOVED) -> Mask:
        """Returns a mask of where the canvas lies on the picture."""
        right, bottom = image.shape[1] - 1, image.shape[0] - 1
        corners = np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], float)
        forth = np.asarray(cv2.invertAffineTransform(self.to_picture(motion)), float)
        return hull_mask(self.shape, transformed(corners, forth))


def transformed(points: Floats, affine: Floats) -> Floats:
    """Returns the points moved by an affine map."""
    return np.asarray(points @ affine[:2, :2].T + affine[:2, 2])


def fill_hull(target: Image, points: Floats, value: int) -> None:
    """Paints the points' convex hull into `target`."""
    sixteenths = np.rint(np.minimum(np.maximum(points, -1e5), 1e5) * 16).astype(np.int32)
    cv2.fillConvexPoly(target, cv2.convexHull(sixteenths), (value,), cv2.LINE_8, 4)


def hull_mask(shape: tuple[int, ...], *hulls: Floats) -> Mask:
    """Returns a mask of the convex hull of each set of points."""
    mask = np.zeros(shape[:2], np.uint8)
    for points in hulls:
        fill_hull(mask, points, 1)
    return mask.view(np.bool_)


def grown(mask: Mask, by_px: int) -> Mask:
    """Returns the mask widened, or narrowed if `by_px` is negative."""
    kernel = np.ones((2 * abs(by_px) + 1,) * 2, np.uint8)
    operation = cv2.dilate if by_px > 0 else cv2.erode
    return np.asarray(operation(mask.view(np.uint8), kernel)).view(np.bool_)


def pixel_index(shape: tuple[int, ...], points: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Returns the rows and columns of the pixels nearest to the points."""
    nearest = (points + 0.5).astype(np.intp)
    rows = np.minimum(np.maximum(nearest[..., 1], 0), shape[0] - 1)
    return rows, np.minimum(np.maximum(nearest[..., 0], 0), shape[1] - 1)
