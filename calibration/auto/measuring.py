"""The arm shows its marker to the camera, and a fit says where the pegs are."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from calibration.auto import poses, validation
from calibration.auto.detection import Sightings, sight
from calibration.auto.estimate import board_ids
from calibration.auto.fitting import Fit, fit_evidence
from calibration.auto.observations import Evidence
from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message
from calibration.procedures.arm_requests import (
    Compute,
    Park,
    Photograph,
    ShowMarker,
    Snapshot,
    Unattended,
)
from calibration.procedures.questions import Say
from calibration.rig.schema import Lens
from calibration.so101.fit import TaughtGrip
from calibration.so101.kinematics import JAW
from calibration.so101.layout import Layout
from calibration.so101.markers import HAND_MARKER

_OPENING_POSES = 10
_MEASURING_POSES = 36
_POSES_AFTER_A_BUMP = 6, 8
"""The numbers of opening and measuring poses, when the arm and the lens are already known."""


def measure(layout: Layout, lens: Lens | None, earlier: Fit | None = None) -> Unattended[Fit]:
    """Shows the marker and fits the rig. `layout` need only keep the arm above the pegs.

    The arm ends over the board, or parked if the measurement is refused.
    """
    board_px, size_px = yield from _look_at_board(layout)
    if earlier and earlier.evidence.size_px != size_px:
        earlier = None
    nothing_yet = Evidence(size_px, board_px, np.empty((0, 6)), np.empty((0, 4, 2)))
    try:
        return (yield from _show_and_fit(layout, nothing_yet, lens, earlier))
    except RigError:
        yield Park(layout)
        raise


def as_measured(layout: Layout, fit: Fit) -> Layout:
    """Corrects a layout by a fit, to the few millimetres that moving above the pegs needs."""
    zeros_deg = np.append(fit.estimate.zeros_deg[:JAW], layout.model.zeros_deg[JAW])
    return replace(
        layout,
        model=replace(layout.model, zeros_deg=zeros_deg),
        pegs=fit.estimate.peg_axes(layout.puzzle.peg_length_mm),
    )


def _show_and_fit(
    layout: Layout, evidence: Evidence, lens: Lens | None, earlier: Fit | None
) -> Unattended[Fit]:
    puzzle = layout.puzzle
    opening, measuring = _POSES_AFTER_A_BUMP if earlier else (_OPENING_POSES, _MEASURING_POSES)
    yield Say(Message("Showing the gripper's marker to the camera. Keep clear."))
    evidence = yield from _show(layout, poses.opening_poses(layout, opening), evidence)
    validation.check_hand_seen(evidence, opening)
    rough: Fit = yield Compute(lambda: fit_evidence(evidence, puzzle, lens, earlier))
    validation.check_fit(rough, puzzle)  # The next poses are lower, and rely on it.

    closer = as_measured(layout, rough)
    tour = poses.measuring_poses(closer, rough.estimate, evidence.size_px, measuring)
    whole = yield from _show(closer, tour, evidence)
    validation.check_hand_seen(whole, opening + measuring)
    fit: Fit = yield Compute(lambda: fit_evidence(whole, puzzle, lens, earlier))
    validation.check_fit(fit, puzzle)
    grip = TaughtGrip(puzzle.diameter_mm(1), layout.pitch_deg)
    validation.check_certainty(
        (yield Compute(lambda: fit.uncertainty_mm(_over_tips(closer), grip)))
    )
    return fit


def _over_tips(layout: Layout) -> Vector:
    """Gives the joint readings over each peg's tip, ignoring the joints' limits."""
    free = replace(layout.model, limits_deg=np.tile([-360.0, 360.0], (6, 1)))
    puzzle = layout.puzzle
    return np.array(
        [
            free.inverse(layout.gripper_at(peg, puzzle.peg_length_mm, puzzle.diameter_mm(1)))
            for peg in range(puzzle.pegs)
        ]
    )


def _show(layout: Layout, tour: list[Vector], evidence: Evidence) -> Unattended[Evidence]:
    """Visits each pose, and gives the evidence with the new sightings of the marker added."""
    joints_deg, hand_px = list(evidence.joints_deg), list(evidence.hand_px)
    for pose_deg in tour:
        yield ShowMarker(layout, pose_deg)
        snapshot, seen_px = yield from _look([HAND_MARKER.id])
        if seen_px:
            joints_deg.append(snapshot.joints_deg)
            hand_px.append(seen_px[HAND_MARKER.id])
    validation.check_steady(evidence.board_px, (yield from _look(evidence.board_px))[1])
    return replace(evidence, joints_deg=np.array(joints_deg), hand_px=np.array(hand_px))


def _look_at_board(layout: Layout) -> Unattended[tuple[Sightings, tuple[int, int]]]:
    snapshot, board_px = yield from _look(board_ids(layout.puzzle.pegs))
    validation.check_board_seen(board_px, layout.puzzle)
    return board_px, (snapshot.image.shape[1], snapshot.image.shape[0])


def _look(ids: Collection[int]) -> Unattended[tuple[Snapshot, Sightings]]:
    snapshot: Snapshot = yield Photograph()
    return snapshot, (yield Compute(lambda: sight(snapshot.image, ids)))
