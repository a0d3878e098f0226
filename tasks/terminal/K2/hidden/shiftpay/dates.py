"""Pay weeks and holidays."""

from collections import Counter, defaultdict
from datetime import date, timedelta

WEEK_STARTS_ON = "Sunday"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONDAY, _SATURDAY, _SUNDAY = 0, 5, 6

# Where in the year a holiday can be kept.
_SEASONS = (
    (1, 2),
    (46, 52),
    (145, 152),
    (181, 184),
    (213, 220),
    (298, 305),
    (358, 361),
    (365, 366),
)


def ordinal(day):
    return day.timetuple().tm_yday


def week_start(day):
    into_week = (day.weekday() - _WEEKDAYS.index(WEEK_STARTS_ON)) % 7
    return day - timedelta(days=into_week)


def totals(pairs):
    """Adds up (date, minutes) pairs by date."""
    added = Counter()
    for key, minutes in pairs:
        added[key] += minutes
    return added


def grouped(pairs):
    """A (date, values) pair for each date, in date order. A date's values stay in order."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return sorted(groups.items())


def holidays(year):
    return [
        _observed(date(year, 1, 1)),
        _nth(3, _MONDAY, year, 2),
        _last(_MONDAY, year, 5),
        _observed(date(year, 7, 1)),
        _nth(1, _MONDAY, year, 8),
        _last(_MONDAY, year, 10),
        _observed(date(year, 12, 25)),
    ]


def is_holiday(day):
    number = ordinal(day)
    if not any(first <= number <= last for first, last in _SEASONS):
        return False
    return day in holidays(day.year) + holidays(day.year + 1)


def _observed(day):
    moved_by = {_SATURDAY: -1, _SUNDAY: 1}.get(day.weekday(), 0)
    return day + timedelta(days=moved_by)


def _nth(n, weekday, year, month):
    first = date(year, month, 1)
    ahead = (weekday - first.weekday()) % 7
    return first + timedelta(days=ahead, weeks=n - 1)


def _last(weekday, year, month):
    next_month = date(year + month // 12, month % 12 + 1, 1)
    back = (next_month.weekday() - weekday - 1) % 7 + 1
    return next_month - timedelta(days=back)
