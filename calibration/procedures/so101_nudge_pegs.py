"""The powered half of teaching: the arm brings a disk to a peg, and the person nudges it true."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from calibration.errors import RigError
from calibration.geometry import PegAxis, Vector
from calibration.messages import Message, sentences
from calibration.procedures import mat_places
from calibration.procedures.arm_requests import JointProcedure, Park, Present, ReadJoints, SetJaw
from calibration.procedures.pose_drawings import disk_in_jaws
from calibration.procedures.questions import Confirm, HandOver, Nudge, Say
from calibration.procedures.steering import (
    BOARD_GAP_MM,
    LET_GO,
    TRIES,
    centre_disk,
    check_nudged_distance,
    steer,
)
from calibration.so101 import gripper
from calibration.so101.fit import TaughtGrip, TaughtPeg
from calibration.so101.kinematics import JAW, PAN_AXIS_X_MM
from calibration.so101.layout import Layout

_OPEN_ROOM_MM = 14.0
_SQUEEZE_DEG = 7.0
"""More than in play, since the jaw's zero is not yet known."""
_FOOT_MARGIN_MM = 2.0


class _DiskLostError(Exception):
    """The jaws have closed on nothing."""


def opened_for(diameter_mm: float) -> SetJaw:
    """Gives the request that opens the jaws wide enough to take a disk of this width."""
    return SetJaw(gripper.jaw_deg(diameter_mm + _OPEN_ROOM_MM))


def take_in_jaws(text: str, diameter_mm: float, pitch_deg: float | None) -> JointProcedure[None]:
    """Asks for a disk or a ring, and closes on it. If the jaws find nothing, it asks again."""
    text = sentences(
        text, Message("The fixed finger is the dark one in the drawing. The jaw will close gently.")
    )
    question = HandOver(text, diameter_mm, pitch_deg, drawing=disk_in_jaws(pitch_deg or 90))
    for _ in range(TRIES):
        yield opened_for(diameter_mm)
        yield question
        if _holds((yield SetJaw(gripper.jaw_deg(diameter_mm) - _SQUEEZE_DEG)), diameter_mm):
            return
        yield Say(
            Message(
                "The jaws did not find anything {diameter_mm:g} mm across between them.",
                diameter_mm=diameter_mm,
            ),
            warns=True,
        )
    raise RigError(
        Message(
            "The jaws never closed on {diameter_mm:g} mm. Check the sizes in the rig file, and "
            "that of the ring (`--ring`). If they are right, set the arm up again (`hanoi "
            "calibrate arm`), and close the jaw fully in its sweep.",
            diameter_mm=diameter_mm,
        )
    )


def fetch_disk(layout: Layout, disk: int, over_peg: int) -> JointProcedure[None]:
    """Goes above a peg, and takes a disk from the person there."""
    diameter_mm = layout.puzzle.diameter_mm(disk)
    yield Present(layout, over_peg, layout.carry_height_mm, diameter_mm)
    yield from take_in_jaws(
        Message(
            "Hold disk {disk} ({diameter_mm:g} mm) level against the middle of the fixed "
            "finger, its underside flush with the lowest fingertip.",
            disk=disk,
            diameter_mm=diameter_mm,
        ),
        diameter_mm,
        pitch_deg=None,
    )
    yield LET_GO


def nudge_pegs(
    layout: Layout, pegs: Sequence[int], diameter_mm: float, stop_half_way: bool
) -> JointProcedure[tuple[Layout, list[TaughtPeg]]]:
    """Teaches these pegs, or these places of a mat, with the disk that the jaws hold."""
    if layout.puzzle.mat:
        return (yield from _nudge_places(layout, pegs, diameter_mm))
    all_taught = []
    for peg in pegs:
        layout, taught = yield from _nudge_peg(layout, peg, diameter_mm, stop_half_way)
        all_taught.append(taught)
    return layout, all_taught


def _nudge_peg(
    layout: Layout, peg: int, diameter_mm: float, stop_half_way: bool
) -> JointProcedure[tuple[Layout, TaughtPeg]]:
    """Teaches a peg's tip and then its foot. Stopping half way helps a model that may lean."""
    length_mm = layout.puzzle.peg_length_mm

    def centre(at: Layout, height_mm: float) -> JointProcedure[tuple[Layout, Vector]]:
        return _nudge_true(at, centre_disk(peg, height_mm, length_mm), diameter_mm, height_mm)

    layout, high_deg = yield from centre(layout, length_mm)
    # Straight below the nudged tip is a better guess than the guided foot, and a guess that
    # is out by more than the hole allows would shift the disk in the jaws.
    tip_mm = layout.pegs[peg].tip_mm
    layout = layout.with_peg(peg, PegAxis(tip_mm - (0, 0, length_mm - _FOOT_MARGIN_MM), tip_mm))
    if stop_half_way:
        layout, _ = yield from centre(layout, length_mm / 2)
    layout, low_deg = yield from centre(layout, BOARD_GAP_MM)
    low = layout.model.forward(low_deg, diameter_mm / 2)
    on_board_deg = layout.model.inverse(replace(low, point_mm=low.point_mm - (0, 0, BOARD_GAP_MM)))
    return layout, TaughtPeg(on_board_deg, high_deg, length_mm)


