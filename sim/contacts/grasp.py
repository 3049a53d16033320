"""Works out what the SO-101's two fingertips can take hold of, and how firmly."""

import math

import numpy as np

from sim.bodies.so101_links import (
    FINGER_FACE_X_MM,
    FINGERTIP_Z_MM,
    JAW,
    JAW_TIP_MM,
    PAD_HALF_WIDTH_MM,
    So101Body,
)
from sim.contacts.disk import PAST_PAD_EDGE_MM, Disk
from sim.contacts.interface import Drive
from sim.transforms import Array, applied, inverse, turned

_PAD_LENGTH_MM = 20.0
_MOST_ASKEW = math.sin(math.radians(30))
_JAW_LEVER_M = 0.082
_PIVOTING_LEVER_MM = 8.0
"""Pressed this far from the line between the pads, a disk pivots as easily as it slides."""
_RIM_RAD = np.radians(np.linspace(-45, 45, 91))
_RIM = np.column_stack([np.cos(_RIM_RAD), np.sin(_RIM_RAD)])


def holding_force_n(drive: Drive, lever_mm: float = 0.0) -> float:
    """Gives the most that a held disk can bear, that far from the line between the pads."""
    grip_n = float(drive.torque_limits_nm[5]) / _JAW_LEVER_M
    return grip_n / math.hypot(1, lever_mm / _PIVOTING_LEVER_MM)


class Jaws:
    """The geometry of the SO-101's fixed finger and swinging jaw."""

    def __init__(self, body: So101Body) -> None:
        self._mount = body.mounts[JAW - 1]
        self._out_row, _, self._up_row, _ = self._mount.tolist()

    def gap_mm(self, jaw_deg: float) -> float:
        return self._tip_mm(self._out_row, jaw_deg) - FINGER_FACE_X_MM

    def in_hand(self, jaw_deg: float) -> Array:
        """Gives the jaw's pose in the gripper's frame."""
        return self._mount @ turned(2, math.radians(jaw_deg))

    def pads_reach(self, hand: Array, jaw_deg: float, disk: Disk) -> bool:
        """Says whether both pads meet the rim of a disk that lies between them."""
        tips_mm = max(FINGERTIP_Z_MM, self._tip_mm(self._up_row, jaw_deg))
        _, across_mm, up_mm = _in_frame_mm(hand, disk.centre_mm)
        # A disk on a peg is levelled by its stack.
        normal = disk.pose[:3, 2] if disk.peg is None else np.array([0, 0, 1])
        askew, across_per_rise, up_per_rise = (normal @ hand[:3, :3]).tolist()
        return abs(askew) < _MOST_ASKEW and any(
            0 <= up_mm + rise_mm * up_per_rise - tips_mm <= _PAD_LENGTH_MM
            and abs(across_mm + rise_mm * across_per_rise) <= PAD_HALF_WIDTH_MM + PAST_PAD_EDGE_MM
            for rise_mm in disk.grip_rises_mm
        )

    def closing_shift_mm(self, hand: Array, jaw_deg: float, disk: Disk) -> Array | None:
        """Gives how the closing jaw slides this disk up to the fixed finger, or None if it misses it."""
        off_mm = _in_frame_mm(hand, disk.centre_mm)[0] - FINGER_FACE_X_MM - disk.diameter_mm / 2
        if abs(off_mm) > disk.diameter_mm / 4 or not self.pads_reach(hand, jaw_deg, disk):
            return None
        return np.asarray(-off_mm * hand[:2, 0])

    def stop_deg(self, disk: Disk, in_hand: Array) -> float:
        """Gives the angle at which the jaw stops on a disk that lies against the fixed finger.

        An open jaw leans over the disk, so its face meets the top edge before its tip meets the rim.
        """
        face_mm, tip_mm, middle_mm = JAW_TIP_MM
        towards_jaw = complex(*in_hand[0, :2]) / abs(complex(*in_hand[0, :2]))
        rim_mm = disk.diameter_mm / 2 * _RIM @ turned(2, -np.angle(towards_jaw))[:2, :2]
        edge_mm = np.column_stack([rim_mm, np.full(len(rim_mm), disk.thickness_mm / 2)])
        out_mm, up_mm, across_mm = applied(inverse(self._mount) @ in_hand, edge_mm).T
        levers_mm = np.hypot(out_mm, up_mm)
        on_face = (np.abs(across_mm - middle_mm) <= PAD_HALF_WIDTH_MM) & (
            levers_mm <= math.hypot(face_mm, tip_mm)
        )
        face_rad = np.arctan2(out_mm, -up_mm) - np.arcsin(face_mm / levers_mm)

        wide_mm = disk.diameter_mm + FINGER_FACE_X_MM - self._out_row[3]
        tip_rad = math.asin(wide_mm / math.hypot(face_mm, tip_mm)) + math.atan2(-face_mm, -tip_mm)
        return math.degrees(face_rad[on_face].max(initial=tip_rad))

    @staticmethod
    def _tip_mm(row: list[float], jaw_deg: float) -> float:
        """Gives one coordinate of the jaw's tip in the gripper's frame."""
        x_mm, y_mm, z_mm = JAW_TIP_MM
        cos, sin = math.cos(math.radians(jaw_deg)), math.sin(math.radians(jaw_deg))
        x_mm, y_mm = cos * x_mm - sin * y_mm, sin * x_mm + cos * y_mm
        return row[0] * x_mm + row[1] * y_mm + row[2] * z_mm + row[3]


def _in_frame_mm(frame: Array, point_mm: Array) -> list[float]:
    to_x, to_y, to_z, _ = frame.tolist()
    x, y, z = point_mm.tolist()
    x, y, z = x - to_x[3], y - to_y[3], z - to_z[3]
    return [x * to_x[axis] + y * to_y[axis] + z * to_z[axis] for axis in range(3)]
