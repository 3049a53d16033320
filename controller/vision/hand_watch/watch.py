"""Searches each picture for a hand, against a picture of the empty scene.

The scene starts as a taught picture, so a hand that is there from the first is seen. It follows
slow changes, but learns nothing while an intruder is in view, so a still hand is never learned.
Our own arm is excused wherever it may be. While it holds still it needs no excuse: a second
picture, with the arm in it, stands in for the scene, and the whole view is watched.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.geometry import Vector
from controller.vision.camera import THUMBNAIL_WIDTH_PX
from controller.vision.hand_watch.arm_track import ArmTrack
from controller.vision.hand_watch.arm_zone import ArmPose, ArmZone
from controller.vision.hand_watch.bumps import find_shift
from controller.vision.hand_watch.comparison import (
    MOST_SHADOW_TINT,
    Comparison,
    Levels,
    exposure_gains,
)
from controller.vision.hand_watch.intruders import Context, Findings, find_intruder, is_loose_disk
from controller.vision.hand_watch.masks import Mask, area, rim
from controller.vision.hand_watch.scene import Scene
from controller.vision.reading import Image

_SEARCH_PERIOD_S = 0.45
"""Between searches, a quick look at the ways in is enough as long as nothing changes there."""
_WAY_IN_PX = 5
_ALIGNMENT_PERIOD_S, _MISALIGNED_PX2 = 0.9, 100
_LATELY_S = 1.0
"""Nothing is learned for this long after an intruder, and what differed this lately is not new."""
_STAYED_SHARE, _LEFT_SHARE = 0.8, 0.1
_DARKEST = 8.0
"""The mean grey level below which a picture says nothing."""


@dataclass(frozen=True)
class Surroundings:
    """What is known of a station beforehand. The watch does what it can without any of it."""

    empty_scenes: Sequence[Image] = ()
    """Pictures with no hand in them. Without one, the first picture is taken to be empty."""
    pegs: Sequence[Sequence[float]] = ()
    """Each peg's foot and tip as x, y, x, y, in shares of the picture's width and height."""
    arm_zone: ArmZone | None = None
    latency_s: float = 0.0


class HandWatch:
    """Says whether something reaches into the picture. Give it about ten a second, of any size."""

    def __init__(
        self,
        surroundings: Surroundings | None = None,
        on_accepted: Callable[[Image], None] = lambda picture: None,
    ) -> None:
        """Starts a watch. `on_accepted` gets each picture that a person declares free of hands."""
        self.is_too_dark = False
        """Whether the last picture was too dark to show a hand."""
        self._known = surroundings or Surroundings()
        self._on_accepted = on_accepted
        self._arm = ArmTrack(self._known.arm_zone, self._known.latency_s)
        self._disks: Mask = np.zeros((0, 0), bool)
        self._disk_px2 = math.inf
        self._scene = Scene(np.zeros((0, 0, 3), np.float32), self._disks)
        self._taught: Levels | None = None
        self._searched = self._scene.empty
        self._last = Findings()
        self._has_advanced = self._is_accepting = False
        self._searched_s = self._aligned_s = self._intruded_s = -math.inf
        self._shifted_s = math.inf
        self._first_px2 = 0

    @property
    def knows_arm(self) -> bool:
        """Whether the arm's place in the picture is known. If not, a moving arm hides any hand."""
        return self._arm.zone is not None

    def sees_intruder(self, thumbnail: Image, now_s: float, arm: ArmPose | None = None) -> bool:
        """Says whether something reaches into the picture. Give `arm` if there is one.

        In the dark, the last answer stands.
        """
        picture = _levels(thumbnail)
        zone = self._arm.follow(
            arm, picture.shape[:2], now_s, is_trapping=self._last.intruder is not None
        )
        if not self._arm.has_settled:
            self._scene.release(now_s)
        self.is_too_dark = sum(cv2.mean(picture)) / 3 < _DARKEST
        if self.is_too_dark:
            return self._last.intruder is not None
        if picture.shape != self._scene.empty.shape:
            self._begin(picture, zone)
        if self._is_accepting:
            self._is_accepting = False
            self._adopt(picture, zone)
            self._on_accepted(thumbnail)

        ignored = zone if self._last.intruder is None else zone | self._last.intruder
        comparison = self._scene.compare(picture, ~ignored, has_arm=arm is not None)
        if self._needs_search(comparison, zone, now_s):
            self._update(comparison, zone, now_s, has_arm=arm is not None)
        return self._last.intruder is not None

    def accept(self) -> None:
        """Takes a person's word that the next picture holds no hand."""
        self._is_accepting = True

    def relocate(self, picture: Image, pegs_mm: Vector, pegs_px: Vector) -> None:
        """Takes the pegs' new places after a bump, and a picture with no hand that shows them.

        Both arrays hold a foot and a tip for each peg. The arm must be one that swings.
        """
        size_px = picture.shape[1], picture.shape[0]
        self._arm.zone, self._arm.shift = ArmZone(pegs_mm, pegs_px, size_px), None
        self._taught = _levels(picture)
        shares = (pegs_px / size_px).reshape(-1, 4).tolist()
        self._disks, self._disk_px2 = _disk_places(shares, self._disks.shape)

    def _begin(self, picture: Levels, zone: Mask) -> None:
        self._disks, self._disk_px2 = _disk_places(self._known.pegs, zone.shape)
        self._adopt(picture, zone)
        if self._known.empty_scenes:
            self._scene = Scene.taught(self._known.empty_scenes, picture, zone | self._disks)
            self._taught = self._scene.empty

    def _adopt(self, picture: Levels, zone: Mask) -> None:
        self._scene, self._last = Scene(picture, zone, self._scene.shadow_tint), Findings()
        self._intruded_s, self._shifted_s = -math.inf, math.inf
        if self._taught is not None and self._taught.shape == picture.shape:
            self._arm.shift = find_shift(picture, self._taught, ~zone)

    def _needs_search(self, comparison: Comparison, zone: Mask, now_s: float) -> bool:
        scene = self._scene
        if scene.is_taught or now_s >= self._searched_s + _SEARCH_PERIOD_S:
            return True
        if self._last.intruder is not None:
            # A hand that has come in is still there for as long as nothing moves.
            since = Comparison(comparison.picture, self._searched, np.ones(3, np.float32), None)
            return not self._has_advanced or since.may_have_changed(np.ones_like(zone))
        if scene.held is not None:
            return comparison.may_have_changed(np.ones_like(zone))
        ways_in = rim(zone.shape, _WAY_IN_PX) & ~(zone | scene.behind_arm)
        return self._arm.has_settled or comparison.may_have_changed(ways_in)

    def _update(self, comparison: Comparison, zone: Mask, now_s: float, *, has_arm: bool) -> None:
        """Searches a picture, and learns from it if it is clear."""
        scene = self._scene
        elapsed_s, self._searched_s = min(now_s - self._searched_s, _LATELY_S), now_s
        self._searched = comparison.picture
        findings, has_shifted = self._search(comparison, zone, now_s)
        # With an arm about, doubt means holding. The operator can always say that it is no hand.
        if has_arm and not has_shifted and self._has_stayed(findings, comparison):
            findings = self._last
        self._note(findings, now_s)
        if findings.intruder is not None:
            return
        self._shifted_s = min(self._shifted_s, now_s) if has_shifted else math.inf
        # A fingertip may hide among all that a bump has moved, but not for long.
        is_just_bumped = has_shifted and now_s < self._shifted_s + _SEARCH_PERIOD_S
        if is_just_bumped or now_s < self._intruded_s + _LATELY_S:
            return
        if has_shifted or scene.is_taught:
            self._adopt(comparison.picture, zone)
            return
        scene.learn_shadows(comparison, ~(zone | scene.behind_arm | self._disks))
        scene.learn(comparison, zone, findings, elapsed_s)
        if scene.held is None and self._arm.has_settled:
            scene.hold(comparison, findings.at_rim)

    def _note(self, findings: Findings, now_s: float) -> None:
        before, now = self._last.intruder, findings.intruder
        if before is None or now is None:
            self._has_advanced, self._first_px2 = False, 0 if now is None else area(now)
        else:
            # A hand grows as it comes in. A rolling disk does not.
            self._has_advanced |= area(now) > min(2 * self._first_px2, self._disk_px2)
        if now is not None:
            self._intruded_s = now_s
        if findings.covered is not None:
            self._scene.covered_s[findings.covered] = now_s
        self._last = findings

    def _has_stayed(self, findings: Findings, comparison: Comparison) -> bool:
        """Says whether an intruder that was seen to advance is still there, if less plainly."""
        last = self._last
        if findings.intruder is not None or last.intruder is None or last.covered is None:
            return False
        if (
            is_loose_disk(last.intruder & comparison.covered, self._disk_px2)
            and not (comparison.changed & last.intruder & rim(last.intruder.shape, 1)).any()
        ):
            return False
        remains = comparison.changed
        if findings.vacated is not None:
            remains = remains & ~findings.vacated
        return self._has_advanced and bool(
            remains[last.intruder & last.covered].mean() > _STAYED_SHARE
        )

    def _search(self, comparison: Comparison, zone: Mask, now_s: float) -> tuple[Findings, bool]:
        """Returns what is found, and whether the scene had to be shifted to fit the picture."""
        scene, nothing = self._scene, np.zeros_like(zone)
        context = Context(
            arm=zone | scene.behind_arm if scene.held is None else nothing,
            unseen=nothing,
            uncovered=nothing,
            disks=self._disks,
            disk_px2=self._disk_px2,
            last_intruder=self._last.intruder,
            has_advanced=self._has_advanced,
            lately_covered=scene.covered_s > now_s - _LATELY_S,
            unexplained=scene.unexplained,
        )
        findings = find_intruder(comparison, context)
        if scene.held is not None and findings.intruder is not None:
            gains = exposure_gains(comparison.picture, scene.empty, ~zone)
            changed = replace(comparison, scene=scene.empty, gains=gains).changed
            context = replace(context, uncovered=~changed)
            findings = find_intruder(comparison, context)
        if self._shows_taught_scene(findings, comparison.picture):
            findings = Findings(findings.covered, vacated=findings.intruder)
        if findings.intruder is None and not self._may_be_misaligned(comparison, zone, now_s):
            return findings, False

        self._aligned_s = now_s
        if (shift := find_shift(comparison.picture, comparison.scene, ~context.arm)) is None:
            return findings, False
        if findings.intruder is None:
            return findings, True
        shifted = shift.applied_to(comparison.scene)
        gains = exposure_gains(comparison.picture, shifted, ~context.arm)
        arm = context.arm | shift.applied_to(context.arm.view(np.uint8)).view(bool)
        return find_intruder(
            Comparison(comparison.picture, shifted, gains, MOST_SHADOW_TINT),
            replace(context, arm=arm, unseen=shift.unseen(zone.shape)),
        ), True

    def _shows_taught_scene(self, findings: Findings, picture: Levels) -> bool:
        """Says whether what seems an intruder is the empty scene, back where a wrong one was learned."""
        if self._taught is None or self._scene.is_taught or findings.intruder is None:
            return False
        gains = exposure_gains(picture, self._taught, np.ones_like(findings.intruder))
        differs = Comparison(picture, self._taught, gains, None).covered
        return area(differs & findings.intruder) < _LEFT_SHARE * area(findings.intruder)

    def _may_be_misaligned(self, comparison: Comparison, zone: Mask, now_s: float) -> bool:
        if self._shifted_s < math.inf:
            return True
        if now_s < self._aligned_s + _ALIGNMENT_PERIOD_S:
            return False
        return (
            area(comparison.changed & comparison.sharp_steps & ~(zone | self._disks))
            > _MISALIGNED_PX2
        )


def _levels(image: Image) -> Levels:
    """Returns the picture at the size for which the watch's thresholds hold."""
    height_px, width_px = image.shape[:2]
    if width_px != THUMBNAIL_WIDTH_PX:
        size = THUMBNAIL_WIDTH_PX, max(round(height_px * THUMBNAIL_WIDTH_PX / width_px), 1)
        image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
    return image.astype(np.float32)


def _disk_places(pegs: Sequence[Sequence[float]], shape: tuple[int, ...]) -> tuple[Mask, float]:
    """Returns where disks can lie on the pegs, and the area of the largest that would fit there."""
    drawn = np.zeros(shape, np.uint8)
    if not pegs:
        return drawn.view(bool), math.inf
    ends_px = np.reshape(pegs, (-1, 2, 2)) * shape[::-1]
    spacing_px = float(np.linalg.norm(np.diff(ends_px[:, 0], axis=0), axis=1).min())
    for foot, tip in ends_px.round().astype(int).tolist():
        cv2.line(drawn, foot, tip, 1, max(round(spacing_px), 1))
    return drawn.view(bool), math.pi * spacing_px**2 / 4
