"""Tells apart two poses of a disk that have the same outline.

A disk that is tilted one way from the line of sight has the outline of one that is tilted as far
the other way. But its face is plain, and its rim is shaded differently. So the face of the true
pose holds no edge, and the face of the false one has the true face's edge running through it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.geometry import Vector
from controller.motion.tabletop import LooseDisk
from controller.vision.geometry import Mask
from controller.vision.loose_disks.camera_fit import FittedCamera
from controller.vision.reading import Image

_MARGIN = np.ones((5, 5), np.uint8)
"""This keeps a face's own edge out of it, although the pose is a pixel or two out."""
_LEAST_PX2 = 60
_NOISE = 3.0
"""The slope, in Sobel's units of grey levels, that a camera's noise alone gives."""


def roughness(
    disks: Sequence[LooseDisk], picture: Image, patch: Mask, camera: FittedCamera
) -> Vector:
    """Returns how much edge each pose's face holds within the patch, as a multiple of the least.

    All are 1 if too little of any of the faces shows.
    """
    level = cv2.GaussianBlur(picture.max(axis=2).astype(np.float32), (3, 3), 0)
    slope = np.hypot(cv2.Sobel(level, -1, 1, 0), cv2.Sobel(level, -1, 0, 1))
    faces = [_shrunk(_face(disk, camera) & patch) for disk in disks]
    if min(face.sum() for face in faces) < _LEAST_PX2:
        return np.ones(len(disks))
    edges = _NOISE + np.array([slope[face].mean() for face in faces])
    return np.asarray(edges / edges.min())


def _face(disk: LooseDisk, camera: FittedCamera) -> Mask:
    """Returns the pixels of the face that is turned to the camera, without its hole."""
    puzzle = camera.puzzle
    rim_mm = np.split(disk.edges_mm(puzzle), 2)[
        int(disk.normal @ (camera.eye_mm - disk.centre_mm) > 0)
    ]
    middle_mm, share = (
        rim_mm.mean(axis=0),
        puzzle.hole_diameter_mm / puzzle.diameter_mm(disk.number),
    )
    return camera.silhouette(rim_mm) & ~camera.silhouette(middle_mm + share * (rim_mm - middle_mm))


def _shrunk(mask: Mask) -> Mask:
    return np.asarray(cv2.erode(mask.astype(np.uint8), _MARGIN) > 0)
