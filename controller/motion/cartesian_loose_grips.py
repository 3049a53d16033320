"""Plans how a Cartesian arm takes a disk that lies flat on no stack, or nudges a lodged one.

These arms cannot turn their tool, so they leave a tilted disk, or one that is hemmed in, to a person.
"""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from calibration.cartesian.commands import Command, Grip, LinearMove, Release
from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.reach import problem_on_move
from calibration.geometry import Vector
from controller.motion.tabletop import ArmFrame, Hindrance, LooseDisk, NoGripError, Tabletop

_SPEED_MM_S = 40.0
"""The speed near the table, where the arm knows its place less well than at the pegs."""
_FINGER_HALF_WIDTH_MM = 6.0
_HOLDER_RADIUS_MM = 30.0
"""The assumed radius of whatever carries the tool, which the rig does not describe."""
_TURN_RAD = np.linspace(0, math.tau, 24, endpoint=False)
_LEVEL_FINGER_MM, _LEVEL_GRIPPER_MM = 30.0, 120.0
"""How far back a level gripper's palm may begin, and how far it may be as low as its fingertips."""
_LEAST_CLEARANCE_MM = 2.0
_JAW_ROOMS_MM = (7.0, 4.5)
_FIRST_LIFT_MM = 4.0


@dataclass(frozen=True)
class CartesianLooseGrips:
    """Plans grips and nudges that keep a Cartesian arm's tool clear of the pegs and the stacks."""

    layout: CartesianLayout
    arm_frame: ArmFrame
    tabletop: Tabletop

    def taking(self, disk: LooseDisk) -> tuple[Vector, list[Command]]:
        """Plans to take a disk. Gives the point above the tips to start from, and the commands from
        there.
        """
        layout, puzzle = self.layout, self.layout.puzzle
        if not disk.is_level:
            raise NoGripError(Hindrance.ON_EDGE)
        diameter_mm, outwards = puzzle.diameter_mm(disk.number), self._outwards(disk.centre_mm)
        rise_mm = layout.tool_above_mm - puzzle.disk_thickness_mm / 2
        point_mm = disk.centre_mm + rise_mm * UP - layout.tool_aside_mm * outwards
        if point_mm[2] < self.tabletop.ground_mm(point_mm, diameter_mm) + _LEAST_CLEARANCE_MM:
            raise NoGripError(Hindrance.OUT_OF_REACH)
        for room_mm in _JAW_ROOMS_MM:
            gap_mm = min(diameter_mm + 2 * room_mm, layout.tool.size_mm)
            tool_mm = self._with_holder_mm(point_mm, diameter_mm, gap_mm)
            if self._clearance_mm(tool_mm) >= _LEAST_CLEARANCE_MM + layout.play_mm / 2:
                break
        else:
            raise NoGripError(Hindrance.WEDGED)
        # The error stays with the disk in the tool, and the arm cannot feel for the tip.
        seats_within_mm = (
            puzzle.hole_diameter_mm / 2 - 1 if puzzle.pointed_pegs else puzzle.clearance_mm
        )
        if disk.error_mm > seats_within_mm / 2:
            raise NoGripError(Hindrance.UNCLEAR)
        carried_mm = np.vstack([disk.edges_mm(puzzle), self._with_holder_mm(point_mm, diameter_mm)])
        exit_mm = self.tabletop.way_out_mm(carried_mm, _FIRST_LIFT_MM)
        over_mm, down, *up = self._moves([point_mm, point_mm + exit_mm])
        return over_mm.point_mm, [
            Release(gap_mm),
            down,
            Grip(layout.closed_gap_mm(disk.number)),
            *up,
        ]

    def nudging(self, disk: LooseDisk, peg: int) -> tuple[Vector, list[Command]]:
        """Plans to push a lodged disk's hole over its peg with the tool's side. It returns as
        `taking` does.
        """
        puzzle = self.layout.puzzle
        axis_mm = np.append(self.tabletop.places_mm[peg], disk.edges_mm(puzzle)[:, 2].min() - 1)
        off_mm = (disk.centre_mm - axis_mm) * (1, 1, 0)
        away = off_mm / max(float(np.linalg.norm(off_mm)), 1e-6)
        gap_mm = puzzle.peg_diameter_mm
        side_mm = -(self._tool_mm(axis_mm, gap_mm) - axis_mm) @ away
        end_mm = axis_mm + (puzzle.diameter_mm(disk.number) / 2 + side_mm.max() - 2) * away
        start_mm = end_mm + off_mm + (_JAW_ROOMS_MM[0] + disk.error_mm) * away
        way_mm = np.vstack([self._with_holder_mm(each, gap_mm) for each in (start_mm, end_mm)])
        if self._clearance_mm(way_mm) < _LEAST_CLEARANCE_MM:
            raise NoGripError(Hindrance.WEDGED)
        over_mm, *moves = self._moves(
            [start_mm, end_mm, start_mm], disk.centre_mm[2] + puzzle.disk_thickness_mm
        )
        return over_mm.point_mm, [Release(gap_mm), *moves]

    def _moves(self, points_mm: list[Vector], above_mm: float = 0.0) -> list[LinearMove]:
        """Gives moves from above the tips down to the first point, through the rest, and straight up."""
        layout = self.layout
        low_mm = [self.arm_frame.to_arm(point_mm) for point_mm in points_mm]
        more_mm = max(above_mm - layout.carry_height_mm, 0)
        clear_mm = max(layout.over(peg)[2] for peg in range(len(layout.pegs))) + more_mm
        way_mm = [np.append(low_mm[0][:2], clear_mm), *low_mm, np.append(low_mm[-1][:2], clear_mm)]
        around_mm = [layout.rising_clear(layout.workspace.rest_mm)]
        for start_mm, end_mm in pairwise([*around_mm, *way_mm, *around_mm]):
            if problem_on_move(layout.workspace, start_mm, end_mm):
                raise NoGripError(Hindrance.OUT_OF_REACH)
        return [LinearMove(point_mm, _SPEED_MM_S) for point_mm in way_mm]

    def _outwards(self, point_mm: Vector) -> Vector:
        workspace = self.layout.workspace
        return (
            point_mm * (1, 1, 0) / math.hypot(*point_mm[:2])
            if workspace.swings
            else workspace.forward
        )

    def _tool_mm(self, point_mm: Vector, *gaps_mm: float) -> Vector:
        """Returns points round the lower edges of the tool."""
        layout, tool = self.layout, self.layout.tool
        outwards = self._outwards(point_mm)
        across = np.cross(UP, outwards)
        ring = np.outer(np.cos(_TURN_RAD), outwards) + np.outer(np.sin(_TURN_RAD), across)
        edges_mm = ring * tool.size_mm / 2
        if layout.has_jaws:
            corners = product(gaps_mm, (-1, 1), (0, tool.finger_mm), np.linspace(-1, 1, 5))
            edges_mm = np.array(
                [
                    side * (gap_mm / 2 + out_mm) * across + along * _FINGER_HALF_WIDTH_MM * outwards
                    for gap_mm, side, out_mm, along in corners
                ]
            )
        return np.asarray(point_mm + edges_mm)

    def _with_holder_mm(self, point_mm: Vector, *gaps_mm: float) -> Vector:
        """Returns points on the tool and on the underside of what carries it.

        Jaws that have nothing above them are held level, from behind.
        """
        layout, outwards = self.layout, self._outwards(point_mm)
        across, holder_mm = np.cross(UP, outwards), []
        if layout.tool.length_mm is not None:
            ring = np.outer(np.cos(_TURN_RAD), outwards) + np.outer(np.sin(_TURN_RAD), across)
            for share in (0.5, 1):
                holder_mm.append(share * _HOLDER_RADIUS_MM * ring + layout.tool.length_mm * UP)
        elif layout.has_jaws:
            half_mm = max(gaps_mm) / 2 + layout.tool.finger_mm
            palm_mm = layout.tool.size_mm / 2 + layout.tool.finger_mm
            for back_mm in np.arange(0, _LEVEL_GRIPPER_MM, 4):
                is_palm = back_mm > _LEVEL_FINGER_MM
                aside_mm = np.linspace(-palm_mm, palm_mm, 17) if is_palm else (-half_mm, half_mm)
                holder_mm.append(np.outer(aside_mm, across) - back_mm * outwards)
        return np.vstack([self._tool_mm(point_mm, *gaps_mm), *(point_mm + mm for mm in holder_mm)])

    def _clearance_mm(self, points_mm: Vector) -> float:
        tabletop = self.tabletop
        from_stacks_mm = tabletop.from_stacks_mm(points_mm, tabletop.puzzle.clearance_mm)
        return float(min(tabletop.from_pegs_mm(points_mm).min(), from_stacks_mm.min()))
