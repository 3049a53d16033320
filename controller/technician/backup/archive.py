"""Defines what a backup holds, and writes one.

A backup is a zip file with a manifest. Every other member has one of a few known names, each with
a largest size, and restoring accepts nothing else.
"""

import hashlib
import re
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated

from pydantic import BaseModel, Field

from calibration.errors import RigError
from calibration.files import stop_latch_path
from calibration.messages import Message
from calibration.rig.file import LARGEST_FILE_BYTES, RigFile
from calibration.rig.store import draft_path
from calibration.rig_history import earlier_rigs
from controller.catalogues import LARGEST_CATALOGUE_BYTES, parse_catalogue
from controller.control.latch import Latch
from controller.errors import InputError
from controller.journal import schema
from controller.technician.alerts.delivery import ALERTS_FILE, LARGEST_ALERTS_BYTES, parse_addresses
from controller.technician.branding import LARGEST_LOGO_BYTES, LOGO_FILE, logo_png
from controller.technician.settings import LARGEST_SETTINGS_BYTES, SETTINGS_FILE, Settings
from controller.translation import ADDED_FOLDER, language_files, language_of
from controller.version import version

FORMAT_VERSION = 1
MANIFEST = "hanoi-backup.json"
RIG, DRAFT, PICTURES, EARLIER = "rig.toml", "rig-draft.toml", "rig-pictures", "rig-earlier"
JOURNAL, PIN = "journal.sqlite", "pin"
LARGEST_BACKUP_BYTES = 2_000_000_000
MOST_MEMBERS = 1000

_EARLIER_RIGS_KEPT = 30
_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,80}"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\.\w+", re.IGNORECASE)
_LARGEST_BYTES = {
    re.escape(MANIFEST): 4096,
    re.escape(RIG): LARGEST_FILE_BYTES,
    re.escape(DRAFT): LARGEST_FILE_BYTES,
    rf"{EARLIER}/{_NAME}\.toml": LARGEST_FILE_BYTES,
    rf"{PICTURES}/{_NAME}\.png": 50_000_000,
    re.escape(SETTINGS_FILE): LARGEST_SETTINGS_BYTES,
    re.escape(LOGO_FILE): LARGEST_LOGO_BYTES,
    rf"{ADDED_FOLDER}/{_NAME}\.(po|PO)": LARGEST_CATALOGUE_BYTES,
    re.escape(ALERTS_FILE): LARGEST_ALERTS_BYTES,
    PIN: 1024,
    re.escape(JOURNAL): 1_000_000_000,
}


class Manifest(BaseModel, frozen=True):
    """Says when and by what a backup was made, and whether its station was stopped or paused."""

    format: int
    made: datetime
    software: Annotated[str, Field(max_length=200)]
    simulated: bool
    stopped: bool
    paused: bool


@dataclass(frozen=True)
class Places:
    """Says where a station keeps its files."""

    folder: Path
    rig: Path | None
    """None for a simulated station, whose rig is made afresh at each start."""
    journal: Path

    @property
    def stop_latch(self) -> Latch:
        return Latch(self.folder / stop_latch_path().name)

    @property
    def pause_latch(self) -> Latch:
        return Latch(self.folder / "paused")


def largest_bytes(name: str) -> int | None:
    """Gives the most that a member of this name may hold, or None if no backup has such a member."""
    if _WINDOWS_DEVICE.fullmatch(name.rpartition("/")[2]):
        return None
    return next((size for form, size in _LARGEST_BYTES.items() if re.fullmatch(form, name)), None)


def check_file(name: str, path: Path) -> None:
    """Reads a file as the show would read the member of that name, and raises `InputError` if it fails."""
    if path.stat().st_size > (largest_bytes(name) or -1):
        raise InputError(Message("It is too large, or is not named as a station's files are."))
    if name == JOURNAL:
        _check_journal(path)
    elif name == SETTINGS_FILE:
        Settings.parse(path.read_bytes())
    elif name == LOGO_FILE:
        logo_png(path.read_bytes())
    elif name == ALERTS_FILE:
        parse_addresses(path.read_bytes())
    elif name.startswith(f"{ADDED_FOLDER}/"):
        language_of(path.name)
        parse_catalogue(path.read_bytes())


