"""Describes what there is to see at one instant, as plain shapes.

Lengths are millimetres. The table is z = 0, with z up; the arm stands at the origin and faces +x.
A pose is a 4 x 4 transform from a shape's own frame to the world's.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pose: TypeAlias = NDArray[np.float64]
Point: TypeAlias = tuple[float, float, float]
Rgb: TypeAlias = tuple[int, int, int]


class Finish(Enum):
    """What a block's surface is made of, which decides how it is lit."""

    PLASTIC = auto()
    METAL = auto()
    PAPER = auto()
    SOFT = auto()
    """Skin or cloth, with no edges at all."""


@dataclass(frozen=True)
class Block:
    """A box, centred on its pose. The camera ignores the last two fields, which are for display."""

    pose: Pose
    size_mm: Point
    colour: Rgb
    finish: Finish = Finish.PLASTIC
    is_round: bool = False
    """Whether it is a cylinder about its own z."""


@dataclass(frozen=True)
class Peg:
    """An upright rod whose top `taper_mm` narrows to a rounded point (0 for a flat top)."""

    foot_mm: Point
    length_mm: float
    diameter_mm: float
    taper_mm: float
    colour: Rgb


@dataclass(frozen=True)
class Ring:
    """A disk with a hole, centred on its pose, about the pose's z axis."""

    pose: Pose
    diameter_mm: float
    thickness_mm: float
    hole_mm: float
    colour: Rgb


@dataclass(frozen=True)
class Decal:
    """A print on white paper, centred on its pose: x to its right, y to its top."""

    pose: Pose
    size_mm: float
    number: int | None
    """The ArUco marker's number, or None for the ticked cross that marks a place of the mat."""
    spread_mm: float = 0.0
    """How far the black has crept into the white."""


@dataclass(frozen=True)
class Aim:
    """Where a camera stands and looks."""

    eye_mm: Point
    target_mm: Point
    roll_deg: float


@dataclass(frozen=True)
class Scene:
    """Everything that a camera could see at one instant."""

    board: Block
    pegs: tuple[Peg, ...]
    rings: tuple[Ring, ...]
    blocks: tuple[Block, ...] = ()
    """Everything else: the arm's links and jaws, a visitor's hand."""
    brightness: float = 1.0
    """The room's light, where 1 is normal."""
    board_decals: tuple[Decal, ...] = ()
    """These move only when the board does."""
    decals: tuple[Decal, ...] = ()
    aim: Aim | None = None
    """Where the camera now stands and looks, if it has been knocked."""
