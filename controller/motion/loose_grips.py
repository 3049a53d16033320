"""Chooses how the SO-101 takes a disk that is on no stack, lays one down, or nudges one.

Every pitch and roll that reaches the place is tried, and the one with the most room is taken. The
gripper always comes straight down, and nothing on the table overhangs, so a pose that is clear
has a clear way down to it.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import Vector
from calibration.so101 import gripper
from calibration.so101.kinematics import JAW, ROLL_AT_SQUARE_DEG, GripperPose
from calibration.so101.layout import Layout
from controller.motion import gripper_shape
from controller.motion.joint_planner import SQUEEZE_DEG
from controller.motion.tabletop import (
    AMPLE_CLEARANCE_MM,
    LEVEL_WITHIN_DEG,
    ArmFrame,
    Hindrance,
    LooseDisk,
    NoGripError,
    Tabletop,
)

_PITCHES_DEG = (90.0, 80.0, 70.0, 60.0, 45.0)
_ROLLS_DEG = ROLL_AT_SQUARE_DEG + np.arange(-135, 140, 7.5)
"""The roll has stops 160° each way, which its servo's limits do not show."""
_MOST_SLOPE = math.sin(math.radians(6))
"""The sine of the steepest line between the pads. Beyond it, a finger is too low or misses the rim."""
_MOST_ASKEW = math.sin(math.radians(20))
"""The sine of the largest angle between that line and the disk's plane."""
_ROOMS_MM = (6.5, 4.5)
"""The gaps to try between each finger and the disk, on top of the error of the disk's place."""
_LEAST_CLEARANCE_MM = 1.5
_ERROR_AT_FENCE_MM = 4.0
"""The arm was taught at the pegs. As far out as the fence, its reach may be this much less true."""
_ABOVE_GROUND_MM = 3.8
"""The fingertips' least height. Away from the pegs, the arm's height is good to about 2 mm."""
_HEIGHT_ERROR_MM = 4.0
_SINKING_MM_PER_DEG = 0.12
"""The joints' errors cancel only at the taught pitch. At another, the fingers may be this much lower."""
_NUDGING_ROOM_MM = 2.0
"""By which the fingers end further apart than a nudged disk is wide, so that it can fall."""
_NEARLY_SHUT_MM = 15.0
_BACK_MERIT = 0.8
"""Of a push by the back of the finger, when nothing stands opposite to keep the disk in."""
_FALLS_MM = (4.0, 14.0)
"""How far a disk is let fall. The second keeps a sloping gripper's body above the pegs."""
_FIRST_LIFT_MM = 4.0
_BASE_CLEARANCE_MM = 75.0
"""From the axis of the arm to the nearest disk that the gripper can reach past the arm's foot."""


@dataclass(frozen=True)
class Plan:
    """Joint angles to pass through near the table. The arm comes straight down to the first."""

    path_deg: Vector
    exit_deg: Vector | None = None
    """After a grip: a little higher, and away from any peg that the disk was touching."""
    normal: Vector | None = None
    """After a grip: the axis of the disk in the gripper's frame, or None if it can go on a peg."""


@dataclass(frozen=True)
class _Stance:
    """One pitch and roll of the gripper at a point, with the axes that result."""

    point_mm: Vector
    """In true millimetres: between the pads, level with the fingertips' ends."""
    pitch_deg: float
    roll_deg: float
    axes: Vector


