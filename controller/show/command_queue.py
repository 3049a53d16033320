"""Carries commands from any thread to the control thread, and keeps the visitors' turns.

A command that would move the arm is carried out promptly or refused with a reason. It is never
kept for later, when whoever gave it may have walked away.
"""

from collections import deque
from dataclasses import asdict

from calibration.messages import Message, sentences
from controller.control.interlock import Stop
from controller.control.latch import Latch
from controller.control.mover import Posture
from controller.show.commands import (
    Adjust,
    Begin,
    Command,
    FromVisitor,
    OperatorButton,
    Tap,
    VisitorButton,
    disk_trouble,
    fits,
    may_begin_game,
    may_send,
    takes_taps,
)
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.status import Mode, Phase, Status
from controller.show.turns import Turn
from firmware_protocol.clock import Clock

_LONGEST_QUEUE = 64
_LAPSES_AFTER_S = 3.0
"""A command that cannot be carried out is kept this long, which outlasts a passing hand."""
_TRANSPORT = (OperatorButton.START, OperatorButton.PAUSE, OperatorButton.STEP, OperatorButton.PARK)
_REFUSALS = {
    OperatorButton.STEP: Message("The arm cannot make a move now."),
    OperatorButton.PARK: Message("The arm cannot park now, and stays paused."),
}
CLOSED = Message("The exhibit is closed.")
_OBSTACLES: dict[Phase | tuple[Phase, str | None], str] = {
    Phase.STOPPED: Message("Clear the stop, and press the button again."),
    Phase.OFFLINE: Message("Press the button again when the arm and the camera both answer."),
    Phase.NEEDS_GO_AHEAD: Message("Give the go-ahead, and press the button again."),
    Phase.NEEDS_HELP: Message("Put the board right, and press the button again."),
    Phase.RESTING: Message("It is resting."),
    (Phase.RESTING, "closed"): CLOSED,
    (Phase.RESTING, "light"): Message("Switch the light on, and press the button again."),
    Phase.HOLDING: Message("It is waiting for Start."),
    (Phase.HOLDING, "hand"): Message("Clear the play area, and press the button again."),
}
"""What to tell the operator in each phase in which the arm may have to wait for a long time."""


