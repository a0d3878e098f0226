"""How much leave is paid, and at what rate."""

from datetime import timedelta

from . import dates, overtime, rates

AVERAGE_WEEKS = 4


def paid(entries):
    """A (date, minutes) pair for each date."""
    by_day = {day: _payable(day, minutes) for day, minutes in dates.totals(entries).items()}
    return sorted(by_day.items())


def average_rate(earned, base_rates, day):
    """`earned` holds (date, kind, minutes). With nothing to average, it is zero."""
    this_week = dates.week_start(day)
    since = this_week - timedelta(weeks=AVERAGE_WEEKS)
    history = [
        (minutes, rates.rate_on(base_rates, earlier))
        for earlier, kind, minutes in earned
        if since <= earlier < this_week and kind in ("regular", "overtime")
    ]
    weight = sum(minutes for minutes, _ in history)
    if not weight:
        return 0
    return (2 * sum(minutes * rate for minutes, rate in history) + weight) // (2 * weight)


def _payable(day, minutes):
    if dates.is_holiday(day):
        return 0
    return min(minutes, overtime.DAILY_HOURS * 60)
