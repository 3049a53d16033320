"""What the show asks of whatever carries out moves, whichever arm that is."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Protocol, TypeAlias

import numpy as np

from calibration.geometry import Vector
from controller.motion.pace import Pace
from controller.motion.steps import Action
from controller.puzzle import Move, State

TopLocator: TypeAlias = Callable[[State, int], Vector | None]
"""Gives the way from a peg's axis to its top disk's centre, or None if that cannot be told."""


def on_its_axis(stacks: State, peg: int) -> Vector:
    """Gives no offset for the top disk, since a peg keeps it near enough to its axis."""
    return np.zeros(3)


def is_in_transit(seen: State | None, before: State, move: Move) -> bool:
    """Says whether the stacks that were seen lack the moved disk, and have the target unchanged."""
    if seen is None or any(move.disk in stack for stack in seen):
        return False
    return seen[move.target] == before[move.target]


class Handling(Enum):
    """How a move went, as far as the arm could tell. Only a look at the board can confirm it."""

    PLACED = auto()
    """The disk was felt or seen to be carried, and the gripper opened on the target."""
    NOT_GRIPPED = auto()
    LOST = auto()
    """The disk left the gripper before it was over the target."""
    SLIPPED = auto()
    """The disk left the gripper over the target, so it may have fallen into place."""
    CUT_SHORT = auto()
    """The arm stopped before the end, and the disk may still be in the gripper."""
    PUT_BACK = auto()
    """The disk would not go over the target's tip."""


class Posture(StrEnum):
    """What somebody at the power switch needs to know of the arm."""

    PARKED = "parked"
    """It is at rest with nothing in its jaws, and may be switched off."""
    POWERED = "powered"
    HOLDING_DISK = "holding-disk"
    LIMP = "limp"
    """It has no power, and is not at its rest pose."""
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Onward:
    """What the show will do if a move goes well. An arm may use it to save time."""

    move: Move
    """The next move. The gripper may cross to its source, but stays above the tips."""
    look: Callable[[], None]
    """Reads the board. It may be called once the disk is placed and the gripper is above the tips."""


class Mover(Protocol):
    """Carries out whole moves with one arm.

    An error from the control loop's tick may cut any call short. `park` is then called next.
    """

    action: Action | None
    """The step under way. If a move is cut short, it stays until the next call."""
    locate_top: TopLocator
    """Says where to grip. It may park the arm to look."""

    @property
    def feet_mm(self) -> list[Vector]:
        """Gives where the arm believes each peg to stand."""

    @property
    def holds_disk(self) -> bool:
        """Says whether a disk is in the gripper, as far as the arm can feel or remember."""

    @property
    def posture(self) -> Posture:
        """Says whether the arm is parked, powered or holding a disk."""

    def set_pace(self, pace: Pace) -> None:
        """Sets the pace of the moves to come."""

    def make(self, state: State, move: Move, onward: Onward | None = None) -> Handling:
        """Makes a move, and ends above the tips. `state` may be illegal.

        The gripper ends empty, unless the move is `CUT_SHORT`.
        """

    def set_down(self, stacks: State, disk: int, peg: int) -> Handling:
        """Puts the disk that is in the gripper on a peg, starting from rest. It ends as `make` does."""

    def mark_peg_uncertain(self, peg: int) -> None:
        """Takes more care at this peg from now on, because a disk has missed it."""

    def park(self) -> None:
        """Lifts straight clear and goes to rest, out of the camera's way, unless it is there already.

        A disk in the gripper may be let go if it has a peg through it. Otherwise it comes along.
        """
