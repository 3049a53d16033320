"""The paper mat as it is printed: three marked places, with markers in front of them and behind.

The places are where the kit's three pegs are. Points are in the frame of an SO-101 for which the
mat lies where it is meant to: x is forward from the arm's base, and y is to the arm's left.
"""

import numpy as np

from calibration.geometry import Vector
from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.markers import Marker, board_markers, drawn_pegs_mm

PLACES = 3
PLACES_MM = drawn_pegs_mm(PLACES)

_FIRST_ID = 20
"""The kit's boards have other ids, so a picture shows which of them it is."""
_MARKER_MM = 24.0
_CENTRES_MM = [
    *(marker.centre_mm for marker in board_markers(PLACES_MM)),
    *((PAN_AXIS_X_MM + 104.0, y_mm, 0.0) for y_mm in (-108.0, -36.0, 36.0, 108.0)),
]
MARKERS = [
    Marker(number, _MARKER_MM, centre_mm, right=(0, 1, 0), up=(-1, 0, 0))
    for number, centre_mm in enumerate(_CENTRES_MM, _FIRST_ID)
]
"""Two lie in front of each place. Four lie behind, where a stack may hide some of them."""

CROSS_MM = 60.0
"""The width of the cross that marks a place. A circle would be taken for the edge of a disk."""
CROSS_TICK_EVERY_MM = 5.0
"""A disk is centred when it leaves as many ticks bare on each arm of the cross."""
CROSS_TICK_MM = 3.0
CROSS_LINE_MM = 0.4
CROSS_GREY = 0.55
"""From 0 for black to 1 for white."""

SHEET_CENTRE_MM = (PAN_AXIS_X_MM + 165.0, 0.0)
"""The sheet's long sides run along y."""
PRINTABLE_MM = (186.0, 255.0)
"""Along x and y: what A4 and Letter have in common, less a printer's margin of 12 mm."""


def places_about(feet_mm: Vector, forward: Vector) -> Vector:
    """Gives the places of a mat that lies where pegs with these feet stood, in any arm's frame.

    `forward` is the level unit vector from the arm towards the audience.
    """
    axes = np.array([forward, np.cross((0, 0, 1), forward)])
    along_axes_mm = feet_mm @ axes.T
    shift_mm = _middle_mm(along_axes_mm) - _middle_mm(PLACES_MM)
    return np.asarray((PLACES_MM + shift_mm) @ axes + (0, 0, feet_mm[:, 2].mean()))


def _middle_mm(points_mm: Vector) -> Vector:
    return np.asarray((points_mm.min(axis=0) + points_mm.max(axis=0)) / 2)
