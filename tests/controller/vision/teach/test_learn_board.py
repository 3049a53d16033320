from dataclasses import replace

import numpy as np
import pytest

from controller.errors import InputError
from controller.vision.teach.learn_board import learn_board, teach_board
from sim.optics.room import Room
from tests.controller.vision.scenes import Stage, kit
from tests.support.long_cases import long_case

BLANK = np.full((480, 640, 3), 128, np.uint8)
CLICKS = [(150, 300, 150, 200), (320, 300, 320, 200), (490, 300, 490, 200)]
TOWER = ((3, 2, 1), (), ())


@pytest.mark.parametrize(
    ("states", "clicks", "cause"),
    [
        ([], CLICKS, "no picture"),
        ([((1,), ())], CLICKS[:2], "3 to 8 pegs"),
        ([(tuple(range(11, 0, -1)), (), ())], CLICKS, "1 to 10 disks"),
        ([(*TOWER, ())], CLICKS, "4 pegs, but 3 were clicked"),
        ([((1, 2), (), ())], CLICKS, "not a legal one"),
        ([TOWER, ((2, 1), (), ())], CLICKS, "Picture 2"),
        ([TOWER], [*CLICKS[:2], (700, 300, 490, 200)], "foot of peg C.*outside"),
        ([TOWER], [*CLICKS[:2], (490, 300, np.nan, 200)], "tip of peg C.*outside"),
        ([TOWER], [*CLICKS[:2], CLICKS[1]], "pegs B and C"),
        ([TOWER], CLICKS, "no pegs to be seen"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_cause(states, clicks, cause):
    with pytest.raises(InputError, match=cause):
        learn_board([(BLANK, state) for state in states], clicks)


def test_disks_that_are_not_where_the_state_says_are_refused():
    [(image, _)], clicks = Stage.reference(1, disks=2).lesson()
    with pytest.raises(InputError, match="Picture 1 does not show"):
        teach_board([(image, ((), (), (2, 1)))], clicks)


@pytest.mark.parametrize(
    ("said", "cause"), [long_case(5, "shows 3 disks, not 5"), (2, "more disks than")]
)
def test_a_wrong_number_of_disks_is_refused(said, cause):
    [(image, _)], clicks = Stage.reference(1, disks=3).lesson()
    with pytest.raises(InputError, match=cause):
        teach_board([(image, (tuple(range(said, 0, -1)), (), ()))], clicks)


def test_further_pictures_give_each_disk_its_own_thickness(stage):
    toy = replace(kit(3), thickness_shares=(0.7, 1.0, 1.3))
    stage = Stage(stage.rng, toy, stage.view, Room())
    states = (TOWER, ((1,), (2,), (3,)), ((2,), (3,), (1,)), ((3,), (1,), (2,)))
    pictures = [(stage.picture(stage.rings(s, centred=True), stage.arm()), s) for s in states]
    layout = learn_board(pictures, stage.clicks(TOWER)).model.layout
    assert layout.thicknesses * 21 / layout.radii[-1] == pytest.approx([7, 10, 13], abs=1)


def test_the_fit_recovers_the_kits_proportions(board):
    layout = board.model.layout
    mm = 27 / layout.radii[-1]
    assert layout.radii * mm == pytest.approx([15, 18, 21, 24, 27], abs=0.6)
    assert layout.thickness * mm == pytest.approx(10, abs=0.6)
    assert (board.disks, board.warnings) == (5, ())


def test_any_legal_positions_teach_and_every_picture_is_used():
    stage = Stage.reference(2, disks=3, pegs=3)
    shots = [stage.clean(stacks) for stacks in (((3,), (2, 1), ()), ((1,), (), (3, 2)))]
    board = learn_board([(s.image, s.stacks) for s in shots], stage.clicks(shots[0].stacks))
    assert {seat.peg for seat in board.model.fit.seats} == {0, 1, 2}
    assert board.read(stage.clean(stage.tower).image).state == stage.tower


def test_disks_of_the_boards_own_wood_are_read_with_warnings(stage):
    toy = kit(3)
    stage = Stage(stage.rng, replace(toy, colours=(toy.board.colour,) * 3), stage.view, Room())
    board = stage.learn()
    assert "alike in colour" in board.warnings[0]
    assert "like the board" in board.warnings[1]
    shot = stage.clean(((2,), (3, 1), ()))
    assert board.read(shot.image).state == shot.stacks
