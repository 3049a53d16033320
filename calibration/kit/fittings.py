"""The parts that touch the SO-101: the board's key, the marker clip and the riser.

The arm's dimensions are from the maker's STEP files (TheRobotStudio/SO-ARM100, Apache-2.0),
placed by the maker's URDF. None has been checked against a printed arm.
"""

import math

from manifold3d import Manifold

from calibration.kit.cards import hand_card
from calibration.kit.solids import polygon, rectangle, rod, slab
from calibration.so101.markers import HAND_MARKER

# The base, in the arm's frame. Between its two front feet is a notch that opens at 60°.
_FEET_X_MM = 64.635
_NOTCH_POINT_MM = (48.858, 14.375)
_BASE_CORNERS_MM = ((-22.4, -55.5), (_FEET_X_MM, 55.5))
_BOLTS_MM = ((55.91, 27.776), (-13.865, 31.75))
"""The base's bolts on its left. The right side mirrors them."""

# The gripper, in its own frame. One side is flat, with two holes for a wrist camera's screws.
_HAND_SIDE_Y_MM = 24.0
_CAMERA_HOLES_MM = ((-5.0, -23.4), (3.1, -23.4))
_CAMERA_HOLE_MM = 3.2
_JAW_FROM_X_MM = 6.0

_KEY_HALF_WIDTH_MM = 36.0
_NOSE_X_MM = 52.0
_NOSE_HEIGHT_MM = 10.0
"""The base's underside is hollow up to 2.4 mm, and the shoulder swings well above."""
_PIN_LENGTH_MM = 3.0
_JAW_RELIEF_MM = 1.0
_FLANGE_MM = (25.0, 6.0)
_BOLT_HOLE_MM = 5.0
_M4_NUT_MM = (7.3, 3.6)


def key(board_x_mm: float, thickness_mm: float, play_mm: float) -> Manifold:
    """Makes the strip that spaces the board from the base. Its nose lies between the feet."""

    def half_width_mm(x_mm: float) -> float:
        notch_x_mm, notch_y_mm = _NOTCH_POINT_MM
        return notch_y_mm + (x_mm - notch_x_mm) * math.tan(math.radians(30)) - play_mm

    left = [(x_mm, half_width_mm(x_mm)) for x_mm in (_NOSE_X_MM, _FEET_X_MM)]
    left.append((_FEET_X_MM + 5, half_width_mm(_FEET_X_MM)))
    nose = polygon([*left, *((x, -y) for x, y in reversed(left))])
    strip = rectangle((_FEET_X_MM, -_KEY_HALF_WIDTH_MM), (board_x_mm, _KEY_HALF_WIDTH_MM))
    return slab(strip, 0, thickness_mm) + slab(nose, 0, _NOSE_HEIGHT_MM)


def marker_clip(play_mm: float) -> Manifold:
    """Makes the clip, face down as it prints. Its x and y are the gripper's x and z."""
    centre_x_mm, face_y_mm, centre_z_mm = HAND_MARKER.centre_mm
    thickness_mm = face_y_mm - _HAND_SIDE_Y_MM
    card = polygon((centre_x_mm - right, centre_z_mm + up) for right, up in hand_card().outline_mm)
    beside_jaw = rectangle((_JAW_FROM_X_MM, -100), (100, 100))
    clip = slab(card, 0, thickness_mm)
    clip -= slab(beside_jaw, thickness_mm - _JAW_RELIEF_MM, thickness_mm + 1)
    for hole_mm in _CAMERA_HOLES_MM:
        clip += rod(_CAMERA_HOLE_MM - 2 * play_mm, 1, thickness_mm + _PIN_LENGTH_MM, hole_mm)
    return clip


def riser(height_mm: float) -> Manifold:
    """Makes a riser. The arm bolts to nuts slid in from its sides, and its flanges take clamps."""
    (back_mm, _), (front_mm, side_mm) = _BASE_CORNERS_MM
    flange_width_mm, flange_height_mm = _FLANGE_MM
    reach_mm = side_mm + flange_width_mm
    block = slab(rectangle(*_BASE_CORNERS_MM), 0, height_mm)
    flanges = rectangle((back_mm + 15, -reach_mm), (front_mm - 15, reach_mm))
    block += slab(flanges, 0, flange_height_mm)
    nut_width_mm, nut_height_mm = _M4_NUT_MM
    for x_mm, y_mm in _BOLTS_MM:
        slot = rectangle((x_mm - nut_width_mm / 2, y_mm - 4.2), (x_mm + nut_width_mm / 2, reach_mm))
        cut = slab(slot, height_mm - 4 - nut_height_mm, height_mm - 4)
        cut += rod(_BOLT_HOLE_MM, -1, height_mm + 1, (x_mm, y_mm))
        block -= cut + cut.mirror((0, 1, 0))
    return block
