"""What stands on the table round a loose disk, in true millimetres.

The axes are the arm's, and z is 0 on the board's top. An arm that swings knows its bearings well
and its reach badly, so its own frame is slightly stretched. `ArmFrame` converts a place to it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calibration.geometry import PegAxis, Vector
from calibration.rig.schema import Puzzle
from controller.puzzle import State

_RIM_RAD = np.linspace(0, math.tau, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_RIM_RAD), np.sin(_RIM_RAD)])
LEVEL_WITHIN_DEG = 12.0
"""A disk that is held no more tilted than this goes over a peg."""
FENCE_GAP_MM, FENCE_THICKNESS_MM, FENCE_HEIGHT_MM = 15.0, 3.0, 14.0
"""The kit's fence stands on the table, with this gap between it and the board."""
AMPLE_CLEARANCE_MM = 7.0
_TOOL_ROOM_MM = 25.0
"""How far beyond a disk's rim the open gripper comes down."""
_SURELY_BOARD_MM = 30.0
"""A board whose outline is not known is taken to reach this far from the line of the pegs."""


class Hindrance(StrEnum):
    """Why the arm leaves a loose disk to a person. Scripts rely on these codes."""

    OUT_OF_SIGHT = "out-of-sight"
    UNCLEAR = "unclear"
    OUT_OF_REACH = "out-of-reach"
    WEDGED = "wedged"
    OBSTRUCTED = "obstructed"
    ON_EDGE = "on-edge"
    KEEPS_FAILING = "keeps-failing"


class NoGripError(Exception):
    """The arm cannot handle a loose disk. Nothing has moved."""

    def __init__(self, hindrance: Hindrance) -> None:
        super().__init__(hindrance)
        self.hindrance = hindrance


@dataclass(frozen=True)
class LooseDisk:
    """A disk that is on no stack, where the camera has found it."""

    number: int
    centre_mm: Vector
    tilt_deg: float = 0.0
    """From 0, lying flat, to 90, standing on its edge."""
    downhill_deg: float = 0.0
    """The bearing of its lowest side, anticlockwise from the x axis."""
    error_mm: float = 0.0
    """The standard deviation of its place, in the direction in which that is least certain."""
    on_tip: int | None = None
    """The peg on whose tip it has lodged, if it has."""

    @property
    def is_level(self) -> bool:
        return self.tilt_deg < LEVEL_WITHIN_DEG

    @property
    def normal(self) -> Vector:
        """Gives the unit vector along its hole."""
        tilt_rad, bearing_rad = math.radians(self.tilt_deg), math.radians(self.downhill_deg)
        level = math.sin(tilt_rad) * np.array([math.cos(bearing_rad), math.sin(bearing_rad)])
        return np.append(level, math.cos(tilt_rad))

    def edges_mm(self, puzzle: Puzzle) -> Vector:
        """Returns points round the edges of both its faces."""
        tilt_rad, bearing_rad = math.radians(self.tilt_deg), math.radians(self.downhill_deg)
        cos, sin = math.cos(bearing_rad), math.sin(bearing_rad)
        lean, rise = math.sin(tilt_rad), math.cos(tilt_rad)
        in_plane = np.array([[cos * rise, sin * rise, -lean], [-sin, cos, 0]])
        half_mm = self.normal * puzzle.disk_thickness_mm / 2
        rim_mm = self.centre_mm + _CIRCLE @ in_plane * puzzle.diameter_mm(self.number) / 2
        return np.vstack([rim_mm - half_mm, rim_mm + half_mm])


