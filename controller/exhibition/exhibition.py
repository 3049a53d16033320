"""Runs play and set-up in turn on the control thread, and is the backend of their page."""

import threading
import traceback
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from calibration.errors import RigError
from calibration.files import stop_latch_path
from calibration.messages import Message, sentences
from controller.control.board_reader import Sight
from controller.control.interlock import Stop
from controller.control.latch import Latch
from controller.doctor.running import examine_running
from controller.errors import DeviceError, InputError
from controller.exhibition.sources import NoRigError, SimulatedSource, StationSource
from controller.journal.command_log import log_error
from controller.journal.recorder import Journal
from controller.journal.report.exports import export
from controller.motion.pace import Pace
from controller.show.commands import Adjust, Command, OperatorButton, VisitorButton
from controller.show.events import Event, Kind
from controller.show.exhibit import Exhibit
from controller.show.status import Phase, Status
from controller.station import journalling
from controller.station.build_show import ready_exhibit
from controller.station.keep_awake import kept_awake
from controller.station.station import Station
from controller.technician import routes as technician_routes
from controller.technician.repeating import repeating
from controller.technician.services import Services
from controller.vision.board import Board
from controller.vision.camera import Camera
from controller.vision.capture.live import LiveCamera
from controller.vision.reading import Image
from controller.web import setup_routes
from controller.web.access.pin import Gate
from controller.web.app import exhibit_app
from controller.web.backend import ReportFormat, SimControls
from controller.web.routes import lesson_routes, list_routes
from controller.web.setup_prompter import SetupPrompter
from firmware_protocol.errors import LinkError

_NOTICES_KEPT = 6
_POLL_S = 0.1
_OLDEST_PICTURE_S = 1.5
_RIG_KEYS = {"hands_on_allowed": "hands_on"}


@dataclass(frozen=True)
class _Running:
    station: Station
    exhibit: Exhibit
    journal: Journal


