"""The commands, with a Cartesian arm."""

from contextlib import contextmanager

import pytest

from calibration.rig.file import RigFile
from controller.cli.terminal import keyboard
from controller.simulation import station as simulation
from tests.support.arms import CARTESIAN_ARMS
from tests.support.commands import hanoi, json_lines

FAST = ("--speed", "max", "--seed", 1)


def flat(text):
    return " ".join(text.split())


@pytest.fixture
def rig(tmp_path):
    assert hanoi("rig", "new", "--arm", "marlin", "--rig", tmp_path / "rig.toml").status == 0
    return tmp_path / "rig.toml"


@pytest.mark.parametrize("arm", CARTESIAN_ARMS)
def test_a_new_rig_checks_and_plans_but_will_not_play_untaught(arm):
    assert hanoi("rig", "new", "--arm", arm).status == 0
    checked = hanoi("rig", "check")
    assert "The arm reaches" in checked.out
    assert "Still to do: `hanoi calibrate pegs`" in checked.out
    steps = json_lines(hanoi("plan", "--disks", 2, "--json").out)
    assert [step["step"] for step in steps] == [
        *("approach", "grip", "carry", "lower", "release", "withdraw")
    ] * 3
    refused = hanoi("run")
    assert refused.status == 2
    assert "has not been taught" in flat(refused.err)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("rig", "new", "--arm", "dobot"), "for another arm"),
        (("rig", "new", "--board", "toy"), "for an SO-101"),
        (("calibrate", "auto"), "only for an SO-101"),
        (("calibrate", "toy"), "only for an SO-101"),
        (("calibrate", "pegs", "--ring", 30), "only for an SO-101"),
        (("calibrate", "pegs", "--at", "A=-50,110,2"), "cannot reach peg A"),
        (("plan", "--targets"), "only for an SO-101"),
        (("plan", "--gcode", "--json"), "format of its own"),
        (("plan", "--disks", 6), "lists 5"),
    ],
)
def test_what_does_not_apply_is_refused_and_the_rig_is_kept(rig, arguments, words):
    before = rig.read_text()
    refused = hanoi(*arguments, "--rig", rig)
    assert (refused.status, rig.read_text()) == (2, before)
    assert words in flat(refused.err)


def test_a_game_is_exported_as_gcode(rig):
    lines = hanoi("plan", "--gcode", "--rig", rig).out.splitlines()
    assert "UNVERIFIED" in lines[1]
    assert lines.count("M106 S255") == 7


def test_a_typed_peg_has_to_be_taught_again(rig):
    RigFile.load(rig).changed({"pegs": {"A": {"tip_mm": [30, 110, 52]}}}).save()
    assert hanoi("calibrate", "pegs", "--at", "A=25,100,2", "--rig", rig).status == 0
    peg = RigFile.load(rig).rig.pegs["A"]
    assert (peg.foot_mm, peg.tip_mm) == ([25, 100, 2], None)
    assert "(5.0 in -X, 10.0 in -Y)" in hanoi("rig", "compare", "--rig", rig).out


def test_changing_arm_keeps_only_what_suits_any(rig):
    kept = {"arm": {"port": "COM7"}, "camera": {"source": "2"}, "exhibit": {"hands_on": True}}
    before = RigFile.load(rig).changed(kept)
    assert before.for_arm("marlin").rig == before.rig
    for model in ("braccio", "so101"):
        after = before.for_arm(model).rig
        assert (after.arm.model, after.arm.port, after.gcode) == (model, "COM7", None)
        assert (after.camera, after.exhibit) == (before.rig.camera, before.rig.exhibit)
        assert (after.servos is None) == (after.puzzle is None) == (model == "so101")


def test_park_asks_before_it_homes_and_release_does_not_home(tmp_path):
    parked = hanoi("park", "--sim", "grbl", *FAST)
    assert (parked.status, parked.out) == (0, "Parked.\n")
    assert "does not know where it is" in flat(parked.err)
    released = hanoi("release", "--sim", "grbl", *FAST)
    assert released.status == 0
    assert "Catch it" in flat(released.err)


def test_a_router_is_homed_only_after_enter_is_pressed_and_then_plays(mocker):
    """tests/benchmarks/arms.py plays every arm so in real time, over a pty."""
    playing_world, listeners, waited_mm = simulation.playing_world, [], []

    def wait_and_press_enter(world):
        start_mm = world.robot.hand[:3, 3]
        yield from world.pause(15)
        waited_mm.append(abs(world.robot.hand[:3, 3] - start_mm).max())
        listeners[-1](keyboard.ENTER)

    def world_with_a_user(*parts):
        world = playing_world(*parts)
        world.begin(wait_and_press_enter(world))
        return world

    @contextmanager
    def listening(on_key):
        yield listeners.append(on_key)

    mocker.patch.object(simulation, "playing_world", world_with_a_user)
    mocker.patch.multiple(keyboard, has_keyboard=lambda: True, listening=listening)
    played = hanoi("run", "--sim", "grbl", "--from", "1//32", "--pace", "fast", *FAST, "--json")
    assert (played.status, "press Enter" in flat(played.err)) == (0, True)
    assert waited_mm[0] < 0.5
    assert json_lines(played.out)[-1]["state"] == [[], [], [3, 2, 1]]


def test_a_plan_of_one_move_counts_it_in_the_singular():
    assert "\n1 move, " in hanoi("plan", "--disks", 1).out


@pytest.mark.long
def test_the_whole_set_up_homes_once_and_ends_with_a_rig_that_passes(tmp_path):
    truth = tmp_path / "truth.jsonl"
    done = hanoi("calibrate", "--sim", "dobot", "--disks", 1, *FAST, "--truth", truth)
    assert done.status == 0
    assert "Verdict: pass" in done.out
    assert flat(done.err).count("does not know where it is") == 1
    assert {event["event"] for event in json_lines(truth.read_text())} == {"start", "seated"}
