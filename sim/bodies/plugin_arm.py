"""Models the body of a plug-in's simulated arm: a column and a boom, with errors of their own."""

import math
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.boards import ARC, Design
from sim.bodies.steppers import ToolAction, dragged
from sim.devices.device import Cup, Jaws, Magnet, Stance, Tool
from sim.devices.stepping import Stepping
from sim.plugin import Simulator
from sim.scene import Block, Finish
from sim.transforms import Array, placed

_FASTEST_MM_S, _RAMP_MM_S2 = (250.0,) * 3, (800.0,) * 3
_USUAL_STEM_MM = 60.0
_GREY = (176, 180, 186)


def board_of(preset: Mapping[str, Any]) -> Design:
    """Gives the board that a preset describes, with its pegs in a row along y or on an arc."""
    puzzle = preset["puzzle"]
    (x_a, y_a, _), (x_b, y_b, _) = (preset["pegs"][name]["foot_mm"] for name in "AB")
    in_a_row = abs(x_a - x_b) < 1
    return replace(
        ARC,
        reach_mm=x_b,
        spacing_mm=y_b - y_a if in_a_row else None,
        step_deg=-math.degrees(math.atan2(y_a, x_a)),
        board_thickness_mm=max(puzzle["board_height_mm"], ARC.board_thickness_mm),
        peg_length_mm=puzzle["peg_length_mm"],
        taper_mm=ARC.taper_mm * puzzle.get("pointed_pegs", False),
        peg_diameter_mm=puzzle["peg_diameter_mm"],
        hole_mm=puzzle["hole_diameter_mm"],
        disk_thickness_mm=puzzle["disk_thickness_mm"],
        disk_diameters_mm=tuple(puzzle["disk_diameters_mm"][:5]),
    )


def _tool_of(tool: Mapping[str, Any]) -> Tool:
    length_mm = tool.get("length_mm", _USUAL_STEM_MM)
    if tool["kind"] == "jaws":
        return Jaws(tool["stroke_mm"], length_mm)
    return (Cup if tool["kind"] == "cup" else Magnet)(tool["diameter_mm"], length_mm)


class PluginArm:
    """Serves as the `Machine` and the `Emulator` to the world, and as the `Motors` to the firmware."""

    give_mm = 1.2

    def __init__(
        self, simulator: Simulator, build_rng: np.random.Generator, rng: np.random.Generator
    ) -> None:
        preset = tomllib.loads(simulator.preset)
        self.tool, self.baud = _tool_of(preset["tool"]), int(preset["driver"]["baud"])
        self.emulator, self.tool_on = self, False
        self._power_up = simulator.power_up
        self._axes = np.eye(3) + build_rng.uniform(-0.004, 0.004, (3, 3))
        self._origin_mm = build_rng.uniform(-1, 1, 3) * (2, 2, 0.5)
        self._origin_mm[2] += (
            board_of(preset).board_thickness_mm - preset["pegs"]["B"]["foot_mm"][2]
        )
        if isinstance(self.tool, Jaws):  # Their origin is midway along the pads, not at the tips.
            self._origin_mm[2] += self.tool.pad_length_mm / 2
        self._play_mm = preset["arm"].get("play_mm", 1.0) / 2
        self._rest_mm: list[float] = preset["driver"]["rest_mm"]

        self._stepping = Stepping(self)
        self._stepping.counted_mm = (self._rest_mm + rng.uniform(-4, 4, 3)).tolist()
        self._links_mm = list(self._stepping.counted_mm)
        self._action = ToolAction(self.tool)
        self._firmware: Callable[[bytes], bytes] | None = self._power_up(self)
        self._said = b""
        self.stance = self._action.shown_in(self._stance())

    @property
    def position_mm(self) -> Sequence[float]:
        return tuple(self._stepping.counted_mm)

    @property
    def is_moving(self) -> bool:
        return self._stepping.planned > 0

    def move_to(self, point_mm: Sequence[float], speed_mm_s: float) -> None:
        self._stepping.plan(point_mm, max(speed_mm_s, 1.0), _FASTEST_MM_S, _RAMP_MM_S2)

    def stop(self) -> None:
        self._stepping.abandon()

    def step_by(self, by_mm: Sequence[float]) -> None:
        """Does nothing, since its motors have encoders and are always where they are counted."""

    def to_switch_mm(self, axis: int) -> float:
        return math.inf

    def port_opened(self, time_s: float) -> None:
        self._said = b""

    def receive(self, data: bytes, time_s: float) -> None:
        if self._firmware:
            self._said += self._firmware(data)

    def transmit(self, time_s: float) -> bytes:
        said, self._said = self._said, b""
        return said

    def step(self, time_s: float, duration_s: float) -> None:
        self._stepping.advance(duration_s)
        self._links_mm = [
            dragged(link_mm, motor_mm, self._play_mm)
            for link_mm, motor_mm in zip(self._links_mm, self.position_mm, strict=True)
        ]
        self._action.step(duration_s, self.tool_on, float(not self.tool_on))
        moved = self._links_mm != self.stance.joints.tolist()
        self.stance = self._action.shown_in(self._stance() if moved else self.stance)

    def obstruct(self, by_mm: Array) -> None:
        """Does nothing, since it springs back and loses no steps."""

    def carry_to_rest(self) -> None:
        if self._firmware is None:
            self._stepping.counted_mm = list(self._rest_mm)

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        x, y, z = stance.tool[:3, 3].tolist()
        tool = self.tool
        top_mm = z + 10 + (tool.finger_length_mm + 22 if isinstance(tool, Jaws) else tool.length_mm)
        boom = placed((x / 2, y / 2, top_mm), yaw_rad=math.atan2(y, x))
        return (
            Block(placed((0, 0, 130)), (50, 50, 260), _GREY, Finish.METAL, is_round=True),
            Block(boom, (math.hypot(x, y) + 20, 24, 20), _GREY, Finish.METAL),
        )

    def set_supply(self, on: bool, time_s: float) -> None:
        self.stop()
        self.tool_on, self._firmware = False, self._power_up(self) if on else None

    def set_usb(self, plugged: bool, time_s: float) -> None:
        """Does nothing, since it has its own supply."""

    def set_overheated(self, hot: bool) -> None:
        """Does nothing, since nothing that it reports measures heat."""

    def _stance(self) -> Stance:
        return Stance(
            np.array(self._links_mm), placed(self._origin_mm + self._axes @ self._links_mm)
        )
