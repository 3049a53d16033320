"""Keeps a second program from driving an arm, whichever rig file or `HANOI_HOME` it was given.

The port is opened exclusively as well, but that does nothing for `socket://`, lapses while a cable
is out, and comes too late for a board that resets as its port opens. The system frees this lock
when its holder dies.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from filelock import BaseFileLock, FileLock, Timeout
from serial.tools import list_ports

from calibration.messages import Message
from controller.arms.ports import device_name
from controller.errors import DeviceError

_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_ANY_USER = 0o666


class ArmInUseError(DeviceError):
    """Reports that another hanoi program holds the arm's lock."""

    def __init__(self, port: str) -> None:
        super().__init__(
            Message(
                "The arm on {port} is in use by another hanoi program. End that one first.",
                port=port,
            )
        )
        self.add_note("If it started by itself, `hanoi autostart --help` says how.")


class ArmLock:
    """A lock on one arm, which every hanoi program on this computer respects."""

    def __init__(self) -> None:
        self._held: BaseFileLock | None = None

    def claim(self, port: str) -> None:
        """Takes the arm until `release`, plugged in or not. Call it before each opening of the port."""
        name = hashlib.sha256(os.fsencode(port_identity(port))).hexdigest()[:16]
        path = shared_folder() / f"hanoi-arm-{name}.lock"
        if self._held and Path(self._held.lock_file) == path:
            return
        lock = FileLock(path, timeout=0, mode=_ANY_USER, thread_local=False)
        # With nowhere to keep a lock, the port's own exclusive opening has to do.
        with suppress(OSError):
            try:
                lock.acquire()
            except Timeout:
                raise ArmInUseError(port) from None
            self.release()
            self._held = lock

    def release(self) -> None:
        if self._held:
            self._held.release()
            self._held = None


def port_identity(port: str) -> str:
    """Gives a text that is the same for every name that one port goes by."""
    if "://" in port:
        with suppress(ValueError):
            url = urlsplit(port)
            if url.hostname:
                return f"{'' if url.hostname in _THIS_COMPUTER else url.hostname}:{url.port}"
        return port
    device = device_name(port)
    for found in list_ports.comports():
        # A replugged adapter may get another name, but keeps its socket. Clones share serial numbers.
        if device_name(found.device) == device and found.location:
            return f"usb {found.vid}:{found.pid} {found.serial_number} at {found.location}"
    return device


def shared_folder() -> Path:
    """Gives a folder that every user and service on this computer shares.

    The usual temporary folder will not do, since it differs from one to another.
    """
    if sys.platform == "win32":
        return Path(os.environ.get("PUBLIC", "C:/Users/Public"))
    return Path("/tmp")
