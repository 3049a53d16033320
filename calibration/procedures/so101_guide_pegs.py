"""Teaches the arm where the pegs are.

Guiding the limp arm gets near, but leaves each joint anywhere in its play. So the arm then comes
back under power, as it will in a game, and the person nudges it true.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.procedures.arm_requests import GoLimp, JointProcedure
from calibration.procedures.pose_drawings import on_peg
from calibration.procedures.questions import Guide, Say, TakeBack, Undo
from calibration.procedures.so101_nudge_pegs import (
    fetch_disk,
    leave_disk_and_park,
    nudge_pegs,
    opened_for,
    take_in_jaws,
)
from calibration.procedures.so101_servos import SUPPORT_ARM
from calibration.procedures.steering import TRIES
from calibration.rig.schema import PEG_NAMES, Puzzle
from calibration.so101 import gripper
from calibration.so101.fit import TaughtGrip, TaughtPeg, fit_model, taught_axis, underside_mm
from calibration.so101.kinematics import ROLL, SIDEWAYS_ROLL_DEG, ArmModel
from calibration.so101.layout import Layout
from calibration.so101.reach import check_sizes, grip_pitches_deg, rest_pose_problem, with_best_grip

_START_ABOVE_MM = 8.0
"""Under power the gripper hangs lower than it was guided, by up to this much."""


class _UndoneError(Exception):
    def __init__(self, at_first_prompt: bool) -> None:
        self.at_first_prompt = at_first_prompt


@dataclass(frozen=True)
class TaughtPegs:
    """The result of teaching: each peg's readings, how the disk was held, and the rest pose."""

    pegs: list[TaughtPeg]
    grip: TaughtGrip
    rest_deg: Vector

    def as_rig_sections(self, servo_calibration: list[list[int]]) -> dict[str, Any]:
        return {
            "teaching": {
                "grip_pitch_deg": self.grip.pitch_deg,
                "disk_diameter_mm": self.grip.diameter_mm,
                "rest_deg": _rounded(self.rest_deg),
                "servo_calibration": servo_calibration,
            },
            "pegs": {
                name: as_rig_entry(peg) for name, peg in zip(PEG_NAMES, self.pegs, strict=False)
            },
        }


def as_rig_entry(peg: TaughtPeg) -> dict[str, Any]:
    """Gives a taught peg as its table in a rig file."""
    return {
        "low_deg": _rounded(peg.low_deg),
        "high_deg": _rounded(peg.high_deg),
        "foot_mm": None,
        "shift_mm": [0.0, 0.0, 0.0],
    }


def middle_disk(puzzle: Puzzle) -> int:
    """Picks the disk to teach with: the middle one of those that fit the jaws, as none is far from it.

    On a mat it is the smallest, which hides least of a cross and can be centred on the others.
    """
    if puzzle.mat:
        return 1
    return (
        sum(diameter <= gripper.WIDEST_DISK_MM for diameter in puzzle.disk_diameters_mm) + 1
    ) // 2


def take_at_pitch(thing: str, grip: TaughtGrip) -> JointProcedure[None]:
    """Takes a disk or the ring wherever the gripper is, since no place near a peg is yet safe."""
    slope = Message("slope {pitch_deg:.0f}° down", pitch_deg=grip.pitch_deg)
    text = Message(
        "Put all the disks to one side. Hold {thing} ({diameter_mm:g} mm) against the fixed "
        "finger, flush with the fingertips, so that it will lie level when the fingers {slope}.",
        thing=thing,
        diameter_mm=grip.diameter_mm,
        slope=Message("point straight down") if grip.pitch_deg > 85 else slope,
    )
    return take_in_jaws(text, grip.diameter_mm, grip.pitch_deg)


