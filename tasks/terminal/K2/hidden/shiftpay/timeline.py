"""Puts the shifts of all dates on one scale of minutes."""

from collections import namedtuple

from . import clock, shifts

Stretch = namedtuple("Stretch", "start end day")


def moment(day, time):
    return day.toordinal() * clock.DAY + clock.round_time(time)


def place(shift):
    start, end = shifts.span(shift)
    begins = moment(shift.day, shift.start)
    return Stretch(begins, begins + end - start, shift.day)


def refuse_overlaps(stretches):
    """The stretches come in order of their starts."""
    stretches = [stretch for stretch in stretches if stretch.end > stretch.start]
    for one, other in zip(stretches, stretches[1:]):
        if max(one.start, other.start) < min(one.end, other.end):
            raise ValueError(f"the shifts of {one.day} and {other.day} overlap")
