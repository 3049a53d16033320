"""Time, as something passed in, so that a simulator can supply its own."""

import time
from typing import Protocol


class Clock(Protocol):
    """Tells the time and waits, in real or in simulated time."""

    def now_s(self) -> float:
        """Gives the seconds since some fixed moment. They never run backwards."""

    def sleep(self, duration_s: float) -> None:
        """Waits. A duration of zero or less returns at once."""


class WallClock:
    """The computer's real clock."""

    def now_s(self) -> float:
        # `monotonic` ticks only every 16 ms on Windows before Python 3.13.
        return time.perf_counter()

    def sleep(self, duration_s: float) -> None:
        if duration_s > 0:
            time.sleep(duration_s)
