"""Models a three-axis gantry over a fixed bed, with the errors of one machine.

Its X runs across the table, to the audience's right, and its Y away from them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sim.bodies.steppers import ToolAction, dragged
from sim.devices.device import Cup, Jaws, Magnet, Stance, Tool
from sim.devices.gcode_board import GcodeBoard
from sim.devices.grbl import Grbl
from sim.devices.grbl_reports import settings_from
from sim.devices.marlin import Build, Marlin
from sim.devices.stepping import Slides
from sim.scene import Block, Finish, Point, Rgb
from sim.transforms import Array, placed

_TO_WORLD = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
_OVERTRAVEL_MM = 3.0
"""The distance from a switch to the hard stop behind it."""
_SWITCH_SCATTER_MM = 0.03
_FULL_STEP_MM = 0.16
_ALUMINIUM: Rgb = (176, 180, 186)
_BLACK: Rgb = (40, 40, 44)


@dataclass(frozen=True)
class Frame:
    """A model of gantry: its travel, its homing switches, and where it stands."""

    low_mm: Point
    high_mm: Point
    switches_mm: Point
    left_at_mm: Point
    """Near where its owner last left the head. These four are in the machine's coordinates."""
    origin_mm: Point
    """Where in the world the tool is at the machine's zero."""
    colour: Rgb


class Gantry:
    """The `Machine` for a router or a printer, and the `Slides` for its emulated board."""

    give_mm = 1.0

    def __init__(
        self,
        frame: Frame,
        tool: Tool,
        board: Callable[[Slides], GcodeBoard],
        build_rng: np.random.Generator,
        rng: np.random.Generator,
        *,
        fed_by_usb: bool,
    ) -> None:
        self.tool = tool
        self._frame, self._rng, self._fed_by_usb = frame, rng, fed_by_usb
        # Axes are out of square and out of scale, and the bed is not quite level.
        errors = build_rng.uniform(-1, 1, (3, 3)) * [[2, 5, 5], [5, 2, 5], [2, 2, 2]] / 1000
        self._axes = _TO_WORLD @ (np.eye(3) + errors)
        self._middle_mm = np.add(frame.low_mm, frame.high_mm) / 2
        self._centre_mm = _TO_WORLD @ self._middle_mm + frame.origin_mm
        self._centre_mm += build_rng.uniform(-1, 1, 3) * (2, 2, 0.4)
        self._backlash_mm = build_rng.uniform(0.05, 0.15, 3).tolist()
        self._wobble_mm, self._sag_mm = build_rng.uniform(0.03, 0.12), build_rng.uniform(0.1, 0.3)
        self._lean = placed((0, 0, 0), *np.radians(build_rng.uniform(-0.4, 0.4, 2)))

        self._motors_mm: list[float] = (frame.left_at_mm + rng.uniform(-4, 4, 3)).tolist()
        self._slides_mm: list[float] = list(self._motors_mm)
        self._trips_mm: list[float] = self._drawn_trips_mm()
        self._supplied = self._plugged = True
        self._held = False
        self._action = ToolAction(tool)
        self.stance = self._action.shown_in(self._stance())
        self.emulator = board(self)
        self.emulator.power(True, 0.0, bootloader_s=0.0)

    def step_by(self, by_mm: Sequence[float]) -> None:
        for axis, mm in enumerate(by_mm):
            low_mm, high_mm = self._frame.low_mm[axis], self._frame.high_mm[axis]
            at_mm = min(
                max(self._motors_mm[axis] + mm, low_mm - _OVERTRAVEL_MM), high_mm + _OVERTRAVEL_MM
            )
            self._motors_mm[axis] = at_mm
            self._slides_mm[axis] = dragged(self._slides_mm[axis], at_mm, self._backlash_mm[axis])

    def to_switch_mm(self, axis: int) -> float:
        return self._trips_mm[axis] - self._slides_mm[axis]

    def step(self, time_s: float, duration_s: float) -> None:
        board = self.emulator
        board.run_to(time_s)
        if self._held and not board.motors_on:
            # A rotor that is let go falls into the nearest detent.
            self.step_by((self._rng.uniform(-0.5, 0.5, 3) * _FULL_STEP_MM).tolist())
            self._trips_mm = self._drawn_trips_mm()
        self._held = board.motors_on
        self._action.step(duration_s, board.tool_on, board.jaws_opening)
        moved = self._slides_mm != self.stance.joints.tolist()
        self.stance = self._action.shown_in(self._stance() if moved else self.stance)

    def obstruct(self, by_mm: Array) -> None:
        self.step_by((_TO_WORLD.T @ by_mm).tolist())

    def carry_to_rest(self) -> None:
        if not self.emulator.motors_on:
            self.step_by([0, 0, max(self._frame.left_at_mm[2] - self._motors_mm[2], 0)])

    def set_supply(self, on: bool, time_s: float) -> None:
        self._power(on, self._plugged, time_s)

    def set_usb(self, plugged: bool, time_s: float) -> None:
        self._power(self._supplied, plugged or not self._fed_by_usb, time_s)

    def set_overheated(self, hot: bool) -> None:
        """Does nothing, since steppers run hot as a matter of course and nothing measures it."""

    def blocks(self, stance: Stance) -> tuple[Block, ...]:
        frame, tool = self._frame, self.tool
        x, y, z = stance.tool[:3, 3].tolist()
        stem_mm = tool.finger_length_mm + 22 if isinstance(tool, Jaws) else tool.length_mm
        front_x, left_y, _ = (_TO_WORLD @ frame.low_mm + frame.origin_mm).tolist()
        back_x, right_y, top_z = (_TO_WORLD @ frame.high_mm + frame.origin_mm).tolist()
        back_x, rail_z, side_y = back_x - 50, top_z + stem_mm + 30, (right_y - left_y) / 2 + 50

        def bar(centre: Point, size: Point, colour: Rgb = _ALUMINIUM) -> Block:
            finish = Finish.METAL if colour == _ALUMINIUM else Finish.PLASTIC
            return Block(placed(centre), size, colour, finish)

        def motor(centre: Point) -> Block:
            return Block(placed(centre), (40, 40, 36), _BLACK, Finish.METAL, is_round=True)

        blocks = [
            bar((back_x, 0, rail_z), (20, 2 * side_y, 20)),
            bar((x - 36, 0, rail_z + 20), (20, 2 * side_y + 20, 20)),
            bar((x - 24, y, rail_z + 20), (20, 56, 56), frame.colour),
            bar(
                (x - 6, y, z + (stem_mm + 24 + rail_z + 20 - z) / 2),
                (14, 20, rail_z - 4 - z - stem_mm),
            ),
            motor((x - 14, y, rail_z + 66)),
        ]
        for side in (-side_y, side_y):
            blocks += [
                bar((back_x, side, rail_z / 2), (20, 20, rail_z)),
                bar(((back_x + front_x) / 2, side, rail_z), (front_x - back_x, 20, 20)),
                bar(((back_x + front_x) / 2, side, 10), (front_x - back_x, 20, 20), _BLACK),
                motor((back_x, side, rail_z + 28)),
            ]
        return tuple(blocks)

    def _power(self, supplied: bool, plugged: bool, time_s: float) -> None:
        if (supplied and plugged) != (self._supplied and self._plugged):
            self.emulator.power(supplied and plugged, time_s)
        self._supplied, self._plugged = supplied, plugged

    def _drawn_trips_mm(self) -> list[float]:
        return [mm + self._rng.normal(0, _SWITCH_SCATTER_MM) for mm in self._frame.switches_mm]

    def _stance(self) -> Stance:
        slides_mm = np.array(self._slides_mm)
        from_middle_mm = slides_mm - self._middle_mm
        # A bent lead screw swings the head once a turn, and the bridge sags in the middle.
        turn_rad = slides_mm[2] / 8 * math.tau
        across = 2 * from_middle_mm[0] / (self._frame.high_mm[0] - self._frame.low_mm[0])
        bent_mm = (
            self._wobble_mm * math.cos(turn_rad),
            self._wobble_mm * math.sin(turn_rad),
            -self._sag_mm * (1 - across**2),
        )
        pose = self._lean.copy()
        pose[:3, 3] = self._centre_mm + self._axes @ from_middle_mm + bent_mm
        return Stance(slides_mm, pose)


