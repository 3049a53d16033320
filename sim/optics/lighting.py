"""Works out how bright a matt surface looks, by the way it faces."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.optics.room import Room
from sim.optics.view import View


@dataclass(frozen=True)
class Lighting:
    """The light in a room.

    Shade = ambient + normal . fill + max(normal . lamp, 0), which is 1 for a level top.
    """

    ambient: float
    fill: NDArray[np.float64]
    """The light from the ceiling, and from the open side of the room where the camera stands."""
    lamp: NDArray[np.float64]

    @classmethod
    def of(cls, room: Room, view: View) -> "Lighting":
        light = room.towards_light
        lamp = light * room.shadow_depth / max(light[2], 0.7)
        fill = (1 - room.shadow_depth) * (np.array([0, 0, 0.17]) - 0.2 * view.axes[2])
        return cls(float(1 - lamp[2] - fill[2]), fill, lamp)

    def shade(self, normals: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.ambient + normals @ self.fill + np.maximum(normals @ self.lamp, 0)
