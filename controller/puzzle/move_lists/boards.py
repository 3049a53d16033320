"""Recognises the positions in a move list, in our own forms and as programs print their lists."""

import re
from contextlib import suppress
from typing import NamedTuple

from controller.puzzle.errors import PuzzleError
from controller.puzzle.notation import parse_state


class Board(NamedTuple):
    """Holds a line that is a position, or one peg of a position."""

    text: str
    """In a form that `parse_state` reads."""
    peg: str = ""
    """The peg's letter, if the line shows only that peg."""
    is_loose: bool = False
    """It is a program's own printout, whose pegs and disks may be in any order."""


_DISKS = r"[\d, ]*+"
_PEG_LINE = re.compile(rf"(?:peg )?([a-h]) ?[:=]?{_DISKS}")
_LOOSE_PEG_LINE = re.compile(rf"(?:[a-z]{{3,}}+ )?([a-h]) ?[:=|]? ?(?:\[({_DISKS})\]|({_DISKS})|-)")
_WHOLE = re.compile(rf"{_DISKS}(?:/{_DISKS}){{2,}}|(?:[a-h]{_DISKS}){{3,}}")
_NESTED = re.compile(r"\[ ?\[[\d,\[\] ]*+")
_STACK = re.compile(rf"\[({_DISKS})\]")
_STACKS = re.compile(
    rf"(?:(?:(?<![^\W\d_])[^\W\d_]++'? ?[:=]? ?)?\[{_DISKS}\][,;| ']*+){{3,}}", re.IGNORECASE
)


def read_board(line: str) -> Board | None:
    """Reads a line that is a position, or one peg of a position. Gives None for any other."""
    words = line.lower()
    if match := _PEG_LINE.fullmatch(words):
        return Board(words, match[1])
    if match := _LOOSE_PEG_LINE.fullmatch(words):
        return Board(f"{match[1]} {match[2] or match[3] or ''}", match[1], is_loose=True)
    if _WHOLE.fullmatch(words) and re.search(r"\d", words) and _has_each_peg_once(words):
        return Board(words)
    if _NESTED.fullmatch(words) and re.search(r"\d", words) and _is_position(words):
        return Board(words)
    return None


def split_off_board(line: str) -> tuple[str, Board | None]:
    """Takes a printout such as `A: [3, 2] B: [] C: [1]` out of a line, which may also hold a move."""
    if "[" in line and (match := _STACKS.search(line)) and _is_position(match[0]):
        board = Board("/".join(_STACK.findall(match[0])), is_loose=True)
        return f"{line[: match.start()]} {line[match.end() :]}", board
    return line, None


def _has_each_peg_once(words: str) -> bool:
    """Says whether no peg's letter repeats: `a 3 b 21 c` is a position, but `a 1 c a 2 b` is not."""
    letters = re.findall("[a-h]", words)
    return len(set(letters)) == len(letters)


def _is_position(text: str) -> bool:
    """Tells `[[3], [2, 1], []]` from a list of moves, in which every entry has the same length."""
    stacks = _STACK.findall(text)
    lengths = {len(re.findall(r"\d+", stack)) for stack in stacks}
    if len(stacks) >= 3:
        with suppress(PuzzleError):
            return bool(parse_state("/".join(stacks)))
    return lengths not in ({2}, {3}, {4})
