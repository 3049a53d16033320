"""Provides the far end of a serial port that another process can open: a pty, or a loopback socket."""

import os
import select
import socket
import sys
import time
from contextlib import suppress
from typing import Protocol

_CHUNK_BYTES = 4096


class SerialEnd(Protocol):
    """Stands at the device's end of a serial port."""

    name: str
    """What to give pyserial. It stays the same through an unplugging."""

    def receive(self, wait_s: float) -> bytes:
        """Returns the bytes that the host has sent, waiting up to `wait_s` for some."""

    def send(self, data: bytes) -> None: ...

    def baud(self) -> int | None:
        """Returns the baud rate that the host has chosen, or None if that cannot be known."""

    def was_opened(self) -> bool:
        """Says whether a host has opened the port since this was last asked."""

    def unplug(self) -> None: ...

    def plug_in(self) -> None: ...

    def close(self) -> None: ...


class SocketEnd:
    """Stands in for a serial port with a loopback socket, which pyserial opens by its URL."""

    def __init__(self) -> None:
        self._host: socket.socket | None = None
        self._opened = False
        self._listener: socket.socket | None = None
        self._number = 0
        self.plug_in()
        self.name = f"socket://127.0.0.1:{self._number}"

    def receive(self, wait_s: float) -> bytes:
        if self._listener is None:
            time.sleep(wait_s)
            return b""
        if not select.select([self._host or self._listener], [], [], wait_s)[0]:
            return b""
        if self._host is None:
            self._host, _ = self._listener.accept()
            self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._opened = True
            return b""
        with suppress(OSError):
            if data := self._host.recv(_CHUNK_BYTES):
                return data
        self._hang_up()
        return b""

    def send(self, data: bytes) -> None:
        if self._host:
            with suppress(OSError):
                self._host.sendall(data)

    def baud(self) -> None:
        return None

    def was_opened(self) -> bool:
        opened, self._opened = self._opened, False
        return opened

    def unplug(self) -> None:
        self._hang_up()
        if self._listener:
            self._listener.close()
        self._listener = None

    def plug_in(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", self._number))
        self._number = self._listener.getsockname()[1]

    def close(self) -> None:
        self.unplug()

    def _hang_up(self) -> None:
        if self._host:
            self._host.close()
        self._host = None


if sys.platform == "linux":
    import ctypes
    import tempfile
    import termios
    import tty
    from pathlib import Path

    _BAUD_RATES = {
        getattr(termios, n): int(n[1:]) for n in dir(termios) if n[0] == "B" and n[1:].isdigit()
    }
    _IN_OPEN = 0x20

    class PtyEnd:
        """Opens a pty behind a link, as in /dev/serial/by-id, since its number may change."""

        def __init__(self) -> None:
            self._folder = tempfile.TemporaryDirectory(prefix="hanoi-")
            self._link = Path(self._folder.name) / "tty"
            self.name = str(self._link)
            self.plug_in()

        def receive(self, wait_s: float) -> bytes:
            if not self._plugged:
                time.sleep(wait_s)
                return b""
            with suppress(BlockingIOError):
                if select.select([self._master, self._openings], [], [], wait_s)[0]:
                    return os.read(self._master, _CHUNK_BYTES)
            return b""

        def send(self, data: bytes) -> None:
            # A host that never reads loses bytes, as on a real port.
            with suppress(BlockingIOError):
                os.write(self._master, data)

        def baud(self) -> int:
            return _BAUD_RATES.get(termios.tcgetattr(self._slave)[5], 0)

        def was_opened(self) -> bool:
            with suppress(BlockingIOError):
                return bool(os.read(self._openings, _CHUNK_BYTES))
            return False

        def unplug(self) -> None:
            self._plugged = False
            self._link.unlink()
            for descriptor in (self._master, self._slave, self._openings):
                os.close(descriptor)

        def plug_in(self) -> None:
            # The slave stays open here too, or reading the master would fail between hosts.
            self._master, self._slave = os.openpty()
            tty.setraw(self._slave)
            os.set_blocking(self._master, False)
            device = os.ttyname(self._slave)
            self._openings = _watch_for_opening(device)
            self._link.symlink_to(device)
            self._plugged = True

        def close(self) -> None:
            if self._plugged:
                self.unplug()
            self._folder.cleanup()

    def _watch_for_opening(device: str) -> int:
        """Returns a descriptor that is readable once a host opens the pty, which has no DTR."""
        libc = ctypes.CDLL(None, use_errno=True)
        descriptor: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if descriptor < 0 or libc.inotify_add_watch(descriptor, device.encode(), _IN_OPEN) < 0:
            raise OSError(ctypes.get_errno(), f"cannot watch {device}")
        return descriptor


def open_serial_end() -> SerialEnd:
    """Opens the kind of port that works on this system."""
    # Windows has no pty, and those of macOS refuse a million baud.
    if sys.platform == "linux":
        return PtyEnd()
    return SocketEnd()