class Exhibition:
    """Runs the show until it is closed, and makes way whenever the operator asks for the set-up.

    Call `run` on the control thread. The other methods are the page's `Backend`, for any thread.
    """

    def __init__(
        self,
        source: StationSource,
        say: Callable[[str], None],
        pace: Pace | None = None,
        journal_file: Path | None = None,
    ) -> None:
        folder = source.folder
        self.stop = Stop(folder and folder / stop_latch_path().name)
        self._pause_latch = Latch(folder and folder / "paused")
        self.is_simulated = isinstance(source, SimulatedSource)
        self.needs_setup = False
        self.notices: Sequence[str] = ()
        self._source = source
        self._say = say
        self._journal_file = journal_file
        self._choices: dict[str, Any] = {"pace": pace} if pace else {}
        self._choosing = threading.Lock()
        self._setup = SetupPrompter()
        self._closed = threading.Event()
        self._running: _Running | None = None
        self._camera: Camera | None = None
        self._idle_commands: deque[Command] = deque(maxlen=8)
        rig_path = None if isinstance(source, SimulatedSource) else source.rig_path
        self.services = Services(self, folder, rig_path, journal_file)

    def app(self, gate: Gate, listening_on: str = "localhost") -> FastAPI:
        """Returns the web app that serves this exhibition's page."""
        routers = [lesson_routes.router, list_routes.router(self), setup_routes.router(self._setup)]
        routers.append(technician_routes.router(self.services))
        return exhibit_app(self, gate, routers, listening_on)

    def run(self) -> None:
        """Plays, or sets the station up, until `close` is called."""
        with self.services.running():
            self._take_turns()

    def _take_turns(self) -> None:
        while not self._closed.is_set():
            self.services.jobs.carry_out()
            if self._setup.wanted.is_set():
                self._set_up()
                continue
            try:
                self._play()
            except RigError as problem:
                if self.is_simulated and not isinstance(problem, NoRigError):
                    raise  # A mistake in the options, which no set-up can cure.
                self._note(str(problem), *getattr(problem, "__notes__", ()))
                if not isinstance(problem, NoRigError):
                    self._setup.give_reason(str(problem))
                self._await_operator()
                self._setup.give_reason(None)
            except Exception as surprise:
                if self.is_simulated or isinstance(surprise, InputError):
                    raise
                self._hold_after_fault(surprise)

    def close(self) -> None:
        """Makes `run` return, once the arm is parked."""
        self._closed.set()
        self._setup.close()

    @property
    def status(self) -> Status:
        if running := self._running:
            return running.exhibit.status
        if self.stop.pressed:
            return Status(Phase.STOPPED, "button")
        return Status(Phase.SETTING_UP if self.needs_setup else Phase.STARTING)

    @property
    def is_open(self) -> bool:
        return running.exhibit.is_open if (running := self._running) else True

    @property
    def is_being_set_up(self) -> bool:
        return self._setup.wanted.is_set()

    @property
    def installed(self) -> Mapping[str, Any]:
        return self.services.installation.for_visitors()

    def forget_choices(self) -> None:
        """Lets the rig file decide the operator's settings again."""
        with self._choosing:
            self._choices = {}

    @property
    def _must_leave_play(self) -> bool:
        """Says whether something other than play wants the control thread."""
        return self._closed.is_set() or self.is_being_set_up or self.services.jobs.is_wanted

    @property
    def is_mat(self) -> bool:
        puzzle = running.station.rig_file.rig.puzzle if (running := self._running) else None
        return bool(puzzle and puzzle.mat)

    @property
    def controls(self) -> SimControls | None:
        return running.station.controls if (running := self._running) else None

    @property
    def seen(self) -> tuple[Board, Sight] | None:
        running = self._running
        sight = running.exhibit.sight if running else None
        return (running.exhibit.board, sight) if running and sight else None

    def send(self, command: Command) -> None:
        if running := self._running:
            running.exhibit.send(command)
        elif command is OperatorButton.CLEAR_STOP:
            self.stop.clear()
        else:
            self._idle_commands.append(command)
            if command is VisitorButton.OPEN_JAWS and self.stop.pressed:
                self._setup.leave()  # The stop's own test would keep the arm until it was cleared.
        if isinstance(command, Adjust):
            chosen = {key: value for key, value in asdict(command).items() if value is not None}
            with self._choosing:
                self._choices |= chosen
                self._source.keep_settings({_RIG_KEYS.get(k, k): v for k, v in chosen.items()})

    def picture(self) -> Image | None:
        running, camera = self._running, self._camera
        if running and isinstance(camera, LiveCamera):
            return camera.frame_after(running.station.clock.now_s() - _OLDEST_PICTURE_S)
        # Files that stand in for a camera can be read by only one thread.
        return seen[1].frame if (seen := self.seen) else None

    def checks(self) -> Sequence[Mapping[str, Any]]:
        if (running := self._running) is None:
            if self.needs_setup:
                raise InputError(Message("The exhibit is not running. Finish the set-up first."))
            if self.stop.pressed:
                raise InputError(Message("Clear the stop, and press the button again."))
            raise InputError(Message("The exhibit is still starting. Check again in a moment."))
        found = examine_running(running.station, running.exhibit, running.journal)
        return [check.for_page() for check in found]

    def report(self, form: ReportFormat, language: str) -> bytes:
        places = self.services.places
        if running := self._running:
            running.journal.flush()
        return export(
            running.journal.path if running else places.journal, form, language, places.rig
        )

    def _set_up(self) -> None:
        # Afterwards the operator's hands may still be among the pegs.
        self.needs_setup = True
        self._pause_latch.set()
        self._idle_commands.clear()
        try:
            self._source.set_up(self._setup, self.stop)
        except (RigError, InputError) as problem:
            self._setup.finish({"kind": "trouble", "message": str(problem)})
        finally:
            self._setup.wanted.clear()
        if VisitorButton.OPEN_JAWS in self._idle_commands.copy():
            self._open_jaws()

    def _play(self) -> None:
        with (
            self._open_station() as station,
            journalling.journalled(
                station, self._journal_file, self._hear, self._source.folder
            ) as journal,
            kept_awake(station, journal, screen=True),
        ):
            try:
                installation = self.services.installation
                exhibit = ready_exhibit(
                    station,
                    Pace(station.rig_file.rig.exhibit.pace),
                    journal,
                    self._pause_latch,
                    waits_for_visitor=lambda: installation.waits_for_visitor,
                    is_opened_by_staff=lambda: installation.is_opened_by_staff,
                )
                exhibit.send(Adjust(**self._choices))
                self._running, self.needs_setup = _Running(station, exhibit, journal), False
                with repeating(self._leave_play_if_asked, _POLL_S):
                    exhibit.run()
            except InputError as problem:  # Such as a taught picture that has gone.
                raise RigError(
                    sentences(str(problem), *getattr(problem, "__notes__", ()))
                ) from None
            finally:
                self._running = self._camera = None

    def _open_station(self) -> Station:
        station = self._source.open_station()

        def open_and_keep() -> Camera:
            camera = self._camera = station.open_camera()
            return camera

        # The page's stop button outlives each station.
        return replace(station, stop=self.stop, open_camera=open_and_keep)

    def _leave_play_if_asked(self) -> None:
        if self._must_leave_play and (running := self._running):
            running.exhibit.close()

    def _await_operator(self) -> None:
        """Waits for the operator to set the station up, or to mend it otherwise and press Start."""
        self.needs_setup = True
        self._idle_commands.clear()
        while not (self._closed.wait(_POLL_S) or self._must_leave_play):
            command = self._idle_commands.popleft() if self._idle_commands else None
            if command is OperatorButton.START:
                with suppress(OSError):  # Then the show starts paused, and says why.
                    self._pause_latch.clear()
                return
            if command is VisitorButton.OPEN_JAWS:
                self._open_jaws()

    def _hold_after_fault(self, surprise: Exception) -> None:
        """Latches the stop and keeps the page up, after a fault that nothing foresaw."""
        self.stop.press()
        log_error(surprise)
        self._say("".join(traceback.format_exception(surprise)))
        self._note(
            Message(
                "The show failed unexpectedly ({error}). Clear the stop, and press Start. "
                "Please report this, with the support bundle.",
                error=repr(surprise),
            )
        )
        self._pause_latch.set()
        self._idle_commands.clear()
        while self.stop.pressed and not self._closed.wait(_POLL_S):
            self.services.jobs.carry_out()
            if self._idle_commands and self._idle_commands.popleft() is VisitorButton.OPEN_JAWS:
                self._open_jaws()

    def _open_jaws(self) -> None:
        try:
            if self.stop.pressed:
                self._source.open_jaws()
        except (RigError, InputError, DeviceError, LinkError) as problem:
            self._note(Message("The jaws could not be opened. {error}", error=problem))

    def _hear(self, event: Event) -> None:
        self.services.installation.scoreboard.hear(event)
        if Kind.NOTICE in event.kinds:
            self._note(event.message)

    def _note(self, message: str, *for_terminal: str) -> None:
        notice = Message("{time} · {text}", time=f"{datetime.now():%H:%M}", text=message)
        self.notices = (notice, *self.notices[: _NOTICES_KEPT - 1])
        self._say(" ".join([notice, *for_terminal]))
