"""The doctor's checks of an SO-101: its six motors, their heat and their power supply."""

from collections.abc import Collection, Iterator

from calibration.messages import Message
from calibration.procedures.so101_servos import PLACES
from controller.arms.so101 import inspection
from controller.arms.so101.bus import FeetechBus
from controller.arms.so101.inspection import SERVO_IDS, ServoTable, supply_volts
from controller.control.joint_loop import JointLoop
from controller.doctor.checks import Check, CheckResult
from controller.errors import DeviceError
from controller.show.recovery import TOO_HOT_TO_PLAY_C
from firmware_protocol.clock import Clock
from firmware_protocol.feetech import Register
from firmware_protocol.link import Link

_VOLTS_TO_SPARE = 0.3
_WIDEST_SPREAD_V = 0.8
"""At rest the servos draw little, so more than this is lost in a bad plug."""


def check_motors(link: Link, clock: Clock) -> Iterator[Check]:
    """Checks each motor, and then the power that they get."""
    bus = FeetechBus(link, clock)
    tables = {table.servo_id: table for table in inspection.answering_tables(bus)}
    if not tables:
        fix = Message(
            "Check that the arm's own power supply is plugged in and switched on: the USB cable "
            "does not power it. A new arm must be set up first."
        )
        yield _failed("servos", Message("None of the arm's motors answers."), fix)
        yield Check.skipped("voltage", Message("It is the motors that measure the power."))
        return
    for servo_id in SERVO_IDS:
        name, motor, table = f"servo-{servo_id}", _motor(servo_id), tables.get(servo_id)
        if table is None:
            told = Message("{motor} does not answer.", motor=motor)
            yield _failed(name, told, _which_cable(servo_id, tables))
        elif _spare_volts(table) < 0:
            yield Check.skipped(name, Message("{motor} has the wrong power supply.", motor=motor))
        elif problem := inspection.hardware_problem(table, motor):
            yield _failed(name, problem, Message("Then check the station again."))
        else:
            yield check_heat(servo_id, table[Register.TEMPERATURE_C])
    yield _check_voltage(list(tables.values()))


def check_connected(loop: JointLoop, *, is_taught: bool) -> Check:
    """Judges an arm to which the driver has connected without complaint."""
    if is_taught:
        return Check.passed(
            "arm", Message("The arm is ready, and is the one that was set up here.")
        )
    return Check.passed("arm", Message("The arm's motors are calibrated."))


def check_heat(servo_id: int, temperature_c: float) -> Check:
    """Warns of a motor that is too hot to play."""
    name, motor = f"servo-{servo_id}", _motor(servo_id)
    if temperature_c < TOO_HOT_TO_PLAY_C:
        told = Message("{motor} is cool enough, at {heat:.0f} °C.", motor=motor, heat=temperature_c)
        return Check.passed(name, told)
    told = Message("{motor} is hot, at {heat:.0f} °C.", motor=motor, heat=temperature_c)
    return Check(name, CheckResult.WARN, told, Message("Let it cool. The show rests until it has."))


def _motor(servo_id: int) -> str:
    return Message("The motor {place} (number {id})", place=PLACES[servo_id - 1], id=servo_id)


def _failed(name: str, told: str, fix: str) -> Check:
    return Check(name, CheckResult.FAIL, told, fix, DeviceError)


def _which_cable(servo_id: int, answering: Collection[int]) -> str:
    """Says which plug to check. The servos are chained, so a loose cable silences all after it."""
    before = [other for other in answering if other < servo_id]
    if not before or max(answering) > servo_id:
        return Message("Switch the arm off, push in that motor's plugs, and switch it on again.")
    return Message(
        "Switch the arm off. Push in both ends of the cable from the motor {place} to the next "
        "one, and switch it on again.",
        place=PLACES[max(before) - 1],
    )


def _spare_volts(table: ServoTable) -> float:
    now, low, high = supply_volts(table)
    return min(now - low, high - now)


def _check_voltage(tables: list[ServoTable]) -> Check:
    worst, levels = min(tables, key=_spare_volts), [supply_volts(table)[0] for table in tables]
    now, low, high = supply_volts(worst)
    told = Message(
        "The arm gets {now:g} V, and its motors are made for {low:g} to {high:g} V.",
        now=now,
        low=low,
        high=high,
    )
    fix = Message("Switch the arm off, and use the power supply that came with it.")
    if _spare_volts(worst) < 0:
        return _failed("voltage", told, fix)
    if max(levels) - min(levels) > _WIDEST_SPREAD_V:
        told = Message(
            "Power is lost along the arm: its motors get from {low:g} to {high:g} V.",
            low=min(levels),
            high=max(levels),
        )
        fix = Message(
            "Switch the arm off, and push in the plugs on the way to the motor {place}.",
            place=PLACES[tables[levels.index(min(levels))].servo_id - 1],
        )
        return Check("voltage", CheckResult.WARN, told, fix)
    if _spare_volts(worst) < _VOLTS_TO_SPARE:
        return Check("voltage", CheckResult.WARN, told, fix)
    return Check.passed("voltage", told)
