from dataclasses import replace

import numpy as np

from tests.support.games import Game, scenario


def test_an_arm_that_was_still_falling_when_it_was_switched_on_does_not_climb_as_it_holds(
    taught_rig, mocker
):
    game = Game(scenario(seed=1), taught_rig)
    arm = game.world.arm
    arm.place(np.array([0.0, -20, 0, 80, -87, 5]))
    loop = game.station.connect_arm()
    read = loop.arm.read

    def read_further_down():
        state = read()
        return replace(state, joints_deg=np.add(state.joints_deg, (0, 3, 3.5, 0, 0, 0)))

    mocker.patch.object(loop.arm, "read", read_further_down)
    loop.energize()
    mocker.stopall()
    pose_deg = arm.angles_deg
    for _ in range(10):
        loop.wait(0.2)
        loop.hold()
    assert np.abs(arm.angles_deg - pose_deg).max() < 1.5
