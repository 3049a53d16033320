"""Schedules the named faults.

Each strikes in the move that begins with a given grip, and ends by itself.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import permutations
from typing import TypeAlias

import numpy as np

from sim.boards import Design
from sim.faults import bumps, grip_faults
from sim.people.visitor import reach_in
from sim.world import World

Fault: TypeAlias = Callable[[World, np.random.Generator], Iterator[None]]

_MOST_DELAY_S = 0.3
_LONGEST_GAP_S = 1.5


class Phase(IntEnum):
    """How far a move has really got."""

    GRIPPED = 0
    LIFTED = 1
    OVER_THE_TARGET = 2
    LET_GO = 3
    CLEAR = 4
    BETWEEN_MOVES = 5


@dataclass(frozen=True)
class Schedule:
    """When a fault strikes: at the K-th grip at a peg, counting from 1, or with a probability at each."""

    name: str
    at_grip: int | None = None
    probability: float = 0.0
    phase: Phase | None = None
    """It strikes as this begins. Left out, it strikes in any, at a moment drawn from the seed."""


def strike_as_scheduled(world: World, schedules: Sequence[Schedule]) -> Iterator[None]:
    """Starts the faults that are due at each grip. It is a task that never ends."""
    rng = world.noise("faults")
    while True:
        yield from _until_next_grip(world)
        for schedule in schedules:
            if rng.random() < schedule.probability or schedule.at_grip == world.truth_log.grips:
                world.begin(_in_this_move(world, schedule, rng.spawn(1)[0]))


def faults_on(design: Design) -> tuple[str, ...]:
    """Lists the faults that can befall this board."""
    return tuple(name for name in FAULTS if not (design.is_mat and name == "lodge"))


def strike_now(world: World, name: str, rng: np.random.Generator) -> Iterator[None]:
    """Strikes at once, or at the next grip if the fault needs a disk in the jaws."""
    if name in _FUMBLES:
        yield from _until_next_grip(world)
    yield from FAULTS[name](world, rng)


def _until_next_grip(world: World) -> Iterator[None]:
    grips = world.truth_log.grips
    while world.truth_log.grips == grips:
        yield


def _in_this_move(world: World, schedule: Schedule, rng: np.random.Generator) -> Iterator[None]:
    if schedule.name not in _FUMBLES:
        phase = Phase(int(rng.integers(len(Phase)))) if schedule.phase is None else schedule.phase
        grips = world.truth_log.grips
        while _phase(world) < min(phase, Phase.CLEAR) and world.truth_log.grips == grips:
            yield
        if phase is Phase.BETWEEN_MOVES:
            yield from world.pause(rng.uniform(_MOST_DELAY_S, _LONGEST_GAP_S))
        elif schedule.phase is None:
            yield from world.pause(rng.uniform(0, _MOST_DELAY_S))
    yield from FAULTS[schedule.name](world, rng)


def _phase(world: World) -> Phase:
    held, peg = world.contacts.held, world.peg_at_work()
    if held is None:
        return Phase.CLEAR if world.is_clear() else Phase.LET_GO
    if peg not in (None, world.truth_log.source):
        return Phase.OVER_THE_TARGET
    return Phase.LIFTED if world.contacts.poses[held][2, 3] > world.board.tip_mm else Phase.GRIPPED


def _meddle(name: str, world: World, rng: np.random.Generator, *, legal: bool) -> Iterator[None]:
    """Has somebody move a top disk, as soon as the arm is out of the way of such a move."""
    while True:
        stacks = world.truth_log.stacks()
        choices = [
            (source, target)
            for source, target in permutations(range(len(stacks)), 2)
            if stacks[source]
            and legal != bool(stacks[target] and stacks[target][-1] < stacks[source][-1])
        ]
        if any(world.move_top_disk(*choices[i]) for i in rng.permutation(len(choices))):
            world.note("fault", name=name)
            return
        yield from world.pause(0.1)


def _bump_board(world: World, rng: np.random.Generator) -> Iterator[None]:
    """Bumps the board from where it was clamped, so that it stays near there however often it is hit."""
    world.move_board(bumps.bumped_board(world.board_as_clamped, rng))
    world.truth_log.excuses.board_changed("bump", world.time_s)
    world.note("fault", name="bump-board")
    yield


def _bump_camera(world: World, rng: np.random.Generator) -> Iterator[None]:
    world.move_camera(bumps.bumped_view(world.view_as_set_up, rng))
    world.note("fault", name="bump-camera")
    yield


def _hand(name: str, world: World, rng: np.random.Generator, *, lies_still: bool) -> Iterator[None]:
    while world.visitor:
        yield
    world.note("fault", name=name)
    yield from reach_in(world, rng, lies_still=lies_still)
    world.note("fault-ended", name=name)


@dataclass(frozen=True)
class _Lasting:
    """A fault that is switched on, and later off. Two at once last until the later one ends."""

    name: str
    shortest_s: float
    longest_s: float
    switch: Callable[[World, bool, np.random.Generator], None] | None = None

    def __call__(self, world: World, rng: np.random.Generator) -> Iterator[None]:
        world.troubles[self.name] += 1
        world.note("fault", name=self.name)
        if self.switch and world.troubles[self.name] == 1:
            self.switch(world, True, rng)
        yield from world.pause(rng.uniform(self.shortest_s, self.longest_s))
        world.troubles[self.name] -= 1
        if not world.troubles[self.name]:
            if self.switch:
                self.switch(world, False, rng)
            world.note("fault-ended", name=self.name)


def _dim(world: World, on: bool, rng: np.random.Generator) -> None:
    world.brightness = rng.uniform(0.05, 0.3) if on else 1.0


def _crackle(world: World, on: bool, rng: np.random.Generator) -> None:
    world.wire.noise = 0.005 if on else 0.0


def _lose_replies(world: World, on: bool, rng: np.random.Generator) -> None:
    world.wire.loss = 0.25 if on else 0.0


_FUMBLES: dict[str, Fault] = {
    "miss-grasp": grip_faults.miss_grasp,
    "drop": grip_faults.drop,
    "lodge": grip_faults.lodge,
    "double-pick": grip_faults.double_pick,
}
_LASTING = (
    _Lasting("dim-light", 5, 12, _dim),
    _Lasting("camera-freeze", 4, 10),
    _Lasting("camera-unplug", 4, 10),
    _Lasting("line-noise", 4, 4, _crackle),
    _Lasting("lost-reply", 4, 4, _lose_replies),
    _Lasting("serial-unplug", 2, 6, lambda world, on, _: world.set_plugged(not on)),
    _Lasting("power-dip", 0.1, 0.6, lambda world, on, _: world.set_supply(not on)),
    _Lasting("overheat", 20, 30, lambda world, on, _: world.robot.set_overheated(on)),
)
FAULTS: dict[str, Fault] = {
    **_FUMBLES,
    "visitor-move": partial(_meddle, "visitor-move", legal=True),
    "illegal-stack": partial(_meddle, "illegal-stack", legal=False),
    "hand": partial(_hand, "hand", lies_still=False),
    "bump-board": _bump_board,
    "bump-camera": _bump_camera,
    **{fault.name: fault for fault in _LASTING},
    "still-hand": partial(_hand, "still-hand", lies_still=True),
    "door-open": _Lasting("door-open", 5, 15, lambda world, on, _: world.set_door(on)),
}
