"""Models a myCobot 280's links, with the errors of one arm, and its pump or its gripper."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sim.boards import ARC
from sim.bodies.steppers import ToolAction
from sim.devices.device import Cup, Jaws, Stance, Tool
from sim.devices.mycobot import MyCobot, Quirks
from sim.devices.mycobot_motion import LINKS, frames
from sim.scene import Block, Pose, Rgb
from sim.transforms import Array, placed, turned

BOARD = replace(
    ARC,
    reach_mm=225,
    step_deg=27,
    peg_length_mm=44,
    hole_mm=15,
    disk_thickness_mm=8,
    disk_diameters_mm=(80, 85, 90, 95),
)
PUMP = Cup(20, 45)
GRIPPER = Jaws(45, 50, pad_length_mm=12, pad_width_mm=14)

_FLANGE_TO_TOOL_MM = 70.0
_LEFT_AT_DEG = np.array([60.0, -15, -60, -5, 0, 10])
_PUMP_PIN, _VENT_PIN = 5, 2
_LEAKING_S = 3.0
"""A cup that is not vented keeps its disk for this long after the pump has stopped."""
_ENCODER_DEG = 360 / 4096
_SLUMP_DEG, _SLUMPING_DEG_S = 3.0, 8.0
"""A limp arm gives way this far before its gears hold it."""
_LOADED = np.array([0, 1, 1, 0, 0, 0])
_WHITE: Rgb = (240, 240, 242)
_GREY: Rgb = (120, 124, 130)


class MyCobotBody:
    """The `Machine` for a myCobot 280."""

    give_mm = 2.5

    def __init__(
        self,
        build_rng: np.random.Generator,
        rng: np.random.Generator,
        tool: Tool = PUMP,
        quirks: Quirks | None = None,
    ) -> None:
        self.tool = tool
        self._links = LINKS + build_rng.uniform(-1, 1, (6, 4)) * (0.7, 0.7, 0.2, 0.7)
        self._base = placed((0, 0, 0), *np.radians(build_rng.uniform(-0.3, 0.3, 2)))
        length_mm = _FLANGE_TO_TOOL_MM + build_rng.uniform(-1, 1)
        length_mm -= tool.pad_length_mm / 2 if isinstance(tool, Jaws) else 0
        self._mount = placed((*build_rng.uniform(-0.7, 0.7, 2), length_mm)) @ turned(0, math.pi)
        self._play_deg = build_rng.uniform(0.1, 0.25, 6) * (1 - _LOADED)
        self._sag_deg = build_rng.uniform(0.3, 0.8, 6) * _LOADED
        """Each joint's sag with the wrist 200 mm out. The encoders see this, but not the play."""
        self._lag_s = build_rng.uniform(0.03, 0.06)
        acknowledges, restarts = (build_rng.random(2) < 0.5).tolist()
        drawn = Quirks(acknowledges, restarts, build_rng.uniform(110, 200))

        self._motors_deg = self._angles_deg = _LEFT_AT_DEG + rng.uniform(-3, 3, 6)
        self._slump_left_deg = self._vacuum_s = 0.0
        self._action = ToolAction(tool)
        self.stance = self._action.shown_in(self._stance())
        self.emulator = MyCobot(self._read_encoders_deg, self._read_opening, quirks or drawn, rng)

    def step(self, time_s: float, duration_s: float) -> None:
        firmware = self.emulator
        firmware.advance(duration_s)
        if firmware.goals_deg is None:
            slump_deg = min(self._slump_left_deg, _SLUMPING_DEG_S * duration_s)
            self._slump_left_deg -= slump_deg
            step_deg = -slump_deg * _LOADED * (self.stance.tool[2, 3] > 20)
        else:
            self._slump_left_deg = _SLUMP_DEG
            out_mm = math.hypot(*self.stance.tool[:2, 3])
            step_deg = firmware.goals_deg - self._sag_deg * out_mm / 200 - self._motors_deg
            step_deg = step_deg * (abs(step_deg) > 0.02) * -math.expm1(-duration_s / self._lag_s)
        if moved := bool(step_deg.any()):
            self._motors_deg = self._motors_deg + step_deg
            slack_deg = (self._angles_deg - self._motors_deg).clip(-self._play_deg, self._play_deg)
            self._angles_deg = self._motors_deg + slack_deg

        self._vacuum_s = (
            _LEAKING_S if _PUMP_PIN in firmware.low_pins else self._vacuum_s - duration_s
        )
        if firmware.low_pins & {_PUMP_PIN, _VENT_PIN} == {_VENT_PIN}:
            self._vacuum_s = 0.0
        self._action.step(duration_s, self._vacuum_s > 0, firmware.opening)
        self.stance = self._action.shown_in(self._stance() if moved else self.stance)

    def obstruct(self, by_mm: Array) -> None:
        """Stops a limp arm from slumping further. Powered servos give way and spring back."""
        self._slump_left_deg = 0.0

    def carry_to_rest(self) -> None:
        if self.emulator.goals_deg is None:
            self._motors_deg = self._angles_deg = _LEFT_AT_DEG
            self.stance = self._action.shown_in(self._stance())

    def set_supply(self, on: bool, time_s: float) -> None:
        self.emulator.power(on, time_s)

    def set_usb(self, plugged: bool, time_s: float) -> None:
        """Does nothing, since it has its own supply and finishes the move that it is on."""

    def set_overheated(self, hot: bool) -> None:
        """Does nothing, since the driver does not read its servos' heat."""

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        chain = [self._base @ frame for frame in frames(stance.joints, self._links)]
        points_mm = [frame[:3, 3] for frame in chain]
        return (
            Block(self._base @ placed((0, 0, 30)), (104, 104, 60), _GREY, is_round=True),
            *(_tube(start_mm, end_mm) for start_mm, end_mm in pairwise(points_mm)),
            *(Block(frame, (46, 46, 56), _WHITE, is_round=True) for frame in chain[1:5]),
            Block(chain[-1] @ placed((0, 0, 12)), (30, 30, 24), _GREY, is_round=True),
        )

    def _read_encoders_deg(self) -> Array:
        return np.asarray(np.round(self._motors_deg / _ENCODER_DEG) * _ENCODER_DEG)

    def _read_opening(self) -> float:
        return self.stance.gap_mm / self.tool.stroke_mm if isinstance(self.tool, Jaws) else 0.0

    def _stance(self) -> Stance:
        flange = frames(self._angles_deg, self._links)[-1]
        return Stance(self._angles_deg, self._base @ flange @ self._mount)


def _tube(start_mm: Array, end_mm: Array) -> Block:
    x, y, z = (end_mm - start_mm).tolist()
    pose: Pose = placed(
        (start_mm + end_mm) / 2, 0, math.atan2(math.hypot(x, y), z), math.atan2(y, x)
    )
    return Block(pose, (40, 40, math.hypot(x, y, z)), _WHITE, is_round=True)
