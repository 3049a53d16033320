"""Checks stacks that are partly hidden, where the reader will not name them.

The reader believes a stack only if each of its disks shows plainly. The arm knows what the stacks
were a moment ago, so it needs to know less: that each disk shows in its own seat, and on no other
peg. That is enough to keep clear of them, or to lift off a top disk. It never verifies a move.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import cv2
import numpy as np

from controller.motion.tabletop import cylinder_mm
from controller.puzzle import State
from controller.vision.geometry import Mask
from controller.vision.loose_disks.camera_fit import FittedCamera

_MARGIN_MM = 2.0
_LEAST_SHOWN_SHARE = 0.15
"""How much must show, as a share of a disk's side, which is all that shows under another."""
_MOST_ASTRAY_SHARE = 0.25
"""How much of its colour may show elsewhere, as a share of what shows in its seat."""
_SPECK = np.ones((3, 3), np.uint8)


class StackCheck:
    """Tests guesses at the stacks against one picture."""

    def __init__(self, colours: Mask, camera: FittedCamera) -> None:
        """`colours` has a mask for each disk, of the pixels that have its colour."""
        self._camera, self._puzzle = camera, camera.puzzle
        self._places_mm = camera.arm_frame.places_mm
        widest_mm, tallest_mm = self._puzzle.disk_diameters_mm[-1] / 2, self._puzzle.peg_length_mm
        self._at_pegs = camera.silhouette(
            *(cylinder_mm(at, widest_mm, 0, tallest_mm) for at in self._places_mm)
        )
        self._solid = [
            cv2.morphologyEx(colour.astype(np.uint8), cv2.MORPH_OPEN, _SPECK) > 0
            for colour in colours
        ]
        self._shares = cache(self._measure)

    def shows(self, stacks: State) -> bool:
        """Says whether each disk shows in its seat, unless a larger one covers it, and nowhere else."""
        for disk, peg, level in _seats(stacks):
            shown, astray = self._shares(disk, peg, level, _MARGIN_MM)
            if shown < _LEAST_SHOWN_SHARE and disk == max(stacks[peg][level:]):
                return False
            if astray > _MOST_ASTRAY_SHARE * max(shown, _LEAST_SHOWN_SHARE):
                return False
        return True

    def likeliest(self, guesses: Sequence[State]) -> State | None:
        """Gives the first guess that the picture shows, unless it may as well show other top disks."""
        shown = [stacks for stacks in guesses if self.shows(stacks)]
        if not shown:
            return None
        best = min(shown, key=self._misfit)
        # A disk that does not show may not be there at all, and then those above it lie lower.
        without_hidden = tuple(
            tuple(disk for level, disk in enumerate(stack) if self._is_seen(disk, peg, level))
            for peg, stack in enumerate(best)
        )
        rivals = [stacks for stacks in (*shown, without_hidden) if _tops(stacks) != _tops(best)]
        return best if all(self._misfit(rival) > self._misfit(best) for rival in rivals) else None

    def _is_seen(self, disk: int, peg: int, level: int) -> bool:
        return self._shares(disk, peg, level, _MARGIN_MM)[0] >= _LEAST_SHOWN_SHARE

    def _misfit(self, stacks: State) -> float:
        return sum(self._shares(*seat, 0.0)[1] for seat in _seats(stacks))

    def _measure(self, disk: int, peg: int, level: int, margin_mm: float) -> tuple[float, float]:
        """Gives how much of a disk shows in a seat and at the pegs outside it, as shares of its side."""
        camera, puzzle, at_mm = self._camera, self._puzzle, self._places_mm[peg]
        diameter_mm, thickness_mm = puzzle.diameter_mm(disk), puzzle.disk_thickness_mm
        radius_mm, top_mm = (
            diameter_mm / 2 + puzzle.clearance_mm + margin_mm,
            (level + 1) * thickness_mm,
        )
        seat = camera.silhouette(cylinder_mm(at_mm, radius_mm, top_mm - thickness_mm, top_mm))
        side_px2 = diameter_mm * thickness_mm * camera.px_per_mm(np.array([*at_mm, top_mm])) ** 2
        solid = self._solid[disk - 1]
        shown_px2, astray_px2 = (solid & seat).sum(), (solid & self._at_pegs & ~seat).sum()
        return float(shown_px2 / side_px2), float(astray_px2 / side_px2)


def _seats(stacks: State) -> Iterator[tuple[int, int, int]]:
    """Yields each disk with its peg and its level."""
    for peg, stack in enumerate(stacks):
        for level, disk in enumerate(stack):
            yield disk, peg, level


def _tops(stacks: State) -> list[tuple[tuple[int, ...], int]]:
    """Gives each stack's top disk and height, which is all that a move from or to it depends on."""
    return [(stack[-1:], len(stack)) for stack in stacks]
