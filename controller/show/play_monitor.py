"""What the show checks in every tick, on top of the interlock: commands, jolts and who has been near."""

import math
from collections.abc import Callable

from controller.control.board_reader import BoardReader
from controller.control.interlock import CameraLostError, HandError, StoppedError
from controller.control.mover import Mover
from controller.errors import PersonNeededError
from controller.show.command_queue import CommandQueue
from controller.show.events import EventName
from controller.show.publisher import Publisher
from controller.show.spot_check import SpotCheck
from controller.show.status import Phase
from controller.vision.reading import Image

MOVING_PHASES = (Phase.PLAYING, Phase.COUNTDOWN)
"""The arm moves, or is about to, in these and no others."""

_HEALTH_PERIOD_S = 1.0
_HEAT_REPORT_PERIOD_S = 30.0


class JoltError(PersonNeededError):
    """The board has just moved, so the pegs are not where the arm is going."""


class ClosingError(Exception):
    """Ends whatever wait the show is in."""


class PlayMonitor:
    """Adds the show's own checks to every tick of the control loop."""

    def __init__(
        self, mover: Mover, reader: BoardReader, publisher: Publisher, commands: CommandQueue
    ) -> None:
        self._mover = mover
        self._reader = reader
        self._loop = reader.loop
        self._interlock = reader.loop.interlock
        self._publisher = publisher
        self._commands = commands
        self.spot_check = SpotCheck(reader)
        self.each_tick: list[Callable[[], None]] = []
        """Called on the control thread in every tick. They must be quick, and must not raise."""
        self._undisturbed_from_s = -math.inf
        self._thumbnail: Image | None = None
        self._health_due_s = self._heat_report_due_s = -math.inf
        self._loop.extra_check = self.check
        self._loop.warn_of_going_limp = self._warn_of_going_limp

    @property
    def disturbed(self) -> bool:
        """Says whether somebody may have been in the play area since the last countdown began."""
        return self._interlock.somebody_there_s >= self._undisturbed_from_s

    @disturbed.setter
    def disturbed(self, is_disturbed: bool) -> None:
        self._undisturbed_from_s = -math.inf if is_disturbed else self._loop.clock.now_s()

    def check(self) -> None:
        """Raises whatever should cut the present step short."""
        self.observe()
        phase, is_jolted = self._publisher.status.phase, self._jolted()
        if phase in MOVING_PHASES:
            self.check_undisturbed()
            if is_jolted:
                raise JoltError
        if self._interlock.is_blind and phase is not Phase.OFFLINE:
            raise CameraLostError(self._interlock.camera_problem)

    def check_undisturbed(self) -> None:
        """Raises if somebody has been near since the last countdown. An open door latches the stop."""
        if self._interlock.door_is_open():
            self._interlock.stop.press()
            raise StoppedError
        if self.disturbed:
            raise HandError

    def observe(self) -> None:
        """Takes in commands and updates the status. It raises only if the show is closing."""
        publisher = self._publisher
        if (posture := self._mover.posture) is not publisher.status.posture:
            publisher.update(posture=posture)
        self._commands.sort()
        if (now_s := self._loop.clock.now_s()) >= self._health_due_s:
            self._health_due_s = now_s + _HEALTH_PERIOD_S
            self._report_health(now_s)
        self.spot_check.advance(arm_is_playing=publisher.status.phase is Phase.PLAYING)
        for callback in self.each_tick:
            callback()
        if self._commands.closing and publisher.status.phase not in MOVING_PHASES:
            raise ClosingError

    def _jolted(self) -> bool:
        earlier, latest = self._thumbnail, self._interlock.thumbnail
        self._thumbnail, detector = latest, self._reader.bump_detector
        if earlier is None or latest is None or latest is earlier or detector is None:
            return False
        is_at_work = self._mover.action is not None and not self._interlock.sees_hand
        return is_at_work and detector.was_jolted(earlier, latest)

    def _report_health(self, now_s: float) -> None:
        health = self._loop.health
        self._publisher.update(health=health)
        if now_s >= self._heat_report_due_s:
            self._heat_report_due_s = now_s + _HEAT_REPORT_PERIOD_S
            self._publisher.tell(
                EventName.HEAT,
                f"{health.bad_exchanges} replies lost or spoilt so far.",
                temperatures_c=health.temperatures_c,
                bad_exchanges=health.bad_exchanges,
            )

    def _warn_of_going_limp(self, message: str) -> None:
        temperatures_c = self._loop.health.temperatures_c
        self._publisher.tell(
            EventName.WARNING, message, cause="going-limp", temperatures_c=temperatures_c
        )
