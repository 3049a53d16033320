"""Models contact by rules for a machine that carries parallel jaws, a suction cup or a magnet.

Whatever the tool meets pushes it aside. That is a touch while the machine's play and spring can
take it up, and beyond that a blow.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.boards import Board
from sim.contacts import landing, loose, machine_links, tool_grasp
from sim.contacts.disk import EDGE_MM, Disk
from sim.contacts.ruled import RuledDisks
from sim.contacts.strikes import struck_side
from sim.contacts.tool_shape import Solid, ToolShape
from sim.devices.device import Jaws, Stance, Tool
from sim.scene import Block, Pose
from sim.transforms import Array, applied, inverse

_GRIP_GIVE_MM = 2.0
"""Rubber pads, or a cup's bellows, let a disk be pushed this far."""
_TORN_OUT_MM = 6.0
_OPENED_MM = 0.1


@dataclass(frozen=True)
class Touching:
    """Where one step of contact leaves the tool, and what it struck."""

    tool: Pose
    gap_mm: float
    """Where the tool and its jaws really are."""
    strikes: frozenset[str] = frozenset()
    forced_mm: Array | None = None
    """How far a blow holds the tool back, beyond the machine's give."""


class ToolContacts(RuledDisks):
    """The contact model for every machine but the SO-101."""

    def __init__(self, board: Board, tool: Tool, give_mm: float, rng: np.random.Generator) -> None:
        super().__init__(board, rng)
        self.shape = ToolShape(tool)
        self._tool = tool
        self._give_mm = give_mm
        self._squash_mm = 0.0 if isinstance(tool, Jaws) else tool.squash_mm
        self._pressed: set[int] = set()
        """Disks that the tool has come down on top of."""
        self._lowest_mm = self._gap_mm = math.inf
        self._slipped_at_mm = 0.0
        self._push_mm = np.zeros(3)
        self._strikes: set[str] = set()

    def offer(self, disk: int, diameter_mm: float, in_hand: Pose) -> None:
        """Has a person hold a disk to the tool, and catch it if the tool lets go."""
        self._hold(self._add(disk, diameter_mm, in_hand, None), in_hand)
        self._steadied = self._on_tip = self.disturbed = True

    def take_two(self) -> bool:
        lower = self._beneath_held()
        if lower is None or not isinstance(self._tool, Jaws):
            return False
        self._swap_for(lower)
        self._hold(lower, self._in_hand)
        return True

    def step(self, stance: Stance) -> Touching:
        """Lets the tool at that stance take, carry, release or push the disks."""
        self._push_mm, self._strikes, self.disturbed = np.zeros(3), set(), False
        if self._held is None:
            self._try_to_take(stance)
        elif self._has_opened(stance, self._held.diameter_mm) and not self._steadied:
            if not isinstance(self._tool, Jaws):  # A face that lets go is still on top of its disk.
                self._pressed.add(self._held.number)
            self._let_go(self._held)
        self._gap_mm = max(stance.gap_mm, self._held.diameter_mm if self._held else 0)
        if self._held:
            self._carry(self._held, stance.tool)

        corners_mm = self.shape.corners_mm(self._pushed(stance.tool), self._gap_mm)
        lowest_mm = float(corners_mm[:, 2].min())
        if lowest_mm <= self._board.tip_mm:
            with self._stacks_sliding(self._strikes):
                self._meet_disks(stance.tool, lowest_mm)
            self._meet_floor(corners_mm)
            pose = self._pushed(stance.tool)
            self._strikes |= self.shape.pegs_struck(self._board, pose, self._gap_mm)
        else:
            self._pressed = set()
        self._meet_tilted_disks(stance.tool)
        self._lowest_mm = lowest_mm
        strikes = frozenset(self._strikes)
        return Touching(self._pushed(stance.tool), self._gap_mm, strikes, self._forced_mm())

    def struck_by_links(
        self, blocks: Sequence[Block], standing: NDArray[np.bool_]
    ) -> frozenset[str]:
        """Returns what the rest of the machine is pressing into."""
        lying = [disk for disk in self._disks.values() if not self._is_carried(disk)]
        return frozenset(machine_links.struck_by_links(blocks, standing, self._board, lying))

    def _has_opened(self, stance: Stance, diameter_mm: float) -> bool:
        if isinstance(self._tool, Jaws):
            return stance.gap_mm > diameter_mm + _OPENED_MM
        return not stance.pulling

    def _try_to_take(self, stance: Stance) -> None:
        self._slipped = self._slipped and not self._has_opened(stance, self._slipped_at_mm)
        if self._slipped:
            return
        # Jaws meet the widest disk first, and a face the highest.
        by_jaws = isinstance(self._tool, Jaws)
        order = sorted(self._level(), key=lambda d: d.diameter_mm if by_jaws else d.top_mm)
        for disk in reversed(order):
            if (gripped := self._gripped(disk, stance)) is not None:
                self._riders = [d for d in self._stack(disk.peg) if d.top_mm > disk.top_mm]
                disk.pose = gripped
                self._hold(disk, inverse(stance.tool) @ gripped)
                self._off_the_table = disk.peg is None
                return

    def _level(self) -> list[Disk]:
        """Gives the disks that lie level, on a peg or off it."""
        flat = [d for d in self._loose() if d.tilt_rad < loose.LEVEL_RAD and self._lies_free(d)]
        return self._resting() + flat

    def _meet_tilted_disks(self, free: Pose) -> None:
        if not (disks := self._loose()):
            return
        tips = self.shape.tips
        skin_mm = np.vstack(
            [tip.skin_mm + np.array([tip.side * self._gap_mm / 2, 0, 0]) for tip in tips]
        )
        points_mm, level = applied(self._pushed(free), skin_mm), self._level()
        for disk in self._within_reach(disks, points_mm):
            if (
                disk not in level
                and self._touch_loose(disk, points_mm) > self._give_mm + _GRIP_GIVE_MM
            ):
                self._strikes.add(f"the {tips[0].name} struck disk {disk.number}")

    def _gripped(self, disk: Disk, stance: Stance) -> Pose | None:
        """Gives the pose in which the disk comes to lie if the tool takes it now, or None if it cannot."""
        tool, pose, gripped = self._tool, stance.tool, disk.pose.copy()
        if isinstance(tool, Jaws):
            if not stance.gap_mm <= disk.diameter_mm < self._gap_mm or disk.number in self._pressed:
                return None
            off_mm = tool_grasp.off_centre_mm(pose, disk)
            if abs(off_mm) > disk.diameter_mm / 2 or not tool_grasp.pads_reach(tool, pose, disk):
                return None
            gripped[:2, 3] -= off_mm * pose[:2, 0]
            return gripped
        if not stance.pulling or self._pressed - {disk.number}:
            return None
        if not tool_grasp.face_holds(tool, pose, disk, self._board.design.hole_mm):
            return None
        gripped[2, 3] += pose[2, 3] - disk.top_mm
        return gripped

    def _hold(self, disk: Disk, in_hand: Pose) -> None:
        self._held, self._in_hand, self._on_tip = disk, in_hand, False
        self._slipped_at_mm, self._off_the_table = disk.diameter_mm, False

    def _carry(self, disk: Disk, pose: Pose) -> None:
        board, before_mm, was_above = self._board, disk.centre_mm, self._is_above_tips(disk)
        disk.pose, self._on_tip = pose.dot(self._in_hand), False
        peg, off_axis_mm = board.nearest_peg(disk.centre_mm)
        if board.design.is_mat:
            disk.peg = self._place_under(disk, self._give_mm + _GRIP_GIVE_MM, self._strikes)
            if disk.peg is not None:
                self._slide_along_peg(disk, disk.peg, pose)
        elif self._off_the_table:
            self._strikes |= self._carry_off_the_table(disk, self._give_mm + _GRIP_GIVE_MM)
        elif self._is_above_tips(disk):
            disk.peg = None
        elif disk.peg is not None or (was_above and self._threads(disk, off_axis_mm)):
            disk.peg = peg if disk.peg is None else disk.peg
            self._slide_along_peg(disk, disk.peg, pose)
        elif off_axis_mm < (disk.diameter_mm + board.design.peg_diameter_mm) / 2:
            if was_above:
                self._press_on_tip(disk)
            else:
                self._strikes.add(struck_side(disk.number, peg))
                self._lose_grip()
        self._bring_riders(disk, before_mm)

    def _slide_along_peg(self, disk: Disk, peg: int, pose: Pose) -> None:
        board, tool = self._board, self._tool
        depth_mm = board.tip_mm - disk.underside_mm
        self._push_mm[:2] = landing.push_from_peg_mm(board, peg, disk.centre_mm, depth_mm)
        sunk_mm = max(self._seat_mm(peg) - disk.pose.item(2, 3), 0)
        self._push_mm[2] = sunk_mm
        disk.move_by(self._push_mm)

        strain_mm = math.hypot(*self._push_mm[:2]) - self._give_mm
        if strain_mm > _GRIP_GIVE_MM:
            self._strikes.add(struck_side(disk.number, peg))
        slid_mm = sunk_mm - self._give_mm - self._squash_mm
        if slid_mm > 0 and isinstance(tool, Jaws):
            self._push_mm[2] -= slid_mm
            self._in_hand = self._in_hand.copy()
            self._in_hand[:3, 3] += pose[2, :3] * slid_mm
            if not tool_grasp.pads_reach(tool, self._pushed(pose), disk):
                self._lose_grip()
        elif slid_mm > 0:
            self._strikes.add(f"the {self.shape.tips[0].name} struck disk {disk.number}")
        if strain_mm > _TORN_OUT_MM:
            self._lose_grip()

    def _press_on_tip(self, disk: Disk) -> None:
        self._on_tip = True
        self._push_mm[2] = self._board.tip_mm - disk.underside_mm
        disk.move_by(self._push_mm + np.array([0, 0, 1e-9]))
        if self._push_mm[2] > self._give_mm + self._squash_mm + _GRIP_GIVE_MM:
            self._lose_grip()

    def _lose_grip(self) -> None:
        if not self._steadied:
            self.let_slip()

    def _meet_disks(self, free: Pose, lowest_mm: float) -> None:
        was_pressed, self._pressed = self._pressed, set()
        # Jaws that have lost their disk are closed where it lies, which is no new blow.
        if self._slipped and isinstance(self._tool, Jaws):
            return
        within_reach = [disk for disk in self._level() if disk.top_mm > lowest_mm]
        within_reach.sort(key=lambda disk: -disk.top_mm)
        fall_mm = max(self._lowest_mm - lowest_mm, 0)
        for disk in within_reach:
            for tip in self.shape.tips:
                self._meet(disk, tip, free, math.inf if disk.number in was_pressed else fall_mm)

    def _meet(self, disk: Disk, tip: Solid, free: Pose, fall_mm: float) -> None:
        """Lets one tip push a disk from the side, or land on it from above."""
        slid_mm = (tip.side * self._gap_mm / 2, 0, 0)
        points_mm = applied(self._pushed(free), tip.skin_mm + slid_mm) - disk.centre_mm
        depths_mm = disk.thickness_mm / 2 - points_mm[:, 2]
        overlaps_mm = disk.diameter_mm / 2 - np.hypot(points_mm[:, 0], points_mm[:, 1])
        inside = (depths_mm > 0) & (depths_mm < disk.thickness_mm) & (overlaps_mm > 0)
        if not inside.any():
            return
        deepest = int(np.argmax(overlaps_mm * inside))
        depth_mm, overlap_mm = float(depths_mm[inside].max()), float(overlaps_mm[deepest])
        if depth_mm <= fall_mm + 0.1 and (overlap_mm > EDGE_MM or fall_mm == math.inf):
            self._pressed.add(disk.number)
            self._push_mm[2] += depth_mm
            is_blow = self._push_mm[2] > self._give_mm + self._squash_mm
        else:
            towards_mm = points_mm[deepest, :2]
            disk.move_by(-towards_mm * overlap_mm / max(math.hypot(*towards_mm), 1e-6))
            if disk.peg is None:
                clear = loose.resting(self._board, disk, disk.centre_mm, self._resting())
                back_mm = clear[:2, 3] - disk.centre_mm[:2]
            else:
                back_mm = landing.push_from_peg_mm(self._board, disk.peg, disk.centre_mm)
            disk.move_by(back_mm)
            self._push_mm[:2] += back_mm
            is_blow = math.hypot(*back_mm) > self._give_mm + _GRIP_GIVE_MM
        if is_blow:
            self._strikes.add(f"the {tip.name} struck disk {disk.number}")

    def _meet_floor(self, corners_mm: Array) -> None:
        board = self._board
        if corners_mm[:, 2].min() >= board.top_mm:
            return
        floors_mm = board.covers(corners_mm) * board.top_mm
        deepest = np.argmax(floors_mm - corners_mm[:, 2])
        depth_mm = float(floors_mm[deepest] - corners_mm[deepest, 2])
        self._push_mm[2] = max(self._push_mm[2], depth_mm)
        if depth_mm > self._give_mm + self._squash_mm:
            self._strikes.add(f"the tool struck the {'board' if floors_mm[deepest] else 'table'}")

    def _pushed(self, free: Pose) -> Pose:
        pose = free.copy()
        pose[:3, 3] += self._push_mm
        return pose

    def _forced_mm(self) -> Array | None:
        beyond_mm = math.hypot(*self._push_mm) - self._give_mm - self._squash_mm
        if not self._strikes or beyond_mm <= 0:
            return None
        return np.asarray(self._push_mm * beyond_mm / math.hypot(*self._push_mm))
