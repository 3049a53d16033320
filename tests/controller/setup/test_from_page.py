import time

import numpy as np
import pytest

from calibration.errors import RigError
from calibration.procedures.questions import Chore, Confirm, Job
from calibration.rig.file import RigFile, preset_text
from controller.control.interlock import Stop
from controller.setup.from_page import set_up_at, set_up_from_page, watched
from controller.setup.runners.base import LIMP_ADVICE
from controller.simulation.rehearsal import rehearsal
from controller.station.arm_families import check_rig
from controller.station.real import overridden
from controller.web.setup_prompter import SetupPrompter
from controller.web.setup_questions import Reply
from sim.serving.mjpeg import MjpegServer
from tests.controller.web.operating import control_thread
from tests.support.games import scenario


class Interrupting:
    """The simulated owner, who does something else at the first request that `is_cue`."""

    def __init__(self, owner, is_cue, interruption):
        self.owner, self.is_cue, self.interruption = owner, is_cue, interruption
        self.interrupted = False

    def ask(self, request):
        if self.is_cue(request):
            self.interrupted = True
            self.interruption()
        elif not self.interrupted:
            self.owner.ask(request)

    def answer(self):
        return None if self.interrupted else self.owner.answer()


def at_the_desk(stage, desk, prompter, rig_file=None):
    devices = watched(stage.devices, desk, stage.devices.stop)
    fit = set_up_at(desk, devices, prompter, rig_file or stage.rig_file)
    return fit, desk.as_json()["outcome"]


def is_waving(request):
    return isinstance(request, Chore) and request.job is Job.PRESS_STOP


def test_leaving_while_the_arm_moves_holds_it_and_keeps_the_finished_steps():
    desk = SetupPrompter()
    with rehearsal(scenario()) as stage:
        fit, outcome = at_the_desk(stage, desk, Interrupting(stage.owner, is_waving, desk.leave))
        assert (fit, outcome["kind"], outcome["holding"]) == (False, "left", True)
        assert not stage.devices.stop.pressed
        assert RigFile.load(stage.rig_file.path).rig.puzzle


def test_the_stop_ends_it():
    with rehearsal(scenario()) as stage:
        owner = Interrupting(
            stage.owner, lambda r: isinstance(r, Confirm), stage.devices.stop.press
        )
        assert at_the_desk(stage, SetupPrompter(), owner)[1]["kind"] == "stopped"


def test_trouble_is_explained():
    with rehearsal(scenario(board="toy"), {"hole_diameter_mm": "9"}) as stage:
        _, outcome = at_the_desk(stage, SetupPrompter(), stage.owner)
    assert outcome["kind"] == "trouble"
    assert "will not work with this arm. The holes leave" in outcome["message"]["en"]


def test_the_first_screen_sends_nobody_to_a_terminal(tmp_path):
    desk = SetupPrompter()
    with pytest.raises(RigError, match="`hanoi calibrate") as refusal:
        check_rig(RigFile.from_text(tmp_path, preset_text("kit")).rig)
    desk.give_reason(str(refusal.value))
    said = desk.as_json()["notices"][0]["text"]
    assert said["en"] == "The station cannot play yet. The arm has not been taught the pegs."
    assert not any("hanoi" in text for text in said.values())


def test_whoever_leaves_with_the_limp_arm_in_hand_is_told_so_on_the_page():
    desk = SetupPrompter()
    with rehearsal(scenario(1, factory=True)) as stage:
        devices = watched(stage.devices, desk, stage.devices.stop)
        owner = Interrupting(
            stage.owner, lambda asked: getattr(asked, "job", None) is Job.SWEEP, desk.leave
        )
        assert not set_up_at(desk, devices, owner, stage.rig_file)
    outcome = desk.as_json()["outcome"]
    assert (outcome["kind"], outcome["message"]["en"]) == ("left", LIMP_ADVICE)


def until(found):
    deadline_s = time.monotonic() + 60
    while (result := found()) is None or result is False:
        assert time.monotonic() < deadline_s
        time.sleep(0.02)
    return result


def test_a_real_station_is_begun_from_nothing_with_a_live_picture(tmp_path, monkeypatch):
    monkeypatch.setattr("controller.setup.context.list_cameras", list)
    monkeypatch.setattr("controller.setup.context.usb_ports", list)
    rng = np.random.default_rng(0)
    rig_file = overridden(RigFile.load_or_begin(tmp_path / "rig.toml"), "loop://", None)
    with (
        MjpegServer(lambda: rng.integers(0, 256, (240, 320, 3), np.uint8), 15) as camera,
        control_thread(lambda desk: set_up_from_page(desk, rig_file, Stop())) as (desk, fit),
    ):
        desk.begin()
        while until(lambda: (sheet := desk.as_json())["awaiting"] and sheet)["stage"] < 2:
            question = desk.as_json()["question"]
            options = dict(question.get("options", ()))
            text = "type" if "type" in options else next(iter(options), camera.url)
            assert desk.take(Reply(number=desk.as_json()["number"], text=text))
        assert until(desk.look).shape == (240, 320, 3)
        assert desk.take(Reply(number=desk.as_json()["number"], text="kit"))
        assert until(lambda: (sheet := desk.as_json())["awaiting"] and sheet)["still"]
        assert desk.take(Reply(number=desk.as_json()["number"]))
        until(lambda: desk.as_json()["stage"] == 3 or fit.done())
        desk.leave()
        assert not fit.result(60)
    rig = RigFile.load(rig_file.path).rig
    assert (rig.arm.model, rig.camera.source, rig.puzzle.pegs) == ("so101", camera.url, 3)
