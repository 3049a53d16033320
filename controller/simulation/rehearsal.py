"""The page's set-up on the simulator: the user decides, and a simulated person has the hands."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from calibration.messages import Message
from calibration.procedures import questions
from calibration.procedures.questions import Question
from calibration.rig.file import RigFile
from calibration.rig.schema import PegClicks
from controller.arms.ports import WAVESHARE_BOARD
from controller.control.interlock import Stop
from controller.motion.trajectory import PERIOD_S
from controller.prompter import Answer, Prompter
from controller.setup.context import SetupDevices
from controller.setup.from_page import clicks_from, set_up_at, watched
from controller.simulation.prompter import SimPrompter
from controller.simulation.scenario import Scenario, measured_rig
from controller.simulation.station import playing_world, station_in, truth_recorder
from controller.station.station import Station
from controller.vision.reading import Image
from controller.web.setup_prompter import SetupPrompter
from firmware_protocol.link import UsbPort
from sim.in_process import SimClock
from sim.optics.studio.picture import Studio
from sim.people.calibrator import measured_by_ruler
from sim.people.so101_assembler import as_from_factory
from sim.people.so101_calibrator import calibrator_for
from sim.people.so101_owners import as_an_owner_left_it
from sim.truth_log import Event as TruthEvent
from sim.world import SO101, World


def rehearse_from_page(page: SetupPrompter, scenario: Scenario, stop: Stop) -> bool:
    """Runs the page's set-up on a simulated station of its own, whose rig is thrown away."""
    with rehearsal(scenario) as stage:
        studio = Studio(stage.world.view_as_set_up, stage.world.scene_now())
        drawing = threading.Lock()

        def look() -> Image:
            with drawing:
                return studio.picture(stage.world.scene_now())

        def click_pegs(image: Image, pegs: int) -> list[PegClicks]:
            clicks = clicks_from(page, devices, image, pegs)
            return clicks or stage.devices.click_pegs(image, pegs)

        devices = replace(watched(stage.devices, page, stop), click_pegs=click_pegs)
        page.open(look, rehearsal=True)
        return set_up_at(page, devices, Rehearsing(page, stage.owner, scenario), stage.rig_file)


class Rehearsing:
    """Puts each question to the user, and lets a simulated person do whatever takes hands.

    The user's answer to such a question is the word to go ahead. The user may also hand any other
    question over, and a steered one then stays with the simulated person until it is settled.

    With a `scenario`, the user is offered its sizes, and may choose only its arm and its puzzle.
    """

    def __init__(
        self, user: Prompter, stand_in: Prompter, scenario: Scenario | None = None
    ) -> None:
        self._user, self._stand_in = user, stand_in
        self._facts = _measurements(scenario) if scenario and not scenario.own_rig else {}
        self._question: Question | None = None
        self._delegated = False

    def ask(self, request: Question) -> None:
        if not request.needs_answer:
            return self._user.ask(request)
        self._delegated &= bool(request.steps) and request == self._question
        self._question = request
        if self._delegated:
            return self._stand_in.ask(request)
        return self._user.ask(_filled_in(request, self._facts))

    def answer(self) -> Answer | None:
        if (question := self._question) and not self._delegated:
            if (answer := self._user.answer()) is None:
                # At full speed, simulated time would race while they think, and run out.
                time.sleep(PERIOD_S / 2)
                return None
            if objection := _objection(question, answer.text, self._facts):
                self._user.ask(questions.Say(objection, warns=True))
                self._user.ask(question)
                return None
            if not answer.delegate and (answer.undo or not question.needs_hands):
                return answer
            self._delegated = True
            self._stand_in.ask(question)
        answer = self._stand_in.answer()
        if answer and (text := answer.text or ", ".join((answer.texts or {}).values())):
            options = question.options if isinstance(question, questions.Choose) else {}
            self._user.ask(questions.Say(Message("> {answer}", answer=options.get(text, text))))
        return answer


def _filled_in(question: Question, facts: Mapping[str, str]) -> Question:
    """Gives the question with the simulated puzzle's sizes, which the user cannot measure."""
    if isinstance(question, questions.Write):
        return replace(question, usual=facts.get(question.topic, question.usual))
    if isinstance(question, questions.Form):
        blanks = [replace(each, usual=facts.get(each.key, each.usual)) for each in question.blanks]
        return replace(question, blanks=blanks)
    return question