class CommandQueue:
    """Holds commands until the control thread takes them, and notes what they ask for."""

    def __init__(
        self, publisher: Publisher, clock: Clock, stop: Stop, pause_latch: Latch | None = None
    ) -> None:
        """Starts with no commands. `pause_latch` is kept set while the show waits for the operator."""
        self.closing = False
        self.next_game: Begin | None = None
        self.wants_finish = False
        self.wants_end = False
        """The operator has ended the visitor's game. This never lapses, since it asks for no motion."""
        self.motion: OperatorButton | None = None
        """The operator's `STEP` or `PARK`, until it has been carried out or refused."""
        self._publisher = publisher
        self._clock = clock
        self._stop = stop
        self._pause_latch = pause_latch or Latch()
        self._is_latched = False
        self._inbox: deque[tuple[Command, Status]] = deque(maxlen=_LONGEST_QUEUE)
        self._replies: deque[Command] = deque(maxlen=_LONGEST_QUEUE)
        """Commands that answer the present phase, and lapse with it."""
        self._phase = (publisher.status.phase, publisher.status.cause)
        self._unhindered_s = self._sorted_s = clock.now_s()

    @property
    def is_pause_due(self) -> bool:
        """Says whether the operator wants a pause, and no motion before it."""
        return self._publisher.status.pausing and self.motion is None

    def send(self, command: Command) -> None:
        """Queues a command. Any thread may call this."""
        if fits(command, status := self._publisher.status):
            self._inbox.append((command, status))

    def sort(self) -> None:
        """Acts on the commands that have come, and drops those that have lapsed. Call it in every tick."""
        status = self._publisher.status
        if self._phase != (status.phase, status.cause):
            self._phase = (status.phase, status.cause)
            self._replies.clear()
        self._drop_lapsed()
        self._keep_turns()
        while self._inbox:
            sent, then = self._inbox.popleft()
            if (command := self._admit(sent) if isinstance(sent, FromVisitor) else sent) is None:
                continue
            self._note(command)
            if (then.phase, then.cause) == self._phase and not isinstance(command, Tap):
                self._replies.append(command)
        self._keep_pause()

    def next_tap(self) -> Tap | None:
        """Takes the tapped move that has waited longest, if there is one."""
        if not (taps := self._publisher.status.taps):
            return None
        self._publisher.update(taps=taps[1:])
        return Tap(*taps[0])

    def reply(self) -> Command | None:
        """Gives the next command that was sent in the present phase."""
        self.sort()
        return self._replies.popleft() if self._replies else None

    def pressed(self, *buttons: VisitorButton | OperatorButton) -> bool:
        """Uses up the replies, and says whether one of these buttons was among them."""
        return not set(iter(self.reply, None)).isdisjoint(buttons)

    def pause(self, reason: str) -> None:
        """Pauses for a reason of the show's own, and tells the operator."""
        self._publisher.update(pausing=True)
        self._publisher.tell(EventName.WARNING, reason, cause="paused")
        self._keep_pause()

    def restore_pause(self) -> None:
        """Pauses if this or another program has left the show waiting for the operator."""
        if self._pause_latch.is_set and not self._publisher.status.pausing:
            self._publisher.update(pausing=True)
            self._is_latched = True

    def refuse_motion(self, obstacle: str) -> None:
        """Drops a waiting `STEP` or `PARK`, and tells the operator why."""
        if self.motion:
            message, self.motion = sentences(_REFUSALS[self.motion], obstacle), None
            self._publisher.tell(EventName.REFUSED, message)

    def _obstacle(self) -> str | None:
        return _OBSTACLES.get(self._phase) or _OBSTACLES.get(self._phase[0])

    def _admit(self, sent: FromVisitor) -> Command | None:
        """Updates the turn for a visitor's command, and gives the command if it is theirs to give.

        If two visitors begin a game at once, the second joins the queue.
        """
        status, visitor, command = self._publisher.status, sent.visitor, sent.command
        turn = status.turn
        admitted: Command | None = None
        match command:
            case VisitorButton.JOIN:
                turn = turn.joined(visitor)
            case VisitorButton.LEAVE:
                turn = turn.left_by(visitor)
            case Begin(Mode.ATTRACT):
                admitted = command if visitor == turn.player else None
            case Begin() if turn.may_begin(visitor):
                turn, admitted = turn.begun(visitor), command
            case Begin():
                turn = turn.joined(visitor)
            case _ if may_send(sent, status):
                admitted = command
        self._publisher.update(turn=turn)
        return admitted

    def _keep_turns(self) -> None:
        status, now_s = self._publisher.status, self._clock.now_s()
        playable_s, self._sorted_s = (now_s - self._sorted_s) * may_begin_game(status), now_s
        is_game_on = status.mode is not Mode.ATTRACT or self.next_game is not None
        is_closed = self._phase == (Phase.RESTING, "closed")
        turn = Turn() if is_closed else status.turn.after(playable_s, is_game_on=is_game_on)
        if turn != status.turn:
            self._publisher.update(turn=turn)

    def _drop_lapsed(self) -> None:
        if self._publisher.status.taps and not takes_taps(self._publisher.status):
            self._publisher.update(taps=())
        obstacle, now_s = self._obstacle(), self._clock.now_s()
        if obstacle is None and not (self._phase[0] is Phase.PAUSED and self.is_pause_due):
            self._unhindered_s = now_s
        elif now_s - self._unhindered_s > _LAPSES_AFTER_S:
            self.next_game, self.wants_finish = None, False
            if obstacle:
                self.refuse_motion(obstacle)

    def _note(self, command: Command) -> None:
        match command:
            case Adjust():
                changes = {k: v for k, v in asdict(command).items() if v is not None}
                self._publisher.update(**changes)
            case Begin():
                self.next_game, self._unhindered_s = command, self._clock.now_s()
            case Tap(source, target) if takes_taps(status := self._publisher.status):
                self._publisher.update(taps=(*status.taps, (source, target))[:_LONGEST_QUEUE])
            case VisitorButton.FINISH:
                self.wants_finish = True
            case OperatorButton.END_GAME:
                self._end_game()
            case OperatorButton.CLEAR_STOP:
                try:
                    self._stop.clear()
                except OSError as error:
                    self._warn_of_disk(Message("The stop cannot be cleared."), error)
            case OperatorButton() if command in _TRANSPORT:
                self._note_transport(command)

    def _end_game(self) -> None:
        """Ends the visitor's game in the status at once, since a paused show may not step for long."""
        publisher, status = self._publisher, self._publisher.status
        self.next_game, self.wants_finish = None, False
        publisher.update(mode=Mode.ATTRACT, turn=status.turn.passed_on(), takes_taps=False, taps=())
        if status.mode is not Mode.ATTRACT:
            self.wants_end = True
            publisher.tell(EventName.ABANDONED, "The operator has ended the visitor's game.")

    def _note_transport(self, button: OperatorButton) -> None:
        self._publisher.update(pausing=button is not OperatorButton.START)
        is_park = button is OperatorButton.PARK
        is_done = is_park and self._publisher.status.posture is Posture.PARKED
        is_done &= self._phase[0] is not Phase.PLAYING
        self.motion = button if button in _REFUSALS and not is_done else None
        if is_park and self._phase == (Phase.HOLDING, "button"):
            self._unhindered_s = self._clock.now_s()  # It is the button that the show waits for.
        elif obstacle := self._obstacle():
            self.refuse_motion(obstacle)

    def _keep_pause(self) -> None:
        awaits_operator = self._publisher.status.awaits_operator
        if awaits_operator and not self._is_latched:
            self._pause_latch.set()
        elif self._is_latched and not awaits_operator:
            try:
                self._pause_latch.clear()
            except OSError as error:
                self._warn_of_disk(Message("The show will be paused again after a restart."), error)
        self._is_latched = awaits_operator

    def _warn_of_disk(self, effect: str, error: OSError) -> None:
        self._publisher.tell(EventName.WARNING, sentences(effect, disk_trouble(error)))
