import numpy as np
import pytest

from controller.control.interlock import StoppedError
from controller.control.loop import PositionLostError
from sim.transforms import placed
from tests.support.arms import Flight
from tests.support.long_cases import long_case

A, B, C = range(3)


@pytest.mark.parametrize("arm", ["grbl", long_case("marlin"), long_case("dobot")])
def test_steppers_that_keep_missing_home_again_once_somebody_allows_it(arm):
    flight = Flight(arm).connect().get_ready()
    flight.mover.park()
    flight.world.machine.obstruct(np.array([0.0, 0.0, 12.0]))
    for _ in range(3):
        flight.move(A, C)
    assert flight.stacks == ((3, 2, 1), (), ())
    with pytest.raises(PositionLostError, match="may have slipped"):
        flight.move(A, C)
    with pytest.raises(PositionLostError):
        flight.mover.park()
    flight.loop.start_up()
    flight.move(A, C)
    assert flight.stacks == ((3, 2), (), (1,))


@pytest.mark.parametrize("arm", ["pca9685", long_case("braccio")])
def test_the_arms_own_button_is_the_stop_and_cannot_be_cleared_while_it_is_down(arm):
    flight = Flight(arm).connect().get_ready()
    stop, pin = flight.station.stop, flight.station.rig_file.rig.servos.stop_pin
    board = flight.world.machine.emulator
    flight.when(flight.is_crossing, lambda: board.ground(pin, True))
    with pytest.raises(StoppedError):
        flight.move(A, C)
    stop.clear()
    with pytest.raises(StoppedError):
        flight.mover.park()
    assert flight.is_crossing()
    board.ground(pin, False)
    stop.clear()
    flight.mover.set_down(flight.stacks, 1, C)
    assert flight.stacks == ((3, 2), (), (1,))


def test_misses_with_good_moves_between_them_are_forgiven():
    flight = Flight("grbl").connect().get_ready()
    for source, target in [(A, B), (B, A)] * 3:
        flight.move(source, target)
        if target == A:
            flight.mover.mark_peg_uncertain(A)
    assert len(flight.happened("seated")) == 6


def test_a_disk_that_the_cup_cannot_seal_on_is_found_by_trying_beside_it():
    layout = Flight("grbl").connect().mover.planner.layout
    # The aim is too far out, and the disk lies as far in as it can: the lip is over the hole.
    shift = {"pegs": {"A": {"shift_mm": (2.8 * layout.outwards(A)).tolist()}}}
    flight = Flight("grbl", rig_file=Flight("grbl").station.rig_file.changed(shift))
    board = flight.connect().get_ready().world.board
    flight.world.contacts.put(1, placed((*(board.axes_mm[A] - (2.4, 0)), board.level_mm(2))))
    tries = 0
    while flight.stacks[A][-1] == 1 and tries < 3:
        flight.move(A, C)
        tries += 1
    assert (tries, flight.world.truth_log.grips) == (3, 1)
