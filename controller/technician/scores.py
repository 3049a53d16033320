"""Keeps today's best games by visitors. A score is a few numbers, and says nothing of who played."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from controller.puzzle import Rules
from controller.show.events import Event, EventName
from controller.show.status import Mode

SCORES_FILE = "scores.json"
_KEPT = 5
_SPOILERS = (EventName.REPLAN, EventName.FEWER, EventName.ABANDONED)


class Score(BaseModel, frozen=True):
    """Holds the result of one visitor's game."""

    at: Annotated[str, Field(pattern=r"^\d\d:\d\d$")]
    """The time of day, by which a visitor can tell their own."""
    rules: Rules
    moves: int
    shortest: Annotated[int, Field(ge=1)]
    hints: int
    seconds: int

    @property
    def rank(self) -> tuple[float, ...]:
        """Gives a key that sorts the best first. Time counts per move, since the rules differ in length."""
        return (self.moves - self.shortest, self.hints, self.seconds / self.shortest)


class Table(BaseModel, frozen=True):
    """Holds one day's best scores, with the best first."""

    day: date
    scores: Annotated[tuple[Score, ...], Field(max_length=_KEPT)] = ()


@dataclass
class _Attempt:
    rules: Rules
    began_s: float
    hints: int = 0


class Scoreboard:
    """Scores a game in which a visitor chose every move, from a whole tower to the end."""

    def __init__(
        self,
        saved: bytes = b"",
        now: Callable[[], datetime] = datetime.now,
        now_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self._now, self._now_s = now, now_s
        self._attempt: _Attempt | None = None
        self.table = Table(day=now().date())
        with suppress(ValidationError):  # A day's scores are not worth anybody's trouble.
            self.table = Table.model_validate_json(saved)

    @property
    def today(self) -> tuple[Score, ...]:
        table = self.table
        return table.scores if table.day == self._now().date() else ()

    def clear(self) -> None:
        self.table = Table(day=self._now().date())

    def hear(self, event: Event) -> None:
        """Updates the scores from one event. It touches no file, so the control thread may call it."""
        details, attempt = event.details, self._attempt
        if event.name == EventName.GAME:
            is_fair = details["mode"] is Mode.TAP and sum(map(bool, details["state"])) == 1
            self._attempt = _Attempt(details["rules"], self._now_s()) if is_fair else None
        elif event.name in _SPOILERS:
            self._attempt = None
        elif attempt and event.name == EventName.HINT:
            attempt.hints += 1
        elif attempt and event.name == EventName.SOLVED:
            self._attempt = None
            if details["mode"] is Mode.TAP and not details.get("finished_by_arm"):
                self._add(attempt, details["moves"], details["shortest"])

    def _add(self, attempt: _Attempt, moves: int, shortest: int) -> None:
        now = self._now()
        score = Score(
            at=f"{now:%H:%M}",
            rules=attempt.rules,
            moves=moves,
            shortest=shortest,
            hints=attempt.hints,
            seconds=round(self._now_s() - attempt.began_s),
        )
        best = sorted((*self.today, score), key=lambda each: each.rank)
        self.table = Table(day=now.date(), scores=tuple(best[:_KEPT]))
