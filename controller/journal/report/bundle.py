"""Makes the zip file for a bug report, from the journal and the command log, which hold no secret."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from calibration.errors import RigError
from calibration.files import default_rig_path
from calibration.rig.file import RigFile
from controller.journal.analysis.summary import Summary
from controller.journal.command_log import log_paths
from controller.journal.reader import Entry, Reader
from controller.journal.redaction import Redactor
from controller.journal.report.html_report import as_html
from controller.journal.rig_copy import RigCopy
from controller.version import software

EVIDENCE_BYTES = 20_000_000
"""The room for pictures and serial logs, newest first. Mail takes attachments of about 25 MB."""

_README = """\
A hanoi-arm bug report.
{software}
{journal}

commands*.log  The errors and the last serial traffic of each command, set-up included
saved/         The rig that is saved now, or why it cannot be read
report.html    The period, summed up
events.jsonl   Every event, with the name of its picture and its serial log if they are here
pictures/      What the camera saw at each surprise, with all but the board painted over
serial/        The seconds before each fault: > is to the arm, < is from it, # is a note
rig.toml       The rig, without its comments and with camera addresses cut down to the host
earlier-*/     Pictures that were taken with an earlier rig, each set beside that rig

To read the pictures again:

    hanoi see --rig rig.toml pictures/*.png

No PIN or camera password is in here. Messages may name files on the computer, and a hand over
the board stays in its picture, so look through it before you send it.
"""


def as_bundle(reader: Reader, summary: Summary, rig_path: Path | None = None) -> bytes:
    """Returns a zip file of a period's report, events, pictures, serial logs and rigs."""
    with_evidence, latest_rig = [], None
    for entry in reader.entries(summary.period):
        latest_rig = entry.rig
        if entry.has_picture or entry.has_traffic:
            with_evidence.append(entry)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        writers = "; ".join(dict.fromkeys(session.software for session in summary.sessions))
        _add_station(bundle, f"The journal is for {summary.period}, from {writers}.", rig_path)
        bundle.writestr("report.html", as_html(reader, summary))
        names: dict[int, dict[str, str]] = {}
        rigs = set() if latest_rig is None else {latest_rig}
        for entry, key, name, data in _evidence(reader, with_evidence, latest_rig):
            bundle.writestr(name, data)
            names.setdefault(entry.id, {})[key] = name
            if key == "picture":
                rigs.add(entry.rig)
            if buffer.tell() > EVIDENCE_BYTES:
                break
        for rig in sorted(rigs):
            for name, data in reader.rig_files(rig).items():
                bundle.writestr(_folder(rig, latest_rig) + name, data)
        lines = (_line(each, names.get(each.id, {})) for each in reader.entries(summary.period))
        bundle.writestr("events.jsonl", "".join(lines))
    return buffer.getvalue()


def bundle_without_journal(why: Exception, rig_path: Path | None = None) -> bytes:
    """Makes a bundle for a station that has not played yet, or whose journal cannot be read."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        _add_station(bundle, f"No journal is included. {why}", rig_path)
    return buffer.getvalue()


def _add_station(bundle: zipfile.ZipFile, journal: str, rig_path: Path | None) -> None:
    bundle.writestr("README.txt", _README.format(software=software(), journal=journal))
    for path in log_paths():
        with suppress(OSError):
            bundle.writestr(path.name, path.read_bytes())
    try:
        files = RigCopy(RigFile.load(rig_path or default_rig_path())).files()
    except RigError as error:
        files = {"rig-error.txt": Redactor().text(str(error)).encode()}
    for name, data in files.items():
        bundle.writestr(f"saved/{name}", data)


def _evidence(
    reader: Reader, entries: Sequence[Entry], latest_rig: int | None
) -> Iterator[tuple[Entry, str, str, bytes]]:
    for entry in reversed(entries):
        stem = f"{entry.id:06}-{re.sub('[^a-z-]', '', entry.name)}"
        if png := reader.picture(entry):
            yield entry, "picture", f"{_folder(entry.rig, latest_rig)}pictures/{stem}.png", png
        if log := reader.traffic(entry):
            yield entry, "serial", f"serial/{stem}.txt", log


def _folder(rig: int, latest_rig: int | None) -> str:
    return "" if rig == latest_rig else f"earlier-{rig}/"


def _line(entry: Entry, files: dict[str, str]) -> str:
    time = entry.time.astimezone().isoformat(timespec="milliseconds")
    told = {"time": time, "event": entry.name, **entry.details, "message": entry.message}
    return json.dumps({**told, **files}) + "\n"
