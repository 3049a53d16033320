"""Teaches the pegs from the keyboard, with the arm under power throughout.

An untaught arm can be 30 mm from where it thinks it is. So the gripper is first levelled by eye,
which gives its pitch and roll, and then starts well above each peg and is jogged down to it. Only
when the model has been fitted to those places does a disk go down a peg.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import PegAxis, Vector, upright_axis
from calibration.messages import Message
from calibration.procedures.arm_requests import JointProcedure, MoveTo
from calibration.procedures.questions import Level, TakeBack
from calibration.procedures.so101_guide_pegs import (
    TaughtPegs,
    doubt_about_place,
    middle_disk,
    nudge_every_peg,
    take_at_pitch,
)
from calibration.procedures.so101_nudge_pegs import (
    fetch_disk,
    leave_disk_and_park,
    nudge_pegs,
    opened_for,
    teaching_disk,
)
from calibration.procedures.steering import (
    CLEAR_THE_PEGS,
    HOVER_MM,
    LET_GO,
    TAKE_HOLD,
    jog_to_landmark,
    landmark_mm,
    steer,
)
from calibration.rig.schema import PEG_NAMES
from calibration.so101 import gripper
from calibration.so101.fit import TaughtGrip, TaughtPeg, fit_model, underside_mm
from calibration.so101.kinematics import (
    PAN_AXIS_X_MM,
    ROLL,
    SIDEWAYS_ROLL_DEG,
    WRIST,
    ArmModel,
    GripperPose,
)
from calibration.so101.layout import Layout
from calibration.so101.reach import check_sizes, rest_pose_problem, with_best_grip

_START_ABOVE_MM = 45.0
_LEVELLING_OUT_MM, _LEVELLING_ABOVE_MM = 290.0, 90.0
_MOST_TILT_DEG = 50
_MOST_PITCH_ERROR_DEG = 25.0


def jog_pegs(guess: Layout) -> JointProcedure[TaughtPegs]:
    """Teaches pegs that `guess` has to within a few centimetres. The arm rests where it starts."""
    puzzle = guess.puzzle
    check_sizes(puzzle, 1)
    disk = middle_disk(puzzle)
    grip = TaughtGrip(puzzle.diameter_mm(disk), guess.pitch_deg)
    yield CLEAR_THE_PEGS
    lying_deg = yield opened_for(grip.diameter_mm)
    guess = replace(guess, model=(yield from _level_hand(guess)))
    yield from _take_disk(disk, grip)

    hovers_deg: list[Vector] = []
    for peg in range(puzzle.pegs):
        known_mm = {
            name: underside_mm(guess.model, pose_deg, grip)
            for name, pose_deg in zip(PEG_NAMES, hovers_deg, strict=False)
        }
        hovers_deg.append((yield from _jog_to_tip(guess, peg, grip, known_mm)))

    layout = _fitted(guess, hovers_deg, grip)
    as_it_lay = replace(layout, rest_deg=layout.model.clamp(lying_deg))
    layout = layout if rest_pose_problem(as_it_lay) else as_it_lay
    layout = with_best_grip(layout)
    yield TAKE_HOLD
    yield opened_for(grip.diameter_mm)
    yield TakeBack(
        Message("Take the disk out and stand clear: the arm is about to move by itself.")
    )
    return (yield from nudge_every_peg(layout, stop_half_way=True))


def reteach_peg(
    layout: Layout, peg: int, grip: TaughtGrip, *, afresh: bool
) -> JointProcedure[TaughtPeg]:
    """Teaches one peg again. `afresh` starts high above it, for a peg that is far out."""
    disk = teaching_disk(layout, grip)
    yield CLEAR_THE_PEGS
    yield opened_for(grip.diameter_mm)
    if afresh:
        others_mm = {
            PEG_NAMES[other]: axis.foot_mm + np.array([0, 0, landmark_mm(layout.puzzle) + HOVER_MM])
            for other, axis in enumerate(layout.pegs)
            if other != peg
        }
        held = replace(grip, pitch_deg=layout.pitch_deg)
        start_mm = layout.pegs[peg].tip_mm + np.array([0, 0, _START_ABOVE_MM])
        yield MoveTo(_reaching(layout.model, start_mm, held), over=_raised(layout))
        yield from _take_disk(disk, held)
        hover_deg = yield from _jog_to_tip(layout, peg, held, others_mm)
        layout = layout.with_peg(peg, _axis_under(layout, hover_deg, held))
    else:
        yield from fetch_disk(layout, disk, peg)
    layout, (taught,) = yield from nudge_pegs(layout, [peg], grip.diameter_mm, afresh)
    yield from leave_disk_and_park(layout, grip.diameter_mm)
    return taught


def _take_disk(disk: int, grip: TaughtGrip) -> JointProcedure[None]:
    yield from take_at_pitch(Message("disk {disk}", disk=disk), grip)
    yield LET_GO


def _level_hand(guess: Layout) -> JointProcedure[ArmModel]:
    """Has the gripper levelled by eye, and gives the model with its wrist and roll zeroed to match."""
    model = guess.model
    height_mm = float(guess.pegs[0].tip_mm[2]) + _LEVELLING_ABOVE_MM
    point_mm = np.array([PAN_AXIS_X_MM + _LEVELLING_OUT_MM, 0, height_mm])
    level_deg = model.inverse(GripperPose(point_mm, 0, 0, SIDEWAYS_ROLL_DEG, 0))

    def turned(pose_deg: Vector, turn_deg: Vector) -> Vector:
        turned_deg = pose_deg.copy()
        turned_deg[[ROLL, WRIST]] += (turn_deg[1], -turn_deg[2])
        if abs(turned_deg[WRIST] - level_deg[WRIST]) > _MOST_PITCH_ERROR_DEG:
            raise UnreachableError(
                Message("a wrist that is so far out needs its servo calibrated again")
            )
        return model.clamp(turned_deg)

    yield MoveTo(level_deg, over=_raised(guess))
    question = Level(
        Message(
            "Make the fingers level and side by side, the fixed one on the RIGHT as you face "
            "the arm."
        )
    )
    _, joints_deg = yield from steer(question, level_deg, _move_to, turned)
    zeros_deg = model.zeros_deg.copy()
    zeros_deg[WRIST] -= model.forward(joints_deg).pitch_deg
    zeros_deg[ROLL] = SIDEWAYS_ROLL_DEG - joints_deg[ROLL]
    return replace(model, zeros_deg=zeros_deg)


def _jog_to_tip(
    guess: Layout, peg: int, grip: TaughtGrip, others_mm: Mapping[str, Vector]
) -> JointProcedure[Vector]:
    """Has the disk jogged to just above a peg's tip, and gives the readings there.

    `others_mm` has the disk's place over each peg that is already known.
    """

    def go_to(place_mm: Vector) -> JointProcedure[Any]:
        return _move_to(_reaching(guess.model, place_mm, grip))

    def stepped(place_mm: Vector, step_mm: Vector) -> Vector:
        _reaching(guess.model, place_mm + step_mm, grip)
        return place_mm + step_mm

    def doubt(_: Vector, joints_deg: Vector) -> str | None:
        why = doubt_about_place(underside_mm(guess.model, joints_deg, grip), others_mm, grip)
        return why and Message("That cannot be peg {peg}: {why}.", peg=PEG_NAMES[peg], why=why)

    start_mm = guess.pegs[peg].tip_mm + np.array([0, 0, _START_ABOVE_MM])
    yield MoveTo(_reaching(guess.model, start_mm, grip), over=_raised(guess))
    question = jog_to_landmark(peg, guess.puzzle)
    return np.asarray((yield from steer(question, start_mm, go_to, stepped, doubt))[1])


def _move_to(joints_deg: Vector) -> JointProcedure[Any]:
    return (yield MoveTo(joints_deg))


def _reaching(model: ArmModel, place_mm: Vector, grip: TaughtGrip) -> Vector:
    """Gives the readings that put the held disk's underside at a place.

    The gripper cannot rise far while it points down, so it is tilted up as much as it needs.
    """
    point_mm = place_mm + np.array([0, 0, gripper.overhang_mm(grip.diameter_mm, grip.pitch_deg)])
    pose = GripperPose(point_mm, grip.diameter_mm / 2, grip.pitch_deg, SIDEWAYS_ROLL_DEG, 0)
    for tilt_deg in range(_MOST_TILT_DEG):
        with suppress(UnreachableError):
            return model.inverse(replace(pose, pitch_deg=grip.pitch_deg - tilt_deg))
    return model.inverse(pose)


def _raised(guess: Layout) -> Layout:
    """Gives the layout with its pegs higher, for crossing over pegs whose height is in doubt."""
    by_mm = np.array([0, 0, _START_ABOVE_MM - HOVER_MM - 10])
    return replace(guess, pegs=[axis.shifted(by_mm) for axis in guess.pegs])


def _fitted(guess: Layout, hovers_deg: Sequence[Vector], grip: TaughtGrip) -> Layout:
    """Gives the layout with its model and its pegs fitted to the poses above the tips."""
    puzzle = guess.puzzle
    grip = replace(grip, pitch_deg=guess.model.forward(np.mean(hovers_deg, axis=0)).pitch_deg)
    model = fit_model(
        [TaughtPeg(pose_deg, pose_deg, 0) for pose_deg in hovers_deg],
        grip,
        puzzle.board_height_mm + landmark_mm(puzzle) + HOVER_MM,
        guess.model,
    )
    layout = replace(guess, model=model)
    return replace(layout, pegs=[_axis_under(layout, pose_deg, grip) for pose_deg in hovers_deg])


def _axis_under(layout: Layout, hover_deg: Vector, grip: TaughtGrip) -> PegAxis:
    """Gives an upright axis whose tip, or cross on a mat, is where the disk hovered.

    That is a little too high, so that the nudging starts clear of the real peg.
    """
    hover_mm = underside_mm(layout.model, hover_deg, grip)
    return upright_axis(hover_mm - (0, 0, landmark_mm(layout.puzzle)), layout.puzzle.peg_length_mm)
