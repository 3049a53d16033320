"""Notices that the board has moved in the picture, whether it was bumped or the camera was."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration import mat
from calibration.auto.detection import Sightings, sight
from calibration.auto.estimate import board_ids, drawn_corners_mm
from calibration.auto.validation import FEWEST_BOARD_MARKERS
from calibration.geometry import Vector
from controller.vision.geometry import Floats
from controller.vision.reading import Image

_MARKED_BUMP_MM = 1.0
_MAT_BUMP_MM = 2.5
"""A smaller shift does no harm with no pegs, and a person can put paper back within it."""
_UNMARKED_BUMP_CLEARANCES = 0.375
_UNCHANGED = 0.93
"""A marker that correlates so well with its old self has moved by less than a pixel."""
_UNJOLTED = 0.7


def _likeness(first: Image, second: Image, corners_px: Vector) -> float:
    """Returns the correlation between two pictures in the box round a marker, whatever their exposure."""
    left, top, width, height = cv2.boundingRect(corners_px.clip(0).astype(np.float32))
    then, now = (
        image[top : top + height, left : left + width, 1].ravel().astype(np.float32)
        for image in (first, second)
    )
    then, now = then - then.mean(), now - now.mean()
    return float(then @ now / max(np.linalg.norm(then) * np.linalg.norm(now), 1e-9))


class BumpDetector:
    """Compares frames with one picture, taken when the arm knew where the pegs were."""

    def __init__(
        self,
        picture: Image,
        pegs_px: Sequence[Sequence[float]],
        feet_mm: Sequence[Vector],
        clearance_mm: float,
    ) -> None:
        self.picture = picture
        self.pegs_px = pegs_px
        self._tolerance_mm = _UNMARKED_BUMP_CLEARANCES * clearance_mm
        self._feet_px = np.array(pegs_px)[:, :2]
        span_mm = np.linalg.norm(feet_mm[-1] - feet_mm[0])
        self._mm_per_px = float(span_mm / np.linalg.norm(self._feet_px[-1] - self._feet_px[0]))
        kit = {n: drawn_corners_mm(len(feet_mm))[n] for n in board_ids(len(feet_mm))}
        self._drawn_mm = kit | {marker.id: marker.corners_mm for marker in mat.MARKERS}
        found = sight(picture, self._drawn_mm)
        self._watched_px = found if len(found) >= FEWEST_BOARD_MARKERS else {}
        self.markers_px: Sightings = {n: px for n, px in self._watched_px.items() if n in kit}
        """The kit's markers in the picture. The paper mat's are watched too, but are not here."""
        self._marked_bump_mm = _MARKED_BUMP_MM if self.markers_px else _MAT_BUMP_MM

    def moved_by_markers_mm(self, frame: Image) -> float | None:
        """Returns how far the markers have moved: 0 if it does not matter, or None if none can tell."""
        if not self._watched_px or frame.shape != self.picture.shape:
            return None
        if all(self._unchanged(frame, corners_px) for corners_px in self._watched_px.values()):
            return 0.0
        if len(shifts_mm := self._marker_shifts_mm(frame)) < 2:
            return None
        shift_mm = sorted(shifts_mm)[-2]  # One alone may be half hidden.
        return shift_mm if shift_mm > self._marked_bump_mm else 0.0

    def moved_by_edges_mm(self, frame: Image, motion: Floats | None) -> float:
        """Returns how far the board has moved by the reader's `motion`, or 0 if it does not matter."""
        if motion is None:
            return 0.0
        # A camera's other modes keep the middle, and either the height or the width.
        size, taught = np.array(frame.shape[1::-1]), np.array(self.picture.shape[1::-1])
        now_px = cv2.perspectiveTransform(self._feet_px[None], motion)[0] - (size - 1) / 2
        shift_mm = self._mm_per_px * min(
            float(np.linalg.norm(now_px / zoom + (taught - 1) / 2 - self._feet_px, axis=1).max())
            for zoom in size / taught
        )
        return shift_mm if shift_mm > self._tolerance_mm else 0.0

    def was_jolted(self, earlier: Image, thumbnail: Image) -> bool:
        """Says whether the markers all jumped between two thumbnails.

        The arm hides one or two at most.
        """
        if earlier.shape != thumbnail.shape or not self._watched_px:
            return False
        scale, unmoved = thumbnail.shape[1] / self.picture.shape[1], 0
        for corners_px in self._watched_px.values():
            unmoved += _likeness(earlier, thumbnail, corners_px * scale) > _UNJOLTED
            if unmoved > 1:
                return False
        return True

    def _unchanged(self, frame: Image, corners_px: Vector) -> bool:
        return _likeness(self.picture, frame, corners_px) > _UNCHANGED

    def _marker_shifts_mm(self, frame: Image) -> list[float]:
        shifts_mm = []
        for number, now_px in sight(frame, self._watched_px).items():
            drawn_mm = self._drawn_mm[number][:, :2].astype(np.float32)
            to_mm = cv2.getPerspectiveTransform(
                self._watched_px[number].astype(np.float32), drawn_mm
            )
            now_mm = cv2.perspectiveTransform(now_px[None], to_mm)[0]
            shifts_mm.append(float(np.linalg.norm((now_mm - drawn_mm).mean(axis=0))))
        return shifts_mm
