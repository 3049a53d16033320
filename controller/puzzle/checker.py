"""Plays somebody's list of moves, and says whether it is legal and solves the puzzle."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from calibration.messages import Message
from controller.puzzle.errors import ImpossibleError, PuzzleError, TooLargeError
from controller.puzzle.move_lists.entries import Entry, ListedMove
from controller.puzzle.notation import parse_state
from controller.puzzle.position import (
    Move,
    State,
    check_peg,
    count_disks,
    format_state,
    locate,
    peg_name,
)
from controller.puzzle.rules import Rules, apply_move, no_such_disk, quota
from controller.puzzle.solution import Solution
from controller.puzzle.solver import check_puzzle, solve
from controller.puzzle.wording import counted, readable

_MOST_DISKS_LISTED = 30


@dataclass(frozen=True, slots=True)
class IllegalMove:
    """The first move of a list that breaks the rules, and why it does."""

    number: int
    """Its place in the list, from 1."""
    line: int | None
    """Where it is written, if the list was lines of text."""
    reason: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """Says what a list of moves achieves, up to its first illegal one."""

    solved: bool
    """Every move is legal, and together they finish the puzzle."""
    moves: int
    """How many legal moves were made."""
    state: State
    """The position after them."""
    illegal: IllegalMove | None
    shortest: int | None
    """The length of the best solution; None if there is none, or the search would be too large."""
    remaining: int | None
    """The same, from `state` onwards."""
    proved_shortest: bool
    """False if either of those is only the best known, or `shortest` is None."""
    text: str
    """The verdict in words, to show and not to parse."""


class _Played(NamedTuple):
    state: State
    moved: Counter[int]
    illegal: IllegalMove | None
    kept: list[Move]


def check(
    start: State, goal: State, moves: str | Iterable[Move], rules: Rules = Rules.CLASSIC
) -> Verdict:
    """Plays the moves, given as values or as the text of a move list, and judges them.

    An illegal move is part of the verdict. Text that cannot be read raises `PuzzleError`.
    """
    return judge(start, goal, moves, rules)[0]


def judge(
    start: State, goal: State, moves: str | Iterable[Move], rules: Rules, *, keep: int = 0
) -> tuple[Verdict, list[Move]]:
    """Does what `check` does, and also gives the legal moves, up to `keep` of them."""
    rules = Rules(rules)
    check_puzzle(start, goal)
    notes = ""
    if isinstance(moves, str):
        from controller.puzzle.move_lists.reader import MoveList

        listed = MoveList(moves, start, goal)
        played = _play(start, listed, rules, keep)
        notes = listed.notes
        if played.illegal:
            played = _with_largest_as_1(start, goal, listed, rules, keep) or played
    else:
        played = _play(start, ((None, ListedMove(*move)) for move in moves), rules, keep)
    state, moved, illegal, kept = played
    best = _attempt(start, goal, rules, {})
    onward = _attempt(state, goal, rules, moved) if moved else best
    solutions = [each for each in (best, onward) if isinstance(each, Solution)]
    solved = not illegal and state == goal and _quota_met(state, rules, moved)
    made = moved.total()
    text = (
        _solved_text(made, best) if solved else _unsolved_text(made, state, illegal, best, onward)
    )
    verdict = Verdict(
        solved=solved,
        moves=made,
        state=state,
        illegal=illegal,
        shortest=best.count if isinstance(best, Solution) else None,
        remaining=onward.count if isinstance(onward, Solution) else None,
        proved_shortest=best in solutions and all(each.proved_shortest for each in solutions),
        text=text if solved or not notes else f"{text}\n{notes}",
    )
    return verdict, kept


def _play(
    state: State, entries: Iterable[tuple[int | None, Entry]], rules: Rules, keep: int
) -> _Played:
    moved: Counter[int] = Counter()
    kept: list[Move] = []
    made = 0
    for line, entry in entries:
        try:
            if move := _move_meant(entry, state, made + 1):
                state = apply_move(state, move, rules, moved=moved)
                moved[move.disk] += 1
                made += 1
                if made <= keep:
                    kept.append(move)
        except PuzzleError as error:
            return _Played(state, moved, IllegalMove(made + 1, line, str(error)), kept)
    return _Played(state, moved, None, kept)


def _with_largest_as_1(
    start: State, goal: State, listed: Iterable[tuple[int | None, Entry]], rules: Rules, keep: int
) -> _Played | None:
    """Plays a list again with disk 1 taken as the largest. Gives None unless that solves the puzzle."""
    after_last = count_disks(start) + 1

    def renumbered(entry: Entry) -> Entry:
        if isinstance(entry, str) or not (disk := entry.disk or entry.label):
            return entry
        return entry._replace(disk=after_last - disk)

    try:
        played = _play(start, ((line, renumbered(entry)) for line, entry in listed), rules, keep)
    except PuzzleError:
        return None
    return played if played.state == goal and not played.illegal else None


def _move_meant(entry: Entry, state: State, number: int) -> Move | None:
    """Gives the move that an entry stands for, or None for a position that is the present one."""
    if isinstance(entry, ListedMove):
        disk, source, target, label = entry
        if disk is None and (label != number or source is None):
            disk = label
        if source is None:
            source = _peg_of(disk or 0, state)
        check_peg(source, len(state))
        if disk is None:
            disk = state[source][-1] if state[source] else 0
        return Move(disk, source, target)
    after = parse_state(entry, disks=count_disks(state), pegs=len(state))
    journeys = enumerate(zip(locate(state), locate(after), strict=True), 1)
    moves = [Move(disk, source, target) for disk, (source, target) in journeys if source != target]
    if len(moves) > 1:
        raise PuzzleError(
            Message(
                "Disks {one} and {other} have both changed peg, but only one disk moves at a time.",
                one=moves[0].disk,
                other=moves[1].disk,
            )
        )
    return moves[0] if moves else None


def _peg_of(disk: int, state: State) -> int:
    for peg, disks in enumerate(state):
        if disk in disks:
            return peg
    raise PuzzleError(no_such_disk(disk, state))


def _quota_met(state: State, rules: Rules, moved: Counter[int]) -> bool:
    disks = count_disks(state)
    return rules is not Rules.QUOTA or all(
        moved[disk] == quota(disk, disks) for disk in range(1, disks + 1)
    )


def _attempt(
    start: State, goal: State, rules: Rules, moved: Mapping[int, int]
) -> Solution | PuzzleError:
    try:
        return solve(start, goal, rules, moved=moved)
    except (ImpossibleError, TooLargeError) as error:
        return error


def _solved_text(made: int, best: Solution | PuzzleError) -> str:
    solved = f"Solved in {counted(made, 'move')}"
    if isinstance(best, PuzzleError):
        return f"{solved}. The puzzle is too large to search for the shortest way."
    if made == best.count:
        return f"{solved}, which is {_standard(best)}."
    gap = f"{readable(abs(made - best.count))} {'more' if made > best.count else 'fewer'}"
    return f"{solved}: {gap} than {_standard(best)}, {readable(best.count)}."


def _unsolved_text(
    made: int,
    state: State,
    illegal: IllegalMove | None,
    best: Solution | PuzzleError,
    onward: Solution | PuzzleError,
) -> str:
    if illegal:
        line = f" (line {illegal.line:,})" if illegal.line else ""
        fault = f"Move {illegal.number:,}{line} is illegal. {illegal.reason}"
    else:
        fault = f"Not solved after {counted(made, 'legal move')}."
    if count_disks(state) <= _MOST_DISKS_LISTED:
        when = "Before that move" if illegal else "At the end"
        fault += f"\n{when}, the position is {format_state(state)} ({_in_words(state)})."
    return f"{fault}\n{_outlook(made, best, onward)}"


def _in_words(state: State) -> str:
    return "; ".join(
        f"{', '.join(map(str, disks))} on {peg_name(peg)}"
        for peg, disks in enumerate(state)
        if disks
    )


def _outlook(made: int, best: Solution | PuzzleError, onward: Solution | PuzzleError) -> str:
    """Says how many moves would finish the puzzle, and whether those made so far wasted any."""
    if isinstance(onward, ImpossibleError):
        return f"The goal cannot be reached from there. {onward}"
    if isinstance(onward, PuzzleError):
        return "The puzzle is too large to search for a way to finish."
    finish = f"Finishing from there takes {counted(onward.count, 'move')}"
    if isinstance(best, PuzzleError) or not made:
        return f"{finish}."
    total = made + onward.count
    if total <= best.count:
        return f"{finish}. No move has been wasted so far."
    excess = f"{readable(total - best.count)} more than {_standard(best)}"
    return f"{finish}. That makes {readable(total)} in all, {excess}."


def _standard(best: Solution) -> str:
    return "the shortest possible" if best.proved_shortest else "the best known"
