"""Works out which part of the picture our own arm may cover.

The clicks on the pegs give the camera's place to within a few degrees. The arm is taken to be a
few generous boxes round its tool and its base, so the same shapes serve every make.
"""

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from calibration.geometry import Vector
from controller.vision.hand_watch.masks import Mask

LONGEST_REACH_MM = 500.0
"""Further than any hobby arm reaches."""

_FOCAL_WIDTHS = 1.1
"""A usual webcam's focal length, in picture widths. The boxes' margins cover the others."""
_UP = np.array([0.0, 0.0, 1.0])
_MASKS_KEPT = 600
_NEAREST_MM = 20.0
_TOOL_RADIUS_MM = 60.0
_BELOW_TOOL_MM = 20.0
_LOWER_PER_MM_BEYOND = 0.4
"""Short pegs hardly show how high the camera is, so beyond them the tool may show lower than expected."""
_ABOVE_TOOL_MM = 220.0
_BASE_RADIUS_MM = 100.0
_ELBOW_HEIGHT_MM = 300.0
_ELBOW_BEHIND_MM = 100.0
_BEAM_ABOVE_TOOL_MM = 40.0
_BEAM_BEHIND_TOOL_MM = 80.0
_BEAM_OVERHANG_MM = 110.0


@dataclass(frozen=True)
class ArmPose:
    """What the control loop knows of the arm at one moment."""

    tool_mm: Vector | None
    """The tool's point in the arm's own frame, or None while the position is lost."""
    is_holding: bool
    """Whether the arm is powered and has no motion under way. A limp arm may sag at any time."""
    target_mm: Vector | None = None
    """Where the move under way will end, for an arm that reports its position late."""
    is_homing: bool = False
    """Whether the arm is homing or powering up, and so may be anywhere in its reach."""
    wrist_mm: Vector | None = None
    """The point under the wrist and level with the tool, if the wrist is further out than that."""


class ArmZone:
    """Draws the arm's possible outline into a picture."""

    def __init__(
        self,
        pegs_mm: Vector,
        pegs_px: Vector,
        size_px: tuple[int, int],
        rest_mm: Vector | None = None,
        travel_mm: tuple[Sequence[float], Sequence[float]] | None = None,
        reach_mm: float = LONGEST_REACH_MM,
    ) -> None:
        """Places the camera from where the pegs are in the arm's frame and in the picture.

        Both arrays hold a foot and a tip for each peg, and `size_px` is a width and a height.

        A gantry has `travel_mm`, two corners of its box, and a beam along x. Any other arm swings
        about the z axis, with its tool no further out than `reach_mm`.
        """
        self._size_px = np.array(size_px)
        self._usual_mm = [*pegs_mm[:, 1], *([] if rest_mm is None else [rest_mm])]
        self._pegs_reach_mm = float(np.hypot(*pegs_mm[:, 0, :2].T).max())
        self._table_mm = float(pegs_mm[:, 0, 2].min())
        self._travel_mm, self._reach_mm = travel_mm, reach_mm
        self._cached = lru_cache(_MASKS_KEPT)(self._draw)
        self._focal_px = _FOCAL_WIDTHS * max(size_px)
        self._rotation, self._shift_mm = _camera_pose(
            pegs_mm, (pegs_px - self._size_px / 2) / self._focal_px
        )

    def mask(self, pose: ArmPose, shape: tuple[int, ...]) -> Mask:
        """Returns the pixels that the arm may cover in a picture of this shape. Do not change it."""
        path_mm = self._usual_mm
        if pose.is_homing:
            path_mm = self._whole_reach_mm()
        elif pose.tool_mm is not None:
            points_mm = pose.tool_mm, pose.target_mm, pose.wrist_mm
            path_mm = [point_mm for point_mm in points_mm if point_mm is not None]
        return self._cached(tuple(np.round(path_mm, -1).ravel().tolist()), shape[:2])

    def _whole_reach_mm(self) -> list[Vector]:
        """Returns points whose hull holds every place through which homing may take the tool."""
        if self._travel_mm:
            return [np.array(corner) for corner in product(*zip(*self._travel_mm, strict=True))]
        reach_mm = max(self._reach_mm, *(np.hypot(*point_mm[:2]) for point_mm in self._usual_mm))
        return [
            reach_mm * outwards + (self._table_mm + height_mm) * _UP
            for outwards in _CIRCLE
            for height_mm in (_BELOW_TOOL_MM, _ELBOW_HEIGHT_MM)
        ]

    def _draw(self, coordinates_mm: tuple[float, ...], shape: tuple[int, ...]) -> Mask:
        path_mm = list(np.reshape(coordinates_mm, (-1, 3)))
        solids = self._gantry(path_mm) if self._travel_mm else self._swinging_arm(path_mm)
        drawn = np.zeros(shape, np.uint8)
        size_px = np.array(shape[1::-1])
        scale = self._focal_px * (size_px / self._size_px).max()
        for corners_mm in solids:
            seen_mm = corners_mm @ self._rotation.T + self._shift_mm
            pixels = seen_mm[:, :2] / np.maximum(seen_mm[:, 2:], _NEAREST_MM) * scale + size_px / 2
            cv2.fillConvexPoly(drawn, cv2.convexHull(pixels.astype(np.int32)), 1)
        return drawn.view(bool)

    def _swinging_arm(self, path_mm: list[Vector]) -> Iterator[Vector]:
        # A swing bulges beyond the straight line between its ends.
        middle_mm = np.mean(path_mm, axis=0)
        reach_mm = max(np.hypot(*point_mm[:2]) for point_mm in path_mm)
        middle_mm[:2] *= reach_mm / max(np.hypot(*middle_mm[:2]), 1.0)
        base_mm = np.array([0.0, 0.0, self._table_mm])
        columns = [_column(base_mm, _BASE_RADIUS_MM, 0.0, _ELBOW_HEIGHT_MM)]
        # A folded arm's elbow sticks out behind its base.
        behind_mm = base_mm - _ELBOW_BEHIND_MM * middle_mm * (1, 1, 0) / max(reach_mm, 1.0)
        columns.append(_column(behind_mm, _TOOL_RADIUS_MM, 0.0, _ELBOW_HEIGHT_MM))
        headroom_mm = min(point_mm[2] for point_mm in path_mm) - self._table_mm - _BELOW_TOOL_MM
        lower_mm = min(_LOWER_PER_MM_BEYOND * (reach_mm - self._pegs_reach_mm), headroom_mm)
        columns += [
            _column(point_mm, _TOOL_RADIUS_MM, _BELOW_TOOL_MM + max(lower_mm, 0), _ABOVE_TOOL_MM)
            for point_mm in (*path_mm, middle_mm)
        ]
        yield np.vstack(columns)

    def _gantry(self, path_mm: list[Vector]) -> Iterator[Vector]:
        assert self._travel_mm
        (left, _, _), (right, _, top) = self._travel_mm
        low, high = np.min(path_mm, axis=0), np.max(path_mm, axis=0)
        top += _ABOVE_TOOL_MM
        yield np.vstack(
            [_column(mm, _TOOL_RADIUS_MM, _BELOW_TOOL_MM, top - mm[2]) for mm in path_mm]
        )
        beam = (
            (left - _BEAM_OVERHANG_MM, right + _BEAM_OVERHANG_MM),
            (low[1], high[1] + _BEAM_BEHIND_TOOL_MM),
            (low[2] + _BEAM_ABOVE_TOOL_MM, top),
        )
        yield np.array(list(product(*beam)))


