"""Positions and moves: what they are, how they are written, and which positions are legal."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from calibration.messages import Message
from controller.puzzle.errors import PuzzleError
from controller.puzzle.wording import readable

MIN_PEGS = 3
MAX_PEGS = 8
MAX_DISKS = 20_000
PEG_NAMES = "ABCDEFGH"

State = tuple[tuple[int, ...], ...]
"""Each peg's disks from bottom to top. Disks count from 1, the smallest."""


class Move(NamedTuple):
    """Takes one disk from the top of one peg to the top of another. Peg A is 0."""

    disk: int
    source: int
    target: int


def peg_name(index: int) -> str:
    """Gives the letter of a peg: 0 is `A`."""
    check_peg(index, MAX_PEGS)
    return PEG_NAMES[index]


def tower(disks: int, peg: int = 0, pegs: int = 3) -> State:
    """Gives the position with every disk on one peg."""
    check_size(disks, pegs)
    check_peg(peg, pegs)
    return tuple(tuple(range(disks, 0, -1)) if each == peg else () for each in range(pegs))


def format_state(state: State) -> str:
    """Writes a position as it is typed: `3/21/`, with commas from ten disks up."""
    return "/".join(format_pegs(state))


def format_pegs(state: Sequence[Sequence[int]]) -> list[str]:
    separator = "," if any(peg and max(peg) > 9 for peg in state) else ""
    return [separator.join(map(str, peg)) for peg in state]


def count_disks(state: State) -> int:
    return sum(map(len, state))


def locate(state: State) -> bytes:
    """Gives the peg of each disk, smallest first. The solvers work in that form."""
    places = bytearray(count_disks(state))
    for peg, disks in enumerate(state):
        for disk in disks:
            places[disk - 1] = peg
    return bytes(places)


def stack(places: Sequence[int], pegs: int) -> State:
    """Turns the peg of each disk back into a position, undoing `locate`."""
    state: list[list[int]] = [[] for _ in range(pegs)]
    for disk in range(len(places), 0, -1):
        state[places[disk - 1]].append(disk)
    return tuple(map(tuple, state))


def check_size(disks: int, pegs: int) -> None:
    if not MIN_PEGS <= pegs <= MAX_PEGS:
        raise PuzzleError(f"A puzzle has {MIN_PEGS} to {MAX_PEGS} pegs, not {readable(pegs)}.")
    if not 0 <= disks <= MAX_DISKS:
        raise PuzzleError(f"A puzzle has 0 to {MAX_DISKS:,} disks, not {readable(disks)}.")


def check_peg(index: int, pegs: int) -> None:
    if not 0 <= index < pegs:
        name = PEG_NAMES[index] if 0 <= index < MAX_PEGS else readable(index)
        last = PEG_NAMES[pegs - 1]
        raise PuzzleError(
            Message("There is no peg {name}: the pegs are A to {last}.", name=name, last=last)
        )


def check_state(state: State, disks: int | None = None) -> None:
    """Refuses a position that is not legal, naming the repeated, missing or misplaced disk."""
    check_size(count_disks(state) if disks is None else disks, len(state))
    seen: dict[int, str] = {}
    for name, peg in zip(PEG_NAMES, state, strict=False):
        for disk in peg:
            if disk < 1:
                raise PuzzleError(f"There is no disk {disk}: disks count from 1, the smallest.")
            if disks is not None and disk > disks:
                raise PuzzleError(f"Disk {disk} on {name} is too large: the largest is {disks}.")
            if disk in seen:
                where = f"twice on {name}" if seen[disk] == name else f"on {seen[disk]} and {name}"
                raise PuzzleError(f"Disk {disk} is repeated: it is {where}. List each disk once.")
            seen[disk] = name
    largest = max(seen, default=0) if disks is None else disks
    if len(seen) < largest:
        missing = next(disk for disk in range(1, largest + 1) if disk not in seen)
        raise PuzzleError(f"Disk {missing} is missing. List every disk from 1 to {largest}.")
    _check_order(state)


def _check_order(state: State) -> None:
    for name, peg in zip(PEG_NAMES, state, strict=False):
        for below, above in pairwise(peg):
            if above > below:
                raise PuzzleError(
                    f"Disk {above} is on top of the smaller disk {below} on {name}. "
                    "List each peg from bottom to top, largest first."
                )


def moved(state: State, move: Move) -> State:
    """Gives the position after a move, without asking whether the rules allow it."""
    stacks = [list(stack) for stack in state]
    stacks[move.target].append(stacks[move.source].pop())
    return tuple(map(tuple, stacks))


def moves_between(before: State, after: State) -> list[Move]:
    """Gives a move for each disk that has changed pegs, smallest first."""
    was_on = {disk: peg for peg, stack in enumerate(before) for disk in stack}
    return sorted(
        Move(disk, was_on[disk], peg)
        for peg, stack in enumerate(after)
        for disk in stack
        if was_on.get(disk, peg) != peg
    )
