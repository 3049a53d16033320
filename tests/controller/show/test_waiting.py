from functools import partial
from types import SimpleNamespace

import pytest

from controller.show.commands import Begin, OperatorButton, VisitorButton
from controller.show.status import Mode, Phase
from controller.station.build_show import ready_exhibit
from tests.support.live_show import NIGHT, LiveShow
from tests.support.long_cases import long_case

STILL_MM = 0.5


@pytest.fixture
def staff(mocker):
    chosen = SimpleNamespace(waits=True, opens=False)
    ready = partial(
        ready_exhibit,
        waits_for_visitor=lambda: chosen.waits,
        is_opened_by_staff=lambda: chosen.opens,
    )
    mocker.patch("tests.support.live_show.ready_exhibit", ready)
    return chosen


@pytest.fixture
def show(staff):
    with LiveShow("so101") as show:
        show.start().until_in(Phase.WAITING)
        show.wait(2)  # The limp arm settles.
        yield show


def test_the_arm_rests_limp_and_a_press_brings_a_countdown_and_one_game(show):
    assert show.travel_mm(5) < STILL_MM
    assert not any(servo.driven for servo in show.world.arm.servos)
    show.press(VisitorButton.WAKE)
    assert show.phase == (Phase.COUNTDOWN, None)
    show.until(lambda: show.said("move"))
    show.press(VisitorButton.WAKE)  # An impatient second press is not kept for later.
    show.until_in(Phase.WAITING)
    show.wait(3)
    assert show.phase == (Phase.WAITING, None)
    assert (len(show.said("solved")), len(show.said("move"))) == (1, 7)
    assert not any(servo.driven for servo in show.world.arm.servos)


def test_a_visitor_may_play_instead_and_the_arm_rests_when_they_have_gone(show):
    show.press(Begin(Mode.TAP))
    assert show.phase == (Phase.COUNTDOWN, None)
    show.until_in(Phase.CHOOSING)
    show.press(Begin(Mode.ATTRACT))
    show.until_in(Phase.WAITING)
    assert show.said("move") == []


@pytest.mark.parametrize("obstacle", ["stop", "pause", "closed"])
@pytest.mark.parametrize("is_same_tick", [long_case(False), True])
def test_a_press_overrides_nothing_and_is_not_kept_for_later(show, obstacle, is_same_tick):
    noon = show.wall_time
    hinder, let_go = {
        "stop": (show.stop.press, lambda: show.press(OperatorButton.CLEAR_STOP)),
        "pause": (
            lambda: show.exhibit.send(OperatorButton.PAUSE),
            lambda: show.press(OperatorButton.START),
        ),
        "closed": (
            lambda: setattr(show, "wall_time", NIGHT),
            lambda: setattr(show, "wall_time", noon),
        ),
    }[obstacle]
    hinder()
    if not is_same_tick:
        show.wait(1)
    show.press(VisitorButton.WAKE)
    assert show.travel_mm(5) < STILL_MM
    assert show.status.phase in (Phase.STOPPED, Phase.PAUSED, Phase.RESTING)
    let_go()
    assert show.travel_mm(8) < STILL_MM
    assert (show.phase, show.said("game")) == ((Phase.WAITING, None), [])


def test_after_a_hand_a_visitors_press_does_not_stand_for_the_operators(staff):
    with LiveShow("so101", resumes_by_itself=False) as show:
        show.start().until_in(Phase.WAITING)
        show.stop.press()  # Clearing it gives the operator's leave, which must not last all day.
        show.until_in(Phase.STOPPED, "button")
        show.press(OperatorButton.CLEAR_STOP)
        show.until_in(Phase.WAITING)
        show.strike("hand")
        show.wait(12)
        show.press(VisitorButton.WAKE)
        assert show.travel_mm(5) < STILL_MM
        assert show.phase == (Phase.HOLDING, "button")


def test_staff_can_open_outside_the_hours_but_not_past_a_pause(show, staff):
    show.wall_time, staff.waits = NIGHT, False
    show.until_in(Phase.RESTING, "closed")
    show.press(OperatorButton.PAUSE)
    staff.opens = True
    assert show.travel_mm(8) < STILL_MM
    show.press(OperatorButton.START)
    show.until(lambda: show.said("move"))
    staff.opens = False
    show.until_in(Phase.RESTING, "closed")


def test_the_operators_step_makes_one_move(show):
    show.press(OperatorButton.STEP)
    show.until_in(Phase.PAUSED)
    assert len(show.said("move")) == 1
