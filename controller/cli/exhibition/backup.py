"""`hanoi backup` and `hanoi restore`."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.files import default_rig_path, home_folder, replacing
from calibration.messages import listed
from controller.cli.exits import writing
from controller.cli.station_options import RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from controller.technician.backup.archive import Places

_Rehearsal = Annotated[
    bool,
    typer.Option(
        "--rehearsal", help="Use the files of `hanoi show --sim`, and not the real station's."
    ),
]


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip file to make.")],
    rig: RigOption = None,
    rehearsal: _Rehearsal = False,
) -> None:
    """Save the station's rig, page settings, languages, alerts, PIN and journal in one zip file."""
    from controller.technician.backup.archive import MANIFEST, write_backup
    from controller.technician.backup.restoring import parts_of

    places = _places(rig, rehearsal)
    if rig and not rig.exists():
        raise InputError(f"There is no rig file at {rig}. Check the name after --rig.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Make it, or name another file.")
    if file.exists() and not _is_backup(file, MANIFEST):
        raise InputError(f"{file} is there already, and is not a backup. Name another file.")
    with writing(file), replacing(file, mode=0o600) as output:  # It may hold passwords.
        left_out = write_backup(places, output)
        if not (parts := parts_of(zipfile.ZipFile(output).namelist())):
            raise InputError(f"{places.folder} holds nothing to back up. Set the station up first.")
    print(f"Saved {listed(parts)} in {file}. Keep it private, since it may hold passwords.")
    if left_out:
        print(f"Left out, as damaged or too large: {listed(left_out)}.")


def restore(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A zip file that `hanoi backup` made.")
    ],
    rig: RigOption = None,
    rehearsal: _Rehearsal = False,
) -> None:
    """Put a backup in place of the station's files. The files that it replaces are kept."""
    from controller.technician.backup import restoring
    from controller.technician.backup.unpacking import unpack

    places = _places(rig, rehearsal)
    unpacked = unpack(file, places.folder)
    try:
        with restoring.no_show_running(places.folder):
            restored = restoring.restore(unpacked, places)
    finally:
        unpacked.discard()
    parts = listed(restoring.parts_of(restored.names)) or "the default settings"
    print(f"Restored {parts}, as of {unpacked.manifest.made:%Y-%m-%d %H:%M}.")
    if restored.kept_in:
        print(f"What it replaced is kept in {restored.kept_in}.")
    if places.stop_latch.is_set:
        print("The stop is pressed. Clear it when the arm may move.")
    if places.pause_latch.is_set:
        print("The show will start paused. Check the board, and press Start.")


def _places(rig: Path | None, rehearsal: bool) -> "Places":
    from controller.technician.backup.archive import JOURNAL, Places

    if rehearsal and rig:
        raise InputError("A rehearsal has no rig file. Leave out --rig or --rehearsal.")
    folder = home_folder() / "rehearsal" if rehearsal else home_folder()
    return Places(folder, None if rehearsal else rig or default_rig_path(), folder / JOURNAL)


def _is_backup(file: Path, manifest: str) -> bool:
    if not file.is_file():
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return manifest in archive.namelist()
    except zipfile.BadZipFile:
        return False
