"""Simulates the cable between the host and an emulator: the time that bytes take, and their faults."""

from collections import deque

import numpy as np

from sim.devices.device import Emulator

_BITS_PER_BYTE = 10
_MOST_UNREAD_BURSTS = 256
"""A host that never reads loses bytes, as on a real port."""


class Wire:
    """A serial cable that delays bytes, and can spoil or lose them or be unplugged."""

    def __init__(self, emulator: Emulator, rng: np.random.Generator) -> None:
        self.noise = 0.0
        """The chance that any one byte, going either way, is spoilt."""
        self.loss = 0.0
        """The chance that a reply never arrives."""
        self.latency_s = 0.001
        """How long the USB adapter holds back a reply. An FTDI's default is 16 ms."""
        self.plugged = True
        self.unpluggings = 0
        """How often the cable has been pulled. A port opened before the latest time is dead for good."""
        self.baud = emulator.baud
        """The rate that the host has chosen."""
        self._emulator = emulator
        self._rng = rng
        self._bursts: deque[tuple[float, bytes]] = deque(maxlen=_MOST_UNREAD_BURSTS)
        """The bytes on their way to the host, each burst with the time when it arrives."""
        self._listened_s = 0.0

    def open(self, time_s: float) -> None:
        """Opens the host's port, which discards what was on its way and resets some boards."""
        self.listen(time_s)
        self._bursts.clear()
        self._emulator.port_opened(time_s)

    def set_plugged(self, plugged: bool) -> None:
        self.plugged = plugged
        self.unpluggings += not plugged
        self._bursts.clear()

    def crossing_s(self, data: bytes) -> float:
        """Gives the time that these bytes take on the wire."""
        return len(data) * _BITS_PER_BYTE / self.baud

    def send(self, data: bytes, time_s: float) -> None:
        """Passes bytes from the host to the emulator. The last of them arrives at `time_s`."""
        self.listen(time_s)
        if self.plugged and self.baud == self._emulator.baud:
            self._emulator.receive(self._spoilt(data), time_s)
            self.listen(time_s)

    def listen(self, time_s: float) -> None:
        """Starts towards the host whatever the emulator has sent since this was last called."""
        said_s, self._listened_s = (self._listened_s + time_s) / 2, time_s
        data = self._emulator.transmit(time_s)
        if not (data and self.plugged) or (self.loss and self._rng.random() < self.loss):
            return
        if self.baud != self._emulator.baud:
            data = self._rng.bytes(len(data))
        free_s = self._bursts[-1][0] if self._bursts else 0.0
        arrives_s = max(said_s + self.latency_s, free_s) + self.crossing_s(data)
        self._bursts.append((arrives_s, self._spoilt(data)))

    @property
    def next_arrival_s(self) -> float | None:
        return self._bursts[0][0] if self._bursts else None

    def arrived(self, time_s: float) -> bytes:
        """Gives what has reached the host by now, and has not been taken before."""
        self.listen(time_s)
        data = b""
        while self._bursts and self._bursts[0][0] <= time_s + 1e-9:
            data += self._bursts.popleft()[1]
        return data

    def _spoilt(self, data: bytes) -> bytes:
        if not self.noise:
            return data
        spoilt = bytearray()
        for byte, chance in zip(data, self._rng.random(len(data)), strict=True):
            # A spoilt byte is changed, lost, or has a stray one beside it.
            spoilt += (
                self._rng.bytes(int(self._rng.integers(3)))
                if chance < self.noise
                else bytes([byte])
            )
        return bytes(spoilt)
