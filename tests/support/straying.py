"""Measures how far a simulated SO-101's joints move without being asked to."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from controller.arms.so101.driver import So101
from sim.devices.sts3215 import TICKS_PER_DEGREE

MOST_UNASKED_DEG = 3.0
_SPELL_S = 1.0


class Straying:
    """How far any joint truly went, with nobody's hand on it, beyond where it was asked to go.

    Time is cut into spells. In each, a joint may be anywhere between where it began and the goals
    that the program gave the driver in that spell or the one before. What a limp joint sinks
    by its own weight is counted apart.
    """

    def __init__(self, world):
        world.advance(_SPELL_S)  # It first settles where it was put down.
        self.worst_deg = self.sank_deg = 0.0
        self._driven, self._last_deg = [False] * 6, world.arm.angles_deg
        self._world, self._arm = world, world.arm
        self._true_less_read_deg = np.zeros(6)
        self._goals_deg = []
        self._begin_spell()

    @contextmanager
    def watching(self):
        arm, energize, command, settle = (
            self._arm,
            So101.energize,
            So101.command,
            self._arm.yield_to,
        )

        def energized(driver):
            goals_deg = energize(driver)
            # A jaw that squeezes lies far from both its goal and its shaft, so neither will do here.
            encoders_deg = [
                joint.angle_deg + joint.servo.pushed_ticks / TICKS_PER_DEGREE
                for joint in arm.joints
            ]
            self._true_less_read_deg = encoders_deg - driver.read().joints_deg
            return goals_deg

        def commanded(driver, joints_deg):
            self._goals_deg.append(goal_deg := joints_deg + self._true_less_read_deg)
            self._allow(goal_deg)
            command(driver, joints_deg)

        def settled(drive, outcome):
            settle(drive, outcome)
            self._judge()

        with (
            patch.multiple(So101, energize=energized, command=commanded),
            patch.object(arm, "yield_to", settled),
        ):
            yield self

    def _begin_spell(self):
        self._began_s = self._world.time_s
        allowed_deg = np.array([self._last_deg, *self._goals_deg])
        self._low_deg, self._high_deg = allowed_deg.min(axis=0), allowed_deg.max(axis=0)
        self._goals_deg = []

    def _allow(self, angles_deg):
        self._low_deg = np.minimum(self._low_deg, angles_deg)
        self._high_deg = np.maximum(self._high_deg, angles_deg)

    def _judge(self):
        angles_deg, driven = self._arm.angles_deg, [servo.driven for servo in self._arm.servos]
        if driven != self._driven or self._world.time_s > self._began_s + _SPELL_S:
            self._begin_spell()
        self._driven, self._last_deg = driven, angles_deg
        if self._arm.guided:
            self._allow(angles_deg)
        beyond_deg = np.maximum(self._low_deg - angles_deg, angles_deg - self._high_deg)
        self.worst_deg = beyond_deg.max(initial=self.worst_deg, where=driven)
        self.sank_deg = beyond_deg.max(initial=self.sank_deg, where=np.logical_not(driven))
