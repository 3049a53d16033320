"""The round parts: pegs, disks, the gauge ring and a toy's peg caps, each the way up it prints."""

import math

from manifold3d import Manifold

from calibration.kit.solids import Point, engraving, turned
from calibration.rig.schema import Puzzle
from calibration.so101.gripper import GAUGE_RING_MM

TAPER_MM = 10.0
CAP_WALL_MM = 0.9

_TIP_RADIUS_MM = 1.0
_CHAMFER_MM = 0.5
"""Takes up the bulge of a print's first layer."""
_FOOT_FLARE_MM = 2.5
_CAP_SLEEVE_MM = 8.0
_NUMBER_HEIGHTS_MM = (3.0, 4.5)


def peg(puzzle: Puzzle, board_mm: float) -> Manifold:
    """Makes a peg, which goes through the board from below. Its flared foot keeps it there."""
    radius_mm, top_mm = puzzle.peg_diameter_mm / 2, board_mm + puzzle.peg_length_mm
    if puzzle.pointed_pegs:
        tip = _point(radius_mm, top_mm, min(TAPER_MM, puzzle.peg_length_mm))
    else:
        tip = [(radius_mm, top_mm - _CHAMFER_MM), (radius_mm - _CHAMFER_MM, top_mm), (0, top_mm)]
    return turned([*_foot(radius_mm, 0), *tip])


def socket(puzzle: Puzzle, board_mm: float, play_mm: float, at: Point) -> Manifold:
    """Makes the shape to cut from the board for a peg."""
    radius_mm = puzzle.peg_diameter_mm / 2 + play_mm
    return turned([*_foot(radius_mm, -1), (radius_mm, board_mm + 1), (0, board_mm + 1)], at)


def disk(puzzle: Puzzle, number: int, *, plain: bool = False) -> Manifold:
    """Makes a disk, with its number on top unless it must be `plain` for a cup to seal on."""
    outside_mm, hole_mm = puzzle.diameter_mm(number), puzzle.hole_diameter_mm
    ring = _ring(outside_mm, hole_mm, puzzle.disk_thickness_mm)
    least_mm, most_mm = _NUMBER_HEIGHTS_MM
    height_mm = min(most_mm, (outside_mm - hole_mm) / 2 - 2.5)
    if plain or height_mm < least_mm:
        return ring
    near_rim = (outside_mm / 2 - 1.25 - height_mm / 2, 0)
    return ring - engraving(str(number), height_mm, puzzle.disk_thickness_mm, near_rim)


def gauge_ring(puzzle: Puzzle, play_mm: float) -> Manifold:
    """Makes the ring that fits a peg snugly, with which the pegs can be taught."""
    return _ring(GAUGE_RING_MM, puzzle.peg_diameter_mm + 2 * play_mm, puzzle.disk_thickness_mm)


def peg_cap(puzzle: Puzzle, play_mm: float) -> Manifold:
    """Makes a point for a flat peg, which it lengthens by `TAPER_MM`."""
    bore_mm = puzzle.peg_diameter_mm / 2 + play_mm
    outside_mm = bore_mm + CAP_WALL_MM
    return turned(
        [
            (0, _CAP_SLEEVE_MM),
            (bore_mm, _CAP_SLEEVE_MM),
            (bore_mm, 0),
            # One bead wide at the mouth, so that a rising disk slides over it.
            (bore_mm + 0.4, 0),
            (outside_mm, 3),
            *_point(outside_mm, _CAP_SLEEVE_MM + TAPER_MM, TAPER_MM),
        ]
    )


def _foot(radius_mm: float, bottom_mm: float) -> list[Point]:
    """Gives the profile of a peg's flared foot, whose 45° slope lets the socket print unsupported."""
    wide_mm = radius_mm + _FOOT_FLARE_MM
    return [(0, bottom_mm), (wide_mm, bottom_mm), (wide_mm, 0.5), (radius_mm, 0.5 + _FOOT_FLARE_MM)]


def _point(radius_mm: float, top_mm: float, taper_mm: float) -> list[Point]:
    dome = [
        (_TIP_RADIUS_MM * math.cos(angle), top_mm - _TIP_RADIUS_MM * (1 - math.sin(angle)))
        for angle in map(math.radians, range(15, 90, 15))
    ]
    return [(radius_mm, top_mm - taper_mm), *dome, (0, top_mm)]


def _ring(outside_mm: float, hole_mm: float, thickness_mm: float) -> Manifold:
    inner, outer, top, edge = hole_mm / 2, outside_mm / 2, thickness_mm, _CHAMFER_MM
    lower = [(inner, edge), (inner + edge, 0), (outer - edge, 0), (outer, edge)]
    return turned([*lower, *((radius, top - height) for radius, height in reversed(lower))])
