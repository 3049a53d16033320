"""Finds what stands between the camera and the pegs: an arm, a hand, or anything else.

The arm is nearly always somewhere in the picture, behind the pegs or above them. So only the
stacks and the board round each foot are held to how they looked, since nothing can be behind those.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from controller.vision.appearance import UNLIKE, change
from controller.vision.canvas import grown, hull_mask, pixel_index
from controller.vision.disk_checks import Finding, may_be_higher, overhang
from controller.vision.edges import DIRECTIONS, direction_of
from controller.vision.geometry import LOOP, Floats, Mask
from controller.vision.measuring import INSIDE_PX, CanvasView, Measured
from controller.vision.model import Model
from controller.vision.strays import Stray

_COVERED = 0.12
"""A stack is covered if this share of the smallest disk's area is hidden."""
_BESIDE_PX = np.arange(4, 17, 3)
"""How far outside a disk jaws are looked for."""
_CLEAR_EDGE = 130
"""The least strength of a clear edge, out of 255."""
_ABOUT = 6 * np.mgrid[-1:2, -1:2].reshape(2, -1).T


def covered_pegs(
    model: Model, findings: Sequence[Finding], strays: Sequence[Stray], sight: CanvasView
) -> set[int]:
    """Returns the pegs that have something on their stack, at their foot, or round their top disk."""
    layout, covered = model.layout, set()
    unexplained = _unexplained(model, findings, strays, sight)
    foreign = _foreign_patches(model, unexplained, sight)
    for peg, foot in enumerate(layout.feet):
        pile = [each.measured for each in findings if each.placed.peg == peg]
        if pile and (
            (may_be_higher(layout, pile[-1]) and _is_gripped(pile[-1], unexplained))
            or (not layout.has_pegs and _hangs_between_uprights(model, pile, sight))
        ):
            covered.add(peg)
        elif foreign.any():
            smallest = layout.outline(layout.seat(0, 0), layout.radii[0], layout.thicknesses[0])
            most = _COVERED * cv2.contourArea(smallest.silhouette.astype(np.float32))
            stack = hull_mask(foreign.shape, *(each.placed.outline.silhouette for each in pile))
            rod = hull_mask(foreign.shape, layout.rod(peg, 0, layout.peg_length, layout.radii[0]))
            reach = layout.radii[-1] + 2 * layout.play
            ground = hull_mask(foreign.shape, layout.circle(foot, reach))
            if (foreign & (stack | (grown(stack, 8) | rod) & ground)).sum() > most:
                covered.add(peg)
    return covered


def unseen_pegs(model: Model, findings: Sequence[Finding], sight: CanvasView) -> set[int]:
    """Returns the pegs whose sides do not show above their stacks. A hand can look like wood."""
    layout, unseen = model.layout, set()
    if not layout.has_pegs:
        return _crossed_places(model, findings, sight)
    for peg in range(len(layout.feet)):
        low = sum(each.placed.peg == peg for each in findings) * layout.thickness
        high = min(low + 2 * layout.thickness, layout.peg_length - layout.thickness / 2)
        axis = layout.camera.project(layout.on_axis(peg, np.linspace(low, high, 9)))
        across = np.tile(layout.across(peg), (len(axis), 1))
        reach = round(2 * layout.peg_radius * layout.px_per_unit)
        sides = sight.edges.across(axis, across, np.arange(-reach, reach + 1.0))
        if high > low and sides.mean(axis=0).max() < 0.25:
            unseen.add(peg)
    return unseen


def _crossed_places(model: Model, findings: Sequence[Finding], sight: CanvasView) -> set[int]:
    """Returns the empty places that have new edges on them. A white arm looks like the paper."""
    layout, shape = model.layout, sight.on_picture.shape
    edged = (sight.fresh.reshape(-1, *shape).max(axis=0) > _CLEAR_EDGE) & model.scenery
    return {
        peg
        for peg in set(range(len(layout.feet))) - {each.placed.peg for each in findings}
        if edged[hull_mask(shape, layout.circle(layout.feet[peg], layout.radii[-1]))].mean() > 0.05
    }


