"""Adds and removes the catalogues in the data folder, and makes the template for a new one."""

import io
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from calibration.files import write_atomically
from calibration.messages import Message
from controller.catalogues import Key, parse_catalogue, read_entries
from controller.errors import InputError
from controller.translation import (
    ADDED_FOLDER,
    CATALOGUES,
    MOST_ADDED,
    TOO_MANY,
    language_files,
    language_of,
)

_PREFACE = b"""\
# The texts of hanoi-arm. Write each translation between the quotes after `msgstr`, or use an
# editor such as Poedit. What you leave empty stays in English. Keep each {placeholder} as it is.
# The page's texts come first. Save the file under its language's code, as fr.po or pt-BR.po.
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

"""
_VISITORS_SECTIONS = (
    "shell",
    "visitor",
    "now",
    "phases",
    "alarm",
    "audience",
    "play",
    "game",
    "rules",
)


@cache
def every_text() -> tuple[Key, ...]:
    """Lists what can be translated, with what visitors read first. Our own catalogues hold it all."""
    keys = {
        key: None for path in CATALOGUES.glob("*.po") for key in read_entries(path.read_bytes())
    }
    return tuple(sorted(keys, key=lambda key: (key[0] not in _VISITORS_SECTIONS, key[0] is None)))


def template() -> bytes:
    """Returns an empty catalogue of every text, for a translator to fill in."""
    catalogue, file = Catalog(), io.BytesIO()
    for context, text in every_text():
        catalogue.add(text, context=context).flags.clear()
    write_po(file, catalogue, width=0, omit_header=True)
    return _PREFACE + file.getvalue()


def add_language(data_folder: Path, file_name: str, data: bytes) -> None:
    """Checks a catalogue and puts it in place of any other for its language. Raises `InputError`."""
    language = language_of(file_name)
    if not parse_catalogue(data).texts:
        raise InputError(
            Message("That file has no translation that can be used. Fill the template in first.")
        )
    present = language_files(data_folder)
    same = [path for path in present if path.stem.lower().replace("_", "-") == language.lower()]
    if len(present) - len(same) >= MOST_ADDED:
        raise InputError(TOO_MANY)
    for path in same:
        remove_language(data_folder, path.name)
    (data_folder / ADDED_FOLDER).mkdir(parents=True, exist_ok=True)
    write_atomically(data_folder / ADDED_FOLDER / f"{language}.po", data)


def remove_language(data_folder: Path, file_name: str) -> None:
    """Takes a catalogue out of use by renaming it, since it may be a translator's only copy."""
    for path in language_files(data_folder):
        if path.name == file_name:
            path.replace(path.with_name(f"{path.name}.earlier"))
