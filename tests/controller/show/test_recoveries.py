from dataclasses import replace
from itertools import chain, cycle

import pytest

from controller.motion.steps import Action
from sim.faults.schedule import FAULTS, Phase, Schedule
from tests.support.games import Game, scenario
from tests.support.hand_reaction import HOLD_WITHIN_S, STILL_WITHIN_S, reactions_to_hands
from tests.support.long_cases import long_case
from tests.support.soak import Soak

ONE_TO_GO = ((1,), (), (3, 2))
TWO_TO_GO = ((1,), (2,), (3,))


@pytest.fixture
def struck(taught_rig):
    def struck(fault, phase, start=ONE_TO_GO):
        plan = replace(scenario(seed=1, start=start), faults=[Schedule(fault, 1, phase=phase)])
        return Game(plan, taught_rig)

    return struck


def assert_solved_alone(game):
    assert game.error is None
    assert game.world.truth_log.stacks() == ((), (), (3, 2, 1))
    assert game.happened("collision") == game.said("help") == []


@pytest.mark.parametrize(
    ("fault", "phase", "response"),
    [
        long_case("hand", Phase.GRIPPED, "hand"),
        long_case("serial-unplug", Phase.GRIPPED, "reconnected"),
        ("serial-unplug", Phase.OVER_THE_TARGET, "set-down"),
        ("power-dip", Phase.CLEAR, "reconnected"),
        long_case("power-dip", Phase.OVER_THE_TARGET, "set-down"),
        ("camera-freeze", Phase.LIFTED, "reconnected"),
        long_case("camera-unplug", Phase.CLEAR, "reconnected"),
        long_case("bump-board", Phase.LIFTED, "realigned"),
    ],
)
def test_it_needs_nobody_and_claims_only_what_it_saw_itself_do(struck, fault, phase, response):
    game = struck(fault, phase).play()
    assert_solved_alone(game)
    assert game.said(response)
    assert len(game.happened("seated")) == 1
    assert game.summary["false_claims"] == 0
    if response == "set-down":
        assert game.summary["verified"] == 1
    elif phase is Phase.CLEAR:
        assert game.summary["verified"] == 0


def test_each_cause_that_a_lost_camera_finds_is_told_once(struck, seen_either_way, mocker):
    silent, unplugged = "It sends no pictures.", "It is unplugged."
    problems = chain([None] * 10, cycle([silent, unplugged]))
    mocker.patch("controller.control.interlock.problem_with", side_effect=problems)
    game = seen_either_way(struck("camera-unplug", Phase.CLEAR)).play()
    assert_solved_alone(game)
    assert len(game.said("offline")) == 1
    told = [event["message"] for event in game.said("warning") if event.get("cause") == "camera"]
    assert told == [silent, unplugged]


def test_darkness_is_waited_out_without_moving(struck):
    game = struck("lost-reply", Phase.CLEAR)

    def darkness():
        while not game.world.truth_log.grips:
            yield
        game.world.brightness = 0.03
        yield from game.world.pause(1)
        before_deg = game.world.robot.joints
        yield from game.world.pause(11)
        assert abs(game.world.robot.joints - before_deg).max() < 1
        game.world.brightness = 1

    game.world.begin(darkness())
    assert_solved_alone(game.play())
    assert [event["cause"] for event in game.said("resting")] == ["light"]


def test_an_illegal_stack_is_undone_by_the_arm(struck, seen_either_way):
    game = seen_either_way(struck("illegal-stack", Phase.CLEAR, TWO_TO_GO)).play()
    assert_solved_alone(game)
    assert len(game.said("unstack")) == 1


def test_two_disks_carried_at_once_are_not_counted_as_a_move(struck, mocker):
    mocker.patch(
        "controller.control.joint_mover._NEXT_DISK_DEG", 10
    )  # As if the jaw could not tell.
    game = struck("double-pick", Phase.GRIPPED, ((2, 1), (), (3,))).play()
    assert_solved_alone(game)
    assert game.happened("seated")[0]["disk"] == 2
    assert game.summary["verified"] == len(game.happened("seated")) - 1


def test_a_port_that_stays_away_ends_a_run_that_may_not_wait(struck):
    game = struck("lost-reply", Phase.CLEAR)
    game.play(listener=lambda event: event.name == "plan" and game.world.set_plugged(False))
    assert "port" in str(game.error)
    assert 33 < game.world.time_s < 43
    assert game.summary["event"] == "summary"


@pytest.mark.parametrize(
    "action", [long_case(Action.GRIP), Action.CARRY, long_case(Action.RELEASE)]
)
def test_a_new_program_carries_on_from_wherever_the_last_was_killed(
    taught_rig, seen_either_way, action
):
    first = seen_either_way(Game(scenario(seed=1, start=ONE_TO_GO), taught_rig))

    def kill():
        while first.mover is None or first.mover.action is not action:
            yield
        yield from first.world.pause(0.9 if action is Action.CARRY else 0.15)
        first.world.wire.plugged = False  # So that not even a hold gets through.
        first.world.wire.unpluggings += 1
        raise KeyboardInterrupt

    first.world.begin(kill())
    with pytest.raises(KeyboardInterrupt):
        first.play()
    first.world.wire.plugged = True
    first.world.advance(5)
    assert_solved_alone(first.again().play())


def test_the_arm_holds_in_time_for_a_hand(taught_rig):
    reactions = reactions_to_hands(scenario(seed=1), taught_rig, hands=2)
    assert all(
        hold_s <= HOLD_WITHIN_S and still_s <= STILL_WITHIN_S for hold_s, still_s in reactions
    )
    assert len(reactions) == 2


@pytest.mark.long
def test_a_slice_of_the_soak(taught_rig):
    faults = [f"{name}=0.04" for name in FAULTS if name not in ("power-dip", "bump-board")]
    found = Soak(scenario(seed=1, faults=faults), taught_rig).run(moves=14)
    assert found.failures == []
    assert (found.moves, len(found.faults) >= 5) == (14, True)


def test_an_arm_that_grows_too_hot_in_mid_move_parks_before_it_goes_limp(
    taught_rig, seen_either_way
):
    game = seen_either_way(Game(scenario(seed=1, start=ONE_TO_GO), taught_rig))

    def overheat():
        while game.world.contacts.held is None:
            yield
        game.world.arm.servos[1].temperature_c = 64
        yield from game.world.pause(15)
        game.world.arm.servos[1].temperature_c = 40

    game.world.begin(overheat())
    assert game.play().summary["solved"]
    assert [event["cause"] for event in game.said("resting")] == ["heat"]
    assert game.happened("collision") == game.happened("contact") == []
