"""Describes colours in terms that a shadow changes little.

A shadow scales all three channels alike, so a colour is kept as a tint, which is held to closely,
and a brightness, which is given a wide berth.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from controller.vision.geometry import Floats
from controller.vision.reading import Image

_BLACK = 30.0
"""Added to the sum of the channels, so that noise in the dark is not taken for a tint."""
OPPONENTS = np.array([[0, -0.707, 0.707], [0.816, -0.408, -0.408], [1, 1, 1]], np.float32)
_NOISE = 1.2
"""A camera's noise, in grey levels."""
_SHADE = 0.65
"""How much darker than when taught a surface may be in a shadow, as a logarithm."""
UNLIKE = 4.5
"""A colour that is this many deviations from a surface's is not that surface's."""
_LEVELS, _LEVEL = np.linspace(np.log(_BLACK), np.log(2000), 256, retstep=True)
"""The brightnesses that are told apart, up to that of white once a dim light has been undone."""
_ROUNDING = 0.01
"""Keeps a squared distance above zero."""


def tones(image: Image, gains: Floats | float = 1.0) -> Floats:
    """Returns each pixel's two tints and log brightness, with each channel's gain undone.

    The result is 3 x rows x columns.
    """
    smooth = cv2.boxFilter(image, cv2.CV_32F, (3, 3))
    found = (OPPONENTS / np.asarray(gains, np.float32)) @ smooth.reshape(-1, 3).T
    found[2] += _BLACK
    found[:2] /= found[2]
    np.log(found[2], out=found[2])
    return np.asarray(found.reshape(3, *image.shape[:2]))


def change(now: Floats, before: Floats) -> Floats:
    """Returns by how many deviations two pictures' tones differ."""
    spread = 0.015 + 0.1 * np.sqrt(before[0] ** 2 + before[1] ** 2) + 2 * _NOISE * np.exp(-now[2])
    first, second, lighter = now - before
    return np.asarray(np.sqrt((first**2 + second**2) / spread**2 + _unlit(lighter, -lighter) ** 2))


def _unlit(lighter: Floats, darker: Floats) -> Floats:
    """Returns by how many deviations a brightness is beyond its range. Shadows are common."""
    mild = np.maximum(5 * lighter, 2.5 * darker)
    return np.asarray(np.maximum(mild, 10 * darker - 7.5 * _SHADE))


@dataclass(frozen=True)
class Swatch:
    """The look of one surface."""

    tint: Floats
    whitening: Floats
    """2 x 2, from a difference in tint to deviations."""
    darkest: float
    brightest: float

    @classmethod
    def of(cls, samples: Floats) -> Self:
        """Makes a swatch from 3 x N tones, a few of which may belong to something else."""
        tint = np.median(samples[:2], axis=1)
        off = samples[:2] - tint[:, None]
        apart = np.hypot(*off)
        usual = off[:, apart <= np.quantile(apart, 0.8)]
        darkest, middle, brightest = np.quantile(samples[2], [0.1, 0.5, 0.9])
        # Gloss and shade move a tint to and from grey far more than round the colour wheel.
        slack = 0.008 + 0.04 * np.hypot(*tint) + _NOISE / np.exp(middle)
        spread = usual @ usual.T / usual.shape[1] + slack**2 * np.eye(2)
        spread += 0.11**2 * np.outer(tint, tint)
        whitening = np.linalg.inv(np.linalg.cholesky(spread))
        return cls(
            tint.astype(np.float32), whitening.astype(np.float32), float(darkest), float(brightest)
        )


def disk_swatches(samples: Sequence[Floats]) -> tuple[Swatch, ...]:
    """Returns each disk's swatch, allowing that its top may be brighter than its wall.

    In a tower, only disk 1 shows by how much.
    """
    swatches = [Swatch.of(each) for each in samples]
    span = swatches[0].brightest - swatches[0].darkest
    return tuple(replace(s, brightest=max(s.brightest, s.darkest + span)) for s in swatches)


@dataclass(frozen=True)
class Palette:
    """The colours of the disks, the board and the pegs."""

    disks: tuple[Swatch, ...]
    board: Swatch
    peg: Swatch

    def distances(self, seen: Floats, empty: Floats | None = None) -> Floats:
        """Returns how unlike some tones are to each disk, then to the peg, and last to the ground.

        The ground is the board, or whatever the `empty` scene has in that place.
        """
        first, second, brightness = seen.reshape(3, -1)
        terms = np.stack([first * first, first * second, second * second, first, second])
        levels = cv2.convertScaleAbs(brightness[None], None, 1 / _LEVEL, -_LEVELS[0] / _LEVEL)
        factors, by_level = self._tables
        found = factors @ terms
        for row, table in zip(found, by_level, strict=True):
            row += cv2.LUT(levels, table)[0]
        found = np.sqrt(found, out=found).reshape(-1, *seen.shape[1:])
        if empty is not None:
            np.minimum(found[-1], change(seen, empty), out=found[-1])
        return np.asarray(found)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        """Each swatch's squared distance, as a polynomial in the tints and a table of brightness.

        In that form one product of matrices serves all the swatches.
        """
        factors, by_level = [], []
        for each in (*self.disks, self.peg, self.board):
            form = each.whitening.T @ each.whitening
            factors.append([form[0, 0], 2 * form[0, 1], form[1, 1], *(-2 * form @ each.tint)])
            unlit = _unlit(_LEVELS - each.brightest, each.darkest - _LEVELS).clip(0)
            by_level.append(unlit**2 + each.tint @ form @ each.tint + _ROUNDING)
        return np.array(factors, np.float32), np.array(by_level, np.float32)


def matches(distances: Floats, colourless: ArrayLike = False) -> Floats:
    """Returns disks x pixels: how well each pixel's colour suits each disk, from 0 to 1.

    It suits a disk if it is like that disk, and not much more like anything else.

    A `colourless` disk is given more room, since whatever is more like it may be the same wood.
    """
    best = np.clip(np.minimum(distances[:-2].min(axis=0), distances[-1]), 1.2, UNLIKE - 1)
    room = np.where(colourless, 3, 1.5).astype(np.float32).reshape(-1, 1, 1)
    suits = best - distances[:-2]
    suits += room
    return np.asarray(suits.clip(0, 1, out=suits))
