"""Tells a peg that is going wrong from bad luck. It does no I/O.

Every comparison is Fisher's exact test, one-sided, which holds for the handful of misses that a
good day has. The comparisons are fixed before the misses are looked at, and share one allowance
for false alarms (Bonferroni), so a steady arm is blamed in at most one report of a hundred.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from scipy.stats import hypergeom

from controller.journal.analysis.tries import Rate, Side, Try, pegs_in, rate_at

FALSE_ALARMS = 0.01

_LATEST_SHARES = (3 / 4, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)
"""Each of these shares of the latest tries is compared with the tries before it."""


class Pattern(Enum):
    """Names the ways in which misses can stand out from bad luck."""

    DRIFTING = auto()
    """A peg is worse than it was, and worse than the other pegs are now."""
    WEAK = auto()
    """A peg is worse than the others, over the whole period."""
    ALL_WORSE = auto()
    """The arm is worse than it was, and no one peg explains it."""


@dataclass(frozen=True)
class DriftFinding:
    """Holds a pattern of misses, with the rates that show it."""

    pattern: Pattern
    side: Side
    peg: str | None
    since_at: float
    now: Rate
    before: Rate
    elsewhere: Rate
    p_value: float
    """Multiplied by the number of comparisons that looked for this pattern."""


def findings(tries: Sequence[Try]) -> list[DriftFinding]:
    """Finds the patterns in the misses: at most one for each peg, or else one for the whole arm."""
    sure = [found for found in _candidates(tries) if found.p_value < FALSE_ALARMS / len(Pattern)]
    sure.sort(key=lambda found: (found.pattern.value, found.p_value))
    best: dict[str | None, DriftFinding] = {}
    for found in sure:
        best.setdefault(found.peg, found)
    return [found for peg, found in best.items() if peg or len(best) == 1]


def _candidates(tries: Sequence[Try]) -> Iterator[DriftFinding]:
    pegs, cuts = pegs_in(tries), {int(len(tries) * (1 - share)) for share in _LATEST_SHARES} - {0}
    for side in Side:
        whole = {peg: rate_at(tries, side, peg) for peg in (*pegs, None)}
        for peg in pegs:
            others = whole[None] - whole[peg]
            p_value = _chance(whole[peg], others) * len(Side) * len(pegs)
            yield DriftFinding(
                Pattern.WEAK, side, peg, tries[0].at, whole[peg], Rate(), others, p_value
            )
        for cut in cuts:
            since_at, comparisons = tries[cut].at, len(Side) * len(cuts)
            late = {peg: rate_at(tries[cut:], side, peg) for peg in whole}
            before = whole[None] - late[None]
            p_value = _chance(late[None], before) * comparisons
            yield DriftFinding(
                Pattern.ALL_WORSE, side, None, since_at, late[None], before, Rate(), p_value
            )
            for peg in pegs:
                now, before, others = late[peg], whole[peg] - late[peg], late[None] - late[peg]
                # Both must hold, so the larger of the two is a valid p-value as it stands.
                p_value = max(_chance(now, before), _chance(now, others)) * comparisons * len(pegs)
                yield DriftFinding(
                    Pattern.DRIFTING, side, peg, since_at, now, before, others, p_value
                )


def _chance(suspect: Rate, rest: Rate) -> float:
    """Returns the chance that so many misses would fall on `suspect`, if they fell anywhere alike."""
    if suspect.misses * rest.tries <= rest.misses * suspect.tries:
        return 1.0
    tries, misses = suspect.tries + rest.tries, suspect.misses + rest.misses
    return float(hypergeom.sf(suspect.misses - 1, tries, misses, suspect.tries))
