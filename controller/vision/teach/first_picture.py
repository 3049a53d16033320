"""Finds the disks in the first taught picture: it guesses coarsely, fits each, and keeps the best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from controller.vision.canvas import Canvas, transformed
from controller.vision.edges import trusted
from controller.vision.geometry import FAR, NEAR, Floats, Outline, seats
from controller.vision.painting import Painting, Placed
from controller.vision.reading import Image, Stacks
from controller.vision.teach.coarse_search import Guess, Search
from controller.vision.teach.evidence import HIDDEN_PEG_COST, Evidence
from controller.vision.teach.fitting import Fit, pulls_of
from controller.vision.teach.perspective import Clicks, snap_to_pegs, viewpoints

_SPACING_PX = 120
_GUESSES_FITTED = 16
_HEATS = (((2.5,), 4), ((3.0, 2.0), 1))
"""For each round of fitting: how far its steps look for edges, in pixels, and how many are kept."""


def fit_layout(image: Image, stacks: Stacks, clicks: Clicks) -> Fit:
    """Returns the camera and the disks that best explain one picture of a known position."""
    scale = _SPACING_PX / clicks.spacing_px
    canvas = Canvas.around(clicks.points.reshape(-1, 2), scale, 0.7 * _SPACING_PX)
    near_disks = np.zeros(canvas.shape, np.uint8)
    ends = transformed(clicks.points, canvas.affine).astype(np.int32)[list(map(bool, stacks))]
    cv2.polylines(near_disks, list(ends), False, (1,), round(1.2 * _SPACING_PX))
    evidence = Evidence(canvas.cut(image), stacks, canvas.within(image), near_disks.view(np.bool_))

    rough = clicks.layout(viewpoints(clicks)[0][1], 0.0)
    clicks, peg_radius = snap_to_pegs(clicks, rough, canvas, evidence)
    options = viewpoints(clicks)
    views = [
        (misfit, replace(clicks.layout(viewpoint, peg_radius).warped(canvas.affine), rounding=0.25))
        for misfit, viewpoint in options
        if misfit < 2 * options[0][0] + 30
    ]
    fitter, search = _Fitter(clicks, canvas, evidence), Search(evidence, has_pegs=clicks.has_pegs)
    guesses = search.guesses(views, _GUESSES_FITTED)
    best = fitter.winner([fitter.start(options[each.viewpoint][1], each) for each in guesses])

    # With the camera nearly known, a second search can spend its breadth on the disks. Round edges
    # pass for a higher camera, so it tries them from a little lower too.
    found = best.layout.warped(canvas.affine)
    lower = int(
        np.abs([view.elevation_deg - found.elevation_deg + 6 for _, view in views]).argmin()
    )
    thicknesses = found.thicknesses * views[lower][1].peg_length / found.peg_length
    again = [(0.0, found), (0.0, replace(views[lower][1], thicknesses=thicknesses, rounding=0.9))]
    cameras = best.vector[: clicks.unknowns], options[lower][1]
    guesses = search.guesses(again, _GUESSES_FITTED * 2 // 3)
    rivals = [fitter.start(cameras[each.viewpoint], each) for each in guesses]
    best = fitter.winner([best, *rivals])
    if sum(map(bool, stacks)) == 1:
        best = fitter.winner([best, *fitter.recounted(best)])
    best = fitter.refined(best, (2.0, 1.5, 1.5))
    return replace(best, score=fitter.score(best))


class _Fitter:
    """Draws fits onto the picture's edges, and scores them."""

    def __init__(self, clicks: Clicks, canvas: Canvas, evidence: Evidence) -> None:
        self._clicks, self._canvas, self._evidence = clicks, canvas, evidence
        self._seats = seats(evidence.stacks)

    def start(self, viewpoint: Floats, guess: Guess) -> Fit:
        """Returns a first fit to a guess."""
        fit = Fit.guessed(self._clicks, viewpoint, guess.shape, self._seats)
        outline = self._view(fit)[0]
        return self._drawn(fit, outline.moved(guess.shifts))

    def recounted(self, fit: Fit) -> Iterator[Fit]:
        """Yields towers in which one disk makes way for another at the top or at the bottom.

        A search that misses a small or a faint disk makes up the number with a rim or a shadow.
        """
        outline, disks = self._view(fit)[0], list(range(fit.disks))
        gaps, vector = fit.gaps, fit.vector.copy()
        vector[self._clicks.unknowns] = 7
        for spare in {0, disks[-1], int(gaps.argmin()) + 1} if len(gaps) > 1 else ():
            kept = [disk for disk in disks if disk != spare]
            for order, new in (([0, *kept], 0), ([*kept, disks[-1]], -1)):
                # Each disk keeps the near edge of the one whose place it takes.
                known = np.tile(NEAR, (fit.disks, 1))
                known[new] = False
                known[0] |= FAR & (spare > 0)
                edges = replace(outline[order], lengths=outline.lengths[order] * known)
                yield self._drawn(self._drawn(replace(fit, vector=vector), edges), edges)

    def winner(self, field: list[Fit]) -> Fit:
        """Refines the fits in rounds, dropping the worst after each, and returns the best."""
        for reaches, survivors in _HEATS:
            field = [self.refined(fit, reaches) for fit in field]
            field = sorted(field, key=self.score, reverse=True)[:survivors]
        return field[0]

    def refined(self, fit: Fit, reaches: Sequence[float]) -> Fit:
        """Draws a fit onto the edges within each reach in turn."""
        for reach in reaches:
            outline = self._view(fit)[0]
            off, strength = self._evidence.edges.nearest(outline.points, outline.normals, reach)
            targets = outline.points + outline.normals * off[..., None]
            weights = trusted(outline.lengths, off, strength, reach)
            fit = self._drawn(fit, Outline(targets, outline.normals, weights))
        return fit

    def score(self, fit: Fit) -> float:
        """Returns the edge and the area explained, less what was looked for in vain."""
        outline, placed, painting = self._view(fit)
        area = sum(self._evidence.wholeness(painting.whole_disk(each)) for each in placed)
        layout = fit.layout.warped(self._canvas.affine)
        hidden_px = self._evidence.peg_hidden_px(layout, np.array([layout.thickness]))[0]
        unlikely = (fit.implausibility(fit.vector[None]) ** 2).sum()
        # A tower as neat as a snug set's is no accident.
        slides_px = fit.slides.reshape(-1, 2) * self._canvas.scale
        if not layout.has_pegs:
            slides_px = slides_px - slides_px.mean(axis=0)
        unlikely += 4 * len(placed) * np.log(np.mean(slides_px**2) + 0.5)
        # A disk that shows far less than its fellows is likely the rim or the shadow of another.
        unlikely += 200 * np.maximum(0.75 - fit.gaps, 0).sum()
        explained = self._evidence.explained(outline, layout.radii * self._canvas.scale)
        return float(explained + area - HIDDEN_PEG_COST * hidden_px - unlikely)

    def _view(self, fit: Fit) -> tuple[Outline, list[Placed], Painting]:
        """Returns the disks' outlines, in which hidden points have no length."""
        layout = fit.layout.warped(self._canvas.affine)
        outline = layout.outline(fit.centres, layout.radii, layout.thicknesses)
        placed = [Placed(s.disk, s.peg, len(s.below), outline[s.disk - 1]) for s in self._seats]
        painting = Painting(layout, placed, self._evidence.on_picture)
        return replace(outline, lengths=outline.lengths * painting.shows(placed)), placed, painting

    def _drawn(self, fit: Fit, edges: Outline) -> Fit:
        targets = transformed(edges.points, self._canvas.to_picture())
        return fit.drawn_to(targets, pulls_of(edges.normals, edges.lengths, self._canvas.scale))
