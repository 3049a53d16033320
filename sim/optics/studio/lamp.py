"""Casts soft shadows from one lamp, and dims what lies under things that keep off the room's light.

Each shape is slid down the light onto a map of the table, with the height at which the light
leaves it. A point below that height is in shadow, and the further below, the softer its edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.optics.outlines import outline_mm
from sim.optics.rays import Rays, unit_clip
from sim.optics.rounds import Fields, Vector
from sim.optics.view import Field, View
from sim.scene import Block, Peg, Ring

_CELLS = 560
_CELL_MM = 1.6
_SUBCELL_BITS = 4
_FULLY_SOFT_MM = 150.0
"""The shadow of anything so high has the widest edge."""


@dataclass(frozen=True)
class Caster:
    """One shape on the map."""

    cells: tuple[slice, slice]
    heights_mm: Field
    """0 outside its shadow."""
    footprint: NDArray[np.int32]
    lowest_mm: float


class Lamp:
    """Keeps a map of the table with every shape's shadow on it."""

    def __init__(self, view: View, towards_lamp: Vector) -> None:
        self._view = view
        self._up_the_light = towards_lamp / towards_lamp[2]
        self._slide = np.column_stack([np.eye(2), -self._up_the_light[:2]]) / _CELL_MM
        self._origin = _CELLS / 2 - np.array(view.target_mm[:2]) / _CELL_MM
        self._casters: Sequence[Caster] = ()
        self._heights_mm: Field = np.zeros((_CELLS, _CELLS), np.float32)

    def on_map(self, rays: Rays, nearness: Field) -> Fields:
        """Gives the column, the row and the height of what these rays see."""
        to_map = np.vstack([self._slide, [0, 0, 1]])
        starts = (to_map @ self._view.eye_mm + (*self._origin, 0)).tolist()
        column, row, height_mm = (
            rays.linear(self._view.axes @ way) / nearness + start
            for way, start in zip(to_map, starts, strict=True)
        )
        return column, row, height_mm

    def below(self, x_mm: Field, y_mm: Field) -> tuple[Field, Field]:
        """Gives the column and the row that lie straight below these places."""
        column, row = self._origin.tolist()
        return x_mm / _CELL_MM + column, y_mm / _CELL_MM + row

    def caster(self, shape: Block | Peg | Ring) -> Caster:
        """Slides a shape down the light onto the map."""
        points_mm = outline_mm(shape)
        cells = points_mm @ self._slide.T + self._origin
        (left, top), (right, bottom) = (
            end.clip(0, _CELLS).astype(int).tolist() for end in (cells.min(0), cells.max(0) + 2)
        )
        heights_mm = np.zeros((bottom - top, right - left), np.float32)
        if heights_mm.size:
            cv2.fillConvexPoly(heights_mm, _hull(cells - (left, top)), 1, cv2.LINE_8, _SUBCELL_BITS)
            x_mm = (np.arange(left, right) - self._origin[0]) * _CELL_MM
            y_mm = (np.arange(top, bottom) - self._origin[1]) * _CELL_MM
            lowest_mm, highest_mm = max(points_mm[:, 2].min(), 0.1), points_mm[:, 2].max()
            heights_mm *= self._leaving_mm(shape, x_mm, y_mm[:, None]).clip(lowest_mm, highest_mm)
        footprint = _hull(points_mm[:, :2] / _CELL_MM + self._origin)
        window = (slice(top, bottom), slice(left, right))
        return Caster(window, heights_mm, footprint, float(points_mm[:, 2].min()))

    def shine_past(self, casters: Sequence[Caster]) -> None:
        """Redraws the map with the shadows of these shapes."""
        self._casters = casters
        self._heights_mm.fill(0)
        for caster in casters:
            on_map = self._heights_mm[caster.cells]
            np.maximum(on_map, caster.heights_mm, out=on_map)

    def shadow_on(self, places: Fields) -> Field:
        """Gives from 0 in the light to 1 in shadow, at places that `on_map` gave."""
        column, row, height_mm = places
        above_mm = cast(Field, cv2.remap(self._heights_mm, column, row, cv2.INTER_NEAREST))
        return cast(Field, cv2.GaussianBlur(unit_clip((above_mm - height_mm) / 2), (7, 7), 1.8))

    def ground_shadow(self) -> Field:
        """Gives the lamp's shadows on the table, as a map of bytes."""
        high = cv2.convertScaleAbs(self._heights_mm, alpha=255 / _FULLY_SOFT_MM)
        low = cv2.subtract(cv2.convertScaleAbs(self._heights_mm, alpha=1e4), high)
        return cast(Field, cv2.add(_spread(low, 3), _spread(high, 15)))

    def ground_dimness(self) -> Field:
        """Gives how much of the room's light is kept off the table, as a map of bytes.

        The dimness is tight round what stands on the table, and wide under what is above it.
        """
        touching, above = np.zeros((2, _CELLS, _CELLS), np.uint8)
        for caster in sorted(self._casters, key=lambda caster: -caster.lowest_mm):
            for layer, fade_mm in ((touching, 14), (above, 150)):
                strength = 255 * np.exp(-max(caster.lowest_mm, 0) / fade_mm)
                cv2.fillConvexPoly(layer, caster.footprint, strength, cv2.LINE_8, _SUBCELL_BITS)
        return cast(Field, cv2.addWeighted(_spread(touching, 5), 0.9, _spread(above, 29), 0.5, 0))

    def _leaving_mm(self, shape: Block | Peg | Ring, x_mm: Vector, y_mm: Vector) -> Vector:
        """Gives the height at which the light that would land here leaves the box round the shape."""
        if isinstance(shape, Peg):
            turn, centre_mm = np.eye(3), np.add(shape.foot_mm, (0, 0, shape.length_mm / 2))
            size_mm = (shape.diameter_mm, shape.diameter_mm, shape.length_mm)
        else:
            turn, centre_mm = shape.pose[:3, :3], shape.pose[:3, 3]
            if isinstance(shape, Ring):
                size_mm = (shape.diameter_mm, shape.diameter_mm, shape.thickness_mm)
            else:
                size_mm = shape.size_mm
        leaving_mm = np.zeros((len(y_mm), len(x_mm)))
        for axis, across_mm in zip(turn.T, size_mm, strict=True):
            rate = float(axis @ self._up_the_light) or 1e-9
            face_mm = axis @ centre_mm - np.copysign(across_mm / 2, rate)
            leaving_mm = np.maximum(leaving_mm, (face_mm - axis[0] * x_mm - axis[1] * y_mm) / rate)
        return leaving_mm


def _hull(cells: Vector) -> NDArray[np.int32]:
    return cast(NDArray[np.int32], cv2.convexHull((cells * (1 << _SUBCELL_BITS)).astype(np.int32)))


def _spread(layer: cv2.typing.MatLike, cells: int) -> cv2.typing.MatLike:
    return cv2.blur(cv2.blur(layer, (cells, cells)), (cells, cells))
