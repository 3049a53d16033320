"""Models the markers of the kit and of the mat, with the errors of one printer."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sim.scene import Block, Decal, Pose
from sim.transforms import Array, placed, within_ball

_PRINT_SCALE_ERROR = 0.003
_PAPER_FEED_ERROR = 0.005
"""Along the sheet, which the rollers pull through a little fast or slow."""
_INK_SPREAD_MM = (0.03, 0.15)
"""Stands also for the glare and the gamma that shift every edge in a real picture."""
_STUCK_WITHIN_MM, _STUCK_WITHIN_DEG = 0.3, 0.4
_CLIP_WITHIN_MM, _CLIP_WITHIN_DEG = 0.5, 0.8
_PAPER_MM = 0.1


@dataclass(frozen=True)
class Stickers:
    """The printed markers of one station: those on the board, and any on the gripper."""

    on_board: tuple[Decal, ...]
    """In the slab's frame."""
    on_hand: Decal | None
    """In the gripper's frame. The owner of a mat has no printed clip to carry it."""

    def lying_on(self, slab: Block) -> tuple[Decal, ...]:
        """Gives the board's markers in the world's frame."""
        return tuple(replace(decal, pose=slab.pose @ decal.pose) for decal in self.on_board)

    def carried_by(self, hand: Pose) -> tuple[Decal, Block]:
        """Gives the gripper's marker and the clip behind it."""
        assert self.on_hand is not None
        pose = hand @ self.on_hand.pose
        clip = Block(pose @ placed((0, 0, -2.6)), (41, 41, 5), (226, 222, 212))
        return replace(self.on_hand, pose=pose), clip


def printed_on_sheet(places_mm: Array, rng: np.random.Generator) -> tuple[Array, Stickers]:
    """Gives a mat's places and markers as they were printed, from where the places are drawn."""
    scale = 1 + rng.uniform(-_PRINT_SCALE_ERROR, _PRINT_SCALE_ERROR)
    scales = np.array([scale, scale + rng.uniform(-_PAPER_FEED_ERROR, _PAPER_FEED_ERROR), 1])
    spread_mm = rng.uniform(*_INK_SPREAD_MM)
    offsets_mm = [(place, 48, left_mm) for place in range(3) for left_mm in (-17, 17)]
    offsets_mm += [(1, -71, left_mm) for left_mm in (-108, -36, 36, 108)]
    centres_mm = [
        (places_mm[place] + np.array([ahead_mm, left_mm, _PAPER_MM])) * scales
        for place, ahead_mm, left_mm in offsets_mm
    ]
    markers = tuple(
        Decal(placed(centre_mm, yaw_rad=math.pi / 2), 24 * scale, number, spread_mm)
        for number, centre_mm in enumerate(centres_mm, 20)
    )
    crosses = tuple(
        Decal(placed((place_mm + np.array([0, 0, _PAPER_MM])) * scales), 60 * scale, None)
        for place_mm in places_mm
    )
    return places_mm * scales, Stickers((*markers, *crosses), None)


def stuck_on(pegs_mm: Array, rng: np.random.Generator) -> Stickers:
    """Gives the kit's markers as somebody printed them and stuck them on.

    `pegs_mm` is where the pegs' feet are drawn, in the slab's frame.
    """
    scale = 1 + rng.uniform(-_PRINT_SCALE_ERROR, _PRINT_SCALE_ERROR)
    spread_mm = rng.uniform(*_INK_SPREAD_MM)
    on_board: list[Decal] = []
    for peg_mm in pegs_mm:
        # A peg's two markers are one piece of paper.
        ahead_mm, aside_mm = within_ball(rng, _STUCK_WITHIN_MM, 2)
        paper = placed(
            peg_mm + np.array([48 + ahead_mm, aside_mm, _PAPER_MM]),
            yaw_rad=math.radians(90 + rng.uniform(-_STUCK_WITHIN_DEG, _STUCK_WITHIN_DEG)),
        )
        for right_mm in (-17, 17):
            number = 10 * len(pegs_mm) + len(on_board)
            pose = paper @ placed((right_mm * scale, 0, 0))
            on_board.append(Decal(pose, 24 * scale, number, spread_mm))
    clip = placed((-10, 27, -24), math.pi / 2, 0, math.pi) @ placed(
        within_ball(rng, _CLIP_WITHIN_MM), *np.radians(within_ball(rng, _CLIP_WITHIN_DEG))
    )
    return Stickers(tuple(on_board), Decal(clip, 30 * scale, 49, spread_mm))
