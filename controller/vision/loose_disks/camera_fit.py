"""Ties the picture to the arm: fits a camera to the taught pegs, their clicks and any markers.

The pegs alone lie almost in one plane, which fixes places near them and little else. The kit's
markers fix the whole board. Without them, the shape in which the reader expects a disk on each peg
shows how steeply the camera looks down. The fit keeps its covariance, so that a place can be given
with an error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.optimize import least_squares

from calibration import mat
from calibration.auto.detection import Sightings, sight
from calibration.auto.estimate import board_ids, drawn_corners_mm
from calibration.auto.validation import FEWEST_BOARD_MARKERS
from calibration.geometry import Vector
from calibration.rig.schema import Puzzle
from calibration.so101.markers import BOARD_FRONT_MARGIN_MM, BOARD_MARGIN_MM, drawn_pegs_mm
from controller.motion.tabletop import ArmFrame, Tabletop
from controller.puzzle import State
from controller.vision.geometry import Floats, Mask
from controller.vision.model import Model
from controller.vision.reading import Image

# Where each unknown lies in the vector.
_TURN, _SHIFT, _FOCAL, _BARREL, _OVERREACH, _BOARD = slice(3), slice(3, 6), 6, 7, 8, slice(9, 12)

# How far each kind of knowledge is trusted.
_FOOT_SIGMA_PX, _TIP_SIGMA_PX = 3.0, 1.5
"""The error of a click, in a picture 640 wide. A peg's foot is often under a disk."""
_CORNER_SIGMA_MM = 0.5
"""The error in a marker's place, since markers are stuck on by hand."""
_WIDTH_SIGMA = 0.02
"""The error in a disk's width as the reader expects it, as a share."""
_TAUGHT_SIGMA_MM = 0.8
_OVERREACH_SIGMA_MM = 8.0
_USUAL_FOCAL_WIDTHS, _FOCAL_SIGMA = 1.1, 0.35
_USUAL_BARREL, _BARREL_SIGMA = -0.05, 0.1

_RING = np.array([[np.cos(a), np.sin(a)] for a in np.linspace(0, 2 * np.pi, 48, endpoint=False)])


@dataclass(frozen=True)
class _Lens:
    values: Vector
    size_px: tuple[int, int]

    @cached_property
    def rotation(self) -> Vector:
        return np.asarray(cv2.Rodrigues(self.values[_TURN])[0], float)

    @cached_property
    def focal_px(self) -> float:
        return float(self.size_px[0] * np.exp(self.values[_FOCAL]))

    @cached_property
    def centre_px(self) -> Vector:
        return np.asarray((np.array(self.size_px) - 1) / 2)

    @property
    def eye_mm(self) -> Vector:
        return np.asarray(-self.values[_SHIFT] @ self.rotation)

    def project(self, points_mm: Vector) -> Vector:
        seen_mm = points_mm @ self.rotation.T + self.values[_SHIFT]
        flat = seen_mm[..., :2] / np.maximum(seen_mm[..., 2:], 1.0)
        bend = 1 + self.values[_BARREL] * (flat * flat).sum(axis=-1, keepdims=True)
        return np.asarray(self.centre_px + self.focal_px * flat * bend)

    def place_at(self, pixel: Vector, height_mm: float) -> Vector:
        """Returns the point at that height which shows at this pixel."""
        flat = bent = (pixel - self.centre_px) / self.focal_px
        for _ in range(5):
            flat = bent / (1 + self.values[_BARREL] * (flat @ flat))
        ray = np.append(flat, 1) @ self.rotation
        return np.asarray(self.eye_mm + ray * (height_mm - self.eye_mm[2]) / ray[2])

    def px_per_mm(self, point_mm: Vector) -> float:
        return self.focal_px / float(np.linalg.norm(point_mm - self.eye_mm))


