"""Chooses views for the audience's picture that have the whole arm in them as it plays."""

import math
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.optics.outlines import outline_mm
from sim.optics.view import View
from sim.scene import Scene

WIDTH_PX, HEIGHT_PX = 1280, 720
VIEWPOINTS = {"corner": (42.0, 22.0), "side": (-88.0, 16.0), "above": (0.0, 72.0)}
"""The bearing from the front of the board, and the height above the horizon, in degrees."""

Box: TypeAlias = tuple[float, float, float, float]

_KEPT_WIDTH_PX = 960
"""The page may crop the sides of the picture to this width."""
_MARGIN_PX = 14
_LARGEST_CAMERA_WIDTH_PX = 800
_ABOVE_TIPS_MM = 185.0
"""The room that a wrist and a gripper take as they carry a disk over a peg."""
_TOWER_MM = 45.0
_STRAYS_MM = ((0.0, 0.0, 45.0), (-30.0, 0.0, 45.0))
"""How far from its place at rest any part may go: a carriage rises, and an elbow swings back."""
_FOREARM_MM = (-110.0, 0.0, 15.0)
"""The forearm's offset from the wrist, back towards the arm's base."""
_MOST_BEND = 0.13
"""At 4/27, barrel distortion folds the corners of a picture over."""


def room_needed_mm(at_rest: Scene) -> NDArray[np.float64]:
    """Gives points that enclose the board, and the arm wherever play takes it."""
    arm_mm = [outline_mm(block) for block in at_rest.blocks]
    raised_mm = [np.add(points, stray) for points in arm_mm for stray in _STRAYS_MM]
    tips_mm = [np.add(peg.foot_mm, (0, 0, peg.length_mm)) for peg in at_rest.pegs]
    # A mat has no pegs, and its stacks stand within the middle half of the sheet.
    sheet_mm = outline_mm(at_rest.board)
    tops_mm = tips_mm or (sheet_mm + sheet_mm.mean(axis=0)) / 2 + (0, 0, _TOWER_MM)
    over_pegs_mm = np.add(tops_mm, (0, 0, _ABOVE_TIPS_MM))
    forearm_mm = np.add(over_pegs_mm, _FOREARM_MM)
    return np.vstack([outline_mm(at_rest.board), *arm_mm, *raised_mm, *over_pegs_mm, forearm_mm])


def behind_camera(camera: View, at_rest: Scene | None) -> tuple[View, Box]:
    """Widens the camera's view, and gives the left, top, width and height of its frame in that."""
    straight = replace(camera, distortion=0.0)
    half_px = HEIGHT_PX / 2 * camera.width_px / _LARGEST_CAMERA_WIDTH_PX
    offsets_px = np.array([[0, camera.height_px / 2 - 1.9 * half_px], [0, camera.height_px / 2]])
    if at_rest:
        subject_px = straight.project(room_needed_mm(at_rest)) - straight.centre_px
        offsets_px = np.vstack([offsets_px, subject_px])
    view = _fitted(straight, offsets_px)
    corner = math.hypot(WIDTH_PX / 2, HEIGHT_PX / 2 + abs(view.headroom_px)) / view.focal_px
    scale = view.focal_px / camera.focal_px
    left, top = (view.centre_px + 0.5 - (camera.centre_px + 0.5) * scale).tolist()
    return (
        replace(view, distortion=max(camera.distortion, -_MOST_BEND / corner**2)),
        (left, top, camera.width_px * scale, camera.height_px * scale),
    )


def from_viewpoint(name: str, at_rest: Scene) -> View:
    """Gives the view from one of the `VIEWPOINTS`, with room for the whole arm."""
    points_mm = room_needed_mm(at_rest)
    low_mm, high_mm = points_mm.min(axis=0), points_mm.max(axis=0)
    bearing, height = np.radians(VIEWPOINTS[name])
    away = np.cos(height) * np.array([np.cos(bearing), np.sin(bearing), np.tan(height)])
    target_mm = (low_mm + high_mm) / 2
    eye_mm = target_mm + 1.7 * math.dist(low_mm, high_mm) * away
    view = View(tuple(eye_mm.tolist()), tuple(target_mm.tolist()), focal_px=1000.0)
    return _fitted(view, view.project(points_mm) - view.centre_px)


def _fitted(view: View, offsets_px: NDArray[np.float64]) -> View:
    """Zooms and shifts a view until points, given from its optical centre, fill the picture."""
    top, bottom = float(np.nanmin(offsets_px[:, 1])), float(np.nanmax(offsets_px[:, 1]))
    half_width = max(float(np.nanmax(np.abs(offsets_px[:, 0]))), 1.0)
    scale = min((HEIGHT_PX - 2 * _MARGIN_PX) / (bottom - top), _KEPT_WIDTH_PX / 2 / half_width)
    return replace(
        view,
        focal_px=view.focal_px * scale,
        width_px=WIDTH_PX,
        height_px=HEIGHT_PX,
        headroom_px=-scale * (top + bottom) / 2,
    )
