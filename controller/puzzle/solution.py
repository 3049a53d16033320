"""A solution, and the ways to walk it. Each keeps its own stack, so none can overflow Python's."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, cycle

from controller.puzzle.errors import PuzzleError
from controller.puzzle.position import Move, State, count_disks, locate, stack
from controller.puzzle.rules import HUB, Rules
from controller.puzzle.towers import Part, Transfer, length
from controller.puzzle.tracing import TraceEvent, trace
from controller.puzzle.wording import counted, readable

_REUSED_MOVES = 256


class Solution:
    """Holds the moves from one position to another, and makes them only as they are asked for.

    Iterate over it, as often as you like. It has no `len`, which cannot pass 2**63; use `count`.
    Only `solve` makes one.
    """

    def __init__(self, start: State, parts: Sequence[Part], *, proved_shortest: bool) -> None:
        self._start = start
        self._parts = parts
        self._count = sum(map(length, parts))
        self._proved_shortest = proved_shortest
        self._last_sought: tuple[int, Move, bytes] | None = None

    @property
    def count(self) -> int:
        """Gives the number of moves."""
        return self._count

    @property
    def proved_shortest(self) -> bool:
        """Says whether it is proved shortest. If not, it is the best known."""
        return self._proved_shortest

    def __repr__(self) -> str:
        return f"<Solution of {counted(self.count, 'move')}>"

    def __iter__(self) -> Iterator[Move]:
        pieces = unfold(self._parts, lambda transfer: length(transfer) <= _REUSED_MOVES)
        return chain.from_iterable(map(_spell_out, pieces))

    def move_at(self, number: int) -> Move:
        """Gives the move with this number, counting from 1, found without making those before it."""
        return self._seek(number, first=1)[0]

    def state_after(self, number: int) -> State:
        """Gives the position after this many moves; 0 gives the start."""
        if number == 0:
            return self._start
        return stack(self._seek(number, first=0)[1], len(self._start))

    def moves_per_disk(self) -> dict[int, int]:
        """Counts how often each disk moves, smallest disk first."""
        counts = dict.fromkeys(range(1, count_disks(self._start) + 1), 0)
        calls: dict[Transfer, int] = {}
        largest_first: list[tuple[int, Transfer]] = []

        def add(parts: Iterable[Part], repeats: int) -> None:
            for part in parts:
                if isinstance(part, Move):
                    counts[part.disk] += repeats
                    continue
                transfer = part.representative()
                if transfer not in calls:
                    heapq.heappush(largest_first, (-transfer.disks, transfer))
                calls[transfer] = calls.get(transfer, 0) + repeats

        add(self._parts, 1)
        while largest_first:
            _, transfer = heapq.heappop(largest_first)
            add(transfer.parts(), calls.pop(transfer))
        return counts

    def trace(self) -> Iterator[TraceEvent]:
        """Yields the recursion as it runs: its calls, their steps, the moves and the returns."""
        return trace(self._parts)

    def _seek(self, number: int, *, first: int) -> tuple[Move, bytes]:
        if not 1 <= number <= self.count:
            choice = f" Give a number from {first} to that." if self.count else ""
            raise PuzzleError(
                f"There is no move {readable(number)}: "
                f"the solution has {counted(self.count, 'move')}.{choice}"
            )
        # A move and the position after it are usually wanted together.
        found = self._last_sought
        if found is None or found[0] != number:
            found = self._last_sought = (number, *_descend(self._parts, self._start, number))
        return found[1:]


def _descend(outermost: Iterable[Part], start: State, number: int) -> tuple[Move, bytes]:
    """Finds a move by its number, and each disk's peg after it, skipping whole transfers on the way."""
    places = bytearray(locate(start))
    parts = iter(outermost)
    while True:
        part = next(parts)
        if isinstance(part, Move):
            places[part.disk - 1] = part.target
            number -= 1
            if number == 0:
                return part, bytes(places)
        elif number > (skipped := length(part)):
            places[part.smallest - 1 : part.largest] = bytes([part.target]) * part.disks
            number -= skipped
        else:
            parts = iter(part.parts())


def parts_of(solution: Solution) -> Sequence[Part]:
    """Gives the outermost transfers and moves, for the rest of this package."""
    return solution._parts


def unfold(parts: Iterable[Part], keep_whole: Callable[[Transfer], bool]) -> Iterator[Part]:
    """Gives the parts in order, with each transfer broken down until `keep_whole` accepts it."""

    # The same few transfers come round again and again.
    @lru_cache(maxsize=1024)
    def inside(transfer: Transfer) -> list[Part] | None:
        return None if keep_whole(transfer) else transfer.parts()

    frames = [iter(parts)]
    while frames:
        for part in frames[-1]:
            if isinstance(part, Move) or (inner := inside(part)) is None:
                yield part
            else:
                frames.append(iter(inner))
                break
        else:
            frames.pop()


@lru_cache(maxsize=1024)
def _spell_out(part: Part) -> tuple[Move, ...]:
    if isinstance(part, Move):
        return (part,)
    return tuple(chain.from_iterable(map(_spell_out, part.parts())))


def iterate(solution: Solution) -> Iterator[Move]:
    """Gives the same moves by the iterative method, wherever a tower moves among three pegs.

    The cyclic rules have no such loop, and a searched solution has no towers.
    """

    def has_loop(transfer: Transfer) -> bool:
        return len(transfer.pegs) == 3 and transfer.rules is not Rules.CYCLIC

    for part in unfold(parts_of(solution), has_loop):
        if isinstance(part, Move):
            yield part
        else:
            yield from _loop_over_pairs(part)


def _loop_over_pairs(transfer: Transfer) -> Iterator[Move]:
    """Takes the pairs of pegs in turn, and yields the one legal move within each."""
    floor = transfer.largest + 1
    pegs = {peg: [floor] for peg in transfer.pegs}
    pegs[transfer.source] += range(transfer.largest, transfer.smallest - 1, -1)
    for one, other in cycle(_pairs(transfer)):
        source, target = (one, other) if pegs[one][-1] < pegs[other][-1] else (other, one)
        pegs[target].append(pegs[source].pop())
        yield Move(pegs[target][-1], source, target)
        if len(pegs[transfer.target]) > transfer.disks:
            return


def _pairs(transfer: Transfer) -> list[tuple[int, int]]:
    source, target, (spare,) = transfer.source, transfer.target, transfer.spares
    # With an even number of disks, the smallest sets off towards the spare peg.
    first, second = (target, spare) if transfer.disks % 2 else (spare, target)
    if transfer.rules is Rules.CLASSIC:
        return [(source, first), (source, second), (first, second)]
    if source == HUB:
        return [(HUB, first), (HUB, second)]
    return [(source, HUB), (HUB, spare if target == HUB else target)]
