"""Gets a reading that can be acted on: withdraws to look, undoes bumps, waits for light or help."""

from collections.abc import Callable
from itertools import count
from typing import Any

from calibration.errors import RigError
from calibration.messages import Message
from controller.control.board_reader import BoardReader, Sight
from controller.control.mover import Mover
from controller.errors import InputError, PersonNeededError
from controller.puzzle import State, peg_name
from controller.show import remedies
from controller.show.command_queue import CommandQueue
from controller.show.commands import OperatorButton, TruePosition
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.realigning import Realigner
from controller.show.recovery import Recovery
from controller.show.scorecard import disks_in
from controller.show.status import Help, Phase
from controller.vision.reading import Reason, Stacks

_MOST_WASTED_GLANCES = 3
"""After this many failed glances in a row, the hovering arm must be in this camera's way."""
_GLANCE_AGAIN_AFTER = 32
_MOST_REALIGNMENTS = 3
"""After this many bumps in a row, something is loose, or somebody is playing with the camera."""
_MOVED_AGAIN_MM = 2.0
_STANDING_CLEAR_S = 2.0
_RETRY_WAITS_S = (1.0, 2.0, 4.0)
"""Whatever hides the board often passes, so a person is not called until after these waits."""
_WAITING_LOOK_PERIOD_S = 0.3
_STEADY_LOOKS = 6
"""After a person has helped, the board must look the same this often before the arm moves."""


