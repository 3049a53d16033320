"""Where a board goes in front of a Cartesian arm, and how much of it can be played."""

import numpy as np

from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.reach import check_cartesian_layout
from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.rig.schema import PEG_NAMES, Puzzle


def feet_for(puzzle: Puzzle, spacing_mm: float, layout: CartesianLayout) -> list[list[float]]:
    """Places a measured puzzle's pegs in a row, across the middle of the layout's own."""
    middle_mm = np.mean([axis.foot_mm for axis in layout.pegs], axis=0)
    middle_mm += (puzzle.board_height_mm - layout.puzzle.board_height_mm) * UP
    along_mm = spacing_mm * np.cross(UP, layout.workspace.forward)
    pegs = puzzle.pegs
    return [(middle_mm + (peg - (pegs - 1) / 2) * along_mm).tolist() for peg in range(pegs)]


def most_disks(layout: CartesianLayout) -> tuple[int, str | None]:
    """Counts the disks that can be played, and says what rules out one more. Raises for none."""
    check_cartesian_layout(layout, 1)
    listed = len(layout.puzzle.disk_diameters_mm)
    for disks in range(2, listed + 1):
        try:
            check_cartesian_layout(layout, disks)
        except RigError as obstacle:
            return disks - 1, str(obstacle)
    return listed, None


def describe_places(layout: CartesianLayout) -> str:
    """Tells the owner where to stand the pegs, in the arm's frame."""
    places = "; ".join(
        f"{name}={','.join(f'{mm:z.0f}' for mm in axis.foot_mm)}"
        for name, axis in zip(PEG_NAMES, layout.pegs, strict=False)
    )
    frame = (
        Message("millimetres forward of the base's axis, to the arm's left, and up")
        if layout.workspace.swings
        else Message("the machine's X, Y and Z")
    )
    stand = Message(
        "Stand the pegs' feet within a centimetre of these places, in {frame}: {places}.",
        frame=frame,
        places=places,
    )
    return sentences(describe_riser(layout), stand)


def describe_riser(layout: CartesianLayout) -> str:
    """Says how far the arm must stand above the board, if the rig has it so."""
    if (below_mm := -layout.puzzle.board_height_mm) <= 0:
        return ""
    return Message(
        "Fix the arm on a firm riser, with its foot {below_mm:g} mm above the board's top.",
        below_mm=below_mm,
    )
