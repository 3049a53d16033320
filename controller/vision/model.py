"""Holds what is known about one set from one view, and adds to it from each picture.

A disk teaches once on top of each peg, and once under others there. So memory is bounded, and ten
thousand moves can change no more than the first few dozen did.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import distance_transform_edt

from controller.vision.alignment import Survey
from controller.vision.appearance import Palette, Swatch, disk_swatches, matches, tones
from controller.vision.canvas import Canvas, grown, hull_mask, transformed
from controller.vision.edges import Edges
from controller.vision.geometry import BoardGeometry, Floats, Mask
from controller.vision.measuring import CanvasView, Measured, measure
from controller.vision.painting import Painting, Placed
from controller.vision.quality import Quality
from controller.vision.reading import Image, Stacks
from controller.vision.shading import Shading
from controller.vision.teach.fitting import Fit, pulls_of
from controller.vision.tilt import gain_by_leaning

_LARGEST_RADIUS_PX = 36
_CANVAS_PIXELS_PER_PEG = 18_000
_FINER = 1.3
"""For disks of one colour, whose walls can be thin lines and all there is to see."""
_SAMPLES = 240
_ALIKE = 0.6


@dataclass(frozen=True)
class Model:
    """What has been learned of one set from one view. It never changes, but gives new models."""

    canvas: Canvas
    """Every place that a seated disk can be in."""
    fit: Fit
    palette: Palette
    samples: tuple[Floats, ...]
    """The tones behind each disk's swatch."""
    shading: Shading
    traced: Floats
    """For each disk, the least share of its outline that had an edge in a taught picture."""
    fills: Floats
    """For each disk, the least share of its surface that had its colour in a taught picture."""
    leaning: float
    """The most that a top disk in a taught picture gained by being taken to lean."""
    tones: Floats
    """The empty board on the canvas, with the nearest scenery where no picture has shown it."""
    scenery: Mask
    """Where some picture has shown it."""
    stale: Image
    """The edges in that scenery."""
    survey: Survey
    quality: Quality
    learned: frozenset[tuple[int, int, bool]]
    """Each disk and peg that has been learned from, and whether the disk was on top."""

    @cached_property
    def layout(self) -> BoardGeometry:
        """The camera, the pegs and the disks' sizes, in the canvas's pixels."""
        return self.fit.layout.warped(self.canvas.affine)

    @property
    def disks(self) -> int:
        return self.fit.disks

    @cached_property
    def camouflaged(self) -> Mask:
        """Which disks look much like the board."""
        return np.array([np.median(self.palette.distances(each)[-1]) < 3 for each in self.samples])

    @cached_property
    def colourless(self) -> Mask:
        """Which disks have no colour of their own, but the board's or another disk's."""
        return np.asarray(self.camouflaged | self.twinned)

    @cached_property
    def twinned(self) -> Mask:
        """Which disks have the colour of another."""
        return np.asarray((np.minimum(self.alike, self.alike.T) > _ALIKE).sum(axis=1) > 1)

    @cached_property
    def alike(self) -> Floats:
        """Disks x disks, from 0 to 1: how much of the second has the colour of the first."""
        return _alike(self.palette, self.samples)

    @cached_property
    def round_pegs(self) -> Mask:
        """Where a peg may show, or whatever is seen through a disk's hole."""
        layout, pegs = self.layout, range(len(self.layout.feet))
        rods = (layout.rod(peg, 0, layout.peg_length, layout.play) for peg in pegs)
        return grown(hull_mask(self.canvas.shape, *rods), 4)

    @cached_property
    def unseen_markers(self) -> Mask:
        """The parts of the mat's markers that disks have hidden in every picture so far."""
        mat = self.fit.clicks.mat
        markers = transformed(mat.markers_px(), self.canvas.affine) if mat else ()
        return grown(hull_mask(self.canvas.shape, *markers), 2) & ~self.scenery

    def view(self, image: Image, motion: Floats, cut: Image) -> CanvasView:
        """Prepares a picture's `cut` for reading, in the light in which the board was taught."""
        seen = tones(cut, self.survey.gains(image, motion))
        edges, distances = (
            Edges(cut, signed=self.shading.is_signed),
            self.palette.distances(seen, self.tones),
        )
        suits, on_picture = matches(distances, self.colourless), self.canvas.within(image, motion)
        return CanvasView(edges, seen, distances, suits, on_picture, self.stale)

    def has_news(self, stacks: Stacks) -> bool:
        """Says whether some disk is on top of a peg where it has not yet been seen so."""
        return any(s and (s[-1], peg, True) not in self.learned for peg, s in enumerate(stacks))

    def including(self, seen: Sequence[Measured], sight: CanvasView) -> Self:
        """Adds the geometry, colours and scenery that are new in a picture of known disks."""
        placed = [each.placed for each in seen]
        painting, samples = Painting(self.layout, placed, sight.on_picture), list(self.samples)
        keys = _keys(placed)
        new = [each for each, key in zip(seen, keys, strict=True) if key not in self.learned]
        if not new:
            return self
        for each in new:
            if (region := painting.disk(each.placed)).sum() > _SAMPLES / 4:
                disk = each.placed.disk - 1
                samples[disk] = np.hstack([samples[disk], _samples_of(sight.tones, region)])
        fit = self.fit.including(
            [each.seat for each in new],
            transformed(np.array([each.edges.points for each in new]), self.canvas.to_picture()),
            np.array([pulls_of(e.edges.normals, e.edges.lengths, self.canvas.scale) for e in new]),
        )
        uncovered = _scenery(placed, sight.on_picture) & ~self.scenery
        return replace(
            self,
            fit=fit,
            learned=self.learned.union(keys),
            samples=tuple(samples),
            palette=replace(self.palette, disks=disk_swatches(samples)),
            tones=np.where(uncovered, sight.tones, self.tones),
            scenery=self.scenery | uncovered,
            stale=np.maximum(self.stale, _edges_in(sight.edges, uncovered)),
        )

    def with_scenery_of(self, seen: Sequence[Measured], sight: CanvasView) -> Self:
        """Takes everything but the disks in this picture to be how the scene looks from now on."""
        bare = _scenery([each.placed for each in seen], sight.on_picture)
        # A disk whose colour has come as a surprise may teach again.
        dull = {each.seat.disk for each in seen if each.fills[each.seat.disk - 1] < _ALIKE}
        learned = frozenset(key for key in self.learned if key[0] not in dull)
        return replace(self, tones=np.where(bare, sight.tones, self.tones), learned=learned)

    def tolerating(self, seen: Sequence[Measured], sight: CanvasView) -> Self:
        """Expects these disks, which somebody has vouched for, to show no better than they do."""
        by_disk = sorted(seen, key=lambda each: each.placed.disk)
        fills = [each.fills[disk] for disk, each in enumerate(by_disk)]
        traced = np.minimum(self.traced, [each.traced for each in by_disk])
        tops = {each.seat.peg: each for each in reversed(by_disk)}.values()
        leaning = max(self.leaning, *(gain_by_leaning(self.layout, e, sight.edges) for e in tops))
        return replace(self, traced=traced, fills=np.clip(fills, 0.5, self.fills), leaning=leaning)


