"""A station in the simulator, calibrated as a real one is: by a person, and never from its truth."""

import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from calibration.messages import Message
from calibration.rig.file import RigFile
from calibration.rig.schema import required
from calibration.so101.gripper import GAUGE_RING_MM
from controller.control.interlock import Stop
from controller.errors import DeviceError, InputError
from controller.journal.traffic import Traffic
from controller.puzzle import parse_peg, tower
from controller.setup.pegs import with_taught_pegs, with_taught_vision
from controller.setup.servos import with_measured_servos
from controller.show.events import Event, EventName
from controller.simulation.judging import judged
from controller.simulation.page_controls import WorldControls
from controller.simulation.prompter import SimPrompter
from controller.simulation.scenario import Scenario, measured_rig
from controller.station.arm_families import family_of
from controller.station.station import StandIns, Station, fresh_frame
from controller.vision.mat import mat_clicks
from firmware_protocol.errors import LinkError
from sim.faults.schedule import strike_as_scheduled
from sim.in_process import SimCamera, SimClock, SimLink
from sim.people.attendant import Attendant
from sim.people.so101_calibrator import calibrator_for
from sim.truth_log import Event as TruthEvent
from sim.world import World

_READING_CHARGE_S = 0.04
_CALIBRATION_DAY, _PLAYING_DAY, _MEASURING_DAY = 0, 1, 2

_Result = TypeVar("_Result")


def simulated_station(scenario: Scenario, *, calibrated: bool = True) -> Station:
    """Builds a scenario's station. With `calibrated`, a simulated person has set it up first."""
    with ExitStack() as opened:
        record = opened.enter_context(truth_recorder(scenario.truth))
        path = Path(opened.enter_context(tempfile.TemporaryDirectory(prefix="hanoi-"))) / "rig.toml"
        rig_file = calibrated_rig(scenario, path) if calibrated else untaught_rig(scenario, path)
        world = playing_world(scenario, record)
        station = station_in(world, rig_file, scenario.speed, attended=scenario.attendant)
        return replace(station, opened=opened.pop_all())


def untaught_rig(scenario: Scenario, path: Path) -> RigFile:
    """Gives a rig that is ready for its pegs to be taught, with any hobby servos measured."""
    rig_file = measured_rig(scenario, path)
    if not rig_file.rig.servos:
        return rig_file
    world = World(scenario.setup, day=_MEASURING_DAY)
    with station_in(world, rig_file) as station:
        return with_measured_servos(station, SimPrompter(calibrator_for(world)))


def calibrated_rig(scenario: Scenario, path: Path) -> RigFile:
    """Has a simulated person teach the pegs and the camera, and gives the resulting rig."""
    world = World(scenario.setup, day=_CALIBRATION_DAY)
    person = calibrator_for(world)
    with station_in(world, untaught_rig(scenario, path)) as station:
        rig_file = with_taught_pegs(station, SimPrompter(person), GAUGE_RING_MM)
        person.take_back()
        person.clear_pegs()
        whole_tower = tower(scenario.disks, 0, scenario.setup.pegs)
        world.arrange(whole_tower)
        station.clock.sleep(1.0)
        picture = fresh_frame(station, station.connect_camera())
        puzzle = required(rig_file.rig.puzzle, "puzzle")
        clicks = mat_clicks(picture, puzzle.peg_length_mm) if puzzle.mat else person.click_pegs()
        if clicks is None:
            raise DeviceError(Message("The simulated camera cannot see the mat's markers."))
        return with_taught_vision(rig_file, [(picture, whole_tower)], clicks)


def playing_world(scenario: Scenario, record: Callable[[TruthEvent], None]) -> World:
    """Builds the world in which the game is played, with its disks set out and its faults scheduled."""
    world = World(scenario.setup, record, day=_PLAYING_DAY, physics=scenario.physics)
    world.arrange(scenario.start)
    world.note("start")
    world.begin(strike_as_scheduled(world, scenario.faults))
    return world


def station_in(
    world: World, rig_file: RigFile, speed: float | None = None, *, attended: bool = False
) -> Station:
    """Makes a station whose arm, camera and clock are this world's."""
    clock, attendant = SimClock(world, speed), Attendant(world)
    if attended:
        world.begin(attendant.watch())

    def inline(job: Callable[[], _Result]) -> Future[_Result]:
        due_s = clock.now_s() + _READING_CHARGE_S
        return _Charged(job(), lambda: clock.now_s() >= due_s)

    def hear(event: Event) -> Event:
        cause = event.details.get("cause")
        if event.name == EventName.HELP:
            disk, to = event.details.get("disk"), event.details.get("to")
            peg = parse_peg(to, world.setup.pegs) if to else None
            attendant.call(disk, peg, bool(event.details.get("bumped")))
        elif attended and event.name == EventName.GO_AHEAD:
            attendant.ask_for_go_ahead(clears_the_way=cause != "hand")
        elif attended and (event.name, cause) == (EventName.STOPPED, "door"):
            attendant.ask_for_go_ahead(clears_the_way=False)
        return judged(event, world.truth_log.verdict, world.time_s)

    def prompter() -> SimPrompter:
        world.arrange(((),) * world.setup.pegs)
        return SimPrompter(calibrator_for(world))

    def open_camera() -> SimCamera:
        if world.troubles["camera-unplug"]:
            raise DeviceError(Message("The simulated camera is not there. Plug in its cable."))
        return SimCamera(world)

    traffic, rig = Traffic(clock.now_s), rig_file.rig
    return Station(
        rig_file,
        clock,
        Stop(),
        inline,
        lambda: traffic.recording(SimLink(world, clock, family_of(rig).baud(rig), LinkError)),
        open_camera,
        StandIns(
            prompter,
            lambda: calibrator_for(world).click_pegs(),
            hear,
            lambda: attendant.way_is_clear,
        ),
        door_open=lambda: world.door_open,
        controls=WorldControls(world, attendant),
        traffic=traffic,
    )


class _Charged(Future[_Result]):
    """A result that is worked out at once, but counts as done only after some simulated time."""

    def __init__(self, result: _Result, is_due: Callable[[], bool]) -> None:
        super().__init__()
        self.set_result(result)
        self._is_due = is_due

    def done(self) -> bool:
        return self._is_due()


@contextmanager
def truth_recorder(path: Path | None) -> Iterator[Callable[[TruthEvent], None]]:
    """Gives a function that writes each true event to `path` as JSON, or discards it if there is none."""
    if path is None:
        yield lambda event: None
        return
    try:
        if path.is_file():
            with path.open("rb") as earlier:
                if earlier.read(1) not in (b"", b"{"):
                    raise InputError(f"{path} is not a truth file. Name a new file with --truth.")
        file = path.open("w", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Choose another --truth."
        ) from None
    with file:
        yield lambda event: print(json.dumps(event), file=file, flush=True)
