"""A byte pipe to a device, and the real one over pyserial."""

import errno
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

import serial
from serial.tools import list_ports

from firmware_protocol.errors import LinkError

if sys.platform == "win32":
    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    _PORT_ERRORS = (OSError, termios.error)  # An unplugged port raises either.

_OPENING_ERRORS: tuple[type[Exception], ...] = (*_PORT_ERRORS, ValueError)

_READ_WAIT_S, _READ_PERIOD_S = 0.002, 0.0005
_WRITE_WAIT_S = 0.5


class Link(Protocol):
    """A two-way stream of bytes to a device, which may be real or simulated."""

    def write(self, data: bytes) -> None: ...

    def read(self, count: int) -> bytes:
        """Reads up to `count` bytes, after waiting a few milliseconds at most."""

    def discard_input(self) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class UsbPort:
    """A USB serial adapter, with what identifies it when its port's name changes."""

    device: str
    usb_id: tuple[int, int]
    """Vendor and product."""
    serial_number: str | None = None
    location: str | None = None
    """The socket that it is in."""


def usb_ports() -> list[UsbPort]:
    """Lists the USB serial adapters that are plugged in, and opens none of them."""
    return [
        UsbPort(port.device, (port.vid, port.pid), port.serial_number, port.location)
        for port in sorted(list_ports.comports())
        if port.vid is not None and port.pid is not None
    ]


class SerialLink:
    """Holds a serial port or a `socket://` URL exclusively."""

    def __init__(self, port: str, baud: int) -> None:
        self._name = port
        try:
            self._port = serial.serial_for_url(
                port, baud, timeout=0, write_timeout=_WRITE_WAIT_S, exclusive=True
            )
        except _OPENING_ERRORS as error:
            raise _not_opened(port, error) from error
        if connection := getattr(self._port, "_socket", None):
            # Otherwise two writes and a read take 40 ms, which is two control periods.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # An FTDI adapter otherwise sits on each reply for 16 ms. Only Linux can be asked.
        with suppress(AttributeError, NotImplementedError, *_OPENING_ERRORS):
            self._port.set_low_latency_mode(True)  # type: ignore[attr-defined, unused-ignore]

    def write(self, data: bytes) -> None:
        with self._watching_for_loss():
            self._port.write(data)

    def read(self, count: int) -> bytes:
        # Windows rounds a port's own timeout up to its 16 ms timer, but not Python's sleep.
        deadline_s = time.perf_counter() + _READ_WAIT_S
        with self._watching_for_loss():
            data = self._port.read(count)
            while len(data) < count and time.perf_counter() < deadline_s:
                time.sleep(_READ_PERIOD_S)
                data += self._port.read(count - len(data))
        return data

    def discard_input(self) -> None:
        with self._watching_for_loss():
            self._port.reset_input_buffer()

    def close(self) -> None:
        with suppress(*_PORT_ERRORS):
            self._port.close()

    @contextmanager
    def _watching_for_loss(self) -> Iterator[None]:
        try:
            yield
        except _PORT_ERRORS as error:
            self.close()  # While it stays open, the adapter would come back under another name.
            raise LinkError(
                "The connection on {port} was lost. Check the USB cable, then start again.",
                port=self._name,
            ) from error


class CtsInput:
    """Reads a port's CTS line, with RTS raised to drive it through a switch."""

    def __init__(self, port: str) -> None:
        try:
            # Not a URL: pyserial's sockets and loops report a CTS that no wire drives.
            self._port = serial.Serial(port, exclusive=True)
        except _OPENING_ERRORS as error:
            raise _not_opened(port, error) from error

    def read(self) -> bool:
        try:
            _ = self._port.in_waiting  # On Windows `cts` alone never fails, even when unplugged.
            return self._port.cts
        except _PORT_ERRORS as error:
            self.close()
            raise LinkError(
                "{port} has no CTS line, or was unplugged.", port=self._port.name
            ) from error

    def close(self) -> None:
        with suppress(*_PORT_ERRORS):
            self._port.close()


def _not_opened(port: str, error: Exception) -> LinkError:
    code = getattr(error, "errno", None)
    # On Windows pyserial gives the cause only in the text: 31 is a failing device, and any other
    # "denied" means busy.
    if str(error).endswith("None, 31)"):
        return LinkError(
            "The USB driver of {port} fails. Unplug the arm and plug it in again. If that does not "
            "help and its chip is a CH340, install version 3.4 of the driver: newer ones reject "
            "some copies of the chip.",
            port=port,
        )
    if code in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
        return LinkError(
            "The port {port} is in use. Close the other program that drives the arm.", port=port
        )
    if code in (errno.EACCES, errno.EPERM):
        return not_allowed(port)
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in str(error):
        return LinkError(
            "There is no port {port}. Plug in the arm's USB cable, or choose its port (`--port`). "
            "USB ports found: {found}.",
            port=port,
            found=", ".join(found.device for found in usb_ports()) or LinkError("none"),
        )
    return LinkError(
        "{port} cannot be opened as a serial port ({cause}). Choose the arm's port (`--port`).",
        port=port,
        cause=str(error),
    )


def not_allowed(port: str) -> LinkError:
    """Makes the error for a port that this user may not open."""
    return LinkError(
        "You are not allowed to open the port {port}. Whoever looks after this computer must run "
        "`sudo usermod -aG dialout $USER` (the group is `uucp` on Arch), then log out and in "
        "again.",
        port=port,
    )
