"""Holds the watch's picture of the empty scene, and keeps it up to date."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from controller.vision.hand_watch.comparison import (
    LEAST_SHADOW_TINT,
    MOST_SHADOW_TINT,
    Comparison,
    Levels,
    exposure_gains,
)
from controller.vision.hand_watch.intruders import Findings
from controller.vision.hand_watch.masks import Mask, area, grown, joined, rim
from controller.vision.reading import Image

_LEARNING_S = 10.0
"""The time constant with which the scene follows the pictures."""
_FORGETTING_RATE = 0.3
"""The share by which a thing that has been taken away fades at each search."""
_SHADOW_SAMPLE_PX2 = 500


class Scene:
    """What the camera sees when no hand is there."""

    def __init__(
        self, picture: Levels, behind_arm: Mask, shadow_tint: float = MOST_SHADOW_TINT
    ) -> None:
        self.empty = picture.copy()
        self.behind_arm = behind_arm
        """Where `empty` may show the arm, because nothing else has been seen there yet."""
        self.is_taught = False
        """Whether `empty` is a picture from another day."""
        self.held: Levels | None = None
        """While the arm holds still, a picture with the arm and its shadow in it."""
        self.unexplained: Mask | None = None
        """What reached into that picture from its rim. It may be the arm, a shadow or a hand."""
        self._at_rim: Mask | None = None
        self.shadow_tint = shadow_tint
        self.gains: Levels = np.ones(3, np.float32)
        self.covered_s = np.full(behind_arm.shape, -math.inf)
        """When each pixel last differed."""

    @classmethod
    def taught(cls, pictures: Sequence[Image], first: Levels, ignored: Mask) -> "Scene":
        """Starts from the taught picture that is most like the first live one."""

        def unlikeness(scene: Levels) -> int:
            gains = exposure_gains(first, scene, ~ignored)
            return area(Comparison(first, scene, gains, MOST_SHADOW_TINT).covered & ~ignored)

        fitted = [_fitted(picture, ignored.shape) for picture in pictures]
        scene = cls(min(fitted, key=unlikeness), np.zeros_like(ignored))
        scene.is_taught = True
        return scene

    def compare(self, picture: Levels, usable: Mask, *, has_arm: bool) -> Comparison:
        """Compares a picture with the scene, judging the light by the `usable` pixels."""
        scene = self.empty if self.held is None else self.held
        self.gains = exposure_gains(picture, scene, usable & ~self.behind_arm, self.gains)
        shadows_move = has_arm and self.held is None
        return Comparison(picture, scene, self.gains, self.shadow_tint if shadows_move else None)

    def hold(self, comparison: Comparison, at_rim: Mask | None) -> None:
        """Notes how things look now that the arm has come to a stop."""
        self.held, self.gains = comparison.picture.copy(), np.ones(3, np.float32)
        self.unexplained = grown(joined(comparison.changed, rim(self.behind_arm.shape, 2)), 2)
        self._at_rim = at_rim

    def release(self, now_s: float) -> None:
        """Forgets the held arm, which is about to move."""
        if self._at_rim is not None:  # What lay there all through the hold has not just come in.
            self.covered_s[self._at_rim] = now_s
        self.held = self.unexplained = self._at_rim = None

    def learn(
        self, comparison: Comparison, zone: Mask, findings: Findings, elapsed_s: float
    ) -> None:
        """Moves a little towards a picture in which there is no intruder."""
        # The scene keeps its own exposure, and a dim picture is too noisy to teach it much.
        levelled = cv2.transform(comparison.picture, np.diag(1 / comparison.gains))
        rate = elapsed_s / _LEARNING_S * min(float(comparison.gains.mean()), 1.0) ** 2
        clear = np.ones_like(zone) if findings.at_rim is None else ~findings.at_rim
        scene = self.held
        if scene is None:
            scene, clear = self.empty, clear & ~zone
            cv2.copyTo(levelled, (self.behind_arm & ~zone).view(np.uint8), scene)
            self.behind_arm = self.behind_arm & zone
        cv2.accumulateWeighted(levelled, scene, rate, clear.view(np.uint8))
        if findings.vacated is not None:
            vacated = (findings.vacated & clear).view(np.uint8)
            cv2.accumulateWeighted(levelled, scene, _FORGETTING_RATE, vacated)

    def learn_shadows(self, comparison: Comparison, where: Mask) -> None:
        """Comes to excuse only twice the tint that our arm's shadow has, in this room and camera."""
        if comparison.shadow_tint is not None and len(tints := comparison.shadow_tints(where)):
            allowed = LEAST_SHADOW_TINT + 2 * max(float(np.percentile(tints, 70)), 0.0)
            weight = min(len(tints) / _SHADOW_SAMPLE_PX2, 0.5)
            self.shadow_tint += weight * (min(allowed, MOST_SHADOW_TINT) - self.shadow_tint)


def _fitted(image: Image, shape: tuple[int, ...]) -> Levels:
    """Returns a taught picture as another mode of its camera would show it: cropped to the middle."""
    scale = max(shape[0] / image.shape[0], shape[1] / image.shape[1])
    size = round(image.shape[1] * scale), round(image.shape[0] * scale)
    top, left = (size[1] - shape[0]) // 2, (size[0] - shape[1]) // 2
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return small[top : top + shape[0], left : left + shape[1]].astype(np.float32)
