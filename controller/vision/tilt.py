"""Tells a disk that is lodged on a peg's tip from one that lies flat just below it.

On a tall stack the tip is only a little above a disk's place, and a disk that is lifted so little
looks like one that has slid backwards. But a lodged disk leans, which changes its outline.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from controller.vision.edges import Edges, trusted
from controller.vision.geometry import (
    BoardGeometry,
    Floats,
    Pinhole,
    Seat,
    disk_points,
    outline_through,
)
from controller.vision.measuring import Measured

_AXES = np.array([(np.cos(a), np.sin(a), 0) for a in np.arange(12) * np.pi / 6])
_TURNS = Rotation.from_rotvec(
    np.vstack([[0, 0, 0], 15 * _AXES, 28 * _AXES]), degrees=True
).as_matrix()
"""The first leaves a disk flat."""
_CLOSE_PX = 0.7
_PLAIN_GROWTH = 0.08
"""A disk that looks larger by this share is plainly too high."""
_LEAST_SLACK, _MOST_SLACK = 0.08, 0.3
"""A flat disk may gain nothing by leaning, but is allowed at least and at most this much more
than the taught disk gained."""
_LIFT_SHOWS_BELOW_DEG = 55
"""From higher up, a slide in the hole can hide a lift altogether."""
_SLACK_IF_LOW = (-0.25, 0.25), (0.2, 0.0)
"""A disk that looks no higher than it should must lean plainly: levels up, and the further slack."""


def levels_to_tip(layout: BoardGeometry, seat: Seat) -> float | None:
    """Returns how many levels above its seat a disk would lodge, unless its size would show that."""
    lift = layout.peg_length - layout.centre(seat)[2]
    is_plain = lift > _PLAIN_GROWTH * np.linalg.norm(layout.camera.eye)
    return None if is_plain or not layout.has_pegs else float(max(lift / layout.thickness, 0.5))


def is_lodged(
    layout: BoardGeometry, seen: Measured, overhang: Floats, edges: Edges, taught_gain: float
) -> bool:
    """Says whether a top disk is in line with its peg's tip, and leans.

    `overhang` is its shift from the disk below, in pixels. `taught_gain` is the `gain_by_leaning`
    of a disk that is known to have lain flat in this view.
    """
    (_, peg, below), levels = seen.seat, levels_to_tip(layout, seen.seat)
    if not levels or layout.astray(peg, len(below), seen.shift - levels * layout.rises[peg]) > 1:
        return False
    most = max(min(taught_gain + _MOST_SLACK, 0), taught_gain + _LEAST_SLACK)
    if layout.elevation_deg < _LIFT_SHOWS_BELOW_DEG:
        rise = layout.rises[peg]
        most += np.interp(overhang @ rise / (rise @ rise), *_SLACK_IF_LOW)
    return bool(gain_by_leaning(layout, seen, edges) > most)


def gain_by_leaning(layout: BoardGeometry, seen: Measured, edges: Edges) -> float:
    """Returns how much more of a disk's outline has an edge on it if it leans than if it is flat."""
    centre, camera = layout.centre(seen.seat), layout.camera
    # Turning the camera about the disk gives the same picture as turning the disk the other way.
    turned = camera.matrix[:, :3] @ _TURNS
    offset = camera.matrix @ [*centre, 1] - turned @ centre
    cameras = Pinhole(np.dstack([turned, offset]), centre + (camera.eye - centre) @ _TURNS)
    thickness = layout.thicknesses[seen.seat.disk - 1]
    points = disk_points(cameras, centre, seen.radius, thickness, layout.rounding)
    outlines = outline_through(points + seen.shift)
    points, normals = outlines.points, outlines.normals
    lengths = outlines.lengths * seen.visible * (seen.placed.outline.lengths > 0)
    slopes = np.dstack([normals, np.ones_like(lengths)])
    for reach in (2.5, 1.5):
        off, strength = edges.nearest(points, normals, reach)
        weighted = np.swapaxes(slopes * trusted(lengths, off, strength, reach)[..., None], 1, 2)
        step = slopes @ np.linalg.solve(weighted @ slopes + np.eye(3), weighted @ off[..., None])
        points, off = points + normals * step, off - step[..., 0]
    shares = (lengths * strength * np.exp(-((off / _CLOSE_PX) ** 2))).sum(axis=1)
    shares /= lengths.sum(axis=1) + 1
    return float(shares[1:].max() - shares[0])
