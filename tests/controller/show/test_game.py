import numpy as np
import pytest

from controller.arms.so101.driver import So101
from controller.control.loop import BlockedError
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.puzzle import Rules
from controller.simulation import station
from controller.vision.board import Board
from controller.vision.reading import Reading, Reason
from sim.contacts.strikes import hand_points_mm
from sim.devices.sts3215 import GOAL
from tests.support.games import Game, calibrate_and_play, scenario
from tests.support.long_cases import long_case

TWO_TO_GO = ((1,), (2,), (3,))
THREE_TO_GO = ((2, 1), (), (3,))


@pytest.fixture
def new_game(taught_rig):
    def new_game(start=THREE_TO_GO, rig_file=taught_rig, **settings):
        return Game(scenario(seed=1, start=start, **settings), rig_file)

    return new_game


def assert_solved_and_parked(game):
    assert game.error is None
    assert game.summary["solved"]
    assert game.world.truth_log.stacks() == game.summary["state"]
    assert game.happened("collision") == []
    assert not any(servo.driven for servo in game.world.arm.servos)
    assert game.world.arm.angles_deg[0] > 70


def moves(events):
    return [(event["disk"], event["from"], event["to"]) for event in events]


def at_grip(game, grip, delay_s, action):
    def task():
        while game.world.truth_log.grips < grip:
            yield
        yield from game.world.pause(delay_s)
        yield from action() or ()

    game.world.begin(task())


@pytest.mark.long
def test_five_disks_every_move_verified_and_true():
    game = calibrate_and_play(scenario(seed=2, disks=5), Pace.GENTLE)
    assert_solved_and_parked(game)
    assert moves(game.said("move")) == moves(game.happened("seated"))
    assert (game.summary["moves"], game.summary["verified"], game.summary["recoveries"]) == (
        31,
        31,
        0,
    )
    # Left to wander, most disks would lie at the edge of the hole's 4 mm of clearance.
    assert np.median([event["error_mm"] for event in game.happened("seated")]) < 2


def test_a_run_repeats_exactly_from_its_seed(new_game):
    first, second = (new_game(TWO_TO_GO, faults=["line-noise@1"]).play() for _ in range(2))
    assert (first.truth, first.events) == (second.truth, second.events)


def test_a_solved_board_is_left_alone(new_game):
    game = new_game(((), (), (3, 2, 1)))
    ever_driven = []
    game.world.begin(ever_driven.append(game.world.arm.servos[0].driven) for _ in range(9999))
    assert game.play().summary["solved"]
    assert game.summary["moves"] == 0
    assert not any(ever_driven)


def test_each_game_goes_on_to_the_next_peg(new_game, seen_either_way):
    game = seen_either_way(new_game(TWO_TO_GO)).play(games=2)
    assert_solved_and_parked(game)
    assert [event["state"] for event in game.said("solved")] == [
        ((), (), (3, 2, 1)),
        ((3, 2, 1), (), ()),
    ]


@pytest.mark.parametrize(
    ("fault", "response"), [("miss-grasp@2", "retry"), ("visitor-move@1", "replan")]
)
def test_it_recovers_by_itself(new_game, seen_either_way, fault, response):
    game = seen_either_way(new_game(faults=[fault])).play()
    assert_solved_and_parked(game)
    assert (
        len(game.happened("fault")) == len(game.said(response)) == game.summary["recoveries"] == 1
    )
    assert moves(game.said("move")) == moves(game.happened("seated"))


@pytest.mark.parametrize("fault", ["line-noise=1", "lost-reply=1"])
def test_a_bad_line_changes_nothing(new_game, seen_either_way, fault):
    game = seen_either_way(new_game(faults=[fault])).play()
    assert_solved_and_parked(game)
    assert (game.summary["verified"], game.summary["recoveries"]) == (3, 0)
    assert game.mover.loop.arm.bad_exchanges > 50


@pytest.fixture
def cannot_fetch(mocker):
    mocker.patch("controller.show.session.retriever_for", return_value=None)


@pytest.mark.usefixtures("cannot_fetch")
@pytest.mark.parametrize(
    ("fault", "message", "verified"),
    [
        ("drop@2", "disk 2 is out of place: put it on C", 1),
        long_case("lodge@2", "disk 2 is not lying flat in its place: put it on C", 1),
        ("miss-grasp=1", "disk 1 is still on A after 4 tries", 0),
    ],
)
def test_it_parks_and_says_what_a_person_must_do(new_game, fault, message, verified):
    game = new_game(faults=[fault]).play()
    assert message in str(game.error)
    assert (game.summary["solved"], game.summary["verified"]) == (False, verified)
    assert game.summary["help_requests"] == 1
    assert not any(servo.driven for servo in game.world.arm.servos)


@pytest.mark.usefixtures("cannot_fetch")
def test_with_an_attendant_it_waits_and_carries_on(new_game, seen_either_way):
    game = seen_either_way(new_game(faults=["drop@2"], attendant=True)).play()
    assert_solved_and_parked(game)
    assert game.summary["help_requests"] == len(game.happened("person")) == 1


