"""Where the pegs are for a Cartesian arm, and the ways from place to place.

A height is always that of a disk's underside above the board, whether or not one is in the tool.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from calibration.cartesian.workspace import Workspace
from calibration.errors import RigError
from calibration.geometry import CARRY_MARGIN_MM, GRIP_HEIGHT_MM, PegAxis, Vector, upright_axis
from calibration.messages import Message
from calibration.rig.schema import Peg, Puzzle, Rig, Tool, required

UP = np.array([0.0, 0.0, 1.0])

_GRIP_SHARE = 0.4
"""The share of a disk's thickness that is left below the fingers, which may be too high or low."""
_SQUEEZE_MM = 4.0
_JAW_MARGIN_MM = 1.5
_LEAST_JAW_ROOM_MM = 1.0
_TAKE_UP_PLAYS = 1.5
_HARMLESS_PLAY_SHARE = 0.25
"""Play below this share of the clearance need not be taken up."""


@dataclass(frozen=True)
class CartesianLayout:
    """An arm's workspace, tool and pegs, from which the tool's waypoints are worked out."""

    workspace: Workspace
    tool: Tool
    puzzle: Puzzle
    play_mm: float
    pegs: Sequence[PegAxis]

    @property
    def has_jaws(self) -> bool:
        return self.tool.kind == "jaws"

    @property
    def carry_height_mm(self) -> float:
        return self.puzzle.peg_length_mm + CARRY_MARGIN_MM + self.droop_mm

    @property
    def droop_mm(self) -> float:
        """Gives how much lower than intended a held disk may hang.

        The arm's play lowers it, and so does a pressed cup as it springs back.
        """
        return self.play_mm / 2 + (0.0 if self.has_jaws else self.tool.press_mm)

    @property
    def tool_above_mm(self) -> float:
        """Gives the height of the tool's point above the underside of a held disk."""
        thickness_mm = self.puzzle.disk_thickness_mm
        if self.has_jaws:
            return max(GRIP_HEIGHT_MM, _GRIP_SHARE * thickness_mm)
        return thickness_mm - self.tool.press_mm

    @property
    def tool_aside_mm(self) -> float:
        """Gives the distance from a disk's centre to the tool's.

        A cup or a magnet lands beside the hole, if there is one.
        """
        hole_mm = self.puzzle.hole_diameter_mm
        return 0.0 if self.has_jaws or not hole_mm else (hole_mm + self.puzzle.diameter_mm(1)) / 4

    def describe_grip(self) -> str:
        return f"with its {self.tool.kind}"

    def open_gap_mm(self, disk: int) -> float:
        """Gives the gap to which the jaws open for a disk.

        It has room for the arm's play, as far as the stroke and the next peg's disks allow.
        """
        puzzle, least_mm = self.puzzle, self.least_gap_mm(disk)
        apart_mm = min(self.apart_mm(*pair) for pair in combinations(range(len(self.pegs)), 2))
        beside_mm = puzzle.disk_diameters_mm[-1] / 2 + puzzle.clearance_mm + self.tool.finger_mm
        gap_mm = min(least_mm + 2 * (self.play_mm + _JAW_MARGIN_MM), 2 * (apart_mm - beside_mm))
        return min(max(gap_mm, least_mm), self.tool.size_mm)

    def least_gap_mm(self, disk: int) -> float:
        """Gives the narrowest gap that passes a disk wherever it lies on its peg."""
        return self.puzzle.diameter_mm(disk) + 2 * self.puzzle.clearance_mm + _LEAST_JAW_ROOM_MM

    def apart_mm(self, peg: int, other: int) -> float:
        return float(np.linalg.norm((self.pegs[peg].tip_mm - self.pegs[other].tip_mm)[:2]))

    def closed_gap_mm(self, disk: int) -> float:
        """Gives the gap to which the jaws close on a disk.

        It is only a little less than the disk, since a hobby servo burns out if it is stalled hard.
        """
        return max(self.puzzle.diameter_mm(disk) - _SQUEEZE_MM, self.puzzle.peg_diameter_mm)

    def tool_at(self, peg: int, height_mm: float) -> Vector:
        """Gives the tool's point, for a disk on this peg's axis."""
        axis = self.pegs[peg]
        share = height_mm / self.puzzle.peg_length_mm
        centre_mm = axis.foot_mm + share * (axis.tip_mm - axis.foot_mm)
        # Behind the peg the tool hides nothing from the camera.
        aside_mm = self.tool_aside_mm * self.outwards(peg)
        return np.asarray(centre_mm + self.tool_above_mm * UP - aside_mm)

    def outwards(self, peg: int) -> Vector:
        """Gives the level unit vector that the tool faces along at this peg.

        Jaws close across it.
        """
        if not self.workspace.swings:
            return self.workspace.forward
        level_mm = self.pegs[peg].tip_mm * (1, 1, 0)
        return np.asarray(level_mm / (np.linalg.norm(level_mm) or 1.0))

    def shifted(self, peg: int, by_mm: Vector) -> "CartesianLayout":
        """Gives the layout with one peg moved."""
        return self.with_peg(peg, self.pegs[peg].shifted(by_mm))

    def over(self, peg: int) -> Vector:
        """Gives the tool's point when it carries a disk just above this peg."""
        return self.tool_at(peg, self.carry_height_mm)

    def place_of(self, point_mm: Vector) -> tuple[int, float] | None:
        """Gives the peg and the height, if the tool is where it would be to serve a peg."""
        for peg, axis in enumerate(self.pegs):
            share = (point_mm - self.tool_at(peg, 0))[2] / (axis.tip_mm - axis.foot_mm)[2]
            height_mm = float(share * self.puzzle.peg_length_mm)
            if np.linalg.norm(point_mm - self.tool_at(peg, height_mm)) <= self.puzzle.clearance_mm:
                return peg, height_mm
        return None

    def rising_clear(self, point_mm: Vector) -> Vector:
        """Gives the point to lift to before crossing.

        It lies along the peg if the tool is at one, and otherwise straight up.
        """
        if place := self.place_of(point_mm):
            peg, height_mm = place
            rise_mm = self.over(peg) - self.tool_at(peg, height_mm)
            return point_mm + rise_mm if height_mm < self.carry_height_mm else point_mm
        clear_mm = max(self.over(peg)[2] for peg in range(len(self.pegs)))
        return np.asarray(point_mm + max(clear_mm - point_mm[2], 0.0) * UP)

    def arriving_at(self, point_mm: Vector, *, from_nearby: bool = False) -> list[Vector]:
        """Gives the last points of a crossing, which comes from the same side each time.

        Play then always falls the same way.

        The driver of an arm that arcs sees to that itself, after any swing that is long enough.
        """
        if self.play_mm <= _HARMLESS_PLAY_SHARE * self.puzzle.clearance_mm:
            return [point_mm]
        side = np.array([-1.0, -1.0, 0.0])
        if self.workspace.arcs:
            if not from_nearby:
                return [point_mm]
            side = np.cross(point_mm, UP) / (np.linalg.norm(point_mm[:2]) or 1.0)
        beside_mm = point_mm + _TAKE_UP_PLAYS * self.play_mm * side
        return [point_mm] if self.workspace.problem_at(beside_mm) else [beside_mm, point_mm]

    def way_to_rest(self, start_mm: Vector) -> list[Vector]:
        """Gives the waypoints to the rest point: up, across, and down."""
        rest_mm = self.workspace.rest_mm
        return [self.rising_clear(start_mm), self.rising_clear(rest_mm), rest_mm]

    def with_peg(self, peg: int, axis: PegAxis) -> "CartesianLayout":
        return replace(self, pegs=[*self.pegs[:peg], axis, *self.pegs[peg + 1 :]])


