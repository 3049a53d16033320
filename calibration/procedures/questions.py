"""What a procedure can ask of a person, or tell them.

A procedure holds no prompts and no devices. It yields these and the requests in `arm_requests`,
and is sent the answers, so that a terminal, a page and a simulated person can all carry it out.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

_Request = TypeVar("_Request")
_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class Question:
    """Something that is put to a person. It carries the facts that every prompter needs."""

    may_go_back: bool = field(default=False, compare=False)
    """Whether it may be answered with `Undo`, to go back to an earlier step of the set-up."""
    drawing: str | None = field(default=None, repr=False)
    """An SVG picture of what is asked for."""
    needs_answer: ClassVar[bool] = True
    needs_hands: ClassVar[bool] = True
    """Whether it is done at the arm or the board. In a rehearsal the simulated person does it."""
    steps: ClassVar[tuple[float, ...]] = ()
    """The sizes of step that the person may steer by, in millimetres or degrees."""

    if TYPE_CHECKING:

        @property
        def text(self) -> str: ...

    @property
    def kind(self) -> str:
        """Names the controls that answer it, on the page and at the terminal."""
        return "confirm"


class Undo:
    """The answer that takes back the one before."""


@dataclass(frozen=True)
class Notice(Question):
    """Something that the person is told, and need not answer."""

    text: str
    needs_answer = needs_hands = False


@dataclass(frozen=True)
class Heading(Notice):
    """Announces a stage of the set-up, or a part of one."""

    stage: int = 0
    stages: int = 0
    """Both are 0 for a heading within a stage."""


@dataclass(frozen=True)
class Say(Notice):
    """Tells the person something, or warns them."""

    warns: bool = False


@dataclass(frozen=True)
class Progress(Notice):
    """Shows a line that the next one replaces. The question before it still awaits its answer."""


@dataclass(frozen=True)
class Display(Notice):
    """Shows the person a picture."""

    picture: Path


@dataclass(frozen=True)
class Choose(Question):
    """Asks for one of the keys of `options`. The first is the usual choice, and never a harmful one."""

    topic: str
    text: str
    options: Mapping[str, str]
    kind, needs_hands = "choose", False


@dataclass(frozen=True)
class Write(Question):
    """Asks for a line of text. An empty answer stands for `usual`."""

    topic: str
    text: str
    usual: str = ""
    kind, needs_hands = "write", False


@dataclass(frozen=True)
class Blank:
    """One line of a `Form`. With `options`, it is filled in with one of their keys."""

    key: str
    label: str
    usual: str = ""
    options: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Form(Question):
    """Asks for several texts at once, and gives them by key when `problems` finds nothing wrong."""

    text: str
    blanks: Sequence[Blank]
    problems: Callable[[Mapping[str, str]], Mapping[str, str]]
    """Says what is wrong with each blank, from the texts so far."""
    numbers: Callable[[Mapping[str, str]], Mapping[str, Any]]
    """Reads the texts that can be read, for the drawing that follows the typing."""
    kind, needs_hands = "form", False


@dataclass(frozen=True)
class Confirm(Question):
    """Waits until the person says that they are ready."""

    text: str


@dataclass(frozen=True)
class HandOver(Question):
    """Asks for a disk or a ring to be held in the open jaws.

    It must lie level when the gripper is at `pitch_deg`, or at its present pitch if that is None.
    """

    text: str
    diameter_mm: float
    pitch_deg: float | None


@dataclass(frozen=True)
class TakeBack(Confirm):
    """Asks for the disk or the ring to be taken out of the open jaws."""


@dataclass(frozen=True)
class StackUp(Confirm):
    """Asks for all of this many disks but the smallest to be stacked with care on the mat's place A."""

    disks: int


@dataclass(frozen=True)
class Guide(Question):
    """Asks for the limp arm to be led to a peg, or to rest if `peg` is None, and held still."""

    text: str
    peg: int | None
    height_mm: float = 0.0
    side: int = 0
    """For a loose disk: pressed away from the arm (1) or towards it (-1)."""
    kind = "guide"


@dataclass(frozen=True)
class Nudge(Question):
    """Asks how far to move the disk (x, y, z in millimetres). The answer None accepts its place.

    On a mat, the height is counted from the top of whatever stands on the place.
    """

    text: str
    peg: int
    height_mm: float
    kind, needs_hands = "jog", False
    steps: ClassVar[tuple[float, ...]] = (0.2, 1.0, 3.0)


@dataclass(frozen=True)
class Jog(Nudge):
    """A nudge in free air, where long steps are safe."""

    steps = (*Nudge.steps, 10.0)


@dataclass(frozen=True)
class Level(Question):
    """Asks how far to turn the gripper, in degrees: (unused, clockwise, up). None accepts it."""

    text: str
    kind, needs_hands, steps = "level", False, Jog.steps


class Job(Enum):
    """The things that a `Chore` can ask a person to do."""

    UNPLUG_USB = auto()
    PLUG_USB = auto()
    PLUG_ONE_SERVO = auto()
    PLUG_EVERY_SERVO = auto()
    SUPPORT = auto()
    HOLD_MIDDLE = auto()
    SWEEP = auto()
    TURN_JOINT = auto()
    FOLD = auto()
    PRESS_STOP = auto()
    CLEAR_PEGS = auto()
    STACK_TOWER = auto()


@dataclass(frozen=True)
class Chore(Question):
    """Asks the person to do a job by hand. `joint` is for the jobs that concern one joint."""

    job: Job
    text: str
    joint: int = 0

    @property
    def kind(self) -> str:
        """Names its controls. A turned joint or a pressed stop is noticed, so those need no button."""
        return {Job.TURN_JOINT: "noticed", Job.PRESS_STOP: "press-stop"}.get(self.job, "confirm")


Dialogue: TypeAlias = Generator[Question, Any, _Result]
"""A procedure that needs only the person."""


def run(
    procedure: Generator[_Request, Any, _Result], fulfil: Callable[[_Request], object]
) -> _Result:
    """Carries a procedure out, by sending it what `fulfil` makes of each of its requests."""
    answer: object = None
    while True:
        try:
            request = procedure.send(answer)
        except StopIteration as finished:
            result: _Result = finished.value
            return result
        answer = fulfil(request)
