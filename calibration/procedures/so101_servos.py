"""Sets up an SO-101's servos as LeRobot would: an id each, a homing offset, and a range.

Offsets and ranges are worked out from the encoders' own counts and stored only at the end, so a
set-up that is left half way has not touched an earlier calibration.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from calibration.messages import Message, listed, sentences
from calibration.procedures.questions import Choose, Chore, Job, Question, Say
from calibration.so101.encoders import STOPS, SWEPT, WHOLE_TURN, Calibration, Stops, Travel
from calibration.so101.kinematics import JAW, JOINT_NAMES

_IDS = range(1, len(JOINT_NAMES) + 1)
_ALLOWED_SHORTFALL_DEG = 8.0
"""A joint's zero is the middle of its range, so it will be out by half of any shortfall."""
_ALLOWED_EXCESS_DEG = 70.0
PLACES = (
    Message("in the base"),
    Message("at the shoulder"),
    Message("at the elbow"),
    Message("that tilts the gripper"),
    Message("that turns the gripper"),
    Message("that works the jaw"),
)
"""Where each servo is, as in "the servo in the base"."""
MIDDLE_POSE = Message(
    "Hold the arm in its middle pose: facing straight ahead, the upper arm upright, the forearm "
    "and the gripper level, the jaws closed, and the moving jaw on top."
)
SUPPORT_ARM = Chore(
    Job.SUPPORT,
    Message(
        "Hold the arm by its wrist: it is about to go limp. Do not let go until it is folded up."
    ),
)
FOLD_ASIDE = Chore(
    Job.FOLD,
    Message(
        "Fold the arm up to one side, clear of the board. Lower it until it rests by its own "
        "weight, with the gripper a finger's width above the table, and then let go."
    ),
)
NO_SERVO_ANSWERS = Message(
    "No servo answers. USB does not power the arm: check its power supply, and on a "
    "Waveshare board that both jumpers are on B."
)


@dataclass(frozen=True)
class Servo:
    """What a scan of the bus found at one id."""

    calibration: list[int]
    powered: bool
    shared: bool
    """Its replies are garbled, as when several servos have its id."""
    problem: str | None = None
    """Why the driver would refuse its calibration."""

    @property
    def is_new(self) -> bool:
        return self.calibration[1:] == WHOLE_TURN


@dataclass(frozen=True)
class Census:
    """Asks for a scan of the bus. The answer is the `Servo` at each id that replies."""


@dataclass(frozen=True)
class SwitchOff:
    """Asks for these servos' torque to be switched off."""

    servo_ids: Sequence[int]


@dataclass(frozen=True)
class GiveId:
    """Asks for a servo's id to be changed."""

    old_id: int
    new_id: int


@dataclass(frozen=True)
class ReadEncoders:
    """Asks for each joint's count, with no homing offset taken off."""


@dataclass(frozen=True)
class Record:
    """Asks the person to do a chore, while the encoders are recorded in `travel`."""

    chore: Chore
    travel: Travel


@dataclass(frozen=True)
class Store:
    """Asks for a calibration to be written to the servos. `replacing` is the one that they held."""

    calibration: Calibration
    replacing: Calibration | None


ServoRequest: TypeAlias = Census | SwitchOff | GiveId | ReadEncoders | Record | Store
_Result = TypeVar("_Result")
Setup: TypeAlias = Generator[ServoRequest | Question, Any, _Result]


def set_up_servos(
    stops: Stops = STOPS["so101"], *, renumber: bool = False
) -> Setup[Calibration | None]:
    """Gives the servos their ids and measures their ranges.

    Returns the calibration that was stored, or None if the person kept the one that was there.
    """
    servos = yield from _with_ids(renumber)
    calibrated = not all(servo.is_new for servo in servos.values())
    while calibrated:
        choice = yield _ask_to_replace(servos)
        if choice == "keep":
            return None
        if choice == "replace":
            break
        servos = yield from _with_ids(renumber=False)
    earlier = [servos[servo_id].calibration for servo_id in _IDS]
    yield from _switch_off(servos)
    travel = yield from _measure(stops)
    # The ranges must take in the pose in which the arm lies, or the driver would refuse it there.
    yield Record(FOLD_ASIDE, travel)
    calibration = travel.calibration()
    yield Store(calibration, earlier if calibrated else None)
    return calibration


def _ask_to_replace(servos: Mapping[int, Servo]) -> Choose:
    """Makes the question of whether to replace the servos' calibration.

    Keeping it is not offered if the driver would refuse it.
    """
    effect = Message(
        "If the calibration is replaced, the pegs must be taught again, and LeRobot's file for "
        "this arm will be out of date."
    )
    if problems := [servo.problem for servo in servos.values() if servo.problem]:
        options = {"replace": Message("Replace it"), "look": Message("Look again")}
        return Choose("unusable", sentences(*problems, effect), options)
    return Choose(
        "overwrite",
        sentences(Message("These servos already hold a calibration."), effect),
        {"keep": Message("Keep it"), "replace": Message("Replace it")},
    )


def as_lerobot_file(calibration: Calibration) -> dict[str, dict[str, int]]:
    """Gives a calibration as the contents of LeRobot's JSON file."""
    keys = ("homing_offset", "range_min", "range_max")
    return {
        name: {"id": servo_id, "drive_mode": 0, **dict(zip(keys, row, strict=True))}
        for servo_id, name, row in zip(_IDS, JOINT_NAMES, calibration, strict=True)
    }


