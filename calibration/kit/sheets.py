"""Draws the markers, a ChArUco board and the paper mat as true-scale PDFs, in millimetres."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from reportlab.lib import pagesizes
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from calibration import mat
from calibration.geometry import Vector
from calibration.kit.cards import Card, board_cards, hand_card
from calibration.rig.schema import PEG_NAMES
from calibration.so101 import markers

PAPERS = {"a4": pagesizes.A4, "letter": pagesizes.LETTER}

CHARUCO_SQUARES = (7, 9)
CHARUCO_SQUARE_MM = 24.0
_CHARUCO_MARKER_MM = 16.8
_CHARUCO_DICTIONARY = cv2.aruco.DICT_5X5_100
"""It differs from the kit's dictionary, so that the sheet can be held in view of the board."""

RULER_MM = 150
_WIDTH_MM = 186.0
"""The width of what is drawn, which fits both papers with 12 mm to spare on every side."""
_LEFT_MM = 18.0
_TOP_MM = -32.0
_RULER_Y_MM = -258.0
_CARD_PITCH_MM = (84.0, 50.0)

_MAT_RULER_MM = 100
_MAT_TEXT_GREY = 0.4
_LETTER_AHEAD_MM = 76.0
_ARROW_MM = ((0, 14), (-3, 5), (3, 5))
_MAT_ADVICE = (
    (
        'hanoi-arm: print on matt {paper} paper at 100%, not "fit to page".',
        "The arrow points at the arm. Tape the sheet down flat.",
    ),
    (
        f"Both rulers must measure {_MAT_RULER_MM} mm, to within 0.5 mm.",
        f"For an SO-101, cross B lies {markers.PEG_REACH_MM:g} mm from the axis that the arm swings on.",
    ),
    (
        "Keep the black squares uncovered.",
        "The crosses stand for pegs A, B and C. Centre the tower on cross A.",
    ),
)


@dataclass(frozen=True)
class KitFile:
    """One file of the kit, with a remark on how to print or use it."""

    name: str
    data: bytes
    remark: str


def mat_files() -> list[KitFile]:
    """Gives the mat for each size of paper."""
    return [
        KitFile(f"mat-{paper}.pdf", mat_sheet(paper), f"the paper mat, on {paper.title()} at 100%")
        for paper in PAPERS
    ]


def mat_sheet(paper: str) -> bytes:
    """Draws the mat as the audience sees it, with the arm beyond the top of the page."""
    size_pt = pagesizes.landscape(PAPERS[paper])
    canvas = _document(file := io.BytesIO(), "hanoi-arm paper mat", size_pt)
    canvas.translate(size_pt[0] / 2, size_pt[1] / 2)
    canvas.scale(mm, mm)
    for marker in mat.MARKERS:
        corner_mm = _on_mat_page_mm(marker.corners_mm[0])
        _fill(canvas, _cells(markers.DICTIONARY, marker.id, corner_mm, marker.size_mm))
    # All the rest is pale, so that the camera takes none of it for the edge of a disk.
    canvas.setStrokeGray(mat.CROSS_GREY)
    canvas.setFillGray(_MAT_TEXT_GREY)
    for name, place_mm in zip(PEG_NAMES, mat.PLACES_MM, strict=False):
        _draw_place(canvas, name, *_on_mat_page_mm(place_mm))
    top_mm, side_mm = (size_mm / 2 for size_mm in mat.PRINTABLE_MM)
    canvas.setLineWidth(0.6)
    canvas.lines([(x_mm, top_mm - down_mm, 0, top_mm - 0.5) for x_mm, down_mm in _ARROW_MM])
    canvas.setFont("Helvetica", 3.1)
    for row, (left, right) in enumerate(_MAT_ADVICE):
        canvas.drawString(-side_mm, top_mm - 3 - 4.2 * row, left.format(paper=paper.title()))
        canvas.drawString(8, top_mm - 3 - 4.2 * row, right)
    # A printer can stretch one direction alone.
    canvas.setStrokeGray(_MAT_TEXT_GREY)
    _draw_ruler(canvas, -side_mm + 3, 6.5 - top_mm, 0, _MAT_RULER_MM)
    _draw_ruler(canvas, 6.5 - side_mm, 35, -90, _MAT_RULER_MM)
    canvas.save()
    return file.getvalue()


