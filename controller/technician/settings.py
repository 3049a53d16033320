"""Reads and writes the file of the technician's settings."""

import re
import tomllib
import unicodedata
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from calibration.files import decode_text
from calibration.messages import Message
from controller.errors import InputError
from controller.translation import ENGLISH

SETTINGS_FILE = "exhibit.toml"
LARGEST_SETTINGS_BYTES = 4096
LONGEST_TITLE = 60

_ADVICE = {
    "title": Message("Keep the title to one line of {most} characters.", most=LONGEST_TITLE),
    "accent": Message("Give the colour as six hexadecimal digits, as in #00a3e0."),
    "alert_after_minutes": Message("Give the minutes as a whole number from 1 to 240."),
    "format": Message("These settings are from a newer hanoi-arm. Upgrade this one."),
}


class Settings(BaseModel):
    """Holds the technician's settings, each with its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: Literal[1] = 1
    title: Annotated[str, Field(max_length=LONGEST_TITLE)] = ""
    """Empty for the page's own title, in the reader's language."""
    accent: str = ""
    """As it was chosen. Empty for the page's own colour."""
    waits_for_visitor: bool = False
    speaks: bool = False
    shows_scores: bool = True
    alert_after_minutes: Annotated[int, Field(ge=1, le=240)] = 5
    alert_language: Annotated[str, Field(max_length=16)] = ENGLISH

    @field_validator("title")
    @classmethod
    def _is_one_line(cls, title: str) -> str:
        title = " ".join(title.split())
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in title):
            raise ValueError
        return title

    @field_validator("accent")
    @classmethod
    def _is_a_colour(cls, accent: str) -> str:
        found = re.fullmatch(r"#?([0-9a-f]{6})|", accent.strip().lower())
        if not found:
            raise ValueError
        return f"#{found[1]}" if found[1] else ""

    @classmethod
    def parse(cls, data: bytes) -> Self:
        """Reads the file's bytes, or raises `InputError`."""
        text = decode_text(data) if len(data) <= LARGEST_SETTINGS_BYTES else None
        try:
            return cls().changed(tomllib.loads("=" if text is None else text))
        except (ValueError, RecursionError):
            raise InputError(
                Message("{file} is not a settings file.", file=SETTINGS_FILE)
            ) from None

    def changed(self, changes: dict[str, Any]) -> Self:
        """Gives a copy with these keys changed, or raises `InputError`."""
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            key = str(next(iter(error.errors()[0]["loc"]), ""))
        otherwise = Message("{key!a:.60} is not a setting, or cannot have that value.", key=key)
        raise InputError(_ADVICE.get(key, otherwise))

    def as_bytes(self) -> bytes:
        return tomlkit.dumps(self.model_dump()).encode()
