"""One least-squares fit of the arm, the lens, the camera and the board to what was seen.

A joint scatters by a tenth of a degree, which moves a marker's four corners together by far more
than the error in finding them. Each sighting is weighted for both, so that the marker's size and
shape count for what they are worth.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import approx_fprime, least_squares
from scipy.spatial.transform import Rotation

from calibration.auto import estimate as unknowns
from calibration.auto.estimate import Estimate, drawn_corners_mm
from calibration.auto.linkage import poses
from calibration.auto.observations import Evidence
from calibration.geometry import Vector
from calibration.lens.plausibility import doubt_about
from calibration.rig.schema import Lens, Puzzle
from calibration.so101.fit import TaughtGrip
from calibration.so101.kinematics import JAW

_CORNER_PX = 0.08
_JOINT_SCATTER_DEG = 0.12
_STUCK_MM, _STUCK_DEG = 0.2, 0.3
_TRUSTED_DEVIATIONS = 3.0
"""A sighting that misses by more standard deviations than this gets less and less weight."""
_FORGETTING = 1.5
"""An earlier fit's uncertainty is taken as this many times what it was."""


@dataclass(frozen=True)
class Fit:
    """A fitted estimate, with its evidence, its uncertainty and how well the two agree."""

    evidence: Evidence
    estimate: Estimate
    covariance: Vector
    misfit: float
    """How far the sightings miss, as a multiple of what a sound rig gives."""
    joint_slips_deg: Vector
    """For each pose and joint, the turn that would best explain what is left over."""
    lens: Lens | None
    """The rig's own lens, if the fit started from it."""

    @property
    def rms_px(self) -> float:
        expected_px = self.estimate.project(self.estimate.hand_marker_mm(self.evidence.joints_deg))
        return float(np.sqrt(((expected_px - self.evidence.hand_px) ** 2).sum(axis=-1).mean()))

    def uncertainty_mm(self, joints_deg: Vector, grip: TaughtGrip) -> float:
        """Gives the largest standard deviation of where these readings put a disk on the board."""

        def on_board_mm(values: Vector) -> Vector:
            estimate = self.estimate.with_values(values)
            offsets_mm = estimate.underside_mm(joints_deg, grip) - estimate.from_board[:3, 3]
            return np.ravel(offsets_mm @ estimate.from_board[:3, :3])

        slopes = approx_fprime(self.estimate.values, on_board_mm, 1e-5)
        variances = np.diag(slopes @ self.covariance @ slopes.T).reshape(-1, 3).sum(axis=1)
        return float(np.sqrt(variances.max())) * max(self.misfit, 1.0)


def lens_for(lens: Lens | None, size_px: tuple[int, int]) -> Lens | None:
    """Scales a lens to pictures of this size. Gives None for a poor fit, or for another shape."""
    if lens is None or doubt_about(lens):
        return None
    if abs(lens.width_px * size_px[1] / lens.height_px - size_px[0]) > 1:
        return None
    zoom = size_px[0] / lens.width_px
    scaled = {name: zoom * getattr(lens, name) for name in ("width_px", "height_px", "fx", "fy")}
    centre = {name: zoom * (getattr(lens, name) + 0.5) - 0.5 for name in ("cx", "cy")}
    return lens.model_copy(update=scaled | centre)


def fit_evidence(
    evidence: Evidence, puzzle: Puzzle, lens: Lens | None = None, earlier: Fit | None = None
) -> Fit:
    """Fits the unknowns to the sightings, starting from the arm and lens of any `earlier` fit."""
    lens = lens_for(lens, evidence.size_px)
    prior, spread = _prior(evidence, puzzle, lens)
    if earlier:
        lasting = unknowns.LASTING
        prior.values[lasting] = earlier.estimate.values[lasting]
        spread[lasting, lasting] = np.linalg.cholesky(earlier.covariance[lasting, lasting])
        spread[lasting, lasting] *= _FORGETTING
    ids = list(evidence.board_px)
    seen_px = np.concatenate([evidence.hand_px, list(evidence.board_px.values())])
    guess = _placed(prior, evidence)
    prior.values[unknowns.CAMERA] = guess.values[unknowns.CAMERA]

    def estimate_at(deviations: Vector) -> Estimate:
        return prior.with_values(prior.values + spread @ deviations)

    def misses_px(deviations: Vector) -> Vector:
        at = estimate_at(deviations)
        corners_mm = [at.hand_marker_mm(evidence.joints_deg), at.board_markers_mm(ids)]
        return np.reshape(at.project(np.concatenate(corners_mm)) - seen_px, (-1, 8, 1))

    def weighted(deviations: Vector, weights: Vector) -> Vector:
        return np.append(weights @ misses_px(deviations), deviations)

    # First loosely, since the guess is far off and the true weights make a narrow valley.
    loose = np.eye(8) / (evidence.size_px[0] / 640)
    start = np.linalg.solve(spread, guess.values - prior.values)
    rough = least_squares(weighted, start, args=(loose,), x_scale="jac", ftol=0.3, max_nfev=20)
    wobbles_px = _wobbles_px(estimate_at(rough.x), evidence)
    noise = wobbles_px @ wobbles_px.swapaxes(1, 2) + _CORNER_PX**2 * np.eye(8)
    weights = np.linalg.inv(np.linalg.cholesky(noise))
    found = least_squares(
        weighted,
        rough.x,
        args=(weights,),
        x_scale="jac",
        loss="soft_l1",
        f_scale=_TRUSTED_DEVIATIONS,
        ftol=2e-3,
        max_nfev=25,
    )
    # A value that has strayed far from its prior is discounted there, but it is not unknown.
    slopes = np.asarray(found.jac)[: -unknowns.UNKNOWNS]
    information = slopes.T @ slopes + np.eye(unknowns.UNKNOWNS)
    slips = wobbles_px.swapaxes(1, 2) @ np.linalg.solve(noise, misses_px(found.x))
    return Fit(
        evidence,
        estimate_at(found.x),
        spread @ np.linalg.inv(information) @ spread.T,
        float(np.sqrt(np.mean(found.fun[: -unknowns.UNKNOWNS] ** 2))),
        slips[: len(evidence.hand_px), :, 0] * _JOINT_SCATTER_DEG,
        lens,
    )


