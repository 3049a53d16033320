"""The commands that visitors and the operator can give the show, and when each is taken."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from calibration.messages import Message
from controller.motion.pace import Pace
from controller.puzzle import IllegalMove, Move, Rules, State
from controller.show.status import Mode, Phase, Status


class VisitorButton(StrEnum):
    """A button that anybody may press."""

    DONE = "done"
    """The visitor's hands are clear, and it is the arm's turn."""
    WAKE = "wake"
    """Asks for a game. Works only while the show is waiting for a visitor."""
    HINT = "hint"
    UNDO = "undo"
    FINISH = "finish"
    JOIN = "join"
    """Joins the queue for a turn."""
    LEAVE = "leave"
    """Leaves the queue, or gives up a turn before choosing a game."""
    OPEN_JAWS = "open-jaws"
    """Works only while stopped."""


class OperatorButton(StrEnum):
    """A button on the operator's view."""

    START = "start"
    """Also carries on after a pause, or after a hand if the exhibit does not resume by itself."""
    PAUSE = "pause"
    """Pauses at the next safe point, which is usually the end of the move under way."""
    STEP = "step"
    PARK = "park"
    """Pauses, and takes the arm to rest."""
    CLEAR_STOP = "clear-stop"
    GO_AHEAD = "go-ahead"
    """All is well: the way is clear, what looks like a hand is none, or the help has been given."""
    DO_WITHOUT = "do-without"
    """The disk that help is wanted for has gone for good: play on with the rest."""
    END_GAME = "end-game"
    """Ends a visitor's game, or a turn that was only offered. The next in the queue gets a turn."""


@dataclass(frozen=True)
class VisitorList:
    """A visitor's list, as far as it is legal from the whole tower on A."""

    start: State
    moves: tuple[Move, ...]
    mistake: IllegalMove | None


@dataclass(frozen=True)
class Begin:
    """Begins a new game. `Mode.ATTRACT` ends a visitor's game."""

    mode: Mode
    rules: Rules = Rules.CLASSIC
    listed: VisitorList | None = None
    fresh_tower: bool = False
    """The arm first stacks all the disks on one peg. Otherwise play starts from where they are."""


@dataclass(frozen=True)
class Tap:
    """Asks the arm to move the top disk of one peg to another."""

    source: int
    target: int


@dataclass(frozen=True)
class FromVisitor:
    """A command that counts only if it is this visitor's turn. Any other is the station's own."""

    visitor: str
    command: VisitorButton | Begin | Tap


@dataclass(frozen=True)
class Adjust:
    """Changes the operator's settings. None leaves a setting as it is."""

    pace: Pace | None = None
    hands_on_allowed: bool | None = None
    resumes_by_itself: bool | None = None


@dataclass(frozen=True)
class TruePosition:
    """The operator's word on where the disks are, for a board that the camera has refused."""

    state: State


Command: TypeAlias = (
    VisitorButton | OperatorButton | Begin | Tap | FromVisitor | Adjust | TruePosition
)


_GAME_PHASES = (Phase.PLAYING, Phase.SOLVED, Phase.WAITING, Phase.CHOOSING, Phase.YOUR_TURN)


def disk_trouble(error: OSError) -> str:
    """Gives the words for a data folder that cannot be written."""
    return Message(
        "This computer cannot save anything in its data folder ({reason}). Call whoever looks "
        "after it.",
        reason=error.strerror,
    )


def may_send(sent: FromVisitor, status: Status) -> bool:
    """Says whether a visitor's command would leave everybody else's game alone."""
    # A game that was abandoned is nobody's, and whoever stands at the board may say that it is clear.
    is_all_clear = sent.command is VisitorButton.DONE and status.cause == "abandoned"
    is_queueing = sent.command in (VisitorButton.JOIN, VisitorButton.LEAVE)
    return is_all_clear or is_queueing or status.turn.admits(sent.visitor)


def may_begin_game(status: Status) -> bool:
    """Says whether a game can be begun."""
    return status.phase in (*_GAME_PHASES, Phase.COUNTDOWN) or status.cause == "abandoned"


def takes_taps(status: Status) -> bool:
    """Says whether a visitor may tap a move now."""
    return status.phase is Phase.CHOOSING or (status.phase is Phase.PLAYING and status.takes_taps)


def fits(command: Command, status: Status) -> bool:
    """Says whether the show takes this command now, or would drop it."""
    match command:
        case FromVisitor():
            return fits(command.command, status)
        case Begin(mode, rules):
            allowed = status.hands_on_allowed or not mode.is_hands_on
            return may_begin_game(status) and allowed and rules in status.rules_offered
        case Tap():
            return takes_taps(status)
        case VisitorButton.WAKE:
            return status.phase is Phase.WAITING
        case VisitorButton.FINISH:
            return status.phase in _GAME_PHASES and status.mode is not Mode.ATTRACT
        case OperatorButton.END_GAME:
            return status.mode is not Mode.ATTRACT or status.turn.player is not None
        case OperatorButton.CLEAR_STOP:
            return status.phase is Phase.STOPPED
    return True
