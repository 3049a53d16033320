"""Keeps the last few seconds of the serial line in memory, in case something goes wrong."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

MOST_TRANSFERS = 1000
_LONGEST_TRANSFER_BYTES = 512
_SENT, _RECEIVED, _NOTE = ">", "<", "#"
_TEXT_BYTES = bytes(range(32, 127)) + b"\r\n"

Transfer: TypeAlias = tuple[float, str, bytes]


class Traffic:
    """Keeps the latest transfers on a serial line."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s = now_s
        self._transfers: deque[Transfer] = deque(maxlen=MOST_TRANSFERS)

    def add(self, direction: str, data: bytes) -> None:
        self._transfers.append((self._now_s(), direction, data[:_LONGEST_TRANSFER_BYTES]))

    def note(self, what: object) -> None:
        """Adds a remark among the transfers."""
        self.add(_NOTE, str(what).encode(errors="replace"))

    def recent(self) -> deque[Transfer]:
        """Returns a copy of the transfers, with the oldest first."""
        return self._transfers.copy()

    def recording(self, link: Link) -> Link:
        """Wraps a link so that its transfers are kept."""
        self.note("opened")
        return _RecordingLink(link, self)


class _RecordingLink:
    def __init__(self, link: Link, traffic: Traffic) -> None:
        self._link = link
        self._traffic = traffic

    def write(self, data: bytes) -> None:
        self._traffic.add(_SENT, data)
        try:
            self._link.write(data)
        except LinkError as error:
            self._traffic.note(error)
            raise

    def read(self, count: int) -> bytes:
        try:
            data = self._link.read(count)
        except LinkError as error:
            self._traffic.note(error)
            raise
        if data:
            self._traffic.add(_RECEIVED, data)
        return data

    def close(self) -> None:
        self._traffic.note("closed")
        self._link.close()

    def __getattr__(self, name: str) -> Any:
        """Passes on whatever else this kind of link offers."""
        return getattr(self._link, name)


def as_text(transfers: Iterable[Transfer], redact: Callable[[str], str]) -> str:
    """Writes a line for each transfer: seconds, direction, and the bytes as text or hexadecimal."""
    lines = []
    for t_s, direction, data in transfers:
        if direction == _NOTE:
            shown = redact(data.decode(errors="replace"))
        else:
            shown = data.hex(" ") if data.translate(None, _TEXT_BYTES) else repr(data.decode())
        lines.append(f"{t_s:.3f} {direction} {shown}\n")
    return "".join(lines)
