"""`hanoi check`: judges someone's list of moves."""

import sys
from collections.abc import Callable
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
from controller.errors import InputError
from controller.puzzle import Rules, Verdict
from controller.puzzle.move_lists.entries import MAX_LIST_CHARACTERS
from controller.puzzle.wording import json_object

_NOT_A_SOLUTION = 2


def check(
    file: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="The file of moves, or several files to check one by one. Leave it out, or give "
            "-, to read standard input.",
        ),
    ] = None,
    disks: Annotated[int | None, typer.Option(metavar="N", min=1, help=DISKS_HELP)] = None,
    rules: RulesOption = Rules.CLASSIC,
    pegs: PegsOption = None,
    start: StartOption = None,
    goal: GoalOption = "C",
    as_json: JsonOption = False,
) -> None:
    """Check that a list of moves is legal and solves the puzzle, and compare it with the shortest."""
    from controller.puzzle.move_lists.reader import opening_position

    def verdict_on(name: str) -> Verdict:
        text = read_list(name)
        opening = (opening_position(text) or "A") if start is None else start
        advice = "Give --disks N, or the start, as in --from 321//."
        first, last = read_puzzle(opening, goal, disks, pegs, how_to_give_disks=advice)
        return puzzle.check(first, last, text, rules)

    names = file or [STANDARD_INPUT]
    if len(names) == 1:
        verdict = verdict_on(names[0])
        print(json_object(asdict(verdict)) if as_json else verdict.text, flush=True)
        solved = verdict.solved
    else:
        solved = _check_each(names, verdict_on, as_json)
    if not solved:
        raise typer.Exit(_NOT_A_SOLUTION)


def _check_each(names: list[str], verdict_on: Callable[[str], Verdict], as_json: bool) -> bool:
    """Prints a verdict on every file, even after an unreadable one. Says whether all are solved."""
    all_solved = True
    for name in names:
        try:
            record = asdict(verdict_on(name))
        except InputError as error:
            record = {"solved": False, "text": str(error)}
        in_words = f"{name}: {record['text']}".replace("\n", "\n  ")
        print(json_object({"file": name, **record}) if as_json else in_words, flush=True)
        all_solved &= record["solved"]
    return all_solved


def read_list(file: str) -> str:
    """Reads a move list from a file or standard input, with a prompt if that is a terminal."""
    if file == STANDARD_INPUT and sys.stdin.isatty():
        end = "Ctrl-Z, Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Type the moves, one a line, like 'A to C'. End with {end}.", file=sys.stderr)
    return read_text(file, limit_bytes=MAX_LIST_CHARACTERS)