def teach_pegs(
    puzzle: Puzzle, drawn: ArmModel, ring_diameter_mm: float | None
) -> JointProcedure[TaughtPegs]:
    """Teaches every peg by guiding, with a snug gauge ring of that width or else with a disk."""
    check_sizes(puzzle, 1)
    ring_diameter_mm = None if puzzle.mat else ring_diameter_mm
    disk = middle_disk(puzzle)
    grip = TaughtGrip(ring_diameter_mm or puzzle.diameter_mm(disk), grip_pitches_deg(puzzle)[0])
    thing = Message("the gauge ring") if ring_diameter_mm else Message("disk {disk}", disk=disk)

    layout = yield from _guide_everywhere(puzzle, drawn, grip, thing, ring_diameter_mm is None)
    yield opened_for(grip.diameter_mm)
    layout = with_best_grip(layout)
    yield TakeBack(
        Message(
            "Take {thing} out and stand clear: the arm is about to move by itself.", thing=thing
        )
    )
    return (yield from nudge_every_peg(layout))


def nudge_every_peg(layout: Layout, *, stop_half_way: bool = False) -> JointProcedure[TaughtPegs]:
    """Takes a disk, has it nudged into place on every peg, and parks the arm."""
    disk = middle_disk(layout.puzzle)
    grip = TaughtGrip(layout.puzzle.diameter_mm(disk), layout.pitch_deg)
    yield from fetch_disk(layout, disk, over_peg=0)
    every_peg = range(layout.puzzle.pegs)
    layout, pegs = yield from nudge_pegs(layout, every_peg, grip.diameter_mm, stop_half_way)
    yield from leave_disk_and_park(layout, grip.diameter_mm)
    return TaughtPegs(pegs, grip, layout.rest_deg)


def doubt_about_place(
    place_mm: Vector, others_mm: Mapping[str, Vector], grip: TaughtGrip
) -> str | None:
    """Says why a place cannot be right, by the other pegs. The margins allow for unfitted zeros."""
    for name, other_mm in others_mm.items():
        apart_mm = place_mm - other_mm
        if np.linalg.norm(apart_mm[:2]) < grip.diameter_mm:
            return Message("that is where {name} is", name=name)
        if abs(apart_mm[2]) > 15:
            return Message("it is not level with {name}", name=name)
    return None


def _guide_everywhere(
    puzzle: Puzzle, drawn: ArmModel, grip: TaughtGrip, thing: str, loose: bool
) -> JointProcedure[Layout]:
    yield from take_at_pitch(thing, grip)
    way_round = Message(
        "Face the arm across the puzzle, with A on your left. Wherever you lead it, keep the fixed "
        "finger on your RIGHT, with the jaws closing sideways."
    )
    drawing = on_peg(0, on_mat=puzzle.mat)
    yield replace(SUPPORT_ARM, text=sentences(way_round, SUPPORT_ARM.text), drawing=drawing)
    yield GoLimp(keep_grip=True)
    guided: list[TaughtPeg] = []
    while True:
        try:
            while len(guided) < puzzle.pegs:
                guided.append((yield from _guide_along(puzzle, guided, grip, thing, loose)))
            return (yield from _guide_to_rest(puzzle, drawn, grip, guided))
        except _UndoneError as undone:
            if undone.at_first_prompt:
                del guided[-1:]


def _guide_to_rest(
    puzzle: Puzzle, drawn: ArmModel, grip: TaughtGrip, guided: list[TaughtPeg]
) -> JointProcedure[Layout]:
    model = fit_model(guided, grip, puzzle.board_height_mm, drawn)
    above_mm = np.array([0, 0, _START_ABOVE_MM])
    axes = [taught_axis(model, peg, grip, puzzle.peg_length_mm).shifted(above_mm) for peg in guided]
    for _ in range(TRIES):
        text = Message(
            "Lift the gripper, and fold the arm up to one side, out of the camera's way. Lower "
            "the arm until it rests by its own weight, with the gripper a finger's width above "
            "the table. There the jaw will open."
        )
        rest_deg = yield from _pose(Guide(text, None), first=True)
        layout = Layout(
            model, puzzle, axes, grip.pitch_deg, SIDEWAYS_ROLL_DEG, model.clamp(rest_deg)
        )
        if (problem := rest_pose_problem(layout)) is None:
            return layout
        yield Say(problem, warns=True)
    raise RigError(
        Message(
            "No rest pose was clear of the pegs. Teach the pegs again (`hanoi calibrate pegs`)."
        )
    )


