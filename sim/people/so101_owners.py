"""Reproduces the calibrations that owners have left in their SO-101s' servos, and published."""

from collections.abc import Callable

import numpy as np

from sim.bodies.so101_arm import FOLDED_DEG, So101Arm
from sim.devices.sts3215 import (
    MAX_POSITION,
    MIN_POSITION,
    MULTI_TURN_BIT,
    PHASE,
    TICKS_PER_DEGREE,
    Sts3215,
)
from sim.world import SO101, World

_PAN, _LIFT, _ELBOW, _WRIST, _ROLL, _JAW = range(6)
_SHARE_THAT_IS_ODD = 0.6


def _set_range(servo: Sts3215, low_ticks: int, high_ticks: int) -> None:
    servo.program(MIN_POSITION, low_ticks, 2)
    servo.program(MAX_POSITION, high_ticks, 2)


def narrow_ranges(arm: So101Arm, rng: np.random.Generator) -> None:
    """Narrows the ranges of the base and the roll, so that both lie outside them."""
    _set_range(arm.servos[_PAN], 1131, 2953)
    _set_range(arm.servos[_ROLL], 2046, 3171)
    arm.place(np.array([108.0, *FOLDED_DEG[1:]]))


def half_swept(arm: So101Arm, rng: np.random.Generator) -> None:
    """Cuts the ranges of the shoulder and the elbow to one side of the middle."""
    _set_range(arm.servos[_LIFT], 2047, 3148)
    _set_range(arm.servos[_ELBOW], 952, 2048)


def short_of_a_stop(arm: So101Arm, rng: np.random.Generator) -> None:
    """Ends one joint's range a few degrees short of one of its stops."""
    servo = arm.servos[rng.choice([_PAN, _LIFT, _ELBOW, _WRIST, _JAW])]
    short_ticks = round(rng.uniform(3, 25) * TICKS_PER_DEGREE)
    low_ticks, high_ticks = servo.word(MIN_POSITION), servo.word(MAX_POSITION)
    if rng.random() < 0.5:
        _set_range(servo, low_ticks + short_ticks, high_ticks)
    else:
        _set_range(servo, low_ticks, high_ticks - short_ticks)


def swept_across_the_seam(arm: So101Arm, rng: np.random.Generator) -> None:
    """Stores nearly the whole turn, as a sweep past the encoder's end does."""
    _set_range(arm.servos[rng.choice([_LIFT, _ELBOW, _WRIST])], 3, 4091)


def multi_turn(arm: So101Arm, rng: np.random.Generator) -> None:
    """Makes every servo count whole turns."""
    for servo in arm.servos:
        servo.program(PHASE, servo.table[PHASE] | MULTI_TURN_BIT)


ODD_STATES: tuple[Callable[[So101Arm, np.random.Generator], None], ...] = (
    narrow_ranges,
    half_swept,
    short_of_a_stop,
    swept_across_the_seam,
    multi_turn,
)


def as_an_owner_left_it(world: World) -> str:
    """Gives an SO-101 the state that its seed draws, and returns that state's name."""
    rng = np.random.default_rng([world.setup.seed, *b"its owner"])
    if world.setup.arm != SO101 or rng.random() > _SHARE_THAT_IS_ODD:
        return "sound"
    state = ODD_STATES[rng.integers(len(ODD_STATES))]
    state(world.arm, rng)
    return state.__name__
