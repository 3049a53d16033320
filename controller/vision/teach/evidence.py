"""Scores guesses against a taught picture before any disk's colour is known."""

import cv2
import numpy as np

from controller.vision.appearance import tones
from controller.vision.canvas import pixel_index
from controller.vision.edges import Edges
from controller.vision.geometry import RIM, BoardGeometry, Floats, Mask, Outline
from controller.vision.reading import Image, Stacks

BY_CHANCE = 12
"""The worth of an edge that earns nothing."""
HIDDEN_PEG_COST = 6
"""The cost of each pixel of a peg that does not show. A disk that was left out is likely there."""
_AREA_WORTH = 0.12
"""The worth of a pixel of the right tint, where a pixel's length of edge is worth 1."""
_MIXED_COST = 60
"""The cost of a disk, of any size, that has no one tint. It is likely two, taken for one."""
_TINT_BINS = 48
_TINT_RANGE = 0.75


class Evidence:
    """The edges and tints of the first picture, and what a guess earns by explaining them."""

    def __init__(self, cut: Image, stacks: Stacks, on_picture: Mask, near_disks: Mask) -> None:
        self.stacks, self.on_picture, self.near_disks = stacks, on_picture, near_disks
        self.edges = Edges(cut)
        self._tints = tones(cut)[:2]
        tinted = np.dstack([*np.clip(128 + 170 * self._tints, 0, 255), 0 * on_picture])
        self.tint_edges = Edges(tinted.astype(np.uint8), faintest=14)
        """Where one surface ends and another begins. Shadows and creases leave none."""
        plain, tint = self.edges.maps // 5, self.tint_edges.maps // 5
        self.worth: Image = np.vstack([plain + tint, plain - np.minimum(plain, tint)])
        """In fiftieths: each direction's map for silhouettes, then each direction's for rims."""
        self._foreign = _foreign(self._tints, on_picture & ~near_disks)

    def _unlike_peg(self, points: Floats, bare_peg: Floats) -> Floats:
        """Returns how unlike the points of a bare peg each point is, from 0 to 1."""
        shape = self.on_picture.shape
        usual = np.median(self._tints[:, *pixel_index(shape, bare_peg)], axis=1)
        first, second = self._tints[:, *pixel_index(shape, points)]
        apart = np.hypot(first - usual[0], second - usual[1])
        return np.asarray(np.clip(apart / (0.03 + 0.2 * np.hypot(*usual)) - 1, 0, 1))

    def peg_hidden_px(self, layout: BoardGeometry, thickness: Floats) -> Floats:
        """Returns, for each thickness of disk, how much of the pegs above their stacks is not peg."""
        if not layout.has_pegs:
            return np.zeros(len(thickness))
        tops = np.multiply.outer(thickness, list(map(len, self.stacks)))
        along = np.linspace(0.05, 0.9, 24)
        heights = tops[..., None] + np.maximum(layout.peg_length - tops, 0)[..., None] * along
        axes = layout.camera.project(layout.on_axis(np.arange(len(self.stacks))[:, None], heights))
        barest = int(tops[0].argmin())
        lengths = np.linalg.norm(axes[..., -1, :] - axes[..., 0, :], axis=-1) * (tops > 0)
        return np.asarray((self._unlike_peg(axes, axes[0, barest]).mean(-1) * lengths).sum(axis=1))

    def explained(self, outline: Outline, radii_px: Floats) -> float:
        """Returns the length of edge that outlines follow, less a charge for the length they claim."""
        plain, tint = (
            edges.across(outline.points, outline.normals, np.array([-0.6, 0.6])).max(axis=-1)
            for edges in (self.edges, self.tint_edges)
        )
        worth = outline.lengths * (plain + np.where(RIM, -tint, tint) - BY_CHANCE / 50)
        # Round-edged disks have no rim, and lose nothing by that.
        rims = worth[:, RIM].sum(axis=1) * (worth[:, RIM].sum() > 0)
        return float(credit(worth[:, ~RIM].sum(axis=1) + rims, radii_px).sum())

    def wholeness(self, region: Mask) -> float:
        """Returns what a disk earns for having one tint, unlike the scenery's, all over."""
        at = np.flatnonzero(region)
        if not len(at):
            return -_MIXED_COST
        tints = self._tints.reshape(2, -1)[:, at]
        usual = np.median(tints, axis=1, keepdims=True)
        alike = np.clip(2 - np.hypot(*(tints - usual)) / (0.025 + 0.15 * np.hypot(*usual)), 0, 1)
        area = (alike * self._foreign.ravel()[at] - (1 - alike)).sum()
        return float(_AREA_WORTH * area - _MIXED_COST * (1 - alike.mean()))


def credit(explained: Floats, radii_px: Floats) -> Floats:
    """Returns what disks earn for the edge they explain.

    A small disk has less to show, and must not lose to a stray arc beside a large one. And since
    every disk should show, the first few pixels count double.
    """
    evened = explained * (30 / radii_px) ** 0.7
    return np.asarray(evened + 25 * np.tanh(evened / 25))


def _foreign(tints: Floats, scenery: Mask) -> Floats:
    """Returns how rare each pixel's tint is in the scenery, from 0 to 1."""
    bins = np.clip((tints / _TINT_RANGE + 1) * _TINT_BINS / 2, 0, _TINT_BINS - 1).astype(int)
    index = bins[0] * _TINT_BINS + bins[1]
    counts = np.bincount(index[scenery], minlength=_TINT_BINS**2).reshape(_TINT_BINS, -1)
    shares = cv2.GaussianBlur(counts / max(1, counts.sum()), (3, 3), 0.6)
    return np.asarray(np.clip(1 - shares / 0.004, 0, 1).ravel()[index])
