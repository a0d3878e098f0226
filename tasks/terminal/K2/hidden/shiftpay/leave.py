"""How much leave is paid."""

from . import dates, overtime


def paid(entries):
    """(date, minutes) pairs, in date order."""
    full_day = overtime.DAILY_HOURS * 60
    return [
        (day, 0 if dates.is_holiday(day) else min(sum(asked), full_day))
        for day, asked in dates.grouped(entries)
    ]
