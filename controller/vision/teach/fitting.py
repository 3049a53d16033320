"""Fits one camera and one set of disks to the clicks, and to the edges seen in every picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from controller.vision.geometry import (
    NEAR,
    PEGLESS_PLAY,
    RIM,
    BoardGeometry,
    Floats,
    Pinhole,
    Seat,
    disk_points,
)
from controller.vision.teach.perspective import CAMERA_UNKNOWNS, Clicks, nudges, steps_downhill

_OWN = 5
"""A seen disk's own numbers: x, y, z, radius and thickness."""


@dataclass(frozen=True)
class Fit:
    """A least-squares fit, in the pixels of the first picture."""

    clicks: Clicks
    peg_radius: float
    disks: int
    seats: tuple[Seat, ...]
    """Each disk that was seen, in whichever picture."""
    vector: Floats
    """The viewpoint, ten times the rounding, the thicknesses, the radii, and each seat's slide."""
    targets: Floats
    """Seats x outline points x 2: where edges were found."""
    pulls: Floats
    """The same shape: the normal of each of those edges, over its error."""
    score: float = 0.0
    """How well it explained the first picture."""

    @classmethod
    def guessed(
        cls, clicks: Clicks, viewpoint: Floats, shape: BoardGeometry, seats: Sequence[Seat]
    ) -> Self:
        """Starts from a viewpoint and the disks of `shape`, with no edges yet."""
        sizes = np.r_[10 * shape.rounding, shape.thicknesses, shape.radii]
        vector, unseen = np.r_[viewpoint, sizes, np.zeros(2 * len(seats))], np.empty(0)
        return cls(clicks, shape.peg_radius, len(shape.radii), tuple(seats), vector, unseen, unseen)

    @cached_property
    def layout(self) -> BoardGeometry:
        rounding, thicknesses, radii, _ = self._parts(self.vector)
        pegs = self.clicks.layout(self.vector, self.peg_radius)
        return replace(
            pegs,
            peg_length=pegs.peg_length if pegs.has_pegs else float(thicknesses.sum()),
            thicknesses=thicknesses,
            rounding=float(np.clip(rounding[0] / 10, 0, 1)),
            radii=radii,
        )

    @property
    def centres(self) -> Floats:
        """Where the disk of each seat lay."""
        return np.asarray(self._to_own[:, :3] @ self.vector)

    @property
    def slides(self) -> Floats:
        """How far the disk of each seat lay from its peg's axis, as x and y in turn."""
        return self._parts(self.vector)[3]

    @property
    def gaps(self) -> Floats:
        """In a lone tower, how far each disk's near edge is from the next, over the usual gap."""
        if len({seat.peg for seat in self.seats}) > 1 or self.disks < 3:
            return np.ones(1)
        near = self._points(self.vector[None], (self._to_own @ self.vector)[None])[0][:, NEAR]
        gaps = np.linalg.norm(np.diff(near.mean(axis=1), axis=0), axis=1)
        return np.asarray(gaps / np.median(gaps))

    @property
    def click_misfit(self) -> float:
        """The worst click's distance from the fit, in deviations."""
        return float(np.abs(self.clicks.misfit(self.vector)[:-1]).max())

    def drawn_to(self, targets: Floats, pulls: Floats) -> Self:
        """Takes one step towards these edges, which replace the ones held."""
        small, to_own = nudges(len(self.vector)), self._to_own
        # An outline depends only on the camera, the rounding and its disk's own numbers, so a few
        # probes give the slope for every unknown, however many disks were seen.
        shared = np.r_[:CAMERA_UNKNOWNS, self.clicks.unknowns]
        probes = np.tile(self.vector, (1 + len(shared) + _OWN, 1))
        probes[1 + np.arange(len(shared)), shared] += small[shared]
        own = np.tile(to_own @ self.vector, (len(probes), 1, 1))
        own[-_OWN:] += small[-1] * np.eye(_OWN)[:, None]

        def misfit(vectors: Floats, own: Floats) -> Floats:
            off = (self._points(vectors, own) - targets) * pulls
            return np.asarray(off[..., 0] + off[..., 1])

        values = misfit(probes, own)
        changes = values[1:] - values[0]
        nudged = (to_own.transpose(0, 2, 1) @ changes[-_OWN:].swapaxes(0, 1)).swapaxes(0, 1)
        nudged[shared] = changes[:-_OWN]
        priors = self.implausibility(np.vstack([self.vector, self.vector + np.diag(small)]))
        trials = self.vector + steps_downhill(
            np.r_[values[0].ravel(), priors[0]],
            np.hstack([nudged.reshape(len(small), -1), priors[1:] - priors[0]]),
        )
        costs = (misfit(trials, (to_own @ trials.T).transpose(2, 0, 1)) ** 2).sum(axis=(1, 2))
        costs += (self.implausibility(trials) ** 2).sum(axis=1)
        return replace(self, vector=trials[costs.argmin()], targets=targets, pulls=pulls)

    def including(self, seats: Sequence[Seat], targets: Floats, pulls: Floats) -> Self:
        """Fits again with the disks of another picture as well."""
        vector = np.r_[self.vector, np.zeros(2 * len(seats))]
        edges = np.vstack([self.targets, targets]), np.vstack([self.pulls, pulls])
        wider = replace(self, seats=(*self.seats, *seats), vector=vector)
        return wider.drawn_to(*edges).drawn_to(*edges)

    def implausibility(self, vectors: Floats) -> Floats:
        """Returns how unlike a usual toy each vector is, in deviations.

        Sizes grow steadily, for one.
        """
        rounding, thicknesses, radii, slides = self._parts(vectors)
        largest = radii[:, -1:]
        stoutness = np.log(np.maximum(thicknesses / largest, 1e-3))
        usual = stoutness.mean(axis=1, keepdims=True)
        return np.hstack(
            [
                self.clicks.misfit(vectors),
                *self._odd_slides(slides, radii[:, :1]),
                np.diff(radii, n=2) / (0.025 * largest),
                np.minimum(np.diff(radii) / largest - 0.04, 0) / 0.005,
                (usual - np.log(0.38)) / 0.25,
                # One tower cannot tell a thick disk from one that has slid forwards. Several can.
                np.diff(stoutness) / (0.04 * len(self.seats) / self.disks),
                (rounding - 3) / 4,
                (rounding - np.clip(rounding, 0, 10)) * 5,
            ]
        )

    def _odd_slides(self, slides: Floats, smallest: Floats) -> list[Floats]:
        """Returns how unusual the slides are, in deviations, given the smallest disk's radius."""
        if self.clicks.has_pegs:
            play = np.clip(self.peg_radius, 0.2 * smallest, 0.33 * smallest)
            beyond = np.maximum(np.hypot(slides[:, ::2], slides[:, 1::2]) / play - 1, 0)
            return [slides / (0.55 * play), beyond * 8]
        # A stack may stand well off its place, but in the first picture it is a fairly neat one.
        usual = PEGLESS_PLAY * self.clicks.spacing_px / 2
        first, each = self.seats[: self.disks], slides.reshape(len(slides), -1, 2)
        steps = [each[:, s.disk - 1] - each[:, s.below[-1] - 1] for s in first if s.below]
        return [slides / usual, *(step / (usual / 3) for step in steps)]

    @property
    def _to_own(self) -> Floats:
        return _own_numbers(self.clicks.unknowns, self.disks, self.seats)

    def _parts(self, vectors: Floats) -> list[Floats]:
        """Returns the rounding, the thicknesses, the radii and the slides."""
        starts = accumulate([self.clicks.unknowns, 1, self.disks, self.disks])
        return [vectors[..., start:end] for start, end in pairwise([*starts, None])]

    def _points(self, vectors: Floats, own: Floats) -> Floats:
        camera = self.clicks.camera(vectors)
        rounding = np.clip(self._parts(vectors)[0] / 10, -0.1, 1.1)
        each = Pinhole(camera.matrix[:, None], camera.eye[:, None])
        return disk_points(each, own[..., :3], own[..., 3], own[..., 4], rounding)


def pulls_of(normals: Floats, weights: Floats, scale: float) -> Floats:
    """Weighs edges that were found on a canvas which magnifies the picture by `scale`."""
    # Neighbouring pixels of an edge err together, so it takes several to make one measurement.
    return np.asarray(normals * np.sqrt(weights * np.where(RIM, 0.5, 1.0) / 2)[..., None] * scale)


@lru_cache(maxsize=4)
def _own_numbers(viewpoint: int, disks: int, seats: tuple[Seat, ...]) -> Floats:
    """Returns the matrix, seats x own numbers x unknowns, that picks those out of a vector."""
    thickness, radius, slides = viewpoint, viewpoint + disks, viewpoint + 2 * disks + 1
    matrix = np.zeros((len(seats), _OWN, slides + 2 * len(seats)))
    for index, (own, seat) in enumerate(zip(matrix, seats, strict=True)):
        for axis in range(2):
            own[axis, [CAMERA_UNKNOWNS + 1 + 2 * seat.peg + axis, slides + 2 * index + axis]] = 1
        own[2, [thickness + disk for disk in seat.below]] = 1
        own[2, thickness + seat.disk] += 0.5
        own[3, radius + seat.disk] = own[4, thickness + seat.disk] = 1
    return matrix
