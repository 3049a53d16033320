from dataclasses import replace

import cv2
import numpy as np
import pytest

from controller.vision.hand_watch.arm_zone import ArmPose, ArmZone
from controller.vision.hand_watch.bumps import find_shift
from sim.optics.view import View
from tests.controller.vision.intrusions import GLOVES, Film
from tests.controller.vision.scenes import Stage, bar


def reference_film():
    return Film(Stage.reference(3, disks=3))


@pytest.fixture
def film():
    film = reference_film()
    assert not film.frame()
    return film


def test_the_arm_may_work_through_dim_light_and_bumps_but_a_hand_is_seen(film):
    for film.light in (1.0, 0.3):
        assert not any(film.work(2))
        assert all(list(film.reach(frames=3, is_holding=False, side="below"))[1:])
        film.stage.nudge(2.5)
        assert not film.frame()


def test_a_wooden_arm_is_no_hand():
    stage = Stage.reference(3, disks=3)
    stage.toy = replace(stage.toy, arm_colour=(205, 160, 110))
    assert not any(Film(stage).work(2))


@pytest.mark.parametrize("colour", [*GLOVES, (104, 122, 140)])
def test_a_glove_of_any_colour_is_seen_even_the_tables_own(film, colour):
    film.hold()
    assert list(film.reach(frames=3, colour=colour))[-1]


def test_a_hand_from_behind_the_arm_is_seen_while_the_arm_holds(film):
    film.hold()
    assert all(list(film.reach(frames=3, side="above"))[1:])


def test_a_hand_that_is_there_at_start_up_is_seen_in_the_first_picture():
    film = reference_film()
    assert film.frame(film.hands(side="below")[-1], is_holding=False)
    assert not film.frame()


def test_a_camera_that_was_bumped_overnight_in_other_light_is_no_hand():
    film = reference_film()
    film.stage.nudge(2.5)
    film.light = 0.6
    assert not any(film.hold(8))


@pytest.mark.parametrize("roll_deg", [-3, -2, 2, 3])
def test_a_camera_that_has_only_rolled_is_lined_up_again(film, roll_deg):
    scene = cv2.resize(film.stage.clean().image, (160, 120), interpolation=cv2.INTER_AREA)
    scene, turn = scene.astype(np.float32), cv2.getRotationMatrix2D((80, 60), roll_deg, 1)
    rolled = cv2.warpAffine(scene, turn, (160, 120), borderMode=cv2.BORDER_REPLICATE)
    shift = find_shift(rolled, scene, np.ones((120, 160), bool))
    assert np.abs(shift.applied_to(scene) - rolled).mean() < np.abs(scene - rolled).mean() / 2


@pytest.mark.parametrize(("aside_mm", "is_measured"), [(-35, False), (35, False), (35, True)])
def test_a_bulky_arm_is_still_excused_after_the_camera_has_been_turned(film, aside_mm, is_measured):
    stage, slim_arm_at = film.stage, film.stage.arm_at
    stage.arm_at = lambda tips: [
        *slim_arm_at(tips),
        bar(np.add(tips, (0, 0, 70)), np.add(tips, (0, 0, 210)), 80, (230, 60, 40)),
    ]
    assert not any(film.work(3))
    stage.lens.view = replace(stage.view, target_mm=np.add(stage.view.target_mm, (0, aside_mm, 0)))
    film.hold(15)
    if is_measured:
        pegs_px = stage.lens.view.project(film.pegs_mm.reshape(-1, 3)).reshape(-1, 2, 2)
        film.watch.relocate(film.image, film.pegs_mm - film.base_mm, pegs_px)
    assert not any(film.work(3))
    assert list(film.reach(frames=3, is_holding=False, side="below"))[-1]


def test_a_still_hand_never_becomes_scenery(film):
    assert list(film.reach(side="below"))[-1]
    assert all(film.frame(film.hand, after_s=60) for _ in range(10))
    assert not film.frame()


