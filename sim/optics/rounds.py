"""Finds where rays meet rings and pegs, four rays to the pixel. The caller lights them."""

import itertools
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.optics.outlines import peg_radius_mm
from sim.optics.rays import Rays, unit_clip
from sim.optics.view import Field, View
from sim.scene import Peg, Ring

Vector: TypeAlias = NDArray[np.float64]
Fields: TypeAlias = tuple[Field, Field, Field]

_TAPER_SLICES = 16


@dataclass(frozen=True)
class Hits:
    """Where each ray meets one shape, and which way the surface faces there."""

    hit: NDArray[np.bool_]
    depth_mm: Field
    """How far along each ray the surface is. It is 1 where the ray missed."""
    normal: Fields
    """The surface's normal, of any length, in the shape's own frame."""
    turn: Vector
    place_mm: Vector
    openness: Field | float = 1.0
    """The share of the room's light that gets there. Little gets down a hole."""


def ring_hits(ring: Ring, view: View, rays: Rays, bevel_mm: float) -> Hits:
    turn, centre_mm = ring.pose[:3, :3], ring.pose[:3, 3]
    trace = _Trace(view, rays, turn, centre_mm)
    outer_mm, inner_mm, half_mm = ring.diameter_mm / 2, ring.hole_mm / 2, ring.thickness_mm / 2
    outer_mm, inner_mm, half_mm = float(outer_mm), float(inner_mm), float(half_mm)
    enter, leave = trace.cylinder(outer_mm, -half_mm, half_mm)
    hole_enter, hole_leave = trace.tube(inner_mm)
    enter = np.where((hole_enter < enter) & (enter < hole_leave), hole_leave, enter)
    hit = (enter < leave) & (enter > 0)
    enter = np.where(hit, enter, np.float32(1))
    x, y, z = trace.at(enter)

    bevel_mm = min(bevel_mm, half_mm / 2, (outer_mm - inner_mm) / 3)
    radius = np.sqrt(x * x + y * y) + 1e-6
    rim = unit_clip((radius - (outer_mm - bevel_mm)) / bevel_mm)
    bore = unit_clip((inner_mm + bevel_mm - radius) / bevel_mm)
    face = unit_clip((np.abs(z) - (half_mm - bevel_mm)) / bevel_mm)
    outward = (rim - bore) / radius
    openness = 1 - 0.4 * bore * unit_clip(0.7 - z * float(turn[2, 2] * 0.6 / half_mm))
    normal = (x * outward, y * outward, np.copysign(face, z))
    return Hits(hit, enter, normal, turn, centre_mm, openness)


def peg_hits(peg: Peg, view: View, rays: Rays) -> Hits:
    turn, foot_mm = np.eye(3), np.array(peg.foot_mm, float)
    trace = _Trace(view, rays, turn, foot_mm)
    shoulder_mm = peg.length_mm - peg.taper_mm
    slices = _TAPER_SLICES if peg.taper_mm else 0
    heights_mm = [0.0, *np.linspace(shoulder_mm, peg.length_mm, slices + 1).tolist()]
    first = np.full_like(trace.closest, np.inf)
    rise = np.zeros_like(first)
    for low_mm, high_mm in itertools.pairwise(heights_mm):
        radius_mm = peg_radius_mm(peg, (low_mm + high_mm) / 2)
        enter, leave = trace.cylinder(radius_mm, low_mm, high_mm)
        sooner = (enter < leave) & (enter > 0) & (enter < first)
        first[sooner] = enter[sooner]
        narrowing_mm = peg_radius_mm(peg, low_mm) - peg_radius_mm(peg, high_mm)
        rise[sooner] = radius_mm * narrowing_mm / max(high_mm - low_mm, 1e-6)
    hit = np.isfinite(first)
    first[~hit] = 1
    x, y, z = trace.at(first)
    rise[z > peg.length_mm - 0.01] = 100 * peg.diameter_mm
    return Hits(hit, first, (x, y, rise), turn, foot_mm)


class _Trace:
    """Rays in a round shape's own frame, whose axis is z."""

    def __init__(self, view: View, rays: Rays, turn: Vector, origin_mm: Vector) -> None:
        self._eye_mm: list[float] = ((np.array(view.eye_mm, float) - origin_mm) @ turn).tolist()
        fine = rays.doubled()
        x, y, z = (fine.linear(direction) for direction in (view.axes @ turn).T)
        # The nudge keeps rays exactly along or across the axis from dividing by zero.
        x, y, z = self._directions = x + 1.1e-9, y, z + 1.1e-9
        self._inverse = 1 / (x * x + y * y)
        self.closest: Field = (x * -self._eye_mm[0] - y * self._eye_mm[1]) * self._inverse
        self._miss2 = (x * self._eye_mm[1] - y * self._eye_mm[0]) ** 2 * self._inverse
        self._per_height = 1 / z

    def at(self, t: Field) -> Fields:
        x, y, z = (t * d + mm for d, mm in zip(self._directions, self._eye_mm, strict=True))
        return x, y, z

    def tube(self, radius_mm: float) -> tuple[Field, Field]:
        """Gives where each ray enters and leaves an endless cylinder: the same place, if it misses."""
        half = np.sqrt(np.maximum(radius_mm**2 - self._miss2, 0) * self._inverse)
        return self.closest - half, self.closest + half

    def cylinder(self, radius_mm: float, low_mm: float, high_mm: float) -> tuple[Field, Field]:
        enter, leave = self.tube(radius_mm)
        low, high = (self._per_height * (mm - self._eye_mm[2]) for mm in (low_mm, high_mm))
        return np.maximum(enter, np.minimum(low, high)), np.minimum(leave, np.maximum(low, high))
