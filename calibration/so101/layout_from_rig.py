"""Builds the layout that a rig file describes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector, upright_axis
from calibration.messages import Message
from calibration.rig.schema import Puzzle, Rig, required
from calibration.so101.encoders import STOPS, ServoScale
from calibration.so101.fit import TaughtGrip, TaughtPeg, fit_model, taught_axis
from calibration.so101.kinematics import MAKER_LIMITS_DEG, SIDEWAYS_ROLL_DEG, ArmModel
from calibration.so101.layout import Layout
from calibration.so101.reach import with_best_grip

_FOLDED_ASIDE_DEG = np.array([85.0, -95.0, 90.0, 45.0, SIDEWAYS_ROLL_DEG, 10.0])
"""The rest pose of an arm that has been taught none."""


def survey(rig: Rig) -> Layout:
    """Builds an SO-101's layout from a rig, whether its pegs were taught or typed."""
    if rig.arm and rig.is_cartesian:
        raise RigError(
            Message("That is only for an SO-101, and this arm is {model}.", model=rig.arm.model)
        )
    limits_deg = (
        ServoScale(rig.teaching.servo_calibration).limits_deg if rig.teaching else MAKER_LIMITS_DEG
    )
    puzzle = required(rig.puzzle, "puzzle")
    pegs = required(rig.pegs, "pegs")
    if len(pegs) != puzzle.pegs:
        raise RigError(
            Message(
                "The rig file says `pegs = {pegs}` but locates {located} pegs. Teach the pegs "
                "(`hanoi calibrate pegs`).",
                pegs=puzzle.pegs,
                located=len(pegs),
            )
        )
    taught = {
        name: TaughtPeg(np.array(peg.low_deg), np.array(peg.high_deg), puzzle.peg_length_mm)
        for name, peg in pegs.items()
        if peg.foot_mm is None
    }
    layout = untaught_layout(puzzle, limits_deg, rig.model.name)
    if taught:
        teaching = required(rig.teaching, "teaching")
        grip = TaughtGrip(teaching.disk_diameter_mm, teaching.grip_pitch_deg)
        layout = taught_layout(layout, list(taught.values()), grip)
    axes = dict(zip(taught, layout.pegs, strict=True))
    axes |= {
        name: upright_axis(peg.foot_mm, puzzle.peg_length_mm)
        for name, peg in pegs.items()
        if peg.foot_mm
    }
    layout = replace(
        layout, pegs=[axes[name].shifted(np.array(peg.shift_mm)) for name, peg in pegs.items()]
    )
    if rig.teaching:
        layout = replace(layout, rest_deg=layout.model.clamp(np.array(rig.teaching.rest_deg)))
    return layout if taught else with_best_grip(layout)


def untaught_layout(puzzle: Puzzle, limits_deg: Vector, arm: str = "so101") -> Layout:
    """Gives the layout of an arm as its maker drew it, with no pegs yet and no grip chosen."""
    zeros_deg = STOPS[arm].middle_deg
    model = ArmModel(zeros_deg, limits_deg, zeros_deg)
    return Layout(model, puzzle, [], 0.0, SIDEWAYS_ROLL_DEG, model.clamp(_FOLDED_ASIDE_DEG))


def taught_layout(layout: Layout, pegs: Sequence[TaughtPeg], grip: TaughtGrip) -> Layout:
    """Gives the layout with these pegs, and with the arm's model and pitch fitted to them."""
    puzzle = layout.puzzle
    model = fit_model(pegs, grip, puzzle.board_height_mm, layout.model)
    axes = [taught_axis(model, peg, grip, puzzle.peg_length_mm) for peg in pegs]
    # The pitch that was really taught: where the disk sits in the gripper depends on it.
    poses_deg = [pose for peg in pegs for pose in (peg.low_deg, peg.high_deg)]
    pitch_deg = model.forward(np.mean(poses_deg, axis=0)).pitch_deg
    return replace(layout, model=model, pegs=axes, pitch_deg=pitch_deg)
