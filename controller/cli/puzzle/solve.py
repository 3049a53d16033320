"""`hanoi solve`: the moves, with no arm."""

import atexit
import gc
import os
import re
import stat
import sys
from decimal import Decimal
from typing import Annotated

import typer

from controller import puzzle
from controller.cli.puzzle.output import write_chunks
from controller.cli.puzzle_options import (
    DISKS_HELP,
    GoalOption,
    JsonOption,
    PegsOption,
    RulesOption,
    StartOption,
    read_puzzle,
)
from controller.errors import InputError
from controller.puzzle import Rules, Solution
from controller.puzzle.position import count_disks
from controller.puzzle.printing import Format, Method, Style, counts_in_words, render, render_one
from controller.puzzle.wording import counted, digits, json_object, quoted

MOST_MOVES_TO_A_TERMINAL = 100_000
MOST_MOVES_TO_A_FILE = 10**9

_MOST_DISKS_IN_SUMMARY = 12
_BEST_KNOWN = "the best known but not proved shortest"
_MOVE_NUMBER = re.compile(
    r"(?P<plain>[0-9]{1,20000}|[0-9]{1,3}(?:[,_ ][0-9]{3}){1,7000})"
    r"|(?P<base>[0-9]{1,2}) ?(?:\^|\*\*) ?(?P<power>[0-9]{1,5}) ?(?P<offset>[-+] ?[0-9]{1,30})?"
)


def solve(
    disks: Annotated[int | None, typer.Argument(metavar="N", min=1, help=DISKS_HELP)] = None,
    disks_option: Annotated[
        int | None, typer.Option("--disks", metavar="N", min=1, help="Another way to give N.")
    ] = None,
    rules: RulesOption = Rules.CLASSIC,
    pegs: PegsOption = None,
    start: StartOption = None,
    goal: GoalOption = "C",
    via: Annotated[
        str | None,
        typer.Option(
            metavar="PEG", help="Build the whole tower on this peg on the way to the goal."
        ),
    ] = None,
    method: Annotated[
        Method,
        typer.Option(
            case_sensitive=False,
            help="How to work the moves out. Both methods give the same moves.",
        ),
    ] = Method.RECURSIVE,
    output_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print the moves.")
    ] = Format.TEXT,
    count: Annotated[bool, typer.Option("--count", help="Print only the number of moves.")] = False,
    at: Annotated[
        str | None,
        typer.Option(metavar="K", help="Print only move K, and the position after it."),
    ] = None,
    per_disk: Annotated[
        bool, typer.Option("--per-disk", help="Print only how often each disk moves.")
    ] = False,
    tally: Annotated[
        bool,
        typer.Option(
            "--tally",
            help="After each move between A and C, print how often each disk has moved since the "
            "last such move.",
        ),
    ] = False,
    as_json: JsonOption = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Print a very long solution without asking first.")
    ] = False,
) -> None:
    """Print the shortest solution. No arm is needed."""
    # Python's last collection of garbage would take a fifth of the whole run.
    atexit.register(gc.freeze)
    asked = {"--count": count, "--at": at is not None, "--per-disk": per_disk, "--tally": tally}
    if len(chosen := [flag for flag, given in asked.items() if given]) > 1:
        raise InputError(f"{' and '.join(chosen)} ask for different output. Give one of them.")
    if disks and disks_option and disks != disks_option:
        raise InputError(f"Is it {disks} disks or {disks_option}? Give the number once.")
    disks = disks or disks_option
    advice = "Give the number, as in 'hanoi solve 3', or a position, as in --from 3/21/."
    first, last = read_puzzle(
        "A" if start is None else start, goal, disks, pegs, how_to_give_disks=advice
    )
    stop = None if via is None else puzzle.parse_peg(via, len(first))
    solution = puzzle.solve(first, last, rules, via=stop)
    style = Style(output_format, method, as_json, tally)
    if count:
        write_chunks([f"{digits(solution.count)}\n".encode()])
    elif at is not None:
        number = _move_number(at)
        write_chunks(
            [render_one(solution.move_at(number), solution.state_after(number), style).encode()]
        )
    elif per_disk:
        write_chunks(_count_line(*item, as_json) for item in solution.moves_per_disk().items())
    else:
        if yes or _may_print(solution.count):
            write_chunks(render(solution, style))
            print(_summary(solution, stop), file=sys.stderr)
        return
    if not solution.proved_shortest:
        print(f"This solution is {_BEST_KNOWN}.", file=sys.stderr)


def _move_number(text: str) -> int:
    match = _MOVE_NUMBER.fullmatch(text.strip())
    if not match:
        raise InputError(
            f"{quoted(text)} is not a move's number. Write it like 5, 1,000 or 2^63+1."
        )
    if match["plain"]:
        return int(Decimal(re.sub("[,_ ]", "", match["plain"])))
    offset = int((match["offset"] or "0").replace(" ", ""))
    return int(int(match["base"]) ** int(match["power"])) + offset


def _count_line(disk: int, moves: int, as_json: bool) -> bytes:
    if as_json:
        return (json_object({"disk": disk, "moves": moves}) + "\n").encode()
    return f"disk {disk}: {digits(moves)}\n".encode()


def _summary(solution: Solution, via: int | None) -> str:
    if not solution.count:
        return "Already solved: the start is the goal."
    claim = "proved shortest" if solution.proved_shortest else _BEST_KNOWN
    way = "" if via is None else f" by way of {puzzle.peg_name(via)}"
    summary = f"{counted(solution.count, 'move')}, {claim}{way}."
    if count_disks(solution.state_after(0)) > _MOST_DISKS_IN_SUMMARY:
        return summary
    return f"{summary}\nMoves per disk: {counts_in_words(solution.moves_per_disk())}."


def _may_print(moves: int) -> bool:
    """Says whether to print this many moves, and asks first if they would flood a terminal or a disk.

    It never asks for a pipe, whose reader can stop by itself.
    """
    if moves <= (MOST_MOVES_TO_A_TERMINAL if sys.stdout.isatty() else MOST_MOVES_TO_A_FILE):
        return True
    if not sys.stdout.isatty() and not _writing_to_a_file():
        return True
    size = f"The solution has {counted(moves, 'move')}."
    instead = "--count and --at K answer at once, and --yes prints it all."
    if not sys.stdin.isatty():
        raise InputError(f"{size} {instead}")
    print(f"{size} Print them all? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        return True
    print(f"Nothing printed. {instead}", file=sys.stderr)
    return False


def _writing_to_a_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False
