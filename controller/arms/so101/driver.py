"""The driver for the SO-101 and SO-100: six Feetech servos, calibrated by LeRobot.

The servos have no watchdog, and a goal switches torque on. So going limp forbids further goals
until the arm is energized again, and energizing starts from where each joint already is.
"""

import math
from contextlib import suppress

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message
from calibration.rig.schema import ArmSettings
from calibration.so101.encoders import DEG_PER_TICK, STOPS, ServoScale
from calibration.so101.kinematics import JAW
from controller.arms.joint_arm import ArmState
from controller.arms.so101 import inspection, maintenance
from controller.arms.so101.bus import FeetechBus
from controller.arms.so101.inspection import JAW_ID, SERVO_IDS, ServoTable, servo_name
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.feetech import TICKS_PER_TURN, Register, Reply
from firmware_protocol.link import Link

# Limits that the servos themselves enforce, a little above the fastest pace.
_SPEED_CAP_TICKS_S = 2600
_ACCELERATION_CAP = 254
_LARGEST_STEP_DEG = 8.0
_FINE_SPEED_PHASE_BIT = 0x04
_COARSE_SPEED_UNIT_TICKS_S = 50

_TELEMETRY_ADDRESS = Register.SPEED_CAP.address
"""A servo that has lost power has forgotten its speed cap, which is how that shows."""
_TELEMETRY_BYTES = Register.TEMPERATURE_C.address + 1 - _TELEMETRY_ADDRESS
_MOST_MISSED_POLLS = 5
_FASTEST_TICKS_S = 8000
"""Well past what a servo, or a hand guiding it, can do: a reading that implies more is corrupt."""
_FAULT_READINGS = 3
"""One reply in 256 that noise has spoilt still passes its checksum, so a fault must persist."""
_FULL_SQUEEZE_S = 1.6
"""The jaw's overload protection trips after two seconds."""
_HOLDING_PERMILLE = 120
_SAFE_FOR_EVER_PERMILLE = 200
"""The torque that the maker itself leaves on an overloaded servo."""
_GRIPPING_WITHIN_DEG = 10.0
_LARGEST_SAG_DEG = 3.0


