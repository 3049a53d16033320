"""Decides whether any of what has changed is a thing that reaches in from outside the picture.

A changed patch is an intruder if it has a way in, has an outline of its own, and is neither a
thing that has been taken away nor a piece of the scene that has slid a little. One that reaches
well in is an intruder for as long as it is there. One that stays at the rim, such as a fingertip
or a bystander's knee, is an intruder only while it is coming in.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import cv2
import numpy as np

from controller.vision.hand_watch.comparison import Comparison
from controller.vision.hand_watch.masks import (
    Mask,
    area,
    grown,
    joined,
    outer_contour,
    rim,
    without_specks,
)

_RIM_PX = 2
_BLACK_RIM_PX = 24
"""How deep a black surround may hide the way in."""
_WELL_IN_SHARE = 0.1
"""How far in a thing must reach to be well in, as a share of the picture's width or height."""
_FINGER_PX, _WRIST_PX = 5, 7
_FINGERTIP_PX2 = 30
_PALM_PX2 = 120
"""Sizes in a thumbnail, of a child's hand as far off as the board."""
_LEAST_OUTLINE_PX2 = 14
_OUTLINED_SHARE, _STRAY_SHARE = 0.4, 0.15
"""Shares of a patch's border: enough to be its outline, and few enough to be chance."""
_BLOCKED_SHARE = 0.15
"""If more than this share of the picture seems to have been taken away, it is hidden instead."""
_SLID_SHARE = 0.7


@dataclass(frozen=True)
class Findings:
    """What was found in one picture. A mask that would be empty is None."""

    covered: Mask | None = None
    """Everything that may not be scenery, wherever it is."""
    intruder: Mask | None = None
    at_rim: Mask | None = None
    """Things that stay at the rim. They may yet come in, so they must not be learned as scenery."""
    vacated: Mask | None = None
    """Where the scene shows a thing that has gone."""


@dataclass(frozen=True)
class Context:
    """What is known of a picture before it is searched."""

    arm: Mask
    """Where our own arm may be."""
    unseen: Mask
    """What the scene does not show. It counts as outside the picture."""
    uncovered: Mask
    """What differs from the picture of the held arm, but only by showing the empty scene again."""
    disks: Mask
    """Where disks come and go."""
    disk_px2: float
    """The most that one loose disk can cover."""
    last_intruder: Mask | None
    has_advanced: bool
    """Whether that intruder has come further in since it appeared."""
    lately_covered: Mask
    unexplained: Mask | None
    """What came in while the arm moved, and may have passed for the arm or for its shadow."""


class _Verdict(Enum):
    INTRUDER = auto()
    AT_RIM = auto()
    VACATED = auto()


def find_intruder(comparison: Comparison, context: Context) -> Findings:
    """Searches a picture for anything that reaches in."""
    free = ~(context.arm | context.unseen)
    covered = comparison.covered & free & ~context.uncovered
    if context.unseen.any():
        # After a bump, near things and far things have moved by different amounts.
        covered[covered] = ~comparison.found_nearby(*np.nonzero(covered))
        covered = without_specks(covered, 3)
    search = _Search(comparison, context, free, covered)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(grown(covered, 2).view(np.uint8))
    found: dict[_Verdict | None, Mask] = {}
    for label in range(1, count):
        if stats[label, cv2.CC_STAT_AREA] > 2 * _FINGERTIP_PX2:
            patch = (labels == label) & free
            verdict = search.judge(patch)
            found[verdict] = found.get(verdict, patch) | patch
    if (
        _Verdict.VACATED in found
        and area(found[_Verdict.VACATED] & covered) > _BLOCKED_SHARE * free.size
    ):
        # So much has not been taken away. It is hidden, as by a hand close to the lens.
        found[_Verdict.INTRUDER] = found.pop(_Verdict.VACATED)
    return Findings(comparison.covered, *(found.get(verdict) for verdict in _Verdict))


def is_loose_disk(body: Mask, disk_px2: float) -> bool:
    """Says whether a patch is no larger than a disk, and lies wholly inside the picture."""
    return area(body) <= disk_px2 < math.inf and not (body & rim(body.shape, 1)).any()


