"""Describes the exhibit at one moment. The control thread makes a new `Status` at each change."""

from dataclasses import dataclass, field
from enum import StrEnum

from controller.control.loop import Health
from controller.control.mover import Posture
from controller.motion.pace import Pace
from controller.puzzle import Move, Rules, State
from controller.show.events import Event
from controller.show.turns import Turn


class Phase(StrEnum):
    """What the show is doing. Scripts rely on these codes, and `Status.cause` says more."""

    STARTING = "starting"
    SETTING_UP = "setting-up"
    PLAYING = "playing"
    SOLVED = "solved"
    CHOOSING = "choosing"
    """Waiting for a visitor to tap two pegs."""
    YOUR_TURN = "your-turn"
    """The arm is parked, and a visitor may touch the disks until they press a button."""
    WAITING = "waiting"
    """The arm rests until a visitor asks for a game."""
    PAUSED = "paused"
    STOPPED = "stopped"
    """The cause is `button` or `door`."""
    HOLDING = "holding"
    """It holds for a `hand`, for the operator's `button` once that has gone, or for anybody's
    button when a game on the real board was `abandoned`."""
    COUNTDOWN = "countdown"
    NEEDS_HELP = "needs-help"
    NEEDS_GO_AHEAD = "needs-go-ahead"
    """The arm is `lost`, `blocked` or `failing`, and moves only once a person says that it may."""
    RESTING = "resting"
    """The cause is `heat`, `light` or `closed`."""
    OFFLINE = "offline"
    """The `arm` or the `camera` is away."""


class Mode(StrEnum):
    """Who chooses the moves."""

    ATTRACT = "attract"
    TAP = "tap"
    SCRAMBLE = "scramble"
    TURNS = "turns"
    LIST = "list"
    """The arm plays a visitor's list of moves. If that falls short, they go on by tapping."""

    @property
    def is_hands_on(self) -> bool:
        """Says whether the visitor moves the real disks."""
        return self in (Mode.SCRAMBLE, Mode.TURNS)


@dataclass(frozen=True)
class Help:
    """What a person is asked to put right."""

    cause: str
    """`off-peg`, `not-seated`, `illegal-stack`, `stuck`, `in-jaws`, `bumped`, `unreadable`, `quota`."""
    message: str
    disk: int | None = None
    peg: int | None = None
    """Where to put that disk."""
    seen: State | None = None
    """The disks that are on the pegs, if that is known. They may be out of order."""
    wanted: State | None = None
    """A position that would put it right."""
    command: str | None = None
    """What to run in a terminal if that does not help."""

    @property
    def may_be_misread(self) -> bool:
        """Says whether the board may be in order after all, so that the operator can say how."""
        return self.cause in ("unreadable", "off-peg", "not-seated", "illegal-stack")


@dataclass(frozen=True)
class Game:
    """The score of the game under way."""

    number: int = 0
    rules: Rules = Rules.CLASSIC
    goal_peg: int = 2
    moves: int = 0
    """The moves seen so far, whoever made them."""
    shortest: int = 0
    """The fewest moves from where the game began."""
    moves_left: int = 0
    tally: tuple[int, ...] = ()
    """How often each disk has moved, from disk 1."""
    can_undo: bool = False
    is_restoring: bool = False
    """The arm is building a fresh tower, or putting disturbed disks back for a list of moves."""


@dataclass(frozen=True)
class Status:
    """Everything that the page and the terminal show. It never changes, so any thread may read it."""

    phase: Phase = Phase.STARTING
    cause: str | None = None
    mode: Mode = Mode.ATTRACT
    state: State | None = None
    """The position as it was last seen."""
    pegs: int = 3
    game: Game = field(default_factory=Game)
    move: Move | None = None
    """The move under way."""
    hint: Move | None = None
    turn: Turn = field(default_factory=Turn)
    takes_taps: bool = False
    """The visitor is steering, so a move that is tapped while the arm is busy waits its turn."""
    taps: tuple[tuple[int, int], ...] = ()
    """The source and target pegs of the tapped moves that are waiting."""
    idle_left_s: int | None = None
    """Counts down the last seconds before a game in which nothing happens is ended."""
    finished_by_arm: bool = False
    """In a visitor's game, the arm has made a move that the visitor did not choose."""
    help: Help | None = None
    notice: str | None = None
    """Why the go-ahead is needed, and what the arm will then do."""
    countdown_s: int | None = None
    pausing: bool = False
    """The operator has asked for a pause, which begins at the next safe point."""
    posture: Posture = Posture.UNKNOWN
    rules_offered: tuple[Rules, ...] = tuple(Rules)
    """The rules that can be played with this many disks and pegs."""
    seconds_per_move: float | None = None
    pace: Pace = Pace.GENTLE
    hands_on_allowed: bool = False
    resumes_by_itself: bool = True
    health: Health = field(default_factory=Health)
    news: tuple[tuple[int, Event], ...] = ()
    """The last few events that were not routine, oldest first, each with a number that only grows."""

    @property
    def awaits_operator(self) -> bool:
        """Says whether the arm stays still until somebody presses a button, even after a restart.

        A stop has a latch of its own, and a lost arm finds that it is lost again.
        """
        if self.phase is Phase.HOLDING:
            return self.pausing or self.cause != "hand" or not self.resumes_by_itself
        return self.pausing or (self.phase is Phase.NEEDS_GO_AHEAD and self.cause != "lost")
