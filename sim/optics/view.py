"""Describes where the simulated camera stands, and how its lens maps the world to pixels.

The camera's frame has x to the right of the picture, y down it and z ahead. Whole pixel
coordinates are pixel centres. A point at (x, y, 1) lands at centre + focal * (x, y) * (1 + k1 r²).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.scene import Point

Field: TypeAlias = NDArray[Any]
"""A float32 for each pixel. (NumPy's stubs would widen it at every multiplication.)"""

Picture: TypeAlias = NDArray[np.uint8]
"""Rows x columns x (blue, green, red)."""

_NEAREST_MM = 1e-3


@dataclass(frozen=True)
class View:
    """A camera's place, aim, lens and size of picture."""

    eye_mm: Point
    target_mm: Point
    focal_px: float
    width_px: int = 640
    height_px: int = 480
    roll_deg: float = 0.0
    """Turns the picture anticlockwise. Unrolled and straight down, the arm is at the top."""
    distortion: float = 0.0
    """The radial coefficient k1; negative is barrel."""
    headroom_px: float = 0.0
    """How far below the picture's middle the target appears."""

    def __post_init__(self) -> None:
        if math.dist(self.eye_mm, self.target_mm) == 0:
            raise ValueError("The camera's eye and target are the same point.")
        corner = math.hypot(self.width_px, self.height_px) / 2 / self.focal_px
        if self.distortion * corner**2 <= -4 / 27:
            raise ValueError(f"A distortion of {self.distortion} folds so wide a picture over.")

    @cached_property
    def axes(self) -> NDArray[np.float64]:
        """The camera's right, down and ahead in the world, as rows."""
        ahead = np.subtract(self.target_mm, self.eye_mm, dtype=float)
        ahead /= np.linalg.norm(ahead)
        level = math.hypot(ahead[0], ahead[1])
        right = np.array([ahead[1], -ahead[0], 0]) / level if level > 1e-6 else np.array([0, 1, 0])
        down = np.cross(ahead, right)
        cos, sin = math.cos(math.radians(self.roll_deg)), math.sin(math.radians(self.roll_deg))
        return np.array([cos * right + sin * down, cos * down - sin * right, ahead])

    @cached_property
    def centre_px(self) -> NDArray[np.float64]:
        return np.array([(self.width_px - 1) / 2, (self.height_px - 1) / 2 + self.headroom_px])

    def project(self, points_mm: ArrayLike) -> NDArray[np.float64]:
        """Gives where N x 3 points appear in the picture, as N x 2. It is NaN behind the camera."""
        seen = (np.asarray(points_mm, float).reshape(-1, 3) - self.eye_mm) @ self.axes.T
        flat = seen[:, :2] / np.where(seen[:, 2:] > _NEAREST_MM, seen[:, 2:], np.nan)
        radius2 = (flat * flat).sum(axis=1, keepdims=True)
        if self.distortion < 0:
            # Far outside the picture the polynomial turns back; a lens does not.
            radius2 = np.minimum(radius2, -1 / (3 * self.distortion))
        pixels: NDArray[np.float64] = flat * (self.focal_px * (1 + self.distortion * radius2))
        return pixels + self.centre_px

    def rays(self) -> tuple[Field, Field]:
        """Gives, for each pixel, the x and y of the point at z = 1 that it sees."""
        x = ((np.arange(self.width_px) - self.centre_px[0]) / self.focal_px).astype(np.float32)
        y = ((np.arange(self.height_px) - self.centre_px[1]) / self.focal_px).astype(np.float32)
        bend = float(self.distortion) * (x[None, :] ** 2 + y[:, None] ** 2)
        scale = np.ones_like(bend)
        for _ in range(6):  # Newton's method on scale + bend * scale³ = 1
            term = bend * scale * scale
            scale -= (scale + term * scale - 1) / (1 + 3 * term)
        return x[None, :] * scale, y[:, None] * scale

    def scaled(self, factor: float) -> "View":
        """Gives the same view in more or fewer pixels."""
        return replace(
            self,
            focal_px=self.focal_px * factor,
            width_px=round(self.width_px * factor),
            height_px=round(self.height_px * factor),
            headroom_px=self.headroom_px * factor,
        )


def reference_view(rng: np.random.Generator) -> View:
    """Gives the reference rig's camera, in front and 30 degrees above, as set up by eye."""

    def near(nominal_mm: Point, error_mm: float) -> Point:
        x, y, z = (float(mm) for mm in nominal_mm + rng.uniform(-error_mm, error_mm, 3))
        return x, y, z

    return View(
        eye_mm=near((570.0, 0.0, 295.0), 25.0),
        target_mm=near((190.0, 0.0, 74.0), 6.0),
        focal_px=rng.uniform(730.0, 780.0),
        roll_deg=rng.uniform(-2.0, 2.0),
        distortion=rng.uniform(-0.16, -0.05),
    )
