from dataclasses import replace

import numpy as np
import pytest

from controller.puzzle import Move, Rules
from controller.show.commands import Adjust, Begin, OperatorButton, Tap, VisitorButton
from controller.show.status import Mode, Phase
from controller.show.visitor_games import ABANDONED_AFTER_S
from tests.support.games import scenario
from tests.support.scripted_exhibit import Visit

ONE_TO_GO = ((3, 2), (), (1,))
"""With the largest disk on A, the goal is C."""
TOWER = ((3, 2, 1), (), ())


@pytest.fixture
def visit(taught_rig, seen_either_way):
    def visit(start=TOWER, rig_file=taught_rig, **settings):
        return seen_either_way(Visit(scenario(seed=1, start=start, **settings), rig_file))

    return visit


def begin(visit, mode, phase, rules=Rules.CLASSIC):
    """Before the arm has made a move of its own."""
    yield from visit.until_in(Phase.PLAYING)
    visit.exhibit.send(Begin(mode, rules))
    yield from visit.until_in(phase)


def test_the_attract_loop_goes_on_from_game_to_game_and_closes_parked(visit):
    def script(visit):
        yield from visit.until(lambda: visit.said("solved"))
        assert (visit.status.game.moves, visit.status.game.tally) == (4, (2, 1, 1))
        yield from visit.until(lambda: len(visit.said("move")) == 5)

    ended = visit(((3,), (2, 1), ())).run(script)
    assert [game["to"] for game in ended.said("game")] == ["C", "B"]
    assert not any(servo.driven for servo in ended.world.arm.servos)
    assert ended.events[-1].name == "summary"


def test_tapping_with_an_illegal_move_a_hint_an_undo_and_a_finish(visit):
    def script(visit):
        yield from begin(visit, Mode.TAP, Phase.CHOOSING)
        objection = yield from visit.press(Tap(0, 1), then="illegal")
        assert objection == {
            "cause": "larger-on-smaller",
            "disk": 3,
            "from": "A",
            "to": "B",
            "onto": 1,
        }
        assert (yield from visit.press(Tap(2, 0), then="illegal"))["cause"] == "empty-peg"
        visit.exhibit.send(Tap(7, -1))
        yield from visit.press(VisitorButton.HINT, then="hint")
        assert visit.status.hint == Move(3, 0, 2)

        yield from visit.press(Tap(1, 0), then="move")
        yield from visit.until_in(Phase.CHOOSING)
        assert (visit.stacks, visit.status.game.moves) == (((3, 1), (2,), ()), 1)
        yield from visit.press(VisitorButton.UNDO, then="move")
        yield from visit.until_in(Phase.CHOOSING)
        assert (visit.stacks, visit.status.game.moves) == (((3,), (2, 1), ()), 0)

        solved = yield from visit.press(VisitorButton.FINISH, then="solved")
        assert (solved["mode"], solved["moves"], solved["shortest"]) == ("tap", 4, 4)

    assert visit(((3,), (2, 1), ())).run(script).said("replan") == []


def test_taking_turns_the_arm_waits_parked_for_the_button_and_judges_the_move(visit):
    def script(visit):
        yield from begin(visit, Mode.TURNS, Phase.YOUR_TURN, Rules.TWISTED)
        assert (yield from visit.press(VisitorButton.DONE, then="illegal"))["cause"] == "no-move"
        for stacks, cause in [(ONE_TO_GO, "route"), (((3,), (2,), (1,)), "many-moves")]:
            visit.world.arrange(stacks)
            yield from visit.keeps_still(1)
            assert (yield from visit.press(VisitorButton.DONE, then="illegal"))["cause"] == cause

        visit.world.arrange(((3, 2), (1,), ()))
        visit.exhibit.send(VisitorButton.DONE)
        yield from visit.until_in(Phase.COUNTDOWN)
        yield from visit.keeps_still(2)
        yield from visit.until_in(Phase.YOUR_TURN)
        assert (visit.stacks, visit.status.game.moves) == (ONE_TO_GO, 2)

        visit.world.arrange(((3,), (), (1, 2)))
        yield from visit.press(VisitorButton.UNDO, then="turn")
        assert (visit.stacks, visit.status.game.moves) == (ONE_TO_GO, 2)

    visit().run(script)


def test_a_scramble_is_solved_once_it_is_legal(visit):
    def script(visit):
        yield from begin(visit, Mode.SCRAMBLE, Phase.YOUR_TURN)
        visit.world.arrange(((3,), (1, 2), ()))
        objection = yield from visit.press(VisitorButton.DONE, then="illegal")
        assert (objection["disk"], objection["onto"]) == (2, 1)
        visit.world.arrange(((3,), (2, 1), ()))
        solved = yield from visit.press(VisitorButton.DONE, then="solved")
        assert (solved["mode"], solved["moves"]) == ("scramble", 4)
        yield from visit.until(lambda: visit.status.mode is Mode.ATTRACT)

    visit().run(script)


