"""Describes the Braccio, the EEZYbotARM MK2, the AL5D and the aluminium kit on a PCA9685.

Lengths, pins and nominal scales are the makers' and their owners'. Masses, play, give and shapes
are our estimates.
"""

from firmware_protocol.register_map import PCA9685_FIRST_PIN
from sim.bodies.hobby_servo import Fitting
from sim.bodies.servo_machine import FOREARM, GROUND, HAND, TURRET, UPPER_ARM, Kit, Part
from sim.devices.device import Jaws
from sim.scene import Finish, Rgb

_ORANGE: Rgb = (236, 110, 30)
_WHITE: Rgb = (238, 236, 228)
_BLACK: Rgb = (38, 38, 42)
_TEAL: Rgb = (58, 128, 138)
_WOOD: Rgb = (176, 146, 108)
_ALUMINIUM: Rgb = (190, 194, 200)
_RISER_MM = 90


def _cheeks(
    link: int, from_mm: float, to_mm: float, half_width_mm: float, colour: Rgb
) -> tuple[Part, Part]:
    """Gives the two side plates of a link."""
    inner_mm = half_width_mm - 5
    return (
        Part(link, (from_mm, inner_mm, -15), (to_mm, half_width_mm, 15), colour),
        Part(link, (from_mm, -half_width_mm, -15), (to_mm, -inner_mm, 15), colour),
    )


BRACCIO = Kit(
    shoulder_height_mm=_RISER_MM + 72,
    lengths_mm=(125, 125, 193),
    masses_kg=(0.11, 0.11, 0.14),
    fittings={
        "base": Fitting(11, 2.7, 10.3, (-95, 97)),
        "shoulder": Fitting(10, 87.3, -10.3, (10, 170), give_deg_per_nm=3.5),
        "elbow": Fitting(9, -2.7, -10.3, (-98, 96), give_deg_per_nm=3.5),
        "wrist": Fitting(6, -2.7, -10.3, (-98, 96), give_deg_per_nm=3.5),
        "roll": Fitting(5, 2.7, 10.3, (-95, 97)),
        "jaws": Fitting(3, -19.7, -10.3, (0, 63)),
    },
    play_deg=2.0,
    rest_deg={"base": 70, "shoulder": 56, "elbow": -68, "wrist": -78, "roll": 0, "jaws": 40},
    tool=Jaws(
        90, 75, pad_length_mm=10, pad_width_mm=12, finger_thickness_mm=6, palm_mm=(102, 24, 14)
    ),
    parts=(
        Part(GROUND, (-75, -75, 0), (75, 75, _RISER_MM), _WOOD),
        Part(GROUND, (-62, -62, _RISER_MM), (62, 62, _RISER_MM + 42), _ORANGE, is_round=True),
        Part(TURRET, (-46, -46, _RISER_MM + 42), (46, 46, _RISER_MM + 52), _WHITE, is_round=True),
        Part(TURRET, (-20, -24, _RISER_MM + 52), (20, 24, _RISER_MM + 86), _BLACK),
        *_cheeks(UPPER_ARM, -16, 85, 30, _ORANGE),
        Part(UPPER_ARM, (45, -25, -16), (100, 25, 16), _ORANGE),
        Part(UPPER_ARM, (100, -22, -11), (137, 22, 11), _BLACK),
        *_cheeks(FOREARM, -16, 85, 30, _ORANGE),
        Part(FOREARM, (45, -25, -16), (100, 25, 16), _ORANGE),
        Part(FOREARM, (100, -22, -11), (137, 22, 11), _BLACK),
        *_cheeks(HAND, -16, 55, 30, _ORANGE),
        Part(HAND, (30, -25, -16), (62, 25, 16), _ORANGE),
        Part(HAND, (62, -18, -13), (109, 18, 13), _WHITE),
    ),
    power_pin=12,
    fed_by_usb=False,
)

EEZYBOT = Kit(
    shoulder_height_mm=92,
    lengths_mm=(135, 147, 87),
    masses_kg=(0.09, 0.08, 0.06),
    fittings={
        "base": Fitting(11, -0.5, -21.1, (-36, 36)),
        "shoulder": Fitting(10, 87.3, -10.3, (35, 124), give_deg_per_nm=5.0),
        "elbow": Fitting(9, -42.3, 10.3, (-62, 22), give_deg_per_nm=5.0),
        "jaws": Fitting(6, 30, -10.3, (0, 70)),
    },
    play_deg=1.5,
    rest_deg={"base": 25, "shoulder": 113, "elbow": -29, "jaws": 40},
    tool=Jaws(64, 48, pad_length_mm=14, pad_width_mm=8, finger_thickness_mm=4, palm_mm=(72, 8, 20)),
    parts=(
        Part(GROUND, (-55, -55, 0), (55, 55, 44), _TEAL, is_round=True),
        Part(GROUND, (-112, -22, 0), (-40, 22, 40), _TEAL),
        Part(TURRET, (-50, -50, 44), (50, 50, 58), _WHITE, is_round=True),
        Part(TURRET, (-30, -28, 58), (26, 28, 106), _TEAL),
        Part(TURRET, (-28, -62, 80), (12, 62, 102), _BLACK),
        Part(UPPER_ARM, (-12, -15, -13), (147, 15, 13), _WHITE),
        Part(UPPER_ARM, (10, -26, 36), (145, -20, 44), _TEAL),
        Part(UPPER_ARM, (10, 20, 36), (145, 26, 44), _TEAL),
        Part(FOREARM, (-55, -11, -10), (150, 11, 10), _WHITE),
        Part(FOREARM, (-10, 14, 24), (135, 19, 31), _TEAL),
        Part(HAND, (-6, -17, -4), (27, 17, 34), _TEAL),
        Part(HAND, (27, -7, 4), (46, 7, 28), _BLACK),
    ),
    linkage_deg=((-0.6755, -70.768), (-0.7165, -13.144)),
)

