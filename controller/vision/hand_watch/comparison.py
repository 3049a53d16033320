"""Compares a picture with the empty scene, and tells things from changes of light.

Light multiplies what is there. It keeps a surface's tint, and a shadow from afar has a soft rim.
A thing has an outline: a sharp edge that the scene lacks. No colour is expected of it.
All sizes are in pixels of a thumbnail, and all differences are of natural logarithms, so that
0.1 is about a tenth.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from controller.vision.hand_watch.masks import Mask, area, grown, square, without_specks

Levels: TypeAlias = NDArray[Any]
"""A float32 for each pixel, or for each of its colours."""

_FLOOR_SHARE, _LEAST_FLOOR = 0.12, 6.0
"""A share of the mean grey level is added before taking logarithms, to keep noise in the dark small."""
_BLACK_SHARE = 0.25
_LEAST_BRIGHTENING = 0.1
_LEAST_GAP = 0.05
"""The difference, as a share of the level, below which a picture needs no closer look."""
_LEAST_UNCHANGED_SHARE = 0.15
"""If this much of the picture is as bright as before, the light has not changed."""
_LEAST_TINT = 0.03
_DEEPEST_SHADOW = 1.2
LEAST_SHADOW_TINT, MOST_SHADOW_TINT = 0.04, 0.25
"""How much a shadow may change the tint, for each unit by which it darkens."""
_NEARBY_PX = 8
"""How far a bump may move the board, or near things against far ones."""
_PATCH_REACH_PX, _SAMPLES = 4, 12
_SLID_ERROR = 0.15
"""A patch has slid if moving the scene under it leaves only this share of the squared error."""
_OUTLINED_PX = 5
"""A change that could be a shadow still counts this close to a sharp edge."""
_LEAST_EDGE = 0.06
_NEW_EDGE = 1.6
"""Light and a trembling camera can make an old edge nearly this many times stronger."""
_STRONGER = 1.4
_SHARP_SHARE = 0.5
"""An edge is sharp if this share of the step across 9 pixels falls within 3."""
_SAME_PATTERN = 0.8
"""The correlation above which the scene's pattern is taken to show still."""
_LEAST_PATTERN = 0.02
_HIDDEN_PATTERN = 0.3
"""A pattern is hidden if less than this share of its contrast is left."""
_MEAN = np.full((1, 3), 1 / 3, np.float32)
_OPPONENTS = np.array([[-0.5, 0, 0.5], [-0.29, 0.58, -0.29]], np.float32)


