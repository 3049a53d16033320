import tomllib
from dataclasses import replace

import numpy as np
import pytest

from calibration.check_verdict import CheckVerdict
from calibration.errors import RigError
from calibration.kit.sheets import mat_sheet
from calibration.procedures.questions import (
    Choose,
    Chore,
    Confirm,
    Display,
    Form,
    Guide,
    HandOver,
    Job,
    Nudge,
    Say,
)
from calibration.rig.file import RigFile
from calibration.rig.store import draft_path
from controller.control.interlock import StoppedError
from controller.prompter import Answer
from controller.setup import wizard
from controller.setup.wizard import Wizard
from controller.simulation import station
from controller.simulation.rehearsal import rehearsal
from firmware_protocol.link import UsbPort
from sim.boards import DESIGNS
from sim.people.calibrator import measured_by_ruler
from tests.benchmarks.guided import set_up_and_play
from tests.support.erring_owner import Fallible
from tests.support.games import scenario
from tests.support.skipped_check import judge_as

ESCAPE = Chore(Job.PRESS_STOP, "")
BACK = Answer(undo=True)


def left_off(stage, slips, devices=None):
    owner = Fallible(stage.owner, slips)
    stage.devices.stop.clear()
    with pytest.raises(StoppedError):
        Wizard(devices or stage.devices, owner, RigFile.load_or_begin(stage.rig_file.path)).run()
    return owner


@pytest.mark.long
def test_from_the_factory_to_a_game():
    run = set_up_and_play(seed=1, method="ring", disks=2)
    assert (run.verdict, run.solved, run.misses, run.collisions) == ("pass", True, 0, 0)
    assert run.camera == "The camera read 9 of 9 positions."


def test_it_resumes_where_it_was_left_and_mends_pegs_clicked_backwards(monkeypatch, taught_rig):
    judge_as(CheckVerdict.PASS, monkeypatch)
    with rehearsal(scenario(1), {"peg-a": "C"}) as stage:
        taught_rig.changed({"vision": None}).save_copy(stage.rig_file.path)
        left_off(stage, {(Job.STACK_TOWER, 1): ESCAPE})
        stage.devices.stop.clear()
        clicks = stage.devices.click_pegs
        backwards = replace(stage.devices, click_pegs=lambda *both: clicks(*both)[::-1])
        owner = Fallible(stage.owner)
        assert Wizard(backwards, owner, RigFile.load(stage.rig_file.path)).run().camera == "tried"
        feet_x_px = [peg[0] for peg in RigFile.load(stage.rig_file.path).rig.vision.pegs_px]
    assert [r.topic for r in owner.asked if isinstance(r, Choose)] == ["resume", "peg-a"]
    assert owner.texts(Guide) == ""
    assert feet_x_px == sorted(feet_x_px)


def test_of_two_arms_the_one_that_is_unplugged_is_kept():
    both = [UsbPort(name, (0x1A86, 0x55D3)) for name in ("leader", "follower")]
    lists = iter([both, both[:1], both, both])
    with rehearsal(scenario()) as stage:
        devices = replace(stage.devices, usb_ports=lambda: next(lists))
        left_off(stage, {(Job.HOLD_MIDDLE, 1): ESCAPE}, devices)
        assert RigFile.load(stage.rig_file.path).rig.arm.port == "follower"


def test_a_port_alone_does_not_say_which_arm_it_is():
    with rehearsal(scenario()) as stage:
        stage.rig_file.changed({"arm": {"port": "COM3"}}).save()
        owner = left_off(stage, {(Choose, 2): ESCAPE})
        assert owner.asked[1].topic == "arm"
        assert RigFile.load(stage.rig_file.path).rig.arm.port == "COM3"


def test_a_toy_that_cannot_work_ends_it_before_anything_moves():
    with rehearsal(scenario(board="toy"), {"hole_diameter_mm": "9"}) as stage:
        with pytest.raises(RigError, match="will not work"):
            Wizard(stage.devices, stage.owner, stage.rig_file).run()
        assert not any(servo.driven for servo in stage.world.arm.servos)
        assert RigFile.load(stage.rig_file.path).rig.puzzle is None


def topics(owner):
    return [getattr(r, "topic", r.kind) for r in owner.asked if r.needs_answer]


