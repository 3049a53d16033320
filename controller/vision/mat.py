"""Finds the paper mat by its markers, and measures in millimetres where the disks stand on it.

One picture does not show distance, so a disk is known only to lie on a line of sight. Its height
above the paper says where on that line it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares

from calibration.auto.detection import sight
from calibration.mat import MARKERS, PLACES_MM
from calibration.rig.schema import PegClicks
from controller.vision.geometry import Floats
from controller.vision.reading import DiskPlace, Image

UPRIGHT_MM = 55.0
"""The length of the imaginary peg on each place, unless another is asked for."""

_FEWEST_MARKERS = 4
_CORNER_ERROR_MM = 0.15
_WORST_MISFIT = 8.0
"""In deviations. Markers that fit worse are not on one flat sheet."""

# The unknowns are a rotation vector, a translation, the focal length, the optical centre and the
# barrel distortion. The last four have these usual values and deviations, in picture widths.
_USUAL_LENS, _LENS_SPREAD = np.array([1.1, 0, 0, -0.05]), np.array([0.4, 0.012, 0.012, 0.1])
_POSE = 6


@dataclass(frozen=True)
class MatCamera:
    """The camera that took a picture of the mat. Points are in the frame of `calibration.mat`."""

    values: Floats
    size_px: tuple[int, ...]
    covariance: Floats

    @property
    def rotation(self) -> Floats:
        """The matrix that turns the mat's axes into the camera's."""
        return np.asarray(cv2.Rodrigues(self.values[:3])[0], float)

    @property
    def focal_px(self) -> float:
        return float(self.values[_POSE] * self.size_px[0])

    def uprights_px(self, length_mm: float = UPRIGHT_MM) -> Floats:
        """Returns places x (foot, tip) x (x, y), for an imaginary peg on each place."""
        ends_mm = np.array([(*place, z) for place in PLACES_MM for z in (0, length_mm)])
        return _project(self.values, self.size_px, ends_mm)[0].reshape(-1, 2, 2)

    def markers_px(self) -> Floats:
        """Returns markers x corners x (x, y), whether or not each shows."""
        corners_mm = np.vstack([marker.corners_mm for marker in MARKERS])
        return _project(self.values, self.size_px, corners_mm)[0].reshape(-1, 4, 2)

    def place_of(self, place: int, pixel: Floats, height_mm: float, error_px2: Floats) -> DiskPlace:
        """Returns where a disk is whose centre shows at a pixel, with the covariance `error_px2`."""
        point_mm = np.array([*PLACES_MM[place], height_mm])
        for _ in range(3):
            seen, slopes = _project(self.values, self.size_px, point_mm[None])
            by_point = slopes[:, 3:_POSE] @ self.rotation
            to_mm = np.linalg.inv(by_point[:, :2])
            point_mm[:2] += to_mm @ (pixel - seen)
        error_mm2 = to_mm @ (error_px2 + slopes @ self.covariance @ slopes.T) @ to_mm.T
        per_height = -to_mm @ by_point[:, 2]
        x_mm, y_mm = (point_mm[:2] - PLACES_MM[place] - height_mm * per_height).tolist()
        error_mm = float(np.sqrt(np.linalg.eigvalsh(error_mm2)[-1]))
        return DiskPlace((x_mm, y_mm), (float(per_height[0]), float(per_height[1])), error_mm)


def find_mat(image: Image) -> MatCamera | None:
    """Returns the camera that took this picture, or None if too few of the mat's markers show."""
    printed = {marker.id: marker.corners_mm for marker in MARKERS}
    found = sight(image, printed)
    if len(found) < _FEWEST_MARKERS:
        return None
    size_px = image.shape[1::-1]
    corners_mm, corners_px = np.vstack([printed[n] for n in found]), np.vstack([*found.values()])
    error_px = (
        _CORNER_ERROR_MM * np.ptp(corners_px, axis=0).max() / np.ptp(corners_mm, axis=0).max()
    )

    def misfit(values: Floats) -> Floats:
        off_px = _project(values, size_px, corners_mm)[0] - corners_px.ravel()
        return np.hstack([off_px / error_px, (values[_POSE:] - _USUAL_LENS) / _LENS_SPREAD])

    lens = _lens(_USUAL_LENS, size_px)
    pose = cv2.solvePnP(corners_mm, corners_px, *lens, flags=cv2.SOLVEPNP_IPPE)[1:]
    fit = least_squares(misfit, np.r_[np.ravel(pose), _USUAL_LENS], x_scale="jac", method="lm")
    spread = max(float(np.std(fit.fun)), 1.0)
    if spread > _WORST_MISFIT:
        return None
    slopes = np.asarray(fit.jac, float)
    return MatCamera(fit.x, size_px, spread**2 * np.linalg.pinv(slopes.T @ slopes))


def mat_clicks(image: Image, length_mm: float = UPRIGHT_MM) -> list[PegClicks] | None:
    """Returns the foot and tip of an imaginary peg on each place, or None if no mat is in view."""
    if (camera := find_mat(image)) is None:
        return None
    return [(a, b, c, d) for a, b, c, d in camera.uprights_px(length_mm).reshape(-1, 4).tolist()]


def _lens(values: Floats, size_px: Sequence[int]) -> tuple[Floats, Floats]:
    focal, (x, y) = values[0] * size_px[0], values[1:3] * size_px[0] + (np.array(size_px) - 1) / 2
    return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]), np.array([values[3], 0, 0, 0])


def _project(values: Floats, size_px: Sequence[int], points_mm: Floats) -> tuple[Floats, Floats]:
    """Returns each point's x and y in turn, and the slope of each with each unknown."""
    lens = _lens(values[_POSE:], size_px)
    pixels, slopes = cv2.projectPoints(points_mm, values[:3], values[3:_POSE], *lens)
    by_lens = size_px[0] * np.column_stack([slopes[:, 6] + slopes[:, 7], slopes[:, 8:10]])
    return np.ravel(pixels), np.column_stack([slopes[:, :_POSE], by_lens, slopes[:, 10]])
