"""Requests and replies on a Dobot's port, one at a time, and its queue, one command deep."""

import math
from dataclasses import dataclass

from calibration.messages import Message
from controller.arms.dobot.alarms import AlarmError
from controller.arms.tasks import Channel, Task, Timer
from controller.errors import DeviceError
from firmware_protocol import dobot
from firmware_protocol.dobot import Pose, Request
from firmware_protocol.link import Link

_REPLY_WAIT_S = 0.2
_MOST_UNANSWERED = 25
_ATTEMPTS = 10
_STILL_MM = 0.01


@dataclass(frozen=True)
class _Patience:
    """How long the arm may stand still before a command is doubted, and which alarms to ignore."""

    unsure_s: float
    """The wait before a command that got no reply is sent again."""
    stored_s: float
    """The wait before a command that the arm has stored is given up."""
    harmless: frozenset[int] = frozenset()


_USUAL = _Patience(0.5, 10)
# Homing drives the base to its switch, and nothing promises that the pose is kept up meanwhile.
_HOMING = _Patience(5, 60, dobot.LIMITS)


class DobotChannel(Channel):
    """Talks to a Dobot, and makes sure that no queued command runs twice."""

    def __init__(self, link: Link, timer: Timer) -> None:
        super().__init__(link, timer)
        self.pose: Pose | None = None
        """The last pose that was read."""
        self._progress = 0
        self._ignored: set[int] = set()

    def ask(self, request: Request) -> Task[bytes]:
        """Sends a request until it is answered, and gives the reply.

        Use it only for reads, and for writes that do no harm when repeated.
        """
        while (reply := (yield from self._ask_once(request))) is None:
            pass
        return reply

    def tell(self, request: Request) -> None:
        """Sends a request once, without waiting for its reply."""
        self._link.write(bytes(request))

    def read_pose(self) -> Task[Pose]:
        self.pose = dobot.pose_from((yield from self.ask(dobot.POSE)))
        return self.pose

    def check_alarms(self, harmless: frozenset[int] = frozenset()) -> Task[None]:
        if alarms := (yield from self._read_alarms()) - self._ignored - harmless:
            raise AlarmError(alarms)

    def restart_queue(self) -> Task[None]:
        """Stops the queue, empties it and starts it again. None of the three does another."""
        yield from self.ask(dobot.FORCE_STOP)
        yield from self._empty_queue()
        yield from self.ask(dobot.RUN_QUEUE)

    def start_afresh(self) -> Task[None]:
        """Forgets the queue, the alarms and any restart."""
        self._progress = 0
        yield from self.ask(dobot.FORCE_STOP)
        yield from self._empty_queue()  # Or clearing an alarm would let it run on.
        yield from self._clear_alarms()
        yield from self.ask(dobot.RUN_QUEUE)

    def home(self) -> Task[None]:
        yield from self.carry_out(dobot.HOME, _HOMING)
        yield from self.check_alarms(dobot.LIMITS)
        if (yield from self._read_alarms()) & dobot.LIMITS:
            yield from self._clear_alarms()

    def carry_out(self, request: Request, patience: _Patience = _USUAL) -> Task[None]:
        """Queues a command and waits for its end.

        If its reply is lost it may or may not have been stored. It is sent again only after the arm
        has done nothing for a while, and the queue has been emptied.
        """
        before = yield from self.read_progress()
        for _ in range(_ATTEMPTS):
            reply = yield from self._ask_once(request)
            index = dobot.index_from(reply) if reply else None
            still_s = patience.unsure_s if index is None else patience.stored_s
            if (yield from self._has_run(index, before, still_s, patience.harmless)):
                return
            if index is not None:
                break
            yield from self._empty_queue()
            before = min(before, self._progress)
            if (yield from self._has_run(None, before, 0, patience.harmless)):
                return
        raise DeviceError(
            Message("The Dobot does not carry out its commands. Switch it off and on again.")
        )

    def read_progress(self) -> Task[int]:
        """Gives the index of the last finished command. Raises if it fell, as after a restart."""
        index = dobot.index_from((yield from self.ask(dobot.PROGRESS)))
        if index is not None and index < self._progress:
            self._progress = 0
            raise AlarmError({dobot.RESTARTED})
        self._progress = index or self._progress
        return self._progress

    def _empty_queue(self) -> Task[None]:
        """Empties the queue. Some arms then reset the index, so it checks for a restart first."""
        progress = yield from self.read_progress()
        self._progress = 0
        yield from self.ask(dobot.EMPTY_QUEUE)
        index = dobot.index_from((yield from self.ask(dobot.PROGRESS)))
        self._progress = progress if index is None else index

    def _clear_alarms(self) -> Task[None]:
        """Clears the alarms, and raises if one comes back because its cause remains."""
        yield from self.ask(dobot.CLEAR_ALARMS)
        yield from self._timer.pause(0.2)
        # Some arms show this one for ever. Their restarts are told by the queue's index alone.
        self._ignored = (yield from self._read_alarms()) & {dobot.RESTARTED}
        yield from self.check_alarms()

    def _read_alarms(self) -> Task[set[int]]:
        return dobot.alarms_from((yield from self.ask(dobot.ALARMS)))

    def _has_run(
        self, index: int | None, before: int, longest_still_s: float, harmless: frozenset[int]
    ) -> Task[bool]:
        """Waits for a command to finish. Gives False if the arm stands still too long without that."""
        moved_s, was_mm = self._timer.now_s(), None
        while True:
            asked_s = self._timer.now_s()
            progress = yield from self.read_progress()
            # After the progress, since some arms count a move that they refused as finished.
            yield from self.check_alarms(harmless)
            if progress > before and index in (None, progress):
                return True
            now_mm = (yield from self.read_pose()).point_mm
            if was_mm is None or math.dist(was_mm, now_mm) > _STILL_MM:
                moved_s, was_mm = self._timer.now_s(), now_mm
            elif asked_s - moved_s >= longest_still_s:
                return False

    def _ask_once(self, request: Request) -> Task[bytes | None]:
        frame = dobot.FILLER * (self.unanswered % 3 == 2) + bytes(request)
        reply = yield from self._exchange(frame, request.find_reply, _REPLY_WAIT_S)
        if self.unanswered > _MOST_UNANSWERED:
            raise DeviceError(
                Message(
                    "The Dobot does not answer. Check that it is switched on and its lamp is "
                    "green, and that you have chosen its port (`--port`)."
                )
            )
        return reply
