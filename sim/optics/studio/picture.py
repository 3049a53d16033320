"""Turns a scene into the large picture on the page. Vision never reads it.

It usually looks from where the camera does, through the same lens, but takes in more. So the camera's
frame is a plain rectangle within it, and whatever was read there can be drawn over this.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from sim.optics.decals import decal_sprite
from sim.optics.lighting import Lighting
from sim.optics.outlines import key_of
from sim.optics.rays import Rays, Window, unit_clip
from sim.optics.rounds import Fields
from sim.optics.sprites import Sprite
from sim.optics.studio.framing import behind_camera, from_viewpoint
from sim.optics.studio.glaze import Glazes, looked_up
from sim.optics.studio.lamp import Caster, Lamp
from sim.optics.studio.solids import surface_of
from sim.optics.studio.stage import ROOM, Stage
from sim.optics.view import Field, Picture, View
from sim.scene import Block, Finish, Peg, Ring, Scene

_CREVICE_MM = 22.0
"""A surface that lies so far behind its surroundings is as dim as that can make it."""
_CREVICE_LOSS = 0.42


@dataclass(frozen=True)
class _Figure:
    """A shape in sight, ready to be put in any shadow."""

    lit: Sprite
    shaded: Picture
    places: Fields
    distance_mm: float


class Studio:
    """Draws the audience's pictures. Only one thread may use it at a time.

    A shape that has not moved is not traced again.
    """

    def __init__(
        self, camera: View, at_rest: Scene | None = None, viewpoint: str | None = None
    ) -> None:
        """Chooses the view.

        Given the station `at_rest`, it makes room for the whole arm, and can take a `viewpoint`.
        """
        view, self.camera_box = behind_camera(camera, at_rest)
        self._follows_camera = not (viewpoint and at_rest)
        self._aim(from_viewpoint(viewpoint, at_rest) if viewpoint and at_rest else view)

    def _aim(self, view: View) -> None:
        self.view = view
        self._rays = Rays(*view.rays())
        self._glazes = Glazes(view, ROOM.towards_light)
        self._lamp = Lamp(view, ROOM.towards_light)
        self._stage: Stage | None = None
        self._board_key: Hashable = None
        self._traced: dict[Hashable, tuple[_Figure | None, Caster]] = {}

    def picture(self, scene: Scene) -> Picture:
        aim = scene.aim if self._follows_camera else None
        if aim and (knocked := replace(self.view, **vars(aim))) != self.view:
            self._aim(knocked)
        if self._stage is None or key_of(scene.board) != self._board_key:
            self._stage = Stage(scene.board, scene.board_decals, self.view, self._rays, self._lamp)
            self._board_key = key_of(scene.board)
        shapes: list[Block | Peg | Ring] = [*scene.pegs, *scene.rings, *scene.blocks]
        self._traced = {
            (key := key_of(shape)): self._traced.get(key) or self._trace(shape) for shape in shapes
        }
        self._lamp.shine_past([caster for _, caster in self._traced.values()])

        colour, nearness = self._stage.lit_by(self._lamp), self._stage.nearness.copy()
        figures = [figure for figure, _ in self._traced.values() if figure]
        # Far to near, so that soft edges blend with what is really behind them.
        for figure in sorted(figures, key=lambda figure: -figure.distance_mm):
            self._in_its_shadows(figure).paint(colour, nearness)
        for decal in scene.decals:
            if sprite := decal_sprite(decal, self.view, self._rays, Lighting.of(ROOM, self.view)):
                sprite.paint(colour, nearness)
        if figures:
            window = _around([figure.lit.window for figure in figures])
            _dim_crevices(colour[window], nearness[window], self._stage.nearness[window])
        if scene.brightness != 1:
            cv2.convertScaleAbs(colour, colour, max(scene.brightness, 0))
        return colour

    def _trace(self, shape: Block | Peg | Ring) -> tuple[_Figure | None, Caster]:
        glaze = self._glazes.of(shape.colour, getattr(shape, "finish", Finish.PLASTIC))
        if isinstance(shape, Block) and shape.is_round:
            shape = Ring(shape.pose, shape.size_mm[0], shape.size_mm[2], 0, shape.colour)
        caster, surface = self._lamp.caster(shape), surface_of(shape, self.view, self._rays)
        if surface is None:
            return None, caster
        place = self._glazes.place(surface.normal, surface.turn)
        lit, shaded = looked_up(glaze.lit, place), looked_up(glaze.shaded, place)
        if surface.openness is not None:
            lit, shaded = _dimmed(lit, surface.openness), _dimmed(shaded, surface.openness)
        rays = self._rays.within(surface.window)
        coarse = Rays(rays.x[::2, ::2].copy(), rays.y[::2, ::2].copy())
        places = self._lamp.on_map(coarse, surface.nearness[::2, ::2])
        if isinstance(shape, Peg):
            nearest_mm = np.add(shape.foot_mm, (0, 0, shape.length_mm))
        else:
            nearest_mm = shape.pose[:3, 3]
        sprite = Sprite(surface.window, lit, surface.cover, surface.nearness)
        return _Figure(sprite, shaded, places, math.dist(self.view.eye_mm, nearest_mm)), caster

    def _in_its_shadows(self, figure: _Figure) -> Sprite:
        rows, columns = figure.shaded.shape[:2]
        shadow = cast(Field, cv2.resize(self._lamp.shadow_on(figure.places), (columns, rows)))
        colour = cv2.blendLinear(figure.shaded, figure.lit.colour, shadow, 1 - shadow)
        return replace(figure.lit, colour=cast(Picture, colour))


def _dim_crevices(colour: Picture, nearness: Field, stage_nearness: Field) -> None:
    """Dims each point whose surroundings stand nearer, since they keep the room's light off it."""
    around = cast(Field, cv2.blur(cv2.blur(nearness, (15, 15)), (15, 15)))
    behind = unit_clip((around - nearness) / (nearness * nearness * _CREVICE_MM))
    colour[:] = _dimmed(colour, 1 - _CREVICE_LOSS * np.sqrt(behind) * (nearness > stage_nearness))


def _dimmed(colour: Picture, kept: Field) -> Picture:
    grey = cv2.cvtColor(cv2.convertScaleAbs(kept, alpha=255), cv2.COLOR_GRAY2BGR)
    return cast(Picture, cv2.multiply(colour, grey, scale=1 / 255))


def _around(windows: list[Window]) -> Window:
    rows, columns = (
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*windows, strict=True)
    )
    return rows, columns