@pytest.mark.usefixtures("cannot_fetch")
@pytest.mark.parametrize("shift_mm", [[15, 0, 0], long_case([0, -15, 0])])
def test_a_peg_15_mm_out_fails_to_seat_and_the_camera_says_so(new_game, taught_rig, shift_mm):
    game = new_game(rig_file=taught_rig.changed({"pegs": {"B": {"shift_mm": shift_mm}}})).play()
    assert game.happened("seated") == game.said("move") == []
    assert str(game.error).startswith("disk 1 ")
    assert not game.summary["solved"]


def test_nothing_is_reported_that_the_camera_did_not_confirm(new_game, mocker):
    game = new_game()
    hidden = Reading(Reason.OBSTRUCTED, "A hand is in the way.")
    at_grip(game, 1, 0, lambda: [mocker.patch.object(Board, "read", return_value=hidden)])
    game.play()
    assert len(game.happened("seated")) == 1
    assert (game.summary["verified"], game.summary["state"]) == (0, THREE_TO_GO)


def test_only_frames_taken_after_the_arm_has_cleared_are_read(new_game, mocker):
    game = new_game()
    scenes, rendered, read = [], mocker.spy(game.world, "scene"), Board.read

    def note_the_scene(board, frame):
        if game.world.truth_log.grips:
            scenes.append(rendered.spy_return)
        return read(board, frame)

    mocker.patch.object(Board, "read", note_the_scene)
    game.play()
    lowest_mm = [min(block.pose[2, 3] for block in scene.blocks[-7:-5]) - 10 for scene in scenes]
    assert len(lowest_mm) >= 3
    assert min(lowest_mm) > game.world.board.tip_mm


@pytest.mark.parametrize("delay_s", [0.15, long_case(1.2)])
def test_the_stop_holds_the_arm_until_cleared_and_then_the_game_is_finished(
    new_game, seen_either_way, delay_s
):
    game, drift_deg = seen_either_way(new_game(attendant=True)), []

    def press_and_clear():
        game.station.stop.press()
        yield from game.world.pause(0.4)
        held_deg = game.world.arm.angles_deg
        yield from game.world.pause(3)
        drift_deg.append(np.abs(game.world.arm.angles_deg - held_deg).max())
        assert all(servo.driven for servo in game.world.arm.servos)
        game.station.stop.clear()

    at_grip(game, 1, delay_s, press_and_clear)
    assert_solved_and_parked(game.play())
    assert len(game.said("stopped")) == 1
    assert drift_deg[0] < 0.2


def test_a_hold_stops_a_closing_jaw_too(new_game):
    game = new_game()
    loop = game.station.connect_arm()
    loop.energize()
    open_deg, shut_deg = (np.append(loop.target_deg[:-1], jaw_deg) for jaw_deg in (40, 10))
    loop.follow(np.linspace(loop.target_deg, open_deg, 30))
    loop.wait(0.5)
    loop.follow(np.linspace(open_deg, shut_deg, 15)[:10])
    closing_deg = loop.state.joints_deg[-1]
    loop.hold()
    loop.wait(0.5)
    assert loop.state.joints_deg[-1] == pytest.approx(closing_deg, abs=1)


def test_a_stopped_arm_that_overheats_warns_and_goes_limp(new_game, seen_either_way):
    game, limp = seen_either_way(new_game()), []

    def stop_and_heat():
        game.station.stop.press()
        game.world.arm.servos[1].temperature_c = 65
        yield from game.world.pause(12)
        limp.append(not any(servo.driven for servo in game.world.arm.servos))
        raise KeyboardInterrupt

    at_grip(game, 1, 0, stop_and_heat)
    with pytest.raises(KeyboardInterrupt):
        game.play()
    assert limp == [True]
    assert "goes limp" in game.said("warning")[-1]["message"]


def test_a_hot_arm_rests_and_then_plays_on(new_game, seen_either_way):
    game = seen_either_way(new_game())
    shoulder = game.world.arm.servos[1]

    def heat_and_cool():
        shoulder.temperature_c = 58
        yield from game.world.pause(10)
        assert not shoulder.driven
        shoulder.temperature_c = 40

    at_grip(game, 1, 0, heat_and_cool)
    assert_solved_and_parked(game.play())
    assert len(game.said("resting")) == 1


def test_ctrl_c_holds_and_says_how_to_park_or_release(new_game):
    def interrupt():
        raise KeyboardInterrupt

    game = new_game()
    at_grip(game, 1, 0.55, interrupt)
    with pytest.raises(KeyboardInterrupt) as raised:
        game.play()
    held_deg = game.world.arm.angles_deg
    game.world.advance(10)
    assert np.abs(game.world.arm.angles_deg - held_deg).max() < 2
    assert game.world.contacts.held == 1
    assert all(servo.driven and not servo.fault_bits for servo in game.world.arm.servos)
    assert "`hanoi park`" in raised.value.__notes__[0]
    assert game.summary["event"] == "summary"


