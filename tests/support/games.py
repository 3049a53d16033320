"""Whole games on the simulator, for the tests and the benchmarks."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from controller.errors import DeviceError, PersonNeededError
from controller.motion.pace import Pace
from controller.puzzle import tower
from controller.show.game import Programme
from controller.simulation import station as simulation
from controller.simulation.scenario import Scenario, parse_fault
from controller.simulation.station import playing_world, station_in
from controller.station.build_show import ready_show
from firmware_protocol.errors import LinkError
from sim.boards import DESIGNS
from sim.world import Setup
from tests.support.public_surface import assert_events_as_listed


def scenario(seed=0, disks=3, board="kit", *, pegs=3, faults=(), design=None, setup=None, **more):
    setup = Setup(seed, design or DESIGNS[board], pegs, **(setup or {}))
    more.setdefault("start", tower(disks, 0, pegs))
    return Scenario(setup, preset=board, faults=[parse_fault(text) for text in faults], **more)


@dataclass
class Game:
    """A simulated station, with what the show said and what really happened."""

    scenario: Scenario
    rig_file: object
    events: list = field(default_factory=list)
    truth: list = field(default_factory=list)
    error: Exception | None = None
    mover: object = None

    def __post_init__(self):
        self.world = playing_world(self.scenario, self.truth.append)
        self.station = station_in(self.world, self.rig_file, attended=self.scenario.attendant)

    def again(self):
        """As another program would find things, in the same world."""
        self.station = station_in(self.world, self.rig_file, attended=self.scenario.attendant)
        return self

    def play(self, pace=Pace.FAST, listener=lambda event: None, **programme):
        def hear(event):
            if not event.is_routine:
                self.events.append(event.as_json())
            listener(event)

        programme.setdefault("wait_for_help", self.scenario.attendant)
        with self.station:
            try:
                show = ready_show(self.station, Programme(**programme), pace, hear)
                self.mover = show.mover
                show.play()
            except (PersonNeededError, DeviceError, LinkError) as error:
                self.error = error
        assert_events_as_listed("event", self.events)
        assert_events_as_listed("truth", self.truth)
        return self

    @property
    def summary(self):
        return self.events[-1]

    def said(self, name):
        return [event for event in self.events if event["event"] == name]

    def happened(self, name):
        return [event for event in self.truth if event["event"] == name]


def calibrate_and_play(scenario, pace=Pace.FAST, **programme):
    with tempfile.TemporaryDirectory() as folder:
        rig_file = simulation.calibrated_rig(scenario, Path(folder) / "rig.toml")
        return Game(scenario, rig_file).play(pace, **programme)
