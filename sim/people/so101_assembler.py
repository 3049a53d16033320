"""Simulates an SO-101 as it comes from the factory, and somebody who sets it up by hand.

They hold a pose by eye, stop a little short of a stop, and pay no heed to the table or the board.
"""

import math
from collections.abc import Iterator

import numpy as np

from sim.bodies.so101_arm import FOLDED_DEG
from sim.bodies.so101_links import HAND
from sim.contacts.strikes import lowest_of_hand_mm
from sim.devices import sts3215
from sim.transforms import Array
from sim.world import SO101, World

_FACTORY = {
    sts3215.MAX_ACCELERATION: (50, 1),
    sts3215.ID: (1, 1),
    sts3215.MIN_POSITION: (0, 2),
    sts3215.MAX_POSITION: (4095, 2),
    sts3215.P_GAIN: (32, 1),
    sts3215.MAX_TORQUE: (1000, 2),
    sts3215.CURRENT_LIMIT: (511, 2),
    sts3215.OVERLOAD_THRESHOLD: (80, 1),
}
_FACTORY_OFFSETS_TICKS = (0, 85)
_FACTORY_PHASES = (12, 12, 28)
"""Owners have found all of these in new servos."""
_MIDDLE_DEG = np.array([0.0, 0, 0, 0, 0, -8])
_MIDDLE_ERROR_DEG = np.array([12.0, 12, 12, 12, 8, 3])
_SHORT_OF_STOP_DEG = 1.0
_SPEED_DEG_S = 200.0
_PAUSE_S = 0.15
_PLUGGING_S = 1.0
_WOBBLE_DEG = 4.0
_EYE_ERROR_DEG = 1.5
_OFF_THE_TABLE_MM = 15.0
_ELBOW, _WRIST, _ROLL = 2, 3, 4


def as_from_factory(world: World) -> None:
    """Wipes an SO-101's servos. Their horns stay where they were, anywhere on the encoders.

    No other arm keeps a calibration of its own, so those are always as from the factory.
    """
    rng = np.random.default_rng([world.setup.seed, *b"factory"])
    offset_ticks = int(rng.choice(_FACTORY_OFFSETS_TICKS))
    for servo in world.arm.servos if world.setup.arm == SO101 else ():
        for address, (value, size) in _FACTORY.items():
            servo.program(address, value, size)
        servo.program(sts3215.HOMING_OFFSET, offset_ticks, 2)
        servo.program(sts3215.PHASE, int(rng.choice(_FACTORY_PHASES)))


def resting_deg(world: World, rng: np.random.Generator) -> Array:
    """Gives a folded pose, with the elbow on its stop and the gripper tilted clear of the table."""
    pose_deg: Array = FOLDED_DEG + rng.uniform(-3, 3, 6)
    pose_deg[_ELBOW] = world.arm.joints[_ELBOW].stops_deg[1]
    while lowest_of_hand_mm(world.arm.body.frames(pose_deg)) < _OFF_THE_TABLE_MM:
        pose_deg[_WRIST] -= 1
    return pose_deg


class Fitter:
    """A person who plugs in a new SO-101's servos, and moves the limp arm as they are asked."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._rng = world.noise("fitter")
        self._eye_error_deg = self._rng.uniform(-_EYE_ERROR_DEG, _EYE_ERROR_DEG, 2)
        self._task: Iterator[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None

    def plug(self, joint: int | None) -> None:
        """Plugs in that joint's servo alone, or the whole chain. The cable carries power too."""
        for index, servo in enumerate(self._world.arm.servos):
            servo.power_up()
            servo.connected = joint in (None, index)
        self._begin(self._world.pause(_PLUGGING_S))

    def take_hold(self) -> None:
        self._world.arm.guided = True

    def hold_middle(self) -> None:
        """Holds every joint near the middle of its range, by eye."""
        self._begin(self._leading([_MIDDLE_DEG + _MIDDLE_ERROR_DEG * self._rng.uniform(-1, 1, 6)]))

    def sweep(self) -> None:
        """Moves every joint but the roll nearly to each of its stops."""
        arm, poses_deg = self._world.arm, []
        for index, joint in enumerate(arm.joints):
            if index != _ROLL:
                shortfalls_deg = self._rng.uniform(0, _SHORT_OF_STOP_DEG, 2) * (1, -1)
                ends = np.tile(arm.angles_deg, (3, 1))
                ends[:2, index] = joint.stops_deg + shortfalls_deg
                poses_deg += list(ends)
        self._begin(self._leading(poses_deg))

    def turn(self, joint: int, by_deg: float) -> None:
        """Turns one joint by hand. The others are limp too, and do not keep quite still."""
        turns_deg = self._rng.uniform(-_WOBBLE_DEG, _WOBBLE_DEG, 6)
        turns_deg[joint] = by_deg
        self._begin(self._leading([self._world.arm.angles_deg + turns_deg]))

    def fold(self) -> None:
        """Folds the arm to its rest, and lets go."""
        self.take_hold()
        self._begin(self._leading([resting_deg(self._world, self._rng)], let_go=True))

    def judge_level(self) -> tuple[float, float]:
        """Judges by eye how far the gripper must turn to lie level: clockwise, and up."""
        hand = self._world.arm.frames[HAND]
        pitch_deg = math.degrees(math.asin(hand[2, 2]))
        # The hand's x points from the fixed finger to the jaw, and its y is up once they lie level.
        roll_deg = math.degrees(math.atan2(hand[2, 0], hand[2, 1]))
        clockwise_deg, up_deg = (np.array([-roll_deg, pitch_deg]) + self._eye_error_deg).tolist()
        return clockwise_deg, up_deg

    def stop(self) -> None:
        self._world.cancel(self._task)
        self._task = None

    def _begin(self, work: Iterator[None]) -> None:
        def task() -> Iterator[None]:
            yield from work
            self._task = None

        self.stop()
        self._task = task()
        self._world.begin(self._task)

    def _leading(self, poses_deg: list[Array], *, let_go: bool = False) -> Iterator[None]:
        world, arm = self._world, self._world.arm
        self.take_hold()
        for pose_deg in poses_deg:
            start_deg, start_s = arm.angles_deg, world.time_s
            duration_s = _PAUSE_S + float(np.abs(pose_deg - start_deg).max()) / _SPEED_DEG_S
            for _ in world.pause(duration_s + _PAUSE_S):
                share = min((world.time_s - start_s) / duration_s, 1)
                arm.guide(start_deg + (1 - math.cos(math.pi * share)) / 2 * (pose_deg - start_deg))
                yield
        arm.guided = not let_go
