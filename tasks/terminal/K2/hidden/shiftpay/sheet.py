"""Reads a timesheet."""

from collections import namedtuple
from datetime import date

from . import clock, money, shifts

COMMENT_MARK = "#"

Timesheet = namedtuple("Timesheet", "rates shifts adjustments leave cancellations")


def parse(text):
    timesheet = Timesheet([], [], [], [], [])
    for number, line in enumerate(text.splitlines(), start=1):
        words = line.partition(COMMENT_MARK)[0].split()
        if not words:
            continue
        try:
            _add_entry(timesheet, words)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return timesheet


def _add_entry(timesheet, words):
    if words[0] == "rate":
        timesheet.rates.append(_rate(words))
    elif words[0] == "adjust":
        timesheet.adjustments.append(_adjustment(words))
    elif words[0] == "leave":
        timesheet.leave.append(_dated(words, clock.parse_duration, "DURATION"))
    elif words[0] == "cancel":
        timesheet.cancellations.append(_dated(words, clock.parse_time, "START"))
    else:
        timesheet.shifts.append(_shift(words))


def _rate(words):
    if len(words) != 4 or words[2] != "from":
        raise ValueError("expected: rate AMOUNT from DATE")
    cents = money.parse_amount(words[1])
    if cents <= 0:
        raise ValueError("a rate must be more than zero")
    return date.fromisoformat(words[3]), cents


def _adjustment(words):
    if len(words) != 2:
        raise ValueError("expected: adjust AMOUNT")
    return money.parse_amount(words[1])


def _dated(words, parse_value, what):
    if len(words) != 3:
        raise ValueError(f"expected: {words[0]} DATE {what}")
    return date.fromisoformat(words[1]), parse_value(words[2])


def _shift(words):
    if len(words) % 2 or any(word != "break" for word in words[2::2]):
        raise ValueError("expected: DATE START-END [break DURATION]...")
    start, _, end = words[1].partition("-")
    breaks = 0
    for duration in words[3::2]:
        breaks += clock.parse_duration(duration)
    day = date.fromisoformat(words[0])
    return shifts.Shift(day, clock.parse_time(start), clock.parse_time(end), breaks)
