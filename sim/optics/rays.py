"""Defines the rays that a camera's pixels see along.

A ray is eye + t * (x, y, 1) in the camera's frame, with x and y already bent by the lens, so
nothing is warped afterwards. Depth is kept as *nearness*, 1 / t, which over a plane is linear in
x and y.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.optics.view import Field, View

Window: TypeAlias = tuple[slice, slice]
"""Rows and columns of the picture."""

TOUCHING = 1.0015
"""Surfaces within this ratio of distance touch, and the one drawn later shows."""

_MARGIN_PX = 2


@dataclass(frozen=True)
class Rays:
    """The x and y of each pixel's ray, at z = 1 in the camera's frame."""

    x: Field
    y: Field

    def linear(self, weights: Sequence[float] | NDArray[np.float64]) -> Field:
        """Gives the dot product of each ray's (x, y, 1) with `weights`."""
        return cast(Field, cv2.addWeighted(self.x, weights[0], self.y, weights[1], weights[2]))

    def within(self, window: Window) -> "Rays":
        return Rays(self.x[window], self.y[window])

    def doubled(self) -> "Rays":
        """Gives four rays for each one."""
        x, y = (cast(Field, cv2.resize(part, None, fx=2, fy=2)) for part in (self.x, self.y))
        return Rays(x, y)


def windows_around(view: View, outlines_px: NDArray[np.float64]) -> list[Window | None]:
    """Gives the part of the picture that each shape can cover, or None if it is out of sight."""
    size = (view.width_px, view.height_px)
    # A shape that is partly behind the camera could be anywhere in the picture.
    starts = np.fmin(np.fmax(outlines_px.min(axis=1) - _MARGIN_PX, 0), size).astype(int)
    stops = np.fmax(np.fmin(outlines_px.max(axis=1) + _MARGIN_PX + 1, size), 0).astype(int)
    seen = (starts < stops).all(axis=1) & ~np.isnan(outlines_px).all(axis=(1, 2))
    return [
        (slice(top, bottom), slice(left, right)) if in_sight else None
        for (left, top), (right, bottom), in_sight in zip(
            starts.tolist(), stops.tolist(), seen.tolist(), strict=True
        )
    ]


def least(fields: list[Field]) -> Field:
    """Gives the least of the fields at each pixel, by overwriting the first."""
    for field in fields[1:]:
        np.minimum(fields[0], field, out=fields[0])
    return fields[0]


def unit_clip(field: Field) -> Field:
    """Clips to 0..1 in place. It is several times quicker than NumPy's `clip` on small fields."""
    cv2.threshold(field, 1, 1, cv2.THRESH_TRUNC, dst=field)
    cv2.threshold(field, 0, 0, cv2.THRESH_TOZERO, dst=field)
    return field
