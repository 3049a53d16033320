"""Carries out the measuring of hobby servos, by raw pulses, on an arm whose scales are in doubt."""

from collections.abc import Mapping
from contextlib import suppress

from calibration.messages import Message
from calibration.procedures.hobby_servos import PowerUp, Turn
from calibration.procedures.questions import Question
from calibration.rig.hobby_servos import ANY_PULSE_US, Servos
from controller.arms.hobby_servos.board import Segment, ServoBoard
from controller.arms.hobby_servos.segments import sweep
from controller.control.interlock import Interlock
from controller.errors import DeviceError, PersonNeededError
from controller.prompter import Interview, put
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

_SPEED_US_S = 450.0
"""About 45° a second, which leaves time to press the stop."""
_SETTLING_MS = 300


class HobbyServoBench:
    """Carries out the requests of `measure_servos`, with the servos' stored limits lifted."""

    def __init__(
        self, link: Link, interview: Interview, servos: Servos, interlock: Interlock
    ) -> None:
        unlimited = {
            name: servo.model_copy(update={"limits_us": ANY_PULSE_US})
            for name, servo in servos.fitted.items()
        }
        self._board = ServoBoard(link, interview.clock, servos.model_copy(update=unlimited))
        self._interview = interview
        self._interlock = interlock
        self._started = False

    def fulfil(self, request: PowerUp | Turn | Question) -> object:
        match request:
            case PowerUp(pulses_us):
                # They jump at full speed, so the door must be shut for this alone.
                self._interlock.check_may_move()
                self._board.start(pulses_us)
                self._started = True
                self._finish()
            case Turn(pulses_us):
                with self._interlock.teaching():
                    self._turn(pulses_us)
            case _:
                return put(request, self._interview.prompter, self._tick)
        return None

    def close(self) -> None:
        if self._board.busy:
            with suppress(LinkError):
                self._board.hold()

    def _turn(self, pulses_us: Mapping[str, int]) -> None:
        # Again, if the board held because this program stalled.
        while self._board.status.pulses_us != pulses_us:
            self._interlock.check_may_move()
            timed = sweep(self._board.status.pulses_us, pulses_us, _SPEED_US_S)
            self._board.move(Segment(*part) for part in [*timed, (_SETTLING_MS, pulses_us)])
            self._finish()

    def _finish(self) -> None:
        while self._board.busy:
            self._interlock.check_may_move()
            self._tick()

    def _tick(self) -> None:
        board = self._board
        self._interview.wait()
        board.poll()
        if not self._started:
            return
        if board.stopped:
            raise PersonNeededError(
                Message(
                    "The Arduino's stop input has halted the arm. Free its button, and set the arm "
                    "up again (`hanoi calibrate arm`)."
                )
            )
        if not (board.powered or board.busy):
            raise DeviceError(
                Message(
                    "The Arduino has let the servos go, as it does at a reset. Check that they "
                    "have a supply of their own, and set the arm up again (`hanoi calibrate arm`)."
                )
            )
