"""Emulates one Feetech STS3215 servo: its control table, and the motor that obeys it.

Written from the maker's tables, with nothing shared with the driver. Where the maker is silent,
`Quirks` chooses, and the defaults are the less forgiving choices.
"""

import math
import struct
from dataclasses import dataclass

TICKS_PER_DEGREE = 4096 / 360
STALL_TORQUE_NM = 1.86

ID, BAUD, REPLY_LEVEL, MIN_POSITION, MAX_POSITION = 5, 6, 8, 9, 11
MAX_TEMPERATURE, MAX_VOLTAGE, MIN_VOLTAGE, MAX_TORQUE, PHASE = 13, 14, 15, 16, 18
P_GAIN, DEAD_BAND, CURRENT_LIMIT, HOMING_OFFSET, MODE = 21, 26, 28, 31, 33
TRIPPED_TORQUE, OVERLOAD_TIME, OVERLOAD_THRESHOLD = 34, 35, 36
TORQUE_SWITCH, ACCELERATION, GOAL, SPEED_CAP, TORQUE_LIMIT, LOCK = 40, 41, 42, 46, 48, 55
POSITION, MAX_ACCELERATION = 56, 85
MULTI_TURN_BIT = 16
"""A bit of the phase. With it the position counts whole turns from power-up, and can be negative."""
VOLTAGE_FAULT, HEAT_FAULT, OVERLOAD_FAULT = 1, 4, 32

_FACTORY_BYTES = {
    0: 3,
    1: 10,
    ID: 1,
    REPLY_LEVEL: 1,
    MAX_TEMPERATURE: 70,
    MAX_VOLTAGE: 80,
    MIN_VOLTAGE: 40,
    PHASE: 12,
    19: 44,
    20: 47,
    P_GAIN: 32,
    22: 32,
    DEAD_BAND: 1,
    27: 1,
    38: 200,
    TRIPPED_TORQUE: 20,
    OVERLOAD_TIME: 200,
    OVERLOAD_THRESHOLD: 80,
    MAX_ACCELERATION: 50,
}
_FACTORY_WORDS = {3: 777, MAX_POSITION: 4095, MAX_TORQUE: 1000, CURRENT_LIMIT: 511}
_EEPROM = {*range(ID, TORQUE_SWITCH), MAX_ACCELERATION}
_TOP_SPEED_TICKS_S = 3070.0
_SAG_TICKS_PER_NM = 17.0
"""The sag under load at the factory gain. Owners measure 20 to 30 ticks at 15 kg cm."""
_GEAR_FRICTION_NM = 0.12
_SINKING_TICKS_S = 400.0
_ROOM_C = 24.0


@dataclass(frozen=True)
class Quirks:
    """The behaviour on which the maker's tables are silent."""

    locked_writes_ignored: bool = True
    goal_zero_at_power_up: bool = True
    silent_servo_ends_sync_read: bool = True
    sync_write_switches_torque_on: bool = True
    bad_checksum_answered: bool = False
    overload_is_share_of_max_torque: bool = True
    adapter_echoes: bool = False


