"""Splits the time worked into regular time and overtime."""

from collections import Counter
from datetime import timedelta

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
    counted = Counter()
    for day, minutes in sorted(by_day.items()):
        week = dates.week_start(day)
        away = sum(taken for other, taken in leave if dates.week_start(other) == week)
        room = max(WEEKLY_HOURS * 60 - away - counted[week], 0)
        regular = min(minutes, _daily_limit(by_day, day), room)
        counted[week] += regular
        days.append((day, regular, minutes - regular))
    return days


def _daily_limit(by_day, day):
    run = (day - timedelta(days=back) for back in range(1, RUN_DAYS + 1))
    return 0 if all(by_day.get(earlier) for earlier in run) else DAILY_HOURS * 60
