"""The kit's markers: which they are, how large, and where each is fixed.

A marker's size is that of its black square. Round it goes a white border one cell wide, which is
a sixth of the size. Print them all on one sheet, so that they share any error of scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.geometry import Vector
from calibration.so101.kinematics import PAN_AXIS_X_MM

DICTIONARY = cv2.aruco.DICT_4X4_50
CELLS = 6
"""The number of cells across a marker: four of code, and the black frame."""

PEG_REACH_MM = 175.0
PEG_SPACING_DEG = 27.0
KIT_PEG_COUNTS = (3, 4)
BOARD_MARGIN_MM = 45.0
"""From the pegs' bounding box to the board's edge: at the sides, and towards the arm."""
BOARD_FRONT_MARGIN_MM = 68.0
"""The same on the camera's side, where the markers lie."""

_BOARD_MARKER_MM = 24.0
_AHEAD_OF_PEG_MM = 48.0
"""The widest disk, however it lies on its peg, leaves the white border bare."""
_BESIDE_PEG_MM = 17.0
_FIRST_BOARD_ID = {3: 30, 4: 40}
"""Each board has its own ids, so that neither can be taken for the other."""


@dataclass(frozen=True)
class Marker:
    """One ArUco marker: its id, its size, and where and how it is fixed."""

    id: int
    size_mm: float
    centre_mm: tuple[float, float, float]
    right: tuple[float, float, float]
    up: tuple[float, float, float]
    """Where the right and the top of the picture that OpenCV generates point."""

    @property
    def corners_mm(self) -> Vector:
        """Gives the corners in OpenCV's order: clockwise from the top left."""
        square = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) * self.size_mm / 2
        return np.asarray(self.centre_mm + square @ np.array([self.right, self.up]))


HAND_MARKER = Marker(49, 30.0, centre_mm=(-10.0, 27.0, -24.0), right=(-1, 0, 0), up=(0, 0, 1))
"""In the gripper's frame, which is the maker's `gripper_link`.

Its origin is on the roll axis at the roll servo's horn, -z runs out along the fingers, and +x
points from the fixed finger to the jaw. So the marker lies flat on the side of the palm that
faces the camera in play, upright, with the fixed finger on its right. Its centre is 80.4 mm above
the fingertip and 2.1 mm to the right of that finger's inner face. No peg comes within 20 mm of it.
"""


def drawn_pegs_mm(pegs: int) -> Vector:
    """Gives the x and y of the kit's pegs as drawn, in the arm's frame, from A on."""
    angles_rad = np.radians(PEG_SPACING_DEG * (np.arange(pegs) - (pegs - 1) / 2))
    on_arc_mm = PEG_REACH_MM * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
    return np.asarray(on_arc_mm + np.array([PAN_AXIS_X_MM, 0.0]))


def board_markers(pegs_mm: Sequence[Sequence[float]] | Vector) -> list[Marker]:
    """Places two markers in front of each peg, flat on the board and upright to the camera."""
    places_mm = [
        (float(peg_mm[0]) + _AHEAD_OF_PEG_MM, float(peg_mm[1]) + side * _BESIDE_PEG_MM, 0.0)
        for peg_mm in pegs_mm
        for side in (-1, 1)
    ]
    return [
        Marker(number, _BOARD_MARKER_MM, place_mm, right=(0, 1, 0), up=(-1, 0, 0))
        for number, place_mm in enumerate(places_mm, _FIRST_BOARD_ID[len(pegs_mm)])
    ]
