"""The conversation with a GRBL board. An `ok` only sets the pace: what counts is read back."""

import math
from collections import deque

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message
from controller.arms.gcode.grbl_messages import refusal
from controller.arms.tasks import Channel, Task, Timer
from controller.errors import DeviceError
from firmware_protocol import grbl
from firmware_protocol.framing import LineParser
from firmware_protocol.grbl import Alarm, Answer, Banner, Modes, Setting, Status
from firmware_protocol.link import Link

ATTEMPTS = 20
_REPLY_WAIT_S = 0.25
_REPORTS_PER_S = 5
"""The most that GRBL's authors advise."""
_NEEDED_SETTINGS = {20, 22, 32} | {
    first + axis for first in (100, 110, 120, 130) for axis in range(3)
}


class GrblChannel(Channel):
    """Talks to a GRBL board, and keeps its latest status and settings."""

    def __init__(self, link: Link, timer: Timer) -> None:
        super().__init__(link, timer)
        self.settings: dict[int, float] = {}
        self.status: Status | None = None
        self.banner: Banner | None = None
        self.write = link.write
        self._parser = LineParser(grbl.read_message)
        self._asked_s = deque([-math.inf] * _REPORTS_PER_S, maxlen=_REPORTS_PER_S)
        self._answer: Answer | None = None
        self._modes: Modes | None = None
        self._resetting = False
        self._offset: grbl.Point = (0.0, 0.0, 0.0)

    def listen(self) -> list[grbl.Message]:
        """Gives what the board has said, except the alarm and the banner that our own reset brings."""
        messages = []
        for message in self._parser.feed(self._link.read(4096)):
            if not self._resetting:
                messages.append(message)
            self.unanswered = 0
            match message:
                case Answer():
                    self._answer = message
                case Status():
                    self.status, self._offset = message, message.work_offset or self._offset
                case Setting():
                    self.settings[message.number] = message.value
                case Modes():
                    self._modes = message
                case Banner():
                    self.banner, self._resetting = message, False
                case Alarm():
                    self.status = None
        return messages

    def per_axis(self, first_setting: int) -> list[float]:
        """Gives the X, Y and Z values of a setting, such as $110 to $112 for 110."""
        return [self.settings[first_setting + axis] for axis in range(3)]

    def in_mm(self, point: grbl.Point) -> Vector:
        return np.asarray(np.multiply(point, 25.4 if self.settings.get(13) else 1.0))

    def position_mm(self, status: Status) -> Vector:
        """Gives a report's position in machine coordinates, whichever kind $10 has it report."""
        position_mm = self.in_mm(status.position)
        return position_mm + self.in_mm(self._offset) if status.is_work_position else position_mm

    def ask_status_every(self, interval_s: float) -> None:
        if self._timer.now_s() - self._asked_s[-1] >= interval_s and self._may_ask():
            self._ask_status()

    def report(self) -> Task[Status | None]:
        """Asks for a fresh status report, and gives None if none comes."""
        yield from self._timer.until(self._may_ask, math.inf)
        self.status = None
        self._ask_status()
        yield from self._timer.until(lambda: self.status, _REPLY_WAIT_S)
        return self.status

    def sure_report(self) -> Task[Status]:
        """Asks for a status report again and again, until one comes."""
        while not (status := (yield from self.report())):
            self.bad_exchanges += 1
        return status

    def send(self, command: str, longest_s: float = _REPLY_WAIT_S) -> Task[Answer | None]:
        """Sends a line, and gives its `ok` or `error`, or None if neither comes in time."""
        # No bare LF is ever sent. If a line's end is lost, the next line spoils it and both are
        # refused, where an LF would run it late.
        self._answer = None
        self.write(grbl.line(command))
        self.unanswered += 1
        if not (yield from self._timer.until(lambda: self._answer, longest_s)):
            self.bad_exchanges += 1
        return self._answer

    def set_modes(self, command: str) -> Task[None]:
        """Sends a line of modal words, and again only if GRBL then shows that it lacks them."""
        answer = None
        wanted = {word for word in command.split() if word[0] != "F"}  # It may show F in inches.
        for _ in range(ATTEMPTS):
            answer = yield from self.send(command)
            if wanted <= (yield from self._ask_modes()):
                return
        raise refusal(command, answer)

    @property
    def is_fluidnc(self) -> bool:
        """Says whether the board runs FluidNC.

        That is told by how few of its settings have numbers, since it may never greet.
        """
        return not self.settings.keys() & {0, 24, 25}

    def read_settings(self) -> Task[None]:
        for _ in range(5):
            yield from self.send("$$", 1.0)
            if self.is_fluidnc:
                yield from self.send(grbl.ASK_IDLE_DELAY)
            if self.settings.keys() >= _NEEDED_SETTINGS:
                return
        raise DeviceError(
            Message(
                "The board does not list the settings that are needed. An Arduino needs GRBL 1.1h, "
                "and an ESP32 a recent FluidNC."
            )
        )

    def reset(self) -> Task[None]:
        """Resets GRBL, which switches every output off.

        It tries several times, since GRBL may ignore a reset in the half second after an alarm.
        """
        self.banner, self.unanswered, self._resetting = None, 0, True
        for _ in range(8):
            self.write(grbl.RESET)
            if (yield from self._timer.until(lambda: self.banner, 1.0)):
                return
        raise DeviceError(
            Message(
                "GRBL does not answer. Check that the port is the machine's, that it has power, and "
                "that `baud` in [gcode] is right."
            )
        )

    def _ask_modes(self) -> Task[frozenset[str]]:
        self._modes = None
        for _ in range(ATTEMPTS):
            yield from self.send("$G")
            if self._modes:
                return self._modes.words
        raise refusal("$G", self._answer)

    def _may_ask(self) -> bool:
        return self._timer.now_s() - self._asked_s[0] >= 1

    def _ask_status(self) -> None:
        self._asked_s.append(self._timer.now_s())
        self.write(grbl.ASK_STATUS)
        self.unanswered += 1