class Sts3215:
    """One servo's control table, motor and temperature."""

    def __init__(self, shaft_ticks: float, quirks: Quirks, lag_s: float = 0.035) -> None:
        self.shaft_ticks = shaft_ticks
        """Where the motor's side of the gears is, by the encoder's own count."""
        self.stops_ticks = (-math.inf, math.inf)
        self.pushed_ticks = 0.0
        """How far something that it presses on holds it back from `shaft_ticks`."""
        self.supply_volts = 7.4
        self.temperature_c = _ROOM_C + 4
        self.connected = True
        self._quirks = quirks
        self._lag_s = lag_s
        self._saved = bytearray(256)
        for address, value in _FACTORY_BYTES.items():
            self._saved[address] = value
        for address, value in _FACTORY_WORDS.items():
            self._saved[address : address + 2] = value.to_bytes(2, "little")
        self.power_up()

    def power_up(self) -> None:
        """Restarts the servo from what is saved in its EEPROM."""
        self.table = bytearray(self._saved)
        self.table[LOCK] = 1
        self._put_word(TORQUE_LIMIT, self.word(MAX_TORQUE))
        self._tripped = False
        self._turns_at_power_up = self.shaft_ticks // 4096
        self._take_in_settings()
        if not self._quirks.goal_zero_at_power_up:
            self._put_word(GOAL, self._position_ticks())
        self._aim_ticks, self._aim_speed_ticks_s = self.shaft_ticks, 0.0
        self._speed_ticks_s = self._load = self._overloaded_s = 0.0

    def program(self, address: int, value: int, size: int = 1) -> None:
        """Saves a value in the EEPROM, as an earlier owner's software did, and restarts the servo."""
        self._saved[address : address + size] = value.to_bytes(size, "little")
        self.power_up()

    def word(self, address: int) -> int:
        return self.table[address] + 256 * self.table[address + 1]

    @property
    def driven(self) -> bool:
        """Whether the motor is holding or moving: its torque is on, and it is not too hot."""
        return self.table[TORQUE_SWITCH] == 1 and self.temperature_c <= self.table[MAX_TEMPERATURE]

    @property
    def fault_bits(self) -> int:
        supplied = self.table[MIN_VOLTAGE] <= self.supply_volts * 10 <= self.table[MAX_VOLTAGE]
        hot = self.temperature_c > self.table[MAX_TEMPERATURE]
        return VOLTAGE_FAULT * (not supplied) + HEAT_FAULT * hot + OVERLOAD_FAULT * self._tripped

    @property
    def torque_limit_nm(self) -> float:
        return STALL_TORQUE_NM * self._duty_limit if self.driven else _GEAR_FRICTION_NM

    def read(self, address: int, count: int) -> bytes:
        struct.pack_into(
            "<HHHBBBBBHH",
            self.table,
            POSITION,
            self._position_ticks(),
            _with_sign_bit(self._speed_ticks_s, 15),
            _with_sign_bit(self._load * 1000, 10),
            round(self.supply_volts * 10),
            round(self.temperature_c),
            0,
            self.fault_bits,
            abs(self._speed_ticks_s) > 20,
            self.word(GOAL),
            round(abs(self._load) * 400),
        )
        return bytes(self.table[address : address + count]).ljust(count, b"\0")

    def write(self, address: int, data: bytes, *, synced: bool = False) -> None:
        if address == GOAL and len(data) == 2:  # Fifty times a second, so it takes a short cut.
            self.table[GOAL : GOAL + 2] = data
        else:
            self._store(address, data)
        wrote_goal = address <= GOAL < address + len(data)
        if wrote_goal and (not synced or self._quirks.sync_write_switches_torque_on):
            self.table[TORQUE_SWITCH] = 1

    def _store(self, address: int, data: bytes) -> None:
        for place, value in enumerate(data, address):
            if place == TORQUE_SWITCH and value == 128:
                offset_ticks = (round(self.shaft_ticks) - 2048 + 2047) % 4096 - 2047
                self._put_word(HOMING_OFFSET, _with_sign_bit(offset_ticks, 11))
            elif TORQUE_SWITCH <= place < POSITION:
                self.table[place] = value
            elif place in _EEPROM and not self.table[LOCK]:
                self.table[place] = self._saved[place] = value
            elif place in _EEPROM and not self._quirks.locked_writes_ignored:
                self.table[place] = value
        self._take_in_settings()

    def step(self, duration_s: float, weight_nm: float) -> None:
        """Runs the motor for one step. `weight_nm` is gravity's torque, towards higher counts."""
        before_ticks, driven = self.shaft_ticks, self.driven
        if abs(weight_nm) > _GEAR_FRICTION_NM + driven * self._duty_limit * STALL_TORQUE_NM:
            self.shaft_ticks += math.copysign(_SINKING_TICKS_S * duration_s, weight_nm)
        elif driven:
            self._drive(duration_s, weight_nm)
        self.shaft_ticks = _within(self.shaft_ticks, *self.stops_ticks)
        self._speed_ticks_s = (self.shaft_ticks - before_ticks) / duration_s
        if not driven:
            self._aim_ticks, self._aim_speed_ticks_s = self.shaft_ticks, 0.0

        short_ticks = self._aim_ticks - self.shaft_ticks - self.pushed_ticks
        load = driven * short_ticks / self._sag_ticks_per_nm / STALL_TORQUE_NM
        self._load = load = _within(load, -self._duty_limit, self._duty_limit)
        # 15 °C in ten minutes at 15 kg cm, as measured by an owner.
        steady_c = _ROOM_C + 6 * driven + 50 * load * load
        self.temperature_c += (steady_c - self.temperature_c) * duration_s / 1100
        self._overloaded_s = self._overloaded_s + duration_s if abs(load) > self._overload else 0
        if self._overloaded_s * 100 > self.table[OVERLOAD_TIME] and not self._tripped:
            self._tripped = True
            self._take_in_settings()

    def _drive(self, duration_s: float, weight_nm: float) -> None:
        before_ticks = self._aim_ticks
        self._advance_aim(duration_s)
        settled_ticks = (before_ticks + self._aim_ticks) / 2 + weight_nm * self._sag_ticks_per_nm
        error_ticks = settled_ticks - self.shaft_ticks
        beyond_ticks = abs(error_ticks) - self.table[DEAD_BAND]
        if beyond_ticks > 0:
            step_ticks = beyond_ticks * (1 - math.exp(-duration_s * self._gain / self._lag_s))
            most_ticks = _TOP_SPEED_TICKS_S * duration_s
            self.shaft_ticks += math.copysign(min(step_ticks, most_ticks), error_ticks)

    def _advance_aim(self, duration_s: float) -> None:
        """Runs the servo's own ramp, which makes for each goal as if it were the last."""
        goal_ticks: float = _from_sign_bit(self.word(GOAL), 15)
        # It drives to the nearer end of its range, though the register keeps what was written.
        goal_ticks = _within(goal_ticks, *self._range_ticks)
        # The reported count wraps; the shaft's own does not.
        turns = (self.shaft_ticks - self._offset_ticks) // 4096
        if self.table[PHASE] & MULTI_TURN_BIT:
            turns = self._turns_at_power_up
        to_go_ticks = goal_ticks + self._offset_ticks + 4096 * turns - self._aim_ticks
        braking_ticks_s = math.sqrt(2 * abs(to_go_ticks) * self._acceleration_ticks_s2)
        wanted = math.copysign(min(self._speed_cap_ticks_s, braking_ticks_s), to_go_ticks)
        speed, change = self._aim_speed_ticks_s, self._acceleration_ticks_s2 * duration_s
        speed = _within(wanted, speed - change, speed + change)
        if speed * to_go_ticks >= 0 and abs(speed * duration_s) > abs(to_go_ticks):
            speed = to_go_ticks / duration_s
        self._aim_speed_ticks_s = speed
        self._aim_ticks += speed * duration_s

    def _take_in_settings(self) -> None:
        """Works out once what the table means for the motor, rather than at every step."""
        table = self.table
        self._offset_ticks = _from_sign_bit(self.word(HOMING_OFFSET), 11)
        self._range_ticks = self.word(MIN_POSITION), self.word(MAX_POSITION)
        self._gain = max(table[P_GAIN], 1) / 32
        self._sag_ticks_per_nm = _SAG_TICKS_PER_NM / self._gain
        self.stiffness_nm_per_degree = TICKS_PER_DEGREE / self._sag_ticks_per_nm
        # The second limit is not in the maker's table, but owners have measured it.
        acceleration = min(table[ACCELERATION], table[MAX_ACCELERATION])
        self._acceleration_ticks_s2 = acceleration * 104.0 or 1e6

        cap = abs(_from_sign_bit(self.word(SPEED_CAP), 15)) * (1 if table[PHASE] & 4 else 50)
        at_zero = _TOP_SPEED_TICKS_S if table[PHASE] & 8 else 0.0
        self._speed_cap_ticks_s = min(cap or at_zero, _TOP_SPEED_TICKS_S)

        tripped_limit = table[TRIPPED_TORQUE] / 100 if self._tripped else 1.0
        self._duty_limit = min(self.word(TORQUE_LIMIT) / 1000, tripped_limit)
        self._overload = table[OVERLOAD_THRESHOLD] / 100
        if self._quirks.overload_is_share_of_max_torque:
            self._overload *= self.word(MAX_TORQUE) / 1000

    def _position_ticks(self) -> int:
        encoder = round(self.shaft_ticks + self.pushed_ticks)
        if self.table[PHASE] & MULTI_TURN_BIT:
            return _with_sign_bit(encoder - 4096 * self._turns_at_power_up - self._offset_ticks, 15)
        return (encoder - self._offset_ticks) % 4096

    def _put_word(self, address: int, value: int) -> None:
        self.table[address], self.table[address + 1] = value % 256, value // 256


def _within(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def _with_sign_bit(value: float, sign_bit: int) -> int:
    whole = round(value)
    return whole if whole >= 0 else 2**sign_bit - whole


def _from_sign_bit(stored: int, sign_bit: int) -> int:
    negative, magnitude = divmod(stored, 1 << sign_bit)
    return -magnitude if negative % 2 else magnitude
