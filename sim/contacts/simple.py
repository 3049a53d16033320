"""Models the SO-101's contacts by rules: grasp, seat, lodge, drop, collide.

The tolerances were measured in MuJoCo.

A disk travels only because the jaws closed on it, seats only if its hole came down over a peg,
and stays off-centre where it was let go.
"""

import math

import numpy as np

from sim.boards import Board
from sim.bodies.so101_links import FINGER_FACE_X_MM, HAND, JAW, So101Body
from sim.contacts import landing
from sim.contacts.disk import Disk
from sim.contacts.fingers import Fingers
from sim.contacts.grasp import Jaws, holding_force_n
from sim.contacts.interface import Drive, Outcome
from sim.contacts.ruled import RuledDisks
from sim.contacts.springs import UP, Give
from sim.contacts.strikes import (
    GIVE_MM,
    FixedThings,
    hand_points_mm,
    is_strain,
    lowest_of_hand_mm,
    struck_side,
)
from sim.scene import Pose
from sim.transforms import Array, inverse, placed, turned

_OPENED_DEG = 0.2
_SCRAPING_MM = 1.0
"""A disk that is lifted past a peg may press into it this far, which takes about half a newton."""
_MOST_LEAN_MM = 7.0
"""The jaw's face meets no disk while the tips are further than this from closing on it."""
_ALREADY_SHUT_MM = 12.0
"""Jaws that are this much narrower than a disk did not close on it, and can only push it."""
_TWISTED_OUT_RAD = math.radians(45)


