"""Models the set as the camera sees it: a pinhole, upright pegs, and round disks.

The board is the plane z = 0, with z up. Nothing is ever measured in millimetres: the unit of
length is whatever spans one pixel of the taught picture at the middle of the board. Functions
broadcast over leading axes, so that thousands of guesses cost one call.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.vision.reading import Stacks

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# An outline runs round the near half of a disk's underside, up one wall, round the far half of
# its top and down the other wall. After that loop comes the rim: the near half of the top.
_ARC, _WALL = 14, 3
LOOP = 2 * (_ARC + _WALL)
_POINT = np.arange(LOOP + _ARC)
NEAR = _POINT < _ARC
FAR = (_POINT >= _ARC + _WALL) & (_POINT < LOOP - _WALL)
RIM = _POINT >= LOOP
_AZIMUTHS = ((np.arange(2 * _ARC) + 0.5) / _ARC - 0.5) * np.pi
_CIRCLE = np.stack([np.cos(_AZIMUTHS), np.sin(_AZIMUTHS), 0 * _AZIMUTHS], axis=-1)
_UP_THE_WALL = np.arange(1, _WALL + 1) / (_WALL + 1)
_AFTER = np.r_[np.roll(_POINT[:LOOP], -1), _POINT[LOOP + 1 :], _POINT[-1]]
_BEFORE = np.r_[np.roll(_POINT[:LOOP], 1), LOOP, _POINT[LOOP:-1]]

FIT_ERROR_PX = 4.0
"""How far from the truth clicks and lens distortion may have left a peg."""
PEGLESS_PLAY = 0.14
"""How far off its place a disk with no peg may stand, as a share of the places' spacing."""


class Seat(NamedTuple):
    """A disk on a peg, with the disks under it from the bottom up."""

    disk: int
    peg: int
    below: tuple[int, ...]


def homogeneous(affine: Floats) -> Floats:
    """Returns a 2 x 3 affine map as a 3 x 3 matrix."""
    return np.vstack([affine, [0, 0, 1]])


