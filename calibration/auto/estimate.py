"""Everything that the markers can tell of a rig, as one vector of unknowns."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from calibration.auto.linkage import FINGER_FACE_MM, carried, hand_frames, poses
from calibration.geometry import PegAxis, Vector
from calibration.so101 import gripper
from calibration.so101.fit import TaughtGrip
from calibration.so101.kinematics import JAW, LIFT
from calibration.so101.markers import HAND_MARKER, KIT_PEG_COUNTS, board_markers, drawn_pegs_mm

# Where each unknown lies in the vector. The pan has no zero of its own, since an error
# in it looks the same as a board that has been moved round the arm.
ZEROS = slice(0, 4)
SKEWS = slice(4, 16)
STRETCHES = slice(16, 28)
DROOPS = slice(28, 31)
CLIP = slice(31, 37)
PRINT_SCALE = 37
LENS = slice(38, 44)
"""fx, fy over fx, cx, cy, k1, k2."""
CAMERA = slice(44, 50)
BOARD = slice(50, 56)
"""A pose is a rotation vector in degrees, then a translation."""
UNKNOWNS = 56
LASTING = slice(0, CAMERA.start)
"""The unknowns of the arm and the lens, which a knock to the camera or the board does not change."""


@dataclass(frozen=True)
class Estimate:
    """One value for each unknown, and the poses and projections that follow from those values."""

    values: Vector
    pegs: int
    finer_distortion: tuple[float, ...] = (0.0, 0.0)
    """OpenCV's coefficients after k1 and k2, which are not fitted."""

    def with_values(self, values: Vector) -> "Estimate":
        return replace(self, values=values)

    @property
    def zeros_deg(self) -> Vector:
        zeros_deg = np.zeros(6)
        zeros_deg[LIFT:JAW] = self.values[ZEROS]
        return zeros_deg

    @property
    def camera_matrix(self) -> Vector:
        fx, aspect, cx, cy = self.values[LENS][:4].tolist()
        return np.array([[fx, 0, cx], [0, fx * aspect, cy], [0, 0, 1]])

    @property
    def distortion(self) -> Vector:
        return np.append(self.values[LENS][4:], self.finer_distortion)

    @cached_property
    def to_camera(self) -> Vector:
        return self._pose(CAMERA)

    @cached_property
    def from_board(self) -> Vector:
        """Gives the board's pose. Its frame has its origin on the top face, amid the pegs."""
        return self._pose(BOARD)

    def project(self, points_mm: Vector) -> Vector:
        """Gives the pixels at which points in the arm's frame appear."""
        seen_mm = carried(self.to_camera, points_mm.reshape(-1, 3))
        none = np.zeros(3)
        pixels = cv2.projectPoints(seen_mm, none, none, self.camera_matrix, self.distortion)[0]
        return np.asarray(pixels, float).reshape(*points_mm.shape[:-1], 2)

    def hand_frames(self, joints_deg: Vector) -> Vector:
        """Gives the transform from the gripper's frame to the base's, for each row of readings."""
        values = self.values
        return hand_frames(
            joints_deg + self.zeros_deg,
            values[SKEWS].reshape(4, 3),
            values[STRETCHES].reshape(4, 3),
            values[DROOPS],
        )

    def hand_marker_mm(self, joints_deg: Vector) -> Vector:
        """Gives the corners of the gripper's marker, for each row of readings."""
        centre_mm = np.array(HAND_MARKER.centre_mm)
        printed_mm = (HAND_MARKER.corners_mm - centre_mm) * self.values[PRINT_SCALE]
        in_hand_mm = carried(self._pose(CLIP), printed_mm) + centre_mm
        return carried(self.hand_frames(joints_deg), in_hand_mm)

    def board_markers_mm(self, ids: list[int]) -> Vector:
        """Gives the corners of these markers of the board, in the arm's frame."""
        drawn_mm = np.array([drawn_corners_mm(self.pegs)[number] for number in ids])
        centres_mm = drawn_mm.mean(axis=1, keepdims=True)
        printed_mm = centres_mm + (drawn_mm - centres_mm) * self.values[PRINT_SCALE]
        return carried(self.from_board, printed_mm)

    def peg_axes(self, length_mm: float) -> list[PegAxis]:
        ends_mm = np.repeat(_feet_mm(self.pegs)[:, None], 2, axis=1)
        ends_mm[:, 1, 2] = length_mm
        return [PegAxis(*ends) for ends in carried(self.from_board, ends_mm)]

    def underside_mm(self, joints_deg: Vector, grip: TaughtGrip) -> Vector:
        """Gives the centre of a held disk's underside, for each row of readings."""
        in_hand_mm = FINGER_FACE_MM + np.array([[grip.diameter_mm / 2, 0, 0]])
        points_mm = carried(self.hand_frames(joints_deg), in_hand_mm)[:, 0]
        points_mm[:, 2] -= gripper.overhang_mm(grip.diameter_mm, grip.pitch_deg)
        return points_mm

    def _pose(self, part: slice) -> Vector:
        return poses(self.values[part][:3], self.values[part][3:])


def _feet_mm(pegs: int) -> Vector:
    drawn_mm = drawn_pegs_mm(pegs)
    return np.column_stack([drawn_mm - drawn_mm.mean(axis=0), np.zeros(pegs)])


def board_ids(pegs: int) -> list[int]:
    """Lists the ids on the kit's board, or none if no board has that many pegs."""
    return list(drawn_corners_mm(pegs)) if pegs in KIT_PEG_COUNTS else []


@cache
def drawn_corners_mm(pegs: int) -> dict[int, Vector]:
    """Gives the corners of the board's markers by id, in the board's frame."""
    return {marker.id: marker.corners_mm for marker in board_markers(_feet_mm(pegs))}
