"""Runs a show on a thread of its own, and carries out one job at a time for a script.

A script may pause between two moves for as long as it likes. The arm must be ticked meanwhile, or
nothing would watch the stop, the servos' heat or the hands that reach in. So the control loop has
its own thread, as it has in the exhibition, and the script's thread only waits for answers.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import NamedTuple, TypeAlias

from controller.control.interlock import StoppedError
from controller.errors import InputError, PersonNeededError
from controller.motion.pace import Pace
from controller.puzzle import PuzzleError, State
from controller.show.commands import OperatorButton
from controller.show.events import Event
from controller.show.game import Programme, Show
from controller.show.play_monitor import ClosingError
from controller.show.recovery import TOO_HOT_TO_PLAY_C
from controller.show.session import Session
from controller.show.status import Phase
from controller.station.build_show import ready_show
from controller.station.journalling import journalled
from controller.station.keep_awake import kept_awake
from controller.station.station import Station

Job: TypeAlias = Callable[[Session, State], bool]
"""Takes one step from the position seen, and says whether it has finished."""

_POLL_S = 0.1
_PROMPTLY_S = 0.2
"""After a longer pause between jobs, the board is looked at again."""


_logger = logging.getLogger("controller.robot")
_logger.addHandler(logging.NullHandler())


def _log(event: Event) -> None:
    if not event.is_routine:
        _logger.log(logging.WARNING if event.name == "warning" else logging.INFO, event.message)


class _Order(NamedTuple):
    job: Job | None
    """None asks for the arm to be parked and released."""
    done: threading.Event
    refusal: list[PuzzleError]


class ControlThread:
    """Owns the arm on behalf of a script."""

    def __init__(
        self,
        station: Station,
        pace: Pace,
        *,
        wait: bool,
        time_passes: bool = True,
        go_ahead: Callable[[str], object] | None = None,
    ) -> None:
        """Connects, and raises if that fails. Unless `time_passes`, no tick is made between jobs."""
        self.station = station
        self._time_passes = time_passes
        self._go_ahead = go_ahead
        self._answered: tuple[object, ...] = ()
        self._orders: SimpleQueue[_Order] = SimpleQueue()
        self._order: _Order | None = None
        self._calling = threading.Lock()
        self._is_closed = self._must_hold = False
        self._failure: BaseException | None = None
        self._ready: Future[Show] = Future()
        programme = Programme(wait_for_help=wait, has_keyboard=True)
        self._thread = threading.Thread(
            target=self._run, args=(programme, pace), name="control", daemon=True
        )
        self._thread.start()
        with self._holding_if_interrupted():
            self._wait_for(self._ready.done)

    @property
    def session(self) -> Session:
        return self._ready.result().session

    def carry_out(self, job: Job) -> None:
        """Waits until the job has finished, and raises whatever it or the show raised."""
        with self._calling, self._holding_if_interrupted():
            if self._is_closed:
                raise InputError("This robot is closed. Open another, and use it inside `with`.")
            order = _Order(job, threading.Event(), [])
            self._orders.put(order)
            self._wait_for(lambda: order.done.wait(_POLL_S))
        if order.refusal:
            raise order.refusal[0]

    def park_and_close(self) -> None:
        """Parks the arm and ends the thread. Raises if it could not park, or had failed unnoticed."""
        if self._is_closed:
            return
        with self._holding_if_interrupted():
            self._orders.put(_Order(None, threading.Event(), []))
            while self._thread.is_alive():
                # Nobody may ever clear the stop, and a script that has ended must not hang.
                if self.station.stop.pressed:
                    raise StoppedError
                self._pass_on_any_question()
                self._thread.join(_POLL_S)
            self._is_closed = True
        if self._failure:
            raise self._failure

    def hold_and_close(self, cause: BaseException) -> None:
        """Stops the arm where it is, and notes on `cause` what to do about that."""
        if self._is_closed:
            return
        self._is_closed = self._must_hold = True
        if self._ready.done():
            self.session.commands.closing = True
        self._orders.put(_Order(None, threading.Event(), []))
        self._thread.join()
        if self._failure is not cause:
            for note in getattr(self._failure, "__notes__", ()):
                cause.add_note(note)

    @contextmanager
    def _holding_if_interrupted(self) -> Iterator[None]:
        try:
            yield
        except BaseException as cause:
            self.hold_and_close(cause)
            raise

    def _wait_for(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            self._thread.join(0 if self._ready.done() else _POLL_S)
            if self._failure and not self._thread.is_alive():
                raise self._failure
            if self._ready.done():
                self._pass_on_any_question()

    def _pass_on_any_question(self) -> None:
        """Asks the script's user for the go-ahead. The simulator has a person of its own."""
        status = self.session.publisher.status
        is_asking = status.phase is Phase.NEEDS_GO_AHEAD or (
            (status.phase, status.cause) == (Phase.HOLDING, "button")
        )
        question = (status.notice, status.news[-1][0] if status.news else 0)
        if not is_asking or self.station.stand_ins or question == self._answered:
            return
        notice = status.notice or "Somebody has reached in. The arm is about to move again."
        if self._go_ahead is None:
            raise PersonNeededError(
                f"{notice} That needs a person's go-ahead: use Robot.open(go_ahead=input)."
            )
        if self._go_ahead(f"{notice} When the way is clear, press Enter. ") is False:
            raise PersonNeededError(f"{notice} The go-ahead was refused.")
        self._answered = question
        self.session.commands.send(OperatorButton.GO_AHEAD)

    def _run(self, programme: Programme, pace: Pace) -> None:
        try:
            with (
                self.station as station,
                journalled(station, None, _log) as journal,
                kept_awake(station, journal, screen=False),
            ):
                show = ready_show(station, programme, pace, journal)
                loop, check = show.session.loop, show.session.loop.extra_check

                def check_unless_ending() -> None:
                    self._refuse_if_holding()
                    check()

                loop.extra_check = check_unless_ending
                self._ready.set_result(show)
                show.play(self._step)
        except BaseException as failure:
            self._failure = failure

    def _refuse_if_holding(self) -> None:
        if self._must_hold:
            raise ClosingError

    def _step(self) -> bool:
        session = self.session
        if session.rest_if_hot():
            return False
        if self._order is None or not self._may_go_on():
            self._await_order()
            self._refuse_if_holding()
            return False
        if self._order.job is None:
            return session.has_put_its_disk_down()
        if (state := session.player.position()) is None:
            return False
        try:
            if not self._order.job(session, state):
                return False
        except PuzzleError as refusal:
            self._order.refusal.append(refusal)
        order, self._order = self._order, None
        order.done.set()
        return False

    def _may_go_on(self) -> bool:
        """Says whether there is an order to work on. Pause holds up a job, but not the script's end."""
        is_paused = self._time_passes and self.session.publisher.status.pausing
        return self._order is not None and not (is_paused and self._order.job)

    def _await_order(self) -> None:
        if not self._time_passes:
            self._order = self._order or self._orders.get()
            return
        session, loop = self.session, self.session.loop

        def has_work() -> bool:
            if self._order is None and not self._orders.empty():
                self._order = self._orders.get()
            return self._may_go_on() or loop.health.hottest_c >= TOO_HOT_TO_PLAY_C

        if not loop.wait_until(has_work, _PROMPTLY_S):
            session.player.forget_position()
            session.publisher.enter(Phase.PAUSED, "program")
            loop.wait_until(has_work)
