"""The day, week and month that a time belongs to."""

from datetime import timedelta

DAY_STARTS_HOUR = 4
WEEK_STARTS_ON = "Monday"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def backup_day(time, zone):
    local = time.astimezone(zone)
    return (local - timedelta(hours=DAY_STARTS_HOUR)).date()


def week(time, zone):
    today = backup_day(time, zone)
    into_week = (today.weekday() - _WEEKDAYS.index(WEEK_STARTS_ON)) % 7
    first_day = today - timedelta(days=into_week)
    return first_day.toordinal()


def month(time, zone):
    day = backup_day(time, zone)
    return day.year, day.month


BY_RULE = {"daily": backup_day, "weekly": week, "monthly": month}
