"""The data folder, and how files are read and written."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
]
_LIST = re.compile(r"\[([-+\d\s.,eE_]*+)\]")
_SPLIT_NUMBER = re.compile(r"(?<![^\s\[])[-+]?\d++,\d++(?=,?\s|,?\])")


def doubtful_comma(text: str) -> tuple[int, str] | None:
    """Finds a comma in a list that may be a decimal comma, and gives its line and the number.

    An example is `[30,55, 60,75]`, where only some of the commas are followed by a space.
    """
    text = re.sub("#.*", "", text)
    for numbers in _LIST.finditer(text):
        found = _SPLIT_NUMBER.search(text, *numbers.span())
        if found and re.search(r",\s++\S", numbers[1]):
            return text.count("\n", 0, found.start()) + 1, found[0]
    return None


def home_folder() -> Path:
    """Gives the folder that holds the rig and the other data: HANOI_HOME, or the user's data folder."""
    return Path(os.environ.get("HANOI_HOME") or platformdirs.user_data_dir("hanoi-arm", False))


def default_rig_path() -> Path:
    return home_folder() / "rig.toml"


def stop_latch_path() -> Path:
    """Gives the file that keeps a stop in force across a restart."""
    return home_folder() / "stopped"


def decode_text(data: bytes) -> str | None:
    """Turns a file into text, however an editor or a shell saved it. Gives None if it is no text."""
    import chardet  # Slow to import, and `hanoi solve` must start at once.

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    return data.decode(encoding, errors="replace") if encoding else None


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Opens a draft, which takes the file's place only if the block ends without an error."""
    draft = path.with_name(f".hanoi-{uuid.uuid4().hex}.draft")
    try:
        draft.touch(mode)
        with draft.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Writes the whole file, or raises `OSError` and leaves the old one."""
    with replacing(path, mode) as file:
        file.write(data)
