"""Puts a checked backup in place of a station's files, and keeps those that it replaces."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from calibration.files import stop_latch_path
from calibration.messages import Message
from calibration.rig.file import RigFile, earlier_folder
from calibration.rig.store import draft_path
from controller.errors import InputError
from controller.station.stop_listeners import has_listener
from controller.technician.alerts.delivery import ALERTS_FILE
from controller.technician.backup.archive import DRAFT, EARLIER, JOURNAL, PICTURES, PIN, RIG, Places
from controller.technician.backup.unpacking import Unpacked
from controller.technician.branding import LOGO_FILE
from controller.technician.settings import SETTINGS_FILE
from controller.translation import ADDED_FOLDER, language_files

REPLACED_FOLDER = "replaced"
_PARTS = {
    RIG: Message("the rig, with its calibration"),
    SETTINGS_FILE: Message("the exhibit's settings"),
    LOGO_FILE: Message("the logo"),
    ADDED_FOLDER: Message("the added languages"),
    ALERTS_FILE: Message("the alert addresses"),
    PIN: Message("the PIN"),
    JOURNAL: Message("the journal"),
}


@dataclass(frozen=True)
class Restored:
    """Says which members of a backup were put in place."""

    names: list[str]
    kept_in: Path | None
    """The folder that holds whatever was replaced."""


def show_lock(data_folder: Path) -> BaseFileLock:
    """Gives the lock that a show holds on its data folder. The system frees it if the show dies."""
    return FileLock(data_folder / ".show.lock", timeout=0, thread_local=False)


@contextmanager
def no_show_running(data_folder: Path) -> Iterator[None]:
    """Keeps any show off the data folder during the block. Raises `InputError` if one has it."""
    try:
        held = show_lock(data_folder).acquire()
    except Timeout:
        raise InputError(
            "A show is running, so nothing has been changed. Restore from its page, under "
            "Operator > Technician, or end the show first."
        ) from None
    with held:
        yield


def destinations(unpacked: Unpacked, places: Places) -> dict[str, Path]:
    """Gives where each member is to go. Those that this station must not take are left out.

    A simulation's journal and a real one are never mixed. A PIN that has been set stays, since staff
    know it, and may have forgotten the backup's.
    """
    found = {}
    for name in unpacked.names:
        folder, _, file = name.rpartition("/")
        if name in (RIG, DRAFT) or folder in (PICTURES, EARLIER):
            if rig := places.rig:
                beside = earlier_folder(rig) if folder == EARLIER else rig.parent / folder
                found[name] = {RIG: rig, DRAFT: draft_path(rig)}.get(name, beside / file)
        elif name == JOURNAL:
            if unpacked.manifest.simulated == (places.rig is None):
                found[name] = places.journal
        elif name != PIN or (places.rig and not (places.folder / PIN).exists()):
            found[name] = places.folder / name
    return found


def parts_of(names: Iterable[str]) -> list[str]:
    """Says in words what these members of a backup are."""
    present = {name.partition("/")[0] for name in names}
    return [words for name, words in _PARTS.items() if name in present]


def restore(unpacked: Unpacked, places: Places) -> Restored:
    """Puts all of a backup's files in place, or none. It may set the stop and the pause, but never
    clears them.
    """
    if has_listener(places.folder / stop_latch_path().name):
        raise InputError(
            Message("Another hanoi program is driving the arm. End it, and try again.")
        )
    targets = destinations(unpacked, places)
    kept = places.folder / REPLACED_FOLDER / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
    # First, so that a restore that is killed half-way leaves a show that waits for a person.
    if unpacked.manifest.paused or (RIG in targets and targets[RIG].exists()):
        places.pause_latch.set()
    if unpacked.manifest.stopped:
        places.stop_latch.set()
    try:
        with ExitStack() as undoing:
            for source, target in _moves(unpacked, places, targets, kept):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source, target)
                undoing.callback(_move_back, target, source)
            if RIG in targets:  # Last, when its pictures are there.
                _save_rig(unpacked.path_of(RIG), targets[RIG], kept)
            undoing.pop_all()
    except OSError as error:
        raise InputError(
            Message(
                "The backup could not be put in place ({reason}), so the station is as it was.",
                reason=error.strerror,
            )
        ) from None
    return Restored(list(targets), kept if kept.exists() else None)


def _moves(
    unpacked: Unpacked, places: Places, targets: dict[str, Path], kept: Path
) -> list[tuple[Path, Path]]:
    """Lists, in order, the moves of every file but the rig."""
    # The exhibit is to look as it did, so what was added since the backup is set aside too.
    outgoing = {name: places.folder / name for name in (SETTINGS_FILE, LOGO_FILE, ALERTS_FILE)}
    outgoing |= {f"{ADDED_FOLDER}/{path.name}": path for path in language_files(places.folder)}
    if RIG in targets:  # Or the next set-up would carry on from a draft of the rig that has gone.
        outgoing[DRAFT] = draft_path(targets[RIG])
    if JOURNAL in targets:  # A half-made write would be rolled back into the wrong file.
        outgoing[f"{JOURNAL}-journal"] = Path(f"{places.journal}-journal")
    moves = [(path, kept / name) for name, path in outgoing.items() if path.exists()]
    for name in sorted(targets.keys() - {RIG}):
        source, target = unpacked.path_of(name), targets[name]
        if target.exists() and not any(target.samefile(gone) for gone, _ in moves if gone.exists()):
            if filecmp.cmp(source, target, shallow=False):
                continue
            moves.append((target, kept / name))
        moves.append((source, target))
    return moves


def _save_rig(source: Path, target: Path, kept: Path) -> None:
    """Saves the backup's rig as any rig is saved, so that the present one joins the earlier rigs."""
    if target.exists():
        if filecmp.cmp(source, target, shallow=False):
            return
        kept.mkdir(parents=True, exist_ok=True)
        shutil.copy2(target, kept / RIG)
    replace(RigFile.load(source), path=target).save()


def _move_back(source: Path, target: Path) -> None:
    with suppress(OSError):  # The file is still whole where it is, and the others can go back.
        shutil.move(source, target)
