"""Describes the puzzle sets that the simulator knows, and where one really stands on the table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sim.printed_markers import Stickers, printed_on_sheet, stuck_on
from sim.scene import Block, Decal, Finish, Peg, Pose, Rgb, Ring
from sim.transforms import Array, applied, placed, within_ball

_PEG_BALL_SPACING_MM = 3.0
_ON_PLACE_MM = 14.0
_BY_EYE_MM, _ON_DISK_BY_EYE_MM = 6.0, 3.0
"""How far a person leaves a disk from a mat's mark, and from the middle of the disk beneath."""
_SHEET_MM = (210.0, 297.0)
_DISK_COLOURS: tuple[Rgb, ...] = (
    (214, 48, 49),
    (245, 190, 40),
    (46, 160, 84),
    (40, 110, 205),
    (136, 72, 176),
    (240, 120, 30),
    (30, 175, 180),
    (232, 110, 170),
    (140, 190, 50),
    (100, 62, 40),
)


@dataclass(frozen=True)
class Design:
    """A set as drawn. Pegs stand on an arc about the pan axis, or in a row if `spacing_mm` is set.

    A paper mat has pegs of no thickness, which nothing sees or touches. Their length is that of
    the whole tower, so on any board all that the arm can meet lies below the tips.
    """

    most_pegs: int
    reach_mm: float
    board_thickness_mm: float
    peg_length_mm: float
    taper_mm: float
    spacing_mm: float | None = None
    step_deg: float = 27.0
    drawn_mm: tuple[tuple[float, float], ...] | None = None
    """Each peg's x and y from the pan axis, for a set that is neither on an arc nor in a row."""
    pivot_x_mm: float = 38.8
    """Where the pan axis stands."""
    apron_mm: float = 0.0
    """How much further the board reaches towards the camera than in any other direction."""
    markers: bool = False
    fence_mm: float = 0.0
    """The height above the table of a fence round the board, if there is one."""
    peg_diameter_mm: float = 8.0
    hole_mm: float = 16.0
    disk_thickness_mm: float = 10.0
    disk_diameters_mm: tuple[float, ...] = (30.0, 36.0, 42.0, 48.0, 54.0)
    board_colour: Rgb = (226, 222, 212)
    peg_colour: Rgb = (196, 190, 178)

    @property
    def is_mat(self) -> bool:
        return not self.peg_diameter_mm

    @property
    def clearance_mm(self) -> float:
        """How far off centre a seated disk can be: as its hole allows, or on a mat by convention."""
        return _ON_PLACE_MM if self.is_mat else (self.hole_mm - self.peg_diameter_mm) / 2


DESIGNS = {
    "kit": Design(
        most_pegs=4,
        reach_mm=175,
        board_thickness_mm=4,
        peg_length_mm=55,
        taper_mm=10,
        apron_mm=23,
        markers=True,
        fence_mm=14,
    ),
    "toy": Design(
        most_pegs=3,
        reach_mm=250,
        board_thickness_mm=12,
        peg_length_mm=100,
        taper_mm=0,
        spacing_mm=75,
        board_colour=(212, 178, 130),
        peg_colour=(222, 192, 146),
    ),
    "mat": Design(
        most_pegs=3,
        reach_mm=175,
        board_thickness_mm=0.1,
        peg_length_mm=45,
        taper_mm=0,
        markers=True,
        peg_diameter_mm=0,
        hole_mm=9,
        disk_thickness_mm=9,
        disk_diameters_mm=(29.0, 35.0, 41.0, 47.0, 53.0),
        board_colour=(236, 236, 236),
    ),
}


