"""Shows a script's simulated arm on the exhibition's page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from calibration.messages import Message
from controller.cli import desktop
from controller.control.board_reader import Sight
from controller.errors import InputError
from controller.robot.control_thread import ControlThread
from controller.show.commands import Command, FromVisitor
from controller.show.status import Status
from controller.vision.board import Board
from controller.web.access.pin import Gate
from controller.web.app import exhibit_app
from controller.web.backend import ReportFormat
from controller.web.routes import lesson_routes
from controller.web.serving import Address, served, url_of

_ONLY_WATCHES = Message("A program is driving this arm, so the page can only watch it and stop it.")


@contextmanager
def shown_on_page(control: ControlThread) -> Iterator[str]:
    """Serves the page to this computer alone, opens it in a browser, and gives its address."""
    app = exhibit_app(_ScriptBackend(control), Gate(None), [lesson_routes.router])
    with Address("127.0.0.1", 0).listen() as listener, served(app, listener):
        desktop.open_on_desktop(url := url_of(listener))
        yield url


class _ScriptBackend:
    needs_setup = False
    is_simulated = True
    notices: Sequence[str] = ()

    def __init__(self, control: ControlThread) -> None:
        self._session = control.session
        self.stop = control.station.stop
        self.installed: Mapping[str, Any] = {}
        self.controls = control.station.controls
        puzzle = control.station.rig_file.rig.puzzle
        self.is_mat = bool(puzzle and puzzle.mat)

    @property
    def status(self) -> Status:
        return self._session.publisher.status

    @property
    def seen(self) -> tuple[Board, Sight] | None:
        reader = self._session.reader
        return (reader.board, reader.sight) if reader.sight else None

    def send(self, command: Command) -> None:
        if isinstance(command, FromVisitor):
            raise InputError(_ONLY_WATCHES)
        self._session.commands.send(command)

    def picture(self) -> None:
        return None

    def checks(self) -> Sequence[Mapping[str, Any]]:
        return ()

    def report(self, form: ReportFormat, language: str) -> bytes:
        raise InputError(_ONLY_WATCHES)
