"""Finds where the SO-101's parts are, and whether they press into the table, the board or a peg."""

import math
from collections.abc import Collection
from itertools import compress, product

import numpy as np

from sim.boards import Board, letter
from sim.bodies.so101_links import ARM_PARTS, HAND, HAND_PARTS, JAW, UPPER_ARM, Part
from sim.contacts import fence
from sim.contacts.disk import Disk
from sim.transforms import Array, applied, inverse

GIVE_MM = 1.5
"""The play and spring of the arm take up this much before a touch becomes a blow."""
STRAIN_N = 2.5
"""A hole may rub on its peg, but not be pressed against it this hard from a pad's side."""
STRAIN_MM = 4.0
"""How far that bends the arm."""

_BASE_RADIUS_MM = 150.0
"""No peg stands this near the base."""
_TALLEST_DISK_MM = 60.0
LODGED_ABOVE_TIP_MM = 20.0
_DRAG_N = 5.4
"""The limit like `STRAIN_N` along the pads, which is all that their friction can hold."""


def _points_mm(per_edge: int) -> Array:
    """Returns a grid through each part, to be placed by the gripper's frame and the jaw's at once."""
    return np.array(
        [
            np.roll([*point_mm, 1, 0, 0, 0, 0], 4 * (part.link - HAND))
            for part in HAND_PARTS
            for point_mm in product(*np.linspace(part.low_mm, part.high_mm, per_edge).T)
        ]
    )


def _envelope(link: int) -> tuple[Part, list[Part]]:
    parts = [part for part in HAND_PARTS if part.link == link]
    low_mm = np.min([part.low_mm for part in parts], axis=0).tolist()
    high_mm = np.max([part.high_mm for part in parts], axis=0).tolist()
    return Part("envelope", link, low_mm, high_mm), parts


_CORNERS_MM, _GRID_MM, _FINE_GRID_MM = _points_mm(2), _points_mm(3), _points_mm(7)
_SWINGING_PARTS = [part for part in ARM_PARTS if part.link >= UPPER_ARM]
"""The base and the shoulder never leave their place."""
_ARM_CORNERS_MM = np.array(
    [
        np.roll([*corner_mm, 1, *[0] * 8], 4 * (part.link - UPPER_ARM))
        for part in _SWINGING_PARTS
        for corner_mm in product(*zip(part.low_mm, part.high_mm, strict=True))
    ]
)
_ENVELOPES = [_envelope(HAND), _envelope(JAW)]


def hand_points_mm(frames: Array, *, fine: bool = False) -> Array:
    """Returns points all through the gripper.

    A tilted disk's rim could pass between any but the `fine` ones.
    """
    grid_mm = _FINE_GRID_MM if fine else _GRID_MM
    return np.asarray(grid_mm.dot(frames[HAND:, :3].transpose(0, 2, 1).reshape(8, 3)))


def lowest_of_hand_mm(frames: Array) -> float:
    heights_mm: list[float] = _CORNERS_MM.dot(frames[HAND:, 2].ravel()).tolist()
    return min(heights_mm)


def lowest_of_arm_mm(frames: Array) -> float:
    """Returns the height of the lowest part of the arm, gripper aside, that anything could meet."""
    return float(_undersides_mm(frames).min())


def _undersides_mm(frames: Array) -> Array:
    """Returns the height of each swinging part's lowest point.

    It is infinite for a part that is high over the arm's own base.
    """
    x_mm, y_mm, z_mm = (
        _ARM_CORNERS_MM.dot(frames[UPPER_ARM:HAND, axis].ravel()).reshape(-1, 8)
        for axis in range(3)
    )
    lowest_mm = z_mm.min(axis=1)
    is_over_base = np.hypot(x_mm, y_mm).max(axis=1) < _BASE_RADIUS_MM
    return np.where(is_over_base & (lowest_mm > _TALLEST_DISK_MM), np.inf, lowest_mm)


def struck_side(disk: int, peg: int) -> str:
    """Words the collision of a disk with the side of a peg."""
    return f"disk {disk} struck the side of peg {letter(peg)}"


def is_strain(force_n: Array, hand: Array) -> bool:
    """Says whether this level force between a held disk and its peg amounts to a collision."""
    (x_n, y_n), (to_x, to_y) = force_n.tolist(), hand[:2, 0].tolist()
    across_n, along_n = x_n * to_x + y_n * to_y, y_n * to_x - x_n * to_y
    return math.hypot(across_n / STRAIN_N, along_n / _DRAG_N) > 1


