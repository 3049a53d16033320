"""Turns what was read in a frame into shapes for the page to draw over the live picture."""

import colorsys
from typing import Any

import numpy as np

from controller.control.board_reader import Sight
from controller.vision.appearance import OPPONENTS
from controller.vision.board import Board
from controller.vision.canvas import transformed
from controller.vision.geometry import FAR, LOOP, Floats
from controller.vision.model import Model

_WHOLE = np.arange(LOOP + 1) % LOOP
_UNDER_ANOTHER = np.r_[np.flatnonzero(FAR)[-1] : LOOP, : np.flatnonzero(FAR)[0] + 1]
_ALIKE = 0.5
_GREYISH = 0.2


def overlay_of(board: Board, sight: Sight) -> dict[str, Any]:
    """Returns the outlines of the pegs and disks in the frame's pixels, if the board was found."""
    inspection = board.inspect(sight.frame)
    pegs, disks = [], []
    if inspection.motion is not None:
        to_picture = board.model.canvas.to_picture(inspection.motion)
        layout = board.model.layout.warped(to_picture)
        for peg in range(len(layout.feet)):
            pile = [each for each in inspection.findings if each.placed.peg == peg]
            tip = layout.camera.project(layout.on_axis(peg, [layout.peg_length]))
            pegs.append({"tip": _rounded(tip)[0], "covered": peg in inspection.covered_pegs})
            for finding in pile:
                shown = _WHOLE if finding is pile[-1] else _UNDER_ANOTHER
                outline = transformed(finding.placed.outline.points[shown], to_picture)
                doubtful = finding.doubt is not None
                disks.append(_disk(finding.placed.disk, peg, outline, doubtful=doubtful))
        for stray in inspection.strays:
            outline = transformed(np.vstack([stray.hull, stray.hull[:1]]), to_picture)
            disks.append(_disk(stray.disk, None, outline, doubtful=True))
    size = sight.frame.shape[1::-1]
    return {"size": size, "pegs": pegs, "disks": disks, "colours": _disk_colours(board.model)}


def _disk_colours(model: Model) -> list[str]:
    """Returns the set's own hues, light enough to bear a number, or none if its disks look alike."""
    if (model.alike - np.eye(model.disks)).max() > _ALIKE:
        return []
    colours = []
    for swatch in model.palette.disks:
        blue, green, red = np.linalg.solve(OPPONENTS, [*swatch.tint, 1.0]).clip(0).tolist()
        hue, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
        if saturation < _GREYISH:
            return []
        value = 0.94 - 0.25 * max(0, green - red) / max(red, green, blue)  # Green glares.
        channels = colorsys.hsv_to_rgb(hue, min(1.15 * saturation, 0.72), value)
        colours.append("#" + bytes(round(255 * each) for each in channels).hex())
    return colours


def _disk(disk: int | None, peg: int | None, outline: Floats, *, doubtful: bool) -> dict[str, Any]:
    return {"disk": int(disk or 0), "peg": peg, "outline": _rounded(outline), "doubtful": doubtful}


def _rounded(points: Floats) -> Any:
    return np.round(points.astype(float), 1).tolist()
