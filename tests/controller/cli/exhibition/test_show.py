import signal
import socket
import subprocess
import sys

import httpx
import pytest
from typer.testing import CliRunner

from controller.cli import desktop
from controller.cli.main import app
from controller.exhibition.exhibition import Exhibition
from controller.web.access.pin import PinFile
from tests.support.commands import hanoi, started


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGTERM to send")
def test_show_serves_on_loopback_with_no_rig_and_asks_for_a_pin():
    with started("show", "--listen", "0", "--no-browser", stderr=subprocess.PIPE) as process:
        url = process.stdout.readline().split()[-1]
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
            assert http.get("api/status").json()["phase"] in ("starting", "setting-up")
            assert http.get("api/operator/notices").status_code == 401
        process.send_signal(signal.SIGTERM)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in said


def test_demo_opens_its_page_unlocked_where_there_is_a_browser(mocker):
    mocker.patch.object(desktop, "has_browser", return_value=True)
    opened, access = mocker.patch.object(desktop, "open_on_desktop"), []

    def visit(_):
        url = opened.call_args.args[0]
        access.append(httpx.get(f"{url}api/access", trust_env=False, timeout=60).json())

    mocker.patch.object(Exhibition, "run", visit)
    assert hanoi("demo").status == 0
    assert access[0]["unlocked"]


@pytest.mark.parametrize("listen", ["", "here", "127.0.0.1:", "127.0.0.1:99999", "a:b:1"])
def test_a_bad_address_is_refused(listen):
    result = hanoi("show", "--listen", listen)
    assert result.status == 2
    assert "HOST:PORT" in result.err


def test_a_port_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = hanoi("show", "--listen", f"127.0.0.1:{taken.getsockname()[1]}")
    assert result.status == 2
    assert "running already" in result.err


def test_a_rig_with_a_mistake_is_refused_and_left_alone(tmp_path):
    rig = tmp_path / "rig.toml"
    rig.write_text("format = 1\n[exhibit]\nhands_no = true\n")
    result = hanoi("show", "--rig", rig, "--listen", "0")
    assert result.status == 2
    assert "hands_no" in result.err


def test_a_journal_that_is_none_is_refused(taught_rig, tmp_path):
    rig, notes = tmp_path / "rig.toml", tmp_path / "notes.txt"
    rig.write_text(taught_rig.text, "utf-8")
    notes.write_text("Not a journal.")
    result = hanoi("show", "--rig", rig, "--journal", notes, "--listen", "0", "--no-browser")
    assert result.status == 2
    assert "not a journal" in result.err


def test_pin_replaces_the_pin_and_a_bad_one_changes_nothing():
    statuses = [
        CliRunner().invoke(app, ["pin"], f"{pin}\n").exit_code for pin in ("1111", "2718", "x")
    ]
    assert statuses == [0, 0, 2]
    assert PinFile().matches("2718")
    assert not PinFile().matches("1111")
