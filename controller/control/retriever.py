"""What the show asks of whatever handles loose disks, whichever arm that is."""

from collections.abc import Callable
from typing import Protocol

from calibration.rig.schema import Puzzle
from controller.motion.tabletop import ArmFrame, LooseDisk, Tabletop


class Retriever(Protocol):
    """Plans how one arm takes, lays down or nudges a loose disk.

    Planning moves nothing, and raises `NoGripError` if the arm cannot do it.

    A plan is carried out by calling it. That starts from rest, ends above the tips, and may be cut
    short as a move may.
    """

    @property
    def puzzle(self) -> Puzzle: ...

    @property
    def arm_frame(self) -> ArmFrame:
        """Gives the pegs as the arm knows them now."""

    @property
    def feels_grip(self) -> bool:
        """Whether the arm can tell that its tool has closed on nothing."""

    @property
    def must_lay_down(self) -> bool:
        """Whether the disk in the tool is held in such a way that it cannot go on a peg."""

    def plan(self, disk: LooseDisk, tabletop: Tabletop, arm_frame: ArmFrame) -> Callable[[], None]:
        """Plans the next step: to take a level disk, lay a tilted one flat, or nudge a lodged one."""

    def plan_laying_down(
        self, disk: int, tabletop: Tabletop, arm_frame: ArmFrame
    ) -> Callable[[], None]:
        """Plans to leave the disk that is in the tool on a clear part of the board."""
