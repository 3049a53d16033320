"""Runs the calibration procedures on a station, and puts what they find into its rig."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import cv2

from calibration.cartesian.layout import CartesianLayout
from calibration.cartesian.reach import check_tool
from calibration.errors import RigError
from calibration.geometry import PegAxis, upright_axis
from calibration.messages import Message
from calibration.procedures.cartesian_jog_pegs import as_cartesian_entry, jog_cartesian_pegs
from calibration.procedures.questions import Choose
from calibration.procedures.so101_guide_pegs import (
    TaughtPegs,
    as_rig_entry,
    middle_disk,
    teach_pegs,
)
from calibration.procedures.so101_jog_pegs import jog_pegs, reteach_peg
from calibration.procedures.so101_joint_check import clear_of_pegs
from calibration.procedures.typed_pegs import as_typed_entries, parse_places, rough_feet_mm
from calibration.rig.checks import check_on_board
from calibration.rig.file import RigFile
from calibration.rig.models import Family
from calibration.rig.schema import PEG_NAMES, PegClicks, Rig, is_taught, required
from calibration.so101.fit import TaughtGrip
from calibration.so101.layout_from_rig import survey, untaught_layout
from calibration.so101.reach import rest_pose_problem, with_best_grip
from controller.control.cartesian_loop import CartesianLoop
from controller.control.joint_loop import JointLoop
from controller.control.loop import ControlLoop
from controller.prompter import Interview, Prompter
from controller.puzzle import State
from controller.setup.runners.base import driving
from controller.setup.runners.cartesian import carry_out_cartesian
from controller.setup.runners.joint import carry_out
from controller.station.arm_families import CARTESIAN, JOINT, family_of, reachable_layout
from controller.station.station import Station
from controller.vision.reading import Image

_LIKELY_CORRECTION_MM = 8.0

_Teach: TypeAlias = Callable[[Any, Prompter], dict[str, Any]]
"""Drives a loop, and gives the sections to change. It is made before the port is opened."""


def with_taught_pegs(
    station: Station,
    prompter: Prompter,
    ring_diameter_mm: float | None = None,
    *,
    jog: bool = False,
    only_peg: int | None = None,
    kept: ControlLoop | None = None,
) -> RigFile:
    """Teaches the pegs, and leaves the arm parked and limp. The rig is not saved.

    An SO-101 is guided by hand unless `jog` is set. Every other arm is always jogged.
    """
    rig = station.rig_file.rig
    teach = _TEACHINGS[rig.model.family](rig, only_peg, ring_diameter_mm, jog)
    with station.interlock.teaching(), driving(station, kept, taught=only_peg is not None) as loop:
        sections = teach(loop, prompter)
        loop.go_limp()
    taught = station.rig_file.changed(sections)
    if only_peg is None or not is_taught(rig) or _is_believed(station, prompter, taught, only_peg):
        return taught
    return station.rig_file


def _is_believed(station: Station, prompter: Prompter, taught: RigFile, peg: int) -> bool:
    """Says whether to keep a peg's new place, and asks the person if it is far from the old one.

    Most arms cannot feel a disk slip in the tool, which would give such a place.
    """
    family = family_of(taught.rig)
    old, new = (family.layout(each.rig).pegs[peg] for each in (station.rig_file, taught))
    moved_mm = max(math.dist(old.foot_mm, new.foot_mm), math.dist(old.tip_mm, new.tip_mm))
    if moved_mm <= _LIKELY_CORRECTION_MM:
        return True
    text = Message(
        "The arm's aim at {peg} would move by {moved_mm:.0f} mm, which is a long way. Has "
        "the puzzle really moved?",
        peg=PEG_NAMES[peg],
        moved_mm=moved_mm,
    )
    options = {"old": Message("No: keep its old place"), "new": Message("Yes: use the new place")}
    interview = Interview(prompter, station.clock, station.stop)
    return bool(interview.ask(Choose("moved-peg", text, options)) == "new")


def _cartesian_teaching(rig: Rig, only_peg: int | None, *_: object) -> _Teach:
    layout = CARTESIAN.layout(rig)
    pegs = range(len(layout.pegs)) if only_peg is None else [only_peg]
    check_tool(layout, 1)

    def teach(loop: CartesianLoop, prompter: Prompter) -> dict[str, Any]:
        axes = carry_out_cartesian(jog_cartesian_pegs(layout, pegs), loop, prompter).pegs
        return {"pegs": {PEG_NAMES[peg]: as_cartesian_entry(axes[peg]) for peg in pegs}}

    return teach


def _joint_teaching(rig: Rig, only_peg: int | None, ring_mm: float | None, jog: bool) -> _Teach:
    if only_peg is not None:
        return _joint_reteaching(rig, only_peg, afresh=jog)
    puzzle = required(rig.puzzle, "puzzle")
    axes = _rough_axes(rig) if jog else []

    def teach(loop: JointLoop, prompter: Prompter) -> dict[str, Any]:
        bare = untaught_layout(puzzle, loop.arm.limits_deg, rig.model.name)
        carry_out(clear_of_pegs(bare), loop, prompter)
        if jog:
            procedure = jog_pegs(with_best_grip(replace(bare, pegs=axes)))
        else:
            procedure = teach_pegs(puzzle, bare.model, ring_mm)
        sections = carry_out(procedure, loop, prompter).as_rig_sections(loop.arm.calibration)
        # The board may have had more pegs, and the markers were seen where it stood before.
        pegs = dict.fromkeys(rig.pegs or ()) | sections["pegs"]
        return {**sections, "pegs": pegs, "markers": None}

    return teach


def _joint_reteaching(rig: Rig, peg: int, *, afresh: bool) -> _Teach:
    teaching, layout = required(rig.teaching, "teaching"), survey(rig)
    grip = TaughtGrip(teaching.disk_diameter_mm, teaching.grip_pitch_deg)

    def teach(loop: JointLoop, prompter: Prompter) -> dict[str, Any]:
        taught = carry_out(reteach_peg(layout, peg, grip, afresh=afresh), loop, prompter)
        return {"pegs": {PEG_NAMES[peg]: as_rig_entry(taught)}}

    return teach


_TEACHINGS: dict[Family, Callable[..., _Teach]] = {
    Family.JOINT: _joint_teaching,
    Family.CARTESIAN: _cartesian_teaching,
}


def _rough_axes(rig: Rig) -> list[PegAxis]:
    """Gives the pegs wherever the rig has them now, taught or typed, for jogging to start from."""
    puzzle, feet_mm = required(rig.puzzle, "puzzle"), rough_feet_mm(rig)
    if len(feet_mm) != puzzle.pegs:
        raise RigError(
            Message(
                "Jogging starts from the pegs' rough places. Type them in (`hanoi calibrate pegs "
                "--at A=X,Y,Z`), or go through the whole set-up (`hanoi calibrate`)."
            )
        )
    height_mm = puzzle.board_height_mm
    return [upright_axis([x, y, height_mm], puzzle.peg_length_mm) for x, y, _ in feet_mm]


def with_typed_pegs(station: Station, places: Sequence[str]) -> RigFile:
    """Gives the rig with these typed places, unsaved. Nothing moves.

    An SO-101 that has never been taught gets its present pose as its rest pose, if that is clear of
    the pegs.
    """
    puzzle = required(station.rig_file.rig.puzzle, "puzzle")
    feet_mm = parse_places(places, puzzle.pegs)
    rig_file = station.rig_file.changed({"pegs": as_typed_entries(feet_mm)})
    if rig_file.rig.servos:  # Other Cartesian arms count heights from a zero of their own.
        check_on_board({name: z for name, (_, _, z) in feet_mm.items()}, puzzle.board_height_mm)
    layout = reachable_layout(rig_file.rig, disks=1)
    if isinstance(layout, CartesianLayout) or rig_file.rig.teaching:
        return rig_file
    loop = JOINT.connect(station)
    grip = TaughtGrip(puzzle.diameter_mm(middle_disk(puzzle)), layout.pitch_deg)
    lying = replace(layout, rest_deg=loop.state.joints_deg)
    rest_deg = (layout if rest_pose_problem(lying) else lying).rest_deg
    return rig_file.changed(TaughtPegs([], grip, rest_deg).as_rig_sections(loop.arm.calibration))


def with_taught_vision(
    rig_file: RigFile, pictures: Sequence[tuple[Image, State]], pegs_px: Sequence[PegClicks]
) -> RigFile:
    """Stores the pictures beside the rig, and gives the rig that names them, unsaved."""
    entries = [
        {
            "file": rig_file.keep_picture(cv2.imencode(".png", image)[1].tobytes()),
            "state": [list(stack) for stack in state],
        }
        for image, state in pictures
    ]
    clicks = [[round(value, 1) for value in peg] for peg in pegs_px]
    return rig_file.changed({"vision": {"pegs_px": clicks, "pictures": entries}})
