"""Paths for the gripper, as waypoints in joint space: straight along a peg, and clear over the tips."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from calibration.errors import UnreachableError
from calibration.geometry import Vector
from calibration.messages import Message
from calibration.so101 import gripper
from calibration.so101.kinematics import JAW, LIFT, PAN, PAN_AXIS_X_MM, WRIST, ArmModel, GripperPose
from calibration.so101.layout import JOINT_PLAY_DEG, Layout
from controller.errors import PersonNeededError

_WAYPOINT_SPACING_MM = 8.0
TAKE_UP_DEG = 1.6 * JOINT_PLAY_DEG
_LEVEL_HAND_HANGS_MM = 35.0
"""Held level, the gripper's body hangs this far below the fingertips."""
_HANGING_PITCH_DEG = 75.0
CURLED_PITCH_DEG = 100.0
"""A gripper points further back than this only after the arm has lost power and collapsed."""
_ALLOWED_DIP_MM = 2.0
_LARGEST_WAYPOINT_STEP_DEG = 25.0
_STRAINING_STEP_DEG = 20.0
"""Joints that turn this far between waypoints are near the end of what they can reach."""
_SHOULDER_STEP_DEG = 4.0
_OFF_THE_TABLE_MM = 25.0
"""A gripper that is this high can sink a little without touching the board or the fence."""
_CLEAR_OF_A_STACK_MM = gripper.WIDEST_DISK_MM / 2 + 1.5 * gripper.FINGER_THICKNESS_MM


class NoSafeWayError(PersonNeededError):
    """The arm is in a pose from which no safe path can be planned."""

    def __init__(self) -> None:
        super().__init__(
            Message(
                "The arm is in a pose from which it knows no safe way. Switch it off, fold it "
                "beside the board by hand, and start again."
            )
        )
        self.add_note("`hanoi release` also lets it go limp.")


def straight(model: ArmModel, start: GripperPose, end: GripperPose) -> Vector:
    """Gives waypoints that take the gripper in a straight line from one pose to another."""
    count = _waypoint_count(start, end)
    return np.array([model.inverse(_between(start, end, s)) for s in np.linspace(0, 1, count)])


def lowest_mm(model: ArmModel, joints_deg: Vector) -> float:
    """Gives the height of the fixed finger's lowest corner."""
    pose = model.forward(joints_deg)
    return float(pose.point_mm[2]) - gripper.overhang_mm(gripper.WIDEST_DISK_MM, pose.pitch_deg)


def is_on_a_peg(layout: Layout, joints_deg: Vector) -> bool:
    """Says whether a disk in the jaws would have a peg through it."""
    if layout.puzzle.mat:
        return False
    radius_mm = gripper.gap_mm(layout.model.forward(joints_deg).jaw_deg) / 2
    point_mm = layout.model.forward(joints_deg, radius_mm).point_mm
    return any(
        lowest_mm(layout.model, joints_deg) < axis.tip_mm[2]
        and math.dist(point_mm[:2], axis.tip_mm[:2]) < layout.puzzle.hole_diameter_mm
        for axis in layout.pegs
    )


def over_the_tips(model: ArmModel, start_deg: Vector, end_deg: Vector) -> Vector:
    """Gives a path from one pose above the pegs to another, which never dips below both."""
    floor_mm = min(lowest_mm(model, start_deg), lowest_mm(model, end_deg)) - _ALLOWED_DIP_MM
    direct = np.linspace(start_deg, end_deg, 9)
    if all(lowest_mm(model, joints_deg) >= floor_mm for joints_deg in direct):
        return direct[[0, -1]]
    start, end = model.forward(start_deg), model.forward(end_deg)
    shares = np.linspace(0, 1, _waypoint_count(start, end) + 1)[1:-1]
    inner = [_tilting_to_reach(model, _around_base(start, end, share)) for share in shares]
    return _without_jumps(np.array([start_deg, *inner, end_deg]))


def staging_deg(joints_deg: Vector) -> Vector:
    """Gives the pose at which to stop short, so as to arrive with the play always lying the same way.

    From here the pan increases and the wrist decreases, as they do to grip and to descend.
    """
    staged_deg = joints_deg.copy()
    staged_deg[PAN] -= TAKE_UP_DEG
    staged_deg[WRIST] += JOINT_PLAY_DEG
    return staged_deg


def with_wrist_taken_up(lift_deg: Vector, pitch_deg: float) -> Vector:
    """Gives the same lift, with the wrist's motor first crossing its play.

    A gripper that hangs straight down puts no weight on the wrist, so it lags whichever way it
    turns. Left alone it would swing a rising disk 3 mm outwards, and rub it against its peg.
    """
    if pitch_deg < _HANGING_PITCH_DEG:
        return lift_deg
    taken_up_deg = lift_deg.copy()
    taken_up_deg[1:, WRIST] += JOINT_PLAY_DEG
    return taken_up_deg


