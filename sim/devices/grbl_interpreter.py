"""Keeps GRBL's G-code state: the modes, offsets and outputs that a reset forgets."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.devices.grbl_words import Refusal, Words

_AT_RESET = {
    "motion": "G0",
    "system": "G54",
    "plane": "G17",
    "units": "G21",
    "distance": "G90",
    "rate": "G94",
    "spindle": "M5",
    "coolant": "M9",
}


@dataclass(frozen=True)
class Order:
    """Holds what a valid line asks for, besides a change of modes."""

    target_mm: list[float] | None = None
    feed_mm_min: float = 0.0
    offset_mm: list[float] | None = None
    dwell_s: float | None = None


class Interpreter:
    """Checks each line of G-code against the present modes, and then adopts it."""

    def __init__(self, stored_offset_mm: Sequence[float]) -> None:
        self.modes = dict(_AT_RESET)
        self.feed_mm_min = 0.0
        self.spindle_rpm = 0.0
        self.g92_mm = [0.0, 0.0, 0.0]
        self._stored_offset_mm = stored_offset_mm

    @property
    def work_offset_mm(self) -> list[float]:
        return [a + b for a, b in zip(self._stored_offset_mm, self.g92_mm, strict=True)]

    def described(self) -> str:
        """Gives the reply to `$G`."""
        modes = " ".join(self.modes[group] for group in _AT_RESET)
        return f"[GC:{modes} T0 F{self.feed_mm_min:.0f} S{self.spindle_rpm:.0f}]"

    def check(self, words: Words, at_mm: Sequence[float], *, jog: bool = False) -> Order:
        """Gives what a line asks for, or raises `Refusal`.

        It changes nothing, since a refused line must leave no trace.
        """
        modes, once = self.modes | words.codes, words.codes.get("once")
        scale = 25.4 if modes["units"] == "G20" else 1.0
        given = [words.values[a] * scale if a in words.values else None for a in "XYZ"]
        feed = words.values["F"] * scale if "F" in words.values else self.feed_mm_min * (not jog)
        if jog and (set(words.codes) - {"units", "distance", "once"} or once not in (None, "G53")):
            raise Refusal(16)
        if once == "G4" and "P" not in words.values:
            raise Refusal(28)
        if set(words.values) - set("FNSTXYZ") - ({"P"} if once == "G4" else set()):
            raise Refusal(36)
        motion = "G1" if jog else modes["motion"]
        if words.has_axes and motion == "G80":
            raise Refusal(31)  # Even if they are a G92's.
        if once == "G92":
            return Order(feed_mm_min=feed, offset_mm=self._offset_mm(given, at_mm))
        if words.has_axes and motion not in ("G0", "G1"):
            raise Refusal(35)
        if motion == "G1" and not feed and (jog or words.has_axes or "motion" in words.codes):
            raise Refusal(22)
        origin_mm = at_mm if modes["distance"] == "G91" else self.work_offset_mm
        target_mm = [
            now if value is None else value + origin * (once != "G53")
            for value, now, origin in zip(given, at_mm, origin_mm, strict=True)
        ]
        return Order(
            target_mm if words.has_axes else None,
            feed,
            [0.0, 0.0, 0.0] if once == "G92.1" else None,
            words.values.get("P"),
        )

    def switches_an_output(self, words: Words) -> bool:
        spindle = words.values.get("S", self.spindle_rpm) != self.spindle_rpm
        return spindle or any(
            words.codes.get(group, self.modes[group]) != self.modes[group]
            for group in ("spindle", "coolant")
        )

    def adopt(self, words: Words, order: Order) -> None:
        """Takes on the modes, the feed and the offset of a line that has passed `check`."""
        self.modes |= {group: code for group, code in words.codes.items() if group in _AT_RESET}
        self.feed_mm_min = order.feed_mm_min
        self.spindle_rpm = words.values.get("S", self.spindle_rpm)
        self.g92_mm = order.offset_mm or self.g92_mm

    def outputs_off(self) -> None:
        self.modes |= {"spindle": "M5", "coolant": "M9"}

    def _offset_mm(self, given: list[float | None], at_mm: Sequence[float]) -> list[float]:
        if given == [None] * 3:
            raise Refusal(26)
        return [
            old if value is None else now - stored - value
            for value, now, stored, old in zip(
                given, at_mm, self._stored_offset_mm, self.g92_mm, strict=True
            )
        ]
