import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from controller.errors import DeviceError
from controller.station import port_lock as locks
from controller.station.port_lock import ArmLock, port_identity

HOLDER = """
import sys
from controller.station.port_lock import ArmLock
lock = ArmLock()
lock.claim(sys.argv[1])
print("held", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def lock():
    lock = ArmLock()
    yield lock
    lock.release()


def test_a_program_with_another_home_is_refused_until_the_holder_is_killed(tmp_path, lock):
    port = str(tmp_path / "ttyACM0")
    elsewhere = {**os.environ, "HANOI_HOME": str(tmp_path / "other"), "TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, port], env=elsewhere, **pipes) as holder:
        assert holder.stdout.readline().strip() == b"held"
        with pytest.raises(DeviceError, match="in use by another hanoi program"):
            lock.claim(port)
        holder.kill()
    lock.claim(port)


def test_the_holder_may_claim_again_and_lets_go_of_a_port_it_has_left(tmp_path, lock):
    first, second, rival = str(tmp_path / "a"), str(tmp_path / "b"), ArmLock()
    lock.claim(first)
    lock.claim(first)
    with pytest.raises(DeviceError):
        rival.claim(first)
    lock.claim(second)
    rival.claim(first)
    rival.release()


@pytest.mark.skipif(sys.platform == "win32", reason="ports have no links there")
def test_a_port_is_one_port_by_any_name(tmp_path):
    (tmp_path / "by-id").symlink_to(tmp_path / "ttyACM0")
    assert port_identity(str(tmp_path / "by-id")) == port_identity(str(tmp_path / "ttyACM0"))
    assert port_identity("socket://LOCALHOST:7000") == port_identity("socket://127.0.0.1:7000/")
    assert port_identity("socket://127.0.0.1:7000") != port_identity("socket://127.0.0.1:7001")


def test_an_adapter_is_known_after_a_replug_and_told_from_its_clone(mocker):
    def identity(device, location):
        found = SimpleNamespace(
            device=device, vid=1, pid=2, serial_number="0001", location=location
        )
        mocker.patch.object(locks.list_ports, "comports", return_value=[found])
        return port_identity(device)

    assert identity("/dev/ttyUSB0", "1-2") == identity("/dev/ttyUSB1", "1-2")
    assert identity("/dev/ttyUSB0", "1-2") != identity("/dev/ttyUSB1", "1-3")


def test_having_nowhere_to_keep_the_lock_does_not_stop_the_arm(tmp_path, mocker, lock):
    (tmp_path / "file").touch()
    mocker.patch.object(locks, "shared_folder", return_value=tmp_path / "file" / "folder")
    assert lock.claim("COM3") is None
