"""Tells the arm where the top disk of a stack really lies, on a mat where no peg holds it.

The camera gives each disk's offset from its printed mark, and the arm has been taught the marks.
So only the turn between the mat's axes and the arm's is needed, and no fit of camera to arm.
"""

import numpy as np

from calibration import mat
from calibration.geometry import Vector
from calibration.rig.schema import Puzzle
from controller.control.board_reader import BoardReader, Sight
from controller.control.mover import Mover
from controller.puzzle import State

_ERRORS_IN_CLEARANCE = 2.0
"""The open gripper has the puzzle's clearance to spare, which must cover this many deviations."""


def aim_by_camera(mover: Mover, reader: BoardReader, puzzle: Puzzle) -> None:
    """Makes the arm grip each disk where the camera sees it, if the puzzle is on a mat."""
    if puzzle.mat:
        mover.locate_top = StackLocator(mover, reader, puzzle).top_offset_mm


class StackLocator:
    """Finds a stack's top disk on the mat, for a mover's `locate_top`."""

    def __init__(self, mover: Mover, reader: BoardReader, puzzle: Puzzle) -> None:
        self._mover = mover
        self._reader = reader
        self._puzzle = puzzle

    def top_offset_mm(self, stacks: State, peg: int) -> Vector | None:
        """Gives the vector from that place to its top disk, or None if the camera cannot tell.

        The latest picture usually serves. If the gripper hid the disk, the arm withdraws to look.
        """
        offset_mm = self._seen_in(self._reader.sight, stacks, peg)
        if offset_mm is None:
            self._mover.park()
            offset_mm = self._seen_in(self._reader.look(), stacks, peg)
        return None if offset_mm is None else in_arm_axes_mm(offset_mm, self._mover.feet_mm)

    def _seen_in(self, sight: Sight | None, stacks: State, peg: int) -> Vector | None:
        if sight is None or sight.moved_mm:
            return None
        reading = sight.reading
        place = reading.places.get(stacks[peg][-1])
        if place is None or reading.stacks != stacks:
            return None
        if _ERRORS_IN_CLEARANCE * place.error_mm > self._puzzle.clearance_mm:
            return None
        middle_mm = (len(stacks[peg]) - 0.5) * self._puzzle.disk_thickness_mm
        return np.asarray(place.offset_mm(middle_mm), float)


def in_arm_axes_mm(offset_mm: Vector, feet_mm: list[Vector]) -> Vector:
    """Turns an x and y on the mat into an x, y and z for an arm that knows the places as `feet_mm`."""
    printed, taught = (points[:, :2] @ (1, 1j) for points in (mat.PLACES_MM, np.array(feet_mm)))
    turn = np.vdot(printed - printed.mean(), taught - taught.mean())
    turned_mm = complex(*offset_mm) * turn / abs(turn)
    return np.array([turned_mm.real, turned_mm.imag, 0.0])
