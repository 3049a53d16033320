"""Makes the show's events, status and running totals known."""

from dataclasses import replace
from itertools import count
from typing import Any

from controller.show.events import Event, EventName, Kind, Listener, Tally
from controller.show.status import Phase, Status
from controller.vision.reading import Image

_NEWS_KEPT = 8


class Publisher:
    """Keeps the status and passes events on. Only the control thread writes, and any may read."""

    def __init__(self, listener: Listener, status: Status) -> None:
        self.status = status
        self.tally = Tally()
        self._listener = listener
        self._numbers = count(1)

    def tell(
        self, name: EventName, message: str, frame: Image | None = None, /, **details: Any
    ) -> None:
        """Makes an event and announces it."""
        self.announce(Event(name, message, details, frame))

    def announce(self, event: Event) -> None:
        """Counts an event, adds it to the news, and passes it to the listener."""
        self.tally.recoveries += Kind.RECOVERY in event.kinds
        self.tally.help_requests += event.name == EventName.HELP
        if not event.is_routine:
            item = (next(self._numbers), replace(event, frame=None))
            self.update(news=(*self.status.news[1 - _NEWS_KEPT :], item))
        self._listener(event)

    def update(self, **changes: Any) -> None:
        """Changes those fields of the status."""
        self.status = replace(self.status, **changes)

    def enter(self, phase: Phase, cause: str | None = None, **changes: Any) -> bool:
        """Enters a phase, and says whether that is a change."""
        is_new = (phase, cause) != (self.status.phase, self.status.cause)
        if is_new:
            lapsed = dict.fromkeys(("help", "notice", "countdown_s"))
            self.update(phase=phase, cause=cause, **lapsed | changes)
            self.tell(EventName.PHASE, f"The show is {phase}.", phase=phase, cause=cause)
        return is_new
