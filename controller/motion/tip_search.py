"""Where to try next when a disk has met a peg's tip, and what to make of what worked."""

import math
from dataclasses import dataclass, field

import numpy as np

from calibration.geometry import Vector
from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout import Layout

# Outwards and to the left, in steps. The jaws centre a disk better sideways than lengthways, so an
# error is most often along the arm.
_PATTERN = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1), (2, 0), (-2, 0))
_STEP_PER_CLEARANCE = 0.8
_MOST_ADOPTED_MM = 6.0


@dataclass
class Search:
    """The search for one peg's tip, which remembers the offset that worked last."""

    _worked: tuple[int, int] | None = None
    _adopted_mm: Vector = field(default_factory=lambda: np.zeros(3))

    def tries(self) -> list[tuple[int, int]]:
        """Lists the offsets to try: none, then whatever worked last time, then the rest."""
        return [(0, 0), *sorted(_PATTERN, key=lambda steps: steps != self._worked)]

    def learn(self, layout: Layout, peg: int, steps: tuple[int, int]) -> Layout:
        """Notes the offset that worked, and gives the layout with the peg moved if it worked twice
        running.

        An offset that works only once is put down to how that disk sat in the jaws.
        """
        if steps == (0, 0):
            return layout
        if steps != self._worked:
            self._worked = steps
            return layout
        self._worked = None
        shift_mm = _offset_mm(layout, peg, steps) / 2
        if np.linalg.norm(self._adopted_mm + shift_mm) > _MOST_ADOPTED_MM:
            return layout  # Something else is wrong, and wandering off would hide it.
        self._adopted_mm += shift_mm
        return layout.with_peg(peg, layout.pegs[peg].shifted(shift_mm))


def aimed(layout: Layout, peg: int, steps: tuple[int, int]) -> Layout:
    """Gives the layout with that peg taken to be so many steps aside."""
    return layout.with_peg(peg, layout.pegs[peg].shifted(_offset_mm(layout, peg, steps)))


def _offset_mm(layout: Layout, peg: int, steps: tuple[int, int]) -> Vector:
    x_mm, y_mm, _ = layout.pegs[peg].tip_mm.tolist()
    outwards = complex(x_mm - PAN_AXIS_X_MM, y_mm) / math.hypot(x_mm - PAN_AXIS_X_MM, y_mm)
    offset_mm = complex(*steps) * outwards * _STEP_PER_CLEARANCE * layout.puzzle.clearance_mm
    return np.array([offset_mm.real, offset_mm.imag, 0.0])
