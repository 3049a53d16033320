"""Follows the arm's poses, since a picture shows the arm as it was a moment ago."""

import math
from collections import deque

import numpy as np

from calibration.geometry import Vector
from controller.vision.hand_watch.arm_zone import ArmPose, ArmZone
from controller.vision.hand_watch.bumps import Shift
from controller.vision.hand_watch.masks import Mask

_SETTLING_S = 0.25
"""How long the arm may go on swaying after it is told to hold."""
_STRAYED_MM = 8.0


class ArmTrack:
    """Says where a picture may show the arm, and whether it shows it at a standstill."""

    def __init__(self, zone: ArmZone | None, latency_s: float) -> None:
        """Starts with no pose. Without a `zone`, the arm may be anywhere in the picture."""
        self.has_settled = False
        self.zone = zone
        self.shift: Shift | None = None
        """How the picture has moved since the zone was worked out, if it has."""
        self._lag_s = latency_s + _SETTLING_S
        self._masks: deque[tuple[float, Mask]] = deque()
        self._pose = ArmPose(None, is_holding=False)
        self._held_mm: Vector = np.full(3, math.inf)
        self._moved_s = math.inf

    def follow(
        self, pose: ArmPose | None, shape: tuple[int, ...], now_s: float, *, is_trapping: bool
    ) -> Mask:
        """Notes the arm's pose, and returns everywhere that the newest picture may show it.

        `is_trapping` says that a hand is in view. An arm that then goes limp where it is still
        counts as settled, so that it does not become that hand's excuse.
        """
        if pose is None:
            self.has_settled = False
            return np.zeros(shape, bool)
        if pose.tool_mm is None:
            self._moved_s = now_s
            if self._pose.is_homing:
                pose = self._pose  # Homing was cut short, and may have left the arm anywhere.
        elif math.dist(pose.tool_mm, self._held_mm) > _STRAYED_MM or not (
            pose.is_holding or is_trapping
        ):
            self._moved_s, self._held_mm = now_s, pose.tool_mm
        self._pose, self.has_settled = pose, now_s - self._moved_s >= self._lag_s
        if self.zone is None:
            return np.ones(shape, bool)

        masks = self._masks
        if masks and masks[0][1].shape != shape:
            masks.clear()
        masks.append((now_s, self.zone.mask(pose, shape)))
        while len(masks) > 1 and masks[1][0] <= now_s - self._lag_s:
            masks.popleft()
        zone = np.asarray(np.logical_or.reduce([mask for _, mask in masks]))
        if self.shift:
            # The arm has moved with the picture if the camera was bumped, but not if the board was.
            return np.asarray(zone | self.shift.applied_to(zone.view(np.uint8)).view(bool))
        return zone
