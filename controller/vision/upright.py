"""Tells a disk that stands on its edge in front of a peg from one that lies on it.

Both have the same width and the same lower edge. To a low camera the standing one is taller. To a
high camera the two have one outline, but no peg rises in front of the standing one's far rim.
"""

import numpy as np

from controller.vision.appearance import UNLIKE
from controller.vision.canvas import pixel_index
from controller.vision.geometry import FAR, Floats, Mask
from controller.vision.measuring import INSIDE_PX, CanvasView, Measured
from controller.vision.model import Model

_RIM_POINTS = 64
_TALLER_SHARE = 0.25
"""Of the far rim, beyond which the disk's colour goes on."""
_RIM_SHOWS_ABOVE_DEG = 35
"""From lower down, a rounded ring's near side hides the place where the peg crosses its rim."""


def is_upright(model: Model, seen: Measured, sight: CanvasView) -> bool:
    """Tell whether the top disk of a stack stands on its edge. It needs a colour of its own."""
    layout, (disk, peg, _) = model.layout, seen.seat
    if model.colourless[disk - 1]:
        return False
    far = seen.placed.outline[FAR]
    points, normals = _closer_together(far.points), _closer_together(far.normals)

    def has_colour(outside_px: float) -> Mask:
        at = pixel_index(sight.on_picture.shape, points + outside_px * normals)
        suits = sight.matches[:, *at] > 0.5
        return np.asarray(
            suits[disk - 1] & (suits.sum(axis=0) == 1) & (sight.distances[-2][at] > UNLIKE)
        )

    # A colour that goes on further than a disk could reach belongs to something behind it.
    is_taller = has_colour(2 * INSIDE_PX) & ~has_colour(2 * seen.radius * layout.px_per_unit)
    if is_taller.mean() > _TALLER_SHARE:
        return True
    if not layout.has_pegs or layout.elevation_deg < _RIM_SHOWS_ABOVE_DEG:
        return False
    tip = layout.camera.project(layout.on_axis(peg, np.array([layout.peg_length])))
    width_px = 2 * layout.peg_radius * layout.px_per_unit
    # The peg's place is known only to about its own width.
    crossed = np.abs((points - tip) @ layout.across(peg)) < width_px
    stands_out = seen.placed.outline.distance(tip)[0] > width_px
    return bool(stands_out and crossed.any() and has_colour(-INSIDE_PX)[crossed].all())


def _closer_together(points: Floats) -> Floats:
    """Return points along the same line, so close that a peg cannot fall between two."""
    steps = np.linspace(0, len(points) - 1, _RIM_POINTS)
    return np.column_stack([np.interp(steps, range(len(points)), each) for each in points.T])
