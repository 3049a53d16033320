"""Works out a material's colour for every way that it can face, once, as a small table.

The table is a stereographic map of the normals in the camera's frame: the middle faces the camera,
and the unit circle is edge on.
"""

from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.optics.rounds import Fields, Vector
from sim.optics.view import Field, Picture, View
from sim.scene import Finish, Rgb

Place: TypeAlias = tuple[Field, Field]
"""Columns and rows of the table."""

_CELLS = 192
_REACH = 1.5
"""The table reaches past 1, since a shape near the picture's edge shows faces turned a little away."""
_GAMMA = 2.2

# Linear blue, green and red.
_LAMP = np.array([0.86, 1.0, 1.12])
_SKY = np.array([0.44, 0.36, 0.31])
_FLOOR = np.array([0.15, 0.11, 0.085])
_FILL = np.array([0.13, 0.12, 0.12])
_RIM = np.array([0.75, 0.52, 0.3])
_TOWARDS_RIM = np.array([-0.3, 0.87, 0.39])
_HIGHLIGHTS = {Finish.PLASTIC: (0.6, 45), Finish.METAL: (1.3, 14), Finish.SOFT: (0.06, 8)}
"""The strength and the tightness of each finish's highlight."""


@dataclass(frozen=True)
class Glaze:
    """One material's tables of colour, in the lamp's light and out of it."""

    lit: Picture
    shaded: Picture
    """Where the lamp does not reach."""


class Glazes:
    """Makes and keeps each material's tables, for one view and one lamp."""

    def __init__(self, view: View, towards_lamp: Vector) -> None:
        self._axes = view.axes
        self._towards_lamp = towards_lamp
        u, v = np.meshgrid(*[np.linspace(-_REACH, _REACH, _CELLS)] * 2)
        seen = np.dstack([2 * u, 2 * v, u * u + v * v - 1]) / (1 + u * u + v * v)[..., None]
        self._normals = seen @ view.axes
        self._made: dict[tuple[Rgb, Finish], Glaze] = {}

    def of(self, colour: Rgb, finish: Finish) -> Glaze:
        if (colour, finish) not in self._made:
            self._made[colour, finish] = self._glaze(colour, finish)
        return self._made[colour, finish]

    def place(self, normal: Fields, turn: Vector) -> Place:
        """Gives the places in the table for normals of any length.

        They are in a frame that `turn` takes to the world's.
        """
        x, y, z = normal
        right, down, ahead = (
            cv2.scaleAdd(z, c, cv2.addWeighted(x, a, y, b, 0))
            for a, b, c in (self._axes @ turn).tolist()
        )
        length = cv2.magnitude(cv2.magnitude(x, y), z)
        below = cv2.addWeighted(length, 1, ahead, -1, 1e-6)
        middle = (_CELLS - 1) / 2
        column, row = (cv2.divide(part, below, scale=middle / _REACH) for part in (right, down))
        return cast(Field, column) + middle, cast(Field, row) + middle

    def _glaze(self, colour: Rgb, finish: Finish) -> Glaze:
        def facing(direction: Vector) -> NDArray[np.float64]:
            return np.maximum(self._normals @ direction / np.linalg.norm(direction), 0)[..., None]

        to_eye = -self._axes[2]
        albedo = (np.array(colour[::-1]) / 255) ** _GAMMA
        strength, tightness = _HIGHLIGHTS[finish]
        up = (1 + self._normals[..., 2:]) / 2
        surround = up * _SKY + (1 - up) * _FLOOR
        sheen = min(strength, 0.6) * (0.03 + 0.5 * (1 - facing(to_eye)) ** 4)
        shaded = (
            albedo * (surround + _FILL * facing(to_eye))
            + (0.45 * albedo + 0.12 * strength) * _RIM * facing(_TOWARDS_RIM) ** 2
            + sheen * surround
        )
        highlight = strength * facing(self._towards_lamp + to_eye) ** tightness
        tint = albedo + 0.1 if finish is Finish.METAL else 1.0
        lit = shaded + _LAMP * (albedo * facing(self._towards_lamp) + tint * highlight)
        return Glaze(_developed(lit), _developed(shaded))


def looked_up(table: Picture, place: Place) -> Picture:
    return cast(Picture, cv2.remap(table, *place, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


def _developed(light: NDArray[np.float64]) -> Picture:
    """Turns light into pixels as film does, so that a white arm keeps its shape where it is brightest."""
    return (255 * (light / (1 + light**3) ** (1 / 3)) ** (1 / _GAMMA)).astype(np.uint8)
