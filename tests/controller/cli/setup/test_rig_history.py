import pytest

from calibration.rig.file import RigFile
from tests.controller.cli.whole_app import hanoi


@pytest.fixture
def rig(hanoi_home):
    """Saved three times: the preset, then a nudged peg, then a firmer grip."""
    path = hanoi_home / "rig.toml"
    hanoi("rig new")
    RigFile.load(path).changed({"pegs": {"B": {"shift_mm": [3.0, -4.0, 0.0]}}}).save()
    RigFile.load(path).changed({"arm": {"grip_torque_percent": 25}}).save()
    return path


def test_the_list_says_what_each_save_changed(rig):
    (rig.parent / "rig-earlier" / "my copy.toml").write_text("format = 1")
    present, first, second = hanoi("rig list").stdout.splitlines()
    assert present == f"  0  the present rig, {rig}"
    assert first.startswith("  1  until 2")
    assert first.endswith("when arm changed")
    assert second.endswith("when pegs changed")


def test_compare_speaks_in_millimetres_and_settings(rig):
    assert hanoi("rig compare 2").stdout.splitlines() == [
        "From rig 2 to the present rig:",
        "  Peg B moved 5.0 mm (3.0 forward, 4.0 to the arm's right).",
        "  arm.grip_torque_percent changed from 20 to 25.",
    ]
    assert "Peg" not in hanoi("rig compare").stdout
    assert "No setting changed" in hanoi("rig compare 0", rig).stdout


def test_restoring_can_be_undone(rig):
    before = rig.read_text()
    assert "Peg B moved 5.0 mm (3.0 back" in hanoi("rig restore 2").stdout
    assert RigFile.load(rig).rig.pegs["B"].shift_mm == [0, 0, 0]
    hanoi("rig restore")
    assert rig.read_text() == before


def test_a_damaged_rig_can_be_replaced_and_is_kept_too(rig):
    rig.write_text("[puzzle")
    assert "cannot be read" in hanoi("rig list").stdout
    assert hanoi("rig restore").exit_code == 0
    assert RigFile.load(rig).rig.arm.grip_torque_percent == 20
    assert max((rig.parent / "rig-earlier").iterdir()).read_text() == "[puzzle"


def test_a_deleted_rig_can_be_brought_back(rig):
    rig.unlink()
    assert "now number 1" not in hanoi("rig restore").stdout
    assert RigFile.load(rig).rig.pegs["B"].shift_mm == [3, -4, 0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("restore 3", "has 2 earlier rigs"), ("restore last", "no file"), ("compare 1 9", "no rig 9")],
)
def test_a_rig_that_is_not_there_is_refused(rig, line, cause):
    before = rig.read_text()
    result = hanoi(f"rig {line}")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert rig.read_text() == before


def test_with_no_rig_the_list_says_how_to_make_one():
    assert "hanoi calibrate" in hanoi("rig list").stderr
