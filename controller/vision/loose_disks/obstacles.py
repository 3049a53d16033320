"""Finds things on the table that the arm does not know of, before it reaches for a loose disk.

A picture is compared with the one in which the pegs were taught. Whatever has changed is an
obstacle, unless it is a shadow, a stack, or the disk that is to be fetched. Each obstacle is taken
to stand on every place that it hides, so a tall one seems to reach further back than it does.
"""

import cv2
import numpy as np

from calibration.geometry import Vector
from controller.motion.tabletop import LooseDisk, Tabletop, cylinder_mm
from controller.vision.geometry import Ints, Mask
from controller.vision.loose_disks.camera_fit import FittedCamera
from controller.vision.reading import Image

_SEARCHED_MM, _GRID_MM = 190.0, 4.0
_SMALLEST_MM = 6.0
"""Anything thinner could be an edge that has shifted a little."""
_MARGIN_MM = 4.0
"""Round each thing that is known, for the errors of its place and of the camera's fit."""
_DEEPEST_SHADOW = 2.2
"""A shadow that comes or goes changes the light by no more than this factor."""
_MOST_TINT = 0.22
"""Nor does it change any colour's share of the light by more than this, as a logarithm."""
_DARK_LEVEL = 12.0
"""This is added to each level, so that the noise in black places counts for little."""


def find_obstacles(
    frame: Image,
    taught: Image,
    taught_colours: Mask,
    disk: LooseDisk | None,
    camera: FittedCamera,
    tabletop: Tabletop,
) -> Vector:
    """Returns the x and y of the places on the table that something unknown hides.

    `taught_colours` has a mask for each disk, of the `taught` picture's pixels that have its colour.
    """
    middle_mm = np.append(tabletop.places_mm.mean(axis=0), 0)
    px_per_mm = camera.px_per_mm(middle_mm)
    steps_mm = np.arange(-_SEARCHED_MM, _SEARCHED_MM, _GRID_MM)
    grid_mm = middle_mm + np.stack(np.meshgrid(steps_mm, steps_mm, 0), axis=-1).reshape(-1, 3)
    grid_px = camera.project(grid_mm).round().astype(int)
    in_view = ((grid_px >= 0) & (grid_px < camera.size_px)).all(axis=1)
    columns, rows = grid_px[in_view].T

    puzzle = tabletop.puzzle
    shapes_mm = [
        cylinder_mm(at_mm, radius_mm + puzzle.clearance_mm, 0, top_mm)
        for *at_mm, radius_mm, top_mm in tabletop.seated_mm
    ]
    shapes_mm += [disk.edges_mm(puzzle)] if disk else []
    known = np.asarray(taught_colours.any(axis=0) | camera.silhouette(*shapes_mm), np.uint8)
    known = np.asarray(cv2.dilate(known, _square(2 * _MARGIN_MM * px_per_mm)), np.uint8)
    unknown = (_changed(frame, taught, rows, columns) & (known == 0)).astype(np.uint8)
    solid = cv2.morphologyEx(unknown, cv2.MORPH_OPEN, _square(_SMALLEST_MM * px_per_mm))
    return np.asarray(grid_mm[in_view][solid[rows, columns] > 0, :2])


def _changed(frame: Image, taught: Image, rows: Ints, columns: Ints) -> Mask:
    """Returns the pixels that no shadow explains. Those at `rows` and `columns` set the exposure."""
    now, then = (np.log(each + np.float32(_DARK_LEVEL)) for each in (frame, taught))
    change = np.asarray(cv2.blur(now - then, (3, 3)))
    change -= np.median(change[rows, columns], axis=0)
    light = change.mean(axis=2)
    tint = np.abs(change - light[..., None]).max(axis=2)
    return np.asarray((np.abs(light) > np.log(_DEEPEST_SHADOW)) | (tint > _MOST_TINT))


def _square(side_px: float) -> Image:
    return np.ones((2 * round(side_px / 2) + 1,) * 2, np.uint8)
