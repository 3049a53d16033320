"""Joins an arm to the disks that it can touch. The world advances the two together."""

import math
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from sim.boards import Board
from sim.contacts.interface import Disks
from sim.contacts.machine_links import standing_on_table
from sim.contacts.tooled import ToolContacts, Touching
from sim.devices.device import Emulator, Machine, Stance
from sim.scene import Block, Pose
from sim.transforms import Array

Figure: TypeAlias = Callable[[], tuple[Block, ...]]
"""The arm as it stood at one moment. Its shapes are worked out only if somebody looks."""

_LINKS_CHECKED_EVERY_MM = 4.0
"""How far the tool travels between checks. No link moves much further, and none is this thin."""


class Robot(Protocol):
    """A simulated arm together with its contact model."""

    @property
    def emulator(self) -> Emulator: ...

    @property
    def contacts(self) -> Disks: ...

    @property
    def joints(self) -> Array: ...

    @property
    def hand(self) -> Pose:
        """The pose of the gripper, or of whatever tool the arm carries."""

    def hand_points_mm(self) -> Array:
        """Gives enough points to bound the gripper."""

    def figure(self) -> Figure:
        """Gives a function that draws the arm as it stands now."""

    def step(self, time_s: float, duration_s: float) -> frozenset[str]:
        """Advances the arm and the disks by one step, and returns the collisions going on."""

    def carry_to_rest(self) -> None: ...

    def set_supply(self, on: bool, time_s: float) -> None: ...

    def set_usb(self, plugged: bool, time_s: float) -> None: ...

    def set_overheated(self, hot: bool) -> None: ...


class MachineRobot:
    """The `Robot` for any arm but the SO-101."""

    def __init__(self, machine: Machine, board: Board, rng: np.random.Generator) -> None:
        self.machine = machine
        self.emulator = machine.emulator
        self.contacts = ToolContacts(board, machine.tool, machine.give_mm, rng)
        self._stance = machine.stance
        self._touching = self.contacts.step(self._stance)
        self._standing = standing_on_table(machine.blocks(self._stance))
        self._link_strikes: frozenset[str] = frozenset()
        self._links_checked_at_mm = np.full(3, np.inf)

    @property
    def joints(self) -> Array:
        return self._stance.joints

    @property
    def hand(self) -> Pose:
        return self._touching.tool

    def hand_points_mm(self) -> Array:
        return self.contacts.shape.corners_mm(self.hand, self._touching.gap_mm)

    def figure(self) -> Figure:
        return partial(self._blocks, self._stance, self._touching)

    def step(self, time_s: float, duration_s: float) -> frozenset[str]:
        self.machine.step(time_s, duration_s)
        stance = self.machine.stance
        if stance is not self._stance or self.contacts.disturbed:
            self._stance, self._touching = stance, self.contacts.step(stance)
            if self._touching.forced_mm is not None:
                self.machine.obstruct(self._touching.forced_mm)
            if math.dist(stance.tool[:3, 3], self._links_checked_at_mm) > _LINKS_CHECKED_EVERY_MM:
                blocks, self._links_checked_at_mm = self.machine.blocks(stance), stance.tool[:3, 3]
                self._link_strikes = self.contacts.struck_by_links(blocks, self._standing)
        return self._touching.strikes | self._link_strikes

    def carry_to_rest(self) -> None:
        self.machine.carry_to_rest()

    def set_supply(self, on: bool, time_s: float) -> None:
        self.machine.set_supply(on, time_s)

    def set_usb(self, plugged: bool, time_s: float) -> None:
        self.machine.set_usb(plugged, time_s)

    def set_overheated(self, hot: bool) -> None:
        self.machine.set_overheated(hot)

    def _blocks(self, stance: Stance, touching: Touching) -> tuple[Block, ...]:
        tool = self.contacts.shape.blocks(touching.tool, touching.gap_mm)
        return (*self.machine.blocks(stance), *tool)
