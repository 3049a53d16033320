"""Reading and saving rig files. A save is atomic, keeps comments, and keeps the earlier rig."""

import hashlib
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import tomlkit
from pydantic import ValidationError

from calibration.errors import NewerRigError, RigError
from calibration.files import decode_text, doubtful_comma, write_atomically
from calibration.messages import Message
from calibration.rig.error_messages import describe_mistakes, describe_syntax_error
from calibration.rig.models import DEFAULT_MODEL, MODELS
from calibration.rig.schema import FORMAT_VERSION, ArmSettings, Rig

LARGEST_FILE_BYTES = 64 * 1024
DEEPEST_NESTING = 20
STAMP = "%Y-%m-%d-%H%M%S-%f"

_EMPTY_RIG = f"format = {FORMAT_VERSION}\n"
_FOR_ANY_ARM = {"format", "camera", "lens", "exhibit"}


def preset_text(name: str) -> str:
    """Gives the preset of an SO-101's board, or of an arm. Without one, a rig starts empty."""
    model = MODELS.get(name) or replace(DEFAULT_MODEL, preset=name)
    return model.preset_text() or _EMPTY_RIG


@dataclass(frozen=True)
class RigFile:
    """A rig, with the text it came from and the place where its pictures are kept."""

    path: Path
    text: str
    rig: Rig

    @classmethod
    def from_text(cls, path: Path, text: str) -> Self:
        return cls(path, text, _parse(text, path))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_text(path, _read_text(path))

    @classmethod
    def load_or_begin(cls, path: Path, *, even_if_damaged: bool = False) -> Self:
        """Loads the rig, or begins an empty one if there is none."""
        if even_if_damaged and damage_of(path):
            return cls.empty(path)
        return cls.load(path) if path.exists() else cls.empty(path)

    @classmethod
    def empty(cls, path: Path) -> Self:
        return cls.from_text(path, _EMPTY_RIG)

    def changed(self, sections: Mapping[str, Mapping[str, Any] | None]) -> Self:
        """Gives the rig with these keys set, or removed where the value is None. Nothing is saved."""
        document, wanted = tomlkit.parse(self.text), tomllib.loads(self.text)
        _merge(wanted, sections, lambda _: {})
        text = tomlkit.dumps(wanted)
        # Among inline tables or dotted keys, tomlkit refuses a new table or misplaces it.
        with suppress(ValueError):
            _merge(document, sections, _new_table)
            if tomllib.loads(edited := tomlkit.dumps(document)) == tomllib.loads(text):
                text = edited
        return self.from_text(self.path, text)

    def completed_from(self, preset: str) -> Self:
        """Adds each of the preset's sections that this rig lacks, with its comments."""
        if self.text == _EMPTY_RIG:
            return self.from_text(self.path, preset)
        document = tomlkit.parse(self.text)
        for name, section in tomlkit.parse(preset).items():
            document.setdefault(name, section)
        return self.from_text(self.path, tomlkit.dumps(document))

    def completed_for(self, model: str, board: str = "kit") -> Self:
        """Adds what this rig lacks from that arm's preset. Only an SO-101 has a choice of boards."""
        completed = self.completed_from(preset_text(board if MODELS[model].boards else model))
        return completed.changed({"arm": {"model": str(model)}})

    def for_arm(self, model: str) -> Self:
        """Gives the rig for that arm. What was known of another arm and its board is dropped."""
        arm, rig_file = self.rig.arm or ArmSettings(), self
        if not self.rig.model.shares_rigs_with(MODELS[model]):
            rig_file = self.changed(dict.fromkeys(set(Rig.model_fields) - _FOR_ANY_ARM))
        if not MODELS[model].boards:
            rig_file = rig_file.completed_from(_without_camera(model))
        return rig_file.changed({"arm": {"model": model, "port": arm.port}})

    def save(self) -> None:
        """Writes the rig, after copying the file that it replaces to the folder of earlier rigs."""
        if self.path.is_file():
            damage_of(self.path)  # A damaged rig may be replaced and kept, but not a newer one.
            folder = earlier_folder(self.path)
            number = 1 + max((sequence_number(path) for path in folder.glob("*.toml")), default=0)
            kept = folder / f"{number:06d}-{datetime.now():{STAMP}}.toml"
            write_file(kept, self.path.read_bytes())
        write_file(self.path, self.text.encode())

    def save_copy(self, path: Path) -> None:
        """Writes it to another file, and keeps no earlier one."""
        write_file(path, self.text.encode())

    def keep_picture(self, png: bytes) -> str:
        """Stores a picture beside the rig, and gives the name by which the rig refers to it."""
        # Named by content, so that the pictures of an earlier rig are never overwritten.
        name = f"{self.path.stem}-pictures/{hashlib.sha256(png).hexdigest()[:12]}.png"
        write_file(self.picture_path(name), png)
        return name

    def picture_path(self, name: str) -> Path:
        return self.path.parent / name


