"""Works out what the clicks on the pegs say about the camera.

They say little: three pegs in a row look much the same from any height. So this module offers one
viewpoint for each elevation, and leaves the choice to the shapes of the disks.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.messages import Message
from controller.errors import InputError
from controller.vision.canvas import Canvas
from controller.vision.geometry import BoardGeometry, Floats, Mask, Pinhole
from controller.vision.mat import MatCamera
from controller.vision.teach.evidence import Evidence

_ELEVATIONS_DEG = (5, 12, 19, 26, 33, 41, 50, 60, 70, 79, 87)
_FOCAL_SPREAD = 0.5
"""The spread of the logarithm of the focal length, which is about one picture's width."""
_CLICK_ERROR = 0.004
"""The usual error of a click, as a share of the picture's longer side."""

# A viewpoint is a vector of the logarithm of the focal length, a quaternion, the pegs' length,
# and then x and y of each foot.
_FOCAL, _ROTATION, _LENGTH, _FEET = 0, slice(1, 5), 5, 6
CAMERA_UNKNOWNS = _LENGTH
_MEASURED_ERRORS = np.array([0.03, *[0.004] * 4])
"""How far the focal length and the quaternion may be from what the mat's markers say."""


def _rotation(quaternion: Floats) -> Floats:
    """Returns a quaternion's matrix. SciPy's takes longer than all the rest of a fit."""
    unit = quaternion / np.linalg.norm(quaternion, axis=-1, keepdims=True)
    axis, w = unit[..., :3], unit[..., 3, None, None]
    skew = axis[..., [[0, 2, 1], [2, 0, 0], [1, 0, 0]]] * [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
    return np.asarray(np.eye(3) + 2 * w * skew + 2 * skew @ skew)


@dataclass(frozen=True)
class Clicks:
    """Where each peg is in the first picture, and how surely."""

    points: Floats
    """Pegs x (foot, tip) x (x, y), in the taught picture."""
    errors: Floats
    """Pegs x (foot, tip) x (along the peg, across it): how far off each may be."""
    size: tuple[int, ...]
    has_pegs: bool = True
    """Without pegs, each pair of clicks is an imaginary peg on the place of a stack."""
    mat: MatCamera | None = None

    @classmethod
    def on_mat(cls, mat: MatCamera) -> Self:
        """Returns the clicks that the mat's markers give, with the camera that they give."""
        points = mat.uprights_px()
        errors = np.full(points.shape, _CLICK_ERROR * max(mat.size_px) / 4)
        return cls(points, errors, mat.size_px, has_pegs=False, mat=mat)

    @cached_property
    def measured_camera(self) -> Floats:
        """The start of a viewpoint, as the mat's markers give it. It is empty with no mat."""
        if self.mat is None:
            return np.empty(0)
        quaternion = Rotation.from_matrix(self.mat.rotation).as_quat()
        return np.hstack([np.log(self.mat.focal_px), quaternion])

    @classmethod
    def made(cls, points: Floats, size: tuple[int, ...], foot_hidden: Mask) -> Self:
        """Returns a person's clicks, with the errors that people make."""
        errors = np.full(points.shape, max(1.0, _CLICK_ERROR * max(size)))
        errors[foot_hidden, 0] *= 2
        # Real pegs lean by a degree or so.
        errors[:, 1] = np.hypot(
            errors[:, 1], 0.015 * np.linalg.norm(np.diff(points, axis=1), axis=-1)
        )
        # A tip clicked on the picture's border only says which way the peg leaves.
        to_border = np.minimum(points[:, 1], np.array(size) - 1 - points[:, 1]).min(axis=1)
        errors[to_border < errors[:, 1, 0], 1, 0] *= 25
        return cls(points, errors, size)

    @property
    def spacing_px(self) -> float:
        """The furthest that any foot is from its nearest neighbour."""
        feet = self.points[:, 0]
        apart = np.linalg.norm(feet[:, None] - feet, axis=-1)
        return float(np.sort(apart, axis=1)[:, 1].max())

    @cached_property
    def axes(self) -> Floats:
        """The unit vectors along each peg and across it, as pegs x (along, across) x (x, y)."""
        along = self.points[:, 1] - self.points[:, 0] + [0, -1e-6]
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        return np.stack([along, along[:, ::-1] * [-1, 1]], axis=1)

    @property
    def unknowns(self) -> int:
        """How many numbers a viewpoint has."""
        return _FEET + 2 * len(self.points)

    def camera(self, viewpoint: Floats) -> Pinhole:
        """Returns the camera of a viewpoint."""
        batch = viewpoint.shape[:-1]
        focal = np.exp(viewpoint[..., _FOCAL])
        rotation = _rotation(viewpoint[..., _ROTATION])
        middle = (np.array(self.size) - 1) / 2
        origin = np.empty((*batch, 3))
        origin[..., :2], origin[..., 2] = self.points[:, 0].mean(axis=0) - middle, focal
        matrix = np.concatenate([rotation, origin[..., None]], axis=-1)
        matrix[..., :2, :] *= focal[..., None, None]
        matrix[..., :2, :] += middle[:, None] * matrix[..., 2:, :]
        return Pinhole(matrix, -np.einsum("...ij,...i->...j", rotation, origin))

    def feet(self, viewpoint: Floats) -> Floats:
        """Returns the pegs' feet in a viewpoint."""
        feet = np.zeros((*viewpoint.shape[:-1], len(self.points), 3))
        feet[..., :2] = viewpoint[..., _FEET : self.unknowns].reshape(*feet.shape[:-1], 2)
        return feet

    def layout(self, viewpoint: Floats, peg_radius: float) -> BoardGeometry:
        """Returns the pegs alone, with no disks yet."""
        camera, feet = self.camera(viewpoint), self.feet(viewpoint)
        length, no_disks = float(viewpoint[_LENGTH]), np.empty(0)
        return BoardGeometry(camera, feet, length, peg_radius, no_disks, 0.0, no_disks)

    def misfit(self, viewpoints: Floats) -> Floats:
        """Returns how far each viewpoint is from the clicks and from a usual lens, in deviations."""
        camera, feet = self.camera(viewpoints), self.feet(viewpoints)
        tips = feet + viewpoints[..., _LENGTH, None, None] * [0, 0, 1]
        ends = np.stack([camera.project(feet), camera.project(tips)], axis=-2)
        off = (ends - self.points) @ np.swapaxes(self.axes, 1, 2) / self.errors
        lens = (viewpoints[..., _FOCAL, None] - np.log(max(self.size))) / _FOCAL_SPREAD
        known = len(self.measured_camera)
        strayed = (viewpoints[..., :known] - self.measured_camera) / _MEASURED_ERRORS[:known]
        return np.concatenate([off.reshape(*off.shape[:-3], -1), strayed, lens], axis=-1)


def nudges(unknowns: int) -> Floats:
    """Returns a change for each unknown that moves things by about a thousandth of a pixel."""
    return np.where(np.arange(unknowns) < _LENGTH, 1e-5, 1e-3)


def steps_downhill(misfit: Floats, nudged: Floats) -> Floats:
    """Returns least-squares steps, from bold to nil, given a misfit and its change under each nudge.

    SciPy's solvers ask for one vector at a time, which costs many times more than a batch.
    """
    slopes = nudged / 1e-3
    unknowns = slopes.shape[-2]
    damping = np.multiply.outer([1e-3, 0.05, 3, 1e12], np.eye(unknowns))
    normal = (slopes @ np.swapaxes(slopes, -1, -2))[..., None, :, :] + damping
    downhill = -(slopes @ misfit[..., None])[..., None, :, :]
    return np.asarray(np.linalg.solve(normal, downhill)[..., 0] * nudges(unknowns) / 1e-3)


def viewpoints(clicks: Clicks) -> list[tuple[float, Floats]]:
    """Returns each elevation's best viewpoint, with its squared misfit, the best first."""
    elevations = np.radians(_ELEVATIONS_DEG)
    found = np.array([_rough_viewpoint(clicks, elevation) for elevation in elevations])
    if clicks.mat:
        found = np.r_[clicks.measured_camera, found[0, _LENGTH], 0 * found[0, _FEET:]][None]

    def misfit(batch: Floats) -> Floats:
        if clicks.mat:
            return clicks.misfit(batch)
        eye = clicks.camera(batch).eye
        seen_from = np.arctan2(eye[..., 2], np.hypot(eye[..., 0], eye[..., 1]))
        return np.dstack([clicks.misfit(batch), (seen_from - elevations[:, None]) / 0.02])

    probes = np.vstack([np.zeros(clicks.unknowns), np.diag(nudges(clicks.unknowns))])
    for _ in range(12):
        values = misfit(found[:, None] + probes)
        trials = found[:, None] + steps_downhill(values[:, 0], values[:, 1:] - values[:, :1])
        found = trials[np.arange(len(found)), (misfit(trials) ** 2).sum(axis=-1).argmin(axis=1)]
    costs = (clicks.misfit(found) ** 2).sum(axis=1)
    return [(float(costs[index]), found[index]) for index in np.argsort(costs)]


def _rough_viewpoint(clicks: Clicks, elevation: float) -> Floats:
    feet, tips = clicks.points[:, 0], clicks.points[:, 1]
    focal = max(clicks.size)
    lean = (tips - feet).mean(axis=0) + np.array([0, -1e-3])
    sight = np.r_[feet.mean(axis=0) - np.array(clicks.size) / 2, focal]
    sight /= np.linalg.norm(sight)
    right = np.cross(sight, np.r_[lean, 0])
    right /= np.linalg.norm(right)
    up = np.cos(elevation) * np.cross(right, sight) - np.sin(elevation) * sight
    rotation = np.column_stack([right, np.cross(up, right), up])
    across = (feet - feet.mean(axis=0)) @ rotation[:2, :2] / [1, max(np.sin(elevation), 0.4) ** 2]
    length = min(np.linalg.norm(tips - feet, axis=1).mean() / np.cos(elevation), focal / 3)
    return np.hstack([np.log(focal), Rotation.from_matrix(rotation).as_quat(), length, *across])


def snap_to_pegs(
    clicks: Clicks, layout: BoardGeometry, canvas: Canvas, evidence: Evidence
) -> tuple[Clicks, float]:
    """Centres the clicks between the sides of their pegs, and measures the pegs' radius."""
    if not clicks.has_pegs:
        return clicks, 0.0
    layout = layout.warped(canvas.affine)
    radii = layout.spacing * np.arange(0.02, 0.13, 0.003)
    slides = np.linspace(-2.5, 2.5, 17)
    steps = np.arange(-40, 40.1, 0.25)
    scores = np.zeros((len(layout.feet), len(radii), len(slides), len(slides)))
    ends = clicks.points * canvas.scale + canvas.affine[:, 2]
    for peg, stack in enumerate(evidence.stacks):
        bare = not stack
        if np.linalg.norm(ends[peg, 1] - ends[peg, 0]) < 20:
            continue
        along = np.linspace(0.08 if bare else 0.6, 0.82, 16)
        points = ends[peg, 0] + np.outer(along, ends[peg, 1] - ends[peg, 0])
        profile = evidence.edges.across(
            points, np.tile(clicks.axes[peg, 1], (len(along), 1)), steps
        )
        foot, tip = np.outer(clicks.errors[peg, :, 1] * canvas.scale, slides)
        middle = foot[:, None, None] * (1 - along) + tip[:, None] * along
        widths = layout.camera.magnification(layout.on_axis(peg, along * layout.peg_length))
        half = np.outer(radii, widths)[:, None, None]
        left, right = (
            profile[
                np.arange(len(along)),
                np.clip(np.rint((side - steps[0]) * 4).astype(int), 0, len(steps) - 1),
            ].mean(axis=-1)
            for side in (middle - half, middle + half)
        )
        unlikely = 0.015 * (slides[:, None] ** 2 + slides**2)
        scores[peg] = (np.sqrt(left * right) - unlikely) * (1 if bare else 0.4)

    # Shading draws lines along a peg too, so of two pairs of lines the outer is the likelier.
    by_radius = scores.max(axis=(2, 3)).sum(axis=0) * (radii / radii.mean()) ** 0.3
    if by_radius.max() < 0.3:
        if np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).min() > 40:
            raise InputError(
                Message(
                    "There are no pegs to be seen between the clicks. Click each peg where it "
                    "meets the board and at its tip, in a sharp and well-lit picture."
                )
            )
        return clicks, 0.055 * layout.spacing
    radius = int(by_radius.argmax())
    points, errors = clicks.points.copy(), clicks.errors.copy()
    for peg, score in enumerate(scores[:, radius]):
        if score.max() > 0.5:
            slide = slides[np.array(np.unravel_index(score.argmax(), score.shape))]
            points[peg] += np.outer(slide * errors[peg, :, 1], clicks.axes[peg, 1])
            errors[peg, 0, 1] *= 0.3
    return replace(clicks, points=points, errors=errors), float(radii[radius])
