"""Says what the page needs from the show and the simulator behind it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

from controller.control.board_reader import Sight
from controller.control.interlock import Stop
from controller.show.commands import Command
from controller.show.status import Status
from controller.vision.board import Board
from controller.vision.reading import Image


class SimControls(Protocol):
    """Lets the page meddle with the simulator, from any thread.

    Nothing waits. Each action is done at the world's next step, if it can be.
    """

    @property
    def faults(self) -> Sequence[str]: ...

    @property
    def stacks(self) -> tuple[tuple[int, ...], ...]:
        """Returns what is really seated, for the page to draw. The show must never be told."""

    @property
    def viewpoints(self) -> Sequence[str]:
        """Names the places that `picture` can look from, besides the camera's."""

    @property
    def camera_box(self) -> tuple[float, float, float, float]:
        """Returns the left, top, width and height of the camera's own frame within `picture`."""

    def strike(self, fault: str) -> None:
        """Causes the named fault, at once or at the next grip. It refuses an unknown name."""

    def move_disk(self, source: int, target: int, *, keeps_order: bool = False) -> None:
        """Moves the top disk, unless the arm is at work on either peg.

        With `keeps_order`, it also does nothing if the disk would land on a smaller one.
        """

    def put_right(self) -> None:
        """Picks up stray disks, sorts the stacks, and clears the way for an arm that is lost."""

    def set_door(self, is_open: bool) -> None: ...

    def picture(self, viewpoint: str | None = None) -> Image:
        """Draws the station for an audience. The controller's camera knows nothing of it."""


ReportFormat: TypeAlias = Literal["html", "csv", "zip"]


class Backend(Protocol):
    """Connects the page to a show, from any thread. Its properties must answer at once."""

    @property
    def stop(self) -> Stop: ...

    @property
    def status(self) -> Status: ...

    @property
    def needs_setup(self) -> bool:
        """Says whether there is no rig to play with, or the set-up is under way."""

    @property
    def is_simulated(self) -> bool: ...

    @property
    def is_mat(self) -> bool:
        """Says whether the disks stand on the paper mat, which has no pegs."""

    @property
    def controls(self) -> SimControls | None:
        """Returns the simulator's controls while a simulated station is in play."""

    @property
    def seen(self) -> tuple[Board, Sight] | None:
        """Returns the last look, with the board that read it."""

    @property
    def notices(self) -> Sequence[str]:
        """Lists the notices, latest first. They may name files, so only the operator sees them."""

    @property
    def installed(self) -> Mapping[str, Any]:
        """Returns the public part of the technician's settings, and today's scores."""

    def send(self, command: Command) -> None:
        """Passes a command to the show."""

    def picture(self) -> Image | None:
        """Returns the real camera's latest frame. The simulator's comes from `controls`."""

    def checks(self) -> Sequence[Mapping[str, Any]]:
        """Checks the station, and returns each result as the page shows it."""

    def report(self, form: ReportFormat, language: str) -> bytes:
        """Returns the latest day's report, spreadsheet or support bundle."""
