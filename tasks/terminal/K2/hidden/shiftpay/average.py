"""The average rate, for leave."""

from bisect import bisect_left
from datetime import timedelta
from itertools import accumulate

from . import dates, money

AVERAGE_WEEKS = 4


class History:
    """Running totals of the time worked and its worth."""

    def __init__(self, earned, schedule):
        worked = dates.totals(
            (day, minutes) for day, kind, minutes in earned if kind in ("regular", "overtime")
        )
        self._days = sorted(worked)
        self._minutes = [0, *accumulate(worked[day] for day in self._days)]
        self._worth = [0, *accumulate(_worth(worked[day], schedule.on(day)) for day in self._days)]

    def before(self, week):
        """With nothing to average, it is zero."""
        first = bisect_left(self._days, week - timedelta(weeks=AVERAGE_WEEKS))
        last = bisect_left(self._days, week)
        minutes = self._minutes[last] - self._minutes[first]
        worth = self._worth[last] - self._worth[first]
        return money.divide(worth, minutes) if minutes else 0


def _worth(minutes, rate):
    """In sixtieths of a cent."""
    return minutes * rate
