import runpy
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import httpx
import pytest

from controller.errors import InputError, PersonNeededError
from controller.puzzle import PuzzleError
from controller.robot import Robot
from controller.simulation.station import playing_world, station_in
from tests.controller.web.viewer import Viewer
from tests.support.commands import hanoi, json_lines
from tests.support.games import scenario

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def truth(monkeypatch, taught_rig):
    """Spares `Robot.simulated(seed=1)` its calibration, and keeps what really happens."""
    seen = SimpleNamespace(events=[], world=None)

    def calibrated_earlier(wanted):
        assert wanted.setup == scenario(seed=1).setup
        seen.world = playing_world(wanted, seen.events.append)
        return station_in(seen.world, taught_rig, wanted.speed, attended=wanted.attendant)

    monkeypatch.setattr("controller.simulation.station.simulated_station", calibrated_earlier)
    return seen


def is_energized(robot):
    return robot._control.session.loop.energized


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("recursion", "((), (), (3, 2, 1))\n"),
        ("loop", "((), (), (2, 1))\n"),
        ("mistake", "Disk 2 cannot go on top of the smaller disk 1 on B.\n((), (), (2, 1))\n"),
    ],
)
def test_an_example_prints_only_what_it_prints_itself(name, printed, capfd):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert capfd.readouterr() == (printed, "")


def test_the_example_of_a_list_solves_the_puzzle(tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / "print_moves.py"))
    (tmp_path / "moves").write_text(capsys.readouterr().out)
    assert hanoi("check", "--disks", 3, tmp_path / "moves").status == 0


def test_an_illegal_move_moves_nothing_and_an_error_still_parks_the_arm(truth):
    with pytest.raises(ZeroDivisionError), Robot.simulated(seed=1, pace="fast") as robot:  # noqa: PT012
        robot.move(0, "c")
        began_s = truth.world.time_s
        for pegs in [("A", "C"), ("B", "A"), ("A", "A"), ("A", "D"), (1, 3), (-1, 0), (0.0, 1)]:
            with pytest.raises(PuzzleError):
                robot.move(*pegs)
        assert truth.world.time_s == began_s
        assert is_energized(robot)
        raise ZeroDivisionError
    assert not is_energized(robot)
    assert truth.world.now.state == ((3, 2), (), (1,))
    assert ElementTree.fromstring(robot._repr_svg_())[0].text == "32//1"
    with pytest.raises(InputError, match="closed"):
        robot.look()


@pytest.mark.long
def test_each_move_ends_in_the_position_that_the_script_expects(truth):
    faults = ["miss-grasp@1", "visitor-move@3", "drop@5"]
    with Robot.simulated(seed=1, pace="fast", faults=faults) as robot:
        for pegs, after in [("AC", ((3, 2), (), (1,))), ("AB", ((3,), (2,), (1,)))]:
            robot.move(*pegs)
            assert truth.world.now.state == after
        robot.move("C", "B")
        assert robot.look() == truth.world.now.state == ((3,), (2, 1), ())
    assert sum(event["event"] == "fault" for event in truth.events) == 3


def test_ctrl_c_in_a_move_holds_the_arm_where_it_is(truth, monkeypatch):
    wait = threading.Event.wait

    def interrupt_once_lifted(event, timeout=None):
        is_script = threading.current_thread() is threading.main_thread()
        if is_script and sum(map(len, truth.world.now.state)) < 3:
            raise KeyboardInterrupt
        return wait(event, timeout and 0.002)

    with pytest.raises(KeyboardInterrupt) as caught, Robot.simulated(seed=1, speed=4) as robot:  # noqa: PT012
        monkeypatch.setattr(threading.Event, "wait", interrupt_once_lifted)
        robot.solve()
    assert "holding its position" in caught.value.__notes__[0]
    assert is_energized(robot)
    assert truth.world.now.state[0][:2] == (3, 2)


def test_the_page_shows_the_robot_and_its_stop_is_obeyed_between_moves(truth):
    robot = Robot.simulated(seed=1, speed=20, page=True)
    with httpx.Client(base_url=f"{robot.url}api/", trust_env=False, timeout=60) as page:
        assert page.get("status").json()["state"] == [[3, 2, 1], [], []]
        assert page.post("play/begin", json={"mode": "tap"}).status_code == 409
        robot.move("A", "C")
        with Viewer(robot.url) as viewer:
            assert viewer.until(lambda status: status["game"]["moves"])["game"]["moves_left"] == 6
            assert len(viewer.picture()) > 1000
        page.post("stop")
        while page.get("status").json()["phase"] != "stopped":
            time.sleep(0.01)
    with pytest.raises(PersonNeededError, match="stop"):
        robot.close()
    assert not robot._control._thread.is_alive()


def test_the_real_arm_refuses_a_bad_list_unmoved_and_then_obeys_a_script(
    taught_rig, tmp_path, mocker
):
    world = playing_world(scenario(seed=1), lambda event: None)

    def connect(rig_file, *overrides):
        return replace(station_in(world, rig_file), stand_ins=None)

    for module in ("controller.station.real", "controller.robot.robot"):
        mocker.patch(f"{module}.real_station", connect)
    taught_rig.save()
    (tmp_path / "moves").write_text("A B\nA B")
    refused = hanoi("run", "--rig", taught_rig.path, "--moves", tmp_path / "moves", "--json")
    assert refused.status == 2
    assert {event["event"] for event in json_lines(refused.out)} <= {"warning"}
    with Robot.open(taught_rig.path, pace="fast") as robot:
        robot.move("A", "B")
    assert world.now.state == ((3, 2), (1,), ())


@pytest.mark.parametrize(
    "settings", [{"arm": "so100x"}, {"disks": 9}, {"pace": "wild"}, {"speed": 0}, {"faults": "x@1"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Robot.simulated(**settings)
