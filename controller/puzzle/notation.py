"""Reads positions as people type them: `3/21/`, `3 / 2, 1 /`, `a 3 b 21`, `[[3],[2,1],[]]`, `C`."""

import re
import unicodedata
from contextlib import suppress

from controller.puzzle.errors import PuzzleError
from controller.puzzle.position import (
    MAX_DISKS,
    MIN_PEGS,
    PEG_NAMES,
    State,
    check_peg,
    check_size,
    check_state,
    count_disks,
    tower,
)
from controller.puzzle.wording import quoted

MAX_POSITION_CHARACTERS = 10 * MAX_DISKS

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_DISKS = r"[0-9,\s]*"
_SLASHED = re.compile(rf"{_DISKS}(?:[/|]{_DISKS})+")
_BRACKETED_PEG = re.compile(rf"[\[(]({_DISKS})[\])]")
_BRACKETED = re.compile(rf"[\[(]\s*((?:{_BRACKETED_PEG.pattern}[,\s]*)+)[\])]")
_LETTERED_PEG = re.compile(r"([A-H])(?![A-Z])\s*+[:=]?([0-9,\s]*+)[;/|]?\s*+")


def tidy(text: str) -> str:
    """Undoes what editors and keyboards do to text: wide digits, odd spaces, invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return text.strip()


def parse_peg(text: str, pegs: int) -> int:
    """Gives the index of the peg with this letter, in either case, on a board of `pegs` pegs."""
    check_size(0, pegs)
    letter = tidy(text).upper()
    if len(letter) != 1 or letter not in PEG_NAMES:
        raise PuzzleError(
            f"{quoted(text)} is not a peg. Give a letter from A to {PEG_NAMES[pegs - 1]}."
        )
    check_peg(PEG_NAMES.index(letter), pegs)
    return PEG_NAMES.index(letter)


def parse_state(text: str, *, disks: int | None = None, pegs: int | None = None) -> State:
    """Reads a legal position, or raises `PuzzleError` naming what is wrong with it.

    With `disks`, the position must hold exactly that many, and a peg's letter alone means the whole
    tower there. Pegs left off the end are empty, up to `pegs`, or three when that is absent.
    """
    check_size(disks or 0, MIN_PEGS if pegs is None else pegs)
    if len(text) > MAX_POSITION_CHARACTERS:
        raise PuzzleError(f"A position has at most {MAX_POSITION_CHARACTERS:,} characters.")
    text = tidy(text).strip(_QUOTES).strip()
    if is_peg_letter(text):
        peg = parse_peg(text, pegs or MIN_PEGS)
        if disks is None:
            raise PuzzleError(
                f"{quoted(text)} means the whole tower on that peg, but of how many disks? "
                "Give the number of disks, or write the position out, like 321//."
            )
        return tower(disks, peg, pegs or MIN_PEGS)
    fields = _split_pegs(text)
    if pegs is not None and len(fields) > pegs:
        raise PuzzleError(f"{quoted(text)} lists {len(fields)} pegs, but the puzzle has {pegs}.")
    fields += [""] * ((pegs or MIN_PEGS) - len(fields))
    check_size(0, len(fields))
    return _read_disks([re.findall("[0-9]+", field) for field in fields], disks)


def is_peg_letter(text: str) -> bool:
    text = tidy(text).strip(_QUOTES).strip()
    return len(text) == 1 and text.isalpha()


def _split_pegs(text: str) -> list[str]:
    """Splits a position into the text that lists each peg's disks."""
    if _SLASHED.fullmatch(text):
        return re.split("[/|]", text)
    if match := _BRACKETED.fullmatch(text):
        return _BRACKETED_PEG.findall(match[1])
    lettered = re.sub(r"\bPEG\s+", "", text.upper())
    if not lettered or _LETTERED_PEG.sub("", lettered):
        raise PuzzleError(
            f"{quoted(text)} is not a position. List each peg from bottom to top with a slash "
            "between pegs, like 321// or 3/21/."
        )
    fields: dict[str, str] = {}
    for letter, field in _LETTERED_PEG.findall(lettered):
        if letter in fields:
            raise PuzzleError(f"Peg {letter} is listed twice. Give one position, each peg once.")
        fields[letter] = field
    return [fields.get(letter, "") for letter in PEG_NAMES if letter <= max(fields)]


def _read_disks(runs: list[list[str]], disks: int | None) -> State:
    """Reads each peg's disks, taking either each digit or each run of digits as a disk.

    At most one reading is legal: they differ only from ten disks up, and `10` has a zero in it.
    """
    by_digit = tuple(tuple(map(int, "".join(peg))) for peg in runs)
    if all(len(peg) <= 1 for peg in runs):
        if count_disks(by_digit) > 9 and any("10" in run for peg in runs for run in peg):
            raise PuzzleError("From ten disks up, put commas between the disks, like 10,9,8.")
        check_state(by_digit, disks)
        return by_digit
    with suppress(PuzzleError):
        check_state(by_digit, disks)
        return by_digit
    for run in (run for peg in runs for run in peg if len(run) > len(str(MAX_DISKS))):
        raise PuzzleError(f"There is no disk {quoted(run)}. Put a comma between every two disks.")
    by_number = tuple(tuple(map(int, peg)) for peg in runs)
    check_state(by_number, disks)
    return by_number
