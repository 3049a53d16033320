"""Slices of tests/benchmarks/markers.py."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import RigError
from calibration.rig.file import RigFile
from controller.simulation import station
from sim.boards import DESIGNS
from sim.transforms import placed
from tests.support.commands import hanoi
from tests.support.games import Game, scenario
from tests.support.marker_calibration import Bench, shifted, true_errors_mm

PLAN = scenario(seed=2, disks=2)
TWO_TO_GO = ((2,), (1,), ())


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    bench = Bench.untaught(PLAN, tmp_path_factory.mktemp("auto"))
    rig_file = bench.auto()
    rig_file.save()
    return bench, RigFile.load(rig_file.path)


def test_the_arm_calibrates_itself(calibrated):
    bench, rig_file = calibrated
    assert max(true_errors_mm(PLAN, rig_file)) < 2
    assert bench.world.time_s < 180
    assert bench.collisions == []
    assert bench.world.truth_log.stacks() == PLAN.start
    assert rig_file.rig.vision.disks == 2  # Of the five that the rig lists.
    assert not any(servo.driven for servo in bench.world.arm.servos)


def test_a_board_without_markers_is_refused_before_anything_moves():
    result = hanoi("calibrate", "auto", "--sim", "so101", "--board", "toy", "--speed", "max")
    assert result.status == 2
    assert "sees 0 of the 6 markers" in result.err
    assert "Showing" not in result.err


def test_without_the_hands_marker_the_arm_parks_and_says_so(tmp_path):
    bench = Bench.untaught(PLAN, tmp_path)
    stickers = bench.world.board.stickers
    other = replace(stickers, on_hand=replace(stickers.on_hand, number=7))
    bench.world.move_board(replace(bench.world.board, stickers=other))
    with pytest.raises(RigError, match="gripper's marker in 0 of 10 poses"):
        bench.auto()
    assert bench.world.arm.angles_deg[0] > 70
    assert not any(servo.driven for servo in bench.world.arm.servos)


@pytest.mark.long
def test_the_check_measures_a_wrong_peg_and_leaves_the_disks_alone(calibrated):
    rig_file = shifted(calibrated[1], [(0, 0, 0), (5, -3, 0)])
    bench = Bench(PLAN, rig_file)
    report = bench.check().as_json()
    assert report["verdict"] == "fail"
    assert [peg["verdict"] == "fail" for peg in report["pegs"]] == [False, True, False]
    measured_mm = [peg["error_mm"] for peg in report["pegs"]]
    assert np.abs(np.subtract(measured_mm, true_errors_mm(PLAN, rig_file))).max() < 1.5
    assert bench.world.truth_log.grips == 0


@pytest.mark.long
def test_trial_seating_catches_a_peg_that_an_easy_move_would_get_away_with(calibrated):
    bench = Bench(PLAN, shifted(calibrated[1], [(0, 0, 0), (4.5, 0, 0)]))
    report = bench.check(by_markers=False)
    assert report.verdict != "pass"
    assert report.pegs[1].error_mm is None
    assert cv2.imencode(".png", report.picture)[0]


def test_a_bumped_board_and_camera_are_put_right_before_the_next_move(calibrated):
    faults = ["bump-board@1", "bump-camera@1"]
    game = Game(scenario(seed=2, start=TWO_TO_GO, faults=faults), calibrated[1]).play()
    assert game.summary["solved"]
    assert len(game.said("realigned")) == 1
    assert game.said("help") == game.happened("collision") == []
    errors_mm = true_errors_mm(PLAN, calibrated[1], game.mover.planner.layout, game.world.board)
    assert max(errors_mm) < 2


@pytest.mark.long
@pytest.mark.parametrize(
    "unmarked",
    [
        {"seed": 5, "board": "toy"},
        {"seed": 2, "design": replace(DESIGNS["kit"], markers=False)},
    ],
    ids=["toy", "kit"],
)
def test_without_markers_a_bump_is_left_to_a_person(tmp_path, unmarked):
    plan = scenario(start=TWO_TO_GO, attendant=True, **unmarked)
    game = Game(plan, station.calibrated_rig(plan, tmp_path / "rig.toml"))
    game.world.move_board(game.world.board.knocked(placed((4, 3, 0))))
    game.play()
    (asked,) = game.said("help")
    assert "has moved" in asked["message"]
    assert game.happened("person")[0]["t"] < game.happened("seated")[0]["t"]
    assert game.summary["solved"]
