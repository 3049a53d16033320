"""Watches the disks and records what really happened, whichever contact model moves them."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from sim.boards import Board, letter
from sim.contacts import landing
from sim.contacts.interface import Disks
from sim.scene import Pose
from sim.unavoidable_contact import Excuses
from sim.verdict import Verdict

Stacks: TypeAlias = tuple[tuple[int, ...], ...]
Event: TypeAlias = dict[str, Any]

_AT_REST_S = 0.3
_AT_REST_MM = 0.2
_SEATED_WITHIN_MM = 3.0


def seated(board: Board, poses: Mapping[int, Pose]) -> Stacks:
    """Gives what is really seated on each peg, from the bottom up."""
    stacks: list[list[int]] = [[] for _ in board.pegs]
    for disk, pose in sorted(poses.items(), key=lambda item: item[1][2, 3]):
        peg = landing.peg_through(board, pose)
        if (
            peg is not None
            and abs(pose[2, 3] - board.level_mm(len(stacks[peg]))) < _SEATED_WITHIN_MM
        ):
            stacks[peg].append(disk)
    return tuple(tuple(stack) for stack in stacks)


class TruthLog:
    """Turns the disks' motion and the arm's collisions into events, and passes them to the verdict."""

    def __init__(self, board: Board, contacts: Disks, record: Callable[[Event], None]) -> None:
        self.grips = 0
        self.carried: int | None = None
        """The disk that the arm last gripped, until it is seated or lies still."""
        self.source = 0
        self.excuses = Excuses()
        self.verdict = Verdict()
        self._board = board
        self._contacts = contacts
        self._record = record
        self._strikes: frozenset[str] = frozenset()
        self._error_mm: float | None = None
        self._last_pose: Pose | None = None
        self._still_s = 0.0

    def stacks(self) -> Stacks:
        return seated(self._board, self._contacts.poses)

    def move_board(self, board: Board) -> None:
        self._board = board

    def note(self, time_s: float, event: str, **details: object) -> None:
        """Records an event, with the position at that moment."""
        state = [list(stack) for stack in self.stacks()]
        entry = {"t": round(time_s, 3), "event": event, "state": state, **details}
        self.verdict.witness(entry)
        self._record(entry)

    def watch(self, time_s: float, duration_s: float, strikes: frozenset[str]) -> None:
        """Records what one step has brought: new collisions, and a disk that has come to rest."""
        lasting = {strike for strike in strikes if self.excuses.has_outlasted(strike, time_s)}
        for strike in sorted(strikes - self._strikes | lasting):
            if cause := self.excuses.cause_of(strike, time_s):
                self.note(time_s, "contact", what=strike, cause=cause)
            else:
                self.note(time_s, "collision", what=strike)
        self._strikes = strikes
        held, poses = self._contacts.held, self._contacts.poses
        if self.carried not in poses:
            self.carried = None
        if self.carried is None and held is not None:
            peg = landing.peg_through(self._board, poses[held])
            if peg is not None:
                self.grips += 1
                self.carried, self.source = held, peg
                self._error_mm = self._last_pose = None
        if self.carried is not None:
            if held is not None and held != self.carried and self._came_from_source(poses[held]):
                self.carried, self._last_pose = held, None  # The jaws have caught the one beneath.
            self._follow(self.carried, poses[self.carried], time_s, duration_s)

    def _came_from_source(self, pose: Pose) -> bool:
        """Says whether a disk is still on the peg where this move began, or on none.

        Jaws that close on a disk at the far end of a move have not carried that disk there.
        """
        return landing.peg_through(self._board, pose) in (self.source, None)

    def _follow(self, disk: int, pose: Pose, time_s: float, duration_s: float) -> None:
        board, last = self._board, self._last_pose
        self._last_pose = pose
        if last is None:
            return
        meeting_mm = board.tip_mm + board.design.disk_thickness_mm / 2 + 0.5
        if last[2, 3] > meeting_mm >= pose[2, 3]:
            # The last place at which it was free: once it has met the tip, the tip moves it.
            self._error_mm = board.nearest_peg(last[:3, 3])[1]
        if self._contacts.held == disk:
            self._still_s = 0.0
            return
        moved = math.dist(pose[:3, 3], last[:3, 3]) > _AT_REST_MM
        self._still_s = 0.0 if moved else self._still_s + duration_s
        peg = next((peg for peg, stack in enumerate(self.stacks()) if disk in stack), None)
        if peg is not None and not moved:
            self.carried = None
            if self._error_mm is not None:
                places = {"from": letter(self.source), "to": letter(peg)}
                self.note(time_s, "seated", disk=disk, **places, error_mm=round(self._error_mm, 2))
        elif self._still_s >= _AT_REST_S:
            self.carried = None
            is_at_peg = board.nearest_peg(pose[:3, 3])[1] < board.diameter_mm(disk) / 2
            is_lodged = board.solid_pegs and is_at_peg and pose[2, 3] >= board.level_mm(1)
            self.note(time_s, "lodged" if is_lodged else "dropped", disk=disk)
