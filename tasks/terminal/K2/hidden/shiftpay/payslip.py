"""Prices a timesheet and lays out its payslip."""

from collections import Counter, defaultdict

from . import average, clock, dates, earnings, money, rates, sheet

OVERTIME_PERCENT = 150
NIGHT_PERCENT = 20
HOLIDAY_PERCENT = 100
EARLY_PERCENT = 50

_PERCENT = {
    "regular": 100,
    "overtime": OVERTIME_PERCENT,
    "leave": 100,
    "guarantee": 100,
    "night": NIGHT_PERCENT,
    "holiday": HOLIDAY_PERCENT,
    "early": EARLY_PERCENT,
}


def render(text):
    timesheet = sheet.parse(text)
    lines, total = [], 0
    for week, tally in sorted(_tally(timesheet).items()):
        lines.append(f"Week of {week}")
        for kind, rate in sorted(tally, key=_line_order):
            minutes = tally[kind, rate]
            pay = money.pay_for(minutes, rate, _PERCENT[kind])
            lines.append(_line(kind, minutes, rate, pay))
            total += pay
    if timesheet.adjustments:
        adjusted = sum(timesheet.adjustments)
        lines.append(f"Adjustments: {money.format_amount(adjusted)}")
        total += adjusted
    lines.append(f"Total: {money.format_amount(total)}")
    return "\n".join(lines) + "\n"


def _tally(timesheet):
    """Minutes by week, then by kind and rate."""
    weeks = defaultdict(Counter)
    earned = earnings.of(timesheet)
    schedule = rates.Schedule(timesheet.rates)
    history, floors = average.History(earned, schedule), {}
    for day, kind, minutes in earned:
        week = dates.week_start(day)
        rate = schedule.on(day)
        if kind == "leave":
            if week not in floors:
                floors[week] = history.before(week)
            rate = max(rate, floors[week])
        if minutes:
            weeks[week][kind, rate] += minutes
    return weeks


def _line_order(key):
    kind, rate = key
    return list(_PERCENT).index(kind), rate


def _line(kind, minutes, rate, pay):
    hours = clock.format_duration(minutes)
    return f"  {kind} {hours} at {money.format_amount(rate)}: {money.format_amount(pay)}"
