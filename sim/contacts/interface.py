"""Defines what the world needs from a contact model. No model is ever told of a "move"."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sim.boards import Board
from sim.scene import Pose
from sim.transforms import Array


@dataclass(frozen=True)
class Drive:
    """What the motors are doing. Each link is on a spring to where it would be if left alone."""

    angles_deg: Array
    frames: Array
    stiffness_nm_per_degree: Array
    torque_limits_nm: Array
    guided: bool
    """Whether a person is leading the arm, and feeling their way round things."""


@dataclass(frozen=True)
class Outcome:
    """Where one step of contact leaves the arm, and what it struck."""

    angles_deg: Array
    frames: Array
    """Where the links really are."""
    strikes: frozenset[str] = frozenset()
    """Collisions going on, in words, such as "jaw struck peg B"."""


class Disks(Protocol):
    """The disks of a contact model, and what people and faults can do to them."""

    @property
    def poses(self) -> Mapping[int, Pose]:
        """The pose of each disk in play. A pose, once handed out, is never altered."""

    @property
    def held(self) -> int | None:
        """The disk that the jaws are squeezing."""

    def put(self, disk: int, pose: Pose) -> None:
        """Takes a disk from wherever it is, even from the jaws, and leaves it at rest there."""

    def remove(self, disk: int) -> None: ...

    def move_board(self, board: Board) -> None:
        """Moves the board to where it has been knocked. Disks that lie on it go with it."""

    def let_slip(self) -> None:
        """Lets the held disk slide out. The jaws cannot take it again until they have opened."""

    def drop(self, rng: np.random.Generator) -> None:
        """Drops the held disk, which leaves the tool at the speed that it has."""

    def take_two(self) -> bool:
        """Puts the disk beneath in the jaws, with the held one riding on it. Gives False if it cannot."""


class Contacts(Disks, Protocol):
    """A contact model for the SO-101."""

    def step(self, duration_s: float, drive: Drive) -> Outcome: ...
