"""Looks for a disk that is on no stack: lying about, or held or lodged on a peg."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from controller.vision.appearance import matches, tones
from controller.vision.canvas import grown, hull_mask, pixel_index, transformed
from controller.vision.geometry import BoardGeometry, Floats, Mask, homogeneous
from controller.vision.model import Model
from controller.vision.painting import Placed
from controller.vision.reading import Image


@dataclass(frozen=True)
class Stray:
    """A disk that was found by its colour, on no stack."""

    disk: int
    peg: int | None
    """The peg it is held or lodged on, if any."""
    hull: Floats
    """On the board's canvas."""


@dataclass(frozen=True)
class Strays:
    """What a search for loose disks found."""

    found: tuple[Stray, ...] = ()
    off_the_pegs: bool = False
    """Whether each disk looked for has a colour of its own, and none of it is at a peg."""


def find_strays(
    model: Model, image: Image, motion: Floats, disks: Sequence[int], seated: Sequence[Placed]
) -> Strays:
    """Looks for some disks by their colours, on the board and round it."""
    survey = model.survey
    surroundings = tones(survey.canvas.cut(image, motion), survey.gains(image, motion))
    to_survey = survey.canvas.affine @ homogeneous(model.canvas.to_picture())
    layout = model.layout.warped(to_survey)
    tops = np.bincount([each.peg for each in seated], minlength=len(layout.feet)) * layout.thickness
    fresh = np.ones(survey.scenery.shape, bool)
    alike = (
        matches(model.palette.distances(surroundings, np.where(survey.scenery, survey.tones, 0)))
        > 0.5
    )
    for each in seated:
        own = hull_mask(fresh.shape, transformed(each.outline.silhouette, to_survey))
        fresh &= ~grown(own & alike[each.disk - 1], 1)
    strays, off_the_pegs = [], True
    for disk in disks:
        patch = grown(grown(alike[disk - 1] & fresh, -1), 1)
        off_the_pegs &= not (model.colourless[disk - 1] or _is_at_a_peg(layout, patch, disk, tops))
        if found := _likeliest_blob(layout, patch, disk, tops):
            peg, hull = found
            back = np.asarray(cv2.invertAffineTransform(to_survey), float)
            strays.append(Stray(disk, peg, transformed(hull, back)))
            fresh &= ~hull_mask(fresh.shape, hull)
    return Strays(tuple(strays), off_the_pegs)


def _is_at_a_peg(layout: BoardGeometry, patch: Mask, disk: int, tops: Floats) -> bool:
    reach, highest = 0.8 * layout.radii[disk - 1], layout.peg_length + layout.thickness
    rods = [layout.rod(peg, top, highest, reach) for peg, top in enumerate(tops)]
    wall_px = reach * layout.thickness * layout.px_per_unit**2
    return bool((patch & hull_mask(patch.shape, *rods)).sum() > 0.4 * wall_px)


def _likeliest_blob(
    layout: BoardGeometry, patch: Mask, disk: int, tops: Floats
) -> tuple[int | None, Floats] | None:
    radius = layout.radii[disk - 1]
    seated = layout.outline(
        layout.seat(len(layout.feet) // 2, 0), radius, layout.thickness
    ).silhouette
    area = cv2.contourArea(seated.astype(np.float32))
    width = np.linalg.norm(seated[:, None] - seated, axis=-1).max()
    # Closing mends a disk that a peg cuts in two.
    gap = int(np.ceil(layout.peg_radius * width / radius / 2)) + 1
    joined = grown(grown(patch, gap), -gap).view(np.uint8)
    contours = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    blobs = [
        (_peg_under(layout, patch, np.array(centre), reach, tops), contour)
        for contour in sorted(contours, key=cv2.contourArea, reverse=True)
        for centre, reach in [cv2.minEnclosingCircle(contour)]
        if cv2.contourArea(contour) > 0.3 * area and 0.6 * width < 2 * reach < 1.9 * width
    ]
    if not blobs:
        return None
    peg, contour = min(blobs, key=lambda blob: blob[0] is None)
    return peg, cv2.convexHull(contour)[:, 0].astype(float)


def _peg_under(
    layout: BoardGeometry, patch: Mask, centre: Floats, reach: float, tops: Floats
) -> int | None:
    for peg, top in enumerate(tops):
        heights = np.linspace(top + layout.thickness / 2, layout.peg_length + 2 * layout.thickness)
        axis = layout.camera.project(layout.on_axis(peg, heights))
        apart = np.linalg.norm(axis - centre, axis=1)
        # A disk that lies behind a peg is in line with it too, but hides none of it.
        hides = patch[pixel_index(patch.shape, axis[heights < layout.peg_length])].any()
        if apart.min() < 0.55 * reach and (hides or heights[apart.argmin()] > layout.peg_length):
            return peg
    return None
