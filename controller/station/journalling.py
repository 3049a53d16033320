"""Keeps a station's journal for as long as it plays."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from calibration.files import home_folder
from controller.errors import InputError
from controller.journal import schema
from controller.journal.reader import reading
from controller.journal.recorder import Journal
from controller.show.events import Listener
from controller.station.station import Station


def default_journal_path() -> Path:
    return home_folder() / "journal.sqlite"


@contextmanager
def journalled(
    station: Station, file: Path | None, listener: Listener, rehearsal_folder: Path | None = None
) -> Iterator[Journal]:
    """Gives a listener that records each event and passes it on.

    With no `file` it is the user's own journal. A simulation's is kept in `rehearsal_folder`, or
    thrown away. Only a `file` that cannot be used raises, and does so before anything has moved.
    """
    is_simulated = station.stand_ins is not None
    with ExitStack() as stack:
        if file:
            _check_named(file, is_simulated)
        elif is_simulated and rehearsal_folder:
            file = rehearsal_folder / "journal.sqlite"
        elif is_simulated:
            folder = tempfile.TemporaryDirectory(prefix="hanoi-", ignore_cleanup_errors=True)
            file = Path(stack.enter_context(folder)) / "journal.sqlite"
        journal = Journal(
            file or default_journal_path(),
            station.clock,
            lambda: station.rig_file,
            listener,
            simulated_from=_next_free_time(file) if file and is_simulated else None,
            traffic=station.traffic,
        )
        stack.push(lambda kind, error, traceback: journal.close(error))
        yield journal


def _check_named(file: Path, is_simulated: bool) -> None:
    """Refuses a file that is no journal, which would otherwise be set aside as a damaged one."""
    try:
        if is_simulated and file.resolve() == default_journal_path().resolve():
            raise InputError(f"{file} is the real arm's journal. Name another file for --sim.")
        kind = schema.kind_of(file)
        if kind is schema.Kind.OTHER:
            raise InputError(f"{file} is not a journal. Name a new file with --journal.")
        if kind is schema.Kind.ABSENT:
            file.touch()
    except OSError as error:
        raise InputError(
            f"Cannot keep a journal in {file}: {error.strerror}. Choose another --journal."
        ) from None


def _next_free_time(file: Path) -> float:
    """Gives a time after the journal's last entry, since simulated time runs ahead of the wall's."""
    with suppress(InputError), reading(file) as reader:
        return max(time.time(), reader.last_at() + 1)
    return time.time()
