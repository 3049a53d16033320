import pytest

from controller.cli.setup.firmware import firmware
from controller.errors import InputError
from firmware_protocol import sketch


def test_it_writes_a_folder_that_the_ide_opens(tmp_path, capsys):
    for place in (tmp_path / "My sketches", tmp_path / "My sketches" / "hanoi_servos"):
        firmware(place)
        folder = tmp_path / "My sketches" / "hanoi_servos"
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == sketch.files()
        assert str(folder / "hanoi_servos.ino") in capsys.readouterr().out


def test_it_keeps_somebodys_edits(tmp_path):
    firmware(tmp_path)
    edited = tmp_path / "hanoi_servos" / "arm.cpp"
    edited.write_text("// mine")
    with pytest.raises(InputError, match=r"different arm\.cpp"):
        firmware(tmp_path)
    assert edited.read_text() == "// mine"


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        firmware(tmp_path / "file")
