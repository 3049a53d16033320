"""Gives the rules for a stack that no peg holds: how its disks slide, bounce and topple."""

import math
from collections.abc import Sequence

import numpy as np

from sim.contacts.disk import EDGE_MM, Disk
from sim.transforms import Array

_BOUNCE_SHARE = 0.15
"""The standard deviation of a disk's skid each way, as a share of the height that it falls."""


def bounce_mm(fall_mm: float, rng: np.random.Generator) -> Array:
    """Gives how far a disk skids when it lands flat."""
    return rng.normal(0, _BOUNCE_SHARE * max(fall_mm, 0), 2)


def carry_along(stack: Sequence[Disk], before_mm: Sequence[Array]) -> None:
    """Moves each disk with those under it, which have been pushed from where they were `before`."""
    dragged_mm = np.zeros(3)
    for disk, was_mm in zip(stack, before_mm, strict=True):
        pushed_mm = disk.centre_mm - was_mm
        if pushed_mm.any():
            dragged_mm = pushed_mm
        elif dragged_mm.any():
            disk.move_by(dragged_mm)


def toppling(stack: Sequence[Disk]) -> Sequence[Disk]:
    """Gives the disks that fall, because their common centre of mass overhangs the disk beneath."""
    for level in range(1, len(stack)):
        above, beneath = stack[level:], stack[level - 1]
        centre_mm = np.average(
            [disk.centre_mm[:2] for disk in above], 0, [disk.diameter_mm**2 for disk in above]
        )
        if math.dist(centre_mm, beneath.centre_mm[:2]) > beneath.diameter_mm / 2 - EDGE_MM:
            return above
    return ()
