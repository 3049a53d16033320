import json

import pytest

from controller.errors import InputError
from tests.controller.cli.puzzle_app import hanoi


@pytest.mark.parametrize("position", ["3/21/", "3 / 2 1 /", "a 3 b 21"])
def test_a_hint_gives_the_move_the_reason_and_the_distance(position):
    assert hanoi(f"hint {position}").stdout.splitlines() == [
        "Move disk 3 from A to C.",
        "Disk 3 is the largest that still has to move, and its way to C is clear.",
        "The shortest way from here takes 4 moves.",
    ]


def test_json_has_the_same_keys_when_the_puzzle_is_solved():
    going, solved = (json.loads(hanoi(f"hint {peg} --disks 3 --json").stdout) for peg in "AC")
    assert going.keys() == solved.keys()
    assert (going["disk"], going["to"], going["remaining"]) == (1, "C", 7)
    assert (solved["disk"], solved["remaining"]) == (None, 0)


def test_a_quota_hint_counts_the_moves_already_made():
    assert "takes 2 moves" in hanoi("hint 2/1/ --rules quota --moved 1=1").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--moved 1=1", "only to a quota"),
        ("--rules quota --moved 1", "like 1=2"),
        ("--rules quota --moved 1=1,1=2", "each disk once"),
        ("--rules quota --moved 1=2", "can no longer be met"),
    ],
)
def test_bad_counts_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        hanoi(f"hint 2/1/ {options}")
