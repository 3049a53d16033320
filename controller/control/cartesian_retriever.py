"""Takes or nudges a loose disk with a Cartesian arm. Only the camera can say how that went."""

from collections.abc import Callable
from functools import partial

import numpy as np

from calibration.rig.schema import Puzzle
from controller.control.cartesian_mover import CartesianMover
from controller.motion.cartesian_loose_grips import CartesianLooseGrips
from controller.motion.tabletop import ArmFrame, Hindrance, LooseDisk, NoGripError, Tabletop


class CartesianRetriever:
    """Handles loose disks as a `Retriever`, with an arm that cannot turn its tool."""

    must_lay_down = False
    feels_grip = False

    def __init__(self, mover: CartesianMover) -> None:
        self._mover = mover

    @property
    def puzzle(self) -> Puzzle:
        return self._mover.planner.layout.puzzle

    @property
    def arm_frame(self) -> ArmFrame:
        layout = self._mover.planner.layout
        return ArmFrame(layout.pegs, np.zeros(2) if layout.workspace.swings else None)

    def plan(self, disk: LooseDisk, tabletop: Tabletop, arm_frame: ArmFrame) -> Callable[[], None]:
        grips = CartesianLooseGrips(self._mover.planner.layout, arm_frame, tabletop)
        plan = grips.taking(disk) if disk.on_tip is None else grips.nudging(disk, disk.on_tip)
        return partial(self._mover.work_from, disk.number, *plan)

    def plan_laying_down(
        self, disk: int, tabletop: Tabletop, arm_frame: ArmFrame
    ) -> Callable[[], None]:
        raise NoGripError(Hindrance.ON_EDGE)
