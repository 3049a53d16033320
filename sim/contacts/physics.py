"""Models contact with MuJoCo, so that a disk stays in the jaws by friction alone.

Each link hangs on a spring to its drive. The spring's anchor moves with the drive, and the link is
given each change of the drive's speed, so that only contact can part the two.
"""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from sim.boards import Board
from sim.bodies.so101_links import HAND, HAND_PARTS, So101Body
from sim.contacts import landing, physics_scene
from sim.contacts.interface import Drive, Outcome
from sim.contacts.physics_scene import DAMPING_NMS_PER_RAD, HAND_BIT, PEG, SOLID, TIMESTEP_S
from sim.contacts.physics_touch import Feeler, Touch
from sim.contacts.springs import sideways_force_n
from sim.contacts.strikes import is_strain, lowest_of_arm_mm, lowest_of_hand_mm, struck_side
from sim.scene import Pose
from sim.transforms import Array, inverse, placed

_ARM = slice(0, 6)
_UNFELT_NM = 0.03
"""Friction in the gears holds this much, so it moves neither a link in its play nor an encoder."""
_SETTLED_RAD = 2e-4
_LEAST_STRAIN_DEG = 0.3
_SQUEEZING_RAD = math.radians(0.1)
_CLEAR_MM = 0.5
_WELL_CLEAR_MM = 8.0
_OPENED_DEG = 0.5
_TUMBLE_RAD_S = 3.0


