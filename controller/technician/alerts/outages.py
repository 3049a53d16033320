"""Decides when staff are to be told of trouble, and what is said. It does no I/O.

An outage begins with any trouble, and ends once the show has been well for half a minute, so a cable
that keeps dropping out is one outage and not twenty. Staff hear once of each reason in it that
needs a person, once if it lasts without one, and once when it is over.
"""

from dataclasses import dataclass, field

from calibration.messages import Message, counted, sentences
from controller.show.trouble import Trouble

PERSON_AFTER_S = 10.0
"""Somebody who is standing by has this long to deal with it, before everybody's phone rings."""
WELL_AFTER_S = 30.0


@dataclass(frozen=True)
class Alert:
    """Holds one message to staff."""

    title: str
    body: str
    is_trouble: bool = True


@dataclass
class _Outage:
    down_s: float = 0.0
    told: set[Trouble] = field(default_factory=set)


class OutageWatch:
    """Follows the show's troubles, and says when an alert is due."""

    def __init__(self) -> None:
        self._outage = _Outage()
        self._trouble: Trouble | None = None
        self._lasted_s = 0.0

    def advance(
        self, trouble: Trouble | None, elapsed_s: float, longest_down_s: float
    ) -> Alert | None:
        """Takes the show's present trouble, `elapsed_s` after the last call, and gives any alert due."""
        outage = self._outage
        if self._trouble:
            outage.down_s += elapsed_s
        self._lasted_s = self._lasted_s + elapsed_s if trouble == self._trouble else 0.0
        self._trouble, minutes = trouble, max(1, round(outage.down_s / 60))
        if trouble is None:
            return self._end(minutes) if self._lasted_s >= WELL_AFTER_S else None
        if trouble.needs_person and trouble not in outage.told and self._lasted_s >= PERSON_AFTER_S:
            outage.told.add(trouble)
            return Alert(Message("A person is needed"), trouble.message)
        if not outage.told and outage.down_s >= longest_down_s:
            outage.told.add(trouble)
            how_long = counted(
                "It has not played for a minute.", "It has not played for {count} minutes.", minutes
            )
            return Alert(Message("The show is down"), sentences(how_long, trouble.message))
        return None

    def _end(self, minutes: int) -> Alert | None:
        ended, self._outage = self._outage, _Outage()
        if not ended.told:
            return None
        how_long = counted(
            "It was down for about a minute.", "It was down for about {count} minutes.", minutes
        )
        return Alert(Message("The show is running again"), how_long, is_trouble=False)