def _prior(evidence: Evidence, puzzle: Puzzle, lens: Lens | None) -> tuple[Estimate, Vector]:
    """Gives the values expected before any sighting, and a matrix of their standard deviations."""
    width_px, height_px = evidence.size_px
    values, deviations = np.zeros((2, unknowns.UNKNOWNS))
    deviations[unknowns.ZEROS] = 4.0
    deviations[unknowns.SKEWS] = 0.2
    deviations[unknowns.STRETCHES] = 0.5
    deviations[unknowns.DROOPS] = 0.25
    deviations[unknowns.CLIP] = [0.5] * 3 + [0.3] * 3
    values[unknowns.PRINT_SCALE], deviations[unknowns.PRINT_SCALE] = 1.0, 0.003
    deviations[unknowns.CAMERA] = [90] * 3 + [1000] * 3
    # The board lies flat, but the arm's base may lean a little.
    values[unknowns.BOARD] = (0, 0, 0, 200, 0, puzzle.board_height_mm)
    deviations[unknowns.BOARD] = (0.5, 0.5, 90, 1000, 1000, 1.5)
    finer: list[float] = [0.0, 0.0]
    if lens:
        k1, k2, *finer = lens.distortion or [0.0] * 4
        values[unknowns.LENS] = (lens.fx, lens.fy / lens.fx, lens.cx, lens.cy, k1, k2)
        # Even a measured lens changes a little as it focuses.
        deviations[unknowns.LENS] = (lens.fx / 150, 0.001, *[width_px / 200] * 2, 0.02, 0.02)
    else:
        values[unknowns.LENS] = (width_px, 1, (width_px - 1) / 2, (height_px - 1) / 2, 0, 0)
        deviations[unknowns.LENS] = (width_px / 2, 0.002, *[width_px / 50] * 2, 0.2, 0.2)
    return Estimate(values, puzzle.pegs, tuple(finer)), np.diag(deviations)


def _placed(prior: Estimate, evidence: Evidence) -> Estimate:
    """Gives a first guess, with the camera placed by the gripper's marker and the board by its own."""

    def to_camera(corners_mm: Vector, corners_px: Vector) -> Vector:
        _, turn_rad, shift_mm = cv2.solvePnP(
            corners_mm.reshape(-1, 3),
            corners_px.reshape(-1, 2),
            prior.camera_matrix,
            prior.distortion,
            flags=cv2.SOLVEPNP_SQPNP,
        )
        return poses(np.degrees(np.ravel(turn_rad)), np.ravel(shift_mm).astype(float))

    camera = to_camera(prior.hand_marker_mm(evidence.joints_deg), evidence.hand_px)
    drawn_mm = np.array([drawn_corners_mm(prior.pegs)[number] for number in evidence.board_px])
    board = np.linalg.solve(camera, to_camera(drawn_mm, np.array([*evidence.board_px.values()])))
    values = prior.values.copy()
    for part, pose in ((unknowns.CAMERA, camera), (unknowns.BOARD, board)):
        values[part] = [*np.degrees(Rotation.from_matrix(pose[:3, :3]).as_rotvec()), *pose[:3, 3]]
    return prior.with_values(values)


def _wobbles_px(estimate: Estimate, evidence: Evidence) -> Vector:
    """Gives how far each sighting moves for one standard deviation of each random error.

    Those errors are the joints' scatter, and how exactly the board's markers were glued on.
    """
    turned_deg = [evidence.joints_deg + turn for turn in _JOINT_SCATTER_DEG * np.eye(6)[:JAW]]
    board_mm = estimate.board_markers_mm(list(evidence.board_px))
    spun_mm = np.cross((0, 0, np.radians(_STUCK_DEG)), board_mm - board_mm.mean(1, keepdims=True))
    moves_mm = [*np.diag([_STUCK_MM, _STUCK_MM, _STUCK_MM / 4]), spun_mm, 0.0]
    corners_mm = [
        np.concatenate([estimate.hand_marker_mm(joints_deg), board_mm + move_mm])
        for joints_deg, move_mm in zip(
            [*turned_deg, evidence.joints_deg], [*moves_mm, 0.0], strict=True
        )
    ]
    *moved_px, still_px = estimate.project(np.array(corners_mm)).reshape(JAW + 1, -1, 8)
    return np.stack([one_px - still_px for one_px in moved_px], axis=-1)
