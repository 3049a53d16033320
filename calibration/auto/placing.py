"""Turns a fit into what teaching would have given: the readings that put a disk on each peg."""

import numpy as np

from calibration.auto.estimate import Estimate
from calibration.auto.fitting import Fit
from calibration.auto.measuring import as_measured
from calibration.geometry import Vector
from calibration.procedures.so101_guide_pegs import TaughtPegs, middle_disk
from calibration.rig.schema import PegClicks, Puzzle
from calibration.so101.fit import TaughtGrip, TaughtPeg
from calibration.so101.layout import Layout
from calibration.so101.layout_from_rig import taught_layout
from calibration.so101.reach import with_best_grip

_CORRECTIONS = 4


def taught_by(fit: Fit, layout: Layout) -> TaughtPegs:
    """Turns a fit into taught pegs, with the jaw's zero, the limits and the rest pose of `layout`."""
    near = with_best_grip(as_measured(layout, fit))
    grip, length_mm = _middle_grip(near), near.puzzle.peg_length_mm
    pegs = [
        TaughtPeg(
            _readings_for(fit.estimate, near, peg, 0.0, grip),
            _readings_for(fit.estimate, near, peg, length_mm, grip),
            length_mm,
        )
        for peg in range(len(near.pegs))
    ]
    return TaughtPegs(pegs, grip, layout.rest_deg)


def layout_by(fit: Fit, layout: Layout) -> Layout:
    """Gives the layout that a rig file saved from this fit would give."""
    taught = taught_by(fit, layout)
    return taught_layout(layout, taught.pegs, taught.grip)


def offset_mm(estimate: Estimate, layout: Layout, peg: int, height_mm: float) -> Vector:
    """Gives the vector from a point on the peg's axis to where this layout really holds a disk."""
    grip = _middle_grip(layout)
    joints_deg = layout.model.inverse(layout.gripper_at(peg, height_mm, grip.diameter_mm))
    wanted_mm = estimate.peg_axes(height_mm)[peg].tip_mm
    return np.asarray(estimate.underside_mm(joints_deg[None], grip)[0] - wanted_mm)


def _middle_grip(layout: Layout) -> TaughtGrip:
    return TaughtGrip(layout.puzzle.diameter_mm(middle_disk(layout.puzzle)), layout.pitch_deg)


def _readings_for(
    estimate: Estimate, near: Layout, peg: int, height_mm: float, grip: TaughtGrip
) -> Vector:
    """Finds the readings that put a disk at this height on the peg, according to the fit.

    Only the simple model can be inverted, so its target is shifted by as much as the fitted model
    says that it misses.
    """
    for _ in range(_CORRECTIONS):
        miss_mm = offset_mm(estimate, near, peg, height_mm)
        near = near.with_peg(peg, near.pegs[peg].shifted(-miss_mm))
    return near.model.inverse(near.gripper_at(peg, height_mm, grip.diameter_mm))


def pegs_px(estimate: Estimate, puzzle: Puzzle) -> list[PegClicks]:
    """Gives each peg's foot and tip in the picture, where a person would click."""
    axes = estimate.peg_axes(puzzle.peg_length_mm)
    ends_px = estimate.project(np.array([(axis.foot_mm, axis.tip_mm) for axis in axes]))
    return [(a, b, c, d) for a, b, c, d in ends_px.reshape(-1, 4).tolist()]
