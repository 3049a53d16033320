import random
from collections import Counter

import pytest

from controller.puzzle import ImpossibleError, PuzzleError, Rules, TooLargeError, solve, tower
from tests.controller.puzzle.reference import (
    every_position,
    play,
    quota_endings,
    random_position,
    successors,
)
from tests.support.long_cases import long_case


def assert_agrees_with_plain_search(start, goal, moved, endings):
    if goal not in endings:
        with pytest.raises(ImpossibleError):
            solve(start, goal, Rules.QUOTA, moved=moved)
        return
    moves = list(solve(start, goal, Rules.QUOTA, moved=moved))
    disks = sum(map(len, start))
    assert play(start, moves, "quota") == goal
    made = Counter(moved) + Counter(move.disk for move in moves)
    assert made == {disks - k + 1: k for k in range(1, disks + 1)}


@pytest.mark.parametrize(
    ("disks", "pegs"), [(1, 3), (2, 3), *((n, 4) for n in range(1, 7)), (7, 5)]
)
def test_towers_that_can_meet_the_quota(disks, pegs):
    start, goal = tower(disks, 0, pegs), tower(disks, 2, pegs)
    assert solve(start, goal, Rules.QUOTA).count == disks * (disks + 1) // 2
    assert_agrees_with_plain_search(start, goal, {}, {goal})


@pytest.mark.parametrize(("disks", "pegs"), [(3, 3), (4, 3), (5, 3), (7, 4), (8, 4), (500, 3)])
def test_towers_that_cannot(disks, pegs):
    with pytest.raises(ImpossibleError, match="impossible"):
        solve(tower(disks, 0, pegs), tower(disks, 2, pegs), Rules.QUOTA)


def test_past_seven_disks_an_open_question_is_not_called_impossible():
    with pytest.raises(TooLargeError, match="stops at 7 disks"):
        solve(tower(8, 0, 6), tower(8, 2, 6), Rules.QUOTA)


@pytest.mark.parametrize(("disks", "pegs"), [(1, 3), (2, 3), (3, 3), (4, 3), (2, 5)])
def test_pairs_of_positions_agree_with_a_plain_search(disks, pegs):
    """The solver's benchmark tries every start with four disks too."""
    for start in list(every_position(disks, pegs))[:: 7 if disks > 3 else 1]:
        endings = quota_endings(start)
        for goal in every_position(disks, pegs):
            assert_agrees_with_plain_search(start, goal, {}, endings)


@pytest.mark.parametrize(("disks", "pegs"), [(4, 4), long_case(5, 4), (4, 5)])
def test_play_carries_on_after_a_visitor_exactly_when_it_can(disks, pegs):
    draw = random.Random(pegs)
    outcomes = set()
    for _ in range(12):
        state, moved = tower(disks, 0, pegs), Counter()
        for _ in range(draw.randint(1, 5)):
            move, state = draw.choice(sorted(successors(state, "quota").items()))
            moved[move[0]] += 1
        endings = quota_endings(state, moved)
        for goal in (tower(disks, 2, pegs), random_position(draw, disks, pegs)):
            assert_agrees_with_plain_search(state, goal, moved, endings)
            outcomes.add(goal in endings)
    assert outcomes == {True, False}


def test_a_finished_game_needs_no_more_moves():
    assert solve(tower(2, 2), tower(2, 2), Rules.QUOTA, moved={1: 2, 2: 1}).count == 0


@pytest.mark.parametrize(
    ("state", "moved", "message"),
    [
        (((), (2,), (1,)), {1: 1, 2: 1}, "no longer be met: disk 2 has no moves left and is on B"),
        (((2,), (1,), ()), {1: 3}, "disk 1 may move only twice"),
        (tower(2, 2), {}, "disk 2 must make exactly one move"),
    ],
)
def test_a_plain_obstacle_is_named(state, moved, message):
    with pytest.raises(ImpossibleError, match=message):
        solve(state, tower(2, 2), Rules.QUOTA, moved=moved)


def test_counts_for_a_disk_that_does_not_exist_are_refused():
    with pytest.raises(PuzzleError, match="Disk 3 of 2"):
        solve(tower(2), tower(2, 2), Rules.QUOTA, moved={3: 1})


def test_a_quota_game_cannot_stop_on_the_way():
    with pytest.raises(ImpossibleError, match="moves only once"):
        solve(tower(2), tower(2, 2), Rules.QUOTA, via=1)
