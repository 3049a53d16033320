"""A simulated run is judged by the truth, and fails on what the controller cannot know."""

import pytest

from calibration.so101.layout import Layout
from controller.show.verified_moves import Player
from controller.simulation import station as simulation
from tests.support.commands import hanoi, json_lines

GRBL = ("run", "--sim", "grbl", "--attendant", "--speed", "max", "--pace", "fast")
UNSEEN_HELP = ("--disks", 2, "--seed", 7606, "--fault", "lodge@2", "--fault", "camera-unplug@2")


@pytest.mark.long
def test_a_disk_that_a_person_placed_while_the_camera_was_away_is_not_claimed(tmp_path):
    result = hanoi(*GRBL, *UNSEEN_HELP, "--json", "--truth", tmp_path / "truth")
    summary, truth = json_lines(result.out)[-1], json_lines((tmp_path / "truth").read_text())
    assert (result.status, summary["false_claims"]) == (0, 0)
    assert summary["verified"] <= sum(event["event"] == "seated" for event in truth)


def test_a_false_claim_fails_the_run(mocker):
    report = Player._report_verified
    mocker.patch.object(Player, "_report_verified", lambda *args: [report(*args), report(*args)])
    result = hanoi(*GRBL, "--disks", 1)
    assert (result.status, "1 false claim" in result.out) == (1, True)
    assert result.out.startswith("Failed")


def test_a_planner_that_does_not_lift_far_enough_fails_the_run(mocker):
    carry_height_mm = Layout.carry_height_mm.fget
    calibrate = simulation.calibrated_rig

    def calibrate_then_spoil(*parts):
        rig_file = calibrate(*parts)
        too_low = property(lambda layout: carry_height_mm(layout) - 12)
        mocker.patch.object(Layout, "carry_height_mm", too_low)
        return rig_file

    mocker.patch.object(simulation, "calibrated_rig", calibrate_then_spoil)
    result = hanoi(
        "run", "--sim", "so101", "--seed", 1, "--from", "1//32", "--speed", "max", "--json"
    )
    summary = json_lines(result.out)[-1]
    assert (result.status != 0, summary["solved"], summary["collisions"] > 0) == (True, False, True)


@pytest.mark.long
def test_a_game_that_the_attendant_played_is_not_solved_by_the_arm():
    result = hanoi(*GRBL, "--disks", 1, "--fault", "miss-grasp=1")
    assert (result.status, result.out.split(":")[0]) == (1, "Not solved by the arm")
    assert "1 move by the attendant" in result.out
