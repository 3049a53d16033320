"""Breadth-first search from both ends, over tables with one entry for every position.

A position's number has a digit for each disk, in base `pegs`, the smallest disk lowest. Splitting
it in two makes moves cheap to list: the small disks move whatever the large ones do, and the large
ones move between the pegs that the small ones leave free.
"""

from array import array
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from controller.puzzle.errors import TooLargeError
from controller.puzzle.position import Move
from controller.puzzle.rules import Rules, routes

MAX_POSITIONS = 2**21

_UNSEEN = -1
_Route = tuple[int, int]


def most_disks(pegs: int) -> int:
    """Gives the most disks whose positions fit the table."""
    disks = 0
    while pegs ** (disks + 1) <= MAX_POSITIONS:
        disks += 1
    return disks


def search(start: bytes, goal: bytes, rules: Rules, pegs: int) -> list[Move]:
    """Finds a shortest solution. `start` and `goal` give the peg of each disk, smallest first."""
    disks = len(start)
    if disks > most_disks(pegs):
        raise TooLargeError(
            f"This takes a search, which on {pegs} pegs stops at {most_disks(pegs)} disks, and "
            f"{disks:,} are in play. Use fewer disks, or the classic rules on three pegs, which "
            "need no search."
        )
    allowed = routes(rules, pegs)
    outward = _Frontier(_number(start, pegs), allowed, disks, pegs)
    inward = _Frontier(_number(goal, pegs), [route[::-1] for route in allowed], disks, pegs)
    meeting = _number(start, pegs) if start == goal else None
    # Every position can be reached from every other, so the two do meet.
    while meeting is None:
        if len(outward.edge) <= len(inward.edge):
            meeting = outward.spread_towards(inward)
        else:
            meeting = inward.spread_towards(outward)
    path = outward.way_back(meeting)[::-1] + inward.way_back(meeting)[1:]
    # Sharing the few distinct moves keeps a solution of a million steps small.
    move_of = cache(Move)
    disk_of = {step * pegs**disk: disk for disk in range(disks) for step in range(1, pegs)}
    moves = []
    for here, after in pairwise(path):
        disk = disk_of[abs(after - here)]
        moves.append(move_of(disk + 1, here // pegs**disk % pegs, after // pegs**disk % pegs))
    return moves


def _number(places: bytes, pegs: int) -> int:
    return sum(peg * pegs**disk for disk, peg in enumerate(places))


class _Frontier:
    """The positions within some number of moves of an origin. `edge` holds the farthest."""

    def __init__(self, origin: int, allowed: list[_Route], disks: int, pegs: int) -> None:
        small_disks = (disks + 1) // 2
        split = pegs**small_disks

        @cache
        def small_steps(number: int) -> tuple[list[int], frozenset[int]]:
            places = _places(number, small_disks, pegs)
            return _steps(places, allowed, pegs, 1), frozenset(places)

        @cache
        def large_steps(number: int, taken: frozenset[int]) -> list[int]:
            free = [route for route in allowed if taken.isdisjoint(route)]
            return _steps(_places(number, disks - small_disks, pegs), free, pegs, split)

        self._split, self._small_steps, self._large_steps = split, small_steps, large_steps
        self._nearer: array[int] = array("i", [_UNSEEN]) * pegs**disks
        self._nearer[origin] = origin
        self.edge = [origin]

    def spread_towards(self, other: "_Frontier") -> int | None:
        """Goes one move further, and gives the first position that the other has reached, if any."""
        nearer, theirs = self._nearer, other._nearer
        edge = []
        for here in self.edge:
            large, small = divmod(here, self._split)
            steps, taken = self._small_steps(small)
            for step in steps + self._large_steps(large, taken):
                there = here + step
                if nearer[there] == _UNSEEN:
                    nearer[there] = here
                    if theirs[there] != _UNSEEN:
                        return there
                    edge.append(there)
        self.edge = edge
        return None

    def way_back(self, position: int) -> "array[int]":
        way = array("i", [position])
        while self._nearer[way[-1]] != way[-1]:
            way.append(self._nearer[way[-1]])
        return way


def _places(number: int, disks: int, pegs: int) -> list[int]:
    return [number // pegs**disk % pegs for disk in range(disks)]


def _steps(places: Sequence[int], allowed: list[_Route], pegs: int, unit: int) -> list[int]:
    """Gives what each legal move among these disks adds to the position's number."""
    empty = len(places)
    top = [places.index(peg) if peg in places else empty for peg in range(pegs)]
    return [
        (target - source) * unit * pegs ** top[source]
        for source, target in allowed
        if top[source] < top[target]
    ]