def test_on_a_real_station_hands_on_play_needs_leave_and_never_ends_without_a_button(visit, mocker):
    mocker.patch("controller.show.visitor_games.ABANDONED_AFTER_S", ABANDONED_AFTER_S / 30)

    def script(visit):
        yield from visit.until_in(Phase.PLAYING)
        visit.exhibit.send(Begin(Mode.TURNS))
        yield from visit.until(lambda: visit.said("move"))
        assert visit.status.mode is Mode.ATTRACT
        visit.exhibit.send(Adjust(hands_on_allowed=True))
        yield from visit.until(lambda: visit.status.hands_on_allowed)
        yield from visit.press(Begin(Mode.TURNS), then="abandoned")
        yield from visit.until_in(Phase.HOLDING, "abandoned")
        yield from visit.keeps_still(5)
        yield from visit.press(VisitorButton.DONE, then="move")

    real = visit()
    real.station = replace(real.station, stand_ins=None)
    real.run(script)


def test_an_abandoned_tapping_game_goes_back_to_the_attract_loop(visit, mocker):
    mocker.patch("controller.show.visitor_games.ABANDONED_AFTER_S", ABANDONED_AFTER_S / 30)

    def script(visit):
        yield from begin(visit, Mode.TAP, Phase.CHOOSING)
        yield from visit.until(lambda: visit.said("move"))
        assert (visit.status.mode, len(visit.said("abandoned"))) == (Mode.ATTRACT, 1)

    visit().run(script)


def test_the_operator_pauses_steps_and_parks(visit):
    def script(visit):
        yield from visit.until(lambda: visit.status.move)
        visit.exhibit.send(OperatorButton.PAUSE)
        yield from visit.until_in(Phase.PAUSED)
        assert visit.status.game.moves == 1
        yield from visit.keeps_still(2)
        yield from visit.press(OperatorButton.STEP, then="move")
        yield from visit.until_in(Phase.PAUSED)
        visit.exhibit.send(OperatorButton.PARK)
        yield from visit.until(lambda: visit.status.posture == "parked")
        yield from visit.until_in(Phase.PAUSED)
        assert not any(servo.driven for servo in visit.world.arm.servos)
        assert (visit.status.phase, len(visit.said("move"))) == (Phase.PAUSED, 2)
        yield from visit.press(OperatorButton.START, then="move")

    visit().run(script)


@pytest.mark.parametrize("button", [OperatorButton.START, OperatorButton.STEP])
def test_the_end_of_a_pause_is_counted_down(visit, button):
    def script(visit):
        yield from visit.until(lambda: visit.status.move)
        visit.exhibit.send(OperatorButton.PAUSE)
        yield from visit.until_in(Phase.PAUSED)
        visit.exhibit.send(button)
        yield from visit.until_in(Phase.COUNTDOWN)
        yield from visit.keeps_still(2.3)

    visit().run(script)


def test_the_pages_simulated_person_moves_a_disk_that_the_arm_cannot_grip(visit):
    def script(visit):
        yield from visit.until_in(Phase.NEEDS_HELP, "stuck")
        wanted = visit.status.help.wanted
        visit.station.controls.put_right()
        yield from visit.until(lambda: visit.status.phase is not Phase.NEEDS_HELP)
        assert visit.world.now.state == wanted != TOWER

    visit(faults=["miss-grasp=1"]).run(script)


def test_closing_while_paused_counts_down_before_it_parks(visit):
    def script(visit):
        yield from visit.until(lambda: visit.status.move)
        visit.exhibit.send(OperatorButton.PAUSE)
        yield from visit.until_in(Phase.PAUSED)

    ended = visit().run(script)
    assert [said["phase"] for said in ended.said("phase")[-2:]] == ["countdown", "playing"]
    assert not any(servo.driven for servo in ended.world.arm.servos)


def test_hands_are_not_invited_while_a_disk_is_in_the_jaws(visit):
    def script(visit):
        yield from visit.until(lambda: abs(visit.world.contacts.poses[1][1, 3]) < 50)
        visit.exhibit.send(Begin(Mode.SCRAMBLE))
        visit.station.stop.press()
        yield from visit.until_in(Phase.STOPPED, "button")
        yield from visit.press(OperatorButton.CLEAR_STOP, then="turn")
        assert (visit.world.contacts.held, len(visit.said("set-down"))) == (None, 1)

    visit().run(script)


def test_no_turn_is_given_once_hands_on_play_is_switched_off(visit):
    def script(visit):
        yield from visit.until(lambda: visit.status.move)
        visit.exhibit.send(Begin(Mode.SCRAMBLE))
        yield from visit.press(Adjust(hands_on_allowed=False), then="abandoned")
        yield from visit.until(lambda: visit.status.move)

    assert visit().run(script).said("turn") == []


