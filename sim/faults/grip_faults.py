"""Defines the faults that befall a disk in the tool. Each begins at a grip."""

from collections.abc import Iterator

import numpy as np

from sim.contacts import landing
from sim.transforms import Array, placed, within_ball
from sim.world import World

_SHARE_OF_THE_WAY = (0.2, 0.42)
"""Where a disk is dropped, from one peg to the next. A fast arm covers an eighth of it in a step."""
_FALLS_WITHIN_MM = 8.0


def _while_held(world: World) -> Iterator[tuple[int, Array]]:
    """Yields the gripped disk and its centre, once a step, for as long as the jaws have it."""
    disk = world.contacts.held
    while disk is not None and world.contacts.held == disk:
        yield disk, world.contacts.poses[disk][:3, 3]


def miss_grasp(world: World, rng: np.random.Generator) -> Iterator[None]:
    """Lets the disk slip out as soon as it has been lifted a little."""
    start_mm = None
    for _, centre_mm in _while_held(world):
        start_mm = start_mm or centre_mm[2]
        if centre_mm[2] > start_mm + 2:
            world.contacts.let_slip()
            world.note("fault", name="miss-grasp")
        yield


def drop(world: World, rng: np.random.Generator) -> Iterator[None]:
    """Drops the disk on its way from one peg to the next."""
    share = rng.uniform(*_SHARE_OF_THE_WAY)
    for _, centre_mm in _while_held(world):
        board = world.board
        spacing_mm = float(np.linalg.norm(board.axes_mm[1] - board.axes_mm[0]))
        if board.nearest_peg(centre_mm)[1] > share * spacing_mm:
            world.contacts.drop(rng)
            world.note("fault", name="drop")
        yield


def lodge(world: World, rng: np.random.Generator) -> Iterator[None]:
    """Leaves the disk askew on the tip of the peg that it is brought to."""
    for disk, centre_mm in _while_held(world):
        board = world.board
        peg, off_axis_mm = board.nearest_peg(centre_mm)
        at_tip = centre_mm[2] < board.tip_mm + board.design.disk_thickness_mm / 2 + 2
        if peg != world.truth_log.source and off_axis_mm < 10 and at_tip:
            world.contacts.put(
                disk, landing.lodged(board, peg, centre_mm + within_ball(rng, 5), rng)
            )
            world.note("fault", name="lodge")
        yield


def double_pick(world: World, rng: np.random.Generator) -> Iterator[None]:
    """Brings up the disk beneath as well, at the first grip that has one beneath it."""
    truth_log = world.truth_log
    while True:
        held = world.contacts.held
        if held is not None and held in (stack := truth_log.stacks()[truth_log.source])[1:]:
            break
        yield
    beneath = stack[stack.index(held) - 1]
    both_in_jaws = world.contacts.take_two()
    world.note("fault", name="double-pick")
    if both_in_jaws:
        truth_log.excuses.jaws_jammed(world.time_s)
    else:
        yield from _cling(world, beneath, truth_log.source, rng)


def _cling(world: World, disk: int, peg: int, rng: np.random.Generator) -> Iterator[None]:
    """Lifts a disk stuck under the held one, until the peg's tip strips it off or it falls."""
    x_mm, y_mm, seat_mm = world.contacts.poses[disk][:3, 3].tolist()
    for _, centre_mm in _while_held(world):
        board = world.board
        if np.linalg.norm(centre_mm[:2] - board.axes_mm[peg]) > board.design.hole_mm:
            fallen = placed(
                (*(np.array([x_mm, y_mm]) + within_ball(rng, _FALLS_WITHIN_MM, 2)), seat_mm)
            )
            lodged = landing.lodged(board, peg, centre_mm, rng)
            world.contacts.put(disk, fallen if board.design.is_mat else lodged)
            return
        height_mm = min(centre_mm[2] - board.design.disk_thickness_mm, board.tip_mm - 1)
        world.contacts.put(disk, placed((x_mm, y_mm, max(height_mm, seat_mm))))
        yield
    world.contacts.put(disk, placed((x_mm, y_mm, seat_mm)))
