"""Tops up the days that came to less than the guaranteed hours."""

from . import dates

GUARANTEED_HOURS = 3


def top_ups(booked, worked, leave):
    """`worked` and `leave` hold (date, minutes) pairs, and so does the result."""
    promised = dates.totals({(shift.day, GUARANTEED_HOURS * 60) for shift in booked})
    covered = dates.totals(worked) + dates.totals(leave)
    return sorted((promised - covered).items())
