"""Models a servo and the link it turns, with the play and flex that the encoder cannot see."""

import math

from sim.devices.sts3215 import TICKS_PER_DEGREE, Sts3215

SCATTER_DEG = 0.1

_SCATTER_TRAVEL_DEG = 3.0
"""A joint that has turned this far has forgotten its last scatter."""
_FLEX_DEG_PER_NM = 0.6
_PLAY_FRICTION_NM = 0.03
"""With less weight on it than this, a link stays wherever in its play it was last pushed."""


class Joint:
    """One servo and its link, with play, scatter and flex between them."""

    def __init__(self, servo: Sts3215, zero_ticks: float, play_deg: float) -> None:
        """Joins a link to a servo. `zero_ticks` is the shaft's count at the link's true zero."""
        self.servo = servo
        self.play_deg = play_deg
        self.slack_deg = 0.0
        """Where in its play the link lies."""
        low_ticks, high_ticks = servo.stops_ticks
        self.stops_deg = (
            (low_ticks - zero_ticks) / TICKS_PER_DEGREE,
            (high_ticks - zero_ticks) / TICKS_PER_DEGREE,
        )
        self._zero_ticks = zero_ticks
        self._scatter_deg = 0.0
        self._weight_nm = 0.0
        self._borne = False
        """Whether something under the gripper is taking all this joint's weight."""

    @property
    def angle_deg(self) -> float:
        """The link's angle, if it touches nothing."""
        motor_deg = (self.servo.shaft_ticks - self._zero_ticks) / TICKS_PER_DEGREE
        return motor_deg + self.slack_deg + self._scatter_deg + self._weight_nm * _FLEX_DEG_PER_NM

    def turn_by_hand(self, angle_deg: float) -> None:
        """Turns a limp joint to that angle, or as far as its stop. A driven joint does not give."""
        if not self.servo.driven:
            low_ticks, high_ticks = self.servo.stops_ticks
            shaft_ticks = self.servo.shaft_ticks + (angle_deg - self.angle_deg) * TICKS_PER_DEGREE
            self.servo.shaft_ticks = min(max(shaft_ticks, low_ticks), high_ticks)

    def step(self, duration_s: float, weight_nm: float, scatter_deg: float) -> None:
        """Runs the servo for one step.

        `scatter_deg` is a fresh draw, which takes over as the joint turns.
        """
        before_ticks = self.servo.shaft_ticks
        self.servo.step(duration_s, weight_nm)
        self._weight_nm = weight_nm
        turned_deg = (self.servo.shaft_ticks - before_ticks) / TICKS_PER_DEGREE
        if turned_deg:
            kept = math.exp(-abs(turned_deg) / _SCATTER_TRAVEL_DEG)
            self._scatter_deg = kept * self._scatter_deg + math.sqrt(1 - kept * kept) * scatter_deg
        if abs(weight_nm) > _PLAY_FRICTION_NM and not self._borne:
            self.slack_deg = math.copysign(self.play_deg, weight_nm)
        elif turned_deg:
            self._slacken(-turned_deg)

    def push(self, pushed_deg: float) -> None:
        """Holds the link this far from `angle_deg`, as contact does.

        Lifting a link first takes its weight off the motor, then crosses the play, and only then
        pushes the motor back. The encoder sees all but the play.
        """
        self._borne = False
        if pushed_deg:
            lifted_deg = -self._weight_nm / self.servo.stiffness_nm_per_degree
            unloading_deg = min(max(pushed_deg, min(lifted_deg, 0)), max(lifted_deg, 0))
            self._borne = abs(unloading_deg) > 0.9 * abs(lifted_deg)
            pushed_deg -= self._slacken(pushed_deg - unloading_deg)
        self.servo.pushed_ticks = pushed_deg * TICKS_PER_DEGREE

    def _slacken(self, by_deg: float) -> float:
        """Moves the link within its play, and says how far it could."""
        before_deg = self.slack_deg
        self.slack_deg = min(max(before_deg + by_deg, -self.play_deg), self.play_deg)
        return self.slack_deg - before_deg