@dataclass(frozen=True)
class Pinhole:
    """A camera with no distortion, or a batch of them."""

    matrix: Floats
    """3 x 4, from the board's frame to pixels."""
    eye: Floats

    def pixels(self, x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
        """Returns the columns and rows of points whose last axis runs along a curve."""
        m = self.matrix[..., None]
        u, v, depth = (
            m[..., row, 0, :] * x
            + m[..., row, 1, :] * y
            + m[..., row, 2, :] * z
            + m[..., row, 3, :]
            for row in range(3)
        )
        depth = np.maximum(depth, 1.0)
        return u / depth, v / depth

    def project(self, points: Floats) -> Floats:
        """Returns the pixels at which points show."""
        seen = points @ np.swapaxes(self.matrix[..., :3], -1, -2) + self.matrix[..., None, :, 3]
        seen = seen[0] if points.ndim == 1 else seen
        return np.asarray(seen[..., :2] / np.maximum(seen[..., 2:], 1.0))

    def magnification(self, points: Floats) -> Floats:
        """Returns the pixels per unit of length, square on to the camera."""
        across, _, ahead = self.matrix[:, :3]
        focal = np.sqrt(across @ across - (across @ ahead) ** 2)
        return np.asarray(focal / np.maximum(points @ ahead + self.matrix[2, 3], 1.0))

    def warped(self, affine: Floats) -> Self:
        """Returns the same view, in pixels that an affine map has moved."""
        return replace(self, matrix=homogeneous(affine) @ self.matrix)


@dataclass(frozen=True)
class Outline:
    """Points along the edges that a disk shows, in pixels."""

    points: Floats
    normals: Floats
    """Unit vectors, pointing out of the disk."""
    lengths: Floats
    """How much edge each point stands for."""

    def __getitem__(self, index: Any) -> "Outline":
        return Outline(self.points[index], self.normals[index], self.lengths[index])

    @property
    def silhouette(self) -> Floats:
        """The points without the rim's."""
        return self.points[..., :LOOP, :]

    def moved(self, shift: Floats) -> "Outline":
        """Returns the outline shifted by some pixels."""
        return Outline(self.points + shift[..., None, :], self.normals, self.lengths)

    def distance(self, points: Floats) -> Floats:
        """Returns how far outside the silhouette each point lies; negative within it."""
        normals, corners = self.normals[..., :LOOP:2, :], self.points[..., :LOOP:2, :]
        reach = (normals * corners).sum(axis=-1, keepdims=True)
        return np.asarray((normals @ np.swapaxes(points, -1, -2) - reach).max(axis=-2))


def disk_points(
    camera: Pinhole, centre: Floats, radius: ArrayLike, thickness: ArrayLike, rounding: ArrayLike
) -> Floats:
    """Returns a disk's outline in pixels.

    `rounding` is 0 for a sharp edge and 1 for a half-round one.
    """
    x, y, z = (centre[..., axis, None] for axis in range(3))
    eye_x, eye_y, eye_z = (camera.eye[..., axis, None] for axis in range(3))
    radius, half = np.asarray(radius)[..., None], np.asarray(thickness)[..., None] / 2
    fillet = np.asarray(rounding)[..., None] * half
    azimuth = np.arctan2(eye_y - y, eye_x - x) + _AZIMUTHS
    cos, sin = np.cos(azimuth), np.sin(azimuth)

    # The silhouette lies where the surface's normal is square to the line of sight.
    facing = np.hypot(eye_x - x, eye_y - y) * np.cos(_AZIMUTHS) - radius
    slant = np.hypot(facing, eye_z - z)
    out = radius - fillet + fillet * np.abs(eye_z - z) / slant
    up = -np.sign(facing) * (half - fillet) - fillet * facing / slant
    loop = camera.pixels(x + out * cos, y + out * sin, z + up)
    out, up = radius - 0.3 * fillet, half - 0.3 * fillet
    rim = camera.pixels(x + out * cos[..., :_ARC], y + out * sin[..., :_ARC], z + up)

    def joined(ring: Floats, top: Floats) -> Floats:
        near, far = ring[..., :_ARC], ring[..., _ARC:]
        rising = near[..., -1:] + (far[..., :1] - near[..., -1:]) * _UP_THE_WALL
        falling = far[..., -1:] + (near[..., :1] - far[..., -1:]) * _UP_THE_WALL
        return np.concatenate([near, rising, far, falling, top], axis=-1)

    return np.stack([joined(loop[0], rim[0]), joined(loop[1], rim[1])], axis=-1)


def outline_through(points: Floats) -> Outline:
    """Returns the outline through the points that `disk_points` gives."""
    step = points[..., _AFTER, :] - points[..., _BEFORE, :]
    span = np.sqrt(step[..., 0] ** 2 + step[..., 1] ** 2) + 1e-6
    normals = np.stack([-step[..., 1] / span, step[..., 0] / span], axis=-1)
    lengths = span / 2
    # From above, the rim falls on the silhouette and must not count twice.
    wall = points[..., LOOP:, :] - points[..., :_ARC, :]
    apart = np.abs((wall * normals[..., LOOP:, :]).sum(axis=-1))
    lengths[..., LOOP:] *= np.clip(apart / 2 - 1, 0, 1)
    return Outline(points, normals, lengths)


@dataclass(frozen=True)
class BoardGeometry:
    """The camera, the pegs and the disks' sizes."""

    camera: Pinhole
    feet: Floats
    """Pegs x 3."""
    peg_length: float
    peg_radius: float
    """It is 0 for a set with no pegs, whose `feet` are the places where its stacks belong."""
    thicknesses: Floats
    rounding: float
    radii: Floats
    """Disk 1 first."""

    @property
    def has_pegs(self) -> bool:
        return self.peg_radius > 0

    @cached_property
    def thickness(self) -> float:
        """The disks' mean thickness."""
        return float(self.thicknesses.mean())

    @cached_property
    def spacing(self) -> float:
        """The distance between the two closest pegs."""
        apart = np.linalg.norm(self.feet[:, None] - self.feet, axis=-1)
        return float(apart[np.triu_indices(len(apart), 1)].min())

    @cached_property
    def px_per_unit(self) -> float:
        """How many pixels a unit of length spans at the middle of the board."""
        return float(self.camera.magnification(np.zeros(3)))

    @property
    def elevation_deg(self) -> float:
        """How far above the board's plane the camera is, seen from the middle of the board."""
        x, y, z = self.camera.eye
        return float(np.degrees(np.arctan2(z, np.hypot(x, y))))

    @cached_property
    def play(self) -> float:
        """How far off its peg's axis, or off its place, a disk may rest."""
        return float(0.42 * self.radii[0] if self.has_pegs else PEGLESS_PLAY * self.spacing)

    @cached_property
    def far_to_near(self) -> list[int]:
        """The pegs in order of their distance from the camera, the furthest first."""
        distances = np.linalg.norm(self.feet - self.camera.eye, axis=1)
        return [int(peg) for peg in np.argsort(-distances)]

    @cached_property
    def rises(self) -> Floats:
        """Pegs x 2: how far a disk moves in the picture if it is lifted by one level."""
        seats = self.seat(np.arange(len(self.feet))[:, None], np.arange(2))
        return np.diff(self.camera.project(seats), axis=1)[:, 0]

    @cached_property
    def slides(self) -> Floats:
        """Pegs x 2 x 2: how far a disk moves in the picture if it slides fully along x, or y."""
        seen = self.camera.project(self.feet[:, None] + np.diag([self.play, self.play, 0]))
        return np.asarray(seen[:, :2] - seen[:, 2:])

    @cached_property
    def leeway(self) -> Floats:
        """Pegs x 2 x 2: the form Q for which a seated disk's shift s has s Q s <= 1."""
        _, reaches, directions = np.linalg.svd(self.slides)
        # A disk that is out by less than half a level cannot be taken for one on the next.
        rises = np.abs(directions @ self.rises[..., None])[..., 0]
        scaled = directions / np.maximum(reaches + FIT_ERROR_PX, rises / 2)[..., None]
        return np.asarray(np.swapaxes(scaled, -1, -2) @ scaled)

    @cached_property
    def bare_pegs(self) -> Floats:
        """Pegs x disks on the peg x points x 2: pixels whose hull is the peg above those disks."""
        tops = np.arange(len(self.radii) + 2) * self.thickness
        heights = np.column_stack([tops, np.maximum(tops, self.peg_length)])
        ends = self.on_axis(np.arange(len(self.feet))[:, None, None], heights)
        return self.circle(ends, self.peg_radius).reshape(*ends.shape[:2], -1, 2)

    def astray(self, peg: int, level: int, shifts: Floats) -> Floats:
        """Returns how far out each shift from a peg's axis is. A seated disk gives at most 1."""
        # Pegs lean, and errors of thickness add up, so a high disk may be further out.
        return np.asarray(((shifts @ self.leeway[peg]) * shifts).sum(axis=-1) / (1 + level / 6))

    def across(self, peg: int) -> Floats:
        """Returns the unit vector in the picture that is square to a peg."""
        x, y = self.rises[peg]
        return np.asarray(np.array([-y, x]) / np.hypot(x, y))

    def on_axis(self, peg: int | Ints, height: ArrayLike) -> Floats:
        """Returns the point at a height above a peg's foot."""
        return np.asarray(self.feet[peg] + np.multiply.outer(height, [0.0, 0.0, 1.0]))

    def seat(self, peg: int | Ints, level: int | Ints) -> Floats:
        """Returns the centre of a disk with `level` others under it."""
        return self.on_axis(peg, (np.asarray(level) + 0.5) * self.thickness)

    def centre(self, seat: Seat) -> Floats:
        """Returns the centre of a disk that sits squarely in this seat."""
        below = sum(self.thicknesses[disk - 1] for disk in seat.below)
        return self.on_axis(seat.peg, below + self.thicknesses[seat.disk - 1] / 2)

    def outline(self, centre: Floats, radius: ArrayLike, thickness: ArrayLike) -> Outline:
        """Returns the outline of a level disk."""
        points = disk_points(self.camera, centre, radius, thickness, self.rounding)
        return outline_through(points)

    def circle(self, centre: Floats, radius: float) -> Floats:
        """Returns the pixels round a level circle."""
        return self.camera.project(centre[..., None, :] + radius * _CIRCLE)

    def rod(self, peg: int, low: float, high: float, radius: float) -> Floats:
        """Returns pixels whose convex hull is a cylinder about a peg's axis."""
        return self.circle(self.on_axis(peg, [low, high]), radius).reshape(-1, 2)

    def warped(self, affine: Floats) -> Self:
        """Returns the same view, in pixels that an affine map has moved."""
        return replace(self, camera=self.camera.warped(affine))


def seats(stacks: Stacks) -> list[Seat]:
    """Returns the seat of each disk, the smallest first."""
    return sorted(
        Seat(disk, peg, stack[:level])
        for peg, stack in enumerate(stacks)
        for level, disk in enumerate(stack)
    )
