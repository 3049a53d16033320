"""Will this toy work with this arm? If not, what would help, and where should it stand?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from calibration.errors import RigError
from calibration.geometry import Vector, upright_axis
from calibration.messages import Message, counted, listed, sentences
from calibration.rig.checks import MAT_REMEDY
from calibration.rig.schema import Puzzle
from calibration.so101 import gripper
from calibration.so101.kinematics import MAKER_LIMITS_DEG, PAN_AXIS_X_MM
from calibration.so101.layout import Layout
from calibration.so101.layout_from_rig import untaught_layout
from calibration.so101.markers import PEG_REACH_MM, drawn_pegs_mm
from calibration.so101.reach import check_layout, check_sizes, grip_pitches_deg, reaches_with_spare

POINTED_CLEARANCE_MM, FLAT_CLEARANCE_MM, LEAST_CLEARANCE_MM = 3.0, 4.0, 1.5
"""The room needed between a centred hole and its peg, on each side."""

_CAP_MM = 1.05
"""What one of the kit's caps adds to a peg's radius."""
_THINNEST_RIM_MM = 4.0
_FEWEST_DISKS = 3
_LEAST_STEP_MM = 5.0
_SPARE_REACH_MM = 15.0
"""Nobody clamps a board exactly, and no joint's zero is exact."""
_REACHES_MM = range(170, 410, 10)
_STEEP_DEG, _TILTED_REACH_MM = 70.0, 250.0
_RISERS_MM = range(0, 210, 10)


class Outlook(IntEnum):
    """Whether a toy will work. A larger value is worse."""

    YES = 0
    MARGINAL = 1
    NO = 2

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class ToyFinding:
    """One remark on a toy, and what it means for the answer."""

    outlook: Outlook
    text: str


@dataclass(frozen=True)
class Placement:
    """Where a toy should stand for the arm to reach it."""

    layout: Layout
    """Its puzzle has only the disks to use, and the board's height as it is from the riser."""
    reach_mm: float
    """From the pan axis to the middle of the pegs."""
    riser_mm: float

    @property
    def feet_mm(self) -> Vector:
        return np.array([axis.foot_mm for axis in self.layout.pegs])

    @property
    def camera_mm(self) -> tuple[float, float]:
        """Gives how far beyond the pegs and above the table a webcam that sees 46° must be."""
        puzzle = self.layout.puzzle
        width_mm = np.ptp(self.feet_mm[:, 1]) + puzzle.disk_diameters_mm[-1]
        scale = max(width_mm / 215, puzzle.peg_length_mm / 100, 1)
        board_mm = puzzle.board_height_mm + self.riser_mm
        return round(355 * scale, -1), round(board_mm + 270 * scale + puzzle.peg_length_mm / 3, -1)


@dataclass(frozen=True)
class Assessment:
    """The findings on a toy, and where to stand it if it can be used."""

    findings: list[ToyFinding]
    placement: Placement | None
    guessed: Sequence[str] = ()
    """The sizes that nobody gave. The answer is then never a yes."""

    @property
    def outlook(self) -> Outlook:
        least = Outlook.MARGINAL if self.guessed else Outlook.YES
        return max(least, *(finding.outlook for finding in self.findings))

    @property
    def answer(self) -> str:
        if self.guessed and self.outlook is not Outlook.NO:
            return Message("That depends on sizes that were not given.")
        return (Message("Yes."), Message("Marginal."), Message("No."))[self.outlook]

    def as_json(self) -> dict[str, object]:
        place = self.placement
        return {
            "verdict": str(self.outlook),
            "findings": [{"verdict": str(f.outlook), "message": f.text} for f in self.findings],
            "guessed": list(self.guessed),
            "disks": len(place.layout.puzzle.disk_diameters_mm) if place else 0,
            "reach_mm": place.reach_mm if place else None,
            "riser_mm": place.riser_mm if place else None,
        }


