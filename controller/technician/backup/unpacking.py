"""Checks a backup and unpacks it beside the station's files, none of which it touches.

The list of members is judged before anything is unpacked, so an odd or huge archive is refused at
once. Then each file is read as the show would read it.
"""

import io
import json
import shutil
import stat
import tempfile
import time
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.rig.file import RigFile
from controller.errors import InputError
from controller.technician.backup.archive import (
    DRAFT,
    FORMAT_VERSION,
    LARGEST_BACKUP_BYTES,
    MANIFEST,
    MOST_MEMBERS,
    PICTURES,
    RIG,
    Manifest,
    check_file,
    largest_bytes,
)
from controller.vision.capture.pictures import read_picture

_LARGEST_READ_BYTES = 1_000_000
_MOST_COMPRESSION = 100
_SMALL_BYTES = 10_000_000
_SPARE_BYTES = 50_000_000
_FORGOTTEN_AFTER_S = 24 * 3600
_ENCRYPTED = 0x1

_NOT_A_BACKUP = Message(
    "That is not a backup from hanoi-arm. Choose a file that was saved as a backup."
)
_TOO_LARGE = Message("That file holds more than any backup does. Choose another.")
_DAMAGED = Message("That backup is damaged or was cut short. Copy it again, or choose another.")


@dataclass(frozen=True)
class Unpacked:
    """Holds a backup that has passed every check. Its files go when it is discarded or forgotten."""

    manifest: Manifest
    names: Sequence[str]
    scratch: tempfile.TemporaryDirectory[str]

    def path_of(self, name: str) -> Path:
        return Path(self.scratch.name) / name

    def discard(self) -> None:
        self.scratch.cleanup()


class _CautiousReader(io.BufferedReader):
    """Refuses a long read. `zipfile` takes in the whole list of members in one, however many they are."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > _LARGEST_READ_BYTES:
            raise InputError(_TOO_LARGE)
        return super().read(size)


def unpack(backup: Path, data_folder: Path) -> Unpacked:
    """Checks and unpacks a backup. Raises `InputError` unless it is whole and this release can use it."""
    status = backup.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(_NOT_A_BACKUP)
    if status.st_size > LARGEST_BACKUP_BYTES:
        raise InputError(_TOO_LARGE)
    with _CautiousReader(io.FileIO(backup)) as file:
        begins_as_zip = file.peek(2)[:2] == b"PK"
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(archive, status.st_size, data_folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            raise InputError(_DAMAGED if begins_as_zip else _NOT_A_BACKUP) from None


def _unpack(archive: zipfile.ZipFile, packed_bytes: int, data_folder: Path) -> Unpacked:
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    total_bytes = sum(member.file_size for member in members)
    most_bytes = min(LARGEST_BACKUP_BYTES, _SMALL_BYTES + _MOST_COMPRESSION * packed_bytes)
    if len(members) > MOST_MEMBERS or total_bytes > most_bytes:
        raise InputError(_TOO_LARGE)
    manifest = _manifest(archive)
    _check_list(members)
    data_folder.mkdir(parents=True, exist_ok=True)
    _sweep(data_folder)
    if shutil.disk_usage(data_folder).free < total_bytes + _SPARE_BYTES:
        raise InputError(Message("The disk has no room for that backup. Delete some files first."))
    scratch = tempfile.TemporaryDirectory(
        prefix=".restore-", dir=data_folder, ignore_cleanup_errors=True
    )
    unpacked = Unpacked(
        manifest, [each.filename for each in members if each.filename != MANIFEST], scratch
    )
    try:
        for name in unpacked.names:
            path = unpacked.path_of(name)
            path.parent.mkdir(exist_ok=True)
            path.touch(0o600)
            with archive.open(name) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target, _LARGEST_READ_BYTES // 2)
        _check_contents(unpacked)
    except BaseException:
        unpacked.discard()
        raise
    return unpacked


def _sweep(data_folder: Path) -> None:
    """Removes what was unpacked by a program that was then killed."""
    for folder in data_folder.glob(".restore-*"):
        if abs(time.time() - folder.stat().st_mtime) > _FORGOTTEN_AFTER_S:
            shutil.rmtree(folder, ignore_errors=True)


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    """Reads the manifest first, since a newer format may have members that this one does not know."""
    if MANIFEST not in archive.namelist():
        raise InputError(_NOT_A_BACKUP)
    _check_list([archive.getinfo(MANIFEST)])
    with archive.open(MANIFEST) as file:
        data = file.read(largest_bytes(MANIFEST) or 0)
    try:
        is_newer = json.loads(data)["format"] > FORMAT_VERSION
    except (TypeError, KeyError, RecursionError):
        raise InputError(_DAMAGED) from None
    if is_newer:
        raise InputError(Message("That backup is from a newer hanoi-arm. Upgrade this one first."))
    return Manifest.model_validate_json(data)


def _check_list(members: Sequence[zipfile.ZipInfo]) -> None:
    seen = set()
    for member in members:
        name = member.filename
        is_plain = (
            stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
            and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            and not member.flag_bits & _ENCRYPTED
            and member.header_offset >= 0
        )
        if (most_bytes := largest_bytes(name)) is None or not is_plain or name.lower() in seen:
            raise InputError(
                Message(
                    "That archive holds {name!a:.80}, which is no part of a backup. Choose another.",
                    name=name,
                )
            )
        if member.file_size > most_bytes:
            raise InputError(_TOO_LARGE)
        seen.add(name.lower())


def _check_contents(unpacked: Unpacked) -> None:
    for name in unpacked.names:
        try:
            check_file(name, unpacked.path_of(name))
            if name in (RIG, DRAFT):
                _check_rig(unpacked, name)
        except (InputError, RigError) as error:
            refusal = Message("That backup's {name} cannot be used.", name=name)
            raise InputError(sentences(refusal, str(error))) from None


def _check_rig(unpacked: Unpacked, name: str) -> None:
    rig_file = RigFile.load(unpacked.path_of(name))
    for picture in rig_file.rig.vision.pictures if rig_file.rig.vision else ():
        if not (picture.file.startswith(f"{PICTURES}/") and picture.file in unpacked.names):
            raise InputError(Message("It needs a picture that is not in the backup."))
        read_picture(rig_file.picture_path(picture.file))
