"""Which days the shed is open."""

from datetime import timedelta

from . import policy

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Opening:
    def __init__(self):
        self.closures = set()

    def is_open(self, day):
        return WEEKDAYS[day.weekday()] not in policy.CLOSED_ON and day not in self.closures

    def first_open(self, day):
        """That day, or the first open one after it."""
        while not self.is_open(day):
            day += timedelta(1)
        return day

    def open_days(self, after, until):
        return sum(self.is_open(after + timedelta(n + 1)) for n in range((until - after).days))
