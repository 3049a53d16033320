"""Reads a stream of frames, and reports hands and confirmed positions. It does no I/O.

As in the show, a position is believed only when the reader is certain of it in two frames, and
the reader is never told what to expect. The board is read with a hand in view too, since players
rest their hands on the table, but it must then stay the same for longer.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.messages import Message
from controller.follow.events import Event
from controller.follow.referee import Referee
from controller.vision.board import Board
from controller.vision.camera import thumbnail_of
from controller.vision.hand_watch.watch import HandWatch
from controller.vision.reading import Image, Reading, Reason, Stacks

_AGREED_S, _AGREED_WITH_HAND_S = 0.09, 0.45
_CONFIRMING_PERIOD_S, _CHANGED_PERIOD_S, _UNREAD_PERIOD_S, _IDLE_PERIOD_S = 0.09, 0.25, 0.5, 3.0
"""How soon the board is read again. Reading costs far more than watching for a change."""
_CHANGED_LEVELS, _CHANGED_PX2 = 12, 12


@dataclass(frozen=True)
class Frame:
    """One picture of a video or from a camera."""

    number: int
    time_s: float
    image: Image


class Follower:
    """Turns frames into events. Give it ten or more frames a second."""

    def __init__(self, watch: HandWatch, board: Board | None, referee: Referee) -> None:
        """Begins to follow. With no `board`, only hands are reported."""
        self.watch, self.board, self.referee = watch, board, referee
        self.sees_hand = False
        self.reading: Reading | None = None
        """The latest reading, whether or not it has been confirmed."""
        self.unread_since_s: float | None = None
        """When the board became unreadable with no hand in view, if it still is."""
        self._read_s = -math.inf
        self._read_thumbnail: Image | None = None
        self._last_thumbnail: Image | None = None
        self._candidate: Stacks | None = None
        self._candidate_s = 0.0

    def see(self, frame: Frame) -> list[Event]:
        """Returns what this frame shows to have happened."""
        thumbnail, events = thumbnail_of(frame.image), []
        assert thumbnail is not None
        if self.watch.sees_intruder(thumbnail, frame.time_s) != self.sees_hand:
            self.sees_hand = not self.sees_hand
            message = (
                Message("A hand is in view.") if self.sees_hand else Message("The hand has gone.")
            )
            events.append(
                Event("hand", message, {"present": self.sees_hand, "frame": frame.number})
            )
        if self.sees_hand:
            self.unread_since_s = None
        period_s, self._last_thumbnail = self._period_s(thumbnail), thumbnail
        if self.board and frame.time_s >= self._read_s + period_s:
            self._read_s, self._read_thumbnail = frame.time_s, thumbnail
            events += self._read(self.board, frame)
        return events

    def _period_s(self, thumbnail: Image) -> float:
        if self._candidate not in (None, self.referee.seen):
            return _CONFIRMING_PERIOD_S
        if _differ(self._read_thumbnail, thumbnail):
            return (
                _UNREAD_PERIOD_S if _differ(self._last_thumbnail, thumbnail) else _CHANGED_PERIOD_S
            )
        return _UNREAD_PERIOD_S if self._candidate is None else _IDLE_PERIOD_S

    def _read(self, board: Board, frame: Frame) -> list[Event]:
        self.reading = reading = board.read(frame.image)
        is_whole = (
            reading.reason in (Reason.SETTLED, Reason.ILLEGAL_STACK) and not reading.loose_disks
        )
        stacks = reading.stacks if is_whole and reading.certain else None
        if stacks is not None:
            self.unread_since_s = None
        elif self.unread_since_s is None and not self.sees_hand:
            self.unread_since_s = frame.time_s
        if stacks != self._candidate:
            self._candidate, self._candidate_s = stacks, frame.time_s
        needed_s = _AGREED_WITH_HAND_S if self.sees_hand else _AGREED_S
        if (
            stacks is None
            or stacks == self.referee.seen
            or frame.time_s < self._candidate_s + needed_s
        ):
            return []
        if reading.state is not None:
            board.remember(frame.image, stacks)
        return self.referee.see(stacks, frame.number)


def _differ(earlier: Image | None, thumbnail: Image) -> bool:
    if earlier is None or earlier.shape != thumbnail.shape:
        return True
    gaps = cv2.blur(cv2.absdiff(earlier, thumbnail), (3, 3))
    return int(np.count_nonzero(gaps > _CHANGED_LEVELS)) > _CHANGED_PX2
