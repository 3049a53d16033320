"""Gives GRBL's stored settings, and its status report with the fields that come only now and then."""

from collections.abc import Mapping, Sequence

from sim.devices.grbl_interpreter import Interpreter
from sim.devices.stepping import Stepping

_FRACTIONAL = (11, 12, 24, 25, 27)


def settings_from(text: str) -> dict[int, float]:
    """Parses settings that are written as `$0=10 $1=25`."""
    pairs = (word.removeprefix("$").split("=") for word in text.split())
    return {int(number): float(value) for number, value in pairs}


DEFAULT_SETTINGS = settings_from(
    "$0=10 $1=25 $2=0 $3=0 $4=0 $5=0 $6=0 $10=1 $11=0.01 $12=0.002 $13=0 $20=0 $21=0 $22=0 $23=0 "
    "$24=25 $25=500 $26=250 $27=1 $30=1000 $31=0 $32=0 $100=250 $101=250 $102=250 $110=500 $111=500 "
    "$112=500 $120=10 $121=10 $122=10 $130=200 $131=200 $132=200"
)


def listed(settings: Mapping[int, float]) -> list[str]:
    """Gives the lines of the reply to `$$`."""
    return [
        f"${number}={value:.{3 if number in _FRACTIONAL or number >= 100 else 0}f}"
        for number, value in settings.items()
    ]


class Reporter:
    """Writes the replies to `?`, and counts down to the fields that only some of them carry."""

    def __init__(self, settings: Mapping[int, float]) -> None:
        self.until_offset = self.until_overrides = 0
        """Reports still to go before the one that carries that field."""
        self._settings = settings

    def status(
        self, state: str, stepping: Stepping, gcode: Interpreter, unread: int, pins: str
    ) -> str:
        busy, mask = state not in ("Idle", "Alarm"), int(self._settings[10])
        at_mm = [
            round(mm * self._settings[100 + axis]) / self._settings[100 + axis]
            for axis, mm in enumerate(stepping.counted_mm)
        ]
        work_mm = [a - b for a, b in zip(at_mm, gcode.work_offset_mm, strict=True)]
        fields = [
            state,
            f"MPos:{self._shown(at_mm)}" if mask & 1 else f"WPos:{self._shown(work_mm)}",
        ]
        if mask & 2:
            fields.append(f"Bf:{15 - stepping.planned},{128 - unread}")
        spindle = {"M3": "S", "M4": "C", "M5": ""}[gcode.modes["spindle"]]
        fields.append(f"FS:{stepping.speed_mm_s * 60:.0f},{gcode.spindle_rpm * bool(spindle):.0f}")
        if pins:
            fields.append(f"Pn:{pins}")
        self.until_offset -= 1
        if self.until_offset < 0:
            self.until_offset = 29 if busy else 9
            self.until_overrides = self.until_overrides or 1
            fields.append(f"WCO:{self._shown(gcode.work_offset_mm)}")
        self.until_overrides -= 1
        if self.until_overrides < 0:
            self.until_overrides = 19 if busy else 9
            fields.append("Ov:100,100,100")
            if outputs := spindle + "F" * (gcode.modes["coolant"] == "M8"):
                fields.append(f"A:{outputs}")
        return f"<{'|'.join(fields)}>"

    def _shown(self, position_mm: Sequence[float]) -> str:
        scale, places = (25.4, 4) if self._settings[13] else (1, 3)
        return ",".join(f"{round(mm / scale, places) + 0.0:.{places}f}" for mm in position_mm)
