"""Works out when the show was running, and why it was not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from itertools import pairwise

from calibration.messages import Message
from controller.journal.reader import Entry, Period
from controller.journal.store import Session
from controller.show.status import Phase, Status
from controller.show.trouble import trouble_of


class Standing(StrEnum):
    """Says whether a stretch of time counts as running, as down, or as neither."""

    UP = "up"
    DOWN = "down"
    OFF = "off"
    """Nobody expects it to play, so the time counts neither way."""


Doing = tuple[Standing, str]

_RUNNING: Doing = (Standing.UP, Message("Running"))
_STARTING: Doing = (Standing.OFF, Message("Starting or setting up"))
_KILLED: Doing = (Standing.DOWN, Message("The program was killed, or the power failed."))
_FAILED: Doing = (Standing.DOWN, Message("The program ended with an error."))
_MEASURING: Doing = (Standing.DOWN, Message("The arm is measuring the board after a bump."))
_NOT_DOWN: dict[tuple[str, str | None], Doing] = {
    (Phase.STARTING, None): _STARTING,
    (Phase.SETTING_UP, None): _STARTING,
    (Phase.RESTING, "closed"): (Standing.OFF, Message("Closed")),
    (Phase.WAITING, None): _RUNNING,
    **{(p, None): _RUNNING for p in (Phase.PLAYING, Phase.SOLVED, Phase.CHOOSING, Phase.YOUR_TURN)},
}


@dataclass(slots=True)
class Interval:
    """Holds a stretch of time in which the show did one thing."""

    standing: Standing
    cause: str
    start_at: float
    end_at: float

    @property
    def duration_s(self) -> float:
        return self.end_at - self.start_at


@dataclass
class _Run:
    session: Session
    doing: Doing = _STARTING
    t_s: float = 0.0
    failed: bool = False
    last_interval: Interval | None = None


class Uptime:
    """Divides a period into stretches by the phases that its events report."""

    def __init__(self, period: Period, sessions: Sequence[Session]) -> None:
        self._start_at, self._end_at = period.start_at, period.end_at
        self._runs = {session.id: _Run(session) for session in sessions}
        self._intervals: list[Interval] = []

    def take_in(self, entry: Entry) -> None:
        """Extends the present stretch up to this event, and notes any change of phase."""
        if run := self._runs.get(entry.session):
            self._advance(run, entry.at, entry.t_s)
            run.failed |= entry.name == "closed" and "error" in entry.details
            if entry.name == "phase":
                run.doing = _doing(str(entry.details.get("phase")), entry.details.get("cause"), run)
            elif entry.name == "bump" and run.doing == _RUNNING:
                run.doing = _MEASURING
            elif entry.name in ("realigned", "move", "retry") and run.doing == _MEASURING:
                run.doing = _RUNNING

    def finish(self) -> list[Interval]:
        """Returns the stretches in order, with the gaps between runs that count as down."""
        for run in self._runs.values():
            self._advance(run, run.session.last_at, run.session.last_t_s)
        for run, following in pairwise(self._runs.values()):
            ended_at, back_at = run.session.last_at, following.session.started_at
            # Pulling the plug is how many an exhibit is closed for the night.
            same_day = date.fromtimestamp(ended_at) == date.fromtimestamp(back_at)
            is_missed = same_day and run.doing[0] is not Standing.OFF and not run.session.simulated
            if is_missed and back_at > ended_at and (run.failed or not run.session.closed):
                self._intervals.append(
                    Interval(*(_FAILED if run.failed else _KILLED), ended_at, back_at)
                )
        return sorted(self._intervals, key=lambda interval: interval.start_at)

    def _advance(self, run: _Run, at: float, t_s: float) -> None:
        """Extends a run up to an event. It goes by the run's own clock, since the date may be reset."""
        start_at, end_at = max(at - (t_s - run.t_s), self._start_at), min(at, self._end_at)
        run.t_s, last = t_s, run.last_interval
        if end_at <= start_at:
            return
        if last and (last.standing, last.cause) == run.doing and abs(last.end_at - start_at) < 1:
            last.end_at = end_at
        else:
            run.last_interval = Interval(*run.doing, start_at, end_at)
            self._intervals.append(run.last_interval)


def _doing(phase: str, cause: str | None, run: _Run) -> Doing:
    if phase == Phase.COUNTDOWN:
        return run.doing  # It is the tail of whatever made it necessary.
    if doing := _NOT_DOWN.get((phase, cause)) or _NOT_DOWN.get((phase, None)):
        return doing
    if phase in list(Phase) and (trouble := trouble_of(Status(Phase(phase), cause))):
        return Standing.DOWN, trouble.message
    return Standing.DOWN, ": ".join(filter(None, (phase, cause))).capitalize()
