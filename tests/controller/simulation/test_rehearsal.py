"""A rehearsal's user cannot see the simulated station, and must not be left to guess at it."""

import pytest

from calibration.procedures.puzzle_sizes import DISK_SIZES, parse_sizes_mm, sizes_form
from calibration.procedures.questions import Choose, Write
from controller.prompter import Answer
from controller.simulation.rehearsal import Rehearsing
from tests.support.erring_owner import Fallible
from tests.support.games import scenario

PUZZLE = Choose("puzzle", "Which?", {"kit": "The kit", "mat": "The mat", "toy": "A toy"})
ARM = Choose("arm", "Which?", {"so101": "SO-101", "dobot": "Dobot"})


@pytest.mark.parametrize(
    ("board", "question", "wrong", "right"),
    [("kit", PUZZLE, "mat", "kit"), ("mat", PUZZLE, "kit", "mat"), ("kit", ARM, "dobot", "so101")],
)
def test_a_choice_that_is_not_simulated_is_asked_again(board, question, wrong, right, mocker):
    answers = {(Choose, 1): Answer(text=wrong), (Choose, 2): Answer(text=right)}
    user = Fallible(mocker.Mock(), answers)
    prompter = Rehearsing(user, mocker.Mock(), scenario(board=board))
    prompter.ask(question)
    assert prompter.answer() is None
    assert question.options[right] in user.warnings
    assert prompter.answer().text == right


def test_the_simulated_sizes_are_filled_in(mocker):
    user = Fallible(mocker.Mock())
    prompter = Rehearsing(user, mocker.Mock(), scenario(disks=2, board="mat"))
    prompter.ask(sizes_form({}, DISK_SIZES))
    prompter.ask(Write("disks", "How many?", "5"))
    form, count = user.asked
    sizes_mm = parse_sizes_mm(" ".join(blank.usual for blank in form.blanks))
    assert sizes_mm == pytest.approx([9, 29, 35, 41, 47, 53], abs=1)
    assert count.usual == "2"
