"""Before the arm first moves by itself: does the stop work, and does each joint count rightly?

The joints are turned by hand. Under power, a servo with another's id would find out by crashing.
"""

from dataclasses import replace

import numpy as np

from calibration.errors import RigError
from calibration.messages import Message, sentences
from calibration.procedures.arm_requests import (
    GoLimp,
    JointProcedure,
    ReadJoints,
    TryStop,
    WatchTurn,
)
from calibration.procedures.questions import Chore, Confirm, Job, Say
from calibration.procedures.so101_servos import FOLD_ASIDE, MIDDLE_POSE, SUPPORT_ARM
from calibration.so101.kinematics import JOINT_NAMES, PAN
from calibration.so101.layout import Layout

_TRIES = 3
_OVER_THE_BOARD_DEG = 50.0
_HEIGHT_DOUBT_MM = 30.0
"""An untaught arm can be this far from where it thinks it is."""
TURNS = (
    (Message("swing the whole arm to your left"), 1),
    (Message("lean the upper arm back, away from you"), -1),
    (Message("bend the elbow, so that the forearm rises"), -1),
    (Message("tilt the gripper down at the wrist"), 1),
    (Message("twist the gripper clockwise"), 1),
    (Message("open the jaw"), 1),
)
"""For each joint, as said to somebody who faces the arm, and which way its reading should go."""


def check_stop() -> JointProcedure[None]:
    """Has the person try the stop, and raises if it did not get through."""
    yield Confirm(
        Message(
            "First you will try the stop. Keep your fingers out of the jaw: it will open and close."
        )
    )
    stopped = yield TryStop(
        Chore(Job.PRESS_STOP, Message("Stop the arm now.")),
        Confirm(Message("The arm has stopped, and is holding still. Going on clears the stop.")),
    )
    if not stopped:
        raise RigError(
            Message(
                "The stop was never pressed, or it did not get through. Do not use the arm until "
                "it does. Begin the set-up again (`hanoi calibrate`)."
            )
        )


def check_directions() -> JointProcedure[None]:
    """Has the person turn each joint, and raises if one keeps reading as another or backwards."""
    yield Say(Message("Next, you will turn each joint by hand, to check its direction."))
    yield SUPPORT_ARM
    yield GoLimp(keep_grip=False)
    for joint in range(len(JOINT_NAMES)):
        yield from _check_direction(joint, from_middle=joint == 0)
    yield Say(Message("All six joints count the right way."))
    yield FOLD_ASIDE


def clear_of_pegs(layout: Layout) -> JointProcedure[None]:
    """Has the arm folded aside if it was left down among the pegs, where no disk can be handed over."""
    joints_deg = yield ReadJoints()
    tips_mm = layout.puzzle.board_height_mm + layout.puzzle.peg_length_mm
    is_low = layout.model.forward(joints_deg).point_mm[2] < tips_mm + _HEIGHT_DOUBT_MM
    if is_low and abs(joints_deg[PAN]) < _OVER_THE_BOARD_DEG:
        yield SUPPORT_ARM
        yield GoLimp(keep_grip=False)
        lift = Message("Take any disk from the gripper, and lift the gripper clear of the puzzle.")
        yield replace(FOLD_ASIDE, text=sentences(lift, FOLD_ASIDE.text))


def _check_direction(joint: int, *, from_middle: bool) -> JointProcedure[None]:
    name, (words, sign) = JOINT_NAMES[joint], TURNS[joint]
    for attempt in range(_TRIES):
        if from_middle or attempt:
            yield Chore(Job.HOLD_MIDDLE, MIDDLE_POSE)
        chore = Chore(
            Job.TURN_JOINT, Message("Facing the arm, {words}, by about 30°.", words=words), joint
        )
        turned_deg = yield WatchTurn(chore)
        moved = int(np.argmax(np.abs(turned_deg)))
        if moved != joint:
            problem = Message(
                "{joint} (servo {moved}) turned, not {name}",
                joint=JOINT_NAMES[moved],
                moved=moved + 1,
                name=name,
            )
            remedy = Message(
                "Their ids may be swapped, so give the servos their ids again (`hanoi "
                "calibrate arm --ids`)."
            )
        elif turned_deg[joint] * sign < 0:
            problem = Message("{name} turned the opposite way", name=name)
            remedy = Message("Compare how that servo is mounted with the maker's assembly guide.")
        else:
            return
        yield Say(Message("By its readings, {problem}.", problem=problem), warns=True)
    raise RigError(
        Message(
            "In the last of {tries} tries, {problem}. {remedy}",
            tries=_TRIES,
            problem=problem,
            remedy=remedy,
        )
    )
