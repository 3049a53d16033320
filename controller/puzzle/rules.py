"""What makes a move legal. The solvers, the checker and the show all ask here."""

from collections.abc import Mapping
from enum import StrEnum
from itertools import permutations

from calibration.messages import Message
from controller.puzzle.errors import PuzzleError
from controller.puzzle.position import Move, State, check_peg, count_disks, peg_name
from controller.puzzle.wording import quoted, times

HUB = 1
"""Peg B, by way of which every disk travels under the twisted rules."""


class Rules(StrEnum):
    """Names the sets of rules.

    Under all of them, one top disk moves at a time and never lands on a smaller one.
    """

    CLASSIC = "classic"
    """Any peg to any other."""
    TWISTED = "twisted"
    """Every move is to or from B."""
    LINEAR = "linear"
    """Only between neighbouring pegs."""
    CYCLIC = "cyclic"
    """Only to the next peg, and from the last round to A."""
    QUOTA = "quota"
    """Any peg to any other, and the k-th largest disk moves exactly k times."""

    @classmethod
    def _missing_(cls, value: object) -> "Rules":
        name = str(value).strip().lower()
        if name not in list(cls):
            raise PuzzleError(f"There are no rules {quoted(name)}. Choose from {', '.join(cls)}.")
        return cls(name)


def connects(rules: Rules, source: int, target: int, pegs: int) -> bool:
    """Says whether a disk may ever go straight from one peg to the other."""
    match rules:
        case Rules.TWISTED:
            return (source == HUB) != (target == HUB)
        case Rules.LINEAR:
            return abs(source - target) == 1
        case Rules.CYCLIC:
            return target == (source + 1) % pegs
        case _:
            return source != target


def routes(rules: Rules, pegs: int) -> list[tuple[int, int]]:
    """Gives every (source, target) that the rules connect."""
    return [pair for pair in permutations(range(pegs), 2) if connects(rules, *pair, pegs)]


def quota(disk: int, disks: int) -> int:
    """Gives how often a disk moves under the quota rules."""
    return disks - disk + 1


def apply_move(
    state: State,
    move: Move,
    rules: Rules = Rules.CLASSIC,
    *,
    moved: Mapping[int, int] | None = None,
) -> State:
    """Gives the position after a move, or raises `PuzzleError` saying why the move is illegal.

    `moved` says how often each disk has moved already. Only the quota rules look at it.
    """
    disk, source, target = move
    check_peg(source, len(state))
    check_peg(target, len(state))
    if objection := _objection(state, Move(disk, source, target), Rules(rules), moved or {}):
        raise PuzzleError(objection)
    after = list(state)
    after[source] = state[source][:-1]
    after[target] = (*state[target], disk)
    return tuple(after)


def legal_moves(
    state: State, rules: Rules = Rules.CLASSIC, *, moved: Mapping[int, int] | None = None
) -> list[Move]:
    """Gives every move that `apply_move` would accept, in order of source and then target."""
    pairs = permutations(range(len(state)), 2)
    moves = (Move(state[source][-1], source, target) for source, target in pairs if state[source])
    return [move for move in moves if not _objection(state, move, Rules(rules), moved or {})]


def _objection(state: State, move: Move, rules: Rules, moved: Mapping[int, int]) -> str | None:
    disk, source, target = move
    if source == target:
        return Message("The move begins and ends on {peg}.", peg=peg_name(source))
    if not state[source]:
        return Message("There is no disk on {peg} to move.", peg=peg_name(source))
    if state[source][-1] != disk:
        return _out_of_reach(state, disk, source)
    if not connects(rules, source, target, len(state)):
        return _off_route(rules, source, target, len(state))
    if state[target] and state[target][-1] < disk:
        return Message(
            "Disk {disk} cannot go on top of the smaller disk {smaller} on {peg}.",
            disk=disk,
            smaller=state[target][-1],
            peg=peg_name(target),
        )
    if rules is Rules.QUOTA and moved.get(disk, 0) >= (allowed := quota(disk, count_disks(state))):
        return f"Disk {disk} has used up its quota: it moves exactly {times(allowed)}."
    return None


def _out_of_reach(state: State, disk: int, source: int) -> str:
    named = peg_name(source)
    if disk in state[source]:
        top = state[source][-1]
        return Message("Disk {disk} is under disk {top} on {peg}.", disk=disk, top=top, peg=named)
    for peg, disks in enumerate(state):
        if disk in disks:
            return Message(
                "Disk {disk} is on {peg}, not on {named}.",
                disk=disk,
                peg=peg_name(peg),
                named=named,
            )
    return no_such_disk(disk, state)


def no_such_disk(disk: int, state: State) -> str:
    return Message(
        "There is no disk {disk}: the disks are 1 to {last}.", disk=disk, last=count_disks(state)
    )


def _off_route(rules: Rules, source: int, target: int, pegs: int) -> str:
    onward = peg_name((source + 1) % pegs)
    rule = {
        Rules.TWISTED: f"every move is to or from {peg_name(HUB)}",
        Rules.LINEAR: "a disk moves only to a neighbouring peg",
        Rules.CYCLIC: f"from {peg_name(source)} a disk goes only to {onward}",
    }[rules]
    return f"The {rules} rules forbid {peg_name(source)} to {peg_name(target)}: {rule}."
