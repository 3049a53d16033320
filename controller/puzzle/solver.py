"""Chooses how to solve: by construction where one is known, and otherwise by search."""

from collections.abc import Mapping, Sequence

from controller.puzzle.errors import ImpossibleError, PuzzleError
from controller.puzzle.position import State, check_state, count_disks, locate, tower
from controller.puzzle.quota import meet_quota
from controller.puzzle.rules import Rules
from controller.puzzle.scattered import shortest_on_three_pegs
from controller.puzzle.search import most_disks, search
from controller.puzzle.solution import Solution
from controller.puzzle.towers import Part, Transfer, has_construction, is_proved_at_any_size
from controller.puzzle.wording import counted


def solve(
    start: State,
    goal: State,
    rules: Rules = Rules.CLASSIC,
    *,
    moved: Mapping[int, int] | None = None,
    via: int | None = None,
) -> Solution:
    """Finds the shortest way from one legal position to another, or the best known.

    `moved` says how often each disk has moved already; only the quota rules look at it. With `via`,
    the whole tower stands on that peg on the way.

    Raises `ImpossibleError` if there is no way, and `TooLargeError` if the search would not fit.
    """
    rules = Rules(rules)
    check_puzzle(start, goal)
    pegs, first, last = len(start), locate(start), locate(goal)
    stop = first if via is None else locate(tower(len(first), via, pegs))
    if rules is Rules.QUOTA:
        if stop not in (first, last):
            raise ImpossibleError(
                "A quota game cannot stop on the way: its largest disk moves only once. "
                "Solve each stage as a game of its own."
            )
        return Solution(start, meet_quota(first, last, pegs, moved or {}), proved_shortest=True)
    there, first_proved = _stage(first, stop, rules, pegs)
    onward, last_proved = _stage(stop, last, rules, pegs)
    return Solution(start, [*there, *onward], proved_shortest=first_proved and last_proved)


def check_puzzle(start: State, goal: State) -> None:
    """Raises unless both positions are legal, and have the same disks and pegs."""
    check_state(start)
    check_state(goal)
    sizes = [
        f"{counted(count_disks(state), 'disk')} on {len(state)} pegs" for state in (start, goal)
    ]
    if sizes[0] != sizes[1]:
        raise PuzzleError(
            f"The start has {sizes[0]}, but the goal has {sizes[1]}. Make them agree."
        )


def disks_in_play(start: bytes, goal: bytes) -> int:
    """Gives the largest disk that is out of place.

    Moving a larger one could only lengthen the way.
    """
    return next((disk for disk in range(len(start), 0, -1) if start[disk - 1] != goal[disk - 1]), 0)


def _stage(start: bytes, goal: bytes, rules: Rules, pegs: int) -> tuple[Sequence[Part], bool]:
    """Gives the parts of a solution, and whether it is proved shortest."""
    disks = disks_in_play(start, goal)
    if not disks:
        return [], True
    start, goal = start[:disks], goal[:disks]
    if rules is Rules.LINEAR and pegs == 3:
        rules = Rules.TWISTED  # the same game, with B in the middle
    if len(set(start)) == len(set(goal)) == 1 and has_construction(rules, pegs):
        transfer = Transfer(rules, tuple(range(pegs)), 1, disks, start[0], goal[0])
        # At every size the table holds, the solver benchmark checks these against the search.
        return [transfer], is_proved_at_any_size(transfer) or disks <= most_disks(pegs)
    if rules is Rules.CLASSIC and pegs == 3:
        return shortest_on_three_pegs(start, goal), True
    return search(start, goal, rules, pegs), True
