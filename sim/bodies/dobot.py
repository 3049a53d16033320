"""Models a Dobot's links, with the errors of one arm. A parallelogram keeps its tool upright."""

import math
from collections.abc import Sequence

import numpy as np

from sim.bodies.steppers import ToolAction, dragged
from sim.devices.device import Cup, Jaws, Stance, Tool
from sim.devices.dobot import GRIPPER, SUCTION, Dobot
from sim.devices.dobot_motion import MAGICIAN, Four, Model
from sim.scene import Block, Finish, Point, Pose, Rgb
from sim.transforms import Array, placed, turned

_SHOULDER_MM, _TOOL_DROP_MM = 138.0, 68.0
_LEFT_AT = (220.0, 0.0, 80.0, 0.0)
_ZERO_ERROR_DEG, _SENSOR_ERROR_DEG, _HOMING_SCATTER_DEG = 0.6, 0.8, 0.015
_SINKING_DEG_S = 6.0
_WHITE: Rgb = (236, 237, 240)
_BLACK: Rgb = (36, 36, 40)
_CUP = Cup(20, 55)


class DobotBody:
    """The `Machine` for a Dobot, and the `Motors` for its emulated controller."""

    give_mm = 1.2

    def __init__(
        self,
        build_rng: np.random.Generator,
        rng: np.random.Generator,
        tool: Tool = _CUP,
        model: Model = MAGICIAN,
    ) -> None:
        self.tool = tool
        self._model, self._rng = model, rng
        self._base = placed((0, 0, 0), *np.radians(build_rng.uniform(-0.2, 0.2, 2)))
        self._links_mm = (
            np.array([model.rear_arm_mm, model.forearm_mm, model.out_mm])
            + build_rng.uniform(-0.5, 0.5, 3)
        ).tolist()
        self._zeros_deg = build_rng.uniform(-1, 1, 4) * _ZERO_ERROR_DEG * (1, 0.5, 0.5, 1)
        self._backlash_deg = build_rng.uniform(0.02, 0.05, 4).tolist()
        self._sag_deg = build_rng.uniform(0.05, 0.15)
        self._lean = placed((0, 0, 0), *np.radians(build_rng.uniform(-0.4, 0.4, 2)))

        self._motors_deg: list[float] = (model.joints(_LEFT_AT) + rng.uniform(-1, 1, 4)).tolist()
        self._joints_deg = list(self._motors_deg)
        self._supplied = True
        self._action = ToolAction(tool)
        self.stance = self._action.shown_in(self._stance())
        self.emulator = Dobot(model, self)

    def turn_by(self, by_deg: Sequence[float]) -> None:
        self._motors_deg = [deg + by for deg, by in zip(self._motors_deg, by_deg, strict=True)]
        self._joints_deg = list(
            map(dragged, self._joints_deg, self._motors_deg, self._backlash_deg)
        )

    def sensed_deg(self, *, exactly: bool) -> Four:
        errors_deg = self._rng.uniform(-1, 1, 4) * (
            _HOMING_SCATTER_DEG if exactly else _SENSOR_ERROR_DEG
        )
        return tuple((self._motors_deg + self._zeros_deg + errors_deg).tolist())

    def step(self, time_s: float, duration_s: float) -> None:
        self.emulator.run_to(time_s)
        if not self._supplied and self.stance.tool[2, 3] > 1:
            self.turn_by((0, 0, _SINKING_DEG_S * duration_s, 0))
        pump, pulls = self.emulator.pumps[GRIPPER if isinstance(self.tool, Jaws) else SUCTION]
        self._action.step(duration_s, pump and pulls, float(not pulls) if pump else None)
        moved = self._joints_deg != self.stance.joints.tolist()
        self.stance = self._action.shown_in(self._stance() if moved else self.stance)

    def obstruct(self, by_mm: Array) -> None:
        """Makes the steppers slip by that much, which the controller never learns."""
        now_mm = self._frames(self._joints_deg)[-1][:3, 3]
        nudged = [self._frames(self._joints_deg + row)[-1][:3, 3] for row in np.eye(4)[:3] / 100]
        slopes = 100 * (np.array(nudged) - now_mm).T
        self.turn_by([*np.linalg.lstsq(slopes, by_mm, rcond=0.01)[0].tolist(), 0])

    def carry_to_rest(self) -> None:
        if not self._supplied:
            self.turn_by(np.subtract(self._model.joints(_LEFT_AT), self._motors_deg).tolist())

    def set_supply(self, on: bool, time_s: float) -> None:
        if on != self._supplied:
            self._supplied = on
            self.emulator.power(on, time_s)

    def set_usb(self, plugged: bool, time_s: float) -> None:
        """Does nothing, since it has its own supply and runs on through whatever is in its queue."""

    def set_overheated(self, hot: bool) -> None:
        """Does nothing, since nothing that it reports measures heat."""

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        turntable, rear_arm, forearm, wrist, _ = self._frames(stance.joints.tolist())
        rear_mm, fore_mm, out_mm = self._links_mm

        def box(frame: Pose, centre: Point, size: Point, colour: Rgb = _WHITE) -> Block:
            return Block(frame @ placed(centre), size, colour)

        def hub(frame: Pose, diameter_mm: float, width_mm: float) -> Block:
            size = (diameter_mm, diameter_mm, width_mm)
            return Block(frame @ turned(0, math.pi / 2), size, _BLACK, Finish.METAL, is_round=True)

        return (
            box(self._base, (0, 0, 27), (158, 158, 54)),
            Block(turntable @ placed((0, 0, 60)), (120, 120, 12), _BLACK, is_round=True),
            box(turntable, (-10, 0, 112), (84, 76, 92)),
            hub(rear_arm, 54, 140),
            box(rear_arm, (0, 0, rear_mm / 2), (38, 44, rear_mm)),
            hub(forearm, 42, 52),
            box(forearm, (fore_mm / 2, 0, 0), (fore_mm, 36, 32)),
            hub(wrist, 32, 44),
            box(wrist, (out_mm / 2, 0, 4), (out_mm, 28, 22), _BLACK),
            box(wrist, (out_mm, 0, 9), (34, 34, 44), _BLACK),
        )

    def _frames(self, joints_deg: Sequence[float] | Array) -> list[Pose]:
        """Gives the poses of the turntable, the rear arm, the forearm, the wrist and the tool."""
        base, rear, fore, roll = map(math.radians, joints_deg)
        rear += math.radians(self._sag_deg) * math.sin(rear)
        fore += math.radians(self._sag_deg) * math.cos(fore)
        rear_mm, fore_mm, out_mm = self._links_mm
        turntable = self._base @ turned(2, base)
        rear_arm = turntable @ _hinge(0, _SHOULDER_MM, rear)
        forearm = rear_arm @ _hinge(0, rear_mm, fore - rear)
        wrist = forearm @ _hinge(fore_mm, 0, -fore)
        flange = wrist @ _hinge(out_mm, self._model.up_mm - _TOOL_DROP_MM, 0)
        return [turntable, rear_arm, forearm, wrist, flange @ self._lean @ turned(2, roll)]

    def _stance(self) -> Stance:
        return Stance(np.array(self._joints_deg), self._frames(self._joints_deg)[-1])


def _hinge(out_mm: float, up_mm: float, angle_rad: float) -> Pose:
    pose = turned(1, angle_rad)
    pose[0, 3], pose[2, 3] = out_mm, up_mm
    return pose
