"""Where a Cartesian arm can put its tool. Needs no device.

Points are millimetres in the arm's own right-handed frame, with z up. They place the tool's point:
midway between the lower edges of the fingertips, or the middle of a cup's or a magnet's face.
"""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from calibration.errors import RigError, UnreachableError
from calibration.geometry import Vector
from calibration.messages import Message


class Workspace(Protocol):
    """The places that one arm can reach, and how its tool moves between them."""

    @property
    def rest_mm(self) -> Vector:
        """Gives where the tool rests, clear of the board and of the camera's view.

        A servo arm also powers up there.
        """

    @property
    def forward(self) -> Vector:
        """Gives the level unit vector from the machine towards its audience."""

    @property
    def swings(self) -> bool:
        """Says whether the tool, and a disk in it, turns with the arm about the z axis."""

    @property
    def arcs(self) -> bool:
        """Says whether the tool moves in arcs about the z axis, and not in straight lines.

        The driver of such an arm also takes up the base's play: every swing ends turning left.
        """

    def problem_at(self, point_mm: Vector) -> str | None:
        """Says why the tool cannot be at a point, in a clause such as "it is too far from the arm"."""


class JointedWorkspace(ABC):
    """Describes an arm on a turning base, which reaches wherever its joints can be solved."""

    forward: Vector = np.array([1.0, 0.0, 0.0])
    swings, arcs = True, False

    def __init__(self, rest_mm: list[float]) -> None:
        self.rest_mm: Vector = np.array(rest_mm)

    @abstractmethod
    def posture(self, point_mm: Vector) -> object:
        """Gives the angles that put the tool at a point, or raises `UnreachableError`."""

    def problem_at(self, point_mm: Vector) -> str | None:
        """Says why the tool cannot be at a point, or gives None if it can."""
        try:
            self.posture(point_mm)
        except UnreachableError as error:
            return str(error)
        return None

    def check_rest(self) -> None:
        """Raises unless the arm can reach the place where it rests."""
        if problem := self.problem_at(self.rest_mm):
            raise RigError(
                Message(
                    "The arm cannot rest at {rest_mm}: {problem}. Correct rest_mm.",
                    rest_mm=self.rest_mm.tolist(),
                    problem=problem,
                )
            )
