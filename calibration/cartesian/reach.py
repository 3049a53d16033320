"""Whether a Cartesian arm can play on a layout, and if not what to change."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from calibration.cartesian.layout import UP, CartesianLayout
from calibration.cartesian.workspace import Workspace
from calibration.errors import RigError, UnreachableError
from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.rig.checks import (
    MAT_REMEDY,
    check_all,
    check_listed,
    check_on_board,
    check_thickness,
)
from calibration.rig.schema import PEG_NAMES, Puzzle

_SAMPLE_MM = 5.0
_SEEN_WITHIN_MM = 1.5
"""How well the camera places a disk on the mat."""
_TIP_ROOM_MM = 2.0
_TEACHING_ERROR_MM = 1.0
_AMPLE_CLEARANCE_MM = 2.5
_LARGEST_LEAN = 0.35
"""How far a taught peg may differ from an upright one of its length, as a share of that."""


def check_cartesian_layout(layout: CartesianLayout, disks: int) -> None:
    """Raises unless the tool can take each of the `disks` smallest at every peg and level."""
    check_listed(layout.puzzle, disks)
    feet_z_mm = {PEG_NAMES[peg]: axis.foot_mm[2] for peg, axis in enumerate(layout.pegs)}
    check_all(
        lambda: check_tool(layout, disks),
        lambda: _check_axes(layout),
        lambda: check_on_board(feet_z_mm, statistics.median(feet_z_mm.values())),
        lambda: _check_room_between_pegs(layout, disks),
        lambda: check_reach(layout, range(len(layout.pegs))),
        lambda: _check_rest(layout, disks),
    )
    _check_crossings(layout)


def better_rest_mm(layout: CartesianLayout, wanted_mm: Vector) -> list[float] | None:
    """Finds a place to rest, as near the wanted one as is in reach and out of the camera's way."""
    forward, disks = layout.workspace.forward, len(layout.puzzle.disk_diameters_mm)
    overs_mm = np.array([layout.over(peg) for peg in range(len(layout.pegs))])
    grid_mm = np.mgrid[-300:301:10, -300:301:10, 0:121:20].reshape(3, -1).T
    places_mm = np.ceil(overs_mm.mean(axis=0) / 10) * 10 + grid_mm
    offsets_mm = places_mm[:, None] - np.array([axis.foot_mm for axis in layout.pegs])
    room_mm = room_between_pegs_mm(layout, disks)
    is_behind = (offsets_mm @ forward < -room_mm).all(axis=1)
    is_aside = (np.abs(offsets_mm @ np.cross(UP, forward)) > room_mm).all(axis=1)
    for place_mm in sorted(places_mm[is_behind | is_aside], key=partial(math.dist, wanted_mm)):
        if not any(problem_on_move(layout.workspace, over_mm, place_mm) for over_mm in overs_mm):
            return [float(mm) + 0.0 for mm in place_mm]
    return None


def _check_crossings(layout: CartesianLayout) -> None:
    for name, way_mm in _crossings(layout):
        for start_mm, end_mm in pairwise(way_mm):
            if problem := problem_on_move(layout.workspace, start_mm, end_mm):
                raise UnreachableError(
                    Message(
                        "The arm cannot cross {name}: {problem}. Move the board, then teach the "
                        "pegs again (`hanoi calibrate pegs`).",
                        name=name,
                        problem=problem,
                    )
                )


def check_reach(layout: CartesianLayout, pegs: Sequence[int]) -> None:
    """Raises, with a remedy, unless the tool reaches all along each of these pegs."""
    if problem := _out_of_reach(layout, pegs):
        raise UnreachableError(
            Message("{problem}. {remedy}", problem=problem, remedy=_remedy(layout, pegs))
        )


def check_tool(layout: CartesianLayout, disks: int) -> None:
    """Raises unless the tool's size suits the pegs and the `disks` smallest disks."""
    check_listed(layout.puzzle, disks)
    check_all(
        lambda: check_thickness(layout.puzzle) if layout.has_jaws else None,
        lambda: _check_tool_width(layout, disks),
        lambda: _check_tool_length(layout),
    )


