"""The conversation with a Marlin board.

Line numbers see to it that nothing runs twice or out of turn. An `ok` can be lost, and one follows
a rejection, so it only sets the pace: work is known to be done when a mark sent after it comes back.
"""

import itertools
import math

from controller.arms.tasks import Channel, Task, Timer
from firmware_protocol import marlin
from firmware_protocol.framing import LineParser
from firmware_protocol.link import Link
from firmware_protocol.marlin import Limits, Mark, Notice, Position, Resend, Unknown

_FIRST_NUMBER = 1000
"""A board that has restarted asks for line 1, which shows even if its greeting was lost."""
_KEPT_LINES = 200
_REPLY_WAIT_S = 0.15
_BUSY_WAIT_S = 2.5


class MarlinChannel(Channel):
    """Sends numbered lines to a Marlin board one at a time, and resends those that it asks for."""

    def __init__(self, link: Link, timer: Timer) -> None:
        super().__init__(link, timer)
        self.numbered = False
        """The board expects the number that we shall send next."""
        self.position: Position | None = None
        self.limits: dict[int, dict[str, float]] = {}
        self.unknown: set[str] = set()
        """Commands of ours that this build lacks."""
        self.written_s = -math.inf
        self._parser = LineParser(marlin.read_message)
        self._lines: dict[int, str] = {}
        self._newest = self._written = _FIRST_NUMBER
        self._ok_due_s: float | None = None
        self._marks, self._marked = itertools.count(1), 0
        self._stray_resend: Resend | None = None

    @property
    def caught_up(self) -> bool:
        """Says whether every line has been written, and no `ok` is still awaited."""
        return self._written == self._newest and self._ok_due_s is None

    def listen(self) -> list[Notice]:
        """Reads what the board has said, writes the next line if it may, and gives any notices."""
        notices = []
        for message in self._parser.feed(self._link.read(4096)):
            self.unanswered = 0
            if notice := self._take(message):
                notices.append(notice)
        if Notice.STARTED in notices:
            self._forget()
        if self._ok_due_s is not None and self._timer.now_s() > self._ok_due_s:
            # The next line will find out: it is either taken, or answered with a `Resend`.
            self._ok_due_s = None
            self.bad_exchanges += 1
        self._write_next()
        return notices

    def send(self, *commands: str) -> None:
        for command in commands:
            self._newest += 1
            self._lines[self._newest] = command
            self._lines.pop(self._newest - _KEPT_LINES, None)
        self._write_next()

    def send_mark(self) -> int:
        """Sends a command that the board echoes when it gets to it, and gives the mark's number."""
        number = next(self._marks)
        self.send(marlin.mark(number))
        return number

    def round_trip(self, *questions: str) -> Task[None]:
        """Waits until all that was sent has been dealt with.

        The questions may be asked more than once.
        """
        while True:
            self.send(*questions)
            if (yield from self._comes_back(self.send_mark())):
                return

    def renumber(self, longest_s: float) -> Task[bool]:
        """Agrees the next line number with the board, and says whether that worked in time."""
        deadline_s = self._timer.now_s() + longest_s
        while not self.numbered and self._timer.now_s() < deadline_s:
            self._forget()
            # It is not kept for resending, since it would let the lines after it run again.
            self._link.write(b"\n" + marlin.line(self._newest, f"M110 N{self._newest}"))
            self._ok_due_s = self._timer.now_s() + _REPLY_WAIT_S
            self.numbered = yield from self._comes_back(self.send_mark())
        return self.numbered

    def halt(self) -> None:
        self._forget()
        self._link.write(marlin.HALT)

    def _comes_back(self, mark: int) -> Task[bool]:
        yield from self._timer.until(lambda: self._marked == mark or self.caught_up, math.inf)
        return (yield from self._timer.until(lambda: self._marked == mark, _REPLY_WAIT_S))

    def _take(self, message: marlin.Message) -> Notice | None:
        match message:
            case Notice.OK:
                self._ok_due_s = None
            case Notice.BUSY:
                # Its queue is kept from filling, since `HALT` is read only while there is room.
                self._ok_due_s = self._timer.now_s() + _BUSY_WAIT_S
            case Notice():
                return message
            case Resend():
                return self._rewind(message)
            case Position():
                self.position = message
            case Mark():
                self._marked, self._stray_resend = message.number, None
            case Limits():
                self.limits[message.code] = message.values
            case Unknown() if message.command in self._lines.values():
                self.unknown.add(message.command)
        return None

    def _rewind(self, resend: Resend) -> Notice | None:
        self.bad_exchanges += 1
        if resend.number in self._lines or resend.number == self._newest + 1:
            self._written, self._stray_resend = resend.number - 1, None
        elif self.numbered and resend == self._stray_resend:
            return Notice.STARTED
        else:
            self._stray_resend = resend  # Once may be a wrong digit.
        return None

    def _write_next(self) -> None:
        if self._ok_due_s is None and self._written < self._newest:
            self._written += 1
            command = self._lines[self._written]
            self._link.write(marlin.line(self._written, command))
            wait_s = _REPLY_WAIT_S * max(self.unanswered - 2, 1)
            wait_s = {"G28": _BUSY_WAIT_S, "M400": 0.6}.get(command.split()[0], wait_s)
            self.written_s = self._timer.now_s()
            self._ok_due_s = self.written_s + min(wait_s, _BUSY_WAIT_S)
            self.unanswered += 1

    def _forget(self) -> None:
        self._lines.clear()
        self._written, self._ok_due_s = self._newest, None
        self.numbered, self.unanswered = False, 0
