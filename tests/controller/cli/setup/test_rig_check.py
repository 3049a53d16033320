import json
import re

import pytest

from calibration.rig.file import RigFile
from calibration.rig.models import MODELS
from tests.controller.cli.whole_app import hanoi


def rig_with(home, arm, **sections):
    assert hanoi(f"rig new --arm {arm}").exit_code == 0
    RigFile.load(home / "rig.toml").changed(sections).save()
    return home / "rig.toml"


@pytest.mark.parametrize("arm", MODELS)
def test_every_arm_gets_a_sound_rig_to_edit(arm, hanoi_home):
    assert RigFile.load(rig_with(hanoi_home, arm)).rig.model.name == arm
    assert "is a sound rig file" in hanoi("rig check").stdout


@pytest.mark.parametrize("arm", ["so101", "grbl"])
def test_holes_that_are_too_tight_are_refused_by_every_command(arm, hanoi_home):
    rig_with(hanoi_home, arm, puzzle={"peg_diameter_mm": 6, "hole_diameter_mm": 7})
    checked, printed = hanoi("rig check"), hanoi("kit", hanoi_home / "kit")
    assert (checked.exit_code, checked.stdout, printed.exit_code) == (2, "", 2)
    assert checked.stderr.index("paper mat") < checked.stderr.index("drill the holes to")
    assert printed.stderr == checked.stderr
    assert not (hanoi_home / "kit").exists()


@pytest.mark.parametrize("hole_mm", [8.9, 9, 11.9, 12])
def test_it_says_of_the_holes_what_calibrate_toy_says(hole_mm, hanoi_home):
    rig_with(hanoi_home, "so101", puzzle={"peg_diameter_mm": 6, "hole_diameter_mm": hole_mm})
    finding = json.loads(hanoi("calibrate toy --json").stdout)["findings"][0]
    checked = hanoi("rig check")
    assert checked.exit_code == (2 if finding["verdict"] == "no" else 0)
    assert (finding["message"] in checked.stdout + checked.stderr) == (finding["verdict"] != "yes")


@pytest.mark.parametrize("arm", ["so101", "dobot"])
def test_a_peg_below_the_board_is_not_sound(arm, hanoi_home):
    rig_with(hanoi_home, arm, pegs={"B": {"shift_mm": [0, 0, -44]}})
    checked = hanoi("rig check")
    assert (checked.exit_code, checked.stdout) == (2, "")
    assert "peg B is 44 mm below the board" in checked.stderr


def test_every_fault_is_listed_at_once(hanoi_home):
    puzzle = {"hole_diameter_mm": 13, "disk_thickness_mm": 4}
    rig_with(
        hanoi_home,
        "braccio",
        puzzle=puzzle,
        tool={"length_mm": 20},
        servos={"rest_mm": [600, 0, 0]},
    )
    faults = hanoi("rig check").stderr
    for words in ("drill the holes", "Try rest_mm", "thicker disks", "lengthen the tool"):
        assert words in faults


@pytest.mark.parametrize(
    ("arm", "rest_mm"),
    [
        ("braccio", [600, 0, 0]),
        ("al5d", [180, 0, 20]),
        ("eezybot", [0, 0, 0]),
        ("grbl", [-150, -100, -100]),
    ],
)
def test_the_rest_that_it_suggests_is_sound(arm, rest_mm, hanoi_home):
    section = MODELS[arm].section
    path = rig_with(hanoi_home, arm, **{section: {"rest_mm": rest_mm}})
    suggested = json.loads(re.search(r"Try rest_mm = (\[.*\])", hanoi("rig check").stderr)[1])
    RigFile.load(path).changed({section: {"rest_mm": suggested}}).save()
    assert hanoi("rig check").exit_code == 0


def test_mistakes_of_every_kind_come_together_with_sensible_suggestions(hanoi_home):
    path = rig_with(hanoi_home, "braccio")
    text = (
        path.read_text("utf-8")
        .replace("peg_length_mm", "peg_length")
        .replace("pegs = 3", "pegs = 2")
    )
    path.write_text(f"{text}\n[exhibit]\nsound = true\nplay_mm = 2\n", "utf-8")
    faults = hanoi("rig check").stderr.splitlines()
    assert len(faults) == 4
    for words in (
        "Did you mean `peg_length_mm`?",
        "`exhibit.sound`. Remove it.",
        "section: [arm].",
        "cannot be 2",
    ):
        assert any(words in fault for fault in faults)
