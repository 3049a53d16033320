"""Turns a move into pick-and-place steps. A layout and a move go in, and trajectories come out.

One finger of the gripper is fixed, so it cannot simply close on a disk: the jaw would drag the disk
against its peg. It comes down with room on both sides, then slides the fixed finger up to the rim
while the jaw closes. Letting go is the same in reverse.
"""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import GRIP_HEIGHT_MM, Vector
from calibration.so101 import gripper
from calibration.so101.kinematics import JAW, GripperPose
from calibration.so101.layout import Layout
from controller.motion import paths
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.motion.trajectory import PERIOD_S, blended, timed
from controller.puzzle import Move, State

SQUEEZE_DEG = 5.0
"""How far past contact the jaw is sent. An empty gripper gets there, and a full one does not."""

_CORNER_MARGIN_MM = 1.5
"""A corner is rounded only while whatever hangs lowest is this far above the peg's tip."""
_ON_PEG_SLOWDOWN = {Pace.GENTLE: 1.0, Pace.FAST: 1.3}
"""No two servos lag alike, so at speed the gripper strays from a straight line."""
_LINING_UP_OVERLAP = 1
_CORNER_GRIP_MM = 1.0
_SHARE_LEFT_BELOW = 0.3
_SPARE_RIM_SHARE, _MOST_SPARE_RIM_MM = 0.15, 1.3
"""How much higher than usual a pad may be, and still hold when the taught height is 3 mm out."""
_PROBE_DEPTH_MM = 4.5
_PROBE_SLOWDOWN = 1.5
_EASED_OFF_MM = 1.0
_RELEASE_JAW_ROOM_MM = 4.0
_FREEING_MM = 15.0
_LONGEST_TURN_DEG = 150.0


@dataclass(frozen=True)
class Step:
    """One step of a move, with the joint targets that carry it out."""

    action: Action
    peg: int
    height_mm: float
    """The height of the fingertips above the board, when the step ends."""
    trajectory_deg: Vector

    @property
    def duration_s(self) -> float:
        return (len(self.trajectory_deg) - 1) * PERIOD_S


