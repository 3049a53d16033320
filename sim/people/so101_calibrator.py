"""Simulates a helper for the SO-101, who can also lead it about by hand while it is limp."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

from sim.bodies.so101_links import FINGER_FACE_X_MM, FINGERTIP_Z_MM, HAND, PAD_HALF_WIDTH_MM
from sim.contacts.simple import SimpleContacts
from sim.people.calibrator import ACCURACY_MM, Calibrator
from sim.people.so101_assembler import resting_deg
from sim.snapshot import GAUGE
from sim.so101_robot import So101Robot
from sim.transforms import Array, placed, turned, within_ball
from sim.world import World

_LEG_S = 0.4
_SIDEWAYS_DEG = -87.2


class So101Calibrator(Calibrator):
    """A `Calibrator` who can also guide the limp arm to a peg or to its rest."""

    def __init__(self, world: World) -> None:
        if not isinstance(world.contacts, SimpleContacts):
            raise TypeError("a person can hand things to the arm only in the simple world")
        super().__init__(world)
        self._contacts = world.contacts
        self._idea_of_pitch_deg = self._rng.normal(0, 2)
        self._pitch_deg = 90.0
        self._in_hand = np.eye(4)
        self._guiding: Iterator[None] | None = None

    def offer(self, diameter_mm: float, pitch_deg: float | None = None) -> None:
        """Holds a ring in the jaws, flush with the fingertips.

        It is to lie level when the gripper has that pitch, or as the gripper is now.
        """
        world = self.world
        if pitch_deg is None:
            self._pitch_deg = _pitch_deg(world.arm.frames) + self._rng.normal(0, 1)
        else:
            self._pitch_deg = pitch_deg + self._idea_of_pitch_deg
        tilt_rad = math.radians(90 - self._pitch_deg)
        pad = placed((FINGER_FACE_X_MM + diameter_mm / 2, 0, FINGERTIP_Z_MM + 6.3))
        level = pad @ turned(0, -tilt_rad)
        # The jaw's tip is the lower one on all but the widest disks.
        swing_rad = math.asin((diameter_mm - 28.1) / 82.9)
        tips_mm = 6.3 + max(82.9 * math.cos(swing_rad) - 81.0, 0)
        hang_mm = tips_mm * math.cos(tilt_rad) + PAD_HALF_WIDTH_MM * abs(math.sin(tilt_rad))
        across_mm, up_mm = within_ball(self._rng, ACCURACY_MM, 2)
        height_mm = world.board.design.disk_thickness_mm / 2 - hang_mm + up_mm / 2
        self._in_hand = level @ placed((0, across_mm, height_mm))
        world.gauge_diameter_mm = diameter_mm
        self._contacts.offer(GAUGE, diameter_mm, self._in_hand)

    def peg_under_hand(self) -> int:
        fingertip_mm = (self.world.arm.frames[HAND] @ placed((0, 0, FINGERTIP_Z_MM)))[:3, 3]
        return self.world.board.nearest_peg(fingertip_mm)[0]

    def guide_to_peg(self, peg: int, height_mm: float, side: int = 0) -> None:
        """Leads the limp arm until the ring's underside is that high on the peg, and holds it.

        A loose disk is pressed away from the arm (`side` 1) or towards it (-1).
        """
        board = self.world.board
        outwards = board.axes_mm[peg] - self.world.arm.frames[1][:2, 3]
        pressed_mm = side * board.design.clearance_mm * outwards / np.linalg.norm(outwards)
        place_mm = np.array([*(board.axes_mm[peg] + pressed_mm), board.top_mm + height_mm])
        target_deg = self._joints_for(place_mm + within_ball(self._rng, ACCURACY_MM))
        self._lead([target_deg] if self._nearest_peg() == peg else self._over_the_top(target_deg))

    def guide_to_rest(self) -> None:
        self._lead(self._over_the_top(resting_deg(self.world, self._rng)))

    def let_go_of_arm(self) -> None:
        self.world.cancel(self._guiding)
        self.world.arm.guided = False

    def _lined_up_mm(self) -> Array:
        if GAUGE not in self.world.contacts.poses:
            raise ValueError("there is no disk in the jaws to judge by")
        return super()._lined_up_mm()

    def _nearest_peg(self) -> int | None:
        peg, distance_mm = self.world.board.nearest_peg(self._underside_mm(self.world.arm.frames))
        return peg if distance_mm < 10 else None

    def _over_the_top(self, target_deg: Array) -> list[Array]:
        arm, clear_mm = self.world.arm, self.world.board.tip_mm + 8
        above = [
            self._joints_for(
                np.array([*self._underside_mm(arm.body.frames(joints_deg))[:2], clear_mm])
            )
            for joints_deg in (arm.angles_deg, target_deg)
        ]
        return [*above, target_deg]

    def _lead(self, waypoints_deg: list[Array]) -> None:
        self.world.cancel(self._guiding)
        self._guiding = self._leading(waypoints_deg)
        self.world.begin(self._guiding)

    def _leading(self, waypoints_deg: list[Array]) -> Iterator[None]:
        world, arm = self.world, self.world.arm
        arm.guided = True
        for waypoint_deg in waypoints_deg:
            start_deg, start_s = arm.angles_deg, world.time_s
            for _ in world.pause(_LEG_S):
                share = (1 - math.cos(math.pi * (world.time_s - start_s) / _LEG_S)) / 2
                arm.guide(start_deg + share * (waypoint_deg - start_deg))
                yield
        arm.place(waypoints_deg[-1])
        while True:
            arm.guide(waypoints_deg[-1] + self._rng.normal(0, 0.04, 6))  # No hand is quite still.
            yield

    def _underside_mm(self, frames: Array) -> Array:
        centre_mm = (frames[HAND] @ self._in_hand)[:3, 3]
        return np.asarray(centre_mm - (0, 0, self.world.board.design.disk_thickness_mm / 2))

    def _joints_for(self, underside_mm: Array) -> Array:
        """Finds the joints' angles by trying, as a person does. Place matters much more than pitch."""
        arm = self.world.arm
        roll_and_jaw_deg = (_SIDEWAYS_DEG + self._rng.normal(0, 1.5), arm.angles_deg[5])
        pitch_deg = self._pitch_deg + self._rng.normal(0, 1)

        def misfit(joints_deg: Array) -> Array:
            frames = arm.body.frames(np.append(joints_deg, roll_and_jaw_deg))
            return np.append(
                self._underside_mm(frames) - underside_mm, (_pitch_deg(frames) - pitch_deg) / 10
            )

        low_deg, high_deg = np.transpose([joint.stops_deg for joint in arm.joints[:4]])
        found = least_squares(misfit, (0, 0, 20, 60), bounds=(low_deg, high_deg), xtol=1e-4)
        return np.append(found.x, roll_and_jaw_deg)


def calibrator_for(world: World) -> Calibrator:
    return So101Calibrator(world) if isinstance(world.robot, So101Robot) else Calibrator(world)


def _pitch_deg(frames: Array) -> float:
    """Gives the fingers' pitch below the horizontal. Past 90 they point back at the base."""
    along = -frames[HAND][:3, 2]
    outwards = -frames[1][:2, 0]
    return math.degrees(math.atan2(-along[2], along[:2] @ outwards))
