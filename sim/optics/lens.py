"""Turns a scene into a picture such as a webcam takes.

Shapes are traced one at a time and meet in a depth buffer, so they hide each other rightly from
any side. A shape that has not moved since the last picture is not traced again.
"""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from sim.optics.backdrop import empty_room
from sim.optics.blocks import NEAR_MM, Polygons, polygons_of
from sim.optics.board import grained, with_board_shadow
from sim.optics.decals import decal_sprite
from sim.optics.lighting import Lighting
from sim.optics.outlines import Shape, block_outlines_mm, key_of, outline_mm
from sim.optics.rays import Rays
from sim.optics.room import Room
from sim.optics.sensor import Sensor
from sim.optics.shadows import Shadow, Shadows
from sim.optics.sprites import Sprite, Tracer
from sim.optics.view import Field, Picture, View
from sim.scene import Block, Decal, Peg, Ring, Scene


@dataclass(frozen=True)
class _Traced:
    drawing: Sprite | Polygons | None
    shadows: list[Shadow]
    distance_mm: float


class Lens:
    """Takes pictures of scenes from one view. Only one thread may use it at a time.

    Assign to `view` to knock the camera; the room stays put.
    """

    def __init__(self, view: View, rng: np.random.Generator, room: Room | None = None) -> None:
        self.room = room or Room()
        self._rng = rng.spawn(1)[0]
        self._sensor = Sensor(view, self.room, self._rng)
        self._traced: dict[Hashable, _Traced] = {}
        self._aim(view)

    @property
    def view(self) -> View:
        return self._view

    @view.setter
    def view(self, view: View) -> None:
        if (view.width_px, view.height_px) != (self._view.width_px, self._view.height_px):
            self._sensor = Sensor(view, self.room, self._rng)
        self._aim(view)

    @property
    def bare_nearness(self) -> Field:
        """The nearness of the table and the board alone, as last traced."""
        return self._stage[1]

    def picture(self, scene: Scene, time_s: float) -> Picture:
        colour, _, kept = self.trace(scene)
        return self._sensor.expose(colour, kept, scene.brightness, time_s)

    def trace(self, scene: Scene) -> tuple[Picture, Field, Field]:
        """Gives what reaches the sensor: colour, nearness, and the share of light that shadows leave."""
        if scene.aim and (knocked := replace(self._view, **vars(scene.aim))) != self._view:
            self._aim(knocked)
        if key_of(scene.board) != self._board_key:
            self._lay_board(scene.board, scene.board_decals)
        shapes: list[Shape] = [*scene.rings, *scene.pegs, *scene.blocks, *scene.decals]
        keyed = {key_of(shape): shape for shape in shapes}
        self._trace_new({key: shape for key, shape in keyed.items() if key not in self._traced})
        self._traced = {key: self._traced[key] for key in keyed}

        colour, nearness = self._stage[0].copy(), self._stage[1].copy()
        # Far to near, so that soft edges blend with what is really behind them.
        for traced in sorted(self._traced.values(), key=lambda traced: -traced.distance_mm):
            if traced.drawing:
                traced.drawing.paint(colour, nearness)
        shadows = [shadow for traced in self._traced.values() for shadow in traced.shadows]
        return colour, nearness, self._shadows.light(shadows, nearness, self._board_top_mm)

    def _aim(self, view: View) -> None:
        self._view = view
        self._rays = Rays(*view.rays())
        self._lighting = Lighting.of(self.room, view)
        self._tracer = Tracer(view, self._rays, self._lighting)
        self._shadows = Shadows(view, self.room, self._rays)
        self._stage = self._empty = empty_room(view, self.room, self._rays)
        self._board_key: Hashable = None
        self._board_top_mm = 0.0
        self._traced = {}

    def _trace_new(self, shapes: dict[Hashable, Shape]) -> None:
        blocks: dict[Hashable, Block] = {}
        for key, shape in shapes.items():
            if isinstance(shape, Block):
                blocks[key] = shape
            elif isinstance(shape, Decal):
                # Counted as a little nearer than it is, so as to be drawn after its backing.
                distance_mm = math.dist(self._view.eye_mm, shape.pose[:3, 3]) - shape.size_mm
                self._traced[key] = _Traced(self._decal_sprite(shape), [], distance_mm)
            else:
                self._traced[key] = self._trace_round(shape)
        if blocks:
            self._traced.update(zip(blocks, self._trace_blocks([*blocks.values()]), strict=True))

    def _trace_round(self, shape: Peg | Ring) -> _Traced:
        if isinstance(shape, Peg):
            tip_mm = np.add(shape.foot_mm, (0, 0, shape.length_mm))
            distance_mm = math.dist(self._view.eye_mm, tip_mm) - shape.diameter_mm
            shadows = self._shadows.of_peg(shape)
        else:
            distance_mm = math.dist(self._view.eye_mm, shape.pose[:3, 3])
            shadows = self._shadows.of_outlines(outline_mm(shape)[None])
        return _Traced(self._tracer.sprite(shape), shadows, distance_mm)

    def _trace_blocks(self, blocks: list[Block]) -> Iterator[_Traced]:
        outlines_mm = block_outlines_mm(blocks)
        drawings = polygons_of(blocks, outlines_mm, self._view, self._rays, self._lighting)
        shadows = self._shadows.of_outlines(outlines_mm)
        distances_mm = np.linalg.norm(outlines_mm.mean(axis=1) - self._view.eye_mm, axis=1)
        depths_mm = ((outlines_mm - self._view.eye_mm) @ self._view.axes[2]).min(axis=1)
        for i, block in enumerate(blocks):
            # Such as a hand that reaches in past the camera.
            drawing = self._tracer.sprite(block) if depths_mm[i] < NEAR_MM else drawings[i]
            yield _Traced(drawing, [shadows[i]], float(distances_mm[i]))

    def _decal_sprite(self, decal: Decal) -> Sprite | None:
        return decal_sprite(decal, self._view, self._rays, self._lighting)

    def _lay_board(self, board: Block, decals: tuple[Decal, ...]) -> None:
        colour, nearness = self._empty[0], self._empty[1].copy()
        self._board_key = key_of(board)
        self._board_top_mm = float(outline_mm(board)[:, 2].max())
        colour = with_board_shadow(colour, nearness, board, self._view, self._rays, self.room)
        if sprite := self._tracer.sprite(board):
            grained(sprite, board, self._view, self._rays, self.room).paint(colour, nearness)
        for sprite in filter(None, map(self._decal_sprite, decals)):
            sprite.paint(colour, nearness)
        self._stage = colour, nearness
