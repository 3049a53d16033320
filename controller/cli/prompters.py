"""Who answers a calibration: the user at the keyboard, the simulator's person, or both."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from calibration.procedures import questions
from calibration.procedures.questions import Question
from controller.cli.console import console
from controller.cli.terminal import keyboard
from controller.cli.terminal.prompter import TerminalPrompter
from controller.control.interlock import Stop
from controller.control.loop import ControlLoop, PositionLostError
from controller.errors import InputError
from controller.prompter import Answer, Prompter
from controller.setup.runners.base import CLEAR_THE_WAY

if TYPE_CHECKING:
    from controller.simulation.scenario import Scenario
    from controller.station.station import Station


def require_keyboard() -> None:
    if not keyboard.has_keyboard():
        raise InputError("Calibrating needs a keyboard. Run this in a terminal.")


@contextmanager
def prompter_for(
    stop: Stop, stand_in: Prompter | None, scenario: "Scenario | None" = None
) -> Iterator[Prompter]:
    """Gives the terminal's prompter. In a rehearsal, `stand_in` answers what the user leaves to it."""
    from controller.simulation.rehearsal import Rehearsing

    if stand_in is None:
        require_keyboard()
    terminal = TerminalPrompter(console(), stop)
    try:
        with keyboard.listening(terminal.on_key):
            yield Rehearsing(_Onlooker(terminal), stand_in, scenario) if stand_in else terminal
    finally:
        terminal.finish()


@contextmanager
def started_up(station: "Station", loop: ControlLoop) -> Iterator[None]:
    """Makes the keyboard a stop button, and starts a lost arm up once the user has said so."""
    try:
        loop.energize()
        is_lost = False
    except PositionLostError as lost:
        _wait_for_go_ahead(station, lost)
        is_lost = True
    with keyboard.as_stop_button(station.stop):
        if is_lost:
            loop.start_up()
        yield


def _wait_for_go_ahead(station: "Station", lost: PositionLostError) -> None:
    text = f"{lost} {CLEAR_THE_WAY}"
    if station.stand_ins:
        console().print(f"{text} A simulated person has done so.", soft_wrap=False)
    elif keyboard.has_keyboard():
        console().print(f"{text} Then press Enter.", soft_wrap=False)
        try:
            input()
        except EOFError:
            raise lost from None
    else:
        lost.add_note("Run this in a terminal, where you can say that the way is clear.")
        raise lost


class _Onlooker:
    """The user at a rehearsal, who sees every question, and makes the choices if there are keys."""

    def __init__(self, terminal: TerminalPrompter) -> None:
        self._terminal = terminal
        self._is_theirs = False

    def ask(self, request: Question) -> None:
        has_keys = keyboard.has_keyboard()
        if request.needs_answer:
            self._is_theirs = has_keys and request.kind in ("choose", "write", "form", "press-stop")
        if self._is_theirs:
            self._terminal.ask(request)
        elif has_keys or not isinstance(request, questions.Display):
            self._terminal.show(request)

    def answer(self) -> Answer | None:
        return self._terminal.answer() if self._is_theirs else Answer(delegate=True)
