"""Puts a procedure's questions to a person, whether at a terminal, at a page or simulated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from calibration.geometry import Vector
from calibration.procedures.questions import Question, Undo
from controller.control.interlock import Stop, StoppedError
from controller.motion.trajectory import PERIOD_S
from firmware_protocol.clock import Clock


@dataclass(frozen=True)
class Answer:
    """What a person replied. Only the field that suits the question is set."""

    nudge_mm: Vector | None = None
    text: str | None = None
    """What was chosen or written. Any text in answer to a `Guide` means that the arm is there."""
    texts: Mapping[str, str] | None = None
    """What a form was filled in with."""
    undo: bool = False
    delegate: bool = False
    """In a rehearsal, the simulated person is to answer instead."""

    @property
    def value(self) -> Vector | str | Mapping[str, str] | Undo | None:
        """Gives the answer in the form that a procedure is sent."""
        if self.undo:
            return Undo()
        return next((v for v in (self.text, self.texts, self.nudge_mm) if v is not None), None)


class Prompter(Protocol):
    """Carries questions to a person, at a terminal, on a page or in the simulator. No call may block."""

    def ask(self, request: Question) -> None:
        """Shows a question, and returns without waiting for its answer."""

    def answer(self) -> Answer | None:
        """Gives the answer to the last question, once there is one."""


def put(question: Question, prompter: Prompter, wait: Callable[[], None]) -> Any:
    """Asks the question, and calls `wait` again and again until there is an answer to return."""
    prompter.ask(question)
    if not question.needs_answer:
        return None
    while (answer := prompter.answer()) is None:
        wait()
    return answer.value


@dataclass(frozen=True)
class Interview:
    """Puts questions to a person while no arm is being driven."""

    prompter: Prompter
    clock: Clock
    stop: Stop

    def ask(self, question: Question) -> Any:
        return put(question, self.prompter, self.wait)

    def wait(self) -> None:
        """Waits for one control period, or raises `StoppedError` if the stop is pressed."""
        if self.stop.pressed:
            raise StoppedError
        self.clock.sleep(PERIOD_S)
