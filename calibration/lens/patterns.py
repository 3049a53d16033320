"""Finds the corners of a printed chessboard or ChArUco board in a picture."""

import itertools
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float32]
Picture: TypeAlias = NDArray[Any]

_SEARCH_SIDE_PX = 1280
"""Larger pictures are searched at this size, which is quicker and surer, and refined at their own."""
_WINDOW_SHARE = 0.3
"""The refining window, as a share of the gap between corners. It must not reach the next corner."""
_UNTIL_SETTLED = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 0.001)

# OpenCV's smaller dictionaries are the beginnings of these.
_DICTIONARIES = (
    cv2.aruco.DICT_5X5_1000,
    cv2.aruco.DICT_4X4_1000,
    cv2.aruco.DICT_6X6_1000,
    cv2.aruco.DICT_7X7_1000,
    cv2.aruco.DICT_ARUCO_ORIGINAL,
    cv2.aruco.DICT_APRILTAG_36h11,
)
_COLUMNS = range(3, 31)
_FEWEST_MARKERS = 6
_FEWEST_CORNERS = 8
_MOST_MISFIT_SQUARES = 0.15
_UNIT_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


@dataclass(frozen=True)
class View:
    """The corners of a pattern that one picture shows: where each is on the board, and in the picture."""

    on_board: Points
    """Measured in squares, since their true size has no bearing on the lens."""
    in_picture_px: Points


def find_chessboard(picture: Picture, inner_corners: tuple[int, int]) -> View | None:
    grey, small, scale = _greys(picture)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(small, inner_corners, flags=flags)
    if not found:
        return None
    across, down = inner_corners
    on_board = np.array([(x, y, 0) for y in range(down) for x in range(across)], np.float32)
    return View(on_board, _refined(grey, corners, scale, _WINDOW_SHARE))


def find_charuco(picture: Picture) -> View | None:
    """Finds the corners of any ChArUco board that is numbered from 0.

    Its markers tell its dictionary, its width and its pattern.
    """
    grey, small, scale = _greys(picture)
    for name in _DICTIONARIES:
        dictionary = cv2.aruco.getPredefinedDictionary(name)
        outlines, ids, _ = cv2.aruco.ArucoDetector(dictionary).detectMarkers(small)
        if len(outlines) < _FEWEST_MARKERS:
            continue
        board = _board_of(np.reshape(outlines, (-1, 4, 2)), np.ravel(ids), dictionary)
        if board is None:
            continue
        corners, corner_ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(small)
        if corner_ids is None or len(corner_ids) < _FEWEST_CORNERS:
            continue
        on_board = np.reshape(board.getChessboardCorners(), (-1, 3))[np.ravel(corner_ids)]
        # One line of corners, even with one more beside it, fixes no plane.
        if any(
            np.unique(axis, return_counts=True)[1].max() > len(axis) - 2 for axis in on_board.T[:2]
        ):
            continue
        # The window must stay in the white round each marker.
        share = (1 - board.getMarkerLength()) / 2
        return View(on_board.astype(np.float32), _refined(grey, corners, scale, share))
    return None


def _greys(picture: Picture) -> tuple[Picture, Picture, float]:
    """Gives the picture in grey at full size and at the size for searching, and the ratio of the two."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
    scale = max(1.0, min(max(grey.shape) / _SEARCH_SIDE_PX, min(grey.shape)))
    small = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    return grey, small, scale


def _refined(grey: Picture, corners: Picture, scale: float, window_share: float) -> Points:
    # OpenCV 4 gives corners as (N, 1, 2), and OpenCV 5 as (N, 2).
    corners_px = ((corners.reshape(-1, 2) + 0.5) * scale - 0.5).astype(np.float32)
    gaps_px = np.linalg.norm(corners_px[:, None] - corners_px, axis=2)
    np.fill_diagonal(gaps_px, np.inf)
    half_px = max(2, round(window_share * float(gaps_px.min())))
    refined = cv2.cornerSubPix(grey, corners_px, (half_px, half_px), (-1, -1), _UNTIL_SETTLED)
    return np.asarray(refined, np.float32).reshape(-1, 2)


def _board_of(
    outlines_px: Points, ids: NDArray[Any], dictionary: cv2.aruco.Dictionary
) -> cv2.aruco.CharucoBoard | None:
    """Works out which ChArUco board these markers belong to, or gives None.

    It tries each width and pattern, for the one that a perspective view turns into the markers.
    """
    best, best_score = None, (0, 0.0)
    for columns, legacy in itertools.product(_COLUMNS, (False, True)):
        centres = _marker_squares(ids, columns, legacy) + 0.5
        to_board, agree = cv2.findHomography(
            outlines_px.mean(axis=1), centres, cv2.RANSAC, 0.3, maxIters=30
        )
        if to_board is None or agree.sum() < max(_FEWEST_MARKERS, 0.7 * len(ids)):
            continue
        kept = agree.ravel() > 0
        seen = cv2.perspectiveTransform(outlines_px[kept], to_board)
        offsets = seen - seen.mean(axis=1, keepdims=True)
        side = float(np.mean(offsets * _UNIT_SQUARE) * 4)
        misfit = float(np.abs(seen - centres[kept, None] - side * _UNIT_SQUARE).mean())
        # The wrong pattern explains all but one column of markers, so the count comes first.
        score = (int(kept.sum()), -misfit)
        if score > best_score and misfit < _MOST_MISFIT_SQUARES and 0.2 < side < 1:
            rows = int(centres[kept, 1].max()) + 1
            # Only a board with an even number of rows begins with a white square.
            size = (columns, rows + (rows % 2 if legacy else 0))
            best, best_score = cv2.aruco.CharucoBoard(size, 1.0, side, dictionary), score
            best.setLegacyPattern(legacy)
    return best


def _marker_squares(ids: NDArray[Any], columns: int, begins_white: bool) -> NDArray[np.float64]:
    """Gives the column and row of each marker. They fill the white squares in reading order."""
    pair_of_rows, place = np.divmod(ids, columns)
    in_first_row = (columns + begins_white) // 2
    second = place >= in_first_row
    column = 2 * (place - second * in_first_row) + (second == begins_white)
    return np.column_stack([column, 2 * pair_of_rows + second]).astype(float)
