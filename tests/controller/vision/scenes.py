"""Random sets, views and faults for the renderer to draw, each with its true answer."""

import colorsys
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from controller.vision.reading import Reason
from controller.vision.teach.learn_board import learn_board
from sim.optics.lens import Lens
from sim.optics.room import Room
from sim.optics.view import View, reference_view
from sim.scene import Block, Peg, Ring, Scene

FAULTS = (
    "illegal",
    "dropped",
    "gone",
    "lodged",
    "held",
    "hand",
    "dark",
    "blown",
    "blurred",
    "moved",
)
KIT_COLOURS = ((226, 62, 54), (244, 152, 38), (240, 212, 62), (62, 170, 96), (52, 112, 208))
SKIN = ((224, 172, 140), (190, 132, 98), (120, 78, 54))


def pose(centre, rotation_deg=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(np.array(rotation_deg, float), degrees=True).as_matrix()
    matrix[:3, 3] = centre
    return matrix


def bar(start, end, width_mm, colour):
    start, end = np.array(start, float), np.array(end, float)
    turn = Rotation.align_vectors([end - start], [[0, 0, 1]])[0].as_rotvec(degrees=True)
    size = (width_mm, width_mm, float(np.linalg.norm(end - start)))
    return Block(pose((start + end) / 2, turn), size, colour)


def hsv(hue, saturation, value):
    return tuple(round(255 * share) for share in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def wood(rng):
    return hsv(rng.uniform(0.06, 0.11), rng.uniform(0.25, 0.6), rng.uniform(0.55, 0.9))


def heading(angle):
    return np.array([np.cos(angle), np.sin(angle), 0])


@dataclass(frozen=True)
class Toy:
    kind: str
    board: Block
    pegs: tuple
    diameters_mm: tuple
    thickness_mm: float
    hole_mm: float
    colours: tuple
    arm_colour: tuple
    thickness_shares: tuple = ()
    """Each disk's thickness as a share of `thickness_mm`, if they differ."""

    def height_mm(self, disks):
        return self.thickness_mm * sum((self.thickness_shares or [1] * 10)[d - 1] for d in disks)


@dataclass(frozen=True)
class Shot:
    image: np.ndarray
    fault: str | None
    stacks: tuple
    """The disks that are truly seated."""
    loose: tuple = ()

    @property
    def reason(self):
        return {
            None: Reason.SETTLED,
            "illegal": Reason.ILLEGAL_STACK,
            "dropped": Reason.MISSING_DISK,
            "gone": Reason.MISSING_DISK,
            "lodged": Reason.NOT_SEATED,
            "held": Reason.NOT_SEATED,
            "hand": Reason.OBSTRUCTED,
            "dark": Reason.TOO_DARK,
            "blown": Reason.BLOWN_OUT,
            "blurred": Reason.BLURRED,
            "moved": Reason.CAMERA_MOVED,
        }[self.fault]

    def outcome(self, state):
        """A bad picture of a good position may be read rightly; any other fault must be refused."""
        if state is None:
            return "right" if self.fault else "refused"
        settled = self.fault in (None, "dark", "blown", "blurred", "moved")
        return "right" if settled and state == self.stacks else "wrong"


def kit(disks, pegs=3):
    """The reference rig's set."""
    angles = np.radians(27) * (np.arange(pegs) - (pegs - 1) / 2)
    rods = tuple(
        Peg(tuple(175 * heading(angle) + [0, 0, 4]), 55.0, 8.0, 10.0, (222, 208, 182))
        for angle in angles
    )
    board = Block(pose((160, 0, 2)), (150.0, 90.0 * pegs, 4.0), (214, 190, 150))
    sizes = tuple(30.0 + 6 * index for index in range(disks))
    return Toy("kit", board, rods, sizes, 10.0, 16.0, KIT_COLOURS[:disks], (235, 235, 230))


def random_toy(rng):
    kind = str(rng.choice(["painted", "wooden", "camouflaged"], p=[0.65, 0.2, 0.15]))
    disks, pegs = int(rng.choice([2, 3, 3, 4, 4, 5, 5, 6, 7, 8])), int(rng.choice([3, 3, 3, 3, 4]))
    sizes = rng.uniform(24, 36) + rng.uniform(5, 9) * np.arange(disks)
    thickness, rod = rng.uniform(7, 13), rng.uniform(6, 10)
    spacing = sizes[-1] * rng.uniform(1.15, 1.7)
    length = thickness * disks + rng.uniform(6, 45)
    height = rng.uniform(4, 20)
    places = np.arange(pegs) - (pegs - 1) / 2
    bow = rng.choice([0, rng.uniform(-0.25, 0.25)])
    feet = [(175 - bow * spacing * place**2, spacing * place, height) for place in places]
    board_colour = (
        wood(rng)
        if kind == "wooden" or rng.random() < 0.7
        else hsv(*rng.random(3) * [1, 0.4, 0.8] + [0, 0, 0.15])
    )
    peg_colour = board_colour if rng.random() < 0.5 else wood(rng)
    taper = float(rng.choice([0, rod]))
    rods = tuple(Peg(foot, length, rod, taper, peg_colour) for foot in feet)
    near, far = min(foot[0] for foot in feet), max(foot[0] for foot in feet)
    size = (far - near + sizes[-1] * rng.uniform(1.2, 1.8), spacing * (pegs + 0.1), height)
    hues = rng.random() + rng.permutation(disks) / disks + rng.normal(0, 0.02, disks)
    colours = [hsv(hue, rng.uniform(0.45, 0.9), rng.uniform(0.5, 0.95)) for hue in hues]
    if kind == "wooden":
        timber = np.array(wood(rng))
        colours = [tuple(int(c) for c in timber * rng.uniform(0.95, 1.05)) for _ in sizes]
    if kind == "camouflaged":
        close = np.clip(board_colour + rng.uniform(-14, 14, 3), 0, 255)
        colours[rng.integers(disks)] = tuple(int(c) for c in close)
    arm_colour = [(30, 30, 34), (235, 235, 230), hsv(rng.random(), 0.8, 0.85)][rng.integers(3)]
    board = Block(pose(((near + far) / 2, 0, height / 2)), size, board_colour)
    hole = min(rod * rng.uniform(1.15, 2), 0.55 * sizes[0])
    return Toy(kind, board, rods, tuple(sizes), thickness, hole, tuple(colours), arm_colour)


def random_view(rng, toy, elevation_deg=None):
    """From nearly level to straight above, with the set across half to most of the picture."""
    elevation = np.radians(
        elevation_deg
        or rng.choice(
            [rng.uniform(8, 25), rng.uniform(25, 60), rng.uniform(60, 90)], p=[0.25, 0.5, 0.25]
        )
    )
    focal = rng.uniform(520, 950)
    length = toy.pegs[0].length_mm
    extent = max(toy.board.size_mm[1], 1.5 * (length + toy.diameters_mm[-1]))
    distance = focal * extent / (640 * rng.uniform(0.55, 0.85)) + length / 2
    target = toy.board.pose[:3, 3] + [0, 0, length / 2] + rng.uniform(-0.05, 0.05, 3) * extent
    towards = np.cos(elevation) * heading(np.radians(rng.uniform(-25, 25))) + [
        0,
        0,
        np.sin(elevation),
    ]
    return View(
        tuple(target + distance * towards),
        tuple(target),
        focal,
        roll_deg=rng.uniform(-5, 5),
        distortion=rng.uniform(-0.15, 0.02),
    )


class Stage:
    """One set before one camera."""

    def __init__(self, rng, toy, view, room):
        self.rng, self.toy, self.view = rng, toy, view
        self.lens = Lens(view, rng, room)
        self.elevation_deg = np.degrees(np.arcsin(-view.axes[2, 2]))
        self.disks = len(toy.diameters_mm)
        self.tower = (tuple(range(self.disks, 0, -1)), *[()] * (len(toy.pegs) - 1))

    @classmethod
    def reference(cls, seed, disks=5, pegs=3):
        rng = np.random.default_rng(seed)
        return cls(rng, kit(disks, pegs), reference_view(rng), Room())

    @classmethod
    def drawn(cls, seed):
        """The reference kit one time in five; otherwise any set from any view. Always any room."""
        rng = np.random.default_rng(seed)
        if seed % 5 == 0:
            return cls(rng, kit(int(rng.integers(1, 6))), reference_view(rng), Room.drawn(rng))
        toy = random_toy(rng)
        return cls(rng, toy, random_view(rng, toy), Room.drawn(rng))

    def clicks(self, stacks):
        """As a person makes them: a pixel or three out, and twice that for a hidden foot."""
        found = []
        for peg, stack in zip(self.toy.pegs, stacks, strict=True):
            ends = self.view.project([peg.foot_mm, np.add(peg.foot_mm, (0, 0, peg.length_mm))])
            ends += self.rng.normal(0, 1.3, (2, 2)) * [[2 if stack else 1], [1]]
            found.append(tuple(np.clip(ends, 0, (639, 479)).ravel()))
        return found

    def lesson(self, centred=False):
        picture = self.picture(self.rings(self.tower, centred), self.arm())
        return [(picture, self.tower)], self.clicks(self.tower)

    def learn(self):
        return learn_board(*self.lesson())

    def position(self):
        pegs = self.rng.integers(len(self.toy.pegs), size=self.disks)
        if self.rng.random() < 0.1:
            pegs[:] = pegs[0]
        return tuple(
            tuple(disk for disk in range(self.disks, 0, -1) if pegs[disk - 1] == peg)
            for peg in range(len(self.toy.pegs))
        )

    def ring(self, disk, centre, tilt_deg=(0, 0, 0)):
        toy = self.toy
        size = toy.diameters_mm[disk - 1], toy.height_mm([disk]), toy.hole_mm
        return Ring(pose(centre, tilt_deg), *size, toy.colours[disk - 1])

    def on_peg(self, peg, height_mm, centred=False):
        """A place for a disk's centre, anywhere that its hole allows, or centred by eye."""
        play = (self.toy.hole_mm - self.toy.pegs[peg].diameter_mm) / 2
        slide = (
            (min(play, 1) if centred else play)
            * np.sqrt(self.rng.random())
            * heading(self.rng.uniform(0, 2 * np.pi))
        )
        return self.toy.pegs[peg].foot_mm + slide + [0, 0, height_mm]

    def rings(self, stacks, centred=False):
        height_mm = self.toy.height_mm
        return [
            self.ring(
                disk, self.on_peg(peg, height_mm(stack[:level]) + height_mm([disk]) / 2, centred)
            )
            for peg, stack in enumerate(stacks)
            for level, disk in enumerate(stack)
        ]

    def arm(self, over=None):
        """Folded behind the board, or with its open jaws just above a peg's tip."""
        colour = self.toy.arm_colour
        back = self.toy.board.pose[0, 3] - self.toy.board.size_mm[0] / 2 - 75
        if over is None:
            base = bar((back, 0, 0), (back, 0, 110), 55, colour)
            return [base, bar((back - 30, 0, 120), (back + 35, 0, 90), 35, colour)]
        peg = self.toy.pegs[over]
        return self.arm_at(np.add(peg.foot_mm, (0, 0, peg.length_mm + self.rng.uniform(5, 10))))

    def arm_at(self, tips):
        colour, base = self.toy.arm_colour, self.arm()[0]
        back = base.pose[0, 3]
        wrist = np.add(tips, (0, 0, 120))
        jaws = [
            bar(np.add(tips, (0, y, 0)), np.add(tips, (0, y * 0.6, 60)), 9, colour)
            for y in (-27, 27)
        ]
        hand = bar(np.add(tips, (0, 0, 55)), wrist, 42, colour)
        return [base, *jaws, hand, bar((back, 0, 120), wrist, 32, colour)]

    def hand(self, point, size_mm=45):
        """Between the camera and a point, reaching in from one side."""
        sight = self.view.eye_mm - point
        palm = point + sight / np.linalg.norm(sight) * (self.toy.pegs[0].length_mm + 25)
        side = self.view.axes[0] * np.sign((point - self.view.target_mm) @ self.view.axes[0] + 1e-6)
        skin = SKIN[self.rng.integers(len(SKIN))]
        return [bar(palm - side * 15, palm + side * 250, size_mm, skin)]

    def picture(self, rings, blocks=(), brightness=1.0, time_s=None):
        scene = Scene(self.toy.board, self.toy.pegs, tuple(rings), tuple(blocks), brightness)
        return self.lens.picture(scene, time_s or self.rng.uniform(0, 3600))

    def nudge(self, degrees):
        """Turn the camera from where it was taught."""
        distance = np.linalg.norm(np.subtract(self.view.eye_mm, self.view.target_mm))
        aside = heading(self.rng.uniform(0, 2 * np.pi)) @ self.view.axes
        target = self.view.target_mm + aside * distance * np.tan(np.radians(degrees))
        turned = replace(self.view, target_mm=tuple(target), roll_deg=0.0)
        # Near the vertical a small turn swings the picture round, so keep its old right-hand side.
        right, down, _ = turned.axes @ self.view.axes[0]
        roll = np.degrees(np.arctan2(down, right)) + self.rng.uniform(-1, 1) * min(degrees, 1)
        self.lens.view = replace(turned, roll_deg=roll)

    def clean(self, stacks=None, over=None):
        stacks = stacks or self.position()
        image = self.picture(self.rings(stacks), self.arm(over), self.rng.uniform(0.7, 1.2))
        return Shot(image, None, stacks)

    def faulty(self, fault):
        stacks = self.position()
        if fault == "illegal" and self.disks > 1:
            return self._illegal()
        if fault in ("dark", "blown", "blurred", "moved"):
            return Shot(self._spoiled(fault, self.rings(stacks)), fault, stacks)
        if fault == "hand":
            rings = self.rings(stacks)
            hand = self.hand(rings[self.rng.integers(len(rings))].pose[:3, 3])
            return Shot(self.picture(rings, self.arm() + hand), fault, stacks)
        disk = int(self.rng.choice([stack[-1] for stack in stacks if stack]))
        stacks = tuple(tuple(each for each in stack if each != disk) for stack in stacks)
        fault = "gone" if fault == "illegal" else fault
        extra = [] if fault == "gone" else [getattr(self, f"_{fault}")(disk, stacks)]
        blocks = self.arm() + (self._jaws_on(extra[0]) if fault == "held" else [])
        return Shot(self.picture(self.rings(stacks) + extra, blocks), fault, stacks, (disk,))

    def _jaws_on(self, ring):
        side = (ring.diameter_mm / 2 + 5) * heading(self.rng.uniform(0.8, 2.3))
        tips = [ring.pose[:3, 3] + way * side for way in (-1, 1)]
        return [bar(tip, np.add(tip, (0, 0, 60)), 10, self.toy.arm_colour) for tip in tips]

    def _illegal(self):
        while True:
            stacks = tuple(tuple(map(int, self.rng.permutation(s))) for s in self.position())
            if any(list(stack) != sorted(stack, reverse=True) for stack in stacks):
                return Shot(self.picture(self.rings(stacks), self.arm()), "illegal", stacks)

    def _spoiled(self, fault, rings):
        if fault == "moved":
            before = self.lens.view
            self.nudge(self.rng.uniform(6, 12))
            image = self.picture(rings, self.arm())
            self.lens.view = before
            return image
        light = {"dark": self.rng.uniform(0.01, 0.1), "blown": self.rng.uniform(4, 9)}
        image = self.picture(rings, self.arm(), light.get(fault, 1.0))
        if fault == "blurred":
            image = cv2.GaussianBlur(image, (0, 0), self.rng.uniform(4, 9))
        return image

    def _dropped(self, disk, stacks):
        """Flat on the board or the table, as close to a peg as it can lie, or further."""
        toy, radius = self.toy, self.toy.diameters_mm[disk - 1] / 2
        feet = np.array([peg.foot_mm for peg in toy.pegs])
        taken = [
            toy.diameters_mm[s[0] - 1] / 2 + 4 if s else toy.pegs[0].diameter_mm / 2 for s in stacks
        ]
        while True:
            away = radius + self.rng.uniform(0, 60)
            place = self.rng.choice(feet) + away * heading(self.rng.uniform(-2, 2))
            if (np.linalg.norm(feet - place, axis=1) > np.add(taken, radius)).all():
                break
        on_board = (
            np.abs(place - toy.board.pose[:3, 3]) < np.divide(toy.board.size_mm, 2) + radius
        )[:2]
        place[2] = toy.thickness_mm / 2 + on_board.all() * toy.board.size_mm[2]
        return self.ring(disk, place)

    def _peg_for(self, disk, stacks):
        return int(self.rng.choice([p for p, s in enumerate(stacks) if not s or s[-1] > disk]))

    def _lodged(self, disk, stacks):
        return self.lodged_on(self._peg_for(disk, stacks), disk, stacks)

    def lodged_on(self, peg, disk, stacks):
        tilt = self.rng.uniform(12, 35)
        lift = self.toy.diameters_mm[disk - 1] / 2 * np.sin(np.radians(tilt))
        lowest = self.toy.height_mm(stacks[peg]) + self.toy.height_mm([disk]) / 2 + lift
        centre = self.on_peg(peg, max(lowest, self.toy.pegs[peg].length_mm))
        return self.ring(disk, centre, tilt * heading(self.rng.uniform(0, 2 * np.pi)))

    def _upright(self, disk, stacks):
        """On its edge in front of a peg, on the board or a stack, and roughly facing the camera."""
        toy, peg = self.toy, self._peg_for(disk, stacks)
        foot, (x, y, _) = toy.pegs[peg].foot_mm, np.subtract(self.view.eye_mm, self.view.target_mm)
        facing = np.arctan2(y, x) + self.rng.normal(0, 0.3)
        out = (toy.pegs[peg].diameter_mm + toy.height_mm([disk])) / 2 + self.rng.uniform(0, 10)
        up = toy.height_mm(stacks[peg]) + toy.diameters_mm[disk - 1] / 2
        centre = foot + out * heading(facing) + [0, 0, up]
        return self.ring(disk, centre, 90 * heading(facing + np.pi / 2))

    def _held(self, disk, stacks):
        """Level, at least a thickness above its place."""
        peg = self._peg_for(disk, stacks)
        lowest = self.toy.height_mm(stacks[peg]) + 1.5 * self.toy.height_mm([disk])
        height = self.rng.uniform(lowest, max(lowest, self.toy.pegs[peg].length_mm) + 10)
        return self.ring(disk, self.on_peg(peg, height))

    def shots(self, count):
        """A fifth are faulty. Half-way through, the camera is nudged by up to a degree."""
        for index in range(count):
            if index == count // 2:
                self.nudge(self.rng.uniform(0, 1))
            yield self.faulty(str(self.rng.choice(FAULTS))) if index % 5 == 4 else self.clean()
