import codecs

import pytest

from calibration.errors import RigError
from calibration.rig.file import RigFile, preset_text
from calibration.rig.schema import required

PRESET = preset_text("kit")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "rig.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return RigFile.load(path)

    return load


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ("peg_length_mm = 55", "peg_lenght_mm = 55", "Did you mean `peg_length_mm`"),
        ("peg_length_mm = 55", "Peg_Length_MM = 55", "Did you mean `peg_length_mm`"),
        ("[camera]", "[camrea]", "Did you mean `camera`"),
        ("peg_length_mm = 55", "peg_length_mm = -55", "cannot be -55"),
        ("peg_length_mm = 55", "peg_length_mm = nan", "cannot be nan"),
        ("peg_length_mm = 55", "peg_length_mm = 55,5", "a point, not a comma"),
        ("peg_length_mm = 55", 'peg_length_mm = "55,5"', "valid number"),
        ("peg_length_mm = 55", "peg_length_mm = 45", "height of the tower"),
        ("hole_diameter_mm = 16", "hole_diameter_mm = 7", "more than peg_diameter_mm"),
        ("[30, 36, 42, 48, 54]", "[54, 30]", "smallest to the largest"),
        ("[213.8, 0, 4]", "[213,8, 0, 4]", "`213,8` one number or two"),
        ("[30, 36, 42, 48, 54]", "[30,35, 42,75]", "`30,35` one number or two"),
        ("foot_mm = [213.8", "feet_mm = [213.8", "`pegs.B.feet_mm`"),
        ('model = "so101"', 'model = "so102"', "'so101', 'so100', 'braccio'"),
        ("grip_torque_percent = 20", "grip_torque_percent = 100", "less than or equal to 50"),
        ('source = "0"', 'source = "C:\\Users\\me"', "single quotes"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, right, wrong, advice):
    line = PRESET[: PRESET.index(right)].count("\n") + 1
    with pytest.raises(RigError) as raised:
        load(PRESET.replace(right, wrong))
    assert f"line {line}: " in str(raised.value)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + PRESET.encode(),
        PRESET.replace("\n", "\r\n").encode(),
        PRESET.encode("utf-16"),
        PRESET.encode("utf-16-le"),
        PRESET.encode("cp1252"),
        PRESET.replace('"so101"', '" SO101 "').replace("[pegs.A]", "[pegs.a]").encode(),
        PRESET.replace('source = "0"', "source = 0").encode(),
        PRESET.replace('source = "0"', 'source = " 0 "').encode(),
        PRESET.replace(" = ", "\xa0= ").encode(),
        PRESET.replace("[30, 36, 42, 48, 54]", "[30,36,42,48,54]").encode(),
        (PRESET + '[exhibit]\npace = "Gentle "').encode(),
    ],
    ids=[
        "byte-order mark",
        "CRLF",
        "UTF-16",
        "unmarked UTF-16",
        "Windows-1252",
        "letter case",
        "unquoted camera",
        "stray spaces",
        "no-break spaces",
        "no spaces",
        "pace",
    ],
)
def test_the_same_rig_as_people_save_it(load, saved):
    assert load(saved).rig == load(PRESET).rig


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("format = 2\nnovelty = 1", "newer hanoi-arm"),
        ("format = 1\n" + "#" * 70_000, "over 64 kB"),
        ("format = 1\nx = " + "[" * 5000, "too deep"),
        ("", "`format` is missing"),
        ("format = 1\nx = " + "[" * 21 + "]" * 21, "too deep"),
        ("format = 1\n" + "a." * 30_000 + "a = 1", "too deep"),
        ("format = 0x" + "f" * 6000, "too long"),
        (bytes(range(256)), "is not text"),
    ],
    ids=["newer", "huge", "deep", "empty", "nested", "dotted", "long number", "binary"],
)
def test_what_is_no_rig_is_refused(load, content, cause):
    with pytest.raises(RigError, match=cause):
        load(content)


def test_a_printer_whose_model_is_left_out_is_not_taken_for_an_so101(load):
    with pytest.raises(RigError, match=r"in \[gcode\], .* give its model in \[arm\]"):
        load(preset_text("marlin").replace('model = "marlin"', ""))


def test_a_missing_section_is_named_with_the_command_that_makes_it(load):
    with pytest.raises(RigError, match=r"no \[vision\] section.*`hanoi calibrate vision`"):
        required(load(PRESET).rig.vision, "vision")


def test_saving_keeps_comments_and_the_earlier_rig(load, tmp_path):
    load(PRESET).changed({"puzzle": {"peg_length_mm": 56}}).save()
    assert "peg_length_mm = 56        # from the board to the tip" in (
        tmp_path / "rig.toml"
    ).read_text("utf-8")
    assert [path.read_text("utf-8") for path in (tmp_path / "rig-earlier").iterdir()] == [PRESET]


def test_a_save_that_fails_leaves_the_rig_whole(load, tmp_path, mocker):
    changed = load(PRESET).changed({"puzzle": {"peg_length_mm": 56}})
    mocker.patch("os.fsync", side_effect=[None, OSError(28, "No space left on device")])
    with pytest.raises(RigError, match="No space left"):
        changed.save()
    assert (tmp_path / "rig.toml").read_text("utf-8") == PRESET


@pytest.mark.parametrize(
    "pegs",
    [
        "pegs = {A.foot_mm = [1, 2, 3], B.foot_mm = [1, 2, 3], C.foot_mm = [1, 2, 3]}",
        "\n".join(f"pegs.{name}.foot_mm = [1, 2, 3]" for name in "ABC"),
    ],
    ids=["inline", "dotted"],
)
def test_a_peg_is_added_however_the_others_were_written(load, pegs):
    changed = load(f"format = 1\n{pegs}").changed({"pegs": {"D": {"foot_mm": [4, 5, 6]}}})
    assert [peg.foot_mm[0] for peg in changed.rig.pegs.values()] == [1, 1, 1, 4]


def test_a_name_that_could_not_be_saved_is_refused(load):
    with pytest.raises(RigError, match=r"camera\.source"):
        load(PRESET).changed({"camera": {"source": "\udcff"}})


def test_completing_a_rig_keeps_what_it_has(load):
    rig = load('format = 1\n[camera]\nsource = "2"\n').completed_from(PRESET).rig
    assert (rig.camera.source, rig.puzzle.peg_length_mm) == ("2", 55)