def rising_clear(layout: Layout, start_deg: Vector, hanging_mm: float = 0.0) -> Vector:
    """Gives a path straight up, until the gripper and any disk in it are above every tip.

    A tilted disk hangs `hanging_mm` lower than a level one.
    """
    model = layout.model
    start = model.forward(start_deg)
    tilt_rad = math.radians(min(abs(start.pitch_deg - layout.pitch_deg), 90))
    clear_mm = (
        max(float(axis.tip_mm[2]) for axis in layout.pegs)
        + (layout.carry_height_mm - layout.puzzle.peg_length_mm)
        + max(_LEVEL_HAND_HANGS_MM * math.sin(tilt_rad), hanging_mm)
    )
    rise_mm = clear_mm - lowest_mm(model, start_deg)
    if rise_mm <= _ALLOWED_DIP_MM:
        return np.array([start_deg, start_deg])
    # An arm that has sunk onto its stops is outside the limits, and must come off them.
    start = model.forward(model.clamp(start_deg))
    end = replace(start, point_mm=np.array([*start.point_mm[:2], start.point_mm[2] + rise_mm]))
    shares = np.linspace(0, 1, _waypoint_count(start, end))[1:]
    path_deg = [start_deg]
    with suppress(NoSafeWayError):
        for share in shares:
            joints_deg = _tilting_to_reach(model, _between(start, end, share))
            if len(path_deg) > 1 and np.abs(joints_deg - path_deg[-1]).max() > _STRAINING_STEP_DEG:
                break
            path_deg.append(joints_deg)
    if len(path_deg) <= len(shares):
        path_deg += _raising_the_shoulder(layout, path_deg[-1], clear_mm)
    return _without_jumps(np.array(path_deg))


def _raising_the_shoulder(layout: Layout, start_deg: Vector, clear_mm: float) -> list[Vector]:
    """Gives waypoints that lift the gripper clear by the shoulder alone.

    It is for an arm that has collapsed with its gripper too near the base to go straight up. A
    gripper that is behind the shoulder first sinks a little, which it may if it is off the table.
    """
    model = layout.model
    path_deg = [model.clamp(start_deg)]
    while (height_mm := lowest_mm(model, path_deg[-1])) < clear_mm:
        raised_deg = path_deg[-1].copy()
        raised_deg[LIFT] -= _SHOULDER_STEP_DEG
        point_mm = model.forward(raised_deg).point_mm
        among_pegs = any(
            height_mm < axis.tip_mm[2] + _LEVEL_HAND_HANGS_MM / 2
            and math.dist(point_mm[:2], axis.tip_mm[:2]) < _CLEAR_OF_A_STACK_MM
            for axis in layout.pegs
        )
        is_past_limit = raised_deg[LIFT] < model.limits_deg[LIFT, 0]
        is_scraping = lowest_mm(model, raised_deg) < min(height_mm, _OFF_THE_TABLE_MM)
        if among_pegs or is_past_limit or is_scraping:
            raise NoSafeWayError
        path_deg.append(raised_deg)
    return path_deg[1:]


def to_rest(layout: Layout, start_deg: Vector, hanging_mm: float = 0.0) -> list[Vector]:
    """Gives the paths up, across and down to the rest pose. The jaw stays as it is, as it may hold
    a disk.
    """
    rest_deg = layout.rest_deg.copy()
    rest_deg[JAW] = start_deg[JAW]
    up = rising_clear(layout, start_deg, hanging_mm)
    if layout.model.forward(start_deg).pitch_deg > CURLED_PITCH_DEG:
        # The shoulder must cross its play before it lifts anything. Meanwhile the wrist would drag
        # the fingertips back along the table, into the fence.
        up[1:, LIFT] = np.maximum(up[1:, LIFT] - JOINT_PLAY_DEG, layout.model.limits_deg[LIFT, 0])
    down = rising_clear(layout, rest_deg, hanging_mm)[::-1]
    return [up, over_the_tips(layout.model, up[-1], down[0]), down]


def _waypoint_count(start: GripperPose, end: GripperPose) -> int:
    return math.ceil(math.dist(start.point_mm, end.point_mm) / _WAYPOINT_SPACING_MM) + 2


def _between(start: GripperPose, end: GripperPose, share: float) -> GripperPose:
    return GripperPose(
        start.point_mm + share * (end.point_mm - start.point_mm),
        start.radius_mm + share * (end.radius_mm - start.radius_mm),
        start.pitch_deg + share * (end.pitch_deg - start.pitch_deg),
        start.roll_deg + share * (end.roll_deg - start.roll_deg),
        start.jaw_deg + share * (end.jaw_deg - start.jaw_deg),
    )


def _around_base(start: GripperPose, end: GripperPose, share: float) -> GripperPose:
    """Gives a pose between two, on an arc about the pan axis, since a chord could cross the base."""
    first, last = (complex(p.point_mm[0] - PAN_AXIS_X_MM, p.point_mm[1]) for p in (start, end))
    ground = PAN_AXIS_X_MM + first ** (1 - share) * last**share
    pose = _between(start, end, share)
    return replace(pose, point_mm=np.array([ground.real, ground.imag, pose.point_mm[2]]))


def _tilting_to_reach(model: ArmModel, pose: GripperPose) -> Vector:
    """Gives the joints for this pose, at the nearest pitch that the limits allow."""
    for tilt_deg in sorted(np.arange(-60, 60, 0.5), key=abs):
        try:
            return model.inverse(replace(pose, pitch_deg=pose.pitch_deg + tilt_deg))
        except UnreachableError:
            continue
    raise NoSafeWayError


def _without_jumps(path_deg: Vector) -> Vector:
    """Gives the path, or raises `NoSafeWayError` if a joint jumps between two waypoints.

    A jump means that the start is a pose that our kinematics would never choose, such as elbow
    down.
    """
    if np.abs(np.diff(path_deg[:, :4], axis=0)).max() > _LARGEST_WAYPOINT_STEP_DEG:
        raise NoSafeWayError
    return path_deg
