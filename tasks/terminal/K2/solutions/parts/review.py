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
        (
            'int(float(f"{hours}.{fraction}") * 60)',
            'int(hours + fraction.ljust(2, "0")) * 60 // 100',
        ),
    ],
    "money": [
        ("int(fraction or 0)", 'int(fraction.ljust(2, "0"))'),
        ("int(sign + units) * 100 + int(fraction", "int(sign + units + fraction"),
        ("int(float(text) * 100)", 'int(match[1] + match[2] + (match[3] or "").ljust(2, "0"))'),
        ("divmod(cents, 100)", "divmod(abs(cents), 100)"),
        ("round(earned / scale)", "(2 * earned + scale) // (2 * scale)"),
    ],
    "dates": [
        ("day.isoweekday()", "day.weekday()"),
        ("in holidays(day.year)\n", "in holidays(day.year) + holidays(day.year + 1)\n"),
        ("7 - (first.weekday() - weekday) % 7", "(weekday - first.weekday()) % 7"),
        ("(next_month.weekday() - weekday) % 7", "(next_month.weekday() - weekday) % 7 or 7"),
    ],
    "rates": [
        ("since < day", "since <= day"),
        ("started[-1]", "max(reversed(started), key=lambda rate: rate[0])"),
        ("max(started)", "max(reversed(started), key=lambda rate: rate[0])"),
    ],
    "shifts": [
        ("if end <= start", "if shift.end <= shift.start"),
        ("(shift.end - shift.start) % clock.DAY", "end - start"),
        (">= LONG_SHIFT_HOURS", "> LONG_SHIFT_HOURS"),
        ("+= MINIMUM_BREAK_MINUTES if", "+= MINIMUM_BREAK_MINUTES - unpaid if"),
        ("for days in (0, 1))", "for days in (-1, 0, 1))"),
        ("range(span(shift)[1] // clock.DAY or 1)", "(0, 1)"),
        (
            "one.day == other.day and _shared(span(one), span(other))",
            "_shared(span(one), _moved(span(other), (other.day - one.day).days))",
        ),
    ],
    "overtime": [
        ("dict(worked)", "{day: sum(m for d, m in worked if d == day) for day, _ in worked}"),
        ("counted[week] += minutes", "counted[week] += regular"),
        ("in by_day.items()", "in sorted(by_day.items())"),
        ("day.year, dates.week_start(day).isocalendar()[1]", "dates.week_start(day)"),
    ],
    "sheet": [
        ("breaks = clock", "breaks += clock"),
        ("dict.fromkeys(words[3::2])", "words[3::2]"),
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
