from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from calibration.rig.file import RigFile, preset_text
from calibration.so101.layout_from_rig import survey
from controller.errors import PersonNeededError
from controller.motion import paths
from controller.motion.joint_planner import JointPlanner
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.motion.tip_search import Search, aimed
from controller.motion.trajectory import blended, timed
from controller.motion.twists import Twists
from controller.puzzle import Move, apply_move, solve, tower


def layout_of(board):
    return survey(RigFile.from_text(Path("rig.toml"), preset_text(board)).rig)


def game(planner, disks=4):
    state, joints_deg = tower(disks), planner.layout.rest_deg
    twists = Twists.for_layout(planner.layout)
    for move in solve(state, tower(disks, 2)):
        planner = replace(planner, twist_deg=twists.next_deg(move.disk))
        for step in planner.steps(state, move, joints_deg):
            assert step.trajectory_deg[0] == pytest.approx(joints_deg, abs=1e-6)
            joints_deg = step.trajectory_deg[-1]
            yield move, step
        state = apply_move(state, move)


@pytest.mark.parametrize("pace", Pace)
@pytest.mark.parametrize("board", ["kit", "toy"])
def test_a_whole_game_keeps_inside_every_limit(board, pace):
    planner = JointPlanner(layout_of(board), pace)
    legs = [step.trajectory_deg for _, step in game(planner)]
    legs.append(planner.to_rest(legs[-1][-1]))
    targets_deg = np.vstack([legs[0][:1], *(leg[1:] for leg in legs)])
    speed = np.abs(np.diff(targets_deg, axis=0)).max() * 50
    acceleration = np.abs(np.diff(targets_deg, 2, axis=0)).max() * 50**2
    assert 0.9 < speed / {"gentle": 90, "fast": 180}[pace] <= 1
    assert 0.9 < acceleration / {"gentle": 400, "fast": 900}[pace] <= 1
    assert planner.layout.model.clamp(targets_deg) == pytest.approx(targets_deg, abs=0.01)


@pytest.mark.parametrize("board", ["kit", "toy"])
def test_a_held_disk_is_on_a_pegs_axis_whenever_it_is_below_the_tips(board):
    layout = layout_of(board)
    on_pegs = 0
    for move, step in game(JointPlanner(layout, Pace.FAST)):
        for joints_deg in (
            step.trajectory_deg if step.action in (Action.CARRY, Action.LOWER) else ()
        ):
            if paths.lowest_mm(layout.model, joints_deg) - 3 < layout.pegs[0].tip_mm[2] + 1:
                # In a lift the wrist's motor is sent ahead, through play that the hand does not follow.
                lags_deg = np.linspace(0, 1, 11) if step.action is Action.CARRY else [0]
                radius_mm = layout.puzzle.diameter_mm(move.disk) / 2
                centres_mm = [
                    layout.model.forward(joints_deg - (0, 0, 0, lag, 0, 0), radius_mm).point_mm
                    for lag in lags_deg
                ]
                axis_mm = layout.pegs[
                    move.target if step.action is Action.LOWER else move.source
                ].foot_mm
                assert min(np.hypot(*(centre_mm - axis_mm)[:2]) for centre_mm in centres_mm) < 0.2
                on_pegs += 1
    assert on_pegs > 100


@pytest.mark.parametrize(("disk", "radius_mm"), [(1, 15), (5, 27)])
def test_the_fixed_finger_comes_down_clear_and_then_slides_up_to_the_rim(disk, radius_mm):
    layout = layout_of("kit")
    approach, grip, *_ = JointPlanner(layout, Pace.GENTLE).pick(
        ((), (disk,), ()), Move(disk, 1, 0), layout.rest_deg
    )
    fingers_mm = [
        layout.model.forward(step.trajectory_deg[-1]).point_mm for step in (approach, grip)
    ]
    from_peg_mm = [np.hypot(*(finger_mm - layout.pegs[1].foot_mm)[:2]) for finger_mm in fingers_mm]
    assert from_peg_mm == pytest.approx([radius_mm + 9, radius_mm], abs=0.2)


def test_every_disk_arrives_with_the_pan_increasing():
    steps = [step for _, step in game(JointPlanner(layout_of("kit"), Pace.FAST))]
    carries, lowerings = (
        [step.trajectory_deg[:, 0] for step in steps if step.action is action]
        for action in (Action.CARRY, Action.LOWER)
    )
    assert {np.sign(pan_deg[-1] - pan_deg[0]) for pan_deg in carries} == {-1, 1}
    for pan_deg in lowerings:
        assert pan_deg[-1] - pan_deg[0] > 1
        assert np.diff(pan_deg).min() > -1e-6


