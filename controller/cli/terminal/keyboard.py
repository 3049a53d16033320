"""Single key presses from the terminal, on a thread of their own."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from controller.control.interlock import Stop

ENTER, ESCAPE, UP, DOWN, LEFT, RIGHT = "enter", "escape", "up", "down", "left", "right"
BACKSPACE = "backspace"

_POLL_S = 0.02

if sys.platform == "win32":
    import msvcrt
    import time

    _NAMES = {"\r": ENTER, "\x1b": ESCAPE, "\b": BACKSPACE, "\x7f": BACKSPACE}
    _ARROWS = {"H": UP, "P": DOWN, "K": LEFT, "M": RIGHT}

    def _in_foreground() -> bool:
        return True

    @contextmanager
    def _unbuffered() -> Iterator[None]:
        yield

    def _next_keys() -> list[str]:
        if not msvcrt.kbhit():
            time.sleep(_POLL_S)
            return []
        key = msvcrt.getwch()
        return [_ARROWS.get(msvcrt.getwch(), "") if key in "\0\xe0" else _NAMES.get(key, key)]

else:
    import select
    import termios
    import tty

    _NAMES = {"\n": ENTER, "\r": ENTER, "\x1b": ESCAPE, "\b": BACKSPACE, "\x7f": BACKSPACE}
    _ARROWS = {"A": UP, "B": DOWN, "C": RIGHT, "D": LEFT}

    def _in_foreground() -> bool:
        """Says whether we may touch the terminal. A background job would be suspended for that."""
        try:
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
        except OSError:
            return True  # It is not our controlling terminal, so job control does not apply.

    @contextmanager
    def _unbuffered() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield
        finally:
            with suppress(termios.error):  # The terminal may have been closed.
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)

    def _next_keys() -> list[str]:
        if not select.select([sys.stdin], [], [], _POLL_S)[0]:
            return []
        typed = os.read(sys.stdin.fileno(), 1024).decode(errors="ignore")
        if not typed:
            raise EOFError
        return [
            _ARROWS.get(key[-1], "") if len(key) > 1 else _NAMES.get(key, key)
            for key in re.findall(r"\x1b[\[O][\d;]*.|.", typed, re.DOTALL)
        ]


def has_keyboard() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and _in_foreground()


@contextmanager
def listening(on_key: Callable[[str], None]) -> Iterator[None]:
    """Calls `on_key` with a character or one of the names above. Does nothing without a terminal."""
    if not has_keyboard():
        yield
        return
    finished = threading.Event()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while not finished.is_set():
                for key in _next_keys():
                    on_key(key)

    thread = threading.Thread(target=listen, name="keyboard", daemon=True)
    with _unbuffered():
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


def as_stop_button(
    stop: "Stop", on_enter: Callable[[], None] = lambda: None
) -> AbstractContextManager[None]:
    """Makes Esc or space press the stop, and Enter clear it."""

    def on_key(key: str) -> None:
        if key in (ESCAPE, " "):
            stop.press()
        elif key == ENTER and stop.pressed:
            with suppress(OSError):  # It stays pressed, and the keyboard must go on working.
                stop.clear()
        elif key == ENTER:
            on_enter()

    return listening(on_key)
