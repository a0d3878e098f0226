"""Reads the store's listing."""

from collections import namedtuple
from datetime import datetime, timezone

from . import lines, times

FOREVER = datetime.max.replace(tzinfo=timezone.utc)
STATES = ("ok", "partial", "failed")

Snapshot = namedtuple("Snapshot", "name time volume state base held_until")


def parse(text):
    found = {}

    def add(words):
        if words[0] in found:
            raise ValueError(f"{words[0]} is listed twice")
        found[words[0]] = _snapshot(words)

    lines.read(text, add)
    return list(found.values())


def oldest_first(snapshots):
    return sorted(snapshots, key=lambda snapshot: snapshot.time)


def _snapshot(words):
    if len(words) < 2:
        raise ValueError("expected: NAME TIME [KEY=VALUE]...")
    fields, holds = {}, []
    for word in words[2:]:
        key, _, value = word.partition("=")
        if key not in ("volume", "state", "base", "hold") or key in fields or not value:
            raise ValueError(f"cannot use {word!r}")
        if key == "hold":
            holds.append(FOREVER if value == "forever" else times.parse_time(value))
        else:
            fields[key] = value
    state = fields.get("state", "ok")
    if state not in STATES:
        raise ValueError(f"{state!r} is not a state")
    held_until = max(holds) if holds else None
    time = times.parse_time(words[1])
    return Snapshot(words[0], time, fields.get("volume"), state, fields.get("base"), held_until)
