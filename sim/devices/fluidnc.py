"""Emulates FluidNC on an ESP32 where it differs from GRBL, from its source and its owners' logs."""

from collections.abc import Iterator

from sim.devices.grbl import Grbl
from sim.devices.grbl_reports import listed
from sim.devices.grbl_words import Refusal

_NUMBERED = {10, 13, 20, 21, 22, 23, 30, 32}
"""The settings that have a number, besides those from 100. The rest are in its configuration file."""
_START_UP_S = 3.0


class FluidNc(Grbl):
    _GREETING = ("", "Grbl 4.0 [FluidNC v4.0.3 (esp32s3-wifi) '$' for help]")
    _LOCKED = "[MSG:INFO: ALARM: Unhomed]\r\nALARM:14"
    resets_on_open = False
    """Most boards do not restart when their port is opened, and so do not greet."""

    def _boot(self, done_s: float) -> Iterator[None]:
        if done_s > self.time_s:
            self._say("ESP-ROM:esp32s3-20210327", "[MSG:INFO: Connecting to STA SSID:workshop]")
            done_s += _START_UP_S
        yield from super()._boot(done_s)

    def _heeds(self, byte: int) -> bool:
        """Also heeds a status request while it homes, though it ignores a hold then, as GRBL does."""
        return byte == ord("?") or super()._heeds(byte)

    def _listed_settings(self) -> list[str]:
        return listed(
            {n: value for n, value in self.settings.items() if n in _NUMBERED or n >= 100}
        )

    def _store(self, line: str) -> None:
        # GRBL's parser drops every "/".
        if line.upper() not in ("$/STEPPING/IDLE_MS", "$STEPPINGIDLE_MS"):
            raise Refusal(3)
        self._say(f"$/stepping/idle_ms={self.settings[1]:.0f}")
