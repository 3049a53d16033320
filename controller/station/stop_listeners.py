"""Lets `hanoi stop` find the running programs that drive an arm, and know that it has reached them.

Such a program holds a lock on a file of its own beside the stop's latch. The system frees the lock
when its holder dies, so a file that can be locked is a leftover.

Somebody with another data folder, as under `sudo`, cannot find or write that latch. So the program
also keeps an empty request file in a folder that all users share. Whoever writes a byte to it has
asked for a stop. The program then sets its own latch, and empties the file to say so. Nothing can
clear a stop in this way.
"""

import os
import stat
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from controller.control.latch import Latch
from controller.station.port_lock import shared_folder

_REQUEST_PREFIX = "hanoi-stop-"
_POLL_PERIOD_S = 0.05
_ANSWER_WITHIN_S = 1.0
_REFRESH_PERIOD_S = 3600.0
"""The system clears away temporary files that have not been touched for some days."""


@contextmanager
def listening(latch_path: Path) -> Iterator[None]:
    """Makes it known that this program obeys the latch, as far as the folders can be written."""
    name = uuid.uuid4().hex
    with ExitStack() as held:
        with suppress(OSError):
            has_listener(latch_path)  # Sweeps up after programs that were killed.
            path = latch_path.with_name(f".running-{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            held.callback(_remove, path)
            held.enter_context(FileLock(path, timeout=0, thread_local=False))
        with suppress(OSError):
            request_path = _stop_folder() / f"{_REQUEST_PREFIX}{name}"
            held.enter_context(_answering(request_path, Latch(latch_path)))
        yield


def has_listener(latch_path: Path) -> bool:
    """Says whether a running program obeys this latch."""
    found = False
    for path in latch_path.parent.glob(".running-*"):
        try:
            with FileLock(path, timeout=0):
                pass
        except Timeout:
            found = True
        except OSError:
            continue
        else:
            _remove(path)
    return found


def stop_every_listener() -> int:
    """Asks every program on this computer that drives an arm to stop, and counts those that did."""
    asked = [path for path in _stop_folder().glob(f"{_REQUEST_PREFIX}*") if _ask(path)]
    deadline_s = time.monotonic() + _ANSWER_WITHIN_S
    # A file that a killed program has left is never emptied.
    while not all(map(_is_empty, asked)) and time.monotonic() < deadline_s:
        time.sleep(_POLL_PERIOD_S)
    return sum(map(_is_empty, asked))


def _stop_folder() -> Path:
    return Path(os.environ.get("HANOI_STOP_FOLDER") or shared_folder())


@contextmanager
def _answering(path: Path, latch: Latch) -> Iterator[None]:
    has_ended = threading.Event()

    def answer() -> None:
        while not has_ended.wait(_POLL_PERIOD_S):
            if (found := os.fstat(file.fileno())).st_size:
                latch.set()
                if not latch.will_be_forgotten:  # The control loop learns of it only from the file.
                    file.truncate(0)
            if time.time() - found.st_mtime > _REFRESH_PERIOD_S:
                with suppress(OSError):
                    os.utime(path)

    with ExitStack() as held:
        held.callback(_remove, path)
        file = held.enter_context(path.open("xb", buffering=0))
        path.chmod(0o666)
        thread = threading.Thread(target=answer, name="stop requests", daemon=True)
        thread.start()
        held.callback(thread.join)
        held.callback(has_ended.set)
        yield


def _ask(path: Path) -> bool:
    """Writes only to a plain file that anybody may write, since anybody may have put it there."""
    flags = os.O_WRONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with suppress(OSError), os.fdopen(os.open(path, flags), "wb", buffering=0) as file:
        found = os.fstat(file.fileno())
        if stat.S_ISREG(found.st_mode) and found.st_mode & stat.S_IWOTH and found.st_size <= 1:
            return bool(file.write(b"!"))
    return False


def _is_empty(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_size == 0
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
