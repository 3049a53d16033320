"""Serves pictures as a network camera serves them."""

import threading
import time
from collections.abc import Callable
from http import HTTPStatus

import cv2

from sim.optics.view import Picture
from sim.serving.http import LoopbackServer, QuietHandler

_JPEG_QUALITY = 88
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


class MjpegServer(LoopbackServer):
    """Serves multipart MJPEG on a free loopback port, for as long as the `with` block lasts.

    `next_picture` is called once a frame, by one thread at a time, and only while somebody is
    watching. None from it means that the camera is unplugged, and every connection is dropped.
    """

    def __init__(
        self, next_picture: Callable[[], Picture | None], frames_per_s: float = 30
    ) -> None:
        super().__init__(_Viewer)
        self.url += "/camera.mjpg"
        self.frames = 0
        self._next_picture = next_picture
        self._period_s = 1 / frames_per_s
        self._due_s = 0.0
        self._part: bytes | None = None
        self._taking = threading.Lock()

    def server_close(self) -> None:
        with self._taking:
            self._next_picture = lambda: None
        super().server_close()

    def part_after(self, seen: int) -> tuple[int, bytes | None]:
        """Returns a frame later than number `seen`, with its number. The first to ask takes it."""
        with self._taking:
            if self.frames == seen:
                time.sleep(max(self._due_s - time.perf_counter(), 0))
                taken_s = max(self._due_s, time.perf_counter() - self._period_s / 2)
                self._due_s, picture = taken_s + self._period_s, self._next_picture()
                self.frames, self._part = seen + 1, None if picture is None else _part(picture)
            return self.frames, self._part


class _Viewer(QuietHandler):
    server: MjpegServer

    def do_GET(self) -> None:  # noqa: N802
        seen, part = self.server.part_after(self.server.frames)
        if part is not None:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
        while part is not None:
            self.wfile.write(part)
            seen, part = self.server.part_after(seen)


def _part(picture: Picture) -> bytes:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
    return _PART % (len(jpeg), jpeg)
