"""What every runner needs: getting the arm, starting it up, and asking a person while it holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from calibration.messages import Message, sentences
from calibration.procedures.questions import Confirm, Question
from controller.control.loop import ControlLoop, PositionLostError
from controller.control.safe_exit import holding_on_trouble
from controller.errors import PersonNeededError
from controller.prompter import Prompter, put
from controller.station.arm_families import family_of
from controller.station.station import Station

CLEAR_THE_WAY = Message("Take any disk from its tool, clear its way, and stand back.")
LIMP_ADVICE = Message("The arm is limp. Before you let go of it, fold it up to one side.")

_LONGEST_WAIT_S = 600.0


@contextmanager
def driving(station: Station, kept: ControlLoop | None, *, taught: bool = False) -> Iterator[Any]:
    """Gives the station's arm, and holds it on any error.

    `kept` is a loop that is connected already, for an arm that would lose its position if its port
    were opened again. It comes under this station's interlock, and so under its camera.
    """
    if kept is None:
        with family_of(station.rig_file.rig).driving(station, taught=taught) as loop:
            yield loop
    else:
        kept.interlock = station.interlock
        with kept.interlock.slow_unless_watched(), holding_on_trouble(kept):
            yield kept


@contextmanager
def advising_if_held(is_held: Callable[[], bool]) -> Iterator[None]:
    """Adds advice to any error that ends a step while a person bears the limp arm's weight."""
    try:
        yield
    except BaseException as trouble:
        if is_held():
            trouble.add_note(LIMP_ADVICE)
        raise


def limited(loop: ControlLoop, tick: Callable[[], None]) -> Callable[[], None]:
    """Wraps a tick so that it raises after ten minutes. A powered arm must not wait all night."""
    deadline_s = loop.clock.now_s() + _LONGEST_WAIT_S

    def tick_until_deadline() -> None:
        if loop.clock.now_s() > deadline_s:
            raise PersonNeededError(Message("Nobody answered for ten minutes. Do this step again."))
        tick()

    return tick_until_deadline


def ask_while_ticking(question: Question, loop: ControlLoop, prompter: Prompter) -> Any:
    return put(question, prompter, limited(loop, loop.tick))


def get_ready(loop: ControlLoop, prompter: Prompter) -> None:
    """Powers the arm. One that has lost its position first waits for the person's word."""
    try:
        loop.energize()
    except PositionLostError as lost:
        ask_while_ticking(Confirm(sentences(str(lost), CLEAR_THE_WAY)), loop, prompter)
        loop.start_up()
