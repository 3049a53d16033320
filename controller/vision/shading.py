"""Learns from the taught picture how the light falls on a disk's edges.

Between disks of one colour there is only shading to see. Going outwards, a rim is then usually a
step down into shade and the foot of a wall a step up out of it, so one cannot pass for the other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d

from controller.vision.edges import Edges
from controller.vision.geometry import NEAR, RIM, Floats, Ints, Outline


@dataclass(frozen=True)
class Shading:
    """Which parts of a disk's outline have edges, and which way the brightness steps there."""

    weights: Floats
    """For each point of an outline, 1, or 0 on a rim that shows no edge."""
    steps: Ints
    """For each point, 1 where it is lighter outside, -1 where darker, and 0 if it may be either."""

    @classmethod
    def plain(cls, edges: Edges, shown: Outline) -> Self:
        """Learns the shading of disks of several colours.

        `shown` has no length where it is hidden.
        """
        rims = shown.lengths * RIM
        strength = edges.nearest(shown.points, shown.normals, 1.0)[1]
        has_rims = (rims * strength).sum() > 0.45 * rims.sum()
        return cls(np.where(RIM, float(has_rims), 1.0), np.zeros(len(RIM), np.intp))

    @classmethod
    def of_one_colour(cls, edges: Edges, shown: Outline, levels: Ints) -> Self:
        """Learns the shading of disks of one colour, from signed edges."""
        lengths = shown.lengths * _on_own_colour(levels)
        up, down = (
            (lengths * edges.nearest(shown.points, shown.normals, 1.5, step)[1] ** 2).sum(axis=0)
            for step in (1, -1)
        )
        steps = np.zeros(len(RIM), np.intp)
        for arc in (RIM, NEAR):
            lighter, darker, length = uniform_filter1d(
                np.array([up, down, lengths.sum(axis=0)])[:, arc], 3
            )
            clear = np.abs(lighter - darker) > np.maximum((lighter + darker) / 3, 0.1 * length)
            steps[arc] = np.sign(lighter - darker) * clear
        # With no step at the rim, walls are as light as tops, and their feet are mere creases.
        if np.count_nonzero(steps[RIM]) < RIM.sum() / 2:
            return cls(cls.plain(edges, shown).weights, steps * NEAR)
        return cls(np.ones(len(RIM)), steps)

    @property
    def is_signed(self) -> bool:
        """Whether it tells edges that get lighter from those that get darker."""
        return bool(self.steps.any())

    def steps_at(self, levels: ArrayLike) -> Ints:
        """Returns `steps` for a disk at each of some levels."""
        return np.asarray(self.steps * _on_own_colour(levels))


def _on_own_colour(levels: ArrayLike) -> Ints:
    """Says which points border on another disk. The board may be lighter than a disk or darker."""
    return np.asarray(RIM | (np.asarray(levels)[..., None] > 0))