def test_no_finished_prompt_is_asked_again_after_a_restart():
    with rehearsal(scenario(factory=True), {"method": "ring"}) as stage:
        left_off(stage, {(HandOver, 1): ESCAPE})
        assert topics(left_off(stage, {(Choose, 2): ESCAPE})) == ["resume", "method"]


def test_a_toy_that_will_not_work_keeps_its_findings_and_its_sizes():
    with rehearsal(scenario(board="toy"), {"hole_diameter_mm": "9", "unfit": "change"}) as stage:
        owner = left_off(stage, {(Form, 2): ESCAPE})
        *_, finding, again = owner.asked
        assert "drill the holes" in finding.text
        *_, after_restart = left_off(stage, {(Form, 1): ESCAPE}).asked
    typed = {blank.key: blank.usual for blank in again.blanks}
    assert all(typed.values())
    assert typed["hole_diameter_mm"] == "9"
    assert after_restart.blanks == again.blanks


@pytest.mark.parametrize("arm", ["so101", "braccio"])
def test_the_first_remedy_for_tight_holes_is_the_mat_and_nothing_is_typed_twice(arm):
    typed = {"puzzle": "toy", "hole_diameter_mm": "9", "peg_diameter_mm": "8", "unfit": "mat"}
    typed |= {"arm": arm, "disk_diameters_mm": "24 28 32", "disk_thickness_mm": "9"}
    with rehearsal(scenario(board="toy"), typed) as stage:
        owner = left_off(stage, {(Confirm, 1): ESCAPE, (Choose, 5): ESCAPE})
        rig_file = RigFile.load(stage.rig_file.path)
        sheets = [each.picture for each in owner.asked if isinstance(each, Display)][:2]
        if arm == "so101":
            assert [sheet.read_bytes() for sheet in sheets] == [*map(mat_sheet, ("a4", "letter"))]
    unfit = next(each for each in owner.asked if getattr(each, "topic", "") == "unfit")
    assert next(iter(unfit.options)) == "mat"
    _, on_mat = (each for each in owner.asked if isinstance(each, Form))
    assert all(blank.usual == typed[blank.key] for blank in on_mat.blanks)
    puzzle = rig_file.rig.puzzle
    assert (puzzle.mat, puzzle.peg_length_mm, puzzle.disk_diameters_mm) == (True, 27, [24, 28, 32])
    assert "peg_diameter_mm" not in tomllib.loads(rig_file.text)["puzzle"]
    a, b, c = (np.array(peg.foot_mm) for peg in rig_file.rig.pegs.values())
    assert np.linalg.norm([a - b, a - c], axis=1) == pytest.approx([81.7, 158.9], abs=0.2)


@pytest.mark.long
def test_the_camera_finds_the_mat_with_no_clicks_and_says_when_it_cannot(monkeypatch, mocker):
    judge_as(CheckVerdict.PASS, monkeypatch)
    plan = scenario(1, board="mat")
    with rehearsal(plan) as stage:
        taught = station.calibrated_rig(plan, stage.rig_file.path).changed({"vision": None})
        mocker.patch.object(wizard, "mat_clicks", wraps=wizard.mat_clicks).side_effect = [
            None,
            mocker.DEFAULT,
        ]
        owner = Fallible(stage.owner)
        Wizard(replace(stage.devices, click_pegs=None), owner, taught).run()
        assert RigFile.load(stage.rig_file.path).rig.vision.disks == 3
    assert "too few of the mat's black squares" in owner.warnings
    assert topics(owner) == ["resume", *["confirm", "disks"] * 2, "confirm"]


def test_back_leads_through_every_choice_to_the_first():
    slips = {
        (Confirm, 1): BACK,
        (Choose, 4): BACK,
        (Choose, 5): BACK,
        (Choose, 6): Answer(text="dobot"),
    }
    with rehearsal(scenario()) as stage:
        owner = left_off(stage, {**slips, (Choose, 7): ESCAPE})
        assert RigFile.load(stage.rig_file.path).rig.model.name == "dobot"
    assert topics(owner) == [
        "arm",
        "camera",
        "puzzle",
        "confirm",
        "puzzle",
        "camera",
        "arm",
        "camera",
    ]
    assert not owner.asked[1].may_go_back


