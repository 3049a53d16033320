"""Carries out moves with an arm that feels nothing. Only the camera can say how they went."""

from collections.abc import Callable
from dataclasses import replace

from calibration.cartesian.commands import Command, Release
from calibration.geometry import Vector
from calibration.messages import Message
from controller.control.cartesian_loop import CartesianLoop
from controller.control.mover import (
    Handling,
    Onward,
    Posture,
    TopLocator,
    is_in_transit,
    on_its_axis,
)
from controller.motion.cartesian_planner import CartesianPlanner, CartesianStep, is_there
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.puzzle import Move, State

_AT_REST_MM = 1.5
_MOST_FAILURES = 3
_THREADED_MM = 5.0
"""With this much of a peg in its hole, a disk that is let go slides down it."""


class CartesianMover:
    """Makes moves as a `Mover`, and aims beside a disk that it has missed."""

    def __init__(
        self, loop: CartesianLoop, planner: CartesianPlanner, *, loses_steps: bool = False
    ) -> None:
        """Takes the arm's loop and planner.

        Set `loses_steps` for stepper motors, which a blow can put out of place unnoticed.
        """
        self.loop = loop
        self.planner = planner
        self.action: Action | None = None
        self.locate_top: TopLocator = on_its_axis
        self.seated_disks: Callable[[State, Move], State | None] | None = None
        """Asks the camera, if there is one, what is on the pegs. It may park the arm to look."""
        self._disk: int | None = None
        """The disk that was last reached for. None if an earlier program may have left the tool on."""
        self._rest_mm = planner.layout.way_to_rest(planner.layout.over(0))[-1]
        self._loses_steps = loses_steps
        self._last_try: tuple[State, Move] | None = None
        self._has_missed = False
        self._failures = 0
        """How many moves in a row have failed, judging by missed pegs and by moves asked for again."""

    @property
    def feet_mm(self) -> list[Vector]:
        return [axis.foot_mm for axis in self.planner.layout.pegs]

    @property
    def holds_disk(self) -> bool:
        return self.loop.gripping

    @property
    def posture(self) -> Posture:
        state = self.loop.state
        if state.point_mm is None:
            return Posture.UNKNOWN
        if self.holds_disk:
            return Posture.HOLDING_DISK
        if self.loop.energized or state.busy:
            return Posture.POWERED
        is_at_rest = is_there(state.point_mm, self._rest_mm, _AT_REST_MM)
        return Posture.PARKED if is_at_rest else Posture.POWERED

    def set_pace(self, pace: Pace) -> None:
        self.planner = replace(self.planner, pace=pace)

    def mark_peg_uncertain(self, peg: int) -> None:
        self.planner = replace(self.planner, doubted_pegs={*self.planner.doubted_pegs, peg})
        self._has_missed = True

    def make(self, state: State, move: Move, onward: Onward | None = None) -> Handling:
        offset_mm = self.locate_top(state, move.source)
        planner = None if offset_mm is None else self.planner.reaching_for(move.source, offset_mm)
        if planner is None:
            return Handling.NOT_GRIPPED
        self._count_failure(is_retry := self._last_try == (state, move))
        self._get_ready()
        self._disk = move.disk
        if self.holds_disk:  # The camera has found every disk on a peg, so the gripper is empty.
            self.loop.carry_out(Release(self.planner.layout.open_gap_mm(move.disk)))
        planner = planner.searching(move.source, self._failures if is_retry else 0)
        approach, grip, carry, *_ = planner.steps(state, move, self.loop.point_mm)
        self._take(approach, grip, carry)
        handling = self._lower_if_carried(state, move)
        self._last_try = None if handling is Handling.CUT_SHORT else (state, move)
        return handling

    def set_down(self, stacks: State, disk: int, peg: int) -> Handling:
        self._get_ready()
        self._disk = disk
        carry, *_ = self.planner.placing(stacks, disk, peg, self.loop.point_mm)
        self._take(carry)
        return self._lower_if_carried(stacks, Move(disk, peg, peg))

    def work_from(self, disk: int, over_mm: Vector, commands: list[Command]) -> None:
        """Crosses above the tips to a point, and there carries out commands on a loose disk."""
        self._get_ready()
        self._disk, self.action = disk, Action.APPROACH
        for command in (*self.planner.crossing_to(self.loop.point_mm, over_mm), *commands):
            self.loop.carry_out(command)
        self.action = None

    def point_at(self, peg: int) -> None:
        """Takes the tool to above a peg."""
        self._get_ready()
        for move in self.planner.crossing(self.loop.point_mm, peg):
            self.loop.carry_out(move)

    def park(self) -> None:
        loop = self.loop
        self._get_ready()
        moves = self.planner.to_rest(loop.point_mm, laden=self.holds_disk)
        if moves and not is_there(loop.point_mm, moves[-1].point_mm, _AT_REST_MM):
            for move in moves:
                loop.carry_out(move)

    def _count_failure(self, is_retry: bool) -> None:
        self._failures = self._failures + 1 if is_retry or self._has_missed else 0
        self._last_try, self._has_missed = None, False
        if self._loses_steps and self._failures >= _MOST_FAILURES:
            self._failures = 0
            self.loop.distrust(
                Message(
                    "{count} moves running have failed, so it may have slipped.",
                    count=_MOST_FAILURES,
                )
            )

    def _get_ready(self) -> None:
        """Energizes the arm. A held disk with a peg through it is let go, to slide down into view."""
        loop, layout = self.loop, self.planner.layout
        self.action = None
        loop.energize()
        place = None if layout.puzzle.mat else layout.place_of(loop.point_mm)
        threaded = place is not None and place[1] < layout.puzzle.peg_length_mm - _THREADED_MM
        if threaded and (self.holds_disk or self._disk is None):
            disk = self._disk or len(layout.puzzle.disk_diameters_mm)
            loop.carry_out(Release(layout.open_gap_mm(disk)))

    def _lower_if_carried(self, before: State, move: Move) -> Handling:
        """From over the target, puts the disk down unless the camera shows that all is not well."""
        loop, over_mm = self.loop, self.loop.point_mm
        seen = self.seated_disks(before, move) if self.seated_disks else None
        if self.seated_disks is None or is_in_transit(seen, before, move):
            carry, *rest = self.planner.placing(before, move.disk, move.target, loop.point_mm)
            if not is_there(loop.point_mm, over_mm, _AT_REST_MM):
                self._take(carry)
            self._take(*rest)
            handling = Handling.PLACED
        elif seen and {move.disk}.union(*before) <= set().union(*seen):  # The gripper is empty.
            loop.carry_out(Release(self.planner.layout.open_gap_mm(move.disk)))
            handling = Handling.NOT_GRIPPED if seen == before else Handling.LOST
        else:
            handling = Handling.CUT_SHORT
        self.action = None
        return handling

    def _take(self, *steps: CartesianStep) -> None:
        for step in steps:
            self.action = step.action
            for command in step.commands:
                self.loop.carry_out(command)
