"""Gives the rules for a disk that is on no stack: where it can rest, and what a tool's touch does."""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from sim.boards import Board
from sim.contacts import fence, landing
from sim.contacts.disk import Disk
from sim.scene import Pose
from sim.transforms import Array, applied, inverse, placed

LEVEL_RAD = math.radians(12)

_ON_EDGE_RAD = math.radians(80)
_FACE_UP_RAD = math.radians(30)
"""A tool lands on a face that is tilted less than this, and glances off a steeper one."""
_ALONG_A_FINGER_MM = 2.0
_STEP_MM = 0.5
_LEANS_WITHIN_MM = 25.0
_SLIDES_OFF_SHARE = 0.35
"""A disk whose centre is more than this share of its diameter from a tip cannot stay on it."""


@cache
def _landings(*, fenced: bool) -> list[list[float]]:
    """Loads how far disks went on and aside in MuJoCo, in millimetres, and their tilt in degrees."""
    name = "landings_fenced.json" if fenced else "landings.json"
    rows: list[list[float]] = json.loads(files("sim.contacts").joinpath(name).read_text())
    return rows


def dropped(
    board: Board, disk: Disk, heading_rad: float, seated: Sequence[Disk], rng: np.random.Generator
) -> Pose:
    """Returns where a disk that falls from above the tips comes to rest, as one did in MuJoCo."""
    landings = _landings(fenced=board.design.fence_mm > 0)
    on_mm, aside_mm, tilt_deg = landings[rng.integers(len(landings))]
    from_mm, heading = complex(*disk.centre_mm[:2]), np.exp(1j * heading_rad)
    outwards = 1j * math.copysign(1, (from_mm / heading).imag)
    place = from_mm + heading * (on_mm + outwards * aside_mm)
    place_mm, tilt_rad = np.array([place.real, place.imag]), math.radians(tilt_deg)
    place_mm = fence.kept_inside_mm(board, place_mm, disk.diameter_mm / 2)
    if tilt_rad > _ON_EDGE_RAD:
        return resting(board, disk, place_mm, seated, math.pi / 2, rng.uniform(0, math.tau))
    if (
        tilt_rad > LEVEL_RAD
        and (pose := _leaning(board, disk, place_mm, seated, tilt_rad)) is not None
    ):
        return pose
    return resting(board, disk, place_mm, seated)


def resting(
    board: Board,
    disk: Disk,
    place_mm: Array,
    seated: Sequence[Disk],
    tilt_rad: float = 0.0,
    downhill_rad: float = 0.0,
) -> Pose:
    """Returns a pose on the ground at that place, or as near it as the pegs and stacks allow."""
    place_mm = place_mm[:2].copy()
    off_mm = place_mm - board.axes_mm[board.nearest_peg(place_mm)[0]]
    # Straight away from one peg may lead into the next, so the way also bends outwards.
    away = off_mm / max(math.hypot(*off_mm), 1e-6) + (math.copysign(0.4, off_mm[0]), 0)
    while True:
        pose = (
            _on_ground(board, disk, place_mm, tilt_rad, downhill_rad)
            if tilt_rad
            else _lying(board, disk, place_mm)
        )
        if pose is not None and overlap_mm(board, disk, pose, seated) <= 0:
            return pose
        place_mm += _STEP_MM * away


def overlap_mm(board: Board, disk: Disk, pose: Pose, seated: Sequence[Disk] = ()) -> float:
    """Returns how deep a disk at that pose would be in a peg or in one of the seated disks."""
    points_mm = applied(pose, disk.skin_mm)
    uprights = [(at, board.design.peg_diameter_mm / 2, board.tip_mm) for at in board.axes_mm]
    uprights += [(each.centre_mm[:2], each.diameter_mm / 2, each.top_mm) for each in seated]
    return max(
        float(
            np.minimum(
                radius_mm - np.hypot(*(points_mm[:, :2] - at).T), top_mm - points_mm[:, 2]
            ).max()
        )
        for at, radius_mm, top_mm in uprights
    )


def is_near(disk: Disk, points_mm: Array, within_mm: float) -> bool:
    radial_mm, axial_mm, _ = _depths_mm(disk, points_mm)
    return bool(np.minimum(radial_mm, axial_mm).max() > -within_mm)


