"""Turns the journal's last day into a file that the page can download."""

from pathlib import Path
from typing import Literal

from calibration.messages import Message
from controller.errors import InputError
from controller.journal.analysis.summary import summarise
from controller.journal.reader import reading
from controller.journal.report.bundle import as_bundle, bundle_without_journal
from controller.journal.report.html_report import as_html
from controller.journal.report.spreadsheet import as_csv
from controller.translation import ENGLISH


def export(
    journal: Path,
    form: Literal["html", "csv", "zip"],
    language: str = ENGLISH,
    rig_path: Path | None = None,
) -> bytes:
    """Makes the report, the spreadsheet or the bundle. Only the bundle can do without a journal."""
    try:
        if not journal.exists():
            raise InputError(Message("There is no report yet, because no game has been played."))
        with reading(journal) as reader:
            if form == "csv":
                return as_csv(reader.entries(reader.period()))
            summary = summarise(reader, reader.period())
            if form == "html":
                return as_html(reader, summary, language).encode()
            return as_bundle(reader, summary, rig_path)
    except InputError as error:
        if form != "zip":
            raise
        return bundle_without_journal(error, rig_path)