def test_a_hand_that_creeps_in_does_not_become_scenery(film):
    seen = [film.frame(hand, after_s=1) for hand in film.hands(0.7, 36, side="below")]
    assert all(seen[-5:])


def test_darkness_neither_raises_the_alarm_nor_ends_it(film):
    film.light = 0.02
    assert not film.frame()
    assert film.watch.is_too_dark
    film.light = 1.0
    assert list(film.reach(frames=2, side="below"))[-1]
    assert not film.watch.is_too_dark
    film.light = 0.02
    assert film.frame()


def test_a_person_can_say_that_it_is_no_hand_and_it_may_then_be_taken_away(film):
    assert list(film.reach(frames=3, side="left"))[-1]
    film.watch.accept()
    assert not any(film.frame(film.hand) for _ in range(5))
    assert len(film.accepted) == 1
    assert not any(film.hold())
    assert list(film.reach(frames=3, side="right"))[-1]


def test_a_hand_that_fills_most_of_the_picture_is_no_change_of_light(film):
    image = film.image.copy()
    image[30:] = (172, 200, 241)
    assert film.show(image)


def test_a_hand_on_the_lens_is_seen(film):
    assert film.show(np.full_like(film.image, (60, 70, 110)))


def test_a_passing_shadow_is_no_hand(film):
    film.hold()
    for column in range(10, 160, 20):
        shade = cv2.circle(np.ones((120, 160), np.float32), (column, 110), 45, 0.5, -1)
        film.now_s += 0.1
        shaded = film.image * cv2.GaussianBlur(shade, (0, 0), 5)[..., None]
        assert not film.show(shaded.astype(np.uint8))


def test_a_disk_that_has_fallen_at_the_rim_does_not_hold_the_arm(film):
    fallen = cv2.ellipse(film.image.copy(), (12, 100), (13, 10), 0, 0, 360, (50, 60, 220), -1)
    seen = []
    for _ in range(3):
        film.now_s += 0.1
        seen.append(film.show(fallen, is_holding=False))
    assert not any(seen[1:])


def test_a_disk_that_rolls_to_the_rim_is_no_hand(film):
    for row in (100, 104, 108, 110, 110):
        rolling = cv2.ellipse(film.image.copy(), (103, row), (9, 7), 0, 0, 360, (50, 60, 220), -1)
        film.now_s += 0.1
        assert not film.show(rolling, is_holding=False)


def test_nothing_is_said_of_a_picture_in_which_a_homing_arm_may_be_anywhere(film):
    image = film.image.copy()
    image[70:, :30] = (40, 60, 200)
    assert not film.watch.sees_intruder(image, 1.0, ArmPose(None, False, is_homing=True))
    film.now_s = 1.1
    film.show(image, is_holding=False)
    film.now_s = 1.6
    assert film.show(image, is_holding=False)


def test_pictures_may_change_their_size(film):
    assert not film.show(cv2.resize(film.image, (640, 480)))
    assert not film.show(film.image[15:105])


def test_a_tool_far_beyond_the_pegs_is_excused_though_the_camera_is_higher_than_it_seems():
    view = View((574, 12, 288), (188, 0, 77), 760)
    feet_mm = np.array([(198, -80, 4), (222, 0, 4), (208, 78, 4)])
    pegs_px = np.stack([view.project(feet_mm), view.project(np.add(feet_mm, (0, 0, 50)))], axis=1)
    # An arm whose joints' zeros are out has its pegs on a flatter curve, and itself too high.
    believed_mm = np.array([(224, -86, 42), (241, 8, 41), (218, 96, 42)])
    zone = ArmZone(np.stack([believed_mm, np.add(believed_mm, (0, 0, 50))], 1), pegs_px, (640, 480))
    excused = zone.mask(ArmPose(np.array([310, -99, 127]), is_holding=False), (480, 640))
    column, row = view.project([(310, -102, 65)])[0].astype(int)  # The held disk's lower edge.
    assert excused[row, column]
