import cv2
import numpy as np
import pypdfium2
import pytest

from calibration import mat
from calibration.kit.sheets import marker_sheets, mat_sheet
from calibration.lens.patterns import find_charuco
from calibration.so101.markers import DICTIONARY, HAND_MARKER, board_markers, drawn_pegs_mm

PX_PER_MM = 10
PAPERS_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}

pytestmark = pytest.mark.parametrize("paper", PAPERS_MM)


def rasterised(paper, page, pegs=3):
    return picture_of(marker_sheets(paper, pegs), page)


def picture_of(pdf, page=0):
    with pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[page].render(scale=PX_PER_MM * 25.4 / 72, grayscale=True)
        return bitmap.to_numpy().squeeze().copy()


@pytest.mark.parametrize("pegs", [3, 4])
def test_the_markers_are_found_upright_and_true_to_size(paper, pegs):
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(DICTIONARY))
    outlines, ids, _ = detector.detectMarkers(rasterised(paper, 0, pegs))
    found_mm = dict(zip(np.ravel(ids), np.reshape(outlines, (-1, 4, 2)) / PX_PER_MM, strict=True))
    on_board = board_markers(drawn_pegs_mm(pegs))
    assert sorted(np.ravel(ids)) == sorted(marker.id for marker in [*on_board, HAND_MARKER])
    for marker in [*on_board, HAND_MARKER]:
        square_mm = marker.size_mm * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        assert found_mm[marker.id] - found_mm[marker.id][0] == pytest.approx(square_mm, abs=0.15)
    for one, other in zip(on_board[::2], on_board[1::2], strict=True):
        apart_mm = (found_mm[other.id] - found_mm[one.id]).mean(axis=0)
        assert apart_mm == pytest.approx([other.centre_mm[1] - one.centre_mm[1], 0], abs=0.15)


def test_the_charuco_board_is_found_whole_and_true_to_size(paper):
    view = find_charuco(rasterised(paper, 1))
    assert len(view.on_board) == 6 * 8
    corners_mm = view.in_picture_px / PX_PER_MM
    assert corners_mm - corners_mm[0] == pytest.approx(24 * (view.on_board[:, :2] - 1), abs=0.1)


@pytest.mark.parametrize("page", [0, 1])
def test_the_rulers_are_150_mm_and_no_ink_is_near_the_edge(paper, page):
    picture = rasterised(paper, page)
    assert np.divide(picture.shape[::-1], PX_PER_MM) == pytest.approx(PAPERS_MM[paper], abs=0.11)
    ink = (picture < 160).astype(np.uint8)
    left, top, width, height = np.divide(cv2.boundingRect(ink), PX_PER_MM)
    assert min(left, top, *(PAPERS_MM[paper] - np.array([left + width, top + height]))) > 11
    boxes_mm = cv2.connectedComponentsWithStats(ink)[2][1:, 2:4] / PX_PER_MM
    rulers_mm = [max(box) for box in boxes_mm if min(box) < 5 and max(box) > 50]
    assert rulers_mm == pytest.approx([150, 150], abs=0.25)


def test_the_mat_has_its_markers_and_crosses_where_the_program_expects_them(paper):
    picture = picture_of(mat_sheet(paper))
    middle_px = (np.array(picture.shape) - 1) / 2

    def on_mat_mm(rows_and_columns):
        return (rows_and_columns - middle_px) / PX_PER_MM + mat.SHEET_CENTRE_MM

    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(DICTIONARY))
    outlines, ids, _ = detector.detectMarkers(picture)
    found_px = dict(zip(np.ravel(ids), np.reshape(outlines, (-1, 4, 2)), strict=True))
    assert sorted(np.ravel(ids)) == sorted(marker.id for marker in mat.MARKERS)
    for marker in mat.MARKERS:
        corners_mm = on_mat_mm(found_px[marker.id][:, ::-1])
        assert corners_mm == pytest.approx(marker.corners_mm[:, :2], abs=0.2)

    _, _, boxes_px, centres_px = cv2.connectedComponentsWithStats((picture < 200).astype(np.uint8))
    sizes_mm = boxes_px[:, 2:4] / PX_PER_MM
    crosses_mm = on_mat_mm(centres_px[np.abs(sizes_mm - mat.CROSS_MM).max(axis=1) < 1, ::-1])
    assert crosses_mm[crosses_mm[:, 1].argsort()] == pytest.approx(mat.PLACES_MM, abs=0.2)
    rulers_mm = [max(size) for size in sizes_mm if min(size) < 5 and max(size) > 50]
    assert rulers_mm == pytest.approx([100, 100], abs=0.25)
    ink_mm = on_mat_mm(np.argwhere(picture < 200)) - mat.SHEET_CENTRE_MM
    assert (np.abs(ink_mm).max(axis=0) < np.divide(mat.PRINTABLE_MM, 2) + 0.3).all()