def _hangs_between_uprights(model: Model, pile: Sequence[Measured], sight: CanvasView) -> bool:
    """Says whether a top disk looks lifted, and has a new upright edge rising on either side.

    With no peg, a lifted disk looks like one that stands further back. Only what holds it gives it
    away, and white jaws over white paper have edges but no colour.
    """
    layout, top, (height, width) = model.layout, pile[-1], sight.on_picture.shape
    rise, across = layout.rises[top.seat.peg], layout.across(top.seat.peg)
    if max(overhang(top, pile) @ rise, top.shift @ rise) < 0.4 * rise @ rise:
        return False
    outline = top.placed.outline.silhouette
    half_px = np.ptp(outline @ across) / 2
    aside = np.outer([-1, 1], np.arange(half_px / 2, half_px + 1.5 * _BESIDE_PX[-1]))
    upwards = outline.mean(axis=0) + np.outer(np.arange(2 * half_px), rise / np.linalg.norm(rise))
    points = upwards + aside[..., None, None] * across
    rows, columns = pixel_index((height, width), points)
    # Jaws taper and lean, so edges a little off the upright count too.
    ways = (direction_of(across) + np.arange(-1, 2)) % DIRECTIONS
    edged = sight.fresh.reshape(-1, height, width)[ways].max(axis=0) > _CLEAR_EDGE
    apart = np.abs([each.placed.outline.distance(points) for each in pile]).min(axis=0) > INSIDE_PX
    lengths_px = ((edged & ~model.unseen_markers)[rows, columns] & apart).sum(axis=-1)
    return bool(lengths_px.max(axis=-1).min() > half_px / 2)


def _unexplained(
    model: Model, findings: Sequence[Finding], strays: Sequence[Stray], sight: CanvasView
) -> Floats:
    """Returns how unlike each pixel is to whatever should be there or close by, in deviations."""
    is_peg = model.round_pegs & (sight.distances[-2] < UNLIKE + 1)
    counts = sight.on_picture & ~model.unseen_markers & ~is_peg
    disks = [(each.placed.disk - 1, each.placed.outline.silhouette) for each in findings]
    disks += [(each.disk - 1, each.hull) for each in strays]
    for index, hull in disks:
        near = grown(hull_mask(counts.shape, hull), 4)
        counts &= ~(near & (sight.distances[index] < UNLIKE + 1))
    return np.asarray(sight.distances[-1] * counts)


def _foreign_patches(model: Model, unexplained: Floats, sight: CanvasView) -> Mask:
    # A colour need not be far from the ground's, if it is much nearer to a disk's.
    foreign = unexplained > np.minimum(sight.distances[:-2].min(axis=0) + UNLIKE / 2, UNLIKE)
    # Where two surfaces meet their colours blend into a third, but only along a thin line.
    if not (thick := grown(foreign, -2)).any():
        return thick
    rows, columns = np.nonzero(thick)
    # A camera that has moved shows the scenery a little out of place.
    beside = pixel_index(foreign.shape, np.column_stack([columns, rows]) + _ABOUT[:, None])
    scenery = change(sight.tones[:, None, rows, columns], model.tones[:, *beside]).min(axis=0)
    cores = np.zeros_like(foreign)
    cores[rows, columns] = scenery > UNLIKE / 2
    return grown(cores, 2)


def _is_gripped(top: Measured, unexplained: Floats) -> bool:
    """Says whether something new, even of a faint colour, is on both sides of a disk."""
    outline = top.placed.outline[:LOOP]
    ring = outline.points + np.multiply.outer(_BESIDE_PX, outline.normals)
    new = unexplained[pixel_index(unexplained.shape, ring)] > UNLIKE * 2 / 3
    sides = outline.normals[new.sum(axis=0) >= 2]
    return bool((sides @ sides.T < -0.5).any())
