"""Times of day and durations, both in whole minutes."""

import re

DAY = 24 * 60
ROUNDING_MINUTES = 6

_TIME = re.compile(r"(\d\d?)(?::(\d\d))?(am|pm)?")
_DURATION = re.compile(r"(?:(\d+)(?:\.(\d\d?))?h)?(?:(\d+)m)?")


def parse_time(text):
    match = _TIME.fullmatch(text.lower())
    if not match or not (match[2] or match[3]):
        raise ValueError(f"{text!r} is not a time")
    hour, minute, suffix = int(match[1]), int(match[2] or 0), match[3]
    if minute > 59 or hour not in (range(1, 13) if suffix else range(24)):
        raise ValueError(f"{text!r} is not a time")
    if suffix:
        hour %= 12
    if suffix == "pm":
        hour += 12
    return hour * 60 + minute


def round_time(minutes):
    steps = (minutes + ROUNDING_MINUTES // 2) // ROUNDING_MINUTES
    return steps * ROUNDING_MINUTES


def parse_duration(text):
    match = _DURATION.fullmatch(text)
    if not text or not match:
        raise ValueError(f"{text!r} is not a duration")
    hours, fraction, minutes = match.groups("0")
    hundredths = int(hours) * 100 + int(fraction.ljust(2, "0"))
    return hundredths * 60 // 100 + int(minutes)


def format_duration(minutes):
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}"
