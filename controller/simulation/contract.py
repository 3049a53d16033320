"""What every arm must do, through its real driver and its emulator, by the simulator's truth.

It ships with the program, so that the author of a plug-in can run it too. It needs pytest.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pytest

from calibration.geometry import Vector
from controller.control.interlock import DoorOpenError, StoppedError
from controller.control.loop import PositionLostError
from controller.control.mover import Handling
from controller.errors import DeviceError
from controller.simulation.arm_under_test import ArmUnderTest
from firmware_protocol.errors import LinkError

__all__ = ["ArmContract"]

A, B, C = range(3)
TOWER, ONE_MOVED = ((3, 2, 1), (), ()), ((3, 2), (), (1,))
STILL_MM = 3.0
"""A servo settles by about this much."""
MOST_BRAKING_MM = 45.0


class ArmContract:
    """Subclass this as `TestMyArm`, and set `model` to the arm's name."""

    model: str

    @pytest.fixture
    def arm(self) -> Iterator[ArmUnderTest]:
        with (arm := ArmUnderTest(self.model)).station:
            yield arm

    def test_connecting_moves_nothing(self, arm: ArmUnderTest) -> None:
        arm.world.advance(1.0)  # A limp arm sinks when the world begins.
        places_mm = path_mm(arm)
        arm.connect()
        with suppress(PositionLostError):
            arm.loop.energize()
        arm.loop.wait(1.0)
        assert np.linalg.norm(np.subtract(places_mm, places_mm[0]), axis=1).max() < STILL_MM

    def test_it_moves_a_disk_parks_rests_and_moves_another(self, arm: ArmUnderTest) -> None:
        arm.connect().get_ready()
        assert arm.move(A, C) is Handling.PLACED
        assert (arm.stacks, arm.mover.holds_disk) == (ONE_MOVED, False)
        arm.mover.park()
        arm.loop.go_limp()
        arm.loop.wait(0.5)
        arm.move(A, B)  # With no second go-ahead.
        assert arm.stacks == ((3,), (2,), (1,))
        assert [event["event"] for event in arm.truth] == ["start", "seated", "seated"]

    def test_a_stop_in_mid_move_holds_the_arm_and_the_disk(self, arm: ArmUnderTest) -> None:
        arm.connect().get_ready()
        arm.when(arm.is_crossing, arm.station.stop.press)
        with pytest.raises(StoppedError):
            arm.move(A, C)
        assert wandering_mm(arm, 0.8) < MOST_BRAKING_MM
        assert wandering_mm(arm, 1.0) < STILL_MM
        with pytest.raises(StoppedError):
            arm.mover.park()
        assert (arm.world.contacts.held, arm.mover.holds_disk) == (1, True)

        arm.station.stop.clear()
        arm.mover.park()
        arm.loop.wait(0.2)
        assert arm.mover.holds_disk
        arm.mover.set_down(arm.stacks, 1, C)
        assert arm.stacks == ONE_MOVED
        assert not arm.happened("collision", "dropped")

    def test_a_disk_that_is_stopped_on_its_peg_is_left_there(self, arm: ArmUnderTest) -> None:
        world = arm.connect().get_ready().world
        arm.when(lambda: world.contacts.held, arm.station.stop.press)
        with pytest.raises(StoppedError):
            arm.move(A, C)
        wandering_mm(arm, 0.5)
        arm.station.stop.clear()
        arm.mover.park()
        assert (arm.stacks, arm.mover.holds_disk) == (TOWER, False)
        assert not arm.happened("collision", "dropped")

    def test_lost_replies_make_no_command_run_twice(self, arm: ArmUnderTest) -> None:
        with (twin := ArmUnderTest(arm.world.setup.arm, rig_file=arm.station.rig_file)).station:
            lengths_mm = []
            for each, loss in ((twin, 0.0), (arm, 0.2)):
                each.connect().get_ready().mover.park()
                places_mm, each.world.wire.loss = path_mm(each), loss
                each.move(A, C)
                lengths_mm.append(length_mm(places_mm))
        assert arm.loop.health.bad_exchanges > 0
        assert (arm.stacks, arm.world.truth_log.grips) == (ONE_MOVED, 1)
        assert lengths_mm[1] == pytest.approx(lengths_mm[0], rel=0.04)

    def test_after_a_reset_it_stays_still_until_it_is_readied(self, arm: ArmUnderTest) -> None:
        world = arm.connect().get_ready().world
        back: list[float] = []

        def dip() -> Iterator[None]:
            world.set_supply(False)
            yield from world.pause(0.3)
            world.set_supply(True)
            back.append(world.time_s)

        arm.when(arm.is_crossing, lambda: world.begin(dip()))
        with pytest.raises((PositionLostError, DeviceError, LinkError)) as trouble:
            arm.move(A, C)
        while not back:
            world.advance(0.02)
        if trouble.type is not PositionLostError:
            arm.loop.reconnect()
        wandering_mm(arm, 1.0)  # It may still be falling.
        assert wandering_mm(arm, 1.5) < STILL_MM
        if arm.station.rig_file.rig.is_cartesian:
            with pytest.raises(PositionLostError):
                arm.mover.park()
        assert plays_on(arm)

    def test_it_is_unplugged_and_comes_back(self, arm: ArmUnderTest) -> None:
        world = arm.connect().get_ready().world
        arm.when(arm.is_crossing, lambda: world.set_plugged(False))
        with pytest.raises(LinkError):
            arm.move(A, C)
        with pytest.raises(LinkError):
            arm.loop.reconnect()
        world.advance(2.0)
        world.set_plugged(True)
        arm.loop.reconnect()
        assert wandering_mm(arm, 1.0) < STILL_MM
        assert plays_on(arm)

    def test_an_open_door_holds_it(self, arm: ArmUnderTest) -> None:
        world = arm.connect().get_ready().world
        arm.when(arm.is_crossing, lambda: world.set_door(True))
        with pytest.raises(DoorOpenError):
            arm.move(A, C)
        assert wandering_mm(arm, 0.8) < MOST_BRAKING_MM
        assert wandering_mm(arm, 1.0) < STILL_MM