def assess(puzzle: Puzzle, spacing_mm: float | None) -> Assessment:
    """Judges a puzzle whose pegs stand in a row, or on the kit's arc if it has no spacing."""
    findings = [judge_clearance(puzzle)]
    try:
        check_sizes(puzzle, 1)
    except RigError:
        return Assessment([*findings, _unfit_disks(puzzle)], None)
    narrow = [d for d in puzzle.disk_diameters_mm if d <= gripper.WIDEST_DISK_MM]
    placement = _place(_with_disks(puzzle, narrow), spacing_mm)
    if placement is None:
        return Assessment([*findings, _out_of_reach(puzzle)], None)
    usable = max(
        (n for n in range(1, len(narrow) + 1) if _has_room(placement.layout, n)), default=0
    )
    # Holes that have to be drilled leave the smallest disks no rim.
    drilled_mm = _drill_mm(puzzle, _needed_mm(puzzle)) if findings[0].outlook is Outlook.NO else 0
    kept_mm = [
        d for d in narrow[:usable] if not drilled_mm or d >= drilled_mm + 2 * _THINNEST_RIM_MM
    ]
    findings.append(_judge_disks(puzzle, len(narrow), usable, kept_mm))
    if not kept_mm:
        return Assessment(findings, None)
    kept = _with_disks(placement.layout.puzzle, kept_mm)
    placement = replace(placement, layout=replace(placement.layout, puzzle=kept))
    return Assessment(
        [*findings, *_doubts_on_mat(placement.layout), _describe(placement)], placement
    )


def judge_clearance(puzzle: Puzzle) -> ToyFinding:
    """Says whether the disks' holes are wide enough for the pegs, and if not what would help."""
    if puzzle.mat:
        return ToyFinding(
            Outlook.YES,
            Message(
                "On the mat the holes do not matter, but each disk needs flat faces to stand on."
            ),
        )
    clearance_mm, pointed = puzzle.clearance_mm, puzzle.pointed_pegs
    needed_mm = _needed_mm(puzzle)
    found = Message(
        "The holes leave {clearance_mm:g} mm round the pegs, and flat pegs need {needed_mm:g}.",
        clearance_mm=clearance_mm,
        needed_mm=needed_mm,
    )
    if pointed:
        found = Message(
            "The holes leave {clearance_mm:g} mm round the pegs, and pointed pegs need "
            "{needed_mm:g}.",
            clearance_mm=clearance_mm,
            needed_mm=needed_mm,
        )
    if clearance_mm >= needed_mm:
        return ToyFinding(Outlook.YES, found)
    outlook = Outlook.MARGINAL if clearance_mm >= LEAST_CLEARANCE_MM else Outlook.NO
    return ToyFinding(outlook, sentences(found, *_ways_to_more_clearance(puzzle, needed_mm)))


def check_clearance(puzzle: Puzzle) -> None:
    """Raises if the disks' holes are so tight that the toy cannot work."""
    if (finding := judge_clearance(puzzle)).outlook is Outlook.NO:
        raise RigError(finding.text)


def _with_disks(puzzle: Puzzle, diameters_mm: list[float]) -> Puzzle:
    """Gives the puzzle with only these disks. On a mat, the height to pass over shrinks to match."""
    tower_mm = len(diameters_mm) * puzzle.disk_thickness_mm
    length_mm = tower_mm if puzzle.mat else puzzle.peg_length_mm
    return puzzle.model_copy(update={"disk_diameters_mm": diameters_mm, "peg_length_mm": length_mm})


def _out_of_reach(puzzle: Puzzle) -> ToyFinding:
    if puzzle.mat:
        text = Message("The arm cannot lift a disk over a tower so tall. Use fewer disks.")
        return ToyFinding(Outlook.NO, text)
    problem = Message("Wherever the board stands, the arm cannot reach all along every peg.")
    other = Message(
        "Or: shorten the pegs or set them closer, or print the kit's board (`hanoi kit`)."
    )
    return ToyFinding(Outlook.NO, sentences(problem, MAT_REMEDY, other))


