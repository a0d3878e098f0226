"""Turns the patterns in hidden/*.toml into inputs.

{3..9} {05..55}   an integer, padded as its lower end is
{am|pm}           one of these
{day} {day+2}     the case's date, or one near it
{week} {week+2}   the same, from the first day of its pay week
{iso}             the case's date as text, for use inside a call's string
{halfway}         minutes past the hour that lie midway between two rounded times
{CURRENCY}        one of the seed's rules
"""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from evalledger.tasks import Draw

from .package import Rules

_FIRST_DAY, _DAYS = date(2022, 3, 1), 600
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def as_code(value: object) -> str:
    return repr(value).replace("datetime.date(", "date(")


class Patterns:
    def __init__(self, draw: Draw, rules: Rules) -> None:
        self._draw, self._rules = draw, rules

    def call(self, pattern: str, days: Sequence[date] = ()) -> str:
        return self._fill(pattern, self._day(days), as_code)

    def sheet(self, lines: Sequence[str], days: Sequence[date] = ()) -> str:
        return self._fill("\n".join(lines) + "\n", self._day(days), str)

    def _day(self, days: Sequence[date]) -> date:
        if days:
            return self._draw.choice(days)
        return _FIRST_DAY + timedelta(self._draw.integer(0, _DAYS))

    def _fill(self, pattern: str, day: date, write_date: Callable[[date], str]) -> str:
        into_week = (day.weekday() - _WEEKDAYS.index(str(self._rules["WEEK_STARTS_ON"]))) % 7
        anchors = {"day": day, "week": day - timedelta(into_week)}

        def fill(field: str) -> str:
            if "|" in field:
                return self._draw.choice(field.split("|"))
            if ".." in field:
                low, high = field.split("..")
                return str(self._draw.integer(int(low), int(high))).zfill(len(low))
            if near := re.fullmatch(r"(day|week)([+-]\d+)?", field):
                return write_date(anchors[near[1]] + timedelta(int(near[2] or 0)))
            if field == "halfway":
                step = int(self._rules["ROUNDING_MINUTES"])
                return f"{self._draw.choice(range(step // 2, 60, step)):02}"
            return str(day if field == "iso" else self._rules[field])

        return re.sub(r"\{(.*?)\}", lambda field: fill(field[1]), pattern)
