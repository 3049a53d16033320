"""`hanoi report`."""

import os
import sys
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from calibration.files import write_atomically
from controller.cli.desktop import open_on_desktop
from controller.cli.exits import writing
from controller.errors import InputError
from controller.puzzle.wording import quoted

_MOST_DAYS = 366
_YEARS = range(1972, 3000)

JournalOption = Annotated[
    Path | None,
    typer.Option(
        "--journal",
        metavar="FILE",
        help="The journal's file. By default it is the real station's, which a simulation never "
        "writes to.",
    ),
]


def report(
    journal: JournalOption = None,
    day: Annotated[
        str | None,
        typer.Option(
            metavar="YYYY-MM-DD", help="The day to report on. By default, the last in the journal."
        ),
    ] = None,
    days: Annotated[
        int,
        typer.Option(
            min=1, max=_MOST_DAYS, metavar="N", help="How many days to cover, ending with that day."
        ),
    ] = 1,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write the report to this web page. If you name no file at all, one is made and "
            "opened.",
        ),
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write every event to this file, for a spreadsheet."),
    ] = None,
    bundle: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a zip file for a bug report.")
    ] = None,
    language: Annotated[
        str, typer.Option(metavar="CODE", help="The report's language, such as zh.")
    ] = "en",
) -> None:
    """Report how a day went: failed moves, speed, heat, time lost, and any peg that is drifting."""
    last_day = _read_day(day) if day is not None else None
    for flag, path, suffixes in (
        ("--html", html, (".html", ".htm")),
        ("--csv", csv, (".csv",)),
        ("--bundle", bundle, (".zip",)),
    ):
        # So that no slip can overwrite a rig or the journal itself.
        if path and (path.suffix.lower() not in suffixes or _is_same(path, journal)):
            raise InputError(f"{flag} cannot be {path}. Name a new file ending in {suffixes[0]}.")

    from controller.journal.analysis.summary import summarise
    from controller.journal.reader import reading
    from controller.journal.report.bundle import as_bundle, bundle_without_journal
    from controller.journal.report.html_report import as_html
    from controller.journal.report.spreadsheet import as_csv
    from controller.journal.report.wording import summary_lines
    from controller.station.journalling import default_journal_path
    from controller.translation import languages, use_added_languages

    use_added_languages(default_journal_path().parent)
    if language not in languages():
        raise InputError(
            f"--language cannot be {quoted(language)}. Choose {' or '.join(languages())}."
        )
    with ExitStack() as opened:
        try:
            reader = opened.enter_context(reading(journal or default_journal_path()))
            period = reader.period(last_day, days)
            summary = summarise(reader, period)
            if not summary.sessions:
                whole = reader.whole_period()
                step = f"It covers {whole}: choose another --day." if whole else "It is empty."
                raise InputError(f"The journal has nothing for {period}. {step}")
        except InputError as error:
            if not bundle or html or csv or journal or day:
                raise
            print(f"Wrote {_write(bundle, bundle_without_journal(error))}, with no journal in it.")
            return
        is_unnamed = not (html or csv or bundle)
        if is_unnamed:
            html = Path(f"hanoi-report-{period}.html".replace(" ", "-"))
        written = []
        if html:
            written.append(_write(html, as_html(reader, summary, language).encode()))
        if csv:
            written.append(_write(csv, as_csv(reader.entries(period))))
        if bundle:
            written.append(_write(bundle, as_bundle(reader, summary)))
    print(*summary_lines(summary), *(f"Wrote {path}" for path in written), sep="\n")
    if is_unnamed and sys.stdout.isatty():
        open_on_desktop(written[0].resolve().as_uri())


def _read_day(text: str) -> date:
    try:
        if (day := date.fromisoformat(text.strip())).year in _YEARS:
            return day
    except ValueError:
        pass
    raise InputError(f"--day cannot be {quoted(text)}. Write a date such as {date.today()}.")


def _is_same(path: Path, journal: Path | None) -> bool:
    return journal is not None and os.path.realpath(path) == os.path.realpath(journal)


def _write(path: Path, data: bytes) -> Path:
    with writing(path):
        write_atomically(path, data)
    return path
