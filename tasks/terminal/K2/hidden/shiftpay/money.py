"""Amounts of money, in whole cents."""

import re

CURRENCY = "$"

_AMOUNT = re.compile(r"(-?)(\d+)(?:\.(\d\d?))?")


def parse_amount(text):
    match = _AMOUNT.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not an amount")
    sign, units, fraction = match.groups("")
    cents = int(units) * 100 + int(fraction.ljust(2, "0"))
    return -cents if sign else cents


def format_amount(cents):
    sign = "-" if cents < 0 else ""
    units, rest = divmod(abs(cents), 100)
    return f"{sign}{CURRENCY}{units:,}.{rest:02}"


def divide(amount, parts):
    """To the nearest whole number. A half goes up."""
    return (2 * amount + parts) // (2 * parts)


def pay_for(minutes, rate, percent):
    """What some minutes earn, at a percentage of an hourly rate."""
    earned, scale = minutes * rate * percent, 60 * 100
    return (earned + scale // 2) // scale
