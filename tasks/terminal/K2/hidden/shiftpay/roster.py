"""Which of the booked shifts went ahead."""

from . import clock


def standing(booked, cancellations):
    """Both lists are in the timesheet's order, and so is the result."""
    left = list(booked)
    for day, start in cancellations:
        called_off = _booking(left, day, start)
        left.remove(called_off)
    return left


def _booking(booked, day, start):
    by_start = {(shift.day, shift.start): shift for shift in reversed(booked)}
    if (day, start) not in by_start:
        raise ValueError(f"no shift of {day} at {clock.format_duration(start)} is left to cancel")
    return by_start[day, start]
