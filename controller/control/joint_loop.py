"""Drives an arm that reports its joints: a target in each tick, and a check that it follows."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from calibration.geometry import Vector, toward
from calibration.messages import Message
from calibration.so101.kinematics import HAND_MM, JAW, JOINT_NAMES, PAN, ArmModel
from controller.arms.joint_arm import JointArm
from controller.control.interlock import Interlock
from controller.control.loop import COOL_AGAIN_C, BlockedError, ControlLoop, Health
from controller.errors import DeviceError
from controller.motion.paths import CURLED_PITCH_DEG
from controller.motion.trajectory import PERIOD_S
from controller.vision.hand_watch.arm_zone import ArmPose
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError

ARM_JOINTS, JAW_JOINT = slice(0, JAW), slice(JAW, None)

TEACHING_SPEED_DEG_S = 45.0
"""The fastest that a joint turns while a person may be reaching in."""

_NOMINAL_ARM = ArmModel()
_STILL_DEG = 0.1
"""A joint that moves by no more than one encoder count is still."""
_TRIM_STEP_DEG = 0.08
_TRIM_DEAD_BAND_DEG = 0.14
_LARGEST_TRIM_DEG = 3.0
_LONGEST_SETTLING_S = 1.5
_LONGEST_LAG_PERIODS = 18
_BLOCKED_DEG = 4.0
_STALLED_DEG = 2.0
"""A servo that stays this far from a steady goal is pushing hard enough to trip."""
_BLOCKED_PERIODS = 3
_OPENING_DEG = 25.0
_CLOSING_DEG = 1.0
"""A jaw that closes this far in two periods is empty, since one with a disk creeps far less."""


class JointLoop(ControlLoop):
    """Streams joint targets, makes up for sag, and raises if the arm is blocked."""

    def __init__(self, connect: Callable[[], JointArm], clock: Clock, interlock: Interlock) -> None:
        super().__init__(clock, interlock)
        self._connect = connect
        self.arm = arm = connect()
        self.state = arm.read()
        self.target_deg = self.state.joints_deg
        """Where the joints should read. The goals that are sent also allow for sag."""
        self._sag_deg = np.zeros(6)
        self._held_deg = self.target_deg[ARM_JOINTS]
        self._sent_deg = self.target_deg
        self._was_moving = False
        self._earlier_bad_exchanges = 0
        self._trimming = False
        self._coming_deg: deque[Vector] = deque()
        self._readings_deg = deque([self.state.joints_deg], maxlen=3)
        self._targets_deg: deque[Vector] = deque(maxlen=_LONGEST_LAG_PERIODS)
        self._blocked_periods = 0

    @property
    def health(self) -> Health:
        return Health(
            self.state.temperatures_c, self._earlier_bad_exchanges + self.arm.bad_exchanges
        )

    @property
    def warnings(self) -> list[str]:
        return self.arm.warnings

    @property
    def is_moving(self) -> bool:
        is_sent = self.target_deg is self._sent_deg
        return self.energized and not (is_sent or np.array_equal(self.target_deg, self._sent_deg))

    def pose(self) -> ArmPose:
        gripper, wrist_mm = _NOMINAL_ARM.forward(self.state.joints_deg), None
        if gripper.pitch_deg > CURLED_PITCH_DEG:
            out_mm = -HAND_MM * math.cos(math.radians(gripper.pitch_deg))
            step_mm = toward(-self.state.joints_deg[PAN], out_mm)
            wrist_mm = np.add(gripper.point_mm, (step_mm.real, step_mm.imag, 0))
        is_holding = self.energized and not (self._was_moving or self.is_moving)
        return ArmPose(gripper.point_mm, is_holding, wrist_mm=wrist_mm)

    def start_up(self) -> None:
        self.energize()

    def energize(self) -> None:
        self.check_may_move()
        self._switch_on()

    def take_over(self) -> None:
        if self.arm.found_powered:
            self._switch_on()

    def _switch_on(self) -> None:
        if not self.energized:
            self._hold_as_found()

    def _hold_as_found(self) -> None:
        goals_deg = self.arm.energize()
        self.state = self.arm.read()
        # Servos that were on already keep their goals, and hang below them as they did. This reading
        # cannot tell the sag, since a falling arm has moved on, and each hold would add that again.
        self._sag_deg = np.append(self.arm.found_sag_deg[ARM_JOINTS], 0)
        self.target_deg = goals_deg - self._sag_deg
        self._held_deg = self.target_deg[ARM_JOINTS]
        self._sent_deg = self.target_deg
        self._targets_deg.clear()
        self.energized = True

    def go_limp(self, *, keep_grip: bool = False) -> None:
        self.energized = False
        self.arm.go_limp(keep_grip=keep_grip)

    def rest_servos(self) -> None:
        is_squeezing = self.state.joints_deg[JAW] - self.target_deg[JAW] > _CLOSING_DEG
        is_cool = self.state.temperatures_c[JAW] < COOL_AGAIN_C
        self.go_limp(keep_grip=self.energized and is_squeezing and is_cool)

    def hold(self) -> None:
        """Stops where the arm is now, keeping hold of any disk."""
        if not self.energized:
            return
        jaw_deg = self.target_deg[JAW]
        if self._readings_deg[0][JAW] - self._readings_deg[-1][JAW] > _CLOSING_DEG:
            # It has nothing yet, and closing alone it would push the disk against its peg.
            jaw_deg = max(jaw_deg, self.state.joints_deg[JAW])
        # A joint hangs below its goal, so one that was sent to its own reading would sink again.
        arm_deg = self.target_deg if self._is_holding_still() else self.state.joints_deg
        self.target_deg = np.append(arm_deg[ARM_JOINTS], jaw_deg)
        self._send_target()
        self._held_deg = self.target_deg[ARM_JOINTS]

    def _is_holding_still(self) -> bool:
        """Says whether the arm has been sent nowhere since it last held, and is not being pushed."""
        unchanged = np.array_equal(self._held_deg, self.target_deg[ARM_JOINTS])
        return unchanged and self.error_deg <= _STALLED_DEG

    def open_jaws(self) -> None:
        self._switch_on()  # The servos may still be gripping for a program that has ended.
        jaw_deg = min(self.state.joints_deg[JAW] + _OPENING_DEG, self.arm.limits_deg[JAW, 1])
        self.target_deg = np.append(self.target_deg[ARM_JOINTS], jaw_deg)
        self._send_target()

    def reconnect(self) -> None:
        arm = self._connect()
        if arm.calibration != self.arm.calibration:
            raise DeviceError(Message("This is another arm. Plug in the one that was taught."))
        self._earlier_bad_exchanges = self.health.bad_exchanges
        self.arm, self.state = arm, arm.read()
        self.target_deg = self.state.joints_deg
        if self.energized:  # It holds where it now is, which after a power dip stops it sinking.
            self._hold_as_found()

    def _send_target(self) -> None:
        self._sent_deg = self.target_deg
        self.arm.command(self.target_deg + self._sag_deg)

    def _exchange(self) -> None:
        self._was_moving = self.is_moving
        if self.energized:
            self._send_target()
        self.state = self.arm.read()
        if self.state.fresh:
            self._readings_deg.append(self.state.joints_deg)

    def follow(self, trajectory_deg: Vector, unless: Callable[[], bool] = lambda: False) -> bool:
        """Sends a trajectory that starts at the present target. The arm will lag a little behind.

        Says whether it got to the end. If `unless` comes true first, the arm holds there.
        """
        if self.interlock.is_slowed:
            trajectory_deg = _no_faster_than(TEACHING_SPEED_DEG_S, trajectory_deg)
        if self._trimming:
            self._trimming = False
            self.tick()  # Or the trim's last step and the first of these would add up to a jolt.
        for self.target_deg in trajectory_deg[1:]:
            self.tick()
            if unless():
                self.hold()
                return False
        return True

    @contextmanager
    def following(self, trajectory_deg: Vector) -> Iterator[None]:
        """Sends a trajectory in the ticks of the block, and the rest of it when the block ends.

        The block may wait, as for a picture, and must not move the arm. If it raises, the arm holds.
        """
        if self.interlock.is_slowed:
            trajectory_deg = _no_faster_than(TEACHING_SPEED_DEG_S, trajectory_deg)
        self._coming_deg.extend(trajectory_deg[1:])
        try:
            yield
            self.wait_until(lambda: not self._coming_deg)
        finally:
            if self._coming_deg:
                self._coming_deg.clear()
                with suppress(DeviceError, LinkError):
                    self.hold()

    def tick(self) -> None:
        if self._coming_deg:
            self.target_deg = self._coming_deg.popleft()
        super().tick()

    def arrive(self, tolerance_deg: float) -> None:
        """Waits until the arm reads within the tolerance, trimming away any sag to get it there."""

        def arrived() -> bool:
            if self.state.fresh and self.error_deg < tolerance_deg:
                return True
            self.trim()
            return False

        if not self.wait_until(arrived, _LONGEST_SETTLING_S) and self.error_deg > 3 * tolerance_deg:
            raise self._blocked(np.abs(self.target_deg - self.state.joints_deg)[ARM_JOINTS])

    def come_to_rest(self, joints: slice = slice(None)) -> None:
        """Waits until those joints have stopped, wherever that is."""
        self.tick()
        self.wait_until(lambda: self.is_still(joints), _LONGEST_SETTLING_S)

    def trim(self) -> None:
        """Shifts the goals a little if the arm has stopped short of its target. Use it only in free air."""
        is_alone = not (self.interlock.sees_hand or self.interlock.door_is_open())
        is_waiting = self.is_still(ARM_JOINTS) and not self._coming_deg
        if is_waiting and (is_alone or self.interlock.is_teaching):
            error_deg = (self.target_deg - self.state.joints_deg)[ARM_JOINTS]
            step_deg = np.clip(error_deg / 3, -_TRIM_STEP_DEG, _TRIM_STEP_DEG)
            step_deg[np.abs(error_deg) < _TRIM_DEAD_BAND_DEG] = 0
            self._sag_deg[ARM_JOINTS] = np.clip(
                self._sag_deg[ARM_JOINTS] + step_deg, -_LARGEST_TRIM_DEG, _LARGEST_TRIM_DEG
            )
            self._trimming = bool(step_deg.any())

    @property
    def error_deg(self) -> float:
        """Gives how far the worst joint, other than the jaw, is from its target."""
        return float(np.abs(self.target_deg - self.state.joints_deg)[ARM_JOINTS].max())

    def is_still(self, joints: slice) -> bool:
        """Says whether those joints have kept still over the last three readings."""
        moved_deg = np.abs(self._readings_deg[-1] - self._readings_deg[0])[joints]
        return self.state.fresh and bool(moved_deg.max() <= _STILL_DEG)

    def _check_progress(self) -> None:
        """Raises `BlockedError` if a joint stays far from everywhere that it was lately sent."""
        if not self.energized:
            return
        self._targets_deg.append(self.target_deg)
        if not self.state.fresh:
            return
        beyond_deg, allowed_deg = np.zeros(JAW), _BLOCKED_DEG
        if self.error_deg > _STALLED_DEG:
            sent_deg, joints_deg = np.array(self._targets_deg), self.state.joints_deg
            beyond_deg = np.maximum(sent_deg.min(0) - joints_deg, joints_deg - sent_deg.max(0))[
                ARM_JOINTS
            ]
            if len(sent_deg) == _LONGEST_LAG_PERIODS and not np.ptp(sent_deg, axis=0).any():
                allowed_deg = _STALLED_DEG
        self._blocked_periods = self._blocked_periods + 1 if beyond_deg.max() > allowed_deg else 0
        if self._blocked_periods >= _BLOCKED_PERIODS:
            raise self._blocked(beyond_deg)

    def _blocked(self, errors_deg: Vector) -> BlockedError:
        self.hold()
        self._targets_deg.clear()
        self._blocked_periods = 0
        return BlockedError(
            Message(
                "The arm did not get where it was sent: {joint} is {short_deg:.1f}° short. Clear "
                "whatever is in its way.",
                joint=JOINT_NAMES[int(np.argmax(errors_deg))],
                short_deg=float(errors_deg.max()),
            )
        )


def _no_faster_than(speed_deg_s: float, trajectory_deg: Vector) -> Vector:
    """Stretches a trajectory in time, if need be, so that no joint turns faster than that."""
    steps = len(trajectory_deg) - 1
    peak_deg_s = np.abs(np.diff(trajectory_deg, axis=0)).max(initial=0) / PERIOD_S
    if peak_deg_s <= speed_deg_s:
        return trajectory_deg
    times = np.linspace(0, steps, int(np.ceil(steps * peak_deg_s / speed_deg_s)) + 1)
    return np.column_stack([np.interp(times, range(steps + 1), j) for j in trajectory_deg.T])
