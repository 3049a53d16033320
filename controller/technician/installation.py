"""Holds the technician's files in memory for a running show.

The control thread only reads attributes here. Files are read when they change, whether the page or a
person changed them, by whichever thread calls `refresh`.
"""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from calibration.files import write_atomically
from calibration.messages import Message, sentences
from controller.errors import InputError
from controller.show.commands import disk_trouble
from controller.technician.alerts import delivery
from controller.technician.alerts.delivery import ALERTS_FILE, Address
from controller.technician.branding import LARGEST_LOGO_BYTES, LOGO_FILE, logo_png, readable
from controller.technician.language_files import add_language, remove_language
from controller.technician.scores import SCORES_FILE, Scoreboard
from controller.technician.settings import SETTINGS_FILE, Settings
from controller.translation import ADDED_FOLDER, AddedFile, language_files, use_added_languages

LONGEST_OPENING_HOURS = 12
_OPENING_FILE = "open-until"
_PRIVATE = 0o600

_Parsed = TypeVar("_Parsed")


class Installation:
    """Reads and changes the technician's files. A change that fails raises `InputError`."""

    def __init__(self, folder: Path, now_s: Callable[[], float] = time.time) -> None:
        self.folder = folder
        # If the file turns out to be damaged, the arm does not play unasked.
        self.settings = Settings(waits_for_visitor=True)
        self.logo: bytes | None = None
        self.addresses: Sequence[Address] = ()
        self.languages: Sequence[AddedFile] = ()
        self.problems: dict[str, str] = {}
        """Why a file could not be read, by its name."""
        self._now_s = now_s
        self._lock = threading.RLock()
        self._stamps: dict[str, object] = {}
        self._look: dict[str, Any] = {}
        self._open_until_s = self._read(_OPENING_FILE, _as_time) or 0.0
        self.scoreboard = self._read(SCORES_FILE, Scoreboard) or Scoreboard()
        self._saved_scores = self.scoreboard.table
        self.refresh()

    @property
    def waits_for_visitor(self) -> bool:
        return self.settings.waits_for_visitor

    @property
    def is_opened_by_staff(self) -> bool:
        # The upper bound is for a computer whose clock has been set back.
        return 0 < self._open_until_s - self._now_s() <= LONGEST_OPENING_HOURS * 3600

    @property
    def open_until(self) -> datetime | None:
        return datetime.fromtimestamp(self._open_until_s) if self.is_opened_by_staff else None

    def for_visitors(self) -> Mapping[str, Any]:
        """Gives the title, the look and the scores that every page needs. Anybody may read them."""
        scores = self.scoreboard.today if self.settings.shows_scores else ()
        return {**self._look, "scores": [score.model_dump() for score in scores]}

    def refresh(self) -> None:
        """Reads whichever files have changed, and saves the scores if they have."""
        with self._lock:
            if self._has_changed(SETTINGS_FILE):
                settings = self._read(SETTINGS_FILE, Settings.parse)
                self.settings = settings or (
                    self.settings if SETTINGS_FILE in self.problems else Settings()
                )
            if self._has_changed(LOGO_FILE):
                self.logo = self._read(LOGO_FILE, logo_png)
            if self._has_changed(ALERTS_FILE):
                self.addresses = self._read(ALERTS_FILE, delivery.parse_addresses) or ()
            if self._has_changed(ADDED_FOLDER):
                self.languages = use_added_languages(self.folder)
            self._look = {
                "title": self.settings.title,
                "accent": self.settings.accent and readable(self.settings.accent),
                "logo_mark": self.logo and crc32(self.logo),
                "languages_mark": crc32(ascii(self._stamps[ADDED_FOLDER]).encode()),
                "speaks": self.settings.speaks,
            }
            if (table := self.scoreboard.table) is not self._saved_scores:
                self._saved_scores = table
                with suppress(OSError):
                    self._write(SCORES_FILE, table.model_dump_json().encode())

    def change(self, changes: dict[str, Any]) -> None:
        """Checks and saves new values for some of the settings."""
        with self._changing():
            self._write(SETTINGS_FILE, self.settings.changed(changes).as_bytes())

    def set_logo(self, picture: bytes | None) -> None:
        """Saves a picture as the logo, or with None removes the logo."""
        png = None if picture is None else logo_png(picture)
        with self._changing():
            if png:
                self._write(LOGO_FILE, png)
            else:
                (self.folder / LOGO_FILE).unlink(missing_ok=True)

    def add_language(self, file_name: str, data: bytes) -> None:
        with self._changing():
            add_language(self.folder, file_name, data)

    def remove_language(self, file_name: str) -> None:
        with self._changing():
            remove_language(self.folder, file_name)

    def add_address(self, url: str) -> None:
        """Checks an Apprise URL, and adds it to those that alerts go to."""
        added = delivery.new_address(url)
        with self._changing():
            others = [address for address in self.addresses if address.url != added.url]
            if len(others) >= delivery.MOST_ADDRESSES:
                most = delivery.MOST_ADDRESSES
                raise InputError(
                    Message("There may be {most} addresses at most. Remove one.", most=most)
                )
            self._write(ALERTS_FILE, delivery.addresses_as_bytes([*others, added]), _PRIVATE)

    def remove_address(self, key: str) -> None:
        with self._changing():
            others = [address for address in self.addresses if address.key != key]
            self._write(ALERTS_FILE, delivery.addresses_as_bytes(others), _PRIVATE)

    def open_for(self, hours: float) -> None:
        """Opens the exhibit for this long, whatever its opening hours. With 0, they apply again."""
        until_s = int(self._now_s() + 3600 * hours) if hours else 0
        with self._changing():
            self._open_until_s = min(self._open_until_s, until_s)  # Closing needs no disk.
            self._write(_OPENING_FILE, str(until_s).encode())
            self._open_until_s = until_s

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            self.refresh()
            try:
                yield
            except OSError as error:
                raise InputError(disk_trouble(error)) from None
            self.refresh()

    def _has_changed(self, name: str) -> bool:
        stamp = []
        with suppress(OSError):
            for file in (
                language_files(self.folder) if name == ADDED_FOLDER else [self.folder / name]
            ):
                status = file.stat()
                stamp.append((file.name, status.st_ino, status.st_mtime_ns, status.st_size))
        earlier, self._stamps[name] = self._stamps.get(name), stamp
        return stamp != earlier

    def _read(self, name: str, parse: Callable[[bytes], _Parsed]) -> _Parsed | None:
        """Parses a file, or gives None if it is absent or faulty. A fault is noted in `problems`."""
        path, parsed = self.folder / name, None
        problems = {file: problem for file, problem in self.problems.items() if file != name}
        unused = Message("{file} is not being used.", file=name)
        try:
            with path.open("rb") as file:
                parsed = parse(file.read(LARGEST_LOGO_BYTES + 1))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            problems[name] = sentences(
                unused, Message("It cannot be read: {reason}.", reason=error.strerror)
            )
        except InputError as error:
            problems[name] = sentences(unused, str(error))
        self.problems = problems
        return parsed

    def _write(self, name: str, data: bytes, mode: int = 0o666) -> None:
        path = self.folder / name
        self.folder.mkdir(parents=True, exist_ok=True)
        if name in self.problems:  # It may be somebody's work, with one slip in it.
            path.replace(path.with_name(f"{name}.earlier"))
        write_atomically(path, data, mode)


def _as_time(data: bytes) -> float:
    return float(data) if data.isdigit() and len(data) < 12 else 0.0
