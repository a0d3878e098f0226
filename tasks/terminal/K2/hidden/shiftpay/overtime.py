"""Splits the time worked into regular time and overtime."""

from collections import Counter

from . import dates

DAILY_HOURS = 8
WEEKLY_HOURS = 40


def split(worked):
    """`worked` holds a (date, minutes) pair for each shift."""
    by_day = Counter()
    for day, minutes in worked:
        by_day[day] += minutes

    days = []
    counted = Counter()
    for day, minutes in sorted(by_day.items()):
        week = dates.week_start(day)
        room = max(WEEKLY_HOURS * 60 - counted[week], 0)
        regular = min(minutes, DAILY_HOURS * 60, room)
        counted[week] += regular
        days.append((day, regular, minutes - regular))
    return days
