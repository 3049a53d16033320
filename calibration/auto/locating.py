"""Lets the arm find by itself what a person would teach it: the pegs, the jaw's zero and the tower."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.auto.fitting import Fit
from calibration.auto.measuring import measure
from calibration.auto.placing import layout_by, taught_by
from calibration.auto.poses import UNKNOWN_ZEROS_MM
from calibration.errors import RigError
from calibration.geometry import Vector, upright_axis
from calibration.messages import Message
from calibration.procedures.arm_requests import Compute, Park, Pinch, Unattended
from calibration.procedures.questions import Say
from calibration.procedures.so101_guide_pegs import TaughtPegs
from calibration.rig.schema import Lens, Puzzle
from calibration.so101 import gripper
from calibration.so101.kinematics import JAW, PAN
from calibration.so101.layout import Layout
from calibration.so101.layout_from_rig import untaught_layout
from calibration.so101.markers import drawn_pegs_mm
from calibration.so101.reach import check_layout, check_sizes

_OPENING_PITCH_DEG = 45.0
_ASIDE_DEG = 60.0
_LYING_BELOW_MM = 60.0
_SQUEEZE_DEG = 4.5
"""With more, a jaw that found no disk would close on the peg."""
_WORST_JAW_ZERO_DEG = 3.2
"""Well short of the squeeze, so that empty jaws are never taken for full ones."""


@dataclass(frozen=True)
class Located:
    """What `locate` found: the pegs, the fit behind them, and the number of disks."""

    taught: TaughtPegs
    fit: Fit
    disks: int
    """How many disks are in the tower on peg A."""


def locate(
    puzzle: Puzzle, limits_deg: Vector, start_deg: Vector, lens: Lens | None, arm: str
) -> Unattended[Located]:
    """Finds the pegs by the markers, and the tower by feel. The arm always ends parked."""
    check_sizes(puzzle, 1)
    cautious = cautious_layout(puzzle, limits_deg, start_deg, arm)
    fit = yield from measure(cautious, lens)
    try:
        layout: Layout = yield Compute(lambda: layout_by(fit, cautious))
        check_layout(layout, disks=1)
        disks, jaw_zero_deg = yield from _feel_for_tower(layout)
    except RigError:
        yield Park(cautious)
        raise
    yield Park(layout)
    zeros_deg = np.append(layout.model.zeros_deg[:JAW], jaw_zero_deg)
    felt = replace(layout, model=replace(layout.model, zeros_deg=zeros_deg))
    return Located((yield Compute(lambda: taught_by(fit, felt))), fit, disks)


def cautious_layout(
    puzzle: Puzzle, limits_deg: Vector, start_deg: Vector, arm: str = "so101"
) -> Layout:
    """Gives a layout that is safe before anything is measured, with the pegs much higher than drawn.

    If the arm starts lying low and well to one side, that pose becomes its rest pose.
    """
    layout = untaught_layout(puzzle, limits_deg, arm)
    height_mm = puzzle.board_height_mm + UNKNOWN_ZEROS_MM
    pegs = [
        upright_axis((*place_mm, height_mm), puzzle.peg_length_mm)
        for place_mm in drawn_pegs_mm(puzzle.pegs)
    ]
    lies_low = layout.model.forward(start_deg).point_mm[2] < _LYING_BELOW_MM
    if lies_low and abs(start_deg[PAN]) > _ASIDE_DEG:
        layout = replace(layout, rest_deg=layout.model.clamp(start_deg))
    return replace(layout, pegs=pegs, pitch_deg=_OPENING_PITCH_DEG)


def _feel_for_tower(layout: Layout) -> Unattended[tuple[int, float]]:
    """Finds the top disk on peg A by touch. Gives the number of disks, and the jaw's zero.

    It works from the top down, so that the fingers meet nothing but disk 1, whose width is known.
    """
    yield Say(Message("Feeling for the top of the tower on peg A."))
    diameter_mm = layout.puzzle.diameter_mm(1)
    for level in reversed(range(len(layout.puzzle.disk_diameters_mm))):
        joints_deg = yield Pinch(layout, 0, level, _SQUEEZE_DEG)
        zero_deg = gripper.jaw_deg(diameter_mm) - float(joints_deg[JAW])
        if abs(zero_deg) < _WORST_JAW_ZERO_DEG:
            return level + 1, zero_deg
        if zero_deg < 0:
            raise RigError(
                Message(
                    "The top disk on peg A feels {gap_mm:.0f} mm across, not {diameter_mm:g}. "
                    "Stack all the disks there, the smallest on top, and check "
                    "disk_diameters_mm in the rig file.",
                    gap_mm=gripper.gap_mm(joints_deg[JAW]),
                    diameter_mm=diameter_mm,
                )
            )
    raise RigError(
        Message(
            "The jaws found no disk on peg A, which is on the left as the camera sees it. "
            "Stack the disks there, and try again."
        )
    )