class SimpleContacts(RuledDisks):
    """The contact model that moves the SO-101's disks by rules."""

    def __init__(self, board: Board, body: So101Body, rng: np.random.Generator) -> None:
        super().__init__(board, rng)
        self._body = body
        self._jaws = Jaws(body)
        self._fingers = Fingers()
        self._fixed_things = FixedThings(board)
        self._jaw_in_hand = np.eye(4)
        self._stop_deg = 0.0
        """Where the held disk stops the jaw."""
        self._dragged_mm = np.zeros(2)

    def move_board(self, board: Board) -> None:
        super().move_board(board)
        self._fixed_things = FixedThings(board)

    def take_two(self) -> bool:
        if (lower := self._beneath_held()) is None:
            return False
        self._swap_for(lower)
        in_hand = self._in_hand.copy()
        in_hand[0, 3] = FINGER_FACE_X_MM + lower.diameter_mm / 2
        self._hold(lower, in_hand, self._jaws.stop_deg(lower, in_hand))
        return True

    def offer(self, disk: int, diameter_mm: float, in_hand: Pose) -> None:
        """Has a person hold a disk against the fixed finger, and catch it if the jaws open."""
        ring = self._add(disk, diameter_mm, in_hand, None)
        self._hold(ring, in_hand, self._jaws.stop_deg(ring, in_hand))
        self._steadied = True

    def step(self, duration_s: float, drive: Drive) -> Outcome:
        angles_deg, frames, jaw_deg = drive.angles_deg, drive.frames, drive.angles_deg.item(5)
        if self._held is None:
            self._try_to_grasp(frames[HAND], jaw_deg)
        elif jaw_deg > self._stop_deg + _OPENED_DEG and not self._steadied:
            self._let_go(self._held)

        strikes: set[str] = set()
        if held := self._held:
            angles_deg, frames = self._carry(held, drive, strikes)
        self._fingers.move_to(lowest_of_hand_mm(frames))
        if not drive.guided and self._fingers.lowest_mm <= self._board.tip_mm:
            with self._stacks_sliding(strikes):
                strikes.update(self._hand_strikes(frames))
        if not drive.guided:
            strikes |= self._meet_loose_disks(frames)
            lying = [disk for disk in self._disks.values() if not self._is_carried(disk)]
            strikes |= self._fixed_things.struck_by_arm(frames, lying)
        return Outcome(angles_deg, frames, frozenset(strikes))

    def _try_to_grasp(self, hand: Pose, jaw_deg: float) -> None:
        if self._slipped and jaw_deg <= self._stop_deg:
            return
        self._slipped = False
        gap_mm = self._jaws.gap_mm(jaw_deg)
        candidates = [
            disk
            for disk in self._disks.values()
            if -_MOST_LEAN_MM <= disk.diameter_mm - gap_mm <= _ALREADY_SHUT_MM
            and (self._fingers.are_beside(disk) if disk.peg is not None else self._lies_free(disk))
        ]
        for disk in sorted(candidates, key=lambda disk: -disk.diameter_mm):
            shift_mm = self._jaws.closing_shift_mm(hand, jaw_deg, disk)
            if shift_mm is None:
                continue
            gripped = disk.pose.copy()
            gripped[:2, 3] += shift_mm
            in_hand = inverse(hand) @ gripped
            if jaw_deg <= (stop_deg := self._jaws.stop_deg(disk, in_hand)):
                self._riders = [d for d in self._stack(disk.peg) if d.top_mm > disk.top_mm]
                disk.pose = gripped
                self._hold(disk, in_hand, stop_deg)
                self._off_the_table = disk.peg is None
                return

    def _meet_loose_disks(self, frames: Array) -> set[str]:
        if not (disks := self._loose()):
            return set()
        points_mm = hand_points_mm(frames, fine=True)
        return {
            f"a finger struck disk {disk.number}"
            for disk in self._within_reach(disks, points_mm)
            if self._touch_loose(disk, points_mm) > GIVE_MM
        }

    def _hold(self, disk: Disk, in_hand: Pose, stop_deg: float) -> None:
        self._held, self._in_hand, self._on_tip = disk, in_hand, False
        self._off_the_table = False
        self._stop_deg, self._jaw_in_hand = stop_deg, self._jaws.in_hand(stop_deg)

    def _carry(self, disk: Disk, drive: Drive, strikes: set[str]) -> tuple[Array, Array]:
        """Moves the held disk with the gripper, and returns the arm's resulting angles and frames."""
        before_mm = disk.centre_mm
        was_above = self._is_above_tips(disk)
        disk.pose = drive.frames[HAND].dot(self._in_hand)
        bend_deg = self._meet_peg(disk, drive, was_above, strikes)
        self._bring_riders(disk, before_mm)

        angles_deg = drive.angles_deg.copy()
        angles_deg[5] = max(angles_deg[5], self._stop_deg)
        if bend_deg is not None:
            angles_deg[:5] += bend_deg
        if bend_deg is not None or angles_deg[5] > self._stop_deg:
            return angles_deg, self._body.frames(angles_deg)
        frames = drive.frames.copy()
        frames[JAW] = frames[HAND].dot(self._jaw_in_hand)
        return angles_deg, frames

    def _meet_peg(
        self, disk: Disk, drive: Drive, was_above: bool, strikes: set[str]
    ) -> Array | None:
        """Lets the held disk meet any peg, and returns how far that bends each joint, if at all."""
        if self._off_the_table and self._board.solid_pegs:
            strikes |= self._carry_off_the_table(disk, _SCRAPING_MM)
            return None
        if not self._on_tip:
            self._dragged_mm = np.zeros(2)
        board, self._on_tip = self._board, False
        if board.design.is_mat and not drive.guided:
            disk.peg = place = self._place_under(disk, GIVE_MM, strikes)
            return None if place is None else self._slide_along_peg(disk, place, drive, strikes)
        if drive.guided or self._is_above_tips(disk):
            disk.peg = None
            return None
        peg, off_axis_mm = board.nearest_peg(disk.centre_mm)
        if disk.peg is not None or (was_above and self._threads(disk, off_axis_mm)):
            disk.peg = peg
            return self._slide_along_peg(disk, peg, drive, strikes)
        if off_axis_mm < (disk.diameter_mm + board.design.peg_diameter_mm) / 2:
            if was_above:
                return self._press_on_tip(disk, peg, drive)
            strikes.add(struck_side(disk.number, peg))
            self.let_slip()
        return None

    def _slide_along_peg(
        self, disk: Disk, peg: int, drive: Drive, strikes: set[str]
    ) -> Array | None:
        """Lets the peg push the gripper aside, and the stack hold it up until the pads slide."""
        board, hand, bend_deg = self._board, drive.frames[HAND], None
        depth_mm = board.tip_mm - disk.underside_mm
        push_mm = landing.push_from_peg_mm(board, peg, disk.centre_mm, depth_mm)
        if strain_mm := math.hypot(*push_mm.tolist()):
            x, y = (push_mm / strain_mm).tolist()
            give = Give(drive, disk.centre_mm, (x, y, 0.0))
            bend_deg = give.bend_deg(strain_mm)
            disk.move_by(push_mm)
            if is_strain(push_mm / give.mm_per_n, hand):
                strikes.add(struck_side(disk.number, peg))
        sunk_mm = self._seat_mm(peg) - disk.pose.item(2, 3)
        if sunk_mm <= 0:
            return bend_deg
        give = Give(drive, disk.centre_mm, UP)
        held_up_mm = min(sunk_mm, holding_force_n(drive) * give.mm_per_n)
        disk.move_by(np.array([0, 0, sunk_mm]))
        if sunk_mm > held_up_mm:
            self._in_hand = self._in_hand.copy()
            self._in_hand[:3, 3] += hand[2, :3] * (sunk_mm - held_up_mm)
            if not (self._steadied or self._jaws.pads_reach(hand, self._stop_deg, disk)):
                self.let_slip()
        return give.bend_deg(held_up_mm) + (0 if bend_deg is None else bend_deg)

    def _press_on_tip(self, disk: Disk, peg: int, drive: Drive) -> Array | None:
        """Lets the tip hold the gripper up. Past what the pads can bear, the disk pivots and is lost."""
        board, hand, self._on_tip = self._board, drive.frames[HAND], True
        depth_mm = max(board.tip_mm - disk.underside_over_mm(board.axes_mm[peg]), 0)
        x_mm, y_mm = offset_mm = disk.centre_mm[:2] - board.axes_mm[peg]
        heading_rad = math.atan2(y_mm, x_mm)
        nearest_mm = min(math.hypot(x_mm, y_mm), math.hypot(*(offset_mm + self._dragged_mm)))
        lever_mm = max(nearest_mm, board.design.hole_mm / 2)
        askew = math.sin(heading_rad - math.atan2(hand[1, 0], hand[0, 0]))
        give = Give(drive, disk.centre_mm, UP)
        # Measured in MuJoCo: gripped at 45°, a disk bears twice as much before it pivots.
        tilt_bonus = 1 + 2 * (1 - hand.item(2, 2) ** 2)
        borne_mm = tilt_bonus * holding_force_n(drive, lever_mm * askew) * give.mm_per_n
        if depth_mm > borne_mm and not self._steadied:
            turn_rad = (depth_mm - borne_mm) / lever_mm * math.cos(disk.tilt_rad) ** 2
            pivot = placed((0, 0, 0), 0, min(turn_rad, _TWISTED_OUT_RAD), heading_rad)
            disk.pose[:3, :3] = (pivot @ turned(2, -heading_rad) @ disk.pose)[:3, :3]
            self._in_hand, depth_mm = inverse(hand) @ disk.pose, borne_mm
        disk.move_by(np.array([0, 0, depth_mm]))
        if disk.tilt_rad >= _TWISTED_OUT_RAD:
            self.let_slip()
            return None
        # An arm that is held up also bends outwards, which can drag the hole over the tip.
        bend_deg = give.bend_deg(depth_mm)
        bent_hand = self._body.frames(drive.angles_deg + np.append(bend_deg, 0))[HAND]
        self._dragged_mm = (bent_hand @ self._in_hand)[:2, 3] - disk.centre_mm[:2]
        disk.move_by(self._dragged_mm)
        if board.nearest_peg(disk.centre_mm)[1] <= board.design.clearance_mm:
            disk.peg, self._on_tip = peg, False
        return bend_deg

    def _hand_strikes(self, frames: Array) -> set[str]:
        strikes = self._fixed_things.struck(frames, self._fingers.lowest_mm)
        # Jaws that have lost their disk are closed where it lies, which is no new blow.
        resting = [] if self._slipped else self._resting()
        return strikes | self._fingers.meet(self._board, frames, resting)
