from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

from calibration.rig.models import MODELS
from controller.control.board_reader import Sight
from controller.control.loop import Health
from controller.control.mover import Posture
from controller.doctor import arm_checks, station_checks
from controller.doctor import examine as doctor
from controller.doctor.arm_checks import Permissions, check_arm
from controller.doctor.examine import examine
from controller.doctor.running import checks_of
from controller.show.events import Event
from controller.show.status import Phase, Status
from controller.simulation.station import playing_world, station_in
from controller.station.build_show import learned_board
from controller.vision.reading import Reading, Reason
from firmware_protocol.link import UsbPort
from tests.support.arms import arm_scenario, rig_for
from tests.support.commands import hanoi, json_lines
from tests.support.games import Game, scenario
from tests.support.long_cases import long_case


@pytest.fixture(scope="module")
def board(taught_rig):
    return learned_board(taught_rig)


@pytest.fixture
def game(taught_rig, board, mocker):
    mocker.patch.object(doctor, "learned_board", return_value=board)
    mocker.patch("shutil.disk_usage", return_value=SimpleNamespace(free=10**10))
    game = Game(scenario(1), taught_rig)
    with game.station:
        game.station.clock.sleep(1)
        yield game


def amiss(found):
    found = list(found)
    assert all(check.fix for check in found if check.verdict in ("fail", "warn"))
    return {check.name: check.verdict for check in found if check.verdict != "pass"}


def test_a_sound_station_passes_and_no_servo_is_ever_powered(game):
    servos, driven = game.world.arm.servos, []
    game.world.begin(driven.append(any(s.driven for s in servos)) for _ in range(10**6))
    found = list(examine(game.station, Permissions()))
    assert amiss(found) == {}
    assert {"rig", "stop", "port", "servo-6", "voltage", "camera", "light", "board", "disk"} < {
        check.name for check in found
    }
    assert driven
    assert not any(driven)


def test_it_powers_the_arm_only_when_asked_and_never_while_stopped(game):
    def motion():
        return list(check_arm(game.station, Permissions(to_move=True), is_taught=True))[-1]

    game.station.stop.press()
    assert (motion().name, motion().verdict) == ("motion", "skipped")
    game.station.stop.clear()
    assert motion().verdict == "pass"


@pytest.mark.parametrize(
    ("servos", "change", "expected", "words"),
    [
        (
            [5, 6],
            {"connected": False},
            {"servo-5": "fail", "servo-6": "fail"},
            "cable from the motor that tilts the gripper",
        ),
        (range(1, 7), {"connected": False}, {"servos": "fail"}, "power supply"),
        (range(1, 7), {"supply_volts": 12}, {"voltage": "fail"}, "gets 12 V"),
        (
            [6],
            {"supply_volts": 6},
            {"voltage": "warn"},
            "on the way to the motor that works the jaw",
        ),
        ([2], {"temperature_c": 60}, {"servo-2": "warn"}, "Let it cool"),
        ([2], {"temperature_c": 90}, {"servo-2": "fail"}, "overheated"),
    ],
)
def test_each_servos_trouble_is_named_with_its_fix(game, servos, change, expected, words):
    for servo_id in servos:
        vars(game.world.arm.servos[servo_id - 1]).update(change)
    found = list(check_arm(game.station, Permissions(), is_taught=True))
    assert {name: v for name, v in amiss(found).items() if v != "skipped"} == expected
    assert words in " ".join(f"{check.message} {check.fix}" for check in found)


def test_one_failure_does_not_hide_the_next(game, mocker):
    game.station.stop.press()
    game.world.set_plugged(False)
    game.world.brightness = 0.02
    mocker.patch("shutil.disk_usage", return_value=SimpleNamespace(free=10**6))
    failed = dict.fromkeys(("stop", "port", "light", "disk"), "fail")
    assert amiss(examine(game.station, Permissions())) == {
        **failed,
        "arm": "skipped",
        "board": "skipped",
    }


def test_a_board_that_cannot_be_played_fails(game):
    game.world.arrange(((1, 3), (2,), ()))
    assert amiss(examine(game.station, Permissions())) == {"board": "fail"}