def _objection(question: Question, choice: str | None, facts: Mapping[str, str]) -> str | None:
    """Says why a choice does not fit the simulated station, or gives None if it does."""
    if not isinstance(question, questions.Choose) or choice not in question.options:
        return None
    fact = facts.get(question.topic, "")
    if fact == choice or fact not in question.options:
        return None
    if facts["arm"] != SO101 and {fact, choice} == {"kit", "toy"}:
        return None  # Another arm's own board may be either chosen or measured.
    return Message(
        "This simulated station has something else, so choose “{option}”. To rehearse with "
        "another arm or puzzle, start the program again and name it (`--sim ARM --board BOARD`).",
        option=question.options[fact],
    )


@dataclass(frozen=True)
class Rehearsal:
    """A simulated station that is ready to be set up, with the simulated owner who can do it."""

    devices: SetupDevices
    owner: SimPrompter
    rig_file: RigFile
    """It is untaught, and in a folder that goes when the rehearsal ends."""
    world: World


@contextmanager
def rehearsal(scenario: Scenario, replies: Mapping[str, str] | None = None) -> Iterator[Rehearsal]:
    """Gives a simulated station to set up. `replies` overrides its owner's answers, by topic."""
    with (
        truth_recorder(scenario.truth) as record,
        tempfile.TemporaryDirectory(prefix="hanoi-") as folder,
    ):
        world, stop = world_for(scenario, record), Stop()
        if not scenario.factory:
            as_an_owner_left_it(world)
        person = calibrator_for(world)
        devices = SetupDevices(
            SimClock(world, scenario.speed),
            stop,
            lambda rig_file: replace(station_in(world, rig_file, scenario.speed), stop=stop),
            lambda: [UsbPort("the simulated port", WAVESHARE_BOARD)],
            lambda: {"simulated": "The simulated camera"},
            lambda image, pegs: person.click_pegs(),
        )
        owner = SimPrompter(person, stop, {**_measurements(scenario), **(replies or {})})
        path = Path(folder) / "rig.toml"
        rig_file = measured_rig(scenario, path) if scenario.own_rig else RigFile.empty(path)
        yield Rehearsal(devices, owner, rig_file, world)


def factory_station(scenario: Scenario) -> Station:
    """Makes a simulated station whose rig is untaught, as for an arm fresh from the factory."""
    with ExitStack() as opened:
        stage = opened.enter_context(rehearsal(scenario))
        station = stage.devices.station_for(measured_rig(scenario, stage.rig_file.path))
        return replace(station, opened=opened.pop_all())


def world_for(scenario: Scenario, record: Callable[[TruthEvent], None]) -> World:
    """Builds the scenario's world, with its servos as new if the scenario says so."""
    world = playing_world(scenario, record)
    if scenario.factory:
        as_from_factory(world)
    return world


def _measurements(scenario: Scenario) -> dict[str, str]:
    """Gives the simulated owner's answers. The sizes are read off a ruler, and so are a little out."""
    design, pegs = (
        measured_by_ruler(scenario.setup.design, scenario.setup.seed),
        scenario.setup.pegs,
    )
    sizes = {
        "pegs": pegs,
        "disks": scenario.disks,
        "peg_diameter_mm": design.peg_diameter_mm,
        "peg_length_mm": design.peg_length_mm,
        "spacing_mm": design.spacing_mm or 0,
        "hole_diameter_mm": design.hole_mm,
        "disk_thickness_mm": design.disk_thickness_mm,
        "board_height_mm": design.board_thickness_mm,
    }
    return {
        "arm": scenario.setup.arm,
        "puzzle": ""
        if scenario.own_rig
        else "mat"
        if design.is_mat
        else "toy"
        if design.spacing_mm
        else "kit"
        if pegs == 3
        else "kit-4",
        "pointed_pegs": "pointed" if design.taper_mm else "flat",
        "disk_diameters_mm": " ".join(f"{size:g}" for size in design.disk_diameters_mm),
        **{topic: f"{size:g}" for topic, size in sizes.items()},
    }
