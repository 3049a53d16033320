import random
from functools import cache
from itertools import permutations

import pytest

from controller import puzzle
from controller.errors import InputError
from controller.puzzle import PuzzleError, Rules, TooLargeError, parse_state, solve, tower
from tests.controller.puzzle.reference import distances, every_position, play, random_position

WITHOUT_QUOTA = ["classic", "twisted", "linear", "cyclic"]


@pytest.mark.parametrize(
    ("rules", "pegs", "target", "counts"),
    [
        ("classic", 3, 2, [1, 3, 7, 15, 31, 63, 127, 255]),
        ("classic", 4, 2, [1, 3, 5, 9, 13, 17, 25, 33]),
        ("classic", 5, 2, [1, 3, 5, 7, 11, 15, 19]),
        ("twisted", 3, 2, [2, 8, 26, 80, 242, 728, 2186, 6560]),
        ("twisted", 4, 2, [2, 6, 12, 20, 32, 48, 66, 90]),
        ("linear", 4, 3, [3, 10, 19, 34, 57, 88, 123, 176]),
        ("cyclic", 3, 1, [1, 5, 15, 43, 119, 327, 895, 2447]),
        ("cyclic", 3, 2, [2, 7, 21, 59, 163, 447, 1223, 3343]),
    ],
)
def test_towers_take_the_known_number_of_moves(rules, pegs, target, counts):
    for disks, count in enumerate(counts, 1):
        start, goal = tower(disks, 0, pegs), tower(disks, target, pegs)
        solution = solve(start, goal, rules)
        assert solution.count == len(list(solution)) == count
        assert solution.proved_shortest
        assert play(start, solution, rules) == goal


def assert_shortest(start, goal, rules, distance):
    solution = solve(start, goal, rules)
    moves = list(solution)
    assert solution.count == len(moves) == distance
    assert solution.proved_shortest
    assert play(start, moves, rules) == goal


@pytest.mark.parametrize("rules", WITHOUT_QUOTA)
@pytest.mark.parametrize(("disks", "stride"), [(1, 1), (2, 1), (3, 1), (4, 7)])
def test_pairs_of_positions_agree_with_a_plain_search(rules, disks, stride):
    """The solver's benchmark tries every start with four disks too."""
    for start in list(every_position(disks, 3))[::stride]:
        reachable = distances(start, rules)
        assert len(reachable) == 3**disks
        for goal, distance in reachable.items():
            assert_shortest(start, goal, rules, distance)


@pytest.mark.parametrize("rules", WITHOUT_QUOTA)
@pytest.mark.parametrize(("disks", "pegs"), [(7, 3), (5, 4), (4, 5), (3, 6), (3, 7), (3, 8)])
def test_larger_samples_agree_with_a_plain_search(rules, disks, pegs):
    draw = random.Random(disks * pegs)
    start = random_position(draw, disks, pegs)
    for goal, distance in draw.sample(sorted(distances(start, rules).items()), 12):
        assert_shortest(start, goal, rules, distance)


@pytest.mark.parametrize("rules", WITHOUT_QUOTA)
@pytest.mark.parametrize(("disks", "pegs"), [(5, 3), (5, 4), (4, 5)])
def test_towers_between_any_pegs_agree_with_a_plain_search(rules, disks, pegs):
    from_peg = cache(lambda peg: distances(tower(disks, peg, pegs), rules))
    for source, target in permutations(range(pegs), 2):
        goal = tower(disks, target, pegs)
        assert_shortest(tower(disks, source, pegs), goal, rules, from_peg(source)[goal])


@pytest.mark.parametrize("pegs", [4, 5, 8])
@pytest.mark.parametrize("rules", ["classic", "twisted"])
def test_the_split_chosen_is_the_best_of_all_splits(rules, pegs):
    @cache
    def best(disks, pegs, target):
        """From A, to the hub B or to the outer peg C."""
        if pegs == 3 or disks == 1:
            return 2**disks - 1 if rules == "classic" else (3**disks - 1) * target // 2
        return min(
            best(top, pegs, 2) + best(disks - top, pegs - 1, target) + best(top, pegs, target)
            for top in range(1, disks)
        )

    for disks in range(1, 70):
        for target in (1, 2):
            solution = solve(tower(disks, 0, pegs), tower(disks, target, pegs), rules)
            assert solution.count == best(disks, pegs, target)


def test_the_largest_disk_moves_twice_when_that_is_shorter():
    solution = solve(parse_state("3/21/"), parse_state("21/3/"))
    assert solution.count == 5
    assert solution.moves_per_disk()[3] == 2


def test_scattered_classic_positions_need_no_search():
    draw = random.Random(0)
    start, goal = (random_position(draw, 2000, 3) for _ in range(2))
    solution = solve(start, goal)
    assert solution.state_after(solution.count) == goal
    assert solution.count == solve(goal, start).count < 2**2000


@pytest.mark.parametrize(
    ("rules", "pegs", "target", "proved"),
    [
        ("classic", 4, 2, True),
        ("classic", 5, 2, False),
        ("twisted", 4, 2, True),
        ("twisted", 4, 1, False),
        ("twisted", 8, 2, False),
    ],
)
def test_towers_too_large_to_search_say_whether_they_are_proved(rules, pegs, target, proved):
    start, goal = tower(20, 0, pegs), tower(20, target, pegs)
    solution = solve(start, goal, rules)
    assert solution.proved_shortest == proved
    assert play(start, solution, rules) == goal


def test_via_stands_the_whole_tower_on_the_way():
    solution = solve(tower(3), tower(3, 2), via=1)
    assert solution.count == 14
    assert solution.state_after(7) == tower(3, 1)
    assert solution.state_after(14) == tower(3, 2)


def test_a_search_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="on 4 pegs stops at 10 disks"):
        solve(tower(11, 0, 4), tower(11, 3, 4), Rules.LINEAR)


def test_large_disks_already_in_place_do_not_count_towards_the_limit():
    settled = tuple(range(100, 3, -1))
    solution = solve(tower(100, 0, 4), (settled, (), (), (3, 2, 1)), Rules.LINEAR)
    assert solution.count == 19


@pytest.mark.parametrize(
    ("start", "goal", "message"),
    [
        (tower(3), tower(4), "start has 3 disks on 3 pegs, but the goal has 4 disks"),
        (tower(3), tower(3, 0, 4), "goal has 3 disks on 4 pegs"),
        (((1, 2), (), ()), tower(2), "Disk 2 is on top of the smaller disk 1"),
        (((1,), ()), ((), (1,)), "3 to 8 pegs, not 2"),
    ],
)
def test_an_ill_formed_puzzle_is_refused(start, goal, message):
    with pytest.raises(PuzzleError, match=message):
        solve(start, goal)


def test_errors_can_be_caught_as_bad_input_or_as_bad_values():
    assert issubclass(PuzzleError, InputError)
    assert issubclass(PuzzleError, ValueError)


def test_no_module_hides_a_public_function():
    assert all(name == "State" or callable(getattr(puzzle, name)) for name in puzzle.__all__)
