"""Models the low fence that may stand round a board, to stop a dropped disk from rolling away."""

from functools import lru_cache

import numpy as np

from sim.boards import Board
from sim.scene import Block, Point, Rgb
from sim.transforms import Array, applied, inverse, placed

_GAP_MM, _THICKNESS_MM = 15.0, 3.0


def walls(board: Board) -> tuple[Block, ...]:
    """Returns its four walls, or none. They are fixed to the board, and stand on the table."""
    if not board.design.fence_mm:
        return ()
    slab = board.slab
    return _walls(tuple(slab.pose.flat), slab.size_mm, slab.colour, board.design.fence_mm)


@lru_cache(maxsize=4)
def _walls(
    pose: tuple[float, ...], slab_mm: Point, colour: Rgb, height_mm: float
) -> tuple[Block, ...]:
    length_mm, width_mm = (side_mm + 2 * _GAP_MM + _THICKNESS_MM for side_mm in slab_mm[:2])
    up_mm = (height_mm - slab_mm[2]) / 2
    places_and_sizes_mm = [
        each
        for side in (-0.5, 0.5)
        for each in (
            ((side * length_mm, 0, up_mm), (_THICKNESS_MM, width_mm + _THICKNESS_MM, height_mm)),
            ((0, side * width_mm, up_mm), (length_mm + _THICKNESS_MM, _THICKNESS_MM, height_mm)),
        )
    ]
    return tuple(
        Block(np.reshape(pose, (4, 4)) @ placed(place_mm), size_mm, colour)
        for place_mm, size_mm in places_and_sizes_mm
    )


def depth_mm(board: Board, points_mm: Array) -> float:
    """Returns how deep the deepest of some points is in the fence. It is negative outside."""
    return max(
        (
            float(
                (np.divide(wall.size_mm, 2) - np.abs(applied(inverse(wall.pose), points_mm)))
                .min(axis=1)
                .max()
            )
            for wall in walls(board)
        ),
        default=-np.inf,
    )


def kept_inside_mm(board: Board, place_mm: Array, radius_mm: float) -> Array:
    """Returns the nearest x and y at which a disk is inside the fence, if there is one."""
    if not board.design.fence_mm:
        return place_mm
    room_mm = np.divide(board.slab.size_mm[:2], 2) + _GAP_MM - radius_mm
    turn, middle_mm = board.slab.pose[:2, :2], board.slab.pose[:2, 3]
    return np.asarray(middle_mm + turn @ ((place_mm - middle_mm) @ turn).clip(-room_mm, room_mm))
