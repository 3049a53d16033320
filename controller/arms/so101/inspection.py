"""Looks an SO-101's servos over before anything moves, and puts what is wrong into words."""

from collections.abc import Collection
from dataclasses import dataclass

from calibration.messages import Message, listed, sentences
from calibration.procedures.so101_servos import NO_SERVO_ANSWERS
from calibration.so101.encoders import DEG_PER_TICK, WHOLE_TURN, Stops
from calibration.so101.kinematics import JOINT_NAMES
from controller.arms.so101.bus import FeetechBus
from controller.errors import DeviceError
from firmware_protocol.feetech import TICKS_PER_TURN, Fault, Register

SERVO_IDS = (1, 2, 3, 4, 5, 6)
ROLL_ID, JAW_ID = 5, 6

_MODELS = {777: "STS3215", 2825: "STS3250"}
_TABLE_BYTES = 64
_SEAM_MARGIN_TICKS = 20
_LARGEST_JUMP_DEG = 1.5
"""A servo that is switched on outside its range drives to the end of that range."""
_GOOD_FIRMWARE = (3, 10)
_REPEATED_READS = 10


class NotSetUpError(DeviceError):
    """Reports a fault that `hanoi calibrate arm` can mend, or a loose cable that it can find."""


@dataclass(frozen=True)
class ServoTable:
    """Holds one servo's control table, as it was when read."""

    servo_id: int
    data: bytes
    faults: Fault

    def __getitem__(self, register: Register) -> int:
        return register.decode(self.data, 0)


def servo_name(servo_id: int) -> str:
    """Names a servo by its joint, as LeRobot does, and by its id."""
    if servo_id not in SERVO_IDS:
        return Message("Servo {id}", id=servo_id)
    return Message("{joint} (servo {id})", joint=JOINT_NAMES[servo_id - 1], id=servo_id)


def read_table(bus: FeetechBus, servo_id: int, attempts: int = 4) -> ServoTable | None:
    reply = bus.read(servo_id, 0, _TABLE_BYTES, attempts)
    return ServoTable(servo_id, reply.data, reply.faults) if reply else None


def answering_tables(bus: FeetechBus) -> list[ServoTable]:
    return [table for servo_id in SERVO_IDS if (table := read_table(bus, servo_id))]


def failed_reads(bus: FeetechBus, servo_id: int, reads: int) -> int:
    """Counts the reads that fail. Two servos with one id clash only some of the time."""
    return [bus.read(servo_id, Register.POSITION.address, 2, 1) for _ in range(reads)].count(None)


def read_tables(bus: FeetechBus) -> list[ServoTable]:
    """Reads all six servos' tables, or raises an error that names those that are silent."""
    tables = answering_tables(bus)
    if silent_ids := set(SERVO_IDS) - {table.servo_id for table in tables}:
        raise silence_error(silent_ids)
    return tables


def inspect(bus: FeetechBus, stops: Stops) -> list[ServoTable]:
    """Reads every servo's table. Raises unless all six are there, sound and calibrated."""
    tables = read_tables(bus)
    for table in tables:
        if problem := hardware_problem(table):
            raise DeviceError(problem)
        if problem := calibration_problem(table, stops):
            raise NotSetUpError(
                sentences(problem, Message("Set the arm up (`hanoi calibrate arm`)."))
            )
    check_inside_ranges(tables)
    return tables


def check_inside_ranges(tables: list[ServoTable]) -> None:
    """Raises if a joint would jump when it is given a goal, whatever that goal is."""
    for table in tables:
        if problem := position_problem(table):
            advice = Message(
                "If it falls back there, set the arm up again (`hanoi calibrate arm`)."
            )
            raise NotSetUpError(sentences(problem, advice))


def warnings(bus: FeetechBus, tables: list[ServoTable]) -> list[str]:
    """Warns of old or mixed firmware, and of any servo that often fails to answer."""
    found: list[str] = []
    versions = {(t[Register.FIRMWARE_MAJOR], t[Register.FIRMWARE_MINOR]) for t in tables}
    if len(versions) > 1 or min(versions) < _GOOD_FIRMWARE:
        found.append(
            Message(
                "The servos run firmware {versions}. Old or mixed firmware garbles replies: "
                "update them all to 3.10 or later if the arm stutters.",
                versions=", ".join(f"{major}.{minor}" for major, minor in sorted(versions)),
            )
        )
    for servo_id in SERVO_IDS:
        if (failed := failed_reads(bus, servo_id, _REPEATED_READS)) > 1:
            found.append(
                Message(
                    "{servo} failed {failed} of {reads} reads. Check its cable, and that no "
                    "second servo has the same id.",
                    servo=servo_name(servo_id),
                    failed=failed,
                    reads=_REPEATED_READS,
                )
            )
    return found


