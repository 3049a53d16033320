import sys

import pytest
import trimesh

from calibration.rig.file import RigFile
from tests.controller.cli.whole_app import hanoi


def test_with_no_rig_the_preset_is_made_and_no_rig_appears(tmp_path, monkeypatch, hanoi_home):
    monkeypatch.chdir(tmp_path)
    result = hanoi("kit")
    written = [path.name for path in (tmp_path / "hanoi-kit").iterdir()]
    assert "20 files in hanoi-kit, sized from the kit preset" in result.stdout
    assert len(written) == 20
    assert all(name in result.stdout for name in written)
    assert not hanoi_home.exists()


def test_the_saved_rig_gives_the_sizes(tmp_path, hanoi_home):
    hanoi("rig new")
    RigFile.load(hanoi_home / "rig.toml").changed({"puzzle": {"disk_thickness_mm": 8}}).save()
    hanoi("kit", tmp_path / "parts")
    assert trimesh.load_mesh(tmp_path / "parts/disk-1.stl").extents[2] == pytest.approx(8)


def test_a_file_that_differs_is_replaced_only_when_asked(tmp_path):
    folder = tmp_path / "parts"
    hanoi("kit", folder)
    assert hanoi("kit", folder).exit_code == 0
    (folder / "riser.stl").write_text("my own")
    (folder / "peg.stl").unlink()

    refused = hanoi("kit", folder)
    assert refused.exit_code == 2
    assert "a different riser.stl" in refused.stderr
    assert (folder / "riser.stl").read_text() == "my own"
    assert not (folder / "peg.stl").exists()

    hanoi("kit --force", folder)
    assert trimesh.load_mesh(folder / "riser.stl").is_watertight


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a-file/parts", "Cannot write"),
        ("--rig none.toml", "no rig file"),
        ("--play nan", "--play"),
    ],
)
def test_bad_input_is_refused(tmp_path, monkeypatch, line, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a-file").touch()
    result = hanoi(f"kit {line}")
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("options", "advice"), [("", 'pip install ".[kit]"'), ("--board mat", "hanoi calibrate")]
)
def test_the_mat_needs_no_extra(mocker, tmp_path, options, advice):
    mocker.patch("controller.cli.setup.kit.find_spec", return_value=None)
    mocker.patch.dict(sys.modules, {"calibration.kit.contents": None})
    result = hanoi(f"kit {options}", tmp_path / "kit")
    assert result.exit_code == 0
    assert advice in " ".join(result.output.split())
    assert {path.name for path in (tmp_path / "kit").iterdir()} == {"mat-a4.pdf", "mat-letter.pdf"}
