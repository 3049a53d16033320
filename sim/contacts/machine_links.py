"""Finds what the links of any machine but the SO-101 strike. They are the blocks that draw it.

Unlike a tool, a link pushes nothing aside and is not held back: any overlap is a collision.
"""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from sim.boards import Board, letter
from sim.contacts.disk import Disk
from sim.contacts.strikes import GIVE_MM, LODGED_ABOVE_TIP_MM
from sim.scene import Block
from sim.transforms import Array, applied, inverse


def standing_on_table(blocks: Sequence[Block]) -> NDArray[np.bool_]:
    """Says which of a machine's blocks are its feet and frame, given those of a machine at rest."""
    return _lowest_points_mm(blocks)[:, 2] < GIVE_MM


def struck_by_links(
    blocks: Sequence[Block], standing: NDArray[np.bool_], board: Board, disks: Collection[Disk]
) -> set[str]:
    """Returns what those blocks are pressing into."""
    lowest_mm, strikes = _lowest_points_mm(blocks), set()
    are_low = ~standing & (lowest_mm[:, 2] < board.tip_mm + LODGED_ABOVE_TIP_MM)
    for block, point_mm in compress(zip(blocks, lowest_mm, strict=True), are_low):
        on_board = board.covers(point_mm)
        if point_mm[2] < on_board * board.top_mm - GIVE_MM:
            strikes.add(f"the arm struck the {'board' if on_board else 'table'}")
        reach_mm = np.linalg.norm(block.size_mm) / 2 + board.design.disk_diameters_mm[-1] / 2
        for peg in range(len(board.solid_pegs)):
            if (_distances_mm(block, board.peg_balls_mm[peg]) < board.peg_ball_radii_mm).any():
                strikes.add(f"the arm struck peg {letter(peg)}")
        for disk in disks:
            is_near = np.linalg.norm(disk.centre_mm - block.pose[:3, 3]) < reach_mm
            if is_near and not _distances_mm(block, applied(disk.pose, disk.skin_mm)).all():
                strikes.add(f"the arm struck disk {disk.number}")
    return strikes


def _lowest_points_mm(blocks: Sequence[Block]) -> Array:
    """Returns each block's lowest point."""
    if not blocks:
        return np.empty((0, 3))
    poses = np.array([block.pose for block in blocks])
    halves_mm, down = np.array([block.size_mm for block in blocks]) / 2, -poses[:, 2, :3]
    ways = np.sign(down)
    are_round = np.array([block.is_round for block in blocks])
    sideways = down[are_round, :2]
    ways[are_round, :2] = sideways / np.maximum(np.hypot(*sideways.T), 1e-9)[:, None]
    return np.asarray(poses[:, :3, 3] + np.einsum("nij,nj->ni", poses[:, :3, :3], ways * halves_mm))


def _distances_mm(block: Block, points_mm: Array) -> Array:
    """Returns each point's distance from a block. Those inside it are at zero."""
    local_mm = np.abs(applied(inverse(block.pose), points_mm))
    if block.is_round:
        local_mm[:, 0], local_mm[:, 1] = np.hypot(local_mm[:, 0], local_mm[:, 1]), 0
    return np.asarray(np.linalg.norm(np.maximum(local_mm - np.divide(block.size_mm, 2), 0), axis=1))
