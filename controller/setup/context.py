"""What a set-up needs before there is a rig to make a station from: real, or simulated."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from calibration.files import stop_latch_path
from calibration.kit.sheets import PAPERS, mat_sheet
from calibration.messages import Message, sentences
from calibration.procedures import pose_drawings
from calibration.procedures.questions import Chore, Dialogue, Display, Job, Question, Say, Undo, run
from calibration.rig.file import RigFile, write_file
from calibration.rig.schema import PegClicks, SetupProgress, is_taught, required
from calibration.rig.store import RigStore
from controller.control.interlock import Stop
from controller.prompter import Interview, Prompter
from controller.station.real import real_station
from controller.station.station import Station, fresh_frame
from controller.vision.capture.devices import list_cameras
from controller.vision.capture.pictures import write_picture
from controller.vision.reading import Image
from firmware_protocol.clock import Clock, WallClock
from firmware_protocol.link import UsbPort, usb_ports

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class SetupDevices:
    """The clock, the stop and the ways to find and open devices, which a set-up is given."""

    clock: Clock
    stop: Stop
    station_for: Callable[[RigFile], Station]
    usb_ports: Callable[[], Sequence[UsbPort]]
    webcams: Callable[[], Mapping[str, str]]
    """Gives each webcam's name, by its source."""
    click_pegs: Callable[[Image, int], list[PegClicks]]

    def interview(self, prompter: Prompter) -> Interview:
        return Interview(prompter, self.clock, self.stop)


def real_devices(click_pegs: Callable[[Image, int], list[PegClicks]]) -> SetupDevices:
    stop = Stop(stop_latch_path())
    return SetupDevices(
        WallClock(),
        stop,
        lambda rig_file: replace(real_station(rig_file), stop=stop),
        usb_ports,
        lambda: {webcam.identity: webcam.name for webcam in list_cameras()},
        click_pegs,
    )


class BackError(Exception):
    """The person has asked to go back."""


class SetupContext:
    """What every step needs: the devices, the person, and the rig as far as it has come."""

    def __init__(self, devices: SetupDevices, prompter: Prompter, rig_file: RigFile) -> None:
        self.devices = devices
        self.prompter = prompter
        self.store = RigStore(rig_file)
        self.rig_file = self.store.resume()
        self.kept_open = ExitStack()
        """What stays open from one step to the next."""
        self.has_step_before = False
        self.answers = 0
        """How many questions of the present step have been answered."""

    @property
    def progress(self) -> SetupProgress:
        """Gives the record of finished steps. Without one, an arm or camera in the rig counts as chosen."""
        rig = self.rig_file.rig
        # With only a port, as from --port, the model is no more than the default.
        named = {"arm": rig.arm and "model" in rig.arm.model_fields_set, "camera": rig.camera}
        return rig.setup or SetupProgress(done=[step for step in named if named[step]])

    @property
    def is_on_mat(self) -> bool:
        return required(self.rig_file.rig.puzzle, "puzzle").mat

    def is_done(self, step: str) -> bool:
        """Says whether a step is finished. Once the pegs are taught, every earlier step counts as that."""
        return step in self.progress.done or is_taught(self.rig_file.rig)

    def finish(self, step: str, rig_file: RigFile | None = None) -> None:
        """Saves the rig with this step marked as finished."""
        done = [*(earlier for earlier in self.progress.done if earlier != step), step]
        self.save((rig_file or self.rig_file).changed({"setup": {"done": done}}))

    def note(self, **progress: Any) -> None:
        """Changes the record of progress. It is saved with the next step."""
        self.rig_file = self.rig_file.changed({"setup": {"done": self.progress.done, **progress}})

    def undo(self, *steps: str) -> None:
        """Marks these steps as not finished."""
        self.note(done=[step for step in self.progress.done if step not in steps])

    def ask(self, question: Question) -> Any:
        """Puts a question while no arm is being driven. Raises `BackError` if it is answered so."""
        may_go_back = question.needs_answer and (self.has_step_before or self.answers > 0)
        interview = self.devices.interview(self.prompter)
        if isinstance(answer := interview.ask(replace(question, may_go_back=may_go_back)), Undo):
            raise BackError
        self.answers += question.needs_answer
        return answer

    def hold(self, dialogue: Dialogue[_Result]) -> _Result:
        """Carries out a dialogue with the person, and gives its result."""
        return run(dialogue, self.ask)

    def warn(self, text: str) -> None:
        self.ask(Say(text, warns=True))

    def say(self, text: str) -> None:
        self.ask(Say(text))

    def show(self, text: str, name: str, picture: Image) -> None:
        """Saves a picture beside the rig, and shows it to the person."""
        write_picture(path := self._beside_rig(f"{name}.png"), picture)
        self.ask(Display(text, path))

    def offer_mat(self) -> None:
        """Writes the mat beside the rig for each size of paper, and gives the person the files."""
        for paper in PAPERS:
            write_file(path := self._beside_rig(f"mat-{paper}.pdf"), mat_sheet(paper))
            self.ask(Display(Message("The mat to print on {paper}", paper=paper.title()), path))

    def _beside_rig(self, name: str) -> Path:
        return self.rig_file.path.with_name(f"{self.rig_file.path.stem}-{name}")

    def stack_tower(self, and_also: str) -> None:
        """Asks the person to stack the disks on A. `and_also` is a further sentence for them."""
        widest_mm = required(self.rig_file.rig.puzzle, "puzzle").disk_diameters_mm[-1]
        text = Message(
            "Stack the disks, up to {widest_mm:g} mm across, on peg A, on your left.",
            widest_mm=widest_mm,
        )
        if self.is_on_mat:
            text = Message(
                "Stack the disks, up to {widest_mm:g} mm across, neatly on cross A, on your left.",
                widest_mm=widest_mm,
            )
        drawing = pose_drawings.tower(on_mat=self.is_on_mat)
        self.ask(Chore(Job.STACK_TOWER, sentences(text, and_also), drawing=drawing))

    def photograph(self) -> Image:
        with self.station() as station:
            return fresh_frame(station, station.connect_camera())

    def station(self) -> Station:
        return self.devices.station_for(self.rig_file)

    def save(self, rig_file: RigFile) -> None:
        self.store.save(rig_file)
        self.rig_file = rig_file
