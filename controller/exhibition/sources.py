"""Opens the station that an exhibition runs on, which is either real or simulated."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from calibration.errors import RigError
from calibration.files import home_folder
from calibration.messages import Message
from calibration.rig.file import RigFile
from controller.control.interlock import Stop
from controller.setup.from_page import set_up_from_page
from controller.simulation.rehearsal import rehearse_from_page
from controller.simulation.scenario import Scenario
from controller.simulation.station import simulated_station
from controller.station.arm_families import family_of
from controller.station.real import overridden, real_station
from controller.station.station import Station
from controller.web.setup_prompter import SetupPrompter

_OPENING_TICKS = 50


class NoRigError(RigError):
    """Says that the station has never been set up."""


@dataclass
class RealSource:
    """Opens and sets up the station that a rig file describes."""

    rig_path: Path
    port: str | None = None
    camera: str | None = None

    @property
    def folder(self) -> Path:
        """Returns the folder in which the stop, the pause and the journal are kept."""
        return home_folder()

    def open_station(self) -> Station:
        """Reads the rig file afresh, and returns its station. Raises `RigError` if it will not do."""
        if not self.rig_path.exists():
            raise NoRigError(Message("This station has not been set up yet."))
        return real_station(RigFile.load(self.rig_path), self.port, self.camera)

    def set_up(self, prompter: SetupPrompter, stop: Stop) -> None:
        """Runs the guided set-up, with the page asking its questions."""
        rig_file = overridden(
            RigFile.load_or_begin(self.rig_path, even_if_damaged=True), self.port, self.camera
        )
        if set_up_from_page(prompter, rig_file, stop):
            self.port = self.camera = None  # The rig now names the devices that were set up.

    def open_jaws(self) -> None:
        """Opens the jaws of an arm that was stopped while no show was running."""
        with self.open_station() as station:
            loop = family_of(station.rig_file.rig).connect(station)
            loop.open_jaws()
            for _ in range(_OPENING_TICKS):
                loop.tick_while_stopped()

    def keep_settings(self, settings: dict[str, Any]) -> None:
        """Saves the operator's settings in the rig file."""
        # Read afresh, so that neither an edit by hand is lost nor --port and --camera are kept.
        saved = RigFile.load(self.rig_path)
        changed = saved.changed({"exhibit": settings})
        if changed.rig.exhibit != saved.rig.exhibit:
            changed.save()


@dataclass
class SimulatedSource:
    """Opens a simulated station, and never touches the user's rig, stop or journal."""

    scenario: Scenario
    folder: Path | None = field(default=None, kw_only=True)
    """Where it keeps a stop, a pause and a journal of its own. Without one, it keeps nothing."""

    def open_station(self) -> Station:
        if self.scenario.factory:
            raise NoRigError(
                Message("This simulated arm is fresh from the factory. Set the station up.")
            )
        return simulated_station(self.scenario)

    def set_up(self, prompter: SetupPrompter, stop: Stop) -> None:
        if rehearse_from_page(prompter, self.scenario, stop):
            self.scenario = replace(self.scenario, factory=False)

    def open_jaws(self) -> None:
        """Does nothing, since a rehearsal's arm has gone with its station."""

    def keep_settings(self, settings: dict[str, Any]) -> None:
        """Keeps nothing, since a simulated rig is made afresh at each start."""


StationSource: TypeAlias = RealSource | SimulatedSource
