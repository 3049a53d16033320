"""Turns the set-up's questions into what the page shows, and its replies into answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from calibration.messages import Message
from calibration.procedures import questions
from calibration.procedures.pose_drawings import drawing_for
from calibration.procedures.questions import Question
from calibration.rig.schema import PegClicks
from controller.errors import InputError
from controller.prompter import Answer
from controller.translation import in_every_language
from controller.web.peg_clicks import problem_with_clicks

Way: TypeAlias = Literal["left", "right", "away", "towards", "up", "down"]

# As seen by somebody who faces the arm across the board.
_DIRECTIONS: dict[Way, tuple[int, int, int]] = {
    "left": (0, -1, 0),
    "right": (0, 1, 0),
    "away": (-1, 0, 0),
    "towards": (1, 0, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_LONGEST_LINE, _MOST_BLANKS = 500, 20
_Line = Annotated[str, Field(max_length=_LONGEST_LINE)]


@dataclass(frozen=True)
class MarkPegs(Question):
    """Asks for the foot and the tip of each peg to be clicked, in the picture last shown."""

    pegs: int
    width_px: int
    height_px: int
    text, kind, needs_hands = "", "mark", False


class Reply(BaseModel):
    """The page's reply to a question. One that has only its `number` means "done"."""

    model_config = ConfigDict(extra="forbid")

    number: int
    """The question's number. Each is answered once, so a repeated jog cannot move the arm twice."""
    text: str | None = Field(None, max_length=_LONGEST_LINE)
    texts: dict[str, _Line] = Field({}, max_length=_MOST_BLANKS)
    way: Way | None = None
    step: float = 1.0
    undo: bool = False
    clicks: list[PegClicks] = []
    delegate: bool = False
    """Whether to leave the answer to the simulated person."""


def described(question: Question) -> dict[str, Any]:
    """Gives what the page needs in order to show the question."""
    details: dict[str, Any] = {"steps": question.steps} if question.steps else {}
    match question:
        case MarkPegs(pegs):
            return {"kind": question.kind, "pegs": pegs}
        case questions.Choose(_, _, options):
            details = {"options": [(key, in_every_language(text)) for key, text in options.items()]}
        case questions.Write(_, _, usual):
            details = {"usual": usual}
        case questions.Form(_, blanks):
            details = {"blanks": [_described_blank(blank) for blank in blanks]}
    return {
        "kind": question.kind,
        "text": in_every_language(question.text),
        "back": question.may_go_back,
        "drawing": drawing_for(question),
        **details,
    }


def checked(form: questions.Form, texts: Mapping[str, str]) -> dict[str, Any]:
    """Says what is wrong with a form as it stands, and gives the numbers for its drawing."""
    problems = {key: in_every_language(why) for key, why in form.problems(texts).items()}
    return {"problems": problems, "numbers": form.numbers(texts)}


def _described_blank(blank: questions.Blank) -> dict[str, Any]:
    options = [(key, in_every_language(text)) for key, text in (blank.options or {}).items()]
    label = in_every_language(blank.label)
    return {"key": blank.key, "label": label, "usual": blank.usual, "options": options}


def answer_to(question: Question, reply: Reply) -> Answer:
    """Turns a reply into an answer. Raises `InputError` if it does not fit the question."""
    may_undo = question.may_go_back or question.steps or question.kind == "guide"
    if reply.delegate or (reply.undo and may_undo):
        return Answer(undo=not reply.delegate, delegate=reply.delegate)
    match question:
        case questions.Form():
            return _filled_in(question, reply)
        case MarkPegs(pegs, width_px, height_px):
            if problem := problem_with_clicks(reply.clicks, pegs, width_px, height_px):
                raise InputError(problem)
        case questions.Choose():
            if reply.text not in question.options:
                raise InputError(f"Choose one of {', '.join(question.options)}.")
            return Answer(text=reply.text)
        case questions.Write():
            line = (reply.text or "").strip()
            if not line.isprintable():
                raise InputError(Message("Write one line of plain text."))
            return Answer(text=line or question.usual)
        case questions.Nudge() | questions.Level() if reply.way:
            if reply.step not in (steps := question.steps):
                raise InputError(f"The step must be one of {', '.join(f'{s:g}' for s in steps)}.")
            return Answer(reply.step * np.array(_DIRECTIONS[reply.way]))
        case questions.Guide():
            return Answer(text="there")
    return Answer()


def _filled_in(form: questions.Form, reply: Reply) -> Answer:
    texts = {blank.key: " ".join(reply.texts.get(blank.key, "").split()) for blank in form.blanks}
    if problems := form.problems(texts):
        raise InputError(next(iter(problems.values())))
    return Answer(texts=texts)
