"""An SO-101 sags below its goals. However often it is stopped, it must not sag again from there."""

import numpy as np
import pytest

from controller.control.interlock import StoppedError
from tests.support.arms import Flight

CYCLES = 20
KEPT_MM = 0.5


def restart(flight):
    flight.loop.hold()
    flight.loop.arm.close()
    flight.connect().loop.energize()


def stop_and_clear(flight):
    flight.station.stop.press()
    with pytest.raises(StoppedError):
        flight.loop.wait(1)
    for _ in range(15):
        flight.loop.tick_while_stopped()
    flight.station.stop.clear()
    flight.loop.energize()


def replug(flight):
    flight.loop.reconnect()


def restart_and_stop(flight):
    restart(flight)
    stop_and_clear(flight)


def drift_mm(flight, cycle):
    """Stops the arm in mid-air with a disk, and gives how far it then moves over many cycles."""
    flight.connect().get_ready()
    flight.when(flight.is_crossing, flight.station.stop.press)
    with pytest.raises(StoppedError):
        flight.move(0, 2)
    flight.station.stop.clear()
    flight.loop.wait(0.6)
    start_mm = flight.tool_mm
    for _ in range(CYCLES):
        cycle(flight)
        flight.loop.wait(0.3)
    return np.linalg.norm(flight.tool_mm - start_mm)


@pytest.mark.parametrize("cycle", [restart, stop_and_clear, replug, restart_and_stop])
def test_it_keeps_its_place_and_its_disk(taught_rig, cycle):
    flight = Flight("so101", rig_file=taught_rig)
    with flight.station:
        assert drift_mm(flight, cycle) < KEPT_MM
    assert flight.world.contacts.held == 1
