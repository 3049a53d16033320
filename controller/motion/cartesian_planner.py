"""Turns a move into linear moves and tool commands, in the same way for every Cartesian arm."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

from calibration.cartesian.commands import Command, Grip, LinearMove, Release
from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.reach import problem_at_peg
from calibration.geometry import Vector
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.puzzle import Move, State

_ON_PEG_SLOWDOWN = 1.5
_DOUBTED_SLOWDOWN = 3.0
_SEARCH_SHARE = 0.5
"""How far beside a missed disk the next try aims, as a share of the clearance."""
_SEARCH_DOWN_MM = 0.75
_DROP_MM = 1.5
"""A disk is left to fall this far. If it were pressed on the stack, a stepper would lose steps."""


@dataclass(frozen=True)
class CartesianStep:
    """One step of a move, with the commands that carry it out."""

    action: Action
    peg: int
    height_mm: float
    """The height of a held disk's underside above the board, when the step ends."""
    commands: list[Command]


@dataclass(frozen=True)
class CartesianPlanner:
    """Plans a Cartesian arm's moves on one layout, at one pace."""

    layout: CartesianLayout
    pace: Pace
    doubted_pegs: Set[int] = frozenset()
    """A disk goes down these more slowly, which gives the point time to guide it."""

    def game(self, moves: Iterable[tuple[State, Move]]) -> list[tuple[Move, list[CartesianStep]]]:
        """Plans a whole game from rest. Each move comes with the position that it is made from."""
        planned, point_mm = [], self.layout.workspace.rest_mm
        for state, move in moves:
            planned.append((move, self.steps(state, move, point_mm)))
            point_mm = self.layout.over(move.target)
        return planned

    def steps(self, state: State, move: Move, start_mm: Vector) -> list[CartesianStep]:
        """Plans a whole move, from wherever the tool is until it hovers over the target."""
        layout, source = self.layout, move.source
        height_mm = (len(state[source]) - 1) * layout.puzzle.disk_thickness_mm
        approach: list[Command] = [
            *self.crossing(start_mm, source),
            *([Release(layout.open_gap_mm(move.disk))] if layout.has_jaws else []),
            self._on_peg(source, height_mm),
        ]
        carry, *rest = self.placing(
            state, move.disk, move.target, layout.tool_at(source, height_mm)
        )
        grip = CartesianStep(
            Action.GRIP, source, height_mm, [Grip(layout.closed_gap_mm(move.disk))]
        )
        return [CartesianStep(Action.APPROACH, source, height_mm, approach), grip, carry, *rest]

    def reaching_for(self, peg: int, offset_mm: Vector) -> "CartesianPlanner | None":
        """Gives a planner for a disk that lies off its peg's axis, or None if it is out of reach."""
        if not offset_mm.any():
            return self
        aimed = self.layout.shifted(peg, offset_mm)
        return None if problem_at_peg(aimed, peg) else replace(self, layout=aimed)

    def searching(self, peg: int, misses: int) -> "CartesianPlanner":
        """Gives a planner that aims beside a disk that has been missed: further out, then further in.

        A cup or a magnet also goes a little lower.
        """
        layout = self.layout
        out_mm = (0, 1, -1)[misses % 3] * _SEARCH_SHARE * layout.puzzle.clearance_mm
        down_mm = _SEARCH_DOWN_MM if misses and not layout.has_jaws else 0.0
        by_mm = out_mm * layout.outwards(peg) - down_mm * UP
        for share in (1.0, 0.5):
            if not problem_at_peg(aimed := layout.shifted(peg, share * by_mm), peg):
                return replace(self, layout=aimed)
        return self

    def placing(self, stacks: State, disk: int, peg: int, start_mm: Vector) -> list[CartesianStep]:
        """Plans to carry the held disk to a peg, and to leave it there."""
        layout, top_mm = self.layout, self.layout.carry_height_mm
        stack_mm = len(stacks[peg]) * layout.puzzle.disk_thickness_mm
        height_mm = stack_mm + _DROP_MM + layout.droop_mm
        slowdown = _DOUBTED_SLOWDOWN if peg in self.doubted_pegs else _ON_PEG_SLOWDOWN
        return [
            CartesianStep(Action.CARRY, peg, top_mm, [*self.crossing(start_mm, peg)]),
            CartesianStep(Action.LOWER, peg, height_mm, [self._on_peg(peg, height_mm, slowdown)]),
            CartesianStep(Action.RELEASE, peg, height_mm, [Release(layout.open_gap_mm(disk))]),
            CartesianStep(Action.WITHDRAW, peg, top_mm, [self._on_peg(peg, top_mm)]),
        ]

    def to_rest(self, start_mm: Vector, *, laden: bool = False) -> list[LinearMove]:
        """Plans the way to rest. With a disk held, it ends at carrying height, clear of the table."""
        way_mm = self.layout.way_to_rest(start_mm)
        return self._lifting_first(start_mm, way_mm[:-1] if laden else way_mm)

    def crossing(self, start_mm: Vector, peg: int) -> list[LinearMove]:
        """Plans to lift clear, and to cross to above a peg."""
        return self.crossing_to(start_mm, self.layout.over(peg))

    def crossing_to(self, start_mm: Vector, over_mm: Vector) -> list[LinearMove]:
        """Plans to lift clear, and to cross to a point above the tips."""
        layout = self.layout
        way_mm = [layout.rising_clear(start_mm), *layout.arriving_at(over_mm)]
        return self._lifting_first(start_mm, way_mm)

    def _lifting_first(self, start_mm: Vector, way_mm: list[Vector]) -> list[LinearMove]:
        speed_mm_s = self.pace.speed_mm_s
        moves = [LinearMove(way_mm[0], speed_mm_s / _ON_PEG_SLOWDOWN)]
        moves += [LinearMove(point_mm, speed_mm_s) for point_mm in way_mm[1:]]
        return [
            move
            for move, from_mm in zip(moves, [start_mm, *way_mm], strict=False)
            if not is_there(from_mm, move.point_mm)
        ]

    def _on_peg(self, peg: int, height_mm: float, slowdown: float = _ON_PEG_SLOWDOWN) -> LinearMove:
        return LinearMove(self.layout.tool_at(peg, height_mm), self.pace.speed_mm_s / slowdown)


def is_there(point_mm: Vector, goal_mm: Vector, within_mm: float = 0.3) -> bool:
    return bool(abs(point_mm - goal_mm).max() <= within_mm)
