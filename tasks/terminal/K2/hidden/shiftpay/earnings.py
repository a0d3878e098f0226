"""The minutes that each date earns, by kind of pay."""

from . import guarantee, leave, overtime, rest, roster, shifts, timeline


def of(timesheet):
    """A list of (date, kind, minutes)."""
    booked = timesheet.shifts
    worked = sorted(roster.standing(booked, timesheet.cancellations))
    stretches = [timeline.place(shift) for shift in worked]
    timeline.refuse_overlaps(stretches)
    lengths = [(shift.day, shifts.worked_minutes(shift)) for shift in worked]
    away = leave.paid(timesheet.leave)
    return [
        *_time_worked(lengths, away),
        *_labelled("leave", away),
        *_labelled("guarantee", guarantee.top_ups(booked, lengths, away)),
        *_premiums(worked),
        *_labelled("early", rest.early_minutes(stretches)),
    ]


def _time_worked(lengths, days_off):
    for day, regular, extra in overtime.split(lengths, days_off):
        yield day, "regular", regular
        yield day, "overtime", extra


def _premiums(worked):
    for shift in worked:
        yield shift.day, "night", shifts.night_minutes(shift)
        yield shift.day, "holiday", shifts.holiday_minutes(shift)


def _labelled(kind, pairs):
    return [(day, kind, minutes) for day, minutes in pairs]
