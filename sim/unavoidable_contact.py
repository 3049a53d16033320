"""Tells contact that the controller could not have avoided from its own collisions.

A bump, or a disk that a visitor moved, excuses contact until the controller has been handed a
full picture taken since, has had time to read it, and has its tool empty and above the pegs. Lost
power excuses contact until just after it returns. A blow that was excused stays so until the tool
is clear of the pegs and the fence. A double pick jams the wider disk against its peg in an
instant, and that contact is excused for as long as it takes to feel the jaw stop early and to
open it.
"""

import math

_READING_S = 0.3
_AFTER_POWER_S = 1.0
_FREEING_S = 0.6


class Excuses:
    """Keeps track of what excuses a contact at present: a changed board, lost power or a jam."""

    def __init__(self) -> None:
        self._change: str | None = None
        self._changed_s = 0.0
        self._known_s = math.inf
        self._powerless_until_s = 0.0
        self._jammed_until_s = 0.0
        self._excused: dict[str, str] = {}

    @property
    def pending(self) -> bool:
        """Whether a change or an excused contact is waiting for the tool to be clear."""
        return bool(self._change or self._excused)

    def board_changed(self, cause: str, time_s: float) -> None:
        self._change, self._changed_s, self._known_s = cause, time_s, math.inf

    def power_changed(self, on: bool, time_s: float) -> None:
        self._powerless_until_s = time_s + _AFTER_POWER_S if on else math.inf

    def jaws_jammed(self, time_s: float) -> None:
        self._jammed_until_s = time_s + _FREEING_S

    def has_outlasted(self, strike: str, time_s: float) -> bool:
        """Says, once, that a jam has gone on too long to be excused."""
        if self._excused.get(strike) != "jam" or time_s < self._jammed_until_s:
            return False
        del self._excused[strike]
        return True

    def picture_handed_over(self, taken_s: float, time_s: float) -> None:
        """Notes that the controller has been given a picture, which may show it the change."""
        if taken_s > self._changed_s:
            self._known_s = min(self._known_s, time_s + _READING_S)

    def tool_is_clear(self, time_s: float) -> None:
        """Ends the excuses for past contacts, and for a change that the controller has seen."""
        self._excused.clear()
        if time_s >= self._known_s:
            self._change = None

    def cause_of(self, strike: str, time_s: float) -> str | None:
        """Gives what excuses a contact, or None if the controller could have avoided it."""
        if cause := "power" if time_s < self._powerless_until_s else self._change:
            self._excused[strike] = cause
        elif time_s < self._jammed_until_s and "struck the side of peg" in strike:
            self._excused[strike] = "jam"
        elif self._excused.get(strike) == "jam":
            del self._excused[strike]
        return self._excused.get(strike)
