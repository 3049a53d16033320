"""Stacks with no pegs, on the paper mat."""

import numpy as np
import pytest

from controller.errors import InputError
from controller.vision.mat import mat_clicks
from controller.vision.teach.learn_board import learn_board
from tests.controller.vision.mat_scenes import MatStage


@pytest.fixture(scope="module")
def board():
    return MatStage.reference(0, disks=4).learn()


@pytest.fixture
def mat():
    return MatStage.reference(0, disks=4)


def test_the_markers_give_the_places_and_an_upright_of_any_length(mat):
    ends_mm = [np.add(peg.foot_mm, (0, 0, z)) for peg in mat.toy.pegs for z in (0, 36)]
    clicks = mat_clicks(mat.clean().image, 36)
    assert np.reshape(clicks, (-1, 2)) == pytest.approx(mat.view.project(ends_mm), abs=1.5)


def test_a_board_with_pegs_is_no_mat_and_gives_no_places(stage, reference_board):
    image = stage.clean().image
    assert mat_clicks(image) is None
    assert reference_board.read(image).places == {}


def test_untidy_stacks_are_read_and_each_top_disk_is_placed_within_its_error(mat, board):
    for index in range(8):
        # An open gripper waits above a stack only when the arm has just set it down, centred.
        mat.off_place_mm, mat.off_disk_mm = (2, 1) if index % 2 else (10, 5)
        shot = mat.clean(over=index % 3 if index % 2 else None)
        reading = board.read(shot.image)
        assert reading.state == shot.stacks
        for disk in (stack[-1] for stack in shot.stacks if stack):
            (truth_mm, height_mm), place = mat.offsets_mm[disk], reading.places[disk]
            miss_mm = np.linalg.norm(place.offset_mm(height_mm) - truth_mm)
            assert miss_mm < 3 * place.error_mm < 3


@pytest.mark.parametrize("fault", ["illegal", "dropped", "gone", "lodged", "held", "hand"])
def test_a_fault_on_the_mat_is_refused(mat, board, fault):
    assert [board.read(mat.faulty(fault).image).state for _ in range(3)] == [None] * 3


def test_clicks_that_are_not_on_the_mats_places_are_refused(mat):
    pictures, clicks = mat.lesson()
    with pytest.raises(InputError, match="not on its places"):
        learn_board(pictures, clicks[::-1])


def test_a_disk_that_white_jaws_hold_just_above_the_paper_is_refused():
    mat = MatStage.drawn(16)
    assert min(mat.toy.arm_colour) > 220
    board = mat.learn()
    for peg in mat.toy.pegs[1:]:
        held = mat.ring(1, np.add(peg.foot_mm, (0, 0, 2 * mat.toy.thickness_mm)))
        rings = [*mat.rings((mat.tower[0][:-1], (), ())), held]
        assert board.read(mat.picture(rings, mat.arm() + mat._jaws_on(held))).state is None
