"""Minutes on site before the rest between two days' work is over."""

from collections import defaultdict

from . import clock, shifts

REST_HOURS = 11


def early_minutes(worked):
    """A (date, minutes) pair for each date."""
    rested_at = 0
    for day, spans in sorted(_spans_by_day(worked).items()):
        yield day, _before(rested_at, spans)
        ends = [end + REST_HOURS * 60 for start, end in spans if end > start]
        rested_at = max([rested_at, *ends])


def _spans_by_day(worked):
    """On one scale for all dates, so that midnight needs no care."""
    by_day = defaultdict(list)
    for shift in worked:
        midnight = shift.day.toordinal() * clock.DAY
        start, end = shifts.span(shift)
        by_day[shift.day].append((midnight + start, midnight + end))
    return by_day


def _before(moment, spans):
    return sum(max(min(end, moment) - start, 0) for start, end in spans)
