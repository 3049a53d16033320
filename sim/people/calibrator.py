"""Simulates somebody who helps to calibrate, to within a millimetre of what they can see or feel."""

from dataclasses import replace

import numpy as np

from sim.boards import Design
from sim.bodies.servo_machine import ServoMachine
from sim.contacts.tooled import ToolContacts
from sim.devices.device import Jaws
from sim.snapshot import GAUGE
from sim.transforms import Array, applied, inverse, placed, within_ball
from sim.world import World

ACCURACY_MM = 1.0

_CLICK_ERROR_PX = 1.2
_HIDDEN_CLICK_ERROR_PX = 2.5
_BELOW_FINGERS_MM = 3.0
_SAME_DISK_MM = 2.0
_JUDGED_WITHIN_MM = 6.0
_RULER_ERROR_MM = 0.3
"""The standard deviation of a ruler's reading, before rounding to the nearest half millimetre."""


class Calibrator:
    """A person who helps to calibrate an arm that is taught by jogging."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._rng = world.noise("person")
        self._errors_of_eye_mm: dict[tuple[int, float], Array] = {}

    def offer(self, diameter_mm: float, pitch_deg: float | None = None) -> None:
        """Holds a ring level in the middle of the jaws, standing a little proud of the fingers."""
        world, contacts, hand = self.world, self.world.contacts, self.world.robot.hand
        if not (isinstance(contacts, ToolContacts) and isinstance(world.machine.tool, Jaws)):
            raise ValueError("this tool has no jaws to put a disk in")
        if diameter_mm > world.machine.tool.stroke_mm:
            raise ValueError(f"the jaws open to only {world.machine.tool.stroke_mm:g} mm")
        fingers_mm = min(applied(hand, tip.skin_mm)[:, 2].min() for tip in contacts.shape.tips)
        off_mm, up_mm = within_ball(self._rng, ACCURACY_MM, 2)
        centre_mm = hand[:3, 3] + off_mm * np.cross((0, 0, 1), hand[:3, 0])
        half_mm = world.board.design.disk_thickness_mm / 2
        centre_mm[2] = fingers_mm - _BELOW_FINGERS_MM + half_mm + up_mm / 2
        world.gauge_diameter_mm = diameter_mm
        contacts.offer(GAUGE, diameter_mm, inverse(hand) @ placed(centre_mm))

    def true_diameter_mm(self, asked_mm: float) -> float:
        """Gives the width of the disk that is meant by a measured size, or else of a gauge ring."""
        nearest_mm = min(
            self.world.board.design.disk_diameters_mm, key=lambda mm: abs(mm - asked_mm)
        )
        return nearest_mm if abs(nearest_mm - asked_mm) < _SAME_DISK_MM else asked_mm

    def take_back(self) -> None:
        """Takes the offered ring out of the jaws."""
        self.world.contacts.remove(GAUGE)

    def let_go_of_arm(self) -> None:
        """Does nothing, since they never had hold of it."""

    def clear_pegs(self) -> None:
        if any(stacks := self.world.truth_log.stacks()):
            self.world.arrange(((),) * len(stacks))

    def stack_with_care(self, disks: int) -> None:
        """Stacks all but the smallest on place A, each centred on the last as well as they can."""
        board = self.world.board
        place_mm = board.axes_mm[0]
        for level, disk in enumerate(range(disks, 1, -1)):
            place_mm = place_mm + within_ball(self._rng, ACCURACY_MM, 2)
            self.world.contacts.put(disk, placed((*place_mm, board.level_mm(level))))

    def peg_under_hand(self) -> int:
        return self.world.board.nearest_peg(self.world.robot.hand[:3, 3])[0]

    def judge(self, peg: int, height_mm: float) -> tuple[float, float, float]:
        """Judges by eye how far the held disk or the bare tool must go to be centred that high.

        A mat has nothing to judge by but a cross or the top of a stack, so they count from there.
        """
        world, board = self.world, self.world.board
        base_mm = np.array([*board.axes_mm[peg], board.top_mm])
        if board.design.is_mat:
            if height_mm > _JUDGED_WITHIN_MM:
                raise ValueError(f"nobody can judge a place {height_mm:g} mm up in the air")
            if stack := [disk for disk in world.truth_log.stacks()[peg] if disk != GAUGE]:
                base_mm = world.contacts.poses[stack[-1]][:3, 3].copy()
                base_mm[2] += board.design.disk_thickness_mm / 2
        error_mm = self._errors_of_eye_mm.setdefault(
            (peg, round(base_mm[2] + height_mm, 1)), within_ball(self._rng, ACCURACY_MM)
        )
        wanted_mm = base_mm + np.array([0, 0, height_mm]) + error_mm
        x_mm, y_mm, z_mm = (wanted_mm - self._lined_up_mm()).tolist()
        return x_mm, y_mm, z_mm

    def click_pegs(self) -> list[tuple[float, float, float, float]]:
        """Clicks the foot and the tip of each peg in the picture. A foot under disks is guessed."""
        world, clicks = self.world, []
        for peg, stack in zip(world.board.pegs, world.truth_log.stacks(), strict=True):
            foot_px, tip_px = world.view.project(
                [peg.foot_mm, (*peg.foot_mm[:2], world.board.tip_mm)]
            )
            foot_px += self._rng.normal(0, _HIDDEN_CLICK_ERROR_PX if stack else _CLICK_ERROR_PX, 2)
            tip_px += self._rng.normal(0, _CLICK_ERROR_PX, 2)
            foot_x, foot_y, tip_x, tip_y = np.round([*foot_px, *tip_px]).tolist()
            clicks.append((foot_x, foot_y, tip_x, tip_y))
        return clicks

    def _lined_up_mm(self) -> Array:
        """Gives the middle of the held ring's underside, or else of the tool's face."""
        world = self.world
        if (ring := world.contacts.poses.get(GAUGE)) is None:
            return world.robot.hand[:3, 3]
        return np.asarray(ring[:3, 3] - (0, 0, world.board.design.disk_thickness_mm / 2))


_ERROR = 0.7
"""The standard deviation of a `gauge` reading, in degrees or millimetres, before rounding."""


def gauge(machine: ServoMachine, servo: str, rng: np.random.Generator) -> int:
    """Measures the slope of the link that the servo turns; or the base's bearing, the tilt or the gap."""
    truths = dict(zip(("shoulder", "elbow", "wrist"), machine.slopes_deg, strict=True))
    truths["jaws"] = machine.stance.gap_mm
    return round(truths.get(servo, machine.servos[servo].angle_deg) + rng.normal(0, _ERROR))


def measured_by_ruler(design: Design, seed: int) -> Design:
    """Gives a set's sizes as its owner would read them off a ruler."""
    rng = np.random.default_rng([seed, 0, *b"ruler"])

    def read(true_mm: float) -> float:
        reading_mm = round(2 * (true_mm + rng.normal(0, _RULER_ERROR_MM))) / 2
        return true_mm and reading_mm  # Nobody measures a peg or a hole that is not there.

    return replace(
        design,
        board_thickness_mm=read(design.board_thickness_mm),
        peg_length_mm=read(design.peg_length_mm),
        peg_diameter_mm=read(design.peg_diameter_mm),
        hole_mm=read(design.hole_mm),
        disk_thickness_mm=read(design.disk_thickness_mm),
        disk_diameters_mm=tuple(map(read, design.disk_diameters_mm)),
        spacing_mm=design.spacing_mm and read(design.spacing_mm),
    )
