"""Finds where a picture has edges, and which way they run.

An edge counts by how far it stands out from its surroundings and from the noise, not by its
contrast: the crease between two wooden disks is worth nearly as much as red against blue.
"""

from functools import cached_property

import cv2
import numpy as np

from controller.vision.geometry import Floats, Ints
from controller.vision.reading import Image

DIRECTIONS = 12

_SMOOTHING = np.convolve([0.24, 0.52, 0.24], [1, 2, 1]).astype(np.float32)
_SLOPE = np.convolve([0.24, 0.52, 0.24], [-1, 0, 1]).astype(np.float32)
_ANGLE = np.arange(256) * np.pi / 256
_AGREEMENT = [
    np.rint(255 * np.cos(_ANGLE - way * np.pi / DIRECTIONS) ** 14).astype(np.uint8)
    for way in range(DIRECTIONS)
]
_NORMALS = [
    np.array([[np.cos(angle), np.sin(angle)]])
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS
]


def direction_of(normals: Floats, step: Ints | int = 0) -> Ints:
    """Returns which map holds the edges with these normals.

    A `step` of 1 or -1 asks for only those that get lighter or darker along the normal, and needs
    signed maps.
    """
    turns = np.arctan2(normals[..., 1], normals[..., 0]) * (DIRECTIONS / np.pi)
    way = (turns + (2 * DIRECTIONS + 0.5)).astype(np.intp)
    if not np.count_nonzero(step):
        return np.asarray(way % DIRECTIONS)
    signed = DIRECTIONS + (way + DIRECTIONS * (step < 0)) % (2 * DIRECTIONS)
    return np.where(step, signed, way % DIRECTIONS)


def trusted(weights: Floats, off: Floats, strength: Floats, reach: float) -> Floats:
    """Returns weights for fitting to what `Edges.nearest` found. Faint or far edges count less."""
    return np.asarray(weights * strength**2 / (1 + (2 * off / reach) ** 2))


class Edges:
    """The edges of one picture, as a map for each direction."""

    def __init__(self, image: Image, faintest: float = 9.0, *, signed: bool = False) -> None:
        """Finds the edges. `faintest` earns half marks, and 9 is a step of about 3 grey levels."""
        dx, dy = (
            cv2.sepFilter2D(image, cv2.CV_32F, *kernels)
            for kernels in ((_SLOPE, _SMOOTHING), (_SMOOTHING, _SLOPE))
        )
        mean = np.full((1, 3), 1 / 3, np.float32)
        xx, yy, xy = (cv2.transform(a * b, mean) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
        energy, twice = cv2.cartToPolar(xx - yy, 2 * xy)
        self.contrast: Floats = np.sqrt(energy)
        self.angle: Floats = np.asarray(twice / 2, np.float32)
        """The direction of the edge's normal at each pixel, from 0 to pi."""

        sample = np.sort(self.contrast[::5, ::5], None)
        noise = float(sample[len(sample) // 4])
        floor = max(faintest, 2.5 * noise)
        crest = np.asarray(cv2.dilate(self.contrast, np.ones((3, 3), np.uint8))) + 1e-3
        self.strength: Floats = self.contrast / crest * energy / (crest**2 + floor**2)
        strength = (self.strength * 255).astype(np.uint8)
        angle = (self.angle * (255.9 / np.pi)).astype(np.uint8)
        self.maps: Image = np.empty((DIRECTIONS, *angle.shape), np.uint8)
        """Directions x rows x columns, from 0 to 255."""
        for table, each in zip(_AGREEMENT, self.maps, strict=True):
            cv2.multiply(cv2.LUT(angle, table), strength, each, 1 / 255)
        if signed:
            rise = cv2.merge([cv2.transform(dx, mean), cv2.transform(dy, mean)])
            lighter = self.maps * np.stack([cv2.transform(rise, way) > 0 for way in _NORMALS])
            self.maps = np.concatenate([self.maps, lighter, self.maps - lighter])

    @cached_property
    def widened(self) -> Image:
        """The maps, for looking up at points that may be a pixel out."""
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        return np.asarray(cv2.dilate(self.maps.reshape(-1, self.maps.shape[2]), cross), np.uint8)

    def across(
        self, points: Floats, normals: Floats, offsets: Floats, step: Ints | int = 0
    ) -> Floats:
        """Returns the strength, 0 to 1, of edges with these normals at `offsets` from each point."""
        _, height, width = self.maps.shape
        x = points[..., :1] + normals[..., :1] * offsets
        y = points[..., 1:] + normals[..., 1:] * offsets
        x = np.where((y < 0) | (y > height - 1), -9, x)
        y = y + direction_of(normals, step)[..., None] * height
        x32, y32 = (values.reshape(-1, len(offsets)).astype(np.float32) for values in (x, y))
        found = cv2.remap(self.maps.reshape(-1, width), x32, y32, cv2.INTER_LINEAR)
        return np.asarray(found, np.float32).reshape(x.shape) / 255

    def nearest(
        self, points: Floats, normals: Floats, reach: float, step: Ints | int = 0
    ) -> tuple[Floats, Floats]:
        """Returns how far along each normal the likeliest edge within `reach` is, and its strength."""
        offsets = np.arange(-np.ceil(reach) - 1, np.ceil(reach) + 2)
        profile = self.across(points, normals, offsets, step).reshape(-1, len(offsets))
        liking = profile * np.exp(-0.5 * (offsets / reach) ** 2)
        inner = profile[:, 1:-1]
        crests = (inner >= profile[:, :-2]) & (inner >= profile[:, 2:])
        best = (liking[:, 1:-1] * crests).argmax(axis=1)
        each = np.arange(len(best))
        before, peak, after = (profile[each, best + index] for index in range(3))
        between = (after - before) / (before + peak + after + 1e-3)
        off, strength = offsets[best + 1] + between, peak * crests[each, best]
        return off.reshape(points.shape[:-1]), strength.reshape(points.shape[:-1])
