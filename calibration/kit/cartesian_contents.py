"""Which files make the kit for a Cartesian arm. It has no markers, and no key."""

from itertools import pairwise

import numpy as np
from manifold3d import Manifold

from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.placement import describe_places
from calibration.errors import RigError
from calibration.kit.board import BoardPlan, plinth, tiles
from calibration.kit.contents import BOARD_THICKNESS_MM, Kit, check_printable
from calibration.kit.solids import rectangle, slab

_LETTER_ROOM_MM = 26.0
_LEAST_HALF_DEPTH_MM = 40.0
"""Room for both dovetails of a seam."""
_LEAST_SIDE_MM = 25.0
_SIDE_SHARE = 0.4
"""The side margin, as a share of the widest disk. It overhangs, so that a tile fits a printer."""
_CLOSEST_PEGS_MM = 35.0
_RISER_TOP_MM, _RISER_FLANGE_MM = 140.0, (25.0, 6.0)

_TOPS = {
    "cup": "A cup needs a smooth face: print the disks on glass, and turn that side up.",
    "magnet": "Glue a ring of thin steel on each disk's top, and count it in disk_thickness_mm.",
}


def make_cartesian_kit(layout: CartesianLayout, *, play_mm: float) -> Kit:
    """Makes the board, pegs and disks for a layout. `play_mm` is the gap where two parts join."""
    puzzle, kit = layout.puzzle, Kit()
    check_printable(puzzle)
    plan, (thinnest_mm, thickest_mm) = board_plan(layout), BOARD_THICKNESS_MM
    top_mm = puzzle.board_height_mm
    thickness_mm = top_mm if thinnest_mm <= top_mm <= thickest_mm else thinnest_mm
    for peg, (name, tile) in enumerate(tiles(plan, puzzle, thickness_mm, play_mm).items()):
        kit.add(f"board-{name.lower()}", tile, f"the tile for peg {name}")
        if top_mm > thickness_mm:
            use = f"lifts that tile {top_mm - thickness_mm:g} mm"
            kit.add(f"plinth-{name.lower()}", plinth(plan, peg, top_mm - thickness_mm), use)
    kit.add_pegs(puzzle, thickness_mm)
    kit.add_disks(puzzle, plain=not layout.has_jaws)
    if top_mm < 0:
        height_mm = thickness_mm - top_mm
        use = f"lifts the arm {height_mm:g} mm; a block of wood does as well"
        kit.add("riser", _riser(height_mm), use)
    if layout.tool.kind in _TOPS:
        kit.notes.append(_TOPS[layout.tool.kind])
    kit.notes.append(describe_places(layout))
    return kit


def board_plan(layout: CartesianLayout) -> BoardPlan:
    """Plans a board round the layout's pegs. Raises if they are out of order or too close."""
    forward = layout.workspace.forward
    pegs_mm = [
        (float(axis.foot_mm @ forward), float(axis.foot_mm @ np.cross(UP, forward)))
        for axis in layout.pegs
    ]
    if any(other[1] - one[1] < _CLOSEST_PEGS_MM for one, other in pairwise(pegs_mm)):
        raise RigError(
            "The board is drawn for pegs that stand from the audience's left to its right, at "
            f"least {_CLOSEST_PEGS_MM:g} mm apart that way. Correct their foot_mm in the rig file."
        )
    widest_mm = layout.puzzle.disk_diameters_mm[-1]
    return BoardPlan(
        pegs_mm,
        back_margin_mm=max(widest_mm / 2 + _LETTER_ROOM_MM, _LEAST_HALF_DEPTH_MM),
        front_margin_mm=max(widest_mm / 2 + layout.puzzle.clearance_mm, _LEAST_HALF_DEPTH_MM),
        side_margin_mm=max(_SIDE_SHARE * widest_mm, _LEAST_SIDE_MM),
    )


def _riser(height_mm: float) -> Manifold:
    """Makes a riser with a plain top to screw any base to, and flanges for clamps."""
    half_mm, (width_mm, thickness_mm) = _RISER_TOP_MM / 2, _RISER_FLANGE_MM
    block = slab(rectangle((-half_mm, -half_mm), (half_mm, half_mm)), 0, height_mm)
    flanges = rectangle((-half_mm, -half_mm - width_mm), (half_mm, half_mm + width_mm))
    return block + slab(flanges, 0, min(thickness_mm, height_mm))
