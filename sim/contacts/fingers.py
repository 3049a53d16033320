"""Models a finger meeting a disk that it is not holding: from the side it pushes, from above it lands."""

import math

import numpy as np

from sim.boards import Board
from sim.bodies.so101_links import HAND_PARTS
from sim.contacts import landing
from sim.contacts.disk import EDGE_MM, Disk
from sim.contacts.strikes import GIVE_MM, STRAIN_MM, hand_points_mm
from sim.transforms import Array


class Fingers:
    """Follows the SO-101's fingers from step to step, to tell a push from a landing."""

    def __init__(self) -> None:
        self.lowest_mm = math.inf
        self._fall_mm = 0.0
        self._pressed: set[int] = set()
        self._last_points_mm: Array | None = None

    def move_to(self, lowest_mm: float) -> None:
        """Notes the height of the fingers' lowest point, and how far they have just come down."""
        self._fall_mm, self.lowest_mm = max(self.lowest_mm - lowest_mm, 0), lowest_mm

    def are_beside(self, disk: Disk) -> bool:
        """Says whether they have come down past a disk's top, and neither has landed on it."""
        return self.lowest_mm < disk.top_mm and disk.number not in self._pressed

    def meet(self, board: Board, frames: Array, resting: list[Disk]) -> set[str]:
        """Pushes any of these disks that is in the way, and says which were struck."""
        was_pressed, self._pressed = self._pressed, set()
        within_reach = [disk for disk in resting if disk.top_mm > self.lowest_mm]
        last_mm, self._last_points_mm = self._last_points_mm, None
        if not within_reach:
            return set()
        points_mm = self._last_points_mm = hand_points_mm(frames)
        step_mm = points_mm - (points_mm if last_mm is None else last_mm)
        # A tilted pad is only a few points, of which the highest may be the first to meet a rim.
        # That is no landing if the pad is moving sideways and reaches well below the disk's top.
        part_lowest_mm = points_mm[:, 2].reshape(len(HAND_PARTS), -1).min(axis=1)
        sideways = np.hypot(step_mm[:, 0], step_mm[:, 1]) > np.abs(step_mm[:, 2])
        sweeps_to_mm = np.where(
            sideways, part_lowest_mm.repeat(len(sideways) // len(HAND_PARTS)), np.inf
        )
        points_mm = np.column_stack([points_mm, sweeps_to_mm])
        highest_mm = max(disk.top_mm for disk in within_reach)
        low_points_mm = points_mm[points_mm[:, 2] <= highest_mm].tolist()
        return {
            f"a finger struck disk {disk.number}"
            for disk in within_reach
            if self._strikes(board, disk, low_points_mm, disk.number in was_pressed)
        }

    def _strikes(
        self, board: Board, disk: Disk, points_mm: list[list[float]], was_pressed: bool
    ) -> bool:
        x_mm, y_mm, _ = disk.centre_mm.tolist()
        radius_mm, top_mm, underside_mm = disk.diameter_mm / 2, disk.top_mm, disk.underside_mm
        inside = [
            (
                radius_mm - distance_mm,
                (x_mm - x) / distance_mm,
                (y_mm - y) / distance_mm,
                top_mm - z,
                top_mm - sweeps_to_mm > GIVE_MM,
            )
            for x, y, z, sweeps_to_mm in points_mm
            if underside_mm <= z <= top_mm
            and 0 < (distance_mm := math.hypot(x_mm - x, y_mm - y)) < radius_mm
        ]
        if not inside:
            return False
        overlap_mm, push_x, push_y, _, is_beside = max(inside)
        depth_mm: float = max(below_top_mm for *_, below_top_mm, _ in inside)
        came_from_above = depth_mm <= self._fall_mm + 0.1 and not is_beside
        if was_pressed or (came_from_above and overlap_mm > EDGE_MM):
            self._pressed.add(disk.number)
            return depth_mm > GIVE_MM
        disk.move_by(np.array([push_x, push_y]) * overlap_mm)
        assert disk.peg is not None
        back_mm = landing.push_from_peg_mm(board, disk.peg, disk.centre_mm)
        disk.move_by(back_mm)
        return math.hypot(*back_mm) > STRAIN_MM