def marker_sheets(paper: str, pegs: int | None) -> bytes:
    """Draws the cards and the ChArUco board. `pegs` is None where no printed board takes markers."""
    canvas = _document(file := io.BytesIO(), "hanoi-arm markers", PAPERS[paper])
    _begin_page(canvas, paper, "Markers", "Cut on the dotted lines, and glue each card down flat.")
    for index, card in enumerate([*(board_cards(pegs) if pegs else ()), hand_card()]):
        row, column = divmod(index, 2)
        _draw_card(
            canvas, card, _LEFT_MM + column * _CARD_PITCH_MM[0], _TOP_MM - row * _CARD_PITCH_MM[1]
        )
    canvas.showPage()

    advice = "Glue it to something flat. Then: hanoi calibrate lens PICTURES --charuco"
    _begin_page(canvas, paper, "ChArUco board for the lens", advice)
    _draw_charuco(canvas)
    canvas.save()
    return file.getvalue()


def _document(file: io.BytesIO, title: str, size_pt: tuple[float, float]) -> Canvas:
    canvas = Canvas(file, pagesize=size_pt, invariant=True)
    canvas.setTitle(title)
    canvas.setViewerPreference("PrintScaling", "None")
    return canvas


def _on_mat_page_mm(point_mm: Vector) -> tuple[float, float]:
    """Gives a point of the mat to the right of and above the middle of the page."""
    x_mm, y_mm = (point_mm[:2] - mat.SHEET_CENTRE_MM).tolist()
    return y_mm, -x_mm


def _draw_place(canvas: Canvas, name: str, x_mm: float, y_mm: float) -> None:
    half_mm, tick_mm = mat.CROSS_MM / 2, mat.CROSS_TICK_MM / 2
    strokes_mm = [(-half_mm, 0.0, half_mm, 0.0)] + [
        (at_mm, -tick_mm, at_mm, tick_mm)
        for at_mm in np.arange(-half_mm, half_mm + 1, mat.CROSS_TICK_EVERY_MM).tolist()
    ]
    strokes_mm += [(b, a, d, c) for a, b, c, d in strokes_mm]
    canvas.setLineWidth(mat.CROSS_LINE_MM)
    canvas.lines([(x_mm + a, y_mm + b, x_mm + c, y_mm + d) for a, b, c, d in strokes_mm])
    canvas.setFont("Helvetica-Bold", 12)
    canvas.drawCentredString(x_mm, y_mm - _LETTER_AHEAD_MM, name)


def _begin_page(canvas: Canvas, paper: str, title: str, advice: str) -> None:
    width_pt, height_pt = PAPERS[paper]
    canvas.translate((width_pt - _WIDTH_MM * mm) / 2, height_pt)
    canvas.scale(mm, mm)
    canvas.setFont("Helvetica-Bold", 4.5)
    canvas.drawString(_LEFT_MM, -16, f"hanoi-arm: {title}")
    canvas.setFont("Helvetica", 3.1)
    canvas.drawString(
        _LEFT_MM,
        -21,
        f'Print on matt {paper.title()} paper at 100%, not "fit to page". '
        f"Both rulers must measure {RULER_MM} mm, to within 0.5 mm.",
    )
    canvas.drawString(_LEFT_MM, -25.2, advice)
    # A printer can stretch one direction alone.
    _draw_ruler(canvas, _LEFT_MM, _RULER_Y_MM, 0)
    _draw_ruler(canvas, 8, _TOP_MM, -90)