@dataclass
class _Search:
    comparison: Comparison
    context: Context
    free: Mask
    covered: Mask

    def judge(self, patch: Mask) -> _Verdict | None:
        if not self._has_way_in(patch):
            return None
        comparison, body = self.comparison, patch & self.covered
        if is_loose_disk(body, self.context.disk_px2):
            return None
        border = outer_contour(body) & self._near_unchanged
        gained, lost = self._outline_shares(border)
        if lost > 0.5 and gained < _STRAY_SHARE:
            return _Verdict.VACATED
        is_solid = area(body & comparison.unlike_shadow) > min(area(body) / 3, _PALM_PX2)
        # Where the arm's shadow has moved on, the table is brighter too, but has lost an edge.
        is_outlined = area(body) > _PALM_PX2 and gained > _OUTLINED_SHARE + lost / 2
        if not (is_solid or is_outlined or comparison.shadow_tint is None):
            return None
        if is_solid and self._is_going_behind_arm(body):
            return _Verdict.INTRUDER
        if not self._is_thing(patch) or comparison.share_slid(body) > _SLID_SHARE:
            return None
        if self._is_well_in(patch) or self._is_coming_in(body):
            return _Verdict.INTRUDER
        return _Verdict.AT_RIM

    def _is_well_in(self, patch: Mask) -> bool:
        # The edge of a board that has slid is a long thin strip, which a wrist is not.
        bulk = patch & self.covered & without_specks(self.comparison.changed, _WRIST_PX)
        return (
            area(bulk) > _PALM_PX2
            and area(bulk & self._middle) > _PALM_PX2 / 2
            and self._is_thing(patch & self._middle, 2 * _LEAST_OUTLINE_PX2)
            and not self._is_disk(bulk)
        )

    def _is_going_behind_arm(self, body: Mask) -> bool:
        """Says whether this is what is left in view of an intruder that has reached the arm."""
        last, near = self.context.last_intruder, grown(body, 1)
        if last is None or not (body & last).any() or self._is_disk(body):
            return False
        return bool((near & self.context.arm).any() and (near & self._outside).any())

    def _is_coming_in(self, body: Mask) -> bool:
        fresh = body & self._fresh & without_specks(self.comparison.changed, _FINGER_PX)
        return area(fresh) > _FINGERTIP_PX2 and self._is_thing(grown(fresh, 2))

    def _is_thing(self, part: Mask, least_outline_px2: int = _LEAST_OUTLINE_PX2) -> bool:
        """Says whether a part has an outline, or else so strong a tint that it needs none."""
        return (
            area(part & self.comparison.new_edges) >= least_outline_px2
            or area(part & self.covered & self.comparison.recoloured) >= _PALM_PX2
        )

    def _is_disk(self, body: Mask) -> bool:
        """Says whether this may be a disk that has fallen at the rim: small, round, and there at once."""
        if self.context.has_advanced or not area(body) <= self.context.disk_px2 < math.inf:
            return False
        rows, columns = np.nonzero(body)
        cut_off_px = area(body & rim(body.shape, 1))
        return bool(cut_off_px < 0.9 * min(np.ptp(rows), np.ptp(columns)))

    def _outline_shares(self, border: Mask) -> tuple[float, float]:
        """Returns the shares of a border that are an edge in the picture alone, and in the scene alone."""
        if area(border) < _LEAST_OUTLINE_PX2:
            return 0.0, 0.0
        gained, lost = self.comparison.own_edges
        return float(gained[border].mean()), float(lost[border].mean())

    def _has_way_in(self, patch: Mask) -> bool:
        context, body = self.context, patch & self.covered
        if (patch & self._outside & ~context.disks).any():
            return True
        if context.unexplained is not None and area(body) > _PALM_PX2:
            # Nothing of ours keeps moving while the arm holds.
            keeps_moving = (
                area(body & self._fresh) > _FINGERTIP_PX2
                and area(body & context.lately_covered) > _FINGERTIP_PX2
            )
            was_intruder = (
                context.last_intruder is not None and (body & context.last_intruder).any()
            )
            if (keeps_moving or was_intruder) and (patch & context.unexplained).any():
                return True
        area_px2 = area(body & ~context.disks)
        is_more_than_disk = context.disk_px2 == math.inf or area_px2 > context.disk_px2
        links = self._outside | self._trail if is_more_than_disk else self._outside
        if area_px2 > _PALM_PX2 and (patch & links).any():
            return True
        return area_px2 > 1.5 * context.disk_px2 and bool((grown(patch, 1) & context.arm).any())

    @cached_property
    def _outside(self) -> Mask:
        outside = grown(self.context.unseen, _RIM_PX) | rim(self.free.shape, _RIM_PX)
        black = self.comparison.black & self.free & rim(self.free.shape, _BLACK_RIM_PX)
        return outside | joined(black, outside)

    @cached_property
    def _middle(self) -> Mask:
        down, across = (round(_WELL_IN_SHARE * side_px) for side_px in self.free.shape)
        middle = np.zeros_like(self.free)
        middle[down:-down, across:-across] = True
        return middle & ~(grown(self.context.unseen, down) | self._outside)

    @cached_property
    def _fresh(self) -> Mask:
        if self.context.unseen.any():
            return np.zeros_like(self.free)  # Just after a bump, everything looks fresh.
        return without_specks(self.covered & ~(self.context.lately_covered | self._outside), 3)

    @cached_property
    def _near_unchanged(self) -> Mask:
        return grown(~self.comparison.changed & self.free, 2)

    @cached_property
    def _trail(self) -> Mask:
        """The part of the last intruder that is still joined to the rim by any change at all.

        A sleeve may pass for a shadow, so a hand that has been seen needs no better link than that.
        """
        if self.context.last_intruder is None:
            return np.zeros_like(self.free)
        links = grown(self.comparison.changed, 1) | self.comparison.black
        return joined(links, self._outside) & self.context.last_intruder