@dataclass(frozen=True)
class FittedCamera(_Lens):
    """A camera that maps between pixels and millimetres on the table, with its uncertainty."""

    arm_frame: ArmFrame
    puzzle: Puzzle
    outline_mm: Vector | None
    deviations: Vector
    """Each row is an independent error of the unknowns, of one standard deviation."""

    def tabletop(self, stacks: State) -> Tabletop:
        """Returns what stands on the table, given these stacks."""
        return Tabletop(self.puzzle, self.arm_frame.places_mm, stacks, self.outline_mm)

    def silhouette(self, *shapes_mm: Vector) -> Mask:
        """Returns the pixels that some convex shapes cover. Each is given by points on its edges."""
        drawn = np.zeros(self.size_px[::-1], np.uint8)
        for points_mm in shapes_mm:
            points_px = self.project(points_mm).round().astype(np.int32)
            cv2.fillConvexPoly(drawn, cv2.convexHull(points_px), 1)
        return drawn.view(bool)

    def covariance_mm2(self, point_mm: Vector) -> Vector:
        """Returns how uncertain this fit leaves the x and y at which the arm finds a point."""
        pixel, step = self.project(point_mm), 0.01

        def found_mm(values: Vector) -> Vector:
            frame = replace(self.arm_frame, overreach_mm=values[_OVERREACH])
            return frame.to_arm(_Lens(values, self.size_px).place_at(pixel, point_mm[2]))[:2]

        errors_mm = np.array([found_mm(self.values + step * row) for row in self.deviations])
        errors_mm = (errors_mm - found_mm(self.values)) / step
        return np.asarray(errors_mm.T @ errors_mm)


def fit_camera(
    arm_frame: ArmFrame,
    puzzle: Puzzle,
    pegs_px: Sequence[Sequence[float]],
    markers_px: Sightings,
    size_px: tuple[int, int],
    model: Model,
) -> FittedCamera:
    """Fits a camera to one picture, in which each peg has a foot x, foot y, tip x and tip y.

    Without markers, the reader's `model` must have been taught from the same view.
    """
    pegs, clicks_px = puzzle.pegs, np.reshape(pegs_px, (-1, 2)).astype(float)
    click_sigmas_px = np.tile([[_FOOT_SIGMA_PX], [_TIP_SIGMA_PX]], (pegs, 1)) * size_px[0] / 640
    heights_mm = np.tile([0, puzzle.peg_length_mm], pegs)
    drawn_mm = drawn_pegs_mm(pegs) - drawn_pegs_mm(pegs).mean(axis=0)
    corners_px = np.reshape([*markers_px.values()], (-1, 2))
    corners_mm = np.reshape([_corners_mm(puzzle)[each] for each in markers_px], (-1, 3))[:, :2]

    layout = model.layout.warped(model.canvas.to_picture())
    widths_px = _widths_px(layout.camera.project(_circles(layout.feet, layout.radii[-1])))
    radius_mm = puzzle.diameter_mm(model.disks) / 2

    def ends_mm(places_mm: Vector) -> Vector:
        return np.column_stack([np.repeat(places_mm, 2, axis=0), heights_mm])

    def misfit(values: Vector) -> Vector:
        lens = _Lens(values, size_px)
        places_mm = replace(arm_frame, overreach_mm=values[_OVERREACH]).places_mm
        parts = [
            (lens.project(ends_mm(places_mm)) - clicks_px) / click_sigmas_px,
            (values[_FOCAL] - np.log(_USUAL_FOCAL_WIDTHS)) / _FOCAL_SIGMA,
            (values[_BARREL] - _USUAL_BARREL) / _BARREL_SIGMA,
            values[_OVERREACH] / _OVERREACH_SIGMA_MM,
        ]
        if markers_px:
            flat_mm = np.pad(_on_board(values, corners_mm), ((0, 0), (0, 1)))
            sigma_px = _CORNER_SIGMA_MM * lens.px_per_mm(flat_mm[0])
            parts += [
                (lens.project(flat_mm) - corners_px) / sigma_px,
                (_on_board(values, drawn_mm) - places_mm) / _TAUGHT_SIGMA_MM,
            ]
        else:
            circles_px = lens.project(_circles(ends_mm(places_mm)[::2], radius_mm))
            parts += [
                (_widths_px(circles_px) / widths_px - 1) / _WIDTH_SIGMA,
                values[_BOARD] - first[_BOARD],
            ]
        return np.concatenate([np.ravel(part) for part in parts])

    first = _first_guess(ends_mm(arm_frame.places_mm), clicks_px, size_px)
    turn_rad = np.angle(np.vdot(drawn_mm @ (1, 1j), arm_frame.places_mm @ (1, 1j)))
    first[_BOARD] = (*arm_frame.places_mm.mean(axis=0), turn_rad)
    fit = least_squares(misfit, first, x_scale="jac", method="lm")
    _, strengths, directions = np.linalg.svd(np.asarray(fit.jac, float), full_matrices=False)
    worse_than_trusted = max(np.sqrt(2 * fit.cost / (len(fit.fun) - len(first))), 1.0)
    (low_x, low_y), (high_x, high_y) = (
        drawn_mm.min(axis=0) - BOARD_MARGIN_MM,
        drawn_mm.max(axis=0) + np.array([BOARD_FRONT_MARGIN_MM, BOARD_MARGIN_MM]),
    )
    outline_mm = np.array([[low_x, low_y], [high_x, low_y], [high_x, high_y], [low_x, high_y]])
    return FittedCamera(
        fit.x,
        size_px,
        replace(arm_frame, overreach_mm=float(fit.x[_OVERREACH])),
        puzzle,
        _on_board(fit.x, outline_mm) if markers_px and not puzzle.mat else None,
        worse_than_trusted * directions / strengths[:, None],
    )


