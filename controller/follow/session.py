"""A live game, shared between the thread that reads the camera and the page's threads."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from calibration.messages import Message
from calibration.rig.schema import PegClicks
from controller.errors import InputError
from controller.follow.events import Event
from controller.follow.follower import Follower, Frame
from controller.puzzle import Hint, State, tower
from controller.vision.mat import mat_clicks
from controller.vision.reading import Image

_BLIND_AFTER_FRAMES = 20
_UNREAD_AFTER_S = 2.0
_EVENTS_KEPT = 8


@dataclass(frozen=True)
class Lesson:
    """What a person has given to teach the camera a toy."""

    picture: Image
    state: State
    pegs_px: Sequence[PegClicks]


class Session:
    """Holds a live game for the page. Every method may be called from any thread."""

    def __init__(
        self,
        follower: Follower,
        listener: Callable[[Event], None],
        teach: Callable[[Lesson], Follower] | None,
    ) -> None:
        """Begins a session. `teach` learns and saves a toy, and is None if the rig must not change.

        `teach` learns and saves a toy, and is None if the rig must not change.
        """
        self._follower, self._listener, self._teach = follower, listener, teach
        self._lock, self._teaching = threading.RLock(), threading.Lock()
        self._frame: Frame | None = None
        self._frames_missed = 0
        self._events: deque[Event] = deque(maxlen=_EVENTS_KEPT)
        self.still: Image | None = None
        """The picture on which the pegs are being marked."""

    @property
    def picture(self) -> Image | None:
        """Returns the newest frame, unless the camera has stopped."""
        frame = self._frame
        return frame.image if frame and self._frames_missed < _BLIND_AFTER_FRAMES else None

    def see(self, frame: Frame | None) -> None:
        """Follows the game by the camera's next frame. None means that the camera had none."""
        with self._lock:
            self._frames_missed = 0 if frame else self._frames_missed + 1
            if self._frames_missed == _BLIND_AFTER_FRAMES:
                self._tell(
                    [
                        Event(
                            "warning",
                            Message("The camera has stopped sending pictures. Check its cable."),
                        )
                    ]
                )
            if frame:
                self._frame = frame
                self._tell(self._follower.see(frame))

    def status(self) -> dict[str, Any]:
        """Returns all that the page shows."""
        with self._lock:
            follower, referee = self._follower, self._follower.referee
            since_s, now_s = follower.unread_since_s, self._frame.time_s if self._frame else 0.0
            is_unread = since_s is not None and now_s > since_s + _UNREAD_AFTER_S
            return {
                "is_taught": follower.board is not None,
                "is_mat": bool(follower.board and not follower.board.model.layout.has_pegs),
                "may_teach": self._teach is not None,
                "has_picture": self.picture is not None,
                "hand": follower.sees_hand,
                "unread": follower.reading.reason if is_unread and follower.reading else None,
                "state": referee.seen,
                "is_in_order": referee.seen == referee.position,
                "moves": referee.moves,
                "illegal_moves": referee.illegal_moves,
                "shortest": referee.shortest,
                "solved": referee.is_solved,
                "events": list(self._events),
            }

    def hint(self) -> Hint | None:
        """Returns the best next move, if there is one to give."""
        with self._lock:
            return self._follower.referee.hint()

    def restart(self) -> None:
        """Begins a new game from the present position."""
        with self._lock:
            self._tell(self._follower.referee.restart(self._frame.number if self._frame else 0))

    def dismiss_hand(self) -> None:
        """Accepts a person's word that what is in view is no hand."""
        with self._lock:
            if self._follower.sees_hand:
                self._follower.watch.accept()

    def take_still(self) -> list[PegClicks] | None:
        """Keeps the newest frame to teach from, and returns its places if it shows the paper mat."""
        if (picture := self.picture) is None:
            raise InputError(Message("The camera has stopped sending pictures. Check its cable."))
        self.still = picture
        return mat_clicks(picture)

    def teach(self, disks: int, pegs_px: Sequence[PegClicks]) -> None:
        """Learns the toy from the still, which shows the whole tower on the first peg marked."""
        with self._teaching:
            if self._teach is None or self.still is None:
                raise InputError(Message("Take a picture of the toy first."))
            follower = self._teach(Lesson(self.still, tower(disks, 0, len(pegs_px)), pegs_px))
            with self._lock:
                self._follower, self.still = follower, None
                self._events.clear()

    def summary(self) -> Event:
        """Returns the totals since the toy was last taught."""
        with self._lock:
            return self._follower.referee.summary(self._frame.number + 1 if self._frame else 0)

    def _tell(self, events: list[Event]) -> None:
        for event in events:
            if event.name == "start":
                self._events.clear()
            if event.name not in ("hand", "warning"):
                self._events.append(event)
            self._listener(event)
