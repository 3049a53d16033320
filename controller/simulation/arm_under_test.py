"""Any arm on the simulator, driven with no camera and judged by the simulator's truth."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from calibration.geometry import Vector
from calibration.rig.file import RigFile
from controller.control.loop import PositionLostError
from controller.control.mover import Handling
from controller.motion.pace import Pace
from controller.puzzle import Move, State, tower
from controller.simulation import station as simulation
from controller.simulation.scenario import Scenario, setup_for
from controller.simulation.station import playing_world, station_in
from controller.station.arm_families import connect_mover
from sim.truth_log import Event


def arm_scenario(arm: str, seed: int = 1, disks: int = 3, **more: Any) -> Scenario:
    start = tower(disks, 0, 3)
    return Scenario(setup_for(seed, "kit", start, arm), start, **more)


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="hanoi-")


@cache
def rig_for(arm: str, seed: int = 1) -> RigFile:
    """Gives the arm's rig as its simulated person calibrated it."""
    path = Path(tempfile.mkdtemp(dir=_folder().name), "rig.toml")
    return simulation.calibrated_rig(arm_scenario(arm, seed), path)


class ArmUnderTest:
    """An arm with three disks on peg A. Use its `station` as a context manager, to close it."""

    def __init__(self, arm: str, seed: int = 1, rig_file: RigFile | None = None) -> None:
        self.truth: list[Event] = []
        self.world = playing_world(arm_scenario(arm, seed), self.truth.append)
        self.station = station_in(self.world, rig_file or rig_for(arm, seed))

    def connect(self) -> Self:
        self.loop, self.mover = connect_mover(self.station, Pace.FAST)
        return self

    def get_ready(self) -> Self:
        """Energizes the arm, and starts it up if it is lost, as if somebody had cleared the way."""
        try:
            self.loop.energize()
        except PositionLostError:
            self.loop.start_up()
        return self

    def move(self, source: int, target: int) -> Handling:
        stacks = self.stacks
        return self.mover.make(stacks, Move(stacks[source][-1], source, target))

    def when(self, condition: Callable[[], object], then: Callable[[], object]) -> None:
        """Has the world do something in the first step in which the condition holds."""

        def task() -> Iterator[None]:
            while not condition():
                yield
            then()

        self.world.begin(task())

    @property
    def stacks(self) -> State:
        return self.world.truth_log.stacks()

    @property
    def tool_mm(self) -> Vector:
        return np.asarray(np.mean(self.world.robot.hand_points_mm(), axis=0))

    def is_crossing(self) -> bool:
        """Says whether a disk is in the tool, and over no peg."""
        return self.world.contacts.held is not None and self.world.peg_at_work() is None

    def happened(self, *names: str) -> list[Event]:
        """Lists the simulator's true events that have these names."""
        return [event for event in self.truth if event["event"] in names]
