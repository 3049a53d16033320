"""Finds what hanoi-arm never writes. SQLite keeps whatever a person or a failing card puts in it."""

import json
import sqlite3
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

# Text and blobs sort after every number, so a range is also a test of type.
_TIME = "BETWEEN 0 AND 32e9"
_ID = "BETWEEN 0 AND 1e18"
_SOUND_ROWS = {
    "sessions": f"started_at {_TIME} AND last_at {_TIME} AND last_t_s {_TIME} "
    "AND typeof(software) = 'text' AND typeof(arm) = 'text'",
    "events": f"id {_ID} AND rig {_ID} AND at {_TIME} AND t_s {_TIME} "
    "AND typeof(name) = 'text' AND typeof(message) = 'text'",
    "pictures": "typeof(png) = 'blob'",
    "traffic": "typeof(zlib_text) = 'blob'",
    "rig_files": "typeof(data) = 'blob' AND typeof(name) = 'text' AND name GLOB 'rig*' "
    "AND name NOT GLOB '*..*'",
}

_Measure = Annotated[float, Field(ge=-1e9, le=1e9)]


class _Details(BaseModel):
    """Checks the details that a report does sums with, or looks up."""

    model_config = ConfigDict(strict=True)

    cause: str | None = None
    seconds: _Measure | None = None
    temperature_c: _Measure | None = None
    translations: dict[str, str] | None = None
    temperatures_c: list[_Measure | None] | None = None


def odd_row(database: sqlite3.Connection) -> str | None:
    """Names the first row that holds a value that is never written, or returns None."""
    for table, is_sound in _SOUND_ROWS.items():
        query = f"SELECT rowid FROM {table} WHERE ({is_sound}) IS NOT 1 LIMIT 1"
        for (row,) in database.execute(query).fetchall():
            return f"row {row} of `{table}`"
    return None


def sound_details(text: str) -> dict[str, Any] | None:
    """Parses an event's details, or returns None if a report could not use them."""
    try:
        _Details.model_validate_json(text)
    except ValidationError:
        return None
    return dict(json.loads(text))
