"""Defines a disk, as the contact models that work by rules keep it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.scene import Pose
from sim.transforms import Array

EDGE_MM = 0.8
"""A finger that overlaps a disk's rounded edge by less than this slides off it."""
PAST_PAD_EDGE_MM = 2.0
"""A disk whose middle is further than this beyond the pads' edge squirts out."""

_LEAST_OVERLAP_MM = 1.0


@dataclass(eq=False)
class Disk:
    """One disk's size and pose, and the peg that it is on, if any."""

    number: int
    diameter_mm: float
    thickness_mm: float
    pose: Pose
    peg: int | None
    """The peg that runs through its hole."""

    @property
    def centre_mm(self) -> Array:
        return self.pose[:3, 3]

    @property
    def underside_mm(self) -> float:
        return self.pose.item(2, 3) - self.thickness_mm / 2

    @property
    def top_mm(self) -> float:
        return self.pose.item(2, 3) + self.thickness_mm / 2

    @property
    def tilt_rad(self) -> float:
        return math.acos(min(abs(self.pose.item(2, 2)), 1.0))

    @property
    def grip_rises_mm(self) -> tuple[float, ...]:
        """Heights above its centre, at any of which a pad has enough of its rim to hold."""
        most_mm = self.thickness_mm / 2 - _LEAST_OVERLAP_MM
        return -most_mm, -most_mm / 2, 0, most_mm / 2, most_mm

    @cached_property
    def skin_mm(self) -> Array:
        """Rings of points on both its faces, in its own frame."""
        turn = np.exp(1j * np.linspace(0, math.tau, 48, endpoint=False))
        rings = np.outer([0.2, 0.3, 0.4, 0.5], self.diameter_mm * turn).ravel()
        return np.vstack(
            [
                np.column_stack(
                    [rings.real, rings.imag, np.full(len(rings), side * self.thickness_mm)]
                )
                for side in (-0.5, 0.5)
            ]
        )

    @property
    def half_height_mm(self) -> float:
        """The height from its centre to its highest point, or its lowest, allowing for its tilt."""
        tilt_rad = self.tilt_rad
        return (
            self.diameter_mm * math.sin(tilt_rad) + self.thickness_mm * abs(math.cos(tilt_rad))
        ) / 2

    def underside_over_mm(self, point_mm: Array) -> float:
        """Gives the height of its underside over a point of the table, allowing for its tilt."""
        (*_, up_x, x_mm), (*_, up_y, y_mm), (*_, up_z, z_mm) = self.pose[:3].tolist()
        downhill_mm = up_x * (point_mm[0] - x_mm) + up_y * (point_mm[1] - y_mm)
        return float(z_mm - (self.thickness_mm / 2 + downhill_mm) / up_z)

    def move_by(self, shift_mm: Array) -> None:
        self.pose = self.pose.copy()
        self.pose[: len(shift_mm), 3] += shift_mm
