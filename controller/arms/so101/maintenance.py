"""The reads and writes that set up an SO-101's servos, and that let them go."""

from collections.abc import Callable, Iterable, Mapping

from calibration.messages import Message, listed
from calibration.procedures.so101_servos import Servo
from calibration.so101.encoders import DEG_PER_TICK, Calibration, Stops
from controller.arms.so101 import inspection
from controller.arms.so101.bus import FeetechBus
from controller.arms.so101.inspection import (
    JAW_ID,
    SERVO_IDS,
    ServoTable,
    answering_tables,
    servo_name,
    silence_error,
)
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.feetech import TICKS_PER_TURN, Register
from firmware_protocol.link import Link

_CALIBRATION = (Register.HOMING_OFFSET, Register.MIN_POSITION, Register.MAX_POSITION)
_JAW_PROTECTION = {
    Register.MAX_TORQUE_PERMILLE: 500,
    Register.CURRENT_LIMIT: 250,
    Register.OVERLOAD_PERCENT: 25,
}
"""The jaw servo's protection against overload, as LeRobot sets it."""
_FACTORY_ID = 1
_MULTI_TURN_PHASE_BIT = 0x10
_OPENING_DEG, _OPENING_S = 15, 0.5
_ATTEMPTS, _ATTEMPTS_IN_A_CROWD = 3, 16
_REPEATED_READS, _MOST_FAILED_READS = 30, 2
"""Servos that share an id garble only about four replies in ten."""


def census(bus: FeetechBus, stops: Stops) -> dict[int, Servo]:
    """Finds every servo that answers, whatever its id."""
    servos = {}
    for servo_id in sorted({*SERVO_IDS, *bus.roll_call()}):
        attempts = _ATTEMPTS_IN_A_CROWD if servo_id == _FACTORY_ID else _ATTEMPTS
        if table := inspection.read_table(bus, servo_id, attempts):
            if problem := inspection.hardware_problem(table, Message("Servo {id}", id=servo_id)):
                raise DeviceError(problem)
            if servo_id in SERVO_IDS:
                problem = inspection.calibration_problem(table, stops)
                problem = problem or inspection.position_problem(table)
            servos[servo_id] = Servo(
                [table[register] for register in _CALIBRATION],
                powered=table[Register.TORQUE_ON] != 0,
                shared=inspection.failed_reads(bus, servo_id, _REPEATED_READS) > _MOST_FAILED_READS,
                problem=problem,
            )
    return servos


def give_id(bus: FeetechBus, old_id: int, new_id: int) -> None:
    set_register(bus, old_id, Register.EEPROM_LOCKED, 0)
    # From this write on it answers only to the new id, so silence is the sign of success.
    bus.write(old_id, Register.ID, new_id)
    set_register(bus, new_id, Register.EEPROM_LOCKED, 1)


class Encoders:
    """Reads the counts of the encoders themselves, whatever homing offsets the servos hold."""

    def __init__(self, bus: FeetechBus) -> None:
        self._bus = bus
        tables = inspection.read_tables(bus)
        self._offsets_ticks = {table.servo_id: table[Register.HOMING_OFFSET] for table in tables}
        self.first_ticks = [self._raw(t.servo_id, t[Register.POSITION]) for t in tables]

    def poll(self) -> dict[int, int]:
        """Gives the count, by id, of each servo that answers in time."""
        position = Register.POSITION
        replies = self._bus.poll(SERVO_IDS, position.address, position.size)
        return {
            servo_id: self._raw(servo_id, position.decode(reply.data, position.address))
            for servo_id, reply in replies.items()
        }

    def _raw(self, servo_id: int, position_ticks: int) -> int:
        return (position_ticks + self._offsets_ticks[servo_id]) % TICKS_PER_TURN


def store(bus: FeetechBus, calibration: Calibration) -> None:
    """Writes a calibration into the servos, with the other settings that LeRobot would give them."""
    for table, row in zip(inspection.read_tables(bus), calibration, strict=True):
        save(bus, table.servo_id, _settings(table, row))


def count_one_turn(bus: FeetechBus, tables: list[ServoTable]) -> None:
    """Clears the bit that makes a servo count whole turns, as LeRobot does, and no other."""
    for table in tables:
        if table[Register.PHASE] != (phase := _single_turn_phase(table)):
            save(bus, table.servo_id, {Register.PHASE: phase})


def save(bus: FeetechBus, servo_id: int, settings: Mapping[Register, int]) -> None:
    """Writes settings that outlast a power cut."""
    set_register(bus, servo_id, Register.EEPROM_LOCKED, 0)
    for register, value in settings.items():
        set_register(bus, servo_id, register, value)
    set_register(bus, servo_id, Register.EEPROM_LOCKED, 1)


def _single_turn_phase(table: ServoTable) -> int:
    return table[Register.PHASE] & ~_MULTI_TURN_PHASE_BIT


def _settings(table: ServoTable, row: list[int]) -> Mapping[Register, int]:
    return {
        Register.MODE: 0,
        Register.PHASE: _single_turn_phase(table),
        **dict(zip(_CALIBRATION, row, strict=True)),
        **(_JAW_PROTECTION if table.servo_id == JAW_ID else {}),
    }


def set_register(bus: FeetechBus, servo_id: int, register: Register, value: int) -> None:
    """Writes a register, or raises `DeviceError` if the servo does not take the value."""
    if not bus.write(servo_id, register, value):
        raise DeviceError(
            Message(
                "{servo} does not accept a setting ({setting}). Check its cable, and switch the "
                "arm off and on.",
                servo=servo_name(servo_id),
                setting=register.name.lower(),
            )
        )


def release(link: Link, clock: Clock, warn: Callable[[], None]) -> None:
    """Opens the jaw and lets every servo go. `warn` gives the person time to take the weight."""
    bus = FeetechBus(link, clock)
    tables = {table.servo_id: table for table in answering_tables(bus)}
    if not tables:
        raise silence_error(SERVO_IDS)
    warn()
    # A limp jaw is left limp: a goal would switch it on with no limit to its speed or force.
    if (jaw := tables.get(JAW_ID)) and jaw[Register.TORQUE_ON] == 1:
        opened_ticks = jaw[Register.POSITION] + round(_OPENING_DEG / DEG_PER_TICK)
        bus.write(JAW_ID, Register.GOAL, min(opened_ticks, jaw[Register.MAX_POSITION]))
        clock.sleep(_OPENING_S)
    switch_off(bus, SERVO_IDS)


def switch_off(bus: FeetechBus, servo_ids: Iterable[int]) -> None:
    """Lets the servos go one at a time, so that a dead one does not leave the others straining."""
    switched = {servo_id: bus.write(servo_id, Register.TORQUE_ON, 0) for servo_id in servo_ids}
    for servo_id in filter(switched.get, switched):
        _lift_limits(bus, servo_id)
    if stuck := [servo_name(servo_id) for servo_id, is_off in switched.items() if not is_off]:
        raise DeviceError(
            Message("Could not release {servos}. Switch the arm's power off.", servos=listed(stuck))
        )


def _lift_limits(bus: FeetechBus, servo_id: int) -> None:
    """Removes our speed cap and our weak grip, which LeRobot would otherwise inherit."""
    if table := inspection.read_table(bus, servo_id):
        bus.write(servo_id, Register.SPEED_CAP, 0)
        bus.write(servo_id, Register.TORQUE_LIMIT_PERMILLE, table[Register.MAX_TORQUE_PERMILLE])
