"""How much room the SO-101 leaves when it goes for a loose disk."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from calibration.rig.file import RigFile, preset_text
from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout_from_rig import survey
from controller.motion.loose_grips import LooseGrips
from controller.motion.tabletop import ArmFrame, LooseDisk, Tabletop

FAR_EDGE_MM = 283.0


def grips():
    layout = survey(RigFile.from_text(Path("kit"), preset_text("kit")).rig)
    frame = ArmFrame(layout.pegs, np.array([PAN_AXIS_X_MM, 0.0]))
    outline_mm = np.array([(150, -125), (FAR_EDGE_MM, -125), (FAR_EDGE_MM, 125), (150, 125)])
    return LooseGrips(
        layout, frame, Tabletop(layout.puzzle, frame.places_mm, ((),) * 3, outline_mm)
    )


@pytest.mark.parametrize("past_edge_mm", [0, 2, 4, 6])
def test_the_fingers_close_well_clear_of_the_fence(past_edge_mm, mocker):
    planner, chosen = grips(), mocker.spy(LooseGrips, "_gripping")
    on_edge = LooseDisk(1, np.array([FAR_EDGE_MM + past_edge_mm, 10.0, 15.0]), 89.0, 110.0, 0.8)
    planner.taking(on_edge)
    stance, radius_mm = chosen.call_args.args[2], planner.layout.puzzle.diameter_mm(1) / 2
    closed_mm = planner._points_mm(stance, radius_mm, radius_mm, 0)
    assert planner.tabletop.from_fence_mm(closed_mm).min() >= 7


@pytest.mark.parametrize("nearer_mm", [0, 4])
def test_fingers_far_from_the_taught_pitch_have_room_to_be_too_low(nearer_mm, mocker):
    """At 45° from that pitch, a simulated arm's were 7 mm lower than planned."""
    planner, chosen = grips(), mocker.spy(LooseGrips, "_gripping")
    tabletop = replace(planner.tabletop, stacks=((1,), (5,), (4, 3)))
    between_mm = tabletop.places_mm[1:].mean(axis=0) - (nearer_mm, 1)
    on_edge = LooseDisk(2, np.append(between_mm, 18.3), 86.0, 200.0, 0.7)
    replace(planner, tabletop=tabletop).taking(on_edge)
    stance, opened = chosen.call_args.args[2:]
    sunk_mm = planner._points_mm(stance, 18, *opened) - (0, 0, 7 * (90 - stance.pitch_deg) / 45)
    assert tabletop.from_stacks_mm(sunk_mm, tabletop.puzzle.clearance_mm).min() > 0


def test_a_gripper_that_slopes_to_lay_a_disk_down_keeps_well_clear_of_the_pegs(mocker):
    planner, planned = grips(), mocker.spy(LooseGrips, "_joints_deg")
    planner = replace(planner, tabletop=replace(planner.tabletop, stacks=((), (), (3, 2))))
    path_deg = planner.laying_down(1, np.array([0.0, 1, 0])).path_deg
    stance = next(
        call.args[1]
        for call, joints_deg in zip(planned.call_args_list, planned.spy_return_list, strict=True)
        if np.array_equal(joints_deg, path_deg[-1])
    )
    assert stance.pitch_deg == 45
    assert planner.tabletop.from_pegs_mm(planner._points_mm(stance, 15, 15, 0)).min() >= 7


@pytest.mark.parametrize("bearing_deg", range(0, 360, 45))
@pytest.mark.parametrize("disk", [1, 5])
def test_a_lodged_disk_is_pushed_towards_its_peg_from_whichever_side_it_hangs(disk, bearing_deg):
    planner, bearing_rad = grips(), np.radians(bearing_deg)
    outwards = np.array([np.cos(bearing_rad), np.sin(bearing_rad)])
    centre_mm = np.append(planner.tabletop.places_mm[1] + 8 * outwards, 57.5)
    plan = planner.nudging(LooseDisk(disk, centre_mm, 20.0, bearing_deg, 2.0, on_tip=1), 1)
    start_mm, end_mm = (planner.layout.model.forward(each).point_mm[:2] for each in plan.path_deg)
    assert (start_mm - end_mm) @ outwards > 0.75 * np.linalg.norm(start_mm - end_mm)
