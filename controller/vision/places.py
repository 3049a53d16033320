"""Adds to a reading of the paper mat where each disk stands, so that an arm can grip it there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.mat import PLACES_MM
from controller.vision.canvas import transformed
from controller.vision.disk_checks import Finding
from controller.vision.measuring import CanvasView, measure
from controller.vision.model import Model
from controller.vision.reading import Reading
from controller.vision.verdict import believed

_LINED_UP_PX = 0.3
"""How well a picture is lined up with the taught one, and an outline's centre known at best."""


def with_places(
    reading: Reading, model: Model, findings: Sequence[Finding], sight: CanvasView
) -> Reading:
    """Returns the reading with the place of each disk in its stacks, if the board is the mat."""
    if reading.unless_hidden:
        other = with_places(reading.unless_hidden, model, findings, sight)
        return replace(reading, unless_hidden=other)
    if (mat := model.fit.clicks.mat) is None or reading.stacks is None:
        return reading
    layout, canvas, places = model.layout, model.canvas, {}
    unit_mm = np.ptp(PLACES_MM[:, 1]) / np.linalg.norm(layout.feet[-1] - layout.feet[0])
    # A stack that looks unchanged may have crept by a pixel, so every disk is measured afresh.
    for each in measure(layout, [f.placed for f in believed(findings)], sight, model.shading):
        centre = layout.centre(each.seat)
        pixel = transformed(layout.camera.project(centre) + each.shift, canvas.to_picture())
        error_px2 = (each.shift_error + _LINED_UP_PX**2 * np.eye(2)) / canvas.scale**2
        places[each.seat.disk] = mat.place_of(each.seat.peg, pixel, centre[2] * unit_mm, error_px2)
    return replace(reading, places=places)
