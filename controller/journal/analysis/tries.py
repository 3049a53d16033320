"""Finds how each move went at its first try, and at which peg it missed."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from controller.journal.reader import Entry

_BADLY_PUT_DOWN = ("put-back", "not-seated", "off-peg", "in-jaws")


class Side(StrEnum):
    """Names the two ends of a move, at which it can miss."""

    PICKING_UP = "picking up"
    PUTTING_DOWN = "putting down"


@dataclass(frozen=True, slots=True)
class Try:
    """Holds the first try at one move, and where it missed if it did."""

    at: float
    disk: int
    source: str
    target: str
    missed: Side | None = None

    def peg(self, side: Side) -> str | None:
        """Returns the peg at that end, or None for putting down a disk that was never picked up."""
        if side is Side.PICKING_UP:
            return self.source
        return None if self.missed is Side.PICKING_UP else self.target


@dataclass(frozen=True)
class Rate:
    """Counts the misses among some tries."""

    misses: int = 0
    tries: int = 0

    @classmethod
    def of(cls, misses: Iterable[bool]) -> Self:
        outcomes = list(misses)
        return cls(sum(outcomes), len(outcomes))

    @property
    def good(self) -> float:
        """Gives the share of the tries that did not miss."""
        return 1 - self.misses / self.tries

    def __sub__(self, part: "Rate") -> "Rate":
        return Rate(self.misses - part.misses, self.tries - part.tries)


def rate_at(tries: Iterable[Try], side: Side, peg: str | None = None) -> Rate:
    """Counts the misses at one end of the moves, at one peg or at them all."""
    visits = (each for each in tries if (at := each.peg(side)) and peg in (at, None))
    return Rate.of(each.missed is side for each in visits)


def pegs_in(tries: Iterable[Try]) -> list[str]:
    """Lists the names of the pegs that the tries used."""
    return sorted({peg for each in tries for peg in (each.source, each.target)})


class FirstTries:
    """Collects the first try at each move. A second try follows from it, and is no new evidence."""

    def __init__(self) -> None:
        self.tries: list[Try] = []
        self._is_retrying = False

    def take_in(self, entry: Entry) -> None:
        """Records a first try, if this event tells how one went."""
        details = entry.details
        cause = details.get("cause")
        if entry.name == "move" and details.get("attempts") == 1:
            self._add(entry.at, details, None)
        elif entry.name == "retry" and details.get("attempt") == 1:
            side = Side.PUTTING_DOWN if cause in _BADLY_PUT_DOWN else Side.PICKING_UP
            self._add(entry.at, details, side)
        elif entry.name == "help" and cause in _BADLY_PUT_DOWN and not self._is_retrying:
            self._add(entry.at, details.get("during") or {}, Side.PUTTING_DOWN)
        if entry.name in ("move", "retry", "help", "game"):
            self._is_retrying = entry.name == "retry"

    def _add(self, at: float, move: dict[str, object], missed: Side | None) -> None:
        match move:
            case {"disk": int(disk), "from": str(source), "to": str(target)}:
                self.tries.append(Try(at, disk, source, target, missed))
