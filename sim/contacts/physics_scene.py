"""Builds the MuJoCo model of a station from our own boxes, pegs and rings. It is in SI units."""

import math
from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim.boards import Board, Design, letter
from sim.bodies.so101_links import ARM_PARTS, BASE, HAND_PARTS, So101Body
from sim.contacts import fence
from sim.scene import Pose
from sim.transforms import Array, placed

TIMESTEP_S = 0.002
DAMPING_NMS_PER_RAD = np.array([1.34] * 5 + [0.25])
"""The servo's stiffness times its lag. The jaw has only enough to keep it from ringing."""

SOLID, PEG, HAND_BIT = 1, 2, 4
"""Two shapes collide if the `contype` of one shares a bit with the `conaffinity` of the other."""

_ROTOR_KG_M2 = (0.028,) * 5 + (0.001,)
"""Each rotor's inertia. The jaw's is too small on purpose, or it would trail behind its drive."""
_LINK_KG = (0.1,) * 5 + (0.012,)
_DISK_KG_PER_M3 = 700.0
_WEDGES = 16
_THINNEST_SOLID_MM = 0.5
_TABLE_MM = (5000.0, 5000.0, 100.0)
"""A box, because on MuJoCo's plane a disk that has bounced never stops chattering, and crawls."""
_POINT_RADIUS_MM = 1.0
_PADS = ("fixed fingertip", "jaw tip")
_GROUND = {
    "solref": [0.008, 0.25],
    "friction": [0.5, 0.001, 0.0002],
    "solimp": [0.9, 0.95, 0.001, 0.5, 2],
    "condim": 6,
    "priority": 1,
}
"""A disk rebounds from the board or the table at up to 0.6 of its speed, as plastic does from wood.
The friction is that of sliding, of spinning and of rolling, the last two as levers in metres."""

_SETTINGS = f"""
<mujoco>
  <option timestep="{TIMESTEP_S}" integrator="implicitfast" cone="elliptic" impratio="10">
    <flag sleep="enable"/>
  </option>
  <default><geom solref="0.004 1" solimp="0.99 0.999 0.0005" friction="0.5"/></default>
</mujoco>
"""


def build(board: Board, body: So101Body) -> Any:
    """Compiles the model.

    The arm's six joints come first, then a free joint for each disk, from the smallest.
    """
    spec = mujoco.MjSpec.from_string(_SETTINGS)
    _add_arm(spec, body)
    _add_board(spec, board)
    for disk in range(1, len(board.design.disk_diameters_mm) + 1):
        _add_disk(spec, board.design, disk)
    return spec.compile()


