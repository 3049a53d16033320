"""Models the SO-101: six joints, each with a servo as LeRobot's calibration leaves it."""

import math

import numpy as np

from sim.bodies import so101_links
from sim.bodies.so101_joint import SCATTER_DEG, Joint
from sim.bodies.so101_links import TRAVEL_DEG, So101Body
from sim.contacts.interface import Drive, Outcome
from sim.contacts.strikes import hand_points_mm
from sim.devices import sts3215
from sim.devices.sts3215 import TICKS_PER_DEGREE, Quirks, Sts3215
from sim.transforms import Array

PLAY_DEG = 0.5
FOLDED_DEG = np.array([85.0, -95.0, 93.0, 30.0, -87.2, 5.0])

_ZERO_ERROR_DEG = 5.0
_JAW_ZERO_ERROR_DEG = 2.0
_SHARE_WITH_OLDER_SOFTWARE = 0.25
_ROLL, _JAW = 4, 5


class So101Arm:
    """One SO-101's links, joints and servos, folded at first."""

    def __init__(
        self,
        build_rng: np.random.Generator,
        rng: np.random.Generator,
        quirks: Quirks,
        play_deg: float = PLAY_DEG,
    ) -> None:
        """Builds the arm. `build_rng` decides which arm this is, and `rng` how it behaves today."""
        self.body = So101Body(build_rng)
        self.joints = [_calibrated_joint(index, build_rng, quirks, play_deg) for index in range(6)]
        self.servos = [joint.servo for joint in self.joints]
        _as_older_software_left_them(self.servos, build_rng)
        self.guided = False
        """Whether a person has hold of it."""
        self._rng = rng
        self.place(FOLDED_DEG + rng.uniform(-2, 2, 6))
        for servo in self.servos:
            servo.power_up()

    def place(self, angles_deg: Array) -> None:
        """Puts the links there by hand, which leaves each anywhere in its play."""
        for joint in self.joints:
            joint.slack_deg = self._rng.uniform(-joint.play_deg, joint.play_deg)
        self.guide(angles_deg)

    def guide(self, angles_deg: Array) -> None:
        """Leads the limp joints to those angles by hand, as far as their stops allow."""
        for joint, angle_deg in zip(self.joints, angles_deg.tolist(), strict=True):
            joint.turn_by_hand(angle_deg)
        self.angles_deg = np.array([joint.angle_deg for joint in self.joints])
        self.frames = self.body.frames(self.angles_deg)

    def drive(self, duration_s: float) -> Drive:
        """Runs the motors, and says where the links would be if they touched nothing."""
        propped = self.guided or (
            not self.servos[1].driven and hand_points_mm(self.frames)[:, 2].min() < 2
        )
        weights_nm = [0.0] * 6 if propped else so101_links.weight_torques_nm(self.frames)
        scatters_deg = self._rng.normal(0, SCATTER_DEG, 6).tolist()
        for joint, weight_nm, scatter_deg in zip(
            self.joints, weights_nm, scatters_deg, strict=True
        ):
            joint.step(duration_s, weight_nm, scatter_deg)
        angles_deg = np.array([joint.angle_deg for joint in self.joints])
        return Drive(
            angles_deg,
            self.body.frames(angles_deg),
            np.array([servo.stiffness_nm_per_degree for servo in self.servos]),
            np.array([servo.torque_limit_nm for servo in self.servos]),
            self.guided,
        )

    def yield_to(self, drive: Drive, outcome: Outcome) -> None:
        """Moves the links to where contact leaves them, and lets the servos feel the push."""
        pushed_deg = (outcome.angles_deg - drive.angles_deg).tolist()
        for joint, deg in zip(self.joints, pushed_deg, strict=True):
            joint.push(deg)
        self.angles_deg, self.frames = outcome.angles_deg, outcome.frames


def _as_older_software_left_them(servos: list[Sts3215], rng: np.random.Generator) -> None:
    """Leaves the servos, now and then, as older versions of LeRobot did.

    Those left the multi-turn bit set, and swept the roll like any other joint.
    """
    if rng.random() < _SHARE_WITH_OLDER_SOFTWARE:
        for servo in servos:
            if rng.random() < 0.5:
                servo.program(sts3215.PHASE, servo.table[sts3215.PHASE] | sts3215.MULTI_TURN_BIT)
        half_ticks = math.floor(np.ptp(servos[_ROLL].stops_ticks) / 2)
        servos[_ROLL].program(sts3215.MIN_POSITION, 2047 - half_ticks, 2)
        servos[_ROLL].program(sts3215.MAX_POSITION, 2048 + half_ticks, 2)


def _calibrated_joint(
    joint: int, rng: np.random.Generator, quirks: Quirks, play_deg: float
) -> Joint:
    servo = Sts3215(0, quirks, lag_s=rng.uniform(0.028, 0.042))
    offset_ticks = int(rng.integers(-1900, 1900))
    low_deg, high_deg = TRAVEL_DEG[joint]
    if joint == _JAW:
        low_ticks, span_ticks = int(rng.integers(1950, 2047)), 111 * TICKS_PER_DEGREE
        closed_deg = -11 + rng.uniform(-_JAW_ZERO_ERROR_DEG, _JAW_ZERO_ERROR_DEG)
        zero_ticks = low_ticks - closed_deg * TICKS_PER_DEGREE
    else:
        span_ticks = (high_deg - low_deg + rng.uniform(0, 8)) * TICKS_PER_DEGREE
        middle_ticks = 2047.5 if joint == _ROLL else 2047 + rng.uniform(-70, 70)
        low_ticks = round(middle_ticks - span_ticks / 2)
        error_deg = rng.uniform(-_ZERO_ERROR_DEG, _ZERO_ERROR_DEG)
        zero_ticks = middle_ticks + error_deg * TICKS_PER_DEGREE
    high_ticks = low_ticks + math.floor(span_ticks)
    servo.stops_ticks = (low_ticks + offset_ticks, high_ticks + offset_ticks)

    servo.program(sts3215.ID, joint + 1)
    servo.program(sts3215.HOMING_OFFSET, abs(offset_ticks) + 2048 * (offset_ticks < 0), 2)
    servo.program(sts3215.P_GAIN, 16)
    servo.program(sts3215.MAX_ACCELERATION, 254)
    if joint != _ROLL:
        servo.program(sts3215.MIN_POSITION, low_ticks, 2)
        servo.program(sts3215.MAX_POSITION, high_ticks, 2)
    if joint == _JAW:
        servo.program(sts3215.MAX_TORQUE, 500, 2)
        servo.program(sts3215.CURRENT_LIMIT, 250, 2)
        servo.program(sts3215.OVERLOAD_THRESHOLD, 25)
    return Joint(servo, zero_ticks + offset_ticks, play_deg)