@dataclass(frozen=True)
class Tabletop:
    """The board, the pegs, the stacks and any obstacles, for measuring how much room a place has."""

    puzzle: Puzzle
    places_mm: Vector
    """The x and y of each peg."""
    stacks: State
    outline_mm: Vector | None = None
    """The board's corners, anticlockwise, if they are known."""
    obstacles_mm: Vector = field(default_factory=lambda: np.zeros((0, 2)))
    """The x and y of places at which the camera shows something that is no part of the puzzle."""

    @property
    def table_mm(self) -> float:
        return -self.puzzle.board_height_mm

    def past_edge_mm(self, points_mm: Vector) -> Vector:
        """Returns how far each point is outside what is known to be board. It is negative inside."""
        if self.outline_mm is None:
            line_mm = np.linspace(self.places_mm[:-1], self.places_mm[1:], 9).reshape(-1, 2)
            from_line_mm = np.linalg.norm(points_mm[..., None, :2] - line_mm, axis=-1).min(axis=-1)
            return np.asarray(from_line_mm - _SURELY_BOARD_MM)
        along = np.roll(self.outline_mm, -1, axis=0) - self.outline_mm
        outwards = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
        past_mm = points_mm[..., :2] @ outwards.T - (outwards * self.outline_mm).sum(axis=1)
        return np.asarray(past_mm.max(axis=-1))

    def ground_mm(self, point_mm: Vector, within_mm: float) -> float:
        """Returns the height of the highest ground that there may be that near a point."""
        is_table = self.outline_mm is not None and self.past_edge_mm(point_mm) > within_mm
        return self.table_mm if is_table else 0.0

    def clear_places_mm(self, radius_mm: float) -> Vector:
        """Returns places on the board where a disk can be left, the best first."""
        (low_x, low_y), (high_x, high_y) = self.places_mm.min(axis=0), self.places_mm.max(axis=0)
        grid_mm = np.mgrid[low_x - 40 : high_x + 60 : 10, low_y:high_y:10, 0:1].reshape(3, -1).T
        # It may slide or roll a little as it falls.
        room_mm = np.minimum(self.from_pegs_mm(grid_mm), self.from_stacks_mm(grid_mm)) - radius_mm
        inside_mm = -self.past_edge_mm(grid_mm)
        merits = np.minimum(room_mm, inside_mm) * ~self.is_obstructed(grid_mm, radius_mm)
        return np.asarray(grid_mm[np.argsort(-merits)[: min((merits > 4).sum(), 12)], :2])

    def may_be_threaded(self, disk: LooseDisk) -> bool:
        """Says whether a disk is level, and so near a peg's axis that the peg may be in its hole."""
        if not disk.is_level or disk.on_tip is not None:
            return False
        from_axis_mm = min(math.dist(disk.centre_mm[:2], at) for at in self.places_mm)
        return from_axis_mm - disk.error_mm <= self.puzzle.diameter_mm(disk.number) / 2

    def is_obstructed(self, centres_mm: Vector, radius_mm: float) -> NDArray[np.bool_]:
        """Says whether a tool at work on a disk at each of those places could strike an obstacle."""
        apart_mm = np.linalg.norm(centres_mm[..., None, :2] - self.obstacles_mm, axis=-1)
        return np.asarray((apart_mm < radius_mm + _TOOL_ROOM_MM).any(axis=-1))

    def way_out_mm(self, points_mm: Vector, lift_mm: float) -> Vector:
        """Returns the short step after which a tool and its disk can rise without scraping a peg."""
        turns = np.exp(1j * np.linspace(0, math.tau, 16, endpoint=False))
        steps = np.append(0, np.outer([4, 8, 12], turns))
        steps_mm = np.column_stack([steps.real, steps.imag, np.full(len(steps), lift_mm)])
        moved_mm = points_mm + steps_mm[:, None]
        room_mm = np.minimum(self.from_pegs_mm(moved_mm), self.from_fence_mm(moved_mm)).min(axis=1)
        into_stacks_mm = -self.from_stacks_mm(moved_mm).min(axis=1).clip(None, 0)
        merits = room_mm.clip(None, AMPLE_CLEARANCE_MM) - into_stacks_mm - 0.1 * np.abs(steps)
        return np.asarray(steps_mm[merits.argmax()])

    def from_pegs_mm(self, points_mm: Vector) -> Vector:
        """Returns each point's distance from the nearest peg. It is negative inside one."""
        radius_mm, length_mm = self.puzzle.peg_diameter_mm / 2, self.puzzle.peg_length_mm
        return _distance_mm(points_mm, [(*at, radius_mm, length_mm) for at in self.places_mm])

    def from_fence_mm(self, points_mm: Vector) -> Vector:
        """Returns each point's distance from the kit's fence. The rig does not say if one is fitted."""
        if self.outline_mm is None:
            return np.full(points_mm.shape[:-1], np.inf)
        beside_mm = np.abs(self.past_edge_mm(points_mm) - FENCE_GAP_MM - FENCE_THICKNESS_MM / 2)
        above_mm = points_mm[..., 2] - self.table_mm - FENCE_HEIGHT_MM
        return np.asarray(np.maximum(beside_mm - FENCE_THICKNESS_MM / 2, above_mm))

    def from_stacks_mm(self, points_mm: Vector, slack_mm: float = 0.0) -> Vector:
        """Returns each point's distance from the nearest seated disk, with `slack_mm` on each radius."""
        cylinders = [(x, y, radius + slack_mm, top) for x, y, radius, top in self.seated_mm]
        return _distance_mm(points_mm, cylinders)

    @cached_property
    def seated_mm(self) -> list[tuple[float, float, float, float]]:
        """Lists for each seated disk its peg's x and y, its radius, and the height of its top."""
        puzzle = self.puzzle
        return [
            (x_mm, y_mm, puzzle.diameter_mm(disk) / 2, (level + 1) * puzzle.disk_thickness_mm)
            for (x_mm, y_mm), stack in zip(self.places_mm.tolist(), self.stacks, strict=True)
            for level, disk in enumerate(stack)
        ]


