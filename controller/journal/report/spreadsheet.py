"""Writes events as CSV in which nothing can pass for a formula or be mistaken for a date."""

import csv
import io
import json
import re
from collections.abc import Iterable

from controller.journal.reader import Entry

_DETAILS = (
    "game",
    "disk",
    "from",
    "to",
    "attempts",
    "seconds",
    "phase",
    "cause",
    "reason",
    "state",
)
# Where a list is separated by semicolons, a spreadsheet starts a new cell at each, quoted or not.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def as_csv(entries: Iterable[Entry]) -> bytes:
    """Returns a spreadsheet with a row for each event."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(("time", "event", *_DETAILS, "hottest_c", "message"))
    for entry in entries:
        heat_c = [each for each in entry.details.get("temperatures_c") or () if each is not None]
        values = (entry.name, *map(entry.details.get, _DETAILS), max(heat_c, default=None))
        table.writerow((f"{entry.time:%Y-%m-%d %H:%M:%S}", *map(_cell, (*values, entry.message))))
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel guesses a code page.


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    # A state stays in its JSON form, because 3/2/1 is a date to a spreadsheet.
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return _FORMULA.sub(r"\1'", re.sub(r"[\x00-\x1f\x7f]", " ", text))
