"""Reads times, offsets and spans."""

import re
from datetime import datetime, timedelta, timezone

_TIME = re.compile(r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d)(.+)")
_OFFSET = re.compile(r"([+-])([01]\d|2[0-3]):([0-5]\d)")
_SPAN = re.compile(r"(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?")
_UNIT_HOURS = (7 * 24, 24, 1)


def parse_offset(text):
    if text == "Z":
        return timezone.utc
    match = _OFFSET.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not an offset")
    size = timedelta(hours=int(match[2]), minutes=int(match[3]))
    return timezone(-size if match[1] == "-" else size)


def parse_time(text):
    match = _TIME.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a time")
    *fields, offset = match.groups()
    return datetime(*map(int, fields), tzinfo=parse_offset(offset))


def parse_span(text):
    match = _SPAN.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a span")
    parts = [int(n) * _UNIT_HOURS[unit] for unit, n in enumerate(match.groups()) if n]
    return timedelta(hours=sum(parts))
