"""Decides which frames are new, and how recent they can be trusted to be."""

import math
from dataclasses import dataclass

from controller.vision.capture.feed import Frame

_STALL_S = 0.5
_QUEUED_INTERVAL_S = 0.012
_LONGEST_BACKLOG_S = 1.0


@dataclass(frozen=True)
class Stamped:
    """A frame, with the time at which it is taken to have arrived."""

    frame: Frame
    time_s: float
    begun_s: float
    """When its exposure may have begun: in dim light, that lasts from one frame to the next."""


class Freshness:
    """Judges the frames of one connection.

    A working sensor never gives the same bytes twice, unless it sees nothing at all. And after a
    stall, whatever queued up arrives in a rush: those frames get the time before the stall.
    """

    def __init__(self, opening_s: float, previous: Frame | None, may_repeat_s: float) -> None:
        self._previous = previous
        self._may_repeat_s = may_repeat_s
        self._arrived_s = opening_s
        self._changed_s = -math.inf
        self._before_stall_s = opening_s
        self._backlog_ends_s = -math.inf

    def judge(self, frame: Frame, now_s: float) -> Stamped | None:
        """Stamps a frame with its time, or gives None if it only repeats the last."""
        earlier_s = self._arrived_s
        interval_s = now_s - earlier_s
        if interval_s > _STALL_S:
            self._before_stall_s, self._backlog_ends_s = earlier_s, now_s + _LONGEST_BACKLOG_S
        elif interval_s > _QUEUED_INTERVAL_S:
            self._backlog_ends_s = -math.inf
        self._arrived_s = now_s

        if self._previous is None or not frame.repeats(self._previous):
            self._previous, self._changed_s = frame, now_s
        elif now_s - self._changed_s >= self._may_repeat_s and not self._previous.is_blank:
            return None
        time_s = self._before_stall_s if now_s < self._backlog_ends_s else now_s
        return Stamped(self._previous, time_s, min(time_s, earlier_s))
