"""Writes a solution of any length to standard output, as fast as a pipe can take it."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

_PIPE_BYTES = 1 << 20
_LEAST_SHARED_BYTES, _MOST_SHARED_BYTES = 1 << 15, 1 << 24


def write_chunks(chunks: Iterable[bytes]) -> None:
    """Writes all the chunks, and flushes them."""
    for chunk in _after_sharing(chunks):
        # Under `python -u` the stream is raw, and may take only part of a chunk.
        while chunk:
            chunk = chunk[sys.stdout.buffer.write(chunk) :]
    sys.stdout.buffer.flush()


def _after_sharing(chunks: Iterable[bytes]) -> Iterable[bytes]:
    """Sends large chunks down a pipe without copying them, and yields the others in their turn.

    A long solution repeats the same few chunks. Each is kept once in a file in memory, whose pages
    Linux lends to the pipe.
    """
    if sys.platform != "linux" or not _enlarge_pipe():
        yield from chunks
        return
    offsets: dict[bytes, int] = {}
    with os.fdopen(os.memfd_create("moves"), "wb") as shared:
        for chunk in chunks:
            if len(chunk) < _LEAST_SHARED_BYTES or shared.tell() > _MOST_SHARED_BYTES:
                yield chunk
                continue
            if chunk not in offsets:
                offsets[chunk] = shared.tell()
                shared.write(chunk)
                shared.flush()
            sys.stdout.buffer.flush()
            at, end = offsets[chunk], offsets[chunk] + len(chunk)
            while at < end:
                at += os.sendfile(sys.stdout.fileno(), shared.fileno(), at, end - at)


def _enlarge_pipe() -> bool:
    """Makes the pipe wake its reader less often. Says False if the output is not a pipe."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            return bool(fcntl.fcntl(sys.stdout.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES))
    return False
