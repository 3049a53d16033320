"""Repeats a job on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(job: Callable[[], None], period_s: float) -> Iterator[None]:
    """Calls `job` once in each period while the block lasts. Its first failure is logged."""
    ended = threading.Event()

    def repeat() -> None:
        has_failed = False
        while not ended.wait(period_s):
            try:
                job()
            except Exception:  # One slip must not end the job for the rest of the day.
                if not has_failed:
                    logging.getLogger(__name__).exception("A job in the background failed.")
                has_failed = True

    thread = threading.Thread(target=repeat, name=job.__name__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
