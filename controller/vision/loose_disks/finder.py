"""Finds one loose disk in a picture, by fitting its outline to the patch that has its colour.

One picture hardly shows distance, so the fit assumes what the disk rests on: it lies flat on the
board, the table or a stack, leans with its edge on the ground, or hangs on a peg's tip. Each of
these is fitted, and charged for its misfit and for whatever makes it impossible, such as passing
through a peg. The error of the best includes how far off any rival is that fits almost as well.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import least_squares

from calibration.geometry import Vector
from controller.motion.tabletop import FENCE_GAP_MM, FENCE_HEIGHT_MM, LooseDisk, Tabletop
from controller.vision.geometry import Mask
from controller.vision.loose_disks.camera_fit import FittedCamera
from controller.vision.loose_disks.faces import roughness
from controller.vision.reading import Image

_NORMALS = np.array([[np.cos(a), np.sin(a)] for a in np.linspace(0, math.tau, 72, endpoint=False)])
_OUTLINE_POINTS = 48
_EDGE_SIGMA_PX = 0.7
_SHRINKAGE_PX, _SHRINKAGE_SIGMA_PX = 0.5, 0.4
"""Blur leaves a patch of colour this much smaller all round than the disk is."""
_INDEPENDENT_POINTS = 16
"""Neighbouring points of an outline err together."""
_LEAST_AREA_SHARE = 0.2
_LEAST_FILL = 0.6
_WORST_COST = 30.0
_TILTED_COST, _PERCHED_COST = 3.0, 2.0
"""A disk is taken to lie flat on the ground unless another account fits better by this much."""
_RIVAL_WITHIN = 2.0
_FACE_COST, _MOST_FACE_COST = 8.0, 6.0
"""The cost of a face that is twice as rough as the plainest, and the most that is charged."""
_MOST_PATCHES = 3
_TOUCHING_MM = 2.0


@dataclass(frozen=True)
class _Account:
    """One way in which the disk may be resting."""

    disk: Callable[[Vector], LooseDisk]
    start: Vector
    cost: float = 0.0
    ground_mm: float | None = None
    """The height of the board or the table, if it is said to rest on one of them."""
    doubts: Callable[[LooseDisk], list[float]] = lambda disk: []
    """How far a pose is from what is expected, in standard deviations."""


@dataclass(frozen=True)
class _Fit:
    disk: LooseDisk
    cost: float
    covariance_mm2: Vector


def find_disk(
    number: int, picture: Image, colours: Mask, camera: FittedCamera, tabletop: Tabletop
) -> LooseDisk | None:
    """Returns where that disk is, or None if nothing in view has its colour, size and shape.

    `colours` has a mask for each disk, of the picture's pixels that have its colour.
    """
    radius_px = tabletop.puzzle.diameter_mm(number) / 2
    radius_px *= camera.px_per_mm(np.append(tabletop.places_mm.mean(axis=0), 0))
    covers = _what_may_cover(number, colours, camera, tabletop)
    best: list[_Fit] = []
    for patch in _patches(colours[number - 1], radius_px):
        outline_px = _outline_px(patch)
        may_be_cut = covers[tuple(outline_px.round().astype(int).T[::-1])]
        fits = sorted(
            (
                _fitted(account, outline_px, may_be_cut, camera, tabletop)
                for account in _accounts(number, outline_px.mean(axis=0), camera, tabletop)
            ),
            key=lambda fit: fit.cost,
        )
        fill = _fill(fits[0].disk, patch, covers, camera)
        if fits[0].cost < (best[0].cost if best else _WORST_COST) and fill > _LEAST_FILL:
            best = _judged_by_faces(fits, picture, patch, camera)
    if not best:
        return None
    disk = best[0].disk
    covariance_mm2 = best[0].covariance_mm2 + camera.covariance_mm2(disk.centre_mm)
    rivals_mm = [
        math.dist(fit.disk.centre_mm, disk.centre_mm) / 2
        for fit in best
        if fit.cost < best[0].cost + _RIVAL_WITHIN
    ]
    return replace(
        disk, error_mm=math.sqrt(np.linalg.eigvalsh(covariance_mm2)[-1] + max(rivals_mm) ** 2)
    )


def _judged_by_faces(
    fits: list[_Fit], picture: Image, patch: Mask, camera: FittedCamera
) -> list[_Fit]:
    """Returns the best of some sorted fits, each also charged for any edge that crosses its face."""
    close = [fit for fit in fits if fit.cost < fits[0].cost + _MOST_FACE_COST]
    rough = roughness([fit.disk for fit in close], picture, patch, camera)
    costs = np.minimum(_FACE_COST * (rough - 1), _MOST_FACE_COST)
    charged = [replace(fit, cost=fit.cost + cost) for fit, cost in zip(close, costs, strict=True)]
    return sorted(charged, key=lambda fit: fit.cost)


def _patches(colour: Mask, radius_px: float) -> list[Mask]:
    """Returns the colour's largest patches. The pieces that a peg cuts one into count as one."""
    solid = cv2.morphologyEx(colour.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    gap_px = 2 * round(0.4 * radius_px) + 1
    labels = cv2.connectedComponents(cv2.dilate(solid, np.ones((gap_px, gap_px), np.uint8)))[1]
    labels = labels * solid
    shares = np.bincount(labels.ravel())[1:] / (math.pi * radius_px**2)
    return [
        labels == index + 1
        for index in np.argsort(-shares)[: 2 * _MOST_PATCHES]
        if _LEAST_AREA_SHARE < shares[index] < 3
    ][:_MOST_PATCHES]


def _outline_px(patch: Mask) -> Vector:
    """Returns points of the patch's edge that lie on its convex hull.

    A dent is left out, since it is something in front of the disk.
    """
    contours = cv2.findContours(patch.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    edge_px = np.vstack(contours)[:, 0].astype(float)
    edge_px = edge_px[_outside_px(edge_px, edge_px) > -1.2]
    return np.asarray(edge_px[np.linspace(0, len(edge_px) - 1, _OUTLINE_POINTS).astype(int)])


def _outside_px(points_px: Vector, shape_px: Vector) -> Vector:
    """Returns how far outside a shape's convex hull each point is. It is negative inside."""
    return np.asarray((points_px @ _NORMALS.T - (shape_px @ _NORMALS.T).max(axis=0)).max(axis=1))


def _what_may_cover(number: int, colours: Mask, camera: FittedCamera, tabletop: Tabletop) -> Mask:
    """Returns the pixels at or beside the other disks, the pegs, the fence and the picture's edge."""
    covers = np.delete(colours, number - 1, axis=0).any(axis=0).astype(np.uint8)
    seats = [np.zeros_like(covers), np.zeros_like(covers)]
    for place_mm in tabletop.places_mm:
        ends_mm = np.array([[*place_mm, 0], [*place_mm, tabletop.puzzle.peg_length_mm]])
        foot, tip = camera.project(ends_mm).round().astype(int).tolist()
        scale = camera.px_per_mm(ends_mm[0])
        cv2.line(seats[0], foot, tip, 1, max(round(scale * tabletop.puzzle.peg_diameter_mm), 1))
        cv2.line(
            seats[1],
            foot,
            tip,
            1,
            max(round(scale * 1.5 * tabletop.puzzle.disk_diameters_mm[-1]), 1),
        )
    # Away from the pegs, a disk's colour belongs to something else, such as the table.
    covers = covers & seats[1] | seats[0]
    if (outline_mm := tabletop.outline_mm) is not None:
        corners_mm = outline_mm + FENCE_GAP_MM * np.sign(outline_mm - outline_mm.mean(axis=0))
        round_mm = np.linspace(corners_mm, np.roll(corners_mm, -1, axis=0), 8, axis=1).reshape(
            -1, 2
        )
        top_mm = np.pad(
            round_mm, ((0, 0), (0, 1)), constant_values=tabletop.table_mm + FENCE_HEIGHT_MM
        )
        cv2.polylines(covers, [camera.project(top_mm).round().astype(np.int32)], True, 1, 5)
    covers[[0, -1]] = covers[:, [0, -1]] = 1
    return np.asarray(cv2.dilate(covers, np.ones((7, 7), np.uint8)) > 0)


def _accounts(
    number: int, middle_px: Vector, camera: FittedCamera, tabletop: Tabletop
) -> Iterator[_Account]:
    puzzle = tabletop.puzzle
    radius_mm, half_mm = puzzle.diameter_mm(number) / 2, puzzle.disk_thickness_mm / 2

    def flat(on_mm: float) -> _Account:
        start_mm = camera.place_at(middle_px, on_mm + half_mm)[:2]
        return _Account(lambda at: LooseDisk(number, np.append(at, on_mm + half_mm)), start_mm)

    def leaning(on_mm: float, tilt_deg: float, downhill_deg: float) -> _Account:
        def height_mm(tilt_deg: float) -> float:
            tilt_rad = math.radians(tilt_deg)
            return on_mm + radius_mm * abs(math.sin(tilt_rad)) + half_mm * abs(math.cos(tilt_rad))

        return _Account(
            lambda at: _tilted(number, np.array([at[0], at[1], height_mm(at[2])]), at[2], at[3]),
            np.array(
                [*camera.place_at(middle_px, height_mm(tilt_deg))[:2], tilt_deg, downhill_deg]
            ),
            _TILTED_COST,
            on_mm,
        )

    for ground_mm in {0.0, tabletop.table_mm}:
        lying = replace(flat(ground_mm), ground_mm=ground_mm)
        if _wrong_ground_mm(lying.start, ground_mm, tabletop) < 1.3 * radius_mm:
            yield lying
            for downhill_deg in range(0, 360, 90):
                yield leaning(ground_mm, 35, downhill_deg)
            for downhill_deg in range(30, 180, 60):
                yield leaning(ground_mm, 80, downhill_deg)
    for top_mm in {top_mm for *_, top_mm in tabletop.seated_mm}:
        perched = flat(top_mm)
        past_rims_mm = [
            math.dist(perched.start, (x_mm, y_mm)) - seated_radius_mm - puzzle.clearance_mm
            for x_mm, y_mm, seated_radius_mm, seated_top_mm in tabletop.seated_mm
            if seated_top_mm == top_mm
        ]
        is_over_one = min(past_rims_mm) < 0
        bridges_two = sum(past_mm < radius_mm for past_mm in past_rims_mm) > 1
        if is_over_one or bridges_two:
            yield replace(perched, cost=_PERCHED_COST)
        if is_over_one:
            # It may lean on the peg or on a higher disk, or stand on its edge.
            for angles_deg in ((50, 0), (50, 120), (50, 240), (80, 30), (80, 90), (80, 150)):
                tilted = leaning(top_mm, *angles_deg)
                yield replace(tilted, cost=_TILTED_COST + _PERCHED_COST, ground_mm=None)
    yield from _accounts_on_tips(number, middle_px, camera, tabletop)


def _accounts_on_tips(
    number: int, middle_px: Vector, camera: FittedCamera, tabletop: Tabletop
) -> Iterator[_Account]:
    puzzle = tabletop.puzzle
    radius_mm, half_mm = puzzle.diameter_mm(number) / 2, puzzle.disk_thickness_mm / 2

    def lodged(peg: int, downhill_deg: float) -> _Account:
        tip_mm = np.append(tabletop.places_mm[peg], puzzle.peg_length_mm + half_mm / 2)

        def doubts(disk: LooseDisk) -> list[float]:
            x_mm, y_mm, z_mm = disk.centre_mm - tip_mm
            beyond_hole_mm = max(math.hypot(x_mm, y_mm) - puzzle.hole_diameter_mm / 2, 0)
            return [z_mm / (half_mm / 2), beyond_hole_mm / 3, max(disk.tilt_deg - 30, 0) / 10]

        return _Account(
            lambda at: replace(_tilted(number, at[:3], at[3], at[4]), on_tip=peg),
            np.array([*camera.place_at(middle_px, tip_mm[2]), 15, downhill_deg]),
            doubts=doubts,
        )

    at_tips_mm = camera.place_at(middle_px, puzzle.peg_length_mm)[:2]
    for peg, place_mm in enumerate(tabletop.places_mm):
        if math.dist(at_tips_mm, place_mm) < radius_mm + puzzle.hole_diameter_mm:
            yield from (lodged(peg, downhill_deg) for downhill_deg in range(0, 360, 120))


def _tilted(number: int, centre_mm: Vector, tilt_deg: float, downhill_deg: float) -> LooseDisk:
    """Returns a tilted disk, with its tilt brought between 0 and 90°."""
    tilt_deg = (tilt_deg + 90) % 180 - 90
    return LooseDisk(number, centre_mm, abs(tilt_deg), (downhill_deg + 180 * (tilt_deg < 0)) % 360)


def _fitted(
    account: _Account, outline_px: Vector, may_be_cut: Mask, camera: FittedCamera, top: Tabletop
) -> _Fit:
    weight = math.sqrt(_INDEPENDENT_POINTS / len(outline_px))

    def misfit(values: Vector) -> Vector:
        disk, shrinkage_px = account.disk(values[:-1]), values[-1]
        off = _outside_px(outline_px, camera.project(disk.edges_mm(top.puzzle))) + shrinkage_px
        off /= _EDGE_SIGMA_PX
        # A point may lie far inside the outline where something covers the disk, or glare whitens it.
        give = np.where(off < 0, np.where(may_be_cut, 0.7, 2.0), 3.0)
        off = np.sign(off) * give * np.sqrt(np.log1p((off / give) ** 2))
        expected = (shrinkage_px - _SHRINKAGE_PX) / _SHRINKAGE_SIGMA_PX
        return np.concatenate([weight * off, [expected], account.doubts(disk)])

    start = np.append(account.start, _SHRINKAGE_PX)
    fit = least_squares(misfit, start, method="lm", ftol=3e-3, max_nfev=12 * (len(start) + 1))
    disk = account.disk(fit.x[:-1])
    slopes = np.asarray(fit.jac, float)
    covariance = np.linalg.inv(slopes.T @ slopes + 1e-4 * np.eye(len(start)))
    cost = 2 * fit.cost + account.cost + _impossibility(disk, account.ground_mm, top)
    return _Fit(disk, cost, covariance[:2, :2])


def _impossibility(disk: LooseDisk, ground_mm: float | None, tabletop: Tabletop) -> float:
    """Returns the sum of the squares of what is wrong with a pose, each in standard deviations."""
    if disk.on_tip is not None:
        return 0.0
    edges_mm, slack_mm = disk.edges_mm(tabletop.puzzle), tabletop.puzzle.clearance_mm
    body_mm = np.vstack([edges_mm, (edges_mm + disk.centre_mm) / 2])
    from_pegs_mm = float(tabletop.from_pegs_mm(body_mm).min())
    wrongs_mm = [-from_pegs_mm, -float(tabletop.from_stacks_mm(body_mm, -slack_mm).min())]
    if ground_mm is not None:
        lowest_mm = edges_mm[edges_mm[:, 2] < ground_mm + _TOUCHING_MM]
        wrongs_mm.append(_wrong_ground_mm(lowest_mm, ground_mm, tabletop))
        if not disk.is_level and disk.tilt_deg < 80:  # It must be leaning on something.
            upper_mm = body_mm[
                body_mm[:, 2] > disk.centre_mm[2] - tabletop.puzzle.disk_thickness_mm
            ]
            from_stacks_mm = float(tabletop.from_stacks_mm(upper_mm, slack_mm / 2).min())
            from_fence_mm = float(tabletop.from_fence_mm(upper_mm).min())
            wrongs_mm.append(min(from_pegs_mm, from_stacks_mm, from_fence_mm, 5.0))
    return sum((max(wrong_mm, 0) / 1.5) ** 2 for wrong_mm in wrongs_mm)


def _wrong_ground_mm(lowest_mm: Vector, ground_mm: float, tabletop: Tabletop) -> float:
    """Returns how far a disk with these lowest points is from where it could rest at this height.

    It rests on the board if any of them is over the board, and on the table only if none is.
    """
    past_edge_mm = float(tabletop.past_edge_mm(lowest_mm).min())
    if ground_mm:
        return -past_edge_mm
    return 0.0 if tabletop.outline_mm is None else past_edge_mm


def _fill(disk: LooseDisk, patch: Mask, covers: Mask, camera: FittedCamera) -> float:
    """Returns the share of the disk's area that has its colour, leaving out what may be covered."""
    shown = camera.silhouette(disk.edges_mm(camera.puzzle)) & (patch | ~covers)
    return float(patch[shown].sum() / max(shown.sum(), 1))
