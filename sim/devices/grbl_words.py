"""Reads a line of G-code as GRBL 1.1 does, with the error that it gives for each mistake."""

import re
from dataclasses import dataclass, field

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_GROUPS = {
    "motion": ("G0", "G1", "G2", "G3", "G80"),
    "once": ("G4", "G53", "G92", "G92.1"),
    "system": ("G54", "G55", "G56", "G57", "G58", "G59"),
    "plane": ("G17", "G18", "G19"),
    "units": ("G20", "G21"),
    "distance": ("G90", "G91"),
    "rate": ("G94",),
    "cutter": ("G40",),
    "length": ("G49",),
    "flow": ("M2", "M30"),
    "spindle": ("M3", "M4", "M5"),
    "coolant": ("M8", "M9"),
}
_GROUP_OF = {code: group for group, codes in _GROUPS.items() for code in codes}
_TAKE_AXES = {"G0", "G1", "G2", "G3", "G92"}


class Refusal(Exception):  # noqa: N818
    """Has the line answered with `error:` and this number."""

    def __init__(self, code: int) -> None:
        self.code = code


@dataclass
class Words:
    """One line of G-code, split into its codes and its values."""

    codes: dict[str, str] = field(default_factory=dict)
    """The G or M code given for each modal group."""
    values: dict[str, float] = field(default_factory=dict)

    @property
    def has_axes(self) -> bool:
        return any(axis in self.values for axis in "XYZ")


def tidied(raw: bytes) -> str:
    """Gives a line in capitals, without its spaces and comments."""
    text = re.sub(r"\([^)]*\)?|;.*", "", raw.decode("latin-1"))
    return "".join(letter for letter in text if letter > " " and letter != "/").upper()


def number_at(line: str, start: int) -> tuple[float, int]:
    """Gives the number that begins at `start`, and where it ends."""
    found = _NUMBER.match(line, start)
    if not found:
        raise Refusal(2)
    return float(found[0]), found.end()


def read_words(line: str) -> Words:
    """Splits a tidied line into its words, or raises `Refusal`."""
    words, at = Words(), 0
    while at < len(line):
        letter = line[at]
        if not "A" <= letter <= "Z":
            raise Refusal(1)
        value, at = number_at(line, at + 1)
        if letter in "GM":
            _add_code(words, f"{letter}{value:g}")
        elif letter not in "FIJKLNPRSTXYZ":
            raise Refusal(20)
        elif letter in words.values:
            raise Refusal(25)
        elif letter in "FNPST" and value < 0:
            raise Refusal(4)
        else:
            words.values[letter] = value
    return words


def _add_code(words: Words, code: str) -> None:
    if code not in _GROUP_OF:
        raise Refusal(20)
    if code in _TAKE_AXES and _TAKE_AXES & set(words.codes.values()):
        raise Refusal(24)
    if _GROUP_OF[code] in words.codes:
        raise Refusal(21)
    words.codes[_GROUP_OF[code]] = code