def exposure_gains(
    picture: Levels, scene: Levels, usable: Mask, last: Levels | None = None
) -> Levels:
    """Returns by how much blue, green and red have grown brighter over most of the picture."""
    now, before = (each[2::6, 2::6][usable[2::6, 2::6]] for each in (picture, scene))
    if len(before) < 30:
        now, before = (each[2::6, 2::6].reshape(-1, 3) for each in (picture, scene))
    ratios = (now + 1) / (before + 1)
    # Black and burnt-out pixels say nothing about the light.
    telling = (before.min(axis=1) > _BLACK_SHARE * before.mean()) & (
        np.maximum(now, before).max(axis=1) < 250
    )
    ratios = ratios[telling] if telling.sum() >= 30 else ratios
    gains: Levels = np.sort(ratios, axis=0)[len(ratios) // 2]
    if last is not None and np.abs(gains / last - 1).max() > 2 * _LEAST_BRIGHTENING:
        # A hand that fills most of the picture must not pass for a change of light.
        unchanged = np.abs(ratios / last - 1).max(axis=1) < _LEAST_BRIGHTENING
        if unchanged.mean() > _LEAST_UNCHANGED_SHARE:
            return last
    return gains


@dataclass
class Comparison:
    """A picture and the scene, with masks of the ways in which they differ.

    Each mask is worked out only when it is asked for, since most pictures need just the first.
    """

    picture: Levels
    scene: Levels
    gains: Levels
    shadow_tint: float | None
    """How tinted our arm's shadow is, if that may have moved. It alone is near enough to be sharp."""

    def may_have_changed(self, where: Mask) -> bool:
        """Says, at a small part of the cost of `changed`, whether anything there looks different."""
        gaps = cv2.subtract(self.picture, self._lit_scene)
        gap = cv2.transform(np.abs(cv2.blur(gaps, (3, 3))), _MEAN)
        level = cv2.transform(self._lit_scene, _MEAN)
        return area((gap > _LEAST_GAP * (level + self._floor)) & where) > 9

    @cached_property
    def changed(self) -> Mask:
        """The pixels that differ at all, whether by a thing or by a shadow."""
        differs = (np.abs(self._brightening) > _LEAST_BRIGHTENING) | (self._tint > self._least_tint)
        return without_specks(differs, 3)

    @cached_property
    def unlike_shadow(self) -> Mask:
        """The changed pixels that no shadow, coming or going, would explain."""
        slope, depth = self.shadow_tint or MOST_SHADOW_TINT, np.abs(self._brightening)
        unlike = (self._tint > self._least_tint + slope * depth) | (depth > _DEEPEST_SHADOW)
        return np.asarray(self.changed & (unlike | self._pattern[1]))

    @cached_property
    def covered(self) -> Mask:
        """The changed pixels, except where the scene's pattern shows or the arm's shadow may lie."""
        if self.shadow_tint is None:
            outlined = self.changed & grown(without_specks(self.new_edges, 2), _OUTLINED_PX)
        else:
            outlined = self.changed & (self._brightening > _LEAST_BRIGHTENING)
        return without_specks((self.unlike_shadow | outlined) & ~self._pattern[0], 3)

    @cached_property
    def recoloured(self) -> Mask:
        """The pixels whose tint is far from the scene's. They show a hand that motion has blurred."""
        return np.asarray(
            self._tint > 2 * self._least_tint + MOST_SHADOW_TINT * np.abs(self._brightening)
        )

    @cached_property
    def new_edges(self) -> Mask:
        """The sharp edges that the picture has and the scene lacks."""
        now, before = self.edge_strengths
        return np.asarray(self.sharp_steps & (now > _NEW_EDGE * before + _LEAST_EDGE / 2))

    @cached_property
    def sharp_steps(self) -> Mask:
        """Where the difference between the two changes abruptly."""
        difference = cv2.subtract(*self._smooth_logs)
        near, far = _spread(difference, 3), _spread(difference, 9)
        return np.asarray((near > _LEAST_EDGE + 1.5 * self._noise) & (near > _SHARP_SHARE * far))

    @cached_property
    def edge_strengths(self) -> tuple[Levels, Levels]:
        """The contrast round each pixel, in the picture and in the scene."""
        return _spread(self._smooth_logs[0], 3), _spread(self._smooth_logs[1], 3)

    @cached_property
    def own_edges(self) -> tuple[Mask, Mask]:
        """Where the picture has much more contrast than the scene close by, and the reverse."""
        now, before = (cv2.dilate(each, square(3)) for each in self.edge_strengths)
        return now > _STRONGER * before, before > _STRONGER * now

    @cached_property
    def black(self) -> Mask:
        """Where both are so dark that a black sleeve would not show."""
        brightest = cv2.transform(cv2.max(self.picture, self._lit_scene), _MEAN)
        return without_specks(brightest < _BLACK_SHARE * self._mean_level, 3)

    def shadow_tints(self, where: Mask) -> Levels:
        """Returns the tint for each unit of depth, at each pixel there that may lie in a new shadow."""
        shaded = where & (self._brightening < -2 * _LEAST_BRIGHTENING)
        shaded = without_specks(shaded & (self._brightening > -_DEEPEST_SHADOW), 3)
        return np.asarray((self._least_tint - self._tint)[shaded] / self._brightening[shaded])

    def found_nearby(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Mask:
        """Says of each of these pixels whether it looks like some part of the scene close by."""
        now, before = self._smooth_logs
        wider = padded(before, _NEARBY_PX)
        offsets = np.arange(0, 2 * _NEARBY_PX + 1, 2)
        nearby = wider[rows[:, None, None] + offsets[:, None], columns[:, None, None] + offsets]
        gaps = np.abs(nearby - now[rows, columns][:, None, None])
        widest = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
        return np.asarray(
            widest.min(axis=(1, 2)) < _LEAST_BRIGHTENING * 2 / 3 + self._noise[rows, columns]
        )

    def share_slid(self, where: Mask) -> float:
        """Returns the share of these pixels round which the scene, moved a little, fits far better."""
        rows, columns = np.nonzero(where)
        step, reach_px = len(rows) // _SAMPLES + 1, _PATCH_REACH_PX + _NEARBY_PX
        now, before = (padded(each, reach_px) for each in self._smooth_logs)
        inner = np.s_[_NEARBY_PX:-_NEARBY_PX, _NEARBY_PX:-_NEARBY_PX]
        fits = []
        for row, column in zip(rows[::step], columns[::step], strict=True):
            around = np.s_[row : row + 2 * reach_px + 1, column : column + 2 * reach_px + 1]
            errors = cv2.matchTemplate(before[around], now[around][inner], cv2.TM_SQDIFF)
            fits.append(errors.min() < _SLID_ERROR * errors[_NEARBY_PX, _NEARBY_PX])
        return float(np.mean(fits))

    @cached_property
    def _smooth_logs(self) -> tuple[Levels, Levels]:
        return cv2.GaussianBlur(self._log_picture, (3, 3), 0), cv2.GaussianBlur(
            self._log_scene, (3, 3), 0
        )

    @cached_property
    def _pattern(self) -> tuple[Mask, Mask]:
        """Where the scene's pattern still shows, as it does in a shadow, and where it is hidden."""
        now, before = (cv2.transform(each, _MEAN) for each in (self._log_picture, self._log_scene))
        now, before = now - cv2.blur(now, (5, 5)), before - cv2.blur(before, (5, 5))
        both, now_power, before_power = (
            cv2.blur(product, (5, 5)) for product in (now * before, now * now, before * before)
        )
        is_patterned = before_power > (_LEAST_PATTERN + self._noise) ** 2
        is_kept = both > _SAME_PATTERN * np.sqrt(np.abs(now_power * before_power)) + 1e-4
        # One lost line is no pattern: it may be the edge of a shadow that has moved on.
        return is_kept, without_specks(is_patterned & (both < _HIDDEN_PATTERN * before_power), 9)

    @cached_property
    def _mean_level(self) -> float:
        return float(sum(cv2.mean(self._lit_scene)) / 3)

    @cached_property
    def _floor(self) -> float:
        return max(_FLOOR_SHARE * self._mean_level, _LEAST_FLOOR)

    @cached_property
    def _lit_scene(self) -> Levels:
        return np.minimum(cv2.transform(self.scene, np.diag(self.gains)), 255)

    @cached_property
    def _log_picture(self) -> Levels:
        return np.log(self.picture + self._floor)

    @cached_property
    def _log_scene(self) -> Levels:
        return np.log(self._lit_scene + self._floor)

    @cached_property
    def _brightening(self) -> Levels:
        return cv2.blur(cv2.transform(self._log_picture - self._log_scene, _MEAN), (3, 3))

    @cached_property
    def _tint(self) -> Levels:
        """How far each pixel's colour is from the scene's, once that is made as bright."""
        share = (cv2.transform(self.picture, _MEAN) + 1) / (
            cv2.transform(self._lit_scene, _MEAN) + 1
        )
        shaded = np.log(
            self._lit_scene * cv2.merge([np.asarray(share, np.float32)] * 3) + self._floor
        )
        opponents = cv2.blur(cv2.transform(self._log_picture - shaded, _OPPONENTS), (3, 3))
        return cv2.magnitude(*cv2.split(opponents))

    @cached_property
    def _noise(self) -> Levels:
        """The camera's noise at each pixel, judged by how much neighbours disagree."""
        blue, green, red = cv2.split(self.picture)
        dimmest = (cv2.min(blue, red) + green) / 2
        difference = green[::4] - self._lit_scene[::4, :, 1]
        jumps = np.abs(difference[:, 1:] - difference[:, :-1]).ravel()
        levels = np.partition(jumps, len(jumps) // 2)[len(jumps) // 2]
        return np.asarray(max(levels, 1) / (cv2.blur(dimmest, (3, 3)) + self._floor))

    @cached_property
    def _least_tint(self) -> Levels:
        return _LEAST_TINT + self._noise / 2


def padded(levels: Levels, by_px: int, border: int = cv2.BORDER_REPLICATE) -> Levels:
    """Returns the picture with a margin on every side."""
    return cv2.copyMakeBorder(levels, by_px, by_px, by_px, by_px, border)


def _spread(levels: Levels, side_px: int) -> Levels:
    """Returns the range of values in the square round each pixel, in the colour where it is widest."""
    blue, green, red = cv2.split(cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, square(side_px)))
    return cv2.max(cv2.max(blue, green), red)