@dataclass(frozen=True)
class JointPlanner:
    """Plans an SO-101's trajectories on one layout, at one pace."""

    layout: Layout
    pace: Pace
    twist_deg: float = 0.0
    """How far the gripper is turned, about the peg, from closing sideways."""

    def steps(self, state: State, move: Move, start_deg: Vector) -> list[Step]:
        """Plans a whole move, from wherever the gripper is until it hovers over the target."""
        steps = self.pick(state, move, start_deg)
        steps.append(self.lower(state, move, steps[-1].trajectory_deg[-1]))
        return steps + self.let_go(state, move)

    def reaching_for(self, state: State, move: Move, offset_mm: Vector) -> "JointPlanner | None":
        """Gives a planner for a disk that lies off its peg's axis, or None if it is out of reach."""
        if not offset_mm.any():
            return self
        layout, source = self.layout, move.source
        aimed = replace(
            self, layout=layout.with_peg(source, layout.pegs[source].shifted(offset_mm))
        )
        low_mm = self._grip_height_mm(move, len(state[source]) - 1)
        try:
            for height_mm, room_mm in product(
                (low_mm, layout.carry_height_mm), (0, layout.finger_room_mm)
            ):
                layout.model.inverse(aimed._opened(move, source, height_mm, room_mm, room_mm))
        except UnreachableError:
            return None
        return aimed

    def pick(self, state: State, move: Move, start_deg: Vector) -> list[Step]:
        """Plans the steps that approach the disk, grip it, and carry it to above the target."""
        layout = self.layout
        low_mm, high_mm = (
            self._grip_height_mm(move, len(state[move.source]) - 1),
            layout.carry_height_mm,
        )
        room_mm = (layout.finger_room_mm, layout.jaw_room_mm)
        open_high = self._opened(move, move.source, high_mm, *room_mm)
        open_low = self._opened(move, move.source, low_mm, *room_mm)
        gripping = self._holding(move, move.source, low_mm)

        crossing = self.reach_over(start_deg, self.over_source_deg(move))
        descent = self._straight(open_high, open_low)
        corner = self._periods_clear_of_tip(descent, hanging_mm=0)
        approach = blended(crossing, descent, corner, self.pace)

        path = paths.straight(layout.model, gripping, self._holding(move, move.source, high_mm))
        lift = timed(
            paths.with_wrist_taken_up(path, layout.pitch_deg),
            self.pace,
            _ON_PEG_SLOWDOWN[self.pace],
        )
        corner = self._periods_clear_of_tip(lift[::-1], hanging_mm=GRIP_HEIGHT_MM)
        carry = blended(lift, self.carry_over(move, lift[-1]), corner, self.pace)
        # The jaw squeezes only once the finger is at the rim. A wide disk that lay towards the
        # finger would otherwise let the root of the jaw meet the peg first.
        touching = self._opened(move, move.source, low_mm, 0, 0)
        grip = self._through(open_low, touching, gripping)
        return [
            Step(Action.APPROACH, move.source, low_mm, approach),
            Step(Action.GRIP, move.source, low_mm, grip),
            Step(Action.CARRY, move.target, high_mm, carry),
        ]

    def carry_over(self, move: Move, start_deg: Vector) -> Vector:
        """Plans to carry a disk that is above the tips across to just short of the target."""
        end_deg = paths.staging_deg(self._over_target_deg(move))
        return self.along([paths.over_the_tips(self.layout.model, start_deg, end_deg)])

    def probe(self, move: Move, start_deg: Vector) -> Vector:
        """Plans a slow descent, just far enough to feel whether the hole has found the peg."""
        height_mm = self.layout.puzzle.peg_length_mm + GRIP_HEIGHT_MM - _PROBE_DEPTH_MM
        return self._down_to(move, height_mm, start_deg, _PROBE_SLOWDOWN)

    def lower(self, state: State, move: Move, start_deg: Vector) -> Step:
        """Plans the descent to the disk's place, from where the carry or a probe ended."""
        low_mm = self._grip_height_mm(move, len(state[move.target]))
        trajectory_deg = self._down_to(move, low_mm, start_deg, _ON_PEG_SLOWDOWN[self.pace])
        return Step(Action.LOWER, move.target, low_mm, trajectory_deg)

    def let_go(self, state: State, move: Move) -> list[Step]:
        """Plans the steps that release the disk and withdraw to above the tip."""
        low_mm, high_mm = (
            self._grip_height_mm(move, len(state[move.target])),
            self.layout.carry_height_mm,
        )
        room_mm = (self.layout.sideways_doubt_mm, _RELEASE_JAW_ROOM_MM)
        holding = self._holding(move, move.target, low_mm)
        open_low = self._opened(move, move.target, low_mm, *room_mm)
        open_high = self._opened(move, move.target, high_mm, *room_mm)
        # The gripper keeps still until the jaw has eased off, or it would drag the disk with it.
        touching = self._opened(move, move.target, low_mm, 0, _EASED_OFF_MM)
        release = self._through(holding, touching, open_low)
        return [
            Step(Action.RELEASE, move.target, low_mm, release),
            Step(Action.WITHDRAW, move.target, high_mm, self._straight(open_low, open_high)),
        ]

    def going_on(self, withdrawal_deg: Vector, move: Move) -> Vector:
        """Continues a withdrawal, round the corner above the tip, to hover over a move's source."""
        crossing = self.reach_over(withdrawal_deg[-1], self.over_source_deg(move))
        corner = self._periods_clear_of_tip(withdrawal_deg[::-1], hanging_mm=0)
        return blended(withdrawal_deg, crossing, corner, self.pace)

    def widening(self, state: State, move: Move, start_deg: Vector) -> Vector:
        """Opens a gripper that has closed on the disk beneath this move's, until it clears that."""
        layout, stack = self.layout, state[move.source]
        low_mm = self._grip_height_mm(move, len(stack) - 1)
        beneath = Move(max(stack[-2:]), move.source, move.target)
        opened = self._opened(
            beneath, move.source, low_mm, layout.finger_room_mm, layout.jaw_room_mm
        )
        return self.along([np.array([start_deg, layout.model.inverse(opened)])])

    def freeing(self, start_deg: Vector) -> Vector:
        """Plans to open a gripper that is round a peg, just enough to free a disk of any size."""
        layout, opened_deg = self.layout, start_deg.copy()
        finger_mm = layout.model.forward(start_deg).point_mm[:2]
        radius_mm = min(math.dist(finger_mm, axis.foot_mm[:2]) for axis in layout.pegs)
        present_mm = gripper.gap_mm(layout.model.forward(start_deg).jaw_deg)
        gap_mm = min(2 * radius_mm + layout.jaw_room_mm, present_mm + _FREEING_MM)
        opened_deg[JAW] += max(gripper.jaw_deg(gap_mm) - gripper.jaw_deg(present_mm), 0)
        return self.along([np.array([start_deg, layout.model.clamp(opened_deg)])])

    def reach_over(self, start_deg: Vector, end_deg: Vector) -> Vector:
        """Plans to rise clear from anywhere, and to cross to a pose above the tips."""
        up = paths.rising_clear(self.layout, start_deg)
        return self.along([up, paths.over_the_tips(self.layout.model, up[-1], end_deg)])

    def to_rest(self, start_deg: Vector) -> Vector:
        return self.along(paths.to_rest(self.layout, start_deg))

    def along(self, paths_deg: list[Vector], slowdown: float = 1) -> Vector:
        """Times these paths and joins them into one trajectory, which comes to rest after each."""
        parts = [
            timed(part, self.pace, slowdown) for path in paths_deg for part in _with_pause(path)
        ]
        return np.vstack([parts[0], *(part[1:] for part in parts[1:])])

    def over_source_deg(self, move: Move) -> Vector:
        """Gives the joint angles with the gripper open above this move's source."""
        layout = self.layout
        room_mm = (layout.finger_room_mm, layout.jaw_room_mm)
        return layout.model.inverse(
            self._opened(move, move.source, layout.carry_height_mm, *room_mm)
        )

    def contact_jaw_deg(self, move: Move) -> float:
        """Gives what the jaw reads when it holds this move's disk."""
        return float(self.layout.model.inverse(self._opened(move, move.source, 0, 0, 0))[JAW])

    def _grip_height_mm(self, move: Move, level: int) -> float:
        """Gives the fingertips' height for a grip, lowered where the pads would get too little rim."""
        layout, puzzle = self.layout, self.layout.puzzle
        tilted_mm = _CORNER_GRIP_MM * math.cos(math.radians(layout.pitch_deg))  # A corner holds.
        thin_mm = max(GRIP_HEIGHT_MM - _SHARE_LEFT_BELOW * puzzle.disk_thickness_mm, 0)
        spare_mm = min(_SPARE_RIM_SHARE * puzzle.disk_thickness_mm, _MOST_SPARE_RIM_MM)
        # The jaw's tip swings up as it opens, so it is the higher finger on a wide disk, and the
        # lower on a narrow one. Both must stay on the rim.
        jaw_rise_mm = gripper.jaw_shortfall_mm(puzzle.diameter_mm(move.disk))
        # On a mat no peg can twist a disk out of the pads, so the fingers keep off the table.
        raised_mm = max(spare_mm - abs(jaw_rise_mm), 0) * puzzle.mat - tilted_mm - thin_mm
        return layout.grip_height_mm(level) + min(raised_mm, spare_mm - jaw_rise_mm)

    def _over_target_deg(self, move: Move) -> Vector:
        return self.layout.model.inverse(
            self._holding(move, move.target, self.layout.carry_height_mm)
        )

    def _down_to(self, move: Move, height_mm: float, start_deg: Vector, slowdown: float) -> Vector:
        model, over_deg = self.layout.model, self._over_target_deg(move)
        end = self._holding(move, move.target, height_mm)
        if not np.allclose(start_deg, paths.staging_deg(over_deg)):
            return self._straight(model.forward(start_deg, end.radius_mm), end, slowdown)
        descent = self._straight(model.forward(over_deg, end.radius_mm), end, slowdown)
        return blended(
            self.along([np.array([start_deg, over_deg])]), descent, _LINING_UP_OVERLAP, self.pace
        )

    def _opened(
        self, move: Move, peg: int, height_mm: float, finger_room_mm: float, jaw_room_mm: float
    ) -> GripperPose:
        diameter_mm = self.layout.puzzle.diameter_mm(move.disk)
        pose = self.layout.gripper_at(peg, height_mm, diameter_mm, finger_room_mm, jaw_room_mm)
        return replace(pose, roll_deg=pose.roll_deg + self.twist_deg)

    def _holding(self, move: Move, peg: int, height_mm: float) -> GripperPose:
        pose = self._opened(move, peg, height_mm, 0, 0)
        return replace(pose, jaw_deg=pose.jaw_deg - SQUEEZE_DEG)

    def _through(self, *poses: GripperPose) -> Vector:
        return timed(np.array([self.layout.model.inverse(pose) for pose in poses]), self.pace)

    def _straight(self, start: GripperPose, end: GripperPose, slowdown: float = 1) -> Vector:
        return timed(paths.straight(self.layout.model, start, end), self.pace, slowdown)

    def _periods_clear_of_tip(self, descent_deg: Vector, hanging_mm: float) -> int:
        """Counts the periods for which a descent from the carrying height stays above the peg."""
        layout = self.layout
        spare_mm = layout.carry_height_mm - layout.puzzle.peg_length_mm - hanging_mm
        floor_mm = paths.lowest_mm(layout.model, descent_deg[0]) - spare_mm + _CORNER_MARGIN_MM
        return sum(paths.lowest_mm(layout.model, joints) >= floor_mm for joints in descent_deg[1:])


def _with_pause(path_deg: Vector) -> list[Vector]:
    """Halves a long turn. A servo that runs hard for two seconds on end reports an overload."""
    if np.ptp(path_deg, axis=0).max() <= _LONGEST_TURN_DEG:
        return [path_deg]
    if len(path_deg) == 2:
        path_deg = np.linspace(path_deg[0], path_deg[1], 3)
    middle = len(path_deg) // 2
    return [path_deg[: middle + 1], path_deg[middle:]]
