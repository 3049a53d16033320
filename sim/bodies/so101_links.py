"""Models the SO-101's links, with the errors of one printed and assembled arm.

The chain is the maker's URDF (TheRobotStudio/SO-ARM100, Apache-2.0); the shapes are our own boxes.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from sim.scene import Block, Point, Pose, Rgb
from sim.transforms import Array, placed, turned

BASE, SHOULDER, UPPER_ARM, FOREARM, WRIST, HAND, JAW = range(7)
TRAVEL_DEG = ((-110, 110), (-100, 100), (-96.83, 96.83), (-95, 95), (-157.21, 162.79), (-10, 100))

FINGER_FACE_X_MM = -7.9
FINGERTIP_Z_MM = -104.4
"""In the hand's frame, whose -z runs out along the fingers and whose +x points at the jaw."""
JAW_TIP_MM = (-12.3, -82.0, 18.8)
"""The middle of the inner edge of the jaw's tip, in the jaw's frame."""
PAD_HALF_WIDTH_MM = 5.0

_QUARTER = math.pi / 2
_BASE_ABOVE_TABLE_MM = 2.4
_JOINTS: tuple[tuple[Point, Point], ...] = (
    ((38.8353, 0, 62.4), (math.pi, 0, -math.pi)),
    ((-30.3992, -18.2778, -54.2), (-_QUARTER, -_QUARTER, 0)),
    ((-112.57, -28, 0), (0, 0, _QUARTER)),
    ((-134.9, 5.2, 0), (0, 0, -_QUARTER)),
    ((0, -61.1, 18.1), (_QUARTER, 0.0486795, math.pi)),
    ((20.2, 18.8, -23.4), (_QUARTER, 0, 0)),
)
_MASSES = (
    (0.10, -31, 0, -25),
    (0.103, -90, -8, 18),
    (0.104, -98, 3, 18),
    (0.079, 0, -39, 28),
    (0.087, 0, 0, -25),
    (0.012, -2, -30, 19),
)
"""Each moving link's kilograms, and the millimetres to its centre of mass."""

_PRINT: Rgb = (238, 236, 228)
_SERVO: Rgb = (38, 38, 42)


@dataclass(frozen=True)
class Part:
    """A box fixed to a link, between two corners in that link's frame."""

    name: str
    link: int
    low_mm: Point
    high_mm: Point
    colour: Rgb = _PRINT

    @cached_property
    def centre(self) -> Pose:
        return placed(np.add(self.low_mm, self.high_mm) / 2)

    @cached_property
    def size_mm(self) -> Point:
        x, y, z = np.subtract(self.high_mm, self.low_mm).tolist()
        return x, y, z


HAND_PARTS = (
    Part("fixed fingertip", HAND, (-14.9, -5, FINGERTIP_Z_MM), (FINGER_FACE_X_MM, 5, -84)),
    Part("jaw tip", JAW, (-12.3, -82, 13.8), (-5.3, -62, 23.8)),
    Part("fixed finger", HAND, (-22, -8, -84), (-10, 8, -60)),
    Part("fixed finger's root", HAND, (-30, -13, -60), (-12, 13, -37.4)),
    # Its face passes 3.9 mm from a 55 mm peg's tip when it grips a 54 mm disk, as the real one does.
    Part("jaw", JAW, (-9.3, -62, 9.8), (3, -8, 27.8)),
    Part("palm", HAND, (-32, -22, -37.4), (12, 22, 0)),
    Part("jaw servo", HAND, (12, -18, -36), (32, 18, -10), _SERVO),
)
ARM_PARTS = (
    Part("foot", BASE, (-22, -55, -2.4), (62, 55, 12)),
    Part("base", BASE, (-18, -27, 12), (52, 27, 62)),
    Part("shoulder", SHOULDER, (-48, -26, -34), (14, 26, 0)),
    Part("lift servo", SHOULDER, (-43, -18, -66), (-18, 18, -34), _SERVO),
    Part("upper arm", UPPER_ARM, (-100, -12, -9), (12, 12, -1)),
    Part("upper arm", UPPER_ARM, (-100, -12, 38), (12, 12, 46)),
    Part("upper arm", UPPER_ARM, (-126, -12, -9), (-45, 13, 46)),
    Part("elbow servo", UPPER_ARM, (-125, -39, 0), (-100, -12, 37), _SERVO),
    Part("forearm", FOREARM, (-45, -12, -9), (12, 12, -1)),
    Part("forearm", FOREARM, (-45, -12, 38), (12, 12, 46)),
    Part("forearm", FOREARM, (-112, -12, -9), (-45, 17, 46)),
    Part("wrist servo", FOREARM, (-146, -7, 0), (-112, 17, 37), _SERVO),
    Part("wrist", WRIST, (-13, -26, -9), (13, 12, -1)),
    Part("wrist", WRIST, (-13, -26, 38), (13, 12, 46)),
    Part("wrist", WRIST, (-17, -34, -9), (17, -24, 46)),
    Part("roll servo", WRIST, (-12, -61, 6), (12, -34, 48), _SERVO),
)
_PARTS = (*ARM_PARTS, *HAND_PARTS)
_LINK_OF_PART = np.array([part.link for part in _PARTS])
_CENTRE_OF_PART = np.array([part.centre for part in _PARTS])