def touch(board: Board, disk: Disk, points_mm: Array, seated: Sequence[Disk]) -> float:
    """Moves a loose disk out of the way of a tool's points, and returns how much it could not give."""
    radial_mm, axial_mm, local_mm = _depths_mm(disk, points_mm)
    deepest = int(np.argmax(np.minimum(radial_mm, axial_mm)))
    if (depth_mm := float(min(radial_mm[deepest], axial_mm[deepest]))) <= 0:
        return 0.0
    # A finger that reaches on down past the rim is beside the disk, whichever edge it meets first.
    below_mm = points_mm[deepest] - points_mm
    is_under = np.hypot(*below_mm[:, :2].T) < _ALONG_A_FINGER_MM
    is_beside = disk.tilt_rad < _FACE_UP_RAD and below_mm[is_under, 2].max() > disk.thickness_mm / 2
    on_face = axial_mm[deepest] < radial_mm[deepest] and not is_beside
    if on_face and disk.tilt_rad < _FACE_UP_RAD:
        return depth_mm
    outwards = disk.pose[:2, :3] @ (local_mm[deepest] * ((0, 0, 1) if on_face else (1, 1, 0)))
    push_mm = -depth_mm * outwards / max(math.hypot(*outwards), 1e-6)
    is_lodged = landing.hangs_on_tip(board, disk.pose)
    disk.move_by(push_mm)
    if is_lodged:
        return 0.0
    if on_face:  # It is knocked over.
        disk.pose = resting(board, disk, disk.centre_mm[:2] + 5 * push_mm / depth_mm, seated)
        return 0.0
    return max(overlap_mm(board, disk, disk.pose, seated), 0.0)


def leaves_tip(board: Board, disk: Disk) -> bool:
    """Says whether a lodged disk has been pushed so far that it drops, down its peg or beside it."""
    off_axis_mm = board.nearest_peg(disk.centre_mm)[1]
    furthest_mm = max(_SLIDES_OFF_SHARE * disk.diameter_mm, board.design.hole_mm / 2 + 1)
    return not landing.tolerance_mm(board, disk.tilt_rad) < off_axis_mm < furthest_mm


def _depths_mm(disk: Disk, points_mm: Array) -> tuple[Array, Array, Array]:
    """Returns how far inside the rim and the faces each point is, and the points in the disk's frame."""
    local_mm = applied(inverse(disk.pose), points_mm)
    radial_mm = disk.diameter_mm / 2 - np.hypot(local_mm[:, 0], local_mm[:, 1])
    return radial_mm, disk.thickness_mm / 2 - np.abs(local_mm[:, 2]), local_mm


def _on_ground(
    board: Board, disk: Disk, place_mm: Array, tilt_rad: float, downhill_rad: float
) -> Pose:
    pose = placed((*place_mm, 0), 0, tilt_rad, downhill_rad)
    # It comes down until some part of it meets the board or the table.
    skin_mm = applied(pose, disk.skin_mm)
    pose[2, 3] = (board.top_mm * board.covers(skin_mm) - skin_mm[:, 2]).max()
    return pose


def _lying(board: Board, disk: Disk, place_mm: Array) -> Pose | None:
    """Returns a flat pose, or one tipped over the board's edge if the disk's centre is past that.

    It returns None if the disk would slide off.
    """
    pose = _on_ground(board, disk, place_mm, 0.0, 0.0)
    held_up_mm = disk.skin_mm[board.covers(applied(pose, disk.skin_mm)) > 0, :2]
    if board.covers(pose[:3, 3]) or not len(held_up_mm):
        return pose
    x_mm, y_mm = -held_up_mm.mean(axis=0)
    span_mm = disk.diameter_mm / 2 + np.hypot(*held_up_mm.T).min()
    if (tilt_rad := math.atan2(board.top_mm, span_mm)) > _FACE_UP_RAD:
        return None
    return _on_ground(board, disk, place_mm, tilt_rad, math.atan2(y_mm, x_mm))


def _leaning(
    board: Board, disk: Disk, place_mm: Array, seated: Sequence[Disk], tilt_rad: float
) -> Pose | None:
    """Returns a pose that leans against the nearest stack, or None if no stack is near."""
    if not seated:
        return None
    stack = min(
        seated, key=lambda each: math.dist(each.centre_mm[:2], place_mm) - each.diameter_mm / 2
    )
    off_mm = place_mm - stack.centre_mm[:2]
    apart_mm = (stack.diameter_mm + disk.diameter_mm) / 2
    if math.hypot(*off_mm) > apart_mm + _LEANS_WITHIN_MM:
        return None
    downhill_rad = math.atan2(off_mm[1], off_mm[0])
    away = np.array([math.cos(downhill_rad), math.sin(downhill_rad)])
    for out_mm in np.arange(stack.diameter_mm / 4, apart_mm + disk.thickness_mm, _STEP_MM):
        pose = _on_ground(board, disk, stack.centre_mm[:2] + out_mm * away, tilt_rad, downhill_rad)
        if overlap_mm(board, disk, pose, seated) <= 0:
            return pose
    return None