class So101:
    """Drives an SO-101 or an SO-100 as a `JointArm`. Making one checks the servos, and moves nothing."""

    def __init__(self, link: Link, clock: Clock, settings: ArmSettings) -> None:
        self._bus = FeetechBus(link, clock)
        self._clock = clock
        self._settings = settings
        tables = inspection.inspect(self._bus, STOPS[settings.model])
        maintenance.count_one_turn(self._bus, tables)
        self.found_sag_deg: Vector = np.zeros(len(SERVO_IDS))
        self.found_powered = any(table[Register.TORQUE_ON] == 1 for table in tables[:JAW])
        self.warnings = inspection.warnings(self._bus, tables)

        self.calibration = [
            [t[Register.HOMING_OFFSET], t[Register.MIN_POSITION], t[Register.MAX_POSITION]]
            for t in tables
        ]
        self._scale = ServoScale(self.calibration)
        self.limits_deg = self._scale.limits_deg

        self._closing_permille = round(settings.grip_torque_percent * 10)
        self._holding_permille = min(
            self._closing_permille, _HOLDING_PERMILLE, _lasting_torque_permille(tables[JAW])
        )
        self._jaw_limit_permille = self._closing_permille
        self._squeezing_since_s: float | None = None
        self._goals_deg: Vector | None = None
        self._jaw_goal_deg: float | None = None
        self._is_silent = False
        self._missed_polls = dict.fromkeys(SERVO_IDS, 0)
        self._fault_readings = dict.fromkeys(SERVO_IDS, 0)
        self._remember(inspection.read_tables(self._bus))

    @property
    def bad_exchanges(self) -> int:
        return self._bus.bad_exchanges

    def read(self) -> ArmState:
        replies = self._bus.poll(SERVO_IDS, _TELEMETRY_ADDRESS, _TELEMETRY_BYTES)
        fresh, self._is_silent = True, not replies
        for servo_id in SERVO_IDS:
            if servo_id in replies and self._take(replies[servo_id]):
                self._missed_polls[servo_id] = 0
            elif self._missed_polls[servo_id] < _MOST_MISSED_POLLS:
                self._missed_polls[servo_id] += 1
                fresh = False
            else:
                self._read_alone(servo_id)
        joints_deg = self._scale.to_deg(self._positions_ticks)
        self._ease_long_squeeze(float(joints_deg[JAW]))
        return ArmState(joints_deg, tuple(self._temperatures_c.values()), fresh)

    def energize(self) -> Vector:
        tables = inspection.read_tables(self._bus)
        inspection.check_inside_ranges(tables)
        for table in tables:
            self._prepare(table)
        # A limp arm may have sunk a little during all that.
        tables = inspection.read_tables(self._bus)
        inspection.check_inside_ranges(tables)
        self._remember(tables)
        goals_ticks = [_holding_goal_ticks(table) for table in tables]
        for servo_id, goal_ticks in zip(SERVO_IDS, goals_ticks, strict=True):
            self._set(servo_id, Register.GOAL, goal_ticks)
            self._set(servo_id, Register.TORQUE_ON, 1)
        self._goals_deg = self._scale.to_deg(goals_ticks)
        positions_deg = self._scale.to_deg([table[Register.POSITION] for table in tables])
        self.found_sag_deg = self._goals_deg - positions_deg
        self._jaw_goal_deg = float(self._goals_deg[JAW])
        return self._goals_deg.copy()

    def command(self, joints_deg: Vector) -> None:
        if self._goals_deg is None:
            raise RuntimeError("a goal would switch a limp arm on: energize it first")
        if self._is_silent:
            return  # If its power is off, it would wake to this goal and leap for it.
        lowest_deg, highest_deg = (
            self._goals_deg - _LARGEST_STEP_DEG,
            self._goals_deg + _LARGEST_STEP_DEG,
        )
        self._goals_deg = np.minimum(np.maximum(joints_deg, lowest_deg), highest_deg)
        self._jaw_goal_deg = float(self._goals_deg[JAW])
        goals = self._scale.to_ticks(self._goals_deg)
        self._bus.write_all(Register.GOAL, dict(zip(SERVO_IDS, goals, strict=True)))

    def go_limp(self, *, keep_grip: bool = False) -> None:
        self._goals_deg = None
        if not keep_grip:
            self._jaw_goal_deg = None
        maintenance.switch_off(self._bus, SERVO_IDS[:JAW] if keep_grip else SERVO_IDS)

    def close(self) -> None:
        if self._jaw_goal_deg is not None:
            # The jaw goes on squeezing with nobody watching.
            with suppress(LinkError):
                self._bus.write_all(
                    Register.TORQUE_LIMIT_PERMILLE, {JAW_ID: self._holding_permille}
                )
        self._bus.close()

    def _prepare(self, table: ServoTable) -> None:
        """Sets one servo's speed, acceleration, and gain or grip torque, before it is switched on."""
        servo_id = table.servo_id
        speed_unit = (
            1 if table[Register.PHASE] & _FINE_SPEED_PHASE_BIT else _COARSE_SPEED_UNIT_TICKS_S
        )
        self._set(servo_id, Register.SPEED_CAP, _SPEED_CAP_TICKS_S // speed_unit)
        self._lift_acceleration_limit(servo_id)
        self._set(servo_id, Register.ACCELERATION, _ACCELERATION_CAP)
        if servo_id == JAW_ID:
            self._set(servo_id, Register.TORQUE_LIMIT_PERMILLE, self._jaw_limit_permille)
            # If this program or its cable is lost in mid-grip, nobody eases the squeeze. A jaw that
            # has tripped stays so until its power is cut.
            needed_permille = min(self._closing_permille, _SAFE_FOR_EVER_PERMILLE)
            if (lasting_permille := _lasting_torque_permille(table)) < needed_permille:
                percent = (
                    table[Register.OVERLOAD_PERCENT] * needed_permille / max(lasting_permille, 1)
                )
                threshold = {Register.OVERLOAD_PERCENT: min(math.ceil(percent), 100)}
                maintenance.save(self._bus, servo_id, threshold)
        elif table[Register.POSITION_GAIN] != self._settings.position_gain:
            # LeRobot halves the maker's gain, which doubles lag and sag; it restores its own.
            gain = {Register.POSITION_GAIN: self._settings.position_gain}
            maintenance.save(self._bus, servo_id, gain)

    def _lift_acceleration_limit(self, servo_id: int) -> None:
        """Raises a new servo's limit on acceleration, which is half of what the fast pace needs.

        The register is not in the maker's table, so a servo that lacks it is no fault.
        """
        limit = Register.MAX_ACCELERATION
        reply = self._bus.read(servo_id, limit.address, limit.size)
        if reply and reply.data != limit.encode(_ACCELERATION_CAP):
            self._set(servo_id, Register.EEPROM_LOCKED, 0)
            self._bus.write(servo_id, limit, _ACCELERATION_CAP)
            self._set(servo_id, Register.EEPROM_LOCKED, 1)

    def _set(self, servo_id: int, register: Register, value: int) -> None:
        try:
            maintenance.set_register(self._bus, servo_id, register, value)
        except DeviceError:
            inspection.read_tables(self._bus)  # Names whichever servos have fallen silent.
            raise

    def _remember(self, tables: list[ServoTable]) -> None:
        self._positions_ticks = [table[Register.POSITION] for table in tables]
        self._temperatures_c = {t.servo_id: t[Register.TEMPERATURE_C] for t in tables}
        self._heard_s = dict.fromkeys(SERVO_IDS, self._clock.now_s())

    def _take(self, reply: Reply) -> bool:
        """Keeps a reply's readings, or gives False if they cannot be true. Raises for a servo's fault."""
        servo_id, now_s = reply.servo_id, self._clock.now_s()
        position_ticks = Register.POSITION.decode(reply.data, _TELEMETRY_ADDRESS)
        jump_ticks = abs(position_ticks - self._positions_ticks[servo_id - 1])
        possible_ticks = _FASTEST_TICKS_S * (now_s - self._heard_s[servo_id] + 0.05)
        if not 0 <= position_ticks < TICKS_PER_TURN or jump_ticks > possible_ticks:
            return False
        is_driven = self._goals_deg is not None
        if is_driven and Register.SPEED_CAP.decode(reply.data, _TELEMETRY_ADDRESS) == 0:
            self._is_silent = True
            raise DeviceError(
                Message(
                    "{servo} lost power for a moment. Check the supply and its cable.",
                    servo=servo_name(servo_id),
                )
            )
        self._positions_ticks[servo_id - 1] = position_ticks
        self._heard_s[servo_id] = now_s
        # Heat changes slowly, so one wild reading moves ours by a degree at most.
        change_c = (
            Register.TEMPERATURE_C.decode(reply.data, _TELEMETRY_ADDRESS)
            - self._temperatures_c[servo_id]
        )
        self._temperatures_c[servo_id] += max(-1, min(change_c, 1))

        problem = reply.faults and inspection.fault_problem(servo_name(servo_id), reply.faults)
        self._fault_readings[servo_id] = self._fault_readings[servo_id] + 1 if problem else 0
        if self._fault_readings[servo_id] >= _FAULT_READINGS:
            raise DeviceError(problem)
        return True

    def _read_alone(self, servo_id: int) -> None:
        """Reads one servo by itself, since old firmware can stop answering the shared poll."""
        reply = self._bus.read(servo_id, _TELEMETRY_ADDRESS, _TELEMETRY_BYTES)
        if reply is None or not self._take(reply):
            self._remember(inspection.read_tables(self._bus))

    def _ease_long_squeeze(self, jaw_deg: float) -> None:
        """Eases a lasting squeeze to below the servo's overload threshold."""
        now_s = self._clock.now_s()
        if self._jaw_goal_deg is None or jaw_deg - self._jaw_goal_deg < 1.0:
            self._squeezing_since_s = None
        elif self._squeezing_since_s is None:
            self._squeezing_since_s = now_s
        lasting = (
            self._squeezing_since_s is not None
            and now_s - self._squeezing_since_s > _FULL_SQUEEZE_S
        )
        wanted_permille = self._holding_permille if lasting else self._closing_permille
        if self._jaw_goal_deg is not None and wanted_permille != self._jaw_limit_permille:
            self._set(JAW_ID, Register.TORQUE_LIMIT_PERMILLE, wanted_permille)
            self._jaw_limit_permille = wanted_permille


def _holding_goal_ticks(table: ServoTable) -> int:
    """Gives the goal that leaves a servo where it is.

    One that is on keeps its goal: it lies short of that by its sag, or by its squeeze on a disk,
    and would give way again if it were sent to its own reading. One that is blocked stops pushing.
    """
    position, goal = table[Register.POSITION], table[Register.GOAL]
    short_deg = (position - goal) * DEG_PER_TICK
    is_gripping = table.servo_id == JAW_ID and 0 < short_deg < _GRIPPING_WITHIN_DEG
    is_holding = is_gripping or abs(short_deg) < _LARGEST_SAG_DEG
    return goal if table[Register.TORQUE_ON] == 1 and is_holding else position


def _lasting_torque_permille(table: ServoTable) -> int:
    """Gives a torque that never trips the servo's overload protection.

    It is safe whether the threshold is a share of full torque, or of the maximum that is set.
    """
    threshold_permille = (
        table[Register.OVERLOAD_PERCENT] * table[Register.MAX_TORQUE_PERMILLE] / 100
    )
    return round(0.95 * threshold_permille)
