"""The known constructions for moving a whole tower.

A `Transfer` stands for all the moves that carry a run of disks from one peg to another. It knows
its length without making them, and breaks into a few smaller transfers and single moves. Streaming,
the K-th move, the counts and the trace are different walks over that one recursion.
"""

from functools import cache
from threading import Lock
from typing import NamedTuple

from controller.puzzle.position import Move
from controller.puzzle.rules import HUB, Rules, connects


class Transfer(NamedTuple):
    """Carries disks `smallest` to `largest` from `source` to `target`, using only `pegs`."""

    rules: Rules
    pegs: tuple[int, ...]
    smallest: int
    largest: int
    source: int
    target: int

    @property
    def disks(self) -> int:
        return self.largest - self.smallest + 1

    @property
    def spares(self) -> tuple[int, ...]:
        return tuple(peg for peg in self.pegs if peg not in (self.source, self.target))

    @property
    def direct(self) -> bool:
        """Says whether a lone disk makes the journey in one move. If not, it takes two."""
        return connects(self.rules, self.source, self.target, len(self.pegs))

    def parts(self) -> "list[Part]":
        """Gives the steps of this call, in order."""
        if self.disks == 1 or len(self.pegs) == 3:
            return self._around_the_largest()
        return self._frame_stewart()

    def representative(self) -> "Transfer":
        """Gives one transfer that stands for all those that differ only in the names of their pegs."""
        return self._replace(
            pegs=tuple(range(len(self.pegs))), source=0, target=1 if self.direct else 2
        )

    def _around_the_largest(self) -> "list[Part]":
        """Gives the largest disk's moves, with the rest carried to the third peg before each."""
        rules, pegs, smallest, largest, source, target = self
        spare = HUB if rules is Rules.TWISTED and not self.direct else self.spares[0]
        hops = [(source, target, spare)]
        if not self.direct:
            hops = [(source, spare, target), (spare, target, source)]
        if smallest == largest:
            return [Move(largest, here, there) for here, there, _ in hops]
        parts: list[Part] = []
        rest_on = source
        for here, there, aside in hops:
            parts.append(Transfer(rules, pegs, smallest, largest - 1, rest_on, aside))
            parts.append(Move(largest, here, there))
            rest_on = aside
        return [*parts, Transfer(rules, pegs, smallest, largest - 1, rest_on, target)]

    def _frame_stewart(self) -> "list[Part]":
        """Parks the top disks on a spare peg, moves the rest without it, and fetches the top ones."""
        parked = self.row().parked
        spare = next(peg for peg in self.spares if self.rules is Rules.CLASSIC or peg != HUB)
        top = self._replace(largest=self.smallest + parked - 1)
        others = tuple(peg for peg in self.pegs if peg != spare)
        bottom = self._replace(smallest=self.smallest + parked, pegs=others)
        return [top._replace(target=spare), bottom, top._replace(source=spare)]

    def row(self) -> "_Row":
        """Looks up this transfer's length, and how many disks it parks."""
        return _table(self.rules, len(self.pegs)).row(self.disks, self.direct)


Part = Transfer | Move


def length(part: Part) -> int:
    """Counts the moves that a part stands for."""
    return 1 if isinstance(part, Move) else part.row().length


def has_construction(rules: Rules, pegs: int) -> bool:
    """Says whether a tower can be moved without a search.

    Linear and cyclic towers on more than three pegs are open problems.
    """
    return rules in (Rules.CLASSIC, Rules.TWISTED) or (rules is Rules.CYCLIC and pegs == 3)


def is_proved_at_any_size(transfer: Transfer) -> bool:
    """Says whether a theorem shows the transfer to be shortest.

    Three pegs are folklore. Bousch proved four: classic, and twisted between outer pegs.
    """
    if len(transfer.pegs) == 4:
        return transfer.rules is Rules.CLASSIC or not transfer.direct
    return len(transfer.pegs) == 3


class _Row(NamedTuple):
    length: int
    parked: int
    """How many of the top disks wait on a spare peg."""


class _Table:
    """The length of each size of transfer, for one set of rules and pegs. It grows as it is asked."""

    def __init__(self, rules: Rules, pegs: int) -> None:
        self._rules, self._pegs = rules, pegs
        self._rows = {True: [_Row(0, 0), _Row(1, 0)], False: [_Row(0, 0), _Row(2, 0)]}
        self._journeys = [False, True]
        if rules is Rules.CLASSIC:  # every journey is direct
            self._rows[False], self._journeys = self._rows[True], [True]
        self._growing = Lock()

    def row(self, disks: int, direct: bool) -> _Row:
        rows = self._rows[direct]
        if disks >= len(rows):
            grow = self._three_peg_row if self._pegs == 3 else self._best_split
            with self._growing:
                for size in range(len(self._rows[True]), disks + 1):
                    for journey in self._journeys:
                        self._rows[journey].append(grow(size, journey))
        return rows[disks]

    def _three_peg_row(self, disks: int, direct: bool) -> _Row:
        near, far = self._rows[True][disks - 1].length, self._rows[False][disks - 1].length
        if self._rules is Rules.CYCLIC:
            total = 2 * far + 1 if direct else 2 * far + near + 2
        else:
            total = far + near + 1 if direct else 3 * far + 2
        return _Row(total, disks - 1)

    def _best_split(self, disks: int, direct: bool) -> _Row:
        """Finds how many disks are best parked on a spare peg.

        The costs are convex, so with one more disk it is either as many as before or one more.
        """
        without_spare = _table(self._rules, self._pegs - 1)

        def split(parked: int) -> _Row:
            there_and_back = self._rows[direct][parked].length + self._rows[False][parked].length
            return _Row(there_and_back + without_spare.row(disks - parked, direct).length, parked)

        before = self._rows[direct][disks - 1].parked
        return min(split(max(before, 1)), split(before + 1))


_table = cache(_Table)
