"""Carries out a move's steps, checking by feel that each has worked before it starts the next."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import Vector
from calibration.so101.kinematics import JAW
from controller.control.joint_loop import ARM_JOINTS, JAW_JOINT, JointLoop
from controller.control.mover import Handling, Onward, Posture, TopLocator, on_its_axis
from controller.motion import paths
from controller.motion.joint_planner import SQUEEZE_DEG, JointPlanner, Step
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.motion.tip_search import Search, aimed
from controller.motion.trajectory import blended
from controller.motion.twists import Twists
from controller.puzzle import Move, State
from controller.puzzle.position import moved

OVER_PEG_TOLERANCE_DEG = 0.35
"""How near its target the arm must be over a peg. It is about a millimetre at the fingertips."""

_CAUGHT_UP_DEG = 0.7
_RELEASING_WITHIN_DEG = 2.0
"""The arm makes up this much lag while the jaw is still easing its squeeze."""
_AT_REST_DEG = 12.0
"""A limp arm sinks about this far from its rest pose."""
_EMPTY_WITHIN_DEG = 1.2
_NEXT_DISK_DEG = 3.2
"""A jaw stopped this early has found the disk below, which is about 4° wider."""
_LETTING_GO_DEG = SQUEEZE_DEG + 6
_HELD_UP_MM = 1.6
_LODGED_SHARE = 1 / 3
"""Of its diameter: how far a disk that is tilted on a tip may stand above the usual crossing."""
_GRIP_OVERLAP_PERIODS, _RELEASE_OVERLAP_PERIODS = 3, 4
"""The jaw and the arm may move together for this long, while the jaws are well clear of the disk."""
_WATCHED_PERIODS = 8
"""The grip is watched for this long as a lift starts, while the disk rises a few millimetres."""


class JointMover:
    """Makes moves as a `Mover`, with an arm that feels the disk and the peg's tip."""

    def __init__(self, loop: JointLoop, planner: JointPlanner) -> None:
        self.loop = loop
        self.planner = planner
        self.twists = Twists.for_layout(planner.layout)
        self.action: Action | None = None
        self.locate_top: TopLocator = on_its_axis
        self.attempts = 0
        self.searches = 0
        """How often a disk has met a tip and been tried again beside it."""
        self.hanging_mm = 0.0
        """How much lower than usual the disk in the jaws may hang. Such a disk cannot go on a peg."""
        self._headroom_mm = 0.0
        """How much higher than usual the gripper must go to rest, over a disk that may be lodged."""
        self._hovering = False
        self._may_hold = True
        """Whether a disk may be in the jaws, because a move here or in an earlier program was cut short."""
        self._searches: defaultdict[int, Search] = defaultdict(Search)
        self._doubted_pegs: set[int] = set()

    @property
    def feet_mm(self) -> list[Vector]:
        return [axis.foot_mm for axis in self.planner.layout.pegs]

    @property
    def posture(self) -> Posture:
        if self.loop.energized:
            return Posture.HOLDING_DISK if self.holds_disk else Posture.POWERED
        return Posture.PARKED if self._is_at_rest() else Posture.LIMP

    def set_pace(self, pace: Pace) -> None:
        self.planner = replace(self.planner, pace=pace)

    def make(self, state: State, move: Move, onward: Onward | None = None) -> Handling:
        """Makes a move, and ends with the gripper open above the tips however it went."""
        self.planner = replace(self.planner, twist_deg=self.twists.next_deg(move.disk))
        loop, self.action = self.loop, None
        offset_mm = self.locate_top(state, move.source)
        planner = None if offset_mm is None else self.planner.reaching_for(state, move, offset_mm)
        if planner is None:
            return Handling.NOT_GRIPPED
        loop.energize()
        self.attempts += 1
        self.hanging_mm = 0.0
        hovering, self._hovering = self._hovering, False
        if not hovering:
            # The arm sags differently over the board than at rest: learn that before diving.
            self.action = Action.APPROACH
            loop.follow(planner.reach_over(loop.target_deg, planner.over_source_deg(move)))
            loop.arrive(OVER_PEG_TOLERANCE_DEG)
        return self._ended(self._pick(planner, state, move) or self._place(state, move, onward))

    def set_down(self, stacks: State, disk: int, peg: int) -> Handling:
        loop, move = self.loop, Move(disk, peg, peg)
        loop.energize()
        self.action, self._may_hold = Action.CARRY, True
        loop.follow(self.planner.along([paths.rising_clear(self.planner.layout, loop.target_deg)]))
        loop.follow(self.planner.carry_over(move, loop.target_deg))
        loop.arrive(OVER_PEG_TOLERANCE_DEG)
        self.action = Action.LOWER
        # The disk may have shifted in the jaws on its travels.
        planner = self._find_tip(move)
        if planner is None and self.holds_disk:
            self.hanging_mm = self.planner.layout.puzzle.diameter_mm(disk) / 2
            return self._ended(Handling.PUT_BACK)
        placed = self._set_down(planner or self.planner, stacks, move)
        return self._ended(Handling.PLACED if placed else Handling.LOST)

    def mark_peg_uncertain(self, peg: int) -> None:
        """Makes the arm feel for this peg's tip from now on, because a disk has missed it."""
        self._doubted_pegs.add(peg)

    def park(self) -> None:
        """Lifts straight clear and goes to the rest pose, unless the arm is there already."""
        loop, planner = self.loop, self.planner
        self.action, self._hovering = None, False
        if self._is_at_rest():
            return
        loop.energize()
        if paths.is_on_a_peg(planner.layout, loop.target_deg):
            # Any disk slides down its peg, where the camera can find it.
            if self.holds_disk:
                self._turn_jaw(_LETTING_GO_DEG)
            else:
                loop.follow(planner.freeing(loop.target_deg))
                loop.come_to_rest(JAW_JOINT)
        elif self._may_hold and not self.holds_disk:
            self._turn_jaw(-SQUEEZE_DEG)  # A jaw that has lost power may still have its disk.
        self._may_hold = False
        higher_mm = max(self.hanging_mm, self._headroom_mm)
        loop.follow(planner.along(paths.to_rest(planner.layout, loop.target_deg, higher_mm)))
        loop.come_to_rest()
        self._headroom_mm = 0.0

    def keep_above_lodged(self, disk: int) -> float:
        """Makes the next way to rest clear that disk on a tip, and gives the height that this adds."""
        puzzle = self.planner.layout.puzzle
        self._headroom_mm = 0.0 if puzzle.mat else _LODGED_SHARE * puzzle.diameter_mm(disk)
        return self._headroom_mm

    def begin(self, action: Action) -> None:
        """Notes that a step is under way, and whether the jaws may have a disk during it."""
        self.action, self._hovering = action, False
        self._may_hold = action not in (Action.APPROACH, Action.WITHDRAW) or self.holds_disk

    def rise(self) -> None:
        """Lifts the gripper, and any disk in it, straight up above the tips."""
        path_deg = paths.rising_clear(self.planner.layout, self.loop.target_deg, self.hanging_mm)
        self.loop.follow(self.planner.along([path_deg]))

    def has_in_jaws(self, disk: int) -> bool:
        """Says whether the jaw has stopped at the width of that disk."""
        return self._holds(Move(disk, 0, 0))

    def _is_at_rest(self) -> bool:
        away_deg = np.abs(self.loop.state.joints_deg - self.planner.layout.rest_deg)
        return bool(away_deg[ARM_JOINTS].max() < _AT_REST_DEG)

    def _ended(self, handling: Handling) -> Handling:
        if self.action is not Action.APPROACH:  # Otherwise the camera has looked already.
            self._catch_up()
        self.action, self._hovering, self._may_hold = None, True, False
        return handling

    def _pick(self, planner: JointPlanner, state: State, move: Move) -> Handling | None:
        """Takes the disk to above the target and gives None, or else says what went wrong."""
        loop = self.loop
        approach, grip, carry = planner.pick(state, move, loop.target_deg)
        way_deg, join = self._overlapped(approach, grip, _GRIP_OVERLAP_PERIODS)
        self._take(Action.APPROACH, way_deg[: join + 1])
        self._take(Action.GRIP, way_deg[join:])
        loop.wait_until(lambda: loop.is_still(JAW_JOINT), 1.0)
        if self._holds(move):
            self.begin(carry.action)
            # The jaw may yet slip on to the disk beneath, which would then be dragged up its peg.
            first_deg, rest_deg = (
                carry.trajectory_deg[: _WATCHED_PERIODS + 1],
                carry.trajectory_deg[_WATCHED_PERIODS:],
            )
            if loop.follow(first_deg, unless=lambda: self._holds_wider(move)):
                loop.follow(rest_deg)
                loop.arrive(OVER_PEG_TOLERANCE_DEG)
                return None
        if self._holds_wider(move) and len(state[move.source]) > 1:
            loop.follow(planner.widening(state, move, loop.target_deg))
        elif self.action is Action.GRIP:
            loop.follow(grip.trajectory_deg[::-1])
        else:
            self._turn_jaw(_LETTING_GO_DEG)
        self.rise()
        return Handling.NOT_GRIPPED

    def _place(self, state: State, move: Move, onward: Onward | None) -> Handling:
        planner: JointPlanner | None = self.planner
        self.action = Action.LOWER
        mishap = Handling.SLIPPED if self._holds(move) else Handling.LOST
        # A point guides a disk down and a flat top does not; feeling for it costs half a second.
        if not self.planner.layout.puzzle.pointed_pegs or move.target in self._doubted_pegs:
            planner = self._find_tip(move)
        if not self._holds(move):
            self._give_up(move.disk)
            return mishap
        if planner is not None:
            return Handling.PLACED if self._set_down(planner, state, move, onward) else mishap

        back = Move(move.disk, move.target, move.source)
        self.loop.follow(self.planner.carry_over(back, self.loop.target_deg))
        self.loop.arrive(OVER_PEG_TOLERANCE_DEG)
        self._set_down(self._find_tip(back) or self.planner, moved(state, move), back)
        return Handling.PUT_BACK

    def _find_tip(self, move: Move) -> JointPlanner | None:
        """Gets the disk started on its peg without forcing it, and gives the planner whose aim did it."""
        if self.planner.layout.puzzle.mat:  # There is no tip to miss.
            return self.planner
        loop, search = self.loop, self._searches[move.target]
        for attempt, steps in enumerate(search.tries()):
            if not self._holds(move):
                break
            planner = replace(self.planner, layout=aimed(self.planner.layout, move.target, steps))
            with suppress(UnreachableError):
                if attempt:
                    self.searches += 1
                    loop.follow(planner.carry_over(move, loop.target_deg))
                    loop.arrive(OVER_PEG_TOLERANCE_DEG)
                if self._goes_down(planner, move):
                    layout = search.learn(self.planner.layout, move.target, steps)
                    self.planner = replace(self.planner, layout=layout)
                    return planner
        return None

    def _goes_down(self, planner: JointPlanner, move: Move) -> bool:
        """Probes whether the hole has found the peg. If not, it lifts off the tip and gives False."""
        loop = self.loop
        probe_deg = planner.probe(move, loop.target_deg)
        loop.come_to_rest(ARM_JOINTS)
        free_mm = self._above_target_mm()
        loop.follow(probe_deg)
        loop.come_to_rest(ARM_JOINTS)
        if self._above_target_mm() - free_mm < _HELD_UP_MM:
            return True
        loop.follow(probe_deg[::-1])
        return False

    def _set_down(
        self, planner: JointPlanner, state: State, move: Move, onward: Onward | None = None
    ) -> bool:
        """Lowers the disk and lets go, and says whether it was still in the jaws at the bottom."""
        loop = self.loop
        lowering_deg = planner.lower(state, move, loop.target_deg).trajectory_deg
        # Jaws that have closed on nothing would come down on top of the disk they lost.
        if not loop.follow(lowering_deg, unless=lambda: not self._holds(move)):
            self._give_up(move.disk)
            return False
        self._catch_up(_RELEASING_WITHIN_DEG)
        held = self._holds(move)
        release, withdraw = planner.let_go(state, move)
        self._let_go(release, withdraw, onward if held else None)
        return held

    def _let_go(self, release: Step, withdraw: Step, onward: Onward | None) -> None:
        """Lets go and rises. Given `onward`, it crosses to the next disk while the camera looks."""
        way_deg, join = self._overlapped(release, withdraw, _RELEASE_OVERLAP_PERIODS)
        at_top = len(way_deg) - 1
        if onward:
            planner = replace(self.planner, twist_deg=self.twists.coming_deg(onward.move.disk))
            way_deg = planner.going_on(way_deg, onward.move)
        self._take(Action.RELEASE, way_deg[: join + 1])
        self._take(Action.WITHDRAW, way_deg[join : at_top + 1])
        if onward:
            self.action = Action.APPROACH
            with self.loop.following(way_deg[at_top:]):
                onward.look()

    def _give_up(self, disk: int) -> None:
        self.keep_above_lodged(disk)
        self._turn_jaw(_LETTING_GO_DEG)
        self.rise()

    def _overlapped(self, first: Step, second: Step, periods: int) -> tuple[Vector, int]:
        """Joins two steps, the second beginning a little early. Also gives the row where it does."""
        both_deg = blended(first.trajectory_deg, second.trajectory_deg, periods, self.planner.pace)
        return both_deg, len(both_deg) - len(second.trajectory_deg)

    def _take(self, action: Action, trajectory_deg: Vector) -> None:
        self.begin(action)
        self.loop.follow(trajectory_deg)

    def _catch_up(self, within_deg: float = _CAUGHT_UP_DEG) -> None:
        """Waits out the servos' lag, though not for the last millimetres."""
        self.loop.wait_until(lambda: self.loop.error_deg < within_deg, 0.5)

    def _turn_jaw(self, opening_deg: float) -> None:
        loop = self.loop
        turned_deg = loop.target_deg.copy()
        turned_deg[JAW] = np.clip(turned_deg[JAW] + opening_deg, *loop.arm.limits_deg[JAW])
        loop.follow(self.planner.along([np.array([loop.target_deg, turned_deg])]))
        loop.come_to_rest(JAW_JOINT)

    def _above_target_mm(self) -> float:
        model, loop = self.planner.layout.model, self.loop
        return paths.lowest_mm(model, loop.state.joints_deg) - paths.lowest_mm(
            model, loop.target_deg
        )

    def _holds(self, move: Move) -> bool:
        """Says whether the jaw has stopped at about the width of this move's disk."""
        jaw_deg = self.loop.state.joints_deg[JAW]
        early_deg = jaw_deg - self.planner.contact_jaw_deg(move)
        return bool(_EMPTY_WITHIN_DEG - SQUEEZE_DEG < early_deg < _NEXT_DISK_DEG)

    def _holds_wider(self, move: Move) -> bool:
        """Says whether the jaw has stopped on something wider than this move's disk."""
        jaw_deg = self.loop.state.joints_deg[JAW]
        return bool(jaw_deg - self.planner.contact_jaw_deg(move) >= _NEXT_DISK_DEG)

    @property
    def holds_disk(self) -> bool:
        return bool(self.loop.state.joints_deg[JAW] - self.loop.target_deg[JAW] > SQUEEZE_DEG / 2)