@pytest.fixture
def finished(taught_rig):
    """A rehearsal whose rig file is one that can play."""
    with rehearsal(scenario(seed=1), {"method": "ring"}) as stage:
        for picture in taught_rig.rig.vision.pictures:
            stage.rig_file.keep_picture(taught_rig.picture_path(picture.file).read_bytes())
        stage.rig_file.path.write_text(taught_rig.text, "utf-8")
        yield stage


def chosen(*choices):
    return {(Choose, number): Answer(text=text) for number, text in enumerate(choices, 1)}


@pytest.mark.parametrize(
    "slips",
    [
        {**chosen("again", "al5d"), (Choose, 4): ESCAPE},
        {**chosen("vision"), (Job.STACK_TOWER, 1): ESCAPE},
        {**chosen("pegs"), (HandOver, 1): ESCAPE},
    ],
    ids=["another arm", "the camera", "the pegs"],
)
def test_what_is_left_half_way_leaves_the_rig_whole(finished, taught_rig, slips):
    left_off(finished, slips)
    assert finished.rig_file.path.read_text("utf-8") == taught_rig.text


def test_changes_replace_the_rig_only_once_they_pass_and_can_be_taken_back(
    finished, taught_rig, monkeypatch
):
    def set_up(verdict, slips=None):
        judge_as(verdict, monkeypatch)
        owner = Fallible(finished.owner, slips)
        Wizard(finished.devices, owner, RigFile.load_or_begin(path, even_if_damaged=True)).run()
        return RigFile.load(path).rig, owner

    path, old = finished.rig_file.path, taught_rig.rig
    assert set_up(CheckVerdict.FAIL, chosen("B"))[0] == old
    RigFile.load(path).changed({"exhibit": {"door_port": "COM9"}}).save()

    new, owner = set_up(CheckVerdict.PASS)
    assert topics(owner) == ["resume", "confirm"]
    assert [name for name in "ABC" if new.pegs[name] != old.pegs[name]] == ["B"]
    assert (new.exhibit.door_port, new.setup, draft_path(path).exists()) == ("COM9", None, False)

    restored, owner = set_up(CheckVerdict.PASS, chosen("history", "1", "restore"))
    assert "Its pegs differ" in owner.texts(Say)
    assert (restored.pegs, restored.exhibit.door_port) == (old.pegs, "COM9")

    path.write_text("[puzzle", "utf-8")
    assert set_up(CheckVerdict.PASS, chosen("history", "1", "restore"))[0].pegs == new.pegs


def test_starting_again_asks_before_it_drops_unfinished_changes(finished):
    left_off(finished, {**chosen("again", "al5d"), (Choose, 4): ESCAPE})
    draft = draft_path(finished.rig_file.path).read_text("utf-8")
    owner = left_off(finished, {**chosen("again"), (Choose, 3): ESCAPE})
    assert topics(owner) == ["resume", "drop", "resume"]
    assert draft_path(finished.rig_file.path).read_text("utf-8") == draft


@pytest.mark.long
def test_leaving_at_each_of_the_late_steps_keeps_the_old_rig_until_the_end(
    finished, taught_rig, monkeypatch
):
    judge_as(CheckVerdict.PASS, monkeypatch)
    path = finished.rig_file.path

    class AtTheCheck(Fallible):
        def ask(self, request):
            super().ask(ESCAPE if "try a few moves" in request.text else request)

        def answer(self):
            return None if finished.devices.stop.pressed else super().answer()

    for slips in (
        {**chosen("again"), (Nudge, 2): ESCAPE},
        {(Job.STACK_TOWER, 1): ESCAPE},
        {(Choose, 2): ESCAPE},
    ):
        owner = left_off(finished, slips)
        assert path.read_text("utf-8") == taught_rig.text
    assert topics(owner) == ["resume", "confirm", "disks", "confirm", "peg-a"]
    finished.devices.stop.clear()
    with pytest.raises(StoppedError):
        Wizard(finished.devices, AtTheCheck(finished.owner), RigFile.load(path)).run()
    assert path.read_text("utf-8") == taught_rig.text

    finished.devices.stop.clear()
    Wizard(finished.devices, owner := Fallible(finished.owner), RigFile.load(path)).run()
    assert topics(owner) == ["resume", "confirm"]
    assert RigFile.load(path).rig.pegs != taught_rig.rig.pegs


def test_the_simulated_owner_of_a_mat_measures_no_peg_on_it():
    assert all(measured_by_ruler(DESIGNS["mat"], seed).is_mat for seed in range(20))
