from itertools import permutations, product

import pytest

from controller.puzzle import Move
from controller.puzzle.position import moved
from controller.show.remedies import (
    DoWithout,
    Fetch,
    SetDown,
    Unstack,
    WaitForLight,
    remedy,
    what_to_ask,
)
from controller.show.status import Help
from controller.vision.reading import Reading, Reason

BEFORE, MOVE = ((3, 2), (), (1,)), Move(2, 0, 1)


def decide(stacks, reason, loose=(), *, certain=False, holds_disk=False, earlier=BEFORE):
    reading = Reading(reason, "It is hidden.", stacks, loose, certain)
    return remedy(reading, MOVE, earlier, holds_disk)


def is_in_order(stacks):
    return all(list(stack) == sorted(stack, reverse=True) for stack in stacks)


@pytest.mark.parametrize(
    ("stacks", "reason", "loose", "message"),
    [
        (((3,), (), (1,)), Reason.MISSING_DISK, (2,), "disk 2 is out of place: put it on B"),
        (((3,), (1,), ()), Reason.MISSING_DISK, (2,), "disk 2 is out of place: put it on A"),
        (
            ((3,), (), (1,)),
            Reason.NOT_SEATED,
            (2,),
            "disk 2 is not lying flat in its place: put it on B",
        ),
        (((), (2,), (1,)), Reason.MISSING_DISK, (3,), "disk 3 is out of place: put it on A"),
        (((3,), (), (1, 2)), Reason.ILLEGAL_STACK, (), "disk 2 lies on the smaller disk 1"),
    ],
)
def test_what_a_person_is_asked_leaves_a_legal_position(stacks, reason, loose, message):
    request = what_to_ask(Reading(reason, "It is hidden.", stacks, loose), MOVE)
    assert request.message.startswith(message)
    assert is_in_order(request.wanted)
    assert sorted(sum(request.wanted, ())) == [1, 2, 3]


def test_bad_light_is_waited_out_and_a_hidden_board_is_asked_about():
    assert decide(None, Reason.TOO_DARK) == WaitForLight()
    assert decide(None, Reason.OBSTRUCTED).message == "the board cannot be read: It is hidden."


def test_a_disk_in_the_jaws_is_put_down_only_on_a_certain_reading():
    stacks = ((3,), (1,), ())
    seen = (stacks, Reason.MISSING_DISK, (2,))
    assert decide(*seen, certain=True, holds_disk=True) == SetDown(stacks, 2, 0)
    assert decide(*seen, holds_disk=True).cause == "in-jaws"
    assert decide(*seen, certain=True) == Fetch(stacks, 2)


def test_a_disk_that_the_operator_has_given_up_is_not_fetched():
    seen = Reading(Reason.MISSING_DISK, "Gone.", ((3,), (), ()), (1, 2))
    assert remedy(seen, None, None, False, frozenset([2])) == Fetch(seen.stacks, 1)
    assert remedy(seen, None, None, False, frozenset([1, 2])) == DoWithout(seen.stacks, (1, 2))


def test_a_disk_that_may_be_hidden_is_known_not_to_be_only_when_it_is_in_the_jaws():
    stacks = ((3,), (1,), ())
    missing = Reading(Reason.MISSING_DISK, "Gone.", stacks, (2,), certain=True)
    seen = Reading(Reason.CANNOT_TELL, "Gone or hidden.", unless_hidden=missing)
    assert remedy(seen, MOVE, BEFORE, holds_disk=True) == SetDown(stacks, 2, 0)
    assert remedy(seen, MOVE, BEFORE, holds_disk=False) == Fetch(stacks, 2)
    assert what_to_ask(seen, MOVE).message.endswith("under a larger disk")


def test_an_illegal_stack_is_undone_towards_the_last_position():
    stacks, earlier = ((), (), (1, 2), (3,)), ((), (2,), (1,), (3,))
    undoing = decide(stacks, Reason.ILLEGAL_STACK, certain=True, earlier=earlier)
    assert undoing == Unstack(stacks, Move(2, 2, 1))


def test_unstacking_always_ends_and_never_makes_a_new_disorder():
    undone = 0
    for order, pegs in product(permutations(range(1, 5)), product(range(3), repeat=4)):
        stacks = tuple(tuple(d for d in order if pegs[d - 1] == peg) for peg in range(3))
        for _ in range(5):
            if is_in_order(stacks):
                break
            step = decide(stacks, Reason.ILLEGAL_STACK, certain=True, earlier=None)
            if isinstance(step, Help):
                break
            stacks, undone = moved(stacks, step.move), undone + 1
            assert is_in_order([stacks[step.move.target][-2:]])
        else:
            pytest.fail(f"still going at {stacks}")
    assert undone > 500