class So101Body:
    """The chain of links of one SO-101, which gives their poses from the joints' angles."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        """Builds the chain, exactly as drawn if there is no `rng`.

        With one, links are up to 1 mm out, axes a little skewed and the base a little tilted.
        """

        def error(most: float, count: int = 3) -> Array:
            return rng.uniform(-most, most, count) if rng else np.zeros(count)

        self.base = placed((0, 0, _BASE_ABOVE_TABLE_MM), *np.radians(error(0.5, 2)))
        self.mounts = []
        """Each joint's frame at zero, in its parent link's."""
        for index, (xyz_mm, rpy_rad) in enumerate(_JOINTS):
            stretch = 1 + error(0.3 if index + 1 == JAW else 1.0, 1) / math.hypot(*xyz_mm)
            skew = placed((0, 0, 0), *np.radians(error(0.25, 2)))
            self.mounts.append(placed(np.multiply(xyz_mm, stretch), *rpy_rad) @ skew)
        # A turn about z is linear in its cosine and sine, which lets all six be done at once.
        still, cosine = np.diag([0.0, 0, 1, 1]), np.diag([1.0, 1, 0, 0])
        sine = turned(2, _QUARTER).round() - still
        self._terms = [np.array(self.mounts) @ term for term in (still, cosine, sine)]

    def frames(self, angles_deg: Array) -> Array:
        """Gives the pose of each link, from the base to the jaw."""
        still, cosine, sine = self._terms
        angles_rad = np.radians(angles_deg).reshape(6, 1, 1)
        joints = still + cosine * np.cos(angles_rad) + sine * np.sin(angles_rad)
        return np.array([*accumulate(joints, np.ndarray.dot, initial=self.base)])


def weight_torques_nm(frames: Array) -> list[float]:
    """Gives gravity's torque on each joint, in the direction of its positive turn."""
    torques_nm = []
    borne_kg = moment_x = moment_y = 0.0
    for (to_x, to_y), (mass_kg, x, y, z) in zip(
        frames[:0:-1, :2].tolist(), _MASSES[::-1], strict=True
    ):
        borne_kg += mass_kg
        moment_x += mass_kg * (to_x[0] * x + to_x[1] * y + to_x[2] * z + to_x[3])
        moment_y += mass_kg * (to_y[0] * x + to_y[1] * y + to_y[2] * z + to_y[3])
        lever_x, lever_y = moment_x - borne_kg * to_x[3], moment_y - borne_kg * to_y[3]
        torques_nm.append(9.81e-3 * (to_y[2] * lever_x - to_x[2] * lever_y))
    return torques_nm[::-1]


def blocks(frames: Array) -> tuple[Block, ...]:
    """Returns the boxes that a camera sees."""
    poses = frames[_LINK_OF_PART] @ _CENTRE_OF_PART
    return tuple(
        Block(pose, part.size_mm, part.colour) for pose, part in zip(poses, _PARTS, strict=True)
    )
