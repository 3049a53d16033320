"""The shortest way between any two classic positions on three pegs, at any size, with no search."""

from controller.puzzle.position import Move
from controller.puzzle.rules import Rules
from controller.puzzle.towers import Part, Transfer, length


def shortest_on_three_pegs(start: bytes, goal: bytes) -> list[Part]:
    """Gives the parts of a shortest solution between two positions.

    Both give the peg of each disk, smallest first, and they must differ in the largest.

    That largest disk goes straight to its peg, or twice by way of the third; never more often.
    """
    largest, source, target = len(start), start[-1], goal[-1]
    spare = _third(source, target)
    start, goal = start[:-1], goal[:-1]
    once = [*_gather(start, spare), Move(largest, source, target), *_scatter(spare, goal)]
    twice = [
        *_gather(start, target),
        Move(largest, source, spare),
        *_tower(largest - 1, target, source),
        Move(largest, spare, target),
        *_scatter(source, goal),
    ]
    return min(once, twice, key=lambda parts: sum(map(length, parts)))


def _third(one: int, other: int) -> int:
    return 3 - one - other


def _tower(disks: int, source: int, target: int) -> list[Part]:
    return [Transfer(Rules.CLASSIC, (0, 1, 2), 1, disks, source, target)] if disks else []


def _gather(places: bytes, peg: int) -> list[Part]:
    """Gives the parts that build one tower on `peg`, reasoning from the last move back to the first."""
    stacked = len(places) - len(places.lstrip(places[:1]))
    backwards: list[Part] = []
    for disk in range(len(places), 0, -1):
        source = places[disk - 1]
        if source == peg:
            continue
        if disk <= stacked:
            backwards += _tower(disk, source, peg)
            break
        spare = _third(source, peg)
        backwards += [*_tower(disk - 1, spare, peg), Move(disk, source, peg)]
        peg = spare
    return backwards[::-1]


def _scatter(peg: int, places: bytes) -> list[Part]:
    """Gives the parts that spread a tower out to these places, which is `_gather` played backwards."""
    return [
        part._replace(source=part.target, target=part.source)
        for part in reversed(_gather(places, peg))
    ]
