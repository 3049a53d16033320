"""Tests each disk that the search has found. A disk is believed only if it passes every test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import median

import numpy as np
from scipy.optimize import linear_sum_assignment

from controller.vision.appearance import UNLIKE
from controller.vision.canvas import pixel_index
from controller.vision.geometry import FIT_ERROR_PX, NEAR, BoardGeometry, Floats
from controller.vision.measuring import INSIDE_PX, CanvasView, Measured
from controller.vision.model import Model
from controller.vision.painting import Placed
from controller.vision.stacking import Column
from controller.vision.tilt import is_lodged
from controller.vision.upright import is_upright

SHOWS = 0.7
"""A disk must show at least this share of what it showed when it was taught."""
_SIZE_ERROR = 0.03
"""How much a disk's measured radius varies from one peg to another, as a share."""
_WRONG_COLOUR = 16.0
_CLEAR_MARGIN = 3.0
"""Costs are minus log likelihoods: a rival must be twenty times less likely."""
_NEEDED_PX = 14.0
"""How much more edge a stack must explain than it would without one of its disks."""
_OUTDONE_PX = 6.0
"""How much more a stack of other sizes may explain. Sizes are measured more finely than that."""


class Doubt(Enum):
    """The test that a disk has failed."""

    ABSENT = auto()
    """It shows so little that there may be nothing there."""
    FAINT = auto()
    RAISED = auto()
    AMBIGUOUS = auto()


@dataclass(frozen=True, eq=False)
class Finding:
    """A disk that was found, and the first test that it failed, if any."""

    measured: Measured
    doubt: Doubt | None

    @property
    def placed(self) -> Placed:
        return self.measured.placed


def named(model: Model, seen: Sequence[Measured], free: Sequence[int]) -> list[Placed]:
    """Gives each `free` disk to the outline most like it, and drops what is left over or faint."""
    if not seen:
        return []
    untraced = np.array([[_WRONG_COLOUR * (1 - each.traced)] for each in seen])
    slots, disks = linear_sum_assignment(np.minimum(_costs(model, seen, free), 40) + untraced)
    placed: list[Placed] = []
    for slot, disk in zip(slots.tolist(), disks.tolist(), strict=True):
        if shows(model, seen[slot], free[disk]) >= SHOWS**2:
            level = sum(each.peg == seen[slot].placed.peg for each in placed)
            placed.append(replace(seen[slot].placed, disk=free[disk], level=level))
    return placed


def tested(
    model: Model,
    columns: Sequence[Column],
    seen: Sequence[Measured],
    free: Sequence[int],
    sight: CanvasView,
) -> list[Finding]:
    """Puts each disk to the tests in turn, and notes the first that it fails."""
    doubts = [_visibility(model, each) for each in seen]
    there = [each for each, doubt in zip(seen, doubts, strict=True) if doubt is not Doubt.ABSENT]
    ambiguous = {*_mistakable(model, there, free), *dispensable(model, columns, seen, sight)}
    for index, each in enumerate(seen):
        if doubts[index] is not Doubt.ABSENT and not _is_seated(model, each, there, sight):
            doubts[index] = Doubt.RAISED
        if not doubts[index] and each.placed.disk in ambiguous:
            doubts[index] = Doubt.AMBIGUOUS
    return [Finding(*each) for each in zip(seen, doubts, strict=True)]


def shows(model: Model, seen: Measured, disk: int) -> float:
    """Returns how well something shows as a disk, where 1 is as well as when that was taught."""
    outline = min(seen.traced / min(model.traced[disk - 1], 0.9), 1)
    colour = min(seen.fills[disk - 1] / model.fills[disk - 1], 1)
    return float(outline * colour if model.colourless[disk - 1] else np.sqrt(outline * colour))


def may_be_higher(layout: BoardGeometry, seen: Measured) -> bool:
    """Says whether a disk's place in the picture would also suit it one level up."""
    peg, level = seen.placed.peg, seen.placed.level
    return bool(layout.astray(peg, level, seen.shift - layout.rises[peg]) < 1)


