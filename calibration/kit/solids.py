"""The few shapes that the parts are made of, and how one becomes an STL file. Millimetres."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold, OpType

Point: TypeAlias = tuple[float, float]

_SIDES = 96
"""A 54 mm circle is then round to 0.015 mm."""
ENGRAVING_MM = 0.4

# Each glyph is strokes through a grid 2 wide and 4 high, a pair of digits for each point.
_GLYPHS = {
    "0": "00 04 24 20 00",
    "1": "03 14 10",
    "2": "04 24 22 02 00 20",
    "3": "04 24 20 00, 02 22",
    "4": "04 02 22, 24 20",
    "5": "24 04 02 22 20 00",
    "6": "24 04 00 20 22 02",
    "7": "04 24 10",
    "8": "00 04 24 20 00, 02 22",
    "9": "00 20 24 04 02 22",
    "A": "00 03 14 23 20, 02 22",
    "B": "00 04 14 23 12 21 10 00, 02 12",
    "C": "24 14 03 01 10 20",
    "D": "00 04 14 23 21 10 00",
    "E": "24 04 00 20, 02 12",
    "F": "24 04 00, 02 12",
    "G": "24 04 00 20 22 12",
    "H": "00 04, 20 24, 02 22",
}


def polygon(points: Iterable[Sequence[float]]) -> CrossSection:
    """Makes an outline from points that may run either way round."""
    return CrossSection.even_odd([np.array(list(points), dtype=float)])


def rectangle(low: Point, high: Point) -> CrossSection:
    return polygon([low, (high[0], low[1]), high, (low[0], high[1])])


def slab(outline: CrossSection, bottom: float, top: float) -> Manifold:
    """Extrudes an outline between two heights."""
    return outline.extrude(top - bottom).translate((0, 0, bottom))


def turned(profile: Iterable[Point], at: Point = (0, 0)) -> Manifold:
    """Turns a profile of radii and heights about an upright axis, as a lathe does."""
    return polygon(profile).revolve(_SIDES).translate((*at, 0))


def rod(diameter: float, bottom: float, top: float, at: Point = (0, 0)) -> Manifold:
    return turned([(0, bottom), (diameter / 2, bottom), (diameter / 2, top), (0, top)], at)


def engraving(text: str, height: float, surface: float, at: Point) -> Manifold:
    """Makes lettering to cut from a level surface. It reads from +x, where the audience is."""
    step = height / 4.8
    pen = CrossSection.circle(0.4 * step, 12)
    strokes = []
    for index, glyph in enumerate(text):
        left = 3.4 * (index - (len(text) - 1) / 2) - 1
        for stroke in _GLYPHS[glyph].split(","):
            dots = [
                pen.translate(((2 - int(up)) * step, (left + int(along)) * step))
                for along, up in map(tuple, stroke.split())
            ]
            strokes += [CrossSection.batch_hull(pair) for pair in pairwise(dots)]
    outline = CrossSection.batch_boolean(strokes, OpType.Add).simplify(0.005).translate(at)
    return slab(outline, surface - ENGRAVING_MM, surface + 1)


def size_mm(solid: Manifold) -> list[float]:
    box = solid.bounding_box()
    return [high - low for low, high in zip(box[:3], box[3:], strict=True)]


def stl(solid: Manifold) -> bytes:
    """Encodes a solid as STL, centred on the origin and standing on z = 0."""
    x0, y0, z0, x1, y1, _ = solid.bounding_box()
    # STL knows corners only by their rounded places, so ones that nearly coincide must go first.
    mesh = solid.translate((-(x0 + x1) / 2, -(y0 + y1) / 2, -z0)).simplify(0.001).to_mesh()
    triangles = trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False)
    return bytes(trimesh.exchange.stl.export_stl(triangles))
