"""Searches coarsely for the disks in a taught picture, with nothing known of size or colour.

It is a beam search from the smallest disk to the largest, which is also from the top down. Each
disk earns the length of edge that it explains beyond the disks above it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from controller.vision.canvas import pixel_index
from controller.vision.edges import DIRECTIONS, direction_of
from controller.vision.geometry import (
    LOOP,
    NEAR,
    PEGLESS_PLAY,
    RIM,
    BoardGeometry,
    Floats,
    Ints,
    Outline,
    Pinhole,
    disk_points,
    outline_through,
    seats,
)
from controller.vision.teach.evidence import BY_CHANCE, HIDDEN_PEG_COST, Evidence, credit

_STRIDE = 2
_REACH, _PEGLESS_REACH = 5, 8
"""How many strides from its expected place a disk is looked for."""
_SMALLEST = 0.07 * 1.08 ** np.arange(27)
"""The radii tried for disk 1, as shares of the pegs' spacing."""
_FIRST_STEPS = np.array([0.05, 0.1, 0.15, 0.21, 0.27, 0.34, 0.42, 0.52])
"""How much larger disk 2 may be than disk 1."""
_UNEVEN_PX = np.array([-2.6, -1.3, 0, 1.3, 2.6])
"""How far a later disk may be from keeping up the same steps."""
_BEAM_WIDTH = 170
_UP = np.array([[0, 0, 0], [0, 0, 1]])
_SILHOUETTE_OF = np.r_[:LOOP, np.flatnonzero(NEAR)]


@dataclass(frozen=True)
class Guess:
    """One account of the disks in the first picture."""

    viewpoint: int
    shape: BoardGeometry
    shifts: Floats
    """Disks x 2: how far from its seat each disk was found, in canvas pixels."""


@dataclass(frozen=True)
class _Beam:
    """Unfinished guesses, one to a row."""

    score: Floats
    viewpoint: Ints
    thickness: Floats
    radii: Floats
    shifts: Floats
    outermost: Floats
    """For each peg and each direction, the furthest point of the disks placed on it so far."""

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    def narrowed(self, count: int, fairness: float) -> Self:
        """Keeps the best guesses, with few of any one size.

        Large disks earn more. `fairness` makes that up to small ones, so that a guess cannot lead
        merely by having skipped a disk.
        """
        merit = (self.score - min(0, self.score.max() - 100)) / self.radii.sum(axis=1) ** fairness
        sizes = np.rint(np.log(self.radii[:, [0, -1]]) / [0.15, 0.06]).astype(int) @ [1000, 1]
        crowding = _ranks(sizes, merit) + 2 * _ranks(sizes * 100 + self.viewpoint, merit)
        handicap = 0.12 * np.abs(merit).max() / np.sqrt(count) / self.radii.shape[1]
        return self[np.argsort(handicap * crowding - merit, kind="stable")[:count]]


def _oddness(stoutness: Floats) -> Floats:
    """Returns a cost for disks that are like neither coins nor drums: thickness over radius."""
    return np.asarray((np.log(stoutness / 0.48) / 0.45) ** 2)