def _needed_mm(puzzle: Puzzle) -> float:
    return POINTED_CLEARANCE_MM if puzzle.pointed_pegs else FLAT_CLEARANCE_MM


def _drill_mm(puzzle: Puzzle, clearance_mm: float) -> int:
    return math.ceil(puzzle.peg_diameter_mm + 2 * clearance_mm)


def _ways_to_more_clearance(puzzle: Puzzle, needed_mm: float) -> Iterator[str]:
    yield MAT_REMEDY
    yield Message("Or: drill the holes to {mm} mm.", mm=_drill_mm(puzzle, needed_mm))
    least_mm = _drill_mm(puzzle, needed_mm) + 2 * _THINNEST_RIM_MM
    if puzzle.clearance_mm >= LEAST_CLEARANCE_MM and puzzle.diameter_mm(1) < least_mm:
        yield Message("That would spoil any disk under {mm:g} mm across.", mm=least_mm)
    if puzzle.pointed_pegs:
        return
    if puzzle.clearance_mm >= POINTED_CLEARANCE_MM:
        yield Message("Or: sharpen the pegs.")
    else:
        yield Message(
            "Or: sharpen the pegs, and drill the holes to only {mm} mm.",
            mm=_drill_mm(puzzle, POINTED_CLEARANCE_MM),
        )
    if puzzle.clearance_mm - _CAP_MM >= LEAST_CLEARANCE_MM:
        yield (
            Message(
                "Or: fit the kit's peg caps (`hanoi kit`), which give a point but take "
                "{cap_mm:.0f} mm of the room.",
                cap_mm=_CAP_MM,
            )
        )


def _unfit_disks(puzzle: Puzzle) -> ToyFinding:
    if puzzle.diameter_mm(1) > gripper.WIDEST_DISK_MM:
        problem = Message(
            "Every disk is wider than the {widest_disk_mm:g} mm that the jaws hold.",
            widest_disk_mm=gripper.WIDEST_DISK_MM,
        )
    else:
        problem = Message(
            "At {disk_thickness_mm:g} mm the disks are too thin to take one at a time.",
            disk_thickness_mm=puzzle.disk_thickness_mm,
        )
    return ToyFinding(
        Outlook.NO, Message("{problem} Print the kit's disks (`hanoi kit`).", problem=problem)
    )


def _judge_disks(puzzle: Puzzle, narrow: int, usable: int, kept_mm: list[float]) -> ToyFinding:
    """Says which disks to use. `narrow` of them fit the jaws, and `usable` also have room."""
    if kept_mm == puzzle.disk_diameters_mm:
        return ToyFinding(Outlook.YES, Message("The jaws can take every disk."))
    if not usable:
        problem = Message("The open gripper does not fit between the pegs.")
        other = Message("Or: set the pegs wider.")
        return ToyFinding(Outlook.NO, sentences(problem, MAT_REMEDY, other))
    reasons = []
    if len(kept_mm) < usable:
        reasons.append(Message("Drilling leaves too thin a rim on the smaller ones."))
    if usable < narrow:
        reasons.append(Message("The open gripper has no room between larger ones."))
    elif usable < len(puzzle.disk_diameters_mm):
        reasons.append(Message("The jaws hold at most {mm:g} mm.", mm=gripper.WIDEST_DISK_MM))
    if not kept_mm:
        return ToyFinding(Outlook.NO, sentences(Message("No disk can be used."), *reasons))
    sizes = listed(f"{diameter_mm:g}" for diameter_mm in kept_mm)
    use = counted(
        "Use only the disk of {sizes} mm.",
        "Use only the disks of {sizes} mm.",
        len(kept_mm),
        sizes=sizes,
    )
    outlook = Outlook.YES if len(kept_mm) >= _FEWEST_DISKS else Outlook.MARGINAL
    return ToyFinding(outlook, sentences(use, *reasons))