def _draw_ruler(
    canvas: Canvas, x_mm: float, y_mm: float, turn_deg: float, length_mm: int = RULER_MM
) -> None:
    canvas.saveState()
    canvas.translate(x_mm, y_mm)
    canvas.rotate(turn_deg)
    canvas.setLineWidth(0.12)
    canvas.setFont("Helvetica", 2.5)
    canvas.line(0, 0, length_mm, 0)
    for tick in range(length_mm + 1):
        canvas.line(tick, 0, tick, -1.5 - (tick % 5 == 0) - (tick % 10 == 0))
        if tick % 10 == 0:
            canvas.drawCentredString(tick, -6.2, str(tick))
    canvas.drawString(length_mm + 3.5, -6.2, "mm")
    canvas.restoreState()


def _draw_card(canvas: Canvas, card: Card, left_mm: float, top_mm: float) -> None:
    xs_mm, ys_mm = zip(*card.outline_mm, strict=True)
    canvas.saveState()
    canvas.translate(left_mm - min(xs_mm), top_mm - max(ys_mm))
    for marker in card.markers:
        x_mm, y_mm = card.place_mm(marker)
        corner_mm = x_mm - marker.size_mm / 2, y_mm + marker.size_mm / 2
        _fill(canvas, _cells(markers.DICTIONARY, marker.id, corner_mm, marker.size_mm))
    canvas.setFont("Helvetica", 2.6)
    middle_mm = (min(xs_mm) + max(xs_mm)) / 2
    if card.caption:
        canvas.drawCentredString(middle_mm, min(ys_mm) + 1.1, card.caption)
    else:
        canvas.drawCentredString(middle_mm, min(ys_mm) - 4, "For the clip on the gripper")
    # Faint and broken, so that what scissors leave of it is no second square.
    canvas.setStrokeGray(0.55)
    canvas.setLineWidth(0.15)
    canvas.setDash([0.5, 1])
    corners = card.outline_mm
    canvas.lines([(*a, *b) for a, b in zip(corners, [*corners[1:], corners[0]], strict=True)])
    canvas.restoreState()


def _draw_charuco(canvas: Canvas) -> None:
    dictionary = cv2.aruco.getPredefinedDictionary(_CHARUCO_DICTIONARY)
    side_mm = CHARUCO_SQUARE_MM
    board = cv2.aruco.CharucoBoard(CHARUCO_SQUARES, side_mm, _CHARUCO_MARKER_MM, dictionary)
    squares = [
        (_LEFT_MM + column * side_mm, _TOP_MM - row * side_mm, side_mm)
        for column, row in np.ndindex(CHARUCO_SQUARES)
        if (column + row) % 2 == 0
    ]
    for number, corners_mm in zip(np.ravel(board.getIds()), board.getObjPoints(), strict=True):
        x_mm, y_mm = np.ravel(corners_mm)[:2].tolist()
        corner_mm = _LEFT_MM + x_mm, _TOP_MM - y_mm
        squares += _cells(_CHARUCO_DICTIONARY, int(number), corner_mm, _CHARUCO_MARKER_MM)
    _fill(canvas, squares)


def _cells(
    dictionary_name: int, number: int, top_left_mm: Sequence[float], size_mm: float
) -> list[tuple[float, float, float]]:
    """Gives the left, the top and the side's length of each black cell of a marker."""
    dictionary = cv2.aruco.getPredefinedDictionary(dictionary_name)
    cells = dictionary.markerSize + 2
    cell_mm = size_mm / cells
    return [
        (top_left_mm[0] + column * cell_mm, top_left_mm[1] - row * cell_mm, cell_mm)
        for row, column in np.argwhere(dictionary.generateImageMarker(number, cells) == 0).tolist()
    ]


def _fill(canvas: Canvas, squares: Iterable[tuple[float, float, float]]) -> None:
    """Fills squares as one path, since squares filled one by one show hairlines between them."""
    path = canvas.beginPath()
    for left_mm, top_mm, side_mm in squares:
        corners = [(0, 0), (side_mm, 0), (side_mm, side_mm), (0, side_mm)]
        path.moveTo(left_mm, top_mm)
        for right_mm, down_mm in corners[1:]:
            path.lineTo(left_mm + right_mm, top_mm - down_mm)
        path.close()
    canvas.drawPath(path, stroke=0, fill=1)
