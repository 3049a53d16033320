"""Reads gettext catalogues, which anybody may have written, and fills their texts in.

A translation is never given to `str.format`, where `{error.__class__}` would read into the program
and `{peg:999999999}` would fill the memory. It only says where the English template's own
placeholders go. Their values are formatted by the English template, which is ours.
"""

import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any, TypeAlias

from babel.messages.pofile import PoFileError, read_po

from calibration.files import decode_text
from calibration.messages import Message
from controller.errors import InputError

LARGEST_CATALOGUE_BYTES = 1_000_000
_LONGEST_TEXT = 3000
_COUNT = "count"
"""A language may show or leave out the number, whatever English does."""

Key: TypeAlias = tuple[str | None, str]
"""A text's context, which only the page's own texts have, and its English template."""


@dataclass(frozen=True)
class Catalogue:
    """Holds one language's translations, by their keys."""

    texts: Mapping[Key, str]
    refused: tuple[str, ...] = ()
    """The English templates whose translations are too long, or have the wrong placeholders."""


def parse_catalogue(data: bytes) -> Catalogue:
    """Reads a `.po` file's bytes, or raises `InputError`. Fuzzy and empty entries are left out."""
    entries = {key: text for key, text in read_entries(data).items() if text}
    texts = {key: text for key, text in entries.items() if _fits(key[1], text)}
    return Catalogue(texts, tuple(key[1] for key in entries if key not in texts))


def read_entries(data: bytes) -> dict[Key, str]:
    """Gives every entry of a `.po` file unchecked, with "" for one that is not yet translated."""
    if len(data) > LARGEST_CATALOGUE_BYTES:
        raise InputError(Message("A language file may hold 1 MB at most. Check that it is one."))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = decode_text(data) or ""
    try:
        entries = list(read_po(io.StringIO(text, newline=None), abort_invalid=True))
    except PoFileError as error:
        raise InputError(
            Message(
                "Line {line} of the language file cannot be read. Mend it, or start again from "
                "the template.",
                line=error.lineno + 1,
            )
        ) from None
    except Exception:  # Babel lets through whatever its reading of a bad header or plural raises.
        entries = []
    found = {
        (entry.context, entry.id): "" if entry.fuzzy else entry.string or ""
        for entry in entries
        if entry.id and isinstance(entry.id, str) and isinstance(entry.string, str | None)
    }
    if not found:
        raise InputError(Message("That is not a gettext (.po) file. Start from the template."))
    return found


def filled(translation: str, template: str, values: Mapping[str, Any]) -> str:
    """Puts the values into a translation that `parse_catalogue` has accepted for this template."""
    ours, values = _allowed(template), {_COUNT: "", **values}
    return "".join(
        words + (placeholder and ours[placeholder].format(**values))
        for words, _, placeholder in _parts(translation)
    )


def _parts(text: str) -> list[tuple[str, str | None, str]]:
    """Splits a text into words, each with the name and the whole of the placeholder that follows.

    Raises `ValueError` for a stray brace.
    """
    parts = []
    for words, name, spec, conversion in Formatter().parse(text):
        inside = f"{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}"
        parts.append((words, name, "" if name is None else f"{{{inside}}}"))
    return parts


def _allowed(template: str) -> dict[str, str]:
    """Maps each placeholder that a translation may hold to the template's own, which formats its value."""
    allowed = {f"{{{_COUNT}}}": f"{{{_COUNT}}}"}
    for _, name, placeholder in _parts(template):
        allowed |= {f"{{{name}}}": placeholder} if name else {}
        if name and name.endswith(".day"):  # Many languages write the month as a number.
            month = f"{{{name.removesuffix('.day')}.month}}"
            allowed[month] = month
    return allowed | {placeholder: placeholder for _, name, placeholder in _parts(template) if name}


def _values_shown(text: str) -> Counter[str]:
    names = (name for _, name, _ in _parts(text) if name not in (None, _COUNT))
    return Counter(str(name).partition(".")[0] for name in names)


def _fits(template: str, translation: str) -> bool:
    """Says whether a translation shows each of the template's values, and nothing else.

    None may be repeated, because messages nest, and each level would multiply the text.
    """
    if max(len(template), len(translation)) > _LONGEST_TEXT:
        return False
    try:
        wanted, given = _values_shown(template), _values_shown(translation)
    except ValueError:
        return False
    is_complete = given.keys() == wanted.keys() and given <= wanted
    return is_complete and {each for *_, each in _parts(translation)} <= {"", *_allowed(template)}