def test_an_arm_bent_out_of_shape_goes_limp_to_be_folded(visit):
    def script(visit):
        yield from visit.until_in(Phase.NEEDS_GO_AHEAD, "blocked")
        assert all(servo.driven for servo in visit.world.arm.servos)
        asked = yield from visit.press(OperatorButton.GO_AHEAD, then="go-ahead")
        assert "cause" in asked
        assert not any(servo.driven for servo in visit.world.arm.servos)
        visit.world.robot.carry_to_rest()
        visit.world.arm.guided = False
        yield from visit.press(OperatorButton.GO_AHEAD, then="move")

    bent = visit()
    bent.world.arm.place(np.array([80.0, 85, -95, 20, -87, 5]))
    bent.world.arm.guided = True
    bent.run(script)


def test_while_stopped_anybody_can_open_the_jaws(visit):
    def script(visit):
        yield from visit.until(lambda: visit.world.contacts.held)
        visit.exhibit.send(VisitorButton.OPEN_JAWS)
        visit.station.stop.press()
        yield from visit.until_in(Phase.STOPPED, "button")
        yield from visit.keeps_still(1)
        assert visit.world.contacts.held
        visit.exhibit.send(VisitorButton.OPEN_JAWS)
        yield from visit.until(lambda: not visit.world.contacts.held, 1)
        yield from visit.press(OperatorButton.CLEAR_STOP, then="move")

    visit().run(script)


def test_a_latched_stop_holds_from_the_start(visit):
    def script(visit):
        yield from visit.until_in(Phase.STOPPED, "button")
        yield from visit.keeps_still(2)
        yield from visit.press(OperatorButton.CLEAR_STOP, then="move")

    stopped = visit()
    stopped.station.stop.press()
    stopped.run(script)


def test_an_open_door_stops_the_arm_and_shutting_it_is_not_enough(visit):
    def script(visit):
        yield from visit.until(lambda: visit.status.move)
        yield from visit.world.pause(0.5)
        visit.world.set_door(True)
        yield from visit.until_in(Phase.STOPPED, "door")
        visit.exhibit.send(OperatorButton.CLEAR_STOP)
        yield from visit.keeps_still(4)
        visit.world.set_door(False)
        yield from visit.keeps_still(5)
        yield from visit.press(OperatorButton.CLEAR_STOP, then="move")

    visit().run(script)


def test_after_a_hand_the_operator_may_prefer_a_button(visit, taught_rig):
    def script(visit):
        yield from visit.until_in(Phase.HOLDING, "button")
        yield from visit.keeps_still(5)
        yield from visit.press(OperatorButton.START, then="move")

    careful = taught_rig.changed({"exhibit": {"resumes_by_itself": False}})
    visit(rig_file=careful, faults=["hand@1"]).run(script)


def test_it_plays_on_without_a_lost_disk_and_takes_it_back(taught_rig):
    def script(visit):
        yield from visit.until_in(Phase.NEEDS_HELP, "off-peg")
        assert visit.status.help.wanted == ((3, 1), (2,), ())
        yield from visit.press(OperatorButton.DO_WITHOUT, then="solved")
        assert visit.stacks == ((), (), (3, 1))
        visit.world.arrange(((2,), (), (3, 1)))
        assert visit.said("fewer") == [{"disks": [1, 3]}]
        yield from visit.until(lambda: visit.status.state == ((2,), (), (3, 1)))

    short = Visit(scenario(seed=1), taught_rig)
    short.world.arrange(((3, 1), (), ()))
    short.run(script)


def test_it_waits_for_hardware_that_is_missing_at_the_start(visit):
    def script(visit):
        yield from visit.until_in(Phase.OFFLINE, "arm")
        visit.world.set_plugged(True)
        yield from visit.until_in(Phase.OFFLINE, "camera")
        visit.world.troubles["camera-unplug"] = 0
        yield from visit.until_in(Phase.COUNTDOWN)
        yield from visit.keeps_still(2)
        yield from visit.until(lambda: visit.said("move"))

    bare = visit()
    bare.world.set_plugged(False)
    bare.world.troubles["camera-unplug"] = 1
    bare.run(script)


def test_outside_opening_hours_the_arm_rests(visit, taught_rig, mocker):
    is_open = mocker.patch("calibration.rig.opening_hours.OpeningHours.is_open", return_value=True)

    def script(visit):
        yield from visit.until(lambda: visit.said("move"))
        is_open.return_value = False
        yield from visit.until_in(Phase.RESTING, "closed")
        assert not any(servo.driven for servo in visit.world.arm.servos)
        is_open.return_value = True
        yield from visit.until_in(Phase.COUNTDOWN)
        yield from visit.until(lambda: visit.status.move)

    visit(rig_file=taught_rig.changed({"exhibit": {"opening_hours": "Mo 09:00-17:00"}})).run(script)
