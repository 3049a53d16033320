"""`hanoi check`: judges someone's list of moves."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from controller import puzzle
from controller.cli.puzzle_options import (
    DISKS_HELP,
    STANDARD_INPUT,
    GoalOption,
    JsonOption,
    PegsOption,
    RulesOption,
    StartOption,
    read_puzzle,
    read_text,
)
from controller.puzzle import Rules
from controller.puzzle.move_lists.entries import MAX_LIST_CHARACTERS
from controller.puzzle.wording import json_object

_NOT_A_SOLUTION = 2


def check(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="The file of moves. Leave it out, or give -, to read standard input.",
        ),
    ] = STANDARD_INPUT,
    disks: Annotated[int | None, typer.Option(metavar="N", min=1, help=DISKS_HELP)] = None,
    rules: RulesOption = Rules.CLASSIC,
    pegs: PegsOption = None,
    start: StartOption = None,
    goal: GoalOption = "C",
    as_json: JsonOption = False,
) -> None:
    """Check that a list of moves is legal and solves the puzzle, and compare it with the shortest."""
    from controller.puzzle.move_lists.reader import opening_position

    text = read_list(file)
    if start is None:
        start = opening_position(text) or "A"
    advice = "Give --disks N, or the start, as in --from 321//."
    first, last = read_puzzle(start, goal, disks, pegs, how_to_give_disks=advice)
    verdict = puzzle.check(first, last, text, rules)
    print(json_object(asdict(verdict)) if as_json else verdict.text, flush=True)
    if not verdict.solved:
        raise typer.Exit(_NOT_A_SOLUTION)


def read_list(file: str) -> str:
    """Reads a move list from a file or standard input, with a prompt if that is a terminal."""
    if file == STANDARD_INPUT and sys.stdin.isatty():
        end = "Ctrl-Z, Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Type the moves, one a line, like 'A to C'. End with {end}.", file=sys.stderr)
    return read_text(file, limit_bytes=MAX_LIST_CHARACTERS)
