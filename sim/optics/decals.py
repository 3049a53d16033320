"""Draws printed markers. Each pixel's rays meet the paper, and take the ink that is there."""

import functools
from typing import cast

import cv2
import numpy as np

from sim.optics.lighting import Lighting
from sim.optics.rays import Rays, windows_around
from sim.optics.sprites import Sprite
from sim.optics.view import Field, Picture, View
from sim.scene import Decal

_PAPER_CELLS = 8
"""The cells across the paper: the marker's six, and a white one on each side."""
_TEXELS_PER_CELL = 10
_INK, _PALE_INK, _PAPER = 34, 145, 236
_EDGE = np.array([(u, v, 0, 1) for u in (-0.5, 0, 0.5) for v in (-0.5, 0, 0.5)])


def decal_sprite(decal: Decal, view: View, rays: Rays, lighting: Lighting) -> Sprite | None:
    """Draws a decal, or gives None if it is out of sight or faces away."""
    turn = decal.pose[:3, :3]
    eye_x, eye_y, eye_z = ((view.eye_mm - decal.pose[:3, 3]) @ turn).tolist()
    paper_mm = decal.size_mm * _PAPER_CELLS / 6
    outline_mm = (_EDGE * (paper_mm, paper_mm, 0, 1)) @ decal.pose[:3].T
    (window,) = windows_around(view, view.project(outline_mm)[None])
    if window is None or eye_z < 1:
        return None

    along_x, along_y, along_z = (view.axes @ turn).T
    plane = -along_z / eye_z
    spread_cells = round(decal.spread_mm / decal.size_mm * 6, 3)
    texture = _cross() if decal.number is None else _texture(decal.number, spread_cells)
    scale, middle = len(texture) / paper_mm, (len(texture) - 1) / 2
    fine = rays.within(window).doubled()
    nearness = np.maximum(fine.linear(plane), 1e-6)
    column = fine.linear(scale * along_x + (middle + scale * eye_x) * plane) / nearness
    row = fine.linear(-scale * along_y + (middle - scale * eye_y) * plane) / nearness
    grey = cv2.remap(texture, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    on_paper = np.maximum(np.abs(column - middle), np.abs(row - middle)) < len(texture) / 2
    grey, cover = (
        cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for part in (grey, on_paper.astype(np.float32))
    )
    if decal.number is None:  # Only its ink is drawn, since its margin would cover a marker.
        grey, cover = np.full_like(grey, _PALE_INK), cover * grey / np.float32(255)
    lit = cv2.convertScaleAbs(grey, alpha=float(lighting.shade(turn[:, 2])))
    colour = cast(Picture, cv2.merge([lit] * 3))
    return Sprite(window, colour, cast(Field, cover), rays.within(window).linear(plane))


@functools.cache
def _cross() -> Picture:
    """Gives the share that is inked round a mat's cross: 60 mm wide, with a tick every 5 mm."""
    along_mm, across_mm = np.abs(np.mgrid[-399.5:400, -399.5:400]) / 10
    on_tick = np.abs((along_mm + 2.5) % 5 - 2.5) < 0.2
    arms = (along_mm < 30.2) & (across_mm < np.where(on_tick, 1.5, 0.2))
    inked = (arms | arms.T).astype(np.uint8) * 255
    return cast(Picture, cv2.resize(inked, (160, 160), interpolation=cv2.INTER_AREA))


@functools.cache
def _texture(number: int, spread_cells: float) -> Picture:
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    cells = np.pad(dictionary.generateImageMarker(number, 6) > 0, 1, constant_values=True)
    fineness = 10
    white = np.kron(cells, np.ones((_TEXELS_PER_CELL * fineness,) * 2)).astype(np.uint8) * 255
    spread = round(spread_cells * _TEXELS_PER_CELL * fineness)
    inked = cv2.erode(white, np.ones((2 * spread + 1,) * 2, np.uint8))
    size = (_PAPER_CELLS * _TEXELS_PER_CELL,) * 2
    shrunk = cv2.resize(inked, size, interpolation=cv2.INTER_AREA)
    return cast(Picture, cv2.convertScaleAbs(shrunk, alpha=(_PAPER - _INK) / 255, beta=_INK))
