"""Random rings on the paper mat, with no pegs, for the renderer to draw."""

import numpy as np

from controller.vision.mat import mat_clicks
from sim.boards import DESIGNS, set_up
from sim.optics.room import Room
from sim.optics.view import reference_view
from sim.scene import Scene
from tests.controller.vision.scenes import KIT_COLOURS, Stage, Toy, heading, hsv, random_view, wood


class MatStage(Stage):
    """Rings on the mat before one camera. A `lodged` ring leans on a stack."""

    off_place_mm, off_disk_mm = 10.0, 5.0
    """How far a stack may stand from its mark, and a ring from the middle of the one below."""

    def __init__(self, rng, kind, sizes_mm, thickness_mm, hole_mm, colours, aim, room):
        self.mat = set_up(DESIGNS["mat"], 3, rng)
        arm_colour = [(30, 30, 34), (235, 235, 230), hsv(rng.random(), 0.8, 0.85)][rng.integers(3)]
        sizes = tuple(sizes_mm), thickness_mm, hole_mm
        toy = Toy(kind, self.mat.slab, self.mat.pegs, *sizes, tuple(colours), arm_colour)
        super().__init__(rng, toy, aim(toy), room)
        self.offsets_mm = {}
        """For each disk in the latest stacks: how far it is from its mark, and its height."""

    @classmethod
    def reference(cls, seed, disks=5):
        rng, sizes = np.random.default_rng(seed), 29.0 + 6 * np.arange(disks)
        view = reference_view(rng)
        return cls(rng, "kit", sizes, 9.0, 9.0, KIT_COLOURS[:disks], lambda _: view, Room())

    @classmethod
    def drawn(cls, seed):
        """The reference rig one time in three, and otherwise any rings from 20 to 60 degrees up."""
        if seed % 3 == 0:
            return cls.reference(seed, 3 + seed // 3 % 3)
        rng = np.random.default_rng(seed)
        disks = int(rng.integers(3, 7))
        sizes = np.linspace(rng.uniform(22, 32), rng.uniform(48, 60), disks)
        hues = rng.random() + rng.permutation(disks) / disks
        colours = [hsv(hue, rng.uniform(0.45, 0.9), rng.uniform(0.5, 0.95)) for hue in hues]
        kind = "wooden" if rng.random() < 0.2 else "painted"
        if kind == "wooden":
            colours = [wood(rng)] * disks
        thickness_mm, hole_mm = rng.uniform(6, 12), rng.choice([0.1, rng.uniform(6, 12)])

        def aim(toy):
            return random_view(rng, toy, rng.uniform(20, 60))

        return cls(rng, kind, sizes, thickness_mm, hole_mm, colours, aim, Room.drawn(rng))

    def lesson(self, centred=False):
        self.off_place_mm, self.off_disk_mm = (2.0, 1.0) if centred else (6.0, 3.0)
        picture = self.picture(self.rings(self.tower), self.arm())
        del self.off_place_mm, self.off_disk_mm
        return [(picture, self.tower)], mat_clicks(picture) or self.clicks(self.tower)

    def within(self, reach_mm):
        return reach_mm * np.sqrt(self.rng.random()) * heading(self.rng.uniform(0, 2 * np.pi))

    def on_peg(self, peg, height_mm, centred=False):
        return self.toy.pegs[peg].foot_mm + self.within(self.off_disk_mm) + [0, 0, height_mm]

    def rings(self, stacks, centred=False):
        rings, self.offsets_mm = [], {}
        for peg, stack in zip(self.toy.pegs, stacks, strict=True):
            off_mm = self.within(self.off_place_mm)
            for level, disk in enumerate(stack):
                while level:
                    if np.linalg.norm(slid_mm := off_mm + self.within(self.off_disk_mm)) < 12:
                        off_mm = slid_mm
                        break
                height_mm = (level + 0.5) * self.toy.thickness_mm
                rings.append(self.ring(disk, peg.foot_mm + off_mm + [0, 0, height_mm]))
                self.offsets_mm[disk] = (off_mm @ self.mat.slab.pose[:3, :3])[:2], height_mm
        return rings

    def picture(self, rings, blocks=(), brightness=1.0, time_s=None):
        printed = self.mat.stickers.lying_on(self.mat.slab)
        scene = Scene(self.mat.slab, (), tuple(rings), tuple(blocks), brightness, printed)
        return self.lens.picture(scene, time_s or self.rng.uniform(0, 3600))

    def arm(self, over=None):
        if over is None:
            return super().arm()
        height_mm = self.disks * self.toy.thickness_mm + 9
        return self.arm_at(np.add(self.toy.pegs[over].foot_mm, (0, 0, height_mm)))

    def _dropped(self, disk, stacks):
        """Flat on the paper, on any side of a place, and at least 20 mm from every mark."""
        radius_mm = self.toy.diameters_mm[disk - 1] / 2
        feet = np.array([peg.foot_mm for peg in self.toy.pegs])
        taken = [radius_mm + self.toy.diameters_mm[s[0] - 1] / 2 + 8 if s else 20 for s in stacks]
        while True:
            place = self.rng.choice(feet) + self.within(75)
            if (np.linalg.norm(feet - place, axis=1) > taken).all():
                return self.ring(disk, np.add(place, (0, 0, self.toy.thickness_mm / 2)))

    def _lodged(self, disk, stacks):
        """With one edge on the paper, and its underside on the edge of a stack's lowest ring."""
        toy, peg = self.toy, int(self.rng.choice([p for p, s in enumerate(stacks) if s]))
        radius_mm, thickness_mm = toy.diameters_mm[disk - 1] / 2, toy.thickness_mm
        out, slope_mm = (
            heading(self.rng.uniform(0, 2 * np.pi)),
            self.rng.uniform(1.1, 1.7) * radius_mm,
        )
        tilt = np.arcsin(min(thickness_mm / slope_mm, 0.9))
        down, up = (
            out * np.cos(tilt) - [0, 0, np.sin(tilt)],
            out * np.sin(tilt) + [0, 0, np.cos(tilt)],
        )
        edge = (
            toy.pegs[peg].foot_mm
            + out * toy.diameters_mm[stacks[peg][0] - 1] / 2
            + [0, 0, thickness_mm]
        )
        centre = edge + down * (slope_mm - radius_mm) + up * thickness_mm / 2
        return self.ring(disk, centre, np.degrees(tilt) * np.cross([0, 0, 1], out))
