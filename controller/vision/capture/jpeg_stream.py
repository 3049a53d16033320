"""Cuts whole JPEGs out of a stream of bytes.

Cameras get multipart boundaries and lengths wrong in every possible way, so both are ignored and
the JPEGs' own markers are followed. That also steps over the thumbnail inside an EXIF block, and
needs no wait for the next boundary.
"""

import re

MAX_FRAME_MB = 16

_START = b"\xff\xd8\xff"
_START_CODE, _END_CODE = 0xD8, 0xD9
# Not a stuffed zero, a restart or padding, all of which belong to the picture's data.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")


class NoJpegError(Exception):
    """Reports that `MAX_FRAME_MB` went by without a whole picture."""


class JpegStream:
    """Collects a stream's bytes, and gives the whole JPEGs in them."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._scanned = 0
        """How far into a JPEG that starts the buffer; 0 between pictures."""
        self._bytes_since_picture = 0

    def newest(self, received: bytes) -> bytes | None:
        """Gives the last of the JPEGs that `received` completes."""
        self._buffer += received
        self._bytes_since_picture += len(received)
        newest = None
        while jpeg := self._next():
            newest, self._bytes_since_picture = jpeg, 0
        if self._bytes_since_picture > MAX_FRAME_MB * 1_000_000:
            raise NoJpegError
        return newest

    def _next(self) -> bytes | None:
        buffer = self._buffer
        while self._scanned or self._find_start():
            marker = _MARKER.search(buffer, self._scanned)
            if marker is None:
                self._scanned = max(self._scanned, len(buffer) - 1)
                break
            start, end = marker.span()
            if buffer[end - 1] == _END_CODE:
                jpeg, self._scanned = bytes(buffer[:end]), 0
                del buffer[:end]
                return jpeg
            if buffer[end - 1] == _START_CODE:  # The last picture was cut short.
                self._scanned = 0
                del buffer[:start]
            elif len(buffer) < end + 2:
                break
            else:
                self._scanned = end + int.from_bytes(buffer[end : end + 2])
        return None

    def _find_start(self) -> bool:
        start = self._buffer.find(_START)
        del self._buffer[: start if start >= 0 else 1 - len(_START)]
        self._scanned = 2 if start >= 0 else 0
        return start >= 0