def cartesian_layout_from_rig(rig: Rig, workspace: Workspace) -> CartesianLayout:
    puzzle, pegs = required(rig.puzzle, "puzzle"), required(rig.pegs, "pegs")
    if len(pegs) != puzzle.pegs:
        raise RigError(
            Message(
                "The rig file says `pegs = {pegs}` but locates {located} pegs. Give each a rough "
                "foot_mm, then teach the pegs again (`hanoi calibrate pegs`).",
                pegs=puzzle.pegs,
                located=len(pegs),
            )
        )
    axes = [_axis(name, peg, puzzle) for name, peg in pegs.items()]
    play_mm = required(rig.arm, "arm").play_mm
    return CartesianLayout(workspace, required(rig.tool, "tool"), puzzle, play_mm, axes)


def _axis(name: str, peg: Peg, puzzle: Puzzle) -> PegAxis:
    if peg.foot_mm is None:
        raise RigError(
            Message(
                "Peg {name} was taught on an SO-101, which is not this rig's arm. Start another "
                "rig for this arm (`hanoi rig new --arm`).",
                name=name,
            )
        )
    axis = upright_axis(peg.foot_mm, puzzle.peg_length_mm)
    if peg.tip_mm:
        axis = PegAxis(axis.foot_mm, np.array(peg.tip_mm, dtype=float))
    return axis.shifted(np.array(peg.shift_mm))