def markers_in(picture: Image, puzzle: Puzzle) -> Sightings:
    """Returns the markers of this puzzle's board or mat, or none if too few of them show."""
    found = sight(picture, _corners_mm(puzzle))
    return found if len(found) >= FEWEST_BOARD_MARKERS else {}


def _corners_mm(puzzle: Puzzle) -> dict[int, Vector]:
    """Returns the corners of each marker as it is drawn, measured from the middle of the pegs."""
    if puzzle.mat:
        middle_mm = np.append(mat.PLACES_MM.mean(axis=0), 0)
        return {marker.id: marker.corners_mm - middle_mm for marker in mat.MARKERS}
    return drawn_corners_mm(puzzle.pegs) if board_ids(puzzle.pegs) else {}


def _circles(centres: Floats, radius: float) -> Vector:
    """Returns the points of a level circle round each centre."""
    return np.asarray(centres[:, None] + radius * np.pad(_RING, ((0, 0), (0, 1))))


def _widths_px(shapes_px: Floats) -> Vector:
    """Returns the width of each shape across the picture, down it, and along both diagonals."""
    return np.asarray(np.ptp(shapes_px @ _RING[: len(_RING) // 2 : len(_RING) // 8].T, axis=1))


def _on_board(values: Vector, drawn_mm: Vector) -> Vector:
    x_mm, y_mm, turn_rad = values[_BOARD]
    cos, sin = np.cos(turn_rad), np.sin(turn_rad)
    return np.asarray(drawn_mm @ np.array([[cos, sin], [-sin, cos]]) + (x_mm, y_mm))


def _first_guess(ends_mm: Vector, clicks_px: Vector, size_px: tuple[int, int]) -> Vector:
    """Returns a start for the fit: the best of four views from above the table.

    Pegs in a row look much the same from below it.
    """
    focal_px, (centre_x, centre_y) = _USUAL_FOCAL_WIDTHS * size_px[0], np.divide(size_px, 2)
    matrix = np.array([[focal_px, 0, centre_x], [0, focal_px, centre_y], [0, 0, 1]])
    middle_mm = ends_mm.mean(axis=0)
    distance_mm = focal_px * np.ptp(ends_mm, axis=0).max() / np.ptp(clicks_px, axis=0).max()
    guesses = []
    for bearing_rad in np.radians([0, 90, 180, 270]):
        ahead = -np.array([np.cos(bearing_rad), np.sin(bearing_rad), 0.75]) / 1.25
        right = np.array([-np.sin(bearing_rad), np.cos(bearing_rad), 0])
        rotation = np.array([right, np.cross(ahead, right), ahead])
        shift_mm = -rotation @ (middle_mm - distance_mm * ahead)
        turn, shift = cv2.solvePnPRefineLM(
            ends_mm, clicks_px, matrix, np.zeros(4), cv2.Rodrigues(rotation)[0], shift_mm[:, None]
        )
        rest = [np.log(_USUAL_FOCAL_WIDTHS), 0, 0, 0, 0, 0]
        guesses.append(_Lens(np.concatenate([turn.ravel(), shift.ravel(), rest]), size_px))
    return min(
        guesses,
        key=lambda lens: (lens.eye_mm[2] < 0, np.abs(lens.project(ends_mm) - clicks_px).sum()),
    ).values
