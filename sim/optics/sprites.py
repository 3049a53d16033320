"""Draws one shape as the camera sees it: the colour, coverage and nearness of each pixel.

Rings and pegs are traced with four rays to the pixel. A block's edges are smoothed by formula.
"""

import itertools
import math
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from sim.optics.lighting import Lighting
from sim.optics.outlines import outline_mm
from sim.optics.rays import TOUCHING, Rays, Window, least, unit_clip, windows_around
from sim.optics.rounds import Hits, Vector, peg_hits, ring_hits
from sim.optics.view import Field, Picture, View
from sim.scene import Block, Peg, Rgb, Ring

_RING_BEVEL_MM = 1.3
_BLOCK_BEVEL_MM = 1.6
_GLOSS = 150.0


@dataclass(frozen=True)
class Sprite:
    """One shape's colour, coverage and nearness, within a window of the picture."""

    window: Window
    colour: Picture
    cover: Field
    nearness: Field

    def paint(self, colour: Picture, nearness: Field) -> None:
        """Blends the shape into a picture and its depth buffer, wherever it is in front."""
        behind, behind_nearness = colour[self.window], nearness[self.window]
        weight = self.cover * (self.nearness * TOUCHING > behind_nearness)
        behind[:] = cv2.blendLinear(self.colour, behind, weight, 1 - weight)
        cv2.copyTo(self.nearness, (weight >= 0.5).view(np.uint8), behind_nearness)


class Tracer:
    """Makes the sprites of one view in one room."""

    def __init__(self, view: View, rays: Rays, lighting: Lighting) -> None:
        self._view = view
        self._rays = rays
        self._eye_mm = np.array(view.eye_mm, float)
        self._lighting = lighting

    def sprite(self, shape: Block | Peg | Ring) -> Sprite | None:
        """Draws a shape, or gives None if it is out of sight."""
        (window,) = windows_around(self._view, self._view.project(outline_mm(shape))[None])
        if window is None:
            return None
        if isinstance(shape, Block):
            return self._block(shape, window)
        rays = self._rays.within(window)
        if isinstance(shape, Ring):
            hits = ring_hits(shape, self._view, rays, _RING_BEVEL_MM)
        else:
            hits = peg_hits(shape, self._view, rays)
        return _averaged(window, hits, *self._lit(hits), shape.colour)

    def _block(self, block: Block, window: Window) -> Sprite | None:
        """Draws a block. A ray hits if it has entered by every front face before it leaves by another."""
        turn = block.pose[:3, :3]
        eye_mm = ((self._eye_mm - block.pose[:3, 3]) @ turn).tolist()
        directions = (self._view.axes @ turn).T.tolist()
        fronts, backs = [], []
        for axis, side in itertools.product(range(3), (-1, 1)):
            outside_mm = side * eye_mm[axis] - block.size_mm[axis] / 2 or 1e-6
            plane = [-side * part / outside_mm for part in directions[axis]]
            if outside_mm > 0:
                fronts.append((axis, plane, float(self._lighting.shade(side * turn[:, axis]))))
            else:
                backs.append((axis, plane))
        if not fronts:
            return None

        rays, focal_px = self._rays.within(window), self._view.focal_px
        bevel_px = max(_BLOCK_BEVEL_MM * focal_px / math.hypot(*eye_mm), 1.0)

        def beyond(plane: list[float], other: list[float], width_px: float) -> Field:
            """Rises through 0.5, by 1 in `width_px`, at the edge where two faces meet."""
            a, b, c = (mine - theirs for mine, theirs in zip(plane, other, strict=True))
            scale = focal_px / (math.hypot(a, b) + 1e-12) / width_px
            return rays.linear((a * scale, b * scale, c * scale + 0.5))

        cover = least(
            [beyond(p, q, 1.0) for axis, p, _ in fronts for across, q in backs if across != axis]
        )
        # Darkening the rim makes the edges look rounded.
        shades = unit_clip(cover * (0.14 / (0.5 + bevel_px)) + 0.86)
        faces: Field | float = fronts[0][2]
        for count, (_, plane, shade) in enumerate(fronts[1:], 1):
            share = unit_clip(least([beyond(p, plane, bevel_px) for _, p, _ in fronts[:count]]))
            faces = faces + share * (shade - faces)
        shades *= faces
        nearness = least([rays.linear(plane) for _, plane, _ in fronts])
        return Sprite(window, _tinted(shades, block.colour), unit_clip(cover), nearness)

    def _lit(self, hits: Hits) -> tuple[Field, Field]:
        """Gives the matt shade and the highlight at each hit."""
        (x, y, z), turn, place_mm = hits.normal, hits.turn, hits.place_mm
        scale = 1 / np.sqrt(x * x + y * y + z * z + 1e-9)

        def along(direction: Vector) -> Field:
            a, b, c = (direction @ turn).tolist()
            return cast(Field, cv2.scaleAdd(z, c, cv2.addWeighted(x, a, y, b, 0)) * scale)

        lamp = self._lighting.lamp
        power = math.hypot(*lamp) + 1e-9
        halfway = lamp / power + (self._eye_mm - place_mm) / math.dist(self._eye_mm, place_mm)
        halfway /= math.hypot(*halfway) + 1e-9
        shade = self._lighting.ambient + along(self._lighting.fill) + unit_clip(along(lamp))
        gloss = cv2.pow(unit_clip(along(halfway) * 8 - 7), 4) * (_GLOSS * power)
        return shade * hits.openness, cast(Field, gloss)


def _tinted(shade: Field, colour: Rgb) -> Picture:
    return cast(Picture, cv2.merge([cv2.convertScaleAbs(shade, alpha=c) for c in colour[::-1]]))


def _averaged(window: Window, hits: Hits, shade: Field, gloss: Field, colour: Rgb) -> Sprite:
    """Makes one pixel of each four rays. Those that missed count only towards its coverage."""
    weight = hits.hit.astype(np.float32)
    cover, nearness, shade, gloss = (
        cast(Field, cv2.resize(field, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        for field in (weight, weight / hits.depth_mm, weight * shade, weight * gloss)
    )
    per_hit = 1 / np.maximum(cover, 0.25)
    highlight = cv2.cvtColor(cv2.convertScaleAbs(gloss * per_hit), cv2.COLOR_GRAY2BGR)
    picture = cast(Picture, cv2.add(_tinted(shade * per_hit, colour), highlight))
    return Sprite(window, picture, cover, nearness * per_hit)
