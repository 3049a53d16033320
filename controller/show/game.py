"""A set number of games, as `hanoi run` plays them: look, solve from what was seen, move, look."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from calibration.messages import Message
from controller.control.safe_exit import MAY_PARK, MUST_NOT_MOVE, holding_on_trouble
from controller.puzzle import Rules, peg_name
from controller.show.scorecard import Scorecard, gathered
from controller.show.session import Session
from controller.show.status import Help, Phase


@dataclass(frozen=True)
class Programme:
    """What to play, and whether anybody is there to help."""

    goal_peg: int = 2
    rules: Rules = Rules.CLASSIC
    games: int = 1
    wait_for_help: bool = False
    has_keyboard: bool = False
    """With a keyboard, somebody can give the go-ahead, even if the show may not wait for help."""


class Show:
    """Plays a programme on a session, and parks the arm afterwards."""

    def __init__(self, session: Session, programme: Programme) -> None:
        self.mover = session.mover
        self.send = session.commands.send
        self.session = session
        self._programme = programme
        self._card: Scorecard | None = None
        session.recovery.waits_for_help = programme.wait_for_help
        session.recovery.waits_for_go_ahead = programme.wait_for_help or programme.has_keyboard

    def play(self, step: Callable[[], bool] | None = None) -> None:
        """Plays every game, or else calls `step` until it says that it was the last."""
        with self.running():
            self.session.recovery.run_with_recovery(step or self._step)
            tally = self.session.publisher.tally
            tally.solved = tally.games == self._programme.games

    @contextmanager
    def running(self) -> Iterator[None]:
        """Counts down, and lets the block take steps under `session.recovery.run_with_recovery`.

        Afterwards the arm parks and goes limp, unless it must not move. Whatever happens, the show
        ends with a summary.
        """
        session, clock = self.session, self.session.loop.clock
        started_s = ended_s = clock.now_s()

        def count_down() -> bool:
            session.recovery.enter_playing()
            return True

        try:
            with holding_on_trouble(session.loop):
                session.recovery.run_with_recovery(count_down)
                started_s = clock.now_s()
                try:
                    try:
                        yield
                    finally:
                        ended_s = clock.now_s()
                except MUST_NOT_MOVE:
                    raise
                except MAY_PARK:
                    if session.publisher.status.phase is not Phase.HOLDING:
                        self._finish()
                    raise
                self._finish()
        finally:
            session.publisher.announce(session.publisher.tally.summary(ended_s - started_s))

    def _step(self) -> bool:
        session, programme = self.session, self._programme
        if session.rest_if_hot():
            return False
        if (state := session.player.position()) is None:
            return False
        if self._card is None:
            goal_peg = (programme.goal_peg + session.publisher.tally.games) % len(state)
            self._card = session.open_game(state, goal_peg, programme.rules)
        card = self._card = session.keep_score(self._card, state)
        if card.plan:
            session.player.make(*card.plan[:2])
            return False
        self._card = None
        if card.is_solved:
            session.close_game(card)
        else:
            start = 0 if card.goal_peg else 1
            message = Message(
                "the quota can no longer be met: put the whole tower on {peg}", peg=peg_name(start)
            )
            session.player.ask(Help("quota", message, seen=state, wanted=gathered(state, start)))
        return session.publisher.tally.games == programme.games

    def _finish(self) -> None:
        session = self.session

        def park_and_release() -> bool:
            session.recovery.rest()
            session.loop.go_limp()
            return True

        if session.publisher.status.phase is not Phase.NEEDS_HELP:
            session.recovery.run_with_recovery(park_and_release)