class Search:
    """The search of one picture."""

    def __init__(self, evidence: Evidence, *, has_pegs: bool) -> None:
        self._evidence, self._stacks = evidence, evidence.stacks
        reach = _REACH if has_pegs else _PEGLESS_REACH
        self._shifts = _STRIDE * (np.indices((2 * reach + 1,) * 2)[::-1].reshape(2, -1).T - reach)
        # The edges under every shift of every pixel, so that one look-up tries all the shifts.
        left, top, width, height = cv2.boundingRect(evidence.near_disks.view(np.uint8))
        window = slice(top, top + height, _STRIDE), slice(left, left + width, _STRIDE)
        maps = [cv2.GaussianBlur(each, (3, 3), 0.6)[window] for each in evidence.worth]
        padded = np.pad(np.array(maps), ((0, 0), (reach,) * 2, (reach,) * 2))
        windows = sliding_window_view(padded, (2 * reach + 1,) * 2, (1, 2))
        self._table = windows.reshape(*windows.shape[:3], -1)
        self._corner = np.array([left, top])

    def guesses(self, views: Sequence[tuple[float, BoardGeometry]], count: int) -> list[Guess]:
        """Returns the best guesses, given the pegs as seen from each viewpoint, with its misfit.

        A layout that has a thickness already is searched only near it.
        """
        layouts = [layout for _, layout in views]
        first, *others = [(seat.peg, len(seat.below)) for seat in seats(self._stacks)]
        beam = self._empty_beam(views)
        spacings = np.array([layout.spacing for layout in layouts])[beam.viewpoint]
        pixel = 1 / layouts[0].px_per_unit
        beam = self._extended(beam, layouts, np.outer(spacings, _SMALLEST), *first)
        for seat in others:
            beam = beam.narrowed(_BEAM_WIDTH, fairness=0.3)
            beam = self._extended(beam, layouts, _next_radii(beam, pixel), *seat)
        beam = beam.narrowed(count, fairness=0)
        rows = zip(beam.viewpoint, beam.thickness, beam.radii, beam.shifts, strict=True)
        return [
            Guess(view, replace(layouts[view], thicknesses=thick + 0 * radii, radii=radii), shifts)
            for view, thick, radii, shifts in rows
        ]

    def _empty_beam(self, views: Sequence[tuple[float, BoardGeometry]]) -> _Beam:
        tallest = max(map(len, self._stacks))
        rows = []
        for viewpoint, (misfit, pegs) in enumerate(views):
            ends = pegs.camera.project(np.stack([pegs.feet, pegs.feet + np.array([0, 0, 1])]))
            rise_px = np.linalg.norm(ends[1] - ends[0], axis=1).max()
            thinnest = 0.035 * pegs.spacing
            room = 1.05 * pegs.peg_length if pegs.has_pegs else 1.5 * pegs.spacing
            thickest = max(thinnest, min(0.3 * pegs.spacing, room / tallest))
            count = int(np.clip((thickest - thinnest) * rise_px * tallest / 6, 4, 16))
            thicknesses = np.linspace(thinnest, thickest, count)
            if pegs.thicknesses.size:
                thicknesses = pegs.thickness * np.array([0.8, 0.9, 0.96, 1, 1.04, 1.09, 1.15, 1.25])
            costs = misfit + HIDDEN_PEG_COST * self._evidence.peg_hidden_px(pegs, thicknesses)
            rows += [(-cost, viewpoint, t) for cost, t in zip(costs, thicknesses, strict=True)]
        score, viewpoints, thickness = np.array(rows).T
        return _Beam(
            score,
            viewpoints.astype(int),
            thickness,
            radii=np.empty((len(rows), 0)),
            shifts=np.empty((len(rows), 0, 2)),
            outermost=np.full((len(rows), len(self._stacks), LOOP, 2), np.nan),
        )

    def _extended(
        self, beam: _Beam, layouts: list[BoardGeometry], radii: Floats, peg: int, level: int
    ) -> _Beam:
        """Adds a disk to each guess, at each of its row of radii, in that disk's best place."""
        camera = Pinhole(
            np.array([layout.camera.matrix for layout in layouts])[beam.viewpoint],
            np.array([layout.camera.eye for layout in layouts])[beam.viewpoint],
        )
        centres = np.array([layout.feet[peg] for layout in layouts])[beam.viewpoint]
        rounding = np.array([layout.rounding for layout in layouts])[beam.viewpoint]
        centres[:, 2] = (level + 0.5) * beam.thickness
        each = Pinhole(camera.matrix[:, None], camera.eye[:, None])
        points = disk_points(
            each, centres[:, None], radii, beam.thickness[:, None], rounding[:, None]
        )
        # Some of a shift is the error of a click, and the next disk on the peg shares that.
        on_top = level + 1 == len(self._stacks[peg])
        drift: Floats = np.zeros((len(radii), 2))
        usual_slide = 0.8 * layouts[0].peg_radius
        if not layouts[0].has_pegs:
            # With no peg, the top disk may be anywhere near the place, and the rest are under it.
            usual_slide = PEGLESS_PLAY * layouts[0].spacing / (1 if on_top else 3)
            drift = drift if on_top else beam.shifts[:, -1]
        elif not on_top:
            drift = 0.5 * beam.shifts[:, -2:].mean(axis=1)
        outline = outline_through((points + drift[:, None, None]).astype(np.float32))

        # A disk's near edge is well clear of the one above it, or it is that same edge again.
        seen = camera.project(centres[:, None] + np.multiply.outer(beam.thickness, _UP))
        apart = np.clip(0.35 * np.linalg.norm(seen[:, 1] - seen[:, 0], axis=-1), 2, 5)
        covered = beam.outermost[:, None, peg][..., _SILHOUETTE_OF, :]
        covered = covered + outline.normals * np.where(NEAR, apart[:, None, None], 2)[..., None]
        earned = self._earned(outline, None if on_top else covered)
        earned -= _cost_of_shifts(self._shifts, camera, centres, usual_slide)[:, None]
        if beam.radii.shape[1] > 1:  # Two disks have set the step in size.
            earned -= _UNEVEN_PX[:, None] ** 2
        shifts = self._shifts[earned.argmax(axis=-1)]
        gain = credit(earned.max(axis=-1), radii * layouts[0].px_per_unit)
        gain -= _oddness(beam.thickness[:, None] / radii)
        parents = np.arange(len(radii)).repeat(radii.shape[1])
        beam = beam[parents]

        placed = outline.moved(shifts).silhouette.reshape(len(parents), LOOP, 2)
        normals = outline.normals.reshape(len(parents), -1, 2)[:, :LOOP]
        inside = ((placed - beam.outermost[:, peg]) * normals).sum(axis=-1, keepdims=True) < 0
        beam.outermost[:, peg] = np.where(inside, beam.outermost[:, peg], placed)
        return replace(
            beam,
            score=beam.score + gain.ravel(),
            radii=np.column_stack([beam.radii, radii.ravel()]),
            shifts=np.hstack([beam.shifts, (shifts + drift[:, None]).reshape(-1, 1, 2)]),
        )

    def _earned(self, outline: Outline, covered: Floats | None) -> Floats:
        at = pixel_index(self._table.shape[1:], (outline.points - self._corner) / _STRIDE)
        worth = self._table[direction_of(outline.normals) + DIRECTIONS * RIM, *at].view(np.int8)
        worth -= np.where(RIM, BY_CHANCE // 2, BY_CHANCE).astype(np.int8)[:, None]
        if covered is not None:
            clear = ((outline.points - covered) * outline.normals).sum(-1)
            along = outline.normals.reshape(-1, 2) @ self._shifts.T.astype(np.float32)
            worth *= along.reshape(worth.shape) > (-clear[..., None]).astype(np.float32)
        earned = outline.lengths[..., None, :] @ worth.astype(np.float32)
        return np.asarray(earned[..., 0, :] / 50)


def _ranks(groups: Ints, merit: Floats) -> Ints:
    """Returns how many in its own group are ahead of each."""
    order = np.lexsort((-merit, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.asarray(ranks)


def _next_radii(beam: _Beam, pixel: float) -> Floats:
    first, last, placed = beam.radii[:, :1], beam.radii[:, -1:], beam.radii.shape[1]
    if placed == 1:
        return np.asarray(first * (1 + _FIRST_STEPS))
    step = (last - first) / (placed - 1) + _UNEVEN_PX * pixel
    return np.asarray(last + np.maximum(step, 0.035 * last))


def _cost_of_shifts(shifts: Ints, camera: Pinhole, centres: Floats, usual_slide: float) -> Floats:
    """Returns a cost for each shift. A disk slides freely in the board's plane, but only so far."""
    seen = camera.project(centres[:, None] + np.diag([usual_slide, usual_slide, 0]))
    slides = seen[:, :2] - seen[:, 2:]
    spread = np.linalg.inv(np.swapaxes(slides, 1, 2) @ slides + 6 * np.eye(2))
    squared = ((shifts @ spread) * shifts).sum(axis=-1)
    return np.asarray(1.5 * squared + 0.3 * squared**2)
