"""A drawing of where to clamp the arm, the board and the camera: from above, and from the side."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration import mat
from calibration.geometry import Vector
from calibration.rig.schema import PEG_NAMES
from calibration.so101.kinematics import (
    HAND_MM,
    PAN_AXIS_X_MM,
    SHOULDER_OUT_MM,
    SHOULDER_UP_MM,
    UPPER_ARM_MM,
)
from calibration.so101.toy_suitability import Placement

_Point = tuple[float, float]
_Colour = tuple[int, int, int]

_WIDTH_PX, _MARGIN_PX = 1200, 70
_PAPER, _INK, _FAINT = (255, 255, 255), (50, 45, 40), (190, 190, 190)
_ARM, _BOARD, _DISK = (205, 195, 185), (190, 222, 240), (215, 170, 110)
_MEASURE, _CLAMP = (170, 90, 20), (40, 110, 230)
_BASE_MM = ((-22.0, -55.0), (65.0, 55.0))
_BACK_MM = -60.0
_BOARD_RIM_MM = 12.0
_A4_MM = np.array([210.0, 297.0])
_SHOULDER_MM = (PAN_AXIS_X_MM + SHOULDER_OUT_MM, SHOULDER_UP_MM)


@dataclass(frozen=True)
class _View:
    """Draws on part of a picture, in millimetres to the right and upwards."""

    picture: NDArray[np.uint8]
    scale: float
    origin_px: _Point

    def px(self, point_mm: _Point) -> tuple[int, int]:
        x_px, y_px = self.origin_px
        return round(x_px + self.scale * point_mm[0]), round(y_px - self.scale * point_mm[1])

    def line(self, start: _Point, end: _Point, colour: _Colour = _INK, width_px: int = 1) -> None:
        cv2.line(self.picture, self.px(start), self.px(end), colour, width_px, cv2.LINE_AA)

    def box(self, corner: _Point, opposite: _Point, colour: _Colour) -> None:
        for paint, width_px in ((colour, cv2.FILLED), (_INK, 1)):
            cv2.rectangle(self.picture, self.px(corner), self.px(opposite), paint, width_px)

    def disc(self, centre: _Point, diameter_mm: float, colour: _Colour) -> None:
        radius_px = round(self.scale * diameter_mm / 2)
        for paint, width_px in ((colour, cv2.FILLED), (_INK, 1)):
            cv2.circle(self.picture, self.px(centre), radius_px, paint, width_px, cv2.LINE_AA)

    def write(self, text: str, middle: _Point, down_px: int = 0, colour: _Colour = _INK) -> None:
        (width_px, height_px), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
        x_px, y_px = self.px(middle)
        start_px = (x_px - width_px // 2, y_px + height_px // 2 + down_px)
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(self.picture, text, start_px, font, 0.55, colour, 1, cv2.LINE_AA)

    def measure(self, start: _Point, end: _Point) -> None:
        length_mm = math.dist(start, end)
        for tail, head in ((start, end), (end, start)):
            tip = 8 / (self.scale * length_mm)
            ends_px = self.px(tail), self.px(head)
            cv2.arrowedLine(self.picture, *ends_px, _MEASURE, 1, cv2.LINE_AA, tipLength=tip)
        x_mm, y_mm = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        aside_mm, down_px = (42 / self.scale, 0) if start[0] == end[0] else (0, 16)
        self.write(f"{length_mm:.0f} mm", (x_mm + aside_mm, y_mm), down_px, _MEASURE)


def draw_placement(placement: Placement) -> NDArray[np.uint8]:
    beyond_mm, up_mm = placement.camera_mm
    camera = (PAN_AXIS_X_MM + placement.reach_mm + beyond_mm, up_mm)
    scale = (_WIDTH_PX - 3 * _MARGIN_PX) / (camera[0] - _BACK_MM)
    plan_px = 2 * scale * (_board_mm(placement)[1][1] + 30) + 2 * _MARGIN_PX
    side_px = scale * max(up_mm, placement.riser_mm + 260) + 2 * _MARGIN_PX
    picture = np.full((round(plan_px + side_px), _WIDTH_PX, 3), _PAPER, np.uint8)
    left_px = _MARGIN_PX - scale * _BACK_MM
    _from_above(_View(picture, scale, (left_px, plan_px / 2)), placement, camera[0])
    _from_the_side(_View(picture, scale, (left_px, len(picture) - _MARGIN_PX)), placement, camera)
    for title, y_px in (("FROM ABOVE", 30), ("FROM THE SIDE", plan_px + 30)):
        _View(picture, scale, (100, y_px)).write(title, (0, 0))
    return picture


def _board_mm(placement: Placement) -> tuple[_Point, _Point]:
    rim_mm = placement.layout.puzzle.disk_diameters_mm[-1] / 2 + _BOARD_RIM_MM
    low, high = placement.feet_mm.min(axis=0) - rim_mm, placement.feet_mm.max(axis=0) + rim_mm
    if placement.layout.puzzle.mat:
        low, high = mat.SHEET_CENTRE_MM - _A4_MM / 2, mat.SHEET_CENTRE_MM + _A4_MM / 2
    return (low[0], low[1]), (high[0], high[1])


def _from_above(view: _View, placement: Placement, camera_x_mm: float) -> None:
    puzzle, pegs_x_mm = placement.layout.puzzle, PAN_AXIS_X_MM + placement.reach_mm
    (near_mm, _), (far_mm, side_mm) = corners = _board_mm(placement)
    below_mm = -side_mm - 40
    surface, fixing = (_PAPER, "tape") if puzzle.mat else (_BOARD, "clamp")
    view.box(*corners, surface)
    for marker in mat.MARKERS if puzzle.mat else ():
        corner, opposite = marker.corners_mm[::2, :2].tolist()
        view.box(corner, opposite, _INK)
    view.box(*_BASE_MM, _ARM)
    view.write("arm", (0, 0))
    for x_mm in (PAN_AXIS_X_MM, pegs_x_mm, camera_x_mm):
        view.line((x_mm, 0), (x_mm, below_mm), _FAINT)
    view.disc((PAN_AXIS_X_MM, 0), 8, _INK)
    for side in (-1, 1):
        view.line((camera_x_mm, 0), (far_mm, side * side_mm), _FAINT)
        for name, x_mm, y_mm in (("clamp", 10, _BASE_MM[1][1]), (fixing, near_mm + 12, side_mm)):
            view.box((x_mm - 9, side * (y_mm - 8)), (x_mm + 9, side * (y_mm + 12)), _CLAMP)
            view.write(name, (x_mm, side * (y_mm + 12)), -12 * side, _CLAMP)
    for name, (x_mm, y_mm, _) in zip(PEG_NAMES, placement.feet_mm.tolist(), strict=False):
        view.disc((x_mm, y_mm), puzzle.disk_diameters_mm[-1], _DISK if name == "A" else surface)
        view.disc((x_mm, y_mm), puzzle.peg_diameter_mm or 2, _INK)
        view.write(name, (far_mm + 12, y_mm))
    view.box((camera_x_mm, -20), (camera_x_mm + 22, 20), _INK)
    view.write("camera", (camera_x_mm + 11, 20), -14)
    view.measure((PAN_AXIS_X_MM, below_mm), (pegs_x_mm, below_mm))
    view.measure((pegs_x_mm, below_mm), (camera_x_mm, below_mm))


def _from_the_side(view: _View, placement: Placement, camera: _Point) -> None:
    """Draws the side view, with heights measured from the table."""
    puzzle = placement.layout.puzzle
    # A board that lies below the arm's base means a riser that is there already.
    riser_mm = max(placement.riser_mm, 1 - puzzle.board_height_mm)
    (near_mm, _), (far_mm, _) = _board_mm(placement)
    (back_mm, _), (front_mm, _) = _BASE_MM
    top_mm, x_mm = puzzle.board_height_mm + riser_mm, PAN_AXIS_X_MM + placement.reach_mm
    view.line((_BACK_MM, 0), (camera[0] + 60, 0), _INK, 2)
    view.box((near_mm, 0), (far_mm, top_mm), _BOARD)
    half_mm = puzzle.peg_diameter_mm / 2
    view.box((x_mm - half_mm, top_mm), (x_mm + half_mm, top_mm + puzzle.peg_length_mm), _BOARD)
    for level, diameter_mm in enumerate(reversed(puzzle.disk_diameters_mm)):
        low_mm, high_mm = (top_mm + n * puzzle.disk_thickness_mm for n in (level, level + 1))
        view.box((x_mm - diameter_mm / 2, low_mm), (x_mm + diameter_mm / 2, high_mm), _DISK)
    if riser_mm:
        view.box((back_mm, 0), (front_mm, riser_mm), _CLAMP)
    if placement.riser_mm:
        view.write(f"riser, {riser_mm:g} mm", (20, 0), 18, _CLAMP)
    view.box((back_mm, riser_mm), (front_mm, riser_mm + 62), _ARM)
    joints = [(x, z + riser_mm) for x, z in _arm_mm(placement).tolist()]
    for start, end in pairwise(joints):
        view.line(start, end, _ARM, round(12 * view.scale))
    for joint in joints[1:-1]:
        view.disc(joint, 18, _ARM)
    view.line(camera, (x_mm, top_mm + puzzle.peg_length_mm), _FAINT)
    view.disc(camera, 26, _INK)
    view.write(
        "camera, aimed at the top of the tower"
        if puzzle.mat
        else "camera, aimed at the pegs' tips",
        (camera[0] - 40, camera[1] + 13),
        -16,
    )
    view.measure((camera[0], 0), (camera[0], camera[1]))


def _arm_mm(placement: Placement) -> Vector:
    """Gives the arm's joints and fingertips over the middle peg, as if its links had no bends."""
    layout = placement.layout
    pose = layout.gripper_at(len(layout.pegs) // 2, layout.carry_height_mm, 16)
    lift_rad = math.radians(76 - layout.model.inverse(pose)[1])
    pitch_rad, fingers = math.radians(pose.pitch_deg), pose.point_mm[::2]
    elbow = _SHOULDER_MM + UPPER_ARM_MM * np.array([math.cos(lift_rad), math.sin(lift_rad)])
    wrist = fingers - HAND_MM * np.array([math.cos(pitch_rad), -math.sin(pitch_rad)])
    return np.array([(PAN_AXIS_X_MM, 62), _SHOULDER_MM, elbow, wrist, fingers])
