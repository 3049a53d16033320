import io

import pytest
from rich.console import Console

from calibration.procedures.puzzle_sizes import sizes_form
from calibration.procedures.questions import Choose, Confirm, Guide, Jog, Nudge, Write
from controller.cli.terminal.keyboard import BACKSPACE, DOWN, ENTER, ESCAPE, LEFT, UP
from controller.cli.terminal.prompter import TerminalPrompter
from controller.control.interlock import Stop


def answer(request, *keys, early=(), stop=None):
    prompter = TerminalPrompter(Console(file=io.StringIO(), force_terminal=True), stop or Stop())
    for key in early:
        prompter.on_key(key)
    prompter.ask(request)
    for key in keys:
        prompter.on_key(key)
    return prompter.answer()


@pytest.mark.parametrize(
    ("kind", "keys", "move_mm"),
    [
        (Jog, ["4", LEFT, "2", "U", "1", DOWN], [0.2, -10, 1]),
        (Jog, ["4", *[LEFT] * 30], [0, -10, 0]),
        (Nudge, ["4", "d"], [0, 0, -1]),
        (Nudge, ["d"] * 30, [0, 0, -3]),
    ],
)
def test_steps_are_long_only_in_free_air_and_a_held_key_does_not_run_away(kind, keys, move_mm):
    assert answer(kind("", 0, 0), *keys).nudge_mm.tolist() == pytest.approx(move_mm)


@pytest.mark.parametrize("request_", [Nudge("", 0, 0), Guide("", 0)])
def test_backspace_undoes(request_):
    assert answer(request_, BACKSPACE).undo


def test_choosing_and_writing():
    choose = Choose("", "", {"keep": "Keep", "replace": "Replace"})
    assert answer(choose, ENTER).text == "keep"
    assert answer(choose, "7", ENTER) is None
    assert answer(choose, "7", ENTER, "2", ENTER).text == "replace"
    assert answer(Write("", "", "8"), ENTER).text == "8"
    assert answer(Write("", ""), *"http://Cam/xy", BACKSPACE, ENTER).text == "http://Cam/x"


def test_an_early_enter_answers_nothing_and_does_not_clear_a_stop_at_a_prompt():
    assert answer(Confirm(""), early=[ENTER]) is None
    stop = Stop()
    answer(Confirm(""), ESCAPE, ENTER, stop=stop)
    assert stop.pressed


def test_a_form_refuses_a_size_at_once_and_can_be_gone_back_in():
    def typed(*lines):
        return [key for line in lines for key in ([UP] if line is UP else [*line, ENTER])]

    keys = typed("", "p", "0", "9", UP, "8毫米", "100", "75", "16", "10", "30 40", "12")
    texts = answer(sizes_form({}), *keys).texts
    assert list(texts.values()) == ["3", "pointed", "8毫米", "100", "75", "16", "10", "30 40", "12"]


def test_the_up_arrow_goes_back_only_where_that_is_offered():
    assert answer(Confirm("", may_go_back=True), UP).undo
    assert answer(Confirm(""), UP) is None
