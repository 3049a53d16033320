"""Draws a period's summary as one HTML file, with no script and nothing to fetch."""

import base64
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

import jinja2
import numpy as np
from babel.dates import format_date
from scipy.stats import binomtest

from calibration.messages import Message
from controller.journal.analysis.summary import Summary
from controller.journal.analysis.tries import Rate, Side, pegs_in, rate_at
from controller.journal.analysis.uptime import Standing
from controller.journal.cropping import thumbnail
from controller.journal.reader import Entry, Period, Reader
from controller.journal.report import wording
from controller.journal.report.plots import Plot, Points, TimeAxis, plot
from controller.show.events import EventName
from controller.translation import ENGLISH, languages, translated

_THUMBNAIL_WIDTH_PX = 360
_STRIP_SLICES = 400
_HEADINGS: dict[str, str] = {
    "closed": Message("Ended with an error"),
    **{name: name.heading for name in EventName},
}


@dataclass(frozen=True)
class _Bar:
    """Holds a first-try rate, with the range in which the true one lies at 95% (Wilson)."""

    label: str
    rate: Rate
    low: float
    high: float
    stands_out: bool


def as_html(reader: Reader, summary: Summary, language: str = ENGLISH) -> str:
    """Returns the report in that language, or in English if there is no catalogue for it."""
    language = language if language in languages() else ENGLISH
    axis, (peg_bars, disk_bars) = _time_axis(summary), _bars(summary)
    lowest = min((bar.low for bar in (*peg_bars, *disk_bars)), default=0.0)
    return _template(language).render(
        language=language,
        title=_title(summary.period, language),
        summary=summary,
        figures=wording.figures(summary),
        remarks=wording.remarks(summary),
        axis=axis,
        peg_bars=peg_bars,
        disk_bars=disk_bars,
        bars_from=math.floor(min(lowest, 0.95) * 20) / 20,
        misses=_misses_plot(summary, axis),
        pace=_pace_plot(summary, axis),
        heat=_heat_plot(summary, axis),
        strip=_strip(summary, axis),
        up_s=summary.time_s(Standing.UP),
        down_s=summary.time_s(Standing.DOWN),
        pictures=list(_pictures(reader, summary)),
        moment=functools.partial(wording.moment, period=summary.period),
    )


@functools.cache
def _template(language: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("controller.journal.report"),
        autoescape=True,
        finalize=lambda value: translated(value, language) if isinstance(value, Message) else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["Message"] = Message
    environment.filters |= {
        "percent": wording.percent,
        "duration": wording.duration,
        "share": wording.share,
        "said": lambda entry: entry.translations.get(language, entry.message),
        "number": "{:,}".format,
        "surprise": lambda name: _HEADINGS.get(name, name.capitalize()),
    }
    return environment.get_template("report.html")


def _title(period: Period, language: str) -> str:
    locale = "en_GB" if language == ENGLISH else language.replace("-", "_")
    if period.first == period.last:
        return format_date(period.last, "full", locale)
    first, last = (format_date(day, "long", locale) for day in (period.first, period.last))
    return Message("{first} to {last}", first=first, last=last)


def _time_axis(summary: Summary) -> TimeAxis:
    """Makes an axis that spans the period, without the night at either end."""
    intervals = [
        interval for interval in summary.intervals if interval.standing is not Standing.OFF
    ]
    times = [
        at
        for interval in intervals or summary.intervals
        for at in (interval.start_at, interval.end_at)
    ]
    times += [at for at, _ in (*summary.moves_s, *summary.heat_warnings_c)]
    period = summary.period
    return TimeAxis(min(times, default=period.start_at), max(times, default=period.end_at))


def _bars(summary: Summary) -> tuple[list[_Bar], list[_Bar]]:
    def bar(label: str, rate: Rate, stands_out: bool = False) -> _Bar:
        bounds = binomtest(rate.tries - rate.misses, rate.tries).proportion_ci(method="wilson")
        return _Bar(label, rate, float(bounds.low), float(bounds.high), stands_out)

    tries, accused = summary.tries, {(found.peg, found.side) for found in summary.findings}
    pegs = [
        bar(
            Message("At {peg}, {side}", peg=peg, side=wording.SIDES[side]),
            rate,
            (peg, side) in accused,
        )
        for peg in pegs_in(tries)
        for side in Side
        if (rate := rate_at(tries, side, peg)).tries
    ]
    disks = [
        bar(
            Message("Disk {disk}", disk=disk),
            Rate.of(t.missed is not None for t in tries if t.disk == disk),
        )
        for disk in sorted({each.disk for each in tries})
    ]
    return pegs, disks


def _misses_plot(summary: Summary, axis: TimeAxis) -> Plot | None:
    bins = min(max(len(summary.tries) // 100, 4), 24)
    series: dict[str, Points] = {
        Message("At {peg}", peg=peg): axis.binned(
            (
                (each.at, 100.0 * (each.missed is side))
                for each in summary.tries
                for side in Side
                if each.peg(side) == peg
            ),
            bins,
            fmean,
        )
        for peg in pegs_in(summary.tries)
    }
    accused = [f"Peg {found.peg}" for found in summary.findings if found.peg]
    return plot(axis, series, "%", least_top=4, standing_out=accused)


def _pace_plot(summary: Summary, axis: TimeAxis) -> Plot | None:
    bins = min(max(len(summary.moves_s) // 20, 4), 60)
    series: dict[str, Points] = {
        Message("A usual move"): axis.binned(summary.moves_s, bins, median),
        Message("A slow move (one in ten is slower)"): axis.binned(
            summary.moves_s, bins, lambda s: float(np.quantile(s, 0.9))
        ),
    }
    return plot(axis, series, " s")


def _heat_plot(summary: Summary, axis: TimeAxis) -> Plot | None:
    heat_c = [(at, each) for at, each in summary.heat_c if axis.start_at <= at <= axis.end_at]
    servos = max((len(each) for _, each in heat_c), default=0)
    bins = min(max(int(axis.span_s // 65), 1), 160)  # Heat is noted every half minute.
    series: dict[str, Points] = {
        Message("Servo {number}", number=servo + 1): axis.binned(
            ((at, each[servo]) for at, each in heat_c if servo < len(each)), bins, max
        )
        for servo in range(servos)
    }
    if summary.heat_warnings_c:
        series[Message("Too hot")] = [p for each in summary.heat_warnings_c for p in (each, None)]
    return plot(axis, series, " °C", least_top=40, from_zero=False)


def _strip(summary: Summary, axis: TimeAxis) -> dict[Standing, str]:
    """Draws a path for each standing. Intervals too close to be told apart are drawn as one."""
    slice_x = 100 / _STRIP_SLICES
    stretches: dict[Standing, list[list[float]]] = {s: [] for s in (Standing.UP, Standing.DOWN)}
    for interval in summary.intervals:
        if (drawn := stretches.get(interval.standing)) is not None:
            left, right = axis.x(interval.start_at), axis.x(interval.end_at)
            if drawn and left - drawn[-1][1] < slice_x / 4:
                drawn[-1][1] = max(drawn[-1][1], right)
            else:
                drawn.append([left, max(right, left + slice_x / 2)])
    return {
        standing: "".join(f"M{left} 0H{right:.3f}V1H{left}z" for left, right in drawn)
        for standing, drawn in stretches.items()
    }


def _pictures(reader: Reader, summary: Summary) -> Iterator[tuple[Entry, str]]:
    for entry in reversed(summary.latest_pictures):
        if jpeg := thumbnail(reader.picture(entry), _THUMBNAIL_WIDTH_PX):
            yield entry, base64.b64encode(jpeg).decode()