ROUTER = Frame(
    (-300, -200, -110), (0, 0, 0), (0, 0, 0), (-150, -12, -10), (70, 150, 112), (40, 90, 190)
)
ROUTER_SETTINGS = settings_from(
    "$1=255 $20=1 $21=1 $22=1 $24=100 $25=2400 $27=2 $100=80 $101=80 $102=400 $110=9000 $111=9000 "
    "$112=4200 $120=600 $121=600 $122=400 $130=300 $131=200 $132=110"
)
_CUP = Cup(12, 60)


def router(
    build_rng: np.random.Generator,
    rng: np.random.Generator,
    tool: Tool = _CUP,
    firmware: type[Grbl] = Grbl,
) -> Gantry:
    """Builds a small belt-driven router on GRBL, with a work offset left over from its last job."""
    offset_mm = build_rng.uniform(-100, -10, 3).round(3).tolist()
    return Gantry(
        ROUTER,
        tool,
        lambda slides: firmware(slides, ROUTER_SETTINGS, stored_offset_mm=offset_mm),
        build_rng,
        rng,
        fed_by_usb=True,
    )


PRINTER = Frame(
    (0, 0, 0), (220, 220, 220), (0, 0, 0), (110, 208, 100), (280, -110, 2), (215, 95, 30)
)
_MAGNET, _USUAL_BUILD = Magnet(12, 60), Build()


def printer(
    build_rng: np.random.Generator,
    rng: np.random.Generator,
    tool: Tool = _MAGNET,
    build: Build = _USUAL_BUILD,
) -> Gantry:
    """Builds a printer on Marlin, which homes downwards at its front left corner."""
    return Gantry(
        PRINTER, tool, lambda slides: Marlin(slides, build), build_rng, rng, fed_by_usb=False
    )
