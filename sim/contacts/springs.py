"""Works out how the arm gives when something holds the gripper off its path."""

import math

import numpy as np

from sim.bodies.so101_links import JAW
from sim.contacts.interface import Drive
from sim.scene import Point
from sim.transforms import Array

UP: Point = (0.0, 0.0, 1.0)


class Give:
    """How the five joints give to a push at one point of the gripper, in one direction."""

    def __init__(self, drive: Drive, point_mm: Array, direction: Point) -> None:
        (x_mm, y_mm, z_mm), (push_x, push_y, push_z) = point_mm.tolist(), direction
        self.mm_per_n = 0.0
        self.deg_per_n = []
        for ((*_, axis_x, at_x), (*_, axis_y, at_y), (*_, axis_z, at_z), _), nm_per_degree in zip(
            drive.frames[1:JAW].tolist(), drive.stiffness_nm_per_degree.tolist(), strict=False
        ):
            x, y, z = x_mm - at_x, y_mm - at_y, z_mm - at_z
            lever_mm = (
                axis_x * (y * push_z - z * push_y)
                + axis_y * (z * push_x - x * push_z)
                + axis_z * (x * push_y - y * push_x)
            )
            self.deg_per_n.append(lever_mm / 1000 / nm_per_degree)
            self.mm_per_n += lever_mm * math.radians(self.deg_per_n[-1])

    def bend_deg(self, by_mm: float) -> Array:
        """Gives how far each joint bends when that point is pushed this far."""
        return np.multiply(self.deg_per_n, by_mm / self.mm_per_n)


def sideways_force_n(drive: Drive, point_mm: Array, bent_deg: Array) -> Array:
    """Gives the level part of the push at that point which best explains how the joints are bent."""
    deg_per_n = [Give(drive, point_mm, axis).deg_per_n for axis in ((1, 0, 0), (0, 1, 0), UP)]
    force_n, *_ = np.linalg.lstsq(np.transpose(deg_per_n), bent_deg[:5])
    return np.asarray(force_n[:2])