class Observer:
    """Reads the board for the show, and deals with whatever keeps it from being read."""

    def __init__(
        self,
        mover: Mover,
        reader: BoardReader,
        realigner: Realigner | None,
        recovery: Recovery,
        commands: CommandQueue,
        publisher: Publisher,
    ) -> None:
        """Takes the show's parts. `realigner` is None unless the board has markers."""
        self._mover = mover
        self._reader = reader
        self._loop = reader.loop
        self._realigner = realigner
        self._recovery = recovery
        self._commands = commands
        self._publisher = publisher
        self._wasted_glances = 0
        self._looked_from_s = 0.0
        self.on_sight: Callable[[Sight, float], None] = lambda sight, looked_from_s: None
        """Is given each reading that is acted on, and the time at which that look began."""

    @property
    def takes_glances(self) -> bool:
        """Says whether the board is worth reading while the gripper is above the pegs."""
        return self._wasted_glances % _GLANCE_AGAIN_AFTER < _MOST_WASTED_GLANCES

    def glance_at(self, expected: State) -> Sight | None:
        """Reads one frame, and gives it only if it shows what is expected."""
        self._looked_from_s = self._loop.clock.now_s()
        sight = self._reader.glance()
        if sight.reading.state != expected or sight.moved_mm:
            return None
        self._wasted_glances = 0
        return self._noted(sight)

    def look(self, expected: State | None) -> Sight | None:
        """Reads the board, or gives None if a person has had to put it or the camera back.

        A glance from over the pegs can only confirm what is expected. All else is read from rest.
        """
        self._recovery.enter_playing()
        if expected and self.takes_glances and (sight := self.glance_at(expected)):
            return sight
        self._looked_from_s = self._loop.clock.now_s()
        sight = self._look_from_rest()
        if sight is None:
            return None
        self._wasted_glances += expected is not None and sight.reading.state == expected
        return self._noted(sight)

    def wait_for_light(self, sight: Sight) -> None:
        """Parks, and waits until the board is lit well enough to read."""
        self._recovery.interruptions += 1
        self._recovery.rest()
        poor = (Reason.TOO_DARK, Reason.BLOWN_OUT)
        self._recovery.await_light(
            PersonNeededError(sight.reading.message),
            lambda: self._glance_later().reading.reason not in poor,
            sight.frame,
        )

    def get_help(self, request: Help, sight: Sight, **details: Any) -> None:
        """Parks and asks for help. A show that may wait does so until the board has been changed."""
        publisher = self._publisher
        self._recovery.rest()
        self._loop.go_limp()
        publisher.enter(Phase.NEEDS_HELP, request.cause, help=request)
        publisher.tell(
            EventName.HELP,
            request.message,
            sight.frame,
            cause=request.cause,
            disk=request.disk,
            to=None if request.peg is None else peg_name(request.peg),
            bumped=request.cause == "bumped",
            **details,
        )
        if not self._recovery.waits_for_help:
            error = PersonNeededError(request.message)
            if request.command:
                error.add_note(f"If that does not help, run `{request.command}`.")
            raise error
        looks: list[Stacks | None] = []

        def is_answered(now: Sight) -> bool:
            is_sure = now.reading.certain and not self._is_still_off(request, sight, now)
            looks[:] = *looks[1 - _STEADY_LOOKS :], now.reading.stacks if is_sure else None
            is_steady = looks == looks[:1] * _STEADY_LOOKS and looks[0] not in (None, request.seen)
            return is_steady or self._operator_answers(request)

        self._loop.wait_until(lambda: is_answered(self._glance_later()))
        self._recovery.all_is_well()
        self._recovery.require_countdown()
        publisher.tell(EventName.RESUMED, Message("Thank you. Carrying on."))

    def _operator_answers(self, request: Help) -> bool:
        for command in iter(self._commands.reply, None):
            can_spare = request.cause == "off-peg" and any(request.seen or ())
            if command is OperatorButton.DO_WITHOUT and can_spare and request.disk:
                self._recovery.count_down_first()
                self._reader.written_off |= {request.disk}
                message = Message(
                    "Playing without disk {disk} until it is back in a stack.", disk=request.disk
                )
                self._publisher.tell(EventName.FEWER, message, disks=disks_in(request.seen or ()))
                return True
            is_taught = isinstance(command, TruePosition) and self._learn(command.state, request)
            if is_taught or command is OperatorButton.GO_AHEAD:
                self._recovery.count_down_first()
                return True
        return False

    def _learn(self, state: State, request: Help) -> bool:
        """Teaches the camera the operator's position, and says whether it can now read the board."""
        if not request.may_be_misread:
            return False
        try:
            self._reader.teach(state)
        except InputError as error:
            self._publisher.tell(EventName.REFUSED, str(error))
            return False
        except RigError as error:
            message = Message(
                "The camera has learned this position, but will forget it at the next start. {error}",
                error=error,
            )
            self._publisher.tell(EventName.WARNING, message)
        else:
            message = Message("The camera has learned this position, and will remember it.")
            self._publisher.tell(EventName.TAUGHT, message, state=state)
        return True

    def _glance_later(self) -> Sight:
        self._loop.wait(_WAITING_LOOK_PERIOD_S)
        return self._reader.glance()

    def _look_from_rest(self) -> Sight | None:
        """Parks and reads the board. It puts a bump right first, or gives None if it cannot."""
        self._mover.park()
        for realignments in count():
            sight = self._look_patiently()
            if not sight.moved_mm:
                break
            if not self._undo_bump(sight, may_measure=realignments < _MOST_REALIGNMENTS):
                return None
        if self._realigner:
            self._realigner.learn_view(sight)
        return sight

    def _look_patiently(self) -> Sight:
        sight = self._reader.look()
        for wait_s in _RETRY_WAITS_S:
            reading = sight.reading.unless_hidden or sight.reading
            if reading.stacks is not None or sight.moved_mm or reading.reason is Reason.TOO_DARK:
                break
            self._recovery.interruptions += 1
            self._loop.wait(wait_s)
            sight = self._reader.look()
        return sight

    def _undo_bump(self, sight: Sight, *, may_measure: bool) -> bool:
        trouble = None
        self._recovery.interruptions += 1
        if self._realigner and may_measure:
            self._recovery.pause_if_due()
            message = Message(
                "The board or the camera has moved. Keep clear while the arm measures it."
            )
            self._publisher.tell(EventName.BUMP, message, sight.frame)
            self._loop.wait(_STANDING_CLEAR_S)
            try:
                moved_mm = round(self._realigner.realign(self._recovery.pause_if_due), 1)
            except RigError as error:
                trouble = str(error)
            else:
                message = Message(
                    "Corrected the pegs' places by up to {moved_mm} mm.", moved_mm=moved_mm
                )
                self._publisher.tell(EventName.REALIGNED, message, moved_mm=moved_mm)
                return True
        self.get_help(remedies.about_a_bump(sight.moved_mm, trouble), sight)
        return False

    def _is_still_off(self, request: Help, asked_on: Sight, now: Sight) -> bool:
        """Says whether a bumped board is still misplaced. With markers, any new place will do."""
        if request.cause != "bumped" or not now.moved_mm:
            return False
        return self._realigner is None or abs(now.moved_mm - asked_on.moved_mm) < _MOVED_AGAIN_MM

    def _noted(self, sight: Sight) -> Sight:
        reading = sight.reading
        self.on_sight(sight, self._looked_from_s)
        self._publisher.tell(
            EventName.READING, reading.message, reason=reading.reason, state=reading.state
        )
        return sight