def _nudge_places(
    layout: Layout, pegs: Sequence[int], diameter_mm: float
) -> JointProcedure[tuple[Layout, list[TaughtPeg]]]:
    """Teaches these places of a mat. If they are all of them, it teaches the way up as well."""
    puzzle, length_mm = layout.puzzle, layout.puzzle.peg_length_mm
    lows = {}
    for peg in pegs:
        question = mat_places.centre_on_cross(peg)
        layout, low_deg = yield from _nudge_true(layout, question, diameter_mm, BOARD_GAP_MM)
        lows[peg] = layout.model.forward(low_deg, diameter_mm / 2)
    ups = {peg: (layout.pegs[peg].tip_mm - layout.pegs[peg].foot_mm) / length_mm for peg in pegs}

    if len(pegs) == puzzle.pegs and len(puzzle.disk_diameters_mm) > 1:
        yield mat_places.stack_the_others(puzzle)
        height_mm, question = mat_places.over_stack_mm(puzzle), mat_places.CENTRE_ON_STACK
        start_mm = height_mm + mat_places.CLEAR_OF_STACK_MM
        _, high_deg = yield from _nudge_true(layout, question, diameter_mm, start_mm)
        rise_mm = layout.model.forward(high_deg, diameter_mm / 2).point_mm - lows[0].point_mm
        about_pan_mm = {peg: low.point_mm - (PAN_AXIS_X_MM, 0, 0) for peg, low in lows.items()}
        up = rise_mm / (height_mm - BOARD_GAP_MM)
        ups = {
            peg: mat_places.turned_with_base(up, about_pan_mm[0], about_pan_mm[peg]) for peg in pegs
        }

    def joints_deg(peg: int, height_mm: float) -> Vector:
        point_mm = lows[peg].point_mm + (height_mm - BOARD_GAP_MM) * ups[peg]
        return layout.model.inverse(replace(lows[peg], point_mm=point_mm))

    return layout, [TaughtPeg(joints_deg(p, 0), joints_deg(p, length_mm), length_mm) for p in pegs]


def leave_disk_and_park(layout: Layout, diameter_mm: float) -> JointProcedure[None]:
    """Lets the disk down where it was last nudged, since a limp jaw could drop it anywhere."""
    yield opened_for(diameter_mm)
    yield Park(layout)


def teaching_disk(layout: Layout, grip: TaughtGrip) -> int:
    """Gives the number of the disk that the other pegs were taught with."""
    diameters_mm = layout.puzzle.disk_diameters_mm
    if grip.diameter_mm not in diameters_mm:
        raise RigError(
            Message(
                "The pegs were taught with a disk {diameter_mm:g} mm across, which the rig no "
                "longer lists. Teach them all again (`hanoi calibrate pegs`).",
                diameter_mm=grip.diameter_mm,
            )
        )
    return diameters_mm.index(grip.diameter_mm) + 1


def _nudge_true(
    layout: Layout, question: Nudge, diameter_mm: float, height_mm: float
) -> JointProcedure[tuple[Layout, Vector]]:
    """Has the held disk nudged into place at one height, and gives the layout and the readings."""
    peg = question.peg

    def present(nudged: Layout) -> JointProcedure[Any]:
        if not _holds(
            joints_deg := (yield Present(nudged, peg, height_mm, diameter_mm)), diameter_mm
        ):
            raise _DiskLostError
        return joints_deg

    def stepped(last: Layout, step_mm: Vector) -> Layout:
        nudged = last.with_peg(peg, _nudged(last, peg, height_mm, step_mm))
        ends_mm = (
            each.gripper_at(peg, height_mm, diameter_mm).point_mm for each in (layout, nudged)
        )
        check_nudged_distance(math.dist(*ends_mm))
        for end_mm in (0, nudged.carry_height_mm):
            nudged.model.inverse(nudged.gripper_at(peg, end_mm, diameter_mm))
        return nudged

    for _ in range(TRIES):
        with suppress(_DiskLostError):
            found = yield from steer(question, layout, present, stepped)
            if _holds((yield ReadJoints()), diameter_mm):
                return found
        # Nudges that were made with empty jaws mean nothing, so this height begins again.
        yield Say(Message("The disk has left the jaws. Take it away, and stand clear."), warns=True)
        yield Confirm(Message("The arm will lift, and take the disk from you again."))
        yield from fetch_disk(layout, layout.puzzle.disk_diameters_mm.index(diameter_mm) + 1, peg)
    raise RigError(
        Message("The jaws keep losing the disk. Clean their pads, or raise grip_torque_percent.")
    )


def _holds(joints_deg: Vector, diameter_mm: float) -> bool:
    return bool(abs(joints_deg[JAW] - gripper.jaw_deg(diameter_mm)) < _SQUEEZE_DEG - 2)


def _nudged(layout: Layout, peg: int, height_mm: float, nudge_mm: Vector) -> PegAxis:
    axis, length_mm = layout.pegs[peg], layout.puzzle.peg_length_mm
    if layout.puzzle.mat:
        return mat_places.nudged_on_mat(axis, layout.puzzle, height_mm, nudge_mm)
    if height_mm == length_mm:
        return PegAxis(axis.foot_mm, axis.tip_mm + nudge_mm)
    # The line pivots on the tip. Half way, nobody can judge the height, so that is left alone.
    levers = (1, 1, 1) if height_mm == BOARD_GAP_MM else (2, 2, 0)
    return PegAxis(axis.foot_mm + nudge_mm * levers, axis.tip_mm)
