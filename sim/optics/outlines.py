"""Gives points whose convex hull holds a shape."""

import itertools
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.scene import Block, Decal, Peg, Ring

Shape: TypeAlias = Block | Peg | Ring | Decal

# A box's corners, and the middles of its edges, because a lens bows them.
_BOX = [p for p in itertools.product((-0.5, 0.0, 0.5), repeat=3) if p.count(0) <= 1]
_AROUND = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)]
BOX_FACES = [
    [
        np.array([_BOX.index(tuple(np.roll((side, u / 2, v / 2), axis))) for u, v in _AROUND])
        for side in (-0.5, 0.5)
    ]
    for axis in range(3)
]
"""By axis and side, which points of a block's outline go round that face."""

_TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CYLINDER = np.array([(np.cos(a) / 2, np.sin(a) / 2, z) for z in (-0.5, 0.5) for a in _TURN])


def key_of(shape: Shape) -> Hashable:
    """Gives a key that is equal for shapes that look alike. A pose, being an array, has no hash."""
    if isinstance(shape, Peg):
        return shape.foot_mm, shape.length_mm, shape.diameter_mm, shape.taper_mm, shape.colour
    if isinstance(shape, Block):
        return shape.pose.tobytes(), shape.size_mm, shape.colour, shape.finish.value, shape.is_round
    return shape.pose.tobytes(), *list(vars(shape).values())[1:]


def outline_mm(shape: Block | Peg | Ring) -> NDArray[np.float64]:
    if isinstance(shape, Peg):
        return rod_outline_mm(shape, 0.0, shape.length_mm, shape.diameter_mm)
    if isinstance(shape, Block):
        return block_outlines_mm([shape]).reshape(-1, 3)
    own = _CYLINDER * (shape.diameter_mm, shape.diameter_mm, shape.thickness_mm)
    placed: NDArray[np.float64] = own @ shape.pose[:3, :3].T + shape.pose[:3, 3]
    return placed


def block_outlines_mm(blocks: Sequence[Block]) -> NDArray[np.float64]:
    """Gives the blocks' outlines, as blocks x points x 3."""
    poses = np.array([block.pose for block in blocks])
    own = np.array([block.size_mm for block in blocks])[:, None] * _BOX
    placed: NDArray[np.float64] = own @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
    return placed


def rod_outline_mm(
    peg: Peg, low_mm: float, high_mm: float, diameter_mm: float
) -> NDArray[np.float64]:
    """Gives the outline of a length of a peg, measured from its foot."""
    own = _CYLINDER * (diameter_mm, diameter_mm, high_mm - low_mm)
    placed: NDArray[np.float64] = own + peg.foot_mm + (0, 0, (low_mm + high_mm) / 2)
    return placed


def peg_radius_mm(peg: Peg, height_mm: float) -> float:
    """Gives a peg's radius at that height. Its taper is a cone, blunted towards the point."""
    if height_mm <= peg.length_mm - peg.taper_mm:
        return peg.diameter_mm / 2
    left = max(peg.length_mm - height_mm, 0) / peg.taper_mm if peg.taper_mm else 1.0
    return float(peg.diameter_mm / 2 * left**0.6)
