"""The loop in which a person steers the arm step by step, undoes steps, and accepts the result."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from calibration.errors import RigError, UnreachableError
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.procedures.questions import Chore, Confirm, Job, Jog, Nudge, Question, Say, Undo
from calibration.rig.schema import PEG_NAMES, Puzzle

TRIES = 5
HOVER_MM = 5.0
BOARD_GAP_MM = 2.0
"""A disk that touched the board would slip in the jaws, and spoil every later peg."""
CLEAR_THE_PEGS = Chore(
    Job.CLEAR_PEGS,
    Message("Take every disk away, and stand clear: the arm is about to move by itself."),
)
LET_GO = Confirm(Message("Let go and stand clear: the arm will carry the disk."))
TAKE_HOLD = Confirm(Message("Take hold of the disk: the jaws are about to open."))

_FURTHEST_NUDGE_MM = 25.0

_Place = TypeVar("_Place")
_Request = TypeVar("_Request")


def steer(
    question: Question,
    start: _Place,
    go_to: Callable[[_Place], Generator[_Request, Any, Any]],
    stepped: Callable[[_Place, Vector], _Place],
    doubt: Callable[[_Place, Any], str | None] = lambda place, arrival: None,
) -> Generator[_Request | Question, Any, tuple[_Place, Any]]:
    """Lets the person steer the arm by steps. Gives the accepted place, and what `go_to` returned there.

    `stepped` raises `UnreachableError` to refuse a step. `doubt` says why a place cannot be the
    right one, and the steering then goes on, a few times at most.
    """
    tried, doubts = [start], 0
    while True:
        arrival = yield from go_to(tried[-1])
        step = yield question
        if step is None:
            if (why := doubt(tried[-1], arrival)) is None:
                return tried[-1], arrival
            if (doubts := doubts + 1) == TRIES:
                raise RigError(
                    sentences(why, Message("Check the puzzle's sizes, and teach the pegs again."))
                )
            yield Say(why, warns=True)
        elif not isinstance(step, Undo):
            try:
                tried.append(stepped(tried[-1], step))
            except UnreachableError as error:
                yield Say(
                    Message("The arm will not go further that way: {error}.", error=error),
                    warns=True,
                )
        elif len(tried) > 1:
            tried.pop()
        else:
            yield Say(Message("There is nothing here to undo."), warns=True)


def check_nudged_distance(distance_mm: float) -> None:
    """Refuses a nudge that would end too far from where the nudging started."""
    if distance_mm > _FURTHEST_NUDGE_MM:
        raise UnreachableError(
            Message(
                "that is over {furthest_nudge_mm:g} mm from where it started",
                furthest_nudge_mm=_FURTHEST_NUDGE_MM,
            )
        )


def landmark_mm(puzzle: Puzzle) -> float:
    """Gives the height of what a person steers towards: a peg's tip, or a cross on the paper."""
    return 0.0 if puzzle.mat else puzzle.peg_length_mm


def jog_to_landmark(peg: int, puzzle: Puzzle, thing: str = Message("the disk's middle")) -> Jog:
    """Asks for the disk or the tool to be jogged to just above a peg's tip or a cross."""
    values = {"thing": thing, "hover_mm": HOVER_MM, "peg": PEG_NAMES[peg]}
    text = (
        Message("Bring {thing} to about {hover_mm:g} mm above cross {peg}.", **values)
        if puzzle.mat
        else Message("Bring {thing} to about {hover_mm:g} mm above the tip of peg {peg}.", **values)
    )
    which = "" if peg else Message("It is the one on your left as you face the arm.")
    return Jog(sentences(text, which), peg, landmark_mm(puzzle) + HOVER_MM)


def centre_disk(peg: int, height_mm: float, peg_length_mm: float) -> Nudge:
    """Asks for the held disk to be nudged true at the tip, at the foot or half way between."""
    aim = {
        peg_length_mm: Message("level with the tip"),
        BOARD_GAP_MM: Message(
            "{board_gap_mm:g} mm above the board (about a coin's thickness)",
            board_gap_mm=BOARD_GAP_MM,
        ),
    }.get(height_mm, Message("about half way down"))
    text = Message(
        "Centre the disk's hole on peg {peg}, with its underside {aim}.",
        peg=PEG_NAMES[peg],
        aim=aim,
    )
    return Nudge(text, peg, height_mm)