class PhysicsContacts:
    """The contact model that runs the SO-101 and the disks in MuJoCo."""

    def __init__(self, board: Board, body: So101Body) -> None:
        self._body = body
        self._poses: dict[int, Pose] = {}
        self._touch = Touch()
        self._anchor_rad: Array | None = None
        self._speed_rad_s = np.zeros(6)
        self._lowest_mm = math.inf
        self._at_rest = False
        self._slippery_until_deg: float | None = None
        self._put_in_hand: set[int] = set()
        """Disks that were put where the gripper is. It passes through them until it is clear."""
        self._stuck: set[int] = set()
        """Disks that were put on a tip. They stick there until something touches them."""
        self._build(board)

    @property
    def poses(self) -> Mapping[int, Pose]:
        return dict(self._poses)

    @property
    def held(self) -> int | None:
        held = self._touch.held
        return held if held in self._poses and self._slippery_until_deg is None else None

    def put(self, disk: int, pose: Pose) -> None:
        self._place(disk, pose)
        self._poses[disk] = pose
        self._put_in_hand.add(disk)
        if landing.hangs_on_tip(self._board, pose):
            self._stuck.add(disk)
        self._set_properties()

    def remove(self, disk: int) -> None:
        if self._poses.pop(disk, None) is not None:
            self._place(disk, placed(physics_scene.shelf_mm(disk, self._board.design)))
            self._set_properties()

    def move_board(self, board: Board) -> None:
        before, old_board = self._data, self._board
        knock = board.slab.pose @ inverse(old_board.slab.pose)
        self._build(board)
        self._data.qpos, self._data.qvel = before.qpos, before.qvel
        for disk, pose in self._poses.items():
            if disk != self.held and old_board.covers(pose[:3, 3]):
                self._poses[disk] = knock @ pose
                self._qpos(disk)[:] = physics_scene.position_and_quaternion(knock @ pose)

    def let_slip(self) -> None:
        if self.held is not None:
            self._slippery_until_deg = math.degrees(self._data.qpos[5]) + _OPENED_DEG
            self._set_properties()

    def drop(self, rng: np.random.Generator) -> None:
        if (disk := self.held) is not None:
            # One pad lets go before the other, which sets the disk turning.
            self._data.qvel[6 * disk + 3 : 6 * disk + 6] += rng.normal(0, _TUMBLE_RAD_S, 3)
            self._put_in_hand.add(disk)
            self._touch = Touch()
            self._set_properties()

    def take_two(self) -> bool:
        """Gives False, since no disk can be put between these pads without bursting them apart."""
        return False

    def step(self, duration_s: float, drive: Drive) -> Outcome:
        data, to_rad = self._data, np.radians(drive.angles_deg)
        if self._anchor_rad is None:
            data.qpos[_ARM] = self._anchor_rad = to_rad
        from_rad, self._anchor_rad = self._anchor_rad, to_rad
        last_speed_rad_s, self._speed_rad_s = self._speed_rad_s, (to_rad - from_rad) / duration_s
        self._end_mishaps(drive)
        if self._nothing_can_touch(drive):
            data.qpos[_ARM], data.qvel[_ARM] = to_rad, self._speed_rad_s
            return Outcome(drive.angles_deg, drive.frames)

        # A motor that is at its limit has nothing left with which to follow the drive.
        following = np.abs(data.actuator_force) < 0.999 * self._model.actuator_forcerange[:, 1]
        data.qvel[_ARM] += following * (self._speed_rad_s - last_speed_rad_s)
        self._set_springs(from_rad, drive)
        mujoco.mj_step(self._model, data, nstep=round(duration_s / TIMESTEP_S))
        bent_rad = data.qpos[_ARM] - to_rad
        squeezing = bent_rad[5] > _SQUEEZING_RAD
        self._touch = self._feeler.feel(data, self._touch.held, squeezing=squeezing)

        awake = [disk for disk in self._poses if data.tree_asleep[disk] < 0]
        for disk in awake:
            self._poses[disk] = physics_scene.pose_from(self._qpos(disk))
        self._at_rest = not (
            awake or self._touch.hand_touches or np.abs(bent_rad).max() > _SETTLED_RAD
        )
        return self._outcome(drive, np.degrees(bent_rad))

    def _build(self, board: Board) -> None:
        self._board = board
        self._model = physics_scene.build(board, self._body)
        self._data = mujoco.MjData(self._model)
        self._feeler = Feeler(self._model, board)
        self._hand_geoms = [self._model.geom(part.name).id for part in HAND_PARTS]
        self._hand_friction = self._model.geom_friction[self._hand_geoms]
        self._set_properties()

    def _qpos(self, disk: int) -> Array:
        return np.asarray(self._data.qpos[7 * disk - 1 : 7 * disk + 6])

    def _place(self, disk: int, pose: Pose) -> None:
        self._qpos(disk)[:] = physics_scene.position_and_quaternion(pose)
        self._data.qvel[6 * disk : 6 * disk + 6] = 0
        self._put_in_hand.discard(disk)
        self._stuck.discard(disk)
        if self._touch.held == disk:
            self._touch = Touch()

    def _set_properties(self) -> None:
        """Tells MuJoCo of the mishaps in force, and makes sure that it runs."""
        model = self._model
        slippery = self._slippery_until_deg is not None
        model.geom_friction[self._hand_geoms] = self._hand_friction * (0.001 if slippery else 1)
        for disk in range(1, len(self._board.design.disk_diameters_mm) + 1):
            body = model.body(f"disk {disk}")
            cylinder, geoms = int(body.geomadr[0]), int(body.geomnum[0])
            model.geom_conaffinity[cylinder] = SOLID | HAND_BIT * (disk not in self._put_in_hand)
            model.geom_contype[cylinder + 1 : cylinder + geoms] = PEG * (disk not in self._stuck)
            model.body_gravcomp[body.id] = disk in self._stuck
        self._at_rest = False

    def _end_mishaps(self, drive: Drive) -> None:
        if self._slippery_until_deg is not None and drive.angles_deg[5] > self._slippery_until_deg:
            self._slippery_until_deg = None
            self._set_properties()
        if self._put_in_hand:
            mujoco.mj_kinematics(self._model, self._data)
        clear = {disk for disk in self._put_in_hand if self._is_clear_of_hand(disk)}
        touched = {disk for disk in self._stuck if self._data.qvel[6 * disk : 6 * disk + 6].any()}
        if clear or touched:
            self._put_in_hand -= clear
            self._stuck -= touched
            self._set_properties()

    def _is_clear_of_hand(self, disk: int) -> bool:
        # The hand that left a disk on a tip must get well away, or it would sweep it off at once.
        model, clear_m = self._model, (_WELL_CLEAR_MM if disk in self._stuck else _CLEAR_MM) / 1000
        cylinder = model.geom(f"disk {disk}").id
        return all(
            mujoco.mj_geomDistance(model, self._data, part, cylinder, 2 * clear_m, None) > clear_m
            for part in self._hand_geoms
        )

    def _top_of_things_mm(self) -> float:
        board, tops_mm = self._board, []
        for disk, pose in self._poses.items():
            x, y, z, height_mm = pose[2].tolist()
            tall_mm = board.design.disk_thickness_mm * abs(z) + board.diameter_mm(
                disk
            ) * math.hypot(x, y)
            tops_mm.append(height_mm + tall_mm / 2)
        return float(max([board.tip_mm, *tops_mm]))

    def _nothing_can_touch(self, drive: Drive) -> bool:
        was_lowest_mm, self._lowest_mm = (
            self._lowest_mm,
            min(lowest_of_hand_mm(drive.frames), lowest_of_arm_mm(drive.frames)),
        )
        if not self._at_rest:
            return False
        lowest_mm = min(was_lowest_mm, self._lowest_mm)
        return not self._speed_rad_s.any() or lowest_mm > self._top_of_things_mm() + _CLEAR_MM

    def _set_springs(self, from_rad: Array, drive: Drive) -> None:
        model, data = self._model, self._data
        stiffness_nm_per_rad = np.degrees(drive.stiffness_nm_per_degree)
        model.actuator_gainprm[:, 0] = stiffness_nm_per_rad
        model.actuator_biasprm[:, 1] = -stiffness_nm_per_rad
        model.actuator_forcerange[:, 0] = -drive.torque_limits_nm
        model.actuator_forcerange[:, 1] = drive.torque_limits_nm
        # The anchor leads by just enough to cancel the damping of the drive's own speed.
        data.act = from_rad + self._speed_rad_s * DAMPING_NMS_PER_RAD / stiffness_nm_per_rad
        data.ctrl = self._speed_rad_s

    def _strain(self, drive: Drive, bent_deg: Array) -> set[str]:
        """Gives the collision, if the held disk is pressed too hard against its peg.

        A hole chatters along its peg, so the springs tell the force better than the contact does.
        """
        if self.held is None or np.abs(bent_deg[:5]).max() < _LEAST_STRAIN_DEG:
            return set()
        pose = self._poses[self.held]
        peg = landing.peg_through(self._board, pose)
        force_n = sideways_force_n(drive, pose[:3, 3], bent_deg)
        if peg is None or not is_strain(force_n, drive.frames[HAND]):
            return set()
        return {struck_side(self.held, peg)}

    def _outcome(self, drive: Drive, bent_deg: Array) -> Outcome:
        strikes = (
            frozenset() if drive.guided else self._touch.strikes | self._strain(drive, bent_deg)
        )
        felt = np.abs(bent_deg) * drive.stiffness_nm_per_degree > _UNFELT_NM
        if not felt.any():
            return Outcome(drive.angles_deg, drive.frames, strikes)
        angles_deg = drive.angles_deg + felt * bent_deg
        return Outcome(angles_deg, self._body.frames(angles_deg), strikes)
