"""When an exhibit is open, written as on a door: `Mo-Fr 09:00-17:00; Su off; Dec 25 off`.

The notation is a part of OpenStreetMap's `opening_hours`. For each day the last rule that names it
decides, and a day that no rule names is closed. Times are those on the wall, in no time zone.
"""

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

LONGEST_TEXT = 2000

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DAY_MINUTES = 24 * 60
_LEAP_YEAR = 2000
_DAYS_SEARCHED = 8 * 366
"""Enough to reach the next 29 February."""
_EXAMPLE = 'as in "Mo-Fr 09:00-17:00; Sa 10:00-13:00,14:00-16:00; Dec 25 off"'

_TIME = r"(\d{1,2})(?:[:.](\d\d))"
_DATES = re.compile(r"([a-z]+) ?(\d{1,2})(?:-(?:([a-z]+) ?)?(\d{1,2}))?")
_RULE = re.compile(r"(?:(?P<days>[a-z].*?):? )?(?P<times>off|closed|\d{1,2}[:.]\d\d.*)")

_MonthDay = tuple[int, int]


@dataclass(frozen=True)
class _Rule:
    weekdays: frozenset[int]
    dates: tuple[tuple[_MonthDay, _MonthDay], ...]
    spans_minutes: tuple[tuple[int, int], ...]
    """From that day's midnight. One that ends after the next midnight runs past 1,440."""

    def names(self, day: date) -> bool:
        today = (day.month, day.day)
        return day.weekday() in self.weekdays or any(
            first <= today <= last if first <= last else not last < today < first
            for first, last in self.dates
        )


@dataclass(frozen=True)
class OpeningHours:
    """The parsed rules, which say whether the exhibit is open at a given time."""

    rules: tuple[_Rule, ...]

    def is_open(self, moment: datetime) -> bool:
        minute, today = 60 * moment.hour + moment.minute, moment.date()
        return any(
            opens <= minute + days_ago * _DAY_MINUTES < closes
            for days_ago in (0, 1)
            for opens, closes in self._spans_minutes(today - timedelta(days_ago))
        )

    def next_opening(self, moment: datetime) -> datetime | None:
        """Gives the first time after this moment at which the doors open, if they ever do."""
        for days_ahead in range(_DAYS_SEARCHED):
            day = moment.date() + timedelta(days_ahead)
            for opens, _ in self._spans_minutes(day):
                opening = datetime.combine(day, time(*divmod(opens, 60)), moment.tzinfo)
                if opening > moment and not self.is_open(opening - timedelta(minutes=1)):
                    return opening
        return None

    def _spans_minutes(self, day: date) -> tuple[tuple[int, int], ...]:
        return next((rule.spans_minutes for rule in reversed(self.rules) if rule.names(day)), ())


def parse_hours(text: str) -> OpeningHours:
    """Reads opening hours, or raises `ValueError` with words that follow the name of the setting."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"keep the opening hours within {LONGEST_TEXT:,} characters")
    # A word processor turns a hyphen into a dash.
    text = re.sub("[\u2010-\u2015\u2212]", "-", text.lower())
    lines = [" ".join(line.split()) for line in re.split(r"[;\n]", text)]
    rules = tuple(_rule(re.sub(r" ?([-,]) ?", r"\1", line)) for line in lines if line)
    if not any(rule.spans_minutes for rule in rules):
        raise ValueError(f"give at least one time at which it is open, {_EXAMPLE}")
    return OpeningHours(rules)


def _rule(text: str) -> _Rule:
    found = _RULE.fullmatch("00:00-24:00" if text == "24/7" else text)
    if not found:
        raise ValueError(f"{text!r} is not days followed by times or `off`, {_EXAMPLE}")
    weekdays: set[int] = set()
    dates = []
    for days in (found["days"] or "mo-su").split(","):
        if dated := _DATES.fullmatch(days):
            month, day, last_month, last_day = dated.groups()
            first, last = _date(month, day), _date(last_month or month, last_day or day)
            if last < first and not last_month:
                raise ValueError(f"{days!r} runs backwards. Name both months, as in Dec 24-Jan 2")
            dates.append((first, last))
        else:
            weekdays |= _weekdays(days)
    times = [] if found["times"] in ("off", "closed") else found["times"].split(",")
    return _Rule(frozenset(weekdays), tuple(dates), tuple(sorted(map(_span_minutes, times))))


def _weekdays(text: str) -> set[int]:
    ends = [_named(word, _WEEKDAYS, 2) for word in text.split("-", 1)]
    if ends[0] is None or ends[-1] is None:
        raise ValueError(
            f"{text!r} is not a day. Use Mo, Tu, We, Th, Fr, Sa, Su or a date, {_EXAMPLE}"
        )
    return {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}


def _date(month_name: str, day: str) -> _MonthDay:
    month = _named(month_name, _MONTHS, 3)
    if month is None or not 1 <= int(day) <= calendar.monthrange(_LEAP_YEAR, month + 1)[1]:
        raise ValueError(f"'{month_name} {day}' is not a date. Write one as Dec 25")
    return month + 1, int(day)


def _named(word: str, names: tuple[str, ...], fewest_letters: int) -> int | None:
    matches = (index for index, name in enumerate(names) if name.startswith(word))
    return next(matches, None) if len(word) >= fewest_letters else None


def _span_minutes(text: str) -> tuple[int, int]:
    if found := re.fullmatch(f"{_TIME}-{_TIME}", text):
        hour, minute, last_hour, last_minute = map(int, found.groups())
        opens, closes = 60 * hour + minute, 60 * last_hour + last_minute
        if max(minute, last_minute) < 60 and opens < _DAY_MINUTES and closes <= _DAY_MINUTES:
            if closes > opens:
                return opens, closes
            # `9:00-5:00` is a day on the 12-hour clock, and would leave the arm playing all night.
            if hour >= 13 and closes < opens:
                return opens, closes + _DAY_MINUTES
            raise ValueError(
                f"{text!r} does not end after it begins. Use the 24-hour clock, as in 09:00-17:00"
            )
    raise ValueError(
        f"{text!r} is not two times on the 24-hour clock, with `;` before other days, {_EXAMPLE}"
    )
