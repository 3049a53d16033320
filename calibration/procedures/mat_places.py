"""What the teaching of the paper mat has in common on every arm.

Nobody can see an upright line in the air. So each place is taught on its cross, and the way up is
taught once, on top of the other disks stacked on place A. An arm's idea of upright leans alike at
all three places, since they are about equally far from its base.
"""

import cmath

import numpy as np

from calibration.geometry import PegAxis, Vector
from calibration.messages import Message
from calibration.procedures.pose_drawings import tower
from calibration.procedures.questions import Nudge, StackUp
from calibration.procedures.steering import BOARD_GAP_MM
from calibration.rig.schema import PEG_NAMES, Puzzle

CLEAR_OF_STACK_MM = 6.0
"""How much too high the disk first comes to the stack, since the way up is not yet known."""

CENTRE_ON_STACK = Nudge(
    Message(
        "Lower the disk until it is {gap_mm:g} mm above the stack, and centre it. Look from the "
        "front and from one side.",
        gap_mm=BOARD_GAP_MM,
    ),
    0,
    BOARD_GAP_MM,
)


def centre_on_cross(peg: int) -> Nudge:
    """Asks for the held disk to be centred just above one of the mat's crosses."""
    text = Message(
        "Centre the disk on cross {peg}, so that the same number of ticks shows on all four "
        "sides. Its underside should be {gap_mm:g} mm above the paper (about a coin's "
        "thickness).",
        peg=PEG_NAMES[peg],
        gap_mm=BOARD_GAP_MM,
    )
    return Nudge(text, peg, BOARD_GAP_MM)


def stack_the_others(puzzle: Puzzle) -> StackUp:
    """Asks for every disk but the held one to be stacked on cross A."""
    text = Message(
        "Stack all the other disks on cross A, the largest first, and centre each with care. Then "
        "stand clear: the arm will bring its disk there."
    )
    return StackUp(text, len(puzzle.disk_diameters_mm), drawing=tower(on_mat=True))


def over_stack_mm(puzzle: Puzzle) -> float:
    """Gives the height of the held disk's underside when it is centred on the stack."""
    return (len(puzzle.disk_diameters_mm) - 1) * puzzle.disk_thickness_mm + BOARD_GAP_MM


def nudged_on_mat(axis: PegAxis, puzzle: Puzzle, height_mm: float, step_mm: Vector) -> PegAxis:
    """Moves a place's whole line for a step at the paper, and tilts it for one on the stack."""
    if height_mm <= BOARD_GAP_MM:
        return axis.shifted(step_mm)
    return PegAxis(axis.foot_mm, axis.tip_mm + step_mm * puzzle.peg_length_mm / height_mm)


def turned_with_base(way_mm: Vector, from_mm: Vector, to_mm: Vector) -> Vector:
    """Turns a direction as the base turns it between two points, given from the base's axis."""
    turn_rad = cmath.phase(complex(*to_mm[:2]) / complex(*from_mm[:2]))
    level_mm = complex(*way_mm[:2]) * cmath.rect(1, turn_rad)
    return np.array([level_mm.real, level_mm.imag, way_mm[2]])
