"""Rests the arm between games until a visitor asks for one, which saves the servos."""

from collections.abc import Callable

from controller.show.command_queue import CommandQueue
from controller.show.commands import VisitorButton
from controller.show.publisher import Publisher
from controller.show.session import Session
from controller.show.status import Mode, Phase


class VisitorWait:
    """Keeps the arm at rest until a visitor presses the button, which ends no other kind of wait."""

    def __init__(
        self,
        commands: CommandQueue,
        publisher: Publisher,
        is_switched_on: Callable[[], bool],
        is_open: Callable[[], bool],
    ) -> None:
        self._commands = commands
        self._publisher = publisher
        self._is_switched_on = is_switched_on
        self._is_open = is_open
        self._games_asked_for = 0
        """The arm plays alone until the show's count of games has reached this."""

    @property
    def is_due(self) -> bool:
        """Says whether the arm would otherwise play alone, with nobody having asked it to."""
        publisher, commands = self._publisher, self._commands
        is_alone = publisher.status.mode is Mode.ATTRACT and not (
            commands.next_game or commands.motion
        )
        return (
            is_alone and self._is_switched_on() and publisher.tally.games >= self._games_asked_for
        )

    def forget_request(self) -> None:
        """Forgets that a visitor has asked for a game."""
        self._games_asked_for = 0

    def wait(self, session: Session) -> None:
        """Waits, with the arm at rest, for a visitor or for anything else that wants the show."""
        publisher, interlock = self._publisher, session.loop.interlock
        last_hand_s = interlock.somebody_there_s

        def is_over() -> bool:
            # After a hand, the usual gate decides. No earlier or visitor's button may answer for it.
            if interlock.somebody_there_s > last_hand_s:
                session.recovery.forget_button()
            is_pressed = self._commands.pressed(VisitorButton.WAKE)
            if publisher.status.pausing or not self._is_open():
                return True
            if is_pressed and not interlock.stop.pressed:
                self._games_asked_for = publisher.tally.games + 1
            return not self.is_due

        publisher.enter(Phase.WAITING, hint=None)
        session.loop.wait_until(is_over)
        if not session.monitor.disturbed:
            session.recovery.count_down_first()
