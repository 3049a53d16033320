"""Turns the positions that a camera has confirmed into moves, and judges them. It does no I/O."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any

from calibration.messages import Message, counted
from controller.follow.events import Event
from controller.puzzle import (
    Hint,
    Move,
    PuzzleError,
    Rules,
    State,
    apply_move,
    hint,
    peg_name,
    solve,
    tower,
)
from controller.puzzle.position import count_disks, moved, moves_between


class Referee:
    """Keeps the score of one game after another. It reports only what it is shown."""

    def __init__(self, goal: State | None = None, rules: Rules = Rules.CLASSIC) -> None:
        """Begins with no game. With no `goal`, the whole tower on any other peg solves one."""
        self.rules = rules
        self.seen: State | None = None
        """What is on the pegs, in order or not."""
        self.position: State | None = None
        """The last position in which no disk lay on a smaller one."""
        self.moves = self.illegal_moves = 0
        """Both count the present game only."""
        self.shortest: int | None = None
        self.has_missed_moves = False
        self.is_solved = False
        self._fixed_goal = goal
        self._goals: list[State] = []
        self._times_moved: Counter[int] = Counter()
        self._totals: Counter[str] = Counter()

    def see(self, stacks: State, frame: int) -> list[Event]:
        """Takes a confirmed sight of every disk, and returns what it shows to have happened."""
        if stacks == self.seen:
            return []
        was_in_order, self.seen = self.seen == self.position, stacks
        if not _is_in_order(stacks):
            return [self._call_illegal(self._misplaced(stacks), frame)]
        if self.position is None:
            return [self._start(stacks, frame)]
        if stacks == self.position:
            return [self._event("restored", Message("The disks are back in order."), frame)]
        changes = moves_between(self.position, stacks)
        if len(changes) > 1:
            return self._jump(stacks, frame)
        events = [self._start(self.position, frame)] if self.is_solved and was_in_order else []
        return events + self._judge(changes[0], stacks, frame)

    def restart(self, frame: int) -> list[Event]:
        """Begins a new game from the last position."""
        return [] if self.position is None else [self._start(self.position, frame)]

    def hint(self) -> Hint | None:
        """Returns the best next move towards the nearest goal, if there is one to give."""
        if self.position is None or self.seen != self.position or self.is_solved:
            return None
        hints = []
        for goal in self._goals:
            with suppress(PuzzleError):  # A quota can put a goal out of reach.
                hints.append(hint(self.position, goal, self.rules, moved=self._times_moved))
        return min(filter(None, hints), key=lambda each: each.remaining, default=None)

    def summary(self, frames: int) -> Event:
        """Returns the totals of all games so far."""
        totals = {name: self._totals[name] for name in ("moves", "illegal", "jumps")}
        is_solved = bool(self._totals["solved"])
        message = Message("Solved. Moves: {moves}. Illegal moves: {illegal}.", **totals)
        if not is_solved:
            message = Message("Not solved. Moves: {moves}. Illegal moves: {illegal}.", **totals)
        return Event(
            "summary",
            message,
            {"solved": is_solved, **totals, "state": self.seen, "frames": frames},
        )

    def _start(self, position: State, frame: int) -> Event:
        disks, pegs = count_disks(position), len(position)
        towers = [tower(disks, peg, pegs) for peg in reversed(range(pegs))]
        self._goals = (
            [self._fixed_goal] if self._fixed_goal else [t for t in towers if t != position]
        )
        self.position, self.is_solved = position, False
        self.moves = self.illegal_moves = 0
        self.has_missed_moves = False
        self._times_moved.clear()
        counts = []
        for goal in self._goals:
            with suppress(PuzzleError):
                counts.append(solve(position, goal, self.rules).count)
        self.shortest = min(counts, default=None)
        return self._event("start", Message("A new game begins."), frame)

    def _judge(self, move: Move, stacks: State, frame: int) -> list[Event]:
        assert self.position is not None
        before, self.position = self.position, stacks
        try:
            apply_move(before, move, self.rules, moved=self._times_moved)
        except PuzzleError as objection:
            return [self._call_illegal((move, str(objection)), frame)]
        self.moves += 1
        self._totals["moves"] += 1
        self._times_moved[move.disk] += 1
        message = Message(
            "Move {number}: disk {disk} from {source} to {target}.",
            number=self.moves,
            disk=move.disk,
            source=peg_name(move.source),
            target=peg_name(move.target),
        )
        return [self._event("move", message, frame, **_named(move)), *self._check_solved(frame)]

    def _jump(self, stacks: State, frame: int) -> list[Event]:
        """Reports that several disks have moved unseen, without guessing which moves were made."""
        is_tower = sum(map(bool, stacks)) == 1
        if self.is_solved or (is_tower and stacks not in self._goals):
            return [self._start(stacks, frame)]
        self.position, self.has_missed_moves = stacks, True
        self._totals["jumps"] += 1
        message = Message(
            "Several disks moved while the board was hidden. Those moves are not counted."
        )
        return [self._event("jump", message, frame), *self._check_solved(frame)]

    def _check_solved(self, frame: int) -> list[Event]:
        self.is_solved = self.position in self._goals
        if not self.is_solved:
            return []
        self._totals["solved"] += 1
        message: str = counted("Solved in {count} move.", "Solved in {count} moves.", self.moves)
        if self.has_missed_moves or self.illegal_moves:
            message = Message("Solved, with some moves that were illegal or not seen.")
        elif self.moves == self.shortest:
            message = counted(
                "Solved in {count} move, the fewest possible.",
                "Solved in {count} moves, the fewest possible.",
                self.moves,
            )
        return [self._event("solved", message, frame, moves=self.moves, shortest=self.shortest)]

    def _misplaced(self, stacks: State) -> tuple[Move | None, str]:
        """Returns the one move that made an illegal stack, if one did, and what is wrong with it."""
        peg, below, above = next(
            (peg, below, above)
            for peg, stack in enumerate(stacks)
            for below, above in pairwise(stack)
            if above > below
        )
        why = Message(
            "Disk {above} is on the smaller disk {below} on {peg}. Put it back.",
            above=above,
            below=below,
            peg=peg_name(peg),
        )
        changes = moves_between(self.position or stacks, stacks)
        is_one_move = (
            self.position and len(changes) == 1 and moved(self.position, changes[0]) == stacks
        )
        return changes[0] if is_one_move else None, why

    def _call_illegal(self, fault: tuple[Move | None, str], frame: int) -> Event:
        move, why = fault
        self.illegal_moves += 1
        self._totals["illegal"] += 1
        return self._event(
            "illegal", Message("That is not allowed. {why}", why=why), frame, **_named(move)
        )

    def _event(self, name: str, message: str, frame: int, **details: Any) -> Event:
        return Event(name, message, {**details, "frame": frame, "state": self.seen})


def _is_in_order(stacks: State) -> bool:
    return all(list(stack) == sorted(stack, reverse=True) for stack in stacks)


def _named(move: Move | None) -> dict[str, Any]:
    if move is None:
        return {"disk": None, "from": None, "to": None}
    return {"disk": move.disk, "from": peg_name(move.source), "to": peg_name(move.target)}
