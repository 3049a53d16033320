"""Takes, lays down or nudges a loose disk with the SO-101."""

from collections.abc import Callable
from functools import partial

import numpy as np

from calibration.geometry import Vector
from calibration.rig.schema import Puzzle
from calibration.so101.kinematics import JAW, PAN_AXIS_X_MM
from controller.control.joint_loop import JAW_JOINT
from controller.control.joint_mover import OVER_PEG_TOLERANCE_DEG, JointMover
from controller.motion import paths
from controller.motion.loose_grips import LooseGrips, Plan, level_normal
from controller.motion.steps import Action
from controller.motion.tabletop import ArmFrame, Hindrance, LooseDisk, NoGripError, Tabletop

_SLOWDOWN = 2.0
"""Near the table the arm goes slowly, because it knows those places less well than the pegs."""
_FALLING_S = 0.4


class JointRetriever:
    """Handles loose disks as a `Retriever`, with an arm that can turn its gripper and feel the disk."""

    feels_grip = True

    def __init__(self, mover: JointMover) -> None:
        self._mover = mover
        self._normal: Vector | None = None
        """The axis of a tilted disk in the jaws, in the gripper's frame."""

    @property
    def puzzle(self) -> Puzzle:
        return self._mover.planner.layout.puzzle

    @property
    def arm_frame(self) -> ArmFrame:
        return ArmFrame(self._mover.planner.layout.pegs, np.array([PAN_AXIS_X_MM, 0.0]))

    @property
    def must_lay_down(self) -> bool:
        return self._mover.hanging_mm > 0

    def plan(self, disk: LooseDisk, tabletop: Tabletop, arm_frame: ArmFrame) -> Callable[[], None]:
        grips = LooseGrips(self._mover.planner.layout, arm_frame, tabletop)
        if disk.on_tip is not None:
            plan = grips.nudging(disk, disk.on_tip)
            headroom_mm = self._mover.keep_above_lodged(disk.number)
            return partial(self._nudge, plan, self._way_down(plan, headroom_mm))
        plan = grips.taking(disk)
        if plan.normal is None:
            return partial(self._take, disk.number, plan, self._way_down(plan), 0.0)
        radius_mm = tabletop.puzzle.diameter_mm(disk.number) / 2
        take = partial(self._take, disk.number, plan, self._way_down(plan), radius_mm)
        lay_down = self._laying_down(grips, disk.number, plan.normal)

        def take_and_lay_down() -> None:
            take()
            if self._mover.holds_disk:
                lay_down()

        return take_and_lay_down

    def plan_laying_down(
        self, disk: int, tabletop: Tabletop, arm_frame: ArmFrame
    ) -> Callable[[], None]:
        grips = LooseGrips(self._mover.planner.layout, arm_frame, tabletop)
        normal = level_normal(grips.layout) if self._normal is None else self._normal
        return self._laying_down(grips, disk, normal)

    def _laying_down(self, grips: LooseGrips, disk: int, normal: Vector) -> Callable[[], None]:
        plan = grips.laying_down(disk, normal)
        hanging_mm = grips.layout.puzzle.diameter_mm(disk) / 2
        return partial(self._lay_down, plan, self._way_down(plan, hanging_mm))

    def _way_down(self, plan: Plan, hanging_mm: float = 0.0) -> Vector:
        try:
            layout = self._mover.planner.layout
            return paths.rising_clear(layout, plan.path_deg[0], hanging_mm)[::-1]
        except paths.NoSafeWayError:
            raise NoGripError(Hindrance.OUT_OF_REACH) from None

    def _take(self, disk: int, plan: Plan, down_deg: Vector, hanging_mm: float) -> None:
        mover, loop = self._mover, self._mover.loop
        assert plan.exit_deg is not None
        self._go_down(down_deg)
        mover.begin(Action.GRIP)
        mover.hanging_mm, self._normal = hanging_mm, plan.normal
        self._follow(plan.path_deg)
        loop.wait_until(lambda: loop.is_still(JAW_JOINT), 1.0)
        if mover.has_in_jaws(disk):
            mover.begin(Action.CARRY)
            self._follow(np.array([plan.path_deg[-1], plan.exit_deg]))
        else:
            self._follow(plan.path_deg[::-1])
            mover.hanging_mm, self._normal = 0.0, None
        mover.rise()

    def _nudge(self, plan: Plan, down_deg: Vector) -> None:
        self._go_down(down_deg)
        self._follow(plan.path_deg)
        self._mover.loop.wait(_FALLING_S)
        self._follow(plan.path_deg[::-1])
        self._mover.rise()

    def _lay_down(self, plan: Plan, down_deg: Vector) -> None:
        self._go_down(down_deg)
        self._mover.begin(Action.RELEASE)
        self._follow(plan.path_deg)
        self._mover.hanging_mm, self._normal = 0.0, None
        self._mover.loop.wait(_FALLING_S)
        self._mover.rise()

    def _go_down(self, down_deg: Vector) -> None:
        """Arrives above the place as it does above a peg, so that the play lies the same way."""
        mover, loop = self._mover, self._mover.loop
        model = mover.planner.layout.model
        loop.energize()
        mover.begin(Action.APPROACH)
        if mover.holds_disk:
            down_deg = down_deg.copy()
            down_deg[:, JAW] = loop.target_deg[JAW]
        mover.rise()
        staged_deg = model.clamp(paths.staging_deg(down_deg[0]))
        across_deg = paths.over_the_tips(model, loop.target_deg, staged_deg)
        loop.follow(mover.planner.along([across_deg, np.array([staged_deg, down_deg[0]])]))
        loop.arrive(OVER_PEG_TOLERANCE_DEG)
        self._follow(down_deg)

    def _follow(self, path_deg: Vector) -> None:
        self._mover.loop.follow(self._mover.planner.along([path_deg], _SLOWDOWN))