def model_of(image: Image, fit: Fit) -> Model:
    """Builds the model from the first picture and the fit to it."""
    model = _model_on(_canvas_for(fit.layout, 1.0), image, fit)
    if _one_colour(model.alike):
        return _model_on(_canvas_for(fit.layout, _FINER), image, fit)
    return model


def _model_on(canvas: Canvas, image: Image, fit: Fit) -> Model:
    layout = fit.layout.warped(canvas.affine)
    outlines = layout.outline(fit.centres, layout.radii, layout.thicknesses)
    placed = [Placed(s.disk, s.peg, len(s.below), outlines[s.disk - 1]) for s in fit.seats]
    cut, on_picture = canvas.cut(image), canvas.within(image)
    seen, scenery = tones(cut), _scenery(placed, on_picture)
    painting = Painting(layout, placed, on_picture)

    samples = tuple(_samples_of(seen, painting.disk(each)) for each in placed)
    around_feet = hull_mask(canvas.shape, *layout.circle(layout.feet, 1.15 * layout.radii[-1]))
    board = Swatch.of(_samples_of(seen, around_feet & scenery & ~grown(painting.pegs(), 2)))
    peg = Swatch.of(_samples_of(seen, painting.pegs())) if layout.has_pegs else board
    palette = Palette(disk_swatches(samples), board, peg)
    shown = replace(outlines, lengths=outlines.lengths * painting.shows(placed))
    if _one_colour(_alike(palette, samples)):
        levels = np.array([each.level for each in placed])
        shading = Shading.of_one_colour(Edges(cut, signed=True), shown, levels)
    else:
        shading = Shading.plain(Edges(cut), shown)
    in_picture = transformed(outlines.points, canvas.to_picture())
    model = Model(
        canvas,
        fit,
        palette,
        samples,
        shading,
        traced=np.ones(fit.disks),
        fills=np.ones(fit.disks),
        leaning=-1.0,
        tones=seen[:, *distance_transform_edt(~scenery, return_indices=True)[1]],
        scenery=scenery,
        stale=_edges_in(Edges(cut, signed=shading.is_signed), scenery),
        survey=Survey(image, fit.layout, list(in_picture)),
        quality=Quality.of(cut),
        learned=frozenset(_keys(placed)),
    )
    placed.sort(key=lambda each: (each.peg, each.level))
    sight = model.view(image, np.eye(3), cut)
    return model.tolerating(measure(layout, placed, sight, shading), sight)


