"""The quota game, where the k-th largest disk moves exactly k times.

Every solution has the same length, so the question is only whether there is one. A depth-first
search answers it. Taking the smallest disk away leaves an easier game that must be winnable too,
and asking that first cuts off almost every dead end.
"""

from collections.abc import Iterator, Mapping

from controller.puzzle.errors import ImpossibleError, PuzzleError, TooLargeError
from controller.puzzle.position import Move, peg_name
from controller.puzzle.rules import quota
from controller.puzzle.wording import counted, times

MAX_QUOTA_DISKS = 7

_Counts = tuple[int, ...]


def meet_quota(start: bytes, goal: bytes, pegs: int, moved: Mapping[int, int]) -> list[Move]:
    """Finds moves that use up every disk's quota.

    `start` and `goal` give the peg of each disk, smallest first.
    """
    disks = len(start)
    if disks > MAX_QUOTA_DISKS:
        raise _too_many_disks(start, goal, pegs, moved)
    for disk, count in moved.items():
        if not 1 <= disk <= disks or count < 0:
            raise PuzzleError(f"Disk {disk} of {disks} cannot have moved {times(count)}.")
    places = tuple(start)
    left = _moves_left(disks, moved)
    game = _Game(tuple(goal), pegs)
    if not game.winnable(places, left):
        raise ImpossibleError(_why_not(start, goal, pegs, left, begun=any(moved.values())))
    moves = []
    while any(left):
        move, places, left = next(
            option for option in game.options(places, left) if game.winnable(*option[1:])
        )
        moves.append(move)
    return moves


def _moves_left(disks: int, moved: Mapping[int, int]) -> _Counts:
    return tuple(quota(disk, disks) - moved.get(disk, 0) for disk in range(1, disks + 1))


def _too_many_disks(start: bytes, goal: bytes, pegs: int, moved: Mapping[int, int]) -> PuzzleError:
    """Makes the error for too many disks: impossible if the largest alone fail, or else too large."""
    limit = f"The quota search stops at {MAX_QUOTA_DISKS} disks, and this puzzle has {len(start):,}"
    advice = "Use fewer disks: up to 6 can be done on four pegs."
    largest = slice(-MAX_QUOTA_DISKS, None)
    left = _moves_left(len(start), moved)
    if _Game(tuple(goal[largest]), pegs).winnable(tuple(start[largest]), left[largest]):
        return TooLargeError(f"{limit}. {advice}")
    return ImpossibleError(
        f"{limit}, but its {MAX_QUOTA_DISKS} largest alone make it impossible. {advice}"
    )


class _Game:
    """Searches one quota game, and remembers which positions can be won.

    `places` and `left` give each disk's peg and the moves it has left, smallest disk first.

    When they are shorter than the goal, they speak of the largest disks only.
    """

    def __init__(self, goal: _Counts, pegs: int) -> None:
        self._goal = goal
        self._pegs = pegs
        self._known: dict[tuple[_Counts, _Counts], bool] = {}

    def winnable(self, places: _Counts, left: _Counts) -> bool:
        if not places:
            return True
        known = self._known.get((places, left))
        if known is None:
            known = self._known[places, left] = (
                self._smallest_may_finish(places, left)
                and self.winnable(places[1:], left[1:])
                and (
                    not any(left)
                    or any(self.winnable(*option[1:]) for option in self.options(places, left))
                )
            )
        return known

    def options(self, places: _Counts, left: _Counts) -> Iterator[tuple[Move, _Counts, _Counts]]:
        """Yields each legal move with what it leads to, largest disk first."""
        goal = self._goal[-len(places) :]
        # Pegs that are empty both now and at the end are all alike, so one stands for them all.
        used = {*places, *goal}
        targets = sorted(used) + [peg for peg in range(self._pegs) if peg not in used][:1]
        for disk in reversed(range(len(places))):
            smaller, source = places[:disk], places[disk]
            if not left[disk] or source in smaller:
                continue
            fewer = (*left[:disk], left[disk] - 1, *left[disk + 1 :])
            for target in targets if left[disk] > 1 else [goal[disk]]:
                if target != source and target not in smaller:
                    after = (*smaller, target, *places[disk + 1 :])
                    yield Move(disk + 1, source, target), after, fewer

    def _smallest_may_finish(self, places: _Counts, left: _Counts) -> bool:
        """Gives False if the smallest disk has too few moves left to keep out of the others' way."""
        if left[0] > 1:
            return True
        goal = self._goal[-len(places) :]
        journeys = [ends for *ends, count in zip(places, goal, left, strict=True) if count]
        if left[0]:
            return left[0] == 1 and places[0] != goal[0]
        return places[0] == goal[0] and not any(places[0] in ends for ends in journeys)


def _why_not(start: bytes, goal: bytes, pegs: int, left: _Counts, *, begun: bool) -> str:
    verdict = "The quota can no longer be met" if begun else "The quota is impossible"
    for disk in range(len(start), 0, -1):
        count, here, there = left[disk - 1], start[disk - 1], goal[disk - 1]
        if count < 0:
            cause = f"may move only {times(quota(disk, len(start)))} and has moved more often"
        elif count == 0 and here != there:
            cause = f"has no moves left and is on {peg_name(here)}, not {peg_name(there)}"
        elif count == 1 and here == there:
            cause = f"must make exactly one move, so it cannot end on {peg_name(here)}, where it is"
        else:
            continue
        return f"{verdict}: disk {disk} {cause}. Start again, or choose other rules."
    if begun:
        return f"{verdict}: every way on from here fails. Start again, or choose other rules."
    return (
        f"{verdict} here with {counted(len(start), 'disk')} on {pegs} pegs, as a search of every "
        "way proves. A whole tower can meet it with up to 2 disks on three pegs, or 6 on four."
    )
