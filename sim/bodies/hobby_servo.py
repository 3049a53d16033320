"""Models a hobby servo and the link it turns. It reports nothing, and is never quite where it is told."""

import math
from dataclasses import dataclass

import numpy as np

_CENTRE_US = 1500
_TRAVEL_US = 1000
_DEAD_BAND_US = 2.5
"""How far to either side the pulse may change before the servo responds."""
_HORN_ERROR_DEG = 4.0
"""A horn goes on its spline only every 14° or so, and the builder takes the nearest."""
_SCALE_ERROR = 0.05
_BOW_US = 12.0
"""How far from straight its potentiometer is, at the ends."""
_SPEED_US_S = 3200.0
_SCATTER_US = 1.3
_SCATTER_TRAVEL_DEG = 3.0
_PLAY_FRICTION_NM = 0.015
"""With less weight on it than this, a link stays wherever in its play it was last pushed."""
_GEAR_FRICTION_NM = 0.06
_FALL_DEG_S_PER_NM = 400.0
_STALL_NM = 1.3


@dataclass(frozen=True)
class Fitting:
    """How the instructions say to fit a servo. Angles are the link's."""

    pin: int
    centre_deg: float
    """The link's angle at 1500 µs."""
    us_per_deg: float
    stops_deg: tuple[float, float]
    give_deg_per_nm: float = 0.0


class HobbyServo:
    """One servo with its link, and with errors of centre, scale, play and sag."""

    def __init__(self, fitting: Fitting, play_deg: float, rng: np.random.Generator) -> None:
        """Draws this servo's errors. `play_deg` is measured from one side to the other."""
        self.pin = fitting.pin
        self.straining = False
        """Whether it is being driven against a stop, and buzzes."""
        self._half_play_deg = play_deg / 2
        self._give_deg_per_nm = fitting.give_deg_per_nm
        self._us_per_deg = fitting.us_per_deg * (1 + rng.uniform(-_SCALE_ERROR, _SCALE_ERROR))
        gearing = min(10 / abs(fitting.us_per_deg), 1)
        self._centre_deg = fitting.centre_deg + gearing * _HORN_ERROR_DEG * rng.uniform(-1, 1)
        self._bow_us = rng.uniform(-_BOW_US, _BOW_US)
        self._lag_s = rng.uniform(0.04, 0.07)
        self.stops_deg = fitting.stops_deg
        self._shaft_deg = self._goal_deg = self._centre_deg
        self._slack_deg = self._scatter_deg = self._sag_deg = 0.0

    @property
    def angle_deg(self) -> float:
        return self._shaft_deg + self._slack_deg + self._scatter_deg + self._sag_deg

    def place(self, angle_deg: float) -> None:
        """Puts the link at that angle by hand."""
        self._shaft_deg += angle_deg - self.angle_deg

    def fall(self, duration_s: float, weight_nm: float) -> None:
        """Lets the link sink for one step with no pulses or no power. Only its gears' friction holds it."""
        self.straining = False
        excess_nm = max(abs(weight_nm) - _GEAR_FRICTION_NM, 0)
        self._turn(math.copysign(excess_nm, weight_nm) * _FALL_DEG_S_PER_NM * duration_s)

    def drive(
        self,
        duration_s: float,
        pulse_us: float,
        power: float,
        weight_nm: float,
        rng: np.random.Generator,
    ) -> None:
        """Follows the pulse for one step. `power` is the share of its full strength that it has."""
        offset_us = pulse_us - _CENTRE_US
        offset_us += self._bow_us * (offset_us / _TRAVEL_US) ** 2
        asked_deg = self._centre_deg + offset_us / self._us_per_deg
        deg_per_us = 1 / abs(self._us_per_deg)
        band_deg = _DEAD_BAND_US * deg_per_us
        self._goal_deg = min(max(self._goal_deg, asked_deg - band_deg), asked_deg + band_deg)
        self.straining = not self.stops_deg[0] - 1 < self._goal_deg < self.stops_deg[1] + 1

        error_deg = self._goal_deg - self._shaft_deg
        if error_deg * weight_nm < 0 and abs(weight_nm) > power * _STALL_NM:
            return  # Too weak to lift: it waits for full power, and then jerks.
        if abs(error_deg) > 0.005:
            most_deg = power * _SPEED_US_S * deg_per_us * duration_s
            step_deg = error_deg * -math.expm1(-duration_s / self._lag_s)
            if turned_deg := self._turn(min(max(step_deg, -most_deg), most_deg)):
                kept = math.exp(-abs(turned_deg) / _SCATTER_TRAVEL_DEG)
                fresh_deg = rng.normal(0, _SCATTER_US * deg_per_us)
                self._scatter_deg = kept * self._scatter_deg + math.sqrt(1 - kept**2) * fresh_deg
                self._slacken(-turned_deg)
        if abs(weight_nm) > _PLAY_FRICTION_NM:
            self._slacken(math.copysign(math.inf, weight_nm))
        sag_deg = weight_nm * self._give_deg_per_nm / max(power, 0.5)
        if abs(sag_deg - self._sag_deg) > 0.005:
            self._sag_deg = sag_deg

    def _turn(self, by_deg: float) -> float:
        """Turns the shaft as far as its stops allow, and says how far that was."""
        before_deg = self._shaft_deg
        self._shaft_deg = min(max(before_deg + by_deg, self.stops_deg[0]), self.stops_deg[1])
        return self._shaft_deg - before_deg

    def _slacken(self, by_deg: float) -> None:
        half_deg = self._half_play_deg
        self._slack_deg = min(max(self._slack_deg + by_deg, -half_deg), half_deg)