def test_blending_saves_time_but_never_by_passing_a_limit():
    corner = [
        timed(np.array([start, end], float), Pace.FAST)
        for start, end in [((0, 0), (30, 0)), ((30, 0), (30, 30))]
    ]
    assert len(blended(*corner, 4, Pace.FAST)) == sum(map(len, corner)) - 5
    turning_back = timed(np.array([(30.0, 0), (0, 0)]), Pace.FAST)
    assert (
        len(blended(corner[0], turning_back, 4, Pace.FAST))
        == len(corner[0]) + len(turning_back) - 1
    )


def test_from_any_pose_the_way_to_rest_is_clear_of_the_pegs_or_is_refused():
    layout, rng, parked = layout_of("kit"), np.random.default_rng(5), 0
    model = layout.model
    for start_deg in rng.uniform([-60, -90, -60, -30, -150, 0], [60, 50, 90, 90, 0, 40], (150, 6)):
        if paths.lowest_mm(model, start_deg) < 0:
            continue
        try:
            trajectory_deg = JointPlanner(layout, Pace.FAST).to_rest(start_deg)
        except PersonNeededError:
            continue
        parked += 1
        ends_mm = [model.forward(end).point_mm[:2] for end in (start_deg, layout.rest_deg)]
        for joints_deg in trajectory_deg:
            aside_mm = min(
                np.hypot(*(model.forward(joints_deg).point_mm[:2] - end)) for end in ends_mm
            )
            from_pegs_mm = min(
                np.hypot(*(model.forward(joints_deg).point_mm - axis.tip_mm)[:2])
                for axis in layout.pegs
            )
            assert aside_mm < 2 or paths.lowest_mm(model, joints_deg) > 62 or from_pegs_mm > 35
    assert parked > 80


@pytest.mark.parametrize(
    "collapsed_deg", [(-11.5, 11, 48.5, 85.9, -66.9, 22.4), (-1.6, 7.4, 49.1, 95, -58.9, 2.8)]
)
def test_a_gripper_that_has_collapsed_behind_the_shoulder_is_lifted_out(collapsed_deg):
    layout = layout_of("kit")
    up_deg = paths.to_rest(layout, np.array(collapsed_deg))[0]
    heights_mm = [paths.lowest_mm(layout.model, joints_deg) for joints_deg in up_deg]
    assert min(heights_mm) > heights_mm[0] - 4
    assert heights_mm[-1] > 90


def test_a_search_tries_what_worked_first_and_adopts_it_only_if_it_works_again():
    layout, search = layout_of("toy"), Search()
    assert aimed(layout, 1, (0, -1)).pegs[1].tip_mm - layout.pegs[1].tip_mm == pytest.approx(
        (0, -3.2, 0)
    )
    assert search.learn(layout, 1, (0, -1)) is layout
    assert search.tries()[:2] == [(0, 0), (0, -1)]
    assert search.learn(layout, 1, (0, -1)).pegs[1].foot_mm[1] == pytest.approx(-1.6)


@pytest.mark.parametrize("pace", Pace)
def test_the_jaw_squeezes_only_once_the_fixed_finger_is_at_the_rim(pace):
    """Sent past a 54 mm disk that is not yet there to stop it, the jaw's root would meet the peg."""
    layout = survey(RigFile.from_text(Path("rig.toml"), preset_text("kit")).rig)
    planner, move = JointPlanner(layout, pace), Move(5, 1, 2)
    grip_deg = planner.pick(((), (5,), ()), move, layout.rest_deg)[1].trajectory_deg
    fingers_mm = np.array([layout.model.forward(joints).point_mm for joints in grip_deg])
    squeezing = grip_deg[:, 5] < planner.contact_jaw_deg(move)
    assert np.linalg.norm(fingers_mm[squeezing] - fingers_mm[-1], axis=1).max() < 0.5


def test_the_fingertips_keep_two_millimetres_above_the_board_even_for_the_widest_disk():
    planner = JointPlanner(layout_of("kit"), Pace.FAST)
    approach, *_ = planner.pick(((5,), (), ()), Move(5, 0, 1), planner.layout.rest_deg)
    assert approach.height_mm == pytest.approx(2.05, abs=0.1)


def test_on_a_mat_a_narrow_disk_is_not_gripped_so_high_that_the_fixed_finger_would_miss_it():
    planner = JointPlanner(layout_of("mat"), Pace.FAST)
    approach, *_ = planner.pick(((1,), (), ()), Move(1, 0, 1), planner.layout.rest_deg)
    assert approach.height_mm == pytest.approx(2.7)  # Of a rim of 9 mm.