def earlier_folder(rig_path: Path) -> Path:
    return rig_path.with_name(f"{rig_path.stem}-earlier")


def sequence_number(earlier_path: Path) -> int:
    """Gives the number of the save that kept this rig, or 0 if its name has only a time.

    The number alone orders the earlier rigs, since a clock can be set back.
    """
    found = re.match(r"(\d{6,12})-", earlier_path.name)
    return int(found[1]) if found else 0


def _without_camera(model: str) -> str:
    """Gives an arm's preset without its camera, so that the set-up asks which camera it is."""
    document = tomlkit.parse(preset_text(model))
    document.pop("camera", None)
    return tomlkit.dumps(document)


def _new_table(contents: Mapping[str, Any]) -> Any:
    return tomlkit.table(all(isinstance(value, Mapping) for value in contents.values()))


def _merge(table: Any, changes: Mapping[str, Any], new_table: Callable[[Any], Any]) -> None:
    for key, value in changes.items():
        # A peg may have been typed as [pegs.a].
        key = next((known for known in table if known.lower() == key.lower()), key)
        if value is None:
            table.pop(key, None)
        elif isinstance(value, Mapping):
            if key not in table:
                table[key] = new_table(value)
            _merge(table[key], value, new_table)
        else:
            table[key] = value


def damage_of(path: Path) -> str | None:
    """Says why a rig file cannot be read, if it cannot. Raises for one in a newer format."""
    try:
        RigFile.load_or_begin(path)
    except NewerRigError:
        raise
    except RigError as error:
        return str(error)
    return None


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_BYTES + 1)
    except FileNotFoundError:
        raise RigError(
            Message(
                "There is no rig file at {path}. Set the station up (`hanoi calibrate`), or try the "
                "simulator (`--sim so101`).",
                path=path,
            )
        ) from None
    except OSError as error:
        raise RigError(
            Message(
                "Cannot read {path}: {strerror}. Choose another rig file (`--rig`).",
                path=path,
                strerror=error.strerror,
            )
        ) from None
    if len(data) > LARGEST_FILE_BYTES:
        raise RigError(
            Message(
                "{path} is over {largest_file_bytes} kB, so it is no rig file. Check the name.",
                path=path,
                largest_file_bytes=LARGEST_FILE_BYTES // 1024,
            )
        )
    if (text := decode_text(data)) is None:
        raise RigError(
            Message("{path} is not text. Check the name, or save it again as UTF-8.", path=path)
        )
    # Text copied from a page or a word processor brings no-break spaces with it.
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")


def _toml(text: str) -> dict[str, Any]:
    """Parses TOML, and raises `ValueError` if it is too deeply nested or has too large a number.

    tomllib has no limits of its own, and takes seconds over a deep key.
    """

    def check(value: object, depth: int) -> None:
        if depth > DEEPEST_NESTING or (isinstance(value, int) and value.bit_length() > 64):
            raise ValueError
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                check(item, depth + 1)

    if any(part.count(".") > 10 * DEEPEST_NESTING for part in re.split(r"[,\n]|#.*", text)):
        raise ValueError
    check(settings := tomllib.loads(text), 0)
    return settings


def _parse(text: str, path: Path) -> Rig:
    try:
        settings = _toml(text)
    except tomllib.TOMLDecodeError as error:
        raise RigError(describe_syntax_error(error, text, path)) from None
    except (RecursionError, ValueError):
        raise RigError(
            Message(
                "{path} holds a value too deep or too long for a rig file. Remove it, or "
                "check the name.",
                path=path,
            )
        ) from None
    version = settings.get("format")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerRigError(
            Message(
                "{path} is in format {version}, from a newer hanoi-arm; this one reads format "
                "{format_version}. Upgrade hanoi-arm. The file has not been changed.",
                path=path,
                version=version,
                format_version=FORMAT_VERSION,
            )
        )
    if doubtful := doubtful_comma(text):
        raise RigError(
            Message(
                "{path}, line {line}: is `{number:.40}` one number or two? Write "
                "decimals with a point, and put a space after a comma between numbers.",
                path=path,
                line=doubtful[0],
                number=doubtful[1],
            )
        )
    try:
        return Rig.model_validate(settings)
    except ValidationError as error:
        raise RigError(describe_mistakes(error, text, path)) from None


def write_file(path: Path, data: bytes) -> None:
    """Writes a file whole or not at all, and makes its folder. Raises `RigError` if it cannot."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise RigError(
            Message(
                "Cannot write {path}: {strerror}. Choose another place.",
                path=path,
                strerror=error.strerror,
            )
        ) from None
