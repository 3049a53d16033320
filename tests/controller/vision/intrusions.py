"""Films for the hand watch, at ten thumbnails a second: the arm at work, and a visitor reaching in."""

from dataclasses import replace

import numpy as np

from controller.vision.hand_watch.arm_zone import ArmPose, ArmZone
from controller.vision.hand_watch.watch import HandWatch, Surroundings
from sim.optics.lens import Lens
from tests.controller.vision.scenes import SKIN, bar

FRAME_S = 0.1
GLOVES = ((235, 235, 230), (128, 128, 128), (28, 28, 30), (70, 110, 200), (170, 60, 200))
_FRAMES_PER_MOVE = 8


class Film:
    """Takes the stage's camera over, teaches a watch as a rig would, and shows it each frame."""

    def __init__(self, stage):
        self.stage = stage
        clicks = np.array(stage.clicks(stage.tower))
        stage.view = stage.view.scaled(0.25)
        stage.lens = Lens(stage.view, stage.rng, replace(stage.lens.room, blur_px=0.3))
        self.rings = stage.rings(stage.tower)
        self.tips = stage.on_peg(0, stage.toy.pegs[0].length_mm)
        self.arm = stage.arm_at(self.tips)
        self.light, self.now_s, self.hand, self.accepted = 1.0, 0.0, [], []
        # An arm's own frame has its base at the origin.
        self.base_mm = stage.arm()[0].pose[:3, 3] * (1, 1, 0)
        pegs_mm = [[p.foot_mm, np.add(p.foot_mm, (0, 0, p.length_mm))] for p in stage.toy.pegs]
        self.pegs_mm = np.array(pegs_mm)
        zone = ArmZone(self.pegs_mm - self.base_mm, clicks.reshape(-1, 2, 2), (640, 480))
        taught = stage.picture(self.rings, stage.arm())
        pegs = (clicks / (640, 480, 640, 480)).tolist()
        self.watch = HandWatch(Surroundings([taught], pegs, zone), self.accepted.append)

    def frame(self, blocks=(), after_s=FRAME_S, is_holding=True):
        """Say whether the watch sees an intruder."""
        self.now_s += after_s
        self.image = self.stage.picture(self.rings, [*self.arm, *blocks], self.light, self.now_s)
        return self.show(self.image, is_holding)

    def show(self, image, is_holding=True):
        pose = ArmPose(self.tips - self.base_mm, is_holding)
        return self.watch.sees_intruder(image, self.now_s, pose)

    def work(self, moves):
        """Carry the smallest disk from peg to peg."""
        stage, alarms = self.stage, []
        for move in range(1, moves + 1):
            end = stage.on_peg(move % len(stage.toy.pegs), stage.toy.pegs[0].length_mm)
            for tips in np.linspace(self.tips, end, _FRAMES_PER_MOVE):
                self.tips = tips
                self.rings[-1], self.arm = stage.ring(1, self.tips), stage.arm_at(self.tips)
                alarms.append(self.frame(is_holding=False))
        return alarms

    def hold(self, frames=5):
        return [self.frame() for _ in range(frames)]

    def reach(self, step_px=12, frames=5, colour=None, is_holding=True, side=None):
        """Bring a hand in from the left, the right, below or above, so that it shows in every frame."""
        for hand in self.hands(step_px, frames, colour, side):
            self.hand = hand
            yield self.frame(hand, is_holding=is_holding)

    def hands(self, step_px=12, frames=5, colour=None, side=None):
        stage, view = self.stage, self.stage.view
        colour = colour or SKIN[stage.rng.integers(len(SKIN))]
        depth_mm = 0.7 * np.linalg.norm(np.subtract(view.eye_mm, view.target_mm))
        along = stage.rng.uniform(-1, 1)
        sides = {
            "left": ((-80, 15 + 30 * along), (1, 0)),
            "right": ((80, 15 + 30 * along), (-1, 0)),
            "below": ((60 * along, 60), (0, -1)),
            "above": ((10 * along, -60), (0, 1)),
        }
        edge_px, inwards = sides[side or list(sides)[stage.rng.integers(3)]]

        def ray(depth_px):
            flat = np.add(edge_px, np.multiply(inwards, depth_px)) / view.focal_px
            return depth_mm * np.append(flat, 1) @ view.axes

        # Seen from low down, the hand would pass under the table. It comes nearer, and shrinks.
        drop_mm = -min(ray(0)[2], ray(step_px * frames)[2])
        share = min((view.eye_mm[2] - 25) / drop_mm, 1) if drop_mm > 0 else 1
        ends = [view.eye_mm + share * ray(step_px * (n + 0.5)) for n in range(frames)]
        return [[bar(view.eye_mm + share * ray(-60), end, 40 * share, colour)] for end in ends]
