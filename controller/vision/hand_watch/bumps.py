"""Finds how the empty scene has shifted in the picture after a bump to the camera."""

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from controller.vision.hand_watch.comparison import Levels, padded
from controller.vision.hand_watch.masks import Mask, grown

_LEAST_LIKENESS, _LEAST_GAIN = 0.45, 0.08
"""The correlation that a shift must reach, and by how much it must improve on no shift."""
_ALIGNED_LIKENESS = 0.8
"""Below this, a picture that has not slid may still have turned about its middle."""
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)


@dataclass(frozen=True)
class Shift:
    """A motion of the whole picture."""

    motion: Levels
    """The homography from the picture's pixels to the scene's."""

    def applied_to(self, image: Levels, beyond: int = cv2.BORDER_REPLICATE) -> Levels:
        """Returns a picture of the scene, or a map of it, as the camera would now show it."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(image, self.motion, image.shape[1::-1], None, flags, beyond)

    def unseen(self, shape: tuple[int, ...]) -> Mask:
        """Returns the strip of the picture that has only just come into view."""
        return grown(self.applied_to(np.ones(shape[:2], np.uint8), cv2.BORDER_CONSTANT) == 0, 1)


def find_shift(picture: Levels, scene: Levels, usable: Mask) -> Shift | None:
    """Lines the scene up with the picture. Return None if that does not make them more alike."""
    before, now = _local_contrast(scene), _local_contrast(picture)
    # The arm is faded out, since its motion would be taken for the scene's.
    weights = cv2.blur(usable.astype(np.float32), (9, 9))
    motion = np.eye(3, dtype=np.float32)
    motion[:2, 2] = _best_slide_px(before * weights, now * weights)
    likeness = _likeness(before, now, usable)
    if likeness > _ALIGNED_LIKENESS and not motion[:2, 2].any():
        return None
    shifts = [Shift(motion.copy())]
    with suppress(cv2.error):  # This is how OpenCV says that the search has lost its way.
        mask = usable.view(np.uint8)
        shifts.append(
            Shift(
                cv2.findTransformECC(now, before, motion, cv2.MOTION_HOMOGRAPHY, _STOP, mask, 3)[1]
            )
        )
    scores = [_likeness(shift.applied_to(before), now, usable) for shift in shifts]
    best = int(np.argmax(scores))
    return shifts[best] if scores[best] > max(likeness + _LEAST_GAIN, _LEAST_LIKENESS) else None


def _local_contrast(levels: Levels) -> Levels:
    """Returns a grey picture that looks the same in any light."""
    grey = cv2.cvtColor(levels, cv2.COLOR_BGR2GRAY)
    grey = np.log(cv2.GaussianBlur(grey, (0, 0), 1.0) + 0.2 * float(grey.mean()) + 1)
    return np.asarray(np.clip(grey - cv2.blur(grey, (13, 13)), -0.2, 0.2))


def _best_slide_px(before: Levels, now: Levels) -> tuple[float, float]:
    """Returns the offset from the picture to the scene at which the two correlate best."""
    reach_px = 20
    wider = padded(before, reach_px, cv2.BORDER_CONSTANT)
    x, y = cv2.minMaxLoc(cv2.matchTemplate(wider, now, cv2.TM_CCORR))[3]
    return x - reach_px, y - reach_px


def _likeness(before: Levels, now: Levels, usable: Mask) -> float:
    first, second = before[usable], now[usable]
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