AL5D = Kit(
    shoulder_height_mm=67.3,
    # An owner measured 183 mm for the forearm, and about 10 µs a degree: not the published figures.
    lengths_mm=(146.05, 184, 81.7),
    masses_kg=(0.16, 0.10, 0.09),
    fittings={
        "base": Fitting(2, 0, -10.3, (-92, 92)),
        "shoulder": Fitting(3, 90, 10.3, (15, 146), give_deg_per_nm=1.2),
        "elbow": Fitting(4, -90, -10.3, (-168, -14), give_deg_per_nm=2.0),
        "wrist": Fitting(10, 0, 10.3, (-92, 92), give_deg_per_nm=2.5),
        "jaws": Fitting(11, 80, -10.3, (0, 148)),
    },
    play_deg=0.8,
    rest_deg={"base": 55, "shoulder": 82, "elbow": -113, "wrist": -59, "jaws": 90},
    tool=Jaws(
        32, 42, pad_length_mm=8, pad_width_mm=12, finger_thickness_mm=4, palm_mm=(50, 24, 24)
    ),
    parts=(
        Part(GROUND, (-48, -48, 0), (48, 48, 42), _BLACK, is_round=True),
        Part(TURRET, (-44, -44, 42), (44, 44, 48), _BLACK, is_round=True),
        Part(TURRET, (-34, -26, 48), (18, 26, 84), _BLACK),
        *_cheeks(UPPER_ARM, -14, 158, 32, _BLACK),
        Part(UPPER_ARM, (55, -27, -12), (90, 27, 12), _BLACK),
        Part(FOREARM, (-14, -25, -14), (46, 25, 14), _BLACK),
        Part(FOREARM, (46, -6, -6), (152, 6, 6), _ALUMINIUM, Finish.METAL),
        Part(FOREARM, (152, -21, -11), (195, 21, 11), _BLACK),
        Part(HAND, (-12, -27, -12), (20, 27, 12), _ALUMINIUM, Finish.METAL),
    ),
    fed_by_usb=False,
)

_PCA9685_RISER_MM = 80

PCA9685 = Kit(
    shoulder_height_mm=_PCA9685_RISER_MM + 95,
    lengths_mm=(105, 98, 155),
    masses_kg=(0.09, 0.10, 0.17),
    fittings={
        "base": Fitting(PCA9685_FIRST_PIN, 0, 11, (-92, 92)),
        "shoulder": Fitting(PCA9685_FIRST_PIN + 1, 90, -11, (-2, 170), give_deg_per_nm=3.0),
        "elbow": Fitting(PCA9685_FIRST_PIN + 2, 0, -11, (-92, 92), give_deg_per_nm=3.0),
        "wrist": Fitting(PCA9685_FIRST_PIN + 3, 0, -11, (-92, 92), give_deg_per_nm=3.0),
        "roll": Fitting(PCA9685_FIRST_PIN + 4, 0, 11, (-92, 92)),
        "jaws": Fitting(PCA9685_FIRST_PIN + 5, 30, -11, (0, 60)),
    },
    play_deg=3.0,
    rest_deg={"base": 65, "shoulder": 46, "elbow": -75, "wrist": -49, "roll": 0, "jaws": 40},
    tool=Jaws(
        55, 60, pad_length_mm=10, pad_width_mm=12, finger_thickness_mm=4, palm_mm=(66, 20, 14)
    ),
    parts=(
        Part(GROUND, (-70, -60, 0), (50, 60, _PCA9685_RISER_MM), _WOOD),
        Part(GROUND, (-60, -45, 80), (30, 45, 112), _BLACK, Finish.METAL),
        Part(GROUND, (-30, -10, 112), (10, 10, 150), _BLACK),
        Part(TURRET, (-20, -28, 150), (20, 28, 188), _BLACK),
        *_cheeks(UPPER_ARM, -14, 119, 28, _ALUMINIUM),
        Part(UPPER_ARM, (50, -23, -12), (55, 23, 12), _ALUMINIUM, Finish.METAL),
        Part(FOREARM, (-10, -21, -11), (32, 21, 11), _BLACK),
        *_cheeks(FOREARM, 32, 112, 28, _ALUMINIUM),
        Part(HAND, (-10, -21, -11), (32, 21, 11), _BLACK),
        Part(HAND, (32, -11, -20), (72, 11, 20), _BLACK),
        Part(HAND, (72, -20, -4), (88, 20, 4), _ALUMINIUM, Finish.METAL),
    ),
    has_pca9685=True,
)
"""The common six-servo kit of aluminium brackets and MG996Rs. It has no maker's drawing."""
