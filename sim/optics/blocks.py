"""Draws blocks quickly, since an arm has twenty and moves them all in every frame.

Their corners are projected together and their faces filled as polygons, true to about a pixel.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.optics.lighting import Lighting
from sim.optics.outlines import BOX_FACES
from sim.optics.rays import TOUCHING, Rays, Window, least, windows_around
from sim.optics.view import Field, Picture, View
from sim.scene import Block

NEAR_MM = 60.0
"""A block nearer than this to the plane of the lens is too bent to be drawn by its corners."""

_SUBPIXEL_BITS = 4
_SMOOTHING_PX = 0.6
"""How much OpenCV's smooth edges add to a polygon all round."""


@dataclass(frozen=True)
class Polygons:
    """The faces of one block that are turned to the camera."""

    window: Window
    faces: list[tuple[NDArray[np.int32], list[float]]]
    nearness: Field
    """The nearness of the faces' planes, which carry on past the block's edges."""
    solid_nearness: Field

    def paint(self, colour: Picture, nearness: Field) -> None:
        """Paints the faces into a picture and its depth buffer, wherever they are in front."""
        behind, behind_nearness = colour[self.window], nearness[self.window]
        painted = behind.copy()
        for corners, face_colour in self.faces:
            cv2.fillConvexPoly(painted, corners, face_colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.copyTo(painted, (self.nearness > behind_nearness).view(np.uint8), behind)
        cv2.max(behind_nearness, self.solid_nearness, dst=behind_nearness)


def polygons_of(
    blocks: Sequence[Block],
    outlines_mm: NDArray[np.float64],
    view: View,
    rays: Rays,
    lighting: Lighting,
) -> list[Polygons | None]:
    """Gives each block's faces, or None for one that is out of sight or partly behind the camera."""
    poses = np.array([block.pose for block in blocks])
    sizes_mm = np.array([block.size_mm for block in blocks])
    own_axes, centres_mm = poses[:, :3, :3].transpose(0, 2, 1), poses[:, None, :3, 3]
    eye_mm = (own_axes * (view.eye_mm - centres_mm)).sum(axis=2)
    outside_mm = np.abs(eye_mm) - sizes_mm / 2
    normals = own_axes * np.sign(eye_mm)[..., None]
    planes = (-normals @ view.axes.T * TOUCHING / np.maximum(outside_mm, 1e-3)[..., None]).tolist()
    colours = np.array([block.colour[::-1] for block in blocks])[:, None]
    face_colours = (lighting.shade(normals)[..., None] * colours).tolist()

    trim_mm = 2 * _SMOOTHING_PX / view.focal_px * np.linalg.norm(eye_mm, axis=1, keepdims=True)
    trim = np.minimum(trim_mm / np.maximum(sizes_mm, 1e-3), 0.5)[:, None]
    own_mm = (outlines_mm - centres_mm) @ poses[:, :3, :3]
    pixels = view.project(outlines_mm - own_mm * trim @ own_axes).reshape(len(blocks), -1, 2)
    fixed = np.rint(np.nan_to_num(pixels).clip(-1e6, 1e6) * (1 << _SUBPIXEL_BITS)).astype(np.int32)
    ahead = np.isfinite(pixels.sum(axis=(1, 2))).tolist()
    fronts, sides = (outside_mm > 0).tolist(), (eye_mm > 0).astype(int).tolist()

    found: list[Polygons | None] = []
    for i, window in enumerate(windows_around(view, pixels)):
        axes = [axis for axis in range(3) if fronts[i][axis]]
        if not (window and axes and ahead[i]):
            found.append(None)
            continue
        points = fixed[i] - np.array([window[1].start, window[0].start], np.int32) * (
            1 << _SUBPIXEL_BITS
        )
        faces = [(points[BOX_FACES[axis][sides[i][axis]]], face_colours[i][axis]) for axis in axes]
        near_rays = rays.within(window)
        nearness = least([near_rays.linear(planes[i][axis]) for axis in axes])
        solid = np.zeros_like(nearness)
        cv2.fillConvexPoly(solid, cv2.convexHull(points), 1 / TOUCHING, cv2.LINE_8, _SUBPIXEL_BITS)
        found.append(Polygons(window, faces, nearness, cast(Field, cv2.multiply(solid, nearness))))
    return found
