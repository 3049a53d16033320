"""Teaches the pegs to a Cartesian arm, by jogging it from a keyboard or a page.

Jaws are taught with a disk in them, at each peg's tip and then down to its foot, since a servo
arm's idea of upright can lean. A cup or a magnet is taught bare, over the tip alone.
On the paper mat, each is taught just above the crosses.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from calibration.cartesian.commands import Command, Grip, LinearMove, Release
from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.reach import check_reach, problem_on_move, room_between_pegs_mm
from calibration.errors import RigError, UnreachableError
from calibration.geometry import GRIP_HEIGHT_MM, PegAxis, Vector
from calibration.messages import Message
from calibration.procedures import mat_places
from calibration.procedures.pose_drawings import disk_in_jaws
from calibration.procedures.questions import HandOver, Nudge, Question, TakeBack
from calibration.procedures.steering import (
    BOARD_GAP_MM,
    CLEAR_THE_PEGS,
    HOVER_MM,
    LET_GO,
    TAKE_HOLD,
    centre_disk,
    check_nudged_distance,
    jog_to_landmark,
    landmark_mm,
    steer,
)
from calibration.rig.schema import PEG_NAMES


@dataclass(frozen=True)
class GetReady:
    """Asks for the arm's point. If that is unknown, the person confirms and the arm is started up first."""


_Result = TypeVar("_Result")
CartesianProcedure: TypeAlias = Generator[Question | Command | GetReady, Any, _Result]

_SPEED_MM_S = 80.0
_START_ABOVE_MM = 30
_FACE_GAP_MM = 1.0


def jog_cartesian_pegs(
    layout: CartesianLayout, pegs: Sequence[int]
) -> CartesianProcedure[CartesianLayout]:
    """Teaches these pegs, and gives the corrected layout.

    `layout` must place them to within a few centimetres, and any other pegs exactly.
    """
    yield CLEAR_THE_PEGS
    teaching = _Teaching(layout, (yield GetReady()))
    yield from teaching.take_disk()
    for done, peg in enumerate(pegs):
        yield from teaching.teach(peg, still_to_do=pegs[done + 1 :])
    puzzle = layout.puzzle
    if puzzle.mat and layout.has_jaws and len(pegs) == puzzle.pegs and puzzle.disk_diameters_mm[1:]:
        yield from teaching.teach_way_up()
    yield from teaching.finish()
    return teaching.layout


def as_cartesian_entry(axis: PegAxis) -> dict[str, list[float] | None]:
    """Gives a taught peg as its table in a rig file."""
    return {
        "foot_mm": axis.foot_mm.round(2).tolist(),
        "tip_mm": axis.tip_mm.round(2).tolist(),
        "shift_mm": None,
    }