_CIRCLE = np.array([(np.cos(a), np.sin(a), 0.0) for a in np.arange(24) * np.pi / 12])
_OCTAGON = _CIRCLE[::3]


def _column(point_mm: Vector, radius_mm: float, below_mm: float, above_mm: float) -> Vector:
    ring_mm = point_mm + radius_mm * _OCTAGON
    return np.vstack([ring_mm - below_mm * _UP, ring_mm + above_mm * _UP])


def _camera_pose(pegs_mm: Vector, rays: Vector) -> tuple[Vector, Vector]:
    """Returns the rotation and shift from the arm's frame to the camera's.

    A row of pegs is flat, so two poses fit it: one from above the table and one from below. The
    search starts from the upper one, as a distant camera would have it.
    """
    row_mm = (pegs_mm[-1] - pegs_mm[0]).mean(axis=0) * (1, 1, 0)
    along = row_mm / np.linalg.norm(row_mm)
    across = np.cross(_UP, along)
    seen_along = complex(*(rays[-1] - rays[0]).mean(axis=0)) / float(np.linalg.norm(row_mm))
    length_mm = float((pegs_mm[:, 1, 2] - pegs_mm[:, 0, 2]).mean())
    seen_up = complex(*(rays[:, 1] - rays[:, 0]).mean(axis=0)) / length_mm
    # The images of three perpendicular unit vectors, as complex numbers, have squares that sum to 0.
    seen_across = cmath.sqrt(-(seen_along**2) - seen_up**2)
    if (seen_along.conjugate() * seen_across).imag > 0:
        seen_across = -seen_across
    seen = seen_along * along + seen_across * across + seen_up * _UP
    distance_mm = 1 / float(np.linalg.norm(seen.real))
    right, down = seen.real * distance_mm, seen.imag * distance_mm
    rotation = np.array([right, down, np.cross(right, down)])
    points_mm, flat = pegs_mm.reshape(-1, 3), rays.reshape(-1, 2)
    shift_mm = np.append(flat.mean(axis=0), 1) * distance_mm - rotation @ points_mm.mean(axis=0)
    turn, shift = cv2.solvePnPRefineLM(
        points_mm, flat, np.eye(3), np.zeros(4), cv2.Rodrigues(rotation)[0], shift_mm[:, None]
    )
    return np.asarray(cv2.Rodrigues(turn)[0], float), np.asarray(shift, float).ravel()
