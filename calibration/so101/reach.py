"""Whether the arm can play on a layout, with which grip, and if not what to change."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from calibration.errors import RigError, UnreachableError
from calibration.messages import Message
from calibration.rig.checks import check_all, check_listed, check_on_board, check_thickness
from calibration.rig.schema import PEG_NAMES, Puzzle
from calibration.so101 import gripper
from calibration.so101.kinematics import PAN_AXIS_X_MM
from calibration.so101.layout import Layout

_HEIGHT_STEP_MM = 10.0
_REST_ROOM_MM = 40.0
_SPARE_REACH_MM = 6.0
"""A chosen grip must work with the pegs this much further off: they have yet to be nudged true."""


def grip_pitches_deg(puzzle: Puzzle) -> list[float]:
    """Lists the pitches at which the gripper fits round these pegs, the best first."""
    # From 45° a tall peg has the most room on both sides: the palm above, the table below.
    tilted = [45.0, 50.0, 40.0, 55.0, 35.0, 90 - gripper.LEAST_TILT_PAST_PEG_DEG, 30.0]
    if not puzzle.mat and puzzle.peg_length_mm > gripper.LONGEST_PEG_INSIDE_MM:
        return tilted
    return [90.0, 85.0, 80.0, 75.0, *sorted(tilted, reverse=True)]


def with_best_grip(layout: Layout) -> Layout:
    """Chooses the best pitch that reaches every peg. Raises with a remedy if none does."""
    choices = [replace(layout, pitch_deg=pitch) for pitch in grip_pitches_deg(layout.puzzle)]
    for choice in choices:
        if reaches_with_spare(choice):
            return choice
    problem = _out_of_reach(choices[0]) or Message(
        "The pegs are at the very edge of the arm's reach"
    )
    raise UnreachableError(Message("{problem}. {remedy}", problem=problem, remedy=_remedy(choices)))


def reaches(layout: Layout) -> bool:
    return _out_of_reach(layout) is None


def reaches_with_spare(layout: Layout, spare_mm: float = _SPARE_REACH_MM) -> bool:
    """Says whether the arm reaches all along every peg, with the board that much nearer or further."""
    return all(reaches(_moved(layout, out_mm, 0)) for out_mm in (-spare_mm, spare_mm))


def check_layout(layout: Layout, disks: int) -> None:
    """Raises unless the gripper can take each of the `disks` smallest at every peg and level."""
    check_listed(layout.puzzle, disks)
    feet_z_mm = {PEG_NAMES[peg]: axis.foot_mm[2] for peg, axis in enumerate(layout.pegs)}
    check_all(
        lambda: check_sizes(layout.puzzle, disks),
        lambda: check_on_board(feet_z_mm, layout.puzzle.board_height_mm),
        lambda: _check_reach(layout),
        lambda: _check_room_between_pegs(layout, disks),
        lambda: _check_rest(layout),
    )


def _check_reach(layout: Layout) -> None:
    if problem := _out_of_reach(layout):
        raise UnreachableError(
            Message("{problem}. {remedy}", problem=problem, remedy=_remedy([layout]))
        )


def _check_rest(layout: Layout) -> None:
    if problem := rest_pose_problem(layout):
        raise RigError(
            Message("{problem} Teach the pegs again (`hanoi calibrate pegs`).", problem=problem)
        )


def check_sizes(puzzle: Puzzle, disks: int) -> None:
    """Raises unless the jaws can take each of the `disks` smallest disks."""
    check_listed(puzzle, disks)
    check_all(lambda: _check_width(puzzle, disks), lambda: check_thickness(puzzle))


def _check_width(puzzle: Puzzle, disks: int) -> None:
    if puzzle.diameter_mm(disks) > gripper.WIDEST_DISK_MM:
        raise RigError(
            Message(
                "Disk {disks} is {diameter_mm:g} mm across, and the jaws hold at most "
                "{widest_disk_mm:g} mm. Play with the smaller disks only.",
                disks=disks,
                diameter_mm=puzzle.diameter_mm(disks),
                widest_disk_mm=gripper.WIDEST_DISK_MM,
            )
        )


def rest_pose_problem(layout: Layout) -> str | None:
    """Says why the rest pose will not do. A limp arm sinks, so it must not rest over the disks."""
    hand_mm = layout.model.forward(layout.rest_deg).point_mm
    room_mm = layout.puzzle.disk_diameters_mm[-1] / 2 + _REST_ROOM_MM
    for name, axis in zip(PEG_NAMES, layout.pegs, strict=False):
        if np.linalg.norm((hand_mm - axis.foot_mm)[:2]) < room_mm:
            return Message(
                "In the rest pose the gripper is too near peg {name}: turn the arm further aside.",
                name=name,
            )
    return None


def _check_room_between_pegs(layout: Layout, disks: int) -> None:
    puzzle = layout.puzzle
    neighbour_mm = puzzle.diameter_mm(disks - 1) if disks > 1 else puzzle.peg_diameter_mm
    needed_mm = (
        (puzzle.diameter_mm(disks) + neighbour_mm) / 2
        + layout.jaw_room_mm
        + gripper.FINGER_THICKNESS_MM
    )
    for (first, one), (second, other) in combinations(enumerate(layout.pegs), 2):
        apart_mm = float(np.linalg.norm((one.foot_mm - other.foot_mm)[:2]))
        if apart_mm < needed_mm:
            raise RigError(
                Message(
                    "Pegs {peg} and {other_peg} are {apart_mm:.0f} mm apart, and the open "
                    "gripper needs {needed_mm:.0f} mm with {disks} disks. Play with fewer "
                    "disks, or check where the pegs were taught.",
                    peg=PEG_NAMES[first],
                    other_peg=PEG_NAMES[second],
                    apart_mm=apart_mm,
                    needed_mm=needed_mm,
                    disks=disks,
                )
            )


def _out_of_reach(layout: Layout) -> str | None:
    diameters_mm = layout.puzzle.disk_diameters_mm
    extremes_mm = (diameters_mm[0], min(diameters_mm[-1], gripper.WIDEST_DISK_MM))
    top_mm = layout.carry_height_mm
    heights_mm = np.linspace(top_mm, 0, int(top_mm / _HEIGHT_STEP_MM) + 2)
    for peg in range(len(layout.pegs)):
        for height_mm in heights_mm:
            try:
                for diameter_mm in extremes_mm:
                    for room_mm in (0.0, layout.finger_room_mm):
                        layout.model.inverse(
                            layout.gripper_at(
                                peg, height_mm, diameter_mm, room_mm, layout.jaw_room_mm
                            )
                        )
            except UnreachableError as error:
                return Message(
                    "The arm cannot reach peg {peg}, {height_mm:.0f} mm above the board: {error}",
                    peg=PEG_NAMES[peg],
                    height_mm=height_mm,
                    error=error,
                )
    return None


def _moved(layout: Layout, out_mm: float, up_mm: float) -> Layout:
    middle_mm = np.mean([axis.foot_mm[:2] for axis in layout.pegs], axis=0) - (PAN_AXIS_X_MM, 0)
    outwards = middle_mm / (np.linalg.norm(middle_mm) or 1.0)
    shift_mm = np.array([*(out_mm * outwards), up_mm])
    return replace(layout, pegs=[axis.shifted(shift_mm) for axis in layout.pegs])


def _remedy(grips: list[Layout]) -> str:
    """Advises the smallest move of the board that lets one of these grips work."""
    for mm in range(10, 310, 10):
        moves = {
            (mm, 0): Message("Move the board {distance_mm} mm further out", distance_mm=mm),
            (-mm, 0): Message("Move the board {distance_mm} mm nearer the arm", distance_mm=mm),
            (0, -mm): Message("Stand the arm on a riser {distance_mm} mm high", distance_mm=mm),
        }
        for (out_mm, up_mm), advice in moves.items():
            if any(reaches_with_spare(_moved(grip, out_mm, up_mm)) for grip in grips):
                return Message(
                    "{advice}, then teach the pegs again (`hanoi calibrate pegs`).", advice=advice
                )
    return Message(
        "Check that peg's entry in the rig file, or teach the pegs again (`hanoi calibrate pegs`)."
    )