def test_a_blocked_joint_is_not_pushed(new_game):
    game = new_game()
    pan = game.world.arm.servos[0]
    at_grip(
        game,
        1,
        0,
        lambda: setattr(pan, "stops_ticks", (pan.shaft_ticks - 50, pan.shaft_ticks + 50)),
    )
    game.play()
    assert "shoulder_pan is" in str(game.error)
    assert abs(pan.word(GOAL) - int.from_bytes(pan.read(56, 2), "little")) < 10


@pytest.mark.parametrize(
    ("rules", "count"), [long_case(Rules.TWISTED, 8), long_case(Rules.CYCLIC, 7), (Rules.QUOTA, 3)]
)
def test_other_rules(rules, count):
    game = calibrate_and_play(scenario(seed=0, disks=2), rules=rules)
    assert_solved_and_parked(game)
    assert len(game.happened("seated")) == game.summary["verified"] == count


@pytest.mark.long
def test_four_pegs_and_a_visitor_who_may_spoil_the_quota(tmp_path):
    plan = scenario(seed=3, disks=3, pegs=4)
    rig_file = station.calibrated_rig(plan, tmp_path / "rig.toml")

    def play_with_visitor(after_move, stacks):
        game = Game(plan, rig_file)

        def meddle():
            while game.world.truth_log.carried or game.world.arm.frames[5, 2, 3] < 168:
                yield
            game.world.arrange(stacks(game.world.truth_log.stacks()))

        at_grip(game, after_move, 0, meddle)
        return game.play(rules=Rules.QUOTA, goal_peg=3)

    def moving(disk):
        def stacks(now):
            peg = next(peg for peg in (1, 2) if not now[peg])
            return tuple(
                (*(d for d in stack if d != disk), *((disk,) * (i == peg)))
                for i, stack in enumerate(now)
            )

        return stacks

    helped = play_with_visitor(1, moving(2))
    assert_solved_and_parked(helped)
    assert len(helped.said("replan")) == 1

    spoilt = play_with_visitor(1, lambda now: ((), (3,), (2, 1), ()))
    assert "the quota can no longer be met" in str(spoilt.error)


def test_on_flat_pegs_a_disk_that_meets_a_tip_is_lifted_and_tried_again(tmp_path):
    plan = scenario(seed=5, disks=2, board="toy")
    rig_file = station.calibrated_rig(plan, tmp_path / "rig.toml").changed(
        {"pegs": {"B": {"shift_mm": [0, 6.5, 0]}}}
    )
    game = Game(plan, rig_file).play()
    assert game.summary["verified"] == game.mover.attempts == 3
    assert game.mover.searches > 0


@pytest.mark.parametrize(
    ("pace", "speed", "acceleration"), [long_case(Pace.GENTLE, 90, 400), (Pace.FAST, 180, 900)]
)
def test_in_mujoco_a_game_is_clean_and_no_goal_passes_a_limit(
    new_game, mocker, pace, speed, acceleration
):
    pytest.importorskip("mujoco", reason="needs the physics extra")
    sent = mocker.spy(So101, "command")
    game = new_game(physics=True).play(pace)
    assert_solved_and_parked(game)
    assert game.summary["verified"] == game.mover.attempts == 3
    goals_deg = np.array([call.args[1] for call in sent.call_args_list])
    assert np.abs(np.diff(goals_deg, axis=0)).max() * 50 <= speed
    assert np.abs(np.diff(goals_deg, 2, axis=0)).max() * 50**2 <= acceleration


def test_a_disk_lost_on_the_way_down_is_not_landed_on(new_game):
    game, lowest_mm = new_game(TWO_TO_GO), []

    def slip_below_the_tip():
        while game.mover.action is not Action.LOWER or game.world.contacts.poses[2][2, 3] > 60:
            yield
        game.world.contacts.let_slip()
        while game.mover.action is not None:
            lowest_mm.append(hand_points_mm(game.world.arm.frames)[:, 2].min())
            yield

    at_grip(game, 1, 0, slip_below_the_tip)
    assert_solved_and_parked(game.play(Pace.GENTLE))
    assert min(lowest_mm) > game.world.board.level_mm(1) + 5


def test_a_joint_that_stalls_just_short_is_eased_before_its_servo_trips(new_game):
    game = new_game()
    loop, pan = game.station.connect_arm(), game.world.arm.servos[0]
    loop.energize()
    pan.stops_ticks = (pan.shaft_ticks, pan.shaft_ticks)
    loop.follow(np.linspace(loop.target_deg, loop.target_deg - (3, 0, 0, 0, 0, 0), 10))
    with pytest.raises(BlockedError, match="shoulder_pan"):
        loop.wait(1)
    loop.wait(3)
    assert pan.fault_bits == 0
