"""Reads a journal, a little at a time, so that a show that is writing it is never kept waiting."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from calibration.messages import Message
from controller.errors import InputError
from controller.journal import schema, validation
from controller.journal.schema import Kind
from controller.journal.store import Session

_PAGE_EVENTS = 2000
_ENTRIES = (
    "SELECT id, session, rig, at, t_s, name, message, details, "
    "id IN (SELECT event FROM pictures), id IN (SELECT event FROM traffic) FROM events"
)


@dataclass(frozen=True)
class Entry:
    """Holds one event as it was read from the journal."""

    id: int
    session: int
    rig: int
    at: float
    t_s: float
    name: str
    message: str
    details: dict[str, Any]
    has_picture: bool = False
    has_traffic: bool = False
    translations: Mapping[str, str] = field(default_factory=dict)
    """The message in other languages, by their codes."""

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.at)


@dataclass(frozen=True)
class Period:
    """Spans whole days in local time, with both ends included."""

    first: date
    last: date

    @property
    def start_at(self) -> float:
        return datetime.combine(self.first, time()).timestamp()

    @property
    def end_at(self) -> float:
        return datetime.combine(self.last + timedelta(1), time()).timestamp()

    def __str__(self) -> str:
        return str(self.last) if self.first == self.last else f"{self.first} to {self.last}"


class Reader:
    """Answers questions about a journal. Get one from `reading`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def period(self, last: date | None = None, days: int = 1) -> Period:
        """Gives so many days, ending with `last` or else with the day of the latest event."""
        first = last
        if last is None:
            latest = self._rows(
                "SELECT at, CASE WHEN simulated THEN started_at ELSE at END FROM events "
                "JOIN sessions ON sessions.id = session WHERE name != 'heat' "
                "ORDER BY events.id DESC LIMIT 1"
            )
            # A simulated day begins whenever somebody starts it, and may well cross midnight.
            last, first = map(date.fromtimestamp, latest[0]) if latest else (date.today(),) * 2
        return Period(min(first or last, last - timedelta(days - 1)), last)

    def whole_period(self) -> Period | None:
        """Returns the days from the first event to the last, or None if there is no event."""
        ends = self._rows("SELECT min(at), max(at) FROM events")[0]
        return Period(*map(date.fromtimestamp, ends)) if ends[0] is not None else None

    def last_at(self) -> float:
        """Returns the Unix time at which the journal was last written, or 0."""
        return float(self._rows("SELECT max(last_at) FROM sessions")[0][0] or 0)

    def sessions(self, period: Period) -> list[Session]:
        """Gives the runs of the program in the order of their events, which no clock can upset."""
        query = (
            "SELECT sessions.* FROM sessions LEFT JOIN ("
            "SELECT session, min(id) AS first FROM events WHERE at >= ?1 AND at < ?2 GROUP BY 1"
            ") ON session = sessions.id WHERE first OR (last_at >= ?1 AND started_at < ?2) "
            "ORDER BY first, sessions.id"
        )
        return [Session(*row[:8]) for row in self._rows(query, period.start_at, period.end_at)]

    def entries(self, period: Period) -> Iterator[Entry]:
        """Yields the period's events in the order in which they were written."""
        within = (period.start_at, period.end_at)
        query = "SELECT min(id), max(id) FROM events WHERE at >= ? AND at < ?"
        first, last = self._rows(query, *within)[0]
        query = f"{_ENTRIES} WHERE id BETWEEN ? AND ? AND +at >= ? AND +at < ? ORDER BY id LIMIT ?"
        while rows := self._rows(query, first, last, *within, _PAGE_EVENTS):
            yield from map(_entry, rows)
            first = rows[-1][0] + 1

    def phase_before(self, period: Period, session: Session) -> Entry | None:
        """Finds what a session that began earlier was doing as the period began."""
        if session.started_at >= period.start_at:
            return None
        query = f"{_ENTRIES} WHERE at < ? AND session = ? AND name = 'phase' ORDER BY id DESC"
        found = self._rows(f"{query} LIMIT 1", period.start_at, session.id)
        return _entry(found[0]) if found else None

    def picture(self, entry: Entry) -> bytes:
        """Returns an event's PNG, which is empty if none was kept."""
        found = self._rows("SELECT png FROM pictures WHERE event = ?", entry.id)
        return bytes(found[0][0]) if found else b""

    def traffic(self, entry: Entry) -> bytes:
        """Returns an event's serial log, which is empty if none was kept."""
        found = self._rows("SELECT zlib_text FROM traffic WHERE event = ?", entry.id)
        return zlib.decompress(found[0][0]) if found else b""

    def rig_files(self, rig: int) -> dict[str, bytes]:
        """Returns the files of a rig that the journal has kept, by name."""
        return dict(self._rows("SELECT name, data FROM rig_files WHERE rig = ?", rig))

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()


def _entry(row: tuple[Any, ...]) -> Entry:
    id_, session, rig, at, t_s, name, message, details, has_picture, has_traffic = row
    if (details := validation.sound_details(details)) is None:
        name, message, details = "warning", f"Event {id_} ({name}) cannot be read: {message}", {}
    said = details.pop(schema.TRANSLATIONS, None) or {}
    return Entry(id_, session, rig, at, t_s, name, message, details, has_picture, has_traffic, said)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Opens a journal without changing it. Raises `InputError` if it cannot be read, then or later."""
    try:
        kind = schema.kind_of(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check who may read it.") from None
    if kind is Kind.ABSENT:
        absent = InputError(Message("There is no journal at {path}.", path=path))
        absent.add_note(
            "`hanoi show` and `hanoi run` write one. To try the report, run `hanoi run --sim so101 "
            "--speed max --games 20 --journal day.sqlite`, then `hanoi report --journal day.sqlite`."
        )
        raise absent
    if kind is Kind.OTHER:
        raise InputError(f"{path} is not a journal, or is badly damaged. Name one with --journal.")
    try:
        with closing(schema.connect(path)) as database:
            database.execute("PRAGMA query_only = ON")
            schema.check_whole(database)
            if odd := validation.odd_row(database):
                raise InputError(
                    f"In {path}, {odd} holds a value that hanoi-arm never writes. Delete that row "
                    "with `sqlite3`, or move the file away so that a new one is begun."
                )
            yield Reader(database)
    except (sqlite3.Error, zlib.error) as error:
        is_damaged = not isinstance(error, sqlite3.Error) or schema.is_damage(error)
        step = (
            "It is damaged: the next show sets it aside, and begins a new one."
            if is_damaged
            else "Close whatever else has it open, and try again."
        )
        raise InputError(f"Cannot read the journal {path} ({error}). {step}") from None
