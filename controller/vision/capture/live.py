"""Reads a camera all the time, so that its newest frame is always ready.

A read can block for ever and cannot be interrupted. So each connection has a thread of its own,
and a supervisor outside it holds the deadline, gives up on it, and connects again.
"""

import atexit
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from calibration.messages import Message, sentences
from controller.errors import DeviceError
from controller.vision.camera import Camera
from controller.vision.capture.feed import Feed
from controller.vision.capture.freshness import Freshness, Stamped
from controller.vision.reading import Image
from firmware_protocol.clock import Clock

_MOST_STUCK_THREADS = 4
_POLL_S = 0.02


@dataclass(frozen=True)
class Patience:
    """Says how long to wait for a camera, in real time whatever the station's clock does."""

    opening_s: float = 5.0
    silence_s: float = 3.0
    retry_s: float = 0.5
    closing_s: float = 1.0


@dataclass
class _Connection:
    deadline_s: float
    ended: threading.Event = field(default_factory=threading.Event)


class LiveCamera:
    """Keeps the newest frame of a camera, and reconnects for as long as it takes.

    Making one raises `DeviceError` unless a good frame comes in time.
    """

    def __init__(
        self, name: str, open_feed: Callable[[], Feed], clock: Clock, patience: Patience
    ) -> None:
        self.summary = ""
        """How the camera is set up."""
        self.problem: str | None = None
        """From when a connection is given up until the next frame: why, and what to do."""
        self._name = name
        self._open_feed = open_feed
        self._clock = clock
        self._patience = patience
        self._newest: Stamped | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._readers: list[threading.Thread] = []
        self._connection = self._connect()
        self._recovery = threading.Thread(
            target=self._supervise, name="camera supervisor", daemon=True
        )
        # A thread still inside OpenCV as Python exits can abort the process.
        atexit.register(self.close)
        try:
            self._await_first_frame()
        except BaseException:
            self.close()
            raise
        self._recovery.start()

    def frame_after(self, after_s: float) -> Image | None:
        newest = self._newest
        if newest is None or newest.begun_s <= after_s or self._closed.is_set():
            return None
        image = newest.frame.image
        return None if image is None else image.copy()

    def thumbnail_after(self, after_s: float) -> Image | None:
        newest = self._newest
        if newest is None or newest.time_s <= after_s or self._closed.is_set():
            return None
        return newest.frame.thumbnail()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed.set()
        if self._recovery.is_alive():
            self._recovery.join()
        self._end(self._connection, Message("The camera {name} was closed.", name=self._name))
        deadline_s = time.monotonic() + self._patience.closing_s
        for reader in self._readers:
            reader.join(max(deadline_s - time.monotonic(), 0))

    def _await_first_frame(self) -> None:
        connection = self._connection
        deadline_s = connection.deadline_s
        while self._newest is None or self._newest.frame.image is None:
            if connection.ended.wait(_POLL_S):
                raise DeviceError(self.problem)
            if time.monotonic() > deadline_s:
                name, wait_s = self._name, self._patience.opening_s
                cause = Message(
                    "The camera {name} sent no picture in {wait_s:g} s.", name=name, wait_s=wait_s
                )
                if self._newest:
                    cause = Message("The camera {name} sends only damaged pictures.", name=name)
                advice = Message(
                    "Check its cable or network, close other programs that use it, and try again."
                )
                raise DeviceError(sentences(cause, advice))

    def _supervise(self) -> None:
        while not self._closed.wait(self._patience.retry_s):
            self._readers = [reader for reader in self._readers if reader.is_alive()]
            if self._connection.ended.is_set():
                if len(self._readers) < _MOST_STUCK_THREADS:
                    self._connection = self._connect()
            elif time.monotonic() > self._connection.deadline_s:
                problem = Message(
                    "The camera {name} has frozen. Unplug it and plug it in again.", name=self._name
                )
                self._end(self._connection, problem)

    def _connect(self) -> _Connection:
        connection = _Connection(time.monotonic() + self._patience.opening_s)
        reader = threading.Thread(target=self._read, args=[connection], name="camera", daemon=True)
        self._readers.append(reader)
        reader.start()
        return connection

    def _read(self, connection: _Connection) -> None:
        opening_s = self._clock.now_s()
        try:
            with closing(self._open_feed()) as feed:
                previous = self._newest.frame if self._newest else None
                freshness = Freshness(opening_s, previous, feed.may_repeat_s)
                while not connection.ended.is_set():
                    if stamped := freshness.judge(feed.read(), self._clock.now_s()):
                        self._publish(connection, stamped, feed.summary)
        except DeviceError as error:
            self._end(connection, str(error))
        except Exception as error:  # Drivers raise all sorts, in words that may hold a password.
            problem = Message(
                "The camera {name} failed ({kind}). Reconnect it.",
                name=self._name,
                kind=type(error).__name__,
            )
            self._end(connection, problem)

    def _publish(self, connection: _Connection, stamped: Stamped, summary: str) -> None:
        with self._lock:
            # A read that was given up on may yet return, with a picture of long ago.
            if not connection.ended.is_set():
                connection.deadline_s = time.monotonic() + self._patience.silence_s
                self._newest, self.summary, self.problem = stamped, summary, None

    def _end(self, connection: _Connection, problem: str) -> None:
        with self._lock:
            if not connection.ended.is_set():
                self.problem = problem
                connection.ended.set()


def problem_with(camera: Camera) -> str | None:
    """Says why a camera gives no frames, and what to do, or gives None if it cannot tell."""
    return camera.problem if isinstance(camera, LiveCamera) else None
