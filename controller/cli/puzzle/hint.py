"""`hanoi hint`: the next move from any position, and why."""

import re
from typing import Annotated

import typer

from controller import puzzle
from controller.cli.puzzle_options import (
    GoalOption,
    JsonOption,
    PegsOption,
    RulesOption,
    read_puzzle,
)
from controller.errors import InputError
from controller.puzzle import Rules
from controller.puzzle.printing import move_in_words, move_record
from controller.puzzle.wording import counted, json_object, quoted


def hint(
    state: Annotated[
        list[str],
        typer.Argument(
            metavar="STATE",
            help="The position, or a file that holds it. In 3/21/, disk 3 is on peg A, disks 2 and "
            "1 are on B, and C is empty.",
        ),
    ],
    disks: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="How many disks, if STATE is a peg's letter."),
    ] = None,
    rules: RulesOption = Rules.CLASSIC,
    pegs: PegsOption = None,
    goal: GoalOption = "C",
    moved: Annotated[
        str | None,
        typer.Option(
            metavar="DISK=N,...",
            help="With --rules quota, how often each disk has moved so far, as in 1=2,2=1.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Give the best next move from a position, with the reason."""
    if moved is not None and rules is not Rules.QUOTA:
        raise InputError("--moved matters only to a quota. Add --rules quota, or leave it out.")
    how = "Give --disks N, or write the position out, like 321//."
    # A position typed with spaces and no quotes arrives as several words.
    here, last = read_puzzle(" ".join(state), goal, disks, pegs, how_to_give_disks=how)
    advice = puzzle.hint(here, last, rules, moved=_parse_moved(moved or ""))
    if advice is None:
        solved = {"reason": "Already solved.", "remaining": 0, "proved_shortest": True}
        nothing = dict.fromkeys(("disk", "from", "to"))
        print(json_object(nothing | solved) if as_json else solved["reason"])
    elif as_json:
        outlook = {"remaining": advice.remaining, "proved_shortest": advice.proved_shortest}
        print(json_object({**move_record(advice.move), "reason": advice.reason, **outlook}))
    else:
        way = "shortest" if advice.proved_shortest else "best known"
        print(f"{move_in_words(advice.move)}.\n{advice.reason}")
        print(f"The {way} way from here takes {counted(advice.remaining, 'move')}.")


def _parse_moved(text: str) -> dict[int, int]:
    moved: dict[int, int] = {}
    for item in filter(str.strip, text.split(",")):
        match = re.fullmatch(r"\s*([0-9]{1,5})\s*[=:]\s*([0-9]{1,5})\s*", item)
        if not match or int(match[1]) in moved:
            raise InputError(
                f"--moved cannot take {quoted(item)}. Give each disk once, with the number of "
                "moves it has made, like 1=2,2=1."
            )
        moved[int(match[1])] = int(match[2])
    return moved
