"""Finds the markers in a picture, to a small part of a pixel.

Ink spreads and white glares, so a detector finds every square a little too large or too small,
which reads as millimetres of distance. But such a shift moves the edges inside the pattern both
ways. So the corners are fitted to all of a marker's edges, with the shift as one more unknown.
"""

import functools
from collections.abc import Collection
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.geometry import Image, Vector
from calibration.so101.markers import CELLS, DICTIONARY

Sightings: TypeAlias = dict[int, Vector]
"""By id, a marker's four corners in pixels, clockwise from its top left."""

_SQUARE = np.array([[0, 0], [CELLS, 0], [CELLS, CELLS], [0, CELLS]], float)
_ALONG_EDGE = (0.3, 0.5, 0.7)
_ACROSS_EDGE = np.linspace(-0.5, 0.5, 11)
_WORST_EDGE_CELLS = 0.06
"""Edges that scatter more than this are partly covered, or smeared by movement."""


def sight(image: Image, ids: Collection[int]) -> Sightings:
    """Finds those of these markers that show whole, and only once."""
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    corners, found, _ = _detector().detectMarkers(grey)
    numbers = [] if found is None else [int(number) for number in np.ravel(found)]
    levels = grey.astype(np.float32)
    refined = {
        number: _refined(levels, number, np.reshape(rough_px, (4, 2)).astype(float))
        for number, rough_px in zip(numbers, corners, strict=True)
        if number in ids and numbers.count(number) == 1
    }
    return {number: corners_px for number, corners_px in refined.items() if corners_px is not None}


@functools.cache
def _detector() -> cv2.aruco.ArucoDetector:
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(DICTIONARY))


@functools.cache
def _edges(number: int) -> tuple[Vector, Vector]:
    """Gives points on a marker's edges, in cells, and at each the direction from black to white."""
    pattern = cv2.aruco.getPredefinedDictionary(DICTIONARY).generateImageMarker(number, CELLS)
    white = np.pad(pattern > 0, 1, constant_values=True).astype(int)
    points, normals = [], []
    for cells, order in ((white, slice(None)), (white.T, slice(None, None, -1))):
        steps = np.diff(cells, axis=1)
        for row, column in np.argwhere(steps).tolist():
            points += [(column, row - 1 + along)[order] for along in _ALONG_EDGE]
            normals += [(steps[row, column], 0)[order]] * len(_ALONG_EDGE)
    return np.array(points, float), np.array(normals, float)


def _refined(levels: NDArray[np.float32], number: int, corners_px: Vector) -> Vector | None:
    """Fits a marker's corners to all of its edges. Gives None if the edges fit badly."""
    points, normals = _edges(number)
    profiles = points[:, None] + normals[:, None] * _ACROSS_EDGE[:, None]
    # A slight warp moves each edge along its normal in proportion to these.
    x, y = (points - CELLS / 2).T
    slopes = np.column_stack([(_warps(x, y) * normals.T).sum(axis=1).T, np.abs(normals)])
    for _ in range(3):
        to_px = cv2.getPerspectiveTransform(
            _SQUARE.astype(np.float32), corners_px.astype(np.float32)
        )
        at_px = cv2.perspectiveTransform(profiles, to_px).astype(np.float32)
        seen = cv2.remap(levels, at_px[..., 0], at_px[..., 1], cv2.INTER_LINEAR)
        black, white = seen[:, :1], seen[:, -1:]
        whiteness = (seen - black) / np.maximum(white - black, 1)
        offsets = 0.5 - (whiteness.sum(axis=1) - 0.5) / (len(_ACROSS_EDGE) - 1)
        warp = np.linalg.lstsq(slopes, offsets, rcond=None)[0]
        moved = _SQUARE + np.tensordot(warp[:8], _warps(*(_SQUARE - CELLS / 2).T), axes=1).T
        corners_px = cv2.perspectiveTransform(moved[None], to_px)[0].astype(float)
    return corners_px if np.std(offsets - slopes @ warp) < _WORST_EDGE_CELLS else None


def _warps(x: Vector, y: Vector) -> Vector:
    """Gives how points move under each of a homography's eight parameters.

    The result is indexed by parameter, then x or y, then point.
    """
    one, none = np.ones_like(x), np.zeros_like(x)
    affine = [(term, none) for term in (one, x, y)] + [(none, term) for term in (one, x, y)]
    return np.array([*affine, (x * x, x * y), (x * y, y * y)])
