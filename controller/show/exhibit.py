"""Runs the exhibition's show, which plays all day, obeys the page, and waits out lost devices."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from calibration.messages import Message, sentences
from controller.control.board_reader import Sight
from controller.control.interlock import Stop
from controller.control.mover import Posture
from controller.control.safe_exit import holding_on_trouble
from controller.puzzle import Rules, tower
from controller.show.command_queue import CLOSED, CommandQueue
from controller.show.commands import Command, OperatorButton, disk_trouble
from controller.show.events import EventName
from controller.show.play_monitor import ClosingError
from controller.show.publisher import Publisher
from controller.show.reconnecting import keep_trying
from controller.show.scorecard import is_playable
from controller.show.session import Session
from controller.show.status import Phase, Status
from controller.show.visitor_games import VisitorGames
from controller.show.waiting import VisitorWait
from controller.vision.board import Board
from firmware_protocol.clock import Clock

_PARKS_ON_CLOSING = (Phase.PLAYING, Phase.SOLVED, Phase.CHOOSING, Phase.PAUSED)
"""In any other phase the arm is parked already, or must not move."""


def rules_offered(disks: int, pegs: int) -> tuple[Rules, ...]:
    """Gives the rules under which a whole tower can be moved on this board."""
    return tuple(rules for rules in Rules if is_playable(tower(disks, 0, pegs), pegs - 1, rules))


class Exhibit:
    """Plays until it is closed. `run` is the control thread, and any thread may call the rest."""

    def __init__(
        self,
        assemble: Callable[[], Session],
        board: Board,
        clock: Clock,
        stop: Stop,
        commands: CommandQueue,
        publisher: Publisher,
        *,
        is_open: Callable[[], bool] = lambda: True,
        waits_for_visitor: Callable[[], bool] = lambda: False,
        resumes_unasked: bool = False,
    ) -> None:
        self._assemble = assemble
        self._board = board
        self._clock = clock
        self._stop = stop
        self._commands = commands
        self._publisher = publisher
        self._is_open = is_open
        self._visitor_wait = VisitorWait(commands, publisher, waits_for_visitor, is_open)
        self._resumes_unasked = resumes_unasked
        self._session: Session | None = None
        self._is_parking = False

    @property
    def status(self) -> Status:
        return self._publisher.status

    @property
    def is_open(self) -> bool:
        return self._is_open()

    @property
    def sight(self) -> Sight | None:
        return self._session.reader.sight if self._session else None

    @property
    def board(self) -> Board:
        return self._session.reader.board if self._session else self._board

    def send(self, command: Command) -> None:
        """Queues a command, unless the show cannot take it now."""
        self._commands.send(command)

    def look_afresh(self) -> Future[Sight] | None:
        """Asks for a reading of a picture that is yet to be taken. Gives None if nothing can look."""
        return self._session.monitor.spot_check.request() if self._session else None

    def close(self) -> None:
        """Makes `run` return, once the move under way has ended and the arm is parked."""
        self._commands.closing = True

    def run(self) -> None:
        """Opens the devices and plays, until `close` is called."""
        commands, publisher, started_s = self._commands, self._publisher, self._clock.now_s()
        if error := self._stop.latch.write_error():
            why = Message("The show starts paused, because it cannot tell whether it was stopped.")
            commands.pause(sentences(why, disk_trouble(error)))
        commands.restore_pause()
        try:
            with suppress(ClosingError):
                self._session = keep_trying(
                    self._assemble, self._clock, self._stop, commands, publisher
                )
                commands.restore_pause()  # Another show may have had the arm until now.
                with holding_on_trouble(self._session.loop):
                    self._play(self._session)
        finally:
            publisher.announce(publisher.tally.summary(self._clock.now_s() - started_s))

    def _play(self, session: Session) -> None:
        host = VisitorGames(session, resumes_unasked=self._resumes_unasked)
        session.recovery.is_pause_due = self._is_pause_due
        with suppress(ClosingError):
            session.recovery.run_with_recovery(lambda: self._step(session, host))
        may_move = self.status.phase in _PARKS_ON_CLOSING and not host.visitor_has_the_board
        if may_move and session.loop.energized:
            if self.status.phase is not Phase.PLAYING:
                session.recovery.count_down_first()
            with suppress(ClosingError):
                session.recovery.run_with_recovery(lambda: self._park(session))

    def _is_pause_due(self) -> bool:
        """Says whether the next step would do something other than play."""
        commands = self._commands
        is_halting = self.status.pausing and commands.motion is not OperatorButton.STEP
        return not self._is_parking and (is_halting or commands.closing or not self._is_open())

    def _park(self, session: Session) -> bool:
        """Takes a step towards rest, and says whether the arm is there."""
        self._is_parking = True
        try:
            if may_rest := session.has_put_its_disk_down():
                session.recovery.rest()
        finally:
            self._is_parking = False
        return may_rest

    def _step(self, session: Session, host: VisitorGames) -> bool:
        commands = self._commands
        commands.sort()
        if commands.closing:
            return True
        is_closed = not self._is_open()
        if is_closed and commands.motion is OperatorButton.STEP:
            commands.refuse_motion(CLOSED)
        if self.status.pausing and commands.motion is not OperatorButton.STEP:
            self._pause(session, host)
        elif is_closed and not host.visitor_has_the_board:
            self._stay_closed(session, host)
        elif self._visitor_wait.is_due and not host.visitor_has_the_board:
            self._await_visitor(session, host)
        elif host.visitor_has_the_board or not session.rest_if_hot():
            has_moved = host.step()
            if has_moved:
                host.show_score()
            is_over = has_moved or self.status.phase in (Phase.CHOOSING, Phase.YOUR_TURN)
            if is_over and commands.motion is OperatorButton.STEP:
                commands.motion = None
        return False

    def _pause(self, session: Session, host: VisitorGames) -> None:
        commands = self._commands
        if commands.motion is OperatorButton.PARK:
            is_parked = host.visitor_has_the_board or self._park(session)
            if is_parked and commands.motion is OperatorButton.PARK:
                commands.motion = None
            return
        session.player.forget_position()
        session.recovery.forget_go_ahead()
        session.monitor.observe()
        self._publisher.enter(Phase.PAUSED)
        session.loop.wait_until(lambda: not commands.is_pause_due)
        session.recovery.count_down_first()

    def _await_visitor(self, session: Session, host: VisitorGames) -> None:
        if session.mover.posture is Posture.PARKED or self._park(session):
            session.player.forget_position()
            host.start_over()
            self._visitor_wait.wait(session)

    def _stay_closed(self, session: Session, host: VisitorGames) -> None:
        # An arm that is lost or limp is not started up only to be parked.
        is_powered = session.mover.posture in (Posture.POWERED, Posture.HOLDING_DISK)
        if is_powered and not self._park(session):
            return
        session.player.forget_position()
        host.start_over()
        self._visitor_wait.forget_request()
        self._publisher.enter(Phase.RESTING, "closed")
        message = Message("Closed. Resting until opening time.")
        self._publisher.tell(EventName.RESTING, message, cause="closed")
        while not self._is_open():
            session.loop.wait(1)
        session.recovery.count_down_first()
