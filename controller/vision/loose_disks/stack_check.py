"""Checks stacks that a loose disk partly hides, where the reader will not name them.

The reader believes a stack only if nothing lies against it. After a mishap the arm knows what the
stacks were a moment ago, so it needs to know less: that each of those disks still shows in its own
seat, and on no other peg. That is enough to keep clear of them. It never verifies a move.
"""

import cv2
import numpy as np

from controller.motion.tabletop import Tabletop, cylinder_mm
from controller.vision.geometry import Mask
from controller.vision.loose_disks.camera_fit import FittedCamera

_MARGIN_MM = 2.0
_LEAST_SHOWN_SHARE = 0.15
"""Of the side of a disk, which is what shows of one that lies under another."""
_MOST_ASTRAY_SHARE = 0.25
"""Of what shows in its seat."""


def shows_stacks(colours: Mask, camera: FittedCamera, tabletop: Tabletop) -> bool:
    """Say whether each disk of the tabletop's stacks shows where it should, and nowhere else.

    `colours` has a mask for each disk, of the pixels that have its colour.
    """
    puzzle = tabletop.puzzle
    slack_mm = puzzle.clearance_mm + _MARGIN_MM
    widest_mm, tallest_mm = puzzle.disk_diameters_mm[-1] / 2, puzzle.peg_length_mm
    at_pegs = camera.silhouette(
        *(cylinder_mm(at, widest_mm, 0, tallest_mm) for at in tabletop.places_mm)
    )
    numbers = [number for stack in tabletop.stacks for number in stack]
    for number, (*at_mm, radius_mm, top_mm) in zip(numbers, tabletop.seated_mm, strict=True):
        underside_mm = top_mm - puzzle.disk_thickness_mm
        seat = camera.silhouette(cylinder_mm(at_mm, radius_mm + slack_mm, underside_mm, top_mm))
        colour = colours[number - 1].astype(np.uint8)
        solid = cv2.morphologyEx(colour, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
        scale = camera.px_per_mm(np.array([*at_mm, top_mm]))
        side_px2 = 2 * radius_mm * puzzle.disk_thickness_mm * scale**2
        shown_px2, astray_px2 = (solid & seat).sum(), (solid & at_pegs & ~seat).sum()
        if shown_px2 < _LEAST_SHOWN_SHARE * side_px2 or astray_px2 > _MOST_ASTRAY_SHARE * shown_px2:
            return False
    return True
