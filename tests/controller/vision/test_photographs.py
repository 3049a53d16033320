"""Real photographs, model-labelled. The benchmark runs every set."""

import numpy as np
import pytest

from controller.vision.reading import Reason
from tests.controller.vision.photos import film_frames, frames_of, spoiled, taught_by
from tests.support.long_cases import long_case


@pytest.fixture(scope="module")
def overhead(shared):
    frames = frames_of(shared / "photos" / "so100_overhead")
    return taught_by(frames[0]), frames


def test_from_above_settled_frames_are_read_and_the_rest_refused(overhead):
    board, frames = overhead
    assert [board.read(frame.image).state for frame in frames] == [frame.state for frame in frames]


def test_from_above_a_small_disk_out_of_sight_may_be_under_a_large_one(overhead):
    board, frames = overhead
    [frame] = [frame for frame in frames if frame.name == "f0144.jpg"]
    assert board.read(frame.image).reason is Reason.CANNOT_TELL


def test_spoiled_frames_are_never_misread(overhead):
    board, frames = overhead
    rng = np.random.default_rng(1)
    for frame in frames:
        assert board.read(spoiled(frame.image, rng)).state in (None, frame.state)


def test_every_position_of_the_filmed_game_is_read(shared, overhead):
    frames = film_frames(shared, every=60)
    assert [overhead[0].read(frame.image).state for frame in frames] == [f.state for f in frames]


def test_real_illegal_stacks_are_called_illegal(shared):
    first, *others = frames_of(shared / "photos" / "shop_toy_8_aligned")
    board = taught_by(first)
    illegal = [frame for frame in others if frame.name in ("r06.jpg", "r08.jpg")]
    assert [board.read(frame.image).reason for frame in illegal] == [Reason.ILLEGAL_STACK] * 2


def test_a_stack_with_no_pegs_is_refused(shared, overhead):
    for frame in frames_of(shared / "photos" / "white_pegless"):
        assert overhead[0].read(frame.image).stacks is None


@pytest.mark.parametrize("name", [long_case("plain_wood_7"), "so100_oblique_3"])
def test_a_second_picture_from_a_hand_held_camera_is_read(shared, name):
    start, goal = frames_of(shared / "photos" / name)
    assert taught_by(start).read(goal.image).state == goal.state
