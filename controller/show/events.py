"""What the show tells whoever is watching. Each event is one line of `hanoi run --json`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from enum import Flag, StrEnum, auto
from typing import Any, Self, TypeAlias

from calibration.messages import Message
from controller.puzzle import State
from controller.puzzle.wording import counted
from controller.vision.reading import Image


class Kind(Flag):
    """The ways in which events are sorted. One event may be of several kinds."""

    PLAIN = 0
    ROUTINE = auto()
    """It is for the journal, and not worth showing to anybody."""
    FAULT = auto()
    """Something went wrong, so the journal keeps the evidence and the report lists it."""
    RECOVERY = auto()
    """The show has put something right by itself."""
    NOTICE = auto()
    """The operator's view lists it."""
    NARRATED = auto()
    """The audience is told of it until the next move."""


class EventName(StrEnum):
    """The table of events. Scripts and journals rely on the spellings."""

    heading: Message
    kinds: Kind

    def __new__(cls, spelling: str, heading: Message, kinds: Kind = Kind.PLAIN) -> Self:
        name = str.__new__(cls, spelling)
        name._value_, name.heading, name.kinds = spelling, heading, kinds
        return name

    PHASE = "phase", Message("Changed phase"), Kind.ROUTINE
    READING = "reading", Message("Read the board"), Kind.ROUTINE
    HEAT = "heat", Message("Measured the heat"), Kind.ROUTINE

    GAME = "game", Message("Began a game")
    PLAN = "plan", Message("Made a plan")
    MOVE = "move", Message("Made a move")
    SOLVED = "solved", Message("Solved a game")
    SUMMARY = "summary", Message("Finished playing")

    TURN = "turn", Message("Gave a visitor a turn")
    HINT = "hint", Message("Gave a hint")
    ILLEGAL = "illegal", Message("Refused a visitor's move")
    ABANDONED = "abandoned", Message("Ended a visitor's game"), Kind.NARRATED

    RETRY = "retry", Message("Tried again"), Kind.FAULT | Kind.RECOVERY | Kind.NARRATED
    REPLAN = "replan", Message("Solved afresh"), Kind.FAULT | Kind.RECOVERY | Kind.NARRATED
    UNSTACK = (
        "unstack",
        Message("Undid an illegal stack"),
        Kind.FAULT | Kind.RECOVERY | Kind.NARRATED,
    )
    SET_DOWN = "set-down", Message("Set a disk down"), Kind.FAULT | Kind.RECOVERY | Kind.NARRATED
    RETRIEVE = (
        "retrieve",
        Message("Went after a loose disk"),
        Kind.FAULT | Kind.RECOVERY | Kind.NARRATED,
    )
    BUMP = "bump", Message("Bumped"), Kind.FAULT | Kind.NARRATED
    REALIGNED = "realigned", Message("Found the pegs again"), Kind.RECOVERY | Kind.NARRATED
    FEWER = "fewer", Message("Played without a disk"), Kind.NARRATED

    HELP = "help", Message("Asked for help"), Kind.FAULT | Kind.NOTICE
    GO_AHEAD = "go-ahead", Message("Asked for a go-ahead"), Kind.FAULT | Kind.NOTICE
    HAND = "hand", Message("Held for a hand"), Kind.FAULT
    STOPPED = "stopped", Message("Stopped"), Kind.FAULT
    OFFLINE = "offline", Message("Lost a device"), Kind.FAULT | Kind.NOTICE
    RESTING = "resting", Message("Rested"), Kind.FAULT | Kind.NOTICE
    RECONNECTED = "reconnected", Message("Found a device again"), Kind.RECOVERY | Kind.NOTICE
    RESUMED = "resumed", Message("Carried on")
    WARNING = "warning", Message("Warning"), Kind.NOTICE
    REFUSED = "refused", Message("Refused a button"), Kind.NOTICE
    TAUGHT = "taught", Message("Learned from the operator"), Kind.NOTICE


_KINDS: Mapping[str, Kind] = {name: name.kinds for name in EventName}


def names_of(kind: Kind) -> tuple[EventName, ...]:
    """Gives the names of the events of one kind."""
    return tuple(name for name in EventName if kind in name.kinds)


@dataclass(frozen=True)
class Event:
    """One thing that has happened, with a sentence for people and details for scripts."""

    name: str
    """An `EventName`, except for the journal's own entries."""
    message: str
    details: Mapping[str, Any] = field(default_factory=dict)
    frame: Image | None = field(default=None, compare=False, repr=False)
    """The picture behind a surprise."""

    @property
    def kinds(self) -> Kind:
        return _KINDS.get(self.name, Kind.PLAIN)

    @property
    def is_routine(self) -> bool:
        return Kind.ROUTINE in self.kinds

    def as_json(self) -> dict[str, Any]:
        """Gives the event as a line of `hanoi run --json` has it."""
        return {"event": self.name, **self.details, "message": self.message}


Listener: TypeAlias = Callable[[Event], None]


@dataclass
class Tally:
    """The running totals with which a show ends."""

    solved: bool = False
    games: int = 0
    moves: int = 0
    """The moves that the arm carried through, by its own feel or the camera's word."""
    verified: int = 0
    recoveries: int = 0
    help_requests: int = 0
    state: State | None = None
    """The position as it was last seen."""

    def summary(self, playing_s: float) -> Event:
        """Gives the event with which a show ends."""
        pace_s = round(playing_s / self.moves, 2) if self.moves else None
        message = f"{'Solved' if self.solved else 'Not solved'}: {counted(self.verified, 'move')} verified"
        if pace_s:
            message += f", {pace_s:.1f} s a move"
        return Event(EventName.SUMMARY, f"{message}.", {**asdict(self), "seconds_per_move": pace_s})
