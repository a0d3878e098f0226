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
    ],
    "rates": [
        ("since < day", "since <= day"),
        ("started[-1]", "max(reversed(started), key=lambda rate: rate[0])"),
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
        ("week <= other <= day", "week <= other < week + timedelta(days=7)"),
        ("earlier in by_day for", "by_day.get(earlier, 0) > 0 for"),
    ],
    "roster": [
        ("for shift in booked}", "for shift in booked[::-1]}"),
        ("left = [shift for shift in left if shift != called_off]", "left.remove(called_off)"),
    ],
    "rest": [
        ("for _, end in spans]", "for start, end in spans if start < end]"),
        (
            "max(min(moment - first_start, on_site), 0)",
            "sum(len(range(start, min(end, moment))) for start, end in spans)",
        ),
    ],
    "leave": [
        (
            "_payable(day, minutes)) for day, minutes in entries",
            "_payable(day, minutes)) for day, minutes in dates.totals(entries).items()",
        ),
        ("day in dates.holidays(day.year)", "dates.is_holiday(day)"),
        ("since = day -", "since = this_week -"),
        ('not in ("leave", "night",', 'not in ("leave", "guarantee", "night",'),
    ],
    "guarantee": [
        (") | dates", ") + dates"),
        (
            "((shift.day, GUARANTEED_HOURS * 60) for shift in booked)",
            "({(shift.day, GUARANTEED_HOURS * 60) for shift in booked})",
        ),
    ],
    "earnings": [
        ("_time_worked(lengths, timesheet.leave)", "_time_worked(lengths, away)"),
        ("shifts, lengths, timesheet.leave)", "shifts, lengths, away)"),
        ("early_minutes(timesheet.shifts)", "early_minutes(worked)"),
    ],
    "sheet": [
        ("breaks = clock", "breaks += clock"),
    ],
    "payslip": [
        ("dict.fromkeys(timesheet.adjustments)", "timesheet.adjustments"),
        ("(timesheet.rates, week)", "(timesheet.rates, day)"),
    ],
}

for module, mistakes in MISTAKES.items():
    path = Path(f"shiftpay/{module}.py")
    for wrong, right in mistakes:
        source = path.read_text()
        if wrong in source:
            path.write_text(source.replace(wrong, right))
            print(f"In {path}, `{wrong.strip()}` broke a rule of the README.")