@dataclass(frozen=True)
class LooseGrips:
    """Plans grips and nudges that keep the SO-101's gripper clear of all that is on the table."""

    layout: Layout
    arm_frame: ArmFrame
    tabletop: Tabletop

    def taking(self, disk: LooseDisk) -> Plan:
        """Plans a grip across the disk's diameter, or raises `NoGripError`."""
        radius_mm = self.layout.puzzle.diameter_mm(disk.number) / 2
        for point_mm in self._grip_points_mm(disk):
            for stance, opened in self._roomiest_grips(disk, point_mm):
                with suppress(UnreachableError):
                    return self._gripping(disk, stance, opened)
        raise self._no_grip(disk.centre_mm, radius_mm)

    def nudging(self, disk: LooseDisk, peg: int) -> Plan:
        """Plans to push a lodged disk's hole over its peg, with the other finger there to keep it in.

        The wrist cannot turn the fixed finger's pad to every side, so that finger may instead push
        with its back. The jaw never pushes, because its sloping face would press the disk down.
        """
        puzzle, axis_mm = self.layout.puzzle, self.tabletop.places_mm[peg]
        radius_mm = puzzle.diameter_mm(disk.number) / 2
        off_mm = disk.centre_mm[:2] - axis_mm
        point_mm = np.append(axis_mm, disk.edges_mm(puzzle)[:, 2].min() - 1)
        # The arm's play takes up some of the push, and the hole has room for the rest.
        past_mm, choices = 0.9 * puzzle.clearance_mm, []
        seated_top_mm = (len(self.tabletop.stacks[peg]) + 1) * puzzle.disk_thickness_mm
        if seated_top_mm > point_mm[2] - _HEIGHT_ERROR_MM:
            # The finger must then be beside the disk that has landed, and neither ride on its top
            # nor jam it against the peg.
            point_mm[2] = min(point_mm[2], seated_top_mm - puzzle.disk_thickness_mm / 2)
            past_mm /= 2
        for stance in self._stances(point_mm, radius_mm):
            towards_mm = float(-off_mm @ stance.axes[0, :2])
            room_mm = _ROOMS_MM[0] + min(disk.error_mm, 3.0)
            finger_mm = radius_mm + abs(towards_mm) + room_mm, radius_mm - past_mm
            if towards_mm > 0:
                ways = [(finger_mm[0], room_mm), (finger_mm[1], past_mm + _NUDGING_ROOM_MM)]
            else:
                behind_mm = [-mm - gripper.FINGER_THICKNESS_MM for mm in finger_mm]
                ways = [(mm, _NEARLY_SHUT_MM - mm - radius_mm) for mm in behind_mm]
            if (crowding := self._crowding(stance, radius_mm, *ways)) is not None:
                push_mm = max(towards_mm, -_BACK_MERIT * towards_mm)
                choices.append((crowding - 3 * push_mm + self._awkwardness(stance), stance, ways))
        for _, stance, ways in sorted(choices, key=lambda choice: choice[0]):
            with suppress(UnreachableError):
                return Plan(np.array([self._joints_deg(stance, radius_mm, *way) for way in ways]))
        raise self._no_grip(point_mm, radius_mm)

    def laying_down(self, number: int, normal: Vector) -> Plan:
        """Plans to let a held disk fall flat, at the clearest place that has room for the gripper."""
        radius_mm = self.layout.puzzle.diameter_mm(number) / 2
        choices: list[tuple[bool, float, Vector]] = []
        for fall_mm, place_mm in product(_FALLS_MM, self.tabletop.clear_places_mm(radius_mm)):
            choices += self._releases(place_mm, fall_mm, radius_mm, normal)
            # A sloping gripper may lean over a peg, although the disk itself has room there.
            if not all(is_crowded for is_crowded, *_ in choices):
                break
        if not choices:
            raise NoGripError(Hindrance.WEDGED)
        *_, best_deg = min(choices, key=lambda choice: choice[:2])
        best_deg[:2, JAW] += (-SQUEEZE_DEG, 1)
        return Plan(best_deg)

    def _releases(
        self, place_mm: Vector, fall_mm: float, radius_mm: float, normal: Vector
    ) -> Iterator[tuple[bool, float, Vector]]:
        """Yields each way to let a disk fall there: whether it is crowded, its cost and its path."""
        room_mm = _ROOMS_MM[1]
        closed, opened = (radius_mm, 0.0), (radius_mm + room_mm, room_mm)
        for stance in self._stances(np.append(place_mm, radius_mm), radius_mm):
            tilt_rad = math.acos(min(abs((normal @ stance.axes)[2]), 1))
            if tilt_rad >= math.radians(55):
                continue
            # It may have turned in the jaws, so it is given a little more room than that.
            hanging_mm = radius_mm * math.sin(min(tilt_rad + 0.15, math.pi / 2))
            height_mm = hanging_mm + fall_mm + _ABOVE_GROUND_MM / 2
            raised = replace(stance, point_mm=np.append(place_mm, height_mm))
            if (crowding := self._crowding(raised, radius_mm, opened, closed)) is None:
                continue
            with suppress(UnreachableError):
                ways = closed, closed, opened
                path_deg = np.array([self._joints_deg(raised, radius_mm, *way) for way in ways])
                yield crowding > 0, crowding + 15 * tilt_rad + self._awkwardness(stance), path_deg

    def _grip_points_mm(self, disk: LooseDisk) -> list[Vector]:
        """Lists where the fingertips may go, the surest first. Later ones keep further from a stack."""
        below_mm = max(self.layout.puzzle.disk_thickness_mm / 2 - _ABOVE_GROUND_MM, 0)
        # A pad must cover the rim, which on a tilted disk runs downhill past it.
        slant_mm = 6 * math.sin(math.radians(disk.tilt_deg))
        peg_mm = min(self.tabletop.places_mm, key=lambda at: math.dist(at, disk.centre_mm[:2]))
        away = np.append(disk.centre_mm[:2] - peg_mm, 0) / math.dist(peg_mm, disk.centre_mm[:2])
        ways_mm = [(0, below_mm + slant_mm), (2.5, below_mm + slant_mm / 2)]
        if not disk.is_level:  # It need only be held until it has been laid flat.
            ways_mm += [(4, below_mm), (2, -1), (0, -slant_mm)]
        return [disk.centre_mm + out_mm * away - (0, 0, down_mm) for out_mm, down_mm in ways_mm]

    def _roomiest_grips(
        self, disk: LooseDisk, point_mm: Vector
    ) -> list[tuple[_Stance, tuple[float, float]]]:
        """Lists each stance that clears everything, with the opening that it has room for, best first."""
        radius_mm, choices = self.layout.puzzle.diameter_mm(disk.number) / 2, []
        for stance in self._stances(point_mm, radius_mm):
            if (askew := abs(stance.axes[0] @ disk.normal)) > _MOST_ASKEW:
                continue
            cost = 20 * askew + self._awkwardness(stance)
            cost += AMPLE_CLEARANCE_MM * (not self._suits_pegs(stance.axes @ disk.normal))
            for narrowed, room_mm in enumerate(np.add(_ROOMS_MM, min(disk.error_mm, 3.0))):
                opened = radius_mm + room_mm, room_mm
                crowding = self._crowding(stance, radius_mm, opened, (radius_mm, 0))
                if crowding is not None:
                    choices.append((cost + crowding + 1.5 * narrowed, stance, opened))
                if crowding == 0:
                    break
        return [choice[1:] for choice in sorted(choices, key=lambda choice: choice[0])]

    def _gripping(self, disk: LooseDisk, stance: _Stance, opened: tuple[float, float]) -> Plan:
        radius_mm = self.layout.puzzle.diameter_mm(disk.number) / 2
        carried_mm = [
            disk.edges_mm(self.layout.puzzle),
            self._points_mm(stance, radius_mm, radius_mm, 0),
        ]
        exit_mm = self.tabletop.way_out_mm(np.vstack(carried_mm), _FIRST_LIFT_MM)
        away = replace(stance, point_mm=stance.point_mm + exit_mm)
        touching_deg = self._joints_deg(stance, radius_mm, radius_mm, 0)
        squeeze_deg = np.eye(6)[JAW] * SQUEEZE_DEG
        normal = stance.axes @ disk.normal
        return Plan(
            np.array(
                [
                    self._joints_deg(stance, radius_mm, *opened),
                    touching_deg,
                    touching_deg - squeeze_deg,
                ]
            ),
            self._joints_deg(away, radius_mm, radius_mm, 0) - squeeze_deg,
            None if self._suits_pegs(normal) else normal,
        )

    def _stances(self, point_mm: Vector, radius_mm: float) -> Iterator[_Stance]:
        """Yields every way of reaching the point with both pads at one height."""
        pivot_mm = self.arm_frame.pivot_mm
        if pivot_mm is not None and math.dist(point_mm[:2], pivot_mm) < _BASE_CLEARANCE_MM:
            return
        # Beside the board's edge, a finger may come down on the board.
        ground_mm = self.tabletop.ground_mm(point_mm, radius_mm + 15)
        for pitch_deg in _PITCHES_DEG:
            lowest_mm = ground_mm + _ABOVE_GROUND_MM - 1.3 + self._sinking_mm(pitch_deg)
            if lowest_mm > point_mm[2] + self.layout.puzzle.disk_thickness_mm / 3:
                continue
            raised_mm = np.append(point_mm[:2], max(lowest_mm, point_mm[2]))
            for roll_deg in _ROLLS_DEG.tolist():
                turn_rad = math.radians(roll_deg - ROLL_AT_SQUARE_DEG)
                if abs(math.cos(turn_rad) * math.cos(math.radians(pitch_deg))) < _MOST_SLOPE:
                    stance = _Stance(raised_mm, pitch_deg, roll_deg, np.eye(3))
                    with suppress(UnreachableError):
                        joints_deg = self._joints_deg(stance, radius_mm, radius_mm, 0)
                        yield replace(
                            stance, axes=gripper_shape.axes(self.layout.model, joints_deg)
                        )

    def _sinking_mm(self, pitch_deg: float) -> float:
        return _SINKING_MM_PER_DEG * abs(pitch_deg - self.layout.pitch_deg)

    def _grip_point_mm(self, stance: _Stance, radius_mm: float) -> Vector:
        above_mm = gripper.overhang_mm(2 * radius_mm, stance.pitch_deg)
        return np.asarray(stance.point_mm + np.array([0, 0, above_mm]))

    def _joints_deg(
        self, stance: _Stance, radius_mm: float, finger_mm: float, jaw_room_mm: float
    ) -> Vector:
        """Gives the joints with the fixed finger `finger_mm` from the point, and the jaw clear of
        the rim.
        """
        point_mm = self.arm_frame.to_arm(self._grip_point_mm(stance, radius_mm))
        jaw_deg = gripper.jaw_deg(finger_mm + radius_mm + jaw_room_mm)
        pose = GripperPose(point_mm, finger_mm, stance.pitch_deg, stance.roll_deg, jaw_deg)
        return self.layout.model.inverse(pose)

    def _points_mm(
        self, stance: _Stance, radius_mm: float, finger_mm: float, jaw_room_mm: float
    ) -> Vector:
        local_mm = gripper_shape.points_mm(gripper.jaw_deg(finger_mm + radius_mm + jaw_room_mm))
        local_mm -= (finger_mm, 0, gripper_shape.TIP_PAST_GRIP_POINT_MM)
        return np.asarray(local_mm @ stance.axes + self._grip_point_mm(stance, radius_mm))

    def _crowding(
        self, stance: _Stance, radius_mm: float, *ways: tuple[float, float]
    ) -> float | None:
        """Gives how far the gripper falls short of ample room in these openings, or None if it
        cannot fit.
        """
        tabletop = self.tabletop
        points_mm = np.vstack([self._points_mm(stance, radius_mm, *way) for way in ways])
        points_mm = np.vstack([points_mm, points_mm - (0, 0, self._sinking_mm(stance.pitch_deg))])
        from_fence_mm = tabletop.from_fence_mm(points_mm).min() - _ERROR_AT_FENCE_MM
        from_pegs_mm = min(tabletop.from_pegs_mm(points_mm).min(), from_fence_mm)
        # A seated disk lies anywhere within its hole's clearance, though seldom at the very end.
        from_stacks_mm = tabletop.from_stacks_mm(points_mm, tabletop.puzzle.clearance_mm).min()
        if from_pegs_mm < 2 * _LEAST_CLEARANCE_MM or from_stacks_mm < _LEAST_CLEARANCE_MM:
            return None
        return float(
            np.clip(AMPLE_CLEARANCE_MM - np.array([from_pegs_mm, from_stacks_mm]), 0, None).sum()
        )

    def _no_grip(self, point_mm: Vector, radius_mm: float) -> NoGripError:
        reaches = any(True for _ in self._stances(point_mm, radius_mm))
        return NoGripError(Hindrance.WEDGED if reaches else Hindrance.OUT_OF_REACH)

    def _suits_pegs(self, normal: Vector) -> bool:
        return bool(
            abs(normal @ level_normal(self.layout)) > math.cos(math.radians(LEVEL_WITHIN_DEG))
        )

    def _awkwardness(self, stance: _Stance) -> float:
        """Gives a cost for differing from the taught pose, near which the arm is most accurate."""
        layout = self.layout
        return (
            abs(stance.roll_deg - layout.roll_deg) / 90
            + abs(stance.pitch_deg - layout.pitch_deg) / 20
        )


def level_normal(layout: Layout) -> Vector:
    """Returns the axis, in the gripper's frame, of a disk that was taken from a peg."""
    over_peg = layout.gripper_at(0, layout.carry_height_mm, layout.puzzle.diameter_mm(1))
    return gripper_shape.axes(layout.model, layout.model.inverse(over_peg))[:, 2]