@dataclass(frozen=True)
class Board:
    """A set where it really stands on the table. Points are in the world's frame."""

    design: Design
    slab: Block
    pegs: tuple[Peg, ...]
    axes_mm: Array
    """Each peg's x and y."""
    stickers: Stickers | None = None

    @cached_property
    def decals(self) -> tuple[Decal, ...]:
        """The markers on the board, where they lie in the world."""
        return self.stickers.lying_on(self.slab) if self.stickers else ()

    @property
    def top_mm(self) -> float:
        """The height of the board's top above the table."""
        return self.design.board_thickness_mm

    @property
    def tip_mm(self) -> float:
        """The height of the pegs' tips above the table."""
        return self.top_mm + self.design.peg_length_mm

    @property
    def solid_pegs(self) -> tuple[Peg, ...]:
        """The pegs that can be seen and touched. A mat has none."""
        return () if self.design.is_mat else self.pegs

    @cached_property
    def peg_balls_mm(self) -> Array:
        """The centres of the balls that stand for each peg in collisions, from the tip down."""
        heights_mm = self.tip_mm - self._ball_depths_mm
        return np.array([[(x, y, z) for z in heights_mm] for x, y in self.axes_mm])

    @cached_property
    def peg_ball_radii_mm(self) -> Array:
        depths_mm, design = self._ball_depths_mm, self.design
        radii_mm = [depths_mm[0], design.peg_diameter_mm / 2]
        return np.asarray(np.interp(depths_mm, [0, design.taper_mm or 1e-9], radii_mm))

    @property
    def _ball_depths_mm(self) -> Array:
        end_radius_mm = 1.0 if self.design.taper_mm else self.design.peg_diameter_mm / 2
        return np.arange(end_radius_mm, self.design.peg_length_mm, _PEG_BALL_SPACING_MM)

    def nearest_peg(self, point_mm: Array) -> tuple[int, float]:
        """Gives the nearest peg, and how far its axis is from the point."""
        x_mm, y_mm = point_mm[:2].tolist()
        distances_mm = [math.hypot(x - x_mm, y - y_mm) for x, y in self.axes_mm.tolist()]
        return distances_mm.index(min(distances_mm)), min(distances_mm)

    def covers(self, points_mm: Array) -> Array:
        """Gives 1 for each point that is over the board, and 0 for each over the bare table."""
        local_mm = (points_mm - self.slab.pose[:3, 3]) @ self.slab.pose[:3, :2]
        return np.asarray(
            (np.abs(local_mm) < np.divide(self.slab.size_mm[:2], 2)).all(axis=-1), float
        )

    def by_hand(self, peg: int, beneath: Sequence[Pose], rng: np.random.Generator) -> Pose:
        """Gives the pose in which a person leaves a disk there, on top of those disks."""
        aim_mm, within_mm = self.axes_mm[peg], self.design.clearance_mm
        if self.design.is_mat:
            aim_mm = beneath[-1][:2, 3] if beneath else aim_mm
            within_mm = _ON_DISK_BY_EYE_MM if beneath else _BY_EYE_MM
        return placed((*(aim_mm + within_ball(rng, within_mm, 2)), self.level_mm(len(beneath))))

    def level_mm(self, level: int) -> float:
        """Gives the height of the centre of a disk with `level` disks under it."""
        return self.top_mm + (level + 0.5) * self.design.disk_thickness_mm

    def diameter_mm(self, disk: int) -> float:
        return self.design.disk_diameters_mm[disk - 1]

    def knocked(self, knock: Pose) -> "Board":
        """Gives the board as it stands after `knock` has slid and turned it on the table."""
        feet_mm = applied(knock, np.array([peg.foot_mm for peg in self.pegs]))
        pegs = tuple(
            replace(peg, foot_mm=(x, y, z))
            for peg, (x, y, z) in zip(self.pegs, feet_mm.tolist(), strict=True)
        )
        slab = replace(self.slab, pose=knock @ self.slab.pose)
        return replace(self, slab=slab, pegs=pegs, axes_mm=feet_mm[:, :2])

    def ring(self, disk: int, pose: Pose) -> Ring:
        """Gives the shape by which a disk at that pose is drawn."""
        design = self.design
        colour = _DISK_COLOURS[disk - 1]
        return Ring(pose, self.diameter_mm(disk), design.disk_thickness_mm, design.hole_mm, colour)


def letter(peg: int) -> str:
    return chr(ord("A") + peg)


def drawn_places_mm(design: Design, pegs: int) -> Array:
    """Gives each peg's x and y from the pan axis, as they are in the drawing."""
    places = np.arange(pegs) - (pegs - 1) / 2
    if design.drawn_mm:
        return np.array(design.drawn_mm)
    if design.spacing_mm is None:
        angles_rad = np.radians(design.step_deg * places)
        return np.column_stack([design.reach_mm * way(angles_rad) for way in (np.cos, np.sin)])
    return np.column_stack([np.full(pegs, design.reach_mm), design.spacing_mm * places])


