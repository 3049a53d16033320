"""Chooses a picture of the empty scene from a whole film, which may begin with a hand in view."""

from collections.abc import Sequence

import cv2
import numpy as np

from controller.vision.hand_watch.comparison import Comparison, exposure_gains
from controller.vision.hand_watch.masks import area, grown, joined, outer_contour, rim
from controller.vision.hand_watch.watch import HandWatch, Surroundings
from controller.vision.reading import Image

_SAME_SHARE, _LOCAL_SHARE = 0.02, 0.2
"""Shares of the picture that differ: when nothing has moved, and at most when a hand has."""
_BYSTANDERS_PX = 12
"""The width of the rim in which knees and elbows come and go."""
_HAND_OUTLINE_PX = 25


def emptiest(taught: Sequence[Image], samples: Sequence[Image]) -> Image:
    """Returns the taught picture or the film's thumbnail that is least likely to show a hand."""
    usual = np.median(samples, axis=0)
    size = samples[0].shape[1::-1]
    fitted = [
        np.asarray(cv2.resize(each, size, interpolation=cv2.INTER_AREA), np.uint8)
        for each in taught
    ]

    def fullness(candidate: Image) -> tuple[int, float]:
        """Returns how many samples it shows a hand against, and then how unusual it is."""
        watches = (HandWatch(Surroundings([sample])) for sample in samples)
        hands = sum(watch.sees_intruder(candidate, 0.0) for watch in watches)
        return hands, float(np.square(candidate - usual).mean())

    chosen = min([*fitted, *samples], key=fullness)
    # A hand that lies still for most of the film wins that vote. Only its outline gives it away.
    others = [(_compared(chosen, sample), sample) for sample in samples]
    is_still = np.median([comparison.changed.mean() for comparison, _ in others]) < _SAME_SHARE
    outline_px, other = max(
        ((_outline_px(c), sample) for c, sample in others), key=lambda each: each[0]
    )
    return other if is_still and outline_px > _HAND_OUTLINE_PX else chosen


def _compared(picture: Image, scene: Image) -> Comparison:
    now, before = picture.astype(np.float32), scene.astype(np.float32)
    return Comparison(now, before, exposure_gains(now, before, np.ones(now.shape[:2], bool)), None)


def _outline_px(comparison: Comparison) -> int:
    """Returns how much more outline the picture has than the scene, round whatever reaches in."""
    changed = comparison.changed
    if changed.mean() > _LOCAL_SHARE:
        return 0
    reaching_in = joined(grown(changed, 1), rim(changed.shape, 2)) & changed
    border = outer_contour(reaching_in) & ~rim(changed.shape, _BYSTANDERS_PX)
    gained, lost = comparison.own_edges
    return area(gained & border) - area(lost & border)
