"""Models the solids that a machine's tool is made of, and finds what they press into."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from sim.boards import Board, letter
from sim.devices.device import Cup, Jaws, Tool
from sim.scene import Block, Finish, Point, Pose, Rgb
from sim.transforms import Array, applied, placed

_POINT_SPACING_MM = 2.5
_CARRIER_MM = (36.0, 36.0, 24.0)
_DARK: Rgb = (44, 44, 48)
_STEEL: Rgb = (168, 172, 178)


@dataclass(frozen=True)
class Solid:
    """A box in the tool's frame, or a cylinder about its z."""

    name: str
    centre_mm: Point
    size_mm: Point
    colour: Rgb
    is_round: bool = False
    side: int = 0
    """Which way along x it slides as the jaws open."""

    @cached_property
    def skin_mm(self) -> Array:
        """Points all over it, with the jaws shut."""
        edges = [
            np.linspace(-size / 2, size / 2, math.ceil(size / _POINT_SPACING_MM) + 1)
            for size in self.size_mm
        ]
        if self.is_round:
            turn = np.linspace(0, math.tau, 24, endpoint=False)
            rim = self.size_mm[0] / 2 * np.column_stack([np.cos(turn), np.sin(turn)])
            points = np.array([(x, y, z) for (x, y), z in product(rim, edges[2])])
        else:
            points = np.array([*product(*edges)])
            points = points[np.isclose(np.abs(points), np.divide(self.size_mm, 2)).any(axis=1)]
        return np.asarray(points + self.centre_mm)

    def centre_at_mm(self, gap_mm: float) -> Array:
        return np.add(self.centre_mm, (self.side * gap_mm / 2, 0, 0))

    def distances_mm(self, points_mm: Array, gap_mm: float) -> Array:
        """Gives the distance to each point, in the tool's frame. Those inside it are at zero."""
        beyond_mm = np.abs(points_mm - self.centre_at_mm(gap_mm))
        if self.is_round:
            beyond_mm[:, 0], beyond_mm[:, 1] = np.hypot(beyond_mm[:, 0], beyond_mm[:, 1]), 0
        outside_mm = np.maximum(beyond_mm - np.divide(self.size_mm, 2), 0)
        return np.asarray(np.sqrt((outside_mm**2).sum(axis=1)))


class ToolShape:
    """A tool's solids, for drawing it and for finding its collisions."""

    def __init__(self, tool: Tool) -> None:
        *self.tips, _ = self.solids = _solids(tool)
        """The parts that meet disks."""
        corners = np.array([*product((-0.5, 0.5), repeat=3)])
        self._corners_mm = np.vstack([s.centre_mm + corners * s.size_mm for s in self.solids])
        self._slides = np.repeat([(s.side / 2, 0, 0) for s in self.solids], len(corners), axis=0)

    def corners_mm(self, pose: Pose, gap_mm: float) -> Array:
        return applied(pose, self._corners_mm + self._slides * gap_mm)

    def blocks(self, pose: Pose, gap_mm: float) -> tuple[Block, ...]:
        return tuple(
            Block(
                pose @ placed(solid.centre_at_mm(gap_mm)),
                solid.size_mm,
                solid.colour,
                Finish.METAL if solid.colour == _STEEL else Finish.PLASTIC,
                solid.is_round,
            )
            for solid in self.solids
        )

    def pegs_struck(self, board: Board, pose: Pose, gap_mm: float) -> set[str]:
        corners_mm = self.corners_mm(pose, gap_mm)[:, :2]
        radius_mm = board.design.peg_diameter_mm / 2
        low_mm, high_mm = corners_mm.min(axis=0) - radius_mm, corners_mm.max(axis=0) + radius_mm
        strikes = set()
        for peg in np.flatnonzero(((low_mm < board.axes_mm) & (board.axes_mm < high_mm)).all(1)):
            local_mm = (board.peg_balls_mm[peg] - pose[:3, 3]) @ pose[:3, :3]
            strikes |= {
                f"the {solid.name} struck peg {letter(int(peg))}"
                for solid in self.solids
                if (solid.distances_mm(local_mm, gap_mm) < board.peg_ball_radii_mm).any()
            }
        return strikes


def _solids(tool: Tool) -> list[Solid]:
    """Gives a tool's solids. The last is the one that carries the others."""
    if isinstance(tool, Jaws):
        thick_mm, long_mm = tool.finger_thickness_mm, tool.finger_length_mm
        palm_mm = long_mm - tool.pad_length_mm / 2
        fingers = [
            Solid(
                "finger",
                (side * thick_mm / 2, 0, palm_mm - long_mm / 2),
                (thick_mm, tool.pad_width_mm, long_mm),
                _STEEL,
                side=side,
            )
            for side in (-1, 1)
        ]
        return [*fingers, Solid("palm", (0, 0, palm_mm + tool.palm_mm[2] / 2), tool.palm_mm, _DARK)]
    name, colour = ("cup", _DARK) if isinstance(tool, Cup) else ("magnet", _STEEL)
    size_mm = (tool.diameter_mm, tool.diameter_mm, tool.length_mm)
    return [
        Solid(name, (0, 0, tool.length_mm / 2), size_mm, colour, is_round=True),
        Solid(f"{name}'s mount", (0, 0, tool.length_mm + _CARRIER_MM[2] / 2), _CARRIER_MM, _DARK),
    ]
