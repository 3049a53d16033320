"""The arm is watched wherever the camera can tell it from a hand, and is slow wherever it cannot."""

import numpy as np
import pytest

from controller.control.interlock import HandError
from controller.control.joint_loop import TEACHING_SPEED_DEG_S
from controller.motion.pace import Pace
from controller.puzzle import Move
from controller.station.arm_families import family_of
from sim.faults.schedule import strike_now
from tests.support.arms import Flight, rig_for


@pytest.mark.parametrize("camera", ["none", "untaught", "taught"])
def test_a_command_moves_slowly_unless_the_watch_knows_the_arm(camera):
    rig_file = rig_for("so101")
    flight = Flight(
        "so101", rig_file=rig_file.changed({"vision": None} if camera != "taught" else {})
    )
    world, family, joints_deg = flight.world, family_of(rig_file.rig), []

    def record():
        while True:
            joints_deg.append(np.array(world.robot.joints[:5]))
            yield from world.pause(0.199)

    world.begin(record())
    with flight.station as station, family.driving(station, taught=True) as loop:
        if camera != "none":
            station.connect_camera()
        family.mover(loop, rig_file.rig, Pace.FAST).make(flight.stacks, Move(1, 0, 2))
    fastest_deg_s = np.abs(np.diff(joints_deg, axis=0)).max() / 0.2
    assert (fastest_deg_s > 1.15 * TEACHING_SPEED_DEG_S) == (camera == "taught")
    assert flight.stacks == ((3, 2), (), (1,))


def test_a_hand_that_comes_in_from_beyond_the_arms_reach_stops_its_homing():
    flight = Flight("dobot").connect()
    world = flight.world
    hand = strike_now(world, "hand", np.random.default_rng(1))  # This one comes from the side.
    flight.when(lambda: flight.loop.pose().is_homing, lambda: world.begin(hand))
    with flight.station as station:
        station.connect_camera()
        with pytest.raises(HandError):
            flight.loop.start_up()
    assert world.time_s - flight.happened("hand-seen")[0]["t"] < 0.5