class _Teaching:
    """One session of teaching: the layout so far, and where the tool is."""

    def __init__(self, layout: CartesianLayout, point_mm: Vector) -> None:
        self.layout = layout
        self._point_mm = point_mm
        self._length_mm = layout.puzzle.peg_length_mm
        self._above_mm = GRIP_HEIGHT_MM * UP if layout.has_jaws else np.zeros(3)
        """From what the person lines up, a disk's underside or a bare face, to the tool's point."""

    def take_disk(self) -> CartesianProcedure[None]:
        """Goes to rest and, if the tool has jaws, takes disk 1, which hides least of a peg."""
        layout = self.layout
        yield Release(layout.open_gap_mm(1))
        yield from self._go(*layout.way_to_rest(self._point_mm))
        if layout.has_jaws:
            diameter_mm = layout.puzzle.diameter_mm(1)
            text = Message(
                "Hold disk 1 ({diameter_mm:g} mm) level in the middle of the jaws, its "
                "underside {grip_height_mm:g} mm below the fingertips. The jaws will "
                "close on it.",
                diameter_mm=diameter_mm,
                grip_height_mm=GRIP_HEIGHT_MM,
            )
            yield HandOver(text, diameter_mm, None, drawing=disk_in_jaws(90, GRIP_HEIGHT_MM))
            yield Grip(layout.closed_gap_mm(1))
            yield LET_GO

    def teach(self, peg: int, still_to_do: Sequence[int]) -> CartesianProcedure[None]:
        """Teaches one peg, and shifts the guesses for those still to do by as much as it was out."""
        guess_mm = self.layout.pegs[peg].tip_mm
        known = [at for at in range(len(self.layout.pegs)) if at != peg and at not in still_to_do]
        tip_mm = yield from self._find_tip(peg, known)
        puzzle, axis = self.layout.puzzle, self.layout.pegs[peg]
        if puzzle.mat:  # Its way up stays as it was taught.
            self._set(peg, axis.shifted(tip_mm - self._length_mm * UP - axis.foot_mm))
        else:
            self._set(peg, PegAxis(tip_mm - self._length_mm * UP, tip_mm))
        if not self.layout.has_jaws:
            yield from self._nudge(self._centre_face(peg))
        elif puzzle.mat:
            yield from self._nudge(mat_places.centre_on_cross(peg))
        else:
            yield from self._thread(peg)
        yield from self._go(self._on_axis(self.layout, peg, self.layout.carry_height_mm))
        # The pegs stand on one board, so the others are likely to be out by as much.
        for later in still_to_do:
            out_mm = self.layout.pegs[peg].tip_mm - guess_mm
            self._set(later, self.layout.pegs[later].shifted(out_mm))

    def teach_way_up(self) -> CartesianProcedure[None]:
        """Teaches how the lines of a mat's places lean, on top of the other disks."""
        yield mat_places.stack_the_others(self.layout.puzzle)
        height_mm = mat_places.over_stack_mm(self.layout.puzzle)
        start_mm = height_mm + mat_places.CLEAR_OF_STACK_MM
        yield from self._go(self._on_axis(self.layout, 0, self.layout.carry_height_mm))
        yield from self._nudge(mat_places.CENTRE_ON_STACK, start_mm)
        first = self.layout.pegs[0]
        way_mm = (first.tip_mm - first.foot_mm) * start_mm / height_mm
        if self.layout.workspace.arcs:  # A base that turned on the way would wander in its play.
            way_mm = way_mm - _sideways(way_mm, first)
        for peg, axis in enumerate(self.layout.pegs):
            turned_mm = way_mm
            if self.layout.workspace.swings:
                turned_mm = mat_places.turned_with_base(way_mm, first.foot_mm, axis.foot_mm)
            self._set(peg, PegAxis(axis.foot_mm, axis.foot_mm + turned_mm))

    def _centre_face(self, peg: int) -> Nudge:
        puzzle = self.layout.puzzle
        values = {"tool": self.layout.tool.name, "peg": PEG_NAMES[peg], "gap_mm": _FACE_GAP_MM}
        text = (
            Message("Centre the {tool} on cross {peg}, {gap_mm:g} mm above the paper.", **values)
            if puzzle.mat
            else Message("Centre the {tool} on peg {peg}, {gap_mm:g} mm above its tip.", **values)
        )
        return Nudge(text, peg, landmark_mm(puzzle) + _FACE_GAP_MM)

    def finish(self) -> CartesianProcedure[None]:
        layout = self.layout
        yield from self._go(self._highest(self._point_mm), *layout.way_to_rest(self._point_mm)[1:])
        if layout.has_jaws:
            yield TAKE_HOLD
            yield Release(layout.open_gap_mm(1))
            yield TakeBack(Message("Take the disk out of the jaws."))

    def _find_tip(self, peg: int, known: Sequence[int]) -> CartesianProcedure[Vector]:
        layout = self.layout
        # A hole has room for a misjudged height. A face must be brought down by hand.
        below_mm = self._above_mm + (HOVER_MM if layout.has_jaws else _FACE_GAP_MM) * UP
        if layout.puzzle.mat:  # The nudging starts where the jogging ended, clear of the paper.
            below_mm = self._above_mm + (BOARD_GAP_MM - self._length_mm) * UP

        def stepped(point_mm: Vector, step_mm: Vector) -> Vector:
            goal_mm = point_mm + self._in_arm_frame(step_mm)
            if problem := problem_on_move(layout.workspace, point_mm, goal_mm):
                raise UnreachableError(problem)
            return goal_mm

        def doubt(point_mm: Vector, _: None) -> str | None:
            why = self._doubt(peg, point_mm - below_mm, known)
            return why and Message("That cannot be peg {peg}. {why}", peg=PEG_NAMES[peg], why=why)

        yield from self._cross_to(peg, known)
        face = (
            [] if layout.has_jaws else [Message("the middle of the {name}", name=layout.tool.name)]
        )
        question = jog_to_landmark(peg, layout.puzzle, *face)
        point_mm, _ = yield from steer(question, self._point_mm, self._go, stepped, doubt)
        return np.asarray(point_mm - below_mm)

    def _cross_to(self, peg: int, known: Sequence[int]) -> CartesianProcedure[None]:
        """Moves to well above where a peg is guessed to be, since the guess may be too low.

        Until one peg is known, the tool stays at least as high as it rests.
        """
        workspace = self.layout.workspace
        goal_mm = self._highest(self.layout.pegs[peg].tip_mm + self._above_mm + HOVER_MM * UP)
        if not known:
            goal_mm = self._highest(goal_mm, self._point_mm[2] - goal_mm[2])
        lifted_mm = self._highest(self._point_mm, goal_mm[2] - self._point_mm[2])
        if problem := problem_on_move(workspace, lifted_mm, goal_mm):
            raise RigError(
                Message(
                    "The arm cannot get to where the rig file has peg {peg}: {problem}. "
                    "Correct its foot_mm, or move the board.",
                    peg=PEG_NAMES[peg],
                    problem=problem,
                )
            )
        yield from self._go(lifted_mm, goal_mm)

    def _thread(self, peg: int) -> CartesianProcedure[None]:
        """Has the held disk centred on a peg at its tip, half way down and at its foot."""
        tips_mm = []
        for height_mm in (self._length_mm, self._length_mm / 2, BOARD_GAP_MM):
            yield from self._nudge(centre_disk(peg, height_mm, self._length_mm))
            tips_mm.append(self.layout.pegs[peg].tip_mm)
        # Where each height has moved the whole line, their mean is better than any one of them.
        axis = self.layout.pegs[peg]
        self._set(peg, axis.shifted(np.mean(tips_mm, axis=0) - axis.tip_mm))

    def _nudge(self, question: Nudge, above_mm: float | None = None) -> CartesianProcedure[None]:
        """Lets the person nudge the tool into place, and corrects the peg's axis to match.

        `above_mm` is the height above the board, if the question counts from somewhere else.
        """
        peg, height_mm, first = question.peg, above_mm or question.height_mm, self.layout

        def stepped(last: CartesianLayout, step_mm: Vector) -> CartesianLayout:
            axis = self._nudged(last.pegs[peg], height_mm, self._in_arm_frame(step_mm))
            nudged = last.with_peg(peg, axis)
            there_mm = self._on_axis(nudged, peg, height_mm)
            check_nudged_distance(math.dist(there_mm, self._on_axis(first, peg, height_mm)))
            over_mm, workspace = self._on_axis(nudged, peg, nudged.carry_height_mm), last.workspace
            # Jaws go on down the nudged line, so all of it must stay within reach.
            low_mm = self._on_axis(nudged, peg, BOARD_GAP_MM) if last.has_jaws else there_mm
            if why := workspace.problem_at(over_mm) or problem_on_move(workspace, over_mm, low_mm):
                raise UnreachableError(why)
            return nudged

        yield from steer(question, first, lambda to: self._present(to, peg, height_mm), stepped)

    def _present(
        self, layout: CartesianLayout, peg: int, height_mm: float
    ) -> CartesianProcedure[None]:
        """Lifts clear and comes down on the peg as in a game, since a nudge is smaller than the play."""
        yield from self._go(self._on_axis(self.layout, peg, layout.carry_height_mm))
        self.layout = layout
        over_mm = self._on_axis(layout, peg, layout.carry_height_mm)
        yield from self._go(*layout.arriving_at(over_mm, from_nearby=True))
        yield from self._go(self._on_axis(layout, peg, height_mm))

    def _nudged(self, axis: PegAxis, height_mm: float, step_mm: Vector) -> PegAxis:
        if self.layout.puzzle.mat:
            return mat_places.nudged_on_mat(axis, self.layout.puzzle, height_mm, step_mm)
        if height_mm >= self._length_mm:
            return axis.shifted(step_mm)
        if self.layout.workspace.arcs:
            # A base that turned on the way down would only wander about in its play.
            aside_mm = _sideways(step_mm, axis)
            axis, step_mm = axis.shifted(aside_mm), step_mm - aside_mm
        # The line pivots on the tip. Half way, nobody can judge the height, so that is left alone.
        lever = self._length_mm / (self._length_mm - height_mm)
        levers = (lever, lever, lever if height_mm == BOARD_GAP_MM else 0)
        return PegAxis(axis.foot_mm + step_mm * levers, axis.tip_mm)

    def _doubt(self, peg: int, tip_mm: Vector, known: Sequence[int]) -> str | None:
        layout = self.layout
        for other in known:
            apart_mm = float(np.linalg.norm((tip_mm - layout.pegs[other].tip_mm)[:2]))
            if apart_mm < room_between_pegs_mm(layout, 1):
                return Message(
                    "It is only {apart_mm:.0f} mm from peg {peg}.",
                    apart_mm=apart_mm,
                    peg=PEG_NAMES[other],
                )
        try:
            check_reach(layout.with_peg(peg, PegAxis(tip_mm - self._length_mm * UP, tip_mm)), [peg])
        except UnreachableError as error:
            return str(error)
        return None

    def _on_axis(self, layout: CartesianLayout, peg: int, height_mm: float) -> Vector:
        axis = layout.pegs[peg]
        along_mm = height_mm / self._length_mm * (axis.tip_mm - axis.foot_mm)
        return np.asarray(axis.foot_mm + along_mm + self._above_mm)

    def _highest(self, point_mm: Vector, most_mm: float = _START_ABOVE_MM) -> Vector:
        """Gives the highest point that the arm can reach above this one, up to `most_mm` higher."""
        for rise_mm in np.arange(most_mm, 0, -2.0):
            if not self.layout.workspace.problem_at(point_mm + rise_mm * UP):
                return np.asarray(point_mm + rise_mm * UP)
        return point_mm

    def _in_arm_frame(self, step_mm: Vector) -> Vector:
        """Turns a person's step (towards them, to their right, up) into the arm's frame."""
        forward = self.layout.workspace.forward
        return np.asarray(step_mm @ np.array([forward, np.cross(UP, forward), UP]))

    def _set(self, peg: int, axis: PegAxis) -> None:
        self.layout = self.layout.with_peg(peg, axis)

    def _go(self, *way_mm: Vector) -> CartesianProcedure[None]:
        for point_mm in way_mm:
            if not np.allclose(point_mm, self._point_mm, rtol=0, atol=0.01):
                yield LinearMove(point_mm, _SPEED_MM_S)
                self._point_mm = point_mm


def _sideways(step_mm: Vector, axis: PegAxis) -> Vector:
    """Gives the part of a step that is made by turning the base."""
    left = np.cross(UP, axis.tip_mm)
    return np.asarray((step_mm @ left) * left / (left @ left or 1.0))