def _may_meet(
    part: Part, link: list[list[float]], place_mm: list[float], top_mm: float, radius_mm: float
) -> bool:
    """Says whether an upright rod may meet a part. Quick, and wrong only by saying that it may.

    `link` is the frame of the part's link. The rod runs down from `top_mm` without end.
    """
    to_x, to_y, to_z, _ = link
    x_mm, y_mm, z_mm = place_mm[0] - to_x[3], place_mm[1] - to_y[3], top_mm - to_z[3]
    enters_mm, leaves_mm = 0.0, 1e9
    for axis in range(3):
        at_mm = x_mm * to_x[axis] + y_mm * to_y[axis] + z_mm * to_z[axis]
        rise = to_z[axis] or 1e-12
        first_mm = (at_mm - part.high_mm[axis] - radius_mm) / rise
        last_mm = (at_mm - part.low_mm[axis] + radius_mm) / rise
        if rise < 0:
            first_mm, last_mm = last_mm, first_mm
        enters_mm = first_mm if first_mm > enters_mm else enters_mm
        leaves_mm = last_mm if last_mm < leaves_mm else leaves_mm
        if enters_mm > leaves_mm:
            return False
    return True


class FixedThings:
    """Finds the arm's collisions with the table, the board and the pegs."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._radius_mm = board.design.peg_diameter_mm / 2
        self._axes_mm = board.axes_mm.tolist()
        self._top_ball_mm = board.peg_balls_mm.item(0, 0, 2)

    def struck(self, frames: Array, lowest_mm: float) -> set[str]:
        """Returns what the gripper is pressing into."""
        board, strikes = self._board, set()
        if lowest_mm < board.top_mm - GIVE_MM:
            points_mm = hand_points_mm(frames)
            floors_mm = board.covers(points_mm) * board.top_mm
            deepest = np.argmax(floors_mm - points_mm[:, 2])
            if points_mm[deepest, 2] < floors_mm[deepest] - GIVE_MM:
                strikes.add(f"the hand struck the {'board' if floors_mm[deepest] else 'table'}")
        if lowest_mm < board.design.fence_mm and fence.depth_mm(board, hand_points_mm(frames)) > 0:
            strikes.add("the hand struck the fence")
        top_mm, radius_mm = self._top_ball_mm, self._radius_mm
        for link, (envelope, parts) in zip(frames[HAND:].tolist(), _ENVELOPES, strict=True):
            for peg, axis_mm in enumerate(self._axes_mm):
                if _may_meet(envelope, link, axis_mm, top_mm, radius_mm):
                    strikes.update(
                        f"the {part.name} struck peg {letter(peg)}"
                        for part in parts
                        if _may_meet(part, link, axis_mm, top_mm, radius_mm)
                        and self._gap_mm(part, frames[part.link], peg) < 0
                    )
        return strikes

    def struck_by_arm(self, frames: Array, disks: Collection[Disk]) -> set[str]:
        """Returns what the upper arm, the forearm and the wrist are pressing into."""
        board, strikes = self._board, set[str]()
        highest_mm = board.tip_mm + LODGED_ABOVE_TIP_MM
        if _ARM_CORNERS_MM.dot(frames[UPPER_ARM:HAND, 2].ravel()).min() > highest_mm:
            return strikes
        are_low = _undersides_mm(frames) <= highest_mm
        for part in compress(_SWINGING_PARTS, are_low):
            link = frames[part.link]
            corners_mm = applied(
                link, np.array([*product(*zip(part.low_mm, part.high_mm, strict=True))])
            )
            for (*_, z_mm), on_board in zip(corners_mm, board.covers(corners_mm), strict=True):
                if z_mm < on_board * board.top_mm - GIVE_MM:
                    strikes.add(f"the {part.name} struck the {'board' if on_board else 'table'}")
            for peg, axis_mm in enumerate(self._axes_mm):
                may_meet = _may_meet(
                    part, link.tolist(), axis_mm, self._top_ball_mm, self._radius_mm
                )
                if may_meet and self._gap_mm(part, link, peg) < 0:
                    strikes.add(f"the {part.name} struck peg {letter(peg)}")
            lowest_mm = corners_mm[:, 2].min()
            for disk in disks:
                if disk.centre_mm[2] + disk.half_height_mm < lowest_mm:
                    continue
                local_mm = applied(inverse(link) @ disk.pose, disk.skin_mm)
                if ((local_mm > part.low_mm) & (local_mm < part.high_mm)).all(axis=1).any():
                    strikes.add(f"the {part.name} struck disk {disk.number}")
        return strikes

    def _gap_mm(self, part: Part, link: Array, peg: int) -> float:
        local_mm = (self._board.peg_balls_mm[peg] - link[:3, 3]) @ link[:3, :3]
        outside_mm = local_mm - local_mm.clip(part.low_mm, part.high_mm)
        return float((np.sqrt((outside_mm**2).sum(axis=1)) - self._board.peg_ball_radii_mm).min())