def _check_tool_width(layout: CartesianLayout, disks: int) -> None:
    puzzle, tool = layout.puzzle, layout.tool
    if layout.has_jaws:
        widest_mm, needed_mm = puzzle.diameter_mm(disks), layout.least_gap_mm(disks)
        if tool.size_mm < needed_mm:
            raise RigError(
                Message(
                    "Disk {disks} is {widest_mm:g} mm across and can lie {clearance_mm:g} mm "
                    "off centre, so the jaws must open to {needed_mm:g} mm. stroke_mm is "
                    "{size_mm:g}. Play with smaller disks, or fit wider jaws.",
                    disks=disks,
                    widest_mm=widest_mm,
                    clearance_mm=puzzle.clearance_mm,
                    needed_mm=needed_mm,
                    size_mm=tool.size_mm,
                )
            )
    elif puzzle.mat:
        _check_face_on_mat(layout)
    else:
        ring_mm = tool.size_mm + 2 * (puzzle.clearance_mm + layout.play_mm + _TEACHING_ERROR_MM)
        needed_mm = puzzle.hole_diameter_mm + 2 * ring_mm
        if puzzle.diameter_mm(1) < needed_mm:
            raise RigError(
                Message(
                    "A {size_mm:g} mm {name} must land between a disk's hole and its rim, "
                    "clear of the peg, which takes a disk {needed_mm:.1f} mm across. Disk 1 "
                    "is {diameter_mm:g} mm. Use wider disks, or a smaller {name}.",
                    size_mm=tool.size_mm,
                    name=tool.name,
                    needed_mm=needed_mm,
                    diameter_mm=puzzle.diameter_mm(1),
                )
            )


def _check_face_on_mat(layout: CartesianLayout) -> None:
    puzzle, tool = layout.puzzle, layout.tool
    face_mm = tool.size_mm + 2 * (layout.play_mm + _TEACHING_ERROR_MM + _SEEN_WITHIN_MM)
    needed_mm = puzzle.hole_diameter_mm + 2 * face_mm if puzzle.hole_diameter_mm else face_mm
    if puzzle.diameter_mm(1) < needed_mm:
        raise RigError(
            Message(
                "A {size_mm:g} mm {name} needs a flat patch {face_mm:.0f} mm wide, and disk 1 has "
                "none so wide. Use disks with no holes, at least {face_mm:.0f} mm across, or a "
                "smaller {name}.",
                size_mm=tool.size_mm,
                name=tool.name,
                face_mm=math.ceil(face_mm),
            )
        )


def _check_tool_length(layout: CartesianLayout) -> None:
    puzzle, tool = layout.puzzle, layout.tool
    needed_mm = puzzle.peg_length_mm - layout.tool_above_mm + _TIP_ROOM_MM
    if tool.length_mm is not None and tool.length_mm < needed_mm:
        raise RigError(
            Message(
                "To take the lowest disk the tool must reach {needed_mm:.0f} mm past a peg's "
                "tip, and its length_mm is {length_mm:g}. Use shorter pegs, or lengthen the "
                "tool.",
                needed_mm=needed_mm,
                length_mm=tool.length_mm,
            )
        )


def check_clearance(puzzle: Puzzle) -> None:
    """Refuses holes that leave less room round the pegs than anybody can teach to."""
    if puzzle.clearance_mm < _TEACHING_ERROR_MM:
        problem = Message(
            "The holes leave {clearance_mm:g} mm round the pegs, which is less than the pegs can "
            "be taught to.",
            clearance_mm=puzzle.clearance_mm,
        )
        drill_mm = math.ceil(puzzle.peg_diameter_mm + 2 * _AMPLE_CLEARANCE_MM)
        drill = Message("Or: drill the holes to {mm} mm.", mm=drill_mm)
        raise RigError(sentences(problem, MAT_REMEDY, drill))


def problem_on_move(workspace: Workspace, start_mm: Vector, end_mm: Vector) -> str | None:
    """Says why a move cannot be made, or gives None if it can.

    The start is not checked, so that an arm just outside its workspace can move back in.
    """
    samples = math.ceil(float(np.linalg.norm(end_mm - start_mm)) / _SAMPLE_MM)
    for share in np.linspace(1, 0, samples, endpoint=False):
        point_mm = start_mm + share * (end_mm - start_mm)
        if workspace.arcs:
            start, end = complex(*start_mm[:2]), complex(*end_mm[:2])
            radius_mm = abs(start) + share * (abs(end) - abs(start))
            bearing_rad = np.angle(start) + share * (np.angle(end) - np.angle(start))
            point_mm[:2] = radius_mm * math.cos(bearing_rad), radius_mm * math.sin(bearing_rad)
        if problem := workspace.problem_at(point_mm):
            return problem
    return None


def problem_at_peg(layout: CartesianLayout, peg: int) -> str | None:
    """Says why the tool cannot go down a peg to its foot, or gives None if it can."""
    over_mm, workspace = layout.over(peg), layout.workspace
    return workspace.problem_at(over_mm) or problem_on_move(
        workspace, over_mm, layout.tool_at(peg, 0)
    )


