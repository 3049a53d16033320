"""Draws what lies flat and never moves: the board, on a table that fades into the dark."""

from typing import cast

import cv2
import numpy as np

from sim.optics.backdrop import table_place_mm
from sim.optics.board import grained, with_board_shadow
from sim.optics.decals import decal_sprite
from sim.optics.lighting import Lighting
from sim.optics.rays import Rays
from sim.optics.room import Room
from sim.optics.sprites import Tracer
from sim.optics.studio.lamp import Lamp
from sim.optics.view import Field, Picture, View
from sim.scene import Block, Decal

ROOM = Room(light_azimuth_deg=-52, light_elevation_deg=54, shadow_depth=0.5, shadow_softness_mm=5)

# Blue, green and red.
_DARK = np.array([30, 20, 14], np.float32)
_POOL = np.array([128, 100, 74], np.float32)
_POOL_MM = 390.0
_SHADOW_LOSS = (0.33, 0.41, 0.46)
"""A shadow is bluish, because the lamp is warm."""
_DIMNESS_LOSS = 0.55


class Stage:
    """The picture of the table and the board, which is drawn once and then only shaded."""

    def __init__(
        self, board: Block, decals: tuple[Decal, ...], view: View, rays: Rays, lamp: Lamp
    ) -> None:
        self._size = (view.width_px, view.height_px)
        table = rays.linear(-view.axes[:, 2] / max(view.eye_mm[2], 1.0))
        self.nearness: Field = np.maximum(table, 1e-4)
        table_colour = _pool_of_light(view, rays, self.nearness)
        self._colour = with_board_shadow(table_colour, self.nearness, board, view, rays, ROOM)
        lighting = Lighting.of(ROOM, view)
        if sprite := Tracer(view, rays, lighting).sprite(board):
            grained(sprite, board, view, rays, ROOM).paint(self._colour, self.nearness)
        for decal in decals:
            if sprite := decal_sprite(decal, view, rays, lighting):
                sprite.paint(self._colour, self.nearness)

        # Shadows are soft, so half as many pixels each way will do.
        coarse = Rays(rays.x[::2, ::2].copy(), rays.y[::2, ::2].copy())
        nearness = self.nearness[::2, ::2].copy()
        self._under_lamp = lamp.on_map(coarse, nearness)[:2]
        self._under_ceiling = lamp.below(*table_place_mm(view, coarse, nearness))

    def lit_by(self, lamp: Lamp) -> Picture:
        """Gives the picture with the lamp's present shadows on it."""
        shadow = cv2.remap(lamp.ground_shadow(), *self._under_lamp, cv2.INTER_LINEAR)
        dimness = cv2.remap(lamp.ground_dimness(), *self._under_ceiling, cv2.INTER_LINEAR)
        open_air = cv2.convertScaleAbs(dimness, alpha=-_DIMNESS_LOSS, beta=255)
        lamplight = (cv2.convertScaleAbs(shadow, alpha=-loss, beta=255) for loss in _SHADOW_LOSS)
        kept = cv2.merge([cv2.multiply(part, open_air, scale=1 / 255) for part in lamplight])
        return cast(
            Picture, cv2.multiply(self._colour, cv2.resize(kept, self._size), scale=1 / 255)
        )


def _pool_of_light(view: View, rays: Rays, nearness: Field) -> Picture:
    x_mm, y_mm = table_place_mm(view, rays, nearness)
    # Further back than it is wide, so that the arm stands out against it.
    across2 = ((x_mm - view.target_mm[0] + 90) / 1.25) ** 2 + (y_mm - view.target_mm[1]) ** 2
    glow = (1 + across2 / _POOL_MM**2) ** -2
    dither = np.random.default_rng(0).random(glow.shape, np.float32) * 2  # Or it would band.
    return cast(
        Picture, (_DARK + glow[..., None] * (_POOL - _DARK) + dither[..., None]).astype(np.uint8)
    )