def _guide_along(
    puzzle: Puzzle, earlier: list[TaughtPeg], grip: TaughtGrip, thing: str, loose: bool
) -> JointProcedure[TaughtPeg]:
    peg = len(earlier)
    name, rise_mm = PEG_NAMES[peg], puzzle.peg_length_mm - puzzle.disk_thickness_mm
    for _ in range(TRIES):
        if puzzle.mat:
            low = Message(
                "Stand {thing} on the middle of cross {name}, and hold it still.",
                thing=thing,
                name=name,
            )
            low_deg = yield from _pose(
                Guide(low, peg, drawing=on_peg(peg, on_mat=True)), first=True
            )
            taught = TaughtPeg(low_deg, low_deg, 0)
        else:
            low = Message("Slide {thing} down peg {name} onto the board", thing=thing, name=name)
            low_deg = yield from _capture(low, peg, 0, loose)
            high = Message(
                "Slide it up until its top is level with the tip of peg {name}", name=name
            )
            taught = TaughtPeg(low_deg, (yield from _capture(high, peg, rise_mm, loose)), rise_mm)
        if (doubt := _doubt_about(taught, earlier, grip)) is None:
            return taught
        yield Say(
            Message(
                "That cannot be {name}: {doubt}. Try again, without pausing on the way.",
                name=name,
                doubt=doubt,
            ),
            warns=True,
        )
    raise RigError(
        Message(
            "Peg {name} could not be taught: {doubt}. Check peg_length_mm in the rig file. If it "
            "is right, set the arm up again (`hanoi calibrate arm`).",
            name=name,
            doubt=doubt,
        )
    )


def _capture(text: str, peg: int, height_mm: float, loose: bool) -> JointProcedure[Vector]:
    """Has the arm guided to one height on a peg, and gives its readings.

    A `loose` disk is pressed against the peg from each side in turn, and the mean is taken.
    """
    first = height_mm == 0
    if not loose:
        return (
            yield from _pose(
                Guide(Message("{text}, and hold it still.", text=text), peg, height_mm), first
            )
        )
    far = Guide(
        Message("{text}, press it AWAY from the arm, and hold it.", text=text), peg, height_mm, 1
    )
    far_deg = yield from _pose(far, first)
    near = Guide(Message("Now press it TOWARDS the arm, and hold it."), peg, height_mm, -1)
    return np.asarray((far_deg + (yield from _pose(near, first=False))) / 2)


def _pose(guide: Guide, first: bool) -> JointProcedure[Vector]:
    """Has the arm guided to one pose, and gives its readings.

    An undo goes back to the start of this peg, or from there to the start of the one before.
    """
    joints_deg: Vector | Undo = yield guide
    if isinstance(joints_deg, Undo):
        raise _UndoneError(first)
    return joints_deg


def _doubt_about(peg: TaughtPeg, earlier: list[TaughtPeg], grip: TaughtGrip) -> str | None:
    """Says why a guided peg cannot be right, as when a pose was taken during a pause on the way.

    The margins allow for zeros that are not yet fitted.
    """
    first_deg = (earlier or [peg])[0].low_deg
    zeros_deg = np.zeros(6)
    zeros_deg[ROLL] = SIDEWAYS_ROLL_DEG - first_deg[ROLL]
    model = ArmModel(zeros_deg)
    foot_mm = underside_mm(model, peg.low_deg, grip)
    off_mm = underside_mm(model, peg.high_deg, grip) - foot_mm - (0, 0, peg.rise_mm)
    if np.linalg.norm(off_mm) > 6 + 0.2 * peg.rise_mm:
        return Message(
            "the high point is not {rise_mm:g} mm straight above the low one", rise_mm=peg.rise_mm
        )
    if max(abs(pose[ROLL] - first_deg[ROLL]) for pose in (peg.low_deg, peg.high_deg)) > 25:
        return Message("the gripper was turned a different way round")
    others_mm = {
        name: underside_mm(model, other.low_deg, grip)
        for name, other in zip(PEG_NAMES, earlier, strict=False)
    }
    return doubt_about_place(foot_mm, others_mm, grip)


def _rounded(joints_deg: Vector) -> list[float]:
    return [round(angle, 3) for angle in joints_deg.tolist()]