def _doubts_on_mat(layout: Layout) -> Iterator[ToyFinding]:
    puzzle = layout.puzzle
    if puzzle.mat and min(np.diff(puzzle.disk_diameters_mm), default=math.inf) < _LEAST_STEP_MM:
        text = Message(
            "The jaws tell disks apart by their widths, which should differ by {mm:g} mm or more. "
            "Leave out one of any two that are nearer than that.",
            mm=_LEAST_STEP_MM,
        )
        yield ToyFinding(Outlook.MARGINAL, text)
    if puzzle.mat and layout.pitch_deg < _STEEP_DEG:
        text = Message("The tower is too tall for the arm to grip from above. Use fewer disks.")
        yield ToyFinding(Outlook.MARGINAL, text)


def _describe(placement: Placement) -> ToyFinding:
    riser = Message(
        "Stand the arm on a riser {riser_mm:g} mm high (`hanoi kit --riser {riser_mm:g}`).",
        riser_mm=placement.riser_mm,
    )
    reach_mm, (beyond_mm, up_mm) = placement.reach_mm, placement.camera_mm
    where = Message(
        "Clamp the board with the middle of its pegs {reach_mm:g} mm from the axis that the arm "
        "swings on. Put the camera opposite the arm, {beyond_mm:g} mm beyond the pegs and "
        "{up_mm:g} mm above the table.",
        reach_mm=reach_mm,
        beyond_mm=beyond_mm,
        up_mm=up_mm,
    )
    if placement.layout.puzzle.mat:
        where = Message(
            "Tape the mat down flat, with its arrow pointing at the arm and cross B {reach_mm:g} mm "
            "from the axis that the arm swings on. Put the camera opposite the arm, "
            "{beyond_mm:g} mm beyond cross B and {up_mm:g} mm above the table.",
            reach_mm=reach_mm,
            beyond_mm=beyond_mm,
            up_mm=up_mm,
        )
    return ToyFinding(Outlook.YES, sentences(riser if placement.riser_mm else "", where))


def _place(puzzle: Puzzle, spacing_mm: float | None) -> Placement | None:
    """Finds where the toy should stand, or gives None.

    It prefers the lowest riser, then the best grip, then the reach nearest the usual one.
    """
    for riser_mm in _RISERS_MM:
        lowered = puzzle.model_copy(update={"board_height_mm": puzzle.board_height_mm - riser_mm})
        bare = untaught_layout(lowered, MAKER_LIMITS_DEG)
        for pitch_deg in grip_pitches_deg(puzzle):
            usual_mm = PEG_REACH_MM if pitch_deg > _STEEP_DEG else _TILTED_REACH_MM
            reaches_mm = sorted(_REACHES_MM, key=lambda reach_mm: abs(reach_mm - usual_mm))
            for reach_mm in reaches_mm if spacing_mm else [PEG_REACH_MM]:
                feet_mm = _feet_mm(lowered, spacing_mm, reach_mm)
                pegs = [upright_axis(foot_mm, lowered.peg_length_mm) for foot_mm in feet_mm]
                layout = replace(bare, pegs=pegs, pitch_deg=pitch_deg)
                if reaches_with_spare(layout, _SPARE_REACH_MM if spacing_mm else 0):
                    return Placement(layout, reach_mm, riser_mm)
    return None


def _feet_mm(puzzle: Puzzle, spacing_mm: float | None, reach_mm: float) -> list[list[float]]:
    if spacing_mm is None:
        return [[x, y, puzzle.board_height_mm] for x, y in drawn_pegs_mm(puzzle.pegs).tolist()]
    sides_mm = spacing_mm * (np.arange(puzzle.pegs) - (puzzle.pegs - 1) / 2)
    return [[PAN_AXIS_X_MM + reach_mm, y, puzzle.board_height_mm] for y in sides_mm.tolist()]


def _has_room(layout: Layout, disks: int) -> bool:
    try:
        check_layout(layout, disks)
    except RigError:
        return False
    return True
