"""Draws on a picture what was read in it, and why."""

import textwrap

import cv2
import numpy as np

from controller.puzzle import peg_name
from controller.vision.board import Board, Inspection
from controller.vision.canvas import transformed
from controller.vision.disk_checks import Doubt, Finding
from controller.vision.geometry import LOOP, Floats
from controller.vision.reading import Image, Reading

_Colour = tuple[int, int, int]
_GREEN, _AMBER, _RED, _WHITE = (90, 230, 90), (40, 190, 255), (70, 70, 255), (255, 255, 255)
_COLOURS = {None: _GREEN, Doubt.FAINT: _AMBER}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotate(image: Image, board: Board, reading: Reading) -> Image:
    """Returns a copy of the picture, of the same size, with the evidence and the verdict on it.

    A disk's outline is green if believed, amber if faint and otherwise red, and has gaps where no
    edge was found. A peg is red where something covers it.
    """
    pen = _Pen(image.copy())
    inspection = board.inspect(image)
    if inspection.motion is not None:
        _draw_evidence(pen, board, inspection, board.model.canvas.to_picture(inspection.motion))
    pen.caption(f"{reading.reason}: {reading.message}", _GREEN if reading.state else _AMBER)
    return pen.image


def _draw_evidence(pen: "_Pen", board: Board, inspection: Inspection, to_picture: Floats) -> None:
    layout = board.model.layout.warped(to_picture)
    for peg in range(len(layout.feet)):
        pile = [each for each in inspection.findings if each.placed.peg == peg]
        heights = np.maximum.accumulate([len(pile) * layout.thickness, layout.peg_length])
        ends = layout.camera.project(layout.on_axis(peg, heights))
        colour = _RED if peg in inspection.covered_pegs else _WHITE
        pen.line(ends, colour)
        pen.text(peg_name(peg), ends[1] + np.array([-5, -10]) * pen.unit, colour)
        for finding in pile:
            _draw_disk(pen, finding, to_picture)
    for stray in inspection.strays:
        hull = transformed(stray.hull, to_picture)
        pen.line(np.vstack([hull, hull[:1]]), _RED)
        pen.text(str(stray.disk), hull.mean(axis=0), _WHITE)


def _draw_disk(pen: "_Pen", finding: Finding, to_picture: Floats) -> None:
    seen, colour = finding.measured, _COLOURS.get(finding.doubt, _RED)
    points = transformed(seen.placed.outline.silhouette, to_picture)
    for index in np.flatnonzero((seen.visible & ~seen.missed)[:LOOP]):
        before, here, after = points[index - 1], points[index], points[(index + 1) % LOOP]
        pen.line(np.array([(before + here) / 2, here, (here + after) / 2]), colour)
    nearest = points[LOOP // 5]
    pen.text(str(seen.placed.disk), nearest + np.array([-4, -2]) * pen.unit, _WHITE, 0.38)


class _Pen:
    """Draws at a size that suits the picture."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.unit = max(0.6, image.shape[1] / 640)
        self._weight = max(1, round(self.unit))

    def line(self, points: Floats, colour: _Colour) -> None:
        sixteenths = np.rint(points * 16).astype(np.int32)
        cv2.polylines(self.image, [sixteenths], False, colour, self._weight, cv2.LINE_AA, 4)

    def text(self, text: str, at: Floats, colour: _Colour, size: float = 0.5) -> None:
        for shift, ink in ((self._weight, (0, 0, 0)), (0, colour)):
            origin = round(at[0]) + shift, round(at[1]) + shift
            cv2.putText(
                self.image, text, origin, _FONT, size * self.unit, ink, self._weight, cv2.LINE_AA
            )

    def caption(self, text: str, colour: _Colour) -> None:
        lines = textwrap.wrap(text, max(10, int(self.image.shape[1] / (9 * self.unit))))
        pitch = 20 * self.unit
        top = max(0, round(self.image.shape[0] - pitch * (len(lines) + 0.4)))
        self.image[top:] //= 4
        for row, line in enumerate(lines, start=1):
            self.text(line, np.array([8 * self.unit, top + row * pitch - 2]), colour)
