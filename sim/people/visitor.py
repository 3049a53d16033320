"""Simulates a hand and forearm that reach in from the visitors' side, hover by the pegs, and go."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sim.optics.outlines import block_outlines_mm
from sim.optics.view import View
from sim.scene import Block, Finish, Point, Pose, Rgb
from sim.transforms import placed
from sim.world import World

_SKINS: tuple[Rgb, ...] = ((241, 200, 172), (222, 170, 130), (186, 128, 88), (112, 74, 52))
_SLEEVES: tuple[Rgb, ...] = ((196, 60, 72), (52, 84, 150), (70, 130, 96), (60, 60, 66))
_FINGERS_MM = ((-29, 62), (-10, 76), (10, 82), (29, 74))
"""Each one's place across the palm, and its length."""
_REACH_MM = 380.0
_SPEEDS_MM_S = (300.0, 700.0)
"""The range of mean speeds over the reach. In the middle of it the hand is half as fast again."""
_STAYS_S = (1.5, 4.0)
_STILL_STAYS_S = (90.0, 100.0)
_TREMOR_MM = 2.0


def reach_in(world: World, rng: np.random.Generator, *, lies_still: bool = False) -> Iterator[None]:
    """Brings a hand in and out again, and notes `hand-seen` when any of it is first in the picture.

    One that `lies_still` stays for a long time without a tremor, as a trapped hand might.
    """
    board, shape = world.board, _hand(rng)
    x_mm, y_mm = board.axes_mm[rng.integers(len(board.pegs))].tolist()
    short_mm = board.design.disk_diameters_mm[-1] / 2 + rng.uniform(15, 40)
    tips_mm = (x_mm + short_mm, y_mm, board.top_mm + rng.uniform(30, 70))
    heading_rad, slope_rad = math.radians(rng.uniform(-50, 50)), math.radians(rng.uniform(4, 16))
    arrived = placed(tips_mm, 0, -slope_rad, heading_rad)
    travel_s, stay_s = (
        _REACH_MM / rng.uniform(*_SPEEDS_MM_S),
        rng.uniform(*(_STILL_STAYS_S if lies_still else _STAYS_S)),
    )
    tremor_mm = 0.0 if lies_still else _TREMOR_MM

    start_s, seen, last = world.time_s, False, None
    for _ in world.pause(2 * travel_s + stay_s):
        time_s = world.time_s - start_s
        share = min(time_s, 2 * travel_s + stay_s - time_s, travel_s) / travel_s
        back_mm = _REACH_MM * (1 + math.cos(math.pi * share)) / 2
        sway_mm = tremor_mm * np.sin(time_s * np.array([2.3, 5.1, 3.7]))
        if (offset_mm := (sway_mm + np.array([back_mm, 0, 0])).tolist()) != last:
            pose, last = arrived @ placed(offset_mm), offset_mm
            world.visitor = tuple(replace(block, pose=pose @ block.pose) for block in shape)
        if not seen and is_in_picture(world.visitor, world.view):
            seen = True
            world.note("hand-seen")
        yield
    world.visitor = ()


def _hand(rng: np.random.Generator) -> list[Block]:
    """Builds a child's hand or a grown-up's, palm down, with its fingertips at the origin.

    Its arm runs along +x.
    """
    scale, thumb_side = rng.uniform(0.7, 1.0), int(rng.choice([-1, 1]))
    skin, sleeve = _SKINS[rng.integers(len(_SKINS))], _SLEEVES[rng.integers(len(_SLEEVES))]

    def limb(root: Pose, size_mm: Point, colour: Rgb = skin) -> Block:
        """Builds one part, which runs from its root along -x."""
        pose = root @ placed((-size_mm[0] / 2, 0, 0))
        pose[:3, 3] *= scale
        x_mm, y_mm, z_mm = (scale * mm for mm in size_mm)
        return Block(pose, (x_mm, y_mm, z_mm), colour, Finish.SOFT)

    blocks = [
        limb(placed((172, 0, 12)), (98, 78, 26)),
        limb(placed((250, 0, 14)), (92, 54, 36)),
        limb(placed((470, 0, 18)), (230, 74, 60), sleeve),
        limb(placed((150, 30 * thumb_side, 6), 0, -0.1, -0.6 * thumb_side), (74, 20, 19)),
    ]
    for across_mm, length_mm in _FINGERS_MM:
        knuckle = placed((84, across_mm * thumb_side, 14), 0, -0.05, -across_mm * thumb_side / 260)
        middle = knuckle @ placed((-length_mm / 2, 0, 0), 0, -0.3)
        blocks += [limb(root, (length_mm / 2 + 6, 17, 16)) for root in (knuckle, middle)]
    return blocks


def is_in_picture(blocks: tuple[Block, ...], view: View) -> bool:
    pixels = view.project(block_outlines_mm(blocks))
    return bool(((pixels >= 0) & (pixels < (view.width_px, view.height_px))).all(axis=1).any())
