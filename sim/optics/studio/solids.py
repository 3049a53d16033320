"""Turns shapes into surfaces that are ready to be lit, with every block's edges rounded."""

import itertools
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from sim.optics.outlines import outline_mm
from sim.optics.rays import Rays, Window, least, windows_around
from sim.optics.rounds import Fields, Vector, peg_hits, ring_hits
from sim.optics.view import Field, View
from sim.scene import Block, Finish, Peg, Ring

_RING_BEVEL_MM = 2.4
_ROUNDING = {Finish.PLASTIC: (4.5, 0.24), Finish.METAL: (1.6, 0.2), Finish.SOFT: (40.0, 0.49)}
"""The greatest radius: in millimetres, and as a share of the block's least size."""
_CROWN = 0.1
"""A face is lit as if it bulged by about this slope, as mouldings do."""
_NEAREST_MM = 40.0
_SUBPIXEL_BITS = 4
# Several points to an edge, since the lens bows it and it may reach behind the camera.
_EDGES = np.array(
    [p for p in itertools.product(np.linspace(-1, 1, 7), repeat=3) if sum(np.abs(p) == 1) >= 2]
)
_CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 24, endpoint=False)])


@dataclass(frozen=True)
class Surface:
    """One shape's coverage, nearness and normals, within a window of the picture."""

    window: Window
    cover: Field
    nearness: Field
    normal: Fields
    """The surface's normal, of any length, in the shape's own frame."""
    turn: Vector
    openness: Field | None = None


def surface_of(shape: Block | Peg | Ring, view: View, rays: Rays) -> Surface | None:
    """Traces a shape, or gives None if it is out of sight."""
    if isinstance(shape, Block):
        return _rounded_block(shape, view, rays)
    (window,) = windows_around(view, view.project(outline_mm(shape))[None])
    if window is None:
        return None
    if isinstance(shape, Ring):
        hits = ring_hits(shape, view, rays.within(window), _RING_BEVEL_MM)
    else:
        hits = peg_hits(shape, view, rays.within(window))
    weight = hits.hit.astype(np.float32)
    cover = _halved(weight)
    per_hit = 1 / np.maximum(cover, 0.25)
    x, y, z = (_halved(part * weight) for part in hits.normal)
    nearness, openness = (
        _halved(weight * field) * per_hit for field in (1 / hits.depth_mm, hits.openness)
    )
    return Surface(window, cover, np.maximum(nearness, 1e-4), (x, y, z), hits.turn, openness)


def _rounded_block(block: Block, view: View, rays: Rays) -> Surface | None:
    """Traces a block as all the points within one radius of a smaller box, its core."""
    turn, centre_mm = block.pose[:3, :3], block.pose[:3, 3]
    most_mm, share = _ROUNDING[block.finish]
    radius_mm = float(min(most_mm, share * min(block.size_mm)))
    halves_mm = np.array(block.size_mm) / 2
    if block.finish is not Finish.SOFT:
        # Lengthened, or blocks that are joined end to end would look like beads.
        halves_mm[halves_mm.argmax()] += 0.6 * radius_mm
    core_mm = (halves_mm - radius_mm).tolist()
    eye_mm = ((view.eye_mm - centre_mm) @ turn).tolist()
    outline = _silhouette((_EDGES * core_mm) @ turn.T + centre_mm, radius_mm, view)
    directions = (view.axes @ turn).T
    fronts = [
        direction / (np.copysign(half, eye) - eye)
        for direction, eye, half in zip(directions, eye_mm, halves_mm, strict=True)
        if abs(eye) > half
    ]
    if outline is None or not fronts:
        return None
    window, cover = outline
    near_rays = rays.within(window)
    along = [near_rays.linear(direction) for direction in directions]
    depth_mm = 1 / np.maximum(least([near_rays.linear(plane) for plane in fronts]), 1e-4)

    def split(depth_mm: Field) -> tuple[list[Field], list[Field]]:
        """Gives the nearest point of the core, and the way from there."""
        points = [depth_mm * way + eye for way, eye in zip(along, eye_mm, strict=True)]
        nearest = [p.clip(-half, half) for p, half in zip(points, core_mm, strict=True)]
        return nearest, [p - n for p, n in zip(points, nearest, strict=True)]

    # The sharp box's depth will do for a small radius. Otherwise go on to the ball that is there.
    nearest, out = split(depth_mm)
    for _ in range(3 if block.finish is Finish.SOFT else 0):
        speed2 = _dot(along, along)
        closing = _dot(out, along) / speed2
        inside = closing * closing - (_dot(out, out) - radius_mm**2) / speed2
        depth_mm = depth_mm - closing - np.sqrt(np.maximum(inside, 0))
        nearest, out = split(depth_mm)
    x, y, z = (
        cast(Field, cv2.scaleAdd(n, _CROWN * radius_mm / half, o))
        for n, o, half in zip(nearest, out, halves_mm.tolist(), strict=True)
    )
    return Surface(window, cover, 1 / np.maximum(depth_mm, 1), (x, y, z), turn)


def _silhouette(centres_mm: Vector, radius_mm: float, view: View) -> tuple[Window, Field] | None:
    """Gives the window round the hull of equal balls, and how much of each pixel that hull covers."""
    depths_mm = (centres_mm - view.eye_mm) @ view.axes[2]
    ahead = depths_mm > _NEAREST_MM
    if not ahead.any():
        return None
    radii_px = radius_mm * view.focal_px / depths_mm[ahead]
    rims_px = view.project(centres_mm[ahead])[:, None] + radii_px[:, None, None] * _CIRCLE
    hull_px = cv2.convexHull(rims_px.reshape(-1, 2).astype(np.float32)).reshape(-1, 2).astype(float)
    (window,) = windows_around(view, hull_px[None])
    if window is None:
        return None
    rows, columns = window
    fine = np.zeros((4 * (rows.stop - rows.start), 4 * (columns.stop - columns.start)), np.uint8)
    corners = (4 * (hull_px - (columns.start, rows.start)) + 1.5) * (1 << _SUBPIXEL_BITS)
    cv2.fillConvexPoly(fine, corners.astype(np.int32), 255, cv2.LINE_8, _SUBPIXEL_BITS)
    return window, _halved(_halved(fine)) * np.float32(1 / 255)


def _dot(one: list[Field], other: list[Field]) -> Field:
    return cast(Field, one[0] * other[0] + one[1] * other[1] + one[2] * other[2])


def _halved(field: Field) -> Field:
    return cast(Field, cv2.resize(field, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
