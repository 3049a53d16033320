"""Keeps the disks for the models that work by rules: on a peg, in the tool, riding, or fallen."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from sim.boards import Board
from sim.contacts import balance, landing, loose
from sim.contacts.disk import Disk
from sim.contacts.strikes import struck_side
from sim.scene import Pose
from sim.transforms import Array, inverse, placed

_WELL_CLEAR_MM = 4.0
_LOW_FALL_MM = 15.0
"""A disk that is let go no higher than this above the board lies flat where it falls."""


class RuledDisks:
    """The part that the SO-101's rules and the other machines' rules have in common."""

    def __init__(self, board: Board, rng: np.random.Generator) -> None:
        self._board = board
        self._rng = rng
        self._disks: dict[int, Disk] = {}
        self._held: Disk | None = None
        self._in_hand = np.eye(4)
        self._riders: list[Disk] = []
        """Disks that lay on the held one."""
        self._slipped = False
        """Whether the tool has lost its disk, and can take none until it has opened."""
        self._steadied = False
        """Whether a person keeps the held disk from falling."""
        self._on_tip = False
        self._off_the_table = False
        """Whether the held disk was taken loose, and has not yet been level above the tips."""
        self._left_in_tool: set[int] = set()
        """Loose disks that came to rest where the tool is. It passes through them until it is clear."""
        self._heading_rad = 0.0
        """The way in which the held disk is being carried."""
        self.disturbed = True
        """Whether something other than the tool has moved a disk or the board."""

    @property
    def poses(self) -> Mapping[int, Pose]:
        return {number: disk.pose for number, disk in self._disks.items()}

    @property
    def held(self) -> int | None:
        return self._held.number if self._held else None

    def put(self, disk: int, pose: Pose) -> None:
        self.remove(disk)
        self._add(disk, self._board.diameter_mm(disk), pose, landing.peg_through(self._board, pose))
        self._left_in_tool.add(disk)

    def remove(self, disk: int) -> None:
        self._disks.pop(disk, None)
        self.disturbed = True
        self._riders = [rider for rider in self._riders if rider.number != disk]
        if self._held and self._held.number == disk:
            self._held, self._slipped, self._steadied = None, True, False
            self._drop_all(self._riders)

    def move_board(self, board: Board) -> None:
        knock = board.slab.pose @ inverse(self._board.slab.pose)
        for disk in self._disks.values():
            if not self._is_carried(disk) and self._board.covers(disk.centre_mm):
                disk.pose = knock @ disk.pose
        self._board, self.disturbed = board, True

    def let_slip(self) -> None:
        if self._held:
            self._slipped = self.disturbed = True
            self._let_go(self._held)

    def drop(self, rng: np.random.Generator) -> None:
        if disk := self._held:
            pose = loose.dropped(self._board, disk, self._heading_rad, self._resting(), rng)
            self.put(disk.number, pose)

    def _add(self, number: int, diameter_mm: float, pose: Pose, peg: int | None) -> Disk:
        thickness_mm = self._board.design.disk_thickness_mm
        self._disks[number] = Disk(number, diameter_mm, thickness_mm, pose, peg)
        return self._disks[number]

    def _beneath_held(self) -> Disk | None:
        stack = self._stack(self._held.peg) if self._held else []
        return stack[-1] if stack else None

    def _swap_for(self, lower: Disk) -> None:
        """Puts that disk where the held one is, as if the tool had come down a level too far."""
        upper = self._held
        assert upper is not None
        lower.pose = upper.pose
        self._riders = [upper, *self._riders]
        for rider in self._riders:
            rider.move_by(np.array([0, 0, upper.thickness_mm]))

    def _bring_riders(self, held: Disk, from_mm: Array) -> None:
        x_mm, y_mm, _ = (held.centre_mm - from_mm).tolist()
        self._heading_rad = math.atan2(y_mm, x_mm)
        for rider in self._riders:
            rider.move_by(held.centre_mm - from_mm)
            rider.peg = held.peg

    def _is_above_tips(self, disk: Disk) -> bool:
        return self._on_tip or disk.underside_mm >= self._board.tip_mm

    def _threads(self, disk: Disk, off_axis_mm: float) -> bool:
        return off_axis_mm <= landing.tolerance_mm(self._board, disk.tilt_rad)

    def _let_go(self, disk: Disk) -> None:
        self._held = None
        self._drop_all([disk, *self._riders])

    def _drop_all(self, disks: list[Disk]) -> None:
        board, self._riders = self._board, disks
        while self._riders:
            disk = self._riders[0]
            if board.design.is_mat:
                fall_mm = disk.centre_mm[2] - self._seat_mm(board.nearest_peg(disk.centre_mm)[0])
                disk.move_by(balance.bounce_mm(fall_mm, self._rng))
            peg, off_axis_mm = board.nearest_peg(disk.centre_mm)
            above = disk.underside_mm >= board.tip_mm
            if disk.peg == peg or (above and self._threads(disk, off_axis_mm)):
                disk.move_by(landing.push_from_peg_mm(board, peg, disk.centre_mm))
                x_mm, y_mm, _ = disk.centre_mm
                disk.pose, disk.peg = placed((x_mm, y_mm, self._seat_mm(peg))), peg
            else:
                disk.pose, disk.peg = self._unseated(disk, peg), None
                self._left_in_tool.add(disk.number)
            self._riders = self._riders[1:]
        if board.design.is_mat:
            self._topple()

    @contextmanager
    def _stacks_sliding(self, strikes: set[str]) -> Iterator[None]:
        """Lets whatever is pushed on a mat meanwhile take the disks on it along, or topple them."""
        pegs = range(len(self._board.pegs)) if self._board.design.is_mat else ()
        stacks = [self._stack(peg) for peg in pegs]
        before = [[disk.pose for disk in stack] for stack in stacks]
        yield
        for stack, poses in zip(stacks, before, strict=True):
            if any(disk.pose is not pose for disk, pose in zip(stack, poses, strict=True)):
                balance.carry_along(stack, [pose[:3, 3] for pose in poses])
                strikes.update(f"a finger struck disk {disk.number}" for disk in self._topple())

    def _topple(self) -> list[Disk]:
        """Lays on the paper each disk of a mat that has lost its balance or left its place."""
        board, fallen = self._board, []
        for peg in range(len(board.pegs)):
            stack = self._stack(peg)
            if stack and landing.peg_through(board, stack[0].pose) is None:
                fallen += stack
            else:
                fallen += balance.toppling(stack)
        for disk in fallen:
            disk.peg = None
        for disk in fallen:
            if disk.pose.item(2, 3) > board.level_mm(0) + 1:
                lying = [other for other in self._loose() if other.top_mm < disk.top_mm - 1]
                disk.pose = loose.resting(board, disk, disk.centre_mm, self._resting() + lying)
                self._left_in_tool.add(disk.number)
        for disk in self._loose():  # One that comes to lie on a bare place is the start of a stack.
            disk.peg = landing.peg_through(board, disk.pose)
        return fallen

    def _place_under(self, disk: Disk, give_mm: float, strikes: set[str]) -> int | None:
        """Gives the place of a mat that a held disk is over, and adds any stack that it runs into."""
        board = self._board
        peg, off_axis_mm = board.nearest_peg(disk.centre_mm)
        if off_axis_mm <= board.design.clearance_mm and disk.underside_mm < board.tip_mm:
            return peg
        within_reach = [other for other in self._resting() if other.top_mm > disk.underside_mm]
        strikes.update(
            f"disk {disk.number} struck disk {other.number}"
            for other in within_reach
            if loose.overlap_mm(board, disk, disk.pose, [other]) > give_mm
        )
        return None

    def _unseated(self, disk: Disk, peg: int) -> Pose:
        board, rng = self._board, self._rng
        if disk.pose.item(2, 3) - disk.half_height_mm < board.top_mm + _LOW_FALL_MM:
            return loose.resting(board, disk, disk.centre_mm, self._resting())
        if board.solid_pegs and landing.lodges(board, disk.centre_mm, disk.diameter_mm, rng):
            return landing.lodged(board, peg, disk.centre_mm, rng)
        x_mm, y_mm = disk.centre_mm[:2] - board.axes_mm[peg]
        return loose.dropped(board, disk, math.atan2(y_mm, x_mm), self._resting(), rng)

    def _loose(self) -> list[Disk]:
        return [d for d in self._disks.values() if d.peg is None and not self._is_carried(d)]

    def _lies_free(self, disk: Disk) -> bool:
        """Says whether a tool can take this loose disk. One on a tip moves off as it is touched."""
        is_lodged = landing.hangs_on_tip(self._board, disk.pose)
        return not is_lodged and disk.number not in self._left_in_tool

    def _within_reach(self, disks: list[Disk], points_mm: Array) -> list[Disk]:
        """Gives those of some loose disks that a tool with these points may be touching."""
        near = [disk for disk in disks if loose.is_near(disk, points_mm, _WELL_CLEAR_MM)]
        self._left_in_tool -= {disk.number for disk in disks if disk not in near}
        return [disk for disk in near if disk.number not in self._left_in_tool]

    def _touch_loose(self, disk: Disk, points_mm: Array) -> float:
        """Lets the tool push a loose disk, and returns how much the disk could not give."""
        board, before = self._board, disk.pose
        was_lodged = landing.hangs_on_tip(board, before)
        resisted_mm = loose.touch(board, disk, points_mm, self._resting())
        if was_lodged and disk.pose is not before and loose.leaves_tip(board, disk):
            peg, off_axis_mm = board.nearest_peg(disk.centre_mm)
            disk.peg = peg if self._threads(disk, off_axis_mm) else None
            riders = self._riders
            self._drop_all([disk])
            self._riders = riders
        return resisted_mm

    def _carry_off_the_table(self, disk: Disk, give_mm: float) -> set[str]:
        """Returns the peg, if any, that a disk which was taken loose is being pressed into."""
        board = self._board
        if disk.underside_mm >= board.tip_mm and disk.tilt_rad < loose.LEVEL_RAD:
            self._off_the_table = False
        if loose.overlap_mm(board, disk, disk.pose) <= give_mm:
            return set()
        return {struck_side(disk.number, board.nearest_peg(disk.centre_mm)[0])}

    def _is_carried(self, disk: Disk) -> bool:
        return disk is self._held or disk in self._riders

    def _resting(self) -> list[Disk]:
        """Gives the disks that are on a peg, and not on their way anywhere."""
        return [d for d in self._disks.values() if d.peg is not None and not self._is_carried(d)]

    def _seat_mm(self, peg: int) -> float:
        """Gives the height at which the centre of the next disk on that peg comes to rest."""
        return self._board.level_mm(len(self._stack(peg)))

    def _stack(self, peg: int | None) -> list[Disk]:
        """Gives the disks that rest on a peg, from the bottom up."""
        return sorted((d for d in self._resting() if d.peg == peg), key=lambda disk: disk.top_mm)