def position_and_quaternion(pose: Pose) -> Array:
    """Gives a pose as MuJoCo keeps it: a position in metres, then a quaternion."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].ravel())
    return np.concatenate([pose[:3, 3] / 1000, quaternion])


def pose_from(position_and_quaternion: Array) -> Pose:
    pose, rotation = np.eye(4), np.empty(9)
    mujoco.mju_quat2Mat(rotation, position_and_quaternion[3:])
    pose[:3, :3], pose[:3, 3] = rotation.reshape(3, 3), position_and_quaternion[:3] * 1000
    return pose


def shelf_mm(disk: int, design: Design) -> tuple[float, float, float]:
    """Gives where a disk lies while it is out of play: on the table, far behind the arm."""
    return -2000.0, 200.0 * disk, design.disk_thickness_mm / 2


def _add_arm(spec: Any, body: So101Body) -> None:
    links = [spec.worldbody.add_body(**_at(body.base))]
    for index, mount in enumerate(body.mounts):
        # The drive already sags under the arm's weight.
        link = links[-1].add_body(
            **_at(mount), gravcomp=1, mass=_LINK_KG[index], inertia=[2e-5] * 3, ipos=[0, 0, 0]
        )
        link.explicitinertial = True
        link.add_joint(name=f"joint {index}", axis=[0, 0, 1], armature=_ROTOR_KG_M2[index])
        links.append(link)
        # The actuator's state is where the spring is anchored, and its control is that point's speed.
        spec.add_actuator(
            target=f"joint {index}",
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            dyntype=mujoco.mjtDyn.mjDYN_INTEGRATOR,
            biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            forcelimited=True,
            forcerange=[-1, 1],
        ).biasprm[2] = -DAMPING_NMS_PER_RAD[index]
    for part in HAND_PARTS:
        pad = part.name in _PADS
        links[part.link].add_geom(
            name=part.name,
            **_box(part.centre, part.size_mm),
            contype=PEG | HAND_BIT,
            conaffinity=0,
            friction=[1.0 if pad else 0.5, 0.005, 0],
            condim=4 if pad else 3,
            priority=2,
        )
    for index, part in enumerate(ARM_PARTS):
        # The base stands on the table, and only a disk can run into it.
        is_base = part.link == BASE
        links[part.link].add_geom(
            name=f"{part.name}/{index}",
            **_box(part.centre, part.size_mm),
            mass=0,
            contype=0 if is_base else PEG | HAND_BIT,
            conaffinity=SOLID if is_base else 0,
            priority=2,
        )


def _add_board(spec: Any, board: Board) -> None:
    design, world = board.design, spec.worldbody
    ground = {"contype": 0, "conaffinity": SOLID | HAND_BIT, **_GROUND}
    is_paper = board.top_mm < _THINNEST_SOLID_MM  # It has no edge that a disk would feel.
    table = placed((0, 0, board.top_mm * is_paper - _TABLE_MM[2] / 2))
    world.add_geom(name="table", **_box(table, _TABLE_MM), **ground)
    if not is_paper:
        world.add_geom(name="board", **_box(board.slab.pose, board.slab.size_mm), **ground)
    for index, wall in enumerate(fence.walls(board)):
        world.add_geom(name=f"fence/{index}", **_box(wall.pose, wall.size_mm), **ground)

    wood = {"contype": 0, "conaffinity": PEG, "friction": [0.3, 0, 0], "priority": 1}
    radius_mm, shaft_mm = design.peg_diameter_mm / 2, design.peg_length_mm - design.taper_mm
    if design.taper_mm:
        rings_mm = (
            (radius_mm, shaft_mm),
            (_POINT_RADIUS_MM, design.peg_length_mm - _POINT_RADIUS_MM / 2),
            (_POINT_RADIUS_MM / 2, design.peg_length_mm),
        )
        _add_mesh(spec, "taper", rings_mm, np.linspace(0, math.tau, 24, endpoint=False))
    for index, peg in enumerate(board.solid_pegs):
        name, foot_m = f"peg {letter(index)}", np.divide(peg.foot_mm, 1000)
        world.add_geom(
            name=name,
            **_cylinder(design.peg_diameter_mm, shaft_mm),
            pos=np.add(foot_m, (0, 0, shaft_mm / 2000)),
            **wood,
        )
        if design.taper_mm:
            world.add_geom(name=f"{name}/taper", **_mesh("taper"), pos=foot_m, **wood)


def _add_disk(spec: Any, design: Design, disk: int) -> None:
    """Adds a disk as a solid cylinder, which meets all but the pegs, and as wedges round its hole.

    Wedges are slow, so they meet only the pegs.
    """
    name, diameter_mm = f"disk {disk}", design.disk_diameters_mm[disk - 1]
    body = spec.worldbody.add_body(name=name, pos=np.divide(shelf_mm(disk, design), 1000))
    body.add_freejoint()
    body.add_geom(
        name=name,
        **_cylinder(diameter_mm, design.disk_thickness_mm),
        mass=0,
        contype=SOLID,
        conaffinity=SOLID | HAND_BIT,
    )
    # The corners lie on the true circle, so the hole is never wider than it should be.
    corners_mm = [
        (across_mm / 2, side * design.disk_thickness_mm / 2)
        for across_mm in (design.hole_mm, diameter_mm)
        for side in (-1, 1)
    ]
    _add_mesh(spec, name, corners_mm, np.array([0, math.tau / _WEDGES]))
    for wedge in range(_WEDGES):
        half_turn_rad = math.pi * wedge / _WEDGES
        body.add_geom(
            name=f"{name}/wedge {wedge}",
            **_mesh(name),
            quat=[math.cos(half_turn_rad), 0, 0, math.sin(half_turn_rad)],
            density=_DISK_KG_PER_M3,
            contype=PEG,
            conaffinity=0,
        )


def _add_mesh(
    spec: Any, name: str, outline_mm: Iterable[tuple[float, float]], angles_rad: Array
) -> None:
    """Adds the hull of an outline of radii and heights, turned to each angle."""
    corners_mm = [
        (radius_mm * math.cos(angle_rad), radius_mm * math.sin(angle_rad), height_mm)
        for radius_mm, height_mm in outline_mm
        for angle_rad in angles_rad
    ]
    spec.add_mesh(name=name, uservert=np.ravel(corners_mm) / 1000)


def _at(pose: Pose) -> dict[str, Array]:
    place = position_and_quaternion(pose)
    return {"pos": place[:3], "quat": place[3:]}


def _box(pose: Pose, size_mm: ArrayLike) -> dict[str, Any]:
    return {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": np.divide(size_mm, 2000), **_at(pose)}


def _cylinder(diameter_mm: float, length_mm: float) -> dict[str, Any]:
    size_m = [diameter_mm / 2000, length_mm / 2000, 0]
    return {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": size_m}


def _mesh(name: str) -> dict[str, Any]:
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name}
