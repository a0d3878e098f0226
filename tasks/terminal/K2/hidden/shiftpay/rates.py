"""The hourly rate in force on a date."""

import bisect

from . import dates

ALLOWANCE_CENTS = 50


def rate_on(rates, day):
    return Schedule(rates).on(day)


class Schedule:
    """`rates` holds (first date, cents) pairs."""

    def __init__(self, rates):
        self._steps = _steps(list(rates))
        self._starts = list(self._steps)

    def on(self, day):
        started = bisect.bisect_right(self._starts, day)
        if not started:
            raise ValueError(f"no rate is in force on {day}")
        return self._steps[self._starts[started - 1]] + ALLOWANCE_CENTS


def _steps(rates):
    steps, in_force = {}, None
    for since, amounts in dates.grouped(rates):
        if amounts[-1] != in_force:
            steps[since] = in_force = amounts[-1]
    return steps