def on_mat(design: Design) -> Design:
    """Gives the same disks on the paper mat, which lies where that design's board did."""
    mat = DESIGNS["mat"]
    pegs_mm, places_mm = (drawn_places_mm(each, mat.most_pegs) for each in (design, mat))
    places_mm += (
        sum(ends(pegs_mm, axis=0) - ends(places_mm, axis=0) for ends in (np.min, np.max)) / 2
    )
    return replace(
        mat,
        reach_mm=float(places_mm[:, 0].max()),
        spacing_mm=float(np.ptp(places_mm[:, 1])) / 2,
        drawn_mm=tuple((x_mm, y_mm) for x_mm, y_mm in places_mm.tolist()),
        pivot_x_mm=design.pivot_x_mm,
        board_thickness_mm=design.board_thickness_mm,
        peg_length_mm=len(design.disk_diameters_mm) * design.disk_thickness_mm,
        hole_mm=design.hole_mm,
        disk_thickness_mm=design.disk_thickness_mm,
        disk_diameters_mm=design.disk_diameters_mm,
    )


def set_up(design: Design, pegs: int, rng: np.random.Generator) -> Board:
    """Gives the board as somebody clamped it: a few millimetres and a degree off the drawing."""
    drawn_mm = drawn_places_mm(design, pegs)
    low_mm, high_mm = drawn_mm.min(axis=0), drawn_mm.max(axis=0)
    middle_mm = (low_mm + high_mm) / 2
    length_mm, width_mm = (high_mm - low_mm + 90).tolist()
    thickness_mm = design.board_thickness_mm

    x_mm, y_mm = middle_mm + np.array([design.pivot_x_mm, 0]) + within_ball(rng, 4, 2)
    pose = placed((x_mm, y_mm, thickness_mm / 2), yaw_rad=math.radians(rng.uniform(-1.5, 1.5)))
    drilled_mm = drawn_mm - middle_mm + rng.uniform(-0.4, 0.4, (pegs, 2))
    if design.is_mat:
        return _printed(design, pose, drawn_mm - middle_mm, rng)
    feet_mm = applied(pose, np.column_stack([drilled_mm, np.full(pegs, thickness_mm / 2)]))
    forward_mm = np.array([design.apron_mm / 2, 0, 0])
    size_mm = (length_mm + design.apron_mm, width_mm, thickness_mm)
    on_slab_mm = np.column_stack([drawn_mm - middle_mm, np.full(pegs, thickness_mm / 2)])
    return Board(
        design,
        Block(pose @ placed(forward_mm), size_mm, design.board_colour),
        _pegs(design, feet_mm),
        feet_mm[:, :2],
        stuck_on(on_slab_mm - forward_mm, rng) if design.markers else None,
    )


def _printed(design: Design, pose: Pose, places_mm: Array, rng: np.random.Generator) -> Board:
    """Gives a sheet of A4, on which the places and the markers share the printer's error of scale."""
    thickness_mm = design.board_thickness_mm
    sheet = Block(pose, (*_SHEET_MM, thickness_mm), design.board_colour, Finish.PAPER)
    drawn_mm = np.column_stack([places_mm, np.full(len(places_mm), thickness_mm / 2)])
    on_sheet_mm, markers = printed_on_sheet(drawn_mm, rng)
    feet_mm = applied(sheet.pose, on_sheet_mm)
    return Board(design, sheet, _pegs(design, feet_mm), feet_mm[:, :2], markers)


def _pegs(design: Design, feet_mm: Array) -> tuple[Peg, ...]:
    sizes_mm = (design.peg_length_mm, design.peg_diameter_mm, design.taper_mm)
    return tuple(Peg((x, y, z), *sizes_mm, design.peg_colour) for x, y, z in feet_mm.tolist())


ARC = Design(
    most_pegs=3, reach_mm=0, board_thickness_mm=4, peg_length_mm=50, taper_mm=10, pivot_x_mm=0
)
"""The design from which the other machines' boards are derived: pointed pegs on an arc."""
