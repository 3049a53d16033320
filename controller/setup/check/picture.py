"""The picture of a check: over each peg, its hole's clearance and where the arm aims in it."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from calibration.check_verdict import CheckVerdict, PegFinding, worst
from controller.puzzle import peg_name
from controller.vision.reading import Image

_WIDTH_PX = 960
_COLOURS = {
    CheckVerdict.PASS: (110, 200, 90),
    CheckVerdict.MARGINAL: (50, 190, 250),
    CheckVerdict.FAIL: (90, 90, 245),
}
_INK, _PANEL = (240, 240, 240), (36, 32, 30)
_PANEL_PX = 250
_RING_PX = 48
_FURTHEST_RINGS = 1.45


def draw_verdict(
    frame: Image,
    pegs_px: Sequence[Sequence[float]],
    pegs: Sequence[PegFinding],
    clearance_mm: float,
) -> Image:
    """Draws the check's result above the camera's frame, with a line down to each peg."""
    zoom = _WIDTH_PX / frame.shape[1]
    photo = cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    picture = np.vstack([np.full((_PANEL_PX, _WIDTH_PX, 3), _PANEL), photo]).astype(np.uint8)
    verdict = worst(finding.verdict for finding in pegs)
    _write(picture, verdict.upper(), (_WIDTH_PX // 2, 36), 0.95, _COLOURS[verdict])
    key = (
        f"Seen from above. Ring: the {clearance_mm:g} mm of clearance. Dot: where the arm aims."
        if pegs[0].offset_mm is not None
        else "Judged by moving a disk to each place."
    )
    _write(picture, key, (_WIDTH_PX // 2, 62), 0.5, _INK)

    feet_px = np.array(pegs_px)[:, :2] * zoom + (0, _PANEL_PX)
    columns_px = pairwise(np.linspace(0, _WIDTH_PX, len(pegs) + 1))
    for peg, column_px in zip(np.argsort(feet_px[:, 0]), columns_px, strict=True):
        finding, x = pegs[peg], round(sum(column_px) / 2)
        colour, foot_px = _COLOURS[finding.verdict], feet_px[peg].astype(int).tolist()
        cv2.line(picture, (x, _PANEL_PX - 6), foot_px, colour, 1, cv2.LINE_AA)
        cv2.circle(picture, foot_px, 5, colour, 2, cv2.LINE_AA)
        _draw_aim(picture, np.array([x, 144]), finding, clearance_mm)
    return picture


def _draw_aim(
    picture: Image, centre_px: np.ndarray, finding: PegFinding, clearance_mm: float
) -> None:
    colour, (x, y) = _COLOURS[finding.verdict], centre_px.tolist()
    cv2.circle(picture, (x, y), _RING_PX, colour, 2, cv2.LINE_AA)
    cv2.drawMarker(picture, (x, y), _INK, cv2.MARKER_CROSS, 10, 1, cv2.LINE_AA)
    label = f"{peg_name(finding.peg)}: {finding.verdict}"
    if finding.offset_mm is not None:
        # As the camera has it: the arm's left is to the right, and further out is lower down.
        rings = finding.offset_mm[1::-1] / clearance_mm
        rings /= max(float(np.linalg.norm(rings)) / _FURTHEST_RINGS, 1)
        dot_px = np.rint(centre_px + _RING_PX * rings).astype(int).tolist()
        cv2.circle(picture, dot_px, 6, colour, -1, cv2.LINE_AA)
        label += f", {finding.error_mm:.1f} mm"
    _write(picture, label, (x, _PANEL_PX - 14), 0.6, _INK)


def _write(
    picture: Image, text: str, middle_px: tuple[int, int], size: float, colour: Sequence[int]
) -> None:
    (width_px, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    start_px = (middle_px[0] - width_px // 2, middle_px[1])
    cv2.putText(picture, text, start_px, cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
