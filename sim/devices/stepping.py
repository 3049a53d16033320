"""Emulates a G-code board's motion planner: straight blocks, with ramps, on open-loop motors."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

_CORNER_MM = 0.01
"""Junction deviation: a corner is taken as fast as an arc that cuts it by this much."""
_TINY = 1e-7


class Slides(Protocol):
    """Stands for the motors and switches that the board's pins are wired to."""

    def step_by(self, by_mm: Sequence[float]) -> None: ...

    def to_switch_mm(self, axis: int) -> float:
        """Gives the signed travel that would just trip this axis's homing switch."""


@dataclass
class _Block:
    end_mm: tuple[float, ...]
    heading: tuple[float, ...]
    left_mm: float
    speed_mm_s: float
    ramp_mm_s2: float


class Stepping:
    """Queues straight moves, and steps the motors through them."""

    def __init__(self, slides: Slides) -> None:
        self.counted_mm = [0.0, 0.0, 0.0]
        """Where the board believes it is."""
        self.speed_mm_s = 0.0
        self.braking = False
        """Whether a feed hold is on, so that it slows to a stop and keeps the rest of the plan."""
        self._slides = slides
        self._blocks: deque[_Block] = deque()

    @property
    def planned(self) -> int:
        """How many moves are queued, counting the one under way."""
        return len(self._blocks)

    @property
    def goal_mm(self) -> tuple[float, ...]:
        """Where the last queued move ends."""
        return self._blocks[-1].end_mm if self._blocks else tuple(self.counted_mm)

    def plan(
        self,
        end_mm: Sequence[float],
        speed_mm_s: float,
        axis_speeds_mm_s: Sequence[float],
        axis_ramps_mm_s2: Sequence[float],
        ramp_mm_s2: float = math.inf,
    ) -> None:
        """Queues a straight move, with its speed and ramp cut to what each axis allows."""
        start_mm = self.goal_mm
        length_mm = math.dist(start_mm, end_mm)
        if length_mm < 1e-4:
            return
        heading = tuple((b - a) / length_mm for a, b in zip(start_mm, end_mm, strict=True))
        for share, most, ramp in zip(heading, axis_speeds_mm_s, axis_ramps_mm_s2, strict=True):
            if share:
                speed_mm_s = min(speed_mm_s, most / abs(share))
                ramp_mm_s2 = min(ramp_mm_s2, ramp / abs(share))
        self._blocks.append(_Block(tuple(end_mm), heading, length_mm, speed_mm_s, ramp_mm_s2))

    def abandon(self) -> None:
        """Stops the pulses dead. A carriage at speed runs on by steps that nobody counts."""
        if self._blocks:
            self._slides.step_by([0.004 * self.speed_mm_s * h for h in self._blocks[0].heading])
        self._blocks.clear()
        self.speed_mm_s, self.braking = 0.0, False

    def advance(self, duration_s: float) -> None:
        while duration_s > _TINY and self._blocks and (self.speed_mm_s or not self.braking):
            block = self._blocks[0]
            change_mm_s2, lasts_s = self._phase(block)
            spent_s = min(duration_s, max(lasts_s, 1e-6))
            gone_mm = self.speed_mm_s * spent_s + change_mm_s2 * spent_s**2 / 2
            self.speed_mm_s += change_mm_s2 * spent_s
            if self.speed_mm_s < _TINY:
                self.speed_mm_s = 0.0
            block.left_mm = max(block.left_mm - gone_mm, 0.0)
            if block.left_mm < 1e-5:
                block.left_mm = 0.0
                self._blocks.popleft()
            now_mm = [
                end - block.left_mm * h for end, h in zip(block.end_mm, block.heading, strict=True)
            ]
            self._slides.step_by([b - a for a, b in zip(self.counted_mm, now_mm, strict=True)])
            self.counted_mm = now_mm
            duration_s -= spent_s
        if not self._blocks:
            self.speed_mm_s = 0.0

    def _phase(self, block: _Block) -> tuple[float, float]:
        """Gives the acceleration now, and for how long it holds."""
        speed, ramp, leaving = self.speed_mm_s, block.ramp_mm_s2, self._leaving_mm_s()
        spare_mm = block.left_mm - (speed**2 - leaving**2) / (2 * ramp)
        if self.braking or spare_mm < 1e-6:
            at_end = math.sqrt(max(speed**2 - 2 * ramp * block.left_mm, 0.0))
            return -ramp, (speed - at_end) / ramp
        peak = math.sqrt(speed**2 + ramp * min(spare_mm, 2 * block.left_mm))
        if speed < block.speed_mm_s - 1e-4:
            return ramp, (min(peak, block.speed_mm_s) - speed) / ramp
        return 0.0, min(spare_mm, block.left_mm) / speed

    def _leaving_mm_s(self) -> float:
        """Gives the fastest that the first block may end, and still stop by the end of the last."""
        speed_mm_s = 0.0
        for index in range(len(self._blocks) - 1, 0, -1):
            before, block = self._blocks[index - 1], self._blocks[index]
            cosine = sum(a * b for a, b in zip(before.heading, block.heading, strict=True))
            half = math.sqrt(max(1 + cosine, 0.0) / 2)
            speed_mm_s = min(
                math.sqrt(speed_mm_s**2 + 2 * block.ramp_mm_s2 * block.left_mm),
                math.sqrt(block.ramp_mm_s2 * _CORNER_MM * half / max(1 - half, _TINY)),
                before.speed_mm_s,
                block.speed_mm_s,
            )
        return speed_mm_s
