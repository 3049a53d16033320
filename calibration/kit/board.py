"""The board, in the arm's frame: a tile for each peg, dovetailed together."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from calibration.kit import fittings, pieces
from calibration.kit.cards import Card, board_cards
from calibration.kit.solids import (
    ENGRAVING_MM,
    Point,
    engraving,
    polygon,
    rectangle,
    rod,
    slab,
    turned,
)
from calibration.rig.schema import PEG_NAMES, Puzzle
from calibration.so101.markers import BOARD_FRONT_MARGIN_MM, BOARD_MARGIN_MM, drawn_pegs_mm

_DOVETAIL_MM = [(-1, -6), (0, -6), (8, -9), (8, 9), (0, 6), (-1, 6)]
"""The outline of a dovetail that points along x from a seam at the origin."""
_SEAM_DOVETAILS_MM = (28.0, 64.0)
"""How far a seam's dovetails are from the edge nearest the arm. Both are clear of the cards."""
_KEY_DOVETAILS_Y_MM = (-20.0, 20.0)
_GROOVE_MM = 0.6
_SCREW_INSET_MM = 9.0
_LETTER_MM = 7.0
_PILOT_HOLE_MM = 2.8
_FENCE_GAP_MM = 15.0
"""Any nearer to the board, the fence would meet the gripper or hide the markers."""
_FENCE_WALL_MM, _FENCE_HEIGHT_MM, _FENCE_TAB_MM = 3.0, 14.0, 1.2


@dataclass(frozen=True)
class BoardPlan:
    """The board's shape from above, with x towards the audience and the pegs in order of y."""

    pegs_mm: list[Point]
    back_margin_mm: float
    front_margin_mm: float
    side_margin_mm: float

    @property
    def back_mm(self) -> float:
        return min(x_mm for x_mm, _ in self.pegs_mm) - self.back_margin_mm

    @property
    def sides_mm(self) -> list[float]:
        """Gives the y of the board's two ends, and of the seams between them."""
        ys_mm = [y_mm for _, y_mm in self.pegs_mm]
        seams_mm = [(one + other) / 2 for one, other in pairwise(ys_mm)]
        return [ys_mm[0] - self.side_margin_mm, *seams_mm, ys_mm[-1] + self.side_margin_mm]

    def outline(self, peg: int) -> CrossSection:
        front_mm = max(x_mm for x_mm, _ in self.pegs_mm) + self.front_margin_mm
        return rectangle((self.back_mm, self.sides_mm[peg]), (front_mm, self.sides_mm[peg + 1]))

    def screw_mm(self, peg: int) -> Point:
        return self.back_mm + _SCREW_INSET_MM, self.pegs_mm[peg][1]


def board(puzzle: Puzzle, thickness_mm: float, play_mm: float) -> dict[str, Manifold]:
    """Gives the SO-101's tiles by peg letter, and its "key"."""
    plan = _so101_plan(puzzle)
    back_mm = plan.back_mm
    key_tails = _dovetails([(back_mm, y_mm) for y_mm in _KEY_DOVETAILS_Y_MM], 0)
    key_sockets = slab(_widened(key_tails, play_mm), -1, thickness_mm + 1)
    parts = {
        name: tile
        - key_sockets
        - slab(_groove(card), thickness_mm - ENGRAVING_MM, thickness_mm + 1)
        for (name, tile), card in zip(
            tiles(plan, puzzle, thickness_mm, play_mm).items(),
            board_cards(puzzle.pegs),
            strict=True,
        )
    }
    parts["key"] = (
        fittings.key(back_mm, thickness_mm, play_mm) + slab(key_tails, 0, thickness_mm)
    ) - _screw_hole(thickness_mm, (back_mm - 40, 0))
    return parts


