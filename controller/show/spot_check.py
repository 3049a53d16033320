"""Reads the board for the operator's checks, without holding the show up."""

import math
from concurrent.futures import Future
from queue import SimpleQueue

from controller.control.board_reader import BoardReader, Sight


class SpotCheck:
    """Answers other threads' requests for a fresh reading."""

    def __init__(self, reader: BoardReader) -> None:
        self._reader = reader
        self._requests: SimpleQueue[Future[Sight]] = SimpleQueue()
        self._waiting: list[Future[Sight]] = []
        self._after_s = math.inf
        self._reading: Future[Sight] | None = None

    def request(self) -> Future[Sight]:
        """Asks for a reading of a picture that is yet to be taken. Any thread may call this."""
        self._requests.put(request := Future[Sight]())
        return request

    def advance(self, *, arm_is_playing: bool) -> None:
        """Works on any waiting request for one tick. While the arm plays, requests wait for `offer`."""
        reader = self._reader
        if not (self._waiting or self._requests.empty()):
            self._waiting = [self._requests.get() for _ in range(self._requests.qsize())]
            self._after_s = reader.loop.clock.now_s() + reader.latency_s
        if self._reading:
            if self._reading.done():
                self._answer(self._reading.result())
        elif self._waiting and not arm_is_playing:
            frame = reader.camera.frame_after(self._after_s)
            if frame is not None:
                self._reading = reader.worker(lambda: reader.see(frame))

    def offer(self, sight: Sight, looked_from_s: float) -> None:
        """Answers with a look of the show's own, if that began after the request."""
        if looked_from_s + self._reader.latency_s >= self._after_s:
            self._answer(sight)

    def _answer(self, sight: Sight) -> None:
        for request in self._waiting:
            if request.set_running_or_notify_cancel():
                request.set_result(sight)
        self._waiting, self._after_s, self._reading = [], math.inf, None
