"""A slice of `tests.benchmarks.random_days`, and proof that its judge can fail."""

import random

import pytest

from controller.show.commands import OperatorButton, VisitorButton
from tests.benchmarks.random_days import CHEAPEST_TO_SIMULATE, run
from tests.support.long_cases import long_case, only_quick
from tests.support.random_day import random_day


@pytest.mark.parametrize("sequences", [6, long_case(14)])
def test_no_forbidden_motion_and_no_false_claim_in_any_order_of_events(sequences):
    counts = run(sequences, 1, CHEAPEST_TO_SIMULATE)
    assert counts["moves claimed"] > 0
    assert sum(count for name, count in counts.items() if name.endswith("in motion")) > 0


@pytest.mark.long
def test_the_judge_notices_a_loop_that_ignores_the_stop(mocker):
    mocker.patch("controller.control.interlock.Interlock.check_stop")
    with pytest.raises(AssertionError, match="after: stop"):
        run(40, 1, ["grbl"])


@pytest.mark.long
def test_the_benchmark_goes_on_after_a_failure_and_lists_each(mocker):
    mocker.patch("tests.support.random_day.COUNTDOWN_S", 60)
    failures = []
    assert run(2, 1, ["dobot"], failures=failures)["sequences"] == len(failures) == 2
    assert all("after: start" in text and "day.open_up(" in text for text in failures)


def test_an_unseen_visitor_who_makes_the_move_that_the_arm_missed_gets_the_credit():
    day = random_day(["grbl"])()
    day.open_up("grbl", resumes=True, head_start_s=0.3)
    try:
        for fault, then_s in [("miss-grasp", 5), ("line-noise", 2.5), ("lodge", 0.3)]:
            day.strike(fault, then_s)
        day.strike("visitor-move", 0.04)
        day.set_clock(True, 0.04)
        day.pause(OperatorButton.PAUSE, 5)
    finally:
        day.teardown()


@pytest.mark.parametrize("seed", only_quick([0], among=range(4)))
def test_once_everything_is_put_right_it_plays_again(seed):
    day, draw = random_day(["grbl"])(), random.Random(seed)
    faults = ["hand", "drop", "camera-unplug", "camera-freeze", "lights-out", "power-dip", "lodge"]
    upsets = [
        day.press_stop,
        day.use_the_door,
        day.restart,
        lambda then_s: day.set_clock(False, then_s),
        lambda then_s: day.press(draw.choice(list(OperatorButton)), then_s),
        lambda then_s: day.use_the_page(draw.choice(list(VisitorButton)), then_s),
        lambda then_s: day.strike(draw.choice(faults), then_s),
        lambda then_s: day.reach_in_and_move_a_disk(draw.randrange(3), draw.randrange(3), then_s),
    ]
    day.open_up("grbl", draw.random() < 0.5, 1)
    try:
        for upset in draw.sample(upsets, len(upsets)):
            upset(draw.choice([0.04, 0.3, 2.5]))
        claimed, end_s = len(day.show.said("move")), day.show.world.time_s + 240
        while len(day.show.said("move")) == claimed and day.show.world.time_s < end_s:
            day.get_going(2)
        assert len(day.show.said("move")) > claimed, day.show.phase
    finally:
        day.teardown()


def test_the_sag_of_a_hot_hobby_servo_is_not_laid_to_the_program():
    day = random_day(["pca9685"])()
    try:
        day.open_up(resumes=False, arm="pca9685", head_start_s=1)
        day.use_the_door(then_s=2.5)
        held_mm = day.show.tool_mm
        day.strike(fault="overheat", then_s=0.3)
        assert held_mm[2] - day.show.tool_mm[2] > 0.5
        assert not day.judge.faults
    finally:
        day.teardown()
