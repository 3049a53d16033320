"""Writes to the terminal on a thread of its own, so that a paused terminal cannot hold up the stop."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def printing_aside() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Gives a function that queues a piece of output, and waits for all of it at the end.

    If the output fails, as when its pipe is closed, the error is raised once, by the next call.
    """
    errors: list[Exception] = []
    has_failed = False

    def attempt(write: Callable[[], None]) -> None:
        nonlocal has_failed
        try:
            if not has_failed:
                write()
        except Exception as error:
            has_failed = True
            errors.append(error)

    def queue(write: Callable[[], None]) -> None:
        if errors:
            raise errors.pop()
        printer.submit(attempt, write)

    with ThreadPoolExecutor(max_workers=1, thread_name_prefix="printer") as printer:
        yield queue
    if errors:
        raise errors.pop()
