"""Works out the geometry of the report's plots, in percent of their width and height."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import TypeAlias, TypeVar

from controller.journal.report.wording import day_and_month

_Value = TypeVar("_Value")
Points: TypeAlias = Sequence[tuple[float, float] | None]
"""Times and values. None breaks the line."""

_MOST_TIME_TICKS = 6
_DAY_S = 86400
_TIME_STEPS_S = (10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY_STEPS = (1, 2, 7, 14, 28, 91)


@dataclass(frozen=True)
class TimeAxis:
    """Places Unix times along a plot's width."""

    start_at: float
    end_at: float

    @property
    def span_s(self) -> float:
        return max(self.end_at - self.start_at, 1.0)

    def x(self, at: float) -> float:
        """Returns the place of a time, from 0 to 100."""
        return round(100 * min(max((at - self.start_at) / self.span_s, 0), 1), 3)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns the place and the label of each round time on the axis."""
        steps_s = (*_TIME_STEPS_S, *(days * _DAY_S for days in _DAY_STEPS))
        step_s = next((s for s in steps_s if self.span_s / s <= _MOST_TIME_TICKS), steps_s[-1])
        midnight = datetime.combine(datetime.fromtimestamp(self.start_at), time())
        first = int((self.start_at - midnight.timestamp()) // step_s)
        ticks = []
        for number in range(first, first + _MOST_TIME_TICKS + 2):
            tick = midnight + timedelta(seconds=number * step_s)
            if self.start_at <= tick.timestamp() <= self.end_at:
                clock = f"{tick:%H:%M:%S}" if step_s < 60 else f"{tick:%H:%M}"
                label = day_and_month(tick) if tick.time() == time() else clock
                ticks.append((self.x(tick.timestamp()), label))
        return ticks

    def binned(
        self,
        samples: Iterable[tuple[float, _Value]],
        bins: int,
        sum_up: Callable[[list[_Value]], float],
    ) -> Points:
        """Gives a point for each equal slice of time, so that a month weighs no more than an hour."""
        slices: list[list[_Value]] = [[] for _ in range(bins)]
        for at, value in samples:
            slices[min(int(self.x(at) / 100 * bins), bins - 1)].append(value)
        return [
            (self.start_at + (index + 0.5) / bins * self.span_s, sum_up(values)) if values else None
            for index, values in enumerate(slices)
        ]


@dataclass(frozen=True)
class Line:
    """Holds one series as SVG paths: its line, and the dots that have no neighbour."""

    label: str
    path: str
    dots: str
    stands_out: bool


@dataclass(frozen=True)
class Plot:
    """Holds a plot's lines, and the place and the label of each grid line."""

    lines: list[Line]
    y_ticks: list[tuple[float, str]]


def plot(
    axis: TimeAxis,
    series: dict[str, Points],
    unit: str,
    *,
    least_top: float = 1.0,
    from_zero: bool = True,
    standing_out: Sequence[str] = (),
) -> Plot | None:
    """Lays the series out on one scale, or returns None if they have no points."""
    values = [point[1] for points in series.values() for point in points if point]
    if not values:
        return None
    levels = round_levels(0 if from_zero else min(values), max(*values, least_top))

    def y(value: float) -> float:
        return round(100 * (levels[-1] - value) / (levels[-1] - levels[0]), 2)

    lines = []
    for label, points in series.items():
        places = [point and f"{axis.x(point[0])} {y(point[1])}" for point in points]
        steps = zip([None, *places], places, [*places[1:], None], strict=False)
        path, dots = "", ""
        for before, place, after in steps:
            path += f"{'L' if before else 'M'}{place}" if place else ""
            dots += f"M{place}h0" if place and not (before or after) else ""
        lines.append(Line(label, path, dots, label in standing_out))
    return Plot(lines, [(y(level), f"{level:g}{unit}") for level in levels])


def round_levels(low: float, high: float) -> list[float]:
    """Gives three to six round numbers that span the range."""
    rough = max(high - low, 1.0) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 2)
    return [round(number * step, 6) for number in range(first, last + 1)]
