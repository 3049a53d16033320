"""How `hanoi run`, `hanoi stop` and a rehearsal behave when nobody is at a terminal."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from calibration.files import stop_latch_path
from controller.cli.terminal.live_view import LiveView
from controller.control.interlock import CameraLostError, Stop
from controller.control.loop import HEAT_WARNING_S, TooHotError
from controller.control.safe_exit import holding_on_trouble
from controller.show.commands import OperatorButton
from controller.show.status import Phase
from controller.simulation import station as simulation
from controller.simulation.scenario import parse_fault
from controller.station.stop_listeners import listening
from sim.faults.schedule import strike_now
from tests.controller.web.exhibitions import TaughtVenue, exhibiting
from tests.support.arms import ARMS, Flight, arm_scenario, rig_for
from tests.support.commands import hanoi
from tests.support.games import Game, scenario
from tests.support.live_show import perfect_vision
from tests.support.long_cases import only_quick

ONE_TO_GO = ((1,), (), (3, 2))


def after_the_grip(world, action):
    def task():
        while not world.contacts.held:
            yield
        yield from world.pause(0.5)
        action()

    world.begin(task())


@contextmanager
def quick_game(rig_file, **settings):
    game = Game(scenario(seed=1, start=ONE_TO_GO, **settings), rig_file)
    with perfect_vision(game.world, disks=3):
        yield game


def test_a_run_whose_camera_stays_away_holds_and_exits(taught_rig):
    with quick_game(taught_rig) as game:
        after_the_grip(game.world, lambda: game.world.troubles.update(["camera-unplug"]))
        held_at = []
        game.play(listener=lambda e: e.name == "offline" and held_at.append(game.world.time_s))
    assert isinstance(game.error, CameraLostError)
    assert game.world.time_s - held_at[0] > 30
    assert all(servo.driven for servo in game.world.arm.servos)
    assert abs(game.world.arm.angles_deg[0]) < 40, "it parked blind"


@pytest.mark.parametrize("attendant", [False, True])
def test_resumes_by_itself_is_honoured_with_no_terminal(taught_rig, attendant):
    careful = taught_rig.changed({"exhibit": {"resumes_by_itself": False}})
    with quick_game(careful, faults=["hand@1"], attendant=attendant) as game:
        game.play()
    assert game.summary["solved"] is attendant
    if attendant:
        assert [event["cause"] for event in game.said("go-ahead")] == ["hand"]
    else:
        assert "resumes_by_itself" in str(game.error)
        assert all(servo.driven for servo in game.world.arm.servos)


@pytest.mark.long
def test_with_nobody_to_clear_it_a_stop_by_the_door_ends_the_run(taught_rig):
    with quick_game(taught_rig, faults=["door-open@1"]) as game:
        game.play()
    assert "hanoi stop --clear" in str(game.error)


@pytest.mark.parametrize("arm", only_quick(["dobot"], among=ARMS))
def test_every_arm_sits_out_a_still_hand_and_an_open_door(arm):
    faults = [parse_fault("door-open@1"), parse_fault("still-hand@1")]
    game = Game(arm_scenario(arm, faults=faults, attendant=True), rig_for(arm))
    game.world.arrange(ONE_TO_GO)
    with perfect_vision(game.world, disks=3):
        game.play()
    began, ended = ({e["name"]: e["t"] for e in game.happened(n)} for n in ("fault", "fault-ended"))
    assert ended["still-hand"] - began["still-hand"] >= 90
    assert set(ended) == {"still-hand", "door-open"}
    assert (game.error, game.summary["solved"], game.summary["sound"]) == (None, True, True)


def test_outside_a_show_a_servo_that_is_too_hot_is_let_go_after_a_warning(taught_rig):
    flight = Flight("so101", rig_file=taught_rig).connect().get_ready()
    warned_s = []
    flight.loop.warn_of_going_limp = lambda message: warned_s.append(flight.world.time_s)
    flight.world.arm.servos[1].temperature_c = 66
    with pytest.raises(TooHotError), holding_on_trouble(flight.loop):
        flight.move(0, 2)
    assert not any(servo.driven for servo in flight.world.arm.servos)
    assert flight.world.time_s - warned_s[0] >= HEAT_WARNING_S


def test_a_paused_terminal_does_not_hold_up_the_stop(mocker, taught_rig):
    """The first line of output blocks until the arm has moved, been stopped, and come to a halt."""
    terminal_goes_on, open_station, travel_deg = threading.Event(), simulation.station_in, []

    def stop_in_mid_move(world, station):
        while not world.contacts.held:
            yield
        station.stop.press()
        yield from world.pause(0.5)
        before_deg = world.robot.joints
        yield from world.pause(2)
        travel_deg.append(abs(world.robot.joints - before_deg).max())
        terminal_goes_on.set()
        raise KeyboardInterrupt

    def station_in(world, *parts, **more):
        station = open_station(world, *parts, **more)
        world.begin(stop_in_mid_move(world, station))
        return station

    waits = []
    mocker.patch.object(simulation, "calibrated_rig", return_value=taught_rig)
    mocker.patch.object(simulation, "station_in", station_in)
    mocker.patch.object(
        LiveView, "hear", side_effect=lambda *_: waits.append(terminal_goes_on.wait(120))
    )
    assert hanoi("run", "--sim", "so101", "--seed", 1, "--speed", "max").status == 130
    assert (waits[0], travel_deg[0] < 0.5) == (True, True)


def test_hanoi_stop_says_whether_it_reached_a_running_program(monkeypatch, tmp_path):
    monkeypatch.setenv("HANOI_STOP_FOLDER", str(tmp_path))
    shows_stop = Stop(stop_latch_path())
    with listening(stop_latch_path()):
        assert hanoi("stop").out.startswith("Stopped.")
        shows_stop.clear()
        monkeypatch.setenv("HANOI_HOME", str(tmp_path / "root"))
        assert hanoi("stop").out.startswith("Stopped a running program")
        hanoi("stop", "--clear")
        assert shows_stop.pressed
    (tmp_path / "hanoi-stop-left-by-a-killed-show").touch()
    (tmp_path / "hanoi-stop-left-by-a-killed-show").chmod(0o666)
    (private := tmp_path / "hanoi-stop-private").touch(0o600)
    said = hanoi("stop").out
    assert private.read_bytes() == b""
    assert "reached no running program" in said
    assert "Nothing will move" not in said


def test_a_rehearsal_keeps_its_stop_and_its_report_in_files_of_its_own(taught_rig, hanoi_home):
    source = TaughtVenue(scenario(seed=1), taught_rig, folder=hanoi_home / "rehearsal")
    with exhibiting(source) as running:
        running.until(lambda status: status.game.moves)
        running.post("stop")
        running.until(lambda status: status.phase is Phase.STOPPED)
    with exhibiting(source) as running:
        running.until(lambda status: status.phase is Phase.STOPPED and status.news)
        assert b",move," in running.http.get("operator/report.csv").content
        running.post("operator/press", button=OperatorButton.CLEAR_STOP)
        running.until(lambda status: status.phase is Phase.COUNTDOWN or status.move)
    assert [path.name for path in hanoi_home.iterdir()] == ["rehearsal"]


@pytest.mark.parametrize(
    ("fault", "flags", "status", "words"),
    [
        ("still-hand", [], 3, "in the play area"),
        ("still-hand", ["--no-watch"], 0, "moves in 3 seconds"),
        (None, [], 0, "Parked"),
    ],
)
def test_park_watches_for_hands_unless_told_that_the_way_is_clear(
    taught_rig, mocker, fault, flags, status, words
):
    def world_with_a_hand(*parts):
        world = playing_world(*parts)
        if fault:
            world.begin(strike_now(world, fault, np.random.default_rng(1)))
        world.advance(3)
        return world

    playing_world = simulation.playing_world
    mocker.patch.object(simulation, "calibrated_rig", return_value=taught_rig)
    mocker.patch.object(simulation, "playing_world", world_with_a_hand)
    result = hanoi("park", "--sim", "so101", "--seed", 1, "--speed", "max", *flags)
    assert (result.status, words in result.out + result.err) == (status, True)
