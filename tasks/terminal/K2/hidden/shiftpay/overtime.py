"""Splits the time worked into regular time and overtime."""

from collections import Counter

from . import dates

DAILY_HOURS = 8
WEEKLY_HOURS = 40
RUN_DAYS = 6


def split(worked, leave=()):
    """`worked` holds a (date, minutes) pair for each shift."""
    by_day = Counter()
    for day, minutes in worked:
        by_day[day] += minutes

    days = []
    counted = dates.totals((dates.week_start(day), minutes) for day, minutes in leave)
    for day, minutes, run in _with_runs(by_day):
        week = dates.week_start(day)
        room = max(WEEKLY_HOURS * 60 - counted[week], 0)
        regular = min(minutes, 0 if run >= RUN_DAYS else DAILY_HOURS * 60, room)
        counted[week] += regular
        days.append((day, regular, minutes - regular))
    return days


def _with_runs(by_day):
    """Each date and its minutes, with how many dates in a row were worked just before it."""
    run, follows = 0, None
    for day, minutes in sorted(by_day.items()):
        number = day.toordinal()
        if number != follows:
            run = 0
        yield day, minutes, run
        if minutes:
            run, follows = run + 1, number + 1
