"""Finds the taught view again in a new picture, and measures how the light has changed since.

The landmarks are short pieces of edge on and around the board, so a plain board on a plain table
will do. Those nearest the pegs count most, since the board may move against its background.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from controller.vision.appearance import tones
from controller.vision.canvas import Canvas, grown, hull_mask, pixel_index, transformed
from controller.vision.edges import DIRECTIONS, Edges, direction_of, trusted
from controller.vision.geometry import BoardGeometry, Floats, Mask, homogeneous
from controller.vision.reading import Image

_SPACING_PX = 72
_FOLLOWED_PX = 30
"""The furthest shift followed, in the survey's pixels: less than half the pegs' spacing."""
_FOLLOWED_TURNS = ((0, 1), (3, 1), (-3, 1), (0, 0.94), (0, 1.06), (0, 0.88), (0, 1.12))
"""The turns in degrees, each with a zoom, from which the search starts."""
_STRIDE_PX = 2
_LANDMARKS = 260
_CELL_PX = 5
_BEST, _SURE, _ENOUGH = 0.75, 0.6, 0.42
"""The shares of the landmarks that must be found to stop searching, to be sure, and to read at all."""
_SAME_PROFILE = 0.9
"""The correlation across a landmark that has moved by well under a pixel."""
_STIFFNESS = np.diag([0.5, 0.5, 1, 1, 6, 6])
"""How strongly the fit resists a shift in x and y, a zoom, a turn, and two kinds of stretch."""


@dataclass(frozen=True)
class Alignment:
    """How a picture lines up with the taught one."""

    motion: Floats
    """3 x 3, from the taught picture's pixels to the new picture's."""
    found: float
    """The share of the landmarks that are where this motion puts them."""

    @property
    def is_sure(self) -> bool:
        """Whether so many landmarks were found that the board cannot have slid by a whole peg."""
        return self.found >= _SURE

    @property
    def holds(self) -> bool:
        """Whether enough landmarks were found to read the picture."""
        return self.found >= _ENOUGH


class Survey:
    """The board and its surroundings as they were taught, at a low resolution."""

    def __init__(self, image: Image, layout: BoardGeometry, disks_px: list[Floats]) -> None:
        pegs = np.arange(len(layout.feet))
        ends = layout.camera.project(
            np.stack([layout.feet, layout.on_axis(pegs, layout.peg_length)])
        )
        ends = np.clip(ends, 0, image.shape[1::-1])
        scale = _SPACING_PX / max(layout.spacing, 2.2 * layout.radii[-1])
        reach = np.array([-1, 1])[:, None, None] * 0.8 * _SPACING_PX / scale
        region = np.clip(ends.reshape(-1, 2) + reach, 0, image.shape[1::-1])
        self.canvas = Canvas.around(region.reshape(-1, 2), scale, margin=4)
        cut = self.canvas.cut(image)
        self.tones = tones(cut)
        self._size = image.shape[1], image.shape[0]
        disks = hull_mask(
            self.canvas.shape, *(transformed(d, self.canvas.affine) for d in disks_px)
        )
        self.scenery: Mask = grown(self.canvas.within(image), -3) & ~grown(disks, 3)
        """What the taught picture shows that is not a disk."""

        width, height = self.canvas.size
        self._thumbnail = Canvas(self.canvas.affine / 6, (width // 6, height // 6), smooth=False)
        self._light = self._thumbnail.cut(image)
        self._light_samples = np.flatnonzero(self.scenery[::6, ::6][: height // 6, : width // 6])

        ends = transformed(ends, self.canvas.affine)
        self._middle = ends[0].mean(axis=0)
        self._row = (ends[0, -1] - ends[0, 0]) / np.linalg.norm(ends[0, -1] - ends[0, 0])
        self._points, self._normals, self._weights = _landmarks(Edges(cut), self.scenery, ends)
        x, y = ((self._points - self._middle) / _SPACING_PX).T
        nx, ny = self._normals.T
        self._slopes = np.column_stack(
            [nx, ny, nx * x + ny * y, ny * x - nx * y, nx * x - ny * y, nx * y + ny * x]
        )
        self._taught_profiles = self._profiles(cut)
        per_px = self._profiles(cut, -0.5) - self._profiles(cut, 0.5)
        self._px_per_change = per_px / ((per_px**2).sum(axis=1, keepdims=True) + 1e-6)

    def align(self, image: Image) -> Alignment:
        """Finds how the taught picture has moved to give this one."""
        best = Alignment(np.eye(3), 0.0)
        to_canvas = homogeneous(self.canvas.affine)
        for framing in self._framings(image):
            cut = self.canvas.cut(image, framing)
            # A fixed camera has seldom moved at all, and then there is nothing to search for.
            motion, found = self._barely_moved(cut)
            if found >= _BEST:
                return Alignment(framing @ np.linalg.inv(to_canvas) @ motion @ to_canvas, found)
            edges = Edges(cut)
            for start in self._starts(edges):
                motion, found = self._settled(edges, start)
                if found > best.found + 0.03:
                    best = Alignment(framing @ np.linalg.inv(to_canvas) @ motion @ to_canvas, found)
                # Boards have many parallel edges, so a large shift must be well borne out.
                has_stayed = (
                    np.hypot(*(transformed(self._middle, motion) - self._middle)) < _CELL_PX
                )
                if found >= (_SURE if has_stayed else _BEST):
                    return best
        return best

    def is_partly_in(self, image: Image, motion: Floats) -> bool:
        """Says whether one end of the board is in place, so that the rest must be hidden."""
        edges = Edges(self.canvas.cut(image, motion))
        off, strength = edges.nearest(self._points, self._normals, 2.5)
        there = (strength > 0.35) & (np.abs(off) < 3)
        along = (self._points - self._middle) @ self._row
        for end in (along < np.quantile(along, 0.25), along > np.quantile(along, 0.75)):
            # Edges along the row are still there when the board has slid that way.
            across = end & (np.abs(self._normals @ self._row) > 0.5)
            if across.sum() >= 5 and min(there[end].mean(), there[across].mean()) > _SURE:
                return True
        return False

    def is_elsewhere_in(self, image: Image) -> bool:
        """Says whether the board shows anywhere in the picture, however far from its place."""
        scale = self.canvas.scale * self._size[1] / image.shape[0]
        whole = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        edges = Edges(np.asarray(whole, np.uint8))
        reach = min(max(whole.shape) // 2 + _SPACING_PX, 300)
        centred = np.eye(3)
        centred[:2, 2] = np.array(whole.shape[1::-1]) / 2 - self._middle
        motion = self._slid(_windows(edges, reach), centred)
        for _ in range(4):
            motion, found = self._settled(edges, motion)
        # So large a turn of the camera bends the picture more than an affine map can follow.
        return found >= 0.8 * _ENOUGH

    def gains(self, image: Image, motion: Floats) -> Floats:
        """Returns how much brighter blue, green and red are than when the board was taught."""
        both = np.concatenate([self._light, self._thumbnail.cut(image, motion)], axis=-1)
        both = both.reshape(-1, 6).T.take(self._light_samples, axis=1)
        usable = both.compress(((both > 12) & (both < 250)).all(axis=0), axis=1)
        logs = np.log(np.maximum(usable if usable.shape[1] > 50 else both, 1), dtype=np.float32)
        change = logs[3:] - logs[:3]
        overall = change.mean(axis=0)
        medians = np.sort(np.vstack([change - overall, overall]))[:, len(overall) // 2]
        return np.asarray(np.exp(medians[:3] + medians[3]))

    def _framings(self, image: Image) -> list[Floats]:
        """Returns the likely motions onto a picture of another size.

        A camera's other modes keep the middle, and either the height or the width.
        """
        size, taught = np.array(image.shape[1::-1]), np.array(self._size)
        found = []
        for zoom in sorted(set((size / taught).round(3)), key=lambda zoom: abs(zoom - 1)):
            found.append(np.diag([zoom, zoom, 1.0]))
            found[-1][:2, 2] = (size - 1) / 2 - zoom * (taught - 1) / 2
        return found

    def _starts(self, edges: Edges) -> Iterator[Floats]:
        windows = _windows(edges, _FOLLOWED_PX)
        for degrees, zoom in _FOLLOWED_TURNS:
            turn = cv2.getRotationMatrix2D(tuple(self._middle), degrees, zoom)
            yield self._slid(windows, homogeneous(np.asarray(turn, float)))
        yield np.eye(3)

    def _slid(self, windows: Image, motion: Floats) -> Floats:
        """Returns the motion, followed by whichever shift brings most landmarks onto edges."""
        at = pixel_index(windows.shape[1:3], transformed(self._points, motion))
        under = windows[..., ::_STRIDE_PX, ::_STRIDE_PX][direction_of(self._normals), *at]
        votes = np.tensordot(self._weights.astype(np.float32), under, axes=1)
        row, column = np.unravel_index(votes.argmax(), votes.shape)
        slid = motion.copy()
        slid[:2, 2] += np.array([column, row]) * _STRIDE_PX - windows.shape[-1] // 2
        return slid

    def _settled(self, edges: Edges, motion: Floats) -> tuple[Floats, float]:
        """Draws the landmarks onto their nearest edges, by an affine map that is nearly rigid."""
        for reach in (3.0, 1.5, 1.0):
            off, strength = edges.nearest(transformed(self._points, motion), self._normals, reach)
            motion = motion + self._step(off, trusted(self._weights, off, strength, reach))
        there = (strength > 0.35) & (np.abs(off) < 1.2)
        return motion, self._share(there)

    def _barely_moved(self, cut: Image) -> tuple[Floats, float]:
        """Returns the motion and the share found, if the landmarks are within a pixel of home.

        It compares the colours across each landmark with the taught ones, which is much quicker
        than finding every edge in the picture.
        """
        profiles = self._profiles(cut)
        off = ((profiles - self._taught_profiles) * self._px_per_change).sum(axis=1)
        there = (profiles * self._taught_profiles).sum(axis=1) > _SAME_PROFILE
        return np.eye(3) + self._step(off, self._weights * there), self._share(there)

    def _profiles(self, cut: Image, outwards_px: float = 0) -> Floats:
        """Returns a unit vector for each landmark, of how the colour changes across it."""
        if not len(self._points):
            return np.empty((0, 1))
        across = np.arange(-3, 4)[:, None] + outwards_px
        at = (self._points[:, None] + self._normals[:, None] * across).astype(np.float32)
        colours = cv2.remap(cut, at[..., 0], at[..., 1], cv2.INTER_LINEAR).astype(np.float32)
        steps = (colours[:, 2:] - colours[:, :-2]).reshape(len(at), -1)
        return np.asarray(steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-6))

    def _step(self, off: Floats, weights: Floats) -> Floats:
        """Returns the change of motion that best moves each landmark by `off` along its normal."""
        weighted = self._slopes.T * weights
        dx, dy, *shape = np.linalg.solve(weighted @ self._slopes + _STIFFNESS, weighted @ off)
        zoom, turn, stretch, shear = np.array(shape) / _SPACING_PX
        step = np.array(
            [[zoom + stretch, shear - turn, dx], [shear + turn, zoom - stretch, dy], [0] * 3]
        )
        step[:, 2] -= step[:, :2] @ self._middle
        return step

    def _share(self, there: Mask) -> float:
        return float(self._weights @ there / (self._weights.sum() + 1e-6))


def _windows(edges: Edges, reach: int) -> Image:
    """Returns, for each direction and pixel, the square of edges within `reach` of it."""
    maps = np.pad(edges.widened.reshape(edges.maps.shape), ((0, 0), (reach, reach), (reach, reach)))
    return np.lib.stride_tricks.sliding_window_view(maps, (2 * reach + 1,) * 2, axis=(1, 2))


def _landmarks(edges: Edges, scenery: Mask, ends: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns the clearest piece of edge in each small cell, as points, normals and weights."""
    pegs = np.full(scenery.shape, 255, np.uint8)
    cv2.polylines(pegs, list(np.swapaxes(ends, 0, 1).astype(np.int32, order="C")), False, (0,))
    cv2.polylines(pegs, [ends[0].astype(np.int32)], False, (0,))
    closeness = 1 / (1 + (cv2.distanceTransform(pegs, cv2.DIST_L2, 3) / (0.4 * _SPACING_PX)) ** 2)
    worth = edges.strength * np.sqrt(np.minimum(edges.contrast, 100)) * closeness
    rows, columns = np.nonzero(scenery & (edges.strength > 0.55))
    # Long edges are the board's and the pegs'; short ones are texture and noise.
    angles = edges.angle[rows, columns]
    along = np.multiply.outer([-6, -3, 3, 6], np.column_stack([-np.sin(angles), np.cos(angles)]))
    ways = direction_of(np.column_stack([np.cos(angles), np.sin(angles)]))
    beside = edges.maps[ways, *pixel_index(scenery.shape, np.column_stack([columns, rows]) + along)]
    worth[rows, columns] *= (beside.mean(axis=0) / 160) ** 2
    # Edges that all run one way say nothing of a shift along them, so rare directions count more.
    shares = np.bincount(ways // 2, worth[rows, columns], DIRECTIONS // 2) + 1e-6
    worth[rows, columns] *= np.minimum((shares.mean() / shares) ** 0.5, 2)[ways // 2]
    order = np.argsort(-worth[rows, columns], kind="stable")
    cells = (rows // _CELL_PX * scenery.shape[1] + columns // _CELL_PX)[order]
    chosen = order[np.sort(np.unique(cells, return_index=True)[1])[:_LANDMARKS]]
    at = rows[chosen], columns[chosen]
    points = np.column_stack(at[::-1]).astype(float)
    normals = np.column_stack([np.cos(edges.angle[at]), np.sin(edges.angle[at])])
    if len(points):
        points += normals * edges.nearest(points, normals, 1.0)[0][:, None]
    return points, normals, worth[at] / 5
