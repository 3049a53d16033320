"""Works out which disk or peg each pixel should show, if the disks lie as supposed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from controller.vision.canvas import fill_hull, pixel_index
from controller.vision.geometry import FAR, RIM, BoardGeometry, Floats, Mask, Outline
from controller.vision.reading import Image

_OFF_PICTURE = 255
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FACE = np.flatnonzero(FAR | RIM)


@dataclass(frozen=True)
class Placed:
    """A disk at a level of a peg, with the outline that it has there."""

    disk: int
    peg: int
    level: int
    outline: Outline


class Painting:
    """A map of which disk or peg each pixel shows.

    Labels are painted from far to near, so a higher label hides a lower one.
    """

    def __init__(self, layout: BoardGeometry, placed: Sequence[Placed], on_picture: Mask) -> None:
        self.labels = np.zeros(on_picture.shape, np.uint8)
        self._disk_labels: dict[tuple[int, int], int] = {}
        self._peg_labels: list[int] = []
        label = 0
        for peg in layout.far_to_near:
            stack = sorted((each for each in placed if each.peg == peg), key=lambda p: p.level)
            for each in stack:
                self._disk_labels[peg, each.level] = label = label + 1
                fill_hull(self.labels, each.outline.silhouette, label)
            if stack:
                fill_hull(self.labels, _hole(layout, stack[-1]), label := label + 1)
            if layout.has_pegs:
                self._peg_labels.append(label := label + 1)
                fill_hull(self.labels, layout.bare_pegs[peg, len(stack)], label)
        self.labels[~on_picture] = _OFF_PICTURE
        self._nearest = cv2.dilate(self.labels, _NEIGHBOURS)

    @cached_property
    def _cores(self) -> Image:
        return np.asarray(self.labels * (self._nearest == cv2.erode(self.labels, _NEIGHBOURS)))

    def shows(self, placed: Sequence[Placed]) -> Mask:
        """Returns which points of each disk's outline are clear of everything in front."""
        at = pixel_index(self.labels.shape, np.array([each.outline.points for each in placed]))
        own = [[self._disk_labels[each.peg, each.level]] for each in placed]
        return np.asarray(self._nearest[at] <= own)

    def disk(self, placed: Placed) -> Mask:
        """Returns the pixels well inside what shows of a disk."""
        return np.asarray(self._cores == self._disk_labels[placed.peg, placed.level])

    def whole_disk(self, placed: Placed) -> Mask:
        """Returns all the pixels that show a disk."""
        return np.asarray(self.labels == self._disk_labels[placed.peg, placed.level])

    def pegs(self) -> Mask:
        """Returns the pixels well inside what shows of the pegs."""
        return np.isin(self._cores, self._peg_labels)


def _hole(layout: BoardGeometry, top: Placed) -> Floats:
    """Returns where the top disk's hole may be, which shows anything but the disk's colour."""
    radius = layout.radii[top.disk - 1]
    face = top.outline.points.take(_FACE, axis=0)
    middle = face.sum(axis=0) / len(face)
    return np.asarray(
        middle + (face - middle) * min((layout.peg_radius + layout.play) / radius, 0.6)
    )