def fence_half(puzzle: Puzzle, side: int, key: Manifold, play_mm: float) -> Manifold:
    """Gives the half of a fence that stands on the table on one side of the middle, 1 or -1.

    Tabs reach in to the board's edge and set its distance. It stops short of the key.
    """
    plan = _so101_plan(puzzle)
    back_mm, _, front_mm, _ = plan.outline(0).bounds()
    end_mm, key_mm = plan.sides_mm[-1], key.bounding_box()[4]
    whole = rectangle((back_mm, -end_mm), (front_mm, end_mm))
    inside, outside = (_widened(whole, _FENCE_GAP_MM + wall_mm) for wall_mm in (0, _FENCE_WALL_MM))
    half = rectangle((0, 0), (1000, 1000)) - rectangle((0, 0), (back_mm, key_mm + 1))
    across = rectangle((0, end_mm - 30), (1000, end_mm - 20))
    along = rectangle((back_mm + 40, 0), (back_mm + 50, 1000))
    tabs = ((across + along) ^ outside) - _widened(whole, play_mm)
    solid = slab((outside - inside) ^ half, 0, _FENCE_HEIGHT_MM) + slab(tabs, 0, _FENCE_TAB_MM)
    return solid if side > 0 else solid.mirror((0, 1, 0))


def _so101_plan(puzzle: Puzzle) -> BoardPlan:
    pegs_mm = [(x, y) for x, y in drawn_pegs_mm(puzzle.pegs).tolist()]
    return BoardPlan(pegs_mm, BOARD_MARGIN_MM, BOARD_FRONT_MARGIN_MM, BOARD_MARGIN_MM)


def tiles(
    plan: BoardPlan, puzzle: Puzzle, thickness_mm: float, play_mm: float
) -> dict[str, Manifold]:
    """Makes the board's tiles, by peg letter."""

    def seam_tails(y_mm: float) -> CrossSection:
        return _dovetails([(plan.back_mm + along_mm, y_mm) for along_mm in _SEAM_DOVETAILS_MM], 90)

    parts = {}
    for peg, (peg_mm, (right_mm, left_mm)) in enumerate(
        zip(plan.pegs_mm, pairwise(plan.sides_mm), strict=True)
    ):
        outline = plan.outline(peg)
        if peg < len(plan.pegs_mm) - 1:
            outline += seam_tails(left_mm)
        if peg > 0:
            outline -= _widened(seam_tails(right_mm), play_mm)
        parts[PEG_NAMES[peg]] = (
            slab(outline, 0, thickness_mm)
            - pieces.socket(puzzle, thickness_mm, play_mm, peg_mm)
            - _screw_hole(thickness_mm, plan.screw_mm(peg))
            - engraving(PEG_NAMES[peg], _LETTER_MM, thickness_mm, (plan.back_mm + 20, peg_mm[1]))
        )
    return parts


def plinth(plan: BoardPlan, peg: int, height_mm: float) -> Manifold:
    """Makes a block to go under a tile, with a pilot hole for its screw."""
    pilot_hole = rod(_PILOT_HOLE_MM, max(height_mm - 20, -1), height_mm + 1, plan.screw_mm(peg))
    return slab(plan.outline(peg), 0, height_mm) - pilot_hole


def _dovetails(places_mm: list[Point], towards_deg: float) -> CrossSection:
    tail = polygon(_DOVETAIL_MM).rotate(towards_deg)
    return sum((tail.translate(place_mm) for place_mm in places_mm), CrossSection())


def _widened(outline: CrossSection, by_mm: float) -> CrossSection:
    return outline.offset(by_mm, JoinType.Miter)


def _groove(card: Card) -> CrossSection:
    """Gives the outline of a groove that marks a card's place.

    It runs round the card and not under it, since the markers must lie level with the board's top.
    """
    first = card.markers[0]
    corners_mm = first.centre_mm + np.array(card.outline_mm) @ np.array([first.right, first.up])
    paper = polygon(corners_mm[:, :2].tolist())
    return _widened(paper, _GROOVE_MM) - paper


def _screw_hole(thickness_mm: float, at: Point) -> Manifold:
    """Makes a countersunk hole for a 3.5 mm wood screw."""
    top = thickness_mm
    return turned(
        [(0, -1), (2, -1), (2, top - 2.3), (4, top - 0.3), (4, top + 1), (0, top + 1)], at
    )
