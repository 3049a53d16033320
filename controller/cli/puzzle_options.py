"""What `solve`, `check` and `hint` share: their options, and reading positions and files."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from controller.errors import InputError
from controller.puzzle import PuzzleError, Rules, State, parse_state
from controller.puzzle.notation import MAX_POSITION_CHARACTERS, is_peg_letter
from controller.puzzle.position import MIN_PEGS, check_size, count_disks
from controller.puzzle.wording import quoted

STANDARD_INPUT = "-"
DISKS_HELP = "How many disks. Not needed if you write out a position."
_DOS_END_MARK = b"\x1a"

RulesOption = Annotated[Rules, typer.Option(case_sensitive=False, help="Which moves are legal.")]
PegsOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="How many pegs, from 3 to 8. By default, as many as the positions show, or else 3.",
    ),
]
StartOption = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="STATE",
        help="Where the disks start: a peg's letter (A by default), a position, or a file that "
        "holds one. In 3/21/, disk 3 is on peg A, and disks 2 and 1 are on B.",
    ),
]
GoalOption = Annotated[
    str,
    typer.Option(
        "--to",
        metavar="STATE",
        help="Where the disks must end: a peg's letter, a position, or a file that holds one.",
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object on each line, for other programs.")
]


def read_puzzle(
    start: str, goal: str, disks: int | None, pegs: int | None, *, how_to_give_disks: str
) -> tuple[State, State]:
    """Reads the start and the goal. Whichever is written out gives the other its size."""
    check_size(disks or 0, MIN_PEGS if pegs is None else pegs)
    texts = {"starting": _position_text(start), "goal": _position_text(goal)}
    written = [
        _parse(role, text, disks, pegs) for role, text in texts.items() if not is_peg_letter(text)
    ]
    if disks is None and not written:
        raise InputError(f"How many disks? {how_to_give_disks}")
    disks = count_disks(written[0]) if disks is None else disks
    pegs = pegs or max(map(len, written), default=MIN_PEGS)
    first, last = (_parse(role, text, disks, pegs) for role, text in texts.items())
    return first, last


def read_text(name: str, *, limit_bytes: int) -> str:
    """Reads a file, or standard input, in whichever encoding an editor or a shell saved it."""
    from calibration.files import decode_text

    label = "Standard input" if name == STANDARD_INPUT else f"The file {quoted(name)}"
    try:
        if name == STANDARD_INPUT:
            data = sys.stdin.buffer.read(limit_bytes + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror}. Check the name.") from None
    if len(data) > limit_bytes:
        raise InputError(f"{label} is past the limit of {limit_bytes:,} bytes. Give a shorter one.")
    if (text := decode_text(data.removesuffix(_DOS_END_MARK))) is None:
        raise InputError(f"{label} is not text. Save it as plain text.")
    return text


def _position_text(value: str) -> str:
    # Unlike Path's, these take a position too long to be a file's name without complaint.
    is_file = os.path.exists(value) and not os.path.isdir(value)  # noqa: PTH110, PTH112
    if value != STANDARD_INPUT and (is_peg_letter(value) or not is_file):
        return value
    text = read_text(value, limit_bytes=4 * MAX_POSITION_CHARACTERS)
    return "\n".join(line.partition("#")[0] for line in text.splitlines())


def _parse(role: str, text: str, disks: int | None, pegs: int | None) -> State:
    try:
        return parse_state(text, disks=disks, pegs=pegs)
    except PuzzleError as error:
        raise PuzzleError(f"Check the {role} position. {error}") from None