def wandering_mm(arm: ArmUnderTest, duration_s: float) -> float:
    """Gives the furthest that the tool goes while the loop ticks and asks nothing of it."""
    start_mm, furthest_mm = arm.tool_mm, 0.0
    end_s = arm.world.time_s + duration_s
    while arm.world.time_s < end_s:
        arm.loop.tick_while_stopped()
        furthest_mm = max(furthest_mm, float(np.linalg.norm(arm.tool_mm - start_mm)))
    return furthest_mm


def path_mm(arm: ArmUnderTest) -> list[Vector]:
    """Gives a list that grows with the tool's place at each step."""
    places_mm: list[Vector] = []

    def follow() -> Iterator[None]:
        while True:
            places_mm.append(arm.tool_mm)
            yield

    arm.world.begin(follow())
    return places_mm


def length_mm(places_mm: list[Vector]) -> float:
    return float(np.linalg.norm(np.diff(places_mm, axis=0), axis=1).sum())


def plays_on(arm: ArmUnderTest) -> bool:
    """Moves a disk from wherever a fault has left the arm, as the show would once helped."""
    world, mover = arm.world, arm.mover
    try:
        arm.loop.energize()
    except PositionLostError:
        assert not mover.holds_disk
        if world.contacts.held:
            world.contacts.remove(world.contacts.held)
        world.robot.carry_to_rest()
        arm.loop.start_up()
    mover.park()
    if mover.holds_disk:
        mover.set_down(arm.stacks, 1, A)
    mover.park()
    world.arrange(TOWER)
    arm.move(A, C)
    return arm.stacks == ONE_MOVED
