"""Says what is wrong with a rig file, and on which line."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from calibration.messages import Message
from calibration.rig.schema import Rig
from calibration.rig.section import Table

_Place: TypeAlias = Sequence[str | int]
_MOST_SHOWN = 20
_LEAST_LIKENESS = 0.75


def describe_syntax_error(error: tomllib.TOMLDecodeError, text: str, path: Path) -> str:
    """Says which line is not valid TOML, with advice for the common slips."""
    found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
    if not found:
        return _at(path, len(text.splitlines()), str(error))
    cause, number = found[1], int(found[2])
    line = text.split("\n")[number - 1].strip()
    if re.search(r"=\s*-?\d+,\d", line):
        cause = Message("write decimals with a point, not a comma")
    elif "\\" in line:
        cause = Message("put a path with backslashes in 'single quotes'")
    elif re.search("[“”]", line):
        cause = Message('use straight "quotes"')
    return _at(path, number, Message("cannot read `{line:.80}`: {cause}.", line=line, cause=cause))


def describe_mistakes(error: ValidationError, text: str, path: Path) -> str:
    """Says which settings are wrong, each with its line, up to a limit."""
    mistakes = error.errors()
    unknown = [each for each in mistakes[: _MOST_SHOWN * 2] if each["type"] == "extra_forbidden"]
    # A misspelt key also leaves the right one missing; saying so twice would only confuse.
    meant = [(*each["loc"][:-1], _meant_key(each["loc"])) for each in unknown]
    shown = [each for each in mistakes if each["type"] != "missing" or each["loc"] not in meant]
    return on_lines([_describe(each, text, path) for each in shown[:_MOST_SHOWN]])


def on_lines(messages: Sequence[str]) -> str:
    """Joins messages into one, with each on a line of its own."""
    first, *rest = messages
    return Message("{first}\n{rest}", first=first, rest=on_lines(rest)) if rest else first


def _at(path: Path, number: int, what: str) -> str:
    return Message("{path}, line {number}: {what}", path=path, number=number, what=what)


def _describe(mistake: ErrorDetails, text: str, path: Path) -> str:
    place = mistake["loc"]
    name = ".".join(part for part in place if isinstance(part, str))
    # Our own rules raise messages, which can be translated. The library's come in English.
    cause = str(mistake.get("ctx", {}).get("error", mistake["msg"][0].lower() + mistake["msg"][1:]))
    if mistake["type"] == "extra_forbidden":
        homes = [
            title
            for title, keys in _keys_by_section().items()
            if place[-1] in keys and title != "[]"
        ]
        if homes:
            advice = Message("It belongs in another section: {homes}.", homes=", ".join(homes))
        elif meant := _meant_key(place):
            advice = Message("Did you mean `{key}`?", key=meant)
        else:
            advice = Message("Remove it.")
        what = Message("there is no setting `{name}`. {advice}", name=name, advice=advice)
    elif mistake["type"] == "missing":
        what = Message("`{name}` is missing. Add it.", name=name)
    elif isinstance(mistake["input"], dict):
        what = Message("in [{name}], {cause}.", name=name, cause=cause)
        # A rule between several keys names the one to look at first.
        place = (*place, cause.split()[0])
    else:
        given = mistake["input"]
        what = Message(
            "`{name}` cannot be {given!r:.60}: {cause}.", name=name, given=given, cause=cause
        )
    return _at(path, _line_of(place, text), what)


def _meant_key(place: _Place) -> str | None:
    """Finds the key of the same section that an unknown one is a misspelling of, if any."""
    section = ".".join(map(str, place[:-1]))
    keys = _keys_by_section().get(f"[{re.sub(r'^pegs[.].*', 'pegs.A', section)}]", [])
    typed = str(place[-1]).lower()
    # A key that lacks only its unit is no less near for being short.
    close = [key for key in keys if key.rpartition("_")[0] == typed]
    return next(iter(close or difflib.get_close_matches(typed, keys, 1, _LEAST_LIKENESS)), None)


@cache
def _keys_by_section() -> dict[str, list[str]]:
    found = {}

    def visit(name: str, annotation: Any) -> None:
        if isinstance(annotation, type) and issubclass(annotation, Table):
            found[f"[{name}]"] = list(annotation.model_fields)
            for key, field in annotation.model_fields.items():
                visit(f"{name}.{key}".lstrip("."), field.annotation)
        for inner in get_args(annotation):
            visit("pegs.A" if name == "pegs" else name, inner)

    visit("", Rig)
    return found


def _line_of(place: _Place, text: str) -> int:
    """Finds the line that sets `place`, or failing that the line of the table which holds it.

    TOML parsers keep no positions. So rename the key on each line that mentions it, and see
    which renaming makes the setting move.
    """
    lines = text.split("\n")
    for depth in reversed(range(len(place))):
        key = place[depth]
        if isinstance(key, int):
            continue
        mention = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")
        mentions = [index for index, line in enumerate(lines) if mention.search(line)]
        for index in mentions[:30]:
            renamed = [*lines[:index], mention.sub("-here-", lines[index], 1), *lines[index + 1 :]]
            if _has("\n".join(renamed), [*place[:depth], "-here-"]):
                return index + 1
    return 1


def _has(text: str, place: _Place) -> bool:
    try:
        value = tomllib.loads(text)
        for part in place:
            value = value[part]  # type: ignore[index]
    except (tomllib.TOMLDecodeError, LookupError, TypeError):
        return False
    return True
