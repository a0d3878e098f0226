"""The whole package again, from the README alone: exact fractions, and a minute at a time."""

import calendar
import math
import re
from collections import Counter, namedtuple
from datetime import date, timedelta
from fractions import Fraction

from . import agreement

Shift = namedtuple("Shift", "day start end breaks")
Timesheet = namedtuple("Timesheet", "rates shifts adjustments leave cancellations")
NUMBER = r"\d+(?:\.\d\d?)?"


def groups(pattern, text):
    if match := re.fullmatch(pattern, text):
        return match.groups()
    raise ValueError(f"cannot read {text!r}")


def nearest(fraction):
    return math.floor(fraction + Fraction(1, 2))


def parse_time(text):
    if text.lower().endswith("m"):
        hour, minute, half = groups(r"(0?[1-9]|1[012])(?::([0-5]\d))?([ap])m", text.lower())
        return int(hour) % 12 * 60 + int(minute or 0) + 720 * (half == "p")
    hour, minute = groups(r"([01]?\d|2[0-3]):([0-5]\d)", text)
    return int(hour) * 60 + int(minute)


def round_time(time):
    return nearest(Fraction(time, agreement.STEP)) * agreement.STEP


def parse_duration(text):
    hours, minutes = groups(rf"(?=.)(?:({NUMBER})h)?(?:(\d+)m)?", text)
    return int(Fraction(hours or 0) * 60) + int(minutes or 0)


def format_duration(minutes):
    return f"{minutes // 60}:{minutes % 60:02}"


def parse_amount(text):
    return int(Fraction(*groups(f"(-?{NUMBER})", text)) * 100)


def format_amount(cents):
    return "-" * (cents < 0) + f"{agreement.SYMBOL}{abs(cents) / 100:,.2f}"


def pay_for(minutes, rate, percent):
    return nearest(Fraction(minutes, 60) * rate * Fraction(percent, 100))


def week_start(day):
    return day if f"{day:%A}" == agreement.FIRST_DAY else week_start(day - timedelta(1))


def holidays(year):
    def mondays(month):
        weeks = calendar.monthcalendar(year, month)
        return [date(year, month, week[0]) for week in weeks if week[0]]

    days = [date(year, 1, 1), date(year, 7, 1), date(year, 12, 25)]
    days += mondays(2)[2], mondays(5)[-1], mondays(8)[0], mondays(10)[-1]
    return sorted(day + timedelta((0, 0, 0, 0, 0, -1, 1)[day.weekday()]) for day in days)


def is_holiday(day):
    return any(day in holidays(day.year + ahead) for ahead in (0, 1))


def rate_on(rates, day):
    by_date = dict(rates)
    return by_date[max(since for since in by_date if since <= day)] + agreement.ALLOWANCE


def span(shift):
    return round_time(shift.start), round_time(shift.end) + 1440 * (shift.end <= shift.start)


def minutes_of(shift):
    return range(*span(shift))


def worked_minutes(shift):
    length = len(minutes_of(shift))
    least = agreement.LEAST_BREAK if length > agreement.LONG * 60 else 0
    return max(0, length - max(least, shift.breaks))


