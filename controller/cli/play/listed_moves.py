"""Reads the list for `hanoi run --moves`, and checks it early where the start is already known."""

import os
import sys
from contextlib import suppress
from dataclasses import replace

from controller.cli.puzzle.check import read_list
from controller.cli.puzzle_options import STANDARD_INPUT
from controller.cli.station_options import StationOptions
from controller.errors import InputError
from controller.puzzle import PuzzleError, Rules, check
from controller.puzzle.position import count_disks

_DISK_COUNTS_TRIED = range(2, 11)
"""One move is as likely the beginning of a longer list as a whole solution."""


def with_list(
    options: StationOptions, name: str | None, goal_peg: int, rules: Rules, games: int
) -> tuple[StationOptions, str | None]:
    """Gives the options to play with, and the text of the list if one is named."""
    if name is None:
        return options, None
    if games > 1:
        raise InputError("A list of moves is one game. Leave out --games or --moves.")
    text = _read_moves(name)
    return _fitted_to_list(options, text, goal_peg, rules), text


def _read_moves(name: str) -> str:
    """Reads the list. If it came through a pipe, the keyboard then stops the arm as usual."""
    text = read_list(name)
    if name == STANDARD_INPUT and sys.stderr.isatty() and not sys.stdin.isatty():
        terminal = "CONIN$" if sys.platform == "win32" else "/dev/tty"
        with suppress(OSError), open(terminal, "rb", buffering=0) as keyboard:  # noqa: PTH123
            os.dup2(keyboard.fileno(), sys.stdin.fileno())
    return text


def _fitted_to_list(
    options: StationOptions, text: str, goal_peg: int, rules: Rules
) -> StationOptions:
    """Gives a simulated board as many disks as the list moves, and refuses a bad list at once."""
    from controller.show.move_list import legal_list

    if not options.sim:
        return options
    is_unsized = options.disks is None and options.start is None
    if is_unsized:
        options = replace(options, disks=_size_of_tower_moved(options, text))
    start = options.position()
    try:
        legal_list(text, start, goal_peg, rules)
    except PuzzleError as error:
        if is_unsized and options.disks is None and text.strip():
            error.add_note(
                f"The board has {count_disks(start)} disks. --disks gives it another number."
            )
        raise
    return options


def _size_of_tower_moved(options: StationOptions, text: str) -> int | None:
    """Gives the number of disks, if the list takes a whole tower from A to another peg."""
    for disks in _DISK_COUNTS_TRIED:
        start = options.position(disks)
        with suppress(PuzzleError):
            verdict = check(start, start, text)
            if not verdict.illegal and disks in map(len, verdict.state[1:]):
                return disks
    return None
