"""Says messages in the languages of our own gettext catalogues, and of those that a user has added.

English is the language of the source, and stands in for any text that a catalogue lacks. An added
catalogue may be for a language that we have already, English included, and then it has the last word.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError

from calibration.messages import Message
from controller.catalogues import LARGEST_CATALOGUE_BYTES, Catalogue, filled, parse_catalogue
from controller.errors import InputError
from firmware_protocol.errors import LinkError

ENGLISH = "en"
CATALOGUES = Path(__file__).with_name("locale")
ADDED_FOLDER = "languages"
"""The folder, in the data folder, into which a user drops catalogues."""
MOST_ADDED = 20
TOO_MANY = Message("There may be {most} language files at most. Remove one.", most=MOST_ADDED)
FOR_TERMINAL = re.compile(r" ?[(\uff08]`(hanoi |--)[^`]*`[)\uff09]")


@dataclass(frozen=True)
class AddedFile:
    """Describes a catalogue that a user has put in the data folder."""

    name: str
    language: str = ""
    """The language's code. This is empty if the file cannot be used, and `problem` then says why."""
    catalogue: Catalogue = Catalogue({})  # noqa: RUF009 - It is frozen.
    problem: str = ""


_added: Mapping[str, Catalogue] = {}


def use_added_languages(data_folder: Path) -> list[AddedFile]:
    """Reads a data folder's catalogues, in place of any that were added before. Raises nothing."""
    global _added
    paths = language_files(data_folder)
    files = [_read_added(path) for path in paths[:MOST_ADDED]]
    _added = {file.language: file.catalogue for file in files if file.language}
    return files + [AddedFile(path.name, problem=TOO_MANY) for path in paths[MOST_ADDED:][:1]]


def language_files(data_folder: Path) -> list[Path]:
    """Lists the catalogues that have been added to a data folder."""
    # A Mac leaves `._fr.po` beside `fr.po` on a memory stick.
    return sorted(filter(os.path.isfile, (data_folder / ADDED_FOLDER).glob("[!.]*.[pP][oO]")))


def language_of(file_name: str) -> str:
    """Gives the code that a catalogue is named by, as a browser writes it, or raises `InputError`."""
    if found := re.fullmatch(r"([a-z]{2,3}(?:[-_][a-z0-9]{2,4}){0,2})\.po", file_name.lower()):
        first, *rest = re.split("[-_]", found[1])
        code = "-".join(
            [first, *(part.title() if len(part) == 4 else part.upper() for part in rest)]
        )
        try:
            own_name(code)
        except (ValueError, UnknownLocaleError):
            pass
        else:
            return code
    raise InputError(Message("Name the file by its language's code, as in fr.po or pt-BR.po."))


@cache
def own_name(language: str) -> str:
    """Gives a language's name for itself."""
    return Locale.parse(language, sep="-").get_display_name() or language


def _read_added(path: Path) -> AddedFile:
    try:
        language = language_of(path.name)
        with path.open("rb") as file:
            return AddedFile(
                path.name, language, parse_catalogue(file.read(LARGEST_CATALOGUE_BYTES + 1))
            )
    except InputError as error:
        return AddedFile(path.name, problem=str(error))
    except OSError as error:
        return AddedFile(
            path.name, problem=Message("It cannot be read: {reason}.", reason=error.strerror)
        )


@cache
def _our_languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in CATALOGUES.glob("*.po")))


@cache
def _our_catalogue(language: str) -> Catalogue:
    return parse_catalogue((CATALOGUES / f"{language}.po").read_bytes())


def languages() -> Mapping[str, str]:
    """Gives each language's own name for itself, by its code."""
    return {code: own_name(code) for code in (ENGLISH, *_our_languages(), *_added)}


def nearest_language(wanted: str) -> str:
    """Chooses the language for a browser that asks for, say, `pt-PT`: that, `pt`, `pt-BR` or English."""
    codes, family = {code.lower(): code for code in languages()}, wanted.lower().partition("-")[0]
    relatives = (code for code in codes.values() if code.partition("-")[0] == family)
    return codes.get(wanted.lower()) or codes.get(family) or next(relatives, ENGLISH)


def template_in(language: str, template: str, context: str | None = None) -> str:
    """Looks a template up. The page's own texts have their section's name as a context."""
    key, added = (context, template), _added.get(language)
    if added and key in added.texts:
        return added.texts[key]
    if language in _our_languages():
        return _our_catalogue(language).texts.get(key, template)
    return template


def translated(text: object, language: str) -> str:
    """Says a message, or an error that was raised with one, to a reader who has no terminal.

    A command or an option in brackets is left out, as in "Teach the pegs (`hanoi calibrate pegs`)."
    """
    message = text if isinstance(text, LinkError) else str(text)
    if not isinstance(message, Message | LinkError):
        return message
    translation = FOR_TERMINAL.sub("", template_in(language, message.template))
    if isinstance(message, LinkError) and not message.values:
        return translation  # It is plain text, in which a brace is no placeholder.
    values = {
        name: translated(value, language) if isinstance(value, Message | Exception) else value
        for name, value in message.values.items()
    }
    return filled(translation, message.template, values)


def in_every_language(text: object) -> dict[str, str]:
    """Gives the form in which a message goes to the page, where `say` picks the reader's language."""
    return {language: translated(text, language) for language in languages()}