def cylinder_mm(
    at_mm: Vector | Sequence[float], radius_mm: float, bottom_mm: float, top_mm: float
) -> Vector:
    """Returns points round both ends of an upright cylinder."""
    ring_mm = np.add(at_mm, radius_mm * _CIRCLE)
    return np.vstack([np.insert(ring_mm, 2, z_mm, axis=1) for z_mm in (bottom_mm, top_mm)])


def _distance_mm(points_mm: Vector, cylinders: Sequence[Sequence[float]]) -> Vector:
    """Gives the distance to the nearest of some upright cylinders, each as x, y, radius and top."""
    if not cylinders:
        return np.full(points_mm.shape[:-1], np.inf)
    x_mm, y_mm, radius_mm, top_mm = np.transpose(cylinders)
    beside_mm = np.hypot(points_mm[..., :1] - x_mm, points_mm[..., 1:2] - y_mm) - radius_mm
    return np.asarray(np.maximum(beside_mm, points_mm[..., 2:] - top_mm).min(axis=-1))


@dataclass(frozen=True)
class ArmFrame:
    """Converts true places to the frame in which the arm was taught its pegs."""

    pegs: Sequence[PegAxis]
    """The pegs as the arm knows them."""
    pivot_mm: Vector | None
    """The x and y of the axis that the arm swings about. None for a gantry."""
    overreach_mm: float = 0.0
    """How much further from that axis the arm believes its tool to be than it is."""

    @property
    def places_mm(self) -> Vector:
        """Gives the true x and y of each peg."""
        middles_mm = np.array([(peg.foot_mm + peg.tip_mm)[:2] / 2 for peg in self.pegs])
        return self._further_out(middles_mm, -self.overreach_mm)

    def to_arm(self, point_mm: Vector) -> Vector:
        """Returns a true place as the arm knows it. Heights follow the nearest pegs' feet."""
        weights = 1 / (((self.places_mm - point_mm[:2]) ** 2).sum(axis=1) + 1)
        board_mm = np.average([peg.foot_mm[2] for peg in self.pegs], weights=weights)
        return np.append(self._further_out(point_mm[:2], self.overreach_mm), board_mm + point_mm[2])

    def _further_out(self, points_mm: Vector, by_mm: float) -> Vector:
        if self.pivot_mm is None:
            return points_mm
        out_mm = points_mm - self.pivot_mm
        return np.asarray(points_mm + by_mm * out_mm / np.linalg.norm(out_mm, axis=-1)[..., None])