def silence_error(silent_ids: Collection[int]) -> DeviceError:
    """Makes the error for servos that do not answer, with the likeliest cause."""
    first, names = min(silent_ids), listed(map(servo_name, sorted(silent_ids)))
    if len(silent_ids) == len(SERVO_IDS):
        advice = Message("A new arm must be set up (`hanoi calibrate arm`).")
        return NotSetUpError(sentences(NO_SERVO_ANSWERS, advice))
    if first > 1 and sorted(silent_ids) == list(SERVO_IDS[first - 1 :]):
        return NotSetUpError(
            Message(
                "No answer from {servos}. Check the cable from {last} to the next servo. If the "
                "arm is new, set it up (`hanoi calibrate arm`), which gives each servo its id.",
                servos=names,
                last=servo_name(first - 1),
            )
        )
    return NotSetUpError(
        Message(
            "No answer from {servos}. Check the plugs. Setting the arm up (`hanoi calibrate arm`) "
            "checks the ids.",
            servos=names,
        )
    )


def fault_problem(servo: str, faults: Fault) -> str | None:
    """Says what a servo's fault bits mean, and what to do."""
    if Fault.VOLTAGE in faults:
        return Message(
            "{servo} reports a wrong supply voltage. Check that the supply suits the servos.",
            servo=servo,
        )
    if Fault.ENCODER in faults:
        return Message(
            "{servo} cannot tell its own position. Switch the arm off and on. If that does not "
            "help, the servo must be replaced.",
            servo=servo,
        )
    if Fault.HEAT in faults:
        return Message("{servo} is overheated. Switch the arm off and let it cool.", servo=servo)
    if faults & (Fault.CURRENT | Fault.OVERLOAD):
        return Message(
            "{servo} is overloaded. Free whatever blocks it, then switch the arm off and on.",
            servo=servo,
        )
    return None


def supply_volts(table: ServoTable) -> tuple[float, float, float]:
    """Gives what a servo gets, and the least and the most that it is made for."""
    now, low, high = Register.DECIVOLTS, Register.MIN_DECIVOLTS, Register.MAX_DECIVOLTS
    return table[now] / 10, table[low] / 10, table[high] / 10


def hardware_problem(table: ServoTable, name: str | None = None) -> str | None:
    """Says what is wrong with a servo or its supply, and what to do."""
    servo = name or servo_name(table.servo_id)
    if table[Register.MODEL] not in _MODELS:
        return Message(
            "{servo} is model {model}, not an STS3215. Check that this is the arm's port.",
            servo=servo,
            model=table[Register.MODEL],
        )
    volts, low, high = supply_volts(table)
    if not low <= volts <= high:
        return Message(
            "{servo} is getting {volts:g} V but is made for {low:g} to {high:g} V. Switch off, and "
            "use the supply that suits the servos.",
            servo=servo,
            volts=volts,
            low=low,
            high=high,
        )
    return fault_problem(servo, table.faults)


def calibration_problem(table: ServoTable, stops: Stops) -> str | None:
    """Says why a servo's stored mode or range is of no use."""
    servo, joint = servo_name(table.servo_id), table.servo_id - 1
    low, high = table[Register.MIN_POSITION], table[Register.MAX_POSITION]
    if table[Register.MODE] != 0:
        return Message("{servo} is set to turn like a wheel.", servo=servo)
    if (span_deg := (high - low) * DEG_PER_TICK) < stops.least_span_deg(joint):
        return Message(
            "{servo} was calibrated over only {span_deg:.0f}° of its travel of about "
            "{travel_deg:.0f}°.",
            servo=servo,
            span_deg=span_deg,
            travel_deg=float(stops.travel_deg[joint]),
        )
    if table.servo_id == ROLL_ID:
        return None  # LeRobot gives the roll the whole turn.
    if [low, high] == WHOLE_TURN:
        return Message("{servo} has never been calibrated.", servo=servo)
    if low < _SEAM_MARGIN_TICKS or high >= TICKS_PER_TURN - _SEAM_MARGIN_TICKS:
        return Message(
            "{servo} passes the end of its encoder within its range ({low} to {high}).",
            servo=servo,
            low=low,
            high=high,
        )
    return None


def position_problem(table: ServoTable) -> str | None:
    """Says so if a joint lies outside its stored range, and how to put it back."""
    position = table[Register.POSITION] % TICKS_PER_TURN  # It may be counting whole turns.
    low, high = table[Register.MIN_POSITION], table[Register.MAX_POSITION]
    if (outside_deg := max(low - position, position - high) * DEG_PER_TICK) <= _LARGEST_JUMP_DEG:
        return None
    return Message(
        "{servo} lies {outside_deg:.0f}° outside the range that is stored in it, and would jump "
        "if it were switched on. Turn that joint by hand towards the middle of its travel.",
        servo=servo_name(table.servo_id),
        outside_deg=outside_deg,
    )
