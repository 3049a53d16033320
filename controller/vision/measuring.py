"""Measures the disks that the search proposes: where they lie, their size, and how they show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from controller.vision.canvas import pixel_index
from controller.vision.edges import Edges, direction_of, trusted
from controller.vision.geometry import FAR, NEAR, BoardGeometry, Floats, Mask, Outline, Seat
from controller.vision.painting import Painting, Placed
from controller.vision.reading import Image
from controller.vision.shading import Shading

INSIDE_PX = 2.0
"""How far from an edge a colour is clear of the blur."""
_STIFFNESS = np.diag([0.1, 0.1, 0.3, 2, 2])
"""How strongly the fit resists a shift in x and y, a change of radius, and two kinds of stretch."""


@dataclass(frozen=True)
class CanvasView:
    """A picture on the board's canvas."""

    edges: Edges
    tones: Floats
    distances: Floats
    """(Each disk, the peg, the ground) x rows x columns: how unlike it each pixel's colour is."""
    matches: Floats
    """Disks x rows x columns, from 0 to 1: how well each pixel's colour suits each disk."""
    on_picture: Mask
    stale: Image
    """The edges that the empty board has anyway, as `Edges.widened` has them."""

    @cached_property
    def fresh(self) -> Image:
        """The edges that the empty board lacks.

        The board's own edges, or its grain, can pass for the rim of a wooden disk.
        """
        return np.asarray(cv2.subtract(self.edges.widened, self.stale), np.uint8)


@dataclass(frozen=True)
class Measured:
    """One disk as a picture shows it."""

    placed: Placed
    seat: Seat
    radius: float
    radius_error: float
    shift: Floats
    """From where a centred disk would be, in pixels."""
    shift_error: Floats
    """Its covariance."""
    traced: float
    """The share of its visible outline along which an edge runs, where one should."""
    fills: Floats
    """For each disk of the set, the share of the visible surface that has its colour."""
    edges: Outline
    """The edges found, each with as much length as it deserves trust."""
    missed: Mask
    """The points of the outline that have no edge."""
    visible: Mask


def measure(
    layout: BoardGeometry, proposed: Sequence[Placed], sight: CanvasView, shading: Shading
) -> list[Measured]:
    """Fits each outline to the edges near it, and measures it. Each peg's disks come bottom first."""
    if not proposed:
        return []
    painting = Painting(layout, proposed, sight.on_picture)
    seats = [
        Seat(each.disk, each.peg, tuple(p.disk for p in proposed[index - each.level : index]))
        for index, each in enumerate(proposed)
    ]
    levels, disks = np.array([(each.level, each.disk - 1) for each in proposed]).T
    centres, radii = np.array([layout.centre(seat) for seat in seats]), layout.radii[disks]
    both = layout.outline(centres, np.array([radii, radii + 1]), layout.thicknesses[disks])
    centred, normals = both[0], both.normals[0]
    x, y = normals[..., 0], normals[..., 1]
    # A little stretch is allowed, since one picture gives the camera's height only roughly.
    growth = ((both.points[1] - centred.points) * normals).sum(axis=-1)
    slopes = np.stack([x, y, growth, y * y, 2 * x * y], axis=-1)
    lengths, steps = centred.lengths * shading.weights, shading.steps_at(levels)

    moves = np.zeros((len(proposed), len(_STIFFNESS)))
    moves[:, :2] = ([each.outline.points for each in proposed] - centred.points).mean(axis=1)
    points: Floats = centred.points + moves[:, None, :2]
    visible = painting.shows(proposed)
    for reach in (3.0, 1.5):
        off, strength = sight.edges.nearest(points, normals, reach, steps)
        weights = trusted(lengths * visible, off, strength, reach) / 2
        weighted = np.swapaxes(slopes * weights[..., None], 1, 2)
        covariance = np.linalg.inv(weighted @ slopes + _STIFFNESS)
        moves += (covariance @ weighted @ off[..., None])[..., 0]
        points = centred.points + moves[:, None, :2]
        points += normals * (slopes[..., 2:] @ moves[:, 2:, None])

    outlines = Outline(points, normals, lengths)
    placed = [replace(each, outline=outlines[index]) for index, each in enumerate(proposed)]
    painting = Painting(layout, placed, sight.on_picture)
    visible = painting.shows(placed)
    off, strength = sight.edges.nearest(points, normals, reach, steps)
    trust = trusted(lengths * visible, off, strength, reach)
    edges = Outline(points + normals * off[..., None], normals, trust)
    edged = (strength > 0.25) & (np.abs(off) < 1.8)

    shape = sight.on_picture.shape
    inside, outside = (
        sight.matches[disks[:, None], *pixel_index(shape, points + px * normals)]
        for px in (-INSIDE_PX, INSIDE_PX + 1)
    )
    colour_ends = inside - outside > 0.5
    edged |= colour_ends
    # The top of a disk has no edge against a surface of its own colour.
    excused = ~NEAR & ~edged & (outside > 0.5)
    rows, columns = pixel_index(shape, points)
    stale = sight.stale[direction_of(normals) * shape[0] + rows, columns] > 80
    expected = lengths * visible * ~(stale & edged & ~colour_ends)
    expected *= np.where(excused, np.where(FAR, 0.25, 0.5), 1.0)
    traced = (expected * edged).sum(axis=1) / (expected.sum(axis=1) + 1)

    return [
        Measured(
            each,
            seats[index],
            radius=float(radii[index] + moves[index, 2]),
            radius_error=float(np.sqrt(covariance[index, 2, 2])),
            shift=moves[index, :2],
            shift_error=covariance[index, :2, :2],
            traced=float(traced[index]),
            fills=_fills(sight.matches, painting.disk(each), lengths[index] @ visible[index]),
            edges=edges[index],
            missed=~edged[index],
            visible=visible[index],
        )
        for index, each in enumerate(placed)
    ]


def _fills(matches: Floats, region: Mask, edge_px: float) -> Floats:
    """Returns the share of a region that has each disk's colour, allowing for blur at its edges."""
    inside = matches.reshape(len(matches), -1).take(np.flatnonzero(region), axis=1)
    area = inside.shape[1]
    return np.asarray(np.minimum(inside.sum(axis=1) / (max(area - 0.4 * edge_px, area / 2) + 1), 1))
