"""Keeps one game's score, and the shortest way to its end. It does no I/O.

The puzzle's rules know only disks 1 to N. A set that has lost a disk keeps its own numbers, so
they are ranked on the way in and restored on the way out.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from controller.puzzle import ImpossibleError, Move, Rules, State, TooLargeError, solve
from controller.puzzle.position import moves_between
from controller.puzzle.rules import connects, quota
from controller.show.status import Game


def disks_in(state: State) -> list[int]:
    """Gives every disk in a position, smallest first."""
    return sorted(chain(*state))


def gathered(state: State, peg: int) -> State:
    """Gives the same disks as one tower on that peg."""
    whole = tuple(reversed(disks_in(state)))
    return tuple(whole if place == peg else () for place in range(len(state)))


def shortest_moves(
    start: State, goal: State, rules: Rules = Rules.CLASSIC, counts: Mapping[int, int] | None = None
) -> list[Move]:
    """Solves from one position to another. `counts` says how often each disk has moved so far."""
    disks = disks_in(start)
    rank = {disk: index + 1 for index, disk in enumerate(disks)}
    start, goal = (tuple(tuple(map(rank.__getitem__, s)) for s in state) for state in (start, goal))
    ranked_counts = {rank[disk]: count for disk, count in (counts or {}).items()}
    solution = solve(start, goal, rules, moved=ranked_counts)
    return [Move(disks[disk - 1], source, target) for disk, source, target in solution]


def is_playable(state: State, goal_peg: int, rules: Rules) -> bool:
    """Says whether the rules let these disks be gathered on that peg."""
    try:
        shortest_moves(state, gathered(state, goal_peg), rules)
    except (ImpossibleError, TooLargeError):
        return False
    return True


class Scorecard:
    """Follows one game: its position, its plan, its counts and what can be undone."""

    def __init__(self, number: int, state: State, goal_peg: int, rules: Rules) -> None:
        """Plans a game from this position, or raises `PuzzleError` if it cannot be played."""
        self.number = number
        self.state = state
        self.goal_peg = goal_peg
        self.rules = rules
        self._goal = gathered(state, goal_peg)
        self._counts: Counter[int] = Counter()
        self._marks: list[tuple[State, Counter[int]]] = []
        self.plan: list[Move] | None = (
            [] if state == self._goal else shortest_moves(state, self._goal, rules)
        )
        """The moves that remain, or None once the quota cannot be met."""
        self._shortest = len(self.plan)

    @property
    def is_solved(self) -> bool:
        return self.plan == []

    @property
    def game(self) -> Game:
        """Gives the score as the page shows it."""
        tally = tuple(self._counts[disk] for disk in range(1, max(disks_in(self.state)) + 1))
        return Game(
            self.number,
            self.rules,
            self.goal_peg,
            self._counts.total(),
            self._shortest,
            len(self.plan or ()),
            tally,
            can_undo=bool(self._marks),
        )

    def see(self, state: State) -> bool:
        """Counts the moves to a new position, whoever made them, and says whether it had to plan afresh."""
        moves, self.state = moves_between(self.state, state), state
        if not moves:
            return False
        self._counts.update(move.disk for move in moves)
        if self.plan and moves == self.plan[:1]:
            del self.plan[0]
            return False
        self._plan_afresh()
        return True

    def objection(self, move: Move) -> str | None:
        """Says why a top disk may not make this move: `route`, `larger-on-smaller` or `quota`."""
        disks, onto = disks_in(self.state), self.state[move.target]
        if not connects(self.rules, move.source, move.target, len(self.state)):
            return "route"
        if onto and onto[-1] < move.disk:
            return "larger-on-smaller"
        allowed = quota(disks.index(move.disk) + 1, len(disks))
        return "quota" if self.rules is Rules.QUOTA and self._counts[move.disk] >= allowed else None

    def mark(self) -> None:
        """Remembers the present position, for `undo` to come back to."""
        self._marks.append((self.state, self._counts.copy()))

    def undo(self) -> None:
        """Goes back to the last marked position, if there is one."""
        if self._marks:
            self.state, self._counts = self._marks.pop()
            self._plan_afresh()

    def _plan_afresh(self) -> None:
        try:
            self.plan = shortest_moves(self.state, self._goal, self.rules, self._counts)
        except ImpossibleError:
            self.plan = None
