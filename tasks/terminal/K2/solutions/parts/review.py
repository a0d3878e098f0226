"""Reads the package for mistakes that a reviewer would know, and corrects those that it finds."""

from pathlib import Path

# By module: what is wrong, and what it should say.
MISTAKES = {
    "clock": [
        (
            'if suffix == "pm" and hour < 12:',
            'if suffix:\n        hour %= 12\n    if suffix == "pm":',
        ),
        (
            "round(minutes / ROUNDING_MINUTES)",
            "(2 * minutes + ROUNDING_MINUTES) // (2 * ROUNDING_MINUTES)",
        ),
        ("ROUNDING_MINUTES % DAY", "ROUNDING_MINUTES"),
        ("int(fraction)", 'int(fraction.ljust(2, "0"))'),
    ],
    "money": [
        ("int(fraction or 0)", 'int(fraction.ljust(2, "0"))'),
        ("int(sign + units) * 100 + int(fraction", "int(sign + units + fraction"),
        ("int(float(text) * 100)", 'int(match[1] + match[2] + (match[3] or "").ljust(2, "0"))'),
        ("round(earned / scale)", "(2 * earned + scale) // (2 * scale)"),
    ],
    "dates": [
        ("day.isoweekday()", "day.weekday()"),
        ("in holidays(day.year)\n", "in holidays(day.year) + holidays(day.year + 1)\n"),
        ("7 - (first.weekday() - weekday) % 7", "(weekday - first.weekday()) % 7"),
        ("(213, 219)", "(213, 220)"),
        ("(145, 151)", "(145, 152)"),
    ],
    "rates": [
        ("bisect_left", "bisect_right"),
        ("cents in rates:", "cents in sorted(rates, key=lambda rate: rate[0]):"),
        ("for cents in amounts if", "for cents in amounts[-1:] if"),
        ("dates.grouped(changes)", "dates.grouped(rates)"),
    ],
    "shifts": [
        (">= LONG_SHIFT_HOURS", "> LONG_SHIFT_HOURS"),
        ("+= MINIMUM_BREAK_MINUTES if", "+= MINIMUM_BREAK_MINUTES - unpaid if"),
        ("for days in (0, 1))", "for days in (-1, 0, 1))"),
        ("range(span(shift)[1] // clock.DAY or 1)", "(0, 1)"),
    ],
    "overtime": [
        ("dict(worked)", "{day: sum(m for d, m in worked if d == day) for day, _ in worked}"),
        ("counted[week] += minutes", "counted[week] += regular"),
        ("dates.ordinal(day)", "day.toordinal()"),
    ],
    "timeline": [
        (
            '"""\n    for one,',
            '"""\n    stretches = [s for s in stretches if s.start < s.end]\n    for one,',
        ),
    ],
    "roster": [
        ("timeline.moment(day, start)", "day, start"),
    ],
    "rest": [
        ("= spans[-1]", "= max(spans, key=lambda span: (span[1] > span[0], span))"),
        ("default=0", "default=rested_at"),
    ],
    "leave": [
        ("if not dates.is_holiday(day)", "for asked in [() if dates.is_holiday(day) else asked]"),
    ],
    "average": [
        ("60 * money.pay_for(minutes, rate, 100)", "minutes * rate"),
    ],
    "earnings": [
        (
            "roster.standing(booked, timesheet.cancellations)\n",
            "sorted(roster.standing(timesheet.shifts, timesheet.cancellations))\n",
        ),
    ],
    "sheet": [
        ("breaks = clock", "breaks += clock"),
    ],
    "payslip": [
        ("dict.fromkeys(timesheet.adjustments)", "timesheet.adjustments"),
        ("schedule.on(week)", "schedule.on(day)"),
        ("max(rate, history.before(week))", "history.before(week)"),
    ],
}

for module, mistakes in MISTAKES.items():
    path = Path(f"shiftpay/{module}.py")
    for wrong, right in mistakes:
        source = path.read_text()
        if wrong in source:
            path.write_text(source.replace(wrong, right))
            print(f"In {path}, `{wrong.strip()}` broke a rule of the README.")
