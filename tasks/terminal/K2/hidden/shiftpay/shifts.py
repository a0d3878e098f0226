"""One shift: how long it is, and which of its minutes earn a premium."""

from collections import namedtuple
from datetime import timedelta

from . import clock, dates

LONG_SHIFT_HOURS = 6
MINIMUM_BREAK_MINUTES = 30
NIGHT_STARTS_HOUR = 22
NIGHT_ENDS_HOUR = 6

Shift = namedtuple("Shift", "day start end breaks")


def span(shift):
    """The start and the end, in minutes from the beginning of the shift's date."""
    start, end = clock.round_time(shift.start), clock.round_time(shift.end)
    if shift.end <= shift.start:
        end += clock.DAY
    return start, end


def worked_minutes(shift):
    start, end = span(shift)
    unpaid = shift.breaks
    if end - start > LONG_SHIFT_HOURS * 60:
        unpaid = max(unpaid, MINIMUM_BREAK_MINUTES)
    return max(end - start - unpaid, 0)


def night_minutes(shift):
    night = NIGHT_STARTS_HOUR * 60, NIGHT_ENDS_HOUR * 60 + clock.DAY
    return sum(_shared(span(shift), _moved(night, days)) for days in (-1, 0, 1))


def holiday_minutes(shift):
    minutes = 0
    for days in (0, 1):
        if dates.is_holiday(shift.day + timedelta(days=days)):
            minutes += _shared(span(shift), _moved((0, clock.DAY), days))
    return minutes


def _moved(period, days):
    return period[0] + days * clock.DAY, period[1] + days * clock.DAY


def _shared(one, other):
    return max(min(one[1], other[1]) - max(one[0], other[0]), 0)