def _keys(placed: Sequence[Placed]) -> list[tuple[int, int, bool]]:
    taken = {(each.peg, each.level) for each in placed}
    return [(each.disk, each.peg, (each.peg, each.level + 1) not in taken) for each in placed]


def _scenery(placed: Sequence[Placed], on_picture: Mask) -> Mask:
    disks = hull_mask(on_picture.shape, *(each.outline.silhouette for each in placed))
    return on_picture & ~grown(disks, 2)


def _edges_in(edges: Edges, region: Mask) -> Image:
    return np.asarray(edges.widened * np.tile(grown(region, -1), (len(edges.maps), 1)))


def _alike(palette: Palette, samples: tuple[Floats, ...]) -> Floats:
    return np.asarray(matches(palette.distances(_padded(samples))).mean(axis=-1))


def _padded(samples: tuple[Floats, ...]) -> Floats:
    """Returns tones x disks x samples, with as many for each disk."""
    return np.stack([each[:, :: each.shape[1] // _SAMPLES] for each in samples], axis=1)


def _one_colour(alike: Floats) -> bool:
    return len(alike) > 1 and bool(np.median(alike, axis=0).min() > _ALIKE)


def _samples_of(seen: Floats, region: Mask) -> Floats:
    """Returns a fixed number of a region's tones, evenly spread."""
    at = np.flatnonzero(region if region.any() else ~region)
    return seen.reshape(3, -1)[:, at[np.linspace(0, len(at) - 1, _SAMPLES).astype(int)]]


def _canvas_for(layout: BoardGeometry, fineness: float) -> Canvas:
    seats = layout.seat(np.arange(len(layout.feet))[:, None], np.arange(len(layout.radii) + 1))
    widest = layout.outline(seats, layout.radii[-1] + layout.play, layout.thickness)
    points = widest.points.reshape(-1, 2)
    affordable = np.sqrt(_CANVAS_PIXELS_PER_PEG * len(layout.feet) / np.ptp(points, axis=0).prod())
    scale = min(fineness * min(_LARGEST_RADIUS_PX / layout.radii[-1], affordable), 1.5)
    return Canvas.around(points, scale, margin=8)
