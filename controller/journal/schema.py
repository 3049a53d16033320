"""Defines the journal's format, and tells a journal from other files without changing them.

Every event is one row, so a new kind of event needs no new format. A rollback journal, and not a
write-ahead log, keeps everything in the one file that a user will copy.
"""

import sqlite3
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

from controller.errors import InputError
from controller.show import events

FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"Hnoi")
_BUSY_WAIT_S = 5.0
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
"""The last is what a missing table gives."""

_TABLES = """
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY, started_at REAL NOT NULL, last_at REAL NOT NULL,
    last_t_s REAL NOT NULL, closed INTEGER NOT NULL, simulated INTEGER NOT NULL,
    arm TEXT NOT NULL, software TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS rigs (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS rig_files (
    rig INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE, name TEXT NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (rig, name));
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, session INTEGER NOT NULL, rig INTEGER, at REAL NOT NULL,
    t_s REAL NOT NULL, name TEXT NOT NULL, message TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS events_by_time ON events (at);
CREATE TABLE IF NOT EXISTS pictures (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, png BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS traffic (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, zlib_text BLOB NOT NULL);
"""

FAULTS = tuple(name.value for name in events.names_of(events.Kind.FAULT))
TRANSLATIONS = "translations"
"""The key in an event's details under which its message is kept in other languages."""
_VIEWS = {
    "games": (("solved",), ("game", "mode", "moves", "shortest")),
    "moves": (("move",), ("disk", "from", "to", "attempts", "seconds", "state")),
    "readings": (("reading",), ("reason", "state")),
    "faults": (FAULTS, ("cause", "disk", "from", "to")),
    "heat": (("heat",), ("temperatures_c", "bad_exchanges")),
}
"""For people with an SQL prompt: the events in each, and the details that become its columns."""


class Kind(Enum):
    """Says what is at a path: nothing, a journal, or some other file."""

    ABSENT = auto()
    JOURNAL = auto()
    OTHER = auto()


class DamagedError(sqlite3.DatabaseError):
    """Says that the file is damaged, where SQLite itself raised no error."""


class NewerJournalError(InputError):
    """Says that a later release wrote the file, so that it may be neither read nor changed."""

    def __init__(self, path: Path, version: int) -> None:
        super().__init__(
            f"{path} is in format {version}, from a newer hanoi-arm; this one knows format "
            f"{FORMAT_VERSION}. Upgrade hanoi-arm. The file has not been changed."
        )


def is_surprise(name: str, details: Mapping[str, object]) -> bool:
    """Says whether an event is a surprise, which the report lists with its message."""
    if name == "resting":
        return details.get("cause") != "closed"
    return name in (*FAULTS, "warning") or "error" in details


def kind_of(path: Path) -> Kind:
    """Tells a journal by its header. Raises `NewerJournalError`, or `OSError` if it is unreadable."""
    if not path.exists():
        return Kind.ABSENT
    if not path.is_file():
        return Kind.OTHER
    # Asked of SQLite, and not read by hand: closing any descriptor of a file drops every POSIX lock
    # that this process has on it. `immutable` takes no lock and rolls nothing back.
    try:
        database = sqlite3.connect(f"{_uri(path)}?immutable=1", uri=True)
    except sqlite3.OperationalError:
        path.open("rb").close()  # For an error that names the cause.
        return Kind.OTHER
    try:
        database.execute("PRAGMA writable_schema = ON")  # Or a file that was cut short is refused.
        ours = database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
        version = database.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError:
        return Kind.OTHER
    finally:
        database.close()
    if ours and version > FORMAT_VERSION:
        raise NewerJournalError(path, version)
    if ours:
        return Kind.JOURNAL
    return Kind.OTHER if path.stat().st_size else Kind.ABSENT


def connect(path: Path, *, may_create: bool = False) -> sqlite3.Connection:
    """Opens the file. Even a reader may have to roll back a write that a kill cut short."""
    uri = f"{_uri(path)}?mode={'rwc' if may_create else 'rw'}"
    database = sqlite3.connect(uri, _BUSY_WAIT_S, uri=True)
    database.execute("PRAGMA foreign_keys = ON")
    return database


def create_tables(database: sqlite3.Connection) -> None:
    """Makes an empty database into a journal."""
    marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
    views = "".join(_view(name, *contents) for name, contents in _VIEWS.items())
    database.executescript(f"BEGIN IMMEDIATE; {marks} {_TABLES} {views} COMMIT;")


def check_whole(database: sqlite3.Connection) -> None:
    """Raises if the file is damaged. A query that met a spoilt page might just end early."""
    if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise DamagedError("its pages do not add up")


def is_damage(error: Exception) -> bool:
    """Tells damage from a full disk, a lock or a lack of permission, which may pass."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, DamagedError) or code in _DAMAGE_CODES


def _uri(path: Path) -> str:
    # The empty host is spelt out for the sake of a Windows share, whose own would be refused.
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _view(name: str, names: tuple[str, ...], keys: tuple[str, ...]) -> str:
    columns = "".join(f"json_extract(details, '$.{key}') AS \"{key}\", " for key in keys)
    return (
        f"CREATE VIEW IF NOT EXISTS {name} AS SELECT id, session, "
        f"datetime(at, 'unixepoch', 'localtime') AS time, name, {columns}message "
        f"FROM events WHERE name IN ({', '.join(map(repr, names))});"
    )
