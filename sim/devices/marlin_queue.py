"""Takes lines off the wire as Marlin does: numbered, summed, and asked for again when they are wrong."""

import re
from collections import deque
from collections.abc import Callable

_RECEIVE_BYTES, _LINE_BYTES, _QUEUED_COMMANDS = 128, 95, 4
_INTEGER = re.compile(r" *[-+]?\d+")


class CommandQueue:
    """Marlin's receive buffer and its queue of four commands."""

    def __init__(self, say: Callable[..., None], drops_repeats: bool) -> None:
        """Makes an empty queue.

        From Marlin 2.1, a line that has just been taken is dropped in silence if it comes again.
        """
        self.commands: deque[str] = deque()
        """The first stays here until it has been carried out."""
        self.last_number = 0
        self._say, self._drops_repeats = say, drops_repeats
        self._unread = bytearray()
        self._line = bytearray()

    def hear(self, data: bytes) -> None:
        self._unread += data[: _RECEIVE_BYTES - len(self._unread)]

    def read(self) -> list[str]:
        """Queues the lines for which there is room, and gives them."""
        queued = []
        while self._unread and len(self.commands) < _QUEUED_COMMANDS:
            byte = self._unread.pop(0)
            if byte not in b"\r\n":
                self._line.append(byte)
                continue
            line = self._line[:_LINE_BYTES].decode("latin-1").partition(";")[0].lstrip(" ")
            self._line.clear()
            if line and (not line.startswith("N") or self._is_next(line)):
                self.commands.append(line)
                queued.append(line)
        return queued

    def _is_next(self, line: str) -> bool:
        renumbers = "M110" in line
        number = _integer(line[line.find("N", 4) + 1 if renumbers and "N" in line[4:] else 1 :])
        summed, star, given = line.rpartition("*")
        total = 0
        for letter in summed:
            total ^= ord(letter)
        if number != self.last_number + 1 and not renumbers:
            if not (self._drops_repeats and 0 <= self.last_number - number <= 1):
                self._refuse("Line Number is not Last Line Number+1")
        elif not star:
            self._refuse("No Checksum with line number")
        elif _integer(given) != total:
            self._refuse("checksum mismatch")
        else:
            self.last_number = number
            return True
        return False

    def _refuse(self, reason: str) -> None:
        self._unread.clear()
        last = self.last_number
        self._say(f"Error:{reason}, Last Line: {last}", f"Resend: {last + 1}", "ok")


def _integer(text: str) -> int:
    found = _INTEGER.match(text)
    return int(found[0]) if found else 0