def _with_ids(renumber: bool) -> Setup[Mapping[int, Servo]]:
    servos: Mapping[int, Servo] = yield Census()
    if list(servos) == [1] and servos[1].is_new:
        yield Say(
            Message("Only id 1 answers, as on a new arm. Each servo will be given its own in turn.")
        )
        renumber = True
    while renumber or (problem := _chain_problem(servos)):
        if not renumber:
            options = {"look": Message("Look again"), "ids": Message("Give each servo its id")}
            renumber = (yield Choose("ids", problem or "", options)) == "ids"
        if renumber:
            yield from _switch_off(servos)
            for joint in range(JAW, -1, -1):
                yield from _give_id(joint)
            yield Chore(
                Job.PLUG_EVERY_SERVO,
                Message(
                    "Chain all six servos from the base to the jaw, with the first on the board."
                ),
            )
        servos, renumber = (yield Census()), False
    return servos


def _chain_problem(servos: Mapping[int, Servo]) -> str | None:
    if not servos:
        return NO_SERVO_ANSWERS
    if silent := [f"{JOINT_NAMES[i - 1]} (id {i})" for i in _IDS if i not in servos]:
        return Message(
            "No answer from {servos}. A cable is loose, or the ids are not all given.",
            servos=listed(silent),
        )
    if shared := [servo_id for servo_id, servo in servos.items() if servo.shared]:
        return Message(
            "Replies from id {ids} are garbled. Two servos may share an id.", ids=listed(shared)
        )
    return None


def _switch_off(servos: Mapping[int, Servo]) -> Setup[None]:
    if powered := [servo_id for servo_id, servo in servos.items() if servo.powered]:
        yield SUPPORT_ARM
        yield SwitchOff(powered)
        yield FOLD_ASIDE  # What comes next takes both hands.


def _give_id(joint: int) -> Setup[None]:
    name, new_id = JOINT_NAMES[joint], joint + 1
    plug_in = Message(
        "Plug the servo board into the servo {place} ({joint}). Leave that servo's second "
        "socket empty.",
        place=PLACES[joint],
        joint=name,
    )
    while True:
        yield Chore(Job.PLUG_ONE_SERVO, plug_in, joint)
        servos: Mapping[int, Servo] = yield Census()
        if not servos:
            yield Say(
                Message("No servo answers. Check that cable, and the arm's power supply."),
                warns=True,
            )
        elif len(servos) > 1 or any(servo.shared for servo in servos.values()):
            yield Say(
                Message("More than one servo answers. Pull out this one's second cable."),
                warns=True,
            )
        elif (yield from _is_a_new_one(old_id := min(servos), new_id)):
            yield GiveId(old_id, new_id)
            yield Say(Message("{joint} is now servo {id}.", joint=name, id=new_id))
            return


def _is_a_new_one(old_id: int, new_id: int) -> Setup[bool]:
    """Says whether the servo that is plugged in has yet to be given its id, and asks if in doubt.

    Ids are given from the highest down, so a higher one has been given already.
    """
    if old_id not in _IDS[new_id:]:
        return True
    choice = yield Choose(
        "same-servo",
        Message(
            "This servo has id {id}, which was just given to {joint}.",
            id=old_id,
            joint=JOINT_NAMES[old_id - 1],
        ),
        {
            "same": Message("The cable is still in that one"),
            "other": Message("It is {joint}", joint=JOINT_NAMES[new_id - 1]),
        },
    )
    return bool(choice == "other")


def _measure(stops: Stops) -> Setup[Travel]:
    while True:
        yield Chore(Job.HOLD_MIDDLE, MIDDLE_POSE)
        travel = Travel((yield ReadEncoders()), stops)
        yield from _sweep(travel)
        loose = [joint for joint in SWEPT if travel.shortfall_deg(joint) < -_ALLOWED_EXCESS_DEG]
        if not loose:
            return travel
        advice = Message(
            "That is past its stops: check that the servo is screwed to its link and has the "
            "right id (`hanoi calibrate arm --ids`)."
        )
        yield Say(sentences(_spans(travel, loose), advice), warns=True)


def _sweep(travel: Travel) -> Setup[None]:
    text: str = Message(
        "Move each joint gently from one stop to the other, and open and close the jaw fully. "
        "Leave out the one that turns the gripper, and mind the puzzle."
    )
    advice = Message("Take it to both its stops. If it sticks, look for a cable that holds it.")
    while True:
        yield Record(Chore(Job.SWEEP, text), travel)
        short = [joint for joint in SWEPT if travel.shortfall_deg(joint) > _ALLOWED_SHORTFALL_DEG]
        if not short:
            return
        text = sentences(_spans(travel, short), advice)
        if all(travel.span_deg(joint) >= travel.stops.least_span_deg(joint) for joint in short):
            options = {"more": Message("Move it further"), "accept": Message("It goes no further")}
            if (yield Choose("short-sweep", _spans(travel, short), options)) == "accept":
                return


def _spans(travel: Travel, joints: Sequence[int]) -> str:
    return sentences(
        *(
            Message(
                "{joint} moved {span_deg:.0f}° of about {travel_deg:.0f}°.",
                joint=JOINT_NAMES[joint],
                span_deg=travel.span_deg(joint),
                travel_deg=float(travel.stops.travel_deg[joint]),
            )
            for joint in joints
        )
    )
