"""Fits a lens to views of a flat pattern, or says why they do not fix one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.errors import RigError
from calibration.lens.patterns import View
from calibration.rig.schema import Lens

FEWEST_VIEWS = 4

_SAME_VIEW_SHARE = 0.01
"""Corners that moved less than this share of the picture's diagonal have not moved."""
_LEAST_TILT_DEG = 15.0
_MOST_FOCAL_DOUBT = 0.03
_FINE_FOCAL_DOUBT = 0.01
_MOST_RMS_SHARE = 1 / 800
"""The largest error of a view, as a share of the diagonal. It is one pixel at 640 x 480."""
_FULL_REACH = 0.8
"""The share of the way from the picture's middle to its corners that the pattern should reach."""
_TILT_MORE = (
    "Add pictures with the board near the camera, tilted some 30° up, down, left and right."
)


@dataclass(frozen=True)
class LensFit:
    """A fitted lens, the number of views that it rests on, and notes for the user."""

    lens: Lens
    views: int
    notes: list[str]


@dataclass(frozen=True)
class _Solution:
    lens: Lens
    rms_px: dict[str, float]
    focal_doubt: float
    """One standard deviation, as a share of the focal length."""
    tilt_deg: float
    """The angle between the two views whose tilts differ most."""


def fit_lens(views: Mapping[str, View], size_px: tuple[int, int]) -> LensFit:
    """Fits a lens to views that are keyed by the names of their pictures, or raises `RigError`."""
    diagonal_px = math.hypot(*size_px)
    if len(views) < FEWEST_VIEWS:
        raise RigError(
            f"Too few pictures show the board: {len(views)}, where {FEWEST_VIEWS} are the least "
            f"and 10 to 20 are best. {_TILT_MORE}"
        )
    distinct = _distinct(views, _SAME_VIEW_SHARE * diagonal_px)
    if len(distinct) < FEWEST_VIEWS:
        raise RigError(
            f"The pictures are too similar: {len(views)} of them show the board in only "
            f"{len(distinct)} of the {FEWEST_VIEWS} different places needed. {_TILT_MORE}"
        )
    notes = [f"{name} repeats another picture." for name in views if name not in distinct]

    most_rms_px = max(1.0, _MOST_RMS_SHARE * diagonal_px)
    solution = _solve(distinct, size_px)
    fewest = max(FEWEST_VIEWS, 0.75 * len(distinct))
    while (worst_px := max(solution.rms_px.values())) > most_rms_px:
        if len(distinct) - 1 < fewest:
            raise RigError(
                f"No one lens fits these pictures: some are {worst_px:.1f} px out. Glue the board "
                "to something flat, hold it still, and use one camera with its zoom and focus fixed."
            )
        worst = max(solution.rms_px, key=solution.rms_px.__getitem__)
        notes.append(f"{worst} was left out: it is {worst_px:.1f} px out, perhaps blurred or bent.")
        del distinct[worst]
        solution = _solve(distinct, size_px)

    if solution.tilt_deg < _LEAST_TILT_DEG:
        raise RigError(
            "The pictures are too similar to fix the focal length: the board faces the same way "
            f"in all, to within {solution.tilt_deg:.0f}°. {_TILT_MORE}"
        )
    if not solution.focal_doubt <= _MOST_FOCAL_DOUBT:
        raise RigError(
            "The pictures are too similar to fix the focal length: the board is too small in "
            f"them, or too little tilted. {_TILT_MORE}"
        )
    if solution.focal_doubt > _FINE_FOCAL_DOUBT:
        notes.append(f"The focal length is uncertain by {solution.focal_doubt:.1%}. {_TILT_MORE}")
    if _reach(distinct, size_px) < _FULL_REACH:
        notes.append(
            "The board never came near the picture's corners, so the distortion there is a guess."
        )
    return LensFit(solution.lens, len(distinct), notes)


def _distinct(views: Mapping[str, View], within_px: float) -> dict[str, View]:
    """Drops the views that repeat another, which would count as evidence twice."""

    def same(one: View, other: View) -> bool:
        gaps_px = np.linalg.norm(one.in_picture_px[:, None] - other.in_picture_px, axis=2)
        return bool(max(gaps_px.min(axis=0).max(), gaps_px.min(axis=1).max()) < within_px)

    kept: dict[str, View] = {}
    for name, view in views.items():
        if not any(same(view, other) for other in kept.values()):
            kept[name] = view
    return kept


def _reach(views: Mapping[str, View], size_px: tuple[int, int]) -> float:
    """Gives how far the pattern got from the picture's middle, as a share of the way to a corner."""
    middle_px = np.divide(size_px, 2)
    corners_px = np.concatenate([view.in_picture_px for view in views.values()])
    return float(np.linalg.norm(corners_px - middle_px, axis=1).max() / np.linalg.norm(middle_px))


def _solve(views: Mapping[str, View], size_px: tuple[int, int]) -> _Solution:
    try:
        rms_px, matrix, distortion, turns, _, doubts, _, each_px = cv2.calibrateCameraExtended(
            [view.on_board for view in views.values()],
            [view.in_picture_px for view in views.values()],
            size_px,
            np.eye(3),
            np.zeros(5),
            # The sixth-order term runs wild beyond the last corner that was seen.
            flags=cv2.CALIB_FIX_K3 if _reach(views, size_px) < _FULL_REACH else 0,
        )
        fx, fy, cx, cy = (round(float(value), 3) for value in matrix[(0, 1, 0, 1), (0, 1, 2, 2)])
        lens = Lens(
            width_px=size_px[0],
            height_px=size_px[1],
            fx=fx,
            fy=fy,
            cx=cx,
            cy=cy,
            distortion=np.ravel(distortion).round(6).tolist(),
            rms_px=round(rms_px, 3),
        )
    except (cv2.error, ValueError):
        raise RigError(f"The pictures are too similar to fix a lens. {_TILT_MORE}") from None
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    return _Solution(
        lens,
        dict(zip(views, np.ravel(each_px).tolist(), strict=True)),
        focal_doubt=float(np.max(np.ravel(doubts)[:2] / (fx, fy))),
        tilt_deg=math.degrees(math.acos(min(1.0, np.abs(normals @ normals.T).min()))),
    )
