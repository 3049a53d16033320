import json
from dataclasses import replace

import cv2
import pytest

from calibration.so101.layout_from_rig import survey
from controller.setup.pegs import with_typed_pegs
from controller.simulation.station import simulated_station
from controller.station.arm_families import JOINT
from tests.support.commands import hanoi
from tests.support.games import scenario


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HANOI_HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("calibrate", "needs a keyboard"),
        ("calibrate arm", "needs a keyboard"),
        ("calibrate arm --factory", "for the simulator"),
        ("calibrate --sim so101 arm", "after `arm`"),
        ("run --sim so101 --factory", "must be set up first"),
        ("calibrate pegs --jog --ring 42", "guiding by hand"),
        ("calibrate pegs --only Q", "Q"),
        ("calibrate pegs --at B=1,2", "as in B=213.8,0,4"),
        ("calibrate pegs --at B=700,0,4", "cannot reach peg B"),
        ("calibrate pegs --at B=194.8,79.4,4", "Pegs B and C are 0 mm apart"),
        ("calibrate toy --hole 4", "must be wider than a peg"),
        ("calibrate pegs --at B=213.8,0,-40", "peg B is 44 mm below the board"),
        ("calibrate pegs --at B=213.8,0,40", "peg B is 36 mm above the board"),
        ("calibrate toy --spacing nan", "from 10 to 500"),
        ("calibrate toy --picture a.txt", ".png"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_saved(line, words, tmp_path):
    result = hanoi(*line.split())
    assert (result.status, list(tmp_path.glob("rig*"))) == (2, [])
    assert words in result.err


def test_a_toy_is_judged_and_drawn(tmp_path):
    picture = tmp_path / "where.png"
    sizes = ("--board", "toy", "--diameters", "30,40,50,60")
    result = hanoi("calibrate", "toy", *sizes, "--picture", picture, "--json")
    verdict = json.loads(result.out)
    assert (result.status, verdict["verdict"], verdict["disks"]) == (0, "yes", 3)
    assert cv2.imread(str(picture)).std() > 10

    refused = hanoi("calibrate", "toy", "--hole", 9)
    assert (refused.status, refused.out[:3]) == (2, "No.")


@pytest.mark.parametrize("has_rig", [False, True])
def test_a_toy_gets_no_yes_on_a_guessed_hole(has_rig):
    if has_rig:
        hanoi("rig", "new")
    line = "calibrate toy --peg-diameter 8 --peg-length 100 --spacing 75 --thickness 10"
    words = [*line.split(), "--diameters", "30,40,50"]
    guessed = hanoi(*words)
    assert guessed.out.startswith("That depends on sizes that were not given.")
    assert "Measure and give --hole." in guessed.out
    assert json.loads(hanoi(*words, "--json").out)["verdict"] == "marginal"
    assert hanoi(*words, "--hole", 16).out.startswith("Yes.")


def test_the_servos_set_up_is_rehearsed_with_every_prompt_shown(tmp_path):
    result = hanoi("calibrate", "arm", "--sim", "so101", "--factory", "--speed", "max")
    assert (result.status, list(tmp_path.glob("rig*"))) == (0, [])
    assert "shoulder_pan is now servo 1" in result.err


def test_typed_pegs_make_a_rig_that_the_arm_accepts():
    with simulated_station(scenario(), calibrated=False) as station:
        typed = with_typed_pegs(station, ["b = 210, -2.5, 4"])
        with replace(station, rig_file=typed) as taught:
            assert not JOINT.connect(taught, taught=True).energized
    assert survey(typed.rig).pegs[1].foot_mm.tolist() == [210, -2.5, 4]
