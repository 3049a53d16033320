"""Reads a door switch wired between RTS and CTS of a USB serial adapter. It is closed when the door is."""

import math
import threading
from collections.abc import Callable
from contextlib import suppress

from controller.arms.ports import PortFinder
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.link import CtsInput

_RETRY_S = 1.0
_SETTLE_S = 0.2
"""A switch bounces, so the door is shut only once it has read so for this long."""


class DoorSwitch:
    """Reads the door. A cut wire, or a port that is missing or unreadable, counts as open."""

    def __init__(
        self, finder: PortFinder, clock: Clock, open_port: Callable[[str], CtsInput] = CtsInput
    ) -> None:
        self._finder, self._clock, self._open_port = finder, clock, open_port
        self._input: CtsInput | None = None
        self._retry_s = self._shut_from_s = -math.inf
        self._lock = threading.Lock()

    @property
    def is_open(self) -> bool:
        """Says whether the door is open. Any thread may ask, as often as it likes."""
        with self._lock:
            now_s = self._clock.now_s()
            if not self._is_made(now_s):
                self._shut_from_s = now_s + _SETTLE_S
            return now_s < self._shut_from_s

    def close(self) -> None:
        with self._lock:
            self._retry_s = math.inf
            if self._input:
                self._input.close()
            self._input = None

    def _is_made(self, now_s: float) -> bool:
        if self._input is None and now_s >= self._retry_s:
            self._retry_s = now_s + _RETRY_S
            with suppress(LinkError, DeviceError):
                self._input = self._open_port(self._finder.find())
        try:
            return self._input is not None and self._input.read()
        except LinkError:
            self._input = None
            return False
