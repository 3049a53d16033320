"""Casts shadows on the table and on everything that stands on it.

Every shape is slid down the light's direction onto the table, and painted there with the height
of its lowest point. A visible point is in shadow if, slid down likewise, it lands on a height
above its own. So nothing shades itself, and a disk shades the one beneath. The work is done at half
the picture's size, since shadows are soft.
"""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.optics.outlines import peg_radius_mm, rod_outline_mm
from sim.optics.rays import Rays, unit_clip
from sim.optics.room import Room
from sim.optics.view import Field, View
from sim.scene import Peg

_MAP_CELLS = 512
_CELL_MM = 1.6
_LEVEL_MM = 1.25
"""One step of the map's heights, which are bytes."""
_SUBCELL_BITS = 4
_PEG_PIECES = 12


@dataclass(frozen=True)
class Shadow:
    """One shape's outline on the map of the table, with the height that it is painted with."""

    level: int
    polygon: NDArray[np.int32]


class Shadows:
    """Works out the shadows of one view in one room."""

    def __init__(self, view: View, room: Room, rays: Rays) -> None:
        self._room = room
        self._size = (max(view.width_px // 2, 1), max(view.height_px // 2, 1))
        light = room.towards_light
        self._slide = np.array([[1, 0, -light[0] / light[2]], [0, 1, -light[1] / light[2]]])
        self._slide /= _CELL_MM
        self._origin = _MAP_CELLS / 2 - np.array(view.target_mm[:2]) / _CELL_MM

        small = Rays(self._halved(rays.x), self._halved(rays.y))
        to_map = np.vstack([self._slide, [0, 0, 1 / _LEVEL_MM]])
        self._steps = [small.linear(view.axes @ row) for row in to_map]
        self._starts = (to_map @ view.eye_mm + (*self._origin, 0)).tolist()
        radius2 = small.x**2 + small.y**2
        self._vignette = 1 - room.vignetting * radius2 / max(float(radius2.max()), 1e-9)

    def of_outlines(self, outlines_mm: NDArray[np.float64], lowered_mm: float = 0) -> list[Shadow]:
        """Gives the shadow of each outline, from shapes x points x 3."""
        cells = (outlines_mm @ self._slide.T + self._origin) * (1 << _SUBCELL_BITS)
        levels = np.rint((outlines_mm[..., 2].min(axis=1) - lowered_mm) / _LEVEL_MM).clip(0, 253)
        return [
            Shadow(int(level) + 2, cast(NDArray[np.int32], cv2.convexHull(points)))
            for level, points in zip(levels.tolist(), cells.astype(np.int32), strict=True)
        ]

    def of_peg(self, peg: Peg) -> list[Shadow]:
        """Gives a peg's shadow in pieces, so that the upper ones fall on the disks around the lower."""
        heights_mm = np.linspace(0, peg.length_mm, _PEG_PIECES + 1).tolist()
        pieces_mm = [
            rod_outline_mm(peg, low, high, 1.7 * peg_radius_mm(peg, low))
            for low, high in itertools.pairwise(heights_mm)
        ]
        # Lowered, or each piece would blotch the one beneath it.
        slope = min(math.tan(math.radians(self._room.light_elevation_deg)), 20)
        return self.of_outlines(np.array(pieces_mm), lowered_mm=peg.diameter_mm * slope)

    def light(self, shadows: Iterable[Shadow], nearness: Field, ground_mm: float) -> Field:
        """Gives the share of the light that each half-size pixel keeps, vignetting included.

        What is no higher than `ground_mm` gets the room's full softness of shadow.
        """
        heights = np.zeros((_MAP_CELLS, _MAP_CELLS), np.uint8)
        for shadow in sorted(shadows, key=lambda shadow: shadow.level):
            cv2.fillConvexPoly(heights, shadow.polygon, shadow.level, cv2.LINE_8, _SUBCELL_BITS)
        width = 2 * round(self._room.shadow_softness_mm / _CELL_MM) + 1
        mask = cv2.threshold(heights, 0, 255, cv2.THRESH_BINARY)[1]
        soft = cv2.blur(cv2.blur(mask, (width, width)), (max(width, 3),) * 2)

        distance = 1 / self._halved(nearness)
        u, v, level = (distance * s + o for s, o in zip(self._steps, self._starts, strict=True))
        on_ground = cv2.remap(soft, u, v, cv2.INTER_LINEAR)
        above = cv2.remap(heights, u, v, cv2.INTER_LINEAR).astype(np.float32)
        dark = cv2.GaussianBlur(
            cv2.convertScaleAbs(unit_clip(above - level - 1), alpha=255), (3, 3), 0
        )
        cv2.copyTo(on_ground, (level < ground_mm / _LEVEL_MM + 0.5).view(np.uint8), dark)
        kept = dark.astype(np.float32) * (-self._room.shadow_depth / 255) + 1
        return cast(Field, kept * self._vignette)

    def _halved(self, field: Field) -> Field:
        return cast(Field, cv2.resize(field, self._size, interpolation=cv2.INTER_AREA))
