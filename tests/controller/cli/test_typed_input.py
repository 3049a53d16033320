"""Values as people type them, and slips that must cost nothing."""

import pytest
from typer.testing import CliRunner

from controller.cli.main import app
from controller.web.access.pin import PinFile
from controller.web.serving import Address
from tests.support.commands import hanoi


@pytest.mark.parametrize(
    "piped",
    ["2468\r\n".encode("utf-8-sig"), "2468\r\n".encode("utf-16"), " \uff12468 ".encode()],
    ids=["byte-order mark", "UTF-16", "a wide digit"],
)
def test_a_pin_is_the_same_however_it_is_piped(piped):
    assert CliRunner().invoke(app, ["pin"], input=piped).exit_code == 0
    assert PinFile().matches("2468")


def test_an_address_is_the_same_in_capitals_and_with_spaces():
    assert Address.parse(" LocalHost : 8765") == Address("localhost", 8765)


@pytest.mark.parametrize("command", ["sim grbl --rig-out", "run --sim grbl --truth"])
def test_the_simulator_never_writes_over_another_kind_of_file(command, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("My only copy")
    result = hanoi(*command.split(), notes)
    assert (result.status, notes.read_text()) == (2, "My only copy")
    assert command.split()[-1] in result.err


def test_no_pegs_is_not_taken_for_three():
    result = hanoi("run", "--sim", "grbl", "--pegs", 0)
    assert result.status == 2
    assert "3 to 8 pegs" in result.err


def test_an_arm_that_must_home_with_nobody_there_says_how_to_go_on():
    result = hanoi("run", "--sim", "grbl", "--seed", 1, "--speed", "max")
    assert result.status == 3
    assert "add --attendant" in result.err


def test_a_name_that_the_system_refuses_is_bad_input(tmp_path):
    result = hanoi("rig", "new", "--rig", tmp_path / ("x" * 300))
    assert result.status == 2
    assert "xxx" in result.err
