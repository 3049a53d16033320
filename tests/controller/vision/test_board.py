"""Reading renders. The benchmark runs the same scenes by the thousand."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.errors import InputError
from controller.vision.reading import Reason
from controller.vision.stacking import Column
from controller.vision.teach.learn_board import learn_board, teach_board
from sim.optics.room import Room
from sim.optics.view import View
from tests.controller.vision.scenes import FAULTS, Stage, heading
from tests.support.long_cases import long_case


def test_clean_positions_are_read_with_the_arm_at_rest_or_over_a_peg(stage, board):
    for over in (None, 0, 1, 2) * 3:
        shot = stage.clean(over=over)
        assert board.read(shot.image).state == shot.stacks


@pytest.mark.parametrize(
    "fault", [fault for fault in FAULTS if fault not in ("gone", "blurred", "held")]
)
def test_a_fault_is_named(stage, board, fault):
    shot = stage.faulty(fault)
    reading = board.read(shot.image)
    assert (reading.reason, reading.state) == (shot.reason, None)
    assert reading.certain == (fault in ("illegal", "dropped"))
    if shot.loose or fault == "illegal":
        assert (reading.stacks, reading.loose_disks) == (shot.stacks, shot.loose)


def test_a_held_disk_is_refused_for_itself_or_for_the_jaws(stage, board):
    reasons = {board.read(stage.faulty("held").image).reason for _ in range(5)}
    assert reasons - {Reason.OBSTRUCTED} == {Reason.NOT_SEATED}


def test_a_disk_that_is_nowhere_is_missing(stage, board):
    stacks = ((4, 3), (2,), (1,))
    reading = board.read(stage.picture(stage.rings(stacks), stage.arm()))
    assert (reading.reason, reading.stacks, reading.loose_disks) == (
        Reason.MISSING_DISK,
        stacks,
        (5,),
    )
    assert reading.certain


def test_a_badly_blurred_picture_is_refused_as_such(stage, board):
    assert board.read(cv2.GaussianBlur(stage.clean().image, (0, 0), 10)).reason is Reason.BLURRED


@pytest.mark.parametrize("size", [(1, 1), (48, 64), (480, 640), (900, 200)])
def test_pictures_of_nothing_are_refused(board, size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    for image in (noise, np.full_like(noise, 128)):
        reading = board.read(image)
        assert reading.state is reading.stacks is None


def test_a_small_shift_and_a_change_of_light_are_followed(stage, board):
    stage.nudge(1.5)
    shot = stage.clean()
    image = np.clip(shot.image * [0.6, 0.7, 0.85], 0, 255).astype(np.uint8)
    assert board.read(image).state == shot.stacks


def test_a_shift_of_one_whole_peg_is_not_read_as_another_position(stage, board):
    (left, *_), (middle, *_), _ = stage.clicks(stage.tower)
    image = np.roll(stage.clean(((5, 4), (3, 2, 1), ())).image, round(middle - left), axis=1)
    assert board.read(image).reason is Reason.CAMERA_MOVED


def test_the_same_scene_is_read_at_other_resolutions(stage, board):
    shot = stage.clean()
    wide = cv2.resize(shot.image[60:420], (1280, 720))
    for image in (wide, cv2.resize(shot.image, (400, 300)), cv2.resize(shot.image, (4000, 3000))):
        assert board.read(image).state == shot.stacks


def test_remembering_stops_once_each_disk_has_been_seen_on_each_peg(stage, board):
    shot = stage.clean(((5, 4), (3, 1), (2,)))
    board.remember(shot.image, shot.stacks)
    learned = board.model
    assert {(4, 0, True), (1, 1, True), (2, 2, True)} <= learned.learned
    board.remember(stage.clean(shot.stacks).image, shot.stacks)
    assert board.model is learned
    later = stage.clean()
    assert board.read(later.image).state == later.stacks


def test_a_picture_that_belies_its_state_is_not_remembered(stage, board):
    taught = board.model
    board.remember(stage.clean(((5, 4), (3, 1), (2,))).image, ((5, 4), (3, 2), (1,)))
    assert board.model is taught


@pytest.mark.parametrize("angle", [0, 1.6, 3.1, 4.7])
def test_a_disk_6_mm_off_its_pegs_axis_is_read(stage, board, angle):
    stacks = ((5, 4), (3, 1), (2,))
    *rings, top = stage.rings(stacks)
    top.pose[:2, 3] = (stage.toy.pegs[2].foot_mm + 6 * heading(angle))[:2]
    image = stage.picture([*rings, replace(top, hole_mm=20.5)], stage.arm())
    assert board.read(image).state == stacks


@pytest.mark.parametrize("stacks", [((5, 4), (3, 1), (2,)), ((4,), (3,), (5, 2, 1))])
def test_a_disk_that_hovers_one_level_up_is_not_seated(stage, board, stacks):
    rings = stage.rings(stacks)
    rings[-1].pose[2, 3] += 11
    assert board.read(stage.picture(rings, stage.arm())).reason is Reason.NOT_SEATED


@pytest.mark.parametrize("angle", [-0.9, -0.5, -0.2, 0, 0.4, 0.7, 2.6, 3.1])
def test_a_disk_that_lies_against_a_bare_peg_is_not_on_it(stage, board, angle):
    beside = stage.toy.pegs[0].foot_mm + 19 * heading(angle) + (0, 0, 5)
    rings = [*stage.rings(((), (5, 4), (3, 2))), stage.ring(1, beside)]
    assert board.read(stage.picture(rings, stage.arm())).state is None


def test_from_above_a_disk_that_hovers_is_given_away_by_its_size(stage):
    overhead = Stage(stage.rng, stage.toy, View((185, 0, 380), (165, 0, 0), 700), Room())
    board, stacks = overhead.learn(), ((5, 4), (3,), (2, 1))
    rings = overhead.rings(stacks, centred=True)
    assert board.read(overhead.picture(rings, overhead.arm())).state == stacks
    rings[2].pose[2, 3] += 25
    assert board.read(overhead.picture(rings, overhead.arm())).state is None


@pytest.mark.parametrize("eye_mm", [(480, 0, 340), long_case((360, 0, 420))])
def test_a_disk_lodged_on_the_tip_just_above_a_tall_stack_is_not_seated(stage, eye_mm):
    steep = Stage(stage.rng, stage.toy, View(eye_mm, (165, 0, 20), 750), Room())
    board, below = steep.learn(), ((), (5, 4, 3, 2), ())
    assert board.read(steep.clean(((), (5, 4, 3, 2, 1), ())).image).state is not None
    for tilt_deg in ((20, 0, 0), (0, 20, 0), (0, -20, 0)):
        lodged = steep.ring(1, steep.on_peg(1, 55), tilt_deg)
        image = steep.picture([*steep.rings(below), lodged], steep.arm())
        assert not board.read(image).certain


@pytest.mark.parametrize("eye_mm", [(560, 0, 230), (480, 0, 340)])
def test_a_disk_on_its_edge_in_front_of_a_peg_is_not_seated(stage, eye_mm):
    viewed = Stage(np.random.default_rng(0), stage.toy, View(eye_mm, (165, 0, 20), 750), Room())
    board = viewed.learn()
    assert [board.read(viewed.faulty("upright").image).state for _ in range(6)] == [None] * 6


def test_a_view_from_straight_above_short_pegs_is_not_accepted(stage):
    lesson = Stage(stage.rng, stage.toy, View((185, 0, 380), (165, 0, 0), 700), Room()).lesson(True)
    with pytest.raises(InputError, match="almost straight down"):
        teach_board(*lesson)
    assert "almost straight down" in learn_board(*lesson).warnings[0]


def stained(stage, stacks):
    """A picture in which disk 1 has a colour that the board has never seen."""
    smallest = stage.toy.diameters_mm[0]
    rings = stage.rings(stacks, centred=True)
    return [replace(r, colour=(200, 60, 200)) if r.diameter_mm == smallest else r for r in rings]


def test_a_refused_position_is_learned_on_a_persons_word(stage, board):
    stacks, later = ((5, 4), (3, 2), (1,)), ((5, 4), (3, 2, 1), ())
    image = stage.picture(stained(stage, stacks), stage.arm())
    assert board.read(image).state is None
    board.teach(image, stacks)
    assert board.read(image).state == stacks
    assert board.read(stage.picture(stained(stage, later), stage.arm())).state == later


@pytest.mark.parametrize(
    ("shown", "claimed", "cause"),
    [
        (((5, 4), (3, 2), (1,)), ((5, 4), (3, 2, 1), ()), "sees disk 1 on peg C, not on peg B"),
        (((5, 4), (3, 2), ()), ((5, 4), (3, 2), (1,)), "cannot see disk 1"),
        (((5, 4), (3, 2), ()), ((5, 4), (3, 2, 1), ()), "cannot see disk 1"),
        (((5, 4), (2, 3), (1,)), ((5, 4), (3, 2), (1,)), "disk 3 on a smaller one"),
        (((5, 4), (3, 2), (1,)), ((5, 4), (3, 2), ()), "not a legal one"),
    ],
)
def test_a_plainly_false_claim_teaches_nothing(stage, board, shown, claimed, cause):
    taught = board.model
    with pytest.raises(InputError, match=cause):
        board.teach(stage.picture(stage.rings(shown), stage.arm()), claimed)
    assert board.model is taught


def test_only_the_pegs_that_a_move_has_changed_are_searched(stage, board, mocker):
    before, after = ((5, 4), (3, 2, 1), ()), ((5, 4), (3, 2), (1,))
    rings = stage.rings(before)
    board.remember(stage.picture(rings, stage.arm(), time_s=1), before)
    searches = mocker.spy(Column, "likeliest")
    moved = stage.picture([*rings[:-1], stage.rings(after)[-1]], stage.arm(), time_s=5)
    assert (board.read(moved).state, searches.call_count) == (after, 2)
    assert board.read(stage.picture(rings[:-1], stage.arm(), time_s=9)).loose_disks == (1,)


def test_another_set_view_and_room():
    stage = Stage.drawn(3)
    board = stage.learn()
    outcomes = [shot.outcome(board.read(shot.image).state) for shot in stage.shots(10)]
    assert "wrong" not in outcomes
    assert outcomes.count("right") >= 9


def test_a_disk_left_on_a_peg_is_not_certainly_missing(stage, board):
    stacks = ((5, 4), (3,), (1,))
    edgewise = stage.ring(2, stage.on_peg(1, 45), (80, 0, 0))
    assert not board.read(stage.picture([*stage.rings(stacks), edgewise], stage.arm())).certain


def test_a_hand_over_much_of_the_board_is_not_a_moved_camera(stage, board):
    image = stage.clean(stage.tower).image
    reasons = set()
    for right_px in (350, 390, 430):
        image[230:400, :right_px] = (140, 172, 224)
        reasons.add(board.read(image).reason)
    assert reasons - {Reason.NO_BOARD} == {Reason.OBSTRUCTED}


def test_a_disk_hidden_under_a_larger_one_is_not_called_missing(stage, board):
    rings = stage.rings(((5,), (1,), (3, 2)))
    towards_camera = np.add(stage.toy.pegs[1].foot_mm, (4, 0, 15))
    rings[1] = stage.ring(1, towards_camera - (8, 0, 10))
    reading = board.read(stage.picture([*rings, stage.ring(4, towards_camera)], stage.arm()))
    assert reading.stacks is None


def test_plain_wood_is_read_by_its_shading():
    """These disks' rims once passed for further disks."""
    stage = Stage.drawn(10_042)
    board = stage.learn()
    for stacks in (((5, 3), (4, 2, 1), (6,)), ((4,), (6, 5, 2, 1), (3,))):
        assert board.read(stage.clean(stacks).image).state == stacks
    for stacks in (((5, 3), (4, 1), (6,)), ((4,), (5, 6, 2, 1), (3,))):
        assert board.read(stage.clean(stacks).image).state is None


def test_from_above_a_held_disk_is_refused_for_the_jaws():
    stage = Stage.drawn(10_052)
    board = stage.learn()
    assert not any(board.read(stage.faulty("held").image).certain for _ in range(6))
