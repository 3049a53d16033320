"""Simulates somebody who puts a disordered board right once the arm has kept still for a while."""

from collections.abc import Iterator

import numpy as np

from sim.faults import bumps
from sim.snapshot import GAUGE
from sim.verdict import TIDIED
from sim.world import World

_PATIENCE_S = 6.0
_PATIENCE_WITH_JAWS_S = 45.0
"""Longer than any fault that ends by itself, which an arm may sit out with a disk in its jaws."""
_WALKING_OVER_S = 3.0
_STILL = 1.0
"""A joint that moves less than this is still, in degrees or in millimetres of a slide."""


class Attendant:
    """A person who answers the arm's calls for help, and may tidy the board unasked."""

    def __init__(self, world: World, *, comes_unasked: bool = True) -> None:
        self.way_is_clear = False
        """Whether the attendant has answered the arm's last request for a go-ahead."""
        self._world = world
        self._comes_unasked = comes_unasked
        self._rng = world.noise("attendant")
        self._requests: list[tuple[int, int]] = []
        self._called_at_grip: int | None = None
        self._bumped = False
        self._errand: Iterator[None] | None = None

    def call(self, disk: int | None = None, peg: int | None = None, bumped: bool = False) -> None:
        """Takes the arm's call for help: perhaps to put a disk on a peg, or to undo a bump."""
        self._called_at_grip, self._bumped = self._world.truth_log.grips, self._bumped or bumped
        if disk and peg is not None:
            self._requests.append((disk, peg))

    def ask_for_go_ahead(self, *, clears_the_way: bool) -> None:
        """Sets `way_is_clear` once the door is shut and no hand is there, after tidying if asked."""

        def errand() -> Iterator[None]:
            while self._is_somebody_there():
                yield
            yield from self._world.pause(_WALKING_OVER_S)
            if clears_the_way:
                yield from self.clear_the_way()
            self.way_is_clear = True

        self.way_is_clear = False
        self._world.cancel(self._errand)
        self._errand = errand()
        self._world.begin(self._errand)

    @property
    def _is_called(self) -> bool:
        """Says whether a call still stands. It lapses once the arm has gripped a disk again."""
        return self._called_at_grip == self._world.truth_log.grips

    def _is_somebody_there(self) -> bool:
        return bool(self._world.visitor) or self._world.door_open

    def watch(self) -> Iterator[None]:
        """Puts the board right whenever the arm has kept still long enough. The task never ends."""
        world = self._world
        before, since_s, tidied_s = world.robot.joints, world.time_s, world.time_s
        while True:
            yield from world.pause(0.1)
            if np.abs(world.robot.joints - before).max() > _STILL or self._is_somebody_there():
                before, since_s = world.robot.joints, world.time_s
            if not (self._is_called or self._comes_unasked):
                continue
            minds_jaws = world.contacts.held is not None and not self._is_called
            patience_s = _PATIENCE_WITH_JAWS_S if minds_jaws else _PATIENCE_S
            if world.time_s - since_s >= patience_s and world.time_s - tidied_s >= _PATIENCE_S:
                tidied_s = world.time_s
                self.put_right()

    def clear_the_way(self) -> Iterator[None]:
        """Empties the jaws, lifts a limp arm away from the pegs, and tidies."""
        world = self._world
        missing = self._take_from_jaws()
        world.robot.carry_to_rest()
        yield from world.pause(0.5)
        self.put_right(missing)
        world.note("person", did="cleared the way")

    def put_right(self, in_hand: frozenset[int] = frozenset()) -> None:
        """Undoes any bump that was reported, and seats every disk in a legal position."""
        world = self._world
        if self._bumped:
            self._bumped = False
            bumps.put_back(world, self._rng)
        disks = in_hand.union(world.contacts.poses, self._take_from_jaws()) - {GAUGE}
        seated = world.truth_log.stacks()
        stacks = [list(stack) for stack in seated]
        while self._requests:
            disk, peg = self._requests.pop(0)
            if disk in disks and self._is_called:
                stacks = [[other for other in stack if other != disk] for stack in stacks]
                stacks[peg].append(disk)
        # Nobody threads a disk through the arm's fingers.
        free = [stack for peg, stack in enumerate(stacks) if peg != world.peg_at_work()]
        for disk in sorted(disks.difference(*stacks)):
            fitting = [stack for stack in free if not stack or stack[-1] > disk] or free
            fitting[self._rng.integers(len(fitting))].append(disk)
        ordered = tuple(tuple(sorted(stack, reverse=True)) for stack in stacks)
        if ordered != seated:
            world.arrange(ordered)
            world.note("person", did=TIDIED)

    def _take_from_jaws(self) -> frozenset[int]:
        held = self._world.contacts.held
        if held is None or held == GAUGE:
            return frozenset()
        self._world.contacts.remove(held)
        self._world.note("person", did=f"took disk {held} out of the jaws")
        return frozenset([held])
