import os
import subprocess
import sys

import pytest

from controller.cli.exhibition.autostart import unit_text
from tests.support.commands import hanoi

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

AWKWARD = 'it\'s "100%h" $HOME \\n;\nExecStartPre=oops caf\u00e9'


@pytest.fixture
def unit(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return tmp_path / "systemd" / "user" / "hanoi-arm.service"


def test_it_writes_a_unit_with_whole_paths_and_starts_nothing(
    unit, tmp_path, monkeypatch, hanoi_home
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my rig.toml").write_text("format = 1")
    assert hanoi("autostart").status == 0
    result = hanoi("autostart", "--rig", "my rig.toml", "--listen", "127.0.0.1:9000")
    assert "systemctl --user enable --now hanoi-arm" in result.out
    lines = unit.read_text().splitlines()
    assert f'Environment="HANOI_HOME={hanoi_home}"' in lines
    given = f'"show" "--no-browser" "--rig" "{tmp_path}/my rig.toml" "--listen" "127.0.0.1:9000"'
    assert sum(line.endswith(f'/hanoi" {given}') for line in lines) == 1


def test_systemd_takes_awkward_paths_as_text(tmp_path, system_tool):
    path, folder = tmp_path / "hanoi-arm.service", tmp_path / AWKWARD
    path.write_text(unit_text([str(folder / "hanoi"), "show"], folder), encoding="utf-8")
    command = [system_tool("systemd-analyze"), "verify", "--man=no", path]
    quiet = subprocess.run(command, capture_output=True, text=True)
    assert quiet.returncode == 0
    assert path.name not in quiet.stderr
    debugging = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    parsed = subprocess.run(command, capture_output=True, env=debugging).stdout.decode()
    assert f"Environment: HANOI_HOME={folder}\n" in parsed
    assert "-> ExecStartPre" not in parsed


@pytest.mark.parametrize(
    ("flag", "value"), [("--rig", "absent.toml"), ("--listen", "host:port"), ("--out", "rig.toml")]
)
def test_a_mistake_is_refused_now_and_not_at_the_next_boot(unit, flag, value):
    result = hanoi("autostart", flag, value)
    assert (result.status, unit.exists()) == (2, False)
    assert result.err.startswith("hanoi: ")


def test_a_unit_that_somebody_else_wrote_is_kept(unit):
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]")
    assert "was not written by" in hanoi("autostart").err
    assert unit.read_text() == "[Service]"
