"""A flag that outlasts the program, kept as a file that exists while it is set."""

import os
import tempfile
from pathlib import Path


class Latch:
    """Keeps a flag in a file, or in memory if the file cannot be written."""

    def __init__(self, path: Path | None = None) -> None:
        """Keeps the flag at `path`, or in memory only if there is none."""
        self.path = path
        self._is_unsaved = False

    @property
    def is_set(self) -> bool:
        return self._is_unsaved or self._has_file()

    @property
    def will_be_forgotten(self) -> bool:
        """Says whether the flag is set and its file could not be written."""
        return self._is_unsaved and self.path is not None

    def set(self) -> None:
        """Sets the flag, even on a disk that is full or read-only."""
        if self.path is None:
            self._is_unsaved = True
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
            self._is_unsaved = False
        except OSError:
            self._is_unsaved = not self._has_file()

    def clear(self) -> None:
        """Clears the flag, or raises `OSError` if its file cannot be removed."""
        if self.path is not None and self._has_file():
            self.path.unlink(missing_ok=True)
        self._is_unsaved = False

    def write_error(self) -> OSError | None:
        """Tries the folder out, and gives the error that would keep the flag from being saved."""
        if self.path is None:
            return None
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.path.parent):
                return None
        except OSError as error:
            return error

    def _has_file(self) -> bool:
        # `Path.exists` would raise for a folder that may not be read.
        return self.path is not None and os.path.exists(self.path)  # noqa: PTH110
