import pytest

from controller.control.mover import Handling
from controller.errors import PersonNeededError
from controller.puzzle import apply_move, tower
from controller.setup.trial_moves import shuffle


def shuffled(mocker, slips):
    """Where the disks end, with jaws that close on nothing the first so many times."""
    mover, reader = mocker.Mock(), mocker.Mock()
    reading = reader.glance().reading = reader.look().reading
    reading.state = tower(2)

    def make(state, move):
        if mover.make.call_count <= slips:
            return Handling.NOT_GRIPPED
        reading.state = apply_move(state, move)
        return Handling.PLACED

    mover.make.side_effect = make
    shuffle(mover, reader, tower(2))
    return reading.state


def test_a_missed_grip_is_tried_again_but_not_for_ever(mocker):
    assert shuffled(mocker, slips=2) == tower(2)
    with pytest.raises(PersonNeededError, match="did not see disk 1 arrive"):
        shuffled(mocker, slips=3)
