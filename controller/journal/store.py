"""Writes the journal's file, and keeps it within its size. For one thread only."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from pathlib import Path

from controller.journal import schema
from controller.journal.rig_copy import RigCopy
from controller.journal.schema import DamagedError, Kind

LEAST_FREE_BYTES = 100_000_000
"""With less on the disk no picture is stored: the rig and the stop's latch need room too."""
MOST_TRAFFIC_LOGS = 200

_PICTURES_SHARE = 0.5
_ROW_OVERHEAD_BYTES = 100
_PAGES_TO_SPARE = 8


@dataclass
class Session:
    """Describes one run of the program. Each `_at` is a Unix time, and `_t_s` counts from its start."""

    id: int
    started_at: float
    last_at: float
    last_t_s: float
    closed: bool
    simulated: bool
    arm: str
    software: str


@dataclass(frozen=True)
class Row:
    """Holds an event that is ready to be written."""

    rig: RigCopy
    at: float
    t_s: float
    name: str
    message: str
    details_json: str
    png: bytes = b""
    zlib_traffic: bytes = b""

    @property
    def size_bytes(self) -> int:
        parts = (self.message.encode(), self.details_json, self.png, self.zlib_traffic)
        return sum(map(len, parts)) + _ROW_OVERHEAD_BYTES


class Store:
    """Appends rows to a journal, and deletes the oldest to keep it within `cap_bytes`."""

    def __init__(self, path: Path, cap_bytes: int) -> None:
        self._path = path
        self._cap_bytes = cap_bytes
        self._database: sqlite3.Connection | None = None
        self._checked = False
        self._session_id = 0

    def append(self, session: Session, rows: Sequence[Row]) -> None:
        """Writes all the rows or none. After any error the next call opens the file afresh."""
        self._session_id = session.id
        try:
            database = self._database or self._open()
            with database:
                database.execute(
                    "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    astuple(session),
                )
                self._insert(database, session, rows)
        except Exception:
            self.close()
            raise

    def set_aside(self) -> Path:
        """Renames the file, with any half-made write that belongs to it."""
        stamp = datetime.now().strftime("%Y-%m-%d-%H%M%S-%f")
        aside = self._path.with_name(f"{self._path.stem}-damaged-{stamp}{self._path.suffix}")
        with suppress(FileNotFoundError):
            Path(f"{self._path}-journal").rename(f"{aside}-journal")
        return self._path.rename(aside)

    def close(self) -> None:
        """Closes the file. The next `append` opens it again."""
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if self._path.is_dir():
            raise IsADirectoryError(0, "It is a folder")
        if schema.kind_of(self._path) is Kind.OTHER:
            raise DamagedError("it has lost its header")
        self._database = database = schema.connect(self._path, may_create=True)
        if not database.execute("PRAGMA application_id").fetchone()[0]:
            schema.create_tables(database)
        elif not self._checked:
            schema.check_whole(database)
        self._checked = True
        database.execute("PRAGMA cache_size = -500")  # In kB. We only ever append.
        return database

    def _insert(self, database: sqlite3.Connection, session: Session, rows: Sequence[Row]) -> None:
        rig_ids = {rig: self._rig_id(database, rig) for rig in dict.fromkeys(r.rig for r in rows)}
        if sum(len(row.png) for row in rows) > _PICTURES_SHARE * self._cap_bytes:
            rows = [replace(row, png=b"") for row in rows]  # They would push everything else out.
        self._make_room(database, sum(row.size_bytes for row in rows), list(rig_ids.values()))
        for row in rows:
            event = database.execute(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(session.id, rig_ids[row.rig], row.at, row.t_s),
                    *(row.name, row.message, row.details_json),
                ),
            ).lastrowid
            if row.png and shutil.disk_usage(self._path.parent).free > LEAST_FREE_BYTES:
                database.execute("INSERT INTO pictures VALUES (?, ?)", (event, row.png))
            if row.zlib_traffic:
                database.execute("INSERT INTO traffic VALUES (?, ?)", (event, row.zlib_traffic))
                database.execute(
                    "DELETE FROM traffic WHERE event <= "
                    "(SELECT event FROM traffic ORDER BY event DESC LIMIT 1 OFFSET ?)",
                    (MOST_TRAFFIC_LOGS,),
                )

    def _rig_id(self, database: sqlite3.Connection, rig: RigCopy) -> int:
        known = database.execute("SELECT id FROM rigs WHERE digest = ?", (rig.digest,)).fetchone()
        if known:
            return int(known[0])
        files = rig.files()
        self._make_room(database, sum(map(len, files.values())), None)
        rig_id = database.execute("INSERT INTO rigs VALUES (NULL, ?)", (rig.digest,)).lastrowid
        database.executemany(
            "INSERT INTO rig_files VALUES (?, ?, ?)", [(rig_id, *file) for file in files.items()]
        )
        return int(rig_id or 0)

    def _make_room(
        self, database: sqlite3.Connection, coming_bytes: int, rigs_in_use: list[int] | None
    ) -> None:
        """Deletes the oldest pictures and events until the new rows will fit.

        The file never shrinks, but its pages are used again.
        """

        def number(query: str) -> int:
            return int(database.execute(query).fetchone()[0] or 0)

        page_bytes = number("PRAGMA page_size")
        room_pages = (self._cap_bytes - 1.25 * coming_bytes) // page_bytes - _PAGES_TO_SPARE
        while number("PRAGMA page_count") - number("PRAGMA freelist_count") > room_pages:
            if number("SELECT sum(length(png)) FROM pictures") > _PICTURES_SHARE * self._cap_bytes:
                database.execute(
                    "DELETE FROM pictures WHERE event = (SELECT min(event) FROM pictures)"
                )
                continue
            oldest, newest = (number(f"SELECT {end}(id) FROM events") for end in ("min", "max"))
            if not newest:
                return
            database.execute(
                "DELETE FROM events WHERE id <= ?", (oldest + (newest - oldest) // 50,)
            )
            database.execute(
                "DELETE FROM sessions WHERE id != ? AND id NOT IN (SELECT DISTINCT session FROM events)",
                (self._session_id,),
            )
            if rigs_in_use is not None:
                marks = ", ".join("?" * len(rigs_in_use))
                database.execute(
                    f"DELETE FROM rigs WHERE id NOT IN ({marks}) "
                    "AND id NOT IN (SELECT DISTINCT rig FROM events)",
                    rigs_in_use,
                )
