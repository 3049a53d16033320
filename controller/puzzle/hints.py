"""The best next move, and why it is the one."""

from collections.abc import Mapping
from dataclasses import dataclass

from controller.puzzle.position import Move, State, locate, peg_name
from controller.puzzle.rules import Rules, connects
from controller.puzzle.solution import Solution, parts_of, unfold
from controller.puzzle.solver import disks_in_play, solve


@dataclass(frozen=True, slots=True)
class Hint:
    """Holds the first move of a solution, with the reason for it."""

    move: Move
    reason: str
    """A sentence or two, to show and not to parse."""
    remaining: int
    """Moves to the goal, this one included."""
    proved_shortest: bool


def hint(
    state: State,
    goal: State,
    rules: Rules = Rules.CLASSIC,
    *,
    moved: Mapping[int, int] | None = None,
) -> Hint | None:
    """Gives the next move, or None if the puzzle is solved. It raises whatever `solve` would."""
    solution = solve(state, goal, rules, moved=moved)
    if not solution.count:
        return None
    move = solution.move_at(1)
    reason = _reason(solution, move, state, goal, Rules(rules))
    return Hint(move, reason, solution.count, solution.proved_shortest)


def _reason(solution: Solution, move: Move, state: State, goal: State, rules: Rules) -> str:
    larger = _first_move(solution, at_least=move.disk + 1)
    if larger is None:
        return _reason_for_largest(move, locate(goal)[move.disk - 1], rules, len(goal))
    reason = (
        f"Disk {larger.disk} is to go {_journey(larger)}, "
        "and first every smaller disk must be off both those pegs."
    )
    out_of_place = disks_in_play(locate(state), locate(goal))
    largest = _first_move(solution, at_least=out_of_place)
    # A quota can make a still larger disk move, though it is in its place already.
    if largest and largest.disk == out_of_place > larger.disk:
        reason += (
            f" That helps clear the way for disk {largest.disk}, the largest out of place, "
            f"to go {_journey(largest)}."
        )
    return reason


def _reason_for_largest(move: Move, home: int, rules: Rules, pegs: int) -> str:
    subject = f"Disk {move.disk} is the largest that still has to move"
    if move.target == home:
        return f"{subject}, and its way to {peg_name(home)} is clear."
    if rules is Rules.QUOTA:
        cause = "it has more than one move of its quota to use"
    elif connects(rules, move.source, home, pegs):
        cause = "going straight there would be no shorter, with the smaller disks where they are"
    else:
        cause = f"the {rules} rules do not let it go straight there"
    return f"{subject}. It is bound for {peg_name(home)}, but {cause}."


def _first_move(solution: Solution, *, at_least: int) -> Move | None:
    """Finds the first move of a disk at least this large, without making the moves before it."""
    parts = unfold(parts_of(solution), lambda transfer: transfer.largest < at_least)
    return next((part for part in parts if isinstance(part, Move) and part.disk >= at_least), None)


def _journey(move: Move) -> str:
    return f"from {peg_name(move.source)} to {peg_name(move.target)}"
