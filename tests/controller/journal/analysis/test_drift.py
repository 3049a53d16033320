from math import comb

import pytest

from controller.journal.analysis.drift import Pattern, _chance, findings
from controller.journal.analysis.tries import Rate, Side
from tests.controller.journal.days import MORNING, drifting, tries


def found(made):
    return [(finding.pattern, finding.peg, finding.side) for finding in findings(made)]


def test_the_chance_is_that_of_dealing_the_misses_at_random():
    ways = sum(comb(40, k) * comb(160, 7 - k) for k in range(5, 8))
    assert _chance(Rate(5, 40), Rate(2, 160)) == pytest.approx(ways / comb(200, 7))


@pytest.mark.parametrize("peg", "ABC")
def test_a_drifting_peg_is_named_and_its_neighbours_are_not(peg):
    made = tries(4000, ord(peg), drifting(peg))
    assert found(made) == [(Pattern.DRIFTING, peg, Side.PUTTING_DOWN)]
    assert findings(made)[0].since_at >= MORNING + 5 * 2000


@pytest.mark.parametrize("chance", [0, 0.005, 0.1])
def test_a_steady_day_raises_nothing_however_sloppy_the_arm(chance):
    assert [found(tries(1000, seed, lambda *_: chance)) for seed in range(5)] == [[]] * 5


def test_a_peg_that_was_always_bad_is_not_said_to_drift():
    made = tries(3000, 0, lambda peg, side, _: 0.08 * ((peg, side) == ("C", Side.PICKING_UP)))
    assert found(made) == [(Pattern.WEAK, "C", Side.PICKING_UP)]


def test_an_arm_that_tires_everywhere_gets_no_peg_blamed():
    made = tries(3000, 0, lambda _, side, share: 0.08 * (side is Side.PICKING_UP and share > 0.75))
    assert found(made) == [(Pattern.ALL_WORSE, None, Side.PICKING_UP)]


@pytest.mark.parametrize("moves", [0, 1, 3])
def test_a_few_moves_prove_nothing(moves):
    assert found(tries(moves, 0, lambda peg, *_: peg == "A")) == []
