"""Defines a `Reading`: the position in one picture, or the reason why it was refused."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
"""Rows x columns x (blue, green, red), as OpenCV has it."""

Stacks: TypeAlias = tuple[tuple[int, ...], ...]
"""Each peg's disks from the bottom up, in whatever order they lie."""


class Reason(StrEnum):
    """Why a picture was read or refused. Scripts rely on these codes."""

    SETTLED = "settled"
    ILLEGAL_STACK = "illegal-stack"
    MISSING_DISK = "missing-disk"
    NOT_SEATED = "not-seated"
    OBSTRUCTED = "obstructed"
    TOO_DARK = "too-dark"
    BLOWN_OUT = "blown-out"
    BLURRED = "blurred"
    CAMERA_MOVED = "camera-moved"
    NO_BOARD = "no-board"
    CANNOT_TELL = "cannot-tell"


@dataclass(frozen=True)
class DiskPlace:
    """Where a disk stands on the paper mat: the line of sight through its centre."""

    on_paper_mm: tuple[float, float]
    """Where that line meets the paper, measured from the marked place along the mat's axes."""
    per_height: tuple[float, float]
    """How far the line moves along those axes as it rises by a millimetre."""
    error_mm: float
    """One standard deviation of `offset_mm`, in the direction that is least sure."""

    def offset_mm(self, height_mm: float) -> tuple[float, float]:
        """Returns how far the disk is from its marked place, if its middle is at this height."""
        (x_mm, y_mm), (along_x, along_y) = self.on_paper_mm, self.per_height
        return x_mm + along_x * height_mm, y_mm + along_y * height_mm


@dataclass(frozen=True)
class Reading:
    """The position in one picture, or the reason why there is none."""

    reason: Reason
    message: str
    stacks: Stacks | None = None
    """The disks seen seated, when the reader is sure of them, legal and complete or not."""
    loose_disks: tuple[int, ...] = ()
    """The disks that are missing, or held or lodged above their place."""
    certain: bool = False
    """Whether an arm may act on `stacks`: they are all that is on the pegs, legal and complete
    or not, and as sure as a settled position."""
    unless_hidden: "Reading | None" = None
    """If a disk may be missing or under a larger one: the reading, for whoever knows that it is not."""
    places: Mapping[int, DiskPlace] = field(default_factory=dict, compare=False)
    """On the paper mat, where each disk of `stacks` stands. It is empty for any other board."""

    @property
    def state(self) -> Stacks | None:
        """The position, only if it is a legal, settled one with every disk in it."""
        return self.stacks if self.reason is Reason.SETTLED else None
