"""The real commands at a pty, on the real clock, with `hanoi sim` as the hardware."""

import json
import sys
import time

import pytest

from tests.benchmarks.terminal_teaching import teaching
from tests.support.commands import at_a_terminal, hanoi, sim_process
from tests.support.terminal_user import ENTER, ESCAPE, Maker

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


@pytest.fixture(autouse=True)
def _no_desktop(tmp_path, monkeypatch):
    monkeypatch.setenv("HANOI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BROWSER", "true")


@pytest.mark.long
def test_guiding_takes_twelve_prompts_and_the_keys_then_nudge_the_disk(tmp_path):
    """A slice of `tests/benchmarks/terminal_teaching.py`, as far as the first peg's foot."""
    with teaching(tmp_path / "mine.toml", seed=2) as maker:
        maker.follow_until("with its underside 2")
    assert sum("Centre the disk" not in prompt for prompt in maker.prompts) == 12
    assert "Centre the disk" in maker.prompts[-1]


@pytest.mark.long
def test_a_new_arm_is_set_up_then_left_with_escape_and_resumed(tmp_path):
    with sim_process(tmp_path, "--factory") as sim:
        with at_a_terminal("calibrate", "--rig", sim.rig) as terminal:
            Maker(terminal, sim).follow_until("First you will try the stop.*?Esc stops")
            terminal.type(ESCAPE)
            terminal.expect("hanoi stop --clear.*carries on")
            assert terminal.process.wait(30) == 3
        assert "gripper 111/110°" in terminal.shown or "gripper 110/110°" in terminal.shown
        assert hanoi("stop", "--clear").status == 0

        with at_a_terminal("calibrate", "--rig", sim.rig) as terminal:
            maker = Maker(terminal, sim)
            maker.follow_until("turn each joint by hand")
    assert "Carry on" in maker.prompts[0]
    assert "Plug the servo board" not in terminal.shown
    assert "The arm has stopped" in terminal.shown
    (stored,) = (tmp_path / "sim-servos").iterdir()
    assert json.loads(stored.read_text())["gripper"]["id"] == 6


def test_a_rehearsal_at_full_speed_waits_for_the_user_to_press_the_stop():
    with at_a_terminal("calibrate", "--sim", "so101", "--speed", "max") as terminal:
        while "Stop the arm now" not in terminal.expect("takes the first|Stop the arm now")[0]:
            terminal.type(ENTER)
        time.sleep(3)  # At full speed, all the waving would pass in a fraction of this.
        terminal.type(ESCAPE)
        terminal.expect("The arm has stopped")