def test_a_board_that_slid_overnight_is_noticed(game, mocker):
    frame_after = game.station.open_camera().frame_after

    def slid(after_s):
        frame = frame_after(after_s)
        return None if frame is None else np.roll(frame, 9, axis=1)

    game.station = replace(game.station, open_camera=lambda: mocker.Mock(frame_after=slid))
    (failed,) = (check for check in examine(game.station, Permissions()) if check.verdict != "pass")
    assert "has moved by about" in failed.message


@pytest.mark.parametrize(
    ("allowed", "opens"),
    [
        (Permissions(), False),
        (Permissions(to_reset=True), True),
        (Permissions(ask=lambda _: True), True),
    ],
)
def test_a_port_that_resets_its_arm_is_opened_only_if_allowed(
    game, mocker, tmp_path, allowed, opens
):
    (port := tmp_path / "ttyACM0").touch()
    mocker.patch.object(arm_checks, "usb_ports", return_value=[UsbPort(str(port), (0x2341, 0x43))])
    mocker.patch.dict(MODELS, so101=replace(MODELS["so101"], resets_on_open=True))
    rig_file = game.rig_file.changed({"arm": {"port": str(port)}})
    open_link = mocker.Mock(wraps=game.station.open_link)
    station = replace(game.station, rig_file=rig_file, stand_ins=None, open_link=open_link)
    found = amiss(check_arm(station, allowed, is_taught=True))
    assert (open_link.call_count, found) == ((1, {}) if opens else (0, {"arm": "skipped"}))


@pytest.mark.parametrize("arm", ["pca9685", long_case("braccio"), "grbl"])
def test_an_arm_that_is_lost_passes_and_is_not_homed_unless_somebody_agrees(arm):
    world = playing_world(arm_scenario(arm), lambda event: None)
    with station_in(world, rig_for(arm)) as station:
        found = list(check_arm(station, Permissions(to_move=True), is_taught=True))
    assert amiss(found) == {"motion": "skipped", "voltage": "skipped"}
    assert "does not know where it is" in found[-1].message


def test_a_running_show_is_judged_by_its_status_and_a_fresh_sight(game, mocker):
    station = replace(game.station, open_link=pytest.fail, open_camera=pytest.fail)
    state = ((3, 2, 1), (), ())
    playing = Status(Phase.PLAYING, state=state, health=Health((30, 58)), posture=Posture.POWERED)
    clear = Sight(None, Reading(Reason.SETTLED, "Settled.", state, (), True))
    found = checks_of(station, playing, clear)
    assert amiss(found) == {"servo-2": "warn"}
    assert "The camera sees all 3 disks on A." in [check.message for check in found]
    hidden = Sight(None, Reading(Reason.OBSTRUCTED, "Something is in the way."))
    stuck = replace(playing, phase=Phase.OFFLINE, cause="arm")
    journal = mocker.Mock(path=game.rig_file.path, trouble="The disk is full. Make room.")
    found = amiss(checks_of(station, stuck, hidden, journal))
    assert found == {"arm": "fail", "board": "fail", "journal": "warn"}


def test_a_running_show_passes_on_why_its_camera_is_offline(game):
    why = Event("warning", "The camera is unplugged. Plug it in.", {"cause": "camera"})
    blind = Status(Phase.OFFLINE, cause="camera", news=((1, why),))
    found = {check.name: check for check in checks_of(game.station, blind, None)}
    assert (found["camera"].message, found["camera"].fix) == (
        "The camera is unplugged.",
        "Plug it in.",
    )


def test_it_tells_the_time_by_which_the_exhibit_opens(taught_rig):
    rig = taught_rig.changed({"exhibit": {"opening_hours": "Tu 10:00-17:00"}}).rig
    (check,) = station_checks.check_hours(rig, datetime(2027, 3, 1, 8))
    assert check.message.endswith("08:00 here. The exhibit opens on 2027-03-02 10:00.")


def test_the_exit_status_is_that_of_the_worst_failure(game, mocker):
    def run(*arguments):
        result = hanoi("doctor", "--json", *arguments)
        lines = json_lines(result.out)
        return result.status, [line["check"] for line in lines if line["verdict"] == "fail"]

    assert run() == (2, ["rig", "all"])
    mocker.patch("controller.cli.station_options.StationOptions.station", return_value=game.station)
    assert run("--sim", "so101") == (0, [])
    game.station.stop.press()
    assert run("--sim", "so101") == (3, ["stop", "all"])
    game.world.set_plugged(False)
    assert run("--sim", "so101") == (4, ["stop", "port", "all"])
