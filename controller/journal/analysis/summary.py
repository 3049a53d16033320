"""Sums up a period in one pass over its events."""

from collections import Counter, deque
from dataclasses import dataclass, field

from controller.journal.analysis.drift import DriftFinding, findings
from controller.journal.analysis.tries import FirstTries, Rate, Try
from controller.journal.analysis.uptime import Interval, Standing, Uptime
from controller.journal.reader import Entry, Period, Reader
from controller.journal.schema import is_surprise
from controller.journal.store import Session

_SURPRISES_LISTED = 50
_PICTURES_SHOWN = 12


@dataclass
class Summary:
    """Holds all that the report says of a period."""

    period: Period
    sessions: list[Session]
    games: int = 0
    moves: int = 0
    moves_s: list[tuple[float, float]] = field(default_factory=list)
    """When each move ended, and how long it took."""
    heat_c: list[tuple[float, list[float]]] = field(default_factory=list)
    heat_warnings_c: list[tuple[float, float]] = field(default_factory=list)
    """When the arm rested for heat, and how hot it was. That may fall between two of `heat_c`."""
    readings: Counter[str] = field(default_factory=Counter)
    surprises: Counter[str] = field(default_factory=Counter)
    latest_surprises: deque[Entry] = field(default_factory=lambda: deque(maxlen=_SURPRISES_LISTED))
    latest_pictures: deque[Entry] = field(default_factory=lambda: deque(maxlen=_PICTURES_SHOWN))
    unrecorded: int = 0
    tries: list[Try] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    findings: list[DriftFinding] = field(default_factory=list)

    @property
    def first_tries(self) -> Rate:
        return Rate.of(each.missed is not None for each in self.tries)

    @property
    def is_simulated(self) -> bool:
        return any(session.simulated for session in self.sessions)

    def time_s(self, standing: Standing) -> float:
        """Returns how long the show was running, down or off."""
        return sum(
            interval.duration_s for interval in self.intervals if interval.standing is standing
        )

    def downtime(self) -> list[tuple[str, list[float]]]:
        """Gives each cause with the length of each of its intervals, the costliest first."""
        causes: dict[str, list[float]] = {}
        for interval in self.intervals:
            if interval.standing is Standing.DOWN:
                causes.setdefault(interval.cause, []).append(interval.duration_s)
        return sorted(causes.items(), key=lambda cause: -sum(cause[1]))

    def take_in(self, entry: Entry) -> None:
        """Adds one event to the counts."""
        self.games += entry.name == "solved"
        self.moves += entry.name == "move"
        match entry.name, entry.details:
            case "move", {"seconds": int(seconds) | float(seconds)}:
                self.moves_s.append((entry.at, seconds))
            case "heat", {"temperatures_c": [*heat_c]} if heat_c and None not in heat_c:
                self.heat_c.append((entry.at, heat_c))
            case _, {"temperature_c": int(hottest_c) | float(hottest_c)}:
                self.heat_warnings_c.append((entry.at, hottest_c))
            case "reading", {"reason": str(reason)}:
                self.readings[reason] += 1
            case "unrecorded", {"events": int(events)}:
                self.unrecorded += events
        if is_surprise(entry.name, entry.details):
            self.surprises[entry.name] += 1
            self.latest_surprises.append(entry)
        if entry.has_picture:
            self.latest_pictures.append(entry)


def summarise(reader: Reader, period: Period) -> Summary:
    """Reads a period's events, and sums them up."""
    summary = Summary(period, reader.sessions(period))
    first_tries, uptime = FirstTries(), Uptime(period, summary.sessions)
    for session in summary.sessions:
        if phase := reader.phase_before(period, session):
            uptime.take_in(phase)
    for entry in reader.entries(period):
        summary.take_in(entry)
        first_tries.take_in(entry)
        uptime.take_in(entry)
    summary.tries, summary.intervals = first_tries.tries, uptime.finish()
    summary.findings = findings(summary.tries)
    return summary
