"""What the page needs from whatever it shows."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

from controller.control.board_reader import Sight
from controller.control.interlock import Stop
from controller.show.commands import Command
from controller.show.status import Status
from controller.vision.board import Board
from controller.vision.reading import Image


class SimControls(Protocol):
    """For any thread. Nothing waits: each action is done at the world's next step, if it can be."""

    @property
    def faults(self) -> Sequence[str]: ...

    @property
    def stacks(self) -> tuple[tuple[int, ...], ...]:
        """What is really seated, for the page to draw. The show must never be told."""

    @property
    def viewpoints(self) -> Sequence[str]:
        """The names of the places that `picture` can look from, besides the camera's."""

    @property
    def camera_box(self) -> tuple[float, float, float, float]:
        """Where the camera's own frame lies within `picture`."""

    def strike(self, fault: str) -> None:
        """At once, or at the next grip if it needs a disk in the jaws. Refuses an unknown name."""

    def move_disk(self, source: int, target: int, *, keeps_order: bool = False) -> None:
        """Moves the top disk, unless the arm is at work on either peg.

        With `keeps_order`, it also does nothing if the disk would land on a smaller one.
        """

    def put_right(self) -> None:
        """Picks up stray disks, sorts the stacks, and clears the way for an arm that is lost."""

    def set_door(self, is_open: bool) -> None: ...

    def picture(self, viewpoint: str | None = None) -> Image:
        """The station as it is now, for an audience. The controller's camera knows nothing of it."""


ReportFormat: TypeAlias = Literal["html", "csv", "zip"]


class Backend(Protocol):
    """For any thread. Only `picture`, `checks`, `report` and `send` may take a moment."""

    @property
    def stop(self) -> Stop: ...

    @property
    def status(self) -> Status: ...

    @property
    def needs_setup(self) -> bool:
        """There is no rig to play with, or the set-up is under way."""

    @property
    def is_simulated(self) -> bool: ...

    @property
    def controls(self) -> SimControls | None:
        """While a simulated station is in play."""

    @property
    def seen(self) -> tuple[Board, Sight] | None:
        """The last look, with the board that read it."""

    @property
    def notices(self) -> Sequence[str]:
        """For the operator alone, since they may name files and addresses. The latest is first."""

    @property
    def installed(self) -> Mapping[str, Any]:
        """What the technician has set that every page needs, and today's scores. Anybody may read it."""

    def send(self, command: Command) -> None: ...

    def picture(self) -> Image | None:
        """Returns the real camera's latest frame. The simulator's comes from `controls`."""

    def checks(self) -> Sequence[Mapping[str, Any]]: ...

    def report(self, form: ReportFormat, language: str) -> bytes: ...