def room_between_pegs_mm(layout: CartesianLayout, disks: int) -> float:
    """Gives the least distance between pegs that the tool needs to play with this many disks."""
    puzzle = layout.puzzle
    neighbour_mm = puzzle.diameter_mm(disks - 1) if disks > 1 else puzzle.peg_diameter_mm
    own_mm = puzzle.diameter_mm(disks) / 2 + puzzle.clearance_mm
    if layout.has_jaws:
        own_mm = layout.least_gap_mm(disks) / 2 + layout.tool.finger_mm
    return own_mm + neighbour_mm / 2 + puzzle.clearance_mm


def _check_axes(layout: CartesianLayout) -> None:
    length_mm = layout.puzzle.peg_length_mm
    for name, axis in zip(PEG_NAMES, layout.pegs, strict=False):
        off_mm = float(np.linalg.norm(axis.tip_mm - axis.foot_mm - length_mm * UP))
        if off_mm > _LARGEST_LEAN * length_mm:
            raise RigError(
                Message(
                    "Peg {name}'s tip is {off_mm:.0f} mm from where a peg {length_mm:g} mm long "
                    "would have it. Check peg_length_mm, then teach the pegs again (`hanoi "
                    "calibrate pegs`).",
                    name=name,
                    off_mm=off_mm,
                    length_mm=length_mm,
                )
            )


def _check_room_between_pegs(layout: CartesianLayout, disks: int) -> None:
    needed_mm = room_between_pegs_mm(layout, disks)
    for first, second in combinations(range(len(layout.pegs)), 2):
        if (apart_mm := layout.apart_mm(first, second)) < needed_mm:
            raise RigError(
                Message(
                    "Pegs {peg} and {other_peg} are {apart_mm:.0f} mm apart, and {disks} "
                    "disks need {needed_mm:.0f} mm with this tool. Play with fewer disks, or "
                    "check where the pegs were taught.",
                    peg=PEG_NAMES[first],
                    other_peg=PEG_NAMES[second],
                    apart_mm=apart_mm,
                    disks=disks,
                    needed_mm=needed_mm,
                )
            )


def _check_rest(layout: CartesianLayout, disks: int) -> None:
    rest_mm = layout.workspace.rest_mm
    for peg, axis in enumerate(layout.pegs):
        near = np.linalg.norm((rest_mm - axis.foot_mm)[:2]) < room_between_pegs_mm(layout, disks)
        if near and rest_mm[2] < layout.over(peg)[2]:
            raise RigError(
                Message(
                    "At rest the tool would be in the way of peg {peg}. Move the board, or "
                    "give the arm another rest pose in the rig file.",
                    peg=PEG_NAMES[peg],
                )
            )


def _crossings(layout: CartesianLayout) -> Iterator[tuple[str, list[Vector]]]:
    rest_mm = layout.workspace.rest_mm
    for peg, name in enumerate(PEG_NAMES[: len(layout.pegs)]):
        arrival_mm = layout.arriving_at(layout.over(peg))
        yield (
            Message("from rest to peg {name}", name=name),
            [rest_mm, layout.rising_clear(rest_mm), *arrival_mm],
        )
        for other in range(peg):
            yield (
                Message("from peg {peg} to peg {name}", peg=PEG_NAMES[other], name=name),
                [layout.over(other), *arrival_mm],
            )


def _out_of_reach(layout: CartesianLayout, pegs: Sequence[int]) -> str | None:
    top_mm = layout.carry_height_mm
    for peg in pegs:
        for height_mm in np.linspace(top_mm, 0, int(top_mm / _SAMPLE_MM) + 2):
            if problem := layout.workspace.problem_at(layout.tool_at(peg, height_mm)):
                return Message(
                    "The arm cannot reach peg {peg}, {height_mm:.0f} mm above the board: {problem}",
                    peg=PEG_NAMES[peg],
                    height_mm=height_mm,
                    problem=problem,
                )
    return None


def _remedy(layout: CartesianLayout, pegs: Sequence[int]) -> str:
    """Advises the smallest move of the board that brings these pegs within reach."""
    forward = layout.workspace.forward
    ways = {
        Message("towards the audience"): forward,
        Message("away from the audience"): -forward,
        Message("to the audience's right"): np.cross(UP, forward),
        Message("to the audience's left"): -np.cross(UP, forward),
        Message("up"): UP,
        Message("down"): -UP,
    }
    for distance_mm in range(5, 205, 5):
        for way, direction in ways.items():
            moved = [axis.shifted(distance_mm * direction) for axis in layout.pegs]
            if not _out_of_reach(replace(layout, pegs=moved), pegs):
                return Message(
                    "Move the board {distance_mm} mm {way}, then teach the pegs again (`hanoi "
                    "calibrate pegs`).",
                    distance_mm=distance_mm,
                    way=way,
                )
    return Message("Use a smaller board or shorter pegs, or check the arm's sizes in the rig file.")
