"""Cuts a stream into frames or lines, however it is split or damaged. No I/O."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

_Message = TypeVar("_Message")

_LONGEST_BYTES = 400
_LINE_END = re.compile(rb"[\r\n]")


def frames(received: bytes, head: bytes, size: int) -> Iterator[bytes]:
    """Yields every run of `size` bytes that begins with `head`. They may overlap."""
    start = -1
    while 0 <= (start := received.find(head, start + 1)) <= len(received) - size:
        yield received[start : start + size]


class LineParser(Generic[_Message]):
    """Turns a stream of text into messages, by a function that reads one line or gives None."""

    def __init__(self, read_line: Callable[[str], _Message | None]) -> None:
        self._read_line = read_line
        self._partial = b""

    def feed(self, data: bytes) -> list[_Message]:
        """Gives the messages that these bytes complete. Only printable ASCII lines are read."""
        if not data:
            return []
        *whole, partial = _LINE_END.split(self._partial + data)
        self._partial = partial[: _LONGEST_BYTES + 1]
        texts = [line.decode("latin-1") for line in whole if line]
        sound = [t for t in texts if t.isascii() and t.isprintable() and len(t) <= _LONGEST_BYTES]
        return [message for text in sound if (message := self._read_line(text))]


def words(**values: float) -> str:
    """Writes G-code words, as "X1.5 F600", to the micrometre and with no exponent or "-0"."""
    return " ".join(
        f"{letter}{round(value, 3) + 0.0:.3f}".rstrip("0").rstrip(".")
        for letter, value in values.items()
    )
