"""The snapshots of one volume that its settings keep."""

from . import periods, safeguards


def chosen(snapshots, settings, now):
    """`snapshots` come oldest first."""
    newest_first = snapshots[::-1]
    counted = [snapshot for snapshot in newest_first if _counts(snapshot, now)]
    kept = counted[: settings["last"]]
    if settings["within"] is not None:
        kept += [snapshot for snapshot in counted if now - snapshot.time < settings["within"]]
    for rule, period_of in periods.BY_RULE.items():
        newest = _newest_by_period(counted, period_of, settings["zone"])
        kept += newest[: settings[rule]]
    return {snapshot.name for snapshot in kept}


def _counts(snapshot, now):
    return snapshot.state == "ok" and not safeguards.is_misdated(snapshot, now)


def _newest_by_period(snapshots, period_of, zone):
    by_period = {}
    for snapshot in snapshots:
        by_period.setdefault(period_of(snapshot.time, zone), snapshot)
    return list(by_period.values())