def night_minutes(shift):
    return sum(not agreement.DAWN <= m // 60 % 24 < agreement.DUSK for m in minutes_of(shift))


def holiday_minutes(shift):
    by_day = Counter(minute // 1440 for minute in minutes_of(shift))
    return sum(n for ahead, n in by_day.items() if is_holiday(shift.day + timedelta(ahead)))


def on(day, pairs):
    return sum(minutes for other, minutes in pairs if other == day)


def split(worked, leave=()):
    days = []
    for day in sorted({day for day, _ in worked}):
        week = [week_start(day) + timedelta(n) for n in range(7)]
        used = sum(regular for other, regular, _ in days if other in week)
        used += sum(on(other, leave) for other in week)
        regular = max(0, min(on(day, worked), agreement.DAILY * 60, agreement.WEEKLY * 60 - used))
        if min(on(day - timedelta(n + 1), worked) for n in range(agreement.RUN)) > 0:
            regular = 0
        days.append((day, regular, on(day, worked) - regular))
    return days


def parse(text):
    found = Timesheet([], [], [], [], [])
    for line in text.splitlines():
        entry = " ".join(line.split(agreement.MARK)[0].split())
        if entry.startswith("rate"):
            amount, since = groups(r"rate (?!-|[0.]+ )(\S+) from (\S+)", entry)
            found.rates.append((date.fromisoformat(since), parse_amount(amount)))
        elif entry.startswith("adjust"):
            found.adjustments.append(parse_amount(*groups(r"adjust (\S+)", entry)))
        elif entry.startswith("leave"):
            day, length = groups(r"leave (\S+) (\S+)", entry)
            found.leave.append((date.fromisoformat(day), parse_duration(length)))
        elif entry.startswith("cancel"):
            day, start = groups(r"cancel (\S+) (\S+)", entry)
            found.cancellations.append((date.fromisoformat(day), parse_time(start)))
        elif entry:
            day, start, end, breaks = groups(r"(\S+) (\S+)-(\S+)((?: break \S+)*)", entry)
            unpaid = sum(map(parse_duration, breaks.split(" break ")[1:]))
            times = map(parse_time, (start, end))
            found.shifts.append(Shift(date.fromisoformat(day), *times, unpaid))
    return found


def on_site(shift):
    return [shift.day.toordinal() * 1440 + minute for minute in minutes_of(shift)]


def early_minutes(shift, shifts):
    lasts = [last for other in shifts if other.day < shift.day for last in on_site(other)[-1:]]
    return sum(any(0 < m - last <= agreement.REST * 60 for last in lasts) for m in on_site(shift))


def leave_rate(rates, worked, day):
    weeks = [week_start(day) - timedelta(7 * n + 7) for n in range(agreement.AVERAGED)]
    each = [
        r for d, minutes in worked if week_start(d) in weeks for r in [rate_on(rates, d)] * minutes
    ]
    return max(rate_on(rates, day), nearest(Fraction(sum(each), len(each) or 1)))


def render(text):
    rates, booked, adjustments, asked, cancellations = parse(text)
    shifts = list(booked)
    for cancelled in cancellations:
        del shifts[[(shift.day, shift.start) for shift in shifts].index(cancelled)]
    taken = [minute for shift in shifts for minute in on_site(shift)]
    if len(set(taken)) < len(taken):
        raise ValueError("two shifts overlap")

    worked = [(shift.day, worked_minutes(shift)) for shift in shifts]
    leave = [
        (d, min(on(d, asked), agreement.DAILY * 60) * (not is_holiday(d))) for d in dict(asked)
    ]
    earned = [(day, 2, minutes) for day, minutes in leave]
    for day, regular, extra in split(worked, leave):
        earned += (day, 0, regular), (day, 1, extra)
    for day in {shift.day for shift in booked}:
        earned.append((day, 3, max(0, agreement.GUARANTEED * 60 - on(day, worked + leave))))
    for shift in shifts:
        premiums = night_minutes(shift), holiday_minutes(shift), early_minutes(shift, shifts)
        earned += [(shift.day, kind, minutes) for kind, minutes in enumerate(premiums, 4)]
    tally = Counter()
    for day, kind, minutes in earned:
        rate = leave_rate(rates, worked, day) if kind == 2 else rate_on(rates, day)
        tally[week_start(day), kind, rate] += minutes

    names = "regular", "overtime", "leave", "guarantee", "night", "holiday", "early"
    percents = (
        100,
        agreement.OVERTIME,
        100,
        100,
        agreement.NIGHT,
        agreement.HOLIDAY,
        agreement.EARLY,
    )
    lines, total = [], sum(adjustments)
    for (week, kind, rate), minutes in sorted((+tally).items()):
        if f"Week of {week}" not in lines:
            lines.append(f"Week of {week}")
        pay = pay_for(minutes, rate, percents[kind])
        priced = f"{format_duration(minutes)} at {format_amount(rate)}: {format_amount(pay)}"
        lines.append(f"  {names[kind]} {priced}")
        total += pay
    if adjustments:
        lines.append(f"Adjustments: {format_amount(sum(adjustments))}")
    return "\n".join([*lines, f"Total: {format_amount(total)}", ""])
