"""Models the SO-101 as a chain of frames, each of which may be slightly misplaced or turned.

With no errors it is the arm of `calibration.so101.kinematics`. That model is quick and can be
inverted, whereas this one can be fitted to what a camera saw.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.geometry import Vector
from calibration.so101 import kinematics as arm
from calibration.so101.kinematics import ELBOW, JAW, LIFT, ROLL, WRIST

_WRIST_TO_ROLL_MM = 61.1

FINGER_FACE_MM = np.array([*arm.FINGER_OFF_AXIS_MM, _WRIST_TO_ROLL_MM - arm.HAND_MM])
"""In the gripper's frame: where the fixed finger meets a disk's rim."""


def _link_mm(length_mm: float, rise_deg: float) -> tuple[float, float, float]:
    return length_mm * np.cos(np.radians(rise_deg)), 0, length_mm * np.sin(np.radians(rise_deg))


_AXES = np.array([(0, 0, -1), (0, 1, 0), (0, 1, 0), (0, 1, 0), (-1, 0, 0)], float)
_OFFSETS_MM = np.array(
    [
        (arm.PAN_AXIS_X_MM, 0, 0),
        (arm.SHOULDER_OUT_MM, 0, arm.SHOULDER_UP_MM),
        _link_mm(arm.UPPER_ARM_MM, arm.UPPER_ARM_AT_ZERO_DEG),
        _link_mm(arm.FOREARM_MM, arm.FOREARM_AT_ZERO_DEG),
        (_WRIST_TO_ROLL_MM, arm.ROLL_AXIS_ASIDE_MM, 0),
    ]
)
"""From each joint's parent, with every joint at zero."""
_HAND_AT_ZERO = Rotation.from_euler("yx", [-90, arm.ROLL_AT_SQUARE_DEG], degrees=True).as_matrix()


def poses(turns_deg: Vector, shifts_mm: Vector) -> Vector:
    """Makes 4 x 4 transforms from rotation vectors and translations."""
    transforms = np.zeros((*turns_deg.shape[:-1], 4, 4))
    turns = Rotation.from_rotvec(np.radians(turns_deg).reshape(-1, 3)).as_matrix()
    transforms[..., :3, :3] = turns.reshape(*turns_deg.shape, 3)
    transforms[..., :3, 3] = shifts_mm
    transforms[..., 3, 3] = 1
    return transforms


def carried(transforms: Vector, points_mm: Vector) -> Vector:
    """Applies 4 x 4 transforms to points."""
    return np.asarray(
        points_mm @ transforms[..., :3, :3].swapaxes(-1, -2) + transforms[..., None, :3, 3]
    )


def hand_frames(
    angles_deg: Vector, skews_deg: Vector, stretches_mm: Vector, droops_deg: Vector
) -> Vector:
    """Gives the transform from the gripper's frame to the base's, for each row of angles.

    Skews and stretches have a row for each joint after the pan. Droops are how far the lift, the
    elbow and the wrist give under the arm's weight when the link after each is level.
    """
    angles_deg = angles_deg[:, :JAW].copy()
    slopes_deg = angles_deg[:, [LIFT, ELBOW, WRIST]].cumsum(axis=1) - (
        arm.UPPER_ARM_AT_ZERO_DEG,
        0,
        0,
    )
    angles_deg[:, [LIFT, ELBOW, WRIST]] += droops_deg * np.cos(np.radians(slopes_deg))
    true_pan = np.zeros((1, 3))
    mounts = poses(
        np.vstack([true_pan, skews_deg]), _OFFSETS_MM + np.vstack([true_pan, stretches_mm])
    )
    links = mounts @ poses(angles_deg[..., None] * _AXES, np.zeros(3))
    frames = links[:, 0]
    for joint in range(LIFT, ROLL + 1):
        frames = frames @ links[:, joint]
    frames[:, :3, :3] = frames[:, :3, :3] @ _HAND_AT_ZERO
    return np.asarray(frames)