def _visibility(model: Model, seen: Measured) -> Doubt | None:
    """Returns the doubt about a disk that shows too little or is far from its size, or None."""
    share = shows(model, seen, seen.seat.disk)
    if abs(_oversize(model, seen, model.layout.radii)[seen.seat.disk - 1]) > 4:
        return Doubt.ABSENT
    return None if share >= SHOWS else Doubt.FAINT if share >= SHOWS**2 else Doubt.ABSENT


def _oversize(model: Model, seen: Measured, radii: Floats) -> Floats:
    """Returns by how many deviations a disk is larger than each of some radii."""
    return np.asarray((seen.radius - radii) / np.hypot(seen.radius_error, _SIZE_ERROR * radii))


def _costs(model: Model, seen: Sequence[Measured], disks: Sequence[int]) -> Floats:
    """Returns things x disks: how unlikely each is to be that disk, by size and colour."""
    sizes = np.array([_oversize(model, each, model.layout.radii) for each in seen])
    fills = np.minimum([each.fills / model.fills for each in seen], 1.0)
    return np.asarray(sizes**2 + _WRONG_COLOUR * (1 - fills))[:, np.array(disks, int) - 1]


def _is_seated(model: Model, seen: Measured, every: Sequence[Measured], sight: CanvasView) -> bool:
    """Says whether a disk is as low as it can be, with its peg through it."""
    layout, (disk, peg, below) = model.layout, seen.seat
    pile = [each for each in every if each.seat.peg == peg]
    if not layout.has_pegs:
        is_top = not any(disk in each.seat.below for each in pile)
        return _stands(layout, seen, pile) and not (is_top and is_upright(model, seen, sight))
    if layout.astray(peg, len(below), seen.shift) > 2:
        return False
    if any(disk in each.seat.below for each in pile):
        return True
    # The disks below show where the peg really is, though each has slid a little on its own.
    shift = seen.shift - sum(each.shift for each in pile if each is not seen) / len(pile)
    if layout.astray(peg, len(below), shift) > 1.4 or (not below and _spills(model, seen, sight)):
        return False
    rise_px = np.linalg.norm(layout.rises[peg])
    up = layout.rises[peg] / rise_px
    is_known = any(on == peg for _, on, _ in model.learned)
    slide_px = np.linalg.norm(layout.slides[peg] @ up) + FIT_ERROR_PX / (2 if is_known else 1)
    if shift @ up > max(slide_px, 0.6 * rise_px):
        return False
    return not (
        _is_too_large(model, seen, every)
        or _hides_its_peg(model, seen, sight)
        or is_upright(model, seen, sight)
        or is_lodged(layout, seen, overhang(seen, pile), sight.edges, model.leaning)
    )


def _stands(layout: BoardGeometry, seen: Measured, pile: Sequence[Measured]) -> bool:
    """Says whether a disk with no peg is near its place, and near the middle of the one below."""
    _, peg, below = seen.seat
    return bool(
        layout.astray(peg, len(below), seen.shift) < 1.2
        and layout.astray(peg, 0, overhang(seen, pile)) < 1.2
    )


def overhang(seen: Measured, pile: Sequence[Measured]) -> Floats:
    """Returns how far in the picture a disk is off the one below it, or off its place if none is."""
    under = [each.shift for each in pile if each.seat.disk in seen.seat.below[-1:]]
    return np.asarray(seen.shift - sum(under))


def _spills(model: Model, seen: Measured, sight: CanvasView) -> bool:
    """Says whether a disk's colour goes on below its outline, as if it lay in front of the peg."""
    outline, disk = seen.placed.outline[NEAR], seen.seat.disk - 1
    below = pixel_index(sight.on_picture.shape, outline.points + 2 * INSIDE_PX * outline.normals)
    return not model.colourless[disk] and bool(sight.matches[disk][below].mean() > 1 / 3)


