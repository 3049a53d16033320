"""What a procedure can ask of an SO-101 and its camera.

Each request is answered with the joints' readings once it is done, unless it says otherwise.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from calibration.geometry import Image, Vector
from calibration.procedures.questions import Chore, Question, Say
from calibration.so101.layout import Layout


@dataclass(frozen=True)
class SetJaw:
    """Asks the arm to hold its pose, and to move only the jaw."""

    jaw_deg: float


@dataclass(frozen=True)
class ReadJoints:
    """Asks for the joints' readings. Nothing moves, and no time passes."""


@dataclass(frozen=True)
class GoLimp:
    """Asks for the servos' torque to be switched off, except for the jaw's if `keep_grip` is set."""

    keep_grip: bool


@dataclass(frozen=True)
class Present:
    """Asks the arm to bring its fingertips to a height on a peg's axis, arriving as it does in play."""

    layout: Layout
    peg: int
    height_mm: float
    diameter_mm: float


@dataclass(frozen=True)
class Park:
    """Asks the arm to go to its rest pose."""

    layout: Layout


@dataclass(frozen=True)
class MoveTo:
    """Asks the arm to go to a pose, directly or over a layout's pegs. The jaw stays as it is."""

    joints_deg: Vector
    over: Layout | None = None


@dataclass(frozen=True)
class WatchTurn:
    """Asks the person to turn a joint. Once one has gone far, the answer is how far each has turned."""

    chore: Chore


@dataclass(frozen=True)
class TryStop:
    """Asks the person to press the stop while the jaw moves. The answer is whether they did."""

    chore: Chore
    before_clearing: Question


@dataclass(frozen=True)
class ShowMarker:
    """Asks the arm to go to a pose above the pegs, with its play taken up as on the way down a peg."""

    layout: Layout
    joints_deg: Vector


@dataclass(frozen=True)
class Photograph:
    """Asks for a picture with the arm still. The answer is a `Snapshot`."""


@dataclass(frozen=True)
class Snapshot:
    """A picture, with the joints' readings when it was taken."""

    image: Image
    joints_deg: Vector


@dataclass(frozen=True)
class Compute:
    """Asks for a slow job to be run while the arm stays guarded. The answer is what the job returns."""

    job: Callable[[], object]


@dataclass(frozen=True)
class Pinch:
    """Asks the jaws to close on where disk 1 would be at that level, and to open again."""

    layout: Layout
    peg: int
    level: int
    squeeze_deg: float


ArmRequest: TypeAlias = SetJaw | ReadJoints | GoLimp | Present | Park | MoveTo | WatchTurn | TryStop
UnattendedRequest: TypeAlias = ShowMarker | Photograph | Compute | Pinch | Park | Say

_Result = TypeVar("_Result")
JointProcedure: TypeAlias = Generator[Question | ArmRequest, Any, _Result]
"""A procedure in which a person takes part."""
Unattended: TypeAlias = Generator[UnattendedRequest, Any, _Result]
