"""Which of the booked shifts went ahead."""

from collections import Counter

from . import clock, timeline


def standing(booked, cancellations):
    """Each cancellation strikes out the first shift that it fits. The others stay in order."""
    to_strike = Counter(_slot(day, start) for day, start in cancellations)
    left = []
    for shift in booked:
        slot = _slot(shift.day, shift.start)
        if to_strike[slot]:
            to_strike[slot] -= 1
        else:
            left.append(shift)
    for day, start in cancellations:
        if to_strike[_slot(day, start)]:
            time = clock.format_duration(start)
            raise ValueError(f"no shift of {day} at {time} is left to cancel")
    return left


def _slot(day, start):
    return timeline.moment(day, 0) + start