def _check_journal(path: Path) -> None:
    with suppress(sqlite3.Error):
        if schema.kind_of(path) is schema.Kind.JOURNAL:
            with closing(schema.connect(path)) as database:
                return schema.check_whole(database)
    raise InputError(Message("The journal is damaged."))


def write_backup(places: Places, file: IO[bytes]) -> list[str]:
    """Writes a station's files as they are, even while it plays.

    It gives the names of those that it left out because a restore would refuse them. A rig that cannot
    be read is not left out, but raises `RigError` or `InputError`.
    """
    manifest = Manifest(
        format=FORMAT_VERSION,
        made=datetime.now().replace(microsecond=0),
        software=version(),
        simulated=places.rig is None,
        stopped=places.stop_latch.is_set,
        paused=places.pause_latch.is_set,
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        if places.rig:
            for name, data in _rig_files(places.rig):
                if name not in archive.namelist():
                    archive.writestr(name, data)
        own = [places.folder / name for name in (SETTINGS_FILE, LOGO_FILE, ALERTS_FILE, PIN)]
        left_out = []
        for path in filter(Path.is_file, [*own, *language_files(places.folder)]):
            name = path.relative_to(places.folder).as_posix()
            try:
                check_file(name, path)
                archive.write(path, name)
            except InputError:
                left_out.append(name)
        try:
            _add_journal(archive, places.journal)
        except (InputError, sqlite3.Error):
            left_out.append(JOURNAL)
    return left_out


def _rig_files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.exists():
        yield from _with_pictures(RIG, RigFile.load(path))
    earlier = [each.path for each in earlier_rigs(path)[:_EARLIER_RIGS_KEPT]]
    others = {DRAFT: draft_path(path)} | {f"{EARLIER}/{each.name}": each for each in earlier}
    for name, other in others.items():
        # One that is absent or damaged, or has lost a picture, is of no use.
        with suppress(RigError, InputError):
            yield from _with_pictures(name, RigFile.from_text(path, RigFile.load(other).text))


def _with_pictures(name: str, rig_file: RigFile) -> list[tuple[str, bytes]]:
    """Gives a rig and its pictures, which it is made to look for in the backup's own folder."""
    files, entries = [], []
    pictures = rig_file.rig.vision.pictures if rig_file.rig.vision else []
    for picture in pictures:
        path = rig_file.picture_path(picture.file)
        try:
            data = path.read_bytes()
        except OSError as error:
            raise InputError(
                Message(
                    "The rig needs the picture {path}, which cannot be read ({reason}). Put it back, "
                    "or teach the camera again.",
                    path=path,
                    reason=error.strerror,
                )
            ) from None
        # The reader goes by a picture's content, so one that is no PNG may have this name too.
        member = f"{PICTURES}/{hashlib.sha256(data).hexdigest()[:12]}.png"
        files.append((member, data))
        entries.append(picture.model_dump(exclude_defaults=True) | {"file": member})
    if [picture.file for picture in pictures] != [member for member, _ in files]:
        rig_file = rig_file.changed({"vision": {"pictures": entries}})
    return [*files, (name, rig_file.text.encode())]


def _add_journal(archive: zipfile.ZipFile, journal: Path) -> None:
    """Adds a copy of the journal to the backup. SQLite makes the copy, since the show may be writing."""
    if schema.kind_of(journal) is schema.Kind.ABSENT:
        return
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=journal.parent) as folder:
        copy = Path(folder) / JOURNAL
        with closing(schema.connect(journal)) as database:
            database.execute("VACUUM INTO ?", (str(copy.absolute()),))
        check_file(JOURNAL, copy)
        archive.write(copy, JOURNAL, compresslevel=1)
