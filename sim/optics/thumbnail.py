"""Draws the camera's picture at thumbnail size, which is wanted ten times a second.

What stands still is traced by a `Lens` and kept. What moves is drawn over it as boxes, from far to
near, with shadows cast on the table. That keeps every colour about where a lens would put it,
which is what the watch for hands goes by, at a quarter of the cost.
"""

import itertools
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from sim.optics.lens import Lens
from sim.optics.lighting import Lighting
from sim.optics.outlines import key_of
from sim.optics.room import Room
from sim.optics.sensor import Sensor
from sim.optics.view import Picture, View
from sim.scene import Block, Ring, Scene

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_FACES = np.array(
    [[(0, 1, 3, 2), (4, 5, 7, 6)], [(0, 1, 5, 4), (2, 3, 7, 6)], [(0, 2, 6, 4), (1, 3, 7, 5)]]
)
"""By axis and side, the corners that go round that face."""
_NEAREST_MM = 30.0
_SUBPIXEL_BITS = 4
_SIDE_PER_DIAMETER = math.sqrt(math.pi) / 2
"""The side of a square that is as large as a circle, over the circle's diameter."""
_MARKER_GREY = (130, 130, 130)


class Sketch:
    """Takes quick, small pictures of scenes. Only one thread may use it at a time."""

    def __init__(self, view: View, rng: np.random.Generator, room: Room) -> None:
        self._room = room
        self._size = (view.width_px, view.height_px)
        self._lens = Lens(view.scaled(2), rng, room)
        self._sensor = Sensor(view, room, rng.spawn(1)[0])
        light = room.towards_light
        self._down_the_light = light / light[2]
        self._rings_before: set[Hashable] | None = None
        self._still_key: Hashable = None

    def picture(self, scene: Scene, time_s: float) -> Picture:
        rings = {key_of(ring): ring for ring in scene.rings}
        resting = [key for key in rings if self._rings_before is None or key in self._rings_before]
        self._rings_before = set(rings)
        if (still_key := (key_of(scene.board), scene.aim, *resting)) != self._still_key:
            self._still_key = still_key
            still = tuple(rings[key] for key in resting)
            self._trace_still(replace(scene, rings=still, blocks=(), decals=()))
        boxes = [
            *scene.blocks,
            *(_boxed(ring) for key, ring in rings.items() if key not in resting),
            *(Block(d.pose, (d.size_mm, d.size_mm, 1), _MARKER_GREY) for d in scene.decals),
        ]
        colour, shadow = self._colour.copy(), np.zeros(self._kept.shape, np.uint8)
        if boxes:
            self._draw(boxes, colour, shadow)
        kept = self._kept * (
            cv2.blur(shadow, (3, 3)) * np.float32(-self._room.shadow_depth / 255) + 1
        )
        small = cast(Picture, cv2.resize(colour, self._size, interpolation=cv2.INTER_AREA))
        return self._sensor.expose(small, kept, scene.brightness, time_s)

    def _trace_still(self, scene: Scene) -> None:
        self._colour, nearness, self._kept = self._lens.trace(scene)
        self._upstanding = (nearness > self._lens.bare_nearness).view(np.uint8)
        view = self._lens.view
        self._lighting = Lighting.of(self._room, view)
        # Pegs and disks are all taken to be as far off as the board's middle.
        self._board_mm = math.dist(view.eye_mm, scene.board.pose[:3, 3])

    def _draw(self, boxes: list[Block], colour: Picture, shadow: Picture) -> None:
        view = self._lens.view
        poses, sizes_mm = np.array([b.pose for b in boxes]), np.array([b.size_mm for b in boxes])
        own_axes, centres_mm = poses[:, :3, :3].transpose(0, 2, 1), poses[:, None, :3, 3]
        eye_mm = (own_axes * (view.eye_mm - centres_mm)).sum(axis=2)
        distances_mm = np.linalg.norm(eye_mm, axis=1)
        # OpenCV fills about a pixel more than a polygon's width.
        drawn_mm = np.maximum(sizes_mm - distances_mm[:, None] / view.focal_px, 0)
        corners_mm = (drawn_mm[:, None] * _CORNERS) @ own_axes + centres_mm
        points_mm = np.array([corners_mm, corners_mm - corners_mm[..., 2:] * self._down_the_light])
        too_near_mm = _NEAREST_MM - (points_mm - view.eye_mm) @ view.axes[2]
        points_mm += np.maximum(too_near_mm, 0)[..., None] * view.axes[2]
        pixels = view.project(points_mm).reshape(2, -1, len(_CORNERS), 2) * (1 << _SUBPIXEL_BITS)

        for outline in (pixels[1] / 2).astype(np.int32):
            cv2.fillConvexPoly(shadow, cv2.convexHull(outline), 255, cv2.LINE_8, _SUBPIXEL_BITS)
        shades = self._lighting.shade(own_axes * np.sign(eye_mm)[..., None])
        colours = shades[..., None] * np.array([b.colour[::-1] for b in boxes])[:, None]
        round_faces = _FACES[np.arange(3), (eye_mm > 0).astype(int)]
        faces = pixels[0].astype(np.int32)[np.arange(len(boxes))[:, None, None], round_faces]
        order = np.argsort(-distances_mm)
        shown = (np.abs(eye_mm) > sizes_mm / 2)[order]
        polygons = list(zip(faces[order][shown], colours[order][shown].tolist(), strict=True))
        behind_board = shown[distances_mm[order] > self._board_mm].sum()
        for face, face_colour in polygons[:behind_board]:
            cv2.fillConvexPoly(colour, face, face_colour, cv2.LINE_8, _SUBPIXEL_BITS)
        cv2.copyTo(self._colour, self._upstanding, colour)
        for face, face_colour in polygons[behind_board:]:
            cv2.fillConvexPoly(colour, face, face_colour, cv2.LINE_8, _SUBPIXEL_BITS)


def _boxed(ring: Ring) -> Block:
    side_mm = _SIDE_PER_DIAMETER * ring.diameter_mm
    return Block(ring.pose, (side_mm, side_mm, ring.thickness_mm), ring.colour)