def _is_too_large(model: Model, seen: Measured, every: Sequence[Measured]) -> bool:
    """Says whether a disk looks too large. From above, that is all that shows it to be too high."""
    layout, (disk, peg, below) = model.layout, seen.seat
    # If all the disks look larger, it is the camera that has come closer.
    zoom = median([1, *(each.radius / layout.radii[each.seat.disk - 1] for each in every)])
    excess = seen.radius / layout.radii[disk - 1] - max(zoom, 1)
    # Once the disk has been seen on this peg, its size there is known much more closely.
    least = _SIZE_ERROR * (0.7 if (disk, peg, True) in model.learned else 1.3)
    levels_up = max(least * np.linalg.norm(layout.camera.eye) / layout.thickness, 1)
    is_in_line = layout.astray(peg, len(below), seen.shift - levels_up * layout.rises[peg]) < 1
    return bool(is_in_line and excess > least + seen.radius_error / seen.radius)


def _hides_its_peg(model: Model, seen: Measured, sight: CanvasView) -> bool:
    """Says whether a disk covers a part of its peg that a seated one would leave bare."""
    layout, (disk, peg, _) = model.layout, seen.seat
    low = layout.centre(seen.seat)[2] + layout.thicknesses[disk - 1] / 2
    if low > layout.peg_length - layout.thickness:
        return False
    axis = layout.camera.project(layout.on_axis(peg, np.linspace(low, layout.peg_length, 64)))
    beyond = seen.placed.outline.distance(axis)
    half_width = layout.peg_radius * layout.px_per_unit
    bare = (beyond < -INSIDE_PX) & (np.hypot(*(axis - axis[0]).T) > half_width)
    if not bare.any():
        return False
    # The peg's place is known only to about its own width.
    aside = np.outer(half_width * np.arange(-2, 3) / 2, layout.across(peg))
    at = pixel_index(sight.on_picture.shape, axis + aside[:, None])
    covered = (sight.matches[disk - 1][at] > 0.5) & (sight.distances[-2][at] > UNLIKE)
    # A peg that has the disk's colour further up as well is painted, or lit by the disk.
    tinted = covered[:, beyond > INSIDE_PX].any()
    return bool(covered[:, bare].mean(axis=1).min() > 0.5 and not tinted)


def _mistakable(model: Model, seen: Sequence[Measured], free: Sequence[int]) -> Iterator[int]:
    """Yields each disk that could as well be another, were that one to take its place."""
    if not seen:
        return
    costs, columns = _costs(model, seen, free), [free.index(each.seat.disk) for each in seen]
    margins = costs - costs[range(len(seen)), columns][:, None]
    margins[:, columns] += margins[:, columns].T
    for row, column in zip(margins, columns, strict=True):
        if np.delete(row, column).min(initial=np.inf) < _CLEAR_MARGIN:
            yield free[column]


def dispensable(
    model: Model,
    columns: Sequence[Column],
    seen: Sequence[Measured],
    sight: CanvasView,
    lead_px: float = _NEEDED_PX,
) -> Iterator[int]:
    """Yields each disk that a rival stack does about as well without, where colour cannot tell.

    The rim, shadow or hole of one disk can pass for another of the same colour, with an outline as
    complete as a real one. What gives it away is that the picture is as well explained without it.
    """
    for peg, column in enumerate(columns):
        pile = [each for each in seen if each.seat.peg == peg]
        stack = [each.seat.disk for each in pile]
        explained = column.scorer([each.placed for each in pile], sight)
        for level, disk in enumerate(stack):
            alike = {int(d) + 1 for d in np.flatnonzero(pile[level].fills > SHOWS)} - {disk}
            if model.colourless[disk - 1] or alike.intersection(stack):
                below, above = stack[:level], stack[level + 1 :]
                rivals = [[*below, other, *above] for other in alike & {disk - 1, disk + 1}]
                if above and above[0] in alike:
                    rivals.append([*below, above[0], disk, *above[1:]])
                own = explained(stack)
                outdone = any(explained(rival) > own + _OUTDONE_PX for rival in rivals)
                # The shadow at a disk's foot passes for one that it has sunk half-way into.
                rise = model.layout.rises[peg]
                sunk = (
                    above and (pile[level].shift - pile[level + 1].shift) @ rise > rise @ rise / 2
                )
                if outdone or explained(below + above) > own - lead_px * (2 if sunk else 1):
                    yield disk
