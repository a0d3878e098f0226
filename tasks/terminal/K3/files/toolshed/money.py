"""Amounts are whole cents."""

import re


def parse(text):
    if not re.fullmatch(r"\d+\.\d\d", text):
        raise ValueError(f"{text!r} is not an amount")
    return int(text.replace(".", ""))


def show(cents):
    return f"${cents // 100}.{cents % 100:02}"
