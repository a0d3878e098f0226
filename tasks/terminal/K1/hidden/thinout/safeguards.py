"""Reasons to keep a snapshot whatever the policy says."""

from datetime import timedelta

INSPECTION_HOURS = 48
DRIFT_MINUTES = 10


def is_held(snapshot, now):
    return snapshot.held_until is not None and now < snapshot.held_until


def awaits_inspection(snapshot, now):
    return snapshot.state != "ok" and now - snapshot.time < timedelta(hours=INSPECTION_HOURS)


def is_misdated(snapshot, now):
    return snapshot.time - now > timedelta(minutes=DRIFT_MINUTES)


def apply(snapshot, now):
    return any(reason(snapshot, now) for reason in (is_held, awaits_inspection, is_misdated))
