"""Draws the SO-101's kit, assembled from the same solids as its STL files."""

from itertools import cycle

import cv2
import numpy as np
from manifold3d import Manifold
from PIL import Image, ImageDraw, ImageFont

from calibration.kit import pieces, solids
from calibration.kit.board import board, fence_half
from calibration.so101.markers import CELLS, DICTIONARY, board_markers, drawn_pegs_mm

_SIZE_PX = (880, 560)
_OVERSAMPLING = 2
_PLAY_MM = 0.4
"""Wider than the kit's own, so that the joints between the parts show."""
_BEARING, _ELEVATION = np.radians(24), np.radians(40)
_TOWARDS_EYE = np.cos(_ELEVATION) * np.array(
    [np.cos(_BEARING), np.sin(_BEARING), np.tan(_ELEVATION)]
)
_RIGHT = np.array([-np.sin(_BEARING), np.cos(_BEARING), 0])
_AXES = np.array([_RIGHT, np.cross(_RIGHT, _TOWARDS_EYE), _TOWARDS_EYE])
"""Its rows point to the right of the picture, down it, and out of it."""
_MIDDLE_MM, _PX_PER_MM = (175, 0, 8), 2.05
_TOWARDS_LIGHT = np.array([0.45, -0.3, 0.84])
_INK = (40, 48, 58)
_DISK_COLOURS = ((214, 48, 49), (245, 190, 40), (46, 160, 84), (40, 110, 205), (136, 72, 176))


def assembled_kit(puzzle):
    top_mm, pegs_mm = puzzle.board_height_mm, drawn_pegs_mm(puzzle.pegs)
    tiles = board(puzzle, top_mm, _PLAY_MM)
    key = tiles.pop("key")
    fences = [fence_half(puzzle, side, key, _PLAY_MM) for side in (-1, 1)]
    parts = [
        *zip(tiles.values(), cycle([(232, 228, 218), (214, 210, 200)])),
        (key, (240, 190, 130)),
        *((fence, (170, 184, 202)) for fence in fences),
        *((pieces.peg(puzzle, top_mm).translate((*at, 0)), (210, 204, 192)) for at in pegs_mm),
        *_tower(puzzle, pegs_mm[0]),
        *(part for marker in board_markers(pegs_mm) for part in _marker(marker, top_mm)),
    ]
    image = Image.fromarray(_rendered(parts)).resize(_SIZE_PX, Image.Resampling.LANCZOS)

    nose_mm, end_mm = key.bounding_box()[0], fences[1].bounding_box()[4]
    tip_mm, last_mm = top_mm + puzzle.peg_length_mm, pegs_mm[-1]
    labels = [
        ("The arm's base stands against\nthe nose of the key", (nose_mm + 3, 0, 10), (60, -60)),
        ("Disks on peg A", (*pegs_mm[0] - (0, 22), top_mm + 15), (-50, -130)),
        ("Peg C", (*last_mm, tip_mm - 8), (130, -75)),
        ("Fence", (last_mm[0], end_mm, 10), (110, 40)),
        ("One tile\nfor each peg", (last_mm[0] + 18, last_mm[1] + 32, top_mm), (70, 125)),
        ("Paper markers", (*pegs_mm[0] + (48, -17), top_mm), (-20, 160)),
    ]
    _label(ImageDraw.Draw(image), labels)
    return image


def _tower(puzzle, at_mm):
    disks = len(puzzle.disk_diameters_mm)
    for number in range(1, disks + 1):
        height_mm = puzzle.board_height_mm + (disks - number) * puzzle.disk_thickness_mm
        yield pieces.disk(puzzle, number).translate((*at_mm, height_mm)), _DISK_COLOURS[number - 1]


def _marker(marker, top_mm):
    """Gives a board marker's white paper and its black ink, each as a thin solid."""
    cell_mm, (x_mm, y_mm, _) = marker.size_mm / CELLS, marker.centre_mm

    def square(row, column, cells):
        corner = np.array([x_mm, y_mm]) + (np.array([row, column]) - CELLS / 2) * cell_mm
        return solids.rectangle(tuple(corner), tuple(corner + cells * cell_mm))

    pattern = cv2.aruco.getPredefinedDictionary(DICTIONARY).generateImageMarker(marker.id, CELLS)
    ink = [
        solids.slab(square(*cell, 1), top_mm, top_mm + 0.2) for cell in np.argwhere(pattern == 0)
    ]
    yield solids.slab(square(-1, -1, CELLS + 2), top_mm, top_mm + 0.1), (255, 255, 255)
    yield sum(ink, Manifold()), (30, 30, 30)


def _on_page(points_mm):
    """Gives each point's column and row in the finished picture, and its nearness."""
    seen = (np.asarray(points_mm, float) - _MIDDLE_MM) @ _AXES.T * _PX_PER_MM
    return seen + np.array([*_SIZE_PX, 0]) / 2


def _rendered(parts):
    """Paints every triangle that faces the eye, keeping the nearest at each pixel."""
    width, height = np.multiply(_SIZE_PX, _OVERSAMPLING)
    picture = np.full((height, width, 3), 255, np.uint8)
    nearness = np.full((height, width), -np.inf)
    for solid, colour in parts:
        mesh = solid.to_mesh()
        for corners_mm in mesh.vert_properties[:, :3][mesh.tri_verts].astype(float):
            normal = np.cross(*(corners_mm[1:] - corners_mm[0]))
            if normal @ _TOWARDS_EYE < 1e-6:
                continue
            corners = _on_page(corners_mm) * _OVERSAMPLING
            (left, top), (right, bottom) = corners[:, :2].min(axis=0), corners[:, :2].max(axis=0)
            rows, columns = np.mgrid[int(top) : int(bottom) + 1, int(left) : int(right) + 1]
            to_weights = np.linalg.inv(np.column_stack([corners[:, :2], np.ones(3)]))
            weights = np.dstack([columns, rows, np.ones_like(rows)]) @ to_weights
            near = weights @ corners[:, 2]
            shows = (weights >= -1e-9).all(axis=2) & (near > nearness[rows, columns])
            light = 0.55 + 0.53 * max(normal @ _TOWARDS_LIGHT / np.linalg.norm(normal), 0)
            nearness[rows[shows], columns[shows]] = near[shows]
            picture[rows[shows], columns[shows]] = np.multiply(colour, min(light, 1))
    return picture


def _label(draw, labels):
    font = ImageFont.load_default(18)
    for text, point_mm, offset_px in labels:
        start = _on_page(point_mm)[:2]
        end = start + offset_px
        draw.line([tuple(start), tuple(end)], _INK)
        draw.ellipse([tuple(start - 2.5), tuple(start + 2.5)], _INK)
        is_to_the_right = offset_px[0] > 0
        beside = (end[0] + (6 if is_to_the_right else -6), end[1])
        draw.text(beside, text, _INK, font, anchor="lm" if is_to_the_right else "rm")
