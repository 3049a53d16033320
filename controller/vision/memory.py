"""Compares each peg with earlier pictures in which its stack was known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from controller.vision.canvas import hull_mask
from controller.vision.geometry import Floats, Ints
from controller.vision.measuring import CanvasView, Measured
from controller.vision.model import Model

_SAME = np.array([[0.02], [0.02], [0.05]], np.float32)
"""Differences of tint and brightness that noise can make. Even a shadow counts as a change."""
_CHANGED_SHARE = 0.005


@dataclass(frozen=True)
class KnownPeg:
    """How one peg looked when its stack was known."""

    peg: int
    stack: tuple[Measured, ...]
    pixels: Ints
    """Flat indices into the canvas: the stack, and the place where another disk would lie."""
    bounds: Floats
    """At those pixels: the tones, the least of each near by, and the greatest."""


def known_pegs(model: Model, seen: Sequence[Measured], sight: CanvasView) -> tuple[KnownPeg, ...]:
    """Notes how each peg looks in a picture whose disks are all known."""
    layout, bounds, found = model.layout, _bounds(sight), []
    for peg in range(len(layout.feet)):
        stack = tuple(each for each in seen if each.seat.peg == peg)
        radius = (stack[-1].radius if stack else layout.radii[-1]) + layout.play
        above = layout.outline(layout.seat(peg, len(stack)), radius, layout.thickness)
        hulls = [above.silhouette, *(each.placed.outline.silhouette for each in stack)]
        pixels = np.flatnonzero(hull_mask(sight.on_picture.shape, *hulls))[::3]
        found.append(KnownPeg(peg, stack, pixels, bounds.take(pixels, axis=-1)))
    return tuple(found)


def unchanged_pegs(earlier: Iterable[KnownPeg], sight: CanvasView) -> dict[int, Sequence[Measured]]:
    """Returns the stack of each peg that looks just as it did, unless two claim the same disk."""
    found: dict[int, Sequence[Measured]] = {}
    tones, bounds = sight.tones.reshape(3, -1), cache(lambda: _bounds(sight))
    for known in earlier:
        # It is asked both ways, since a thin line that has gone leaves colours that were near it.
        if (
            known.peg not in found
            and _is_within(tones.take(known.pixels, axis=1), known.bounds)
            and _is_within(known.bounds[0], bounds().take(known.pixels, axis=-1))
        ):
            found[known.peg] = known.stack
    disks = [each.seat.disk for stack in found.values() for each in stack]
    return found if len(set(disks)) == len(disks) else {}


def _is_within(tones: Floats, bounds: Floats) -> bool:
    first, second, third = np.maximum(bounds[1] - tones, tones - bounds[2]) > _SAME
    return bool(np.count_nonzero(first | second | third) < _CHANGED_SHARE * len(first))


def _bounds(sight: CanvasView) -> Floats:
    """Returns each pixel's tones, with the least and the greatest among its neighbours.

    Two pictures are lined up only to within a pixel, so each pixel may be any neighbour.
    """
    rows, kernel = sight.tones.reshape(-1, sight.tones.shape[-1]), np.ones((3, 3), np.uint8)
    return np.stack([rows, cv2.erode(rows, kernel), cv2.dilate(rows, kernel)]).reshape(3, 3, -1)
